//! The content, the few names that the code must know, and what the `meta` fields say.

use std::collections::HashMap;
use std::path::Path;

use hecs_gas::net::{SeenBy, Settings};
use hecs_gas::{
    AbilityId, AttributeId, Combat, CombatBuilder, Content, Definition, EffectId, Expression,
    InputId, Registry, Sources, TagId, TemplateId,
};
use serde::{Deserialize, Serialize};

use crate::Result;

const STEPS_PER_SECOND: u32 = 30;

pub const FILES: [(&str, &str); 7] = [
    ("boss.ron", include_str!("../content/boss.ron")),
    ("classes.ron", include_str!("../content/classes.ron")),
    ("loot.ron", include_str!("../content/loot.ron")),
    ("monsters.ron", include_str!("../content/monsters.ron")),
    ("rules.ron", include_str!("../content/rules.ron")),
    ("run.ron", include_str!("../content/run.ron")),
    ("talents.ron", include_str!("../content/talents.ron")),
];

/// Every key that a definition's `meta` may have.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Meta {
    pub label: Option<String>,
    /// What a talent does. It is shown even while the talent cannot be learnt.
    pub text: Option<String>,
    pub color: Option<[u8; 3]>,
    /// A zone that is drawn as a box: along its facing, across it, and up.
    pub size: Option<[f32; 3]>,
    /// An actor that players may choose, and its line in the menu.
    pub class: Option<String>,
    /// How far from its foe a bot of this class stays.
    pub keeps: f32,
    pub aims: Aims,
    /// When a bot uses this ability.
    pub bot: Option<String>,
    /// Where bots go during this stage.
    pub goal: Option<[f32; 3]>,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub enum Aims {
    #[default]
    Ground,
    Foe,
    Friend,
}

/// A hero's name, which the server shares with every player.
#[derive(Serialize, Deserialize)]
pub struct Name(pub String);

#[derive(Clone)]
pub struct Book {
    pub content: Content,
    pub classes: Vec<TemplateId>,
    pub talents: Vec<EffectId>,
    pub stages: Vec<TagId>,
    pub bot_rules: HashMap<AbilityId, Expression>,
    /// In the order of the action bar.
    pub inputs: [InputId; 5],
    pub director: TemplateId,
    pub health: AttributeId,
    pub max_health: AttributeId,
    pub mana: AttributeId,
    pub experience: AttributeId,
    pub next_level: AttributeId,
    pub talent_points: AttributeId,
    pub hero: TagId,
    pub boss: TagId,
    pub loot: TagId,
    pub downed: TagId,
    pub crit: TagId,
    pub class: TagId,
    pub slots: [TagId; 2],
    pub begin: TagId,
    pub won: TagId,
    pub lost: TagId,
}

impl Book {
    pub fn load(folder: Option<&Path>) -> Result<Self> {
        let add = |sources: Sources, (name, text)| sources.with(name, text);
        let built_in = FILES.into_iter().fold(Sources::new(), add);
        Self::new(match folder {
            Some(folder) => Content::load(folder, &Registry::default())?,
            None => Content::from_sources(&built_in, &Registry::default())?,
        })
    }

    pub fn new(content: Content) -> Result<Self> {
        check_meta::<AbilityId>(&content)?;
        check_meta::<AttributeId>(&content)?;
        check_meta::<EffectId>(&content)?;
        check_meta::<TagId>(&content)?;
        check_meta::<TemplateId>(&content)?;

        let mut bot_rules = HashMap::new();
        for ability in content.ids::<AbilityId>() {
            if let Some(rule) = content.meta::<Meta>(ability)?.bot {
                let compiled = content.expression(&rule, &["me", "foe", "friend"]);
                let name = content.name(ability);
                bot_rules.insert(
                    ability,
                    compiled.map_err(|error| format!("`bot` of `{name}`: {error}"))?,
                );
            }
        }
        let (talent, stage) = (content.tag("Talent")?, content.tag("Stage")?);
        let is_class = |id: &TemplateId| {
            content
                .meta::<Meta>(*id)
                .is_ok_and(|meta| meta.class.is_some())
        };
        let classes: Vec<_> = content.ids().filter(is_class).collect();
        if classes.is_empty() {
            return Err("no actor has a `class` in its `meta`".into());
        }
        Ok(Self {
            classes,
            talents: content
                .ids()
                .filter(|&id| content.effect_tags(id).contains(&talent))
                .collect(),
            stages: content
                .ids()
                .filter(|&tag| tag != stage && content.tag_is_a(tag, stage))
                .collect(),
            bot_rules,
            inputs: [
                content.input("attack")?,
                content.input("first")?,
                content.input("second")?,
                content.input("third")?,
                content.input("help")?,
            ],
            director: content.template("director")?,
            health: content.attribute("health")?,
            max_health: content.attribute("max_health")?,
            mana: content.attribute("mana")?,
            experience: content.attribute("experience")?,
            next_level: content.attribute("next_level")?,
            talent_points: content.attribute("talent_points")?,
            hero: content.tag("Hero")?,
            boss: content.tag("Boss")?,
            loot: content.tag("Loot")?,
            downed: content.tag("State.Downed")?,
            crit: content.tag("Hit.Crit")?,
            class: content.tag("Class")?,
            slots: [content.tag("Slot.Weapon")?, content.tag("Slot.Armor")?],
            begin: content.tag("Run.Begin")?,
            won: content.tag("Stage.Won")?,
            lost: content.tag("Stage.Lost")?,
            content,
        })
    }

    pub fn meta(&self, id: impl Definition) -> Meta {
        self.content
            .meta(id)
            .expect("every `meta` was read at load")
    }

    pub fn label(&self, id: impl Definition) -> String {
        self.meta(id)
            .label
            .unwrap_or_else(|| self.content.name(id).to_owned())
    }

    pub fn find_class(&self, name: &str) -> Result<TemplateId> {
        let class = self.content.template(name)?;
        if !self.classes.contains(&class) {
            return Err(format!("`{name}` is not a class").into());
        }
        Ok(class)
    }

    /// The server and its clients must build their fights alike.
    pub fn fight(&self) -> CombatBuilder {
        Combat::builder(self.content.clone()).rate(STEPS_PER_SECOND)
    }
}

pub fn settings() -> Settings {
    Settings::new()
        .level("the warden's keep")
        .updates_per_second(15)
        .bytes_per_second(30_000)
        .component::<Name>(SeenBy::All)
}

fn check_meta<I: Definition>(content: &Content) -> Result {
    for id in content.ids::<I>() {
        content.meta::<Meta>(id)?;
    }
    Ok(())
}
