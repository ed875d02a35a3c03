//! How an actor is being moved: its walk, its dash and its turn.

use glam::{Vec2, Vec3};

use super::reuse::clone_in_place;
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::time::Time;

/// A dash comes before a leap, that before root motion, that before a walk, and a walk before steering.
#[derive(Debug, Default)]
pub(crate) struct Motion {
    pub walk: Option<Walk>,
    pub dash: Option<Dash>,
    pub turn: Option<Turn>,
    pub leap: Option<super::Leap>,
    /// How far into its montage's section it has been moved, while that has root motion.
    pub root_moved: Option<Time>,
    /// The first leg of `path` that cannot be walked.
    pub link: Option<crate::base::terrain::Link>,
    /// The corners that the walk has left, the next one last.
    pub path: Vec<Vec3>,
    /// How far its walking and turning have been worked out, which may be ahead of the clock.
    pub moved_until: Time,
    /// Over the last step in which it moved.
    pub velocity: Vec3,
    pub tracking: Tracking,
}

clone_in_place! {
    Motion {
        walk, dash, turn, leap, root_moved, link, moved_until, velocity, tracking
    }
    lists {
        path
    }
}

impl Motion {
    /// Whether a dash, a leap or its montage moves it, so that any walk waits.
    #[inline]
    pub fn is_carried_away(&self) -> bool {
        self.dash.is_some() || self.leap.is_some() || self.root_moved.is_some()
    }

    /// Whether no walking or steering has used up the time until `moved_until`.
    pub fn is_only_turning(&self) -> bool {
        self.dash.is_some()
            || self.leap.is_some()
            || self.walk.is_none() && self.velocity == Vec3::ZERO
    }
}

/// What is known of the moves that the game makes itself, in its scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tracking {
    /// Where the body was last seen. `None` while the fight is moving it, or the scene has no place for it.
    pub position: Option<Vec3>,
    /// Zero unless the game walked it before this step.
    pub velocity: Vec3,
    /// Until then, every step checks its position.
    pub until: Time,
}

impl Tracking {
    #[inline]
    pub fn is_active(&self, now: Time) -> bool {
        now < self.until || self.velocity != Vec3::ZERO
    }
}

/// Who asked for a move, and hears how it ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mover {
    /// By the token of the step that waits.
    Step(RunHandle, u32),
    /// By a token of the tree's own choice.
    Tree(u32),
    Game,
}

impl Mover {
    #[inline]
    pub fn is_step(self) -> bool {
        matches!(self, Self::Step(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Goal {
    Point(Vec3),
    /// Followed as it moves.
    Object(ObjectId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Walk {
    pub mover: Mover,
    pub goal: Goal,
    /// How near the goal's center is near enough.
    pub within: f32,
    /// In place of the actor's own.
    pub speed: Option<f32>,
    /// Where the goal was when the path was found.
    pub planned_for: Vec3,
    pub began: Time,
    /// When it last got on, and where it was then. While it avoids others, when and where its path
    /// was last checked.
    pub progress: (Time, Vec3),
    /// When it gets there, once that is known.
    pub arrives: Option<Time>,
    /// The scene's, when the path was found.
    pub path_stamp: u64,
    /// `None` while no body is in its way.
    pub avoidance: Option<Avoidance>,
}

/// What a walker remembers while it makes its way past other bodies. Velocities are on the map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Avoidance {
    /// The lower has the right of way. It is the distance left, or less if it is being pressed on.
    pub rank: f32,
    /// The velocity that it would have if no other body moved.
    pub wish: Vec2,
    /// The velocity that it would have if those who give way to it were gone.
    pub intent: Vec2,
    /// From 1, as it is pushed back, to 0, when it presses forward again.
    pub holding_back: f32,
    /// Which way it turns to get round those who stand.
    pub side: Option<Side>,
    /// Whether it has found one side closed since its patience was renewed.
    pub has_switched_sides: bool,
    /// Along its path, since its patience was renewed. It is below zero if it has lost ground.
    pub gained: f32,
    /// At 1 it gives up.
    pub patience_spent: f32,
    /// The seconds since anything slowed it or turned it aside.
    pub clear_for: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dash {
    pub mover: Mover,
    pub velocity: Vec3,
    pub began: Time,
    /// How far it has been worked out.
    pub since: Time,
    /// When the travel up to `since` began, and what it came to, so that it can be taken back.
    pub last_leg: (Time, Vec3),
    pub ends: Time,
    /// When something stops it, once that is known.
    pub blocked: Option<Time>,
    pub through_actors: bool,
    /// Whether what is in its way ends it.
    pub stops: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub mover: Mover,
    pub toward: Goal,
    pub began: Time,
    /// When it faces that way, once that is known.
    pub arrives: Option<Time>,
}
