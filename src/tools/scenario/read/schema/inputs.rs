//! What a timeline can do.

use super::{CAST_MEMBER, FACING, GIVEN, MEMBER, MOMENT, PLACE, POSITION, VALUES};
use crate::content::schema::Kind::*;
use crate::content::schema::macros::{family, records};
use crate::content::schema::{EFFECTS, Names, PLAIN_DISTANCE, PLAIN_NUMBER, TAG, TAGS, TEXT};

family! {
    INPUT = "input", "an input, or expected values as in `{\"hero.health\": 80}`";

    /// Puts a button down.
    Press + BUTTON,
    /// Lets a button up.
    Release + BUTTON,
    /// Presses a button and releases it.
    Tap + BUTTON,
    /// Aims.
    Aim + WHO (
        /// A point or a member.
        at: PLACE => ("ahead"),
    ),
    /// Aims in a direction, as a stick does, wherever it then goes.
    AimAlong + WHO (
        /// Which way. `(0, 0)` aims ahead.
        direction: POSITION => required,
    ),
    /// Confirms the target actor that is aiming.
    Confirm + WHO,
    /// Cancels the target actor that is aiming.
    Cancel + WHO,
    /// Walks one way until told otherwise.
    Steer + WHO (
        /// Which way. `(0, 0)` stops.
        direction: POSITION => required,
    ),
    /// Walks a path.
    MoveTo + WHO (
        /// A point or a member.
        to: PLACE => ("it stops"),
        /// How near is near enough.
        within: PLAIN_DISTANCE => 0,
    ),
    /// Places at once.
    Teleport + WHO (
        /// A point or a member.
        to: PLACE => required,
    ),
    /// Turns at once.
    Face + WHO (
        /// Degrees counter-clockwise from +X, a direction, or a member to look at.
        facing: FACING => required,
    ),
    /// Takes an ability through the gate.
    Activate + WHOSE_ABILITY (
        /// The ability's target.
        target: MEMBER,
    ),
    /// Cancels the activations of an ability.
    CancelAbility + WHOSE_ABILITY,
    /// Cancels the activations of the abilities that have a tag.
    CancelTagged + WHOSE_TAG,
    /// Applies an effect.
    Apply + WHO (
        /// The effect.
        effect: Name(Names::Effect) => required,
        /// Who applies it.
        source: MEMBER,
        /// Its level.
        level: PLAIN_NUMBER,
        /// How many stacks it adds.
        stacks: Whole(1, u32::MAX) => 1,
        /// Seconds, in place of its own duration.
        duration: MOMENT => ("the effect's"),
        /// Values for its `params`.
        values: VALUES,
        /// Tags that it has on top of its own.
        tags: TAGS,
    ),
    /// Removes every copy of an effect, or some stacks of each.
    Remove + WHO (
        /// The effect.
        effect: Name(Names::Effect) => required,
        /// How many stacks to take from each.
        stacks: Whole(1, u32::MAX) => ("all"),
    ),
    /// Deals damage.
    Damage + SCRIPTED_HIT,
    /// Heals.
    Heal + SCRIPTED_HIT,
    /// Sends a gameplay event.
    Send + WHO (
        /// The event's tag.
        event: TAG => required,
        /// Its number.
        magnitude: PLAIN_NUMBER => 0,
        /// Who did it.
        instigator: MEMBER,
        /// To whom.
        target: MEMBER,
    ),
    /// Adds one count of a tag.
    AddTag + WHOSE_TAG,
    /// Takes back one count of a tag.
    RemoveTag + WHOSE_TAG,
    /// Sets an attribute's base.
    SetBase + WHO (
        /// The attribute.
        attribute: Name(Names::Attribute) => required,
        /// Its new base.
        value: PLAIN_NUMBER => required,
    ),
    /// Writes a blackboard key.
    SetKey + WHO (
        /// The key.
        key: Name(Names::Key) => required,
        /// Its new value.
        value: GIVEN => ("it is unset"),
    ),
    /// Sets an actor's level.
    SetLevel + WHO (
        /// The level.
        level: PLAIN_NUMBER => required,
    ),
    /// Sets an actor's team.
    SetTeam + WHO (
        /// The team.
        team: Name(Names::Team),
    ),
    /// Gives an ability.
    Grant + WHOSE_ABILITY (
        /// The level that it is granted at.
        level: PLAIN_NUMBER => ("the actor's"),
        /// The input that activates it.
        input: Name(Names::Input) => ("the ability's"),
    ),
    /// Takes the oldest grant of an ability.
    Revoke + WHOSE_ABILITY,
    /// Adds to the cast.
    Spawn(
        /// What the scenario calls it.
        name: TEXT => required,
        /// Who it is.
        member: Fields(&CAST_MEMBER),
    ),
    /// Despawns as a game does, with `World::despawn`.
    Despawn + WHO,
    /// Takes one step. Whatever was due meanwhile follows it.
    Step(
        /// Seconds.
        length: MOMENT => required,
    ),
    /// Remembers the fight.
    Snapshot,
    /// Goes back to the last `Snapshot`. The timeline carries on.
    Restore,
}

records! {
    /// Whom an input is for.
    WHO = "an input" (
        /// A member of the cast.
        who: MEMBER => required,
    ),

    /// One of a member's buttons.
    BUTTON = "a button" + WHO (
        /// The input.
        input: Name(Names::Input) => required,
    ),

    /// One of a member's abilities.
    WHOSE_ABILITY = "an ability" + WHO (
        /// The ability.
        ability: Name(Names::Ability) => required,
    ),

    /// A member and a tag.
    WHOSE_TAG = "a tag" + WHO (
        /// The tag.
        tag: TAG => required,
    ),

    /// What `Damage` and `Heal` share.
    SCRIPTED_HIT = "a hit" + WHO (
        /// How much, before any interceptor.
        amount: PLAIN_NUMBER => required,
        /// Who gets the credit.
        attacker: MEMBER,
        /// What kind of hit it is.
        tags: TAGS,
        /// Effects that are applied if it lands.
        effects: EFFECTS,
        /// The attribute that it moves.
        attribute: Name(Names::Attribute) => ("the vital one"),
    ),
}
