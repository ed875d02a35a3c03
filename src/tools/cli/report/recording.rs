//! Watches a scenario being played, and keeps what the replay page shows. `web/fight.js` reads it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::tools::log::Record;
use crate::tools::scenario::{Outcome, Playback, Scenario};
use crate::{Channels, Content, DebugColor, DebugShape, Event, EventKind, TeamId, Time, Up, View};
use hecs::Entity;
use serde_json::{Value, json};

use super::causes::{Causes, breakdown};
use super::entity::EntityHistory;
use super::figure::{Drawing, hundredths};
use super::floors::Floors;
use super::millis;
use super::pool::{Pool, flatten};

/// Past these a page is thinned, and says so. Hits and lanes are never thinned.
const MAX_CHART_POINTS: usize = 200_000;
const MAX_SHAPES: usize = 20_000;

pub struct Recording {
    scenario: Scenario,
    bounds: Value,
    obstacles: Value,
    /// Absent unless it is played in a level.
    floors: Option<Floors>,
    pool: Pool,
    histories: Vec<EntityHistory>,
    indexes: HashMap<Entity, usize>,
    causes: Causes,
    /// The start, the length, and the index in `drawings`.
    shapes: BTreeSet<[i64; 3]>,
    /// Apart from `pool`, so that the page need not carry the shapes that are thinned out.
    drawings: Pool,
    /// The fight's clock after the last step.
    clock: Time,
    /// How far a `Restore` has set that clock back. The page's own time only goes forward.
    rewound: Time,
}

impl Recording {
    /// Call it before the first step. It turns debug shapes on, which changes no result.
    pub fn new(scenario: &Scenario, playback: &mut Playback) -> Self {
        playback.simulation_mut().combat.set_debug(true);
        let arena = playback.simulation().scene.arena();
        let floors = playback.simulation().scene.level().map(Floors::new);
        let bounds = arena.and_then(|arena| arena.bounds());
        let bounds = bounds.or(floors.as_ref().map(Floors::extent));
        let obstacles = arena
            .into_iter()
            .flat_map(|arena| arena.obstacles())
            .map(|obstacle| {
                let figure = Value::from(Drawing::of_footprint(obstacle.footprint()));
                json!([figure, obstacle.channels().contains(Channels::SOLID)])
            });
        let bounds = bounds.map(|(min, max)| [min.x, min.y, max.x, max.y].map(hundredths));
        Self {
            scenario: scenario.clone(),
            bounds: json!(bounds),
            obstacles: obstacles.collect(),
            floors,
            pool: Pool::default(),
            histories: Vec::new(),
            indexes: HashMap::new(),
            causes: Causes::default(),
            shapes: BTreeSet::new(),
            drawings: Pool::default(),
            clock: Time::ZERO,
            rewound: Time::ZERO,
        }
    }

    /// Call it after each step.
    pub fn record(&mut self, playback: &Playback) {
        let simulation = playback.simulation();
        let view = simulation.view();
        let content = simulation.content();
        let restore = playback
            .inputs()
            .iter()
            .find(|input| input.text.starts_with("Restore") && input.refusal.is_none());
        // What happened before a restore belongs to the old clock, and the rest to the new one.
        let mut events = playback.events().iter().zip(playback.records());
        for (event, record) in events
            .by_ref()
            .take(restore.map_or(usize::MAX, |input| input.events_before))
        {
            self.observe(event, record, &view, content);
        }
        self.keep_shapes(simulation.combat.debug_shapes(), view.scene().up());
        self.rewound += restore.map_or(Time::ZERO, |input| input.time - view.now());
        events.for_each(|(event, record)| self.observe(event, record, &view, content));
        self.clock = view.now();

        let now = millis(self.clock + self.rewound);
        if restore.is_some() {
            self.resume_after_restore(now, playback, &view);
        }
        for entity in view.entities() {
            if let Some(&index) = self.indexes.get(&entity) {
                self.histories[index].sample(now, entity, &view, content, &mut self.pool);
                if let Some((floors, level)) = self.floors.as_mut().zip(simulation.scene.level()) {
                    floors.sample(now, index, entity, &view, level);
                }
            }
        }
    }

    /// A restore sends no events, so what exists and what is running are read again.
    fn resume_after_restore(&mut self, now: i64, playback: &Playback, view: &View) {
        let content = playback.simulation().content();
        self.histories
            .iter_mut()
            .for_each(|history| history.leave(now));
        for (entity, template) in view
            .entities()
            .into_iter()
            .filter_map(|entity| Some((entity, view.template(entity)?)))
        {
            let index = *self.indexes.entry(entity).or_insert_with(|| {
                let name = playback.narrator().name_of(entity);
                self.histories.push(EntityHistory::new(
                    now,
                    entity,
                    name,
                    template,
                    view,
                    content,
                    &mut self.pool,
                ));
                self.histories.len() - 1
            });
            self.histories[index].resume(now, entity, view, content, &mut self.pool);
        }
    }

