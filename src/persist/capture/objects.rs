//! Stores actors, projectiles and zones.

use std::collections::BTreeMap;

use super::{Capture, handles, listed, name, unless_never, watcher};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::AttributeId;
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::content::{TemplateDef, TemplateKind};
use crate::persist::v2;
use crate::sim::{Eval, Reader};
use crate::state::{
    Aim, AttributeCell, Avoidance, Controls, Cooldown, Dash, Flight, Goal, Life, Motion, Mover,
    Object, ObjectKind, Origin, Side, Turn, Walk, ZoneState,
};

impl Capture<'_> {
    pub(super) fn object(&self, id: ObjectId, object: &Object) -> v2::Object {
        let Object {
            life,
            template,
            team,
            entity,
            is_attached,
            effects,
            modifiers,
            watchers,
            watched: _,
            modifier_sums: _,
            tags,
            loose_tags,
            level,
            own_team,
            keeps_team,
            grants,
            runs,
            cooldowns,
            clocks,
            controls,
            blackboard,
            owner,
            credit,
            origin,
            spawned,
            ends,
            home,
            variables,
            cues,
            kind,
            // The reader gives this, or else the scene's.
            pose: _,
            // Worked out again.
            is_actor: _,
            listeners: _,
            guards: _,
            montage: _,
            spawns: _,
        } = object;
        let defs = self.defs;
        let state = self.state;
        let def = &defs.templates[*template];
        let owned_tags = tags
            .iter()
            .flat_map(|(tag, count)| std::iter::repeat_n(tag, count as usize));
        let effects = listed(effects, &state.effects)
            .filter_map(|(id, effect)| self.effect(id, effect, modifiers));
        let grants =
            listed(grants, &state.grants).map(|(id, grant)| self.grant(id, grant, *template));
        let agent = state.ai.agents.get(id).and_then(Option::as_ref);
        v2::Object {
            id: id.bits(),
            template: name(&defs.templates, *template),
            kind: self.kind(kind, def),
            life: match life {
                Life::Alive => v2::Life::Alive,
                Life::Dead => v2::Life::Dead,
                Life::Despawned => v2::Life::Despawned,
            },
            entity: entity.to_bits().get(),
            is_attached: *is_attached,
            has_departed: self.departed.binary_search(&id).is_ok(),
            pose: self.reader.pose(id).map(pose),
            home: pose(*home),
            spawned: spawned.as_flicks(),
            ends: unless_never(*ends),
            level: *level,
            team: team.map(|team| name(&defs.teams, team)),
            own_team: own_team.map(|team| name(&defs.teams, team)),
            keeps_team: *keeps_team,
            owner: owner.map(Handle::bits),
            credit: credit.map(Handle::bits),
            origin: self.origin(origin),
            attributes: self.unusual_attributes(id, object),
            added_tags: self.tags(loose_tags),
            owned_tags: owned_tags.map(|tag| name(&defs.tags, tag)).collect(),
            variables: self.variables(&def.variables, variables),
            blackboard: self.blackboard(blackboard),
            cooldowns: cooldowns
                .iter()
                .map(|cooldown| self.cooldown(cooldown))
                .collect(),
            clocks: clocks.iter().map(super::clocks::clock).collect(),
            controls: self.controls(controls),
            cues: handles(cues),
            effects: effects.collect(),
            grants: grants.collect(),
            runs: listed(runs, &state.runs)
                .map(|(id, run)| self.run(id, run))
                .collect(),
            agent: agent.map(|agent| self.agent(agent)),
            senses: state.ai.senses.get(id).map(super::runs::senses),
            watchers: watchers
                .iter()
                .map(|&(who, mask)| (watcher(who), self.watched_by(mask)))
                .collect(),
            events_now: state
                .header(id)
                .map_or(Vec::new(), |header| self.events_now(&header.event_counts)),
        }
    }

    fn watched_by(&self, mask: u64) -> Vec<u16> {
        let parts = (0..)
            .zip(&self.watched)
            .filter(|(_, (part, _))| part.bits() & mask != 0);
        parts.map(|(index, _)| index).collect()
    }

    fn unusual_attributes(
        &self,
        id: ObjectId,
        object: &Object,
    ) -> BTreeMap<v2::Name, v2::Attribute> {
        if !object.is_actor() {
            return BTreeMap::new();
        }
        let attributes = &self.defs.attributes;
        let unusual = attributes
            .ids()
            .zip(&self.usual_attributes)
            .filter_map(|(which, usual)| {
                let own = attribute(self.reader, id, which);
                (Some(own) != *usual).then(|| (name(attributes, which), own))
            });
        unusual.collect()
    }

    pub(super) fn origin(&self, origin: &Origin) -> v2::Origin {
        let Origin {
            ability,
            effect,
            cause,
        } = *origin;
        v2::Origin {
            ability: ability.map(|ability| name(&self.defs.abilities, ability)),
            effect: effect.map(|effect| name(&self.defs.effects, effect)),
            cause: cause.map(|key| key.to_bits()),
        }
    }

    fn cooldown(&self, cooldown: &Cooldown) -> v2::Cooldown {
        let Cooldown {
            id,
            missing,
            ends,
            length,
        } = *cooldown;
        v2::Cooldown {
            name: name(&self.defs.cooldowns, id),
            missing,
            ends: ends.as_flicks(),
            length: length.as_flicks(),
        }
    }

    fn controls(&self, controls: &Controls) -> v2::Controls {
        let Controls {
            held,
            held_answers: [holds_confirm, holds_cancel],
            aim: aimed_at,
            steer,
            buffered,
        } = *controls;
        v2::Controls {
            held: self.held_inputs(held),
            holds_confirm,
            holds_cancel,
            aim: aim(aimed_at),
            steer: steer.into(),
            buffered: buffered
                .map(|(input, time)| (name(&self.defs.inputs, input), time.as_flicks())),
        }
    }

    fn kind(&self, kind: &ObjectKind, def: &TemplateDef) -> v2::Kind {
        match kind {
            ObjectKind::Actor(actor) => v2::Kind::Actor(motion(self, actor)),
            ObjectKind::Projectile(flight) => v2::Kind::Projectile(self.flight(flight)),
            ObjectKind::Zone(ZoneState {
                inside,
                effects,
                owed,
                next_period,
                reach,
            }) => v2::Kind::Zone(v2::Zone {
                is_periodic: matches!(&def.kind, TemplateKind::Zone(zone) if zone.period.is_some()),
                next_period: unless_never(*next_period),
                inside: handles(inside),
                reach: *reach,
                effects: effects
                    .iter()
                    .map(|(actor, effect)| (actor.bits(), effect.bits()))
                    .collect(),
                immune: owed
                    .iter()
                    .map(|&(actor, index)| (actor.bits(), index))
                    .collect(),
            }),
        }
    }

    fn flight(&self, flight: &Flight) -> v2::Flight {
        let Flight {
            velocity,
            since,
            target,
            impact,
            ref already_hit,
            bounces,
            is_resting,
            is_at_zone,
            met_zone,
            earliest,
        } = *flight;
        v2::Flight {
            velocity: velocity.into(),
            since: since.as_flicks(),
            target: target.map(Handle::bits),
            impact: impact.map(|target| self.target(target)),
            already_hit: handles(already_hit),
            bounces,
            is_resting,
            is_at_zone,
            met_zone: met_zone.map(Time::as_flicks),
            earliest: earliest.as_flicks(),
        }
    }
}

