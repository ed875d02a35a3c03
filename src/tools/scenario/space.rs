//! The scene of a scenario.

use glam::Vec3;
use hecs::{Entity, World};

#[cfg(feature = "arena")]
use crate::arena::Arena;
#[cfg(feature = "level")]
use crate::arena::level::Level;
use crate::base::scene::{Body, Channels, Pose, Scene, SceneHit, Shape, Up};
use crate::base::terrain::{Agent, AirMove, Barrier, Link};

/// Where a scenario is played: in an arena, in a level, or by default in no space at all.
#[derive(Clone, Debug, Default)]
pub struct Space {
    #[cfg(feature = "arena")]
    arena: Option<Arena>,
    #[cfg(feature = "level")]
    level: Option<Level>,
    nowhere: (),
}

#[cfg(feature = "arena")]
impl From<Arena> for Space {
    fn from(arena: Arena) -> Self {
        Self {
            arena: Some(arena),
            #[cfg(feature = "level")]
            level: None,
            nowhere: (),
        }
    }
}

#[cfg(feature = "level")]
impl From<Level> for Space {
    fn from(level: Level) -> Self {
        Self {
            level: Some(level),
            ..Self::default()
        }
    }
}

impl Space {
    /// The arena, if there is one.
    #[cfg(feature = "arena")]
    pub fn arena(&self) -> Option<&Arena> {
        self.arena.as_ref()
    }

    /// The level, if there is one.
    #[cfg(feature = "level")]
    pub fn level(&self) -> Option<&Level> {
        self.level.as_ref()
    }

    /// Where a body that is put at `at` starts, or else what is wrong, in words that follow "starts".
    #[cfg_attr(not(feature = "level"), allow(unused_variables))]
    pub(super) fn start_at(&self, at: Vec3, body: Body) -> Result<Vec3, String> {
        #[cfg(feature = "level")]
        if let Some(level) = &self.level {
            return level.stand_at(at, body).ok_or_else(|| {
                let agent = Agent::new(body.radius, body.height);
                let nearest =
                    level.project_for(&World::new(), agent, at, crate::base::scene::MAX_EXTENT);
                let hint = nearest.map(|it| {
                    format!(
                        "; the nearest is at ({:.1}, {:.1}, {:.1})",
                        it.x, it.y, it.z
                    )
                });
                let hint = hint.unwrap_or_default();
                let written = match at.z == 0.0 {
                    true => format!("({}, {})", at.x, at.y),
                    false => format!("({}, {}, {})", at.x, at.y, at.z),
                };
                format!("at {written}, where the level has no floor with room for it{hint}")
            });
        }
        self.obstruction(at).map_or(Ok(at), Err)
    }

    #[cfg(feature = "arena")]
    fn obstruction(&self, at: Vec3) -> Option<String> {
        use crate::arena::{Footprint, Obstacle};
        let arena = self.arena.as_ref()?;
        let place = at.truncate();
        let written = format!("at ({}, {})", place.x, place.y);
        if let Some((min, max)) = arena.bounds()
            && place.clamp(min, max) != place
        {
            let from = format!("({}, {})", min.x, min.y);
            let to = format!("({}, {})", max.x, max.y);
            return Some(format!(
                "{written}, outside the arena, which reaches from {from} to {to}"
            ));
        }
        let contains_point = |obstacle: &&Obstacle| {
            obstacle.covers(place) && obstacle.height().is_none_or(|top| at.z < top)
        };
        let what = match arena.obstacles().iter().find(contains_point)?.footprint() {
            Footprint::Wall { .. } => "wall",
            Footprint::Block { .. } => "block",
            Footprint::Pillar { .. } => "pillar",
        };
        Some(format!("{written}, inside a {what}"))
    }

    #[cfg(not(feature = "arena"))]
    fn obstruction(&self, _: Vec3) -> Option<String> {
        None
    }

    fn scene(&self) -> &dyn Scene {
        #[cfg(feature = "arena")]
        if let Some(arena) = &self.arena {
            return arena;
        }
        #[cfg(feature = "level")]
        if let Some(level) = &self.level {
            return level;
        }
        &self.nowhere
    }

    fn scene_mut(&mut self) -> &mut dyn Scene {
        #[cfg(feature = "arena")]
        if let Some(arena) = &mut self.arena {
            return arena;
        }
        #[cfg(feature = "level")]
        if let Some(level) = &mut self.level {
            return level;
        }
        &mut self.nowhere
    }
}

macro_rules! forward {
    ($(fn $name:ident(&self $(, $arg:ident: $of:ty)*) $(-> $answer:ty)?;)*) => {$(
        fn $name(&self $(, $arg: $of)*) $(-> $answer)? {
            self.scene().$name($($arg),*)
        }
    )*};
    ($(fn $name:ident(&mut self $(, $arg:ident: $of:ty)*) $(-> $answer:ty)?;)*) => {$(
        fn $name(&mut self $(, $arg: $of)*) $(-> $answer)? {
            self.scene_mut().$name($($arg),*)
        }
    )*};
}

#[warn(clippy::missing_trait_methods)]
impl Scene for Space {
    fn real_world(&self) -> Option<&World> {
        None
    }

    forward! {
        fn up(&self) -> Up;
        fn pose(&self, world: &World, entity: Entity) -> Option<Pose>;
        fn overlap(&self, world: &World, shape: Shape, pose: Pose, channels: Channels, out: &mut Vec<Entity>);
        fn sweep(&self, world: &World, from: Vec3, to: Vec3, radius: f32, channels: Channels, out: &mut Vec<SceneHit>);
        fn ray(&self, world: &World, from: Vec3, to: Vec3, channels: Channels, out: &mut Vec<SceneHit>);
        fn test_rays(&self, world: &World, from: Vec3, ends: &[Vec3], channels: Channels, blocked: &mut [Option<bool>]);
        fn nearest_point(&self, world: &World, entity: Entity, point: Vec3) -> Option<Vec3>;
        fn project(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3>;
        fn find_path(&self, world: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool;
        fn project_for(&self, world: &World, agent: Agent, point: Vec3, reach: f32) -> Option<Vec3>;
        fn find_path_for(&self, world: &World, agent: Agent, from: Vec3, to: Vec3, out: &mut Vec<Vec3>, links: &mut Vec<Link>) -> bool;
        fn nearest_reachable(&self, world: &World, agent: Agent, from: Vec3, to: Vec3) -> Option<Vec3>;
        fn path_stamp(&self) -> u64;
        fn has_floors(&self) -> bool;
        fn floor_under(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3>;
        fn is_grounded(&self, world: &World, entity: Entity) -> bool;
    }

    forward! {
        fn add_body(&mut self, world: &mut World, entity: Entity, body: Body, pose: Pose);
        fn remove_body(&mut self, world: &mut World, entity: Entity);
        fn set_channels(&mut self, world: &mut World, entity: Entity, channels: Channels);
        fn move_by(&mut self, world: &mut World, entity: Entity, offset: Vec3, blocked_by: Channels) -> Vec3;
        fn move_through_air(&mut self, world: &mut World, entity: Entity, offset: Vec3, blocked_by: Channels) -> AirMove;
        fn set_barrier(&mut self, world: &mut World, entity: Entity, barrier: Barrier, pose: Pose) -> bool;
        fn remove_barrier(&mut self, world: &mut World, entity: Entity);
        fn face(&mut self, world: &mut World, entity: Entity, direction: Vec3);
        fn teleport(&mut self, world: &mut World, entity: Entity, to: Vec3) -> Option<Vec3>;
    }
}
