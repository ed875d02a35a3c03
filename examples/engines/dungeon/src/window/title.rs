//! The title menu: a name and a class.

use macroquad::prelude::*;

use super::widgets::{TEXT, button, centered};
use crate::book::Book;
use crate::characters::LONGEST_NAME;

const KEYS: &str = "WASD walks, and the mouse aims. Click, Q, E and R fight, F revives, and Tab shows your character.";
const KEPT: &str = "A name that has played before keeps its class, level and gear.";

/// Edits the name, and returns the class once one is chosen.
pub fn menu(book: &Book, name: &mut String) -> Option<String> {
    // The last that was typed comes out first.
    let typed = Vec::from_iter(std::iter::from_fn(get_char_pressed));
    name.extend(typed.into_iter().rev().filter(char::is_ascii_alphanumeric));
    name.truncate(LONGEST_NAME);
    if is_key_pressed(KeyCode::Backspace) {
        name.pop();
    }
    centered("The Warden's Keep", 120.0, 56.0, GOLD);
    centered(KEYS, 160.0, TEXT, GRAY);
    centered(&format!("Name: {name}_"), 230.0, 30.0, WHITE);
    centered(KEPT, 260.0, TEXT, GRAY);

    let mut chosen = None;
    for (row, &class) in book.classes.iter().enumerate() {
        let y = 300.0 + 56.0 * row as f32;
        let area = Rect::new(screen_width() / 2.0 - 280.0, y, 560.0, 48.0);
        let line = book.meta(class).class.unwrap_or_default();
        let label = format!("{}: {line}", book.label(class));
        if button(area, &label, !name.is_empty()) {
            chosen = Some(book.content.name(class).to_owned());
        }
    }
    chosen
}
