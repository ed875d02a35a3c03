//! Abilities, triggers and what they listen for.

use super::Kind::*;
use super::macros::{choices, family, records};
use super::*;
use crate::content::defs::{InputMode, Instancing, Revocation};

/// `{"attribute": amount, ..}`, the name of an instant effect, or a list of those.
pub(super) const COST: Kind = List(&Either(&[
    Map(&Name(Names::Attribute), &AMOUNT),
    Name(Names::Effect),
]));

records! {
    /// Something that an actor can do, once it is granted.
    ABILITY = "an ability" + DESCRIBED + WITH_META + RENAMED + RENAMED_VARIABLES {
        /// Another ability. Tags, rules and variables add to that one's, and other fields replace.
        extends: Name(Names::Ability),
        /// Templates that are written into it.
        uses: TEMPLATES,
        /// What it does. It ends when they do.
        steps: Steps,
        /// What it is. Blocking and cancelling match these.
        tags: TAGS,
        /// Tags that its actor owns while it runs.
        holds: TAGS,
        /// The actor must own all of these.
        requires: TAGS,
        /// The actor must own none of these.
        blocked_by: TAGS,
        /// The instigator of the event that activates it must own all of these.
        instigator_requires: TAGS,
        /// The instigator of the event that activates it must own none of these.
        instigator_blocked_by: TAGS,
        /// The target of the event that activates it must own all of these.
        target_requires: TAGS,
        /// The target of the event that activates it must own none of these.
        target_blocked_by: TAGS,
        /// What it is cast at. It becomes its `targets`.
        target: OneOf(&CAST_TARGET),
        /// A condition for starting, or several, each under the tag that is the reason if it fails.
        when: Either(&[CONDITION, Map(&TAG, &CONDITION)]) => ("always"),
        /// Abilities with these tags cannot start while it runs.
        blocks: TAGS,
        /// Abilities with these tags end as it starts.
        cancels: TAGS,
        /// `{"attribute": amount}`, an effect that has only `changes` and `tags`, or a list of those.
        cost: COST,
        /// Seconds, a cooldown's fields, or a list of those.
        cooldown: List(&Either(&[AMOUNT, Fields(&COOLDOWN)])),
        /// What a second activation does while the first runs.
        instancing: OneOf(&INSTANCING.family) => One,
        /// The input that activates it.
        input: Name(Names::Input),
        /// How its input starts and ends it.
        mode: OneOf(&INPUT_MODE.family) => Press,
        /// Seconds for which a refused press keeps trying.
        buffer: PLAIN_SECONDS => 0,
        /// Events and happenings that activate it.
        on: List(&Either(&[TAG, OneOf(&ACTIVATION)])),
        /// Named numbers, which effects can modify, and which its effects and spawns can read.
        values: Map(&TEXT, &NUMBER),
        /// Variables of one activation.
        vars: VARIABLES,
        /// Variables that last as long as the grant, shared by its activations and triggers.
        memory: VARIABLES,
        /// They listen for as long as it is granted, running or not.
        triggers: List(&Fields(&TRIGGER)),
        /// Steps for when it ends, by any path. They can read its variables, and cannot wait.
        on_end: Steps,
        /// The dead can start it, and death does not end it.
        survives_death: FLAG => false,
        /// Online, its player sees it start at once, and not only when the server says so.
        predict: FLAG => true,
        /// Online, who is told that it is running, with its cast bar.
        seen_by: OneOf(&SEEN_BY.family) => Owner,
        /// Its waits and montages take no notice of its actor's time scale.
        real_time: FLAG => false,
    },

    /// How often an ability can be used.
    COOLDOWN = "a cooldown" (
        /// For each charge. Charges come back one at a time.
        seconds: AMOUNT => required,
    ) {
        /// How many uses can be stored.
        charges: AT_LEAST_ONE => 1,
        /// When a use spends its charge.
        starts: OneOf(&STARTS_AT_END.family) => AtCommit,
        /// Abilities that name the same group share the cooldown.
        group: TEXT => ("the ability's name"),
    },

    /// An ability that an actor or an effect gives.
    GRANT = "a granted ability" (
        /// The ability.
        ability: Name(Names::Ability) => required,
    ) {
        /// The level that it is granted at.
        level: NUMBER => ("the giver's"),
        /// The input that activates it.
        input: Name(Names::Input) => ("the ability's"),
        /// What becomes of it when the effect that gave it goes.
        on_remove: OneOf(&REVOCATION.family) => Cancel,
    },

    /// Steps that answer something that happens to the actor.
    TRIGGER = "a trigger" + INTERNAL_COOLDOWN (
        /// An event's tag, or a happening.
        on: Either(&[TAG, OneOf(&HAPPENING)]) => required,
        /// They may wait, and each firing is a separate run.
        steps: Steps => required,
    ) {
        /// A condition for firing.
        when: CONDITION => ("always"),
    },

    /// What triggers and interceptors share.
    INTERNAL_COOLDOWN = "an internal cooldown" {
        /// Seconds for which it rests after it has fired.
        cooldown: AMOUNT,
        /// Keeps that rest on the actor under this name, for all that name it to share.
        cooldown_group: TEXT,
    },
}

