//! How often a trigger or an interceptor may fire.

use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{CooldownStore, InternalCooldown, Slot};
use crate::sim::{Eval, Sim};
use crate::state::{Host, Payload};

/// Whether a trigger's or an interceptor's own cooldown has run out.
#[inline(always)]
pub(crate) fn is_ready(eval: &Eval<'_>, cooldown: &Option<InternalCooldown>) -> bool {
    cooldown
        .as_ref()
        .is_none_or(|cooldown| has_run_out(eval, cooldown.kept_in))
}

fn has_run_out(eval: &Eval<'_>, store: CooldownStore) -> bool {
    let state = eval.reader.state;
    match store {
        CooldownStore::Variable(slot) => {
            let ready_at = eval.owned.get(usize::from(slot));
            ready_at.is_none_or(|ready_at| ready_at.number() <= state.now.as_flicks() as f64)
        }
        CooldownStore::Group(id) => eval
            .me
            .is_none_or(|me| state.objects[me].cooldown(id).is_none()),
    }
}

/// Starts a trigger's or an interceptor's own cooldown, which `event` has just set off.
pub(crate) fn start_internal_cooldown(
    sim: &mut Sim<'_>,
    host: Host,
    cooldown: &InternalCooldown,
    event: &Payload,
) {
    let eval = sim.eval(host).with_event(event);
    let length = eval.seconds(&cooldown.seconds);
    match (cooldown.kept_in, eval.me) {
        (CooldownStore::Variable(slot), _) => {
            let ready_at = Value::Number((sim.now() + length).as_flicks() as f64);
            sim.set_variable(host.into(), Slot::Owned(slot), ready_at);
        }
        (CooldownStore::Group(id), Some(me)) if length > Time::ZERO => {
            sim.start_cooldown(me, id, length)
        }
        (CooldownStore::Group(_), _) => {}
    }
}
