//! The steps that direct other steps, and those that wait.

use super::Kind::*;
use super::macros::{choices, family};
use super::*;

family! {
    CONTROL = "step", "";

    /// Runs one of two branches.
    If(
        /// The condition.
        when: CONDITION => required,
        /// Steps for when it holds.
        then: Steps,
        /// Steps for when it does not.
        else: Steps,
    ),
    /// Runs steps a number of times, with `index` counting from 0.
    Repeat(
        /// How many times.
        times: AMOUNT => required,
        /// The steps of one pass.
        steps: Steps => required,
    ),
    /// Runs steps for as long as a condition holds.
    While(
        /// Asked before each pass.
        when: CONDITION => required,
        /// The steps of one pass.
        steps: Steps => required,
    ),
    /// Runs steps until something breaks out or ends the run.
    Loop(
        /// The steps of one pass.
        steps: Steps => required,
    ),
    /// Runs steps with `targets` as each entry in turn.
    ForEach(
        /// The list.
        of: TARGETS => required,
        /// The steps of one pass.
        steps: Steps => required,
    ),
    /// Starts each branch in order, and waits for them all.
    Parallel(
        /// Each is a step or a list of steps.
        branches: List(&Steps) => required,
    ),
    /// Starts each branch in order. The first to finish stops the rest.
    Race(
        /// Each is a step or a list of steps.
        branches: List(&Steps) => required,
    ),
    /// Holds tags, effects and cues on `self`, and gives them back however it is left.
    Scope + HOLD {
        /// Seconds after which it ends.
        for: AMOUNT,
        /// It ends when these do. With none it waits.
        steps: Steps,
    },
    /// Runs a fragment.
    Use(
        /// The fragment.
        fragment: Name(Names::Fragment) => required,
        /// Its arguments.
        with: Map(&Name(Names::Parameter), &Anything),
    ),
    /// Leaves the innermost loop.
    Break,
    /// Ends the run as completed.
    End,
    /// Ends the run as failed.
    Fail,
    /// Pays the ability's cost and starts its cooldown.
    Commit(
        /// Steps for when it cannot. With none, the run fails.
        else: Steps,
    ),
    /// Pays a further cost.
    Pay(
        /// Written as an ability's `cost` is.
        cost: COST => required,
        /// Steps for when it cannot. With none, the run fails.
        else: Steps,
    ),
}

family! {
    TASK = "step", "";

    /// Waits for a time.
    Wait(
        /// How long.
        seconds: AMOUNT => required,
    ),
    /// Waits until something else ends the run.
    Forever,
    /// Waits for a happening, which becomes the run's `event`.
    WaitFor(
        /// An event's tag, or a happening.
        on: Either(&[TAG, OneOf(&HAPPENING)]) => required,
        /// A condition that it must meet.
        when: CONDITION => ("always"),
    ),
    /// Waits for an input to go down.
    WaitPress(
        /// The input.
        input: Name(Names::Input) => ("the ability's own"),
    ),
    /// Waits for an input to be up.
    WaitRelease(
        /// The input.
        input: Name(Names::Input) => ("the ability's own"),
    ),
    /// Waits for a condition, which may hold already.
    Until(
        /// The condition, which is live.
        when: CONDITION => required,
    ),
    /// Plays a montage, and waits for its end.
    Montage(
        /// The montage.
        play: Name(Names::Montage) => required,
        /// Where it starts.
        section: Name(Names::Section) => ("the first"),
    ) {
        /// Multiplies the montage's own rate. It is live.
        rate: AMOUNT => ("1"),
        /// Steps that run at a notify, or while a window is open.
        on: Map(&Name(Names::Mark), &Steps),
        /// Steps for when a window closes in its time.
        after: Map(&Name(Names::Mark), &Steps),
        /// Steps for when another montage interrupts it. With none, that ends the run.
        on_interrupt: Steps,
    },
    /// Waits for a target actor to be confirmed, which sets `targets`.
    Aim(
        /// The target actor.
        with: OneOf(&TARGET_ACTOR) => required,
    ) {
        /// Who confirms it.
        confirm: OneOf(&CONFIRMED_BY_USER.family) => User,
        /// Steps that run on every confirm, until it is cancelled.
        each: Steps,
        /// Steps for when it is cancelled. With none, that cancels the run.
        on_cancel: Steps,
    },
    /// Moves an actor in a straight line.
    Dash(
        /// How far.
        distance: AMOUNT => required,
        /// How long it takes.
        seconds: AMOUNT => required,
        /// Which way.
        direction: POINT => ("the steering, or else the facing"),
    ) {
        /// Who is moved.
        who: ONE_ACTOR => "self",
        /// Only walls are in its way.
        through_actors: FLAG => false,
        /// It is horizontal, and stops at a ledge. If not, it crosses ledges, and falls from wherever it ends.
        level: FLAG => true,
        /// Steps for the first touch, which then ends it. With none, it slides.
        on_blocked: Steps,
        /// `on_blocked` has the body or the wall that it ran into as `targets`.
        target_blocker: FLAG => false,
        /// Steps for when another run's dash interrupts it. With none, that ends the run.
        on_interrupt: Steps,
    },
    /// Throws an actor along an arc, and waits until it lands.
    Leap(
        /// Of its highest point, over the higher of its ends.
        height: AMOUNT => required,
        /// How long it takes, if there is a floor where it is meant to land.
        seconds: AMOUNT => required,
        /// Where it lands.
        to: POINT => ("where it went up"),
    ) {
        /// Who is moved.
        who: ONE_ACTOR => "self",
        /// In place of the arc, its share of `height` as its time goes from 0 to 1.
        curve: Name(Names::Curve),
        /// The share of its speed that steering gives it in the air.
        steering: AMOUNT => 0,
        /// Only the level is in its way.
        through_actors: FLAG => false,
        /// Steps for when another run's leap or dash interrupts it. With none, that ends the run.
        on_interrupt: Steps,
    },
    /// Walks to a point, or after an actor.
    MoveTo(
        /// A point or an actor.
        goal: TARGETS => required,
        /// How near is near enough.
        within: AMOUNT => 0,
    ) {
        /// How fast it walks.
        speed: AMOUNT => ("the actor's"),
        /// Steps for when there is no way there. With none, the run fails.
        else: Steps,
    },
    /// Turns at the actor's `turn_rate`.
    Turn(
        /// A point or an actor.
        toward: TARGETS => required,
    ),
}

choices! {
    CONFIRMED_BY_USER: bool {
        /// The player, or a tree.
        User => true,
        /// A `Confirm` step of the same run.
        Ability => false,
    }
}
