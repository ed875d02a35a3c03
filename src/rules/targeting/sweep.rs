//! The `Sweep` and `Ray` target actors.

use glam::Vec3;

use super::{Ranked, Volume};
use crate::base::events::Figure;
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Up};
use crate::content::{Selector, SelectorShape};
use crate::sim::{Eval, Reader};

/// A ball on a straight line. With no radius it is a ray.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    from: Vec3,
    pub(super) to: Vec3,
    radius: f32,
    channels: Channels,
    reports_walls: bool,
}

impl Sweep {
    /// `None` for any other shape.
    pub(super) fn new(eval: &Eval<'_>, selector: &Selector, pose: Pose) -> Option<Self> {
        let SelectorShape::Sweep {
            range,
            radius,
            reports_walls,
        } = &selector.shape
        else {
            return None;
        };
        // Range counts from the caster's front, so that a large one reaches as far as a small one.
        let front = match (eval.me, &selector.from) {
            (Some(me), None) => eval.reader.radius(me),
            _ => 0.0,
        };
        let from = pose.position + pose.facing * front;
        Some(Self {
            from,
            to: from + pose.facing * eval.length(range),
            radius: radius.as_ref().map_or(0.0, |radius| eval.length(radius)),
            channels: selector.filter.channels,
            reports_walls: *reports_walls,
        })
    }

    pub(super) fn figure(&self) -> Figure {
        let Self {
            from, to, radius, ..
        } = *self;
        if radius > 0.0 {
            Figure::Capsule { from, to, radius }
        } else {
            Figure::Line { from, to }
        }
    }

    /// The upright box that holds it.
    pub fn bounding_box(&self, up: Up) -> Volume {
        let line = self.to - self.from;
        let center = Pose::at(self.from.midpoint(self.to)).facing(up.level(line));
        let size = [up.level(line).length(), 0.0, up.height(line).abs()];
        Volume::upright_box(self.from, center, size).grown(self.radius)
    }

    /// Each actor once, at its nearest collider, and the first wall if asked.
    pub(super) fn find(&self, reader: Reader<'_>, out: &mut Ranked) {
        let mut channels = self.channels;
        if self.reports_walls {
            channels |= Channels::WALLS;
        }
        let mut contacts = reader.read_scratch.contacts.take();
        reader.sweep(self.from, self.to, self.radius, channels, &mut contacts);
        let mut found = reader.read_scratch.objects.take();
        let mut wants_wall = self.reports_walls;
        for &contact in &contacts {
            let is_new = match contact.actor {
                Some(actor) => insert_sorted(&mut found, actor),
                None => std::mem::take(&mut wants_wall),
            };
            if is_new {
                out.push((0.0, contact.into()));
            }
        }
        reader.read_scratch.objects.give(found);
        reader.read_scratch.contacts.give(contacts);
    }

    /// Whether it would touch an actor's body if it were moved by `shift`.
    pub fn touches_body(&self, reader: Reader<'_>, shift: Vec3, actor: ObjectId) -> bool {
        let mut contacts = reader.read_scratch.contacts.take();
        let [from, to] = [self.from + shift, self.to + shift];
        reader.sweep(from, to, self.radius, self.channels, &mut contacts);
        let touches = contacts.iter().any(|contact| contact.actor == Some(actor));
        reader.read_scratch.contacts.give(contacts);
        touches
    }
}

/// Returns whether it was not there yet.
fn insert_sorted(list: &mut Vec<ObjectId>, id: ObjectId) -> bool {
    let place = list.binary_search(&id).err();
    place.map(|place| list.insert(place, id)).is_some()
}
