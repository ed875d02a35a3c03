//! Turns random bytes into actions that make sense for some content.

use glam::Vec3;

use crate::base::events::HitKind;
use crate::base::ids::{AbilityId, EffectId, InputId, TagId, TemplateId};
use crate::base::time::Time;
use crate::content::expr::Type;
use crate::content::{Defs, Start, Step, Task, Topic, Variable};
use crate::tools::scenario::{Facing, Given, Input, MAX_MEMBERS, Member, Place};

/// The bytes of one action.
pub(super) type ActionBytes = [u8; 8];

/// A repeat after a restore is no longer than this, so that a flow stays in proportion to its bytes.
const MAX_REPEAT: usize = 12;

/// In milliseconds: the usual steps, round times that meet deadlines exactly, and long hitches.
const STEPS: [u64; 16] = [
    100, 16, 17, 33, 1, 0, 50, 200, 250, 300, 333, 500, 700, 1000, 2000, 5000,
];

const AMOUNTS: [f64; 8] = [10.0, 1.0, 0.0, 25.0, 2.5, 60.0, 100.0, 5000.0];

#[derive(Clone, Copy)]
enum Kind {
    Step,
    Activate,
    Press,
    Tap,
    Release,
    Confirm,
    Cancel,
    Aim,
    Steer,
    Teleport,
    CancelAbility,
    Grant,
    Revoke,
    Apply,
    Remove,
    Damage,
    Heal,
    Send,
    SetBase,
    Spawn,
    Despawn,
    Snapshot,
    Restore,
}

/// Out of 256.
const ODDS: [(Kind, usize); 23] = [
    (Kind::Step, 62),
    (Kind::Activate, 26),
    (Kind::Press, 14),
    (Kind::Tap, 10),
    (Kind::Release, 8),
    (Kind::Confirm, 7),
    (Kind::Cancel, 3),
    (Kind::Aim, 6),
    (Kind::Steer, 4),
    (Kind::Teleport, 4),
    (Kind::CancelAbility, 6),
    (Kind::Grant, 20),
    (Kind::Revoke, 4),
    (Kind::Apply, 28),
    (Kind::Remove, 7),
    (Kind::Damage, 14),
    (Kind::Heal, 4),
    (Kind::Send, 7),
    (Kind::SetBase, 6),
    (Kind::Spawn, 4),
    (Kind::Despawn, 3),
    (Kind::Snapshot, 5),
    (Kind::Restore, 4),
];

pub(super) fn generate(defs: &Defs, bytes: &[ActionBytes]) -> (Vec<Member>, Vec<Input>) {
    let templates = defs.templates.iter();
    let actors =
        templates.filter(|(_, def)| def.actor().is_some() && values(&def.variables, 0).is_some());
    let mut generator = Generator {
        defs,
        actors: actors.map(|(id, _)| id).collect(),
        events: awaited_events(defs),
        cast: Vec::new(),
        members: Vec::new(),
        snapshot: None,
        actions: Vec::new(),
    };
    for &action in bytes {
        generator.add_action(Draw::from(action));
    }
    (generator.members, generator.actions)
}

pub(super) fn name(place: usize) -> String {
    format!("actor_{}", place + 1)
}

/// What a member is likely to have, so that most actions on it do something.
#[derive(Clone)]
struct Loadout {
    member: usize,
    abilities: Vec<AbilityId>,
    effects: Vec<EffectId>,
    pressed: Vec<InputId>,
}

struct Generator<'a> {
    defs: &'a Defs,
    actors: Vec<TemplateId>,
    events: Vec<TagId>,
    /// Of the members that are still there.
    cast: Vec<Loadout>,
    members: Vec<Member>,
    /// Where the actions after the last snapshot start, and the cast then.
    snapshot: Option<(usize, Vec<Loadout>)>,
    actions: Vec<Input>,
}

/// The bytes of one action, by what each decides.
#[derive(Clone, Copy)]
struct Draw {
    kind: u8,
    who: u8,
    /// The other actor, or for a spawn its team.
    other: u8,
    /// Which ability, effect or other definition.
    choice: usize,
    /// The low byte of `choice`, for the kinds that need no definition.
    variant: u8,
    amount: u8,
    /// A place, or for the kinds that need none, two more chances out of 256.
    x: u8,
    y: u8,
}

impl From<ActionBytes> for Draw {
    fn from([kind, who, other, low, high, amount, x, y]: ActionBytes) -> Self {
        Self {
            kind,
            who,
            other,
            choice: u16::from_le_bytes([low, high]).into(),
            variant: low,
            amount,
            x,
            y,
        }
    }
}

impl Draw {
    fn kind(self) -> Kind {
        let mut kinds = ODDS
            .iter()
            .flat_map(|&(kind, odds)| std::iter::repeat_n(kind, odds));
        kinds.nth(self.kind.into()).expect("the odds add up to 256")
    }

    fn amount(self) -> f64 {
        AMOUNTS[usize::from(self.amount) % AMOUNTS.len()]
    }

