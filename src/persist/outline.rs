//! Steps and trees as content writes them.
//!
//! Stored files name a position by its place in an outline, and never by a compiled index. This is
//! the one file that relates the two, so it follows the compiler: however steps come to be compiled,
//! the same content must keep the same outline. The frozen samples fail if it does not.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::renamed_shapes::earlier_shapes;
use crate::base::fnv::Fnv;
use crate::base::ids::{AbilityId, EffectId, TemplateId, TreeId};
use crate::content::{
    Behavior, Defs, Duty, Guard, Mark, MontageDef, NodeIndex, Program, ProgramId, Step, Task,
    TreeDef, TreeTaskDef,
};

pub(super) struct Outline {
    /// By compiled index. A parent comes before its children.
    pub entries: Vec<Entry>,
    /// Equal for two outlines if what runs in one can go on in the other. Numbers, conditions and
    /// the kinds of steps that take no time are no part of it.
    pub shape: u64,
    /// Those that it had before what it names was renamed.
    earlier_shapes: OnceCell<Vec<u64>>,
    by_place: HashMap<String, NodeIndex>,
}

/// A step, a list of steps, or a tree's node. A branch that content leaves out counts as an empty
/// list in an `If`, and as `Forever` in a `Scope`. A `Use` is a list that holds its fragment's list.
pub(super) struct Entry {
    pub place: String,
    /// The root is its own.
    pub parent: NodeIndex,
    pub within: Within,
    pub kind: &'static str,
    /// The name of whatever it keeps hold of while it runs.
    pub subject: String,
    /// The names that its subject has had, in small letters.
    pub old_subjects: Vec<String>,
    /// The marks that a montage's handler runs at, or the two things that a decorator aborts.
    pub details: Vec<u64>,
}

/// Where an entry is written in its parent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Within {
    Item(usize),
    Field(&'static str),
    /// Counted through a montage's `on`, and then its `after`.
    Handler(usize),
}

impl Entry {
    /// Its part of the shape, were its subject called this.
    pub fn hash_with(&self, subject: &str) -> u64 {
        let mut hash = Fnv::default();
        hash.text(&self.place);
        hash.text(self.kind);
        hash.text(subject);
        self.details.iter().for_each(|&detail| hash.number(detail));
        hash.finish()
    }
}

impl Outline {
    fn new(entries: Vec<Entry>) -> Self {
        // A sum, so that the order in which the compiler lays them out does not matter.
        let shape = entries.iter().fold(0u64, |sum, entry| {
            sum.wrapping_add(entry.hash_with(&entry.subject))
        });
        let places = entries.iter().map(|entry| entry.place.clone());
        let by_place: HashMap<_, _> = places.zip(0..).collect();
        debug_assert_eq!(by_place.len(), entries.len(), "two entries share a place");
        Self {
            entries,
            shape,
            earlier_shapes: OnceCell::new(),
            by_place,
        }
    }

    /// Whether what ran in an outline of the shape `stored` can go on in this one.
    pub fn fits(&self, stored: u64) -> bool {
        let earlier = || earlier_shapes(&self.entries, self.shape);
        stored == self.shape || self.earlier_shapes.get_or_init(earlier).contains(&stored)
    }

    pub fn place(&self, node: NodeIndex) -> String {
        self.entries[usize::from(node)].place.clone()
    }

    pub fn node(&self, place: &str) -> Option<NodeIndex> {
        self.by_place.get(place).copied()
    }

    fn of_program(program: &Program, defs: &Defs) -> Self {
        let mut entries: Vec<Entry> = Vec::with_capacity(program.nodes.len());
        let mut children_seen = vec![0; program.nodes.len()];
        for (index, node) in (0..).zip(&program.nodes) {
            let (kind, subject) = describe_step(&node.step, defs);
            let parent = usize::from(node.parent);
            let parent_step = &program.node(node.parent).step;
            let within = within_step(parent_step, index, children_seen[parent]);
            let place = match (entries.get(parent), within) {
                (None, _) => "steps".to_owned(),
                (Some(outer), Within::Item(item)) => format!("{}[{item}]", outer.place),
                (Some(outer), Within::Field(field)) => format!("{}.{field}", outer.place),
                (Some(outer), Within::Handler(item)) => format!("{}.on[{item}]", outer.place),
            };
            children_seen[parent] += usize::from(index > 0);
            let handlers = match parent_step {
                Step::Task(Task::Montage(play)) => &play.handlers[..],
                _ => &[],
            };
            let marks = handlers.iter().filter(|(_, handler)| *handler == index);
            let details = marks.map(|&(mark, _)| mark_number(mark)).collect();
            entries.push(Entry {
                place,
                parent: node.parent,
                within,
                kind,
                subject,
                old_subjects: old_subjects_of_step(&node.step, defs),
                details,
            });
        }
        Self::new(entries)
    }

