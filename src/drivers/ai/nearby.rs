//! Finds the actors around a point, for sight and for queries.

use glam::Vec3;

use crate::base::handles::ObjectId;
use crate::base::ids::{Id, TeamId};
use crate::base::scene::{Channels, Pose, Shape, is_sane};
use crate::content::Attitudes;
use crate::sim::{Reader, Sim};
use crate::state::{Group, Life, Members, Roster, SMALL_GROUP, State};

/// In a fight with no more objects than this, asking the scene is always cheap enough.
const SMALL_FIGHT: usize = 64;

/// Which actors count, by how a seeker regards them. Its verdict on each team is worked out once.
pub(super) struct TeamFilter {
    seeker: ObjectId,
    attitudes: Attitudes,
    has_team: bool,
    /// A bit for each of the first 64 teams.
    judged: u64,
    allowed: u64,
}

impl TeamFilter {
    pub fn new(state: &State, seeker: ObjectId, attitudes: Attitudes) -> Self {
        Self {
            seeker,
            attitudes,
            has_team: team_of(state, seeker).is_some(),
            judged: 0,
            allowed: 0,
        }
    }

    /// `other` must not be the seeker.
    pub fn allows(&mut self, reader: &Reader<'_>, other: ObjectId) -> bool {
        self.allows_member(reader, other, team_of(reader.state, other))
    }

    /// As [`Self::allows`], for a caller that already knows the other's team.
    #[inline(always)]
    pub fn allows_member(
        &mut self,
        reader: &Reader<'_>,
        other: ObjectId,
        team: Option<TeamId>,
    ) -> bool {
        let bit = match team.map(Id::index) {
            Some(team @ 0..64) => 1 << team,
            _ => 0,
        };
        if self.judged & bit != 0 {
            return self.allowed & bit != 0;
        }
        self.judge(reader, other, bit)
    }

    #[inline(never)]
    fn judge(&mut self, reader: &Reader<'_>, other: ObjectId, bit: u64) -> bool {
        let is_allowed = self.attitudes.allows(reader.attitude(self.seeker, other));
        // One with no team judges by who owns whom, which differs within a team.
        if self.has_team {
            self.judged |= bit;
            self.allowed |= if is_allowed { bit } else { 0 };
        }
        is_allowed
    }
}

#[inline(always)]
fn team_of(state: &State, object: ObjectId) -> Option<TeamId> {
    state.header(object)?.team
}

/// A search for the living actors whose bodies touch a sphere.
pub(super) struct Search<'a> {
    pub center: Vec3,
    pub radius: f32,
    /// Everyone who could be wanted, where that is known to be few. See [`enemies_if_few`].
    pub shortlist: Option<&'a [ObjectId]>,
}

impl Search<'_> {
    /// Visits those that are wanted and whose centers are in the sphere, each with its position and
    /// distance. They come in any order, and perhaps more than once.
    #[inline(always)]
    pub fn run(
        &self,
        reader: &Reader<'_>,
        mut is_wanted: impl FnMut(ObjectId, Option<TeamId>) -> bool,
        mut visit: impl FnMut(ObjectId, Vec3, f32),
    ) {
        let mut entities = reader.read_scratch.entities.take();
        self.find_bodies(reader, &mut entities);
        reader.note_searched(entities.len() / 2);
        let Reader {
            state,
            scene,
            world,
            ..
        } = *reader;
        for &entity in &entities {
            if let Some(header) = state.header_of(entity)
                && let Some(actor) = header.id
                && is_wanted(actor, header.team)
                && header.life == Life::Alive
                && header.is_actor()
                && let Some(pose) = scene.pose(world, entity)
            {
                let distance = pose.position.distance(self.center);
                if distance <= self.radius && is_sane(pose.position) {
                    visit(actor, pose.position, distance);
                }
            }
        }
        reader.read_scratch.entities.give(entities);
    }

    fn find_bodies(&self, reader: &Reader<'_>, out: &mut Vec<hecs::Entity>) {
        let overlap = |center: Vec3, radius: f32, out: &mut Vec<_>| {
            let sphere = Shape::Sphere { radius };
            reader.scene.overlap(
                reader.world,
                sphere,
                Pose::at(center),
                Channels::ACTORS,
                out,
            );
        };
        let Some(shortlist) = self.shortlist else {
            return overlap(self.center, self.radius, out);
        };
        for &actor in shortlist {
            if let Some(position) = reader.position(actor)
                && position.distance(self.center) <= self.radius
            {
                // The scene still has the last word, since the game may have hidden this body.
                let start = out.len();
                overlap(position, reader.radius(actor), out);
                let mut touched = out[start..].iter().copied();
                let body = touched.find(|&entity| reader.state.id_of(entity) == Some(actor));
                out.truncate(start);
                out.extend(body);
            }
        }
    }
}

