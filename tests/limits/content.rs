use hecs_gas::{Content, Pose, Registry, Simulation, Sources, Time, limits};

use crate::support::{confined, content, nested, repeated};

/// The error must name the limit, in any of the ways that a number is written.
#[track_caller]
fn assert_sources_refused(sources: Sources, limit: usize) {
    let (error, _) =
        confined(|| Content::from_sources(&sources, &Registry::new()).expect_err("it loaded"));
    let spellings = [limit.to_string(), format!("{} M", limit >> 20)];
    let names_it = |message: &str| {
        spellings
            .iter()
            .any(|it| message.replace(',', "").contains(it))
    };
    let first: Vec<String> = error.errors().take(3).map(ToString::to_string).collect();
    assert!(
        error.errors().any(|it| names_it(it.message())),
        "{limit} is not named: {first:#?}"
    );
}

#[track_caller]
fn assert_refused(text: &str, limit: usize) {
    assert_sources_refused(Sources::new().with("content.ron", text), limit);
}

fn ability(steps: &str) -> String {
    format!(
        r#"(tags: ["A"], abilities: {{"a": (steps: {steps})}}, actors: {{"x": (abilities: ["a"])}})"#
    )
}

/// `count` definitions, each of which uses the next `uses` times, and a last one.
fn chain(
    count: usize,
    uses: usize,
    link: impl Fn(&str) -> String,
    call: &str,
    last: &str,
) -> String {
    let calls = |next| format!(r#"{call}("n{next}"),"#).repeat(uses);
    repeated(count, |at| format!(r#""n{at}": {},"#, link(&calls(at + 1))))
        + &format!(r#""n{count}": {last}"#)
}

fn fragments(count: usize, uses: usize) -> String {
    let fragments = chain(
        count,
        uses,
        |calls| format!("(steps: [{calls}])"),
        "Use",
        "(steps: [Wait(1)])",
    );
    format!(
        r#"(fragments: {{{fragments}}}, abilities: {{"a": (steps: Use("n0"))}}, actors: {{"x": (abilities: ["a"])}})"#
    )
}

fn subtrees(count: usize, uses: usize) -> String {
    let trees = chain(
        count,
        uses,
        |calls| format!("[{calls}]"),
        "Subtree",
        "Wait(1)",
    );
    format!(
        r#"(trees: {{{trees}}}, abilities: {{"a": ()}}, actors: {{"x": (tree: "n0", abilities: ["a"])}})"#
    )
}

#[test]
fn too_many_bytes_or_files_are_refused() {
    let file = |bytes| format!("(){}", " ".repeat(bytes));
    assert_refused(&file(limits::FILE_BYTES), limits::FILE_BYTES);
    let files = |count, text: &str| {
        (0..count).fold(Sources::new(), |all, at| {
            all.with(format!("{at}.ron"), text)
        })
    };
    assert_sources_refused(files(limits::FILES + 1, "()"), limits::FILES);
    let comment = format!("() //{}", "x".repeat(limits::FILE_BYTES - 8));
    assert_sources_refused(files(9, &comment), limits::CONTENT_BYTES);
}

#[test]
fn a_folder_with_too_many_entries_is_refused() {
    let notes = (0..limits::FOLDER_ENTRIES).map(|index| format!("notes/{index}.txt"));
    let sources = notes.fold(Sources::new(), |sources, name| sources.with(name, ""));
    assert_sources_refused(
        sources.with("a.ron", r#"(include: "notes")"#),
        limits::FOLDER_ENTRIES,
    );
}

#[test]
fn too_many_values_are_refused() {
    assert_refused(
        &format!("(tags: [{}])", "0,".repeat(limits::VALUES)),
        limits::VALUES,
    );
}

#[test]
fn brackets_of_any_kind_cannot_nest_without_end() {
    for (open, close) in [
        ("[", "]"),
        ("(a: ", ")"),
        ("{\"a\": ", "}"),
        ("If(", ")"),
        ("Some(", ")"),
        ("[", ""),
    ] {
        assert_refused(
            &ability(&nested(100_000, open, "1", close)),
            limits::NESTING,
        );
    }
    let json = Sources::new().with("curves.json", nested(100_000, "[", "1", "]"));
    assert!(
        confined(|| Content::from_sources(&json, &Registry::new()))
            .0
            .is_err()
    );
    assert!(
        confined(|| Content::from_ron(&nested(100_000, "/*", "", "")))
            .0
            .is_err()
    );
}

#[test]
fn an_expression_cannot_be_too_long_or_too_deep() {
    let wait = |expression: String| ability(&format!("Wait({expression:?})"));
    assert_refused(
        &wait("1".to_owned() + &" ".repeat(limits::EXPRESSION_BYTES)),
        limits::EXPRESSION_BYTES,
    );
    for (open, close) in [
        ("(", ")"),
        ("-", ""),
        ("abs(", ")"),
        ("not ", ""),
        ("time+", ""),
        ("", ".x"),
    ] {
        assert_refused(
            &wait(nested(800, open, "time", close)),
            limits::EXPRESSION_DEPTH,
        );
    }
}

#[test]
fn fragments_cannot_expand_without_end() {
    assert_refused(&fragments(10_000, 1), limits::STEP_DEPTH);
    assert_refused(&fragments(18, 10), limits::STEPS);
    let fragment = format!(r#""f": (steps: [{}])"#, "Wait(1),".repeat(5_000));
    let abilities = repeated(1_000, |at| format!(r#""a{at}": (steps: Use("f")),"#));
    assert_refused(
        &format!("(fragments: {{{fragment}}}, abilities: {{{abilities}}})"),
        limits::EXPANSION,
    );
}

#[test]
fn an_argument_cannot_double_without_end() {
    for (doubled, last) in [
        (r#""$n + $n""#, r#"Wait("$n")"#),
        (r#"["$n", "$n"]"#, r#""$n""#),
    ] {
        let link = |at: usize| {
            format!(
                r#""f{at}": (params: ["n"], steps: Use("f{}", {{"n": {doubled}}})),"#,
                at + 1
            )
        };
        let text = format!(
            r#"(fragments: {{{} "f28": (params: ["n"], steps: {last})}}, abilities: {{"a": (steps: Use("f0", {{"n": 1}}))}})"#,
            repeated(28, link)
        );
        assert_refused(&text, limits::EXPANSION);
    }
}

#[test]
fn subtrees_cannot_expand_without_end() {
    assert_refused(&subtrees(200, 1), limits::TREE_DEPTH);
    assert_refused(&subtrees(5, 10), limits::TREE_NODES);
    assert_refused(&subtrees(25, 10), limits::TREE_NODES);
    let choices = "Wait(1),".repeat(limits::RANDOM_CHOICES + 1);
    assert_refused(
        &format!(r#"(trees: {{"t": Random([{choices}])}})"#),
        limits::RANDOM_CHOICES,
    );
}

#[test]
fn a_line_of_actors_cannot_be_too_long() {
    let actors = repeated(200, |at| format!(r#""a{at}": (extends: "a{}"),"#, at + 1));
    assert_refused(
        &format!(r#"(actors: {{{actors} "a200": ()}})"#),
        limits::STEP_DEPTH,
    );
}

#[test]
fn a_query_cannot_be_too_large() {
    let query = |fields: &str| format!(r#"(queries: {{"q": ({fields})}})"#);
    assert_refused(
        &query("items: Grid(radius: 1e6, spacing: 0.001)"),
        limits::QUERY_ITEMS,
    );
    assert_refused(
        &query("items: Donut(rings: 5000, points: 5000)"),
        limits::QUERY_ITEMS,
    );
    assert_refused(
        &query(&format!(
            "tests: [{}]",
            "Random,".repeat(limits::QUERY_TESTS + 1)
        )),
        limits::QUERY_TESTS,
    );
}

#[test]
fn there_cannot_be_too_many_of_anything() {
    let list = |field, limit: usize| {
        format!(
            "({field}: [{}])",
            repeated(limit + 2, |at| format!(r#""n{at}","#))
        )
    };
    let map = |limit: usize, value| repeated(limit + 1, |at| format!(r#""n{at}": {value},"#));
    assert_refused(&list("inputs", limits::INPUTS), limits::INPUTS);
    assert_refused(&list("tags", limits::DEFINITIONS), limits::DEFINITIONS);
    assert_refused(
        &format!("(effects: {{{}}})", map(limits::DEFINITIONS, "()")),
        limits::DEFINITIONS,
    );
    assert_refused(
        &format!("(attributes: {{{}}})", map(limits::ATTRIBUTES, "0")),
        limits::ATTRIBUTES,
    );
    let variables = map(limits::LIST_ENTRIES, "0");
    assert_refused(
        &format!(r#"(effects: {{"e": (vars: {{{variables}}})}})"#),
        limits::LIST_ENTRIES,
    );
    assert_refused(
        &format!(r#"(tags: ["{}"])"#, "a".repeat(limits::NAME_BYTES + 1)),
        limits::NAME_BYTES,
    );
    assert_refused(
        &ability(&format!(
            "[[{}], [{0}], [{0}]]",
            "[Wait(1), Wait(1), Wait(1)],".repeat(1_000)
        )),
        limits::STEPS,
    );
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    let effects = repeated(20_000, |at| format!(r#""e{at}": (then: "missing{at}"),"#));
    let (error, _) =
        confined(|| Content::from_ron(&format!("(effects: {{{effects}}})")).unwrap_err());
    assert!((limits::DIAGNOSTICS..=limits::DIAGNOSTICS + 1).contains(&error.errors().count()));
}

/// Even unoptimised, where frames are largest.
#[test]
fn the_deepest_content_that_loads_also_runs_on_a_small_stack() {
    let deep_sum = nested(limits::EXPRESSION_DEPTH - 2, "abs(", "time", ")");
    let kinds: [&(dyn Fn(usize) -> String + Sync); 5] = [
        &|depth| ability(&nested(depth, "[", &format!("Wait({deep_sum:?})"), "]")),
        &|depth| ability(&nested(depth, "Parallel(", r#"Send("A")"#, ")")),
        &|depth| {
            ability(&format!(
                "Until({})",
                nested(depth, "NoneOf(", r#""A""#, ")")
            ))
        },
        &|depth| fragments(depth, 1),
        &|depth| subtrees(depth, 1),
    ];
    for kind in kinds {
        confined(|| {
            let deepest = (20..100)
                .rev()
                .find(|&depth| Content::from_ron(&kind(depth)).is_ok());
            let mut sim = Simulation::new(content(&kind(deepest.expect("twenty levels load"))), ());
            let (actor, ability) = (
                sim.spawn("x", Pose::default()).unwrap(),
                sim.content().ability("a").unwrap(),
            );
            sim.edit().activate(actor, ability).unwrap();
            sim.step_by(Time::from_secs(3.0));
            let save = sim.save();
            sim.load(&save).unwrap();
        });
    }
}

#[test]
fn the_manual_states_every_limit() {
    let manual = include_str!("../../docs/limits.md");
    for line in include_str!("../../src/base/limits.rs")
        .lines()
        .filter_map(|line| line.strip_prefix("pub const "))
    {
        let (name, value) = (
            line.split(':').next().unwrap(),
            line.rsplit(" = ").next().unwrap(),
        );
        let value = value.trim_end_matches(';').replace('_', "");
        let value = match value.split_once(" << ") {
            Some((mebibytes, "20")) if name.ends_with("BYTES") => format!("{mebibytes} MiB"),
            Some((base, shift)) => {
                (base.parse::<u64>().unwrap() << shift.parse::<u32>().unwrap()).to_string()
            }
            None => value,
        };
        assert!(
            manual
                .replace(',', "")
                .contains(&format!("| `{name}` | {value} |")),
            "{name} is {value}"
        );
    }
}
