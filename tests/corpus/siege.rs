//! The fights that hold what version 2 added, in the content of `tests/samples/v2/siege`.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::*;

use crate::fights::{Script, Sim};
use crate::sample_path;

/// A sample's name, and the fight that it is a save of.
type Saved = (&'static str, fn() -> Sim);

pub const IN_THE_FIELD: [Saved; 5] = [
    ("siege_moves.save", moves),
    ("siege_crowd.save", crowd),
    ("siege_ties.save", ties),
    ("siege_spells.save", spells),
    ("siege_rarities.save", rarities),
];

pub fn content() -> Content {
    let loaded = Content::load(sample_path("v2/siege"), &Registry::new());
    loaded.unwrap_or_else(|error| panic!("{error}"))
}

/// It has no floor, so a leap lands at the height that it left.
pub fn field() -> Arena {
    Arena::builder().size(30.0, 30.0).build().unwrap()
}

fn empty() -> Sim {
    Simulation::new(Combat::builder(content()).seed(3).build(), field())
}

fn teach<S: Scene>(sim: &mut Simulation<S>, actor: Entity, ability: &str) {
    let ability: AbilityId = sim.id(ability);
    sim.edit().grant(actor, ability).unwrap();
}

/// Gives an actor an ability, and has it cast that.
fn perform<S: Scene>(sim: &mut Simulation<S>, actor: Entity, ability: &str, target: Entity) {
    teach(sim, actor, ability);
    sim.cast(actor, ability, target);
}

fn walk<S: Scene>(sim: &mut Simulation<S>, actor: Entity, to: [f32; 3]) {
    sim.edit().move_to(actor, Vec3::from(to), 0.1).unwrap();
}

/// Every kind of leap, root motion, barriers, every clock, and a body that the game walks.
pub fn moves() -> Sim {
    let mut sim = empty();
    let [jumper, hopper, pouncer, monk, fencer, sleeper] =
        [-12.0, -9.0, -6.0, -3.0, 0.0, 3.0].map(|y| sim.put("captain", -10.0, y));
    let [mason, walker, barger, puppet] =
        [6.0, 8.0, -12.0, -3.0].map(|y| sim.put("soldier", 2.0, y));
    let prey = sim.put("raider", -4.0, -6.0);
    sim.put("raider", 6.0, -12.0);
    sim.afflict(jumper, "brittle", jumper);
    sim.combat.steer(jumper, [0.0, -0.5, 0.0]);
    sim.combat.press(jumper, sim.id("jump"));
    // Slowed, its 0.2 s end at 483.2 ms. The landing is then due at 484 ms, just after the save.
    sim.afflict(hopper, "slowed", hopper);
    perform(&mut sim, hopper, "hop", hopper);
    perform(&mut sim, pouncer, "pounce", prey);
    perform(&mut sim, monk, "levitate", monk);
    perform(&mut sim, fencer, "lunge", fencer);
    perform(&mut sim, sleeper, "lunge", sleeper);
    perform(&mut sim, sleeper, "meditate", sleeper);
    perform(&mut sim, barger, "barge", barger);
    perform(&mut sim, mason, "wall", mason);
    perform(&mut sim, mason, "shield", mason);
    walk(&mut sim, walker, [9.0, 5.0, 0.0]);
    sim.wait(10);
    for effect in ["hasted_burn", "hasted_burn", "steady_burn", "slowed"] {
        sim.afflict(fencer, effect, prey);
    }
    sim.afflict(sleeper, "hit_stop", prey);
    for _ in 0..19 {
        sim.edit().move_by(puppet, [0.05, 0.0, 0.0]).unwrap();
        sim.step();
    }
    sim
}

/// Walkers who go round others on either side, meet head on, queue, and are cornered by a wall.
pub fn crowd() -> Sim {
    let mut sim = empty();
    let mut cross = |actor, [x, y]: [f32; 2], to_x| {
        let walker = sim.put(actor, x, y);
        walk(&mut sim, walker, [to_x, y, 0.0]);
    };
    cross("soldier", [-2.2, 4.1], 6.0);
    cross("soldier", [-2.2, 7.9], 6.0);
    cross("ghost", [-2.2, 11.0], 6.0);
    cross("soldier", [-3.0, 0.0], 6.0);
    cross("soldier", [3.0, 0.0], -8.0);
    cross("soldier", [-4.0, 0.0], 7.0);
    cross("ram", [3.0, -4.0], -6.0);
    cross("soldier", [-3.0, -4.0], 6.0);
    for pile in 0..3 {
        cross("soldier", [-3.0, -9.0], 4.0 + pile as f32);
    }
    cross("soldier", [-1.5, 14.45], 6.0);
    // Each of these is a little further round the one in its way.
    let rows = [-12.0, -9.0, -6.0, -3.0, 0.0, 3.0];
    for (row, y) in (0u8..).zip(rows) {
        cross("soldier", [10.1 - 0.4 * f32::from(row), y + 0.1], 14.4);
    }
    for y in rows {
        sim.put("raider", 11.0, y);
    }
    for y in [4.0, 8.0, 11.0, 14.2] {
        sim.put("raider", 0.0, y);
    }
    sim.wait(42);
    sim
}

/// Riders of every kind, tallies, and summons that do and do not follow a charmed owner.
pub fn ties() -> Sim {
    let mut sim = empty();
    let captain = sim.put("captain", 0.0, 0.0);
    let [ogre, target, witch] = [0.0, 4.0, 8.0].map(|y| sim.put("raider", 4.0, y));
    let keeper = sim.put("soldier", -6.0, 4.0);
    let spawn = Spawn::new(sim.id("hound")).at([-8.0, 4.0, 0.0]);
    let loyal = spawn.owner(keeper).team(sim.id("keep"));
    sim.edit().spawn(&loyal).unwrap();
    perform(&mut sim, keeper, "whistle", keeper);
    perform(&mut sim, keeper, "light", keeper);
    perform(&mut sim, captain, "throw", target);
    sim.afflict(keeper, "charm", witch);
    sim.afflict(captain, "vengeful", captain);
    sim.afflict(captain, "proud", captain);
    perform(&mut sim, captain, "boast", captain);
    for (attacker, amount) in [(ogre, 12.0), (witch, 20.0)] {
        let hit = Hit::damage(amount).attacker(attacker);
        sim.edit().hit(captain, &hit).unwrap();
    }
    perform(&mut sim, captain, "revenge", captain);
    sim.wait(10);
    perform(&mut sim, ogre, "carry", captain);
    walk(&mut sim, ogre, [10.0, -4.0, 0.0]);
    walk(&mut sim, target, [10.0, 4.0, 0.0]);
    sim.wait(20);
    sim
}

/// Casts at every kind of target, those that act on them, and abilities as values.
pub fn spells() -> Sim {
    let mut sim = empty();
    let [mage, second, third] = [0.0, 3.0, 6.0].map(|y| sim.put("captain", 0.0, y));
    let [student, ward, mirror] = [0.0, 3.0, 6.0].map(|y| sim.put("raider", 3.0, y));
    let [blinker, brooder] = [-6.0, -9.0].map(|y| sim.put("captain", 0.0, y));
    for effect in ["pyromancer", "flame_blade", "attentive"] {
        sim.afflict(mage, effect, mage);
    }
    for effect in ["fire_ward", "attentive"] {
        sim.afflict(student, effect, student);
    }
    sim.afflict(ward, "guarded", student);
    sim.afflict(mirror, "mirror", mirror);
    perform(&mut sim, student, "channel", student);
    perform(&mut sim, mage, "kick", student);
    perform(&mut sim, mage, "embers", student);
    perform(&mut sim, second, "great_embers", ward);
    perform(&mut sim, third, "embers", mirror);
    perform(&mut sim, student, "study", mage);
    perform(&mut sim, mage, "sweep", student);
    perform(&mut sim, blinker, "blink", mirror);
    perform(&mut sim, ward, "execute", blinker);
    // Its rage waits for the stun to go.
    for tag in ["State.Stunned", "State.Enraged"] {
        let tag = sim.id(tag);
        sim.edit().add_tag(brooder, tag).unwrap();
    }
    sim.combat.aim(mage, Aim::Direction(Vec3::X));
    sim.wait(40);
    sim.combat.aim(second, Aim::Direction(Vec3::Y));
    sim
}

/// A fight that has been tidied up and has had an import, with a hound that nobody's side owns.
pub fn rarities() -> Sim {
    let mut sim = empty();
    let hermit = sim.put("hermit", 0.0, 0.0);
    perform(&mut sim, hermit, "whistle", hermit);
    let hound = sim.view().entities()[1];
    let [fencer, barger] = [4.0, 8.0].map(|y| sim.put("soldier", 0.0, y));
    // Enough ghosts for a sweep, which keeps the one that an effect is from.
    for ghost in 0..40 {
        let raider = sim.put("raider", 9.0, 9.0);
        if ghost == 0 {
            sim.afflict(fencer, "fatigue", raider);
        }
        sim.edit().despawn(raider).unwrap();
    }
    // Enough superseded deadlines for a purge.
    (0..1100).for_each(|_| sim.afflict(barger, "fatigue", hermit));
    sim.wait(5);

    let dowry = EffectSpec::new(sim.id("dowry")).duration(Time::from_secs(3.0));
    let dormant = EffectSpec::new(sim.id("dormant")).set("gap", 1e30);
    let rank = sim.id("rank");
    sim.edit().apply_spec(hound, &dowry).unwrap();
    sim.edit().apply_spec(hound, &dormant).unwrap();
    sim.edit().set_key(hermit, rank, 2.0).unwrap();
    sim.cast(hound, "bark", hound);
    sim.cast(hound, "bark", hound);
    for ability in ["lurk", "pivot", "juggle", "haunt"] {
        perform(&mut sim, hermit, ability, fencer);
    }
    perform(&mut sim, fencer, "flourish", fencer);
    perform(&mut sim, barger, "barge", barger);
    sim.wait(20);

    let Simulation {
        combat,
        world,
        scene,
        ..
    } = &mut sim;
    let bytes = combat.export(world, scene, hound).unwrap();
    combat
        .import(world, scene, &bytes, [-5.0, 0.0, 0.0])
        .unwrap();
    let mut controls = InputState::default();
    controls.held.set(sim.id("jump"), true);
    sim.combat.set_input(hermit, controls);
    sim
}

/// The start of the replay. The first actor is the player's.
pub fn set_up(combat: Combat) -> (Sim, [Entity; 2]) {
    let mut sim = Simulation::new(combat, field());
    let actors = [sim.put("captain", 0.0, 0.0), sim.put("raider", 5.0, 0.0)];
    teach(&mut sim, actors[0], "embers");
    sim.afflict(actors[0], "slowed", actors[1]);
    sim.afflict(actors[1], "vengeful", actors[1]);
    perform(&mut sim, actors[1], "light", actors[1]);
    (sim, actors)
}

/// What the player of the replay does before this step.
pub fn give_input(sim: &mut Sim, [player, foe]: [Entity; 2], step: u32) {
    let mut controls = InputState::default();
    controls.cancel = true;
    match step {
        0 => sim.combat.aim(player, Aim::Direction(Vec3::Y)),
        5 => sim.combat.press(player, sim.id("jump")),
        10 => sim.combat.steer(player, [0.0, 0.5, 0.0]),
        20 => sim.combat.aim(player, foe),
        25 => sim.combat.press(player, sim.id("cast")),
        90 => sim.combat.set_input(player, controls),
        _ => {}
    }
}

#[cfg(feature = "level")]
pub fn keep() -> level::Level {
    let model = level::Model::open(sample_path("v2/keep/keep.glb")).unwrap();
    let builder = level::Level::builder().model(model).agent(0.4, 1.8);
    let jump = Link::jump([0.5, 0.0, 0.0], [3.0, 0.0, 2.0]);
    builder.max_drop(3.0).link(jump).build().unwrap()
}

/// In a level: on the way to a jump and to a drop, in the middle of one, and falling.
#[cfg(feature = "level")]
pub fn heights() -> Simulation<level::Level> {
    let mut sim = Simulation::new(content(), keep());
    let starts = [
        [-7.0, 0.0, 0.9],
        [0.0, 0.0, 0.9],
        [7.0, -2.0, 2.9],
        [-5.0, -6.0, 7.0],
        [-8.0, 6.0, 0.9],
    ];
    let [far, near, high, faller, mason] = starts.map(|at| sim.spawn("climber", at).unwrap());
    perform(&mut sim, mason, "wall", mason);
    walk(&mut sim, far, [4.0, -2.0, 2.0]);
    walk(&mut sim, near, [4.0, 1.0, 2.0]);
    walk(&mut sim, high, [7.0, 7.0, 0.0]);
    sim.afflict(faller, "brittle", faller);
    assert!(sim.edit().fall(faller).unwrap());
    sim.wait(24);
    sim
}
