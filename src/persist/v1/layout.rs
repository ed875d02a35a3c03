//! What version 1 wrote, field for field. **Never edit these types.**
//!
//! The encoding is postcard, which has no names: the order of fields and of variants is the format.
//! This file uses nothing else of the crate, so no change elsewhere can alter it.
#![allow(
    dead_code,
    reason = "a field that no converter needs must still be read past"
)]

use serde::Deserialize;

/// Flicks: 705,600,000 to a second. `u64::MAX` is never.
pub type Time = u64;
/// A serial number above 24 bits of slot.
pub type Handle = u64;
/// A place in one of the [`Manifest`]'s lists.
pub type Id = u16;
/// A step's or a tree node's number, as `numbering` gives it.
pub type Node = u16;
pub type Vec3 = [f32; 3];

/// The payload of a save, and of an exported actor.
#[derive(Deserialize)]
pub struct Saved {
    pub manifest: Manifest,
    pub up: Up,
    pub state: State,
    pub notes: Vec<Note>,
}

/// The payload of a replay.
#[derive(Deserialize)]
pub struct Tape {
    pub content: u64,
    pub seed: u64,
    pub rate: u32,
    pub label: String,
    pub steps: u32,
    pub inputs: Vec<(u32, Handle, Input)>,
    pub checks: Vec<u64>,
    pub checksum: u64,
}

