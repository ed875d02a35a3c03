//! Answers what expressions ask of the world.

use glam::Vec3;

use super::{Change, Eval, FunctionHook, Reader, questions};
use crate::base::handles::ObjectId;
use crate::base::ids::{AbilityId, EffectId, Id};
use crate::base::scene::{Channels, is_sane};
use crate::base::tags::TagQuery;
use crate::base::time::Time;
use crate::content::Attitude;
use crate::content::expr::{Env, Expr, Field, Property, Question, Value, Word};
use crate::state::{ActiveEffect, Life, Object, ObjectKind, Outcome, Payload};

impl Env for Eval<'_> {
    #[inline]
    fn word(&self, word: Word) -> Value {
        let (reader, tree) = (&self.reader, &self.reader.defs.tag_tree);
        let event_has = |test: &dyn Fn(&Payload) -> bool| self.event.is_some_and(test).into();
        match word {
            Word::Me => self.me.into(),
            Word::Source => self.source.into(),
            Word::Target => self.target.or_else(|| self.targets?.object()).into(),
            Word::Targets => self.targets.cloned().unwrap_or_else(|| self.target.into()),
            Word::Item => self.item.cloned().unwrap_or_default(),
            Word::Level => self.level.into(),
            Word::Stacks => f64::from(self.stacks).into(),
            Word::Remaining => reader.seconds_until(self.ends),
            Word::Elapsed => reader.seconds_since(self.started),
            Word::Held => match self.released {
                Some(released) => (released - self.started).as_secs().into(),
                None => reader.seconds_since(self.started),
            },
            Word::Time => reader.seconds_since(Time::ZERO),
            Word::Local(slot) => self.variable(self.locals, slot),
            Word::Owned(slot) => self.variable(self.owned, slot),
            Word::Event(field) => self
                .event
                .map_or(Value::None, |event| event_field(event, field)),
            Word::Result(field) => self
                .result
                .map_or(Value::None, |result| outcome_field(result, field)),
            Word::Tagged(tag) => event_has(&|event| {
                tree.any_is_a(&event.tags, tag) || tree.any_is_a(event.tag.as_slice(), tag)
            }),
            Word::InstigatorHad(tag) => {
                event_has(&|event| tree.any_is_a(&event.instigator_tags, tag))
            }
            Word::TargetHad(tag) => event_has(&|event| tree.any_is_a(&event.target_tags, tag)),
        }
    }

    #[inline]
    fn property(&self, id: ObjectId, property: Property) -> Value {
        let reader = &self.reader;
        let frozen = self
            .frozen
            .filter(|frozen| frozen.object == id && self.source == Some(id));
        let object = reader.state.objects.get(id);
        if let Property::Attribute(attribute)
        | Property::Base(attribute)
        | Property::Maximum(attribute) = property
        {
            reader.note_read(id, Change::attribute(attribute));
            let cell = match frozen {
                Some(frozen) => frozen.attributes.get(attribute.index()),
                None => object.map(|_| reader.state.attributes.get(id, attribute)),
            };
            return cell.map_or(Value::None, |cell| match property {
                Property::Base(_) => cell.base.into(),
                Property::Maximum(_) => cell.max.into(),
                _ => cell.current.into(),
            });
        }
        if let Property::Has(tag) | Property::HasExact(tag) | Property::TagCount(tag) = property {
            reader.note_read(id, Change::TAGS);
            let tags = frozen
                .map(|frozen| &frozen.tags)
                .or(object.map(|object| &object.tags));
            return tags.map_or(Value::None, |tags| match property {
                Property::Has(_) => tags.has(tag).into(),
                Property::HasExact(_) => tags.has_exact(tag).into(),
                _ => f64::from(tags.count(&reader.defs.tag_tree, tag)).into(),
            });
        }
        object.map_or(Value::None, |object| {
            reader.property(id, object, property, self.source)
        })
    }

    fn position(&self, object: ObjectId) -> Option<Vec3> {
        self.reader.note_volatile();
        self.reader.position(object)
    }

    fn ask(&self, question: Question, arguments: &[Value]) -> Value {
        self.answer(question, arguments).unwrap_or_default()
    }
}

