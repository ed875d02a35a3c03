//! The fights that the samples were taken from, and the game that plays them on.

use hecs_gas::arena::Arena;
use hecs_gas::extend::{Call, Context, Keys, Progress, Service, Task};
use hecs_gas::hecs::Entity;
use hecs_gas::*;

pub type Sim = Simulation<Arena>;

/// Sums a roll at each of 70 steps, and then takes that much damage.
struct Gather;

impl Task for Gather {
    type State = (u32, f64);

    fn start(&self, _: &mut Context<'_>) -> (u32, f64) {
        (0, 0.0)
    }

    fn poll(&self, (count, sum): &mut (u32, f64), context: &mut Context<'_>) -> Progress {
        *count += 1;
        *sum += context.call().random();
        if *count < 70 {
            return Progress::Running;
        }
        let me = context.call().me().unwrap();
        context.edit().hit(me, &Hit::damage(*sum)).unwrap();
        Progress::Done
    }
}

/// Hurts its actor three times a second, more each time.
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
        let me = context.call().me().unwrap();
        context
            .edit()
            .hit(me, &Hit::damage(f64::from(*dug)))
            .unwrap();
        Progress::Sleep(Time::from_millis(333))
    }
}

/// Counts its own updates into the key `count`.
struct Tally;

impl Service for Tally {
    type State = u32;

    fn update(&self, updates: &mut u32, _: &Call<'_>, keys: &mut Keys<'_>) {
        *updates += 1;
        keys.set(keys.find("count").unwrap(), f64::from(*updates))
            .unwrap();
    }
}

pub const CONTENT: &str = include_str!("../samples/v1/corpus/content.ron");

