//! What the crate asks of the game's physics and navigation.

mod pose;
mod shapes;

use glam::Vec3;
use hecs::{Entity, World};

pub(crate) use pose::{MAX_EXTENT, is_sane};
pub use pose::{Pose, Up};
pub use shapes::{Body, Channels, SceneHit, Shape};

use crate::base::terrain::{Agent, AirMove, Barrier, Link, fell_short};

/// The game's space: where bodies are, what they touch, and how they move.
///
/// `()` is the scene of a game with no space, and every default here is its answer. Queries
/// append to `out` in any order, and may name a body more than once: the crate sorts and
/// de-duplicates the answers, and drops those that are not finite. A body matches a query when
/// it shares a channel with it.
///
/// A body's position is its center. Rays between actors, and projectiles, start there.
/// Queries must see an added, moved or teleported body at once. Of a body's several colliders, a
/// trace takes the nearest, with its tags.
#[allow(unused_variables)]
pub trait Scene {
    /// For the crate's previews, whose rules run beside the game's world and not in it.
    #[doc(hidden)]
    fn real_world(&self) -> Option<&World> {
        None
    }

    /// Which axis points up. It must not change during a fight.
    fn up(&self) -> Up {
        Up::Z
    }

    /// Where `entity` is, or `None` if it has no place here.
    fn pose(&self, world: &World, entity: Entity) -> Option<Pose> {
        None
    }

    /// The entities whose bodies touch `shape`, placed at `pose`.
    fn overlap(
        &self,
        world: &World,
        shape: Shape,
        pose: Pose,
        channels: Channels,
        out: &mut Vec<Entity>,
    ) {
    }

    /// Everything that a sphere touches on its way from `from` to `to`, not only the first.
    ///
    /// A sweep that starts inside a body hits it at distance 0.
    fn sweep(
        &self,
        world: &World,
        from: Vec3,
        to: Vec3,
        radius: f32,
        channels: Channels,
        out: &mut Vec<SceneHit>,
    ) {
    }

    /// Everything on the line from `from` to `to`: a sweep with no radius.
    fn ray(
        &self,
        world: &World,
        from: Vec3,
        to: Vec3,
        channels: Channels,
        out: &mut Vec<SceneHit>,
    ) {
        self.sweep(world, from, to, 0.0, channels, out);
    }

    /// Optional, for speed: says which of the rays from one point are blocked, without saying where.
    ///
    /// `blocked` has a `None` for each of `ends`. Write `Some(false)` if [`ray`](Self::ray) would
    /// hit nothing, and `Some(true)` if it would hit the level itself in the first 99% of its
    /// length. The crate casts a `ray` for each that is left as `None`.
    fn test_rays(
        &self,
        world: &World,
        from: Vec3,
        ends: &[Vec3],
        channels: Channels,
        blocked: &mut [Option<bool>],
    ) {
    }

    /// The point of `entity`'s body nearest to `point`, which is `point` itself if it is inside.
    fn nearest_point(&self, world: &World, entity: Entity, point: Vec3) -> Option<Vec3> {
        self.pose(world, entity).map(|pose| pose.position)
    }

    /// The nearest position, within `reach` of `point`, that an actor on the navigation mesh can have.
    fn project(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        Some(point)
    }

    /// Appends the corners of a path, leaving out `from` and ending at `to` or the walkable
    /// point beside it. Returns false, and appends nothing, when there is no way there.
    fn find_path(&self, world: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        out.push(to);
        true
    }

    /// As [`project`](Self::project), for an agent of a given size.
    fn project_for(&self, world: &World, agent: Agent, point: Vec3, reach: f32) -> Option<Vec3> {
        self.project(world, point, reach)
    }

    /// As [`find_path`](Self::find_path), by a way that `agent` fits through and links that it takes.
    ///
    /// Each link on the path is appended to `links`, in order. Its `from` and `to` are, bit for bit,
    /// two corners that follow each other in `out`. Every other leg is walked.
    fn find_path_for(
        &self,
        world: &World,
        agent: Agent,
        from: Vec3,
        to: Vec3,
        out: &mut Vec<Vec3>,
        links: &mut Vec<Link>,
    ) -> bool {
        self.find_path(world, from, to, out)
    }

    /// Of all the positions that `agent` has a way to, the nearest to `to`. It is where to go when a
    /// door is shut. The default knows only the end of a whole path.
    fn nearest_reachable(&self, world: &World, agent: Agent, from: Vec3, to: Vec3) -> Option<Vec3> {
        let mut corners = Vec::new();
        self.find_path_for(world, agent, from, to, &mut corners, &mut Vec::new());
        corners.pop()
    }

    /// A number that differs whenever paths may, as when a door has shut or opened. A path that was
    /// found under another stamp should be found again.
    ///
    /// It depends on what blocks walking now, and not on history, so it is the same after a load.
    fn path_stamp(&self) -> u64 {
        0
    }

