//! Actors, projectiles and zones, with the effects and abilities that they have.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Agent, Clock, Flicks, Handle, Name, Point, Run, Senses, Target, Variable, Visit, Watcher,
};

records! {
    struct Object {
        id: Handle,
        template: Name,
        kind: Kind,
        life: Life,
        /// The bits of its `hecs::Entity`, by which the game finds it again.
        entity: u64,
        /// Whether the game made that entity.
        is_attached: bool,
        /// Whether the game has despawned it, and the fight has yet to notice.
        has_departed: bool,
        pose: Option<Pose>,
        /// Where it was spawned.
        home: Pose,
        spawned: Flicks,
        /// When its lifetime or its corpse runs out.
        ends: Option<Flicks>,
        level: f64,
        team: Option<Name>,
        /// Its team when no effect lends it another.
        own_team: Option<Name>,
        /// Whether the game gave this spawn its team, so that it does not follow its owner's.
        keeps_team: bool,
        owner: Option<Handle>,
        /// Who is credited with its kills.
        credit: Option<Handle>,
        origin: Origin,
        /// Those that differ from the fight's.
        attributes: BTreeMap<Name, Attribute>,
        /// Added by the game, once for each count.
        added_tags: Vec<Name>,
        /// All that it owned, once for each count. Only a patch reads them, to announce what changed.
        owned_tags: Vec<Name>,
        variables: Vec<Variable>,
        /// The keys that are set.
        blackboard: Vec<Variable>,
        cooldowns: Vec<Cooldown>,
        /// Those that are off the fight's, in the order of what they are for.
        clocks: Vec<Clock>,
        controls: Controls,
        /// Its template's looping cues.
        cues: Vec<Handle>,
        /// Oldest first, as `grants` and `runs` are.
        effects: Vec<Effect>,
        grants: Vec<Grant>,
        runs: Vec<Run>,
        agent: Option<Agent>,
        senses: Option<Senses>,
        /// Who reads it, each with places in the fight's `watchable`.
        watchers: Vec<(Watcher, Vec<u16>)>,
        /// How many events of each family it has had at this instant, which their keys depend on.
        events_now: Vec<u16>,
    }

    #[derive(Copy)]
    struct Pose {
        position: Point,
        facing: Point,
    }

    /// Only the base is the actor's own. The value and the maximum are as the game last saw them: a
    /// despawned actor keeps them frozen, and a patch is measured against them.
    #[derive(Copy)]
    struct Attribute {
        base: f64,
        /// If it was not the base.
        value: Option<f64>,
        max: Option<f64>,
        history: History,
    }

    /// Where something came from, so that a hit can say so.
    struct Origin {
        ability: Option<Name>,
        effect: Option<Name>,
        /// An event's key.
        cause: Option<u64>,
    }

    /// It is listed only while a charge is missing.
    struct Cooldown {
        name: Name,
        missing: u32,
        /// When the next charge comes back.
        ends: Flicks,
        length: Flicks,
    }

    struct Controls {
        held: Vec<Name>,
        holds_confirm: bool,
        holds_cancel: bool,
        aim: Aim,
        steer: Point,
        /// The newest refused press, and when it was made.
        buffered: Option<(Name, Flicks)>,
    }

    struct Effect {
        id: Handle,
        name: Name,
        shape: EffectShape,
        status: EffectStatus,
        stacks: u32,
        level: f64,
        source: Option<Handle>,
        origin: Origin,
        started: Flicks,
        /// What `ends` was last set from.
        duration: Option<Flicks>,
        ends: Option<Flicks>,
        period: Option<Flicks>,
        next_period: Option<Flicks>,
        /// Whether a stack that ran out at this instant still has its last period due.
        has_parting_stack: bool,
        modifiers: Vec<Modifier>,
        variables: Vec<Variable>,
        /// Beyond its definition's.
        extra_tags: Vec<Name>,
        cues: Vec<Handle>,
    }

    /// An effect cannot go on under a definition that differs in these.
    #[derive(Copy)]
    struct EffectShape {
        is_infinite: bool,
        is_periodic: bool,
    }

    /// An ability that an actor has.
    struct Grant {
        id: Handle,
        ability: Name,
        level: f64,
        input: Binding,
        /// The effect that gave it, and its place among that effect's `abilities`.
        given_by: Option<(Handle, u16)>,
        /// Whether it was taken away, and goes when its runs end.
        is_finishing: bool,
        memory: Vec<Variable>,
        /// When held input last started it.
        last_started: Option<Flicks>,
        /// It has a `WhileTag`, and starts as soon as nothing stops it.
        is_waiting: bool,
    }

    struct Motion {
        walk: Option<Walk>,
        dash: Option<Dash>,
        turn: Option<Turn>,
        leap: Option<Leap>,
        /// How far into its montage's section root motion has moved it.
        root_moved: Option<Flicks>,
        /// The first leg of `path` that cannot be walked.
        link: Option<Link>,
        /// The corners that the walk has left, the next one last.
        path: Vec<Point>,
        /// How far its walking and turning have been worked out, which may be ahead of the clock.
        moved_until: Flicks,
        velocity: Point,
        /// Where its body was last seen, to tell how far the game has walked it since.
        last_seen: Option<Point>,
        /// If the game was walking it.
        game_velocity: Option<Point>,
        /// Until then, every step checks its position.
        tracked_until: Flicks,
    }

    struct Walk {
        mover: Mover,
        goal: Goal,
        within: f32,
        speed: Option<f32>,
        /// Where the goal was when the path was found.
        planned_for: Point,
        began: Flicks,
        /// When it last got on, and where it was then.
        progress: (Flicks, Point),
        arrives: Option<Flicks>,
        path_stamp: u64,
        avoidance: Option<Avoidance>,
    }

    /// How a walker is getting past other bodies. Velocities are on the map.
    struct Avoidance {
        rank: f32,
        wish: [f32; 2],
        intent: [f32; 2],
        holding_back: f32,
        /// Which way it turns to get round those who stand, if it does.
        turns_left: Option<bool>,
        has_switched_sides: bool,
        gained: f32,
        patience_spent: f32,
        /// In seconds.
        clear_for: f32,
    }

    struct Dash {
        mover: Mover,
        velocity: Point,
        began: Flicks,
        /// How far it has been worked out.
        since: Flicks,
        /// When the travel up to `since` began, and what it came to.
        last_leg: (Flicks, Point),
        ends: Flicks,
        blocked: Option<Flicks>,
        through_actors: bool,
        stops_when_blocked: bool,
    }

    /// Speeds and times are in the actor's own seconds.
    struct Leap {
        mover: Option<Mover>,
        arc: Option<Arc>,
        /// Upward.
        speed: f32,
        began: Flicks,
        /// How far it has been worked out.
        since: Flicks,
        lands: Option<Flicks>,
        took_off: Point,
        /// Whether it lands at the height of `took_off`, for want of a floor.
        is_over_flat: bool,
        fallen_for: f32,
        through_actors: bool,
        steering: f32,
    }

    /// The planned part of a leap.
    struct Arc {
        seconds: f32,
        elapsed: f32,
        /// With the speed that it was meant to go there at.
        goal: Option<(Point, f32)>,
        gravity: f32,
        /// With what it is multiplied by.
        curve: Option<(Name, f32)>,
    }

    struct Link {
        from: Point,
        to: Point,
        is_drop: bool,
    }

    struct Turn {
        mover: Mover,
        toward: Goal,
        began: Flicks,
        arrives: Option<Flicks>,
    }

    struct Flight {
        velocity: Point,
        /// The time of its pose and velocity, which may be ahead of the clock.
        since: Flicks,
        target: Option<Handle>,
        /// What it reaches at `since`.
        impact: Option<Target>,
        already_hit: Vec<Handle>,
        bounces: u32,
        is_resting: bool,
        /// Whether it reaches a zone at `since`.
        is_at_zone: bool,
        met_zone: Option<Flicks>,
        /// It reaches nothing before this.
        earliest: Flicks,
    }

    struct Zone {
        is_periodic: bool,
        next_period: Option<Flicks>,
        /// Oldest first.
        inside: Vec<Handle>,
        /// Each actor, with an effect that the zone holds on it.
        effects: Vec<(Handle, Handle)>,
        /// Each actor, with the place among the zone's `effects` of one that it is protected from.
        immune: Vec<(Handle, u16)>,
        /// How far it could find anything when it last looked. Only what appears within that is noticed at once.
        reach: Option<f32>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(
    clippy::large_enum_variant,
    reason = "it lasts only while a save is written or read"
)]
pub enum Kind {
    Actor(Motion),
    Projectile(Flight),
    Zone(Zone),
}

impl Default for Kind {
    fn default() -> Self {
        Self::Actor(Motion::default())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Life {
    #[default]
    Alive,
    Dead,
    /// An actor that something still refers to.
    Despawned,
}

/// How an attribute came by its base, which decides what a patch does to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum History {
    /// It is a pool, or the fight has changed it. It is kept.
    #[default]
    Changed,
    /// It is still what the actor's definition starts it at, and takes the new start.
    Untouched,
    /// Its definition derived it, or the file does not say. It is kept, unless it is derived now.
    MaybeDerived,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum EffectStatus {
    #[default]
    Active,
    Inhibited,
    /// Its time is up, and its last period is still to run.
    Expiring,
}

/// An attribute, an operation and an amount, with stacks counted.
///
/// The amount is not worked out again on loading, since one that reads the time or a position is
/// as of the last step's end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Modifier(pub Name, pub Operation, pub f64);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    Add,
    Percent,
    Multiply,
    FinalAdd,
    Override,
}

/// The input that activates an ability.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Binding {
    /// Whichever the actor's definition gives it, or else the ability's own.
    #[default]
    FromContent,
    Unbound,
    To(Name),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Aim {
    #[default]
    Ahead,
    Point(Point),
    Object(Handle),
    Direction(Point),
}

/// Who asked for a move, and hears how it ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Mover {
    #[default]
    Game,
    RunStep(Handle, Visit),
    TreeNode(Visit),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    Point(Point),
    Object(Handle),
}

impl Default for Goal {
    fn default() -> Self {
        Self::Point([0.0; 3])
    }
}
