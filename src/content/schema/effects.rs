//! Effects, with their modifiers, stacking and interceptors.

use super::Kind::*;
use super::macros::{choices, family, records};
use super::*;
use crate::base::events::Stage;
use crate::base::limits;
use crate::content::defs::{Intercepted, Operation, Pace, Restack, Resume};

pub(crate) const RATE_BOUNDS: Bounds = Bounds::between(0.0, limits::TIME_SCALE as f64);
const RATE: Kind = Number(RATE_BOUNDS);

records! {
    /// A change to an actor. It is instant unless it has a `duration`.
    EFFECT = "an effect" + OWN_VARIABLES + LASTING + DESCRIBED + WITH_META + RENAMED + RENAMED_VARIABLES {
        /// Another effect. Tags, rules and variables add to that one's, and other fields replace.
        extends: Name(Names::Effect),
        /// Templates that are written into it.
        uses: TEMPLATES,
        /// Seconds, or `Infinite`.
        duration: Either(&[INTERVAL, OneOf(&ENDLESS)]) => ("instant"),
        /// What it is. Immunity and removal match these and its `grants`.
        tags: TAGS,
        /// A condition, asked once as it is applied.
        requires: CONDITION => ("always"),
        /// The chance that it is applied, from 0 to 1.
        chance: Probability => ("1"),
        /// Modifiers that move the base, in order. Interceptors do not see them.
        changes: List(&OneOf(&CHANGE.family)),
        /// Hits by the source: an amount, a hit's fields, or a list of those.
        damage: List(&Either(&[AMOUNT, Fields(&HIT)])),
        /// Healing by the source, written as `damage` is.
        heal: List(&Either(&[AMOUNT, Fields(&HIT)])),
        /// Cues to execute, with the change that was made as their magnitude.
        cue: TAGS,
        /// Other effects that match are removed once it has been applied.
        removes: TagQuery,
        /// Effects to apply after it.
        then: EFFECTS,
        /// Steps for each application or new stack. A lasting effect's may wait, and end with it.
        on_apply: Steps,
        /// It stays on the dead, and can be applied to them.
        survives_death: FLAG => false,
        /// Online, who is told that an actor has it.
        seen_by: OneOf(&SEEN_BY.family) => Owner,
        /// With a `period`, it also ticks as it is applied.
        tick_at_once: FLAG => false,
        /// What the end of inhibition does to the `period`.
        on_resume: OneOf(&RESUME.family) => KeepPhase,
    },

    /// The fields that are a mistake in an effect with no `duration`.
    LASTING = "a lasting effect" {
        /// Seconds between ticks, each of which does its `changes`, `damage`, `heal` and `cue`.
        period: INTERVAL,
        /// How fast the period runs. It is live, and the tick under way keeps its progress.
        period_rate: RATE => ("1"),
        /// How fast its own time runs out. It is live.
        duration_rate: RATE => ("1"),
        /// How fast its actor's time runs meanwhile. It is live, and those of several effects multiply.
        time_scale: Either(&[RATE, Fields(&TIME_SCALE)]),
        /// Its duration, period and steps take no notice of its actor's time scale.
        real_time: FLAG => ("`true` if it has a `time_scale`"),
        /// Lasting modifiers. Their amounts are live, unless wrapped in `snapshot`.
        modifiers: List(&OneOf(&MODIFIER.family)),
        /// Modifiers of the named values, costs and cooldowns of its actor's abilities.
        ability_modifiers: List(&OneOf(&ABILITY_MODIFIER.family)),
        /// Tags that its actor owns meanwhile.
        grants: TAGS,
        /// Abilities that its actor has meanwhile.
        abilities: List(&Either(&[Name(Names::Ability), Fields(&GRANT)])),
        /// Cues that are added with it and removed with it.
        looping_cue: TAGS,
        /// New effects that match are refused.
        immune_to: TagQuery,
        /// Its actor is on its source's team meanwhile.
        charms: FLAG => false,
        /// While this fails the effect gives and does nothing, and its time runs on.
        ongoing: CONDITION => ("always"),
        /// It is removed as soon as this holds.
        remove_when: CONDITION => ("never"),
        /// How applications join. Without it, each is a separate effect.
        stacking: Fields(&STACKING),
        /// Steps that answer what happens to its actor.
        triggers: List(&Fields(&TRIGGER)),
        /// Rules that change hits and effects on their way to or from its actor.
        interceptors: List(&Fields(&INTERCEPTOR)),
        /// Steps for each period.
        on_period: Steps,
        /// Steps for when its time runs out. They cannot wait.
        on_expire: Steps,
        /// Steps for when it goes, for any reason. They cannot wait.
        on_remove: Steps,
    },

    /// The variables of an effect or a spawn.
    OWN_VARIABLES = "variables" {
        /// Values that whoever makes it must give: names of numbers, or a map from name to type.
        params: Either(&[List(&TEXT), Map(&TEXT, &OneOf(&VALUE_TYPE.family))]),
        /// Variables, worked out as it is made. Whoever makes it may give other values.
        vars: VARIABLES,
    },

    /// How fast some of an actor's time runs.
    TIME_SCALE = "a time scale" (
        /// The factor. At 0, time stands still.
        rate: RATE => required,
        /// What follows it.
        of: List(&OneOf(&PACE.family)) => ("all"),
    ),

    /// How applications of one effect join.
    STACKING = "stacking" {
        /// Whose applications share a stack.
        by: OneOf(&STACKS_BY_SOURCE.family) => Target,
        /// The most stacks that there can be, worked out for each application.
        limit: Number(Bounds::between(1.0, u32::MAX as f64)),
        /// What a new stack does to the time left.
        duration: OneOf(&RESTACK.family) => Refresh,
        /// Expiry takes one stack and starts the duration again.
        expires_one_at_a_time: FLAG => false,
        /// A new stack restarts the period.
        resets_period: FLAG => false,
        /// A new stack that restarts the period also ticks, if the effect ticks at once.
        tick_on_reset: FLAG => true,
        /// Effects to apply when an application goes over the limit.
        overflow_applies: EFFECTS,
        /// An application to a full stack is refused, so it refreshes nothing.
        overflow_denies: FLAG => false,
        /// Going over the limit removes the stack.
        overflow_clears: FLAG => false,
    },

    /// Damage or healing.
    HIT = "a hit" (
        /// How much, before any interceptor. It is required unless there are `parts`.
        amount: AMOUNT,
    ) {
        /// In place of `amount`, how much of each kind. Each part has the `tags` too.
        parts: Map(&TAG, &AMOUNT),
        /// What kind of hit it is, for interceptors and triggers.
        tags: TAGS,
        /// Effects that are applied if it lands.
        effects: EFFECTS,
        /// The attribute that it moves.
        attribute: Name(Names::Attribute) => ("the vital one"),
    },

    /// What every modifier has.
    OPERANDS = "a modifier" (
        /// The attribute to modify.
        attribute: Name(Names::Attribute) => required,
        /// By how much.
        amount: NUMBER => required,
    ),

    /// What a lasting modifier has too.
    GROUPED = "a lasting modifier" + OPERANDS (
        /// Of the modifiers that name one group, only the furthest from no change counts.
        group: TEXT,
    ),

    /// What every modifier of abilities has.
    ABILITY_OPERANDS = "an ability modifier" (
        /// A named value, `Cost` or `Cooldown`.
        what: Either(&[Name(Names::Variable), OneOf(&ABILITY_NUMBER)]) => required,
        /// By how much.
        amount: NUMBER => required,
        /// The abilities whose tags match.
        abilities: TagQuery => ("all"),
        /// Of the modifiers that name one group, only the furthest from no change counts.
        group: TEXT,
    ),

    /// Changes a hit or an effect that is on its way to or from the actor.
    INTERCEPTOR = "an interceptor" + INTERNAL_COOLDOWN {
        /// What it sees.
        on: OneOf(&INTERCEPTED.family) => DamageTaken,
        /// When it runs within the hit.
        stage: OneOf(&STAGE.family) => ("`Mitigate` for what is taken, or else `Amplify`"),
        /// Lowest first within the stage.
        order: NUMBER => ("0"),
        /// Whose hits it sees.
        attribute: Name(Names::Attribute) => ("the vital one"),
        /// A condition. `hit.amount` is the amount so far.
        when: CONDITION => ("always"),
        /// The parts of a hit that it sees, by their tags. A plain hit is one part.
        parts: TagQuery => ("all"),
        /// It skips whatever has one of these tags.
        bypassed_by: TAGS,
        /// Applied in order, inside the hit.
        rules: List(&OneOf(&RULE)),
        /// Steps, queued for after the hit.
        then: Steps,
    },
}