family! {
    HAPPENING = "happening", "an event's tag, or a happening such as `TagAdded(\"A.B\")`";

    /// A gameplay event, which may also be written as its tag alone.
    Event(
        /// It also hears the tags beneath this one.
        tag: TAG => required,
    ),
    /// The actor has gained a tag that it had no count of.
    TagAdded(
        /// The tag.
        tag: TAG => required,
    ),
    /// The actor has lost its last count of a tag.
    TagRemoved(
        /// The tag.
        tag: TAG => required,
    ),
    /// An attribute's current value has changed, by `event.magnitude`.
    AttributeChanged(
        /// The attribute.
        attribute: Name(Names::Attribute) => required,
    ),
    /// An effect has been applied to the actor.
    EffectApplied(
        /// The effect.
        effect: Name(Names::Effect) => ("any"),
    ),
    /// An effect has been removed from the actor.
    EffectRemoved(
        /// The effect.
        effect: Name(Names::Effect) => ("any"),
    ),
    /// One of the actor's abilities has started.
    Activated(
        /// The ability.
        ability: Name(Names::Ability) => ("any"),
    ),
    /// One of the actor's abilities has ended. `event.magnitude` is 1 if it completed.
    Ended(
        /// The ability.
        ability: Name(Names::Ability) => ("any"),
    ),
    /// One of the actor's abilities has committed.
    Committed(
        /// The ability.
        ability: Name(Names::Ability) => ("any"),
    ),
    /// The actor has paid `event.magnitude` of an attribute, in a commit or a `Pay` step.
    Paid(
        /// The attribute.
        attribute: Name(Names::Attribute) => required,
    ),
    /// An ability has committed with the actor among its targets.
    Targeted(
        /// The ability.
        ability: Name(Names::Ability) => ("any"),
    ),
    /// One of the actor's abilities was cancelled or interrupted, by `event.instigator`.
    Interrupted(
        /// The ability.
        ability: Name(Names::Ability) => ("any"),
    ),
    /// The actor has cancelled or interrupted an ability of `event.target`.
    InterruptedOther(
        /// The ability that was cut short.
        ability: Name(Names::Ability) => ("any"),
    ),
    /// The actor has come down from a leap or a fall, at a speed of `event.magnitude`.
    Landed,
    /// An input has gone down.
    Press(
        /// The input.
        input: Name(Names::Input) => required,
    ),
    /// An input has come up.
    Release(
        /// The input.
        input: Name(Names::Input) => required,
    ),
    /// The player has confirmed.
    Confirm,
    /// The player has cancelled.
    Cancel,
}

family! {
    ACTIVATION = "happening", "an event's tag, or a happening such as `TagAdded(\"A.B\")`";
    includes [HAPPENING];

    /// It starts as it is granted, as a passive does.
    Granted,
    /// It starts when the actor gains a tag, and ends when the tag goes.
    WhileTag(
        /// The tag.
        tag: TAG => required,
    ),
}

choices! {
    INSTANCING: Instancing {
        /// It is refused.
        One => Instancing::One,
        /// It replaces the first.
        Restart => Instancing::Restart,
        /// It runs beside the first.
        PerExecution => Instancing::PerExecution,
    }

    INPUT_MODE: InputMode {
        /// A press starts it.
        Press => InputMode::Press,
        /// It starts whenever it can while the input is down, and ends on release.
        WhileHeld => InputMode::WhileHeld,
        /// A press starts it, and a second press ends it.
        Toggle => InputMode::Toggle,
    }

    STARTS_AT_END: bool {
        /// As the ability commits.
        AtCommit => false,
        /// As the ability ends, if it had committed.
        AtEnd => true,
    }

    REVOCATION: Revocation {
        /// It is revoked, and a running activation is cancelled.
        Cancel => Revocation::Cancel,
        /// It is revoked once a running activation has ended.
        Finish => Revocation::Finish,
        /// The actor keeps it.
        Keep => Revocation::Keep,
    }
}
