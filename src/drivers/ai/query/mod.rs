//! Environment queries: generate items, filter and score them, and pick.

mod generate;
mod items;
mod measure;
mod score;

use glam::Vec3;

use self::items::{ItemList, Outlines};
use super::nearby;
use crate::base::events::{DebugColor, Figure};
use crate::base::ids::{QueryId, TagId};
use crate::base::limits::{self, Limit};
use crate::base::tags::TagQuery;
use crate::content::expr::Value;
use crate::content::{GeneratorDef, Measure, Pick, QueryDef};
use crate::sim::{Eval, EvalOwner, Reader, Sim};
use crate::state::{Group, Item, Members, QueryBuffers};

/// So that the largest query is well within what one action may set off.
const MEASUREMENTS_PER_UNIT: usize = 4;

/// Who runs a query, and on what.
pub(crate) struct QueryContext {
    /// Whose `self` its expressions read.
    pub querier: Option<EvalOwner>,
    /// The default center, in place of `self`.
    pub origin: Option<Vec3>,
    /// In place of the querier's own.
    pub targets: Option<Value>,
}

/// One run of a query.
struct QueryRun<'a> {
    def: &'a QueryDef,
    eval: Eval<'a>,
    /// What items are generated around, and what tests measure from unless they say otherwise.
    centers: Value,
    /// Every actor that could pass, where that is known to be few.
    shortlist: Option<Members>,
}

/// The query's result, for the `Query` step.
pub(crate) fn query_targets(sim: &mut Sim<'_>, query: QueryId, querier: EvalOwner) -> Value {
    let context = QueryContext {
        querier: Some(querier),
        origin: None,
        targets: None,
    };
    picked_targets(sim, query, &context)
}

/// The items that a query picks, or none.
pub(super) fn picked_targets(sim: &mut Sim<'_>, query: QueryId, context: &QueryContext) -> Value {
    run_query(sim, query, context, |sim, found, picked| {
        if picked == 0 {
            return Value::None;
        }
        let targets = found.items[..picked].iter().map(|item| item.target);
        Value::List(sim.scratch.found.share(targets))
    })
}

