//! The bars of an actor's lane: when each ability ran, each effect lasted and each tag was held.

use crate::tools::log::Record;
use crate::{Content, EffectHandle, Event, EventKind, RunHandle, TagId, Tags, View};
use hecs::Entity;
use serde_json::{Value, json};

use super::memory;
use super::pool::{Pool, flatten};

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Run(RunHandle),
    Effect(EffectHandle),
    Tag(TagId),
    Death,
}

#[derive(Clone)]
struct Open {
    subject: Subject,
    from: i64,
    /// Its `kind`, `name` and `note`, an effect's `stacks` and `inhibited`, and at last why it `ended`.
    label: Value,
}

#[derive(Clone, Default)]
pub struct Spans {
    open: Vec<Open>,
    /// The start, the length, and the description's index in the pool.
    closed: Vec<[i64; 3]>,
    /// When tags came and went during this step.
    tag_times: Vec<(TagId, i64)>,
}

impl Spans {
    pub fn observe(&mut self, time: i64, event: &Event, record: &Record, pool: &mut Pool) {
        let mut close =
            |spans: &mut Self, subject| spans.close(subject, time, record.text("reason"), pool);
        let mut amend = |spans: &mut Self, handle, field: &str, value: Value| {
            if let Some(mut label) = close(spans, Subject::Effect(handle)) {
                label[field] = value;
                spans.begin(Subject::Effect(handle), time, label);
            }
        };
        match event.kind {
            EventKind::EffectStacked { handle, stacks, .. } => {
                amend(self, handle, "stacks", stacks.into())
            }
            EventKind::EffectInhibited { handle, .. } => {
                amend(self, handle, "inhibited", true.into())
            }
            EventKind::EffectResumed { handle, .. } => {
                amend(self, handle, "inhibited", false.into())
            }
            EventKind::EffectApplied {
                handle: Some(handle),
                stacks,
                ..
            } => {
                close(self, Subject::Effect(handle));
                let source = record
                    .text("source")
                    .filter(|&source| Some(source) != record.actor());
                let note = source
                    .map(|source| format!("from {source}"))
                    .unwrap_or_default();
                let label = json!({ "kind": "effect", "name": record.text("effect"), "note": note, "stacks": stacks });
                self.begin(Subject::Effect(handle), time, label);
            }
            EventKind::AbilityActivated { run, .. } => {
                let label =
                    json!({ "kind": "ability", "name": record.text("ability"), "note": "" });
                self.begin(Subject::Run(run), time, label);
            }
            EventKind::Died { .. } => {
                let note = record
                    .text("killer")
                    .map(|killer| format!("killed by {killer}"))
                    .unwrap_or_default();
                self.begin(
                    Subject::Death,
                    time,
                    json!({ "kind": "dead", "name": "dead", "note": note }),
                );
            }
            EventKind::AbilityEnded { run, .. } => _ = close(self, Subject::Run(run)),
            EventKind::EffectRemoved { handle, .. } => _ = close(self, Subject::Effect(handle)),
            EventKind::Revived { .. } => _ = close(self, Subject::Death),
            EventKind::TagAdded { tag, .. } | EventKind::TagRemoved { tag, .. } => {
                self.tag_times.push((tag, time))
            }
            _ => {}
        }
    }

    /// Tags are read after each step, since their events do not tell an owned tag from its parents.
    pub fn follow_tags(&mut self, now: i64, tags: &Tags, content: &Content, pool: &mut Pool) {
        let times = std::mem::take(&mut self.tag_times);
        let time_of = |tag| {
            times
                .iter()
                .rfind(|&&(changed, _)| changed == tag)
                .map_or(now, |&(_, time)| time)
        };
        let held = self.open.iter().filter_map(|open| match open.subject {
            Subject::Tag(tag) => Some(tag),
            _ => None,
        });
        let held: Vec<TagId> = held.collect();
        for &tag in held.iter().filter(|&&tag| !tags.has_exact(tag)) {
            self.close(Subject::Tag(tag), time_of(tag), None, pool);
        }
        for (tag, _) in tags.iter().filter(|(tag, _)| !held.contains(tag)) {
            let label = json!({ "kind": "tag", "name": content.name(tag), "note": "" });
            self.begin(Subject::Tag(tag), time_of(tag), label);
        }
    }

    pub fn close_all(&mut self, time: i64, pool: &mut Pool) {
        while let Some(open) = self.open.first() {
            self.close(open.subject, time, None, pool);
        }
    }

    /// Opens spans for what began unseen. Tags need none, since they are read after each step.
    pub fn resume(&mut self, now: i64, actor: Entity, view: &View, content: &Content) {
        for run in view.activations(actor) {
            self.begin(
                Subject::Run(run.handle),
                now,
                json!({ "kind": "ability", "name": content.name(run.ability), "note": "" }),
            );
        }
        for effect in view.effects(actor) {
            let label = json!({ "kind": "effect", "name": content.name(effect.effect), "note": "", "stacks": effect.stacks, "inhibited": effect.is_inhibited });
            self.begin(Subject::Effect(effect.handle), now, label);
        }
        if !view.is_alive(actor) {
            self.begin(
                Subject::Death,
                now,
                json!({ "kind": "dead", "name": "dead", "note": "" }),
            );
        }
    }

    pub fn bytes(&self) -> usize {
        let labels = self.open.len() * memory::of_tree::<(String, Value)>(1);
        labels
            + memory::of_vec(&self.open)
            + memory::of_vec(&self.closed)
            + memory::of_vec(&self.tag_times)
    }

    /// One that is open already stays as it is, since events tell more than a view does.
    fn begin(&mut self, subject: Subject, from: i64, label: Value) {
        if self.open.iter().any(|open| open.subject == subject) {
            return;
        }
        self.open.push(Open {
            subject,
            from,
            label,
        });
    }

    /// Returns the span's description, if it was open.
    fn close(
        &mut self,
        subject: Subject,
        time: i64,
        reason: Option<&str>,
        pool: &mut Pool,
    ) -> Option<Value> {
        let index = self.open.iter().position(|open| open.subject == subject)?;
        let Open {
            from, mut label, ..
        } = self.open.remove(index);
        if let Some(reason) = reason {
            label["ended"] = reason.into();
        }
        // An effect that was amended as it began never looked like this.
        if time > from || reason.is_some() {
            self.closed
                .push([from, (time - from).max(0), pool.add(label.clone())]);
        }
        Some(label)
    }

    /// In order of their starts. What is still open lasts until `gone`, or else has a length of -1.
    pub fn into_flat(self, gone: Option<i64>, pool: &mut Pool) -> Vec<i64> {
        let open = self.open.into_iter().map(|Open { from, label, .. }| {
            [
                from,
                gone.map_or(-1, |time| (time - from).max(0)),
                pool.add(label),
            ]
        });
        let mut all: Vec<_> = open.chain(self.closed).collect();
        all.sort_by_key(|span| span[0]);
        flatten(all, 1)
    }
}
