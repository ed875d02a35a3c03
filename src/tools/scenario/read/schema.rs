//! The scenario format as data, in the terms of the [content's schema](crate::content::schema).

mod inputs;
mod patterns;

pub(crate) use inputs::*;
pub(crate) use patterns::*;

use crate::base::scene::Up;
use crate::content::schema::Kind::*;
use crate::content::schema::macros::{choices, family, records};
use crate::content::schema::{
    CONTENT_FILE, EFFECTS, FLAG, Kind, Names, PLAIN_DISTANCE, PLAIN_NUMBER, TAGS, TEXT, VERSION,
    plain,
};
use crate::tools::scenario::{MAX_LENGTH, MAX_RATE};

/// Seconds since the start, or the length of something within a scenario.
pub(super) const MOMENT: Kind = plain(0.0, MAX_LENGTH.as_secs());
const MEMBER: Kind = Name(Names::Member);
/// `(x, y)` or `(x, y, z)`.
const POSITION: Kind = Tuple(&[PLAIN_NUMBER, PLAIN_NUMBER]);
const PLACE: Kind = Either(&[MEMBER, POSITION]);
const FACING: Kind = Either(&[PLAIN_NUMBER, MEMBER, POSITION]);
/// The value of a parameter or a key.
const GIVEN: Kind = Either(&[PLAIN_NUMBER, FLAG, MEMBER, POSITION]);
const VALUES: Kind = Map(&Name(Names::Parameter), &GIVEN);

