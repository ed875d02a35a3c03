//! Turns random bytes into actions that make sense for some content.

use super::action::{Action, Deed, Member, Spot, Values};
use crate::content::{Defs, Start, Step, Task, Topic, Variable};
use crate::expr::Type;
use crate::ids::{AbilityId, EffectId, InputId, TagId, TemplateId};

/// The bytes of one action.
pub(super) type Dice = [u8; 8];

const MOST_MEMBERS: usize = 12;

/// A repeat after a restore is no longer than this, so that a flow stays in proportion to its bytes.
const LONGEST_REPEAT: usize = 12;

/// In milliseconds: the usual steps, round times that meet deadlines exactly, and long hitches.
const STEPS: [u32; 16] = [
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

pub(super) fn write(defs: &Defs, dice: &[Dice]) -> Vec<Action> {
    let templates = defs.templates.iter();
    let actors =
        templates.filter(|(_, it)| it.actor().is_some() && values(&it.variables, 0).is_some());
    let mut writer = Writer {
        defs,
        actors: actors.map(|(id, _)| id).collect(),
        events: awaited_events(defs),
        cast: Vec::new(),
        spawned: 0,
        snapshot: None,
        actions: Vec::new(),
    };
    for &dice in dice {
        writer.roll(dice);
    }
    writer.actions
}

/// What a member is likely to have, so that most actions on it do something.
#[derive(Clone)]
struct Role {
    member: Member,
    abilities: Vec<AbilityId>,
    effects: Vec<EffectId>,
    pressed: Vec<InputId>,
}

struct Writer<'a> {
    defs: &'a Defs,
    actors: Vec<TemplateId>,
    events: Vec<TagId>,
    cast: Vec<Role>,
    spawned: usize,
    /// Where the actions after the last snapshot start, and the cast then.
    snapshot: Option<(usize, Vec<Role>)>,
    actions: Vec<Action>,
}

impl Writer<'_> {
    fn roll(&mut self, dice: Dice) -> Option<()> {
        let mut kinds = ODDS
            .iter()
            .flat_map(|&(kind, odds)| std::iter::repeat_n(kind, odds));
        let has_company = self.cast.len() >= 2 || self.spawned == MOST_MEMBERS;
        let kind = if has_company {
            kinds.nth(dice[0].into())?
        } else {
            Kind::Spawn
        };
        match kind {
            Kind::Step => self
                .actions
                .push(Action::Step(pick(&STEPS, dice[3].into())?)),
            Kind::Spawn => self.spawn(dice)?,
            Kind::Snapshot => {
                self.actions.push(Action::Snapshot);
                self.snapshot = Some((self.actions.len(), self.cast.clone()));
            }
            Kind::Restore => {
                let (start, cast) = self.snapshot.clone()?;
                let since = self.actions[start..].iter().take(LONGEST_REPEAT);
                let again = since.take_while(|it| it.spawns().is_none() && **it != Action::Restore);
                let again: Vec<Action> = again.cloned().collect();
                self.cast = cast;
                self.actions.push(Action::Restore);
                self.actions.extend(again);
            }
            _ => self.act(kind, dice)?,
        }
        Some(())
    }

    fn spawn(&mut self, [_, _, team, low, high, amount, x, y]: Dice) -> Option<()> {
        let template =
            pick(&self.actors, number(low, high)).filter(|_| self.spawned < MOST_MEMBERS)?;
        let (def, member) = (&self.defs.templates[template], self.spawned);
        let actor = def.actor()?;
        // The first two are mostly foes.
        let team = nth(self.defs.teams.ids(), member + usize::from(team / 224))
            .filter(|_| actor.team.is_none());
        // They start close and face the middle, so that their blows meet.
        let at = spot(x, y, 0.25);
        let facing = if at == [0.0; 2] {
            [1.0, 0.0]
        } else {
            at.map(|it| 0.0 - it)
        };
        let values = values(&def.variables, amount)?;
        self.actions.push(Action::On(
            member,
            Deed::Spawn {
                template,
                team,
                at,
                facing,
                values,
            },
        ));
        let abilities = actor.abilities.iter().map(|it| it.ability).collect();
        self.cast.push(Role {
            member,
            abilities,
            effects: Vec::new(),
            pressed: Vec::new(),
        });
        self.spawned += 1;
        Some(())
    }

    fn act(&mut self, kind: Kind, [_, who, other, low, high, amount, x, y]: Dice) -> Option<()> {
        let (defs, choice, at) = (
            self.defs,
            number(low, high),
            nth(0..self.cast.len(), who.into())?,
        );
        let other = nth(self.cast.iter(), other.into())?.member;
        let role = &mut self.cast[at];
        let (member, figure) = (role.member, pick(&AMOUNTS, amount.into())?);
        let own = pick(&role.abilities, choice);
        let bound = own
            .and_then(|it| defs.abilities[it].input)
            .filter(|_| x < 208);
        let input = bound.or_else(|| nth(defs.inputs.ids(), y.into()));
        let mut push = |deed| self.actions.push(Action::On(member, deed));
        match kind {
            Kind::Activate => push(activation(defs, own?, other, x)),
            Kind::Press => {
                role.pressed.push(input?);
                push(Deed::Press(input?));
            }
            Kind::Tap => [Deed::Press(input?), Deed::Release(input?)]
                .into_iter()
                .for_each(push),
            Kind::Release => push(Deed::Release(role.pressed.pop().or(input)?)),
            Kind::Confirm => push(Deed::Confirm),
            Kind::Cancel => push(Deed::Cancel),
            Kind::Aim if low < 160 => push(Deed::AimAt(other)),
            Kind::Aim => push(Deed::AimAtSpot(spot(x, y, 1.0))),
            Kind::Steer => push(Deed::Steer(if low < 96 {
                [0.0; 2]
            } else {
                spot(x, y, 0.125)
            })),
            Kind::Teleport if cfg!(feature = "arena") => push(Deed::Teleport(spot(
                x,
                y,
                if low < 128 { 0.25 } else { 2.0 },
            ))),
            Kind::CancelAbility => push(Deed::CancelAbility(own?)),
            Kind::Grant => {
                let ability = nth(defs.abilities.ids(), choice)?;
                role.abilities.push(ability);
                push(Deed::Grant(ability));
                if y < 160 {
                    push(activation(defs, ability, other, x));
                }
            }
            Kind::Revoke => push(Deed::Revoke(own?)),
            Kind::Apply => {
                let again = pick(&role.effects, choice).filter(|_| x < 80);
                let effect = again.or_else(|| nth(defs.effects.ids(), choice))?;
                let values = values(&defs.effects[effect].variables, amount)?;
                role.effects.push(effect);
                role.abilities
                    .extend(defs.effects[effect].abilities.iter().map(|it| it.ability));
                push(Deed::Apply {
                    effect,
                    source: other,
                    stacks: 1 + u32::from(y / 224) * 2,
                    values,
                });
            }
            Kind::Remove => {
                let effect = pick(&role.effects, choice).filter(|_| x < 192);
                push(Deed::Remove(
                    effect.or_else(|| nth(defs.effects.ids(), choice))?,
                    (y >= 160).then_some(1),
                ));
            }
            Kind::Damage if defs.vital.is_some() => push(Deed::Damage(figure, other)),
            Kind::Heal if defs.vital.is_some() => push(Deed::Heal(figure, other)),
            Kind::Send => push(Deed::Send {
                event: pick(&self.events, choice)?,
                magnitude: figure,
                instigator: other,
            }),
            Kind::SetBase => {
                // Any figure is fair for a pool. Other attributes may have ranges that only the designer knows.
                let pools: Vec<_> = defs
                    .attributes
                    .ids()
                    .filter(|&it| defs.attributes[it].is_pool)
                    .collect();
                push(Deed::SetBase(pick(&pools, choice)?, figure));
            }
            Kind::Despawn => {
                push(Deed::Despawn);
                self.cast.remove(at);
            }
            _ => {}
        }
        Some(())
    }
}

