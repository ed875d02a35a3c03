//! Writes a cast and its inputs as a scenario that plays them again.

use std::fmt;

use glam::Vec3;

use super::input::MemberAbility;
use super::load::VERSION;
use super::{Facing, Given, Input, Member, Place};
use crate::api::{Content, Definition};
use crate::base::events::HitKind;
use crate::content::files::quote;

/// Displays as the text of a scenario. Time passes only by [`Input::Step`].
pub(crate) struct Script<'a> {
    pub content: &'a Content,
    /// The content's files and folders, relative to where the text will be.
    pub paths: &'a [String],
    pub seed: u64,
    /// As a scenario spells it.
    pub arena: &'a str,
    pub checks_invariants: bool,
    /// Those that an [`Input::Spawn`] brings in are not there from the start.
    pub cast: &'a [Member],
    pub inputs: &'a [Input],
}

/// Named values, of which the empty ones are left out.
type Fields = Vec<(&'static str, Option<String>)>;

impl fmt::Display for Script<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paths: Vec<_> = self.paths.iter().map(|path| quote(path)).collect();
        writeln!(f, "(\n    version: {VERSION},")?;
        writeln!(f, "    content: [{}],", paths.join(", "))?;
        // A plain number holds 53 bits.
        let quotes = if self.seed >> 53 == 0 { "" } else { "\"" };
        writeln!(f, "    seed: {quotes}{}{quotes},", self.seed)?;
        writeln!(f, "    arena: {},", self.arena)?;
        if self.checks_invariants {
            writeln!(f, "    invariants: true,")?;
        }
        writeln!(f, "    cast: {{")?;
        for (who, member) in self.cast.iter().enumerate() {
            if !self.inputs.contains(&Input::Spawn(who)) {
                writeln!(f, "        {}: {},", self.who(who), self.member(member))?;
            }
        }
        writeln!(f, "    }},\n    timeline: [(\n        0,")?;
        for input in self.inputs {
            writeln!(f, "        {},", self.input(input))?;
        }
        writeln!(f, "    )],\n)")
    }
}

fn number(number: impl fmt::Debug) -> String {
    let digits = format!("{number:?}");
    digits.strip_suffix(".0").unwrap_or(&digits).to_owned()
}

fn point(point: Vec3) -> String {
    let axes = &point.to_array().map(number)[..if point.z == 0.0 { 2 } else { 3 }];
    format!("({})", axes.join(", "))
}

fn wrap(open: char, items: impl Iterator<Item = String>, close: char) -> Option<String> {
    let items: Vec<_> = items.collect();
    (!items.is_empty()).then(|| format!("{open}{}{close}", items.join(", ")))
}

/// By position when there are few and none is skipped, and else by name.
fn call(name: &str, fields: Fields) -> String {
    let given = fields.iter().filter(|field| field.1.is_some()).count();
    let is_positional =
        !name.is_empty() && given <= 3 && fields[..given].iter().all(|(_, value)| value.is_some());
    let written = fields
        .into_iter()
        .filter_map(|(name, value)| match is_positional {
            true => value,
            false => Some(format!("{name}: {}", value?)),
        });
    format!("{name}{}", wrap('(', written, ')').unwrap_or_default())
}

macro_rules! call {
    ($name:expr $(, $field:ident: $value:expr)* $(,)?) => {
        call($name, vec![$((stringify!($field), Option::from($value))),*])
    };
}

