//! The one queue of deadlines: a timing wheel, with a heap for what lies beyond it.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::ai::AiTimer;
use super::slab::SlotSet;
use crate::base::handles::{CueHandle, EffectHandle, ObjectId, RunHandle};
use crate::base::hints::rare;
use crate::base::ids::CooldownId;
use crate::base::time::Time;
use crate::state::reuse::clone_in_place;

/// The order of deadlines within one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Effects, windows, scopes and cooldowns stop counting.
    End,
    /// Windows open.
    Open,
    Period,
    /// Notifies fire and steps wake.
    Wake,
    /// Senses and trees.
    Think,
    /// What began to move inside a step catches up with the step's end.
    Motion,
    /// Held and buffered input tries again. At a step's end it waits for that instant's input.
    Retry,
}

/// A timer is never cancelled: its owner ignores one that it no longer expects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Timer {
    EffectEnd(EffectHandle),
    EffectPeriod(EffectHandle),
    /// By the token of the step that waits.
    Step(RunHandle, u32),
    Montage(RunHandle, u32),
    Cooldown(ObjectId, CooldownId),
    Lifetime(ObjectId),
    ZonePeriod(ObjectId),
    Impact(ObjectId),
    Move(ObjectId),
    Arrival(ObjectId),
    Retry(ObjectId),
    CueEnd(CueHandle),
    Ai(AiTimer),
    /// By its place among the step's crossings. It never outlasts the step, so it is never saved.
    Crossing(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    pub time: Time,
    /// The phase in the top byte, then the order of scheduling.
    order: u64,
    pub timer: Timer,
}

const PHASE_SHIFT: u32 = 56;

impl Deadline {
    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.time.as_flicks()) << 64 | u128::from(self.order)
    }

    pub fn phase(&self) -> Phase {
        use Phase::*;
        [End, Open, Period, Wake, Think, Motion, Retry][(self.order >> PHASE_SHIFT) as usize]
    }

    /// Whether it ends or opens something, so that nothing may react until all such are done.
    #[inline]
    pub fn is_boundary(&self) -> bool {
        self.order >> PHASE_SHIFT <= Phase::Open as u64
    }

    #[inline]
    fn is_by(&self, time: Time, phase: Phase) -> bool {
        (self.time, self.order >> PHASE_SHIFT) <= (time, phase as u64)
    }
}

impl Ord for Deadline {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Deadline {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Deadline {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Deadline {}

/// A bucket spans about 12 ms, and the wheel about 12 s.
const BUCKET_SHIFT: u32 = 23;
const BUCKETS: usize = 1024;
const NO_NODE: u32 = u32::MAX;

#[inline]
fn bucket_of(time: Time) -> u64 {
    time.as_flicks() >> BUCKET_SHIFT
}

#[derive(Debug)]
pub(crate) struct Timers {
    /// Whatever falls in this bucket, or before it, is in `due` or `others`.
    cursor: u64,
    /// The cursor's bucket, latest first.
    due: Vec<Deadline>,
    /// What was too near or too far for the wheel when it was scheduled.
    others: BinaryHeap<Reverse<Deadline>>,
    /// Each bucket is a list through `nodes`, so a warm wheel allocates nothing.
    heads: Vec<u32>,
    occupied: SlotSet,
    nodes: Vec<(Deadline, u32)>,
    free: u32,
    len: usize,
    scheduled: u64,
    /// How many were left by the last purge.
    kept: usize,
}

clone_in_place! {
    Timers {
        cursor, due, others, heads, occupied, nodes, free, len, scheduled, kept
    }
}

impl Default for Timers {
    fn default() -> Self {
        Self {
            heads: vec![NO_NODE; BUCKETS],
            ..Self::absent()
        }
    }
}

impl Timers {
    /// What stands in the state while the real queue is out of it. It allocates nothing, and must not be used.
    pub fn absent() -> Self {
        Self {
            cursor: 0,
            due: Vec::new(),
            others: BinaryHeap::new(),
            heads: Vec::new(),
            occupied: SlotSet::default(),
            nodes: Vec::new(),
            free: NO_NODE,
            len: 0,
            scheduled: 0,
            kept: 0,
        }
    }

