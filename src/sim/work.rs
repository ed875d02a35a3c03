//! Work that one rule leaves for another.

use super::Sim;
use crate::base::events::{DespawnReason, EndReason, EventKey};
use crate::base::handles::{EffectHandle, GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{EffectId, TagId};
use crate::content::expr::Value;
use crate::content::{NodeIndex, ProgramId};
use crate::state::{Host, Listener, Mover, Payload, Watcher};

/// The rest of a change that has begun. It runs no steps, and is done before the next step or hit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Urgent {
    /// Ends the runs that an effect or a grant has on this actor.
    EndRunsOf(Host, ObjectId, EndReason),
    /// A tag with a rule was gained.
    ApplyTagRule(ObjectId, TagId),
    /// Works out an effect's requirements and live magnitudes again.
    Refresh(EffectHandle),
    /// Gives or takes an effect's abilities, to match its status.
    SyncGrants(EffectHandle),
    /// With the stacks that count.
    DealHits(EffectHandle, u32),
    FinishExpiry(EffectHandle),
    RemoveOthers(EffectHandle),
    UseUp(EffectHandle),
    /// Applies an effect from the same source to the same target as another.
    FollowUp(EffectHandle, EffectId),
    /// Likewise, with the values in this range of [`super::Scratch::given`].
    FollowUpWith(EffectHandle, EffectId, u32, u32),
    Die(ObjectId),
    Revive(ObjectId),
    Despawn(ObjectId, DespawnReason),
}

/// Something that may run steps. It is done first in, first out.
#[derive(Debug)]
pub(crate) enum Work {
    Signal {
        object: ObjectId,
        listener: Listener,
        event: Payload,
    },
    Hook {
        program: ProgramId,
        host: Host,
        targets: Value,
        event: Payload,
    },
    Activate {
        grant: GrantHandle,
        event: Payload,
    },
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
        arrived: bool,
    },
    /// Something has stopped a step's dash, or else another run's dash has replaced it.
    DashCut {
        run: RunHandle,
        token: u32,
        is_blocked: bool,
    },
    /// A step's walk is over, and another had given way to it.
    ResumeWalk(ObjectId),
    Ai(AiWork),
}

/// What the rest of the simulation tells trees and senses.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AiWork {
    /// The actor was spawned, or revived.
    Wake(ObjectId),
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

#[derive(Debug)]
pub(crate) struct Queued<T> {
    pub work: T,
    pub cause: Option<EventKey>,
    pub link: u32,
}

impl Sim<'_> {
    #[inline]
    pub fn queue_urgent(&mut self, work: Urgent) {
        let (cause, link) = (self.scratch.cause, self.scratch.chain.extend());
        self.scratch.urgent.push_back(Queued { work, cause, link });
    }

    #[inline]
    pub fn enqueue(&mut self, work: Work) {
        // Past the limit nothing new may start, but what waits must still hear, or it would wait for ever.
        if self.charge_work(1)
            || !matches!(
                work,
                Work::Signal { .. } | Work::Hook { .. } | Work::Activate { .. }
            )
        {
            let (cause, link) = (self.scratch.cause, self.scratch.chain.extend());
            self.scratch.queue.push_back(Queued { work, cause, link });
        }
    }

    /// Queues a hook, if the definition has it.
    #[inline]
    pub fn queue_hook(&mut self, program: Option<ProgramId>, host: Host, targets: Value) {
        if let Some(program) = program {
            self.enqueue(Work::Hook {
                program,
                host,
                targets,
                event: Payload::default(),
            });
        }
    }

    /// Makes `cause` the cause of whatever `act` sets off.
    #[inline]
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