family! {
    ENDLESS = "duration", "seconds, an expression in quotes or `Infinite`";

    /// It lasts until it is removed.
    Infinite,
}

family! {
    ABILITY_NUMBER = "number of an ability", "a value's name in quotes, `Cost` or `Cooldown`";

    /// What its commit pays.
    Cost(
        /// Only what it pays of this.
        attribute: Name(Names::Attribute) => ("each"),
    ),
    /// The seconds of each of its cooldowns.
    Cooldown,
}

family! {
    RULE = "rule", "a rule, such as `Scale(0.5)`";

    /// Replaces the amount.
    Amount(
        /// The new amount.
        to: AMOUNT => required,
    ),
    /// Replaces a timed effect's duration.
    Duration(
        /// The new seconds.
        to: AMOUNT => required,
    ),
    /// Multiplies the amount, or a timed effect's duration.
    Scale(
        /// The factor.
        by: AMOUNT => required,
    ),
    /// Takes as much as it can out of a variable or an attribute.
    Absorb(
        /// One of the effect's variables, or an attribute of its actor.
        name: Either(&[Name(Names::Variable), Name(Names::Attribute)]) => required,
        /// How much of the amount each point spent stops.
        ratio: AMOUNT => 1,
    ),
    /// Adds a tag, for later interceptors and triggers.
    Tag(
        /// The tag.
        tag: TAG => required,
    ),
    /// Takes a tag, and those below it, off a hit.
    Untag(
        /// The tag.
        tag: TAG => required,
    ),
    /// Turns a share of one kind of damage or healing into another.
    Convert(
        /// The kind that gives.
        from: TAG => required,
        /// The kind that gains.
        to: TAG => required,
        /// How much of it, from 0 to 1.
        share: AMOUNT => 1,
    ) {
        /// The first kind loses nothing, so the share is extra, and may be above 1.
        keep: FLAG => false,
    },
    /// Adds a part to a hit.
    AddPart(
        /// How much.
        amount: AMOUNT => required,
        /// All of its tags.
        tags: TAGS => required,
    ),
    /// Stops it, with any effects that ride on it.
    Cancel,
    /// Sends a cast at others.
    Retarget(
        /// Its new targets.
        to: TARGETS => required,
    ),
    /// Stops a cast, and has another actor cast a free copy of it.
    TakeOver(
        /// The copy's targets.
        targets: TARGETS => "event.instigator",
        /// Who casts it, and gets the credit.
        by: ONE_ACTOR => "self",
    ),
    /// Writes one of the effect's variables.
    Set(
        /// The variable.
        name: Name(Names::Variable) => required,
        /// Its new value.
        to: AnyExpression => required,
    ),
    /// Applies an effect to this effect's actor straight after the hit.
    Apply(
        /// The effect.
        effect: Name(Names::Effect) => required,
        /// Values for its `params` and `vars`.
        with: ARGUMENTS,
    ),
    /// Spends one of this effect's stacks, and with the last, the effect.
    UseUp,
}

