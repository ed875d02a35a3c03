//! The game's rules, tried through a client wherever a player could try them.

use std::time::Duration;

use hecs_gas::hecs::Entity;
use hecs_gas::net::ClientId;
use hecs_gas::{Content, EventKind, Hit, Registry, Simulation, Sources, Spawn, Time};

use crate::book::{self, Book};
use crate::headless::FRAME;
use crate::local::Local;
use crate::options::Options;
use crate::{Result, level, player};

/// The built-in content, with each piece of text replaced, and one more file.
fn patched(replacements: &[(&str, &str)], extra: &str) -> Result<Book> {
    let mut files = book::FILES.map(|(name, text)| (name, text.to_owned()));
    for (old, new) in replacements {
        assert!(files.iter().any(|(_, text)| text.contains(old)), "{old}");
        for (_, text) in &mut files {
            *text = text.replace(old, new);
        }
    }
    let mut sources = Sources::new().with("extra.ron", extra);
    for (name, text) in files {
        sources = sources.with(name, text);
    }
    Book::new(Content::from_sources(&sources, &Registry::default())?)
}

/// A run that never begins.
const AT_PEACE: (&str, &str) = (r#""Stage.Gather", for: 6"#, r#""Stage.Gather", for: 6000"#);

struct Game {
    book: Book,
    party: Local,
    now: Duration,
}

impl Game {
    fn start(book: Book, arguments: &[&str]) -> Result<Self> {
        let words = ["--headless", "--lag", "100"].iter().chain(arguments);
        let options = Options::parse(words.map(|word| word.to_string()))?;
        let party = Local::new(&book, &options, options.is_auto)?;
        let now = Duration::ZERO;
        let mut game = Self { book, party, now };
        game.play(1)?;
        Ok(game)
    }

    fn play(&mut self, seconds: u64) -> Result {
        let end = self.now + Duration::from_secs(seconds);
        while self.now < end {
            self.now += FRAME;
            self.party.advance(&self.book, self.now)?;
        }
        assert_eq!(self.party.host.faults, 0);
        Ok(())
    }

    /// The server's entity for the first player.
    fn hero(&self) -> Entity {
        self.party.host.hero(ClientId(0)).expect("it has joined")
    }

    fn number(&self, attribute: &str) -> f64 {
        let attribute = self.book.content.attribute(attribute).unwrap();
        let view = self.party.host.sim.view();
        view.attribute(self.hero(), attribute).unwrap()
    }

    fn stacks(&self, effect: &str) -> u32 {
        let effect = self.book.content.effect(effect).unwrap();
        self.party.host.sim.view().stacks(self.hero(), effect)
    }

    fn ask_for(&mut self, effect: &str) -> Result {
        let client = &mut self.party.members[0].player.client;
        player::choose(client, &self.book, self.book.content.effect(effect)?);
        self.play(1)
    }

    fn open_chest(&mut self) -> Result {
        let (hero, looting) = (self.hero(), self.book.content.effect("looting")?);
        self.party.host.sim.edit().apply(hero, looting)?;
        self.play(1)
    }

    fn strike_down(&mut self) -> Result {
        let hero = self.hero();
        self.party.host.sim.edit().hit(hero, &Hit::damage(1e6))?;
        Ok(())
    }
}

#[test]
fn the_content_has_no_warnings() -> Result {
    assert_eq!(Book::load(None)?.content.warnings(), []);
    Ok(())
}

#[test]
fn loot_does_nothing_until_it_is_worn_and_then_does_what_its_preview_said() -> Result {
    let mut game = Game::start(patched(&[AT_PEACE], "()")?, &["--players", "1"])?;
    let items = |game: &Game| game.stacks("weapon") + game.stacks("mail");
    game.open_chest()?;
    assert_eq!((items(&game), game.number("gear")), (1, 0.0));
    game.ask_for("leave_offer")?;
    game.ask_for("wear_offer")?;
    assert_eq!((items(&game), game.number("gear")), (0, 0.0));

    for _ in 0..8 {
        game.open_chest()?;
        let sight = game.party.members[0].player.sight(&game.book).unwrap();
        let preview = sight.preview(game.book.wear_offer).unwrap();
        drop(sight);
        game.ask_for("wear_offer")?;
        for name in ["gear", "power", "armor", "crit", "speed", "max_health"] {
            let foretold = preview.attribute(game.book.content.attribute(name)?);
            assert_eq!(foretold, Some(game.number(name)), "{name}");
        }
    }
    assert_eq!((game.stacks("weapon"), game.stacks("mail")), (1, 1));
    Ok(())
}

#[test]
fn a_character_keeps_its_level_talents_and_gear_across_a_renaming_patch() -> Result {
    let folder = std::env::temp_dir().join(format!("dungeon-test-{}", std::process::id()));
    let kept = folder.to_str().unwrap();
    let alone_as = |class| ["--players", "1", "--class", class, "--characters", kept];
    let mut before = Game::start(patched(&[AT_PEACE], "()")?, &alone_as("knight"))?;
    let hero = before.hero();
    before.party.host.sim.edit().set_level(hero, 3.0)?;
    // There are two points, and only choices may be asked for.
    for wish in ["looting", "storm", "toughness", "toughness", "toughness"] {
        before.ask_for(wish)?;
    }
    assert_eq!(
        (before.stacks("toughness"), before.number("offer")),
        (2, 0.0)
    );
    for _ in 0..8 {
        before.open_chest()?;
        before.ask_for("wear_offer")?;
    }
    before.open_chest()?;
    before.party.host.save()?;

    let renames = [
        AT_PEACE,
        (r#""knight": ("#, r#""paladin": (renamed_from: "knight","#),
        (
            r#""toughness": ("#,
            r#""grit": (renamed_from: "toughness","#,
        ),
        (r#""weapon": ("#, r#""blade": (renamed_from: "weapon","#),
        (r#""effect": "weapon""#, r#""effect": "blade""#),
        ("weapon_worn", "blade_worn"),
        (
            r#""blade_worn": 0"#,
            r#""blade_worn": (renamed_from: "weapon_worn")"#,
        ),
    ];
    // The class that is asked for counts only for a new name.
    let mut after = Game::start(patched(&renames, "()")?, &alone_as("mage"))?;
    // A copy of the old record would mean that something was lost.
    let files = std::fs::read_dir(&folder)?.count();
    std::fs::remove_dir_all(&folder)?;
    assert_eq!(files, 1);
    let class = after.party.host.sim.view().template(after.hero());
    assert_eq!(class, Some(after.book.content.template("paladin")?));
    assert_eq!(after.stacks("grit"), 2);
    assert_eq!(after.stacks("blade"), before.stacks("weapon"));

    // The offer that was left open has come along too.
    let numbers =
        |game: &Game| ["gear", "max_health", "power", "armor", "crit"].map(|it| game.number(it));
    assert_eq!(numbers(&after), numbers(&before));
    before.ask_for("wear_offer")?;
    after.ask_for("wear_offer")?;
    assert_eq!(numbers(&after), numbers(&before));
    Ok(())
}

#[test]
fn a_class_that_is_only_content_is_played_by_a_bot() -> Result {
    let ranger = r#"(
        attributes: { "focus": (pool: true, max: 500) },
        actors: {
            "ranger": (
                meta: { "class": "Hunts with a wolf.", "keeps": 8 },
                extends: "hero", abilities: "volley", on_spawn: Spawn("wolf", "self + self.facing"),
            ),
            "wolf": (radius: 0.3, height: 0.7),
        },
        abilities: {
            "volley": (
                meta: { "aims": Foe, "bot": "true" },
                input: "attack", cooldown: 0.2, cost: { "focus": 1 },
                target: Actor(range: 14, teams: Hostile), steps: Damage("3 * power"),
            ),
        },
    )"#;
    let arguments = ["--players", "1", "--class", "ranger", "--auto"];
    let mut game = Game::start(patched(&[], ranger)?, &arguments)?;
    let sight = game.party.members[0].player.sight(&game.book).unwrap();
    assert_eq!((sight.foes.len(), sight.bystanders.len()), (0, 1));
    drop(sight);

    // It clears the first wave, gains a level, and spends the point.
    game.play(18)?;
    assert_eq!(game.party.host.sim.view().level(game.hero()), Some(2.0));
    assert_eq!(game.number("talent_points"), 0.0);
    Ok(())
}

#[test]
fn a_bot_revives_a_downed_friend() -> Result {
    let mut game = Game::start(patched(&[AT_PEACE], "()")?, &["--players", "2"])?;
    game.strike_down()?;
    game.play(1)?;
    assert_eq!((game.stacks("downed"), game.number("health")), (1, 0.0));
    game.play(3)?;
    assert_eq!(game.stacks("downed"), 0);
    assert!(game.number("health") >= game.number("max_health") / 2.0);
    Ok(())
}

#[test]
fn a_party_that_falls_for_the_third_time_loses_and_starts_again() -> Result {
    let mut game = Game::start(patched(&[AT_PEACE], "()")?, &["--players", "1"])?;
    for _ in 0..3 {
        assert!(!game.party.host.is_over());
        game.strike_down()?;
        game.play(7)?;
    }
    assert_eq!(game.party.host.stage(), Some(game.book.lost));

    game.play(12)?;
    let sight = game.party.members[0].player.sight(&game.book).unwrap();
    assert_eq!(sight.stage, Some(game.book.content.tag("Stage.Gather")?));
    assert_eq!((sight.party.len(), sight.health(sight.me)), (1, 1.0));
    Ok(())
}

#[test]
fn the_warden_throws_strikes_and_rages_once() -> Result {
    let book = Book::load(None)?;
    let content = &book.content;
    let mut sim = Simulation::new(book.fight().build(), level::build()?);
    let giant = Spawn::new(content.template("knight")?).attribute(content.attribute("vigor")?, 1e5);
    let hero = sim.edit().spawn(&giant.at([4.0, 0.0, 0.9]))?;
    let warden = sim.spawn("warden", [-8.0, 0.0, 1.5])?;
    let watch = |sim: &mut Simulation<_>, seconds: u32| {
        let mut used = Vec::new();
        for _ in 0..seconds * 30 {
            sim.step_by(Time::from_secs(1.0 / 30.0));
            for event in sim.combat.drain_events() {
                if let EventKind::AbilityActivated { ability, .. } = event.kind {
                    used.push(content.name(ability));
                }
            }
        }
        used
    };

    let mut at_range = Vec::new();
    for x in [-5.0, 5.0].repeat(6) {
        sim.edit().teleport(hero, [x, 0.0, 0.9])?;
        at_range.extend(watch(&mut sim, 3));
    }
    assert!(at_range.contains(&"throw"));
    let up_close = watch(&mut sim, 60);
    for blow in ["jab", "chop", "quake"] {
        assert!(up_close.contains(&blow), "{up_close:?}");
    }

    let third = sim.view().attribute(warden, book.max_health).unwrap() / 3.0;
    let mut hurt = Vec::new();
    for amount in [third, third, third / 2.0] {
        sim.edit().hit(warden, &Hit::damage(amount))?;
        hurt.push(watch(&mut sim, 4).contains(&"rage"));
    }
    assert_eq!(hurt, [false, true, false]);
    Ok(())
}
