//! From the ids of one content to those of another.

use std::collections::BTreeMap;

use crate::api::{Content, Definition};
use crate::base::ids::{
    AbilityId, AttributeId, CurveId, EffectId, InputId, KeyId, MontageId, QueryId, TagId, TeamId,
    TemplateId, TreeId,
};

/// What each id of one content is in another. Definitions are matched by name, through renames and redirects.
///
/// An id is a place in a list, so after a [reload](crate::Combat::reload) one that was kept may mean
/// another definition.
///
/// ```
/// use hecs_gas::{Content, Simulation};
///
/// let old = Content::from_ron(r#"(attributes: { "speed": 5 })"#)?;
/// let new = Content::from_ron(r#"(attributes: { "mana": 50, "pace": (renamed_from: "speed") })"#)?;
/// let speed = old.attribute("speed")?;
///
/// let carried = Simulation::new(old, ()).reload(new.clone());
/// assert_eq!(carried.ids.get(speed), Some(new.attribute("pace")?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IdMap {
    /// By kind, and then by the old id's place, the new id's place.
    places: BTreeMap<&'static str, Vec<Option<usize>>>,
}

impl IdMap {
    /// Matches every definition of `old` in `new`.
    pub fn between(old: &Content, new: &Content) -> Self {
        let kinds = [
            places::<TagId>,
            places::<AttributeId>,
            places::<EffectId>,
            places::<AbilityId>,
            places::<InputId>,
            places::<TeamId>,
            places::<MontageId>,
            places::<TemplateId>,
            places::<KeyId>,
            places::<CurveId>,
            places::<TreeId>,
            places::<QueryId>,
        ];
        Self {
            places: kinds.iter().map(|places| places(old, new)).collect(),
        }
    }

    /// The new id, of any kind. `None` if the new content does not have the definition.
    pub fn get<I: Definition>(&self, old: I) -> Option<I> {
        let place = self.places.get(I::kind())?.get(old.place())?;
        place.map(I::nth)
    }
}

fn places<I: Definition + crate::content::Named>(
    old: &Content,
    new: &Content,
) -> (&'static str, Vec<Option<usize>>) {
    let find = |id: I| Some(I::find(&new.defs, old.name(id))?.place());
    (I::kind(), old.ids().map(find).collect())
}
