//! The stock generators. Parameters that make no sense give no items.
//!
//! An expression may roll dice, so the order in which they are worked out is part of the result.

use glam::Vec3;

use super::QueryRun;
use super::items::ItemList;
use crate::base::events::{DebugColor, Figure};
use crate::base::scene::{MAX_EXTENT, is_sane};
use crate::base::target_data::{Found, Target};
use crate::content::expr::Expr;
use crate::content::{Attitudes, CustomCall, GeneratorDef, RingsDef, Spread, grid_reach};
use crate::drivers::ai::nearby::{Search, TeamFilter};
use crate::drivers::ai::{GeneratorHook, ItemSink, senses};

/// Lets a spoke that is exactly on the edge of an arc count as inside it, in degrees.
const EDGE: f64 = 1e-6;

/// The ground between two circles.
#[derive(Clone, Copy)]
struct Donut {
    inner: f64,
    outer: f64,
}

/// A [`RingsDef`] with its expressions worked out.
struct Rings<'d> {
    def: &'d RingsDef,
    donut: Donut,
    rings: u32,
    /// On each ring.
    points: u32,
    is_spiral: bool,
    /// In degrees.
    half_angle: f64,
    forward: Vec3,
}

impl Rings<'_> {
    /// The angle from `forward`, in degrees, and the radius of a point. `None` outside the arc.
    fn point(&self, index: u32) -> Option<(f64, f64)> {
        // A spiral goes ring by ring, and the rest spoke by spoke.
        let [ring, spoke] = if self.is_spiral {
            [index / self.points, index % self.points]
        } else {
            [index % self.rings, index / self.rings]
        }
        .map(f64::from);
        let between_spokes = 360.0 / f64::from(self.points);
        let angle = match self.def.spread {
            Spread::Fan(_) if self.points == 1 => 0.0,
            Spread::Fan(_) => self.half_angle * (2.0 * spoke / f64::from(self.points - 1) - 1.0),
            _ if self.is_spiral => between_spokes * (spoke + ring / f64::from(self.rings)),
            _ => between_spokes * spoke,
        };
        let Donut { inner, outer } = self.donut;
        let radius = inner + (outer - inner) * ring / f64::from((self.rings - 1).max(1));
        let is_in_arc = angle.abs().min(360.0 - angle) <= self.half_angle + EDGE;
        is_in_arc.then_some((angle, radius))
    }
}

/// Runs one query's generator.
struct Generator<'r, 'l> {
    run: &'r QueryRun<'r>,
    list: &'r mut ItemList<'l>,
    /// How far a point may be moved to put it on the navigation mesh. With none it stays where it is.
    project_within: Option<f32>,
}

