//! Bots play one run, as fast as the machine allows.

use std::collections::BTreeMap;
use std::time::Duration;

use hecs_gas::EventKind;
use serde_json::{Value, json};

use crate::Result;
use crate::book::Book;
use crate::local::Local;
use crate::options::Options;

pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const LONGEST_RUN: Duration = Duration::from_secs(20 * 60);
const CAUSES_LISTED: usize = 5;

/// Returns whether the bots won with no fault.
pub fn run(book: &Book, options: &Options) -> Result<bool> {
    let mut local = Local::new(book, options, true)?;
    let mut tally = Tally::default();
    let (mut now, mut stage) = (Duration::ZERO, None);
    while !local.host.is_over() && now < LONGEST_RUN {
        now += FRAME;
        local.advance(book, now)?;
        tally.note_clients(&mut local);
        tally.note_party(book, &local);
        if stage != local.host.stage() {
            stage = local.host.stage();
            let sight = local.members[0].player.sight(book);
            let line = json!({
                "seconds": now.as_secs(),
                "stage": stage.map(|stage| book.content.name(stage)),
                "level": sight.and_then(|sight| sight.view.level(sight.me)),
                "downs": tally.downs,
            });
            print(options, line);
        }
    }
    local.host.save()?;

    let mut causes = Vec::from_iter(&tally.corrections);
    causes.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
    causes.truncate(CAUSES_LISTED);
    print(options, json!({ "commonest_corrections": causes }));

    let won = local.host.stage() == Some(book.won);
    let faults = local.host.faults + tally.client_faults;
    let line = json!({
        "won": won,
        "faults": faults,
        "corrections": tally.corrections.values().sum::<u64>(),
        "seed": options.seed,
        "seconds": now.as_secs(),
        "most_foes": tally.most_foes,
        "downs": tally.downs,
        "revives": tally.revives,
    });
    print(options, line);
    Ok(won && faults == 0)
}

#[derive(Default)]
struct Tally {
    client_faults: u64,
    /// By cause, over all clients.
    corrections: BTreeMap<String, u64>,
    most_foes: usize,
    down_now: usize,
    downs: usize,
    revives: usize,
}

impl Tally {
    fn note_clients(&mut self, local: &mut Local) {
        for player in local.members.iter_mut().map(|member| &mut member.player) {
            for event in &player.events {
                if let EventKind::Fault(fault) = &event.kind {
                    eprintln!("a client's fault at {}: {fault}", event.time);
                    self.client_faults += 1;
                }
            }
            for correction in player.client.drain_corrections() {
                *self.corrections.entry(correction.cause).or_default() += 1;
            }
        }
    }

    fn note_party(&mut self, book: &Book, local: &Local) {
        let Some(sight) = local.members[0].player.sight(book) else {
            return;
        };
        self.most_foes = self.most_foes.max(sight.foes.len());
        let down_before = self.down_now;
        self.down_now = sight
            .party
            .iter()
            .filter(|&&it| sight.is_downed(it))
            .count();
        self.downs += self.down_now.saturating_sub(down_before);
        // With no foe left it is the rest that raises them, and with no friend standing, a rally.
        if !sight.foes.is_empty() && down_before < sight.party.len() {
            self.revives += down_before.saturating_sub(self.down_now);
        }
    }
}

fn print(options: &Options, line: Value) {
    if options.is_json {
        return println!("{line}");
    }
    let fields = line.as_object().into_iter().flatten();
    let fields = Vec::from_iter(fields.map(|(key, value)| format!("{key} {value}")));
    println!("{}", fields.join(", "));
}
