//! The stock generators. Parameters that make no sense give no items.

use glam::Vec3;
use smallvec::SmallVec;

use super::Survey;
use crate::base::events::{DebugColor, Figure};
use crate::base::limits;
use crate::base::scene::{Channels, MAX_EXTENT, Pose, Shape, is_sane};
use crate::base::target_data::{Found, Target};
use crate::content::expr::Expr;
use crate::content::{Attitudes, GeneratorDef, RingsDef, Spread, grid_reach};
use crate::drivers::ai::{GeneratorHook, ItemSink, senses};
use crate::state::Item;

/// Lets a spoke that is exactly on the edge of an arc count as inside it, in degrees.
const EDGE: f64 = 1e-6;

pub(super) type Outline = (Figure, Option<DebugColor>);

/// What a generator has made so far.
pub(super) struct Harvest<'a> {
    items: &'a mut Vec<Item>,
    /// Only while debugging.
    figures: Option<&'a mut SmallVec<[Outline; 4]>>,
    /// How many items have been considered, kept or not.
    considered: f64,
}

impl<'a> Harvest<'a> {
    pub fn new(items: &'a mut Vec<Item>, figures: Option<&'a mut SmallVec<[Outline; 4]>>) -> Self {
        Self {
            items,
            figures,
            considered: 0.0,
        }
    }

    /// Whether `count` more items are within the limit.
    fn admits(&mut self, count: f64) -> bool {
        self.considered += count;
        self.work().is_some()
    }

    /// How many items have been considered, or `None` if that is past the limit.
    pub fn work(&self) -> Option<usize> {
        (self.considered <= limits::QUERY_ITEMS as f64).then_some(self.considered as usize)
    }

    fn push(&mut self, target: Found, position: Option<Vec3>) {
        self.items.push(Item {
            target,
            position,
            number: self.items.len() as u32,
            score: 0.0,
        });
    }

    fn push_point(&mut self, center: Vec3, point: Option<Vec3>) {
        if let Some(end) = point.filter(|&point| is_sane(point)) {
            self.push(Target::Location { start: center, end }, Some(end));
        }
    }

    fn show(&mut self, figure: Figure, color: Option<DebugColor>) {
        if let Some(figures) = self
            .figures
            .as_mut()
            .filter(|figures| figures.len() < limits::DEBUG_SHAPES)
        {
            figures.push((figure, color));
        }
    }

    fn show_circles(&mut self, center: Vec3, radii: &[f64]) {
        for &radius in radii {
            self.show(
                Figure::Sphere {
                    center,
                    radius: radius as f32,
                },
                Some(DebugColor::Blue),
            );
        }
    }
}

/// Takes a registered generator's items.
struct Intake<'s, 'h> {
    survey: &'s Survey<'s>,
    harvest: &'s mut Harvest<'h>,
    reach: Option<f32>,
}

impl ItemSink for Intake<'_, '_> {
    fn add(&mut self, item: Found) {
        if self.harvest.admits(1.0) {
            self.survey.add(item, self.reach, self.harvest);
        }
    }

    fn draw(&mut self, figure: Figure, color: DebugColor) {
        self.harvest.show(figure, Some(color));
    }
}