    /// A service, and the loop that restarts the root or a parallel's background, wrap the node
    /// that they are written on, and take their places from it.
    fn of_tree(tree: &TreeDef, defs: &Defs) -> Self {
        let mut entries = Vec::with_capacity(tree.nodes.len());
        let mut children_seen = vec![0; tree.nodes.len()];
        // By node: the place of the written node that it is or wraps, and the wrappers so far.
        let mut written: Vec<(String, usize)> = Vec::with_capacity(tree.nodes.len());
        let is_wrapper =
            |behavior: &Behavior| matches!(behavior, Behavior::Restart | Behavior::Service(_));
        for (index, node) in tree.nodes.iter().enumerate() {
            let parent = usize::from(node.parent);
            let item = children_seen[parent];
            children_seen[parent] += usize::from(index > 0);
            let (base, services) = match (written.get(parent), &tree.node(node.parent).behavior) {
                (None, _) => ("root".to_owned(), 0),
                (Some((base, _)), outer) if !is_wrapper(outer) => (format!("{base}[{item}]"), 0),
                (Some((base, services)), Behavior::Service(_)) => (base.clone(), services + 1),
                (Some((base, _)), _) => (base.clone(), 0),
            };
            let place = match node.behavior {
                Behavior::Restart => format!("{base}.restart"),
                Behavior::Service(_) => format!("{base}.services[{services}]"),
                _ => base.clone(),
            };
            written.push((base, services));
            let (kind, subject) = describe_node(&node.behavior, defs);
            let aborts = node.behavior.aborts();
            entries.push(Entry {
                place,
                parent: node.parent,
                within: Within::Item(item),
                kind,
                subject: subject.to_lowercase(),
                old_subjects: old_subjects_of_node(&node.behavior, defs),
                details: vec![aborts.own.into(), aborts.lower.into()],
            });
        }
        Self::new(entries)
    }
}

/// Where `child`, the nth that was compiled, is written in `parent`.
fn within_step(parent: &Step, child: NodeIndex, nth: usize) -> Within {
    let is = |field: Option<NodeIndex>| field == Some(child);
    Within::Field(match parent {
        Step::Sequence | Step::Parallel | Step::Race => return Within::Item(nth),
        Step::If(_) if nth == 0 => "then",
        Step::If(_) | Step::Commit | Step::Pay(_) | Step::Task(Task::MoveTo { .. }) => "else",
        Step::Repeat { .. } | Step::ForEach { .. } | Step::Scope { .. } => "steps",
        Step::Task(Task::Montage(play)) if is(play.on_interrupt) => "on_interrupt",
        Step::Task(Task::Montage(_)) => return Within::Handler(nth),
        Step::Task(Task::Aim(aim)) if is(aim.each) => "each",
        Step::Task(Task::Aim(aim)) if is(aim.on_cancel) => "on_cancel",
        Step::Task(Task::Dash(dash)) if is(dash.on_blocked) => "on_blocked",
        Step::Task(Task::Dash(dash)) if is(dash.on_interrupt) => "on_interrupt",
        _ => {
            debug_assert!(false, "a field that holds steps needs its name here");
            return Within::Item(nth);
        }
    })
}

fn describe_step(step: &Step, defs: &Defs) -> (&'static str, String) {
    let kind = match step {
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
        Step::Task(Task::Wait(_)) => "delay",
        Step::Task(Task::Forever) => "forever",
        Step::Task(Task::WaitFor { .. }) => "listen",
        Step::Task(Task::Press(_)) => "press",
        Step::Task(Task::Release(_)) => "release",
        Step::Task(Task::Until(_)) => "until",
        Step::Task(Task::Dash(_)) => "dash",
        Step::Task(Task::MoveTo { .. }) => "move",
        Step::Task(Task::Turn(_)) => "turn",
        Step::Task(Task::Aim(_)) => "aim",
        Step::Task(Task::Montage(play)) => {
            return ("montage", defs.montages.name(play.montage).to_lowercase());
        }
        Step::Task(Task::Custom(call)) => {
            return ("registered", defs.registry.get(call.index).name.to_string());
        }
    };
    (kind, String::new())
}

