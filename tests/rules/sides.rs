//! What follows an owner follows its side, and what has been let go does not.

use crate::fight::*;

const CONTENT: &str = r#"
    teams: { "green": () },
    effects: {
        "charm": (duration: 2, charms: true),
        "enthral": (duration: Infinite, charms: true),
        "ward": (duration: Infinite, grants: ["A"]),
    },
    abilities: { "it": (steps: [
        Spawn("aura"), Spawn("halo"), Spawn("trap"), Spawn("bolt"),
        Spawn("wolf", "self + point(0, 20, 0)"), Spawn("demon", "self + point(0, 30, 0)"),
    ]) },
    projectiles: { "bolt": (speed: 0, teams: Neutral) },
    zones: {
        "aura": (area: Radius(radius: 3, teams: Friendly), follows_owner: true, effects: ["ward"]),
        "halo": (area: Radius(radius: 3, from: "source")),
        "trap": (area: Radius(3)),
        "scent": (area: Radius(1), follows_owner: true),
    },
    actors: {
        "wolf": (extends: "dummy", on_spawn: [Spawn("scent"), Spawn("cub", "self + point(2, 0, 0)")]),
        "cub": (extends: "dummy"),
        "demon": (extends: "dummy", team: "red"),
    }"#;

const FOLLOWERS: &str = "aura halo wolf scent cub";
const OTHERS: &str = "trap bolt demon";

fn fight() -> Fight {
    Fight::new(CONTENT)
}

fn team(f: &Fight, entity: Entity) -> &str {
    f.view()
        .team(entity)
        .map_or("none", |team| f.content.name(team))
}

#[track_caller]
fn assert_on(f: &Fight, templates: &str, expected: &str) {
    for template in templates.split(' ') {
        assert_eq!(team(f, f.all(template)[0]), expected, "{template}");
    }
}

fn set_team(f: &mut Fight, entity: Entity, team: &str) {
    let team = f.content.team(team).ok();
    f.sim.edit().set_team(entity, team).unwrap();
}

fn charm(f: &mut Fight, charmer: Entity, victim: Entity, effect: &str) {
    let spec = f.view().spec(f.id(effect), charmer);
    f.sim.edit().apply_spec(victim, &spec).unwrap();
}

#[test]
fn auras_and_summons_go_over_with_a_charmed_owner_and_come_back() {
    let mut f = fight();
    let (mate, witch) = (f.friend(2.0, 0.0), f.foe(-2.0, 0.0));
    f.cast("it").apply_from(witch, "charm").run_to(1.0);
    assert_on(&f, FOLLOWERS, "blue");
    assert_on(&f, OTHERS, "red");
    f.run_to(3.0);
    assert_on(&f, FOLLOWERS, "red");
    assert_eq!(f.whom("+A"), [mate, witch, mate]);
}

#[test]
fn they_follow_the_games_changes_of_team_and_a_save_keeps_that() {
    let mut f = fight();
    let me = f.cast("it").me;
    let save = f.sim.save();
    let me = f.sim.load(&save).unwrap().entities.get(me).unwrap();
    for side in ["green", "none", "blue"] {
        set_team(&mut f, me, side);
        assert_on(&f, FOLLOWERS, side);
        assert_on(&f, OTHERS, "red");
    }
}

#[test]
fn what_is_made_under_a_charm_comes_back_only_if_it_follows() {
    let mut f = fight();
    let witch = f.foe(-9.0, 0.0);
    f.apply_from(witch, "charm").cast("it").run_to(3.0);
    assert_on(&f, FOLLOWERS, "red");
    assert_on(&f, "trap bolt", "blue");
}

#[test]
fn a_spawn_that_was_given_a_team_keeps_it() {
    let mut f = fight();
    let me = f.cast("it").me;
    let wolf = f.all("wolf")[0];
    set_team(&mut f, wolf, "red");
    let guest = Spawn::new(f.id("dummy")).owner(me).team(f.id("red"));
    let guest = f.sim.edit().spawn(&guest).unwrap();
    let save = f.sim.save();
    let entities = f.sim.load(&save).unwrap().entities;
    set_team(&mut f, entities.get(me).unwrap(), "blue");
    assert_on(&f, "wolf scent cub", "red");
    assert_eq!(team(&f, entities.get(guest).unwrap()), "red");
}

#[test]
fn a_summons_own_charm_comes_first_and_it_returns_to_its_owners_new_side() {
    let mut f = fight();
    let (me, witch) = (f.cast("it").me, f.foe(-9.0, 0.0));
    let wolf = f.all("wolf")[0];
    charm(&mut f, witch, wolf, "charm");
    set_team(&mut f, me, "green");
    assert_on(&f, "wolf scent cub", "blue");
    assert_on(f.run_to(3.0), "wolf scent cub", "green");
}

#[test]
fn the_charmed_follow_their_charmer_from_side_to_side() {
    let mut f = fight();
    let (me, witch) = (f.cast("it").me, f.foe(-9.0, 0.0));
    let queen = f.spawn("dummy", "green", -19.0, 0.0);
    charm(&mut f, witch, me, "enthral");
    charm(&mut f, queen, witch, "charm");
    assert_on(&f, FOLLOWERS, "green");
    assert_on(f.run_to(3.0), FOLLOWERS, "blue");
    set_team(&mut f, witch, "green");
    assert_eq!(team(&f, me), "green");
    f.sim.edit().despawn(witch).unwrap();
    assert_on(f.run_to(4.0), FOLLOWERS, "green");
}

#[test]
fn two_who_charm_each_other_settle_and_part() {
    let mut f = fight();
    let (me, witch) = (f.me, f.foe(-9.0, 0.0));
    charm(&mut f, witch, me, "charm");
    charm(f.run_to(1.0), me, witch, "charm");
    assert_eq!([team(&f, me), team(&f, witch)], ["blue", "blue"]);
    f.run_to(2.5);
    assert_eq!([team(&f, me), team(&f, witch)], ["red", "red"]);
    f.run_to(3.5);
    assert_eq!([team(&f, me), team(&f, witch)], ["red", "blue"]);
}

#[test]
fn an_owner_that_goes_while_charmed_leaves_its_summons_on_its_own_side() {
    let mut f = fight();
    let (me, witch) = (f.cast("it").me, f.foe(-9.0, 0.0));
    charm(&mut f, witch, me, "enthral");
    f.sim.world.despawn(me).unwrap();
    assert_on(f.run_to(1.0), "wolf scent cub", "red");
}
