//! Compiles montages.

use super::Compiler;
use super::declare::Declared;
use super::read::{Fields, Reader, peek_text};
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::{MontageId, TagId};
use crate::base::limits;
use crate::base::names::same_name;
use crate::base::time::Time;
use crate::content::defs::{Hold, Mark, MontageDef, Notify, Section, Window};
use crate::content::expr::Expr;
use crate::content::files::Node;
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn montages(&mut self) {
        for (id, montage) in super::numbered::<MontageId>(self.sections.map("montages")) {
            self.defs.montages[id] = self.montage(montage);
        }
    }

    fn montage(&mut self, declared: &Declared) -> MontageDef {
        let fields = &self.fields(declared.node, &schema::MONTAGE);
        let mut def = MontageDef {
            rate: self.optional_expr(fields, "rate", &mut Scope::new(ANYWHERE)),
            ..MontageDef::default()
        };
        let sections = self.list(fields.get("sections"));
        if sections.is_empty() {
            self.need(fields, "length");
            self.section(&mut def, "main", &["main"], fields);
        } else {
            let timeline = schema::TIMELINE.own.iter().map(|field| field.name);
            for name in timeline.chain(["length"]) {
                self.forbid_beside(fields, name, "sections");
            }
        }
        let names: Vec<&str> = sections
            .iter()
            .map(|node| peek_text(node, "name").unwrap_or_default())
            .collect();
        for node in sections {
            let fields = &self.fields(node, &schema::SECTION);
            let name = fields
                .get("name")
                .and_then(|node| self.text(node))
                .unwrap_or_default();
            if !name.is_empty()
                && def
                    .sections
                    .iter()
                    .any(|section| same_name(&section.name, name))
            {
                self.error(
                    node.span,
                    format!("this montage already has a section `{name}`"),
                );
            }
            self.section(&mut def, name, &names, fields);
        }
        if def.notifies.len().max(def.windows.len()) > limits::LIST_ENTRIES {
            let most = limits::LIST_ENTRIES;
            self.error(
                declared.span,
                format!("a montage may have at most {most} notifies, and as many windows"),
            );
        }
        def
    }

    fn section(&mut self, def: &mut MontageDef, name: &str, names: &[&str], fields: &Fields) {
        let seconds = self.scalable(fields, "length", &mut Scope::new(ANYWHERE));
        let constant = seconds.as_ref().and_then(Expr::constant);
        // If it is scaled, or after a mistake, no moment is past the end.
        let length = constant.map_or(Time::MAX, Time::from_secs);
        let next = fields
            .get("next")
            .and_then(|node| self.section_named(node, names));
        let mut marks = vec![(length, Mark::End)];
        for node in self.list(fields.get("notifies")) {
            let index = def.notifies.len() as u16;
            let (notify, at) = self.notify(node, length);
            def.notifies.push(notify);
            marks.push((at, Mark::Notify(index)));
        }
        for node in self.list(fields.get("windows")) {
            let index = def.windows.len() as u16;
            let (window, from, to) = self.window(node, length);
            def.windows.push(window);
            marks.extend([(from, Mark::Open(index)), (to, Mark::Close(index))]);
        }
        marks.sort_unstable();
        let root_motion = self.root_motion(fields, length);
        self.defs.has_root_motion |= !root_motion.keys.is_empty();
        def.sections.push(Section {
            root_motion,
            name: name.into(),
            marks,
            scaled_length: seconds.filter(|_| constant.is_none()),
            next,
        });
    }

    fn notify(&mut self, node: &Node, length: Time) -> (Notify, Time) {
        let fields = &self.fields(node, &schema::NOTIFY);
        let at = self.moment(fields, "at", length).unwrap_or_default();
        let name = fields.get("name").and_then(|node| self.text(node));
        let event = self.sent_tag(fields.get("event"));
        let cue = self.id_in(fields, "cue");
        let name = name.or(event.or(cue).map(|tag| self.defs.tags.name(tag)));
        let notify = Notify {
            name: name.unwrap_or("notify").into(),
            event,
            magnitude: self.plain(fields, "magnitude"),
            cue,
        };
        (notify, at)
    }

    fn window(&mut self, node: &Node, length: Time) -> (Window, Time, Time) {
        let fields = &self.fields(node, &schema::WINDOW);
        let from = self.moment(fields, "from", length).unwrap_or_default();
        let to = self.moment(fields, "to", length).unwrap_or(length);
        if to <= from {
            self.error(
                node.span,
                "this window closes before it opens: `to` must be later than `from`",
            );
        }
        let name = self.read(fields, "name", |compiler, node| {
            compiler.text(node).map(Into::into)
        });
        let window = Window {
            name: name.unwrap_or_default(),
            hold: self.hold(fields),
            open_event: self.sent_tag(fields.get("open_event")),
            close_event: self.sent_tag(fields.get("close_event")),
        };
        (window, from, to)
    }

    pub(super) fn moment(&mut self, fields: &Fields, name: &str, length: Time) -> Option<Time> {
        let time = self.optional_time(fields, name)?;
        if time > length {
            self.error(
                fields.get(name)?.span,
                format!("this is past the end, which is at {length}"),
            );
        }
        Some(time)
    }

    pub(super) fn section_named(&mut self, node: &Node, names: &[&str]) -> Option<u16> {
        let name = self.text(node)?;
        let found = names.iter().position(|&known| same_name(known, name));
        if found.is_none() {
            let hint = self.hint(name, names.iter().copied());
            self.error(
                node.span,
                format!("the montage has no section `{name}`{hint}"),
            );
        }
        found.map(|index| index as u16)
    }

    pub(super) fn hold(&mut self, fields: &Fields) -> Hold {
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
