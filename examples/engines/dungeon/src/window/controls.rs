//! Keys and the mouse, as input for the fight.

use hecs_gas::{AbilityId, Aim, InputState};
use macroquad::prelude::*;

use super::camera;
use crate::meta::Aims;
use crate::sight::Sight;

/// In the order of `Book::inputs`.
pub const LABELS: [&str; 5] = ["Click", "Q", "E", "R", "F"];

pub fn read(sight: &Sight, camera: &Camera3D, is_in_menu: bool) -> (InputState, Aim) {
    let axis = |less, more| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
    // A tap can begin and end within one frame.
    let key = |key| is_key_down(key) || is_key_pressed(key);
    let is_clicking =
        is_mouse_button_down(MouseButton::Left) || is_mouse_button_pressed(MouseButton::Left);
    let buttons = [
        is_clicking && !is_in_menu,
        key(KeyCode::Q),
        key(KeyCode::E),
        key(KeyCode::R),
        key(KeyCode::F),
    ];

    let mut input = InputState::default();
    let steer = hecs_gas::Vec3::new(
        axis(KeyCode::A, KeyCode::D),
        axis(KeyCode::S, KeyCode::W),
        0.0,
    );
    input.steer = steer.normalize_or_zero();
    let cursor = camera::under_mouse(camera, sight.here.z);
    let mut aim = Aim::Point(cursor);
    // There is one aim, so a skill's wins over the attack's.
    for (button, is_down) in sight.book.inputs.into_iter().zip(buttons) {
        input.held.set(button, is_down);
        if let Some(ability) = sight.ability_on(button).filter(|_| is_down) {
            aim = aim_of(sight, ability, cursor);
        }
    }
    (input, aim)
}

/// An ability that needs a target takes the one nearest the cursor that the gate would allow.
fn aim_of(sight: &Sight, ability: AbilityId, cursor: hecs_gas::Vec3) -> Aim {
    let candidates = match sight.book.meta(ability).aims {
        Aims::Ground => return Aim::Point(cursor),
        Aims::Foe => &sight.foes,
        Aims::Friend => &sight.party,
    };
    let is_allowed = |&it: &_| sight.view.can_activate_on(sight.me, ability, it).is_ok();
    let target = sight.nearest(candidates.iter().copied().filter(is_allowed), cursor);
    target.map_or(Aim::Point(cursor), Aim::Actor)
}
