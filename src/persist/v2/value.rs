//! Variables, and what they hold.

use serde::{Deserialize, Serialize};

use super::{Handle, Name, Point};

/// A variable or a blackboard key: its name, its declared type and its value.
///
/// Those that content does not name are `(index)` for a loop, `(snapshot)`, `(value name)` for a
/// value that was carried from an ability, and `(cooldown)` for
/// the moment at which a trigger or an interceptor is ready. They are told apart by their order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable(pub Name, pub Type, pub Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Number,
    Bool,
    Actor,
    Point,
    Targets,
    Ability,
}

/// True and false are the numbers 1 and 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Value {
    #[default]
    None,
    Number(f64),
    Object(Handle),
    Point(Point),
    List(Vec<Target>),
    Ability(Name),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Hit(Hit),
    Object(Handle),
    /// Where the aim began, and the place.
    Location(Point, Point),
}

records! {
    /// What a ray, a sweep or a projectile touched.
    struct Hit {
        /// None for a wall.
        object: Option<Handle>,
        point: Point,
        normal: Point,
        distance: f32,
        tags: Vec<Name>,
    }
}

impl Value {
    /// Replaces each handle in it.
    pub fn remap(&mut self, new_handle: impl Fn(Handle) -> Handle) {
        match self {
            Self::None | Self::Number(_) | Self::Point(_) | Self::Ability(_) => {}
            Self::Object(object) => *object = new_handle(*object),
            Self::List(targets) => {
                for target in targets {
                    match target {
                        Target::Hit(hit) => hit.object = hit.object.map(&new_handle),
                        Target::Object(object) => *object = new_handle(*object),
                        Target::Location(..) => {}
                    }
                }
            }
        }
    }
}