    /// Up to seven `unit`s from the origin along each axis.
    fn point(self, unit: f32) -> Vec3 {
        let [x, y] = [self.x, self.y].map(|byte| (f32::from(byte % 15) - 7.0) * unit);
        Vec3::new(x, y, 0.0)
    }
}

impl Generator<'_> {
    /// Adds nothing if the content has nothing of the kind that was drawn.
    fn add_action(&mut self, draw: Draw) {
        // Most actions need two actors.
        let must_spawn = self.cast.len() < 2 && self.members.len() < MAX_MEMBERS;
        let kind = if must_spawn { Kind::Spawn } else { draw.kind() };
        let action = match kind {
            Kind::Step => {
                let millis = STEPS[usize::from(draw.variant) % STEPS.len()];
                Some(Input::Step(Time::from_millis(millis)))
            }
            Kind::Spawn => self.spawn(draw),
            Kind::Snapshot => {
                self.snapshot = Some((self.actions.len() + 1, self.cast.clone()));
                Some(Input::Snapshot)
            }
            Kind::Restore => return self.restore_and_repeat(),
            _ => self.action_on_member(kind, draw),
        };
        self.actions.extend(action);
    }

    /// Repeats what followed the snapshot, so that the two passes can be compared.
    fn restore_and_repeat(&mut self) {
        let Some((start, cast)) = self.snapshot.clone() else {
            return;
        };
        let since = self.actions[start..].iter().take(MAX_REPEAT);
        let again = since.take_while(|action| !matches!(action, Input::Spawn(_) | Input::Restore));
        let again: Vec<Input> = again.cloned().collect();
        self.cast = cast;
        self.actions.push(Input::Restore);
        self.actions.extend(again);
    }

    fn spawn(&mut self, draw: Draw) -> Option<Input> {
        let index = self.members.len();
        let template = pick(&self.actors, draw.choice).filter(|_| index < MAX_MEMBERS)?;
        let def = &self.defs.templates[template];
        let actor = def.actor()?;
        let mut member = Member::new(&name(index), template);
        // The first two are mostly foes.
        member.team = nth(self.defs.teams.ids(), index + usize::from(draw.other / 224))
            .filter(|_| actor.team.is_none());
        member.values = values(&def.variables, draw.amount)?;
        // They start close and face the middle, so that their blows meet.
        let at = draw.point(0.25);
        if cfg!(feature = "arena") && at != Vec3::ZERO {
            member.at = at;
            member.facing = Facing::Direction(Vec3::ZERO - at);
        }
        self.members.push(member);
        self.cast.push(Loadout {
            member: index,
            abilities: actor.abilities.iter().map(|grant| grant.ability).collect(),
            effects: Vec::new(),
            pressed: Vec::new(),
        });
        Some(Input::Spawn(index))
    }

    fn action_on_member(&mut self, kind: Kind, draw: Draw) -> Option<Input> {
        let defs = self.defs;
        let index = nth(0..self.cast.len(), draw.who.into())?;
        let other = nth(self.cast.iter(), draw.other.into())?.member;
        let loadout = &mut self.cast[index];
        let who = loadout.member;
        let own_ability = pick(&loadout.abilities, draw.choice);
        // Mostly an input that does something for this actor.
        let bound = own_ability.and_then(|ability| defs.abilities[ability].input);
        let input = bound
            .filter(|_| draw.x < 208)
            .or_else(|| nth(defs.inputs.ids(), draw.y.into()));
        Some(match kind {
            Kind::Activate => activation(defs, who, own_ability?, other, draw),
            Kind::Press => {
                loadout.pressed.push(input?);
                Input::Press(who, input?)
            }
            Kind::Tap => Input::Tap(who, input?),
            Kind::Release => Input::Release(who, loadout.pressed.pop().or(input)?),
            Kind::Confirm => Input::Confirm(who),
            Kind::Cancel => Input::Cancel(who),
            Kind::Aim if draw.variant < 160 => Input::Aim(who, Some(Place::Member(other))),
            Kind::Aim if draw.variant >= 224 => Input::AimAlong(who, draw.point(1.0)),
            Kind::Aim => Input::Aim(who, Some(Place::Point(draw.point(1.0)))),
            Kind::Steer if draw.variant < 96 => Input::Steer(who, Vec3::ZERO),
            Kind::Steer => Input::Steer(who, draw.point(0.125)),
            Kind::Teleport if draw.variant < 128 => {
                Input::Teleport(who, Place::Point(draw.point(0.25)))
            }
            Kind::Teleport => Input::Teleport(who, Place::Point(draw.point(2.0))),
            Kind::CancelAbility => Input::CancelAbility(who, own_ability?),
            Kind::Grant => {
                let ability = nth(defs.abilities.ids(), draw.choice)?;
                loadout.abilities.push(ability);
                let grant = Input::Grant {
                    who,
                    ability,
                    level: None,
                    input: None,
                };
                if draw.y >= 160 {
                    return Some(grant);
                }
                // Most are used at once, or few abilities would ever run.
                self.actions.push(grant);
                activation(defs, who, ability, other, draw)
            }
            Kind::Revoke => Input::Revoke(who, own_ability?),
            Kind::Apply => loadout.apply(defs, other, draw)?,
            Kind::Remove => loadout.remove(defs, draw)?,
            Kind::Damage => hit(defs, who, HitKind::Damage, other, draw)?,
            Kind::Heal => hit(defs, who, HitKind::Heal, other, draw)?,
            Kind::Send => Input::Send {
                who,
                event: pick(&self.events, draw.choice)?,
                magnitude: draw.amount(),
                instigator: Some(other),
                target: Some(other),
            },
            Kind::SetBase => {
                // Any figure is fair for a pool. Other attributes may have ranges that only the designer knows.
                let ids = defs.attributes.ids();
                let pools: Vec<_> = ids.filter(|&id| defs.attributes[id].is_pool).collect();
                Input::SetBase(who, pick(&pools, draw.choice)?, draw.amount())
            }
            Kind::Despawn => Input::Despawn(self.cast.remove(index).member),
            Kind::Step | Kind::Spawn | Kind::Snapshot | Kind::Restore => {
                unreachable!("`add_action` makes those that are on no member")
            }
        })
    }
}

