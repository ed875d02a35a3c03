//! A game's own tasks, decorators, services, generators and tests.

use hecs_gas::arena::Arena;
use hecs_gas::extend::{Call, Context, Items, Keys, Progress, Service, Task};
use hecs_gas::{DebugColor, Error, Figure, Querier, Registry, Time, Type, Vec3};

use crate::support::{Fight, load};

/// What the game's task has done to an agent.
#[derive(Default)]
struct Journal(Vec<String>);

fn write(context: &mut Context<'_>, entry: String) {
    let me = context.call().me().unwrap();
    context
        .world_mut()
        .get::<&mut Journal>(me)
        .unwrap()
        .0
        .push(entry);
}

/// Digs once a second, a given number of times.
struct Dig;

impl Task for Dig {
    type State = u32;

    fn start(&self, _: &mut Context<'_>) -> u32 {
        0
    }

    fn poll(&self, dug: &mut u32, context: &mut Context<'_>) -> Progress {
        if f64::from(*dug) >= context.call().number(0) {
            return Progress::Done;
        }
        *dug += 1;
        write(context, format!("dig {dug}"));
        Progress::Sleep(Time::from_secs(1.0))
    }

    fn abort(&self, dug: u32, context: &mut Context<'_>) {
        write(context, format!("stop after {dug}"));
    }
}

#[test]
fn a_games_task_has_fresh_state_on_each_entry_and_hears_of_an_abort() {
    let registry = Registry::new().tree_task("Dig", &[("times", Type::Number)], Dig);
    let tree =
        r#"[Wait(1), Dig(name: "short", times: 2), ForceSuccess(TimeLimit(1.5, Dig(5))), Forever]"#;
    let (mut fight, agent) = Fight::extended(&Fight::agent_with(tree), &registry).with("agent");
    fight.world.insert_one(agent, Journal::default()).unwrap();
    fight.run(9.0);
    assert_eq!(fight.trace(agent), ["1000 short", "3000 short ok"]);
    assert_eq!(
        fight.world.get::<&Journal>(agent).unwrap().0,
        ["dig 1", "dig 2", "dig 1", "dig 2", "stop after 2"]
    );
}

