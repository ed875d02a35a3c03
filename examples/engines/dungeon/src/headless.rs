//! Bots play one run, as fast as the machine allows.

use std::time::Duration;

use hecs_gas::EventKind;
use serde_json::{Value, json};

use crate::Result;
use crate::book::Book;
use crate::local::Local;
use crate::options::Options;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const LONGEST_RUN: Duration = Duration::from_secs(15 * 60);

pub fn run(book: &Book, options: &Options) -> Result {
    let mut local = Local::new(book, options, true)?;
    let (mut now, mut stage) = (Duration::ZERO, None);
    let (mut client_faults, mut most_foes) = (0, 0);
    let (mut downed, mut downs, mut revives) = (0_usize, 0, 0);
    while !local.host.is_over() && now < LONGEST_RUN {
        now += FRAME;
        local.advance(book, now)?;
        for event in local
            .members
            .iter()
            .flat_map(|member| &member.player.events)
        {
            if let EventKind::Fault(fault) = &event.kind {
                eprintln!("a client's fault at {}: {fault}", event.time);
                client_faults += 1;
            }
        }
        let Some(sight) = local.members[0].player.sight(book) else {
            continue;
        };
        most_foes = most_foes.max(sight.foes.len());
        let downed_now = sight
            .party
            .iter()
            .filter(|&&hero| sight.is_downed(hero))
            .count();
        downs += downed_now.saturating_sub(downed);
        // With no foe left, it is the rest between waves that raises them.
        if !sight.foes.is_empty() {
            revives += downed.saturating_sub(downed_now);
        }
        downed = downed_now;
        if stage != local.host.stage() {
            stage = local.host.stage();
            let name = stage.map(|stage| book.content.name(stage));
            print(
                options,
                json!({ "seconds": now.as_secs(), "stage": name, "level": sight.view.level(sight.me) }),
            );
        }
    }
    local.host.save()?;

    let won = local.host.stage() == Some(book.won);
    let faults = local.host.faults + client_faults;
    let corrections: u64 = local
        .members
        .iter()
        .map(|it| it.player.client.stats().corrections)
        .sum();
    print(
        options,
        json!({
            "won": won,
            "faults": faults,
            "corrections": corrections,
            "seed": options.seed,
            "seconds": now.as_secs(),
            "most_foes": most_foes,
            "downs": downs,
            "revives": revives,
        }),
    );
    if !won || faults > 0 {
        std::process::exit(1);
    }
    Ok(())
}

fn print(options: &Options, line: Value) {
    if options.is_json {
        println!("{line}");
    } else {
        let fields = line.as_object().into_iter().flatten();
        println!(
            "{}",
            Vec::from_iter(fields.map(|(key, value)| format!("{key} {value}"))).join(", ")
        );
    }
}