impl Loadout {
    fn apply(&mut self, defs: &Defs, source: usize, draw: Draw) -> Option<Input> {
        // Often one that it has had before, so that effects stack and refresh.
        let again = pick(&self.effects, draw.choice).filter(|_| draw.x < 80);
        let effect = again.or_else(|| nth(defs.effects.ids(), draw.choice))?;
        let def = &defs.effects[effect];
        let values = values(&def.variables, draw.amount)?;
        self.effects.push(effect);
        self.abilities
            .extend(def.abilities.iter().map(|grant| grant.ability));
        Some(Input::Apply {
            who: self.member,
            effect,
            source: Some(source),
            level: None,
            stacks: if draw.y < 224 { 1 } else { 3 },
            duration: None,
            values,
            tags: Vec::new(),
        })
    }

    fn remove(&self, defs: &Defs, draw: Draw) -> Option<Input> {
        let applied = pick(&self.effects, draw.choice).filter(|_| draw.x < 192);
        Some(Input::Remove {
            who: self.member,
            effect: applied.or_else(|| nth(defs.effects.ids(), draw.choice))?,
            stacks: (draw.y >= 160).then_some(1),
        })
    }
}

fn activation(defs: &Defs, who: usize, ability: AbilityId, target: usize, draw: Draw) -> Input {
    // One that a player's input starts mostly has no target.
    let has_input = defs.abilities[ability].input.is_some();
    let odds = if has_input { 64 } else { 208 };
    Input::Activate {
        who,
        ability,
        target: (draw.x < odds).then_some(target),
    }
}

/// `None` if the content has no vital attribute to hit.
fn hit(defs: &Defs, who: usize, kind: HitKind, attacker: usize, draw: Draw) -> Option<Input> {
    defs.vital.map(|_| Input::Hit {
        who,
        kind,
        amount: draw.amount(),
        attacker: Some(attacker),
        tags: Vec::new(),
        effects: Vec::new(),
        attribute: None,
    })
}

/// The events that something listens for, but for the built-in ones, which the fight itself sends.
fn awaited_events(defs: &Defs) -> Vec<TagId> {
    let abilities = || defs.abilities.iter().map(|(_, def)| def);
    let triggers = (abilities().flat_map(|ability| &ability.triggers))
        .chain(defs.effects.iter().flat_map(|(_, def)| &def.triggers))
        .chain(defs.templates.iter().flat_map(|(_, def)| &def.triggers));
    let waits = (defs.programs.iter().flat_map(|program| &program.nodes)).filter_map(|node| {
        match node.step {
            Step::Task(Task::WaitFor { topic, .. }) => Some(topic),
            _ => None,
        }
    });
    let topics = (triggers.map(|trigger| trigger.topic).chain(waits))
        .chain(abilities().flat_map(|ability| ability.activated_by.iter().copied()));
    let mut events: Vec<TagId> = topics
        .filter_map(|topic| match topic {
            Topic::Event(tag) if !crate::tools::invariants::is_built_in(defs, tag) => Some(tag),
            _ => None,
        })
        .collect();
    events.sort_unstable();
    events.dedup();
    events
}

/// `None` when a parameter is not a number, so that only content can give it.
fn values(variables: &[Variable], byte: u8) -> Option<Vec<(String, Given)>> {
    let required = variables
        .iter()
        .filter(|variable| matches!(variable.start, Start::Required));
    let value = [5.0, 1.0, 20.0][usize::from(byte) % 3];
    required
        .map(|variable| {
            (variable.of == Type::Number).then(|| (variable.name.to_string(), Given::Number(value)))
        })
        .collect()
}

fn nth<T>(mut items: impl ExactSizeIterator<Item = T>, choice: usize) -> Option<T> {
    items.nth(choice.checked_rem(items.len())?)
}

fn pick<T: Copy>(items: &[T], choice: usize) -> Option<T> {
    nth(items.iter().copied(), choice)
}
