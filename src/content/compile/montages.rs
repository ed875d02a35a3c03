//! Compiles montages.

use super::Compiler;
use super::declare::{Declared, peek_text};
use super::read::{Fields, Reader};
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::{MontageId, TagId};
use crate::base::limits;
use crate::base::time::Time;
use crate::content::defs::{Hold, Mark, MontageDef, Notify, Section, Window};
use crate::content::files::Node;

impl Compiler<'_> {
    pub(super) fn montages(&mut self) {
        for (id, montage) in super::numbered::<MontageId>(self.sections.map("montages")) {
            self.defs.montages[id] = self.montage(montage);
        }
    }

    fn montage(&mut self, declared: &Declared) -> MontageDef {
        let mut fields = self.fields(declared.node, "a montage");
        let rate = self.amount(fields.get("rate"), &mut Scope::new(ANYWHERE));
        let mut def = MontageDef {
            rate,
            ..MontageDef::default()
        };
        let sections = self.list(fields.get("sections"));
        if sections.is_empty() {
            self.section(&mut def, "main", &["main"], &mut fields);
        }
        let names: Vec<&str> = sections
            .iter()
            .map(|node| peek_text(node, "name").unwrap_or_default())
            .collect();
        for node in sections {
            let mut fields = self.fields(node, "a section");
            let name = self
                .need(&mut fields, "name")
                .and_then(|node| self.text(node))
                .unwrap_or_default();
            if !name.is_empty() && def.sections.iter().any(|section| *section.name == *name) {
                self.error(
                    node.span,
                    format!("this montage already has a section `{name}`"),
                );
            }
            self.section(&mut def, name, &names, &mut fields);
            self.done(fields);
        }
        self.done(fields);
        if def.notifies.len().max(def.windows.len()) > limits::LIST_ENTRIES {
            let most = limits::LIST_ENTRIES;
            self.error(
                declared.span,
                format!("a montage may have at most {most} notifies, and as many windows"),
            );
        }
        def
    }

    fn section(&mut self, def: &mut MontageDef, name: &str, names: &[&str], fields: &mut Fields) {
        let length = self.need(fields, "length");
        let length = self
            .literal_in(length, 0.001, 1e9)
            .map_or(Time::MAX, Time::from_secs);
        let next = fields
            .get("next")
            .and_then(|node| self.section_named(node, names));
        let mut marks = vec![(length, Mark::End)];
        for node in self.list(fields.get("notifies")) {
            let mut fields = self.fields(node, "a notify");
            let at = self.need(&mut fields, "at");
            marks.push((
                self.moment(at, length).unwrap_or_default(),
                Mark::Notify(def.notifies.len() as u16),
            ));
            let name = fields.arg("name").and_then(|node| self.text(node));
            let (event, cue) = (
                self.sent_tag(fields.get("event")),
                self.optional_id(fields.get("cue")),
            );
            let magnitude = self.literal(fields.get("magnitude")).unwrap_or(0.0);
            self.done(fields);
            let name = name
                .or(event.or(cue).map(|tag| self.defs.tags.name(tag)))
                .unwrap_or("notify");
            def.notifies.push(Notify {
                name: name.into(),
                event,
                magnitude,
                cue,
            });
        }
        for node in self.list(fields.get("windows")) {
            let index = def.windows.len() as u16;
            let (window, from, to) = self.window(node, length);
            def.windows.push(window);
            marks.extend([(from, Mark::Open(index)), (to, Mark::Close(index))]);
        }
        marks.sort_unstable();
        def.sections.push(Section {
            name: name.into(),
            marks,
            next,
        });
    }

    fn window(&mut self, node: &Node, length: Time) -> (Window, Time, Time) {
        let mut fields = self.fields(node, "a window");
        let from = self.moment(fields.get("from"), length).unwrap_or_default();
        let to = self.moment(fields.get("to"), length).unwrap_or(length);
        if to <= from {
            self.error(
                node.span,
                "this window closes before it opens: `to` must be later than `from`",
            );
        }
        let window = Window {
            name: fields
                .get("name")
                .and_then(|node| self.text(node))
                .unwrap_or("window")
                .into(),
            hold: self.hold(&mut fields),
            open_event: self.sent_tag(fields.get("open_event")),
            close_event: self.sent_tag(fields.get("close_event")),
        };
        self.done(fields);
        (window, from, to)
    }

    fn moment(&mut self, node: Option<&Node>, length: Time) -> Option<Time> {
        let time = self.time(node)?;
        if time > length {
            self.error(
                node?.span,
                format!("this is past the end, which is at {length}"),
            );
        }
        Some(time)
    }

    pub(super) fn section_named(&mut self, node: &Node, names: &[&str]) -> Option<u16> {
        let name = self.text(node)?;
        let found = names.iter().position(|&known| known == name);
        if found.is_none() {
            let hint = self.hint(name, names.iter().copied());
            self.error(
                node.span,
                format!("the montage has no section `{name}`{hint}"),
            );
        }
        found.map(|index| index as u16)
    }

    pub(super) fn hold(&mut self, fields: &mut Fields) -> Hold {
        Hold {
            tags: self.granted_tags(fields.get("tags")),
            effects: self.held_effects(fields.get("effects")),
            cues: self.ids(fields.get("cues")),
        }
    }

    pub(super) fn sent_tag(&mut self, node: Option<&Node>) -> Option<TagId> {
        self.optional_id(node).inspect(|&tag| self.note_sent(tag))
    }
}
