//! Random content that loads, and that sets every primitive against every other.
//!
//! It is written from a grammar, in which `<name>` stands for one of that rule's alternatives,
//! `<name*>` for one to three of them in a list, and `<name?>` for some of them, as fields.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

const GRAMMAR: &str = include_str!("content.grammar");

/// What every random content has.
const COMMON: &str = r#"
    tags: ["S.A", "S.A.X", "S.B", "S.Stun", "S.Gone", "S.Hid", "S.Ghost", "K.A", "K.A.X", "K.B", "E.A", "E.A.X", "E.B", "Cue.A"],
    tag_rules: {"S.Stun": (blocks: ["K"], cancels: ["K.A"], immobile: true), "S.B": (uncontrolled: true),
        "S.Gone": (untargetable: true, targetable_by: Friendly), "S.Hid": (unseen: true),
        "S.Ghost": (through_actors: true, through_walls: true, detects: true)},
    teams: {"red": (), "blue": ()},
    inputs: ["i0", "i1"],
    keys: {"foe": Actor, "count": Number, "spell": Ability},
    tallies: ["grudge"],
    vital: "health",
    attributes: {
        "vigor": 5,
        "power": (default: 10, min: 0, max: 60),
        "haste": (default: 1, min: 0, max: 4),
        "max_health": (derived: "50 + 10 * vigor"),
        "max_mana": 50,
        "health": (max: "max_health", on_max_change: KeepRatio),
        "mana": (pool: true, max: "max_mana", on_max_change: AddDifference),
    },
    fragments: {"f0": (params: ["n"], steps: [Damage("$n", "self"), Cue("Cue.A")])},
    queries: {"q0": (items: Actors(radius: 8), tests: [Distance(from: "self", shape: Inverse)])},
"#;

/// Each section, its names, and the rule whose alternatives are their fields. One marked `!` is always there.
const SECTIONS: [(&str, &[&str], &[&str]); 9] = [
    ("effects", &["instant0", "instant1"], &["effect", "instant"]),
    ("effects", &["held0", "held1"], &["effect", "lasting"]),
    (
        "effects",
        &["stacked0", "stacked1"],
        &["effect", "lasting", "stacked"],
    ),
    ("abilities", &["a0", "a1", "a2", "a3"], &["ability"]),
    ("montages", &["m0", "m1"], &["montage"]),
    ("projectiles", &["bolt"], &["spawned", "projectile"]),
    ("zones", &["zone"], &["spawned", "zone"]),
    ("actors", &["hero", "pet"], &["actor"]),
    ("actors", &["summon"], &["spawned", "actor"]),
];

/// A rule's alternatives. One that starts with `~` nests, and is left out below a certain depth.
fn alternatives(rule: &str) -> Vec<&'static str> {
    static RULES: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
        let (mut rules, mut name) = (BTreeMap::<&str, Vec<&str>>::new(), "");
        for line in GRAMMAR.lines() {
            match line.strip_prefix("    ") {
                Some(choices) => rules.entry(name).or_default().extend(choices.split(" | ")),
                None => name = line.trim_end_matches(':'),
            }
        }
        rules
    });
    RULES[rule].clone()
}

/// Text, and the lists in it, from which a shrinker may drop entries.
#[derive(Clone)]
enum Piece {
    Text(&'static str),
    Run(Vec<Piece>),
    List(Vec<Piece>),
}

impl Piece {
    fn to_ron(&self) -> String {
        match self {
            Self::Text(text) => (*text).into(),
            Self::Run(pieces) => pieces.iter().map(Self::to_ron).collect(),
            Self::List(entries) => entries
                .iter()
                .map(Self::to_ron)
                .collect::<Vec<_>>()
                .join(", "),
        }
    }

