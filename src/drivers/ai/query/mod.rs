//! Environment queries: generate items, filter and score them, and pick.

mod generate;
mod score;

use glam::Vec3;
use smallvec::SmallVec;

use self::generate::Harvest;
use crate::base::events::{DebugColor, Figure};
use crate::base::ids::QueryId;
use crate::base::limits::{self, Limit};
use crate::content::expr::Value;
use crate::content::{GeneratorDef, Pick, QueryDef};
use crate::sim::{Eval, EvalOwner, Reader, Sim};
use crate::state::{Item, QueryBuffers};

/// So that the largest query is well within what one action may set off.
const MEASUREMENTS_PER_UNIT: usize = 4;

/// Who runs a query.
pub(crate) struct Asker {
    /// Whose `self` its expressions read.
    pub place: Option<EvalOwner>,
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

/// The query's result, for the `Query` step.
pub(crate) fn query_targets(sim: &mut Sim<'_>, query: QueryId, querier: EvalOwner) -> Value {
    query_value(
        sim,
        query,
        &Asker {
            place: Some(querier),
            origin: None,
            targets: None,
        },
    )
}

pub(super) fn query_value(sim: &mut Sim<'_>, query: QueryId, asker: &Asker) -> Value {
    run_query(sim, query, asker, |sim, found, picked| {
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
pub(crate) fn run_query<T>(
    sim: &mut Sim<'_>,
    query: QueryId,
    asker: &Asker,
    read: impl FnOnce(&mut Sim<'_>, &QueryBuffers, usize) -> T,
) -> T {
    let def = &sim.defs.ai.queries[query];
    let mut found = std::mem::take(&mut sim.state.ai.buffers.query);
    found.items.clear();
    let mut figures = SmallVec::<[_; 4]>::new();
    let mut harvest = Harvest::new(
        &mut found.items,
        sim.out.is_debugging.then_some(&mut figures),
    );
    let is_affordable = sim.charge_work(1);
    let survey = Survey::new(sim.reader(), def, asker);
    if is_affordable {
        survey.generate(&mut harvest);
    }
    let generated = harvest.work();
    let work = generated
        .and_then(|generated| Some(generated + survey.score(&mut found)? / MEASUREMENTS_PER_UNIT));
    if work.is_none() {
        found.items.clear();
    }
    let picked = survey.pick(&mut found.items);
    if sim.out.is_debugging {
        let center = survey.center();
        draw_query(sim, def, center, &figures, &found.items, picked);
    }
    match work {
        Some(work) => _ = sim.charge_work(work),
        None => {
            match generated {
                None => sim.limit_reached(None, Limit::QueryItems, "the items of one query"),
                Some(_) => sim.limit_reached(
                    None,
                    Limit::QueryPairs,
                    "the items of one query times the contexts of a test",
                ),
            }
            sim.charge_work(limits::QUERY_ITEMS);
        }
    }
    sim.report_not_finite();
    let result = read(sim, &found, picked);
    sim.state.ai.buffers.query = found;
    result
}

/// A figure with no colour shows whether anything was found.
fn draw_query(
    sim: &mut Sim<'_>,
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
        sim.draw(figure, color.unwrap_or(verdict), def.shown_for);
    }
    let finds_actors = matches!(
        def.generator,
        GeneratorDef::Actors { .. } | GeneratorDef::Perceived { .. }
    );
    for at in items[..picked].iter().filter_map(|item| item.position) {
        sim.draw(Figure::Point { at }, DebugColor::Green, def.shown_for);
        if let Some(from) = center.filter(|_| finds_actors) {
            sim.draw(
                Figure::Line { from, to: at },
                DebugColor::Green,
                def.shown_for,
            );
        }
    }
}

impl<'a> Survey<'a> {
    fn new(reader: Reader<'a>, def: &'a QueryDef, asker: &'a Asker) -> Self {
        let eval = asker
            .place
            .map_or_else(|| reader.bare_eval(), |place| reader.eval(place));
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
        self.eval.reader.place_of(self.centers.get(0)?)
    }

    /// Which way the first actor of `context` faces, or else the querier, or else +X.
    fn facing(&self, context: &Value) -> Vec3 {
        let pose = context
            .object()
            .or(self.eval.me)
            .and_then(|object| self.eval.reader.pose(object));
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
                    let chosen = (self.eval.reader.cells.random() * good as f64) as usize;
                    items[..=chosen].rotate_right(1);
                }
                1
            }
        }
    }
}
