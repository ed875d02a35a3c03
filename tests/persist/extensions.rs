//! A registered task's state goes wherever the fight does.

use hecs_gas::extend::{Context, Progress, Task};
use hecs_gas::*;

use crate::support::*;

/// Sums rolls for 20 steps, and then hurts itself by the sum.
struct Gather;

struct WasAborted;

impl Task for Gather {
    type State = Vec<f64>;

    fn start(&self, _: &mut Context<'_>) -> Vec<f64> {
        Vec::new()
    }

    fn poll(&self, rolls: &mut Vec<f64>, context: &mut Context<'_>) -> Progress {
        rolls.push(context.call().random());
        if rolls.len() < 20 {
            return Progress::Running;
        }
        let me = context.call().me().unwrap();
        context
            .edit()
            .hit(me, &Hit::damage(rolls.iter().sum()))
            .unwrap();
        Progress::Done
    }

    fn abort(&self, _: Vec<f64>, context: &mut Context<'_>) {
        let me = context.call().me().unwrap();
        context.world_mut().insert_one(me, WasAborted).unwrap();
    }
}

fn content(steps: &str) -> Content {
    let body = format!(
        r#"abilities: {{ "it": (steps: [{steps}]) }}, actors: {{ "me": (abilities: ["it"]) }}"#
    );
    Content::from_sources(
        &Sources::new().with("it.ron", text(&body)),
        &Registry::new().task("Gather", &[], Gather),
    )
    .unwrap()
}

fn halfway() -> Solo {
    let mut sim = empty(content("Gather(), Wait(1)"), 4);
    let me = sim.spawn("me", Pose::default()).unwrap();
    let mut f = Solo {
        sim,
        me,
        text: String::new(),
    };
    f.cast("it").wait(0.15);
    f
}

#[test]
fn a_registered_task_goes_on_from_a_snapshot_and_from_a_save() {
    let mut f = halfway();
    let (snapshot, mut loaded) = (f.sim.snapshot(), fresh(&f.sim));
    loaded.load(&f.sim.save()).unwrap();
    f.wait(0.5);
    assert!((80.0..99.0).contains(&f.get("health")));
    run(&mut loaded, 30);
    assert_same(&f.sim, &loaded, "loaded");
    f.sim.restore(&snapshot).unwrap();
    f.wait(0.5);
    assert_same(&f.sim, &loaded, "restored");
}

#[test]
fn a_reload_aborts_a_registered_task_only_if_it_cannot_go_on() {
    let mut f = halfway();
    assert_eq!(f.sim.reload(content("Gather(), Wait(2)")).ended, []);
    assert!(!f.sim.world.satisfies::<&WasAborted>(f.me));
    assert_eq!(f.sim.reload(content("Wait(2), Gather()")).ended.len(), 1);
    assert!(f.sim.world.satisfies::<&WasAborted>(f.me));
    assert_eq!(f.census().runs, 0);
}
