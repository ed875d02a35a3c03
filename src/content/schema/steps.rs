//! Steps, and those of them that take no time.

use super::Kind::*;
use super::macros::{choices, family, records};
use super::*;
use crate::content::defs::EffectOrder;
use crate::content::expr::Type;

family! {
    STEP = "step", "a step, such as `Wait(0.5)`";
    includes [CONTROL, ACTION, ABILITY_STEP, TASK];
    extensions [Step: NO_FIELDS, Task: NO_FIELDS];
}

family! {
    ACTION = "step", "";

    /// Damages each actor in turn, and sets `result`.
    Damage + DIRECT_HIT,
    /// Heals each actor in turn, and sets `result`.
    Heal + DIRECT_HIT,
    /// Damages everyone in reach, nearest first.
    Radial + HIT + FILTER (
        /// How far it reaches.
        radius: AMOUNT => required,
        /// Its center.
        at: TARGETS => "self",
    ) {
        /// The damage is full out to here.
        inner: AMOUNT => ("0 if there is a `minimum` or a `falloff`, or else `radius`"),
        /// The damage at the edge.
        minimum: AMOUNT => 0,
        /// The exponent of the fall from `inner` to `radius`.
        falloff: AMOUNT => 1,
        /// Bodies shield those behind them, as walls do.
        bodies_shield: FLAG => false,
    },
    /// Applies an effect from `source`.
    Apply(
        /// The effect.
        effect: Name(Names::Effect) => required,
        /// To whom.
        to: TARGETS => "targets",
        /// Values for its `params` and `vars`.
        with: ARGUMENTS,
    ) {
        /// Its level.
        level: NUMBER => ("this run's"),
        /// How many stacks it adds.
        stacks: AT_LEAST_ONE => ("1"),
        /// Seconds, in place of its own duration.
        duration: INTERVAL => ("the effect's"),
        /// Tags that it has on top of its own.
        tags: TAGS,
        /// Who applies it, and is its `source`.
        from: ONE_ACTOR => ("`source`"),
    },
    /// Removes the copies of an effect.
    Remove + EFFECT_CHOICE (
        /// The effect.
        effect: Name(Names::Effect) => required,
        /// From whom.
        from: TARGETS => "targets",
        /// How many stacks to take from each.
        stacks: AT_LEAST_ONE => ("all"),
    ),
    /// Removes the effects that match a tag query.
    RemoveTagged + EFFECT_CHOICE (
        /// The query, which is asked of each effect's tags and grants.
        tags: TagQuery => required,
        /// From whom.
        from: TARGETS => "targets",
        /// How many stacks to take from each.
        stacks: AT_LEAST_ONE => ("all"),
    ),
    /// Removes the effect whose steps these are.
    RemoveSelf(
        /// How many stacks to take.
        stacks: AT_LEAST_ONE => ("all"),
    ) {
        /// Only if `source` applied it.
        only_own: FLAG => false,
    },
    /// Adds seconds to the chosen effects that have an end.
    AdjustDuration + EFFECT_OR_TAGS (
        /// Seconds, which may be negative.
        by: NUMBER => required,
        /// Whose effects.
        on: TARGETS => "self",
    ),
    /// Applies the chosen effects to others, each with its level, stacks, time left and variables.
    CopyEffects + EFFECT_OR_TAGS (
        /// Whose effects.
        from: TARGETS => "targets",
        /// Who gets the copies.
        to: TARGETS => "self",
    ) {
        /// An effect goes once a copy is accepted.
        remove: FLAG => false,
    },
    /// Writes a variable. The first `Set` of a new name declares it, for this run.
    Set(
        /// The variable.
        name: Name(Names::Variable) => required,
        /// Its new value.
        to: AnyExpression => required,
    ),
    /// Adds actors to a variable that is a list.
    Remember(
        /// The variable.
        name: Name(Names::Variable) => required,
        /// Whom to add.
        who: TARGETS => "targets",
    ),
    /// Sets an attribute's base, outside the hit path.
    SetBase(
        /// The attribute.
        attribute: Name(Names::Attribute) => required,
        /// Its new base.
        to: NUMBER => required,
        /// Whose.
        on: TARGETS => "self",
    ),
    /// Writes a blackboard key.
    SetKey(
        /// The key.
        key: Name(Names::Key) => required,
        /// Its new value.
        to: AnyExpression => required,
        /// Whose.
        on: TARGETS => "self",
    ),
    /// Adds seconds to a cooldown's running refill.
    AdjustCooldown + COOLDOWN_OR_TAGS (
        /// Seconds, which may be negative.
        by: NUMBER => required,
        /// Whose.
        on: TARGETS => "self",
    ),
    /// Gives every charge of a cooldown back.
    ResetCooldown + COOLDOWN_OR_TAGS (
        /// Whose.
        on: TARGETS => "self",
    ),
    /// Sends a gameplay event.
    Send(
        /// The event's tag.
        event: TAG => required,
        /// To whom.
        to: TARGETS => "self",
        /// Its number.
        magnitude: NUMBER => ("0"),
    ) {
        /// The target data that it carries.
        targets: TARGETS => "targets",
    },
    /// Puts a granted ability through the gate, and does not wait for it.
    Activate(
        /// The ability.
        ability: ANY_ABILITY => required,
        /// Whose.
        on: TARGETS => "self",
    ) {
        /// The targets that it starts with.
        targets: TARGETS => "targets",
    },
    /// Activates again, free, the ability that this run's `Activated` or `Ended` event is about.
    Echo(
        /// Whose.
        on: TARGETS => "self",
    ) {
        /// The targets that it starts with.
        targets: TARGETS => "event.targets",
    },
    /// Cancels running abilities.
    Cancel(
        /// Those that have one of these tags.
        tags: TAGS => required,
        /// Whose.
        on: TARGETS => "self",
    ),
    /// Spawns an actor, a projectile or a zone, which `source` owns.
    Spawn(
        /// Its definition.
        what: Name(Names::Template) => required,
        /// One is spawned at each entry.
        at: TARGETS => "self",
        /// A point for it to face.
        toward: POINT => ("`target`, or else as `self` faces"),
    ) {
        /// The actor that it homes on, and that its variables read as `target`.
        target: ONE_ACTOR,
        /// Values for its `params` and `vars`.
        with: ARGUMENTS,
        /// It goes when the enclosing scope or run ends.
        held: FLAG => false,
        /// Who owns it, gives it a team and gets the credit.
        owner: ONE_ACTOR => ("`source`"),
        /// Its level.
        level: NUMBER => ("this run's"),
    },
    /// Dismisses, which is not a death.
    Despawn(
        /// Whom.
        who: TARGETS => "self",
    ),
    /// Kills at once, with no hit, even one that `survives_depletion`.
    Kill(
        /// Whom.
        who: TARGETS => "targets",
        /// Who gets the credit.
        killer: ONE_ACTOR => ("`source`"),
    ),
    /// Adds seconds to a lifetime that has an end.
    AdjustLifetime(
        /// Seconds, which may be negative.
        by: NUMBER => required,
        /// Whose.
        who: TARGETS => "self",
    ),
    /// Sets the seconds that are left of a lifetime, even one that had no end.
    SetLifetime(
        /// Seconds from now.
        to: AMOUNT => required,
        /// Whose.
        who: TARGETS => "self",
    ),
    /// Makes an actor, a projectile or a zone go wherever another does.
    Attach(
        /// The carrier.
        to: ONE_ACTOR => required,
        /// The riders.
        who: TARGETS => "self",
        /// From the carrier's center, as `point(ahead, left, up)`.
        offset: POINT => ("its center"),
    ) {
        /// In place of `offset`, the rider stays where it is on the carrier.
        in_place: FLAG => false,
        /// The offset turns with the carrier. Otherwise ahead is +X.
        turns: FLAG => true,
        /// The rider faces as the carrier does.
        faces: FLAG => true,
    },
    /// Sets down what is attached.
    Detach(
        /// The riders.
        who: TARGETS => "self",
    ),
    /// Adds to the number that an actor keeps about another.
    AdjustTally(
        /// The tally.
        tally: Name(Names::Tally) => required,
        /// How much, which may be negative.
        by: NUMBER => required,
        /// Whom it is about.
        about: TARGETS => "targets",
        /// Who keeps it.
        on: TARGETS => "self",
    ),
    /// Sets the number that an actor keeps about another.
    SetTally(
        /// The tally.
        tally: Name(Names::Tally) => required,
        /// The number. With 0, the other is forgotten.
        to: NUMBER => required,
        /// Whom it is about.
        about: TARGETS => "targets",
        /// Who keeps it.
        on: TARGETS => "self",
    ),
    /// Tells the game to show something.
    Cue(
        /// The cue's tag.
        tag: TAG => required,
        /// Where, or on whom.
        at: TARGETS => "self",
    ) {
        /// Its number.
        magnitude: NUMBER => ("0"),
        /// Seconds for which it is shown.
        lasts: PLAIN_SECONDS => ("it is shown once"),
    },
    /// Moves at once.
    Teleport(
        /// Where to.
        to: POINT => required,
        /// Whom.
        who: TARGETS => "self",
    ),
    /// Turns at once.
    Face(
        /// The point to face.
        toward: POINT => required,
        /// Whom.
        who: TARGETS => "self",
    ),
    /// Sends a projectile another way, at the speed that it has.
    Redirect(
        /// A point, or an actor to home on.
        toward: TARGETS => ("back the way it came"),
        /// The projectiles.
        who: TARGETS => "self",
    ) {
        /// A new owner, who gives it their team and gets the credit.
        owner: ONE_ACTOR,
        /// It may hit again those whom it has hit.
        hits_again: FLAG => false,
    },
    /// Makes a noise for those who can hear.
    Noise(
        /// Multiplies the range at which it is heard.
        loudness: AMOUNT => 1,
        /// Where.
        at: TARGETS => "self",
    ),
    /// Sets `targets` from a target actor. A miss leaves them empty.
    Target(
        /// The target actor.
        with: OneOf(&TARGET_ACTOR) => required,
    ),
    /// Sets `targets` from an environment query.
    Query(
        /// The query.
        query: Name(Names::Query) => required,
    ),
    /// Confirms this run's own `Aim`.
    Confirm,
    /// Goes to a montage's section now.
    JumpTo + SECTION_CHANGE,
    /// Goes to a montage's section when this one ends.
    NextSection + SECTION_CHANGE,
}

