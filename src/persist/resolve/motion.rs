//! Resolves what only an actor, a projectile or a zone has.

use super::{Resolver, or_never};
use crate::base::handles::Handle;
use crate::base::scene::MAX_EXTENT;
use crate::base::time::Time;
use crate::persist::v2;
use crate::state::{
    Avoidance, Dash, Flight, Goal, Motion, Mover, ObjectKind, Side, Tracking, Turn, Walk, ZoneState,
};

impl Resolver<'_> {
    pub(super) fn kind(&self, kind: &v2::Kind) -> ObjectKind {
        match kind {
            v2::Kind::Actor(motion) => ObjectKind::Actor(self.motion(motion)),
            v2::Kind::Projectile(flight) => ObjectKind::Projectile(self.flight(flight)),
            v2::Kind::Zone(zone) => ObjectKind::Zone(self.zone(zone)),
        }
    }

    fn motion(&self, motion: &v2::Motion) -> Motion {
        let v2::Motion {
            walk,
            dash,
            turn,
            leap,
            root_moved,
            link,
            path,
            moved_until,
            velocity,
            last_seen,
            game_velocity,
            tracked_until,
        } = motion;
        Motion {
            walk: walk.as_ref().map(|walk| self.walk(walk)),
            dash: dash.as_ref().map(|dash| self.dash(dash)),
            turn: turn.as_ref().map(|turn| self.turn(turn)),
            leap: leap.as_ref().map(|leap| self.leap(leap)),
            root_moved: root_moved.map(Time::from_flicks),
            link: link.as_ref().map(|link| self.link(link)),
            path: path
                .iter()
                .map(|&corner| self.point(corner, "its path"))
                .collect(),
            moved_until: Time::from_flicks(*moved_until),
            velocity: self.point(*velocity, "its velocity"),
            tracking: Tracking {
                position: last_seen.map(|point| self.point(point, "its last position")),
                velocity: self.point(game_velocity.unwrap_or_default(), "its velocity"),
                until: Time::from_flicks(*tracked_until),
            },
        }
    }

    fn walk(&self, walk: &v2::Walk) -> Walk {
        const WHAT: &str = "its walk";
        let v2::Walk {
            mover,
            goal,
            within,
            speed,
            planned_for,
            began,
            progress,
            arrives,
            path_stamp,
            ref avoidance,
        } = *walk;
        Walk {
            mover: resolve_mover(mover),
            goal: self.goal(goal),
            within: self.length(within, WHAT),
            speed: speed.map(|speed| self.length(speed, WHAT)),
            planned_for: self.point(planned_for, WHAT),
            began: Time::from_flicks(began),
            progress: (Time::from_flicks(progress.0), self.point(progress.1, WHAT)),
            arrives: arrives.map(Time::from_flicks),
            path_stamp,
            avoidance: avoidance.as_ref().map(|stored| self.avoidance(stored)),
        }
    }

    fn avoidance(&self, avoidance: &v2::Avoidance) -> Avoidance {
        const WHAT: &str = "its walk";
        let v2::Avoidance {
            rank,
            wish,
            intent,
            holding_back,
            turns_left,
            has_switched_sides,
            gained,
            patience_spent,
            clear_for,
        } = *avoidance;
        // Other walkers multiply these, so they must be far from overflowing.
        let velocity = |[x, y]: [f32; 2]| {
            self.check_range(x.abs().max(y.abs()) <= 2.0 * MAX_EXTENT, WHAT);
            self.point([x, y, 0.0], WHAT).truncate()
        };
        self.check_range((0.0..=1.0).contains(&holding_back), WHAT);
        Avoidance {
            rank: self.length(rank, WHAT),
            wish: velocity(wish),
            intent: velocity(intent),
            holding_back,
            side: turns_left.map(|is_left| if is_left { Side::Left } else { Side::Right }),
            has_switched_sides,
            gained: self.length(gained, WHAT),
            patience_spent: self.length(patience_spent, WHAT),
            clear_for: self.length(clear_for, WHAT),
        }
    }

    fn dash(&self, dash: &v2::Dash) -> Dash {
        const WHAT: &str = "its dash";
        let v2::Dash {
            mover,
            velocity,
            began,
            since,
            last_leg,
            ends,
            blocked,
            through_actors,
            stops_when_blocked,
        } = *dash;
        Dash {
            mover: resolve_mover(mover),
            velocity: self.point(velocity, WHAT),
            began: Time::from_flicks(began),
            since: Time::from_flicks(since),
            last_leg: (Time::from_flicks(last_leg.0), self.point(last_leg.1, WHAT)),
            ends: Time::from_flicks(ends),
            blocked: blocked.map(Time::from_flicks),
            through_actors,
            stops: stops_when_blocked,
        }
    }

    fn turn(&self, turn: &v2::Turn) -> Turn {
        let v2::Turn {
            mover,
            toward,
            began,
            arrives,
        } = *turn;
        Turn {
            mover: resolve_mover(mover),
            toward: self.goal(toward),
            began: Time::from_flicks(began),
            arrives: arrives.map(Time::from_flicks),
        }
    }

    fn goal(&self, goal: v2::Goal) -> Goal {
        match goal {
            v2::Goal::Point(point) => Goal::Point(self.point(point, "its goal")),
            v2::Goal::Object(object) => Goal::Object(self.id(object)),
        }
    }

    fn flight(&self, flight: &v2::Flight) -> Flight {
        let v2::Flight {
            velocity,
            since,
            target,
            ref impact,
            ref already_hit,
            bounces,
            is_resting,
            is_at_zone,
            met_zone,
            earliest,
        } = *flight;
        Flight {
            velocity: self.point(velocity, "its velocity"),
            since: Time::from_flicks(since),
            target: self.optional_id(target),
            impact: impact.as_ref().map(|target| self.target(target)),
            already_hit: already_hit.iter().map(|&actor| self.id(actor)).collect(),
            bounces,
            is_resting,
            is_at_zone,
            met_zone: met_zone.map(Time::from_flicks),
            earliest: Time::from_flicks(earliest),
        }
    }

    fn zone(&self, zone: &v2::Zone) -> ZoneState {
        let v2::Zone {
            next_period,
            inside,
            effects,
            immune,
            reach,
            is_periodic: _,
        } = zone;
        let mut effects: Vec<_> = effects
            .iter()
            .map(|&(actor, effect)| (self.id(actor), Handle::from_bits(effect)))
            .collect();
        // A save of version 1 has them in the order in which they were applied.
        effects.sort_by_key(|&(actor, _)| actor);
        ZoneState {
            inside: inside.iter().map(|&object| self.id(object)).collect(),
            effects: effects.into_iter().collect(),
            reach: reach.filter(|&reach| reach >= 0.0),
            owed: immune
                .iter()
                .map(|&(actor, index)| (self.id(actor), index))
                .collect(),
            next_period: or_never(*next_period),
        }
    }
}

pub(super) fn resolve_mover(mover: v2::Mover) -> Mover {
    match mover {
        v2::Mover::Game => Mover::Game,
        v2::Mover::RunStep(run, token) => Mover::Step(Handle::from_bits(run), token),
        v2::Mover::TreeNode(token) => Mover::Tree(token),
    }
}
