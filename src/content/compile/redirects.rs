//! Follows each renamed tag to the name that it has now.

use std::collections::BTreeMap;

use super::Compiler;
use super::read::Reader;
use crate::base::names::lookup_key;
use crate::content::files::{Files, Span};

#[derive(Clone, Copy)]
struct Redirect<'a> {
    old: &'a str,
    /// `None` retires the tag.
    new: Option<&'a str>,
    span: Span,
}

/// Where a chain of redirects ends.
#[derive(Clone, Copy)]
enum End<'a> {
    Name(&'a str),
    /// By the redirect at this place.
    Retired(Span),
    /// It has been reported.
    Cycle,
}

/// By the lookup key of the old name.
type Redirects<'a> = BTreeMap<String, Redirect<'a>>;

impl<'a> Compiler<'a> {
    pub(super) fn redirects(&mut self, files: &Files) {
        let redirects = self.read_redirects(files);
        // Remembering these keeps a long chain linear.
        let mut ends = BTreeMap::new();
        let mut aliases = Vec::new();
        for &Redirect { old, span, .. } in redirects.values() {
            match self.follow(&redirects, old, &mut ends) {
                End::Name(new) => {
                    let tag = self.defs.tags.find(new);
                    if tag.is_none() {
                        let message =
                            format!("`{old}` is redirected to `{new}`, which no file declares");
                        self.report.warn(span, message);
                    }
                    if lookup_key(old) != lookup_key(new) {
                        self.defs.redirects.insert(old.to_owned(), new.to_owned());
                        aliases.extend(tag.map(|tag| (old, tag)));
                    }
                }
                End::Retired(at) => match self.defs.tags.find(old) {
                    None => {
                        let reason = format!("it was retired at {}", self.report.place(at));
                        self.defs.tags.mark_unusable(old, reason);
                    }
                    Some(tag) if self.defs.tags[tag].is_declared => {
                        let message = format!(
                            "`{old}` is retired, but a file still declares it, so it stays"
                        );
                        self.report.warn(span, message);
                    }
                    // It lives on as the parent of other tags.
                    Some(_) => {}
                },
                End::Cycle => {}
            }
        }
        // Last, so that every lookup above saw only what is declared.
        for (old, tag) in aliases {
            self.defs.tags.alias(old, tag);
        }
    }

    fn read_redirects<'f>(&mut self, files: &'f Files) -> Redirects<'f>
    where
        'a: 'f,
    {
        let from_tables = files.redirects.iter();
        let mut listed: Vec<(&str, &str, Span)> = from_tables
            .map(|(old, new, span)| (old.as_str(), new.as_str(), *span))
            .collect();
        for entry in self.sections.map("redirects") {
            let new = if entry.node.is_none() {
                Some("")
            } else {
                self.text(entry.node)
            };
            listed.extend(new.map(|new| (entry.name, new, entry.span)));
        }
        // Unreal writes an empty name as `None`.
        let has_tag_none = self.defs.tags.find("None").is_some()
            || listed
                .iter()
                .any(|(old, ..)| old.eq_ignore_ascii_case("None"));
        let mut redirects = Redirects::new();
        for (old, new, span) in listed {
            let new = Some(new).filter(|&new| !new.is_empty() && (new != "None" || has_tag_none));
            if !self.is_tag_name(old, span) || new.is_some_and(|new| !self.is_tag_name(new, span)) {
                continue;
            }
            // A redirect that only mends a name's letter case does not compete with a real one.
            let key = lookup_key(old);
            let is_respelling = |new: Option<&str>| new.is_some_and(|new| lookup_key(new) == key);
            let redirect = Redirect { old, new, span };
            let first = redirects.entry(key.clone()).or_insert(redirect);
            if is_respelling(first.new) {
                *first = redirect;
            } else if !is_respelling(new) && first.new.map(lookup_key) != new.map(lookup_key) {
                let fate = first
                    .new
                    .map_or("retired".into(), |new| format!("redirected to `{new}`"));
                let place = self.report.place(first.span);
                self.error(span, format!("`{old}` is already {fate} at {place}"));
            }
        }
        redirects
    }

    /// Walks from `start` until the end is known, and notes the end for every name on the way.
    fn follow<'r>(
        &mut self,
        redirects: &Redirects<'r>,
        start: &'r str,
        ends: &mut BTreeMap<String, End<'r>>,
    ) -> End<'r> {
        let mut path: Vec<Redirect> = Vec::new();
        let mut indexes = BTreeMap::new();
        let mut name = start;
        let mut end = loop {
            let key = lookup_key(name);
            if let Some(&end) = ends.get(&key) {
                break end;
            }
            let Some(&redirect) = redirects.get(&key) else {
                break End::Name(name);
            };
            if let Some(index) = indexes.insert(key, path.len()) {
                break self.break_cycle(&path[index..], ends);
            }
            path.push(redirect);
            match redirect.new {
                Some(new) => name = new,
                None => break End::Retired(redirect.span),
            }
        };
        for redirect in path.iter().rev() {
            end = *ends.entry(lookup_key(redirect.old)).or_insert(end);
        }
        end
    }

    /// A tag that was renamed and renamed back leaves a cycle, in which each declared name stays itself.
    ///
    /// Returns the end for the cycle's first name.
    fn break_cycle<'r>(
        &mut self,
        cycle: &[Redirect<'r>],
        ends: &mut BTreeMap<String, End<'r>>,
    ) -> End<'r> {
        let names = cycle.iter().map(|redirect| redirect.old);
        let declared: Vec<&str> = names
            .filter(|name| self.defs.tags.find(name).is_some())
            .collect();
        for name in &declared {
            ends.insert(lookup_key(name), End::Name(name));
        }
        match (declared.first(), cycle) {
            (Some(name), _) => End::Name(name),
            (None, [respelled]) => End::Name(respelled.old),
            (None, _) => {
                let message = format!(
                    "the redirects from `{}` go round in a cycle through `{}`, and no file declares any tag in it",
                    cycle[0].old,
                    cycle[cycle.len() - 1].old
                );
                self.error(cycle[0].span, message);
                End::Cycle
            }
        }
    }
}
