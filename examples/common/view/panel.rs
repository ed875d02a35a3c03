//! The bars beside the map.

use hecs_gas::hecs::Entity;
use hecs_gas::{AbilityId, Refusal};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};

use super::{Seen, palette};
use crate::common::controls::BUTTONS;

pub struct Panel<'a> {
    pub sim: &'a dyn Seen,
    pub width: usize,
    pub lines: Vec<Line<'static>>,
}

impl Panel<'_> {
    /// An actor's name and health, with a player's stamina and buttons or a foe's action.
    pub fn actor(&mut self, name: &str, actor: Entity, is_player: bool) {
        let view = self.sim.view();
        let content = self.sim.content();
        let timed = view.effects(actor).filter(|effect| effect.left.is_some());
        let mut states: Vec<&str> = timed
            .map(|effect| short(content.name(effect.effect)))
            .collect();
        states.extend(super::has_tag(self.sim, actor, "State.Enraged").then_some("enraged"));
        let color = if is_player {
            palette::PLAYER
        } else {
            palette::FOE
        };
        self.lines.push(Line::from(vec![
            name.to_uppercase().fg(color).bold(),
            " ".into(),
            states.join(" ").fg(palette::GOLD),
        ]));
        self.pool(
            "health",
            actor,
            if is_player {
                palette::GOOD
            } else {
                palette::DANGER
            },
        );
        if is_player {
            self.pool("stamina", actor, palette::GOLD);
            for (input, key) in BUTTONS {
                let bound = view
                    .grants(actor)
                    .find(|grant| grant.input.is_some_and(|it| content.name(it) == input));
                bound
                    .into_iter()
                    .for_each(|grant| self.button(key, actor, grant.ability));
            }
        } else {
            self.action(actor);
        }
        self.lines.push(Line::default());
    }

    /// The nodes that an actor's tree is running, from the root down.
    pub fn tree_path(&mut self, name: &str, actor: Entity) {
        let view = self.sim.view();
        let is_plumbing = |node| matches!(node, "Sequence" | "Loop" | "ForceSuccess");
        let path = view
            .tree_path(actor)
            .enumerate()
            .filter(|&(depth, node)| depth == 0 || !is_plumbing(node));
        for (depth, (_, node)) in path.enumerate() {
            let node = node
                .strip_prefix("Activate(")
                .map_or(node, |it| it.trim_end_matches(')'));
            let text = if depth == 0 {
                format!("{name}'s tree")
            } else {
                format!("{}└{node}", " ".repeat((depth - 1).min(3)))
            };
            self.lines.push(text.fg(palette::GUIDE).into());
        }
    }

    fn pool(&mut self, name: &str, actor: Entity, color: Color) {
        let info = self
            .sim
            .content()
            .attribute(name)
            .ok()
            .and_then(|it| self.sim.view().attribute_info(actor, it));
        if let Some((current, max)) = info.and_then(|info| Some((info.current, info.max?))) {
            self.bar(
                name,
                current / max,
                color,
                &format!("{:.0}", current.ceil()),
            );
        }
    }

    fn button(&mut self, key: char, actor: Entity, ability: AbilityId) {
        let view = self.sim.view();
        let label = format!("{key} {}", short(self.sim.content().name(ability)));
        match (
            view.can_activate(actor, ability),
            view.cooldown(actor, ability),
        ) {
            (Err(Refusal::Cooldown { left, .. }), Some(cooldown)) => {
                let share = 1.0 - left.as_secs() / cooldown.total.as_secs();
                self.bar(
                    &label,
                    share,
                    palette::DIM,
                    &format!("{:.1}", left.as_secs()),
                );
            }
            (Err(Refusal::Cost { .. }), _) => self.bar(&label, 0.0, palette::DIM, "rest"),
            _ => self.bar(&label, 1.0, palette::PLAYER, ""),
        }
    }

    fn action(&mut self, actor: Entity) {
        let view = self.sim.view();
        let Some(intent) = self.sim.intent(actor) else {
            return self.lines.push(Line::default());
        };
        let name = short(&intent.ability);
        let (color, note) = match view.montage(actor).map(|montage| montage.section) {
            Some("windup") => (palette::DANGER, "!"),
            Some("recover") => (palette::GOOD, "open"),
            _ => (palette::DIM, ""),
        };
        let through = |it: hecs_gas::MontageInfo| it.position.as_secs() / it.length.as_secs();
        self.bar(name, view.montage(actor).map_or(1.0, through), color, note);
    }

    fn bar(&mut self, label: &str, share: f64, color: Color, note: &str) {
        let width = self.width.saturating_sub(14);
        let full = (share.clamp(0.0, 1.0) * width as f64).ceil() as usize;
        self.lines.push(Line::from(vec![
            Span::raw(format!("{label:<9.8}")),
            Span::styled("■".repeat(full), Style::new().fg(color)),
            "·".repeat(width - full).fg(palette::FAINT),
            Span::raw(format!("{note:>5}")),
        ]));
    }
}

/// `hero.combo` is `combo`.
fn short(name: &str) -> &str {
    name.rsplit(['.', '_']).next().unwrap_or(name)
}
