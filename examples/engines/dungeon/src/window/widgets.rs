//! The pieces of the HUD and the menus.

use macroquad::prelude::*;

pub const TEXT: f32 = 18.0;
pub const LINE: f32 = 21.0;
pub const BLOOD: Color = Color::new(0.7, 0.15, 0.17, 1.0);
const PANEL: Color = Color::new(0.06, 0.06, 0.1, 0.9);

pub type Line = (String, Color);

pub fn color(rgb: Option<[u8; 3]>) -> Color {
    let [red, green, blue] = rgb.unwrap_or([255; 3]);
    Color::from_rgba(red, green, blue, 255)
}

pub fn text(words: &str, x: f32, y: f32, color: Color) {
    // Between pixels, the font loses strokes.
    draw_text(words, x.round(), y.round(), TEXT, color);
}

pub fn lines(lines: &[Line], x: f32, top: f32) {
    for (row, (words, color)) in (1..).zip(lines) {
        text(words, x, top + LINE * row as f32, *color);
    }
}

pub fn width(words: &str, size: f32) -> f32 {
    measure_text(words, None, size as u16, 1.0).width
}

/// With a shadow, since it may lie over a crowd.
pub fn centered(words: &str, y: f32, size: f32, color: Color) {
    let x = (screen_width() - width(words, size)) / 2.0;
    draw_text(words, x + 1.0, y + 1.0, size, BLACK);
    draw_text(words, x, y, size, color);
}

pub fn panel(area: Rect, edge: Color) {
    draw_rectangle(area.x, area.y, area.w, area.h, PANEL);
    draw_rectangle_lines(area.x, area.y, area.w, area.h, 2.0, edge);
}

pub fn bar(area: Rect, share: f32, color: Color, label: &str) {
    draw_rectangle(area.x, area.y, area.w, area.h, PANEL);
    let filled = area.w * share.clamp(0.0, 1.0);
    draw_rectangle(area.x, area.y, filled, area.h, color);
    text(label, area.x + 5.0, area.center().y + 5.0, WHITE);
}

pub fn is_hovered(area: Rect) -> bool {
    area.contains(mouse_position().into())
}

/// Returns whether it was clicked.
pub fn button(area: Rect, label: &str, is_enabled: bool) -> bool {
    let is_lit = is_enabled && is_hovered(area);
    panel(area, if is_lit { GOLD } else { DARKGRAY });
    let ink = if is_enabled { WHITE } else { GRAY };
    text(label, area.x + 10.0, area.center().y + 5.0, ink);
    is_lit && is_mouse_button_pressed(MouseButton::Left)
}

/// The first line is its heading.
pub fn tooltip(lines: &[String], bottom: f32) {
    let widest = lines
        .iter()
        .map(|line| width(line, TEXT))
        .fold(0.0, f32::max);
    let (w, h) = (widest + 20.0, lines.len() as f32 * LINE + 12.0);
    let area = Rect::new((screen_width() - w) / 2.0, bottom - h, w, h);
    panel(area, GRAY);
    for (row, line) in lines.iter().enumerate() {
        let ink = if row == 0 { GOLD } else { WHITE };
        text(line, area.x + 10.0, area.y + LINE * (row + 1) as f32, ink);
    }
}
