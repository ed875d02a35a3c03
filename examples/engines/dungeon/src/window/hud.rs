//! Bars, the action bar and its tooltips. Every number is asked of the `View`.

use hecs_gas::AbilityId;
use macroquad::prelude::*;

use super::controls::LABELS;
use super::scene::{self, Flashes, NUMBER_LIFE};
use super::widgets::{self, LINE, bar, centered, color, text};
use crate::book::Name;
use crate::player::Sight;

const BLOOD: Color = Color::new(0.7, 0.15, 0.17, 1.0);

pub fn draw(sight: &Sight, camera: &Camera3D, flashes: &Flashes) {
    overhead(sight, camera, flashes);
    party(sight);
    objective(sight, flashes);
    own_bars(sight);
    action_bar(sight);
}

fn overhead(sight: &Sight, camera: &Camera3D, flashes: &Flashes) {
    let matrix = camera.matrix();
    let on_screen = |at: Vec3| {
        let flat = matrix.project_point3(at);
        vec2(
            (1.0 + flat.x) * screen_width(),
            (1.0 - flat.y) * screen_height(),
        ) / 2.0
    };
    for &actor in sight.foes.iter().chain(&sight.party) {
        let (at, health) = (scene::point(sight.position(actor)), sight.health(actor));
        if health < 1.0 && scene::is_shown(sight, at) {
            let top = on_screen(at + Vec3::Z * 1.5);
            bar(Rect::new(top.x - 13.0, top.y, 26.0, 4.0), health, BLOOD, "");
        }
    }
    for number in &flashes.numbers {
        let age = ((get_time() - number.born) / NUMBER_LIFE) as f32;
        let at = on_screen(number.at + Vec3::Z * (1.5 + 2.0 * age));
        text(
            &format!("{:.0}", number.what),
            at.x - 8.0,
            at.y,
            number.color,
        );
    }
}

fn party(sight: &Sight) {
    for (row, &hero) in sight.party.iter().enumerate() {
        let name = sight
            .view
            .world()
            .get::<&Name>(hero)
            .map(|name| name.0.clone())
            .unwrap_or_default();
        let note = if sight.is_downed(hero) { ": down!" } else { "" };
        let tint = color(
            sight
                .view
                .template(hero)
                .and_then(|class| sight.book.meta(class).color),
        );
        let y = 12.0 + 28.0 * row as f32;
        draw_rectangle(12.0, y, 8.0, 22.0, tint);
        bar(
            Rect::new(22.0, y, 170.0, 22.0),
            sight.health(hero),
            DARKGREEN,
            &format!("{name}{note}"),
        );
    }
}

fn objective(sight: &Sight, flashes: &Flashes) {
    if let Some(stage) = sight.stage {
        centered(&sight.book.label(stage), 30.0, 24.0, WHITE);
    }
    let boss = sight
        .foes
        .iter()
        .copied()
        .find(|&it| sight.view.has_tag(it, sight.book.boss));
    if let Some(boss) = boss {
        let name = sight
            .view
            .template(boss)
            .map(|it| sight.book.label(it))
            .unwrap_or_default();
        bar(
            Rect::new(screen_width() / 2.0 - 220.0, 42.0, 440.0, 22.0),
            sight.health(boss),
            BLOOD,
            &name,
        );
    } else if !sight.foes.is_empty() {
        centered(
            &format!("{} left", sight.foes.len()),
            54.0,
            widgets::TEXT,
            LIGHTGRAY,
        );
    }
    for (row, notice) in flashes.notices.iter().enumerate() {
        centered(&notice.what, 110.0 + 26.0 * row as f32, 24.0, notice.color);
    }
}

fn own_bars(sight: &Sight) {
    let Sight { book, view, me, .. } = sight;
    let (left, top) = (screen_width() / 2.0 - 260.0, screen_height() - 112.0);
    for (pool, x, color) in [
        (book.health, left, BLOOD),
        (book.mana, left + 262.0, DARKBLUE),
    ] {
        if let Some(info) = view.attribute_info(*me, pool) {
            let max = info.max.unwrap_or(info.current);
            bar(
                Rect::new(x, top, 258.0, 22.0),
                (info.current / max) as f32,
                color,
                &format!("{:.0} / {max:.0}", info.current),
            );
        }
    }
    let read = |attribute| view.attribute(*me, attribute).unwrap_or_default();
    let label = format!(
        "Level {}    Talent points: {} (Tab)",
        view.level(*me).unwrap_or_default(),
        sight.talent_points()
    );
    bar(
        Rect::new(left, top + 88.0, 520.0, 18.0),
        (read(book.experience) / read(book.next_level)) as f32,
        DARKPURPLE,
        &label,
    );

    if let Some(cast) = view.cast_bar(*me) {
        bar(
            Rect::new(left + 160.0, top - 30.0, 200.0, 20.0),
            cast.progress() as f32,
            BROWN,
            &book.label(cast.ability),
        );
    }
    if sight.is_downed(*me) {
        centered(
            "You are down. A friend can revive you.",
            top - 2.0 * LINE,
            24.0,
            RED,
        );
    }
}

fn action_bar(sight: &Sight) {
    let Sight { book, view, me, .. } = sight;
    for (slot, input) in book.inputs.into_iter().enumerate() {
        let Some(ability) = sight.ability_on(input) else {
            continue;
        };
        let area = Rect::new(
            screen_width() / 2.0 - 260.0 + 105.0 * slot as f32,
            screen_height() - 84.0,
            100.0,
            54.0,
        );
        let can_pay = view.cost(*me, ability, book.mana) <= view.attribute(*me, book.mana);
        widgets::panel(area, if can_pay { GRAY } else { DARKBLUE });
        if let Some(cooldown) = view.cooldown(*me, ability).filter(|it| it.charges == 0) {
            let left = (cooldown.left.as_secs() / cooldown.total.as_secs()) as f32;
            draw_rectangle(
                area.x,
                area.y,
                area.w * left,
                area.h,
                Color::new(1.0, 1.0, 1.0, 0.22),
            );
        }
        text(LABELS[slot], area.x + 8.0, area.y + 20.0, GOLD);
        text(
            &book.label(ability),
            area.x + 8.0,
            area.y + 42.0,
            if can_pay { WHITE } else { GRAY },
        );
        if widgets::is_hovered(area) {
            widgets::tooltip(&tooltip(sight, ability), area.y - 36.0);
        }
    }
}

fn tooltip(sight: &Sight, ability: AbilityId) -> Vec<String> {
    let book = sight.book;
    let mut lines = vec![book.label(ability)];
    let Some(sheet) = sight.view.ability_sheet(sight.me, ability) else {
        return lines;
    };
    lines.extend(sheet.description.clone());
    lines.extend(
        sheet
            .costs
            .iter()
            .map(|(pool, cost)| format!("Costs {:.0} {}", cost.value, book.label(*pool))),
    );
    lines.extend(
        sheet
            .cooldowns
            .iter()
            .map(|it| format!("Recharges in {:.1} s", it.seconds.value)),
    );
    for (name, number) in sheet
        .values
        .iter()
        .filter(|(_, it)| !it.modifiers.is_empty())
    {
        let causes = Vec::from_iter(number.modifiers.iter().map(|it| book.label(it.effect)));
        lines.push(format!(
            "{name}: {:.1}, from {:.1} ({})",
            number.value,
            number.base,
            causes.join(", ")
        ));
    }
    lines
}
