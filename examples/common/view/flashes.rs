//! What events leave on the screen for a moment: swings, blasts, numbers and banners.

use hecs_gas::glam::Vec2;
use hecs_gas::hecs::Entity;
use hecs_gas::{CuePhase, DebugColor, Event, EventKind, HitKind, Time};
use ratatui::style::{Color, Style};

use super::canvas::{Canvas, Patch};
use super::{Seen, palette};

enum Look {
    Swing(Patch, Color),
    Blast(Patch),
    Ring(Patch),
    Rising(Vec2, String, Color),
    Hurt(Entity),
    Banner(String),
}

struct Flash {
    look: Look,
    from: Time,
    seconds: f32,
}

impl Flash {
    /// From 0 as it appears to 1 as it goes.
    fn age(&self, now: Time) -> f32 {
        (now - self.from).as_secs() as f32 / self.seconds
    }
}

#[derive(Default)]
pub struct Flashes(Vec<Flash>);

impl Flashes {
    pub fn note(&mut self, sim: &dyn Seen, player: Entity, event: &Event) {
        self.0.retain(|flash| flash.age(event.time) < 1.0);
        let mut show = |seconds, look| {
            self.0.push(Flash {
                look,
                from: event.time,
                seconds,
            })
        };
        let is_player = event.actor == Some(player);
        let place = event
            .actor
            .and_then(|actor| sim.view().pose(actor))
            .map(|pose| pose.position.truncate());
        match (&event.kind, event.actor.zip(place)) {
            (EventKind::Targeted { .. }, _) => {
                // A target actor leaves a debug shape of exactly what it covered.
                let shapes = sim.debug_shapes().iter();
                let traced = shapes
                    .rev()
                    .find(|shape| shape.from == event.time && shape.color != DebugColor::Blue);
                if let Some(patch) = traced.and_then(|shape| Patch::under(shape.figure)) {
                    show(
                        0.14,
                        Look::Swing(
                            patch,
                            if is_player {
                                palette::PLAYER
                            } else {
                                palette::GOLD
                            },
                        ),
                    );
                }
            }
            (EventKind::Hit(hit), Some((_, place))) if hit.cancelled => {
                show(0.8, Look::Rising(place, "dodged!".into(), palette::GOOD));
            }
            (EventKind::Hit(hit), Some((victim, place))) if hit.kind == HitKind::Damage => {
                let color = if is_player {
                    palette::DANGER
                } else {
                    palette::GOLD
                };
                show(
                    0.6,
                    Look::Rising(place, format!("-{:.0}", hit.dealt), color),
                );
                show(0.12, Look::Hurt(victim));
            }
            (
                &EventKind::Cue {
                    tag,
                    phase,
                    magnitude,
                    position,
                    ..
                },
                _,
            ) if phase != CuePhase::Removed => {
                let center = position
                    .map(|it| it.truncate())
                    .or(place)
                    .unwrap_or_default();
                match sim.content().name(tag) {
                    "Cue.Duel.Explosion" | "Cue.Duel.Meteor" => {
                        show(0.35, Look::Blast(Patch::disc(center, magnitude as f32)))
                    }
                    "Cue.Duel.Launch" => show(0.2, Look::Ring(Patch::disc(center, 1.6))),
                    "Cue.Duel.Roar" => {
                        show(1.2, Look::Ring(Patch::disc(center, 14.0)));
                        show(2.5, Look::Banner("THE BOSS IS ENRAGED".into()));
                    }
                    "Cue.Spawner.Wave" => show(2.0, Look::Banner(format!("WAVE {magnitude}"))),
                    _ => {}
                }
            }
            (
                &EventKind::Spawned {
                    template,
                    owner: Some(_),
                    position,
                    ..
                },
                _,
            ) if sim.content().is_actor(template) => {
                show(0.4, Look::Ring(Patch::disc(position.truncate(), 1.5)));
            }
            _ => {}
        }
    }

    fn showing(&self, now: Time) -> impl DoubleEndedIterator<Item = (&Look, f32)> {
        self.0
            .iter()
            .map(move |flash| (&flash.look, flash.age(now)))
            .filter(|&(_, age)| age < 1.0)
    }

    pub fn is_hurt(&self, actor: Entity, now: Time) -> bool {
        self.showing(now)
            .any(|(look, _)| matches!(look, Look::Hurt(victim) if *victim == actor))
    }

    pub fn banner(&self, now: Time) -> Option<&str> {
        self.showing(now).rev().find_map(|(look, _)| match look {
            Look::Banner(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// What lies under the actors.
    pub fn draw_ground(&self, canvas: &mut Canvas, now: Time) {
        for (look, age) in self.showing(now) {
            match *look {
                Look::Swing(patch, color) => {
                    canvas.stipple(patch, color);
                    canvas.outline(patch, color);
                }
                Look::Blast(patch) => {
                    canvas.tint(patch, palette::FIRE_GROUND);
                    canvas.fill(patch.spread(1.0 - age), palette::GOLD);
                    canvas.outline(patch, palette::GOLD);
                }
                Look::Ring(patch) => canvas.outline(patch.spread(age), palette::DANGER),
                _ => {}
            }
        }
    }

    /// What floats over them.
    pub fn draw_numbers(&self, canvas: &mut Canvas, now: Time) {
        for (look, age) in self.showing(now) {
            if let Look::Rising(place, text, color) = look {
                let height = 0.6 + canvas.cell_width() * (2.0 + 4.0 * age);
                canvas.text(
                    *place + Vec2::Y * height,
                    text,
                    Style::new().fg(*color).bold(),
                );
            }
        }
    }
}