/// Shows `read` the items that passed, and how many of them, from the first, were picked. The
/// rest are best first.
pub(crate) fn run_query<T>(
    sim: &mut Sim<'_>,
    query: QueryId,
    context: &QueryContext,
    read: impl FnOnce(&mut Sim<'_>, &QueryBuffers, usize) -> T,
) -> T {
    let mut found = std::mem::take(&mut sim.state.ai.buffers.query);
    let picked = find_items(sim, &sim.defs.ai.queries[query], context, &mut found);
    sim.report_not_finite();
    let result = read(sim, &found, picked);
    sim.state.ai.buffers.query = found;
    result
}

/// Fills `found`, charges for the work, and returns how many items were picked.
fn find_items(
    sim: &mut Sim<'_>,
    def: &QueryDef,
    context: &QueryContext,
    found: &mut QueryBuffers,
) -> usize {
    let is_affordable = sim.charge_work(1);
    let shortlist = shortlist(sim, def, context);
    let run = QueryRun::new(sim.reader(), def, context, shortlist);

    let mut outlines = Outlines::new();
    let mut list = ItemList::new(
        &mut found.items,
        sim.out.is_debugging.then_some(&mut outlines),
    );
    if is_affordable {
        run.generate(&mut list);
    }
    // Each is `None` once it has gone past its limit.
    let generated = list.considered();
    let work = generated.and_then(|generated| {
        let measurements = run.score(found)?;
        Some(generated + measurements / MEASUREMENTS_PER_UNIT)
    });
    if work.is_none() {
        found.items.clear();
    }
    let picked = run.pick(&mut found.items);

    if sim.out.is_debugging {
        let center = run.first_center();
        draw_query(sim, def, center, &outlines, &found.items[..picked]);
    }
    if generated.is_none() {
        sim.limit_reached(None, Limit::QueryItems, "the items of one query");
    } else if work.is_none() {
        let what = "the items of one query times the contexts of a test";
        sim.limit_reached(None, Limit::QueryPairs, what);
    }
    // The result stands even if this uses up the allowance. It is whatever comes next that stops.
    sim.charge_work(work.unwrap_or(limits::QUERY_ITEMS));
    picked
}

/// The few actors that a query for actors could keep, so that it need not go through a crowd.
fn shortlist(sim: &mut Sim<'_>, def: &QueryDef, context: &QueryContext) -> Option<Members> {
    let GeneratorDef::Actors {
        teams,
        includes_self,
        ..
    } = def.generator
    else {
        return None;
    };
    if let Some(tag) = tag_filtered_first(def)
        && let Some(owners) = nearby::members_if_few(sim.state, Group::Tagged(tag))
    {
        return Some(Members::from_slice(owners));
    }
    if includes_self {
        return None;
    }
    let querier = sim.eval(context.querier?).me?;
    nearby::enemies_if_few(sim, querier, teams)
}

/// A tag that an item needs to get past the first filter. A later filter is no use, since the
/// tests before it may roll dice for each item.
fn tag_filtered_first(def: &QueryDef) -> Option<TagId> {
    fn required_tag(query: &TagQuery) -> Option<TagId> {
        match query {
            TagQuery::Has(tag) | TagQuery::Exact(tag) => Some(*tag),
            TagQuery::All(parts) => parts.iter().find_map(required_tag),
            _ => None,
        }
    }
    let test = def.tests.iter().find(|test| test.filters())?;
    match &test.measure {
        Measure::Tags(query) if test.wanted == Some(true) => required_tag(query),
        _ => None,
    }
}

#[cold]
fn draw_query(
    sim: &mut Sim<'_>,
    def: &QueryDef,
    center: Option<Vec3>,
    outlines: &Outlines,
    picked: &[Item],
) {
    let verdict = if picked.is_empty() {
        DebugColor::Red
    } else {
        DebugColor::Green
    };
    for &(figure, color) in outlines {
        sim.draw(figure, color.unwrap_or(verdict), def.shown_for);
    }
    let finds_actors = matches!(
        def.generator,
        GeneratorDef::Actors { .. } | GeneratorDef::Perceived { .. }
    );
    for at in picked.iter().filter_map(|item| item.position) {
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

impl<'a> QueryRun<'a> {
    fn new(
        reader: Reader<'a>,
        def: &'a QueryDef,
        context: &'a QueryContext,
        shortlist: Option<Members>,
    ) -> Self {
        let mut eval = match context.querier {
            Some(querier) => reader.eval(querier),
            None => reader.bare_eval(),
        };
        eval.label = Some(&def.label);
        eval.targets = context.targets.as_ref().or(eval.targets);
        let centers = match (&def.around, context.origin) {
            (Some(around), _) => eval.checked(eval.value(around)).unwrap_or_default(),
            (None, Some(origin)) => Value::Point(origin),
            (None, None) => eval.me.into(),
        };
        Self {
            def,
            eval,
            centers,
            shortlist,
        }
    }

    fn first_center(&self) -> Option<Vec3> {
        self.eval.reader.place_of(self.centers.get(0)?)
    }

    /// Where each of `targets` is, leaving out those that are nowhere.
    fn places_of<'v>(&'v self, targets: &'v Value) -> impl Iterator<Item = Vec3> + 'v {
        targets
            .targets()
            .filter_map(|target| self.eval.reader.place_of(target))
    }

    /// Which way the first actor of `targets` faces, or else the querier, or else +X.
    fn facing(&self, targets: &Value) -> Vec3 {
        let actor = targets.object().or(self.eval.me);
        let pose = actor.and_then(|actor| self.eval.reader.pose(actor));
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
            Pick::Random(fraction) => {
                let least = best * self.eval.number(fraction).unwrap_or(1.0).clamp(0.0, 1.0);
                let good = items.partition_point(|item| item.score >= least);
                // With only one to choose from, no number is drawn.
                if good > 1 {
                    let chosen = (self.eval.reader.read_scratch.random() * good as f64) as usize;
                    items[..=chosen].rotate_right(1);
                }
                1
            }
        }
    }
}