    #[inline(always)]
    pub fn schedule(&mut self, time: Time, phase: Phase, timer: Timer) {
        if time < Time::MAX {
            self.scheduled = (self.scheduled + 1) & ((1 << PHASE_SHIFT) - 1);
            let order = (phase as u64) << PHASE_SHIFT | self.scheduled;
            self.place(Deadline { time, order, timer });
        }
    }

    #[inline(always)]
    fn place(&mut self, deadline: Deadline) {
        self.len += 1;
        let bucket = bucket_of(deadline.time);
        if bucket <= self.cursor || bucket - self.cursor >= BUCKETS as u64 {
            rare();
            return self.place_aside(deadline.time, deadline.order, deadline.timer);
        }
        let slot = bucket as usize % BUCKETS;
        let node = (deadline, self.heads[slot]);
        if let Some(free) = self.nodes.get_mut(self.free as usize) {
            self.heads[slot] = self.free;
            self.free = std::mem::replace(free, node).1;
        } else {
            self.heads[slot] = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        self.occupied.set(slot, true);
    }

    #[inline(never)]
    fn place_aside(&mut self, time: Time, order: u64, timer: Timer) {
        self.others.push(Reverse(Deadline { time, order, timer }));
    }

    /// Once in so many pops, the deadlines that are likely to come next. Otherwise none.
    #[inline]
    pub fn upcoming(&self) -> &[Deadline] {
        const BATCH: usize = 16;
        match self.due.len() {
            left @ BATCH.. if left.is_multiple_of(BATCH) => &self.due[left - BATCH..],
            _ => &[],
        }
    }

    /// False only if nothing is due by `time`.
    #[inline]
    pub fn may_have_due(&self, time: Time) -> bool {
        self.cursor < bucket_of(time)
            || self.due.last().is_some_and(|next| next.time <= time)
            || self.others.peek().is_some_and(|next| next.0.time <= time)
    }

    /// Takes the earliest deadline, if it comes no later than `phase` at `time`.
    #[inline(always)]
    pub fn pop(&mut self, time: Time, phase: Phase) -> Option<Deadline> {
        if self.due.is_empty() && self.cursor < bucket_of(time) {
            self.turn_toward(bucket_of(time));
        }
        let other = self.others.peek().map(|other| &other.0);
        let deadline = match (self.due.last(), other) {
            (Some(due), other) if other.is_none_or(|other| due < other) => {
                due.is_by(time, phase).then(|| self.due.pop())?
            }
            (_, other) => other?
                .is_by(time, phase)
                .then(|| Some(self.others.pop()?.0))?,
        };
        self.len -= 1;
        deadline
    }

    /// Moves the cursor to the next bucket with anything in it, but not past `limit`.
    fn turn_toward(&mut self, limit: u64) {
        // Stopping at the heap's first keeps the wheel around the present in a long step.
        let limit = self
            .others
            .peek()
            .map_or(limit, |other| limit.min(bucket_of(other.0.time)));
        let Some(bucket) = self.next_bucket().filter(|&bucket| bucket <= limit) else {
            self.cursor = self.cursor.max(limit);
            return;
        };
        self.cursor = bucket;
        let slot = bucket as usize % BUCKETS;
        self.occupied.set(slot, false);
        let mut at = std::mem::replace(&mut self.heads[slot], NO_NODE);
        while let Some((deadline, next)) = self.nodes.get_mut(at as usize) {
            self.due.push(*deadline);
            at = std::mem::replace(next, std::mem::replace(&mut self.free, at));
        }
        self.due.sort_unstable_by(|a, b| b.cmp(a));
    }

    fn next_bucket(&self) -> Option<u64> {
        let here = self.cursor as usize % BUCKETS;
        let slot = self
            .occupied
            .next_from(here)
            .or_else(|| self.occupied.next_from(0))?;
        Some(self.cursor + ((slot + BUCKETS - here) % BUCKETS) as u64)
    }

    fn bucket(&self, slot: usize) -> impl Iterator<Item = &Deadline> {
        let first = self.nodes.get(self.heads[slot] as usize);
        std::iter::successors(first, |node| self.nodes.get(node.1 as usize)).map(|node| &node.0)
    }

    pub fn next_time(&self) -> Option<Time> {
        let wheel = self.next_bucket().filter(|_| self.due.is_empty());
        let wheel = wheel
            .into_iter()
            .flat_map(|bucket| self.bucket(bucket as usize % BUCKETS));
        let near = self
            .due
            .last()
            .into_iter()
            .chain(self.others.peek().map(|other| &other.0));
        near.chain(wheel).map(|deadline| deadline.time).min()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether enough have gathered since the last purge for another to pay.
    pub fn wants_purge(&self) -> bool {
        self.len > 2 * self.kept + 1024
    }

    /// Keeps the deadlines that `keep` accepts, as it leaves them. It allocates nothing once warm.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut Deadline) -> bool) {
        self.due.retain_mut(&mut keep);
        let mut others = std::mem::take(&mut self.others).into_vec();
        others.retain_mut(|other| keep(&mut other.0));
        self.others = others.into();
        self.len = self.due.len() + self.others.len();
        for slot in 0..BUCKETS {
            let mut at = std::mem::replace(&mut self.heads[slot], NO_NODE);
            while let Some((deadline, next)) = self.nodes.get_mut(at as usize) {
                let is_kept = keep(deadline);
                self.len += usize::from(is_kept);
                let list = if is_kept {
                    &mut self.heads[slot]
                } else {
                    &mut self.free
                };
                at = std::mem::replace(next, std::mem::replace(list, at));
            }
            self.occupied.set(slot, self.heads[slot] != NO_NODE);
        }
        self.kept = self.len;
    }

    /// Visits every deadline, in an order that differs between equal queues.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Deadline)) {
        self.due.iter().for_each(&mut visit);
        self.others.iter().for_each(|other| visit(&other.0));
        let mut next = 0;
        while let Some(slot) = self.occupied.next_from(next) {
            self.bucket(slot).for_each(&mut visit);
            next = slot + 1;
        }
    }

