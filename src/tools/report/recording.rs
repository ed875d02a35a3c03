//! Watches a fight, and keeps what the replay page shows. `web/fight.js` reads it.
//!
//! The page's time starts at 0 and only goes forward. The fight's clock may start later, and a
//! restore sets it back.

use std::collections::HashMap;

use hecs::Entity;
use serde_json::{Value, json};

use super::causes::{Causes, breakdown};
use super::entity::EntityHistory;
use super::figure::Ground;
#[cfg(feature = "level")]
use super::floors::Floors;
use super::pool::Pool;
use super::shapes::Shapes;
use super::{memory, millis, notices, size_cap};
use crate::tools::log::{Narrator, Record};
use crate::{Content, DebugShape, Event, EventKind, TeamId, TemplateId, Time, Up, View};

/// Past this the charts are thinned, and the page says so. Hits and lanes are never thinned.
const MAX_CHART_POINTS: usize = 200_000;

/// A failed expectation, or a fault.
#[derive(Clone)]
pub struct Problem {
    /// The page's time, for one that has no event.
    pub time: i64,
    /// How many events were observed before the one that it is about.
    pub event: Option<usize>,
    /// What was looked at. The page finds an actor's name in it.
    pub subject: String,
    pub message: String,
}

/// A moment from which the page's time and the fight's clock run together.
#[derive(Clone, Copy)]
struct Stretch {
    page: Time,
    fight: Time,
    /// How many events came before it. Some may be of the same instant.
    events: usize,
}

#[derive(Clone)]
pub struct Recording {
    content: Content,
    pool: Pool,
    histories: Vec<EntityHistory>,
    indexes: HashMap<Entity, usize>,
    /// The histories of what was in the fight at the last sample.
    present: Vec<usize>,
    causes: Causes,
    shapes: Shapes,
    problems: Vec<Problem>,
    /// The start, and then each restore.
    stretches: Vec<Stretch>,
    /// The fight's clock at the last sample or restore.
    clock: Time,
    /// Absent unless the fight is in a level.
    #[cfg(feature = "level")]
    floors: Option<Floors>,
}

impl Recording {
    /// It may start in the middle of a fight.
    pub fn new(content: Content, start: Time) -> Self {
        Self {
            content,
            pool: Pool::default(),
            histories: Vec::new(),
            indexes: HashMap::new(),
            present: Vec::new(),
            causes: Causes::default(),
            shapes: Shapes::default(),
            problems: Vec::new(),
            stretches: vec![Stretch {
                page: Time::ZERO,
                fight: start,
                events: 0,
            }],
            clock: start,
            #[cfg(feature = "level")]
            floors: None,
        }
    }

    /// An empty recording of the same place.
    pub fn afresh(&self, content: Content, start: Time) -> Self {
        Self {
            #[cfg(feature = "level")]
            floors: self.floors.as_ref().map(Floors::without_visits),
            ..Self::new(content, start)
        }
    }

