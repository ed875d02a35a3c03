//! What can be seen of each object, written once for all the clients that are told of it.

use glam::Vec3;

use crate::base::handles::ObjectId;
use crate::base::ids::{AttributeId, TeamId};
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::content::{Defs, SeenBy};
use crate::net::input::round_point;
use crate::net::own_set::Waits;
use crate::net::stand_in::{self, Looks, Place};
use crate::net::wire::Encoder;
use crate::net::{Settings, limits};
use crate::sim::Reader;
use crate::state::Object;

/// How long a body must be still before its exact pose is worth sending.
const REST: Time = Time::from_millis(250);

/// One part, as bytes.
#[derive(Default)]
pub(super) struct Written {
    pub bytes: Vec<u8>,
    /// It differs whenever a client that has the old bytes needs the new. It is never 0.
    pub version: u32,
}

/// By slot. One with no `id` is kept for its memory.
#[derive(Default)]
pub(super) struct Prop {
    pub id: Option<ObjectId>,
    pub position: Option<Vec3>,
    pub team: Option<TeamId>,
    pub owner: Option<ObjectId>,
    pub is_actor: bool,
    /// Whether a tag may hide it from some.
    pub is_unseen: bool,
    pub place: Written,
    /// For everybody, and then for its team.
    numbers: [Written; 2],
    looks: [Written; 2],
    pose: Option<Pose>,
    moved: Option<Time>,
    velocity: Option<[i64; 3]>,
}

impl Prop {
    pub fn numbers(&self, is_teammate: bool) -> &Written {
        &self.numbers[usize::from(is_teammate)]
    }

    pub fn looks(&self, is_teammate: bool) -> &Written {
        &self.looks[usize::from(is_teammate)]
    }
}

const AUDIENCES: [SeenBy; 2] = [SeenBy::All, SeenBy::Team];

pub(super) struct Scenery {
    pub props: Vec<Prop>,
    /// Those that distance hides, packed together because every client goes through them all.
    placed: Vec<(Vec3, ObjectId)>,
    /// Those that it may not: summons, and whatever has no position.
    unbounded: Vec<ObjectId>,
    /// Whether a team is told anything that others are not.
    pub has_team_secrets: bool,
    /// Whether any ability is shown to others as it runs.
    shows_abilities: bool,
    /// By audience.
    told_attributes: [Vec<AttributeId>; 2],
    fresh: Fresh,
}

/// Room for writing a part again, to see whether it has changed.
#[derive(Default)]
struct Fresh {
    bytes: Vec<u8>,
    last_version: u32,
}

impl Fresh {
    fn writer<'a>(&'a mut self, defs: &'a Defs) -> Encoder<'a> {
        self.bytes.clear();
        Encoder::new(&mut self.bytes, defs, &())
    }

    fn keep(&mut self, part: &mut Written, is_news: bool) {
        part.bytes.clone_from(&self.bytes);
        if is_news {
            self.last_version = self.last_version.checked_add(1).unwrap_or(1);
            part.version = self.last_version;
        }
    }

    fn keep_if_changed(&mut self, part: &mut Written) {
        if part.bytes != self.bytes {
            self.keep(part, true);
        }
    }
}

impl Scenery {
    pub fn new(defs: &Defs, settings: &Settings) -> Self {
        let told = |audience| {
            let attributes = defs.attributes.iter();
            let told = attributes.filter(|(_, def)| def.seen_by.includes(audience));
            told.map(|(id, _)| id).collect()
        };
        let attributes = defs.attributes.iter().map(|(_, def)| def.seen_by);
        let tags = defs.tags.iter().map(|(_, def)| def.seen_by);
        let effects = defs.effects.iter().map(|(_, def)| def.seen_by);
        let components = settings.components.iter().map(|it| it.seen_by);
        let abilities = || defs.abilities.iter().map(|(_, def)| def.seen_by);
        let stated = attributes.chain(tags).chain(effects).chain(components);
        let mut stated = stated.chain(abilities());
        Self {
            props: Vec::new(),
            placed: Vec::new(),
            unbounded: Vec::new(),
            has_team_secrets: stated.any(|seen_by| seen_by == SeenBy::Team),
            shows_abilities: abilities().any(|seen_by| seen_by.includes(SeenBy::Team)),
            told_attributes: AUDIENCES.map(told),
            fresh: Fresh::default(),
        }
    }

