//! Attributes and curves.

use serde::{Deserialize, Serialize};

use crate::base::ids::AttributeId;
use crate::content::expr::Expr;

#[derive(Debug, Default)]
pub(crate) struct AttributeDef {
    /// Without one, a pool starts full and anything else at 0.
    pub default: Option<f64>,
    /// Gives the base value.
    pub derived: Option<Expr>,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    /// A pool's bounds clamp its base as well as its current value.
    pub is_pool: bool,
    pub on_max_change: MaxChange,
    /// The least that a falling maximum leaves, of the pool and of itself.
    pub max_change_leaves: Option<f64>,
    /// The attributes whose bounds or derivations read this one.
    pub dependents: Vec<AttributeId>,
    pub seen_by: super::SeenBy,
}

/// What a new maximum does to its pool.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum MaxChange {
    #[default]
    Clamp,
    KeepRatio,
    AddDifference,
}

/// How a modifier changes an attribute.
///
/// current = (base + Σ add) × (1 + Σ percent ÷ 100) × Π multiply + Σ final add, unless overridden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Operation {
    /// Added to the base.
    Add,
    /// Added to the other percentages.
    Percent,
    /// Multiplied with the other factors.
    Multiply,
    /// Added last.
    FinalAdd,
    /// Replaces the result. The newest wins.
    Override,
}

impl Operation {
    /// One instant change.
    #[inline]
    pub(crate) fn apply(self, value: f64, magnitude: f64) -> f64 {
        match self {
            Self::Add | Self::FinalAdd => value + magnitude,
            Self::Percent => value * (1.0 + magnitude / 100.0),
            Self::Multiply => value * magnitude,
            Self::Override => magnitude,
        }
    }

    #[inline]
    pub(crate) fn stacked(self, magnitude: f64, stacks: u32) -> f64 {
        match self {
            _ if stacks == 1 => magnitude,
            Self::Add | Self::Percent | Self::FinalAdd => magnitude * f64::from(stacks),
            Self::Multiply => libm::pow(magnitude, f64::from(stacks)),
            Self::Override => magnitude,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Curve {
    /// Level and value, by level. Never empty.
    pub keys: Vec<(f64, f64)>,
    pub is_stepped: bool,
}

impl Curve {
    pub fn at(&self, level: f64) -> f64 {
        let next = self.keys.partition_point(|&(key, _)| key <= level);
        match (
            next.checked_sub(1).map(|at| self.keys[at]),
            self.keys.get(next),
        ) {
            (Some((from, low)), Some(&(to, high))) if !self.is_stepped => {
                low + (high - low) * ((level - from) / (to - from))
            }
            (Some((_, value)), _) | (None, Some(&(_, value))) => value,
            (None, None) => 0.0,
        }
    }
}
