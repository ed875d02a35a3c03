//! A character sheet, a spell book with tooltips, an item comparison, and a character that is kept
//! as JSON and crosses a patch. The formulas are all in the two content files.
//!
//! `cargo run --example character`

mod screens;

use std::fmt::Write;

use hecs_gas::hecs::Entity;
use hecs_gas::persist::ExportedActor;
use hecs_gas::{Content, EffectSpec, Pose, Simulation};

use crate::screens::Screens;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const LAUNCH: &str = include_str!("launch.ron");
const PATCHED: &str = include_str!("patched.ron");

fn main() -> Outcome {
    print!("{}", story()?);
    Ok(())
}

fn story() -> Outcome<String> {
    let mut out = String::new();
    let stored = play_at_launch(&mut out)?;
    come_back_after_the_patch(&stored, &mut out)?;
    Ok(out)
}

/// Returns the hero as the game would keep it in its database.
fn play_at_launch(out: &mut String) -> Outcome<String> {
    let content = Content::from_ron(LAUNCH)?;
    let mut sim = Simulation::new(content.clone(), ());
    let hero = sim.spawn("mage", Pose::default())?;
    let ogre = sim.spawn("ogre", Pose::default())?;

    // An item is an effect, and the loot table's roll is its parameter.
    let ring = EffectSpec::new(content.effect("sage_ring")?).set("roll", 8.0);
    let worn = sim.edit().apply_spec(hero, &ring)?.ok_or("a ring lasts")?;
    let found = EffectSpec::new(content.effect("duelist_ring")?).set("roll", 15.0);

    screen(&sim, hero, "Character", out)?.character_sheet()?;
    screen(&sim, hero, "Spell book", out)?.spell_book(ogre)?;
    screen(&sim, hero, "In place of your ring", out)?.comparison(worn, found)?;

    let exported = sim.combat.export_readable(&sim.world, &sim.scene, hero)?;
    Ok(serde_json::to_string(&exported)?)
}

fn come_back_after_the_patch(stored: &str, out: &mut String) -> Outcome {
    let mut sim = Simulation::new(Content::from_ron(PATCHED)?, ());
    let exported: ExportedActor = serde_json::from_str(stored)?;
    let imported =
        sim.combat
            .import_readable(&mut sim.world, &mut sim.scene, &exported, Pose::default())?;
    let hero = imported.entity;
    let ogre = sim.spawn("ogre", Pose::default())?;

    screen(&sim, hero, "Character, after the patch", out)?.character_sheet()?;
    screen(&sim, hero, "Spell book, after the patch", out)?.spell_book(ogre)
}

fn screen<'a>(
    sim: &'a Simulation,
    hero: Entity,
    title: &str,
    out: &'a mut String,
) -> Outcome<Screens<'a>> {
    writeln!(out, "\n== {title} ==")?;
    Ok(Screens {
        content: sim.content(),
        view: sim.view(),
        hero,
        out,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_shows(title: &str, lines: &[&str]) {
        let story = story().unwrap();
        let (_, rest) = story.split_once(&format!("== {title} ==")).unwrap();
        let shown = Vec::from_iter(
            rest.lines()
                .skip(1)
                .take_while(|line| !line.is_empty())
                .map(str::trim),
        );
        for line in lines {
            assert!(shown.contains(line), "no `{line}` in {shown:#?}");
        }
    }

    #[test]
    fn both_contents_load_without_warnings() {
        for text in [LAUNCH, PATCHED] {
            assert_eq!(Content::from_ron(text).unwrap().warnings(), []);
        }
    }

    #[test]
    fn the_sheet_explains_its_numbers() {
        let lines = [
            "Mage, level 3",
            "Intellect       28 (20, +8 Ring of the Sage)",
            "Spell power     42",
        ];
        assert_shows("Character", &lines);
    }

    #[test]
    fn tooltips_count_the_ring_the_talent_and_the_targets_armor() {
        // (30 + 42 / 2) x 1.2 is 61.2. Armor leaves 0.8 of it, the roll gives 0.9 to 1.1, and a crit doubles it.
        let lines = [
            "Hurls 61 fire up to 25 m, and burns for 6.1 a second.",
            "Mana: 20 (25, -5 Pyromancy)",
            "damage: 61 (51, +20% Pyromancy)",
            "Hit on this target: 44.1 to 107.7, 51.4 on average, 5% critical",
            "Burning on this target: 4.9 to 9.8, 5.1 on average, 5% critical",
            "Next rank: Hurls 79 fire up to 25 m, and burns for 7.9 a second.",
            "You have too little blood to spare.",
        ];
        assert_shows("Spell book", &lines);
    }

    #[test]
    fn the_comparison_follows_derived_attributes() {
        let lines = [
            "Duelist's Ring: +15% critical chance",
            "Critical chance 5 -> 20",
            "Spell power     42 -> 30",
        ];
        assert_shows("In place of your ring", &lines);
    }

    #[test]
    fn the_character_keeps_its_ring_and_gets_the_new_numbers() {
        let lines = [
            "Sorcerer, level 3",
            "Wearing Ring of the Oracle: +8 wisdom",
            "Spell power     56",
        ];
        assert_shows("Character, after the patch", &lines);
        assert_shows(
            "Spell book, after the patch",
            &["Fireball, rank 2", "damage: 76 (63, +20% Pyromancy)"],
        );
    }
}
