//! Bars and text, in pixels.

use hecs::Entity;
use hecs_gas::Attributes;
use macroquad::prelude::*;

use crate::controls::HELP;
use crate::draw::camera;
use crate::effects::{Fading, Label};
use crate::game::{Game, Sprite};

const GAP: f32 = 22.0;

pub fn overlay(game: &Game) {
    let (view, width) = (game.view(), (screen_width() - 3.0 * GAP) / 2.0);
    health(game, game.hero, Rect::new(GAP, 10.0, width, 22.0));
    health(
        game,
        game.boss,
        Rect::new(2.0 * GAP + width, 10.0, width, 22.0),
    );

    let small = Rect::new(GAP, 37.0, width / 2.0 - 3.0, 18.0);
    if let Some(stamina) = view.attribute_info(game.hero, game.ids.stamina) {
        let share = stamina.max.map_or(1.0, |max| stamina.current / max);
        bar(small, share, DARKGREEN, "Stamina");
    }
    if let Some(cooldown) = view.cooldown(game.hero, game.ids.meteor) {
        let share = match cooldown.charges {
            0 => 1.0 - cooldown.left.as_secs() / cooldown.total.as_secs(),
            _ => 1.0,
        };
        bar(
            small.offset(vec2(small.w + 6.0, 0.0)),
            share,
            BROWN,
            "Meteor",
        );
    }

    for (fading, label) in &mut game.world.query::<(&Fading, &Label)>() {
        let at = camera().world_to_screen(fading.at + Vec2::Y * (0.9 + fading.progress()));
        centered(&label.0, at, 32, fading.faded());
    }
    let middle = vec2(screen_width(), screen_height()) / 2.0;
    centered(HELP, vec2(middle.x, screen_height() - GAP), 20, GRAY);
    match (view.is_alive(game.hero), view.is_alive(game.boss)) {
        (false, _) => centered("You died", middle, 96, RED),
        (_, false) => centered("Victory", middle, 96, GOLD),
        _ => {}
    }
}

fn health(game: &Game, fighter: Entity, area: Rect) {
    let mut query = game.world.query_one::<(&Sprite, &Attributes)>(fighter);
    if let Ok((sprite, attributes)) = query.get() {
        let [health, max] = [game.ids.health, game.ids.max_health].map(|it| attributes.get(it));
        let text = format!("{} {:.0} / {max:.0}", sprite.name, health.ceil());
        bar(area, health / max, MAROON, &text);
    }
}

fn bar(area: Rect, share: f64, color: Color, text: &str) {
    draw_rectangle(area.x, area.y, area.w, area.h, color.with_alpha(0.25));
    draw_rectangle(area.x, area.y, area.w * share as f32, area.h, color);
    draw_text(text, area.x + 6.0, area.center().y + 5.0, 20.0, WHITE);
}

fn centered(text: &str, at: Vec2, size: u16, color: Color) {
    let width = measure_text(text, None, size, 1.0).width;
    draw_text(text, at.x - width / 2.0, at.y, size.into(), color);
}