fn describe_node<'d>(behavior: &Behavior, defs: &'d Defs) -> (&'static str, &'d str) {
    let registered = |index| &*defs.registry.get(index).name;
    let kind = match behavior {
        Behavior::Select => "select",
        Behavior::Sequence => "sequence",
        Behavior::Random(_) => "random",
        Behavior::Parallel => "parallel",
        Behavior::Restart => "restart",
        Behavior::Service(service) => match &service.duty {
            Duty::Custom(call) => return ("service", registered(call.index)),
            Duty::Write(_) | Duty::Perceive(_) => "service",
        },
        Behavior::Guard(guard, _) => match guard {
            Guard::If { .. } | Guard::Chance(_) | Guard::Custom(_) => "condition",
            Guard::Cooldown(_) => "cooldown",
            Guard::Once => "once",
        },
        Behavior::Repeat(None) => "loop",
        Behavior::Repeat(Some(_)) => "repeat",
        Behavior::TimeLimit(_) => "time limit",
        Behavior::Invert | Behavior::ForceSuccess | Behavior::Subtree => "wrapper",
        Behavior::Hold(input) => return ("hold", defs.inputs.name(*input)),
        Behavior::Steer(_) => "steer",
        Behavior::Task(task) => match task {
            TreeTaskDef::Wait(None) => "idle",
            TreeTaskDef::Wait(Some(_)) => "wait",
            TreeTaskDef::WaitUntil(_) => "wait until",
            TreeTaskDef::Activate { ability, .. } => {
                return ("activate", defs.abilities.name(*ability));
            }
            TreeTaskDef::Press(_) | TreeTaskDef::Confirm | TreeTaskDef::Cancel => "input",
            TreeTaskDef::MoveTo { .. } => "move",
            TreeTaskDef::Face(_) => "face",
            TreeTaskDef::Finish(_)
            | TreeTaskDef::Aim(_)
            | TreeTaskDef::Write(_)
            | TreeTaskDef::Stop => "instant",
            TreeTaskDef::Custom(call) => return ("task", registered(call.index)),
        },
    };
    (kind, "")
}

fn old_subjects_of_step(step: &Step, defs: &Defs) -> Vec<String> {
    let names = match step {
        Step::Task(Task::Montage(play)) => defs.montages.old_names(play.montage),
        _ => &[],
    };
    names.iter().map(|name| name.to_lowercase()).collect()
}

fn old_subjects_of_node(behavior: &Behavior, defs: &Defs) -> Vec<String> {
    let names = match behavior {
        Behavior::Hold(input) => defs.inputs.old_names(*input),
        Behavior::Task(TreeTaskDef::Activate { ability, .. }) => defs.abilities.old_names(*ability),
        _ => &[],
    };
    names.iter().map(|name| name.to_lowercase()).collect()
}

fn mark_number(mark: Mark) -> u64 {
    let (kind, index) = match mark {
        Mark::Close(index) => (0, index),
        Mark::Open(index) => (1, index),
        Mark::Notify(index) => (2, index),
        Mark::End => (3, 0),
    };
    kind << 16 | u64::from(index)
}

/// The order of its marks counts, and their times do not. Files of every version hold this hash.
pub(super) fn montage_shape(montage: &MontageDef) -> u64 {
    let mut hash = Fnv::default();
    for section in &montage.sections {
        hash.text(&section.name.to_lowercase());
        for &(_, mark) in &section.marks {
            hash.number(mark_number(mark));
        }
    }
    hash.finish()
}

/// A definition that has steps.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Ability(AbilityId),
    Effect(EffectId),
    Template(TemplateId),
}

impl Owner {
    /// Such as ``effect `poison` ``.
    pub fn label(self, defs: &Defs) -> &str {
        match self {
            Self::Ability(ability) => defs.ability_label(ability),
            Self::Effect(effect) => &defs.effects[effect].label,
            Self::Template(template) => &defs.templates[template].label,
        }
    }
}

/// One content's outlines, each made when it is first asked for.
pub(super) struct Outlines<'a> {
    defs: &'a Defs,
    /// By their owner's label and their role.
    program_ids: HashMap<(&'a str, &'a str), ProgramId>,
    programs: RefCell<HashMap<u32, Rc<Outline>>>,
    trees: RefCell<HashMap<TreeId, Rc<Outline>>>,
}

impl<'a> Outlines<'a> {
    pub fn new(defs: &'a Defs) -> Self {
        let names = defs
            .programs
            .iter()
            .map(|program| (&*program.label, &*program.role));
        Self {
            defs,
            program_ids: names.zip((0..).map(ProgramId)).collect(),
            programs: RefCell::default(),
            trees: RefCell::default(),
        }
    }

    pub fn find_program(&self, owner: Owner, role: &str) -> Option<ProgramId> {
        self.program_ids
            .get(&(owner.label(self.defs), role))
            .copied()
    }

    pub fn program(&self, id: ProgramId) -> Rc<Outline> {
        let make = || Rc::new(Outline::of_program(self.defs.program(id), self.defs));
        Rc::clone(self.programs.borrow_mut().entry(id.0).or_insert_with(make))
    }

    pub fn tree(&self, id: TreeId) -> Rc<Outline> {
        let make = || Rc::new(Outline::of_tree(&self.defs.ai.trees[id], self.defs));
        Rc::clone(self.trees.borrow_mut().entry(id).or_insert_with(make))
    }
}
