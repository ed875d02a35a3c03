//! Asks the scene, and makes its answers sane and independent of their order.

use std::cmp::Ordering;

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
    fn from(contact: Contact) -> Self {
        Target::Hit {
            actor: contact.actor,
            point: contact.point,
            normal: contact.normal,
            distance: contact.distance,
            tags: contact.tags,
        }
    }
}

impl Contact {
    /// Nearest first. Every field takes part, so that the scene's own order decides nothing.
    pub fn order(&self, other: &Self) -> Ordering {
        let tie_breaker = |contact: &Self| {
            let bits = [contact.point, contact.normal].map(|v| v.to_array().map(f32::to_bits));
            (contact.actor, contact.tags, bits)
        };
        let by_distance = self.distance.total_cmp(&other.distance);
        by_distance.then_with(|| tie_breaker(self).cmp(&tie_breaker(other)))
    }
}

/// How near a line's end a wall may be without blocking it, as a fraction of its length.
const GRAZE: f32 = 1e-4;

impl Reader<'_> {
    /// An actor's comes from the scene. Anything else, a ghost too, has its own.
    #[inline]
    pub fn pose(&self, id: ObjectId) -> Option<Pose> {
        let Some(header) = self.state.header(id).filter(|header| header.is_actor()) else {
            return self.state.objects.get(id)?.pose;
        };
        let pose = self.scene.pose(self.world, header.entity)?;
        pose.is_sane().then_some(pose)
    }

    #[inline]
    pub fn position(&self, object: ObjectId) -> Option<Vec3> {
        self.pose(object).map(|pose| pose.position)
    }

    /// Counts a search toward the limit on work, which a reader cannot charge itself.
    #[inline]
    pub fn note_searched(&self, candidates: usize) {
        let searched = &self.read_scratch.searched;
        searched.set(searched.get().saturating_add(candidates));
    }

    /// Where a target is: the point of a hit or a location, or an actor's position.
    pub fn place_of(&self, target: Found) -> Option<Vec3> {
        target.point().or_else(|| self.position(target.actor()?))
    }

    /// `None` once the goal has been despawned.
    #[inline]
    pub fn goal_point(&self, goal: Goal) -> Option<Vec3> {
        match goal {
            Goal::Point(point) => Some(point),
            Goal::Object(object) => self.state.present(object).and(self.position(object)),
        }
    }

    /// Of an actor's body, or of a projectile. A zone has none.
    pub fn radius(&self, id: ObjectId) -> f32 {
        let object = self.state.objects.get(id);
        object.map_or(0.0, |object| {
            self.defs.templates[object.template].radius(&object.variables)
        })
    }

    /// How far from its center it may reach. It is generous, since a game's colliders need not be
    /// the template's capsule.
    pub fn bounding_radius(&self, id: ObjectId) -> f32 {
        let Some(object) = self.state.objects.get(id) else {
            return 0.0;
        };
        let def = &self.defs.templates[object.template];
        let height = def.actor().map_or(0.0, |actor| actor.height);
        height.max(2.0 * def.radius(&object.variables))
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
            Aim::Direction(offset) => self.position(id).map(|position| position + offset),
        };
        aimed.or_else(|| self.pose(id).map(|pose| pose.position + pose.facing))
    }

    /// The point of an actor's body that is nearest to `point`.
    pub fn nearest_point(&self, actor: ObjectId, point: Vec3) -> Option<Vec3> {
        let entity = self.state.entity_of(actor)?;
        let nearest = self.scene.nearest_point(self.world, entity, point);
        nearest.filter(|&nearest| is_sane(nearest))
    }

    /// The nearest place, within `reach` of `point`, where an actor can stand.
    pub fn project(&self, point: Vec3, reach: f32) -> Option<Vec3> {
        let projected = self.scene.project(self.world, point, reach);
        projected.filter(|&point| is_sane(point))
    }

    /// The floor under a point, or at most `above` over it. `None` over a pit, and in a flat scene.
    pub fn floor_at(&self, point: Vec3, above: f32) -> Option<Vec3> {
        // A point that is on a floor may be a rounding under it.
        let rounding = 1e-5 * (10.0 + point.abs().max_element());
        let from = point + self.up.axis() * (above + rounding);
        let floor = (self.scene.has_floors() && is_sane(from)).then(|| {
            self.scene
                .floor_under(self.world, from, crate::base::scene::MAX_EXTENT)
        });
        floor.flatten().filter(|&floor| is_sane(floor))
    }

    /// Appends the living actors that touch a shape, oldest first, each once. `out` must be empty.
    pub fn overlap(&self, shape: Shape, pose: Pose, channels: Channels, out: &mut Vec<ObjectId>) {
        let mut entities = self.read_scratch.entities.take();
        self.scene
            .overlap(self.world, shape, pose, channels, &mut entities);
        let objects = entities
            .iter()
            .filter_map(|&entity| self.state.id_of(entity));
        out.extend(objects.filter(|&object| self.is_living_actor(object)));
        self.note_searched(entities.len() / 2);
        self.read_scratch.entities.give(entities);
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
        let mut hits = self.read_scratch.scene_hits.take();
        if radius > 0.0 {
            self.scene
                .sweep(self.world, from, to, radius, channels, &mut hits);
        } else {
            self.scene.ray(self.world, from, to, channels, &mut hits);
        }
        if !hits.is_empty() {
            let length = from.distance(to);
            out.extend(hits.iter().filter_map(|hit| self.contact(hit, length)));
            out.sort_unstable_by(Contact::order);
        }
        self.note_searched(hits.len());
        self.read_scratch.scene_hits.give(hits);
    }

    /// `None` for a hit that is not finite, or is on a corpse or a ghost.
    fn contact(&self, hit: &SceneHit, length: f32) -> Option<Contact> {
        let actor = hit.entity.and_then(|entity| self.state.id_of(entity));
        let is_finite = is_sane(hit.point) && is_sane(hit.normal) && hit.distance.is_finite();
        if !is_finite || actor.is_some_and(|actor| !self.is_living_actor(actor)) {
            return None;
        }
        let is_known = |tag: &TagId| self.defs.tags.contains(*tag);
        Some(Contact {
            actor,
            // Not `clamp`, which would keep the sign of a negative zero.
            distance: if hit.distance > 0.0 {
                hit.distance.min(length)
            } else {
                0.0
            },
            point: hit.point,
            normal: hit.normal.normalize_or_zero(),
            tags: hit.tags.map(|tag| tag.filter(is_known)),
        })
    }

    /// Whether no wall on `channels` lies between two points.
    pub fn is_clear(&self, from: Vec3, to: Vec3, channels: Channels) -> bool {
        let mut blocked = [None];
        self.scene
            .test_rays(self.world, from, &[to], channels, &mut blocked);
        !blocked[0].unwrap_or_else(|| self.hits_wall(from, to, channels))
    }

    /// Whether no wall lies between two points, leaving out the barriers of `ends`: whoever looks,
    /// and whoever is looked at.
    #[inline]
    pub fn is_exposed(&self, from: Vec3, to: Vec3, ends: [Option<ObjectId>; 2]) -> bool {
        let is_wall = |contact: &Contact| contact.actor.is_none();
        self.is_clear(from, to, Channels::WALLS)
            || self.is_blocked_only_by(ends, [from, to], Channels::WALLS, is_wall)
    }

    /// For a line that is blocked: whether all that `blocks` it is the barriers of these zones.
    /// A zone is inside its own barrier, and would otherwise find nobody and be found by nobody.
    #[cold]
    pub fn is_blocked_only_by(
        &self,
        zones: [Option<ObjectId>; 2],
        [from, to]: [Vec3; 2],
        channels: Channels,
        blocks: impl Fn(&Contact) -> bool,
    ) -> bool {
        let barriers = zones.map(|zone| {
            let object = self.state.objects.get(zone?)?;
            let def = self.defs.templates[object.template].zone()?;
            def.barrier.map(|_| object.entity)
        });
        if barriers == [None; 2] || !is_sane(from) || !is_sane(to) {
            return false;
        }
        let mut hits = self.read_scratch.scene_hits.take();
        self.scene.ray(self.world, from, to, channels, &mut hits);
        self.note_searched(hits.len());
        let length = from.distance(to);
        let is_another =
            |hit: &&SceneHit| hit.barrier.is_none() || !barriers.contains(&hit.barrier);
        let is_blocked_by_another = (hits.iter().filter(is_another))
            .filter_map(|hit| self.contact(hit, length))
            .any(|contact| contact.distance < length * (1.0 - GRAZE) && blocks(&contact));
        self.read_scratch.scene_hits.give(hits);
        !is_blocked_by_another
    }

    /// The opposite of [`Self::is_clear`], for a ray that the scene has no quick answer for.
    pub fn hits_wall(&self, from: Vec3, to: Vec3, channels: Channels) -> bool {
        self.is_blocked(from, to, channels, |contact| contact.actor.is_none())
    }

    /// Whether anything that `blocks` lies between two points.
    pub fn is_blocked(
        &self,
        from: Vec3,
        to: Vec3,
        channels: Channels,
        blocks: impl Fn(&Contact) -> bool,
    ) -> bool {
        let mut contacts = self.read_scratch.contacts.take();
        self.sweep(from, to, 0.0, channels, &mut contacts);
        let is_blocked = !contacts.is_empty() && {
            let reach = from.distance(to) * (1.0 - GRAZE);
            contacts
                .iter()
                .any(|contact| contact.distance < reach && blocks(contact))
        };
        self.read_scratch.contacts.give(contacts);
        is_blocked
    }

    /// How `object` regards `other`. Everyone is friendly to itself, and to what it owns.
    #[inline]
    pub fn attitude(&self, object: ObjectId, other: ObjectId) -> Attitude {
        let (Some(first), Some(second)) = (self.state.header(object), self.state.header(other))
        else {
            return Attitude::Neutral;
        };
        if object == other {
            return Attitude::Friendly;
        }
        if let (Some(team), Some(other_team)) = (first.team, second.team) {
            return self.defs.teams[team].attitude(team, other_team);
        }
        let owns = |owner, spawn| self.state.objects[spawn].owner == Some(owner);
        if owns(object, other) || owns(other, object) {
            Attitude::Friendly
        } else {
            Attitude::Neutral
        }
    }
}