    pub fn refresh(&mut self, reader: Reader<'_>, settings: &Settings, waits: &Waits) {
        let state = reader.state;
        let slots = state.objects.slot_count().max(self.props.len());
        let mut props = std::mem::take(&mut self.props);
        props.resize_with(slots, Prop::default);
        self.placed.clear();
        self.unbounded.clear();
        for (slot, prop) in props.iter_mut().enumerate() {
            let id = state.objects.handle_at(slot);
            let Some((id, object)) = id.and_then(|id| Some((id, state.present(id)?))) else {
                prop.id = None;
                continue;
            };
            let is_new = prop.id.replace(id) != Some(id);
            prop.team = object.team;
            prop.owner = object.owner;
            prop.is_actor = object.is_actor();
            prop.is_unseen = reader.is_unseen(id);
            self.refresh_place(reader, settings.precision, prop, is_new);
            let is_summon = prop.is_actor && prop.owner.is_some();
            match prop.position {
                Some(position) if !is_summon => self.placed.push((position, id)),
                _ => self.unbounded.push(id),
            }
            let in_use = 1 + usize::from(self.has_team_secrets);
            for (index, audience) in AUDIENCES.into_iter().enumerate().take(in_use) {
                let told = &self.told_attributes[index];
                let told = if prop.is_actor { &told[..] } else { &[] };
                stand_in::write_numbers(reader, id, told, &mut self.fresh.writer(reader.defs));
                self.fresh.keep_if_changed(&mut prop.numbers[index]);
                self.write_looks(reader, settings, waits, (id, object), audience);
                self.fresh.keep_if_changed(&mut prop.looks[index]);
            }
        }
        self.props = props;
    }

    /// Visits at least all that could be in sight of one of `eyes`, some more than once. With no
    /// eyes, that is everything.
    #[inline]
    pub fn for_each_near(&self, eyes: &[Vec3], radius: f32, mut visit: impl FnMut(ObjectId)) {
        self.unbounded.iter().for_each(|&id| visit(id));
        if eyes.is_empty() {
            self.placed.iter().for_each(|&(_, id)| visit(id));
        }
        for eye in eyes {
            for &(position, id) in &self.placed {
                if eye.distance_squared(position) <= radius * radius {
                    visit(id);
                }
            }
        }
    }

    fn refresh_place(&mut self, reader: Reader<'_>, precision: f32, prop: &mut Prop, is_new: bool) {
        let id = prop.id.expect("it is in the fight");
        let now = reader.state.now;
        let pose = reader.pose(id);
        let has_moved = std::mem::replace(&mut prop.pose, pose) != pose && !is_new;
        if has_moved || is_new {
            prop.moved = has_moved.then_some(now);
        }
        prop.position = pose.map(|pose| pose.position);
        let flight = reader.state.objects[id].flight();
        let velocity = flight.filter(|it| !it.is_resting).map(|it| it.velocity);
        let place = match (pose, velocity) {
            (None, _) => Place::Nowhere,
            (Some(pose), Some(velocity)) => Place::Flying(pose.position, velocity),
            (Some(pose), None) if has_moved => Place::Moving(pose),
            (Some(pose), None) if prop.moved.is_some_and(|moved| now < moved + REST) => {
                Place::Stopped(pose)
            }
            (Some(pose), None) => Place::Resting(pose),
        };
        place.write(precision, reader.up, &mut self.fresh.writer(reader.defs));

        let velocity = velocity.map(|velocity| round_point(velocity, precision));
        let earlier = std::mem::replace(&mut prop.velocity, velocity);
        match velocity {
            // A client carries a straight flight on by itself.
            Some(_) => self
                .fresh
                .keep(&mut prop.place, is_new || earlier != velocity),
            None => self.fresh.keep_if_changed(&mut prop.place),
        }
    }

    fn write_looks(
        &mut self,
        reader: Reader<'_>,
        settings: &Settings,
        waits: &Waits,
        (id, object): (ObjectId, &Object),
        audience: SeenBy,
    ) {
        let mut looks = Looks::of(reader, object, audience, waits.cues_on(Some(id)));
        looks.add_size(reader, object);
        if self.shows_abilities {
            looks.add_running(reader, object, audience);
        }
        let bytes = &mut self.fresh.bytes;
        bytes.clear();
        settings.write_components(reader.world, object.entity, audience, bytes);
        looks.components.extend_from_slice(bytes);
        self.fresh.writer(reader.defs).put(&looks);
        if self.fresh.bytes.len() > limits::STAND_IN_BYTES {
            looks.shorten();
            self.fresh.writer(reader.defs).put(&looks);
        }
    }
}