/// Does something to its own agent, and says that it is done.
struct Meddle(fn(&mut Context<'_>));

impl Task for Meddle {
    type State = ();

    fn start(&self, context: &mut Context<'_>) {
        self.0(context);
    }

    fn poll(&self, (): &mut (), _: &mut Context<'_>) -> Progress {
        Progress::Done
    }
}

#[test]
fn a_task_that_stops_its_tree_or_despawns_its_actor_is_the_last_to_run() {
    let stop = Meddle(|context| {
        let me = context.call().me().unwrap();
        context.edit().stop_tree(me).unwrap();
    });
    let despawn = Meddle(|context| {
        let me = context.call().me().unwrap();
        context.edit().despawn(me).unwrap();
    });
    for task in [stop, despawn] {
        let tree = r#"[Meddle(name: "1"), Succeed(name: "2"), Succeed(name: "3")]"#;
        let (mut fight, agent) = Fight::extended(
            &Fight::agent_with(tree),
            &Registry::new().tree_task("Meddle", &[], task),
        )
        .with("agent");
        fight.run(1.0);
        assert_eq!(fight.trace(agent), ["0 1", "0 1 aborted"]);
    }
}

struct Lamp(f64);

#[test]
fn a_games_decorator_reads_its_components_and_aborts() {
    let registry = Registry::new().decorator("Lit", &[("least", Type::Number)], |call| {
        let lamp = call.me().and_then(|me| call.world().get::<&Lamp>(me).ok());
        lamp.is_some_and(|lamp| lamp.0 >= call.number(0))
    });
    let tree = r#"Select([Lit(least: 5, abort: Both, then: Forever(name: "work")), Forever(name: "sleep")])"#;
    let (mut fight, agent) = Fight::extended(&Fight::agent_with(tree), &registry).with("agent");
    for brightness in [4.0, 6.0, 1.0] {
        fight.world.insert_one(agent, Lamp(brightness)).unwrap();
        fight.run(1.0);
    }
    assert_eq!(
        fight.trace(agent),
        [
            "0 sleep",
            "1017 sleep aborted",
            "1017 work",
            "2017 work aborted",
            "2017 sleep"
        ]
    );
}

struct Tally;

impl Service for Tally {
    type State = f64;

    fn update(&self, total: &mut f64, call: &Call<'_>, keys: &mut Keys<'_>) {
        *total += call.number(0);
        let key = keys.find("count").unwrap();
        assert_eq!(
            keys.set(key, Vec3::X),
            Err(Error::UnknownValue("count".into()))
        );
        keys.set(key, *total).unwrap();
    }
}

#[test]
fn a_games_service_keeps_state_until_its_branch_is_left() {
    let registry = Registry::new().service("Tally", &[("by", Type::Number)], Tally);
    let tree = "Wait(seconds: 2.5, services: [Tally(by: 10, every: 1)])";
    let (mut fight, agent) = Fight::extended(&Fight::agent_with(tree), &registry).with("agent");
    let totals = [(); 4].map(|()| {
        let total = fight.number(agent, "key.count");
        fight.run(1.0);
        total
    });
    assert_eq!(totals, [10.0, 20.0, 30.0, 10.0]);
}

/// The random donut, as a game would write it.
fn scatter(call: &Call<'_>, items: &mut Items<'_>) {
    let (inner, outer, center) = (call.number(0), call.number(1), items.center());
    let scene = call.view().scene();
    for radius in [inner, outer] {
        items.draw(
            Figure::Sphere {
                center,
                radius: radius as f32,
            },
            DebugColor::Blue,
        );
    }
    for _ in 0..call.number(2) as u32 {
        let direction = scene.up().direction((360.0 * call.random()) as f32);
        let point = center + direction * (inner + (outer - inner) * call.random()) as f32;
        let projected = scene.project(call.world(), point, outer as f32);
        if let Some(point) = projected.filter(|point| point.distance(center) >= inner as f32) {
            items.add_point(point);
        }
    }
}

#[test]
fn a_game_can_write_the_random_donut_itself() {
    let parameters = ["inner", "outer", "points"].map(|name| (name, Type::Number));
    let registry = Registry::new().generator("Scatter", &parameters, scatter);
    let [own, stock] = ["Scatter", "RandomDonut"].map(|generator| {
        let arena = Arena::builder().size(18.0, 40.0).pillar([0.0, 9.0], 2.5).build().unwrap();
        let content = format!(r#"queries: {{ "q": (items: {generator}(inner: 7, outer: 13, points: 200), pick: All) }}"#);
        let mut fight = Fight::extended(&content, &registry).in_arena(arena);
        fight.combat.set_debug(true);
        (fight.points([2.0, 0.0, 0.0]), fight.combat.debug_shapes().to_vec())
    });
    assert!((100..200).contains(&own.0.len()));
    assert_eq!(own, stock);
}

#[test]
fn a_games_test_filters_and_scores() {
    let registry = Registry::new().query_test("Glow", &[("scale", Type::Number)], |call, item| {
        Some(call.world().get::<&Lamp>(item.actor?).ok()?.0 * call.number(0))
    });
    let content = r#"queries: { "q": (items: Actors(20), tests: [Glow(scale: "item.health / 50", min: 3, shape: Inverse)], pick: All) }"#;
    let mut fight = Fight::extended(content, &registry);
    let dummies = [1.0, 3.0, 5.0, 7.0].map(|x| fight.spawn("dummy", [x, 0.0]));
    for (&dummy, brightness) in dummies.iter().zip([9.0, 1.0, 2.0]) {
        fight.world.insert_one(dummy, Lamp(brightness)).unwrap();
    }
    let result = fight.ask(Vec3::ZERO);
    let found: Vec<_> = result
        .picked()
        .iter()
        .map(|item| (item.actor().unwrap(), item.tests()[0].value(), item.score()))
        .collect();
    assert_eq!(found, [(dummies[2], 4.0, 1.0), (dummies[0], 18.0, 0.0)]);
}

#[test]
fn an_extensions_parameters_are_checked_at_load() {
    let registry = Registry::new().tree_task("Dig", &[("times", Type::Number)], Dig);
    for (tree, expected) in [
        ("Dig", "needs `times`"),
        (r#"Dig("self")"#, "expected a number"),
        ("Dug(1)", "did you mean `Dig`?"),
    ] {
        let error = load(&Fight::agent_with(tree), &registry)
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn calls_with_stale_entities_foreign_ids_or_no_place_are_errors() {
    let mut fight =
        Fight::new(r#"queries: { "q": (around: "target") }, trees: { "main": Forever }"#);
    let other = load(
        r#"queries: { "a": (), "b": () }, trees: { "a": Fail, "b": Fail }"#,
        &Registry::new(),
    )
    .unwrap();
    let (query, tree) = (
        fight.combat.content().query("q").unwrap(),
        fight.combat.content().tree("main").unwrap(),
    );
    let [alive, dead, gone] = [("dummy", 1.0), ("able", 3.0), ("dummy", 5.0)]
        .map(|(name, x)| fight.spawn(name, [x, 0.0]));
    fight.activate(dead, "perish");
    fight.world.despawn(gone).unwrap();
    assert_eq!(fight.points(Querier::default().target(alive)), [Vec3::X]);

    let mut edit = fight.edit();
    assert_eq!(edit.run_query(query, gone), Err(Error::NoSuchActor(gone)));
    assert_eq!(
        edit.run_query(query, Vec3::NAN),
        Err(Error::NotFinite("center"))
    );
    assert_eq!(
        edit.run_query(other.query("b").unwrap(), alive),
        Err(Error::ForeignId("query"))
    );
    assert_eq!(
        edit.start_tree(alive, other.tree("b").unwrap()),
        Err(Error::ForeignId("tree"))
    );
    assert_eq!(edit.start_tree(dead, tree), Err(Error::Dead(dead)));
    assert_eq!(edit.stop_tree(gone), Err(Error::NoSuchActor(gone)));
}
