//! Runs the real rules on a copy of what they concern, to show what would happen.
//!
//! The copy starts as an [`Excerpt`]: the actors that are asked about, and whoever those refer to.
//! That is enough for the rules of hits, effects, attributes and grants. If a trial goes further,
//! as steps can, it is done again on a copy of the whole fight.

mod ability_hits;
mod amounts;
mod lead_up;
mod scene;

use std::cell::Cell;

use hecs::World;

pub(crate) use ability_hits::{AbilityHit, hits_of};

use self::scene::FrozenScene;
use super::{dispatch, housekeeping, step_loop};
use crate::base::handles::ObjectId;
use crate::base::ids::{Id, TallyId};
use crate::sim::{Output, ReadScratch, Reader, Rolls, Scratch, Sim, Urgent, Work};
use crate::state::{Excerpt, Phase, Watcher};

/// A copy of a fight, or of enough of it, that may be changed.
pub(crate) struct Sandbox<'a> {
    fight: Reader<'a>,
    copy: Box<Excerpt>,
    principals: &'a [ObjectId],
    is_whole: bool,
    /// Set when a trial has looked for something that an excerpt may lack.
    needs_whole: Cell<bool>,
    read_scratch: ReadScratch,
    /// It has room for no event.
    out: Output,
    /// Rules ask for a world to change. Nothing that a preview lets run adds to it.
    world: World,
}

/// Gives `ask` a sandbox with `principals` in it, and again with the whole fight if that was too little.
///
/// `spare` is the excerpt of an earlier preview, and is left with this one's.
pub(crate) fn in_sandbox<T>(
    fight: Reader<'_>,
    principals: &[ObjectId],
    spare: &mut Option<Box<Excerpt>>,
    mut ask: impl FnMut(&mut Sandbox<'_>) -> T,
) -> T {
    let mut excerpt = Excerpt::of(fight.state, fight.defs, spare.take());
    copy_with_references(fight, principals, &mut excerpt);
    let mut sandbox = Sandbox {
        fight,
        copy: excerpt,
        principals,
        is_whole: false,
        needs_whole: Cell::new(false),
        read_scratch: ReadScratch::default(),
        out: Output::default(),
        world: World::new(),
    };
    let answer = ask(&mut sandbox);
    if !sandbox.needs_whole.get() {
        *spare = Some(sandbox.copy);
        return answer;
    }
    *spare = Some(std::mem::replace(
        &mut sandbox.copy,
        Excerpt::whole(fight.state),
    ));
    sandbox.is_whole = true;
    ask(&mut sandbox)
}

/// An expression can go from an object to any that it refers to, and on from there.
fn copy_with_references(fight: Reader<'_>, principals: &[ObjectId], excerpt: &mut Excerpt) {
    let state = fight.state;
    let mut wanted = principals.to_vec();
    while let Some(id) = wanted.pop() {
        let Some(object) = state.objects.get(id).filter(|_| !excerpt.has(id)) else {
            continue;
        };
        excerpt.copy_object(state, id);
        excerpt.copy_ties(state, fight.defs, id);

        let want = &mut |other| wanted.push(other);
        housekeeping::mark_object(object, want);
        for &effect in &object.effects {
            housekeeping::mark_effect(&state.effects[effect], want);
        }
        for &grant in &object.grants {
            housekeeping::mark_values(&state.grants[grant].memory, want);
        }
        wanted.extend(
            state
                .attachments
                .of(id)
                .map(|attachment| attachment.carrier),
        );
        wanted.extend(state.attachments.riders_of(id));
        for tally in (0..fight.defs.tallies.len()).map(TallyId::from_index) {
            wanted.extend(state.tallies.entries(id, tally).map(|(about, _)| about));
        }
    }
    excerpt.drop_missing_spawns();
}

impl Sandbox<'_> {
    /// Runs `trial` with `rolls` as its randomness. What it queues is not run, unless it calls [`Trial::settle`].
    pub fn run<T>(&mut self, rolls: &mut Rolls, trial: impl FnOnce(&mut Trial<'_>) -> T) -> T {
        let mut scratch = Scratch::default();
        scratch.is_preview = true;
        scratch.step_end = self.fight.state.now;
        // So that nothing starts on the queues by itself.
        scratch.is_running_urgent = true;
        *self.read_scratch.rolls.get_mut() = Some(Box::new(std::mem::take(rolls)));
        let result = trial(&mut Trial {
            sim: Sim {
                defs: self.fight.defs,
                state: &mut self.copy.state,
                world: &mut self.world,
                scene: &mut FrozenScene::new(self.fight, &self.needs_whole),
                out: &mut self.out,
                scratch: &mut scratch,
                read_scratch: &self.read_scratch,
                up: self.fight.up,
            },
            is_whole: self.is_whole,
            needs_whole: &self.needs_whole,
        });
        if self.read_scratch.has_lent_view.take() {
            self.needs_whole.set(true);
        }
        let lent = self.read_scratch.rolls.get_mut().take();
        *rolls = *lent.expect("nothing else takes the rolls");
        result
    }

    /// Undoes anything at all, by copying afresh.
    pub fn start_again(&mut self) {
        if self.is_whole {
            self.copy = Excerpt::whole(self.fight.state);
        } else {
            self.copy.empty(self.fight.state);
            copy_with_references(self.fight, self.principals, &mut self.copy);
        }
    }

    /// Undoes a hit that was not settled, which has changed only its sides and their effects.
    pub fn undo_hit(&mut self, sides: impl IntoIterator<Item = ObjectId>) {
        for id in sides {
            self.copy.copy_object(self.fight.state, id);
            // A summon that died has left its owner's count.
            let is_alive = self.copy.state.is_alive(id);
            if self.copy.state.present(id).is_some() {
                self.copy.state.index_spawn(id, is_alive);
            }
        }
    }
}

/// One go at a sandbox.
pub(crate) struct Trial<'a> {
    pub sim: Sim<'a>,
    is_whole: bool,
    needs_whole: &'a Cell<bool>,
}

