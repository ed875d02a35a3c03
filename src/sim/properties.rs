//! Answers what an expression asks about one object, and notes what each answer depends on.

use super::{Change, Eval, Reader, SourceSnapshot, questions};
use crate::base::handles::ObjectId;
use crate::base::ids::{AbilityId, AttributeId, EffectId, Id};
use crate::base::tags::{TagQuery, Tags};
use crate::base::target_data::Target;
use crate::base::time::Time;
use crate::content::expr::{Property, Value};
use crate::state::{ActiveEffect, AttributeCell, Life, NO_EVENT, Object};

impl<'a> Eval<'a> {
    #[inline(always)]
    fn snapshot_of(&self, id: ObjectId) -> Option<&'a SourceSnapshot> {
        self.source_snapshot
            .filter(|snapshot| snapshot.object == id && self.source == Some(id))
    }

    /// `None` once nothing is left of the object.
    #[inline(always)]
    pub(super) fn attribute_cell(
        &self,
        id: ObjectId,
        attribute: AttributeId,
    ) -> Option<&'a AttributeCell> {
        let state = self.reader.state;
        if !self.reader.knows_attribute(id, attribute) {
            self.reader.read_scratch.note_unknown();
            return Some(&super::prediction::UNKNOWN_ATTRIBUTE);
        }
        self.reader.note_read(id, Change::attribute(attribute));
        match self.snapshot_of(id) {
            Some(snapshot) => snapshot.attributes.get(attribute.index()),
            None if state.header(id).is_some() => Some(state.attributes.get(id, attribute)),
            None => None,
        }
    }

    /// `None` once nothing is left of the object.
    #[inline(always)]
    pub(super) fn tags_of(&self, id: ObjectId) -> Option<&'a Tags> {
        self.reader.note_read(id, Change::TAGS);
        match self.snapshot_of(id) {
            Some(snapshot) => Some(&snapshot.tags),
            None => Some(&self.reader.state.objects.get(id)?.tags),
        }
    }

    #[inline(never)]
    pub(super) fn read_property(&self, id: ObjectId, property: Property) -> Value {
        if self.reader.read_scratch.prediction().is_some() {
            self.reader.note_if_unknown(id, property);
        }
        self.try_property(id, property).unwrap_or_default()
    }

    #[inline(always)]
    fn try_property(&self, id: ObjectId, property: Property) -> Option<Value> {
        let reader = &self.reader;
        // Finds the object, and notes that the answer changes with this part of it.
        let watched = |part: Change| {
            let object = reader.state.objects.get(id)?;
            reader.note_read(id, part);
            Some(object)
        };
        // Finds the object, and notes that the answer changes without notice.
        let volatile = || {
            reader
                .state
                .objects
                .get(id)
                .inspect(|_| reader.note_volatile())
        };
        let constant = || reader.state.objects.get(id);
        let has_tag = |ability: AbilityId, tag| {
            let tags = &reader.defs.abilities[ability].tags;
            reader.defs.tag_tree.any_is_a(tags, tag)
        };

        Some(match property {
            Property::Attribute(attribute) => self.attribute_cell(id, attribute)?.current.into(),
            Property::Base(attribute) => self.attribute_cell(id, attribute)?.base.into(),
            Property::Maximum(attribute) => self.attribute_cell(id, attribute)?.max.into(),
            Property::Has(tag) => self.tags_of(id)?.has(tag).into(),
            Property::HasExact(tag) => self.tags_of(id)?.has_exact(tag).into(),
            Property::TagCount(tag) => {
                f64::from(self.tags_of(id)?.count(&reader.defs.tag_tree, tag)).into()
            }
            Property::Key(key) => watched(Change::key(key))?
                .blackboard
                .get(key.index())?
                .clone(),

            Property::Stacks(def) => stacks(reader.copies(watched(Change::EFFECTS)?, def)),
            Property::OwnStacks(def) => {
                let copies = reader.copies(watched(Change::EFFECTS)?, def);
                stacks(copies.filter(|effect| effect.source == self.source))
            }
            Property::EffectCount(tag) => {
                let effects = reader.effects_on(watched(Change::EFFECTS)?);
                count(effects.filter(|effect| effect.matches(reader.defs, &TagQuery::Has(tag))))
            }
            Property::Remaining(def) => {
                let copies = reader.copies(watched(Change::EFFECTS)?, def);
                reader.seconds_left(copies.map(|effect| reader.state.unscaled_end(effect)).max())
            }

            Property::Cooldown(ability) => {
                watched(Change::ABILITIES)?;
                let cooldown = questions::cooldown_of(*reader, id, ability);
                reader.seconds_left(cooldown.map(|cooldown| cooldown.ends))
            }
            Property::Charges(ability) => {
                watched(Change::ABILITIES)?;
                let (left, _) = questions::charges(*reader, id, ability);
                f64::from(left).into()
            }
            Property::Granted(ability) => {
                watched(Change::ABILITIES)?;
                questions::grant_of(*reader, id, ability).is_some().into()
            }
            Property::CanActivate(ability) => {
                watched(Change::ABILITIES)?;
                questions::check_ability(*reader, id, ability, &NO_EVENT)
                    .is_ok()
                    .into()
            }
            Property::Running(ability) => reader
                .is_running(watched(Change::ABILITIES)?, ability)
                .into(),
            Property::AbilityLevel(ability) => {
                watched(Change::ABILITIES)?;
                let grant = questions::grant_of(*reader, id, ability)?;
                reader.state.grants[grant].level.into()
            }
            Property::AbilityWith(tag) => {
                watched(Change::ABILITIES)?;
                let mut granted = questions::active_grants(*reader, id).map(|(_, it)| it.ability);
                granted.find(|&ability| has_tag(ability, tag)).into()
            }
            Property::RunningWith(tag) => {
                let running = questions::activations(*reader, watched(Change::ABILITIES)?);
                let tagged = running.filter(|&(_, ability)| has_tag(ability, tag));
                tagged.last().map(|(_, ability)| ability).into()
            }
            Property::PlayingMontage => watched(Change::ABILITIES)?.montage.is_some().into(),

            Property::Pressed(input) => watched(Change::INPUT_OR_MOTION)?
                .controls
                .is_held(input)
                .into(),
            Property::Airborne => watched(Change::INPUT_OR_MOTION)?.is_airborne().into(),
            Property::Moving => watched(Change::INPUT_OR_MOTION)?.is_moving().into(),
            Property::Spawned(template) => {
                watched(Change::LIFE)?;
                Value::Number(questions::spawns_of(*reader, id, template).len() as f64)
            }
            Property::Tallied(tally) => {
                let entries = constant().map(|_| reader.tallied(id, tally))?.into_iter();
                Value::List(entries.map(|(about, _)| Target::Actor(about)).collect())
            }
            Property::TopTallied(tally) => constant()
                .and_then(|_| reader.top_tallied(id, tally))
                .into(),
            Property::Charmer => {
                watched(Change::LEVEL_OR_TEAM)?;
                questions::charmer_of(*reader, watched(Change::EFFECTS)?).into()
            }
            Property::HomingOn => volatile()?.flight()?.target.into(),
            Property::Carrier => {
                watched(Change::INPUT_OR_MOTION)?;
                Value::Object(reader.state.attachments.of(id)?.carrier)
            }
            Property::Lifetime => {
                let ends = reader.state.present(id).map(|object| object.ends);
                reader.seconds_left(ends)
            }
            Property::Alive => (watched(Change::LIFE)?.life == Life::Alive).into(),
            Property::Exists => (watched(Change::LIFE)?.life != Life::Despawned).into(),
            Property::Level => watched(Change::LEVEL_OR_TEAM)?.level.into(),
            Property::Owner => watched(Change::LEVEL_OR_TEAM)?.owner.into(),

            Property::Is(template) => (constant()?.template == template).into(),
            Property::Home => Value::Point(constant()?.home.position),
            Property::HomeFacing => Value::Point(constant()?.home.facing),
            Property::Radius => constant().map(|_| f64::from(reader.radius(id)))?.into(),
            Property::Facing => Value::Point(volatile().and_then(|_| reader.pose(id))?.facing),
            Property::Aim => Value::Point(volatile().and_then(|_| reader.aim_point(id))?),
            Property::Velocity => {
                Value::Point(volatile().and(watched(Change::INPUT_OR_MOTION))?.velocity())
            }
        })
    }
}

