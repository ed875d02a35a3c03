//! Crowds of walkers on ramps, ledges and links.

use hecs_gas::hecs::Entity;
use hecs_gas::level::{Level, LevelBuilder};
use hecs_gas::{Content, EventKind, Link, Simulation, Vec3};

use crate::support::standing;

const CONTENT: &str = r#"(
    effects: { "lifted": (duration: 30, on_apply: Leap(height: 0.2, seconds: 30)) },
    actors: {
        "walker": (radius: 0.4, height: 1.8, speed: 4),
        "acrobat": (extends: "walker", jumps: true, drops: true),
    },
)"#;
const GALLERY: f32 = 3.0;

/// A floor, with a gallery over its east end, from x = 4.
fn hall() -> LevelBuilder {
    Level::builder()
        .agent(0.4, 1.8)
        .block([0.0, 0.0, -0.5], [32.0, 14.0, 1.0])
        .block([10.0, 0.0, GALLERY - 0.1], [12.0, 14.0, 0.2])
}

/// It has no rails.
fn hall_with_ramp(width: f32) -> LevelBuilder {
    hall().ramp([-4.0, 0.0, 0.0], [4.0, 0.0, GALLERY], width)
}

struct Crowd {
    sim: Simulation<Level>,
    /// Those who have not arrived, and where each is going.
    walking: Vec<(Entity, Vec3)>,
    landings: usize,
}

impl Crowd {
    fn new(level: LevelBuilder) -> Self {
        Self {
            sim: Simulation::new(Content::from_ron(CONTENT).unwrap(), level.build().unwrap()),
            walking: Vec::new(),
            landings: 0,
        }
    }

    fn send_one(&mut self, name: &str, from: Vec3, goal: Vec3) -> Entity {
        let walker = self.sim.spawn(name, from).unwrap();
        self.sim.edit().move_to(walker, goal, 0.5).unwrap();
        self.walking.push((walker, goal));
        walker
    }

    /// Sends `count` from a block of rows of five round `from`.
    fn send(&mut self, name: &str, count: usize, from: Vec3, goal: Vec3) {
        for index in 0..count {
            let offset = Vec3::new((index / 5) as f32 - 2.0, (index % 5) as f32 - 2.0, 0.0);
            self.send_one(name, from + offset, goal);
        }
    }

    /// Each leaves as it arrives. A walk that fails, or ends elsewhere, fails the test.
    fn step(&mut self) {
        self.sim.step();
        for event in Vec::from_iter(self.sim.combat.drain_events()) {
            match event.kind {
                EventKind::Landed { .. } => self.landings += 1,
                EventKind::Fault(fault) => panic!("{fault}"),
                EventKind::MoveEnded { reason, .. } => {
                    let index = self.walking.iter().position(|it| Some(it.0) == event.actor);
                    let (walker, goal) = self.walking.remove(index.unwrap());
                    let at = self.sim.view().pose(walker).unwrap().position;
                    assert!(
                        reason.is_none() && at.distance(goal) < 0.6,
                        "{reason:?} at {at}"
                    );
                    self.sim.edit().despawn(walker).unwrap();
                }
                _ => {}
            }
        }
    }

    #[track_caller]
    fn assert_all_arrive_within(&mut self, seconds: f64) {
        while !self.walking.is_empty() && self.sim.view().now().as_secs() < seconds {
            self.step();
        }
        let view = self.sim.view();
        let left = self
            .walking
            .iter()
            .map(|it| view.pose(it.0).unwrap().position);
        assert_eq!(Vec::from_iter(left), []);
    }
}

#[test]
fn a_crowd_climbs_a_narrow_ramp_and_nobody_is_pushed_off() {
    let mut crowd = Crowd::new(hall_with_ramp(2.0));
    crowd.send(
        "walker",
        15,
        standing(-10.0, 0.0, 0.0),
        standing(10.0, 4.0, GALLERY),
    );
    crowd.assert_all_arrive_within(25.0);
    assert_eq!(crowd.landings, 0);
}

#[test]
fn a_crowd_under_a_gallery_finds_its_way_round_and_up() {
    let mut crowd = Crowd::new(hall_with_ramp(2.0));
    crowd.send(
        "walker",
        15,
        standing(10.0, 0.0, 0.0),
        standing(10.0, 0.0, GALLERY),
    );
    crowd.assert_all_arrive_within(30.0);
}

#[test]
fn two_crowds_pass_each_other_on_a_ramp() {
    let mut crowd = Crowd::new(hall_with_ramp(3.0));
    crowd.send(
        "walker",
        10,
        standing(-9.0, 0.0, 0.0),
        standing(13.0, 0.0, GALLERY),
    );
    crowd.send(
        "walker",
        10,
        standing(9.0, 0.0, GALLERY),
        standing(-14.0, 0.0, 0.0),
    );
    crowd.assert_all_arrive_within(40.0);
    assert_eq!(crowd.landings, 0);
}

#[test]
fn a_crowd_takes_one_jump_in_turn() {
    let mut crowd = Crowd::new(hall().link(Link::jump([2.0, 0.0, 0.0], [5.0, 0.0, GALLERY])));
    crowd.send(
        "acrobat",
        15,
        standing(-4.0, 0.0, 0.0),
        standing(12.0, 0.0, GALLERY),
    );
    crowd.assert_all_arrive_within(25.0);
    assert_eq!(crowd.landings, 15);
}

#[test]
fn a_crowd_drops_from_a_gallery() {
    let mut crowd = Crowd::new(hall().max_drop(4.0));
    crowd.send(
        "acrobat",
        15,
        standing(10.0, 0.0, GALLERY),
        standing(-6.0, 0.0, 0.0),
    );
    crowd.assert_all_arrive_within(25.0);
    assert_eq!(crowd.landings, 15);
}

#[test]
fn nobody_waits_for_a_walker_who_has_been_lifted_off_the_ground() {
    // Whichever has the right of way, and however far they have got with passing each other.
    for lifted in 0..2 {
        for steps in (42..67).step_by(12) {
            let mut crowd = Crowd::new(hall());
            let walkers = [(-12.0, 2.0), (-4.0, -14.0)].map(|(from, to)| {
                crowd.send_one("walker", standing(from, 0.0, 0.0), standing(to, 0.0, 0.0))
            });
            (0..steps).for_each(|_| crowd.step());
            let effect = crowd.sim.content().effect("lifted").unwrap();
            crowd.sim.edit().apply(walkers[lifted], effect).unwrap();
            crowd.walking.remove(lifted);
            crowd.assert_all_arrive_within(5.0);
        }
    }
}