    /// Whether it has floors at several heights. If so, a point on the ground is put on the floor
    /// under it, and a leap makes for the height of that.
    fn has_floors(&self) -> bool {
        false
    }

    /// The first surface straight below `point`, or at it, within `reach`. Bodies are no floor.
    ///
    /// The answer is on the surface: an actor that stands there has its center half its height
    /// above it. It is `None` over a pit, and everywhere in a flat scene that has no floor. The
    /// default casts a [`ray`](Self::ray) on [`Channels::MOVEMENT`].
    fn floor_under(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        let up = self.up().axis();
        let mut hits = Vec::new();
        self.ray(
            world,
            point,
            point - up * reach,
            Channels::MOVEMENT,
            &mut hits,
        );
        let floors = hits.iter().filter(|hit| hit.normal.dot(up) > 0.0);
        let nearest = floors.map(|hit| hit.distance).min_by(f32::total_cmp)?;
        Some(point - up * nearest)
    }

    /// Whether a body stands on something. One that does not, as when the barrier under it has gone,
    /// stays where it is until it is moved: a scene has no gravity.
    fn is_grounded(&self, world: &World, entity: Entity) -> bool {
        true
    }

    /// Gives an actor a body, replacing any that it has from an earlier call.
    /// The entity already has its [`Combatant`](crate::Combatant), which says what it is.
    fn add_body(&mut self, world: &mut World, entity: Entity, body: Body, pose: Pose) {}

    /// Forgets a body. The entity may already be despawned, or have none.
    fn remove_body(&mut self, world: &mut World, entity: Entity) {}

    /// Changes the queries that find a body. The dead get no channels, and keep their pose.
    fn set_channels(&mut self, world: &mut World, entity: Entity, channels: Channels) {}

    /// Moves a body as far along `offset` as the bodies in `blocked_by` allow, sliding along
    /// them, and returns how far it went.
    ///
    /// A horizontal offset is a walk. In a scene with floors it follows slopes and stairs, so the answer
    /// may have height, and it stops at a ledge as at a wall.
    fn move_by(
        &mut self,
        world: &mut World,
        entity: Entity,
        offset: Vec3,
        blocked_by: Channels,
    ) -> Vec3 {
        Vec3::ZERO
    }

    /// Moves a body that is off the ground, as in a leap, a knock-up or a fall.
    ///
    /// It goes over ledges and does not follow the floor. It slides along walls, and a ceiling or a
    /// floor stops it. Only a move that goes down can land. With `ACTORS` in `blocked_by`, it may
    /// land on a head.
    ///
    /// The default is a horizontal [`move_by`](Self::move_by) and then a vertical one. That never lands
    /// in a flat scene with no floor, so the caller must end a fall that has no
    /// [`floor_under`](Self::floor_under) it.
    fn move_through_air(
        &mut self,
        world: &mut World,
        entity: Entity,
        offset: Vec3,
        blocked_by: Channels,
    ) -> AirMove {
        let up = self.up();
        let rise = up.height(offset);
        let (level, vertical) = (up.level(offset), up.axis() * rise);
        let across = self.move_by(world, entity, level, blocked_by);
        let climbed = self.move_by(world, entity, vertical, blocked_by);
        let is_stopped = fell_short(vertical, climbed);
        AirMove {
            moved: across + climbed,
            landed: is_stopped && rise < 0.0,
            hit_ceiling: is_stopped && rise > 0.0,
            hit_wall: fell_short(level, across),
        }
    }

    /// Puts up `entity`'s barrier, or moves or changes the one that it has. An entity may have both
    /// a body and a barrier. It stays until it is removed, even if the entity is despawned.
    /// Returns false if the scene has no barriers, or cannot take this one.
    ///
    /// Queries must see it at once, as part of the level: a hit on it has no
    /// [`entity`](SceneHit::entity), and names its [`barrier`](SceneHit::barrier). If it blocks
    /// `MOVEMENT`, paths go round it, and a body that it is put on top of can walk out.
    fn set_barrier(
        &mut self,
        world: &mut World,
        entity: Entity,
        barrier: Barrier,
        pose: Pose,
    ) -> bool {
        false
    }

    /// Takes a barrier away. The entity may already be despawned, or have none.
    fn remove_barrier(&mut self, world: &mut World, entity: Entity) {}

    /// Turns a body to a horizontal unit direction.
    fn face(&mut self, world: &mut World, entity: Entity, direction: Vec3) {}

    /// Puts a body at `to`, or beside it if a wall is there, and returns where it is now.
    fn teleport(&mut self, world: &mut World, entity: Entity, to: Vec3) -> Option<Vec3> {
        None
    }
}

impl Scene for () {}

/// The part of a ray within which [`Scene::test_rays`] may call it blocked. A wall beyond that may
/// be the very thing that is looked at, which the crate judges for itself.
#[cfg(any(feature = "arena", feature = "testkit"))]
pub(crate) const SURELY_BLOCKED_WITHIN: f64 = 0.99;
