//! Keys and mouse.

use hecs_gas::InputState;
use macroquad::prelude::*;

use crate::game::{Ids, to_fight};

pub const HELP: &str = "WASD walk | click attack | Space dodge | hold right button to aim a meteor, Q cancels | R again";

/// What the controls say now. A tap that is over within one frame still counts.
pub fn read(ids: &Ids, camera: &Camera2D) -> InputState {
    let key = |key| is_key_down(key) || is_key_pressed(key);
    let button = |button| is_mouse_button_down(button) || is_mouse_button_pressed(button);
    let axis = |less, more| f32::from(key(more)) - f32::from(key(less));
    let walk = vec2(axis(KeyCode::A, KeyCode::D), axis(KeyCode::S, KeyCode::W));

    let mut input = InputState::default();
    input.steer = to_fight(walk.normalize_or_zero()).into();
    input.aim = Some(to_fight(camera.screen_to_world(mouse_position().into())).into());
    input.held.set(ids.attack, button(MouseButton::Left));
    input.held.set(ids.dodge, key(KeyCode::Space));
    input.held.set(ids.spell, button(MouseButton::Right));
    input.confirm = is_mouse_button_released(MouseButton::Right);
    input.cancel = key(KeyCode::Q);
    input
}
