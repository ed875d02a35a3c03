//! The files that people write: content with a data table, declarations, levels and a scenario.
//! Also an invitation, which people pass on.

use hecs_gas::*;

use crate::fights::Script;
use crate::siege;

#[test]
fn the_content_of_the_siege_means_what_it_did() {
    let mut sim = Simulation::new(siege::content(), ());
    // A ghost's own cell is empty, so it has the soldier's.
    let power = ["soldier", "captain", "ghost"].map(|name| {
        let actor = sim.put(name, 0.0, 0.0);
        sim.view().attribute(actor, sim.id("strength")).unwrap()
    });
    assert_eq!(power, [10.0, 20.0, 10.0]);
    let content = sim.content();
    assert_eq!(content.ability("inferno"), content.ability("great_embers"));
    let captain: TemplateId = sim.id("captain");
    let icon: Option<String> = content.meta_value(captain, "icon").unwrap();
    assert_eq!(icon.as_deref(), Some("captain.png"));
}

#[test]
#[cfg(feature = "quic")]
fn an_invitation_opens_and_is_written_as_it_was() {
    let path = crate::sample_path("v2/invitation.txt");
    let invitation = net::quic::Invitation::read(&path).unwrap();
    assert_eq!(invitation.address().to_string(), "127.0.0.1:4433");
    let ticket = format!("{} knight", "0".repeat(64)).into_bytes();
    assert_eq!(invitation.ticket("knight"), ticket);
    assert_eq!(invitation.check(&ticket), Ok("knight"));

    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("invitation.txt");
    invitation.write(&copy).unwrap();
    assert_eq!(std::fs::read(copy).unwrap(), std::fs::read(path).unwrap());
}

#[cfg(feature = "cli")]
mod with_the_program {
    use std::process::Command;

    use crate::sample_path;

    /// What the program prints, once it has succeeded.
    fn run(command: &str, sample: &str) -> String {
        let mut program = Command::new(env!("CARGO_BIN_EXE_hecs-gas"));
        let output = program
            .arg(command)
            .arg(sample_path(sample))
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{printed}");
        printed
    }

    #[test]
    fn every_kind_of_declaration_is_checked_without_the_game() {
        let printed = run("check", "v2/extensions.ron");
        assert!(printed.contains("0 errors"), "{printed}");
    }

    #[test]
    fn the_scenario_passes_in_each_kind_of_level_file() {
        let printed = run("run", "v2/keep/keep.scenario.ron");
        assert!(printed.contains("3 passed"), "{printed}");
    }
}
