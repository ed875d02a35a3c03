//! The syntax of declarations.
//!
//! ```text
//! records! {
//!     /// Help for the record.
//!     BOUNCE = "a bounce" + SHARED (
//!         /// Fields in round brackets may be given by position, in this order.
//!         speed: AMOUNT => required,
//!     ) {
//!         /// Those in braces must be named. A default is written as a designer would write it.
//!         friction: plain(0.0, 1.0) => 0.2,
//!         /// A default that the compiler works out is described in brackets.
//!         limit: COUNT => ("the speed"),
//!         /// With no arrow, leaving it out means none.
//!         tags: TAGS,
//!     },
//! }
//! ```
//!
//! `+ SHARED`, `(..)` and `{..}` are each optional. The variants in [`family!`] and [`choices!`]
//! take the same three parts after their names.

/// Joins the lines of a doc comment. Only the program shows help, so games do not carry it.
macro_rules! help {
    ($($line:literal)+) => {
        if cfg!(any(test, feature = "cli")) {
            concat!($($line),+).trim_ascii_start()
        } else {
            ""
        }
    };
}

macro_rules! omitted {
    () => {
        $crate::content::schema::Omitted::Nothing
    };
    (required) => {
        $crate::content::schema::Omitted::Required
    };
    (($words:literal)) => {
        $crate::content::schema::Omitted::Described($words)
    };
    ($value:tt) => {
        $crate::content::schema::Omitted::Value(stringify!($value))
    };
}

macro_rules! record {
    (
        $(#[doc = $help:literal])+
        [$name:expr] $(+ $shared:ident)*
        $(($($(#[doc = $p_help:literal])+ $p_name:ident: $p_kind:expr $(=> $p_default:tt)?,)*))?
        $({$($(#[doc = $n_help:literal])+ $n_name:ident: $n_kind:expr $(=> $n_default:tt)?,)*})?
    ) => {
        $crate::content::schema::Record {
            name: $name,
            help: $crate::content::schema::macros::help!($($help)+),
            shared: &[$(&$shared),*],
            own: &[
                $($($crate::content::schema::Field {
                    name: stringify!($p_name),
                    help: $crate::content::schema::macros::help!($($p_help)+),
                    kind: $p_kind,
                    default: $crate::content::schema::macros::omitted!($($p_default)?),
                    is_positional: true,
                },)*)?
                $($($crate::content::schema::Field {
                    name: stringify!($n_name),
                    help: $crate::content::schema::macros::help!($($n_help)+),
                    kind: $n_kind,
                    default: $crate::content::schema::macros::omitted!($($n_default)?),
                    is_positional: false,
                },)*)?
            ],
        }
    };
}

/// Declares a `static` [`Record`](super::Record) for each entry.
macro_rules! records {
    ($(
        $(#[doc = $help:literal])+
        $id:ident = $name:literal $(+ $shared:ident)* $(($($by_position:tt)*))? $({$($by_name:tt)*})?,
    )*) => {$(
        pub(crate) static $id: $crate::content::schema::Record =
            $crate::content::schema::macros::record! {
                $(#[doc = $help])+ [$name] $(+ $shared)* $(($($by_position)*))? $({$($by_name)*})?
            };
    )*};
}

/// Declares a `static` [`Family`](super::Family): `ID = name, expected;`, then optionally
/// `includes [FAMILY, ..];` and `extensions [Role: RECORD, ..];`, and then its variants.
macro_rules! family {
    (
        $id:ident = $name:literal, $expected:literal;
        $(includes [$($included:expr),+];)?
        $(extensions [$($role:ident: $beside:ident),+];)?
        $(
            $(#[doc = $help:literal])+
            $variant:ident $(+ $shared:ident)* $(($($by_position:tt)*))? $({$($by_name:tt)*})?,
        )*
    ) => {
        pub(crate) static $id: $crate::content::schema::Family = $crate::content::schema::Family {
            name: $name,
            expected: $expected,
            includes: &[$($(&$included),+)?],
            extensions: &[$($(($crate::content::Role::$role, &$beside)),+)?],
            own: &[$($crate::content::schema::macros::record! {
                $(#[doc = $help])+
                [stringify!($variant)] $(+ $shared)* $(($($by_position)*))? $({$($by_name)*})?
            }),*],
        };
    };
}

/// Declares `static` [`Choices`](super::Choices): `ID: Type { Word => value, .. }`. Messages call
/// one a "choice", unless `= name, expected` follows the type.
macro_rules! choices {
    ($(
        $id:ident: $of:ty $(= $name:literal, $expected:literal)? {$(
            $(#[doc = $help:literal])+
            $variant:ident $(+ $shared:ident)* => $value:expr,
        )*}
    )*) => {$(
        pub(crate) static $id: $crate::content::schema::Choices<$of> =
            $crate::content::schema::Choices {
                family: $crate::content::schema::Family {
                    name: [$($name,)? "choice"][0],
                    expected: [$($expected,)? ""][0],
                    includes: &[],
                    extensions: &[],
                    own: &[$($crate::content::schema::macros::record! {
                        $(#[doc = $help])+ [stringify!($variant)] $(+ $shared)*
                    }),*],
                },
                values: &[$($value),*],
            };
    )*};
}

pub(crate) use {choices, family, help, omitted, record, records};
