//! Filters, scores and picks.

use hecs_gas::Vec3;
use hecs_gas::arena::Arena;

use crate::support::{Fight, assert_near};

/// Points at 2, 4, 6, 8 and 10 along +X.
const LINE: &str = "items: Donut(inner: 2, outer: 10, rings: 5, points: 1)";

/// The x and the score of each item that passed, best first.
fn ranking(tests: &str) -> Vec<(f32, f64)> {
    let (mut fight, asker) = Fight::query(&format!("{LINE}, tests: [{tests}]"));
    fight
        .ask(asker)
        .items()
        .iter()
        .map(|item| (item.position().unwrap().x, item.score()))
        .collect()
}

#[test]
fn values_are_spread_between_the_lowest_and_highest_survivor() {
    let expected = [(8.0, 1.0), (6.0, 0.5), (4.0, 0.0)];
    assert_eq!(ranking("Distance(min: 3, max: 9, weight: 1)"), expected);
    assert_eq!(
        ranking(r#"Distance, When("item.x > 3 and item.x < 9")"#),
        expected
    );
}

#[test]
fn scores_are_shaped_and_weighted() {
    let score_at_four = |test| ranking(test).iter().find(|item| item.0 == 4.0).unwrap().1;
    assert_eq!(score_at_four("Distance(shape: Linear)"), 0.25);
    assert_eq!(score_at_four("Distance(shape: Inverse)"), 0.75);
    assert_eq!(score_at_four("Distance(shape: Square)"), 0.0625);
    assert_eq!(score_at_four("Distance(shape: Root, weight: 3)"), 1.5);
}

#[test]
fn equal_values_give_equal_scores_and_the_first_item_wins() {
    assert_eq!(
        ranking("Value(of: 7, weight: 2, shape: Inverse)"),
        [2.0, 4.0, 6.0, 8.0, 10.0].map(|x| (x, 2.0))
    );
}

#[test]
fn extreme_values_never_make_a_score_that_is_not_a_number() {
    assert_eq!(
        ranking(r#"Value("(item.x - 6) * 4e307")"#)[..3],
        [(10.0, 1.0), (8.0, 0.75), (6.0, 0.5)]
    );
    assert_eq!(ranking(r#"Value("1 / (item.x - 6)")"#).len(), 4);
}

#[test]
fn a_test_of_true_or_false_filters_unless_it_is_given_a_weight() {
    assert_eq!(ranking(r#"When("item.x > 7")"#), [(8.0, 0.0), (10.0, 0.0)]);
    assert_eq!(
        ranking(r#"When(holds: "item.x > 3", is: false)"#),
        [(2.0, 0.0)]
    );
    assert_eq!(
        ranking(r#"When(holds: "item.x > 9", weight: 2)"#)[..2],
        [(10.0, 2.0), (2.0, 0.0)]
    );
    assert_eq!(
        ranking(r#"When(holds: "item.x > 9", weight: 2, filter: true)"#),
        [(10.0, 2.0)]
    );
}

#[test]
fn a_missing_context_drops_every_item() {
    for test in ["Distance", "Dot", "PathLength"] {
        assert!(ranking(&format!(r#"{test}("key.enemy")"#)).is_empty());
    }
    assert!(ranking(r#"LineOfSight(from: "key.enemy", is: false)"#).is_empty());
}

#[test]
fn each_item_reports_its_value_and_score_for_each_test() {
    let (mut fight, asker) = Fight::query(&format!(
        r#"{LINE}, tests: [Distance(weight: 2), Value(name: "near 8", of: "abs(item.x - 8)", shape: Inverse, weight: 3)]"#
    ));
    let result = fight.ask(asker);
    let best = &result.picked()[0];
    let marks: Vec<_> = best
        .tests()
        .iter()
        .map(|test| (test.name(), test.value(), test.score()))
        .collect();
    assert_eq!(marks, [("Distance", 8.0, 1.5), ("near 8", 0.0, 3.0)]);
    assert_eq!(
        (best.score(), result.picked().len(), result.items().len()),
        (4.5, 1, 5)
    );
}

#[test]
fn a_random_pick_is_any_item_that_scores_its_share_of_the_best() {
    let (mut fight, asker) = Fight::query(&format!("{LINE}, tests: [Distance], pick: Random(0.5)"));
    let picks: Vec<f32> = (0..900).map(|_| fight.points(asker)[0].x).collect();
    let counts = [6.0, 8.0, 10.0].map(|x| picks.iter().filter(|&&pick| pick == x).count());
    assert_eq!(counts.iter().sum::<usize>(), 900);
    assert!(
        counts.iter().all(|count| count.abs_diff(300) < 50),
        "{counts:?}"
    );
}

#[test]
fn all_gives_the_best_first_up_to_its_limit() {
    let (mut fight, asker) = Fight::query(&format!("{LINE}, tests: [Distance], pick: All(2)"));
    assert_eq!(fight.points(asker), [Vec3::X * 10.0, Vec3::X * 8.0]);
}

#[test]
fn the_random_test_varies_the_best() {
    let (mut fight, asker) = Fight::query(&format!("{LINE}, tests: [Random]"));
    let picks: std::collections::BTreeSet<i32> =
        (0..100).map(|_| fight.points(asker)[0].x as i32).collect();
    assert_eq!(picks.len(), 5);
}

#[test]
fn dot_finds_the_place_behind_an_enemy() {
    let (mut fight, asker) =
        Fight::query(r#"around: "key.enemy", items: Circle(2, 8), tests: [Dot(shape: Inverse)]"#);
    let enemy = fight.spawn_facing("dummy", [5.0, 5.0], Vec3::Y);
    fight.set(asker, "enemy", enemy);
    assert_near(fight.points(asker)[0], [5.0, 3.0]);
}

/// What a query picks of the four points 6 from the origin, with +X walled off and +Y behind a screen.
fn among_walls(tests: &str) -> Vec<[i32; 2]> {
    let arena = Arena::builder()
        .size(20.0, 20.0)
        .wall([4.0, -11.0], [4.0, 11.0], 0.5)
        .wall([-2.0, 5.0], [2.0, 5.0], 0.5);
    let mut fight = Fight::new(&format!(
        r#"queries: {{ "q": (items: Circle(6, 4), tests: [{tests}], pick: All) }}"#
    ))
    .in_arena(arena.build().unwrap());
    fight.spawn("dummy", [-6.0, 1.0]);
    fight
        .points(Vec3::ZERO)
        .iter()
        .map(|point| [point.x.round() as i32, point.y.round() as i32])
        .collect()
}

#[test]
fn tests_of_sight_paths_and_overlap_ask_the_scene() {
    assert_eq!(among_walls("LineOfSight"), [[-6, 0], [0, -6]]);
    assert_eq!(among_walls("LineOfSight(is: false), PathExists"), [[0, 6]]);
    assert_eq!(among_walls("PathLength"), [[0, 6], [-6, 0], [0, -6]]);
    assert_eq!(among_walls("PathLength(max: 7)"), [[-6, 0], [0, -6]]);
    assert_eq!(among_walls("Overlap(1)"), [[0, 6], [-6, 0]]);
    assert_eq!(among_walls("Overlap(radius: 1, walls: false)"), [[-6, 0]]);
    assert_eq!(among_walls("Overlap(radius: 1, actors: false)"), [[0, 6]]);
}

#[test]
fn an_ability_summons_where_a_query_says() {
    let mut fight = Fight::new(&format!(
        r#"queries: {{ "q": ({LINE}, tests: [Distance("target")]) }},
        abilities: {{ "summon": (steps: [Target(Radius(50)), Query("q"), Spawn("pet", "targets")]) }},
        actors: {{ "mage": (radius: 0.4, abilities: ["summon"]), "pet": (radius: 0.4) }}"#
    ));
    let mage = fight.spawn("mage", [0.0, 0.0]);
    fight.spawn("dummy", [20.0, 0.0]);
    fight.activate(mage, "summon");
    assert_eq!(
        fight
            .spawned("pet")
            .iter()
            .map(|spawn| spawn.1)
            .collect::<Vec<_>>(),
        [Vec3::X * 2.0]
    );
}

#[test]
fn a_test_with_too_many_pairs_of_item_and_context_finds_nothing() {
    let mut fight = Fight::new(
        r#"queries: { "many": (items: Grid(20), pick: All), "q": (items: Grid(20), tests: [PathLength("key.crowd")]) },
        trees: { "main": [Query("many", "crowd"), Forever] },
        actors: { "asker": (tree: "main") }"#,
    );
    let asker = fight.spawn("asker", [0.0, 0.0]);
    assert!(fight.points(asker).is_empty());
    assert!(
        fight
            .events
            .iter()
            .any(|event| matches!(event.kind, hecs_gas::EventKind::Fault(_)))
    );
}

#[test]
fn rounding_tells_no_points_of_a_circle_apart() {
    for center in ["3.3, 0.7", "103.7, -51.3", "-4321.9, 777.7"] {
        let (mut fight, asker) = Fight::query(&format!(
            r#"items: Circle(radius: 5, points: 24), around: "point({center}, 0)",
            tests: [Distance(min: 5, max: 5, weight: 2)]"#
        ));
        let found = fight.ask(asker);
        let scores: Vec<f64> = found.items().iter().map(|item| item.score()).collect();
        assert_eq!(scores, [2.0; 24], "around {center}");
    }
}
