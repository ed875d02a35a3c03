//! Which side everything is on.
//!
//! An object is on the team of its newest charm's source, or else on its own. A summon and an aura
//! take their own team from their owner, and go on doing so. What has been let go, as a projectile
//! or a trap has, keeps the side that it began on.

use crate::base::handles::ObjectId;
use crate::base::ids::TeamId;
use crate::content::TemplateKind;
use crate::sim::{Change, Dirty, Reader, Sim};
use crate::state::{Object, Status};

/// Gives an object a team of its own choosing, so that it no longer follows its owner's.
pub(crate) fn set_team(sim: &mut Sim<'_>, id: ObjectId, team: Option<TeamId>) {
    let object = &mut sim.state.objects[id];
    object.own_team = team;
    object.keeps_team = object.owner.is_some();
    update_team(sim, id);
}

/// Must follow a change to an object's own team or its charms. It passes the change down to
/// whatever follows the object. Those that it has charmed watch its team, and follow in their turn.
pub(crate) fn update_team(sim: &mut Sim<'_>, id: ObjectId) {
    // A list and not recursion, since a line of summons may be as long as the fight is large.
    let mut pending = sim.read_scratch.objects.take();
    pending.push(id);
    while let Some(id) = pending.pop() {
        let team = team_of(sim, &sim.state.objects[id]);
        if std::mem::replace(&mut sim.state.objects[id].team, team) == team {
            continue;
        }
        sim.state.refresh_header(id);
        sim.mark_filter_dirty(id, Dirty::SIDE);
        sim.notify_watchers(id, Change::LEVEL_OR_TEAM);
        let spawns = sim.state.objects[id].spawns.len();
        sim.reader().note_searched(spawns);
        for index in (0..spawns).rev() {
            let spawn = sim.state.objects[id].spawns[index];
            if follows_owner(sim, &sim.state.objects[spawn]) {
                sim.state.objects[spawn].own_team = team;
                pending.push(spawn);
            }
        }
    }
    sim.read_scratch.objects.give(pending);
}

fn team_of(sim: &Sim<'_>, object: &Object) -> Option<TeamId> {
    let charmer = charmer_of(sim.reader(), object).and_then(|id| sim.state.objects.get(id));
    charmer.map_or(object.own_team, |charmer| charmer.team)
}

/// The source of the newest charm that is active on an object.
pub(crate) fn charmer_of(reader: Reader<'_>, object: &Object) -> Option<ObjectId> {
    let effects = object
        .effects
        .iter()
        .map(|&handle| &reader.state.effects[handle]);
    let mut charms = effects
        .filter(|effect| effect.status == Status::Active && reader.defs.effects[effect.def].charms);
    charms.next_back()?.source
}

fn follows_owner(sim: &Sim<'_>, spawn: &Object) -> bool {
    let follows = match &sim.defs.templates[spawn.template].kind {
        TemplateKind::Actor(summon) => summon.team.is_none(),
        TemplateKind::Zone(zone) => zone.is_aura(),
        TemplateKind::Projectile(_) => false,
    };
    follows && !spawn.keeps_team
}
