//! Gives the game each event once, and says later whether a prediction came true.
//!
//! Keys and handles differ between the two sides, so events are matched by kind, by subject, and by
//! being near in time. Input that reaches the server late makes the same thing happen a little later.

use std::collections::VecDeque;
use std::ops::RangeBounds;

use glam::Vec3;
use hecs::Entity;

use crate::base::events::{CuePhase, Event, EventKey, EventKind};
use crate::base::handles::{CueHandle, Handle};
use crate::base::ids::{TagId, TemplateId};
use crate::base::limits;
use crate::base::time::Time;
use crate::state::State;

/// An event, as a client's game is given it.
///
/// Play the sound of each that [is new](Self::is_new). Each `Predicted` is followed, under the same
/// [`key`](Event::key), by one `Confirmed` or one `Retracted`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The client has worked it out ahead of the server.
    Predicted(Event),
    /// A prediction came true. This is the server's account of it, whose numbers may differ.
    Confirmed(Event),
    /// A prediction did not come true.
    Retracted(Event),
    /// It was not predicted, and will not be taken back.
    Authoritative(Event),
}

impl ClientEvent {
    /// What happened, or did not.
    pub fn event(&self) -> &Event {
        match self {
            Self::Predicted(event)
            | Self::Confirmed(event)
            | Self::Retracted(event)
            | Self::Authoritative(event) => event,
        }
    }

    /// Whether this is the first that the game hears of it.
    pub fn is_new(&self) -> bool {
        matches!(self, Self::Predicted(_) | Self::Authoritative(_))
    }
}

/// How far apart in time a prediction and the server's event may be, and still be the same.
pub(super) const LEEWAY: Time = Time::from_millis(250);

/// What two events must share to be the same: whose they are (`None` for the actor's), and what.
pub(super) type Likeness = (Option<TemplateId>, u64);

struct Prediction {
    event: Event,
    likeness: Likeness,
    step: u64,
    /// False from a correction until the steps that are taken again produce it.
    is_expected: bool,
}

/// A looping cue, whichever handle the state has for it now.
type CueLikeness = (TagId, Option<Entity>, Option<[u32; 3]>);

#[derive(Default)]
pub(super) struct Ledger {
    pub shown: Vec<ClientEvent>,
    /// Those that are neither confirmed nor retracted, oldest first.
    predictions: VecDeque<Prediction>,
    /// Sorted.
    playing_cues: Vec<(CueLikeness, CueHandle)>,
    last_key: u64,
    last_cue: u64,
    /// How many events found no room, because the game does not drain them, or had no subject.
    pub dropped: u64,
}

impl Ledger {
    fn show(&mut self, shown: ClientEvent) {
        match self.shown.len() < limits::EVENTS {
            true => self.shown.push(shown),
            false => self.dropped += 1,
        }
    }

    fn new_event(&mut self, time: Time, actor: Option<Entity>, kind: EventKind) -> Event {
        self.last_key += 1;
        Event {
            key: EventKey::from_bits(self.last_key).expect("keys start at 1"),
            cause: None,
            time,
            actor,
            kind,
        }
    }

    pub fn add_authoritative(&mut self, time: Time, actor: Option<Entity>, kind: EventKind) {
        let event = self.new_event(time, actor, kind);
        self.show(ClientEvent::Authoritative(event));
    }

    /// Lets the steps that are taken again account for what was predicted in these `steps`.
    pub fn doubt(&mut self, steps: impl RangeBounds<u64>) {
        for prediction in self
            .predictions
            .iter_mut()
            .filter(|it| steps.contains(&it.step))
        {
            prediction.is_expected = false;
        }
    }

