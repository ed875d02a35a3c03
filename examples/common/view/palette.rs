//! The colours, from the 256 that nearly every terminal has.

use ratatui::style::Color::{self, Indexed};

pub const BACKGROUND: Color = Indexed(232);
pub const FLOOR: Color = Indexed(234);
pub const WALL: Color = Indexed(244);
pub const FAINT: Color = Indexed(238);
pub const DIM: Color = Indexed(246);
pub const TEXT: Color = Indexed(253);
pub const WHITE: Color = Indexed(231);

pub const PLAYER: Color = Indexed(51);
pub const PLAYER_GROUND: Color = Indexed(23);
pub const FOE: Color = Indexed(177);
pub const DANGER: Color = Indexed(203);
pub const DANGER_GROUND: Color = Indexed(52);
pub const DANGER_NOW: Color = Indexed(160);
pub const FIRE: Color = Indexed(214);
pub const FIRE_GROUND: Color = Indexed(130);
pub const SCORCH: Color = Indexed(94);

pub const GOOD: Color = Indexed(77);
pub const GOLD: Color = Indexed(221);
pub const GUIDE: Color = Indexed(69);