    /// Drops the `nth` list entry, counted depth first. Returns false if there are fewer.
    fn drop_entry(&mut self, nth: &mut usize) -> bool {
        match self {
            Self::Text(_) => false,
            Self::Run(pieces) => pieces.iter_mut().any(|piece| piece.drop_entry(nth)),
            Self::List(entries) => (0..entries.len()).any(|at| match nth.checked_sub(1) {
                None => {
                    entries.remove(at);
                    true
                }
                Some(rest) => {
                    *nth = rest;
                    entries[at].drop_entry(nth)
                }
            }),
        }
    }
}

#[derive(Clone)]
pub struct Definitions(Piece);

impl Definitions {
    pub fn to_ron(&self) -> String {
        format!("({COMMON}{})", self.0.to_ron())
    }

    /// Without the common part, and without definitions that have no fields.
    pub fn own_part(&self) -> String {
        let text = self.0.to_ron();
        text.split_inclusive('\n')
            .filter(|line| !line.ends_with("(),\n"))
            .collect()
    }

    /// Drops every field and step without which `still_fails` holds.
    pub fn shrink(&mut self, still_fails: impl Fn(&Self) -> bool) {
        let mut next = 0;
        loop {
            let mut smaller = self.clone();
            if !smaller.0.drop_entry(&mut next.clone()) {
                return;
            } else if still_fails(&smaller) {
                *self = smaller;
            } else {
                next += 1;
            }
        }
    }
}

pub fn generate(seed: u64) -> Definitions {
    let mut writer = Writer(Pcg32::seed_from_u64(seed));
    let mut pieces = Vec::new();
    for group in SECTIONS.chunk_by(|a, b| a.0 == b.0) {
        pieces.extend(["    ", group[0].0, ": {\n"].map(Piece::Text));
        for &(_, names, rules) in group {
            for name in names {
                pieces.extend(["        \"", name, "\": ("].map(Piece::Text));
                pieces.extend([writer.fields(rules), Piece::Text("),\n")]);
            }
        }
        pieces.push(Piece::Text("    },\n"));
    }
    pieces.extend([
        Piece::Text("    trees: {\"t0\": "),
        writer.expand("Select([<node*>])", 0),
        Piece::Text("},\n"),
    ]);
    Definitions(Piece::Run(pieces))
}

struct Writer(Pcg32);

impl Writer {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    /// An optional field is there one time in four.
    fn fields(&mut self, rules: &[&str]) -> Piece {
        let mut fields = Vec::new();
        for field in rules.iter().flat_map(|rule| alternatives(rule)) {
            if field.starts_with('!') || self.below(4) == 0 {
                fields.push(self.expand(field.trim_start_matches('!'), 0));
            }
        }
        Piece::List(fields)
    }

    fn expand(&mut self, mut text: &'static str, depth: usize) -> Piece {
        let mut pieces = Vec::new();
        while let Some(start) = text
            .match_indices('<')
            .map(|it| it.0)
            .find(|at| !text[at + 1..].starts_with([' ', '=']))
        {
            let (rule, rest) = text[start + 1..]
                .split_once('>')
                .expect("a rule's name is closed");
            pieces.push(Piece::Text(&text[..start]));
            pieces.push(match (rule.strip_suffix('*'), rule.strip_suffix('?')) {
                (Some(rule), _) => Piece::List(
                    (0..=self.below(3))
                        .map(|_| self.choose(rule, depth))
                        .collect(),
                ),
                (_, Some(rule)) => self.fields(&[rule]),
                _ => self.choose(rule, depth),
            });
            text = rest;
        }
        pieces.push(Piece::Text(text));
        Piece::Run(pieces)
    }

    fn choose(&mut self, rule: &str, depth: usize) -> Piece {
        let mut choices = alternatives(rule);
        choices.retain(|choice| depth < 2 || !choice.starts_with('~'));
        let choice = choices[self.below(choices.len())];
        self.expand(
            choice.trim_start_matches('~'),
            depth + usize::from(choice.starts_with('~')),
        )
    }
}
