//! A simulated network, for tests and for feeling what lag does to a design.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// Carries datagrams one way, and delays, loses, reorders and repeats them. The same seed always
/// does the same to them.
#[derive(Clone, Debug)]
#[must_use]
pub struct SimulatedLink {
    rng: Pcg32,
    delay: Duration,
    jitter: Duration,
    loss: f64,
    disorder: f64,
    /// By when each arrives, and then in the order that they were sent.
    in_flight: BTreeMap<(Duration, u64), Vec<u8>>,
    sent: u64,
    /// When the latest that is in order arrives.
    last_arrival: Duration,
}

impl SimulatedLink {
    /// One that delivers everything at once.
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Pcg32::seed_from_u64(seed),
            delay: Duration::ZERO,
            jitter: Duration::ZERO,
            loss: 0.0,
            disorder: 0.0,
            in_flight: BTreeMap::new(),
            sent: 0,
            last_arrival: Duration::ZERO,
        }
    }

    /// How long a datagram takes, which is half of a round trip.
    pub fn delay(mut self, delay: Duration) -> Self {
        self.delay = delay;
        self
    }

    /// Each takes up to this much longer. That alone does not reorder them.
    pub fn jitter(mut self, jitter: Duration) -> Self {
        self.jitter = jitter;
        self
    }

    /// The share that never arrive, from 0 to 1.
    pub fn loss(mut self, share: f64) -> Self {
        self.loss = share;
        self
    }

    /// The share that are overtaken by later ones, and also the share that arrive twice.
    pub fn disorder(mut self, share: f64) -> Self {
        self.disorder = share;
        self
    }

    /// Puts a datagram on its way.
    pub fn send(&mut self, datagram: &[u8], now: Duration) {
        const OVERTAKEN_FOR: Duration = Duration::from_millis(50);
        if self.rng.random::<f64>() < self.loss {
            return;
        }
        let jitter = self.jitter.min(Duration::from_secs(3600));
        let usual = now.saturating_add(self.delay);
        let arrival = usual.saturating_add(jitter.mul_f64(self.rng.random()));
        self.last_arrival = self.last_arrival.max(arrival);
        let late = self.last_arrival.saturating_add(OVERTAKEN_FOR);
        let is_overtaken = self.rng.random::<f64>() < self.disorder;
        self.put(
            datagram,
            if is_overtaken {
                late
            } else {
                self.last_arrival
            },
        );
        if self.rng.random::<f64>() < self.disorder {
            self.put(datagram, late);
        }
    }

    fn put(&mut self, datagram: &[u8], arrival: Duration) {
        self.sent += 1;
        self.in_flight
            .insert((arrival, self.sent), datagram.to_vec());
    }

    /// The next datagram that has arrived by `now`.
    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        let next = self.in_flight.first_entry()?;
        (next.key().0 <= now).then(|| next.remove())
    }
}