#[derive(Deserialize)]
pub struct Manifest {
    pub hash: u64,
    pub tags: Vec<Entry>,
    pub attributes: Vec<Entry>,
    pub inputs: Vec<Entry>,
    pub teams: Vec<Entry>,
    pub keys: Vec<Entry>,
    pub cooldowns: Vec<Entry>,
    pub effects: Vec<Entry>,
    pub abilities: Vec<Entry>,
    pub montages: Vec<Entry>,
    pub templates: Vec<Entry>,
    pub trees: Vec<Entry>,
    pub programs: Vec<Entry>,
    pub bindings: Vec<Option<Id>>,
    pub kits: Vec<Option<Kit>>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub name: String,
    pub shape: u64,
    pub variables: Vec<(String, Type)>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Type {
    Number,
    Bool,
    Actor,
    Point,
    Targets,
}

#[derive(Deserialize)]
pub struct Kit {
    pub abilities: Vec<(Id, Option<Id>)>,
    pub effects: Vec<Id>,
    pub body: Body,
}

#[derive(Deserialize)]
pub struct Body {
    pub radius: f32,
    pub height: f32,
    pub channels: u32,
}

#[derive(Deserialize)]
pub enum Up {
    Y,
    Z,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Pose {
    pub position: Vec3,
    pub facing: Vec3,
}

#[derive(Deserialize)]
pub struct Note {
    pub id: Handle,
    pub pose: Option<Pose>,
    pub has_departed: bool,
    pub tags: Vec<Id>,
    pub untouched: Vec<Id>,
    pub running: Vec<Id>,
}

#[derive(Deserialize)]
pub struct State {
    pub now: Time,
    pub rng: Rng,
    pub things: Slab<Thing>,
    pub glances: Vec<EventCounts>,
    pub attributes: AttributeTable,
    pub effects: Slab<ActiveEffect>,
    pub grants: Slab<Grant>,
    pub runs: Slab<Run>,
    pub cues: Slab<LoopingCue>,
    pub timers: Timers,
    pub inputs: Vec<(Handle, Input)>,
    pub polled: Vec<Watcher>,
    pub yielded: Vec<(Handle, u32)>,
    pub ghosts_kept: u32,
    pub ai: AiState,
    pub event_counts: EventCounts,
}

#[derive(Deserialize)]
pub struct Rng {
    pub state: u64,
    pub increment: u64,
}

#[derive(Deserialize)]
pub struct Slab<T> {
    pub slots: Vec<Slot<T>>,
    pub free: Vec<u32>,
    pub inserted: u64,
}

#[derive(Deserialize)]
pub enum Slot<T> {
    Vacant,
    Taken(Handle, T),
}

#[derive(Deserialize)]
pub struct EventCounts {
    pub at: Time,
    pub counts: [u16; 8],
}

#[derive(Deserialize)]
pub struct AttributeTable {
    pub width: u64,
    pub cells: Vec<AttributeCell>,
}

#[derive(Deserialize)]
pub struct AttributeCell {
    pub base: f64,
    pub current: f64,
    pub max: f64,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Input {
    Press(Id),
    Release(Id),
    Held {
        inputs: u64,
        confirm: bool,
        cancel: bool,
    },
    Aim(Aim),
    Steer(Vec3),
    Confirm,
    Cancel,
}

#[derive(Deserialize)]
pub struct LoopingCue {
    pub tag: Id,
    pub on: Option<Handle>,
    pub position: Option<Vec3>,
    pub started: Time,
    pub ends: Option<Time>,
}

#[derive(Deserialize)]
pub struct Timers {
    pub deadlines: Vec<Deadline>,
    pub scheduled: u64,
    pub kept: u32,
}

#[derive(Deserialize)]
pub struct Deadline {
    pub time: Time,
    /// The phase in the top byte, then the order of scheduling.
    pub order: u64,
    pub timer: Timer,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Timer {
    EffectEnd(Handle),
    EffectPeriod(Handle),
    Step(Handle, u32),
    Montage(Handle, u32),
    Cooldown(Handle, Id),
    Lifetime(Handle),
    ZonePeriod(Handle),
    Impact(Handle),
    Move(Handle),
    Arrival(Handle),
    Retry(Handle),
    CueEnd(Handle),
    Ai(AiTimer),
}

#[derive(Clone, Copy, Deserialize)]
pub enum AiTimer {
    Frame(Handle, u32),
    Recheck(Handle),
    Look(Handle),
    Forget(Handle),
}

#[derive(Deserialize)]
pub struct Thing {
    pub life: Life,
    pub is_actor: bool,
    pub template: Id,
    pub team: Option<Id>,
    pub entity: u64,
    pub is_attached: bool,
    pub effects: Vec<Handle>,
    pub modifiers: Vec<Modifier>,
    pub watchers: Vec<(Watcher, u64)>,
    pub loose_tags: Vec<Id>,
    pub level: f64,
    pub own_team: Option<Id>,
    pub grants: Vec<Handle>,
    pub runs: Vec<Handle>,
    pub cooldowns: Vec<Cooldown>,
    pub montage: Option<Handle>,
    pub controls: Controls,
    pub blackboard: Vec<Value>,
    pub owner: Option<Handle>,
    pub credit: Option<Handle>,
    pub spawns: Vec<Handle>,
    pub origin: Origin,
    pub spawned: Time,
    pub ends: Time,
    pub home: Pose,
    pub pose: Option<Pose>,
    pub variables: Vec<Value>,
    pub cues: Vec<Handle>,
    pub form: Form,
}

#[derive(Deserialize)]
pub enum Life {
    Alive,
    Dead,
    Gone,
}

#[derive(Deserialize)]
pub enum Form {
    Actor(Motion),
    Projectile(Flight),
    Zone(Area),
}

#[derive(Deserialize)]
pub struct Modifier {
    pub effect: Handle,
    pub magnitude: f64,
    pub attribute: Id,
    pub group: u16,
    pub operation: Operation,
}

#[derive(Deserialize)]
pub enum Operation {
    Add,
    Percent,
    Multiply,
    FinalAdd,
    Override,
}

#[derive(Deserialize)]
pub struct Cooldown {
    pub id: Id,
    pub missing: u32,
    pub ends: Time,
    pub length: Time,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Watcher {
    Effect(Handle),
    Step(Handle, u32),
    MontageRate(Handle),
    Input(Handle),
    Tree(Handle),
}

#[derive(Deserialize)]
pub struct Controls {
    pub held: u64,
    pub held_answers: [bool; 2],
    pub aim: Aim,
    pub steer: Vec3,
    pub buffered: Option<(Id, Time)>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Aim {
    Ahead,
    Point(Vec3),
    Thing(Handle),
}

#[derive(Deserialize)]
pub struct Motion {
    pub walk: Option<Walk>,
    pub dash: Option<Dash>,
    pub turn: Option<Turn>,
    pub path: Vec<Vec3>,
    pub moved_until: Time,
    pub velocity: Vec3,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Mover {
    Step(Handle, u32),
    Tree(u32),
    Game,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Goal {
    Point(Vec3),
    Thing(Handle),
}

#[derive(Deserialize)]
pub struct Walk {
    pub mover: Mover,
    pub goal: Goal,
    pub within: f32,
    pub speed: Option<f32>,
    pub planned_for: Vec3,
    pub began: Time,
    pub progress: (Time, Vec3),
    pub arrives: Option<Time>,
}

#[derive(Deserialize)]
pub struct Dash {
    pub mover: Mover,
    pub velocity: Vec3,
    pub began: Time,
    pub since: Time,
    pub last_leg: (Time, Vec3),
    pub ends: Time,
    pub blocked: Option<Time>,
    pub through_actors: bool,
    pub stops: bool,
}

#[derive(Deserialize)]
pub struct Turn {
    pub mover: Mover,
    pub toward: Goal,
    pub began: Time,
    pub arrives: Option<Time>,
}

#[derive(Deserialize)]
pub struct Flight {
    pub velocity: Vec3,
    pub since: Time,
    pub target: Option<Handle>,
    pub impact: Option<Target>,
    pub already_hit: Vec<Handle>,
    pub bounces: u32,
    pub is_resting: bool,
    pub is_at_zone: bool,
    pub met_zone: Option<Time>,
    pub earliest: Time,
}

#[derive(Deserialize)]
pub struct Area {
    pub inside: Vec<Handle>,
    pub effects: Vec<(Handle, Handle)>,
    pub immune: Vec<(Handle, u16)>,
    pub next_period: Time,
}

#[derive(Deserialize)]
pub enum Value {
    None,
    Number(f64),
    Thing(Handle),
    Point(Vec3),
    List(Vec<Target>),
}

#[derive(Clone, Copy, Deserialize)]
pub enum Target {
    Hit {
        actor: Option<Handle>,
        point: Vec3,
        normal: Vec3,
        distance: f32,
        tags: [Option<Id>; 2],
    },
    Actor(Handle),
    Location {
        start: Vec3,
        end: Vec3,
    },
}

#[derive(Deserialize)]
pub struct ActiveEffect {
    pub def: Id,
    pub status: Status,
    pub stacks: u32,
    pub target: Handle,
    pub source: Option<Handle>,
    pub origin: Origin,
    pub level: f64,
    pub started: Time,
    pub duration: Time,
    pub ends: Time,
    pub period: Time,
    pub next_period: Time,
    pub has_parting_stack: bool,
    pub variables: Vec<Value>,
    pub extra_tags: Vec<Id>,
    pub cues: Vec<Handle>,
}

#[derive(Deserialize)]
pub enum Status {
    Active,
    Inhibited,
    Expiring,
    Lapsed,
    Removed,
}

#[derive(Deserialize)]
pub struct Grant {
    pub ability: Id,
    pub owner: Handle,
    pub level: f64,
    pub input: Option<Id>,
    pub given_by: Option<(Handle, u16)>,
    pub status: GrantStatus,
    pub memory: Vec<Value>,
    pub last_started: Option<Time>,
}

#[derive(Deserialize)]
pub enum GrantStatus {
    Active,
    Finishing,
    Removed,
}

#[derive(Deserialize)]
pub struct Run {
    pub program: u32,
    pub host: Host,
    pub me: Handle,
    pub source: Option<Handle>,
    pub origin: Origin,
    pub level: f64,
    pub started: Time,
    pub activation: Option<Activation>,
    pub variables: Vec<Value>,
    pub targets: Value,
    pub event: Payload,
    pub result: Outcome,
    pub active: Vec<Active>,
    pub held: Vec<Holding>,
    pub montage: Option<Playing>,
    pub tokens: u32,
    pub wakes: u32,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Host {
    Grant(Handle),
    Effect(Handle),
    Thing(Handle),
}

#[derive(Deserialize)]
pub struct Origin {
    pub ability: Option<Id>,
    pub effect: Option<Id>,
    pub cause: Option<u64>,
}

#[derive(Deserialize)]
pub struct Activation {
    pub ability: Id,
    pub input: Option<Id>,
    pub is_committed: bool,
    pub released: Option<Time>,
    pub is_for_tree: bool,
    pub is_echo: bool,
}

#[derive(Deserialize)]
pub struct Payload {
    pub tag: Option<Id>,
    pub instigator: Option<Handle>,
    pub target: Option<Handle>,
    pub causer: Option<Handle>,
    pub magnitude: f64,
    pub change: f64,
    pub ability: Option<Id>,
    pub is_echo: bool,
    pub targets: Value,
    pub tags: Vec<Id>,
    pub instigator_tags: Vec<Id>,
    pub target_tags: Vec<Id>,
    pub outcome: Outcome,
}

#[derive(Deserialize)]
pub struct Outcome {
    pub raw: f64,
    pub mitigated: f64,
    pub absorbed: f64,
    pub dealt: f64,
    pub overkill: f64,
    pub landed: bool,
    pub killed: bool,
}

#[derive(Deserialize)]
pub struct Active {
    pub node: Node,
    pub token: u32,
    pub state: NodeState,
}

#[derive(Deserialize)]
pub enum NodeState {
    Open,
    Timed {
        since: Time,
        ends: Time,
    },
    Listening(Topic),
    Repeating {
        passes_left: u32,
        began: Time,
        wakes: u32,
    },
    Each {
        list: Value,
        next: u32,
        outer: Value,
    },
    Group {
        left: u16,
        is_starting: bool,
    },
    Moving(Handle),
    Custom(Vec<u8>),
}

#[derive(Deserialize)]
pub enum Topic {
    Event(Id),
    TagAdded(Id),
    TagRemoved(Id),
    Attribute(Id),
    EffectApplied(Option<Id>),
    EffectRemoved(Option<Id>),
    Activated(Option<Id>),
    Ended(Option<Id>),
    Press(Id),
    Release(Id),
    Confirm,
    Cancel,
}

#[derive(Deserialize)]
pub struct Holding {
    pub node: Node,
    pub window: Option<u16>,
    pub what: Held,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Held {
    Tag(Id),
    Effect(Handle),
    Cue(Handle),
    Spawn(Handle),
}

#[derive(Deserialize)]
pub struct Playing {
    pub montage: Id,
    pub node: Node,
    pub section: u16,
    pub mark: u16,
    pub next_section: Option<u16>,
    pub since: Time,
    pub position: Time,
    pub rate: f64,
    pub token: u32,
    pub open_windows: Vec<u16>,
}

#[derive(Deserialize)]
pub struct AiState {
    pub agents: Vec<(Handle, Option<Agent>)>,
    pub senses: Vec<(Handle, Senses)>,
    pub yielded: Vec<(Handle, u32)>,
    pub tokens: u32,
}

#[derive(Deserialize)]
pub struct Agent {
    pub tree: Option<Id>,
    pub is_overridden: bool,
    pub frames: Vec<Frame>,
    pub observers: Vec<Observer>,
    pub rests: Vec<(Node, Time)>,
    pub undos: Vec<(Node, Undo)>,
    pub extensions: Vec<(u32, Vec<u8>)>,
}

#[derive(Deserialize)]
pub struct Frame {
    pub node: Node,
    pub token: u32,
    pub since: Time,
    pub memory: Memory,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Memory {
    Nothing,
    PassesLeft(u32),
    Drawn(u64),
    Running(Handle),
    Moving,
    Holding,
    Steering,
    Ending(bool),
}

#[derive(Deserialize)]
pub struct Observer {
    pub node: Node,
    pub scope: Node,
    pub holds: bool,
    pub value: Value,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Undo {
    Run(Handle),
    Aim,
    Buffered(Node, Time),
}

#[derive(Deserialize)]
pub struct Senses {
    pub known: Vec<Known>,
    pub next_look: Time,
    pub next_forgetting: Time,
}

#[derive(Deserialize)]
pub struct Known {
    pub thing: Handle,
    pub is_seen: bool,
    pub position: Option<Vec3>,
    pub sensed: Time,
    pub forgotten: Time,
}
