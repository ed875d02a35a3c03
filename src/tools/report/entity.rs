//! What one actor, projectile or zone did during the fight.

use std::collections::BTreeMap;

use crate::tools::log::Record;
use crate::{AttributeId, Content, Event, EventKind, TeamId, TemplateId, Up, View};
use hecs::Entity;
use serde_json::{Value, json};

use super::figure::{Drawing, hundredths};
use super::memory;
use super::pool::Pool;
use super::spans::Spans;
use super::track::{Path, Series};

#[derive(Clone)]
pub struct EntityHistory {
    /// Its index in the pool: a `kind`, a `name`, a `team` and a `radius`.
    appearance: i64,
    is_actor: bool,
    from: i64,
    to: Option<i64>,
    /// Since when its state is not known from events, until a sample reads it.
    suspended: Option<i64>,
    path: Path,
    /// A zone's area, or an actor's reticle.
    areas: Series<i64>,
    /// A charm can change it.
    team: Series<Option<TeamId>>,
    tree: Series<i64>,
    /// The names that `tree` last took, to see a change cheaply.
    running_path: Vec<String>,
    attributes: BTreeMap<AttributeId, Series<f64>>,
    /// The vital attribute's upper bound, or the most that it has been.
    full_health: Series<f64>,
    spans: Spans,
}

impl EntityHistory {
    /// `name` is for actors. The rest go unnamed, so that a thousand arrows share one appearance.
    pub fn new(
        from: i64,
        entity: Entity,
        name: &str,
        template: TemplateId,
        view: &View,
        content: &Content,
        pool: &mut Pool,
    ) -> Self {
        let is_actor = content.is_actor(template);
        let kind = match view.area(entity) {
            _ if is_actor => "actor",
            Some(_) => "zone",
            None => "projectile",
        };
        let team = view.team(entity).or_else(|| view.team(view.owner(entity)?));
        let radius = view.radius(entity).unwrap_or_default();
        let appearance = pool.add(json!({
            "kind": kind,
            "name": if is_actor { name } else { content.name(template) },
            "team": team.map(|team| content.name(team)),
            "radius": hundredths(radius),
        }));
        Self {
            appearance,
            is_actor,
            from,
            to: None,
            suspended: None,
            path: Path::new(radius),
            areas: Series::default(),
            team: Series::default(),
            tree: Series::default(),
            running_path: Vec::new(),
            attributes: BTreeMap::new(),
            full_health: Series::default(),
            spans: Spans::default(),
        }
    }

    pub fn observe(&mut self, time: i64, event: &Event, record: &Record, up: Up, pool: &mut Pool) {
        self.spans.observe(time, event, record, pool);
        match event.kind {
            EventKind::Spawned { position: at, .. } | EventKind::Impact { point: at, .. }
                if !self.is_actor =>
            {
                self.path.add(time, up.ground(at), None);
            }
            // One that is suspended has a provisional end, which this replaces.
            EventKind::Despawned { .. } => self.to = Some(time),
            EventKind::AttributeChanged {
                attribute,
                from,
                to,
                ..
            } => {
                let series = self.attributes.entry(attribute).or_default();
                if series.last().is_none() {
                    series.set(self.from, from);
                }
                series.set(time, to);
            }
            _ => {}
        }
    }

    pub fn leave(&mut self, time: i64) {
        self.to.get_or_insert(time);
    }

    /// Ends it here, unless the next sample finds it in the fight.
    pub fn suspend(&mut self, time: i64, pool: &mut Pool) {
        let gone = *self.to.get_or_insert(time);
        self.spans.close_all(gone, pool);
        self.suspended = Some(time);
    }

    /// Reads what sends no events, after a step.
    pub fn sample(
        &mut self,
        now: i64,
        entity: Entity,
        view: &View,
        content: &Content,
        pool: &mut Pool,
    ) {
        if let Some(since) = self.suspended.take() {
            self.to = None;
            if self.is_actor {
                self.spans.resume(since, entity, view, content);
            }
        }
        let up = view.scene().up();
        if let Some(pose) = view.pose(entity) {
            self.path
                .add(now, up.ground(pose.position), Some(up.angle(pose.facing)));
            let area = view.area(entity).or_else(|| view.reticle(entity)?.figure);
            let area = area.map(|figure| Drawing::of_shape(figure, up));
            if area.is_some() || self.areas.last().is_some() {
                self.areas
                    .set(now, pool.add(area.map(|area| area.relative_to(pose, up))));
            }
        }
        if !self.is_actor {
            return;
        }
        self.team.set(now, view.team(entity));
        if let Some(tags) = view.tags(entity) {
            self.spans.follow_tags(now, tags, content, pool);
        }
        if !view.tree_path(entity).eq(&self.running_path) {
            self.running_path = view.tree_path(entity).map(str::to_owned).collect();
            self.tree.set(now, pool.add(self.running_path.clone()));
        }
        for attribute in content.ids::<AttributeId>() {
            if let Some(value) = view.attribute(entity, attribute) {
                let series = self.attributes.entry(attribute).or_default();
                series.set(series.last().map_or(self.from, |_| now), value);
            }
        }
        if let Some(vital) = content
            .vital()
            .and_then(|vital| view.attribute_info(entity, vital))
        {
            let most = self
                .full_health
                .last()
                .map_or(vital.current, |most| most.max(vital.current));
            self.full_health.set(now, vital.max.unwrap_or(most));
        }
    }

    /// About how much memory it holds, apart from its own size.
    pub fn bytes(&self) -> usize {
        let charts: usize = self.attributes.values().map(Series::bytes).sum();
        let chart_list = memory::of_tree::<(AttributeId, Series<f64>)>(self.attributes.len());
        let series =
            self.areas.bytes() + self.team.bytes() + self.tree.bytes() + self.full_health.bytes();
        charts + chart_list + series + self.path.bytes() + self.spans.bytes()
    }

    /// How many points each of its charts has.
    pub fn chart_sizes(&self) -> impl Iterator<Item = usize> {
        self.attributes.values().map(Series::len)
    }

    pub fn into_json(self, chart_points: usize, content: &Content, pool: &mut Pool) -> Value {
        let mut entry = json!({ "appearance": self.appearance, "from": self.from, "to": self.to, "path": self.path.flat() });
        if self.areas.last().is_some() {
            entry["areas"] = self.areas.flat().into();
        }
        if self.is_actor {
            let charts = self.attributes.iter().map(|(&attribute, series)| {
                json!([pool.add(content.name(attribute)), series.flat(chart_points)])
            });
            entry["attributes"] = charts.collect();
            entry["full_health"] = self.full_health.flat(chart_points).into();
            entry["teams"] = self
                .team
                .flat_by(|team| pool.add(team.map(|team| content.name(team))))
                .into();
            entry["tree"] = self.tree.flat().into();
            entry["spans"] = self.spans.into_flat(self.to, pool).into();
        }
        entry
    }
}
