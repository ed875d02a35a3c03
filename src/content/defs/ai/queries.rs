//! Environment queries.

use std::sync::Arc;

use crate::base::scene::Channels;
use crate::base::tags::TagQuery;
use crate::base::time::Time;
use crate::content::defs::{Attitudes, CustomCall};
use crate::content::expr::Expr;

#[derive(Debug, Default)]
pub(crate) struct QueryDef {
    pub label: Arc<str>,
    /// The centers. Without any, the querier.
    pub around: Option<Expr>,
    pub generator: GeneratorDef,
    /// How far a point may be moved to put it on the navigation mesh.
    pub project: Option<Expr>,
    pub tests: Vec<TestDef>,
    pub pick: Pick,
    /// How long its debug shapes show.
    pub shown_for: Time,
}

#[derive(Debug, Default)]
pub(crate) enum GeneratorDef {
    /// The centers themselves.
    #[default]
    Centers,
    /// Donuts, circles and cones.
    Rings(Box<RingsDef>),
    RandomDonut {
        inner: Expr,
        outer: Expr,
        points: Expr,
        by_area: Expr,
    },
    Grid {
        radius: Expr,
        spacing: Expr,
    },
    Actors {
        radius: Expr,
        teams: Attitudes,
        includes_self: bool,
    },
    Perceived {
        teams: Attitudes,
        unseen: bool,
    },
    Custom(CustomCall),
}

#[derive(Debug)]
pub(crate) struct RingsDef {
    /// Without one the rings are evenly spaced out from the center, which has none.
    pub inner: Option<Expr>,
    pub outer: Expr,
    pub rings: Expr,
    /// On each ring.
    pub points: Expr,
    pub spiral: Expr,
    pub spread: Spread,
    /// Of the first spoke, or the middle of a fan.
    pub direction: Option<Expr>,
}

/// Where on a ring its points lie.
#[derive(Debug)]
pub(crate) enum Spread {
    Whole,
    /// Those of the whole ring that are within this half-angle.
    Arc(Expr),
    /// From one edge of this half-angle to the other.
    Fan(Expr),
}

#[derive(Debug)]
pub(crate) struct TestDef {
    pub name: Arc<str>,
    pub measure: Measure,
    /// For a test of true or false, the answer that counts as 1.
    pub wanted: Option<bool>,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    /// Without one it only filters.
    pub weight: Option<Expr>,
    pub shape: ScoreShape,
}

impl TestDef {
    pub fn filters(&self) -> bool {
        self.min.is_some() || self.max.is_some()
    }
}

/// What a test works out for an item. A context that is left out is the query's centers.
#[derive(Debug)]
pub(crate) enum Measure {
    Distance(Option<Expr>),
    Dot {
        from: Option<Expr>,
        direction: Option<Expr>,
    },
    LineOfSight(Option<Expr>),
    Overlap {
        radius: Expr,
        channels: Channels,
    },
    PathExists(Option<Expr>),
    PathLength(Option<Expr>),
    Tags(TagQuery),
    Random,
    /// It reads `item`.
    Value(Expr),
    Custom(CustomCall),
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum ScoreShape {
    #[default]
    Linear,
    Inverse,
    Square,
    Root,
}

#[derive(Debug, Default)]
pub(crate) enum Pick {
    #[default]
    Best,
    /// One of those that score at least this share of the best.
    Random(Expr),
    /// Best first, up to a count.
    All(Option<Expr>),
}

/// How many points a grid has to each side of its center. Rounding does not cost it its edge.
pub(crate) fn grid_reach(radius: f64, spacing: f64) -> f64 {
    libm::floor(radius / spacing * (1.0 + 1e-6))
}