/// A patch that renumbers every kind of id, retunes some definitions, and reshapes or removes others.
const PATCH: &[(&str, &str)] = &[
    (
        r#""Ability.Spell", "Damage"#,
        r#""Aaa", "Ability.Spell", "Damage"#,
    ),
    (r#"teams: { "red""#, r#"teams: { "amber": (), "red""#),
    (r#"inputs: ["primary""#, r#"inputs: ["act", "primary""#),
    (r#"keys: { "foe""#, r#"keys: { "ache": Number, "foe""#),
    (
        r#""max_health": 100,"#,
        r#""agility": 4, "max_health": 120,"#,
    ),
    (r#""poison": ("#, r#""acid": (duration: 1), "poison": ("#),
    (r#""listen": ("#, r#""abjure": (cooldown: 1), "listen": ("#),
    (r#""body": ("#, r#""ant": (), "body": ("#),
    (
        r#""hunter": Select("#,
        r#""amble": Forever, "hunter": Select("#,
    ),
    (r#""power": 20"#, r#""power": 30"#),
    (
        r#"vars: { "total": 0 }"#,
        r#"vars: { "bonus": 2, "total": 0 }"#,
    ),
    (
        r#""charm": (duration: 1.5"#,
        r#""charm": (duration: Infinite"#,
    ),
    ("Wait(0.9), Damage", "Wait(0.5), Wait(0.4), Damage"),
    ("Invert(Fail), ", ""),
    (r#""net": (area"#, r#""web": (area"#),
];

pub fn content() -> Content {
    compile(CONTENT)
}

pub fn patched_content() -> Content {
    let patched = PATCH.iter().fold(CONTENT.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    compile(&patched)
}

pub fn compile(text: &str) -> Content {
    let registry = Registry::new()
        .task("Gather", &[], Gather)
        .tree_task("Dig", &[("times", Type::Number)], Dig)
        .service("Tally", &[], Tally);
    let sources = Sources::new().with("content.ron", text);
    Content::from_sources(&sources, &registry).unwrap_or_else(|error| panic!("{error}"))
}

pub fn arena(up: Up) -> Arena {
    let arena = Arena::builder()
        .up(up)
        .size(30.0, 30.0)
        .floor(-1.0)
        .pillar([3.0, -6.0], 1.0);
    arena.build().unwrap()
}

pub fn empty(content: Content) -> Sim {
    Simulation::new(Combat::builder(content).seed(11).build(), arena(Up::Z))
}

/// Shorthands by name. Each panics if the fight turns it down.
pub trait Script {
    fn id<I: Definition>(&self, name: &str) -> I;
    fn put(&mut self, actor: &str, x: f32, y: f32) -> Entity;
    fn cast(&mut self, actor: Entity, ability: &str, target: Entity);
    fn afflict(&mut self, target: Entity, effect: &str, source: Entity);
    fn wait(&mut self, steps: u32);
}

impl<S: Scene> Script for Simulation<S> {
    fn id<I: Definition>(&self, name: &str) -> I {
        self.content().find(name).unwrap()
    }

    fn put(&mut self, actor: &str, x: f32, y: f32) -> Entity {
        self.spawn(actor, [x, y, 0.0]).unwrap()
    }

    fn cast(&mut self, actor: Entity, ability: &str, target: Entity) {
        let ability = self.id(ability);
        self.edit().activate_on(actor, ability, target).unwrap();
    }

    fn afflict(&mut self, target: Entity, effect: &str, source: Entity) {
        let effect = self.id(effect);
        self.edit().apply_from(target, effect, source).unwrap();
    }

    fn wait(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.step());
    }
}

/// Every kind of wait, loop, scope and montage, and input of every kind in the queue.
pub fn steps() -> Sim {
    let mut sim = empty(content());
    let listener = sim.put("mage", -10.0, 10.0);
    let weaver = sim.put("mage", 0.0, 0.0);
    let fencer = sim.put("mage", 0.0, 2.0);
    let archer = sim.put("mage", -10.0, -10.0);
    let fumbler = sim.put("mage", -5.0, -10.0);
    let dummy = sim.put("dummy", 3.0, 0.0);
    sim.put("dummy", 3.0, 2.0);
    let [primary, charge, aim, spare] =
        ["primary", "charge", "aim", "spare"].map(|name| sim.id(name));
    sim.cast(listener, "listen", listener);
    sim.cast(weaver, "weave", weaver);
    sim.cast(weaver, "bolt", dummy);
    sim.cast(archer, "bolt", dummy);
    sim.combat.press(fencer, primary);
    sim.combat.press(fumbler, primary);
    sim.combat.press(fencer, charge);
    sim.combat.press(archer, charge);
    sim.combat.press(archer, aim);
    sim.combat.press(weaver, spare);
    sim.combat.aim(archer, Vec3::new(-8.0, -7.0, 0.0));
    sim.combat.aim(weaver, dummy);
    sim.wait(15);
    sim.cast(fumbler, "bow", fumbler);
    sim.combat.release(archer, charge);
    sim.combat.confirm_aim(archer);
    sim.combat.release(fencer, primary);
    sim.combat.press(fencer, primary);
    let mut answers = InputState::default();
    answers.confirm = true;
    answers.cancel = true;
    sim.combat.set_input(fumbler, answers);
    sim.wait(15);

    sim.combat.press(fumbler, aim);
    sim.combat.confirm_aim(fumbler);
    sim.combat.cancel_aim(fumbler);
    sim.combat.release(fencer, charge);
    sim.combat.aim(fumbler, dummy);
    sim.combat.steer(fumbler, [0.0, 0.5, 0.0]);
    sim.combat.set_input(dummy, answers);
    sim.combat.set_input(listener, InputState::default());
    sim
}

/// Every kind of modifier and grant, with a corpse, ghosts, and an entity that the game has just despawned.
pub fn effects() -> Sim {
    let mut sim = empty(content());
    let mage = sim.put("mage", 0.0, 0.0);
    let knight = sim.put("knight", 3.0, 0.0);
    let victim = sim.put("knight", 3.0, 3.0);
    let [leaver, quitter, charmed] = [6.0, 8.0, 10.0].map(|y| sim.put("dummy", 0.0, y));
    let own = sim.world.spawn(());
    let spawn = Spawn::new(sim.id("runner"))
        .at([-4.0, 0.0, 0.0])
        .attach_to(own);
    sim.edit().spawn(&spawn).unwrap();
    sim.wait(6);
    for effect in ["poison", "poison", "blessing", "tailwind", "loan", "gift"] {
        sim.afflict(knight, effect, mage);
    }
    sim.afflict(leaver, "blessing", mage);
    sim.afflict(own, "poison", leaver);
    sim.afflict(own, "blessing", quitter);
    sim.afflict(charmed, "charm", mage);
    sim.cast(mage, "curse", knight);
    sim.cast(mage, "execute", victim);
    let [marked, silenced, late] =
        ["State.Marked", "State.Silenced", "Signal.Late"].map(|name| sim.id(name));
    let [foe, spot, count, alert, crowd] =
        ["foe", "spot", "count", "alert", "crowd"].map(|name| sim.id(name));
    let (experience, tailwind, jab) = (sim.id("experience"), sim.id("tailwind"), sim.id("jab"));
    let stone = sim.id("Surface.Stone");
    let mut edit = sim.edit();
    edit.apply(own, tailwind).unwrap();
    edit.despawn(leaver).unwrap();
    edit.add_tag(mage, marked).unwrap();
    edit.add_tag(knight, silenced).unwrap();
    edit.set_base(knight, experience, 9000.0).unwrap();
    edit.set_level(knight, 4.0).unwrap();
    edit.activate(knight, jab).unwrap();
    edit.hit(knight, &Hit::damage(20.0).attacker(mage).tag(stone))
        .unwrap();
    let event = GameplayEvent::new(late)
        .instigator(mage)
        .target(knight)
        .magnitude(3.0);
    edit.send(knight, event).unwrap();
    edit.set_key(knight, foe, mage).unwrap();
    edit.set_key(knight, spot, Vec3::new(1.0, 2.0, 0.0))
        .unwrap();
    edit.set_key(knight, count, 7.0).unwrap();
    edit.set_key(knight, alert, true).unwrap();
    let mut wall = Target::hit(None, 2.0, Vec3::X, Vec3::Y);
    if let Target::Hit { tags, .. } = &mut wall {
        tags[0] = Some(stone);
    }
    let targets = [
        Target::Actor(knight),
        Target::location(Vec3::ZERO, Vec3::Y),
        wall,
    ];
    edit.set_key(knight, crowd, TargetData::from_iter(targets))
        .unwrap();
    drop(edit);
    sim.wait(24);
    sim.world.despawn(quitter).unwrap();
    sim
}

/// Walks, turns, dashes, projectiles and zones.
pub fn motion() -> Sim {
    let mut sim = empty(content());
    let dummy = sim.put("dummy", -10.0, 6.0);
    let [walker, strider, stalker, turner] =
        [-6.0, -2.0, 2.0, 4.0].map(|y| sim.put("runner", 0.0, y));
    let [lunger, phaser, shover] = [-12.0, -10.0, -8.0].map(|y| sim.put("runner", 11.0, y));
    let shooter = sim.put("runner", -13.0, 6.0);
    let [warm, cold, leaving] = [9.0, 10.0, 11.0].map(|x| sim.put("dummy", x, 10.0));
    sim.afflict(warm, "warmth", warm);
    sim.put("frost", 10.0, 10.0);
    sim.put("net", -11.0, 6.0);
    let red = sim.id("red");
    sim.edit().set_team(shooter, Some(red)).unwrap();
    sim.edit()
        .move_to(walker, Vec3::new(7.0, -6.0, 0.0), 0.1)
        .unwrap();
    sim.cast(strider, "stride", strider);
    sim.cast(stalker, "stalk", cold);
    sim.cast(turner, "pivot", dummy);
    sim.cast(lunger, "lunge", lunger);
    sim.cast(phaser, "phase", phaser);
    sim.cast(shover, "shove", dummy);
    sim.cast(shooter, "shoot", dummy);
    sim.wait(15);
    sim.edit().teleport(leaving, [13.0, 13.0, 0.0]).unwrap();
    sim.wait(15);
    sim
}

/// A step that ran out of work and stopped at 0.51 s, with much that was due before its end.
pub fn stalled() -> Sim {
    let mut sim = empty(content());
    let [hog, walker, turner] = [-12.0, -10.0, -8.0].map(|y| sim.put("runner", -10.0, y));
    let lunger = sim.put("runner", 11.7, 0.0);
    let [first, second] = [1.0, 3.7].map(|x| sim.put("dummy", x, 5.0));
    let bystander = sim.put("dummy", -8.0, -3.0);
    sim.put("lance", 0.0, 5.0);
    sim.put("lance", 0.0, 10.0);
    sim.put("net", 4.3, 10.0);
    sim.put("pebble", 13.0, 12.0);
    (0..8).for_each(|_| sim.cast(hog, "hog", hog));
    sim.afflict(hog, "strain", hog);
    for target in [first, second, second] {
        sim.afflict(target, "sting", hog);
    }
    sim.combat.press(hog, sim.id("spare"));
    sim.edit()
        .move_to(walker, Vec3::new(-8.35, -10.0, 0.0), 0.0)
        .unwrap();
    sim.cast(turner, "pivot", bystander);
    sim.cast(lunger, "lunge", lunger);
    sim.wait(30);
    sim.step_by(Time::from_millis(100));
    assert_eq!(sim.combat.now(), Time::from_millis(510));
    sim
}

/// Trees at every kind of node, with senses and the game's own tasks and services.
pub fn trees() -> Sim {
    let mut sim = empty(content());
    let hunter = sim.put("hunter", 0.0, 0.0);
    sim.put("dummy", 6.0, 0.0);
    let lurker = sim.put("dummy", -12.0, 0.0);
    let recruits = [-8.0, -6.0, -4.0, -2.0, 0.0].map(|x| sim.put("recruit", x, -12.0));
    for (&recruit, tree) in recruits.iter().zip(["caster", "spin", "idle"]) {
        let tree = sim.id(tree);
        sim.edit().start_tree(recruit, tree).unwrap();
    }
    sim.wait(10);
    sim.edit().stop_tree(recruits[3]).unwrap();
    sim.edit()
        .hit(hunter, &Hit::damage(5.0).attacker(lurker))
        .unwrap();
    sim.wait(20);
    // These have given their input, and end once the next step has let abilities hear it.
    for (x, tree) in [(4.0, "tap"), (6.0, "confirm")] {
        let recruit = sim.put("recruit", x, -12.0);
        let tree = sim.id(tree);
        sim.edit().start_tree(recruit, tree).unwrap();
    }
    sim
}

/// With no space, so that what is sensed has no position.
pub fn no_space() -> Simulation<()> {
    let mut sim = Simulation::new(content(), ());
    let hunter = sim.put("hunter", 0.0, 0.0);
    let knight = sim.put("knight", 0.0, 0.0);
    sim.wait(3);
    sim.edit()
        .hit(hunter, &Hit::damage(5.0).attacker(knight))
        .unwrap();
    sim.afflict(knight, "poison", hunter);
    sim.wait(20);
    sim
}

pub fn y_up() -> Sim {
    let mut sim = Simulation::new(content(), arena(Up::Y));
    sim.spawn("hunter", [0.0, 0.0, 0.0]).unwrap();
    sim.spawn("dummy", [6.0, 0.0, 2.0]).unwrap();
    sim.wait(30);
    sim
}

/// A scene of the starter content, some way in.
pub fn starter(cast: [&str; 2], steps: u32) -> Sim {
    let mut sim = empty(Content::starter());
    sim.put(cast[0], -3.0, 0.0);
    sim.put(cast[1], 3.0, 0.0);
    sim.wait(steps);
    sim
}

/// Sets off whatever the listening mage waits for, if `actor` is one.
pub fn prod<S: Scene>(sim: &mut Simulation<S>, actor: Entity) {
    let Ok(listen) = sim.content().ability("listen") else {
        return;
    };
    if !sim.view().is_running(actor, listen) {
        return;
    }
    let (go, marked, mana) = (
        sim.id::<TagId>("Signal.Go"),
        sim.id("State.Marked"),
        sim.id("mana"),
    );
    sim.edit().send(actor, go).unwrap();
    sim.edit().add_tag(actor, marked).unwrap();
    sim.edit().remove_tag(actor, marked).unwrap();
    sim.edit().set_base(actor, mana, 40.0).unwrap();
    sim.afflict(actor, "warmth", actor);
    sim.cast(actor, "bolt", actor);
    let secondary = sim.id("secondary");
    sim.combat.press(actor, secondary);
    sim.combat.release(actor, secondary);
    sim.combat.confirm_aim(actor);
    sim.combat.cancel_aim(actor);
}

/// The start of the replay with this label. The first actor is the player's.
pub fn set_up(label: &str, combat: Combat) -> (Sim, [Entity; 2]) {
    if label == "siege" {
        return crate::siege::set_up(combat);
    }
    let mut sim = Simulation::new(combat, arena(Up::Z));
    let cast = match label {
        "duel" => ["hero", "boss"],
        _ => ["mage", "knight"],
    };
    let actors = [sim.put(cast[0], -2.0, 0.0), sim.put(cast[1], 1.0, 0.0)];
    (sim, actors)
}

/// What the player of a replay does before this step: some of every kind of input.
pub fn give_input(sim: &mut Sim, [player, foe]: [Entity; 2], step: u32) {
    let names: &[&str] = match sim.content().input("primary") {
        Ok(_) => &["primary", "aim", "charge", "spare"],
        Err(_) => &["attack", "attack", "dodge", "attack"],
    };
    let input = sim.id(names[step as usize / 60 % names.len()]);
    let mut controls = InputState::default();
    controls.held.set(input, true);
    controls.confirm = true;
    match step % 60 {
        0 => sim.combat.press(player, input),
        3 => sim.combat.aim(player, Vec3::new(2.0, 1.0, 0.0)),
        6 => sim.combat.confirm_aim(player),
        10 => sim.combat.release(player, input),
        12 => sim.combat.steer(player, [0.3, 0.0, 0.0]),
        20 => sim.combat.aim(player, foe),
        30 => sim.combat.set_input(player, controls),
        35 => sim.combat.set_input(player, InputState::default()),
        58 => sim.combat.cancel_aim(player),
        _ => {}
    }
}
