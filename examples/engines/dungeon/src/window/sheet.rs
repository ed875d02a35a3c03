//! The character sheet: numbers, gear and talents.

use hecs_gas::{AttributeId, EffectId, EffectSpec, EffectsPreview};
use macroquad::prelude::*;

use super::widgets::{self, Line, button, text};
use super::{Command, gear};
use crate::book::Book;
use crate::sight::Sight;

pub fn menu(sight: &Sight) -> Option<Command> {
    let area = Rect::new(screen_width() / 2.0 - 440.0, 140.0, 880.0, 430.0);
    widgets::panel(area, GRAY);
    widgets::lines(&character(sight), area.x + 20.0, area.y + 10.0);

    let mut command = None;
    let x = area.center().x + 60.0;
    let heading = format!("Talents: {} to spend", sight.talent_points());
    text(&heading, x, area.y + 30.0, GOLD);
    for (row, talent) in sight.talents().into_iter().enumerate() {
        let place = Rect::new(x, area.y + 44.0 + 36.0 * row as f32, 360.0, 32.0);
        let (name, rank) = (
            sight.book.label(talent),
            sight.view.stacks(sight.me, talent),
        );
        let preview = sight.preview(talent);
        if button(place, &format!("{name}, rank {rank}"), preview.is_some()) {
            command = Some(Command::Choose(talent));
        }
        if widgets::is_hovered(place) {
            widgets::tooltip(&talent_tooltip(sight, talent, preview), area.y - 6.0);
        }
    }
    let quit = Rect::new(area.right() - 160.0, area.bottom() - 54.0, 140.0, 36.0);
    if button(quit, "Save and quit", true) {
        command = Some(Command::Quit);
    }
    command
}

fn character(sight: &Sight) -> Vec<Line> {
    let Sight { book, view, me, .. } = sight;
    let class = sight.meta(*me).label.unwrap_or_default();
    let level = view.level(*me).unwrap_or_default();
    let mut lines = vec![(format!("{class}, level {level}"), GOLD)];
    for attribute in book.content.ids::<AttributeId>() {
        let value = view.attribute(*me, attribute);
        if let Some((label, value)) = book.meta(attribute).label.zip(value) {
            lines.push((format!("{label}: {value:.1}"), WHITE));
        }
    }
    for &slot in &book.slots {
        lines.push((String::new(), WHITE));
        lines.extend(gear::worn(sight, slot));
    }
    lines
}

/// A talent that cannot be learnt yet has no preview, and still has a sheet.
fn talent_tooltip(sight: &Sight, talent: EffectId, preview: Option<EffectsPreview>) -> Vec<String> {
    let mut lines = vec![sight.book.label(talent)];
    let sheet = (sight.view).preview_effect_sheet(sight.me, &EffectSpec::new(talent));
    lines.extend(sheet.ok().and_then(|sheet| sheet.description));
    if let Some(preview) = preview {
        lines.extend(
            changes(sight.book, &preview)
                .into_iter()
                .map(|(line, _)| line),
        );
    }
    lines
}

/// What a choice would do to the numbers on the sheet.
pub fn changes(book: &Book, preview: &EffectsPreview) -> Vec<Line> {
    let line = |(attribute, now, then): (AttributeId, f64, f64)| {
        let label = book.meta(attribute).label?;
        let color = if then > now { GREEN } else { RED };
        Some((format!("{label}: {now:.1} -> {then:.1}"), color))
    };
    preview.changes().filter_map(line).collect()
}
