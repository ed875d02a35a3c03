//! Attachments join two objects that are in the fight, and tallies hold real numbers.

use super::{CheckResult, require, who};
use crate::sim::Reader;

pub(super) fn check(reader: Reader<'_>) -> CheckResult {
    let state = reader.state;
    require!(!state.attachments.has_ring(), "attachments form a ring");
    for (rider, attachment) in state.attachments.iter() {
        let (Some(object), Some(_)) = (state.present(rider), state.present(attachment.carrier))
        else {
            return Err("an attachment has outlasted its rider or its carrier".into());
        };
        require!(
            object.flight().is_none_or(|flight| flight.is_resting),
            "{} flies on while it is attached to {}",
            who(reader, rider),
            who(reader, attachment.carrier)
        );
    }
    for (key, number) in state.tallies.iter() {
        let name = reader.defs.tallies.name(key.tally);
        require!(
            state.objects.get(key.keeper).is_some(),
            "a tally of `{name}` has outlasted its keeper"
        );
        require!(
            number.is_finite() && number != 0.0,
            "{} keeps {number} in `{name}`",
            who(reader, key.keeper)
        );
    }
    Ok(())
}