impl QueryRun<'_> {
    pub(super) fn generate(&self, list: &mut ItemList<'_>) {
        let eval = &self.eval;
        let mut generator = Generator {
            run: self,
            list,
            project_within: self.def.project.as_ref().map(|reach| eval.length(reach)),
        };
        match &self.def.generator {
            GeneratorDef::Centers => self
                .centers
                .targets()
                .for_each(|center| generator.add(center)),
            GeneratorDef::Rings(def) => {
                if let Some(rings) = self.work_out_rings(def) {
                    generator.rings(&rings);
                }
            }
            GeneratorDef::RandomDonut {
                inner,
                outer,
                points,
                by_area,
            } => {
                if let Some((donut, center)) =
                    self.donut(Some(inner), outer).zip(self.first_center())
                {
                    generator.random_donut(center, donut, eval.count(points), eval.holds(by_area));
                }
            }
            GeneratorDef::Grid { radius, spacing } => {
                generator.grid(eval.length(radius), eval.length(spacing))
            }
            GeneratorDef::Actors {
                radius,
                teams,
                includes_self,
            } => {
                generator.actors(eval.length(radius), *teams, *includes_self);
            }
            GeneratorDef::Perceived { teams, unseen } => generator.perceived(*teams, *unseen),
            GeneratorDef::Custom(call) => generator.custom(call),
        }
    }

    /// With no inner radius it has no hole.
    fn donut(&self, inner: Option<&Expr>, outer: &Expr) -> Option<Donut> {
        let inner = inner.map_or(Some(0.0), |inner| self.eval.number(inner))?;
        let outer = self.eval.number(outer)?;
        let is_valid = (0.0..=outer).contains(&inner) && outer > 0.0 && outer <= MAX_EXTENT.into();
        is_valid.then_some(Donut { inner, outer })
    }

    fn work_out_rings<'d>(&self, def: &'d RingsDef) -> Option<Rings<'d>> {
        let eval = &self.eval;
        let rings = eval.count(&def.rings);
        let points = eval.count(&def.points);
        let is_spiral = eval.holds(&def.spiral);
        let mut donut = self.donut(def.inner.as_ref(), &def.outer)?;
        if def.inner.is_none() {
            donut.inner = donut.outer / f64::from(rings.max(1));
        }
        let half_angle = match &def.spread {
            Spread::Whole => 180.0,
            Spread::Arc(half_angle) | Spread::Fan(half_angle) => eval
                .number(half_angle)
                .filter(|&degrees| degrees >= 0.0)?
                .min(180.0),
        };
        let forward = match (&def.direction, &def.spread) {
            (Some(direction), _) => eval
                .reader
                .up
                .level(eval.point(direction)?)
                .try_normalize()?,
            (None, Spread::Whole) => Vec3::X,
            (None, _) => self.facing(&self.centers),
        };
        Some(Rings {
            def,
            donut,
            rings,
            points,
            is_spiral,
            half_angle,
            forward,
        })
    }

    /// The point on the navigation mesh within `reach`, or with no reach the point itself.
    fn project(&self, point: Vec3, reach: Option<f32>) -> Option<Vec3> {
        match reach {
            _ if !is_sane(point) => None,
            Some(reach) => self.eval.reader.project(point, reach),
            None => Some(point),
        }
    }
}

impl ItemSink for Generator<'_, '_> {
    fn add(&mut self, item: Found) {
        if !self.list.reserve(1.0) {
            return;
        }
        match item {
            Target::Location { start, end } => self.push_projected(start, end),
            _ => self.list.push(item, self.run.eval.reader.place_of(item)),
        }
    }

    fn draw(&mut self, figure: Figure, color: DebugColor) {
        self.list.draw(figure, Some(color));
    }
}