fn stacks<'a>(effects: impl Iterator<Item = &'a ActiveEffect>) -> Value {
    Value::Number(effects.fold(0.0, |sum, effect| sum + f64::from(effect.stacks)))
}

fn count(items: impl Iterator) -> Value {
    Value::Number(items.count() as f64)
}

impl<'a> Reader<'a> {
    pub(super) fn seconds_since(&self, time: Time) -> f64 {
        self.note_volatile();
        (self.state.now - time).as_secs()
    }

    /// Infinity for `Time::MAX`.
    pub(super) fn seconds_until(&self, time: Time) -> f64 {
        self.note_volatile();
        match time {
            Time::MAX => f64::INFINITY,
            _ => (time - self.state.now).as_secs(),
        }
    }

    /// 0 for what is not running, which needs no polling.
    fn seconds_left(&self, ends: Option<Time>) -> Value {
        Value::Number(ends.map_or(0.0, |ends| self.seconds_until(ends)))
    }

    /// Oldest first, inhibited ones included.
    fn effects_on(&self, object: &'a Object) -> impl Iterator<Item = &'a ActiveEffect> + use<'a> {
        let effects = &self.state.effects;
        let all = object.effects.iter().map(|&handle| &effects[handle]);
        all.filter(|effect| effect.status.is_on())
    }

    fn copies(
        &self,
        object: &'a Object,
        def: EffectId,
    ) -> impl Iterator<Item = &'a ActiveEffect> + use<'a> {
        self.effects_on(object)
            .filter(move |effect| effect.def == def)
    }

    #[inline]
    pub fn is_running(&self, object: &Object, ability: AbilityId) -> bool {
        questions::activations(*self, object).any(|(_, running)| running == ability)
    }
}
