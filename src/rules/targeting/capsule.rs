//! Tests a template's body against a volume, for where the scene does not have it.

use glam::Vec3;

use super::Volume;
use crate::base::handles::ObjectId;
use crate::base::scene::Up;
use crate::sim::Reader;

/// An upright capsule. What has no body in the scene is a ball.
#[derive(Clone, Copy)]
pub(crate) struct Capsule {
    pub center: Vec3,
    pub radius: f32,
    /// From its center to the center of either cap.
    pub stem: f32,
}

impl Capsule {
    pub fn of(reader: Reader<'_>, id: ObjectId) -> Option<Self> {
        let object = reader.state.objects.get(id)?;
        let def = &reader.defs.templates[object.template];
        let body = def.actor().filter(|_| reader.state.is_alive(id));
        Some(Self {
            center: reader.position(id)?,
            radius: def.radius(&object.variables),
            stem: body.map_or(0.0, |body| (body.height / 2.0 - body.radius).max(0.0)),
        })
    }
}

impl Volume {
    /// Of a capsule whose center is there, the point of its stem that is nearest to this volume.
    fn nearest_on_stem(&self, up: Up, center: Vec3, stem: f32) -> Vec3 {
        let rise = up.height(self.pose.position - center);
        center + up.axis() * rise.min(stem).max(-stem)
    }

    pub fn touches(&self, up: Up, body: Capsule) -> bool {
        let point = self.nearest_on_stem(up, body.center, body.stem);
        self.clamp(up, point).distance(point) <= body.radius
            && self.grown(body.radius).is_within_angle(up, body.center)
    }

    /// If a body touches the volume on its straight way to `to`, two fractions of the way at which it
    /// does: one just after it has come in, and one as deep inside as can be.
    pub fn passage(&self, up: Up, body: Capsule, to: Vec3) -> Option<[f32; 2]> {
        let grown = self.grown(body.radius);
        let [start, end] =
            [body.center, to].map(|center| self.nearest_on_stem(up, center, body.stem));
        let enters = grown.entry(up, start, end)?;
        let leaves = 1.0 - grown.entry(up, end, start).unwrap_or(0.0);
        let along_chord = |share: f32| enters + (leaves - enters) * share;
        let touches = |fraction: &f32| {
            let center = body.center.lerp(to, *fraction);
            self.touches(up, Capsule { center, ..body })
        };
        // A grown box has corners that no body touches, and a wide cone has a gap, so any one may miss.
        let first_of = |shares: [f32; 5]| shares.into_iter().map(along_chord).find(touches);
        let early = first_of([0.02, 0.25, 0.5, 0.75, 0.98])?;
        let deep = first_of([0.5, 0.25, 0.75, 0.02, 0.98])?;
        Some([early, deep])
    }
}
