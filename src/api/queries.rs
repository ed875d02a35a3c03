//! Environment queries that the game runs, with every score explained.

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;

use super::edit::{known, sane};
use super::{Edit, Error};
use crate::base::ids::QueryId;
use crate::base::target_data::{Target, TargetData};
use crate::drivers::ai;
use crate::drivers::ai::QueryContext;
use crate::state::Item;

/// Whom or where a query is run for. An [`Entity`] or a point converts into one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Querier {
    actor: Option<Entity>,
    center: Option<Vec3>,
    target: Option<Entity>,
}

impl Querier {
    /// Makes this the center of a query that has no `around`, in place of the querier.
    pub fn at(mut self, center: impl Into<Vec3>) -> Self {
        self.center = Some(center.into());
        self
    }

    /// Says whom the query's expressions read as `target`.
    pub fn target(mut self, target: Entity) -> Self {
        self.target = Some(target);
        self
    }
}

impl From<Entity> for Querier {
    /// The query's `self`, and its center.
    fn from(actor: Entity) -> Self {
        Self {
            actor: Some(actor),
            ..Self::default()
        }
    }
}

impl From<Vec3> for Querier {
    /// A center, with no `self`.
    fn from(center: Vec3) -> Self {
        Self::default().at(center)
    }
}

impl From<[f32; 3]> for Querier {
    fn from(center: [f32; 3]) -> Self {
        Self::default().at(center)
    }
}

/// What a query found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QueryResult {
    items: Vec<QueryItem>,
    picked: usize,
}

impl QueryResult {
    /// The query's answer: one item, or with `pick: All` several. It is empty if nothing passed.
    pub fn picked(&self) -> &[QueryItem] {
        &self.items[..self.picked]
    }

    /// Every item that passed the filters: those picked, and then the rest, best first.
    pub fn items(&self) -> &[QueryItem] {
        &self.items
    }

    /// The picked items, to send in an event or write to a key.
    pub fn targets(&self) -> TargetData {
        self.picked().iter().map(|item| item.target).collect()
    }
}

/// A place or an actor that passed a query's filters.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryItem {
    target: Target,
    position: Option<Vec3>,
    score: f64,
    tests: Vec<TestScore>,
}

impl QueryItem {
    /// Who it is, unless it is a point.
    pub fn actor(&self) -> Option<Entity> {
        self.target.actor()
    }

    /// Where it is. Only an actor with no place in the scene has none.
    pub fn position(&self) -> Option<Vec3> {
        self.position
    }

    /// The sum of its tests' scores.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// How it did in each test, in the query's order.
    pub fn tests(&self) -> &[TestScore] {
        &self.tests
    }
}

/// How one item did in one test.
#[derive(Clone, Debug, PartialEq)]
pub struct TestScore {
    name: Arc<str>,
    value: f64,
    score: f64,
}

impl TestScore {
    /// The test's `name`, or else its kind.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What was measured. A test of true or false gives 1 for the answer that it wants, and else 0.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The value normalised, shaped and weighted. A test that only filters gives 0.
    pub fn score(&self) -> f64 {
        self.score
    }
}

impl Edit<'_> {
    /// Runs an environment query now. It is an edit because a query may use the fight's randomness.
    pub fn run_query(
        &mut self,
        query: QueryId,
        querier: impl Into<Querier>,
    ) -> Result<QueryResult, Error> {
        let tests = &known(&self.sim.defs.ai.queries, query)?.tests;
        let Querier {
            actor,
            center,
            target,
        } = querier.into();
        let [actor, target] =
            [actor, target].map(|entity| entity.map(|entity| self.present(entity)).transpose());
        let origin = center.map(|center| sane(center, "center")).transpose()?;
        let context = QueryContext {
            querier: actor?.map(Into::into),
            origin,
            targets: Some(target?.into()),
        };
        Ok(self.change(|sim| {
            ai::run_query(sim, query, &context, |sim, found, picked| {
                let explain = |item: &Item| {
                    let marks = tests
                        .iter()
                        .zip(&found.marks[item.number as usize * tests.len()..]);
                    let tests = marks.map(|(test, &(value, score))| TestScore {
                        name: Arc::clone(&test.name),
                        value,
                        score,
                    });
                    let target = item.target.renamed(|object| sim.state.entity_of(object))?;
                    Some(QueryItem {
                        target,
                        position: item.position,
                        score: item.score,
                        tests: tests.collect(),
                    })
                };
                let items: Vec<QueryItem> = found.items.iter().filter_map(explain).collect();
                QueryResult {
                    picked: picked.min(items.len()),
                    items,
                }
            })
        }))
    }
}