impl Eval<'_> {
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
        let regards = |attitude| {
            let (first, second) = (object(0)?, object(1)?);
            reader.note_read(first, Change::LEVEL_OR_TEAM);
            reader.note_read(second, Change::LEVEL_OR_TEAM);
            Some((reader.attitude(first, second) == attitude).into())
        };
        if matches!(
            question,
            Question::Angle | Question::Gap | Question::Clear | Question::Custom(_)
        ) {
            reader.note_volatile();
        }
        Some(match question {
            Question::Chance => reader.cells.chance(number(0)).into(),
            Question::Random => {
                (number(0) + (number(1) - number(0)) * reader.cells.random()).into()
            }
            Question::Curve(curve) => reader.defs.curves[curve].at(number(0)).into(),
            Question::Rotate => Value::Point(reader.up.turn(point(0)?, number(1) as f32)),
            Question::Heading => f64::from(reader.up.angle(point(0)?)).into(),
            Question::Angle => {
                let sides = object(0)
                    .and_then(|object| reader.pose(object))
                    .zip(point(1));
                let angle = sides
                    .map(|(pose, to)| reader.up.angle_between(pose.facing, to - pose.position));
                // What is nowhere is in no arc.
                angle.map_or(180.0, f64::abs).into()
            }
            Question::Gap => object(0)
                .zip(object(1))
                .and_then(|(a, b)| reader.gap(a, b))
                .unwrap_or(f64::INFINITY)
                .into(),
            Question::Hostile => regards(Attitude::Hostile)?,
            Question::Friendly => regards(Attitude::Friendly)?,
            Question::Neutral => regards(Attitude::Neutral)?,
            Question::Clear => reader
                .is_clear(point(0)?, point(1)?, Channels::WALLS)
                .into(),
            Question::Sees => {
                reader.note_read(object(0)?, Change::SENSES);
                questions::sees(*reader, object(0)?, object(1)?).into()
            }
            Question::Custom(index) => {
                reader.defs.registry.code::<FunctionHook>(index)?(self, index, arguments)
            }
        })
    }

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
        Field::Magnitude => event.magnitude.into(),
        Field::Change => event.change.into(),
        Field::Targets => event.targets.clone(),
        _ => outcome_field(&event.outcome, field),
    }
}

fn outcome_field(outcome: &Outcome, field: Field) -> Value {
    match field {
        Field::Raw => outcome.raw.into(),
        Field::Mitigated => outcome.mitigated.into(),
        Field::Absorbed => outcome.absorbed.into(),
        Field::Dealt => outcome.dealt.into(),
        Field::Overkill => outcome.overkill.into(),
        Field::Landed => outcome.landed.into(),
        Field::Killed => outcome.killed.into(),
        _ => Value::None,
    }
}

impl<'a> Reader<'a> {
    fn seconds_since(&self, time: Time) -> Value {
        self.note_volatile();
        (self.state.now - time).as_secs().into()
    }

    fn seconds_until(&self, time: Time) -> Value {
        self.note_volatile();
        if time == Time::MAX {
            f64::INFINITY
        } else {
            (time - self.state.now).as_secs()
        }
        .into()
    }

    fn copies(
        &self,
        object: &'a Object,
        def: EffectId,
    ) -> impl Iterator<Item = &'a ActiveEffect> + use<'a> {
        let effects = &self.state.effects;
        let all = object
            .effects
            .iter()
            .filter_map(|&effect| effects.get(effect));
        all.filter(move |effect| effect.def == def && effect.status.is_on())
    }

    pub fn is_running(&self, object: &Object, ability: AbilityId) -> bool {
        questions::activations(*self, object).any(|(_, running)| running == ability)
    }

