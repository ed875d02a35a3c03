//! Puts state that has come from elsewhere through the checks that a save gets.

use hecs::World;

use super::LoadError;
use super::capture::capture;
use super::resolve::{Resolved, resolve};
use super::validate::validate;
use crate::api::View;
use crate::content::Defs;
use crate::sim::OwnEntities;
use crate::state::State;

/// Gives the same state with all that follows from it filled in, but for its entities. It is an
/// error if any of it is what the rules could not have made under `defs`.
pub(crate) fn checked(defs: &Defs, state: State) -> Result<State, LoadError> {
    let world = World::new();
    let view = View::new(defs, &state, &world, &());
    let fight = capture(view.reader(), &OwnEntities::default());
    validate(&fight)?;
    let Resolved {
        state,
        migration,
        fault,
    } = resolve(&fight, defs);
    match fault {
        Some(fault) => Err(fault),
        None if migration.has_work() || !migration.removed.is_empty() => {
            Err(LoadError::invalid("it does not fit its content"))
        }
        None => Ok(state),
    }
}
