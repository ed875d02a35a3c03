//! The generator's two words, which `rand_pcg` gives out only through serde.

use rand_pcg::Pcg32;

use super::v2;

const SAME_LAYOUT: &str = "a Pcg32 is serialised as its state and then its increment";

pub(super) fn store(rng: &Pcg32) -> v2::Rng {
    let bytes = postcard::to_stdvec(rng).expect(SAME_LAYOUT);
    let (state, increment) = postcard::from_bytes(&bytes).expect(SAME_LAYOUT);
    v2::Rng { state, increment }
}

pub(super) fn resolve(rng: &v2::Rng) -> Pcg32 {
    let bytes = postcard::to_stdvec(&(rng.state, rng.increment)).expect(SAME_LAYOUT);
    postcard::from_bytes(&bytes).expect(SAME_LAYOUT)
}
