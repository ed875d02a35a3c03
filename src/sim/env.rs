//! Answers what expressions ask: their words, and their functions. `properties` has the rest.

use glam::Vec3;

use super::{Change, Eval, FunctionHook, questions};
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::scene::{Channels, is_sane};
use crate::base::time::Time;
use crate::content::Attitude;
use crate::content::expr::{Env, Expr, Field, Property, Question, Value, Word};
use crate::state::{Outcome, Payload, TallyKey};

impl Env for Eval<'_> {
    #[inline(always)]
    fn word(&self, word: Word) -> Value {
        match word {
            Word::Me => self.me.into(),
            Word::Source => self.source.into(),
            Word::Target => self.word_object(Word::Target).into(),
            Word::Targets => self.targets.cloned().unwrap_or_else(|| self.target.into()),
            _ => self.other_word(word),
        }
    }

    #[inline(always)]
    fn word_number(&self, word: Word) -> f64 {
        match (word, self.event) {
            (Word::Level, _) => self.level,
            (Word::Stacks, _) => self.stacks.into(),
            (Word::Event(field), Some(event)) => event_number(event, field),
            _ => self.other_word(word).number(),
        }
    }

    #[inline(always)]
    fn word_object(&self, word: Word) -> Option<ObjectId> {
        match word {
            Word::Me => self.me,
            Word::Source => self.source,
            Word::Target => self.target.or_else(|| self.targets?.object()),
            _ => self.other_word(word).object(),
        }
    }

    fn property(&self, id: ObjectId, property: Property) -> Value {
        self.read_property(id, property)
    }

    #[inline(always)]
    fn property_number(&self, id: ObjectId, property: Property) -> f64 {
        match property {
            Property::Attribute(attribute) => self
                .attribute_cell(id, attribute)
                .map_or(0.0, |cell| cell.current),
            Property::Has(tag) => self.tags_of(id).is_some_and(|tags| tags.has(tag)).into(),
            _ => self.read_property(id, property).number(),
        }
    }

    fn position(&self, object: ObjectId) -> Option<Vec3> {
        self.reader.note_volatile();
        self.reader.position(object)
    }

    #[inline]
    fn chance(&self, probability: f64) -> bool {
        self.reader.read_scratch.chance(probability)
    }

    fn ask(&self, question: Question, arguments: &[Value]) -> Value {
        self.answer(question, arguments).unwrap_or_default()
    }

    fn note_entries(&self, count: usize) {
        self.reader.note_searched(count);
    }
}

