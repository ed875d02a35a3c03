//! Behavior trees and senses.

use super::Kind::*;
use super::macros::{choices, family, records};
use super::*;
use crate::content::defs::Aborts;

family! {
    TREE_NODE = "node", "a tree's node, such as `Wait(1)`, or a list of them";
    includes [COMPOSITE, DECORATOR, TREE_TASK];
    extensions [TreeTask: NODE, Decorator: CUSTOM_DECORATOR];
}

family! {
    COMPOSITE = "node", "";

    /// Tries each branch in turn, and succeeds with the first that succeeds.
    Select + NODE (
        /// Earlier ones have priority.
        branches: List(&Branch),
    ),
    /// Runs each node in turn, and fails with the first that fails. A list is one of these.
    Sequence + NODE (
        /// The nodes.
        steps: List(&Branch),
    ),
    /// Draws a branch by weight, and draws again if it fails at once.
    Random + NODE (
        /// Each is a node, or `(weight, node)`.
        branches: List(&Either(&[Branch, Fields(&WEIGHTED_BRANCH)])),
    ),
    /// Runs one branch over and over beside another, and ends as that one does.
    Parallel + NODE (
        /// The branch that decides the result.
        main: Branch => required,
        /// The branch that repeats, and is aborted at the end.
        background: Branch => required,
    ),
}

family! {
    DECORATOR = "node", "";

    /// Fails unless a condition holds.
    If + DECORATION + ABORTING (
        /// The condition.
        when: CONDITION => required,
        /// Its branch. With none it is a plain test.
        then: Branch,
    ) {
        /// A value whose change counts as a change of the condition, for `abort`.
        watch: AnyExpression,
    },
    /// Fails unless it wins a roll.
    Chance + DECORATION (
        /// The chance, from 0 to 1.
        of: Probability => required,
        /// Its branch. With none it is a plain test.
        then: Branch,
    ),
    /// Fails for a time after its branch was last left.
    Cooldown + DECORATION + ABORTING (
        /// How long.
        seconds: AMOUNT => required,
        /// Its branch. With none it is a plain test.
        then: Branch,
    ),
    /// Fails if it has been entered since the tree started.
    Once + DECORATION (
        /// Its branch. With none it is a plain test.
        then: Branch,
    ),
    /// Runs its branch again until that fails.
    Loop + DECORATION (
        /// Its branch.
        steps: Branch => required,
    ),
    /// Runs its branch a number of times, or until that fails.
    Repeat + DECORATION (
        /// How many times.
        times: AMOUNT => required,
        /// Its branch.
        steps: Branch => required,
    ),
    /// Aborts its branch and fails when the time is up.
    TimeLimit + DECORATION (
        /// How long.
        seconds: AMOUNT => required,
        /// Its branch.
        steps: Branch => required,
    ),
    /// Swaps its branch's success and failure.
    Invert + DECORATION (
        /// Its branch.
        steps: Branch => required,
    ),
    /// Succeeds however its branch ends.
    ForceSuccess + DECORATION (
        /// Its branch.
        steps: Branch => required,
    ),
    /// Holds an input down while its branch runs.
    Hold + DECORATION (
        /// The input.
        input: Name(Names::Input) => required,
        /// Its branch.
        steps: Branch => required,
    ),
    /// Steers, as with a stick, while its branch runs.
    Steer + DECORATION (
        /// Which way.
        direction: POINT => required,
        /// Its branch.
        steps: Branch => required,
    ),
    /// Runs another tree here, on the same blackboard.
    Subtree + DECORATION (
        /// The tree.
        tree: Name(Names::Tree) => required,
    ),
}

family! {
    TREE_TASK = "node", "";

    /// Waits for a time.
    Wait + NODE (
        /// How long.
        seconds: AMOUNT => required,
    ),
    /// Waits until it is aborted.
    Forever + NODE,
    /// Waits for a condition.
    Until + NODE (
        /// The condition, which is live.
        when: CONDITION => required,
    ),
    /// Puts an ability through the gate. It fails if that is refused or cut short.
    Activate + NODE (
        /// The ability.
        ability: Name(Names::Ability) => required,
        /// The ability's `targets`.
        target: TARGETS,
    ) {
        /// Whether it waits for the ability's end.
        wait: FLAG => true,
    },
    /// Presses an input and lets it go.
    Press + NODE (
        /// The input.
        input: Name(Names::Input) => required,
    ),
    /// Aims at a point, or keeps aiming at an actor.
    Aim + NODE (
        /// A point or an actor.
        at: TARGETS => ("ahead"),
    ),
    /// Confirms an ability that is aiming.
    Confirm + NODE,
    /// Cancels an ability that is aiming.
    Cancel + NODE,
    /// Walks a path to a point, or after an actor. It fails if there is no way there.
    MoveTo + NODE (
        /// A point or an actor.
        goal: TARGETS => required,
        /// How near is near enough.
        within: AMOUNT => ("0"),
    ) {
        /// How fast it walks.
        speed: AMOUNT => ("the actor's"),
    },
    /// Turns at the actor's `turn_rate`.
    Turn + NODE (
        /// A point or an actor.
        toward: TARGETS => required,
    ),
    /// Writes a key.
    SetKey + NODE + KEY_VALUE,
    /// Unsets a key.
    ClearKey + NODE (
        /// The key.
        key: Name(Names::Key) => required,
    ),
    /// Runs a query and writes the result. If nothing is found it clears the key and fails.
    Query + NODE + KEY_QUERY,
    /// Succeeds at once.
    Succeed + NODE,
    /// Fails at once.
    Fail + NODE,
    /// Aborts the whole tree, which stays stopped.
    Stop + NODE,
}