impl<'r> Generator<'r, '_> {
    fn centers(&self) -> impl Iterator<Item = Vec3> + use<'r> {
        let run = self.run;
        run.places_of(&run.centers)
    }

    fn push_projected(&mut self, center: Vec3, point: Vec3) {
        let projected = self.run.project(point, self.project_within);
        self.list.push_point(center, projected);
    }

    fn rings(&mut self, rings: &Rings<'_>) {
        let up = self.run.eval.reader.up;
        for center in self.centers() {
            if !self
                .list
                .reserve(f64::from(rings.rings) * f64::from(rings.points))
            {
                return;
            }
            if rings.def.inner.is_some() {
                self.list.draw_circle(center, rings.donut.inner);
            }
            self.list.draw_circle(center, rings.donut.outer);
            let points = (0..rings.rings * rings.points).filter_map(|index| rings.point(index));
            for (angle, radius) in points {
                let offset = up.turn(rings.forward, angle as f32) * radius as f32;
                self.push_projected(center, center + offset);
            }
        }
    }

    fn random_donut(&mut self, center: Vec3, donut: Donut, points: u32, by_area: bool) {
        if points == 0 || !self.list.reserve(points.into()) {
            return;
        }
        let Donut { inner, outer } = donut;
        let reader = self.run.eval.reader;
        // These points always go on the mesh, even if the query does not say how far to look.
        let reach = self.project_within.unwrap_or(outer as f32);
        self.list.draw_circle(center, inner);
        self.list.draw_circle(center, outer);
        for _ in 0..points {
            let direction = reader
                .up
                .direction((360.0 * reader.read_scratch.random()) as f32);
            let fraction = reader.read_scratch.random();
            let radius = if by_area {
                (inner * inner + (outer * outer - inner * inner) * fraction).sqrt()
            } else {
                inner + (outer - inner) * fraction
            };
            let drawn = center + direction * radius as f32;
            let is_kept = |&point: &Vec3| {
                let is_outside_hole = reader.up.level(point - center).length() >= inner as f32;
                // With no width to the ring, rounding alone would drop half of its points.
                is_outside_hole || inner == outer && point == drawn
            };
            let projected = self.run.project(drawn, Some(reach));
            self.list.push_point(center, projected.filter(is_kept));
        }
    }

    fn grid(&mut self, radius: f32, spacing: f32) {
        if spacing <= 0.0 {
            return;
        }
        let up = self.run.eval.reader.up;
        let each_way = grid_reach(radius.into(), spacing.into());
        let side = 2.0 * each_way + 1.0;
        let offsets = || (-(each_way as i32)..=each_way as i32).map(|step| step as f32 * spacing);
        for center in self.centers() {
            if !self.list.reserve(side * side) {
                return;
            }
            let square = Figure::Box {
                center,
                direction: Vec3::X,
                length: 2.0 * radius,
                width: 2.0 * radius,
                height: 0.0,
            };
            self.list.draw(square, Some(DebugColor::Blue));
            for y in offsets() {
                for x in offsets() {
                    self.push_projected(center, center + up.point([x, y], 0.0));
                }
            }
        }
    }

    /// Oldest first. One that is near two centers counts twice toward the limit, and is listed once.
    fn actors(&mut self, radius: f32, teams: Attitudes, includes_self: bool) {
        let reader = &self.run.eval.reader;
        let querier = self.run.eval.me;
        let mut filter = querier.map(|querier| TeamFilter::new(reader.state, querier, teams));
        let mut is_wanted = |actor, team| match &mut filter {
            _ if Some(actor) == querier => includes_self,
            Some(filter) => filter.allows_member(reader, actor, team),
            None => true,
        };
        let mut all = reader.read_scratch.objects.take();
        let mut near = reader.read_scratch.objects.take();
        for center in self.centers() {
            self.list.draw(Figure::Sphere { center, radius }, None);
            let search = Search {
                center,
                radius,
                shortlist: self.run.shortlist.as_deref(),
            };
            search.run(reader, &mut is_wanted, |actor, _, _| near.push(actor));
            if let Some(querier) = querier.filter(|_| reader.defs.bodies.hides_anyone()) {
                near.retain(|&actor| reader.can_target(querier, actor));
            }
            near.sort_unstable();
            near.dedup();
            if !self.list.reserve(near.len() as f64) {
                break;
            }
            all.append(&mut near);
        }
        all.sort_unstable();
        all.dedup();
        for &actor in &all {
            self.list.push(Target::Actor(actor), reader.position(actor));
        }
        reader.read_scratch.objects.give(near);
        reader.read_scratch.objects.give(all);
    }

    /// What the first center knows. Someone out of sight is where they were last sensed.
    fn perceived(&mut self, teams: Attitudes, includes_unseen: bool) {
        let reader = self.run.eval.reader;
        let Some(perceiver) = self.run.centers.object() else {
            return;
        };
        for known in senses::known_to(reader, perceiver) {
            let actor = known.object;
            if !teams.allows(reader.attitude(perceiver, actor)) {
                continue;
            }
            if known.is_seen {
                self.list.push(Target::Actor(actor), reader.position(actor));
            } else if includes_unseen {
                let last_sensed = |at| Target::hit(Some(actor), 0.0, at, Vec3::ZERO);
                let target = known.position.map_or(Target::Actor(actor), last_sensed);
                self.list.push(target, known.position);
            }
        }
    }

    fn custom(&mut self, call: &CustomCall) {
        let eval = &self.run.eval;
        let Some(hook) = eval.reader.defs.registry.code::<GeneratorHook>(call.index) else {
            debug_assert!(false, "loading checked that this is a registered generator");
            return;
        };
        let arguments = eval.values(&call.arguments);
        for center in self.centers() {
            hook(eval, call.index, &arguments, center, self);
        }
    }
}
