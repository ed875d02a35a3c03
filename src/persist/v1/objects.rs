//! Converts actors, projectiles and zones, with their effects and abilities.

use std::collections::BTreeMap;

use super::layout::{self, Entry, Handle, Id, Thing};
use super::{Converter, LONGEST_NAME, slot_of, unless_never};
use crate::persist::v2;

/// The shapes that version 1 gave to a zone with a period, and to the kinds of effect.
const PERIODIC_ZONE: u64 = 3;
const PERIODIC_EFFECT: u64 = 1;
const INFINITE_EFFECT: u64 = 4;

const TYPES: [v2::Type; 5] = [
    v2::Type::Number,
    v2::Type::Bool,
    v2::Type::Actor,
    v2::Type::Point,
    v2::Type::Targets,
];

impl Converter<'_> {
    pub(super) fn object(&self, thing: &Thing, note: &layout::Note) -> v2::Object {
        let (manifest, state) = (self.manifest, self.state);
        let template = self.entry(&manifest.templates, thing.template);
        let effects = thing
            .effects
            .iter()
            .filter_map(|&id| self.effect(id, thing));
        let grants = thing.grants.iter().filter_map(|&id| self.grant(id, thing));
        let runs = thing.runs.iter().filter_map(|&id| self.run(id, thing));
        let watchers = thing.watchers.iter().map(|&(who, mask)| {
            (
                watcher(who),
                (0..64).filter(|bit| mask >> bit & 1 != 0).collect(),
            )
        });
        let owner = thing.owner.and_then(|owner| state.things.get(owner));
        v2::Object {
            id: note.id,
            template: template.name.clone(),
            kind: self.kind(&thing.form, template),
            life: match thing.life {
                layout::Life::Alive => v2::Life::Alive,
                layout::Life::Dead => v2::Life::Dead,
                layout::Life::Gone => v2::Life::Despawned,
            },
            entity: thing.entity,
            is_attached: thing.is_attached,
            has_departed: note.has_departed,
            pose: note.pose.or(thing.pose).map(pose),
            home: pose(thing.home),
            spawned: thing.spawned,
            ends: unless_never(thing.ends),
            level: thing.level,
            team: self.optional_name(&manifest.teams, thing.team),
            own_team: self.optional_name(&manifest.teams, thing.own_team),
            // Version 1 does not say, but a team that was never its owner's must have been given.
            keeps_team: owner
                .is_some_and(|owner| ![owner.team, owner.own_team].contains(&thing.own_team)),
            owner: thing.owner,
            credit: thing.credit,
            origin: self.origin(&thing.origin),
            attributes: self.attributes(thing, note),
            added_tags: self.names(&manifest.tags, &thing.loose_tags),
            owned_tags: self.names(&manifest.tags, &note.tags),
            variables: self.variables(template, &thing.variables),
            blackboard: self.blackboard(&thing.blackboard),
            cooldowns: thing
                .cooldowns
                .iter()
                .map(|cooldown| self.cooldown(cooldown))
                .collect(),
            controls: self.controls(&thing.controls),
            cues: thing.cues.clone(),
            effects: effects.collect(),
            grants: grants.collect(),
            runs: runs.collect(),
            watchers: watchers.collect(),
            events_now: self.events_now(state.glances.get(slot_of(note.id))),
            ..Default::default()
        }
    }

    fn attributes(&self, thing: &Thing, note: &layout::Note) -> BTreeMap<v2::Name, v2::Attribute> {
        if !matches!(thing.form, layout::Form::Actor(_)) {
            return BTreeMap::new();
        }
        let names = &self.manifest.attributes;
        let row = &self.state.attributes.cells[slot_of(note.id) * names.len()..][..names.len()];
        let attributes = (0..=Id::MAX).zip(row).map(|(id, cell)| {
            let attribute = v2::Attribute {
                base: cell.base,
                value: (cell.current != cell.base).then_some(cell.current),
                max: (cell.max != f64::INFINITY).then_some(cell.max),
                history: match note.untouched.binary_search(&id) {
                    Ok(_) => v2::History::Untouched,
                    Err(_) => v2::History::MaybeDerived,
                },
                ..Default::default()
            };
            (self.name(names, id), attribute)
        });
        attributes.collect()
    }

    pub(super) fn origin(&self, origin: &layout::Origin) -> v2::Origin {
        v2::Origin {
            ability: self.optional_name(&self.manifest.abilities, origin.ability),
            effect: self.optional_name(&self.manifest.effects, origin.effect),
            cause: origin.cause,
            ..Default::default()
        }
    }

    pub(super) fn variables(&self, owner: &Entry, values: &[layout::Value]) -> Vec<v2::Variable> {
        let variables = owner
            .variables
            .iter()
            .zip(values)
            .filter_map(|((name, of), value)| {
                let name = self.require(
                    Some(name).filter(|name| name.len() <= LONGEST_NAME),
                    "a name is too long",
                )?;
                Some(v2::Variable(
                    name.clone(),
                    TYPES[*of as usize],
                    self.value(value),
                ))
            });
        variables.collect()
    }

    fn blackboard(&self, values: &[layout::Value]) -> Vec<v2::Variable> {
        let set = (0..=Id::MAX)
            .zip(values)
            .filter(|(_, value)| !matches!(value, layout::Value::None));
        let keys = set.filter_map(|(id, value)| {
            let key = self.entry(&self.manifest.keys, id);
            // A key's shape was the number of its type.
            let of = self.require(TYPES.get(key.shape as usize), "a key has no type")?;
            Some(v2::Variable(key.name.clone(), *of, self.value(value)))
        });
        keys.collect()
    }

    pub(super) fn value(&self, value: &layout::Value) -> v2::Value {
        match value {
            layout::Value::None => v2::Value::None,
            layout::Value::Number(number) => v2::Value::Number(*number),
            layout::Value::Thing(thing) => v2::Value::Object(*thing),
            layout::Value::Point(point) => v2::Value::Point(*point),
            layout::Value::List(list) => {
                v2::Value::List(list.iter().map(|&target| self.target(target)).collect())
            }
        }
    }

    fn target(&self, target: layout::Target) -> v2::Target {
        match target {
            layout::Target::Hit {
                actor,
                point,
                normal,
                distance,
                tags,
            } => v2::Target::Hit(v2::Hit {
                object: actor,
                point,
                normal,
                distance,
                tags: tags
                    .into_iter()
                    .flatten()
                    .map(|tag| self.name(&self.manifest.tags, tag))
                    .collect(),
                ..Default::default()
            }),
            layout::Target::Actor(actor) => v2::Target::Object(actor),
            layout::Target::Location { start, end } => v2::Target::Location(start, end),
        }
    }

    fn cooldown(&self, cooldown: &layout::Cooldown) -> v2::Cooldown {
        v2::Cooldown {
            name: self.name(&self.manifest.cooldowns, cooldown.id),
            missing: cooldown.missing,
            ends: cooldown.ends,
            length: cooldown.length,
            ..Default::default()
        }
    }

    fn controls(&self, controls: &layout::Controls) -> v2::Controls {
        v2::Controls {
            held: self.held_inputs(controls.held),
            holds_confirm: controls.held_answers[0],
            holds_cancel: controls.held_answers[1],
            aim: aim(controls.aim),
            steer: controls.steer,
            buffered: controls
                .buffered
                .map(|(input, time)| (self.name(&self.manifest.inputs, input), time)),
            ..Default::default()
        }
    }

    fn effect(&self, id: Handle, thing: &Thing) -> Option<v2::Effect> {
        let manifest = self.manifest;
        let effect = self.require(
            self.state.effects.get(id),
            "an actor lists an effect that is missing",
        )?;
        let def = self.entry(&manifest.effects, effect.def);
        let status = match effect.status {
            layout::Status::Active => Some(v2::EffectStatus::Active),
            layout::Status::Inhibited => Some(v2::EffectStatus::Inhibited),
            layout::Status::Expiring => Some(v2::EffectStatus::Expiring),
            layout::Status::Lapsed | layout::Status::Removed => None,
        };
        // They were sorted by effect.
        let first = thing
            .modifiers
            .partition_point(|modifier| modifier.effect < id);
        let own = thing.modifiers[first..]
            .iter()
            .take_while(|modifier| modifier.effect == id);
        let modifiers = own.map(|modifier| {
            let attribute = self.name(&manifest.attributes, modifier.attribute);
            v2::Modifier(
                attribute,
                operation(&modifier.operation),
                modifier.magnitude,
            )
        });
        Some(v2::Effect {
            id,
            name: def.name.clone(),
            shape: v2::EffectShape {
                is_infinite: def.shape & INFINITE_EFFECT != 0,
                is_periodic: def.shape & PERIODIC_EFFECT != 0,
                ..Default::default()
            },
            status: self.require(status, "an effect is on nobody")?,
            stacks: effect.stacks,
            level: effect.level,
            source: effect.source,
            origin: self.origin(&effect.origin),
            started: effect.started,
            duration: unless_never(effect.duration),
            ends: unless_never(effect.ends),
            period: unless_never(effect.period),
            next_period: unless_never(effect.next_period),
            has_parting_stack: effect.has_parting_stack,
            modifiers: modifiers.collect(),
            variables: self.variables(def, &effect.variables),
            extra_tags: self.names(&manifest.tags, &effect.extra_tags),
            cues: effect.cues.clone(),
            ..Default::default()
        })
    }

    fn grant(&self, id: Handle, thing: &Thing) -> Option<v2::Grant> {
        let manifest = self.manifest;
        let grant = self
            .state
            .grants
            .get(id)
            .filter(|grant| !matches!(grant.status, layout::GrantStatus::Removed));
        let grant = self.require(grant, "an actor lists an ability that is missing")?;
        let def = self.entry(&manifest.abilities, grant.ability);
        let kit = manifest
            .kits
            .get(usize::from(thing.template))
            .and_then(Option::as_ref);
        let innate = kit.and_then(|kit| {
            kit.abilities
                .iter()
                .find(|(ability, _)| *ability == grant.ability)
        });
        let usual = manifest
            .bindings
            .get(usize::from(grant.ability))
            .copied()
            .flatten();
        Some(v2::Grant {
            id,
            ability: def.name.clone(),
            level: grant.level,
            input: match grant.input {
                input if input == innate.and_then(|&(_, input)| input).or(usual) => {
                    v2::Binding::FromContent
                }
                Some(input) => v2::Binding::To(self.name(&manifest.inputs, input)),
                None => v2::Binding::Unbound,
            },
            given_by: grant.given_by,
            is_finishing: matches!(grant.status, layout::GrantStatus::Finishing),
            memory: self.variables(def, &grant.memory),
            last_started: grant.last_started,
            is_waiting: false,
            ..Default::default()
        })
    }

    fn kind(&self, form: &layout::Form, template: &Entry) -> v2::Kind {
        match form {
            layout::Form::Actor(actor) => v2::Kind::Actor(motion(actor)),
            layout::Form::Projectile(flight) => v2::Kind::Projectile(v2::Flight {
                velocity: flight.velocity,
                since: flight.since,
                target: flight.target,
                impact: flight.impact.map(|target| self.target(target)),
                already_hit: flight.already_hit.clone(),
                bounces: flight.bounces,
                is_resting: flight.is_resting,
                is_at_zone: flight.is_at_zone,
                met_zone: flight.met_zone,
                earliest: flight.earliest,
                ..Default::default()
            }),
            layout::Form::Zone(area) => v2::Kind::Zone(v2::Zone {
                is_periodic: template.shape == PERIODIC_ZONE,
                next_period: unless_never(area.next_period),
                inside: area.inside.clone(),
                effects: area.effects.clone(),
                immune: area.immune.clone(),
                ..Default::default()
            }),
        }
    }
}

