//! What events show for a moment: rings, numbers and notices.

use hecs_gas::{CuePhase, Event, EventKind, HitKind, HitReport};
use macroquad::prelude::*;

use super::shapes::{point, ring};
use super::{camera, widgets};
use crate::sight::Sight;

/// In seconds.
const RING_LIFE: f64 = 0.35;
const NUMBER_LIFE: f64 = 0.8;
const NOTICE_LIFE: f64 = 4.0;

struct Flash<T> {
    what: T,
    at: Vec3,
    color: Color,
    /// On the window's clock.
    born: f64,
}

impl<T> Flash<T> {
    fn new(what: T, at: Vec3, color: Color) -> Self {
        Self {
            what,
            at,
            color,
            born: get_time(),
        }
    }

    /// From 0 to 1.
    fn age(&self, life: f64) -> f32 {
        ((get_time() - self.born) / life) as f32
    }
}

#[derive(Default)]
pub struct Flashes {
    /// Each with its radius.
    rings: Vec<Flash<f32>>,
    numbers: Vec<Flash<f64>>,
    notices: Vec<Flash<String>>,
}

impl Flashes {
    pub fn note(&mut self, sight: &Sight, events: &[Event]) {
        self.rings.retain(|it| it.age(RING_LIFE) < 1.0);
        self.numbers.retain(|it| it.age(NUMBER_LIFE) < 1.0);
        self.notices.retain(|it| it.age(NOTICE_LIFE) < 1.0);
        for event in events {
            self.note_event(sight, event);
        }
    }

    fn note_event(&mut self, sight: &Sight, event: &Event) -> Option<()> {
        let is_on_me = event.actor == Some(sight.me);
        let on_actor = || Some(sight.view.pose(event.actor?)?.position);
        match &event.kind {
            &EventKind::Cue {
                tag,
                phase,
                magnitude,
                position,
                ..
            } if phase != CuePhase::Removed => {
                let at = point(position.or_else(on_actor)?);
                let meta = sight.book.meta(tag);
                let color = widgets::color(meta.color);
                self.rings.push(Flash::new(magnitude as f32, at, color));
                let notice = meta.label.filter(|_| is_on_me)?;
                self.notices.retain(|earlier| earlier.what != notice);
                self.notices.push(Flash::new(notice, at, color));
            }
            EventKind::Hit(hit) if hit.dealt >= 1.0 => {
                let color = color_of_hit(sight, hit, is_on_me)?;
                self.numbers
                    .push(Flash::new(hit.dealt, point(on_actor()?), color));
            }
            _ => {}
        }
        Some(())
    }

    pub fn draw_rings(&self, sight: &Sight) {
        for flash in self
            .rings
            .iter()
            .filter(|it| camera::is_shown(sight, it.at))
        {
            let grown = 0.5 + 0.5 * flash.age(RING_LIFE);
            ring(flash.at, flash.what * grown, flash.color);
        }
    }

    pub fn draw_words(&self, camera: &Camera3D) {
        for number in &self.numbers {
            let risen = Vec3::Z * (1.5 + 2.0 * number.age(NUMBER_LIFE));
            let at = camera::on_screen(camera, number.at + risen);
            widgets::text(
                &format!("{:.0}", number.what),
                at.x - 8.0,
                at.y,
                number.color,
            );
        }
        for (row, notice) in self.notices.iter().enumerate() {
            widgets::centered(&notice.what, 110.0 + 26.0 * row as f32, 24.0, notice.color);
        }
    }
}

/// Nothing for a hit between others, which has no number.
fn color_of_hit(sight: &Sight, hit: &HitReport, is_on_me: bool) -> Option<Color> {
    match hit.kind {
        _ if !is_on_me && hit.attacker != Some(sight.me) => None,
        HitKind::Heal => Some(GREEN),
        _ if is_on_me => Some(RED),
        _ if hit.tags().contains(&sight.book.crit) => Some(GOLD),
        _ => Some(WHITE),
    }
}