/// One that a player's input starts mostly has no target.
fn activation(defs: &Defs, ability: AbilityId, other: Member, die: u8) -> Deed {
    let odds = if defs.abilities[ability].input.is_some() {
        64
    } else {
        208
    };
    Deed::Activate(ability, (die < odds).then_some(other))
}

/// The events that something listens for, but for the built-in ones, which the fight itself sends.
fn awaited_events(defs: &Defs) -> Vec<TagId> {
    let abilities = || defs.abilities.iter().map(|(_, it)| it);
    let triggers = (abilities().flat_map(|it| &it.triggers))
        .chain(defs.effects.iter().flat_map(|(_, it)| &it.triggers))
        .chain(defs.templates.iter().flat_map(|(_, it)| &it.triggers));
    let waits =
        (defs.programs.iter().flat_map(|it| &it.nodes)).filter_map(|node| match node.step {
            Step::Task(Task::Listen { topic, .. }) => Some(topic),
            _ => None,
        });
    let topics = (triggers.map(|it| it.topic).chain(waits))
        .chain(abilities().flat_map(|it| it.activated_by.iter().copied()));
    let mut events: Vec<TagId> = topics
        .filter_map(|topic| match topic {
            Topic::Event(tag) if !super::invariants::is_built_in(defs, tag) => Some(tag),
            _ => None,
        })
        .collect();
    events.sort_unstable();
    events.dedup();
    events
}

/// `None` when a parameter is not a number, so that only content can give it.
fn values(variables: &[Variable], die: u8) -> Option<Values> {
    let required = variables
        .iter()
        .filter(|it| matches!(it.start, Start::Required));
    let value = [5.0, 1.0, 20.0][usize::from(die) % 3];
    required
        .map(|it| (it.of == Type::Number).then(|| (it.name.to_string(), value)))
        .collect()
}

fn number(low: u8, high: u8) -> usize {
    u16::from_le_bytes([low, high]).into()
}

fn nth<T>(mut items: impl ExactSizeIterator<Item = T>, choice: usize) -> Option<T> {
    items.nth(choice.checked_rem(items.len())?)
}

fn pick<T: Copy>(items: &[T], choice: usize) -> Option<T> {
    nth(items.iter().copied(), choice)
}

/// Up to seven `unit`s from the origin along each axis.
fn spot(x: u8, y: u8, unit: f32) -> Spot {
    [x, y].map(|die| (f32::from(die % 15) - 7.0) * unit)
}
