//! Flows through a bad link.

use hecs_gas::testkit::Stress;
use hecs_gas::{Content, Registry};

use crate::generator::{Definitions, generate};
use crate::shipped::{abilities, content_files};

#[test]
fn a_client_converges_on_each_shipped_file() {
    let mut findings = Vec::new();
    let mut abilities_run = 0;
    for (seed, path) in (0..).zip(content_files(&abilities())) {
        let content = Content::load(&path, &Registry::new()).unwrap();
        let stress = Stress::new(&content).online().seed(seed).actions(60);
        match stress.flows(3 * crate::effort()).run() {
            Ok(summary) => {
                let all = content.ids::<hecs_gas::AbilityId>().len();
                abilities_run += all - summary.never_activated.len();
            }
            Err(finding) => findings.push(format!("{}: {finding}", path.display())),
        }
    }
    assert!(findings.is_empty(), "{}", findings.join("\n"));
    assert!(abilities_run >= 25, "only {abilities_run} abilities ran");
}

#[test]
fn a_client_converges_on_random_content() {
    for seed in 0..u64::from(40 * crate::effort()) {
        let finding = |definitions: &Definitions| {
            let content = Content::from_ron(&definitions.to_ron()).ok()?;
            let stress = Stress::new(&content).online().seed(seed);
            stress.flows(2).actions(60).run().err()
        };
        let definitions = generate(seed);
        if let Some(finding) = finding(&definitions) {
            let content = definitions.own_part();
            panic!("seed {seed}: {finding}with, beside what all random content has:\n{content}");
        }
    }
}
