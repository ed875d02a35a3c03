//! Work that one rule leaves for another. `drivers::dispatch` hands it out.

use std::collections::VecDeque;

use glam::Vec3;

use super::Sim;
use crate::base::events::{DespawnReason, EndReason, EventKey, MoveFailure};
use crate::base::handles::{EffectHandle, GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{AbilityId, EffectId, TagId};
use crate::content::expr::Value;
use crate::content::{NodeIndex, ProgramId};
use crate::state::{Host, Listener, Mover, Payload, Watcher};

/// The rest of a change that has begun. It runs no steps, and is done before the next step or hit.
#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Urgent {
    /// Ends the runs that an effect or a grant has on this actor.
    EndRunsOf(Host, ObjectId, EndReason),
    /// A tag with a rule was gained.
    ApplyTagRule(ObjectId, TagId),
    /// A tag that let it through walls was lost.
    LeaveWalls(ObjectId),
    /// Works out an effect's requirements and live magnitudes again.
    Refresh(EffectHandle),
    /// Gives or takes an effect's abilities, to match its status.
    SyncGrants(EffectHandle),
    /// Deals an effect's hits, for this many stacks.
    DealHits(EffectHandle, u32),
    /// Removes an effect whose last period has run.
    FinishExpiry(EffectHandle),
    /// Removes the effects that this one `removes`.
    RemoveOthers(EffectHandle),
    /// Spends one of an effect's stacks for its interceptor.
    UseUp(EffectHandle),
    /// Applies an effect from the same source to the same target as another, with values by slot.
    FollowUp(EffectHandle, EffectId, Vec<(u16, Value)>),
    /// Brings an actor's time scale in line with its effects.
    Rescale(ObjectId),
    Die(ObjectId),
    Revive(ObjectId),
    Despawn(ObjectId, DespawnReason),
}

/// Something that may run steps. It is done first in, first out.
#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Work {
    /// Tells a trigger, an ability or a waiting step what it listened for.
    Signal {
        object: ObjectId,
        listener: Listener,
        event: Box<Payload>,
    },
    /// Runs steps such as an effect's `on_apply`.
    Hook {
        program: ProgramId,
        host: Host,
        targets: Value,
        event: Option<Box<Payload>>,
    },
    /// Runs an ability's `on_end`, with a value for each variable that it inherits.
    OnEnd {
        program: ProgramId,
        host: Host,
        event: Box<Payload>,
        inherited: Vec<Value>,
    },
    Activate {
        grant: GrantHandle,
        event: Option<Box<Payload>>,
    },
    CastCopy(Box<CopiedCast>),
    /// An ability that runs `WhileTag` was cancelled or interrupted.
    PassiveCutShort(GrantHandle),
    /// Starts `child` of the step with this token, in place of any pass that it is on.
    Enter {
        run: RunHandle,
        token: u32,
        child: NodeIndex,
    },
    /// Queued behind its last hooks, so that `Despawned` follows what they do.
    AnnounceDespawn(ObjectId, DespawnReason),
    Recheck(Watcher),
    /// Behind the projectile's last hook, so that the hit is told before the despawn.
    Spend(ObjectId),
    MoveEnded {
        object: ObjectId,
        mover: Mover,
        /// `None` if it arrived.
        failure: Option<MoveFailure>,
    },
    /// Something has stopped a step's dash, or else another run's dash has replaced it.
    DashCut {
        run: RunHandle,
        token: u32,
        /// If it was blocked, the way that it was going.
        blocked_heading: Option<Vec3>,
    },
    /// A step's walk is over, and another had given way to it.
    ResumeWalk(ObjectId),
    /// What it stood on may have gone.
    Fall(ObjectId),
    Ai(AiWork),
}

/// A free copy of an ability, which `actor` is to cast.
#[derive(Debug)]
pub(crate) struct CopiedCast {
    pub actor: ObjectId,
    pub ability: AbilityId,
    pub level: f64,
    pub event: Payload,
    /// The `Commit` step that it goes on from, with its variables. Without one it starts afresh.
    pub resumes: Option<(NodeIndex, Vec<Value>)>,
}