fn motion(motion: &layout::Motion) -> v2::Motion {
    v2::Motion {
        walk: motion.walk.as_ref().map(|walk| v2::Walk {
            mover: mover(walk.mover),
            goal: goal(walk.goal),
            within: walk.within,
            speed: walk.speed,
            planned_for: walk.planned_for,
            began: walk.began,
            progress: walk.progress,
            arrives: walk.arrives,
            ..Default::default()
        }),
        dash: motion.dash.as_ref().map(|dash| v2::Dash {
            mover: mover(dash.mover),
            velocity: dash.velocity,
            began: dash.began,
            since: dash.since,
            last_leg: dash.last_leg,
            ends: dash.ends,
            blocked: dash.blocked,
            through_actors: dash.through_actors,
            stops_when_blocked: dash.stops,
            ..Default::default()
        }),
        turn: motion.turn.as_ref().map(|turn| v2::Turn {
            mover: mover(turn.mover),
            toward: goal(turn.toward),
            began: turn.began,
            arrives: turn.arrives,
            ..Default::default()
        }),
        path: motion.path.clone(),
        moved_until: motion.moved_until,
        velocity: motion.velocity,
        ..Default::default()
    }
}

fn pose(layout::Pose { position, facing }: layout::Pose) -> v2::Pose {
    v2::Pose { position, facing }
}

