//! What a load or a reload could not keep.

use std::fmt;

use hecs::Entity;

use super::{EntityMap, IdMap};
use crate::base::events::Event;

/// What became of a fight that was [loaded](crate::Combat::load) or [reloaded](crate::Combat::reload).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Carried {
    /// What each saved entity is now. It is empty after a reload, which changes no entity.
    pub entities: EntityMap,
    /// What each id of the old content is now. It is empty after a load, which has no old content.
    pub ids: IdMap,
    /// What could not go on under this content.
    pub ended: Vec<Ended>,
    /// The events that a reload found undrained. Their ids are those of the old content.
    pub earlier_events: Vec<Event>,
}

/// Something that was ended or lost because its definition changed, or that an exported actor could not take along.
///
/// It prints as ``effect `poison` on `hero` was removed``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ended {
    /// What it was, such as ``effect `poison` `` or ``ability `strike` steps``.
    pub what: String,
    /// The name of the actor, projectile or zone that had it, unless it was one itself or nobody's.
    pub on: Option<String>,
    /// That entity, or itself. After a load there is none for what was not brought back.
    pub entity: Option<Entity>,
    /// Why.
    pub change: Change,
}

/// Why something could not go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The content has nothing of that name.
    Removed,
    /// It has other steps, marks or parameters, or is of another kind.
    Reshaped,
    /// It tied an exported actor to others, who stayed in their fight. The content is not the cause.
    LeftBehind,
}

impl fmt::Display for Ended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)?;
        if let Some(on) = &self.on {
            write!(f, " on `{on}`")?;
        }
        f.write_str(match self.change {
            Change::Removed => " was removed",
            Change::Reshaped => " was reshaped",
            Change::LeftBehind => " was left behind",
        })
    }
}