/// By attribute, what most actors have.
pub(super) fn usual_attributes(reader: Reader<'_>) -> Vec<Option<v2::Attribute>> {
    let actors = reader
        .state
        .objects
        .iter()
        .filter(|(_, object)| object.is_actor());
    let actors: Vec<ObjectId> = actors.map(|(id, _)| id).collect();
    let usual =
        |which| v2::usual_value(actors.iter().map(|&actor| attribute(reader, actor, which)));
    reader.defs.attributes.ids().map(usual).collect()
}

fn attribute(reader: Reader<'_>, actor: ObjectId, attribute: AttributeId) -> v2::Attribute {
    let AttributeCell { base, current, max } = *reader.state.attributes.get(actor, attribute);
    let def = &reader.defs.attributes[attribute];
    let start = || {
        starting_base(reader, actor, attribute)
            .or(def.default)
            .unwrap_or(0.0)
    };
    v2::Attribute {
        base,
        value: (current != base).then_some(current),
        max: (max != f64::INFINITY).then_some(max),
        history: if def.derived.is_some() {
            v2::History::MaybeDerived
        } else if reader.state.is_actor(actor) && !def.is_pool && base == start() {
            v2::History::Untouched
        } else {
            v2::History::Changed
        },
    }
}

/// The base that an actor's own definition would start an attribute at now, if it gives one.
pub(in crate::persist) fn starting_base(
    reader: Reader<'_>,
    actor: ObjectId,
    attribute: AttributeId,
) -> Option<f64> {
    let object = reader.state.objects.get(actor)?;
    let starts = &reader.defs.templates[object.template].actor()?.attributes;
    let (_, start) = starts.iter().find(|(started, _)| *started == attribute)?;
    let eval = Eval {
        source: object.owner,
        ..reader.eval(actor)
    };
    eval.number(start)
}

