//! The title menu, and the character sheet with its talents and gear.

use hecs_gas::{AttributeId, EffectId, EffectSpec};
use macroquad::prelude::*;

use super::widgets::{self, LINE, TEXT, button, centered, text};
use crate::book::Book;
use crate::characters::LONGEST_NAME;
use crate::player::Sight;

pub enum Choice {
    Learn(EffectId),
    Quit,
}

/// Edits the name, and returns the class once one is chosen.
pub fn title(book: &Book, name: &mut String) -> Option<String> {
    // The last that was typed comes out first.
    let typed = Vec::from_iter(std::iter::from_fn(get_char_pressed));
    name.extend(typed.into_iter().rev().filter(char::is_ascii_alphanumeric));
    name.truncate(LONGEST_NAME);
    if is_key_pressed(KeyCode::Backspace) {
        name.pop();
    }
    centered("The Warden's Keep", 150.0, 56.0, GOLD);
    centered(&format!("Name: {name}_"), 230.0, 30.0, WHITE);
    centered(
        "A name that has played before keeps its class, level and gear.",
        260.0,
        TEXT,
        GRAY,
    );
    centered(
        "WASD walks, and the mouse aims. Click, Q, E and R fight, F revives, and Tab shows your character.",
        560.0,
        TEXT,
        GRAY,
    );
    let mut chosen = None;
    for (row, &class) in book.classes.iter().enumerate() {
        let area = Rect::new(
            screen_width() / 2.0 - 230.0,
            300.0 + 60.0 * row as f32,
            460.0,
            48.0,
        );
        let label = format!(
            "{}: {}",
            book.label(class),
            book.meta(class).class.unwrap_or_default()
        );
        if button(area, &label, !name.is_empty()) {
            chosen = Some(book.content.name(class).to_owned());
        }
    }
    chosen
}

pub fn sheet(sight: &Sight) -> Option<Choice> {
    let area = Rect::new(screen_width() / 2.0 - 440.0, 140.0, 880.0, 400.0);
    widgets::panel(area, GRAY);
    for (row, (line, color)) in character(sight).into_iter().enumerate() {
        text(
            &line,
            area.x + 20.0,
            area.y + 30.0 + LINE * row as f32,
            color,
        );
    }

    let mut choice = None;
    let x = area.center().x + 60.0;
    text(
        &format!("Talents: {} to spend", sight.talent_points()),
        x,
        area.y + 30.0,
        GOLD,
    );
    for (row, talent) in sight.talents().into_iter().enumerate() {
        let place = Rect::new(x, area.y + 44.0 + 46.0 * row as f32, 360.0, 40.0);
        let label = format!(
            "{}, rank {}",
            sight.book.label(talent),
            sight.view.stacks(sight.me, talent)
        );
        if button(place, &label, sight.can_learn(talent)) {
            choice = Some(Choice::Learn(talent));
        }
        if widgets::is_hovered(place) {
            widgets::tooltip(&talent_tooltip(sight, talent), area.y - 6.0);
        }
    }
    let quit = Rect::new(area.right() - 160.0, area.bottom() - 54.0, 140.0, 36.0);
    if button(quit, "Save and quit", true) {
        choice = Some(Choice::Quit);
    }
    choice
}

fn character(sight: &Sight) -> Vec<(String, Color)> {
    let Sight { book, view, me, .. } = sight;
    let class = view
        .template(*me)
        .map(|it| book.label(it))
        .unwrap_or_default();
    let mut lines = vec![(
        format!("{class}, level {}", view.level(*me).unwrap_or_default()),
        GOLD,
    )];
    for attribute in book.content.ids::<AttributeId>() {
        if let (Some(label), Some(value)) =
            (book.meta(attribute).label, view.attribute(*me, attribute))
        {
            lines.push((format!("{label}: {value:.1}"), WHITE));
        }
    }
    lines.extend([(String::new(), WHITE), ("Gear".to_owned(), GOLD)]);
    for slot in &book.slots {
        let sheets = view
            .effects(*me)
            .filter_map(|effect| view.effect_sheet(effect.handle));
        for part in sheets.filter(|sheet| sheet.tags.contains(slot)) {
            lines.push((
                format!(
                    "{}: {}",
                    book.label(part.effect),
                    part.description.unwrap_or_default()
                ),
                SKYBLUE,
            ));
        }
    }
    lines
}

fn talent_tooltip(sight: &Sight, talent: EffectId) -> Vec<String> {
    let book = sight.book;
    let mut lines = vec![book.label(talent)];
    lines.extend(book.meta(talent).text);
    if let Ok(preview) = sight
        .view
        .preview_effects(sight.me, &[], &[EffectSpec::new(talent)])
    {
        for (attribute, now, then) in preview.changes() {
            lines.extend(
                book.meta(attribute)
                    .label
                    .map(|label| format!("{label}: {now:.1} -> {then:.1}")),
            );
        }
    }
    lines
}
