//! Items: those that are worn, and the one on offer, compared with what it would replace.

use hecs_gas::TagId;
use macroquad::prelude::*;

use super::widgets::{self, LINE, Line, button};
use super::{Command, sheet};
use crate::sight::Sight;

pub fn offer_menu(sight: &Sight) -> Option<Command> {
    let (book, slot) = (sight.book, offered_slot(sight)?);
    let mut lines = vec![("Found".to_owned(), GOLD)];
    lines.extend(item(sight, slot, true));
    let worn = worn(sight, slot);
    if !worn.is_empty() {
        lines.push(("In place of".to_owned(), GOLD));
        lines.extend(worn);
    }
    lines.extend(sheet::changes(book, &sight.preview(book.wear_offer)?));

    let area = offer_area();
    let text_area = Rect {
        h: 44.0 + LINE * lines.len() as f32 + 12.0,
        ..area
    };
    widgets::panel(text_area, GREEN);
    widgets::lines(&lines, area.x + 10.0, area.y + 44.0);
    let wear = Rect::new(area.x + 10.0, area.y + 8.0, 135.0, 32.0);
    let leave = wear.offset(vec2(145.0, 0.0));
    let wears = button(wear, "1: Wear it", true) || is_key_pressed(KeyCode::Key1);
    let leaves = button(leave, "2: Leave it", true) || is_key_pressed(KeyCode::Key2);
    let choice = if wears {
        book.wear_offer
    } else {
        book.leave_offer
    };
    (wears || leaves).then_some(Command::Choose(choice))
}

pub fn is_pointing_at_offer(sight: &Sight) -> bool {
    widgets::is_hovered(offer_area()) && offered_slot(sight).is_some()
}

/// The row of buttons. The comparison hangs below it.
fn offer_area() -> Rect {
    Rect::new(screen_width() - 312.0, 80.0, 300.0, 44.0)
}

fn offered_slot(sight: &Sight) -> Option<TagId> {
    let mut slots = sight.book.slots.iter().copied();
    slots.find(|&slot| !item(sight, slot, true).is_empty())
}

pub fn worn(sight: &Sight, slot: TagId) -> Vec<Line> {
    item(sight, slot, false)
}

/// A line for each part. Those of an item that is only on offer are inhibited.
fn item(sight: &Sight, slot: TagId, is_on_offer: bool) -> Vec<Line> {
    let Sight { book, view, me, .. } = sight;
    let parts = view.effects(*me).filter(|effect| {
        effect.is_inhibited == is_on_offer
            && book.content.effect_tags(effect.effect).contains(&slot)
    });
    let color = if is_on_offer { SKYBLUE } else { LIGHTGRAY };
    let line = |part: hecs_gas::EffectInfo| {
        let description = view.effect_sheet(part.handle)?.description?;
        Some((format!("{}: {description}", book.label(part.effect)), color))
    };
    parts.filter_map(line).collect()
}