/// Every actor that `seeker` could want, if it wants only enemies and has few in a large fight.
#[inline]
pub(super) fn enemies_if_few(
    sim: &mut Sim<'_>,
    seeker: ObjectId,
    wanted: Attitudes,
) -> Option<Members> {
    if wanted != Attitudes::HOSTILE || sim.state.objects.len() <= SMALL_FIGHT {
        return None;
    }
    // With many teams, going through them costs more than it could save.
    let teams = &sim.defs.teams;
    let own = team_of(sim.state, seeker).filter(|_| teams.len() <= SMALL_GROUP)?;
    let mut enemies = Members::new();
    for team in teams.ids() {
        if wanted.allows(teams[own].attitude(own, team)) {
            let members = members_if_few(sim.state, Group::Team(team))?;
            if enemies.len() + members.len() > SMALL_GROUP {
                return None;
            }
            enemies.extend_from_slice(members);
        }
    }
    Some(enemies)
}

/// The actors in a group, dead or alive, if they are few in a large fight.
#[inline]
pub(super) fn members_if_few(state: &mut State, group: Group) -> Option<&[ObjectId]> {
    if state.objects.len() <= SMALL_FIGHT {
        return None;
    }
    let rosters = &state.ai.buffers.rosters.0;
    let index = match rosters.iter().position(|roster| roster.group == group) {
        Some(index) if !rosters[index].is_stale => index,
        listed => update_roster(state, group, listed),
    };
    let members = &state.ai.buffers.rosters.0[index].members;
    // Counting afresh is the very cost that a roster saves, so the largest fights go unchecked.
    debug_assert!(
        state.objects.len() > 4 * SMALL_FIGHT || members.len() == list_members(state, group).len(),
        "someone joined {group:?} unnoticed"
    );
    (members.len() <= SMALL_GROUP).then_some(members)
}

/// Makes a group's roster, or weeds the one that is `listed`. Returns its index.
#[inline(never)]
fn update_roster(state: &mut State, group: Group, listed: Option<usize>) -> usize {
    let weeded = listed.and_then(|index| {
        let old = &state.ai.buffers.rosters.0[index].members;
        let mut left = old.clone();
        left.retain(|actor| is_member(state, group, *actor));
        // A large group's list is only a sample, and what is left of one proves nothing.
        (old.len() <= SMALL_GROUP || left.len() == old.len()).then_some(left)
    });
    let roster = Roster {
        group,
        members: weeded.unwrap_or_else(|| list_members(state, group)),
        is_stale: matches!(group, Group::Tagged(_)),
    };
    let rosters = &mut state.ai.buffers.rosters.0;
    match listed {
        Some(index) => rosters[index] = roster,
        None => rosters.push(roster),
    }
    listed.unwrap_or(rosters.len() - 1)
}

#[cold]
fn list_members(state: &State, group: Group) -> Members {
    let objects = state.objects.iter().map(|(object, _)| object);
    let members = objects.filter(|&object| is_member(state, group, object));
    members.take(SMALL_GROUP + 1).collect()
}

#[inline(always)]
fn is_member(state: &State, group: Group, object: ObjectId) -> bool {
    state.is_actor(object)
        && match group {
            Group::Team(team) => team_of(state, object) == Some(team),
            Group::Tagged(tag) => state.objects[object].tags.has(tag),
        }
}