    fn property(
        &self,
        id: ObjectId,
        object: &'a Object,
        property: Property,
        source: Option<ObjectId>,
    ) -> Value {
        let changes_with = |part: Change, value: Value| {
            self.note_read(id, part);
            value
        };
        let volatile = |value: Value| {
            self.note_volatile();
            value
        };
        match property {
            Property::Key(key) => changes_with(
                Change::key(key),
                object
                    .blackboard
                    .get(key.index())
                    .cloned()
                    .unwrap_or_default(),
            ),
            Property::Stacks(def) | Property::OwnStacks(def) => {
                let counts = |effect: &&ActiveEffect| {
                    property == Property::Stacks(def) || effect.source == source
                };
                let stacks: f64 = self
                    .copies(object, def)
                    .filter(counts)
                    .fold(0.0, |sum, effect| sum + f64::from(effect.stacks));
                changes_with(Change::EFFECTS, stacks.into())
            }
            Property::EffectCount(tag) => {
                let query = TagQuery::Has(tag);
                let effects = (object.effects.iter()).filter_map(|&it| self.state.effects.get(it));
                let found = effects.filter(|it| it.status.is_on() && it.matches(self.defs, &query));
                changes_with(Change::EFFECTS, (found.count() as f64).into())
            }
            Property::Remaining(def) => {
                let ends = self.copies(object, def).map(|effect| effect.ends).max();
                changes_with(
                    Change::EFFECTS,
                    ends.map_or(0.0.into(), |ends| self.seconds_until(ends)),
                )
            }
            Property::Cooldown(ability) => {
                let ends = questions::cooldown_of(*self, id, ability).map(|cooldown| cooldown.ends);
                changes_with(
                    Change::ABILITIES,
                    ends.map_or(0.0.into(), |ends| self.seconds_until(ends)),
                )
            }
            Property::Charges(ability) => changes_with(
                Change::ABILITIES,
                f64::from(questions::charges(*self, id, ability).0).into(),
            ),
            Property::Granted(ability) => changes_with(
                Change::ABILITIES,
                questions::grant_of(*self, id, ability).is_some().into(),
            ),
            Property::Running(ability) => {
                changes_with(Change::ABILITIES, self.is_running(object, ability).into())
            }
            Property::CanActivate(ability) => changes_with(
                Change::ABILITIES,
                questions::check_ability(*self, id, ability, &Payload::default())
                    .is_ok()
                    .into(),
            ),
            Property::Playing => changes_with(Change::ABILITIES, object.montage.is_some().into()),
            Property::Pressed(input) => changes_with(
                Change::CONTROLS,
                (object.controls.held >> input.index() & 1 != 0).into(),
            ),
            Property::Moving => changes_with(Change::CONTROLS, object.is_moving().into()),
            Property::Spawned(template) => changes_with(
                Change::LIFE,
                (questions::spawns_of(*self, object, template).count() as f64).into(),
            ),
            Property::Alive => changes_with(Change::LIFE, (object.life == Life::Alive).into()),
            Property::Exists => changes_with(Change::LIFE, (object.life != Life::Despawned).into()),
            Property::Level => changes_with(Change::LEVEL_OR_TEAM, object.level.into()),
            Property::Is(template) => (object.template == template).into(),
            Property::Owner => changes_with(Change::LEVEL_OR_TEAM, object.owner.into()),
            Property::Home => Value::Point(object.home.position),
            Property::HomeFacing => Value::Point(object.home.facing),
            Property::Radius => f64::from(self.radius(id)).into(),
            Property::Facing => volatile(self.pose(id).map(|pose| pose.facing).into()),
            Property::Aim => volatile(self.aim_point(id).into()),
            Property::Velocity => volatile(Value::Point(match &object.form {
                ObjectKind::Actor(motion) if object.is_moving() => motion.velocity,
                ObjectKind::Projectile(flight) => flight.velocity,
                _ => Vec3::ZERO,
            })),
            Property::Attribute(_) | Property::Base(_) | Property::Maximum(_) => Value::None,
            Property::Has(_) | Property::HasExact(_) | Property::TagCount(_) => Value::None,
        }
    }
}