fn motion(capture: &Capture<'_>, motion: &Motion) -> v2::Motion {
    let Motion {
        walk,
        dash,
        turn,
        leap,
        root_moved,
        link,
        path,
        moved_until,
        velocity,
        tracking,
    } = motion;
    v2::Motion {
        walk: walk.map(store_walk),
        dash: dash.map(store_dash),
        turn: turn.map(store_turn),
        leap: leap.map(|leap| capture.leap(leap)),
        root_moved: root_moved.map(Time::as_flicks),
        link: link.map(super::leaps::link),
        path: path.iter().map(|&corner| corner.into()).collect(),
        moved_until: moved_until.as_flicks(),
        velocity: (*velocity).into(),
        last_seen: tracking.position.map(Into::into),
        game_velocity: (tracking.velocity != glam::Vec3::ZERO).then(|| tracking.velocity.into()),
        tracked_until: tracking.until.as_flicks(),
    }
}

fn store_walk(walk: Walk) -> v2::Walk {
    let Walk {
        mover,
        goal,
        within,
        speed,
        planned_for,
        began,
        progress,
        arrives,
        path_stamp,
        avoidance,
    } = walk;
    v2::Walk {
        mover: store_mover(mover),
        goal: store_goal(goal),
        within,
        speed,
        planned_for: planned_for.into(),
        began: began.as_flicks(),
        progress: (progress.0.as_flicks(), progress.1.into()),
        arrives: arrives.map(Time::as_flicks),
        path_stamp,
        avoidance: avoidance.map(store_avoidance),
    }
}

fn store_avoidance(avoidance: Avoidance) -> v2::Avoidance {
    let Avoidance {
        rank,
        wish,
        intent,
        holding_back,
        side,
        has_switched_sides,
        gained,
        patience_spent,
        clear_for,
    } = avoidance;
    v2::Avoidance {
        rank,
        wish: wish.into(),
        intent: intent.into(),
        holding_back,
        turns_left: side.map(|side| side == Side::Left),
        has_switched_sides,
        gained,
        patience_spent,
        clear_for,
    }
}

fn store_dash(dash: Dash) -> v2::Dash {
    let Dash {
        mover,
        velocity,
        began,
        since,
        last_leg,
        ends,
        blocked,
        through_actors,
        stops,
    } = dash;
    v2::Dash {
        mover: store_mover(mover),
        velocity: velocity.into(),
        began: began.as_flicks(),
        since: since.as_flicks(),
        last_leg: (last_leg.0.as_flicks(), last_leg.1.into()),
        ends: ends.as_flicks(),
        blocked: blocked.map(Time::as_flicks),
        through_actors,
        stops_when_blocked: stops,
    }
}

fn store_turn(turn: Turn) -> v2::Turn {
    let Turn {
        mover,
        toward,
        began,
        arrives,
    } = turn;
    v2::Turn {
        mover: store_mover(mover),
        toward: store_goal(toward),
        began: began.as_flicks(),
        arrives: arrives.map(Time::as_flicks),
    }
}

pub(super) fn store_mover(mover: Mover) -> v2::Mover {
    match mover {
        Mover::Step(run, token) => v2::Mover::RunStep(run.bits(), token),
        Mover::Tree(token) => v2::Mover::TreeNode(token),
        Mover::Game => v2::Mover::Game,
    }
}

fn store_goal(goal: Goal) -> v2::Goal {
    match goal {
        Goal::Point(point) => v2::Goal::Point(point.into()),
        Goal::Object(object) => v2::Goal::Object(object.bits()),
    }
}

pub(super) fn aim(aim: Aim) -> v2::Aim {
    match aim {
        Aim::Ahead => v2::Aim::Ahead,
        Aim::Point(point) => v2::Aim::Point(point.into()),
        Aim::Direction(offset) => v2::Aim::Direction(offset.into()),
        Aim::Object(object) => v2::Aim::Object(object.bits()),
    }
}

fn pose(Pose { position, facing }: Pose) -> v2::Pose {
    v2::Pose {
        position: position.into(),
        facing: facing.into(),
    }
}
