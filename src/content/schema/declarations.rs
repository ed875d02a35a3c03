//! The signatures of a game's own extensions, as content declares them.

use super::Kind::*;
use super::macros::{family, records};
use super::*;

const PARAMETERS: Kind = Map(&TEXT, &OneOf(&VALUE_TYPE.family));

records! {
    /// The name and the parameters of an extension.
    SIGNATURE = "a signature" (
        /// What the game registers it as.
        name: TEXT => required,
        /// Each parameter's name and type, in the game's order.
        params: PARAMETERS,
        /// What an editor says about it.
        help: TEXT,
    ),
}

family! {
    DECLARATION = "declaration", "";

    /// A step that takes no time, from `Registry::step`.
    Step + SIGNATURE,
    /// A step that waits, from `Registry::task`.
    Task + SIGNATURE,
    /// A function of expressions, from `Registry::function`.
    Function(
        /// What the game registers it as.
        name: TEXT => required,
        /// Each parameter's name and type, in the game's order.
        params: PARAMETERS,
        /// The type of its result.
        gives: OneOf(&VALUE_TYPE.family) => Number,
        /// What an editor says about it.
        help: TEXT,
    ),
    /// A target actor, from `Registry::target_actor`.
    TargetActor + SIGNATURE,
    /// A leaf of a tree, from `Registry::tree_task`.
    TreeTask + SIGNATURE,
    /// A decorator, from `Registry::decorator`.
    Decorator + SIGNATURE,
    /// A service, from `Registry::service`.
    Service + SIGNATURE,
    /// A query's generator, from `Registry::generator`.
    Generator + SIGNATURE,
    /// A query's test, from `Registry::query_test`.
    QueryTest + SIGNATURE,
}
