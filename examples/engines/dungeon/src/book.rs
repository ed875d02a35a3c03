//! The content, and the few names in it that the code must know.

use std::collections::HashMap;
use std::path::Path;

use hecs_gas::net::{SeenBy, Settings};
use hecs_gas::{
    AbilityId, AttributeId, Combat, CombatBuilder, Content, Definition, EffectId, Expression,
    InputId, Registry, Sources, TagId, TemplateId,
};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::meta::{self, Meta};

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

/// A hero's name, which the server shares with every player.
#[derive(Serialize, Deserialize)]
pub struct Name(pub String);

#[derive(Clone)]
pub struct Book {
    pub content: Content,
    pub classes: Vec<TemplateId>,
    /// The effects that a player may ask for.
    pub choices: Vec<EffectId>,
    pub talents: Vec<EffectId>,
    pub stages: Vec<TagId>,
    pub slots: Vec<TagId>,
    pub bot_rules: HashMap<AbilityId, Expression>,
    /// In the order of the action bar.
    pub inputs: [InputId; 5],
    pub director: TemplateId,
    pub wear_offer: EffectId,
    pub leave_offer: EffectId,
    pub health: AttributeId,
    pub max_health: AttributeId,
    pub experience: AttributeId,
    pub next_level: AttributeId,
    pub talent_points: AttributeId,
    pub gear: AttributeId,
    pub hero: TagId,
    pub champion: TagId,
    pub pickup: TagId,
    pub downed: TagId,
    pub crit: TagId,
    pub class: TagId,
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
        meta::check(&content)?;
        Ok(Self {
            classes: classes(&content)?,
            choices: effects_tagged(&content, "Choice")?,
            talents: effects_tagged(&content, "Choice.Talent")?,
            stages: tags_beneath(&content, "Stage")?,
            slots: tags_beneath(&content, "Slot")?,
            bot_rules: bot_rules(&content)?,
            inputs: [
                content.input("attack")?,
                content.input("first")?,
                content.input("second")?,
                content.input("third")?,
                content.input("help")?,
            ],
            director: content.template("director")?,
            wear_offer: content.effect("wear_offer")?,
            leave_offer: content.effect("leave_offer")?,
            health: content.attribute("health")?,
            max_health: content.attribute("max_health")?,
            experience: content.attribute("experience")?,
            next_level: content.attribute("next_level")?,
            talent_points: content.attribute("talent_points")?,
            gear: content.attribute("gear")?,
            hero: content.tag("Hero")?,
            champion: content.tag("Champion")?,
            pickup: content.tag("Pickup")?,
            downed: content.tag("State.Downed")?,
            crit: content.tag("Hit.Crit")?,
            class: content.tag("Class")?,
            begin: content.tag("Run.Begin")?,
            won: content.tag("Stage.Won")?,
            lost: content.tag("Stage.Lost")?,
            content,
        })
    }

    pub fn meta(&self, id: impl Definition) -> Meta {
        let meta = self.content.meta(id);
        meta.expect("every `meta` was read at load")
    }

    pub fn label(&self, id: impl Definition) -> String {
        let label = self.meta(id).label;
        label.unwrap_or_else(|| self.content.name(id).to_owned())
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

fn classes(content: &Content) -> Result<Vec<TemplateId>> {
    let mut classes = Vec::new();
    for template in content.ids::<TemplateId>() {
        if content.meta::<Meta>(template)?.class.is_some() {
            classes.push(template);
        }
    }
    if classes.is_empty() {
        return Err("no actor has a `class` in its `meta`".into());
    }
    Ok(classes)
}

fn effects_tagged(content: &Content, name: &str) -> Result<Vec<EffectId>> {
    let parent = content.tag(name)?;
    let is_tagged = |&effect: &EffectId| {
        let mut tags = content.effect_tags(effect).iter();
        tags.any(|&tag| content.tag_is_a(tag, parent))
    };
    Ok(content.ids().filter(is_tagged).collect())
}

fn tags_beneath(content: &Content, name: &str) -> Result<Vec<TagId>> {
    let parent = content.tag(name)?;
    let is_beneath = |&tag: &TagId| tag != parent && content.tag_is_a(tag, parent);
    Ok(content.ids().filter(is_beneath).collect())
}

fn bot_rules(content: &Content) -> Result<HashMap<AbilityId, Expression>> {
    let mut rules = HashMap::new();
    for ability in content.ids::<AbilityId>() {
        if let Some(text) = content.meta::<Meta>(ability)?.bot {
            let name = content.name(ability);
            let rule = content.expression(&text, &["me", "foe", "friend"]);
            let rule = rule.map_err(|error| format!("`bot` of `{name}`: {error}"))?;
            rules.insert(ability, rule);
        }
    }
    Ok(rules)
}
