//! Where the stock generators put their items.

use hecs_gas::arena::Arena;
use hecs_gas::{EventKind, Fault, Figure, Time, Up, Vec3};

use crate::support::{Fight, assert_near};

const DONUT: &str = "inner: 300, outer: 1000, rings: 3, points: 8";

fn points(items: &str) -> Vec<Vec3> {
    let (mut fight, asker) = Fight::query(&format!("items: {items}, pick: All"));
    fight.points(asker)
}

#[test]
fn a_plain_donut_goes_spoke_by_spoke() {
    let points = points(&format!("Donut({DONUT})"));
    assert_eq!(points.len(), 24);
    for (at, expected) in [
        (0, [300.0, 0.0]),
        (1, [650.0, 0.0]),
        (2, [1000.0, 0.0]),
        (3, [212.13, 212.13]),
        (23, [707.11, -707.11]),
    ] {
        assert_near(points[at], expected);
    }
}

#[test]
fn a_spiral_donut_goes_ring_by_ring_each_turned_further() {
    let points = points(&format!("Donut({DONUT}, spiral: true)"));
    assert_eq!(points.len(), 24);
    assert_near(points[8], [627.85, 168.23]);
    assert_near(points[16], [866.03, 500.0]);
}

#[test]
fn an_arc_includes_its_edge() {
    for direction in ["self.facing", "point(-3, 7, 2)"] {
        let count = |spiral, arc| {
            points(&format!(
                r#"Donut({DONUT}, spiral: {spiral}, arc: {arc}, direction: "{direction}")"#
            ))
            .len()
        };
        assert_eq!([30, 45, 90].map(|arc| count(false, arc)), [3, 9, 15]);
        assert_eq!([30, 45, 90].map(|arc| count(true, arc)), [5, 7, 13]);
    }
}

#[test]
fn an_arcs_first_spoke_lies_along_a_facing_or_a_line_between_contexts() {
    let (mut fight, asker) = Fight::query(&format!("items: Donut({DONUT}, arc: 30), pick: All"));
    fight
        .arena
        .set_pose(asker, hecs_gas::Pose::default().facing(Vec3::Y));
    assert_near(fight.points(asker)[0], [0.0, 300.0]);

    let (mut fight, asker) = Fight::query(&format!(
        r#"items: Donut({DONUT}, arc: 30, direction: "direction(self, key.enemy)"), pick: All"#
    ));
    assert!(fight.points(asker).is_empty());
    let enemy = fight.spawn("dummy", [-3.0, 4.0]);
    fight.set(asker, "enemy", enemy);
    assert_near(fight.points(asker)[0], [-180.0, 240.0]);
}

#[test]
fn one_ring_lies_at_the_inner_radius() {
    let points = points("Donut(inner: 300, outer: 1000, rings: 1, points: 8)");
    assert_eq!(points.len(), 8);
    assert!(
        points
            .iter()
            .all(|point| (point.length() - 300.0).abs() < 0.01)
    );
}

#[test]
fn a_donut_is_made_around_each_center() {
    let mut fight = Fight::new(&format!(
        r#"queries: {{ "q": (around: "key.crowd", items: Donut({DONUT}), pick: All), "crowd": (items: Actors(50), pick: All) }},
        trees: {{ "main": [Query("crowd", "crowd"), Forever] }},
        actors: {{ "asker": (tree: "main", radius: 0.4) }}"#
    ));
    fight.spawn("dummy", [10.0, 0.0]);
    fight.spawn("dummy", [0.0, 20.0]);
    let asker = fight.spawn("asker", [0.0, 0.0]);
    let points = fight.points(asker);
    assert_eq!(points.len(), 48);
    assert_near(points[0], [310.0, 0.0]);
    assert_near(points[24], [300.0, 20.0]);
}

#[test]
fn parameters_are_read_when_the_query_runs_and_nonsense_gives_no_items() {
    let cases = [
        (
            r#"Donut(inner: "key.count", outer: 10)"#,
            [(5.0, 24), (-1.0, 0), (11.0, 0)],
        ),
        (
            r#"Donut(inner: 0, outer: "key.count")"#,
            [(5.0, 24), (0.0, 0), (-1.0, 0)],
        ),
        (
            r#"Donut(rings: "key.count")"#,
            [(2.0, 16), (0.0, 0), (-1.0, 0)],
        ),
        (
            r#"Donut(points: "key.count")"#,
            [(2.0, 6), (0.0, 0), (-1.0, 0)],
        ),
        (
            r#"RandomDonut(inner: "key.count", outer: 10)"#,
            [(10.0, 10), (-1.0, 0), (11.0, 0)],
        ),
        (
            r#"Grid(radius: 2, spacing: "key.count")"#,
            [(2.0, 9), (0.0, 0), (-1.0, 0)],
        ),
    ];
    for (items, runs) in cases {
        let (mut fight, asker) = Fight::query(&format!("items: {items}, pick: All"));
        for (value, count) in runs {
            fight.set(asker, "count", value);
            assert_eq!(fight.points(asker).len(), count, "{items} with {value}");
        }
    }
}

#[test]
fn a_query_that_computes_too_many_items_finds_nothing_and_says_so() {
    for items in [
        r#"Donut(rings: "key.count", points: "key.count")"#,
        r#"RandomDonut(points: "key.count")"#,
        r#"Grid("key.count")"#,
    ] {
        let (mut fight, asker) = Fight::query(&format!("items: {items}"));
        fight.set(asker, "count", 1e30);
        assert!(fight.points(asker).is_empty());
        assert!(
            fight
                .events
                .iter()
                .any(|event| matches!(event.kind, EventKind::Fault(Fault::Limit { .. }))),
            "{items}"
        );
    }
}

