//! What the HUD says of others: bars over heads, the party, and what to do next.

use macroquad::prelude::*;

use super::camera;
use super::shapes::point;
use super::widgets::{BLOOD, TEXT, bar, centered, color, text, width};
use crate::book::Name;
use crate::sight::Sight;

pub fn draw(sight: &Sight, camera: &Camera3D) {
    over_heads(sight, camera);
    party(sight);
    objective(sight);
}

fn over_heads(sight: &Sight, camera: &Camera3D) {
    for &actor in sight.foes.iter().chain(&sight.party) {
        let at = point(sight.position(actor));
        if !camera::is_shown(sight, at) {
            continue;
        }
        let height = sight.view.height(actor).unwrap_or_default();
        let top = camera::on_screen(camera, at + Vec3::Z * (height / 2.0 + 0.7));
        let health = sight.health(actor);
        if health < 1.0 && !sight.is_downed(actor) {
            bar(Rect::new(top.x - 13.0, top.y, 26.0, 4.0), health, BLOOD, "");
        }
        if let Some(cast) = sight.view.cast_bar(actor) {
            let area = Rect::new(top.x - 30.0, top.y - 9.0, 60.0, 6.0);
            bar(area, cast.progress() as f32, GOLD, "");
            let label = sight.book.label(cast.ability);
            text(
                &label,
                top.x - width(&label, TEXT) / 2.0,
                area.y - 4.0,
                GOLD,
            );
        }
    }
}

fn party(sight: &Sight) {
    for (row, &hero) in sight.party.iter().enumerate() {
        let name = sight.view.world().get::<&Name>(hero);
        let name = name.as_ref().map_or("", |name| &name.0);
        let note = if sight.is_downed(hero) { ": down!" } else { "" };
        let area = Rect::new(22.0, 12.0 + 28.0 * row as f32, 170.0, 22.0);
        draw_rectangle(12.0, area.y, 8.0, area.h, color(sight.meta(hero).color));
        bar(
            area,
            sight.health(hero),
            DARKGREEN,
            &format!("{name}{note}"),
        );
    }
}

fn objective(sight: &Sight) {
    if let Some(stage) = sight.stage {
        centered(&sight.book.label(stage), 30.0, 24.0, WHITE);
    }
    let mut foes = sight.foes.iter().copied();
    if let Some(champion) = foes.find(|&it| sight.view.has_tag(it, sight.book.champion)) {
        let area = Rect::new(screen_width() / 2.0 - 220.0, 42.0, 440.0, 22.0);
        let name = sight.meta(champion).label.unwrap_or_default();
        bar(area, sight.health(champion), BLOOD, &name);
    } else if !sight.foes.is_empty() {
        centered(&format!("{} left", sight.foes.len()), 54.0, TEXT, LIGHTGRAY);
    }
    if sight.is_downed(sight.me) {
        let y = screen_height() - 150.0;
        centered("You are down. A friend can revive you.", y, 24.0, ORANGE);
    }
}