    /// From now on it keeps which floor of this level each entity is on.
    #[cfg(feature = "level")]
    pub fn set_level(&mut self, level: &crate::arena::level::Level) {
        self.floors = Some(Floors::new(level));
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The fight's clock at the last sample.
    pub fn clock(&self) -> Time {
        self.clock
    }

    /// The page's time at the last sample.
    pub fn now(&self) -> i64 {
        millis(self.page_time(self.clock))
    }

    /// What is heard of late, as on a client, is put at the last sample, so that times stay in order.
    fn page_time(&self, time: Time) -> Time {
        let stretch = self.stretches.last().expect("there is one from the start");
        stretch.page + (time.max(self.clock) - stretch.fight)
    }

    /// An entity's place in the page's `entities`.
    pub fn index_of(&self, entity: Entity) -> Option<usize> {
        self.indexes.get(&entity).copied()
    }

    /// Call it for each event of a step, before [`sample`](Self::sample).
    pub fn observe(&mut self, event: &Event, record: &Record, view: &View, narrator: &Narrator) {
        let time = millis(self.page_time(event.time));
        if let (EventKind::Spawned { template, .. }, Some(entity)) = (&event.kind, event.actor) {
            self.add(
                time,
                entity,
                record.actor().unwrap_or_default(),
                *template,
                view,
            );
        }
        let actor = event
            .actor
            .and_then(|entity| self.meet(entity, view, narrator));
        self.causes.observe(time, event, record, actor);
        let Some(actor) = actor else { return };

        self.histories[actor].observe(time, event, record, view.scene().up(), &mut self.pool);
        if let EventKind::Hit(hit) = &event.kind {
            let attacker = hit
                .attacker
                .and_then(|entity| self.meet(entity, view, narrator));
            self.causes.add_hit(
                actor,
                attacker,
                self.pool.add(breakdown(hit, &self.content)),
            );
        } else if let Some(about) = notices::describe(&event.kind, record, narrator, &self.content)
        {
            self.causes
                .add_notice(&event.kind, actor, self.pool.add(about));
        }
    }

    fn add(
        &mut self,
        time: i64,
        entity: Entity,
        name: &str,
        template: TemplateId,
        view: &View,
    ) -> usize {
        let history = EntityHistory::new(
            time,
            entity,
            name,
            template,
            view,
            &self.content,
            &mut self.pool,
        );
        let index = self.histories.len();
        self.histories.push(history);
        self.indexes.insert(entity, index);
        index
    }

    /// An entity's history, which begins here if its spawning was not seen.
    fn meet(&mut self, entity: Entity, view: &View, narrator: &Narrator) -> Option<usize> {
        if let Some(index) = self.index_of(entity) {
            return Some(index);
        }
        let now = self.now();
        let index = self.add(
            now,
            entity,
            narrator.name_of(entity),
            view.template(entity)?,
            view,
        );
        self.histories[index].suspend(now, &mut self.pool);
        Some(index)
    }

    /// Keeps those that have appeared since the last sample.
    pub fn keep_shapes(&mut self, shapes: &[DebugShape], up: Up) {
        for shape in shapes {
            if shape.from >= self.clock {
                self.shapes
                    .add(millis(self.page_time(shape.from)), shape, up);
            }
        }
    }

    /// Says that a restore set the fight's clock back. It sends no events, so the next sample reads
    /// again what exists and what is running.
    pub fn rewind(&mut self, from: Time, to: Time) {
        let page = self.page_time(from);
        for history in &mut self.histories {
            history.suspend(millis(page), &mut self.pool);
        }
        self.causes.forget_hindrances();
        self.stretches.push(Stretch {
            page,
            fight: to,
            events: self.causes.count(),
        });
        self.clock = to;
    }

    /// Reads what sends no events, after a step.
    pub fn sample(&mut self, view: &View, narrator: &Narrator) {
        let now = millis(self.page_time(view.now()));
        let mut present = Vec::new();
        for entity in view.entities() {
            if let Some(index) = self.meet(entity, view, narrator) {
                self.histories[index].sample(now, entity, view, &self.content, &mut self.pool);
                present.push(index);
                #[cfg(feature = "level")]
                if let Some(floors) = &mut self.floors {
                    floors.sample(now, index, entity, view);
                }
            }
        }
        // Its last event may have been dropped, or a load may have replaced it.
        present.sort_unstable();
        for index in &self.present {
            if present.binary_search(index).is_err() {
                self.histories[*index].leave(now);
            }
        }
        self.present = present;
        self.clock = view.now();
    }

    pub fn add_problem(&mut self, problem: Problem) {
        if let Some(event) = problem.event {
            self.causes.keep(event);
        }
        self.problems.push(problem);
    }

    pub fn problem_count(&self) -> usize {
        self.problems.len()
    }

    pub fn event_count(&self) -> usize {
        self.causes.count()
    }

    /// How many entities it has seen, which is what [`bytes`](Self::bytes) takes time for.
    pub fn entity_count(&self) -> usize {
        self.histories.len()
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        let histories: usize = self.histories.iter().map(EntityHistory::bytes).sum();
        let lists = memory::of_vec(&self.histories)
            + memory::of_map(&self.indexes)
            + memory::of_vec(&self.stretches);
        #[cfg(feature = "level")]
        let lists = lists + self.floors.as_ref().map_or(0, Floors::bytes);
        histories + lists + self.pool.bytes() + self.causes.bytes() + self.shapes.bytes()
    }

    /// The data of [`Page::REPLAY`](super::page::Page::REPLAY). `step` is the length of a step.
    pub fn into_json(
        mut self,
        title: &str,
        step: Time,
        ground: Ground,
        mut notes: Vec<String>,
    ) -> Value {
        let end = self.now();
        #[cfg(feature = "level")]
        let level = self
            .floors
            .take()
            .map(|floors| floors.into_json(&mut notes));
        #[cfg(not(feature = "level"))]
        let level = Value::Null;
        let content = &self.content;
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
        let shapes = self.shapes.into_flat(&mut self.pool, &mut notes);

        let chains = self.causes.flat(&mut self.pool);
        let failures = self.problems.iter().map(|problem| {
            let place = problem.event.and_then(|event| self.causes.place_of(event));
            json!({
                "time": place.map_or(problem.time.min(end), |(time, _)| time),
                "event": problem.event.and_then(|event| chains.indexes.get(event)),
                "actor": place.and_then(|(_, actor)| actor),
                "subject": problem.subject,
                "message": problem.message,
            })
        });
        let stretches = self.stretches.iter().map(|stretch| {
            json!([
                millis(stretch.page),
                millis(stretch.fight),
                chains.indexes[stretch.events]
            ])
        });
        json!({
            "title": title,
            "case": null,
            "seed": null,
            "winner": null,
            "is_draw": false,
            "end": end,
            "step": step.as_secs() * 1000.0,
            "stretches": stretches.collect::<Value>(),
            "teams": content.ids::<TeamId>().map(|team| content.name(team)).collect::<Value>(),
            "vital": content.vital().map(|vital| content.name(vital)),
            "bounds": ground.bounds,
            "obstacles": ground.obstacles,
            "level": level,
            "entities": histories,
            "events": chains.events,
            "hits": chains.hits,
            "notices": chains.notices,
            "shapes": shapes,
            "failures": failures.collect::<Value>(),
            "notes": notes,
            "pool": self.pool.into_values(),
        })
    }
}
