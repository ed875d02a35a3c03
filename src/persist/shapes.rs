//! Hashes of what running state points into. Two definitions with one shape differ only in tuning.
//!
//! Saves hold these, so a change to any of them ends whatever was running in every old save.

use crate::base::fnv::Fnv;
use crate::content::{
    Defs, EffectDef, Lifetime, Mark, MontageDef, NodeIndex, Program, Step, Task, TemplateDef,
    TemplateKind,
};

pub(super) fn of_effect(effect: &EffectDef) -> u64 {
    let kind = match effect.lifetime {
        Lifetime::Instant => 0,
        Lifetime::Timed(_) => 1,
        Lifetime::Infinite => 2,
    };
    kind << 1 | u64::from(effect.period.is_some())
}

pub(super) fn of_template(template: &TemplateDef) -> u64 {
    match &template.kind {
        TemplateKind::Actor(_) => 0,
        TemplateKind::Projectile(_) => 1,
        TemplateKind::Zone(zone) => 2 + u64::from(zone.period.is_some()),
    }
}

/// The order of its marks counts, and their times do not.
pub(super) fn of_montage(montage: &MontageDef) -> u64 {
    let mut hash = Fnv::default();
    for section in &montage.sections {
        hash.text(&section.name.to_lowercase());
        section
            .marks
            .iter()
            .for_each(|&(_, mark)| write_mark(mark, &mut hash));
    }
    hash.finish()
}

fn write_mark(mark: Mark, hash: &mut Fnv) {
    let (kind, index) = match mark {
        Mark::Close(index) => (0, index),
        Mark::Open(index) => (1, index),
        Mark::Notify(index) => (2, index),
        Mark::End => (3, 0),
    };
    hash.number(kind << 16 | u64::from(index));
}

pub(super) fn of_program(program: &Program, defs: &Defs) -> u64 {
    let mut hash = Fnv::default();
    for node in &program.nodes {
        hash.number(node.end.into());
        let kind = match &node.step {
            Step::Sequence => "sequence",
            Step::If(_) => "if",
            Step::Repeat { times: None, .. } => "loop",
            Step::Repeat { .. } => "repeat",
            Step::ForEach { .. } => "for each",
            Step::Parallel => "parallel",
            Step::Race => "race",
            Step::Scope { .. } => "scope",
            Step::Commit => "commit",
            // No run rests on one of these, so one may stand in for another.
            Step::Break(_) | Step::End | Step::Fail | Step::Pay(_) | Step::Act(_) => "instant",
            Step::Task(task) => write_task(task, defs, &mut hash),
        };
        hash.text(kind);
    }
    hash.finish()
}

/// Writes whatever the task keeps hold of while it waits, and returns its kind.
fn write_task(task: &Task, defs: &Defs, hash: &mut Fnv) -> &'static str {
    let child = |child: Option<NodeIndex>| child.map_or(0, u64::from);
    match task {
        Task::Delay(_) => "delay",
        Task::Forever => "forever",
        Task::Listen { .. } => "listen",
        Task::Press(_) => "press",
        Task::Release(_) => "release",
        Task::Until(_) => "until",
        Task::Dash(dash) => {
            hash.number(child(dash.on_blocked) << 16 | child(dash.on_interrupt));
            "dash"
        }
        Task::MoveTo { .. } => "move",
        Task::Turn(_) => "turn",
        Task::Montage(play) => {
            hash.text(&defs.montages.name(play.montage).to_lowercase());
            hash.number(child(play.on_interrupt));
            for &(mark, handler) in &play.handlers {
                write_mark(mark, hash);
                hash.number(handler.into());
            }
            "montage"
        }
        Task::Aim(aim) => {
            hash.number(child(aim.each) << 16 | child(aim.on_cancel));
            "aim"
        }
        Task::Custom(call) => {
            hash.text(&defs.registry.get(call.index).name);
            "registered"
        }
    }
}
