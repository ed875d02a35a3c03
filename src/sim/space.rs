//! Asks the scene, and makes its answers sane and independent of their order.

use glam::Vec3;

use super::Reader;
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::scene::{Channels, Pose, SceneHit, Shape, is_sane};
use crate::base::target_data::{Found, Target};
use crate::content::Attitude;
use crate::state::{Aim, Goal};

/// A scene's hit, on an actor or else on a wall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub actor: Option<ObjectId>,
    pub distance: f32,
    pub point: Vec3,
    pub normal: Vec3,
    pub tags: [Option<TagId>; 2],
}

impl From<Contact> for Found {
    fn from(
        Contact {
            actor,
            distance,
            point,
            normal,
            tags,
        }: Contact,
    ) -> Self {
        Target::Hit {
            actor,
            point,
            normal,
            distance,
            tags,
        }
    }
}

/// How near a line's end a wall may be without blocking it, as a share of its length.
const GRAZE: f32 = 1e-4;

impl Reader<'_> {
    #[inline]
    pub fn pose(&self, id: ObjectId) -> Option<Pose> {
        if !self.state.is_actor(id) {
            return self.state.objects.get(id)?.pose;
        }
        self.scene
            .pose(self.world, self.state.entity_of(id)?)
            .filter(Pose::is_sane)
    }

    #[inline]
    pub fn position(&self, object: ObjectId) -> Option<Vec3> {
        self.pose(object).map(|pose| pose.position)
    }

    #[inline]
    pub fn note_searched(&self, candidates: usize) {
        self.cells
            .searched
            .set(self.cells.searched.get().saturating_add(candidates));
    }

    /// Where a target is: the point of a hit or a location, or an actor's position.
    pub fn place_of(&self, target: Found) -> Option<Vec3> {
        target.point().or_else(|| self.position(target.actor()?))
    }

    #[inline]
    pub fn goal_point(&self, goal: Goal) -> Option<Vec3> {
        match goal {
            Goal::Point(point) => Some(point),
            Goal::Object(object) => self.state.present(object).and(self.position(object)),
        }
    }

    pub fn radius(&self, object: ObjectId) -> f32 {
        let Some(object) = self.state.objects.get(object) else {
            return 0.0;
        };
        let def = &self.defs.templates[object.template];
        let body = def.actor().map(|actor| actor.radius);
        body.or(def.projectile().map(|projectile| projectile.radius))
            .unwrap_or(0.0)
    }

    /// The distance between two bodies' surfaces.
    pub fn gap(&self, first: ObjectId, second: ObjectId) -> Option<f64> {
        let centers = self.position(first)?.distance(self.position(second)?);
        Some(f64::from(centers - self.radius(first) - self.radius(second)).max(0.0))
    }

    /// Where it aims. With no aim, that is one unit ahead.
    pub fn aim_point(&self, id: ObjectId) -> Option<Vec3> {
        let aimed = match self.state.objects.get(id)?.controls.aim {
            Aim::Ahead => None,
            Aim::Point(point) => Some(point),
            Aim::Object(object) => self.position(object),
        };
        aimed.or_else(|| self.pose(id).map(|pose| pose.position + pose.facing))
    }

    pub fn nearest_point(&self, object: ObjectId, point: Vec3) -> Option<Vec3> {
        let nearest = self
            .scene
            .nearest_point(self.world, self.state.entity_of(object)?, point);
        nearest.filter(|&nearest| is_sane(nearest))
    }

    pub fn project(&self, point: Vec3, reach: f32) -> Option<Vec3> {
        self.scene
            .project(self.world, point, reach)
            .filter(|&point| is_sane(point))
    }

    /// Appends the living actors that touch a shape, oldest first, each once. `out` must be empty.
    pub fn overlap(&self, shape: Shape, pose: Pose, channels: Channels, out: &mut Vec<ObjectId>) {
        let mut entities = self.cells.entities.take();
        self.scene
            .overlap(self.world, shape, pose, channels, &mut entities);
        let objects = entities
            .iter()
            .filter_map(|&entity| self.state.id_of(entity));
        out.extend(objects.filter(|&object| self.is_living_actor(object)));
        self.note_searched(entities.len() / 2);
        self.cells.entities.give(entities);
        out.sort_unstable();
        out.dedup();
    }

    #[inline]
    pub fn is_living_actor(&self, object: ObjectId) -> bool {
        self.state.is_alive(object) && self.state.is_actor(object)
    }

    /// Appends what a sphere touches, nearest first. An actor may be there more than once, for
    /// each of its colliders. `out` must be empty.
    pub fn sweep(
        &self,
        from: Vec3,
        to: Vec3,
        radius: f32,
        channels: Channels,
        out: &mut Vec<Contact>,
    ) {
        if !is_sane(from) || !is_sane(to) {
            return;
        }
        let mut hits = self.cells.scene_hits.take();
        if radius > 0.0 {
            self.scene
                .sweep(self.world, from, to, radius, channels, &mut hits);
        } else {
            self.scene.ray(self.world, from, to, channels, &mut hits);
        }
        if !hits.is_empty() {
            let length = from.distance(to);
            out.extend(hits.iter().filter_map(|hit| self.contact(hit, length)));
            // Every field takes part, so that the scene's own order decides nothing.
            let rest = |it: &Contact| {
                (
                    it.actor,
                    it.tags,
                    it.point.to_array().map(f32::to_bits),
                    it.normal.to_array().map(f32::to_bits),
                )
            };
            out.sort_unstable_by(|a, b| {
                a.distance
                    .total_cmp(&b.distance)
                    .then_with(|| rest(a).cmp(&rest(b)))
            });
        }
        self.note_searched(hits.len());
        self.cells.scene_hits.give(hits);
    }

    fn contact(&self, hit: &SceneHit, length: f32) -> Option<Contact> {
        let actor = hit.entity.and_then(|entity| self.state.id_of(entity));
        let is_sane = is_sane(hit.point) && is_sane(hit.normal) && hit.distance.is_finite();
        (is_sane && actor.is_none_or(|actor| self.is_living_actor(actor))).then(|| Contact {
            actor,
            distance: if hit.distance > 0.0 {
                hit.distance.min(length)
            } else {
                0.0
            },
            point: hit.point,
            normal: hit.normal.normalize_or_zero(),
            tags: hit
                .tags
                .map(|tag| tag.filter(|&tag| self.defs.tags.contains(tag))),
        })
    }

    /// Whether no wall on `channels` lies between two points.
    pub fn is_clear(&self, from: Vec3, to: Vec3, channels: Channels) -> bool {
        !self.is_blocked(from, to, channels, |contact| contact.actor.is_none())
    }

    pub fn is_blocked(
        &self,
        from: Vec3,
        to: Vec3,
        channels: Channels,
        blocks: impl Fn(&Contact) -> bool,
    ) -> bool {
        let mut contacts = self.cells.contacts.take();
        self.sweep(from, to, 0.0, channels, &mut contacts);
        let is_blocked = !contacts.is_empty() && {
            let reach = from.distance(to) * (1.0 - GRAZE);
            contacts
                .iter()
                .any(|contact| contact.distance < reach && blocks(contact))
        };
        self.cells.contacts.give(contacts);
        is_blocked
    }

    /// How `object` regards `other`. Everyone is friendly to itself, and to what it owns.
    #[inline]
    pub fn attitude(&self, object: ObjectId, other: ObjectId) -> Attitude {
        let (Some(first), Some(second)) = (self.state.header(object), self.state.header(other))
        else {
            return Attitude::Neutral;
        };
        let owns = |owner, owned| {
            self.state
                .objects
                .get(owned)
                .is_some_and(|it| it.owner == Some(owner))
        };
        match (first.team, second.team) {
            _ if object == other => Attitude::Friendly,
            (Some(team), Some(theirs)) => {
                let usual = if team == theirs {
                    Attitude::Friendly
                } else {
                    Attitude::Hostile
                };
                let exception = self.defs.teams[team]
                    .exceptions
                    .iter()
                    .find(|entry| entry.0 == theirs);
                exception.map_or(usual, |entry| entry.1)
            }
            _ if owns(object, other) || owns(other, object) => Attitude::Friendly,
            _ => Attitude::Neutral,
        }
    }
}