fn mover(mover: layout::Mover) -> v2::Mover {
    match mover {
        layout::Mover::Step(run, token) => v2::Mover::RunStep(run, token),
        layout::Mover::Tree(token) => v2::Mover::TreeNode(token),
        layout::Mover::Game => v2::Mover::Game,
    }
}

fn goal(goal: layout::Goal) -> v2::Goal {
    match goal {
        layout::Goal::Point(point) => v2::Goal::Point(point),
        layout::Goal::Thing(thing) => v2::Goal::Object(thing),
    }
}

pub(super) fn aim(aim: layout::Aim) -> v2::Aim {
    match aim {
        layout::Aim::Ahead => v2::Aim::Ahead,
        layout::Aim::Point(point) => v2::Aim::Point(point),
        layout::Aim::Thing(thing) => v2::Aim::Object(thing),
    }
}

fn operation(operation: &layout::Operation) -> v2::Operation {
    match operation {
        layout::Operation::Add => v2::Operation::Add,
        layout::Operation::Percent => v2::Operation::Percent,
        layout::Operation::Multiply => v2::Operation::Multiply,
        layout::Operation::FinalAdd => v2::Operation::FinalAdd,
        layout::Operation::Override => v2::Operation::Override,
    }
}

pub(super) fn watcher(watcher: layout::Watcher) -> v2::Watcher {
    match watcher {
        layout::Watcher::Effect(effect) => v2::Watcher::Effect(effect),
        layout::Watcher::Step(run, token) => v2::Watcher::RunStep(run, token),
        layout::Watcher::MontageRate(run) => v2::Watcher::RunMontageRate(run),
        layout::Watcher::Input(thing) => v2::Watcher::Input(thing),
        layout::Watcher::Tree(thing) => v2::Watcher::Tree(thing),
    }
}