/// What the rest of the simulation tells trees and senses.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AiWork {
    /// The actor was spawned, or revived.
    Wake(ObjectId),
    /// The step is ending, and its tree watches something that changes without notice.
    Poll(ObjectId),
    /// An activation that the actor's tree started has ended.
    RunEnded {
        object: ObjectId,
        run: RunHandle,
        reason: EndReason,
    },
    /// Queued only for a victim that [`crate::content::MindDef::feels_damage`].
    Hurt {
        victim: ObjectId,
        attacker: ObjectId,
        amount: f64,
    },
}

/// Work, with what led to it.
#[derive(Debug)]
pub(crate) struct Queued<T> {
    work: T,
    cause: Option<EventKey>,
    /// The link of the chain that queued it.
    link: u32,
}

/// Both are empty between calls.
#[derive(Default)]
pub(crate) struct Queues {
    urgent: VecDeque<Queued<Urgent>>,
    work: VecDeque<Queued<Work>>,
}

impl Queues {
    #[inline(always)]
    pub fn urgent_len(&self) -> usize {
        self.urgent.len()
    }

    #[inline(always)]
    pub fn has_work(&self) -> bool {
        !self.work.is_empty()
    }

    #[inline(always)]
    pub fn pop_urgent(&mut self) -> Option<Queued<Urgent>> {
        self.urgent.pop_front()
    }

    /// Takes the first urgent work from position `*next` on that is not an effect's hits.
    pub fn pop_urgent_but_hits(&mut self, next: &mut usize) -> Option<Queued<Urgent>> {
        while matches!(self.urgent.get(*next)?.work, Urgent::DealHits(..)) {
            *next += 1;
        }
        self.urgent.remove(*next)
    }

    #[inline(always)]
    pub fn pop_work(&mut self) -> Option<Queued<Work>> {
        self.work.pop_front()
    }
}

impl Sim<'_> {
    /// Leaves the rest of a change to be done before the next step or hit.
    #[inline]
    pub fn queue_urgent(&mut self, work: Urgent) {
        let queued = self.with_history(work);
        self.scratch.queues.urgent.push_back(queued);
    }

    /// Leaves work that may run steps until the change under way is complete.
    #[inline(always)]
    pub fn enqueue(&mut self, work: Work) {
        let starts_steps = matches!(
            work,
            Work::Signal { .. }
                | Work::Hook { .. }
                | Work::OnEnd { .. }
                | Work::Activate { .. }
                | Work::CastCopy(_)
        );
        // Past the limit nothing new may start, but what waits must still hear, or it would wait for ever.
        if self.charge_work(1) || !starts_steps {
            let queued = self.with_history(work);
            self.scratch.queues.work.push_back(queued);
        }
    }

    #[inline(always)]
    fn with_history<T>(&mut self, work: T) -> Queued<T> {
        Queued {
            work,
            cause: self.scratch.cause,
            link: self.scratch.chain.extend(),
        }
    }

    /// Queues a hook, if the definition has it.
    #[inline(always)]
    pub fn queue_hook(&mut self, program: Option<ProgramId>, host: Host, targets: Value) {
        if let Some(program) = program {
            self.enqueue_hook(program, host, targets, None);
        }
    }

    /// Queues a hook that reads an event.
    pub fn queue_event_hook(
        &mut self,
        program: ProgramId,
        host: Host,
        targets: Value,
        event: Payload,
    ) {
        let event = self.scratch.box_event(event);
        self.enqueue_hook(program, host, targets, Some(event));
    }

    #[inline(never)]
    fn enqueue_hook(
        &mut self,
        program: ProgramId,
        host: Host,
        targets: Value,
        event: Option<Box<Payload>>,
    ) {
        self.enqueue(Work::Hook {
            program,
            host,
            targets,
            event,
        });
    }

    /// Does queued work as a part of the chain that queued it, and with the same cause.
    #[inline(always)]
    pub fn resume_chain<T>(&mut self, queued: Queued<T>, act: impl FnOnce(&mut Self, T)) {
        let outer = std::mem::replace(&mut self.scratch.chain.current, queued.link);
        self.with_cause(queued.cause, |sim| act(sim, queued.work));
        self.scratch.chain.current = outer;
    }

    /// Makes `cause` the cause of whatever `act` sets off.
    #[inline(always)]
    pub fn with_cause<T>(
        &mut self,
        cause: Option<EventKey>,
        act: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.scratch.cause, cause);
        let result = act(self);
        self.scratch.cause = outer;
        result
    }
}
