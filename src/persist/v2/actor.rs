//! An exported actor: names in place of handles, and seconds from now in place of moments.

use std::collections::BTreeMap;

use super::{Attribute, Binding, EffectShape, Handle, Kit, Modifier, Name, Variable};

pub type Seconds = f64;

/// Where a value names an object, 0 is the actor itself, and `n` is the nth of its `others`.
pub type Reference = u64;

records! {
    /// The payload of an exported actor. A `(cooldown)` variable holds the seconds that are left.
    struct Actor {
        /// The hash of the content that it was exported under.
        content: u64,
        template: Name,
        kit: Kit,
        is_dead: bool,
        level: f64,
        team: Option<Name>,
        owner: Option<Reference>,
        age: Seconds,
        /// Of its lifetime or its corpse.
        left: Option<Seconds>,
        /// Those that it does not list start afresh.
        attributes: BTreeMap<Name, Attribute>,
        added_tags: Vec<Name>,
        owned_tags: Vec<Name>,
        variables: Vec<Variable>,
        blackboard: Vec<Variable>,
        cooldowns: Vec<ActorCooldown>,
        /// Oldest first, as `abilities` are.
        effects: Vec<ActorEffect>,
        abilities: Vec<ActorAbility>,
        /// The abilities that were running. Those that start by themselves start again.
        running: Vec<Name>,
        others: Vec<Other>,
        /// By tally, the number that it keeps about itself.
        tallies: BTreeMap<Name, f64>,
        left_behind: LeftBehind,
    }

    /// Its ties to those who stayed in its fight. They are stored only so that an import can list them.
    struct LeftBehind {
        /// Whether something was carrying it.
        attachment: bool,
        /// Those in which it kept a number about anybody else.
        tallies: Vec<Name>,
    }

    /// Another actor that it refers to, frozen as it was at the export.
    struct Other {
        template: Name,
        level: f64,
        team: Option<Name>,
        attributes: BTreeMap<Name, Attribute>,
        blackboard: Vec<Variable>,
    }

    struct ActorCooldown {
        name: Name,
        missing: u32,
        /// Until the next charge comes back.
        left: Seconds,
        length: Seconds,
    }

    struct ActorEffect {
        name: Name,
        /// In the fight that it left.
        handle: Option<Handle>,
        shape: EffectShape,
        is_inhibited: bool,
        stacks: u32,
        level: f64,
        source: Option<Reference>,
        from_ability: Option<Name>,
        from_effect: Option<Name>,
        age: Seconds,
        duration: Option<Seconds>,
        left: Option<Seconds>,
        period: Option<Seconds>,
        until_period: Option<Seconds>,
        has_parting_stack: bool,
        modifiers: Vec<Modifier>,
        variables: Vec<Variable>,
        extra_tags: Vec<Name>,
    }

    struct ActorAbility {
        name: Name,
        /// In the fight that it left.
        handle: Option<Handle>,
        level: f64,
        input: Binding,
        /// The place among `effects` of the one that gave it, and its place among that one's `abilities`.
        given_by: Option<(u32, u16)>,
        memory: Vec<Variable>,
    }
}