family! {
    SERVICE = "service", "a service, such as `Perceive(\"enemy\")`";
    extensions [Service: SCHEDULE];

    /// Writes an expression's value to a key.
    SetKey + SCHEDULE + KEY_VALUE,
    /// Writes a query's result to a key, or `none`.
    Query + SCHEDULE + KEY_QUERY,
    /// Writes whom the senses have found, and where.
    Perceive + SCHEDULE (
        /// The key for the actor.
        key: Name(Names::Key),
        /// The key for where that actor was last sensed.
        position: Name(Names::Key),
    ) {
        /// How the agent must regard the actor.
        teams: List(&OneOf(&ATTITUDE.family)) => Hostile,
        /// A condition on the candidate, `target`, or a tag query of it.
        when: CONDITION => ("always"),
        /// With nobody in sight, it takes the one most lately seen, heard or felt.
        unseen: FLAG => false,
    },
}

records! {
    /// What every node has.
    LABELLED = "a node" {
        /// What traces and debug overlays call it.
        name: TEXT => ("its kind"),
    },

    /// What composites and tasks have.
    NODE = "a composite or a task" + LABELLED {
        /// They keep keys up to date while it runs.
        services: List(&OneOf(&SERVICE)),
    },

    /// What decorators have.
    DECORATION = "a decorator" + LABELLED {
        /// A decorator has none.
        services: Refused("is a decorator, so it has no services: give them to the node beneath it"),
    },

    /// What a decorator that watches its condition has.
    ABORTING = "a watching decorator" {
        /// What a change in its condition aborts.
        abort: OneOf(&ABORTS.family) => None,
    },

    /// What a game's own decorator has beside its parameters.
    CUSTOM_DECORATOR = "a game's decorator" + DECORATION + ABORTING {
        /// Its branch. With none it is a plain test.
        then: Branch,
    },

    /// A branch of `Random`.
    WEIGHTED_BRANCH = "a weighted branch" (
        /// How likely it is, beside the others.
        weight: AMOUNT => 1,
        /// The branch.
        steps: Branch => required,
    ),

    /// When a service runs, after the first time.
    SCHEDULE = "a service" {
        /// Seconds between runs.
        every: INTERVAL => 0.5,
        /// Up to this many seconds are added or taken off at random.
        deviation: AMOUNT,
    },

    /// Writes an expression's value to a key.
    KEY_VALUE = "a key's value" (
        /// The key.
        key: Name(Names::Key) => required,
        /// Its new value.
        to: AnyExpression => required,
    ),

    /// Writes a query's result to a key.
    KEY_QUERY = "a key's query" (
        /// The query.
        query: Name(Names::Query) => required,
        /// A key that holds an actor, a point or targets.
        key: Name(Names::Key) => required,
        /// What the query reads as `target`.
        target: TARGETS,
    ),

    /// How an actor notices others.
    SENSES = "senses" {
        /// What it sees.
        sight: Fields(&SIGHT),
        /// It hears a noise within this range times the loudness, through walls.
        hearing: AMOUNT,
        /// Damage reveals its instigator, of any team.
        damage: FLAG => false,
        /// Whom it sees and hears.
        teams: List(&OneOf(&ATTITUDE.family)) => Hostile,
        /// Seconds from losing, hearing or feeling someone to forgetting them. 0 is never.
        forget: AMOUNT => ("0"),
    },

    /// What an actor sees.
    SIGHT = "sight" {
        /// How far it sees, from center to center.
        radius: AMOUNT => 10,
        /// In place of `radius` for someone already seen.
        lose_radius: AMOUNT => ("`radius`"),
        /// Degrees to each side of its facing, seen from above.
        half_angle: HALF_ANGLE => 180,
        /// Seconds between looks.
        every: INTERVAL => 0.1,
        /// How many it sees at once, nearest first.
        limit: AMOUNT => ("256"),
        /// A condition on the candidate, `target`, or a tag query of it.
        when: CONDITION => ("always"),
    },
}

choices! {
    ABORTS: Aborts {
        /// Nothing: the condition is asked only on entry.
        None => Aborts { own: false, lower: false },
        /// Its own branch, if the condition stops holding.
        Self => Aborts { own: true, lower: false },
        /// A later branch of its `Select`, if the condition starts to hold.
        LowerPriority => Aborts { own: false, lower: true },
        /// Both its own branch and a later one.
        Both => Aborts { own: true, lower: true },
    }
}
