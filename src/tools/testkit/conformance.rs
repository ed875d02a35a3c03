//! Checks that a game's own [`Scene`] keeps the rules that the crate relies on.
//!
//! The game builds an empty scene with the walls it is given, and the suite adds the bodies. Lengths
//! are metres, and actors' centers are at height 0. A scene that navigates must cover the square
//! from -20 to 20, with a clearance between 0.3 and 0.7.
//!
//! ```
//! # #[cfg(feature = "arena")] {
//! use hecs_gas::arena::{Arena, Obstacle};
//! use hecs_gas::testkit::conformance::check_scene;
//!
//! check_scene(|walls| {
//!     let mut level = Arena::builder().size(40.0, 40.0);
//!     for wall in walls {
//!         let block = Obstacle::block(wall.center, wall.size);
//!         level = level.obstacle(block.with_height(wall.height / 2.0));
//!     }
//!     level.build().unwrap()
//! })
//! .unwrap();
//! # }
//! ```

mod barriers;
mod bodies;
mod height;
mod movement;
mod navigation;
mod queries;
mod trial;

use std::fmt;

use glam::Vec2;

use crate::base::scene::Scene;
pub use height::Slab;
use trial::Trial;

/// Runs every check, with the default tolerance.
pub fn check_scene<S: Scene>(make: impl FnMut(&[Wall]) -> S) -> Result<(), Failures> {
    Suite::new().check(make)
}

/// A box that the scene must have on [`Channels::SOLID`](crate::Channels::SOLID), along the map's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// Its middle on the map. In space that is `up.point(center, 0.0)`.
    pub center: Vec2,
    /// From side to side, on the map.
    pub size: Vec2,
    /// From bottom to top. Half of it is below the plane of actors' centers.
    pub height: f32,
}

impl Wall {
    const fn new(center: [f32; 2], size: [f32; 2]) -> Self {
        Self {
            center: Vec2::from_array(center),
            size: Vec2::from_array(size),
            height: 10.0,
        }
    }
}

/// The checks to run, for a scene that needs something other than [`check_scene`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Suite {
    navigation: bool,
    barriers: bool,
    tolerance: f32,
}

impl Default for Suite {
    fn default() -> Self {
        Self::new()
    }
}

impl Suite {
    /// The checks that every scene must pass, to within 0.03 m, which leaves room for a character controller's skin.
    pub fn new() -> Self {
        Self {
            navigation: true,
            barriers: false,
            tolerance: 0.03,
        }
    }

    /// Leaves out `project` and `find_path`, for a scene with no navigation mesh.
    pub fn without_navigation(mut self) -> Self {
        self.navigation = false;
        self
    }

    /// Adds `set_barrier`, `remove_barrier` and `path_stamp`, for a scene that has barriers.
    pub fn with_barriers(mut self) -> Self {
        self.barriers = true;
        self
    }

    /// How far a distance, a point or a unit vector may be from the exact answer.
    pub fn tolerance(mut self, tolerance: f32) -> Self {
        self.tolerance = tolerance;
        self
    }

    /// Checks each rule on a fresh scene from `make`, and reports all that are broken.
    pub fn check<S: Scene>(self, mut make: impl FnMut(&[Wall]) -> S) -> Result<(), Failures> {
        let groups = [
            (bodies::RULES, true),
            (queries::RULES, true),
            (movement::RULES, true),
            (navigation::RULES, self.navigation),
            (barriers::RULES, self.barriers),
            (barriers::NAVIGATION_RULES, self.barriers && self.navigation),
        ];
        self.run(&groups, |rule| make(rule.walls))
    }

    /// Checks the rules of height, for a scene with floors: slopes, stairs, ledges, ceilings and
    /// moves through the air. [`check`](Self::check) has the rest.
    ///
    /// `make` builds a scene of nothing but the slabs that it is given. Bodies are 1.8 tall, and
    /// must climb stairs of 0.2 and a slope of 25 degrees.
    pub fn check_height<S: Scene>(
        self,
        mut make: impl FnMut(&[Slab]) -> S,
    ) -> Result<(), Failures> {
        let groups = [
            (height::RULES, true),
            (height::NAVIGATION_RULES, self.navigation),
        ];
        self.run(&groups, |_| make(height::SLABS))
    }

    /// Each group of rules comes with whether it is wanted.
    fn run<S: Scene>(
        self,
        groups: &[(&[Rule], bool)],
        mut make: impl FnMut(&Rule) -> S,
    ) -> Result<(), Failures> {
        let wanted = groups.iter().filter(|(_, is_wanted)| *is_wanted);
        let mut failures = Vec::new();
        for rule in wanted.flat_map(|&(rules, _)| rules) {
            let mut scene = make(rule);
            let mut trial = Trial::new(&mut scene, rule.name, self.tolerance, &mut failures);
            (rule.check)(&mut trial);
        }
        if failures.is_empty() {
            Ok(())
        } else {
            Err(Failures(failures))
        }
    }
}

struct Rule {
    name: &'static str,
    walls: &'static [Wall],
    check: fn(&mut Trial),
}

/// One wrong answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The rule that it breaks.
    pub rule: &'static str,
    /// What was asked. Points are written as map x, map y and height.
    pub question: String,
    /// The right answer.
    pub expected: String,
    /// The scene's answer.
    pub actual: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rule,
            question,
            expected,
            actual,
        } = self;
        write!(f, "{rule}: {question}: expected {expected}, got {actual}")
    }
}

/// Every wrong answer that a scene gave. It prints one to a line, from `unwrap` too.
#[derive(Clone, PartialEq, Eq)]
pub struct Failures(Vec<Failure>);

impl Failures {
    /// The wrong answers, in the order they were given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Failure> {
        self.0.iter()
    }
}

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the scene breaks these rules:")?;
        self.iter()
            .try_for_each(|failure| write!(f, "\n- {failure}"))
    }
}

impl fmt::Debug for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failures {}
