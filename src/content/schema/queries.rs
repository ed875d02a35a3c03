//! Environment queries.

use super::Kind::*;
use super::macros::{choices, family, records};
use super::*;
use crate::content::defs::ScoreShape;

records! {
    /// Generates items, filters and scores them, and picks.
    QUERY = "a query" + WITH_META + RENAMED {
        /// The center: an actor, a point, or a list of centers.
        around: TARGETS => ("the querier"),
        /// A generator.
        items: OneOf(&GENERATOR) => ("the centers"),
        /// Moves each point up to this far onto the navigation mesh, and drops those that miss.
        project: AMOUNT,
        /// Filters run first, in order, so put the cheap ones early.
        tests: List(&OneOf(&TEST)),
        /// Which of the items that pass are the result.
        pick: OneOf(&PICK) => Best,
        /// Seconds that its debug shapes last.
        shown_for: PLAIN_SECONDS => 3,
    },

    /// What generators of whole rings share.
    ARC = "an arc" {
        /// Keeps the points within this many degrees of `direction`.
        arc: HALF_ANGLE,
        /// Where the first spoke lies.
        direction: POINT => ("+X, or with an `arc` the center's facing"),
    },

    /// What every test has.
    ANY_TEST = "a test" {
        /// What a query's results call it.
        name: TEXT => ("its kind"),
        /// What its score is multiplied by. Giving it makes the test score.
        weight: AMOUNT => ("1, if it scores"),
    },

    /// What a test of numbers has.
    NUMBER_TEST = "a test of numbers" + ANY_TEST {
        /// Items with a lower value are dropped.
        min: NUMBER,
        /// Items with a higher value are dropped.
        max: NUMBER,
        /// How values become scores. Giving it makes the test score.
        shape: OneOf(&SCORE_SHAPE.family) => Linear,
    },

    /// What a test of true or false has.
    FLAG_TEST = "a test of true or false" + ANY_TEST {
        /// The answer that passes.
        is: FLAG => true,
        /// Whether items with the other answer are dropped.
        filter: FLAG => ("`true` unless there is a `weight`"),
    },

    /// What a test measures from.
    CONTEXT = "a test's context" (
        /// An actor, a point or a list.
        from: TARGETS => ("the query's centers"),
    ),
}

family! {
    GENERATOR = "generator", "a generator, such as `Circle(5)`";
    extensions [Generator: NO_FIELDS];

    /// Points on rings, spoke by spoke.
    Donut + ARC (
        /// The radius of the first ring.
        inner: AMOUNT => 3,
        /// The radius of the last ring.
        outer: ABOVE_ZERO => 10,
        /// How many rings.
        rings: AT_LEAST_ONE => 3,
        /// How many points on each ring.
        points: AT_LEAST_ONE => 8,
    ) {
        /// Ring by ring, each turned a little further.
        spiral: CONDITION => false,
    },
    /// Random points around the first center, projected onto the navigation mesh.
    RandomDonut(
        /// The least distance.
        inner: AMOUNT => 7,
        /// The greatest distance.
        outer: ABOVE_ZERO => 13,
        /// How many points.
        points: AT_LEAST_ONE => 10,
    ) {
        /// They are uniform in area, and not in radius.
        by_area: CONDITION => false,
    },
    /// Points on a square.
    Grid(
        /// How far it reaches along each axis.
        radius: AMOUNT => 5,
        /// The distance between neighbors.
        spacing: ABOVE_ZERO => 1,
    ),
    /// Points on one ring.
    Circle + ARC (
        /// The ring's radius.
        radius: ABOVE_ZERO => 5,
        /// How many points.
        points: AT_LEAST_ONE => 8,
    ),
    /// Points on a fan of spokes.
    Cone(
        /// The length of a spoke.
        range: ABOVE_ZERO => 5,
        /// Degrees to each side.
        half_angle: HALF_ANGLE => 45,
        /// How many points on each spoke.
        rings: AT_LEAST_ONE => 3,
        /// How many spokes, from edge to edge.
        points: AT_LEAST_ONE => 5,
    ) {
        /// Where its middle lies.
        direction: POINT => ("the center's facing"),
    },
    /// Living actors whose centers are in range, oldest first.
    Actors(
        /// The range.
        radius: AMOUNT => 10,
    ) {
        /// How the querier must regard them.
        teams: List(&OneOf(&ATTITUDE.family)) => ("all"),
        /// Whether the querier counts.
        include_self: FLAG => false,
    },
    /// Those whom the center sees.
    Perceived {
        /// How the querier must regard them.
        teams: List(&OneOf(&ATTITUDE.family)) => ("all"),
        /// Also those that it remembers, where they were last sensed.
        unseen: FLAG => false,
    },
}

family! {
    TEST = "test", "a test, such as `Distance(min: 2)`";
    extensions [Test: NUMBER_TEST];

    /// The distance from the item to the nearest of `from`.
    Distance + CONTEXT + NUMBER_TEST,
    /// 1 if the item lies along `direction` from `from`, and -1 if opposite.
    Dot + CONTEXT + NUMBER_TEST (
        /// The direction to compare with.
        direction: POINT => ("the facing of `from`"),
    ),
    /// Whether no wall hides the item from any one of `from`.
    LineOfSight + CONTEXT + FLAG_TEST,
    /// Whether a wall, or an actor other than the querier, is near the item.
    Overlap + FLAG_TEST (
        /// How near.
        radius: AMOUNT => 0.5,
    ) {
        /// Whether actors count.
        actors: FLAG => true,
        /// Whether walls count.
        walls: FLAG => true,
    },
    /// Whether there is a way to the item from any one of `from`.
    PathExists + CONTEXT + FLAG_TEST,
    /// The length of the way to the item.
    PathLength + CONTEXT + NUMBER_TEST,
    /// Whether the actor matches a tag query.
    Tags + FLAG_TEST (
        /// The query.
        has: TagQuery => required,
    ),
    /// A roll from 0 to 1.
    Random + NUMBER_TEST,
    /// The value of an expression.
    Value + NUMBER_TEST (
        /// An expression of `item`, such as `"item.health"`.
        of: NUMBER => required,
    ),
    /// Whether a condition holds.
    When + FLAG_TEST (
        /// A condition on `item`.
        holds: CONDITION => required,
    ),
}

family! {
    PICK = "pick", "`Best`, `Random` or `All`";

    /// The item with the highest score.
    Best,
    /// Any item that scores well enough.
    Random(
        /// The share of the best score that is enough.
        share: Number(Bounds::between(0.0, 1.0)) => 0,
    ),
    /// Every item, best first.
    All(
        /// How many to keep.
        limit: AMOUNT,
    ),
}

choices! {
    SCORE_SHAPE: ScoreShape {
        /// The highest value scores best.
        Linear => ScoreShape::Linear,
        /// The lowest value scores best.
        Inverse => ScoreShape::Inverse,
        /// Only values near the highest score well.
        Square => ScoreShape::Square,
        /// All but the lowest values score well.
        Root => ScoreShape::Root,
    }
}
