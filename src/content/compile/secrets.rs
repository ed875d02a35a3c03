//! Settles who is told of each attribute and tag in an online fight.

use super::Compiler;
use super::read::{Fields, Reader};
use crate::base::ids::{AttributeId, TagId};
use crate::content::defs::SeenBy;
use crate::content::schema;

/// What the files say. The rest have defaults that depend on these.
#[derive(Default)]
pub(super) struct Facts {
    pub attributes: Vec<AttributeId>,
    pub tags: Vec<(TagId, SeenBy)>,
}

impl Compiler<'_> {
    pub(super) fn ability_seen_by(&mut self, fields: &Fields) -> SeenBy {
        let seen_by = self.seen_by(fields).unwrap_or(SeenBy::Owner);
        if let (SeenBy::Server, Some(node)) = (seen_by, fields.get("seen_by")) {
            let message =
                "a player always knows what its own actor is doing: say `Owner`, `Team` or `All`";
            self.error(node.span, message);
        }
        seen_by
    }

    pub(super) fn seen_by(&mut self, fields: &Fields) -> Option<SeenBy> {
        let node = fields.get("seen_by")?;
        self.chosen(node, &schema::SEEN_BY)
    }

    pub(super) fn settle_secrets(&mut self) {
        let defs = &mut self.defs;
        for id in defs.attributes.ids() {
            // A health bar needs the vital attribute and its bounds.
            let is_in_health_bar = defs.vital.is_some_and(|vital| {
                id == vital || defs.attributes[id].dependents.contains(&vital)
            });
            if !self.secrets.attributes.contains(&id) {
                defs.attributes[id].seen_by = match is_in_health_bar {
                    true => SeenBy::All,
                    false => SeenBy::Owner,
                };
            }
        }

        let stated = &mut self.secrets.tags;
        stated.sort_unstable();
        for id in defs.tags.ids().filter(|_| !stated.is_empty()) {
            let mut lineage = defs.tag_tree.lineage(id);
            let nearest = lineage.find_map(|tag| stated.binary_search_by_key(&tag, |it| it.0).ok());
            drop(lineage);
            defs.tags[id].seen_by = nearest.map_or(SeenBy::All, |place| stated[place].1);
            if defs.tags[id].seen_by == SeenBy::Server {
                defs.tag_tree
                    .lineage(id)
                    .for_each(|tag| defs.tags[tag].covers_secret = true);
            }
        }
    }
}
