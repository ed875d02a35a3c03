//! Refuses a member who would start where, or as, no fight could leave it.

use super::{Loader, Trust};
use crate::content::files::Span;
use crate::content::read::Reader;
use crate::tools::scenario::plan::Case;

/// Where a member's position and bases are written, or else its name.
#[derive(Clone, Copy)]
pub(super) struct Places {
    pub at: Span,
    pub attributes: Span,
}

impl Loader<'_> {
    /// In a level, it also stands each actor on its floor.
    pub fn check_starts(&mut self, case: &mut Case) {
        let content = self.content;
        let places = std::mem::take(&mut self.places);
        for (index, (member, places)) in case.cast.iter_mut().zip(places).enumerate() {
            let mut problems = Vec::new();
            if let Some(actor) = content.defs.templates[member.actor].actor() {
                match case.space.start_at(member.at, actor.body()) {
                    Ok(at) => member.at = at,
                    Err(place) => {
                        problems.push((places.at, format!("`{}` starts {place}", member.name)))
                    }
                }
            }
            if self.trust == Trust::Everything {
                let depleted = member.depletion(content, &[]);
                problems.extend(depleted.map(|error| (places.attributes, error.to_string())));
            }
            for (span, message) in problems {
                // `Spawn` does as a game may, and the flows that `stress` writes down try that.
                if index < case.starters {
                    self.error(span, message);
                } else {
                    self.report.warn(span, message);
                }
            }
        }
    }
}