    fn observe(&mut self, event: &Event, record: &Record, view: &View, content: &Content) {
        let time = millis(event.time + self.rewound);
        if let (EventKind::Spawned { template, .. }, Some(entity)) = (&event.kind, event.actor) {
            let name = record.actor().unwrap_or_default();
            self.indexes.insert(entity, self.histories.len());
            self.histories.push(EntityHistory::new(
                time,
                entity,
                name,
                *template,
                view,
                content,
                &mut self.pool,
            ));
        }
        self.causes.observe(time, event, record);
        let index_of = |entity: Option<Entity>| self.indexes.get(&entity?).copied();
        let Some(index) = index_of(event.actor) else {
            return;
        };
        self.histories[index].observe(time, event, record, view.scene().up(), &mut self.pool);
        if let EventKind::Hit(hit) = &event.kind {
            let attacker = index_of(hit.attacker).map(|index| index as i64);
            self.causes.add_hit(
                index as i64,
                attacker,
                self.pool.add(breakdown(hit, content)),
            );
        }
    }

    fn keep_shapes(&mut self, shapes: &[DebugShape], up: Up) {
        for shape in shapes.iter().filter(|shape| shape.from >= self.clock) {
            let figure = Drawing::of_shape(shape.figure, up);
            let color = match shape.color {
                DebugColor::Green => "green",
                DebugColor::Red => "red",
                _ => "blue",
            };
            let drawing = self
                .drawings
                .add(json!({ "figure": Value::from(figure), "color": color }));
            self.shapes.insert([
                millis(shape.from + self.rewound),
                millis(shape.until - shape.from),
                drawing,
            ]);
        }
    }

    /// The data of [`Page::REPLAY`](super::Page::REPLAY).
    pub fn finish(mut self, outcome: &Outcome) -> Value {
        let content = self.scenario.content();
        let mut notes = Vec::new();

        let sizes: Vec<usize> = self
            .histories
            .iter()
            .flat_map(EntityHistory::chart_sizes)
            .collect();
        let chart_points = size_cap(&sizes, MAX_CHART_POINTS);
        if sizes.iter().any(|&size| size > chart_points) {
            notes.push(format!(
                "The busiest charts are thinned to {chart_points} points, extremes kept."
            ));
        }
        let histories = self
            .histories
            .into_iter()
            .map(|history| history.into_json(chart_points, content, &mut self.pool));
        let histories: Value = histories.collect();

        let drawings = self.drawings.into_values();
        let recorded = self.shapes.len();
        let shapes = thin_shapes(self.shapes);
        if shapes.len() < recorded {
            notes.push(format!(
                "{} of {recorded} debug shapes are shown.",
                shapes.len()
            ));
        }
        let shapes = shapes.into_iter().map(|[from, length, drawing]| {
            [
                from,
                length,
                self.pool.add(drawings[drawing as usize].clone()),
            ]
        });
        let shapes = flatten(shapes, 1);

        let end = millis(self.clock + self.rewound);
        let failures = outcome.failures().iter().map(|failure| {
            json!({ "time": failure.time().map_or(end, millis), "message": failure.to_string() })
        });
        let level = self.floors.map(|floors| floors.into_json(&mut notes));
        let (events, hits) = self.causes.into_flat(&mut self.pool);
        json!({
            "title": self.scenario.name(),
            "case": self.scenario.case_name(),
            // JavaScript's numbers do not hold every seed.
            "seed": self.scenario.seed().to_string(),
            "winner": outcome.winner(),
            "end": end,
            "step": 1000.0 / f64::from(self.scenario.rate()),
            "teams": content.ids::<TeamId>().map(|team| content.name(team)).collect::<Value>(),
            "vital": content.vital().map(|vital| content.name(vital)),
            "bounds": self.bounds,
            "obstacles": self.obstacles,
            "level": level,
            "entities": histories,
            "events": events,
            "hits": hits,
            "shapes": shapes,
            "failures": failures.collect::<Value>(),
            "notes": notes,
            "pool": self.pool.into_values(),
        })
    }
}

/// How much each of several lists may keep, so that together they fit `budget`. Small ones lose nothing.
fn size_cap(sizes: &[usize], budget: usize) -> usize {
    let mut most = budget;
    while most > 64 && sizes.iter().map(|&size| size.min(most)).sum::<usize>() > budget {
        most -= most / 8;
    }
    most
}

/// Senses, traces and blasts show for different lengths of time. Each length is thinned apart, so
/// that the senses' many shapes do not crowd out the few that explain a hit.
fn thin_shapes(shapes: BTreeSet<[i64; 3]>) -> Vec<[i64; 3]> {
    let mut by_length: BTreeMap<i64, Vec<[i64; 3]>> = BTreeMap::new();
    for shape @ [_, length, _] in shapes {
        by_length.entry(length).or_default().push(shape);
    }
    let sizes: Vec<usize> = by_length.values().map(Vec::len).collect();
    let most = size_cap(&sizes, MAX_SHAPES);
    let kept = by_length
        .values()
        .flat_map(|alike| alike.iter().step_by(alike.len().div_ceil(most)));
    let mut kept: Vec<_> = kept.copied().collect();
    kept.sort_unstable();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_shapes_are_thinned_and_rare_ones_all_kept() {
        let looks = (0..90_000).map(|time| [time, 100, 0]);
        let traces = (0..500).map(|time| [time, 5_000, 1]);
        let kept = thin_shapes(looks.chain(traces).collect());
        assert!((MAX_SHAPES / 2..=MAX_SHAPES).contains(&kept.len()) && kept.is_sorted());
        assert_eq!(kept.iter().filter(|shape| shape[1] == 5_000).count(), 500);
    }
}