impl Script<'_> {
    fn who(&self, who: usize) -> String {
        quote(self.cast.get(who).map_or("?", |member| &member.name))
    }

    fn optional_who(&self, who: Option<usize>) -> Option<String> {
        who.map(|who| self.who(who))
    }

    fn name(&self, id: impl Definition) -> String {
        quote(self.content.name(id))
    }

    fn names(&self, ids: &[impl Definition]) -> Option<String> {
        wrap('[', ids.iter().map(|&id| self.name(id)), ']')
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Point(at) => point(at),
            Place::Member(who) => self.who(who),
        }
    }

    fn facing(&self, facing: Facing) -> String {
        match facing {
            Facing::Direction(direction) => point(direction),
            Facing::Toward(who) => self.who(who),
        }
    }

    fn given(&self, given: Given) -> String {
        match given {
            Given::None => "None".into(),
            Given::Number(value) => number(value),
            Given::Bool(flag) => flag.to_string(),
            Given::Ability(ability) => self.name(ability),
            Given::Place(place) => self.place(place),
        }
    }

    fn values(&self, values: &[(String, Given)]) -> Option<String> {
        let pair =
            |(name, given): &(String, Given)| format!("{}: {}", quote(name), self.given(*given));
        wrap('{', values.iter().map(pair), '}')
    }

    #[rustfmt::skip]
    fn ability(&self, MemberAbility { ability, level, input }: MemberAbility) -> String {
        if level.is_none() && input.is_none() {
            return self.name(ability);
        }
        call!("", ability: self.name(ability), level: level.map(number), input: input.map(|input| self.name(input)))
    }

    #[rustfmt::skip]
    fn member(&self, member: &Member) -> String {
        let bases = member.attributes.iter().map(|&(id, base)| format!("{}: {}", self.name(id), number(base)));
        let keys = member.keys.iter().map(|&(id, given)| format!("{}: {}", self.name(id), self.given(given)));
        call!("",
            actor: self.name(member.actor),
            at: (member.at != Vec3::ZERO).then(|| point(member.at)),
            facing: (member.facing != Facing::Direction(Vec3::X)).then(|| self.facing(member.facing)),
            team: member.team.map(|team| self.name(team)),
            level: member.level.map(number),
            attributes: wrap('{', bases, '}'),
            abilities: wrap('[', member.abilities.iter().map(|&it| self.ability(it)), ']'),
            effects: self.names(&member.effects),
            tags: self.names(&member.tags),
            keys: wrap('{', keys, '}'),
            owner: self.optional_who(member.owner),
            values: self.values(&member.values),
        )
    }

    #[rustfmt::skip]
    pub fn input(&self, input: &Input) -> String {
        use Input::*;
        match *input {
            Press(who, input) => call!("Press", who: self.who(who), input: self.name(input)),
            Release(who, input) => call!("Release", who: self.who(who), input: self.name(input)),
            Tap(who, input) => call!("Tap", who: self.who(who), input: self.name(input)),
            Aim(who, at) => call!("Aim", who: self.who(who), at: at.map(|place| self.place(place))),
            Confirm(who) => call!("Confirm", who: self.who(who)),
            Cancel(who) => call!("Cancel", who: self.who(who)),
            AimAlong(who, direction) => call!("AimAlong", who: self.who(who), direction: point(direction)),
            Steer(who, direction) => call!("Steer", who: self.who(who), direction: point(direction)),
            MoveTo { who, to, within } => call!("MoveTo",
                who: self.who(who),
                to: to.map(|place| self.place(place)),
                within: (within != 0.0).then(|| number(within)),
            ),
            Teleport(who, to) => call!("Teleport", who: self.who(who), to: self.place(to)),
            Face(who, facing) => call!("Face", who: self.who(who), facing: self.facing(facing)),
            Activate { who, ability, target } =>
                call!("Activate", who: self.who(who), ability: self.name(ability), target: self.optional_who(target)),
            CancelAbility(who, ability) => call!("CancelAbility", who: self.who(who), ability: self.name(ability)),
            CancelTagged(who, tag) => call!("CancelTagged", who: self.who(who), tag: self.name(tag)),
            Apply { who, effect, source, level, stacks, duration, ref values, ref tags } => call!("Apply",
                who: self.who(who),
                effect: self.name(effect),
                source: self.optional_who(source),
                level: level.map(number),
                stacks: (stacks > 1).then(|| number(stacks)),
                duration: duration.map(|time| number(time.as_secs())),
                values: self.values(values),
                tags: self.names(tags),
            ),
            Remove { who, effect, stacks } =>
                call!("Remove", who: self.who(who), effect: self.name(effect), stacks: stacks.map(number)),
            Hit { who, kind, amount, attacker, ref tags, ref effects, attribute } => call!(
                if kind == HitKind::Heal { "Heal" } else { "Damage" },
                who: self.who(who),
                amount: number(amount.max(0.0)),
                attacker: self.optional_who(attacker),
                tags: self.names(tags),
                effects: self.names(effects),
                attribute: attribute.map(|attribute| self.name(attribute)),
            ),
            Send { who, event, magnitude, instigator, target } => call!("Send",
                who: self.who(who),
                event: self.name(event),
                magnitude: (magnitude != 0.0).then(|| number(magnitude)),
                instigator: self.optional_who(instigator),
                target: self.optional_who(target),
            ),
            AddTag(who, tag) => call!("AddTag", who: self.who(who), tag: self.name(tag)),
            RemoveTag(who, tag) => call!("RemoveTag", who: self.who(who), tag: self.name(tag)),
            SetBase(who, attribute, base) =>
                call!("SetBase", who: self.who(who), attribute: self.name(attribute), value: number(base)),
            SetKey(who, key, given) => call!("SetKey", who: self.who(who), key: self.name(key), value: self.given(given)),
            SetLevel(who, level) => call!("SetLevel", who: self.who(who), level: number(level)),
            SetTeam(who, team) => call!("SetTeam", who: self.who(who), team: team.map(|team| self.name(team))),
            Grant { who, ability, level, input } => call!("Grant",
                who: self.who(who),
                ability: self.name(ability),
                level: level.map(number),
                input: input.map(|input| self.name(input)),
            ),
            Revoke(who, ability) => call!("Revoke", who: self.who(who), ability: self.name(ability)),
            Spawn(who) => call!("Spawn", name: self.who(who), member: self.cast.get(who).map(|member| self.member(member))),
            Despawn(who) => call!("Despawn", who: self.who(who)),
            Step(length) => call!("Step", length: number(length.as_secs())),
            Snapshot => "Snapshot".into(),
            Restore => "Restore".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Content, Script};
    use crate::tools::scenario::Scenario;
    use crate::{Registry, Sources};

    #[test]
    fn any_seed_is_read_back() {
        for seed in [0, (1 << 53) + 1, u64::MAX] {
            let script = Script {
                content: &Content::from_ron("()").unwrap(),
                paths: &["a.ron".into()],
                seed,
                arena: "None",
                checks_invariants: false,
                cast: &[],
                inputs: &[],
            };
            let sources = Sources::new()
                .with("a.ron", "()")
                .with("it", script.to_string());
            let read = Scenario::from_sources(&sources, "it", &Registry::new());
            assert_eq!(read.unwrap().seed(), seed);
        }
    }
}
