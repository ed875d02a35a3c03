//! What a fight shows and does from now on, as text to pin.

use std::fmt::Write;

use hecs_gas::hecs::Entity;
use hecs_gas::log::Narrator;
use hecs_gas::*;

use crate::{fights, pin};

pub struct Story {
    narrator: Narrator,
    pub text: String,
}

impl Story {
    /// Names each entity by its definition and its age, and describes it.
    pub fn begin<S: Scene>(sim: &mut Simulation<S>) -> Self {
        let mut narrator = Narrator::new(sim.content().clone());
        let view = sim.view();
        for (index, entity) in view.entities().into_iter().enumerate() {
            let template = sim.content().name(view.template(entity).unwrap());
            narrator.set_name(entity, &format!("{template}{index}"));
        }
        sim.combat.set_tree_tracing(true);
        let mut story = Self {
            narrator,
            text: String::new(),
        };
        story.describe(sim);
        story
    }

    pub fn add_events<S: Scene>(&mut self, sim: &mut Simulation<S>) {
        let events = sim.combat.drain_events();
        let records: Vec<_> = events.map(|event| self.narrator.narrate(&event)).collect();
        pin::write_events(&mut self.text, &records);
    }

    pub fn describe<S: Scene>(&mut self, sim: &mut Simulation<S>) {
        self.add_events(sim);
        let view = sim.view();
        writeln!(self.text, "# at {} s", view.now().as_secs()).unwrap();
        for entity in view.entities() {
            let facts = facts(sim.content(), &view, entity).join(" ");
            writeln!(self.text, "# {}: {facts}", self.narrator.name_of(entity)).unwrap();
        }
    }
}

fn facts(content: &Content, view: &View<'_>, entity: Entity) -> Vec<String> {
    let mut facts = vec![format!("level={}", view.level(entity).unwrap())];
    facts.extend(
        view.team(entity)
            .map(|team| format!("team={}", content.name(team))),
    );
    facts.extend(
        view.pose(entity)
            .map(|pose| format!("at={} facing={}", pose.position, pose.facing)),
    );
    for attribute in content.ids::<AttributeId>() {
        let value = view.attribute(entity, attribute);
        facts.extend(value.map(|value| format!("{}={value}", content.name(attribute))));
    }
    for (tag, count) in view.tags(entity).unwrap().iter() {
        facts.push(format!("tag({} x{count})", content.name(tag)));
    }
    for effect in view.effects(entity) {
        let left = effect.left.map_or(f64::INFINITY, Time::as_secs);
        facts.push(format!(
            "effect({} x{} {left})",
            content.name(effect.effect),
            effect.stacks
        ));
    }
    for grant in view.grants(entity) {
        let left = view
            .cooldown(entity, grant.ability)
            .map_or(0.0, |cooldown| cooldown.left.as_secs());
        facts.push(format!("ability({} {left})", content.name(grant.ability)));
    }
    for activation in view.activations(entity) {
        facts.push(format!("running({})", content.name(activation.ability)));
    }
    for key in content.ids::<KeyId>() {
        match view.key(entity, key) {
            Value::Number(number) if number != 0.0 => {
                facts.push(format!("key({} {number})", content.name(key)))
            }
            Value::Point(point) => facts.push(format!("key({} {point})", content.name(key))),
            _ => {}
        }
    }
    facts.extend(view.is_airborne(entity).then(|| "airborne".to_owned()));
    facts.extend(view.carrier(entity).map(|_| "riding".to_owned()));
    for tally in ["grudge", "valor"] {
        for (_, number) in view.tallied(entity, tally).unwrap_or_default() {
            facts.push(format!("tally({tally} {number})"));
        }
    }
    facts.extend(view.tree_path(entity).map(|node| format!("node({node})")));
    facts
}

/// Four seconds of the fight, in which the game sets off what waits for it.
pub fn play_on<S: Scene>(sim: &mut Simulation<S>) -> String {
    let mut story = Story::begin(sim);
    for step in 0..240 {
        if step == 30 {
            for entity in sim.view().entities() {
                fights::prod(sim, entity);
            }
        }
        sim.step();
        story.add_events(sim);
    }
    story.describe(sim);
    story.text
}