records! {
    /// A small fight: a cast, what is done to it and when, and what should come of that.
    SCENARIO = "a scenario" + CASE {
        /// The format's version, which is 1.
        version: VERSION => ("required"),
        /// Files and folders of content, relative to this file.
        content: List(&Name(Names::Path)) => ("required, or `define`"),
        /// Content for this scenario alone, written as a content file is.
        define: Fields(&CONTENT_FILE),
        /// Variations by name, each played from the start.
        cases: Map(&TEXT, &Fields(&CASE)) => ("one case"),
    },

    /// A variation. Its `timeline`, `events` and `cast` add to the file's, and other fields replace.
    CASE = "a case" {
        /// The space that it is played in. `None` is a game with no space.
        arena: OrNone(&Fields(&ARENA)) => ("open ground"),
        /// Names and who they are. They are spawned at time 0, in this order.
        cast: Map(&TEXT, &Fields(&CAST_MEMBER)),
        /// Fixes every roll. One of more than 15 digits goes in quotes.
        seed: Either(&[PLAIN_NUMBER, TEXT]) => 0,
        /// Steps a second.
        rate: Whole(1, MAX_RATE) => 60,
        /// The outcome depends on the rate, so `--rate` leaves this scenario alone.
        fixed_rate: FLAG => false,
        /// Seconds for which it runs.
        length: MOMENT => ("the last time written"),
        /// When it stops.
        stop: OneOf(&STOPS_AT_LAST_TEAM.family) => AtLength,
        /// The team that should win, or `None` for a draw.
        winner: OrNone(&Name(Names::Team)) => ("not checked"),
        /// Rows of a time, and then any number of inputs and maps of expected values.
        timeline: List(&Tuple(&[MOMENT, Either(&[OneOf(&INPUT), Map(&AnyExpression, &EXPECTED)])])),
        /// Expected events.
        events: List(&OneOf(&EVENT_CHECK)),
        /// The test kit checks its invariants after every input and step.
        invariants: FLAG => false,
    },

    /// Somebody in the fight. In a case, `None` takes back what the file gave.
    CAST_MEMBER = "a member of the cast" {
        /// The actor, projectile or zone to spawn.
        actor: Name(Names::Template) => ("the member's name"),
        /// Where it starts.
        at: POSITION => ("`(0, 0)`"),
        /// Degrees counter-clockwise from +X, a direction, or a member to look at.
        facing: FACING => 0,
        /// Its side.
        team: OrNone(&Name(Names::Team)) => ("the actor's"),
        /// Its level.
        level: PLAIN_NUMBER => ("the actor's"),
        /// Starting bases.
        attributes: Map(&Name(Names::Attribute), &PLAIN_NUMBER),
        /// Granted on top of the actor's own.
        abilities: OrNone(&List(&Either(&[Name(Names::Ability), Fields(&MEMBER_ABILITY)]))),
        /// Applied on top of the actor's own.
        effects: OrNone(&EFFECTS),
        /// Owned on top of the actor's own.
        tags: OrNone(&TAGS),
        /// Its blackboard, written before its tree first thinks.
        keys: Map(&Name(Names::Key), &GIVEN),
        /// An earlier member that owns it.
        owner: OrNone(&MEMBER),
        /// Values for its `params`.
        values: OrNone(&VALUES),
    },

    /// An ability that a member is given.
    MEMBER_ABILITY = "a member's ability" (
        /// The ability.
        ability: Name(Names::Ability) => required,
    ) {
        /// The level that it is granted at.
        level: PLAIN_NUMBER => ("the member's"),
        /// The input that activates it.
        input: Name(Names::Input) => ("the ability's"),
    },

    /// The built-in scene.
    ARENA = "an arena" {
        /// Its width and depth. It is walled in, and centered on the origin.
        size: POSITION => ("unbounded"),
        /// Straight walls.
        walls: List(&Fields(&WALL)),
        /// Round obstacles.
        pillars: List(&Fields(&PILLAR)),
        /// Rectangular obstacles.
        blocks: List(&Fields(&BLOCK)),
        /// The height of the ground. Actors' centers are at height 0.
        floor: PLAIN_NUMBER,
        /// How tall obstacles are, unless they say otherwise.
        wall_height: PLAIN_NUMBER => ("endless"),
        /// How far paths keep from obstacles.
        agent_radius: PLAIN_NUMBER => ("0.5, or in a level each actor's own"),
        /// In place of `agent_radius`, up to eight. Each actor's paths keep the least that it fits in.
        agent_radii: List(&PLAIN_NUMBER),
        /// An OBJ or glTF file, relative to this one, in place of flat ground and its obstacles.
        level: Name(Names::Path),
        /// How many of the scenario's units one of the level's is.
        scale: PLAIN_NUMBER => 1,
        /// The axis that points up in the level's file.
        up: OneOf(&UP.family) => Y,
        /// The highest stair of the level that is walked.
        step_height: PLAIN_NUMBER => ("0.5"),
        /// The steepest floor of the level that is walked, in degrees.
        max_slope: PLAIN_NUMBER => ("45"),
        /// The level's ledges up to this high get links for dropping.
        max_drop: PLAIN_NUMBER,
        /// Links of the level that are jumped.
        jumps: List(&Fields(&LINK)),
        /// Links of the level that are dropped down.
        drops: List(&Fields(&LINK)),
    },

    /// A one-way link between two points on a level's floors.
    LINK = "a link" (
        /// Where it starts.
        from: POSITION => required,
        /// Where it ends.
        to: POSITION => required,
    ),

    /// A straight wall.
    WALL = "a wall" (
        /// One end.
        from: POSITION => required,
        /// The other end.
        to: POSITION => required,
        /// From side to side.
        thickness: PLAIN_DISTANCE => 0.5,
        /// How tall it is.
        height: PLAIN_DISTANCE => ("the arena's `wall_height`"),
    ),

    /// A round obstacle.
    PILLAR = "a pillar" (
        /// Its center.
        at: POSITION => required,
        /// Its radius.
        radius: PLAIN_DISTANCE => required,
        /// How tall it is.
        height: PLAIN_DISTANCE => ("the arena's `wall_height`"),
    ),

    /// A rectangular obstacle.
    BLOCK = "a block" (
        /// Its center.
        at: POSITION => required,
        /// Its width and depth.
        size: POSITION => required,
        /// How tall it is.
        height: PLAIN_DISTANCE => ("the arena's `wall_height`"),
    ),
}

choices! {
    UP: Up {
        /// As OBJ and glTF files usually have it.
        Y => Up::Y,
        /// As a scenario has it.
        Z => Up::Z,
    }
}

choices! {
    STOPS_AT_LAST_TEAM: bool {
        /// When its `length` is reached.
        AtLength => false,
        /// Once the living members of the cast are all of one team, which wins.
        LastTeam => true,
    }
}

/// What an expression or an event's field should give.
const EXPECTED: Kind = OrNone(&Either(&[
    PLAIN_NUMBER,
    OneOf(&RANGE),
    FLAG,
    POSITION,
    List(&MEMBER),
]));

family! {
    RANGE = "range", "a number, or a range such as `About(4, 0.1)`";

    /// Near a number or a point.
    About(
        /// The number or the point.
        value: Either(&[PLAIN_NUMBER, POSITION]) => required,
        /// How near.
        within: PLAIN_NUMBER => required,
    ),
    /// Between two numbers, ends included.
    Between(
        /// The lower end.
        least: PLAIN_NUMBER => required,
        /// The upper end.
        most: PLAIN_NUMBER => required,
    ),
    /// This number or more.
    AtLeast(
        /// The lower end.
        least: PLAIN_NUMBER => required,
    ),
    /// This number or less.
    AtMost(
        /// The upper end.
        most: PLAIN_NUMBER => required,
    ),
}
