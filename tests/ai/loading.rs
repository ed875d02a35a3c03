//! What loading says about trees, senses and queries.

use crate::support::load;

#[track_caller]
fn assert_error(body: &str, expected: &str) {
    let errors = load(body, &Default::default())
        .err()
        .map(|error| error.to_string())
        .unwrap_or_default();
    assert!(errors.contains(expected), "{body} gave: {errors}");
}

fn tree(root: &str) -> String {
    format!(r#"queries: {{ "q": () }}, trees: {{ "main": {root} }}"#)
}

fn warnings(body: &str) -> Vec<String> {
    let content = load(body, &Default::default()).unwrap_or_else(|error| panic!("{error}"));
    content.warnings().iter().map(ToString::to_string).collect()
}

#[test]
fn mistakes_in_a_tree_are_load_errors() {
    let cases = [
        (
            r#"SetKey("enemey", "self")"#,
            "unknown key `enemey`; did you mean `enemy`?",
        ),
        (r#"If("key.flg")"#, "unknown key `flg`"),
        (r#"SetKey("enemy", "1 + 2")"#, "expected an actor"),
        (r#"MoveTo("key.count")"#, "`key.count` is a number"),
        (r#"Query("q", "count")"#, "the key `count` holds a number"),
        (
            r#"Forever(services: [Perceive("spot")])"#,
            "the key `spot` holds a point, and this writes an actor",
        ),
        (
            r#"Forever(services: [Perceive])"#,
            "`Perceive` needs `key` or `position`",
        ),
        (
            r#"Forever(services: [Activate("attack")])"#,
            "unknown service `Activate`",
        ),
        (
            r#"Forever(services: [SetKey(key: "count", to: 1, every: 0)])"#,
            "at least 0.001",
        ),
        (
            r#"Loop(services: [Perceive("enemy")], steps: Wait(1))"#,
            "has no services",
        ),
        (
            r#"Activate("atack")"#,
            "unknown ability `atack`; did you mean `attack`?",
        ),
        (r#"Press("jump")"#, "unknown input `jump`"),
        (r#"Damage(5)"#, "unknown node `Damage`"),
        (r#"Selct([])"#, "did you mean `Select`?"),
        (r#"Wait(secnds: 1)"#, "did you mean `seconds`?"),
        (r#"Wait(-1)"#, "at least 0"),
        (r#"Chance(30, Wait(1))"#, "at most 1"),
        (r#"Loop"#, "`Loop` needs `steps`"),
        (r#"Parallel(Wait(1))"#, "`Parallel` needs `background`"),
        (
            r#"If(when: "chance(0.5)", abort: Self)"#,
            "cannot be random",
        ),
        (
            r#"If(when: "key.flag", watch: "key.enemy")"#,
            "`watch` does nothing without `abort`",
        ),
        (
            r#"Cooldown(seconds: 1, abort: Both)"#,
            "only `LowerPriority`",
        ),
        (
            r#"[Wait(1), Subtree("main")]"#,
            "the tree `main` includes itself",
        ),
        ("5", "expected a tree's node"),
    ];
    for (root, expected) in cases {
        assert_error(&tree(root), expected);
    }
    assert_error(
        r#"trees: { "a": Subtree("b"), "b": Select([Subtree("a")]) }"#,
        "the tree `a` includes itself",
    );
    assert_error(
        r#"actors: { "a": (tree: "nothing") }"#,
        "unknown tree `nothing`",
    );
}

#[test]
fn trees_past_a_limit_are_refused() {
    let chain = |count: usize, node: &str| {
        let trees: String = (0..count)
            .map(|at| {
                format!(
                    r#""t{at}": {},"#,
                    node.replace('#', &format!("\"t{}\"", at + 1))
                )
            })
            .collect();
        format!(r#"trees: {{ {trees} "t{count}": Wait(1) }}"#)
    };
    assert_error(&chain(100, "Subtree(#)"), "nested 64 deep");
    assert_error(
        &chain(30, "[Subtree(#), Subtree(#)]"),
        "may have 10000 nodes",
    );
    assert_error(
        &tree(&format!("Random([{}])", "Wait(1), ".repeat(65))),
        "at most 64 branches",
    );
    assert!(
        load(
            &tree(&format!("Random([{}])", "Wait(1), ".repeat(64))),
            &Default::default()
        )
        .is_ok()
    );
}

#[test]
fn a_branch_that_cannot_be_reached_gets_a_warning() {
    let cases = [
        ("Select([Wait(1), Fail])", "never fails"),
        (
            r#"Select([ForceSuccess(Activate("attack")), Fail])"#,
            "never fails",
        ),
        ("[Loop(Wait(1)), Wait(1)]", "never succeeds"),
        ("[[Wait(1), Invert(Succeed)], Wait(1)]", "never succeeds"),
        ("If(false, Wait(1))", "never lets it start"),
        ("Random([(0, Wait(1)), Wait(2)])", "its weight is 0"),
        (
            r#"Select([[If(when: "key.flag", abort: Both), Wait(1)], Forever])"#,
            "nothing of lower priority",
        ),
    ];
    for (root, expected) in cases {
        let warnings = warnings(&tree(root));
        assert!(
            warnings.len() == 1 && warnings[0].contains(expected),
            "{root} gave {warnings:?}"
        );
    }
    let sound = r#"Select([TimeLimit(1, Forever), Cooldown(1, If(when: "key.flag", abort: Both, then: Wait(1))), Forever])"#;
    assert_eq!(warnings(&tree(sound)), [""; 0]);
}

#[test]
fn an_ability_that_a_trees_actor_can_never_have_gets_a_warning() {
    let content = |abilities: &str, effects: &str| {
        let trees = r#"trees: { "main": Subtree("fight"), "fight": Activate("jab") }"#;
        warnings(&format!(
            r#"{trees}, actors: {{ "a": (tree: "main", abilities: [{abilities}]) }}, effects: {{ {effects} }}"#
        ))
    };
    assert!(content("", "")[0].contains("`a` runs this tree, and no content grants it `jab`"));
    assert!(content(r#""jab""#, "").is_empty());
    assert!(content("", r#""gift": (duration: 5, abilities: ["jab"])"#).is_empty());
}

#[test]
fn mistakes_in_a_query_are_load_errors() {
    let cases = [
        ("items: Donut(inner: -1)", "at least 0"),
        (
            "items: Donut(inner: 11, outer: 10)",
            "`inner` is 11, which is more than `outer`, 10",
        ),
        ("items: Donut(inner: 0, outer: 0)", "above 0"),
        ("items: Donut(rings: 0)", "at least 1"),
        ("items: Donut(points: 0)", "at least 1"),
        ("items: RandomDonut(inner: 14)", "more than `outer`"),
        ("items: Donut(rings: 101, points: 100)", "at most 10000"),
        ("items: Grid(radius: 100, spacing: 0.1)", "at most 10000"),
        ("items: Doughnut", "unknown generator `Doughnut`"),
        ("tests: [Distance(min: 5, max: 2)]", "more than `max`"),
        ("tests: [LineOfSight(min: 1)]", "has no field `min`"),
        ("tests: [Distance(weight: -1)]", "at least 0"),
        (r#"tests: [Tags("No.Such")]"#, "unknown tag"),
        (r#"around: "item""#, "only a query's tests have an item"),
        ("pick: Random(2)", "at most 1"),
    ];
    for (query, expected) in cases {
        assert_error(&format!(r#"queries: {{ "q": ({query}) }}"#), expected);
    }
    assert_error(
        &format!(
            r#"queries: {{ "q": (tests: [{}]) }}"#,
            "Random, ".repeat(33)
        ),
        "at most 32 tests",
    );
}

#[test]
fn mistakes_in_senses_are_load_errors() {
    let cases = [
        (
            "sight: (radius: 10, lose_radius: 9)",
            "`lose_radius` must be at least `radius`",
        ),
        ("sight: (half_angle: 200)", "at most 180"),
        ("sight: (every: 0)", "at least 0.001"),
        ("hearng: 5", "did you mean `hearing`?"),
    ];
    for (senses, expected) in cases {
        assert_error(
            &format!(r#"actors: {{ "a": (senses: ({senses})) }}"#),
            expected,
        );
    }
}

#[test]
fn the_manuals_snippets_load_or_are_excerpts_of_the_duel() {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let duel = unindented(include_str!("../../abilities/duel.ron"));
    let mut sources = hecs_gas::Sources::new();
    for (at, block) in include_str!("../../docs/ai.md")
        .split("```")
        .enumerate()
        .skip(1)
        .step_by(2)
    {
        let (kind, text) = block.split_once('\n').unwrap();
        if kind.trim() == "ron,excerpt" {
            assert!(duel.contains(&unindented(text)), "the duel has no:\n{text}");
        } else {
            sources = sources.with(format!("{at}.ron"), text);
            let content = hecs_gas::Content::from_sources(&sources, &Default::default());
            assert_eq!(
                content
                    .unwrap_or_else(|error| panic!("{error}"))
                    .warnings()
                    .len(),
                0
            );
        }
    }
}