#[test]
fn a_random_donut_is_uniform_in_direction_and_in_radius_or_area() {
    for (by_area, inside_the_middle) in [(false, 0.5), (true, 0.425)] {
        let points = points(&format!(
            "RandomDonut(inner: 700, outer: 1300, points: 10000, by_area: {by_area})"
        ));
        let share = |test: fn(&Vec3) -> bool| {
            points.iter().filter(|point| test(point)).count() as f64 / 10_000.0
        };
        assert!(
            points
                .iter()
                .all(|point| (700.0..1300.01).contains(&point.length()) && point.z == 0.0)
        );
        assert!((share(|point| point.length() < 1000.0) - inside_the_middle).abs() < 0.015);
        assert!((share(|point| point.x > 0.0 && point.y < 0.0) - 0.25).abs() < 0.015);
    }
}

#[test]
fn a_random_donut_has_ten_points_and_shows_both_circles_for_three_seconds() {
    let (mut fight, asker) = Fight::query("items: RandomDonut(700, 1300), pick: All");
    fight.combat.set_debug(true);
    assert_eq!(fight.points(asker).len(), 10);
    let circles = fight
        .combat
        .debug_shapes()
        .iter()
        .filter_map(|shape| match shape.figure {
            Figure::Sphere { radius, .. } => Some((radius, shape.until)),
            _ => None,
        });
    assert!(circles.eq([700.0, 1300.0].map(|radius| (radius, Time::from_secs(3.0)))));
}

#[test]
fn a_point_that_projection_pulls_inside_the_inner_radius_is_dropped() {
    let mut fight = Fight::new(r#"queries: { "q": (items: RandomDonut(7, 13, 500), pick: All) }"#)
        .in_arena(Arena::builder().size(10.0, 40.0).build().unwrap());
    let points = fight.points(Vec3::ZERO);
    assert!((150..400).contains(&points.len()), "{}", points.len());
    assert!(
        points
            .iter()
            .all(|point| point.length() >= 7.0 && point.x.abs() <= 4.5001)
    );
}

#[test]
fn points_that_miss_the_mesh_are_dropped_and_near_ones_are_moved() {
    let arena = Arena::builder()
        .block([5.0, 0.0], [4.0, 4.0])
        .block([0.0, 5.7], [4.0, 1.0])
        .build()
        .unwrap();
    let mut fight = Fight::new(r#"queries: { "q": (items: Circle(5, 4), project: 1, pick: All) }"#)
        .in_arena(arena);
    let points = fight.points(Vec3::ZERO);
    assert_eq!(points.len(), 3);
    assert_near(points[0], [0.0, 4.7]);
}

#[test]
fn grids_circles_and_cones_have_their_shapes() {
    let grid = points("Grid(radius: 0.3, spacing: 0.1)");
    assert_eq!(grid.len(), 49);
    assert_near(grid[0], [-0.3, -0.3]);
    assert_near(grid[48], [0.3, 0.3]);

    let circle = points("Circle(radius: 2, points: 4)");
    let cone = points("Cone(range: 4, half_angle: 90, rings: 2, points: 3)");
    assert_eq!((circle.len(), cone.len()), (4, 6));
    let expected = [
        [2, 0],
        [0, 2],
        [-2, 0],
        [0, -2],
        [0, -2],
        [0, -4],
        [2, 0],
        [4, 0],
        [0, 2],
        [0, 4],
    ];
    for (&point, expected) in circle.iter().chain(&cone).zip(expected) {
        assert_near(point, expected.map(|it| it as f32));
    }
}

#[test]
fn angles_run_counter_clockwise_about_any_up_axis() {
    let arena = Arena::builder().up(Up::Y).build().unwrap();
    let mut fight =
        Fight::new(r#"queries: { "q": (items: Circle(2, 4), pick: All) }"#).in_arena(arena);
    assert!(fight.points(Vec3::ZERO)[1].distance(Vec3::new(0.0, 0.0, -2.0)) < 1e-5);
}

#[test]
fn actors_in_range_leave_out_the_querier_unless_asked() {
    for (options, expected) in [
        ("", vec![3.0, 6.0]),
        ("include_self: true", vec![0.0, 3.0, 6.0]),
        ("teams: Friendly", vec![3.0]),
    ] {
        let (mut fight, asker) =
            Fight::query(&format!("items: Actors(radius: 6, {options}), pick: All"));
        fight.spawn("asker", [3.0, 0.0]);
        fight.spawn("dummy", [6.0, 0.0]);
        fight.spawn("dummy", [-6.01, 0.0]);
        assert_eq!(
            fight
                .points(asker)
                .iter()
                .map(|point| point.x)
                .collect::<Vec<_>>(),
            expected,
            "{options}"
        );
    }
}

#[test]
fn perceived_actors_are_where_they_were_last_sensed() {
    for (unseen, expected) in [(false, vec![3.0]), (true, vec![3.0, 6.0])] {
        let (mut fight, asker) =
            Fight::query(&format!("items: Perceived(unseen: {unseen}), pick: All"));
        let [_, leaver] = [3.0, 6.0].map(|x| fight.spawn("dummy", [x, 0.0]));
        fight.run(0.2);
        fight.put(leaver, [60.0, 0.0]);
        fight.run(0.2);
        assert_eq!(
            fight
                .points(asker)
                .iter()
                .map(|point| point.x)
                .collect::<Vec<_>>(),
            expected
        );
    }
}
