//! The hero's pools, abilities and experience, with tooltips. Every number is asked of the `View`.

use hecs_gas::{AbilityId, AttributeId, Refusal};
use macroquad::prelude::*;

use super::controls::LABELS;
use super::widgets::{self, BLOOD, bar, text};
use crate::sight::Sight;

const WIDTH: f32 = 520.0;
const GAP: f32 = 5.0;
const COOLING: Color = Color::new(1.0, 1.0, 1.0, 0.22);

pub fn draw(sight: &Sight) {
    let left = (screen_width() - WIDTH) / 2.0;
    let row = |from_bottom, height| Rect::new(left, screen_height() - from_bottom, WIDTH, height);
    pools(sight, row(112.0, 22.0));
    experience(sight, row(24.0, 18.0));
    for (slot, input) in sight.book.inputs.into_iter().enumerate() {
        if let Some(ability) = sight.ability_on(input) {
            let area = column(row(84.0, 54.0), slot, LABELS.len());
            button(sight, ability, LABELS[slot], area);
        }
    }
}

/// One of `count` equal parts of a row.
fn column(row: Rect, index: usize, count: usize) -> Rect {
    let pitch = (row.w + GAP) / count as f32;
    Rect::new(row.x + pitch * index as f32, row.y, pitch - GAP, row.h)
}

/// Health, and whatever else the hero's abilities cost, so a class may have a resource of its own.
fn pools(sight: &Sight, row: Rect) {
    let Sight { book, view, me, .. } = sight;
    let is_spent = |&pool: &AttributeId| {
        let mut costs = view.grants(*me).map(|it| view.cost(*me, it.ability, pool));
        pool != book.health && costs.any(|cost| cost > Some(0.0))
    };
    let mut pools = vec![(book.health, BLOOD)];
    for pool in book.content.ids().filter(is_spent) {
        let color = book.meta(pool).color.map(|rgb| widgets::color(Some(rgb)));
        pools.push((pool, color.unwrap_or(BROWN)));
    }
    for (index, &(pool, color)) in pools.iter().enumerate() {
        if let Some(info) = view.attribute_info(*me, pool) {
            let (now, max) = (info.current, info.max.unwrap_or(info.current));
            let area = column(row, index, pools.len());
            bar(
                area,
                (now / max) as f32,
                color,
                &format!("{now:.0} / {max:.0}"),
            );
        }
    }
}

fn experience(sight: &Sight, row: Rect) {
    let Sight { book, view, me, .. } = sight;
    let read = |attribute| view.attribute(*me, attribute).unwrap_or_default();
    let share = read(book.experience) / read(book.next_level);
    let (level, points) = (view.level(*me).unwrap_or_default(), sight.talent_points());
    let label = format!("Level {level}    Talent points: {points} (Tab)");
    bar(row, share as f32, DARKPURPLE, &label);
}

fn button(sight: &Sight, ability: AbilityId, key: &str, area: Rect) {
    let Sight { book, view, me, .. } = sight;
    let is_too_dear = matches!(view.can_activate(*me, ability), Err(Refusal::Cost { .. }));
    widgets::panel(area, if is_too_dear { DARKBLUE } else { GRAY });
    if let Some(cooldown) = view.cooldown(*me, ability).filter(|it| it.charges == 0) {
        let left = (cooldown.left.as_secs() / cooldown.total.as_secs()) as f32;
        draw_rectangle(area.x, area.y, area.w * left, area.h, COOLING);
    }
    let ink = if is_too_dear { GRAY } else { WHITE };
    text(key, area.x + 8.0, area.y + 20.0, GOLD);
    text(&book.label(ability), area.x + 8.0, area.y + 42.0, ink);
    if widgets::is_hovered(area) {
        widgets::tooltip(&tooltip(sight, ability), area.y - 36.0);
    }
}

fn tooltip(sight: &Sight, ability: AbilityId) -> Vec<String> {
    let book = sight.book;
    let mut lines = vec![book.label(ability)];
    let Some(sheet) = sight.view.ability_sheet(sight.me, ability) else {
        return lines;
    };
    lines.extend(sheet.description.clone());
    for (pool, cost) in &sheet.costs {
        lines.push(format!("Costs {:.0} {}", cost.value, book.label(*pool)));
    }
    for cooldown in &sheet.cooldowns {
        lines.push(format!("Recharges in {:.1} s", cooldown.seconds.value));
    }
    for (name, number) in sheet
        .values
        .iter()
        .filter(|(_, it)| !it.modifiers.is_empty())
    {
        let (value, base) = (number.value, number.base);
        let causes = Vec::from_iter(number.modifiers.iter().map(|it| book.label(it.effect)));
        lines.push(format!(
            "{name}: {value:.1}, from {base:.1} ({})",
            causes.join(", ")
        ));
    }
    lines
}