impl Eval<'_> {
    /// Any word. The commonest are answered before they get here, without a call.
    #[inline(never)]
    fn other_word(&self, word: Word) -> Value {
        let reader = &self.reader;
        let is_among = |tags: &[TagId], tag| reader.defs.tag_tree.any_is_a(tags, tag);
        match word {
            Word::Me | Word::Source | Word::Target | Word::Targets => self.word(word),
            Word::Level | Word::Stacks => self.word_number(word).into(),
            Word::Item => self.item.cloned().unwrap_or_default(),
            Word::Remaining => reader.seconds_until(self.ends()).into(),
            Word::Elapsed => reader.seconds_since(self.started()).into(),
            Word::Held => match self.run.and_then(|run| run.activation?.released) {
                Some(released) => (released - self.started()).as_secs().into(),
                None => reader.seconds_since(self.started()).into(),
            },
            Word::Time => reader.seconds_since(Time::ZERO).into(),
            Word::Local(slot) => self.variable(self.locals, slot),
            Word::Owned(slot) => self.variable(self.owned, slot),
            Word::Event(field) => self
                .event
                .map_or(Value::None, |event| event_field(event, field)),
            Word::Result(field) => self.run.map_or(Value::None, |run| {
                if run.result.raw.is_nan() {
                    reader.read_scratch.note_unknown();
                }
                outcome_number(&run.result, field).into()
            }),
            Word::Tagged(tag) => {
                let is_tagged = |event: &Payload| {
                    is_among(&event.tags, tag) || is_among(event.tag.as_slice(), tag)
                };
                self.event.is_some_and(is_tagged).into()
            }
            Word::AbilityTagged(tag) => {
                let ability = self.event.and_then(|event| event.from_ability);
                ability
                    .is_some_and(|ability| is_among(&reader.defs.abilities[ability].tags, tag))
                    .into()
            }
            Word::InstigatorHad(tag) => self
                .event
                .is_some_and(|event| is_among(&event.instigator_tags, tag))
                .into(),
            Word::TargetHad(tag) => self
                .event
                .is_some_and(|event| is_among(&event.target_tags, tag))
                .into(),
        }
    }

    fn variable(&self, variables: &[Value], slot: u16) -> Value {
        if let Some(me) = self.me {
            self.reader.note_read(me, Change::VARIABLES);
        }
        variables
            .get(usize::from(slot))
            .cloned()
            .unwrap_or_default()
    }

    /// `None` when an actor or a point that it needs is `none`.
    fn answer(&self, question: Question, arguments: &[Value]) -> Option<Value> {
        let reader = &self.reader;
        let number = |index: usize| arguments[index].number();
        let object = |index: usize| arguments[index].object();
        let point = |index: usize| match arguments[index] {
            Value::Point(point) if is_sane(point) => Some(point),
            _ => None,
        };
        let regards_as = |attitude| {
            let (first, second) = object(0).zip(object(1))?;
            reader.note_read(first, Change::LEVEL_OR_TEAM);
            reader.note_read(second, Change::LEVEL_OR_TEAM);
            Some((reader.attitude(first, second) == attitude).into())
        };
        if matches!(
            question,
            Question::Angle
                | Question::Gap
                | Question::Clear
                | Question::NearestReachable
                | Question::Custom(_)
        ) {
            reader.note_volatile();
        }
        Some(match question {
            Question::Chance => self.chance(number(0)).into(),
            Question::Random | Question::SharedRandom => {
                (number(0) + (number(1) - number(0)) * self.roll(question)).into()
            }
            Question::Curve(curve) => reader.defs.curves[curve].at(number(0)).into(),
            Question::Rotate => Value::Point(reader.up.turn(point(0)?, number(1) as f32)),
            Question::Heading => f64::from(reader.up.angle(point(0)?)).into(),
            Question::Angle => match (object(0).and_then(|object| reader.pose(object)), point(1)) {
                (Some(pose), Some(to)) => reader
                    .up
                    .angle_between(pose.facing, to - pose.position)
                    .abs()
                    .into(),
                // What is nowhere is in no arc.
                _ => 180.0.into(),
            },
            Question::Gap => {
                let bodies = object(0).zip(object(1));
                let gap = bodies.and_then(|(first, second)| reader.gap(first, second));
                gap.unwrap_or(f64::INFINITY).into()
            }
            Question::Hostile => regards_as(Attitude::Hostile)?,
            Question::Friendly => regards_as(Attitude::Friendly)?,
            Question::Neutral => regards_as(Attitude::Neutral)?,
            Question::Clear => reader
                .is_clear(point(0)?, point(1)?, Channels::WALLS)
                .into(),
            Question::NearestReachable => Value::Point(questions::nearest_reachable(
                *reader,
                object(0)?,
                point(1)?,
            )?),
            Question::Sees => {
                reader.note_read(object(0)?, Change::SENSES);
                questions::sees(*reader, object(0)?, object(1)?).into()
            }
            Question::Tally(tally) => {
                let key = TallyKey {
                    keeper: object(0)?,
                    tally,
                    about: object(1)?,
                };
                if reader.read_scratch.is_stand_in(key.keeper) {
                    reader.read_scratch.note_unknown();
                }
                reader.tally(key).into()
            }
            Question::CanTarget => {
                let (chooser, other) = object(0).zip(object(1))?;
                for id in [chooser, other] {
                    reader.note_read(id, Change::TAGS);
                    reader.note_read(id, Change::LEVEL_OR_TEAM);
                }
                reader.note_read(other, Change::LIFE);
                let exists = reader.state.present(other).is_some();
                (exists && reader.can_target(chooser, other)).into()
            }
            Question::Value(ability, index) => {
                questions::named_value(self, ability, index.into()).into()
            }
            Question::CarriedValue(name) => {
                questions::carried_value(self, name).unwrap_or(0.0).into()
            }
            Question::LiveValue(name) => questions::live_value(self, name).unwrap_or(0.0).into(),
            Question::ModifiedCooldown(ability) => {
                questions::modified_cooldown(self, ability, number(0)).into()
            }
            Question::Ability(ability) => Value::Ability(ability),
            Question::AbilityHas(tag) => {
                let tags = &reader.defs.abilities[arguments[0].ability()?].tags;
                reader.defs.tag_tree.any_is_a(tags, tag).into()
            }
            Question::OfAbility(fact) => {
                self.read_property(object(0)?, fact.of(arguments[1].ability()?))
            }
            Question::Custom(index) => {
                reader.defs.registry.code::<FunctionHook>(index)?(self, index, arguments)
            }
        })
    }

    /// Uniform in `[0, 1)`. On a client, one that only the server can make is not a number.
    fn roll(&self, question: Question) -> f64 {
        let scratch = self.reader.read_scratch;
        if let (Question::SharedRandom, Some(shared)) = (question, &scratch.shared_rolls) {
            return shared.roll(self.reader.state.now, self.source);
        }
        let roll = scratch.random();
        scratch.prediction().map_or(roll, |_| f64::NAN)
    }

    /// The arguments of a registered extension.
    pub fn values(&self, arguments: &[Expr]) -> smallvec::SmallVec<[Value; 4]> {
        arguments
            .iter()
            .map(|argument| self.value(argument))
            .collect()
    }
}

fn event_field(event: &Payload, field: Field) -> Value {
    match field {
        Field::Instigator => event.instigator.into(),
        Field::Target => event.target.into(),
        Field::Causer => event.causer.or(event.instigator).into(),
        Field::Targets => event.targets.clone(),
        Field::Ability => event.ability.or(event.from_ability).into(),
        Field::By => event.from_ability.into(),
        _ => event_number(event, field).into(),
    }
}

#[inline(always)]
fn event_number(event: &Payload, field: Field) -> f64 {
    match field {
        Field::Magnitude => event.magnitude,
        Field::Change => event.change,
        _ => outcome_number(&event.outcome, field),
    }
}

#[inline(always)]
fn outcome_number(outcome: &Outcome, field: Field) -> f64 {
    match field {
        Field::Raw => outcome.raw,
        Field::Mitigated => outcome.mitigated,
        Field::Absorbed => outcome.absorbed,
        Field::Dealt => outcome.dealt,
        Field::Overkill => outcome.overkill,
        Field::Landed => outcome.landed.into(),
        Field::Killed => outcome.killed.into(),
        _ => 0.0,
    }
}