records! {
    /// For a game's own extension that has only its parameters.
    NO_FIELDS = "nothing",

    /// What `Damage` and `Heal` share.
    DIRECT_HIT = "a direct hit" + HIT (
        /// Whom it hits.
        to: TARGETS => "targets",
    ) {
        /// The attacker, who gets the credit.
        from: ONE_ACTOR => ("`source`"),
    },

    /// Chooses among the effects that a step has found on one actor.
    EFFECT_CHOICE = "a choice of effects" {
        /// Only those that `source` applied.
        only_own: FLAG => false,
        /// Which come first, for `limit`.
        order: OneOf(&EFFECT_ORDER.family) => Oldest,
        /// How many to keep. A stack counts as one.
        limit: AMOUNT,
    },

    /// Finds effects by name or by tags.
    EFFECT_OR_TAGS = "some effects" + EFFECT_CHOICE (
        /// The effect. It is required unless there are `tags`.
        effect: Name(Names::Effect),
    ) {
        /// A tag query, in place of `effect`.
        tags: TagQuery,
    },

    /// Finds cooldowns by name or by their abilities' tags.
    COOLDOWN_OR_TAGS = "some cooldowns" (
        /// An ability, or a group's name. It is required unless there are `tags`.
        cooldown: Either(&[Name(Names::Cooldown), Expression(Type::Ability)]),
    ) {
        /// In place of `cooldown`, every ability with one of these tags.
        tags: TAGS,
    },

    /// What `JumpTo` and `NextSection` share.
    SECTION_CHANGE = "a change of section" (
        /// The section.
        section: Name(Names::Section) => required,
        /// The montage.
        montage: Name(Names::Montage) => ("the one whose handler this is"),
    ),
}

choices! {
    EFFECT_ORDER: EffectOrder {
        /// The first applied.
        Oldest => EffectOrder::Oldest,
        /// The last applied.
        Newest => EffectOrder::Newest,
        /// Those with the least time left.
        Shortest => EffectOrder::Shortest,
        /// Those with the most time left.
        Longest => EffectOrder::Longest,
        /// Shuffled.
        Random => EffectOrder::Random,
    }
}