impl Trial<'_> {
    /// Runs all that has been set off at this instant, as an edit does.
    pub fn settle(&mut self) {
        let sim = &mut self.sim;
        if self.is_whole {
            sim.scratch.is_running_urgent = false;
            return step_loop::finish_instant(sim);
        }
        let mut goes_further = false;
        while !goes_further && let Some(queued) = sim.scratch.queues.pop_urgent() {
            sim.resume_chain(queued, |sim, work| match stays_in_excerpt(sim, &work) {
                true => dispatch::do_urgent(sim, work),
                false => goes_further = true,
            });
        }
        while let Some(queued) = sim.scratch.queues.pop_work() {
            // What a tree would decide is no part of a preview.
            sim.resume_chain(queued, |_, work| {
                goes_further |= !matches!(work, Work::Ai(_) | Work::Recheck(Watcher::Tree(_)));
            });
        }
        let now = sim.now();
        if goes_further || sim.state.timers.pop(now, Phase::Wake).is_some() {
            self.needs_whole.set(true);
        }
    }
}

/// Whether work calls only the rules of effects and grants, which reach nothing that is not copied.
fn stays_in_excerpt(sim: &Sim<'_>, work: &Urgent) -> bool {
    match *work {
        Urgent::Refresh(_)
        | Urgent::SyncGrants(_)
        | Urgent::RemoveOthers(_)
        | Urgent::UseUp(_)
        | Urgent::FollowUp(..) => true,
        // These have nothing to do where there is no run to end.
        Urgent::ApplyTagRule(actor, _) => sim.state.objects[actor].runs.is_empty(),
        Urgent::EndRunsOf(host, actor, _) => {
            let mut runs = sim.state.objects[actor].runs.iter();
            runs.all(|&run| sim.state.runs[run].host != host)
        }
        _ => false,
    }
}
