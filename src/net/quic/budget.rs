//! How QUIC is set up to carry a fight.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::congestion::{Controller, ControllerFactory};
use quinn_proto::{RttEstimator, TransportConfig};

use super::TICKET_BYTES;
use crate::net::{Settings, limits};

/// Enough for a handshake, or for a few updates.
const LEAST_WINDOW: u64 = 8 * 1200;
/// A player's own state is sent even beyond the budget, and joining comes in a burst.
const HEADROOM: f64 = 4.0;
/// The other side acknowledges only once a frame, and may put that off.
const ACKNOWLEDGING: Duration = Duration::from_millis(100);

/// Allows in flight what the game's budget sends in a round trip.
///
/// The usual controllers take each loss for congestion, so a lossy radio link would soon starve a
/// fight that never asks for more than its budget. This backs off only when nothing gets through.
#[derive(Clone)]
struct Budget {
    bytes_per_second: u32,
    window: u64,
}

impl Budget {
    fn window_for(&self, round_trip: Duration) -> u64 {
        let seconds = (round_trip + ACKNOWLEDGING).as_secs_f64();
        let in_flight = f64::from(self.bytes_per_second) * seconds * HEADROOM;
        (in_flight as u64).max(LEAST_WINDOW)
    }
}

impl Controller for Budget {
    fn on_ack(&mut self, _: Instant, _: Instant, _: u64, _: bool, round_trip: &RttEstimator) {
        self.window = self.window_for(round_trip.get());
    }

    fn on_congestion_event(&mut self, _: Instant, _: Instant, is_persistent: bool, _: u64) {
        if is_persistent {
            self.window = LEAST_WINDOW;
        }
    }

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        self.window
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn initial_window(&self) -> u64 {
        LEAST_WINDOW
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for Budget {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        self.clone_box()
    }
}

/// `ticket_streams` is how many streams the other side may open. Everything else is a datagram.
pub(super) fn transport(settings: &Settings, ticket_streams: u32) -> Arc<TransportConfig> {
    const BUFFER_BYTES: usize = 2 * limits::PLAYER_STATE_BYTES;
    // One more, so that a ticket which is too long can be told from one that is still coming.
    let stream_bytes = TICKET_BYTES as u32 + 1;
    let silence = Duration::from(limits::TIMEOUT).try_into();
    let budget = Budget {
        bytes_per_second: settings.bytes_per_second,
        window: LEAST_WINDOW,
    };
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(0u32.into())
        .max_concurrent_uni_streams(ticket_streams.into())
        .stream_receive_window(stream_bytes.into())
        .receive_window(stream_bytes.into())
        .max_idle_timeout(Some(silence.expect("it is a few seconds")))
        .initial_rtt(Duration::from_millis(100))
        // Every datagram fits the smallest packet that QUIC allows.
        .mtu_discovery_config(None)
        .datagram_receive_buffer_size(Some(BUFFER_BYTES))
        .datagram_send_buffer_size(BUFFER_BYTES)
        .congestion_controller_factory(Arc::new(budget));
    Arc::new(config)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_follows_the_budget_and_yields_only_to_lasting_loss() {
        let mut budget = Budget {
            bytes_per_second: 25_000,
            window: 0,
        };
        budget.window = budget.window_for(Duration::from_millis(400));
        assert_eq!(budget.window(), 50_000);
        let now = Instant::now();
        budget.on_congestion_event(now, now, false, 1200);
        assert_eq!(budget.window(), 50_000);
        budget.on_congestion_event(now, now, true, 1200);
        assert_eq!(budget.window(), LEAST_WINDOW);
    }
}
