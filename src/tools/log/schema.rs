//! The names and fields of events in the log, made from the one list of events.

use std::sync::{Arc, LazyLock};

use glam::Vec3;
use hecs::Entity;

use super::fields::{AsBlame, AsCooldown, AsNode, Logs, WithPoints, Writer};
use crate::base::events::*;
use crate::base::handles::{CueHandle, EffectHandle, RunHandle};
use crate::base::ids::*;
use crate::base::target_data::TargetData;

/// What a field holds when it is not empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Number,
    Bool,
    Point,
    Entity,
    Entities,
    Tag,
    Tags,
    Ability,
    Attribute,
    Effect,
    Montage,
    Template,
    Tree,
    Cooldown,
    /// One of these words.
    Word(&'static [&'static str]),
    /// The name of a montage's section, notify or window.
    Label,
    /// The name of a tree's node, or else its kind.
    Node,
    /// Words for people.
    Message,
    /// A list that no pattern can match.
    Detail,
}

pub(crate) type Fields = &'static [(&'static str, Kind)];

/// The way to log a field: the one that its declaration picks, or else its type's own.
macro_rules! way {
    ($of:ty) => {
        $of
    };
    ($of:ty, $picked:ident) => {
        $picked
    };
}

macro_rules! declare_log {
    ($(
        $(#[doc = $doc:literal])+
        #[log = $name:literal, key = $key:tt]
        $event:ident
        $({ $($(#[$how:meta])? $field:ident: $of:ty $(=> $picked:ident)?),* $(,)? })?
        $(($whole:ident: $whole_of:ty))?,
    )*) => {
        /// Each event's name and fields, without `t`, `actor`, `key` and `cause`. Scenarios' patterns
        /// are checked against them.
        pub(crate) static EVENTS: LazyLock<Vec<(&str, Fields)>> = LazyLock::new(|| {
            vec![$({
                #[allow(unused_mut, reason = "an event may have no fields")]
                let mut fields = Vec::new();
                $($(<way!($of $(, $picked)?) as Logs<$of>>::describe(stringify!($field), &mut fields);)*)?
                $(<$whole_of>::describe(stringify!($whole), &mut fields);)?
                // Made once, so what is leaked is as good as static.
                ($name, &*fields.leak())
            }),*]
        });

        /// What a record calls this kind of event.
        pub(crate) fn name_of(kind: &EventKind) -> &'static str {
            match kind {
                $(EventKind::$event { .. } => $name,)*
            }
        }

        pub(super) fn write_fields(log: &mut Writer) {
            match log.event {$(
                EventKind::$event $({ $($field),* })? $(($whole))? => {
                    $($(<way!($of $(, $picked)?) as Logs<$of>>::write(stringify!($field), $field, log);)*)?
                    $(<$whole_of>::write(stringify!($whole), $whole, log);)?
                }
            )*}
        }
    };
}

with_events!(declare_log);
