//! Environment queries: generate items, filter and score them, and pick.

mod generate;
mod score;

use glam::Vec3;
use smallvec::SmallVec;

use self::generate::Harvest;
use crate::content::{GeneratorDef, Pick, QueryDef};
use crate::events::{DebugColor, Figure};
use crate::expr::Value;
use crate::ids::QueryId;
use crate::limits;
use crate::sim::{Eval, Look, Place, Sim};
use crate::state::{Item, QueryBuffers};

/// So that the largest query is well within what one action may set off.
const MEASUREMENTS_PER_UNIT: usize = 4;

/// Who runs a query.
pub(crate) struct Asker {
    /// Whose `self` its expressions read.
    pub place: Option<Place>,
    /// The default center, in place of `self`.
    pub origin: Option<Vec3>,
    /// In place of the place's own.
    pub targets: Option<Value>,
}

/// One run of a query.
struct Survey<'a> {
    def: &'a QueryDef,
    eval: Eval<'a>,
    centers: Value,
}

impl Sim<'_> {
    /// The query's result, for the `Query` step.
    pub fn query_targets(&mut self, query: QueryId, querier: Place) -> Value {
        self.query_value(
            query,
            &Asker {
                place: Some(querier),
                origin: None,
                targets: None,
            },
        )
    }

    pub(super) fn query_value(&mut self, query: QueryId, asker: &Asker) -> Value {
        self.run_query(query, asker, |sim, found, picked| {
            match &found.items[..picked] {
                [] => Value::None,
                items => Value::List(
                    sim.scratch
                        .found
                        .share(items.iter().map(|item| item.target)),
                ),
            }
        })
    }

    /// Shows `read` the items that passed, and how many of them, from the first, were picked. The
    /// rest are best first.
    pub fn run_query<T>(
        &mut self,
        query: QueryId,
        asker: &Asker,
        read: impl FnOnce(&mut Self, &QueryBuffers, usize) -> T,
    ) -> T {
        let def = &self.defs.ai.queries[query];
        let mut found = std::mem::take(&mut self.state.ai.buffers.query);
        found.items.clear();
        let mut figures = SmallVec::<[_; 4]>::new();
        let mut harvest = Harvest::new(
            &mut found.items,
            self.out.is_debugging.then_some(&mut figures),
        );
        let is_affordable = self.spend(1);
        let survey = Survey::new(self.look(), def, asker);
        if is_affordable {
            survey.generate(&mut harvest);
        }
        let generated = harvest.work();
        let work = generated.and_then(|generated| {
            Some(generated + survey.score(&mut found)? / MEASUREMENTS_PER_UNIT)
        });
        if work.is_none() {
            found.items.clear();
        }
        let picked = survey.pick(&mut found.items);
        if self.out.is_debugging {
            let center = survey.center();
            self.draw_query(def, center, &figures, &found.items, picked);
        }
        match work {
            Some(work) => _ = self.spend(work),
            None => {
                self.limit_reached(None, "the items of one query");
                self.spend(limits::QUERY_ITEMS);
            }
        }
        self.report_not_finite();
        let result = read(self, &found, picked);
        self.state.ai.buffers.query = found;
        result
    }

    /// A figure with no colour shows whether anything was found.
    fn draw_query(
        &mut self,
        def: &QueryDef,
        center: Option<Vec3>,
        figures: &[generate::Outline],
        items: &[Item],
        picked: usize,
    ) {
        let verdict = if picked > 0 {
            DebugColor::Green
        } else {
            DebugColor::Red
        };
        for &(figure, color) in figures {
            self.draw(figure, color.unwrap_or(verdict), def.shown_for);
        }
        let finds_actors = matches!(
            def.generator,
            GeneratorDef::Actors { .. } | GeneratorDef::Perceived { .. }
        );
        for at in items[..picked].iter().filter_map(|item| item.position) {
            self.draw(Figure::Point { at }, DebugColor::Green, def.shown_for);
            if let Some(from) = center.filter(|_| finds_actors) {
                self.draw(
                    Figure::Line { from, to: at },
                    DebugColor::Green,
                    def.shown_for,
                );
            }
        }
    }
}

impl<'a> Survey<'a> {
    fn new(look: Look<'a>, def: &'a QueryDef, asker: &'a Asker) -> Self {
        let eval = asker
            .place
            .map_or_else(|| look.nowhere(), |place| look.at(place));
        let eval = Eval {
            label: Some(&def.label),
            targets: asker.targets.as_ref().or(eval.targets),
            ..eval
        };
        let centers = match (&def.around, asker.origin) {
            (Some(around), _) => eval.checked(eval.value(around)).unwrap_or_default(),
            (None, Some(origin)) => Value::Point(origin),
            (None, None) => eval.me.into(),
        };
        Self { def, eval, centers }
    }

    /// The first center.
    fn center(&self) -> Option<Vec3> {
        self.eval.look.place_of(self.centers.get(0)?)
    }

    /// Which way the first actor of `context` faces, or else the querier, or else +X.
    fn facing(&self, context: &Value) -> Vec3 {
        let pose = context
            .thing()
            .or(self.eval.me)
            .and_then(|thing| self.eval.look.pose(thing));
        pose.map_or(Vec3::X, |pose| pose.facing)
    }

    /// Puts the picked items first, and counts them. Ties go to the one generated first.
    fn pick(&self, items: &mut [Item]) -> usize {
        items.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.number.cmp(&b.number)));
        let Some(best) = items.first().map(|item| item.score) else {
            return 0;
        };
        match &self.def.pick {
            Pick::Best => 1,
            Pick::All(None) => items.len(),
            Pick::All(Some(limit)) => items.len().min(self.eval.count(limit) as usize),
            Pick::Random(share) => {
                let least = best * self.eval.number(share).unwrap_or(1.0).clamp(0.0, 1.0);
                let good = items.partition_point(|item| item.score >= least);
                if good > 1 {
                    let chosen = (self.eval.look.cells.random() * good as f64) as usize;
                    items[..=chosen].rotate_right(1);
                }
                1
            }
        }
    }
}
