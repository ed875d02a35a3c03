//! Adds Rust of the game's own to content: an expression function, a target actor, a step and a
//! task that waits. `thief.ron` uses all four as if they were built in.
//!
//! Run it with `cargo run --example extend`.

use std::error::Error;

use hecs_gas::extend::{Call, Context, Progress, Task};
use hecs_gas::hecs::{Entity, World};
use hecs_gas::{Content, Pose, Registry, Simulation, Sources, Target, Time, Type};

/// A component of the game's, which the crate knows nothing about.
struct Purse {
    owner: &'static str,
    gold: f64,
}

/// Another, in which the extensions note what they do.
#[derive(Default)]
struct Diary(Vec<String>);

fn gold_of(world: &World, entity: Entity) -> f64 {
    world.get::<&Purse>(entity).map_or(0.0, |purse| purse.gold)
}

fn note(context: &mut Context<'_>, text: &str) {
    let call = context.call();
    if let Some(Ok(mut diary)) = call.me().map(|me| call.world().get::<&mut Diary>(me)) {
        let now = call.view().now().as_secs();
        diary.0.push(format!("{now:.1} s: {text}"));
    }
}

/// The expression function `gold(of)`.
fn gold(call: &Call<'_>) -> f64 {
    call.actor(0).map_or(0.0, |of| gold_of(call.world(), of))
}

/// The target actor `Richest(at_least)`.
fn richest(call: &Call<'_>, found: &mut Vec<Target>) {
    let gold = |&entity: &Entity| gold_of(call.world(), entity);
    // These come oldest first. The order of a hecs query could differ after a rollback.
    let mut actors = call.view().entities();
    actors.retain(|actor| gold(actor) >= call.number(0));
    actors.sort_by(|a, b| gold(b).total_cmp(&gold(a)));
    found.extend(actors.into_iter().map(Target::Actor));
}

/// The step `Steal(gold)`.
fn steal(context: &mut Context<'_>) {
    let call = context.call();
    let wanted = call.number(0);
    let thief = call.me();
    let victim = call.targets().actors().next();
    let Some((thief, victim)) = thief.zip(victim).filter(|(thief, victim)| thief != victim) else {
        return;
    };
    let purses = (context.world_mut()).query_disjoint_mut::<&mut Purse, 2>([thief, victim]);
    if let [Ok(thief), Ok(victim)] = purses {
        let taken = wanted.min(victim.gold);
        (thief.gold, victim.gold) = (thief.gold + taken, victim.gold - taken);
        let text = format!("took {taken} gold from the {}", victim.owner);
        note(context, &text);
    }
}

/// The task `PickLock(pins)`, which takes half a second for each pin.
struct PickLock;

impl Task for PickLock {
    /// The pins begun so far. It is saved and rolled back with the fight.
    type State = u32;

    fn start(&self, _: &mut Context<'_>) -> u32 {
        0
    }

    fn poll(&self, pins: &mut u32, context: &mut Context<'_>) -> Progress {
        if f64::from(*pins) >= context.call().number(0) {
            note(context, "the lock is open");
            return Progress::Done;
        }
        *pins += 1;
        note(context, &format!("picking pin {pins}"));
        Progress::Sleep(Time::from_millis(500))
    }

    fn abort(&self, pins: u32, context: &mut Context<'_>) {
        note(context, &format!("dropped the pick at pin {pins}"));
    }
}

/// One robbery that succeeds, and one that a stun cuts short. Returns what happened, line by line.
fn play() -> Result<Vec<String>, Box<dyn Error>> {
    let registry = Registry::new()
        .function("gold", &[("of", Type::Actor)], Type::Number, gold)
        .target_actor("Richest", &[("at_least", Type::Number)], richest)
        .step("Steal", &[("gold", Type::Number)], steal)
        .task("PickLock", &[("pins", Type::Number)], PickLock);
    let sources = Sources::new().with("thief.ron", include_str!("thief.ron"));
    let content = Content::from_sources(&sources, &registry)?;
    let rob = content.ability("rob")?;
    let stun = content.effect("stun")?;

    let mut sim = Simulation::new(content, ());
    let mut cast = Vec::new();
    for (template, owner, gold) in [
        ("thief", "thief", 0.0),
        ("merchant", "baker", 30.0),
        ("merchant", "jeweller", 200.0),
    ] {
        let entity = sim.spawn(template, Pose::default())?;
        sim.world.insert_one(entity, Purse { owner, gold })?;
        cast.push(entity);
    }
    let thief = cast[0];
    sim.world.insert_one(thief, Diary::default())?;

    sim.edit().activate(thief, rob)?;
    sim.step_by(Time::from_secs(2.0));
    sim.edit().activate(thief, rob)?;
    sim.step_by(Time::from_secs(0.7));
    sim.edit().apply(thief, stun)?;
    sim.step_by(Time::from_secs(2.0));

    let Diary(mut lines) = sim.world.remove_one(thief)?;
    for entity in cast {
        let purse = sim.world.get::<&Purse>(entity)?;
        lines.push(format!("the {} has {} gold", purse.owner, purse.gold));
    }
    Ok(lines)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", play()?.join("\n"));
    Ok(())
}

#[test]
fn the_thief_halves_the_richest_purse_unless_stunned() {
    let expected = [
        "0.0 s: picking pin 1",
        "0.5 s: picking pin 2",
        "1.0 s: picking pin 3",
        "1.5 s: the lock is open",
        "1.5 s: took 100 gold from the jeweller",
        "2.0 s: picking pin 1",
        "2.5 s: picking pin 2",
        "2.7 s: dropped the pick at pin 2",
        "the thief has 100 gold",
        "the baker has 30 gold",
        "the jeweller has 100 gold",
    ];
    assert_eq!(play().unwrap(), expected);
}
