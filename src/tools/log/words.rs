//! The words that stand for enums in the log. They are promised, so none comes from `Debug`.

use crate::base::events::{
    CuePhase, DespawnReason, EffectRefusal, EndReason, Fault, HitKind, MoveFailure, Refusal,
    RemovalReason, Stage,
};

pub(super) trait Worded {
    const WORDS: &[&str];

    fn word(&self) -> &'static str;
}

macro_rules! words {
    ($($of:ident { $($variant:ident => $word:literal,)* })*) => {$(
        impl Worded for $of {
            const WORDS: &[&str] = &[$($word),*];

            fn word(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $word,)*
                }
            }
        }
    )*};
}

words! {
    DespawnReason {
        Game => "game",
        Dismissed => "dismissed",
        Expired => "expired",
        Impact => "impact",
        Orphaned => "orphaned",
        Died => "died",
        Reloaded => "reloaded",
        OutOfSight => "out_of_sight",
    }
    EndReason {
        Completed => "completed",
        Cancelled => "cancelled",
        Interrupted => "interrupted",
        Failed => "failed",
        Released => "released",
        Revoked => "revoked",
        Died => "died",
        Despawned => "despawned",
        Reloaded => "reloaded",
    }
    RemovalReason {
        Expired => "expired",
        Removed => "removed",
        Released => "released",
        Overflowed => "overflowed",
        Died => "died",
        Despawned => "despawned",
        Reloaded => "reloaded",
    }
    MoveFailure {
        Stuck => "stuck",
        Blocked => "blocked",
        Occupied => "occupied",
        Crowded => "crowded",
        Unreachable => "unreachable",
        GoalGone => "goal_gone",
        Stopped => "stopped",
        Replaced => "replaced",
        Uncontrolled => "uncontrolled",
        Died => "died",
        Despawned => "despawned",
    }
    CuePhase {
        Executed => "executed",
        Added => "added",
        Removed => "removed",
    }
    Stage {
        Avoid => "avoid",
        Amplify => "amplify",
        Mitigate => "mitigate",
        Absorb => "absorb",
        Lethal => "lethal",
    }
    HitKind {
        Damage => "damage",
        Heal => "heal",
    }
    Refusal {
        NotGranted => "not_granted",
        Dead => "dead",
        Cooldown => "cooldown",
        Cost => "cost",
        BlockedByTag => "blocked",
        BlockedByAbility => "blocked_by",
        MissingTag => "missing",
        NoTarget => "no_target",
        TargetKind => "target_kind",
        TargetTeam => "target_team",
        Untargetable => "untargetable",
        TargetFilter => "target_filter",
        OutOfRange => "out_of_range",
        BehindWall => "behind_wall",
        InstigatorTags => "instigator_tags",
        TargetTags => "target_tags",
        Condition => "condition",
        Unmet => "unmet",
        AlreadyRunning => "already_running",
        Limit => "limit",
    }
    EffectRefusal {
        Unknown => "unknown",
        Dead => "dead",
        MissingValue => "missing_value",
        UnknownValue => "unknown_value",
        NotFinite => "not_finite",
        Immune => "immune",
        Intercepted => "intercepted",
        Requirement => "requirement",
        Chance => "chance",
        StackFull => "stack_full",
        Limit => "limit",
    }
    Fault {
        NotFinite => "not_finite",
        Loop => "loop",
        Limit => "limit",
        ExtensionState => "extension_state",
        EventsDropped => "events_dropped",
    }
}