    /// The place of the nearest in time of those that `is_open` allows.
    fn nearest(
        &self,
        likeness: Likeness,
        (step, leeway): (u64, u64),
        is_open: impl Fn(&Prediction) -> bool,
    ) -> Option<usize> {
        let predictions = self.predictions.iter().enumerate();
        let alike = predictions.filter(|(_, it)| it.likeness == likeness && is_open(it));
        let (place, nearest) = alike.min_by_key(|(_, it)| it.step.abs_diff(step))?;
        (nearest.step.abs_diff(step) <= leeway).then_some(place)
    }

    /// Shows an event of the client's own fight, unless it was shown when its step was first taken.
    pub fn add_predicted(&mut self, event: Event, likeness: Likeness, step: u64, leeway: u64) {
        if let Some(place) = self.nearest(likeness, (step, leeway), |it| !it.is_expected) {
            let earlier = &mut self.predictions[place];
            (earlier.step, earlier.is_expected) = (step, true);
            return;
        }
        let event = self.new_event(event.time, event.actor, event.kind);
        self.show(ClientEvent::Predicted(event.clone()));
        self.predictions.push_back(Prediction {
            event,
            likeness,
            step,
            is_expected: true,
        });
    }

    /// One of the server's events of the own set. The state is known to be right up to `verified`,
    /// so what is expected after that is another event.
    pub fn add_from_server(
        &mut self,
        (time, actor, kind): (Time, Option<Entity>, EventKind),
        likeness: Likeness,
        (step, leeway): (u64, u64),
        verified: u64,
    ) {
        let is_open = |it: &Prediction| it.step <= verified || !it.is_expected;
        let place = self.nearest(likeness, (step, leeway), is_open);
        match place.and_then(|place| self.predictions.remove(place)) {
            Some(Prediction { event, .. }) => self.show(ClientEvent::Confirmed(Event {
                time,
                kind,
                ..event
            })),
            None => self.add_authoritative(time, actor, kind),
        }
    }

    /// Retracts what was predicted for before `step`, for which the server has no event.
    pub fn retract_before(&mut self, step: u64) {
        while let Some(place) = self.predictions.iter().position(|it| it.step < step) {
            let prediction = self.predictions.remove(place).expect("it was just found");
            self.show(ClientEvent::Retracted(prediction.event));
        }
    }

    /// Starts and stops looping cues, so that those which play are those in the state.
    pub fn follow_cues(&mut self, state: &State) {
        let cues = state.cues.iter().map(|(_, cue)| {
            let position = cue.position.map(|it| it.to_array().map(f32::to_bits));
            (cue.tag, cue.on.and_then(|on| state.entity_of(on)), position)
        });
        let mut wanted: Vec<CueLikeness> = cues.collect();
        wanted.sort_unstable();
        let mut playing = std::mem::take(&mut self.playing_cues)
            .into_iter()
            .peekable();
        for cue in wanted {
            while let Some((stale, handle)) = playing.next_if(|(old, _)| *old < cue) {
                self.show_cue(stale, handle, CuePhase::Removed, state.now);
            }
            let handle = match playing.next_if(|(old, _)| *old == cue) {
                Some((_, handle)) => handle,
                None => self.start_cue(cue, state.now),
            };
            self.playing_cues.push((cue, handle));
        }
        for (stale, handle) in playing {
            self.show_cue(stale, handle, CuePhase::Removed, state.now);
        }
    }

    fn start_cue(&mut self, cue: CueLikeness, now: Time) -> CueHandle {
        self.last_cue += 1;
        let handle = CueHandle::new(0, self.last_cue);
        self.show_cue(cue, handle, CuePhase::Added, now);
        handle
    }

    fn show_cue(&mut self, cue: CueLikeness, handle: CueHandle, phase: CuePhase, now: Time) {
        let (tag, actor, position) = cue;
        let kind = EventKind::Cue {
            tag,
            phase,
            handle: Some(handle),
            magnitude: 0.0,
            position: position.map(|bits| Vec3::from(bits.map(f32::from_bits))),
        };
        self.add_authoritative(now, actor, kind);
    }
}
