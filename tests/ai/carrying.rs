//! Trees and senses across saves and reloads.

use hecs_gas::{Registry, Vec3};

use crate::support::{Fight, load};

fn reload(fight: &mut Fight, body: &str) {
    let content = load(body, &Registry::new()).unwrap_or_else(|error| panic!("{error}"));
    fight
        .combat
        .reload(&mut fight.world, &mut fight.arena, content);
    fight.events = fight.combat.drain_events().collect();
}

#[test]
fn a_fight_saved_at_any_step_goes_on_as_if_it_had_not_been() {
    let body = r#"queries: { "spot": (around: "self.home", items: RandomDonut(1, 3), pick: Random) },
        trees: { "main": Select(services: [Perceive("enemy", "spot")], branches: [
            Cooldown(seconds: 1, abort: LowerPriority, then: If(when: "is_set(key.enemy)", watch: "key.enemy", abort: Both, then:
                Parallel(Random([Activate("jab"), Hold("bow", Wait(0.3))]), [Aim("key.enemy"), Turn("key.enemy")]))),
            Repeat(2, [Query("spot", "crowd"), TimeLimit(1, MoveTo("key.crowd"))]),
        ]) },
        actors: {
            "red": (extends: "able", tree: "main", senses: (sight: (radius: 4, half_angle: 60), forget: 0.5)),
            "blue": (extends: "red", team: "heroes"),
        }"#;
    let [mut straight, mut saved] = [(); 2].map(|()| {
        let (mut fight, _) = Fight::new(body).with("red");
        fight.spawn_facing("blue", [2.0, 0.0], Vec3::NEG_X);
        fight
    });
    for step in 0..400 {
        let bytes = saved.combat.save(&saved.world, &saved.arena);
        saved
            .combat
            .load(&mut saved.world, &mut saved.arena, &bytes)
            .unwrap();
        straight.run_steps(1);
        saved.run_steps(1);
        assert_eq!(
            saved.view().first_difference(&straight.view()),
            None,
            "at step {step}"
        );
    }
}

#[test]
fn a_retuned_tree_goes_on_where_it_stands_though_its_id_has_changed() {
    let content = |other: &str, seconds: u32| {
        format!(
            r#"trees: {{ {other} "main": [Wait(name: "a", seconds: 2), Wait(name: "b", seconds: {seconds}), Forever] }},
            actors: {{ "agent": (tree: "main") }}"#
        )
    };
    let (mut fight, agent) = Fight::new(&content("", 1)).with("agent");
    fight.run(1.0);
    reload(&mut fight, &content(r#""earlier": Fail,"#, 3));
    fight.run(5.0);
    assert_eq!(fight.trace(agent), ["2000 a ok", "2000 b", "5000 b ok"]);
}

#[test]
fn a_retuned_condition_is_asked_again() {
    let content = |least: u32| {
        Fight::agent_with(&format!(
            r#"Select([If(when: "health > {least}", abort: Both, then: Forever(name: "well")), Forever(name: "ill")])"#
        ))
    };
    let (mut fight, agent) = Fight::new(&content(50)).with("agent");
    reload(&mut fight, &content(150));
    assert_eq!(fight.trace(agent), ["0 well aborted", "0 ill"]);
}

#[test]
fn a_reshaped_tree_lets_go_of_everything_and_starts_again() {
    let (mut fight, agent) = Fight::tree(
        r#"[Aim("point(9, 9, 0)"), Hold("bow", Parallel(Activate("attack"), MoveTo("point(30, 0, 0)")))]"#,
    );
    fight.run(1.0);
    reload(&mut fight, &Fight::agent_with(r#"Forever(name: "new")"#));
    fight.run(1.0);
    assert_eq!(fight.trace(agent), ["1000 new"]);
    assert_eq!(
        fight.endings(agent),
        ["1000 attack Reloaded", "1000 bow Reloaded"]
    );
    assert_eq!(
        fight.number(agent, "key.count + self.aim.y + if(pressed('bow'), 1, 0)"),
        0.0
    );
    fight.assert_at(agent, [4.0, 0.0]);
}

#[test]
fn an_agent_follows_its_templates_tree_unless_the_game_chose_for_it() {
    let content = |tree: &str| {
        format!(
            r#"trees: {{ "a": Forever(name: "a"), "b": Forever(name: "b"), "c": Forever(name: "c") }}, actors: {{ "agent": (tree: "{tree}") }}"#
        )
    };
    let mut fight = Fight::new(&content("a"));
    let agents = [0.0, 2.0, 4.0].map(|x| fight.spawn("agent", [x, 0.0]));
    let chosen = fight.combat.content().tree("c").unwrap();
    fight.edit().start_tree(agents[1], chosen).unwrap();
    fight.edit().stop_tree(agents[2]).unwrap();
    reload(&mut fight, &content("b"));
    assert_eq!(
        agents.map(|agent| fight.path(agent).concat()),
        ["b", "c", ""]
    );
}

#[test]
fn senses_start_and_stop_to_match_the_template() {
    let content = |fields: &str| format!(r#"actors: {{ "agent": (team: "monsters", {fields}) }}"#);
    let (mut fight, agent) = Fight::new(&content("")).with("agent");
    fight.spawn("dummy", [3.0, 0.0]);
    let seen = [
        "senses: (sight: ())",
        "senses: (hearing: 5)",
        "senses: (sight: ())",
        "",
    ]
    .map(|fields| {
        reload(&mut fight, &content(fields));
        fight.run(0.2);
        fight
            .view()
            .perceived(agent)
            .filter(|it| it.is_seen)
            .count()
    });
    assert_eq!(seen, [1, 0, 1, 0]);
}