impl Survey<'_> {
    pub(super) fn generate(&self, harvest: &mut Harvest<'_>) {
        let eval = &self.eval;
        let reach = self.def.project.as_ref().map(|reach| eval.length(reach));
        match &self.def.generator {
            GeneratorDef::Centers if harvest.admits(self.centers.len() as f64) => {
                self.centers
                    .targets()
                    .for_each(|center| self.add(center, reach, harvest));
            }
            GeneratorDef::Centers => {}
            GeneratorDef::Rings(rings) => {
                self.rings(rings, reach, harvest);
            }
            GeneratorDef::RandomDonut {
                inner,
                outer,
                points,
                by_area,
            } => {
                if let Some((radii, center)) = self.radii(inner, outer).zip(self.center()) {
                    self.random_donut(
                        center,
                        radii,
                        (eval.count(points), eval.holds(by_area)),
                        reach,
                        harvest,
                    );
                }
            }
            GeneratorDef::Grid { radius, spacing } => {
                self.grid(eval.length(radius), eval.length(spacing), reach, harvest)
            }
            GeneratorDef::Actors {
                radius,
                teams,
                includes_self,
            } => {
                self.actors(eval.length(radius), *teams, *includes_self, harvest);
            }
            GeneratorDef::Perceived { teams, unseen } => self.perceived(*teams, *unseen, harvest),
            GeneratorDef::Custom(call) => {
                let Some(hook) = eval.reader.defs.registry.code::<GeneratorHook>(call.index) else {
                    return;
                };
                let arguments = eval.values(&call.arguments);
                for center in self.center_points() {
                    hook(
                        eval,
                        call.index,
                        &arguments,
                        center,
                        &mut Intake {
                            survey: self,
                            harvest,
                            reach,
                        },
                    );
                }
            }
        }
    }

    fn center_points(&self) -> impl Iterator<Item = Vec3> + '_ {
        self.centers
            .targets()
            .filter_map(|center| self.eval.reader.place_of(center))
    }

    fn add(&self, item: Found, reach: Option<f32>, harvest: &mut Harvest<'_>) {
        match item {
            Target::Location { start, end } => {
                harvest.push_point(start, self.projected(end, reach))
            }
            _ => harvest.push(item, self.eval.reader.place_of(item)),
        }
    }

    fn projected(&self, point: Vec3, reach: Option<f32>) -> Option<Vec3> {
        let point = is_sane(point).then_some(point)?;
        reach.map_or(Some(point), |reach| self.eval.reader.project(point, reach))
    }

    fn radii(&self, inner: &Expr, outer: &Expr) -> Option<(f64, f64)> {
        let (inner, outer) = (self.eval.number(inner)?, self.eval.number(outer)?);
        ((0.0..=outer).contains(&inner) && outer > 0.0 && outer <= f64::from(MAX_EXTENT))
            .then_some((inner, outer))
    }

    fn rings(&self, def: &RingsDef, reach: Option<f32>, harvest: &mut Harvest<'_>) -> Option<()> {
        let (eval, up) = (&self.eval, self.eval.reader.up);
        let (rings, points, is_spiral) = (
            eval.count(&def.rings),
            eval.count(&def.points),
            eval.holds(&def.spiral),
        );
        let (inner, outer) =
            self.radii(def.inner.as_ref().unwrap_or(&Expr::Number(0.0)), &def.outer)?;
        let inner = if def.inner.is_some() {
            inner
        } else {
            outer / f64::from(rings.max(1))
        };
        let half_angle = match &def.spread {
            Spread::Whole => 180.0,
            Spread::Arc(half_angle) | Spread::Fan(half_angle) => {
                eval.number(half_angle).filter(|&it| it >= 0.0)?.min(180.0)
            }
        };
        let forward = match (&def.direction, &def.spread) {
            (Some(direction), _) => up.level(eval.point(direction)?).try_normalize()?,
            (None, Spread::Whole) => Vec3::X,
            (None, _) => self.facing(&self.centers),
        };
        let between_spokes = 360.0 / f64::from(points);
        let angle_of = |ring: u32, spoke: u32| match def.spread {
            Spread::Fan(_) if points == 1 => 0.0,
            Spread::Fan(_) => half_angle * (2.0 * f64::from(spoke) / f64::from(points - 1) - 1.0),
            _ if is_spiral => {
                between_spokes * (f64::from(spoke) + f64::from(ring) / f64::from(rings))
            }
            _ => between_spokes * f64::from(spoke),
        };
        for center in self.center_points() {
            harvest
                .admits(f64::from(rings) * f64::from(points))
                .then_some(())?;
            harvest.show_circles(center, &[inner, outer][usize::from(def.inner.is_none())..]);
            for index in 0..rings * points {
                let (ring, spoke) = if is_spiral {
                    (index / points, index % points)
                } else {
                    (index % rings, index / rings)
                };
                let angle = angle_of(ring, spoke);
                if angle.abs().min(360.0 - angle) <= half_angle + EDGE {
                    let radius =
                        inner + (outer - inner) * f64::from(ring) / f64::from((rings - 1).max(1));
                    let point = center + up.turn(forward, angle as f32) * radius as f32;
                    harvest.push_point(center, self.projected(point, reach));
                }
            }
        }
        Some(())
    }

    fn random_donut(
        &self,
        center: Vec3,
        (inner, outer): (f64, f64),
        (points, by_area): (u32, bool),
        reach: Option<f32>,
        harvest: &mut Harvest<'_>,
    ) {
        if points == 0 || !harvest.admits(points.into()) {
            return;
        }
        let reader = self.eval.reader;
        harvest.show_circles(center, &[inner, outer]);
        for _ in 0..points {
            let (direction, share) = (
                reader.up.direction((360.0 * reader.cells.random()) as f32),
                reader.cells.random(),
            );
            let radius = match by_area {
                true => (inner * inner + (outer * outer - inner * inner) * share).sqrt(),
                false => inner + (outer - inner) * share,
            };
            let drawn = center + direction * radius as f32;
            let is_outside =
                |&point: &Vec3| reader.up.level(point - center).length() >= inner as f32;
            // With no width to the ring, rounding alone would drop half of its points.
            let is_kept = |point: &Vec3| is_outside(point) || inner == outer && *point == drawn;
            harvest.push_point(
                center,
                self.projected(drawn, reach.or(Some(outer as f32)))
                    .filter(is_kept),
            );
        }
    }

    fn grid(&self, radius: f32, spacing: f32, reach: Option<f32>, harvest: &mut Harvest<'_>) {
        if spacing <= 0.0 {
            return;
        }
        let each_way = grid_reach(radius.into(), spacing.into());
        for center in self.center_points() {
            if !harvest.admits((2.0 * each_way + 1.0) * (2.0 * each_way + 1.0)) {
                return;
            }
            let (length, width, height) = (2.0 * radius, 2.0 * radius, 0.0);
            harvest.show(
                Figure::Box {
                    center,
                    direction: Vec3::X,
                    length,
                    width,
                    height,
                },
                Some(DebugColor::Blue),
            );
            let offsets =
                || (-(each_way as i32)..=each_way as i32).map(|step| step as f32 * spacing);
            for ground in offsets().flat_map(|y| offsets().map(move |x| [x, y])) {
                harvest.push_point(
                    center,
                    self.projected(center + self.eval.reader.up.point(ground, 0.0), reach),
                );
            }
        }
    }

    fn actors(
        &self,
        radius: f32,
        teams: Attitudes,
        includes_self: bool,
        harvest: &mut Harvest<'_>,
    ) {
        let (reader, me) = (self.eval.reader, self.eval.me);
        let (mut all, mut near) = (reader.cells.objects.take(), reader.cells.objects.take());
        for center in self.center_points() {
            harvest.show(Figure::Sphere { center, radius }, None);
            near.clear();
            reader.overlap(
                Shape::Sphere { radius },
                Pose::at(center),
                Channels::ACTORS,
                &mut near,
            );
            near.retain(|&object| match me {
                Some(me) if me == object => includes_self,
                Some(me) => teams.allows(reader.attitude(me, object)),
                None => true,
            });
            near.retain(|&object| {
                reader
                    .position(object)
                    .is_some_and(|at| at.distance(center) <= radius)
            });
            if !harvest.admits(near.len() as f64) {
                break;
            }
            all.extend_from_slice(&near);
        }
        all.sort_unstable();
        all.dedup();
        all.iter()
            .for_each(|&object| harvest.push(Target::Actor(object), reader.position(object)));
        reader.cells.objects.give(all);
        reader.cells.objects.give(near);
    }

    /// Someone out of sight is where they were last sensed.
    fn perceived(&self, teams: Attitudes, unseen: bool, harvest: &mut Harvest<'_>) {
        let (reader, Some(me)) = (self.eval.reader, self.centers.object()) else {
            return;
        };
        for known in senses::known_to(reader, me)
            .filter(|known| teams.allows(reader.attitude(me, known.object)))
        {
            match known.position {
                _ if known.is_seen => {
                    harvest.push(Target::Actor(known.object), reader.position(known.object))
                }
                Some(at) if unseen => harvest.push(
                    Target::hit(Some(known.object), 0.0, at, Vec3::ZERO),
                    Some(at),
                ),
                None if unseen => harvest.push(Target::Actor(known.object), None),
                _ => {}
            }
        }
    }
}
