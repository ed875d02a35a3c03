//! Actors that the game walks itself, by moving their bodies in its scene.

use std::cell::Cell;
use std::time::Duration;

use crate::fight::*;
use hecs_gas::hecs::World;

const CHANNEL: &str = r#"Race([Wait(5), [Until("self.moving"), Cue("A")]])"#;

fn nudge(f: &mut Fight, actor: Entity, x: f32) {
    let to = f.place(actor) + Vec3::X * x;
    assert!(f.sim.scene.set_pose(actor, to));
}

fn walk(f: &mut Fight, actor: Entity, speed: f32, steps: usize) {
    for _ in 0..steps {
        nudge(
            f,
            actor,
            speed * f.sim.combat.step_length().as_secs() as f32,
        );
        f.sim.step();
    }
}

fn velocity(f: &Fight) -> Vec3 {
    f.value("self.velocity").as_point().unwrap()
}

#[test]
fn it_is_moving_with_a_velocity_for_as_long_as_the_game_walks_it() {
    at_every_rate(&ability(CHANNEL, ""), |f| {
        let me = f.me;
        walk(f.cast("it").run_to(1.0), me, 3.0, 3);
        assert_eq!(f.marks(), "A@1");
        assert!(f.holds("self.moving"));
        assert_near(velocity(f), [3.0, 0.0, 0.0]);
        f.sim.step();
        assert!(!f.holds("self.moving"));
        assert_eq!(velocity(f), Vec3::ZERO);
    });
}

#[test]
fn a_teleport_or_a_tremor_is_no_walk() {
    let blink =
        r#""blink": (steps: Dash(0.1, 0)), "hop": (steps: Teleport("self + point(0.1, 0, 0)"))"#;
    let mut f = Fight::new(&format!(
        r#"abilities: {{ "it": (steps: {CHANNEL}), {blink} }}"#
    ));
    let me = f.me;
    f.cast("it").teleport(me, 0.1, 0.0).run_to(0.5);
    f.cast("blink").run_to(1.0).cast("hop").run_to(1.5);
    nudge(&mut f, me, 6.0);
    walk(f.run_to(2.0), me, 0.01, 30);
    assert_eq!(f.run_to(6.0).marks(), "");
}

#[test]
fn the_fights_own_moves_do_not_pass_for_the_games() {
    let steps =
        format!(r#"Dash(1, 0.105), {CHANNEL}, MoveTo("point(3, 0, 0)"), {CHANNEL}, Cue("B")"#);
    at_every_rate(&ability(&steps, ""), |f| {
        assert_eq!(f.cast("it").run_to(12.0).marks(), "B@10.505");
    });
}

#[test]
fn one_move_counts_for_all_the_steps_of_a_frame() {
    let steps = r#"Until("self.moving"), Cue("A"), Until("not self.moving"), Cue("B")"#;
    let mut f = Fight::new(&ability(steps, ""));
    let me = f.cast("it").me;
    for _ in 0..10 {
        nudge(&mut f, me, 0.2);
        let Simulation {
            combat,
            world,
            scene,
            ..
        } = &mut f.sim;
        assert_eq!(combat.advance(world, scene, Duration::from_millis(50)), 3);
        assert_near(velocity(&f), [4.0, 0.0, 0.0]);
    }
    assert_eq!(f.run_to(1.0).marks(), "A@0, B@0.5");
}

fn add_crowd(f: &mut Fight) {
    for index in 0..640 {
        f.foe((index % 32) as f32 * 2.0, 5.0 + (index / 32) as f32 * 2.0);
    }
}

#[test]
fn in_a_crowd_a_watched_walker_is_noticed_a_step_late_and_any_other_soon() {
    let mut f = Fight::new(&ability(CHANNEL, ""));
    add_crowd(&mut f);
    let me = f.me;
    walk(f.cast("it").run_to(1.0), me, 3.0, 2);
    assert_eq!(f.marks(), "A@1.0167");

    f.me = f.friend(0.0, -5.0);
    let me = f.me;
    walk(f.run_to(2.0), me, 3.0, 12);
    assert_near(velocity(&f), [3.0, 0.0, 0.0]);
}

#[test]
fn a_save_between_a_move_and_its_step_loses_nothing() {
    let mut f = Fight::new("");
    let me = f.me;
    walk(&mut f, me, 3.0, 2);
    nudge(&mut f, me, 0.1);
    let save = f.sim.save();
    f.me = f.sim.load(&save).unwrap().entities.get(me).unwrap();
    assert_near(velocity(&f), [3.0, 0.0, 0.0]);
    f.sim.step();
    assert_near(velocity(&f), [6.0, 0.0, 0.0]);
}

/// A scene of the game's own, which keeps poses as components and counts how often it is asked.
#[derive(Default)]
struct Transforms {
    asked: Cell<usize>,
}

impl Scene for Transforms {
    fn pose(&self, world: &World, entity: Entity) -> Option<Pose> {
        self.asked.set(self.asked.get() + 1);
        Some(*world.get::<&Pose>(entity).ok()?)
    }
}

#[test]
fn an_actor_may_get_its_pose_after_it_is_spawned() {
    let mut sim = Simulation::new(load(""), Transforms::default());
    let moving = sim.content().expression("self.moving", &["self"]).unwrap();
    let actor = sim.spawn("dummy", Pose::default()).unwrap();
    for (x, is_moving) in [(0.0, false), (0.1, true), (0.1, false)] {
        sim.world
            .insert_one(actor, Pose::at([x, 0.0, 0.0]))
            .unwrap();
        sim.step();
        assert_eq!(
            sim.view().evaluate(&moving, &[actor]).as_bool(),
            Some(is_moving)
        );
    }
}

#[test]
fn more_idle_actors_ask_no_more_of_the_scene() {
    let asked_in_a_step = |actors| {
        let mut sim = Simulation::new(load(&ability(CHANNEL, "")), Transforms::default());
        let dummy = Spawn::new(sim.content().template("dummy").unwrap());
        for _ in 0..actors {
            let entity = sim.world.spawn((Pose::default(),));
            sim.edit().spawn(&dummy.clone().attach_to(entity)).unwrap();
        }
        sim.step();
        sim.scene.asked.take();
        sim.step();
        sim.scene.asked.get()
    };
    assert_eq!(asked_in_a_step(1_000), asked_in_a_step(100));
}