    /// Every deadline, earliest first.
    pub fn sorted(&self) -> Vec<Deadline> {
        let mut all = Vec::with_capacity(self.len);
        self.for_each(|deadline| all.push(*deadline));
        all.sort_unstable();
        all
    }

    /// How many were left by the last purge.
    pub fn kept(&self) -> usize {
        self.kept
    }

    /// Those with the same time and phase will come in the order given.
    pub fn from_deadlines(
        deadlines: impl Iterator<Item = (Time, Phase, Timer)>,
        kept: usize,
    ) -> Self {
        let mut deadlines = deadlines.peekable();
        let mut timers = Self {
            cursor: deadlines.peek().map_or(0, |&(time, ..)| bucket_of(time)),
            kept: kept.min(usize::MAX / 4),
            ..Self::default()
        };
        deadlines.for_each(|(time, phase, timer)| timers.schedule(time, phase, timer));
        timers
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_pcg::Pcg32;

    use super::*;
    use crate::base::handles::Handle;

    #[test]
    fn deadlines_leave_in_the_order_that_sorting_gives() {
        let mut rng = Pcg32::new(1, 2);
        let (mut timers, mut model, mut now) = (Timers::default(), Vec::new(), Time::ZERO);
        for serial in 0..20_000u32 {
            let span = [5, 300, 11_000, 60_000][rng.random_range(0..4u32) as usize];
            let time = now + Time::from_millis(rng.random_range(0..span));
            let phase = [Phase::End, Phase::Wake][rng.random_range(0..2u32) as usize];
            let timer = Timer::Step(RunHandle::new(0, 1), serial);
            timers.schedule(time, phase, timer);
            model.push((time, phase, serial, timer));
            if serial % 997 == 0 {
                let keep =
                    |timer: Timer| matches!(timer, Timer::Step(_, serial) if serial % 3 != 0);
                timers.retain(|deadline| keep(deadline.timer));
                model.retain(|entry| keep(entry.3));
            }
            if serial % 7 == 0 {
                now += Time::from_millis(rng.random_range(0..span));
                model.sort_by_key(|&(time, phase, serial, _)| (time, phase, serial));
                assert_eq!(timers.next_time(), model.first().map(|entry| entry.0));
                let due = model.partition_point(|entry| entry.0 <= now);
                let expected: Vec<Timer> = model.drain(..due).map(|entry| entry.3).collect();
                let popped = std::iter::from_fn(|| timers.pop(now, Phase::Retry));
                assert_eq!(
                    popped.map(|deadline| deadline.timer).collect::<Vec<_>>(),
                    expected
                );
                assert_eq!(timers.len(), model.len());
            }
        }
    }
}