choices! {
    MODIFIER: Operation = "modifier", "a modifier, such as `Add(\"armor\", 5)`" {
        /// Adds to the base, before anything multiplies it.
        Add + GROUPED => Operation::Add,
        /// Adds a percentage: -30 takes off three tenths. Percentages add up.
        Percent + GROUPED => Operation::Percent,
        /// Multiplies. Factors compound.
        Multiply + GROUPED => Operation::Multiply,
        /// Adds after everything has multiplied.
        FinalAdd + GROUPED => Operation::FinalAdd,
        /// Replaces the value. The newest wins.
        Override + GROUPED => Operation::Override,
    }

    ABILITY_MODIFIER: Operation = "ability modifier", "a modifier, such as `Percent(Cost, -20)`" {
        /// Adds to the number, before anything multiplies it.
        Add + ABILITY_OPERANDS => Operation::Add,
        /// Adds a percentage: -30 takes off three tenths. Percentages add up.
        Percent + ABILITY_OPERANDS => Operation::Percent,
        /// Multiplies. Factors compound.
        Multiply + ABILITY_OPERANDS => Operation::Multiply,
        /// Adds after everything has multiplied.
        FinalAdd + ABILITY_OPERANDS => Operation::FinalAdd,
        /// Replaces the number. The newest wins.
        Override + ABILITY_OPERANDS => Operation::Override,
    }

    CHANGE: Operation = "modifier", "a modifier, such as `Add(\"armor\", 5)`" {
        /// Adds to the base.
        Add + OPERANDS => Operation::Add,
        /// Adds a percentage of the base: -30 takes off three tenths.
        Percent + OPERANDS => Operation::Percent,
        /// Multiplies the base.
        Multiply + OPERANDS => Operation::Multiply,
        /// Adds to the base, as `Add` does.
        FinalAdd + OPERANDS => Operation::FinalAdd,
        /// Replaces the base.
        Override + OPERANDS => Operation::Override,
    }

    PACE: Pace {
        /// The montage that it plays.
        Montages => Pace::Montages,
        /// The `Wait` steps and timed scopes that run on it.
        Waits => Pace::Waits,
        /// Its dashes, walks, steering and turns.
        Moves => Pace::Moves,
        /// The periods of the effects on it.
        Periods => Pace::Periods,
        /// The durations of the effects on it.
        Durations => Pace::Durations,
        /// Its cooldowns.
        Cooldowns => Pace::Cooldowns,
    }

    RESUME: Resume {
        /// Ticks fall where they would have.
        KeepPhase => Resume::KeepPhase,
        /// The period starts again.
        Reset => Resume::Reset,
        /// It ticks at once, and the period starts again.
        TickAndReset => Resume::TickAndReset,
    }

    STACKS_BY_SOURCE: bool {
        /// One stack for all sources.
        Target => false,
        /// One stack for each source.
        Source => true,
    }

    RESTACK: Restack {
        /// The duration starts again.
        Refresh => Restack::Refresh,
        /// The time left stays.
        Keep => Restack::Keep,
        /// The duration is added to the time left.
        Extend => Restack::Extend,
        /// The duration starts again, unless more than that is left.
        KeepLonger => Restack::KeepLonger,
    }

    // The flag says that the interceptor's actor is the one who does it.
    INTERCEPTED: (Intercepted, bool) {
        /// Damage to its actor.
        DamageTaken => (Intercepted::Damage, false),
        /// Damage by its actor.
        DamageDealt => (Intercepted::Damage, true),
        /// Healing of its actor.
        HealingTaken => (Intercepted::Heal, false),
        /// Healing by its actor.
        HealingGiven => (Intercepted::Heal, true),
        /// Effects applied to its actor.
        EffectTaken => (Intercepted::Effect, false),
        /// Effects applied by its actor.
        EffectGiven => (Intercepted::Effect, true),
        /// Abilities that commit with its actor among their targets.
        CastTaken => (Intercepted::Cast, false),
        /// Abilities that its actor commits.
        CastMade => (Intercepted::Cast, true),
    }

    STAGE: Stage {
        /// First, for dodges and parries.
        Avoid => Stage::Avoid,
        /// Second, for crits and bonuses.
        Amplify => Stage::Amplify,
        /// Third, for armor and resistances.
        Mitigate => Stage::Mitigate,
        /// Fourth, for shields.
        Absorb => Stage::Absorb,
        /// Last, and only for damage that would empty the attribute.
        Lethal => Stage::Lethal,
    }
}
