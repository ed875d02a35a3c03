//! Turns random bytes into actions that make sense for some content.

use glam::Vec3;

use crate::base::events::HitKind;
use crate::base::ids::{AbilityId, EffectId, InputId, TagId, TemplateId};
use crate::base::time::Time;
use crate::content::expr::Type;
use crate::content::{Defs, Start, Step, Task, Topic, Variable};
use crate::tools::scenario::{Facing, Given, Input, MOST_MEMBERS, Member, Place};

/// The bytes of one action.
pub(super) type Dice = [u8; 8];

/// A repeat after a restore is no longer than this, so that a flow stays in proportion to its bytes.
const LONGEST_REPEAT: usize = 12;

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

pub(super) fn write(defs: &Defs, dice: &[Dice]) -> (Vec<Member>, Vec<Input>) {
    let templates = defs.templates.iter();
    let actors =
        templates.filter(|(_, it)| it.actor().is_some() && values(&it.variables, 0).is_some());
    let mut writer = Writer {
        defs,
        actors: actors.map(|(id, _)| id).collect(),
        events: awaited_events(defs),
        cast: Vec::new(),
        members: Vec::new(),
        snapshot: None,
        actions: Vec::new(),
    };
    for &dice in dice {
        writer.roll(dice);
    }
    (writer.members, writer.actions)
}

pub(super) fn name(place: usize) -> String {
    format!("actor_{}", place + 1)
}

/// What a member is likely to have, so that most actions on it do something.
#[derive(Clone)]
struct Role {
    member: usize,
    abilities: Vec<AbilityId>,
    effects: Vec<EffectId>,
    pressed: Vec<InputId>,
}

struct Writer<'a> {
    defs: &'a Defs,
    actors: Vec<TemplateId>,
    events: Vec<TagId>,
    /// Of the members that are still there.
    cast: Vec<Role>,
    members: Vec<Member>,
    /// Where the actions after the last snapshot start, and the cast then.
    snapshot: Option<(usize, Vec<Role>)>,
    actions: Vec<Input>,
}

impl Writer<'_> {
    fn roll(&mut self, dice: Dice) -> Option<()> {
        let mut kinds = ODDS
            .iter()
            .flat_map(|&(kind, odds)| std::iter::repeat_n(kind, odds));
        let has_company = self.cast.len() >= 2 || self.members.len() == MOST_MEMBERS;
        match if has_company {
            kinds.nth(dice[0].into())?
        } else {
            Kind::Spawn
        } {
            Kind::Step => self.actions.push(Input::Step(Time::from_millis(pick(
                &STEPS,
                dice[3].into(),
            )?))),
            Kind::Spawn => self.spawn(dice)?,
            Kind::Snapshot => {
                self.actions.push(Input::Snapshot);
                self.snapshot = Some((self.actions.len(), self.cast.clone()));
            }
            Kind::Restore => {
                let (start, cast) = self.snapshot.clone()?;
                let since = self.actions[start..].iter().take(LONGEST_REPEAT);
                let again = since.take_while(|it| !matches!(it, Input::Spawn(_) | Input::Restore));
                let again: Vec<Input> = again.cloned().collect();
                self.cast = cast;
                self.actions.push(Input::Restore);
                self.actions.extend(again);
            }
            kind => {
                let action = self.action(kind, dice)?;
                self.actions.push(action);
            }
        }
        Some(())
    }

    fn spawn(&mut self, [_, _, team, low, high, amount, x, y]: Dice) -> Option<()> {
        let place = self.members.len();
        let template = pick(&self.actors, number(low, high)).filter(|_| place < MOST_MEMBERS)?;
        let def = &self.defs.templates[template];
        let (actor, mut member) = (def.actor()?, Member::new(&name(place), template));
        // The first two are mostly foes.
        member.team = nth(self.defs.teams.ids(), place + usize::from(team / 224))
            .filter(|_| actor.team.is_none());
        member.values = values(&def.variables, amount)?;
        // They start close and face the middle, so that their blows meet.
        let at = spot(x, y, 0.25);
        if cfg!(feature = "arena") && at != Vec3::ZERO {
            (member.at, member.facing) = (at, Facing::Direction(Vec3::ZERO - at));
        }
        self.members.push(member);
        self.actions.push(Input::Spawn(place));
        let abilities = actor.abilities.iter().map(|it| it.ability).collect();
        self.cast.push(Role {
            member: place,
            abilities,
            effects: Vec::new(),
            pressed: Vec::new(),
        });
        Some(())
    }

    fn action(
        &mut self,
        kind: Kind,
        [_, who, other, low, high, amount, x, y]: Dice,
    ) -> Option<Input> {
        let (defs, choice, at) = (
            self.defs,
            number(low, high),
            nth(0..self.cast.len(), who.into())?,
        );
        let other = nth(self.cast.iter(), other.into())?.member;
        let role = &mut self.cast[at];
        let (who, figure) = (role.member, pick(&AMOUNTS, amount.into())?);
        let own = pick(&role.abilities, choice);
        let bound = own
            .and_then(|it| defs.abilities[it].input)
            .filter(|_| x < 208);
        let input = bound.or_else(|| nth(defs.inputs.ids(), y.into()));
        let activation = |ability: AbilityId| {
            // One that a player's input starts mostly has no target.
            let odds = if defs.abilities[ability].input.is_some() {
                64
            } else {
                208
            };
            Input::Activate {
                who,
                ability,
                target: (x < odds).then_some(other),
            }
        };
        let hit = |kind| {
            let (attacker, tags, effects) = (Some(other), Vec::new(), Vec::new());
            (defs.vital).map(|_| Input::Hit {
                who,
                kind,
                amount: figure,
                attacker,
                tags,
                effects,
                attribute: None,
            })
        };
        Some(match kind {
            Kind::Activate => activation(own?),
            Kind::Press => {
                role.pressed.push(input?);
                Input::Press(who, input?)
            }
            Kind::Tap => Input::Tap(who, input?),
            Kind::Release => Input::Release(who, role.pressed.pop().or(input)?),
            Kind::Confirm => Input::Confirm(who),
            Kind::Cancel => Input::Cancel(who),
            Kind::Aim if low < 160 => Input::Aim(who, Some(Place::Member(other))),
            Kind::Aim => Input::Aim(who, Some(Place::Point(spot(x, y, 1.0)))),
            Kind::Steer => Input::Steer(
                who,
                if low < 96 {
                    Vec3::ZERO
                } else {
                    spot(x, y, 0.125)
                },
            ),
            Kind::Teleport => Input::Teleport(
                who,
                Place::Point(spot(x, y, if low < 128 { 0.25 } else { 2.0 })),
            ),
            Kind::CancelAbility => Input::CancelAbility(who, own?),
            Kind::Grant => {
                let ability = nth(defs.abilities.ids(), choice)?;
                role.abilities.push(ability);
                let grant = Input::Grant {
                    who,
                    ability,
                    level: None,
                    input: None,
                };
                if y >= 160 {
                    return Some(grant);
                }
                self.actions.push(grant);
                activation(ability)
            }
            Kind::Revoke => Input::Revoke(who, own?),
            Kind::Apply => {
                let again = pick(&role.effects, choice).filter(|_| x < 80);
                let effect = again.or_else(|| nth(defs.effects.ids(), choice))?;
                let (values, stacks) = (
                    values(&defs.effects[effect].variables, amount)?,
                    if y < 224 { 1 } else { 3 },
                );
                role.effects.push(effect);
                role.abilities
                    .extend(defs.effects[effect].abilities.iter().map(|it| it.ability));
                Input::Apply {
                    who,
                    effect,
                    source: Some(other),
                    level: None,
                    stacks,
                    duration: None,
                    values,
                    tags: Vec::new(),
                }
            }
            Kind::Remove => {
                let applied = pick(&role.effects, choice).filter(|_| x < 192);
                let effect = applied.or_else(|| nth(defs.effects.ids(), choice))?;
                Input::Remove {
                    who,
                    effect,
                    stacks: (y >= 160).then_some(1),
                }
            }
            Kind::Damage => hit(HitKind::Damage)?,
            Kind::Heal => hit(HitKind::Heal)?,
            Kind::Send => {
                let (event, other) = (pick(&self.events, choice)?, Some(other));
                Input::Send {
                    who,
                    event,
                    magnitude: figure,
                    instigator: other,
                    target: other,
                }
            }
            Kind::SetBase => {
                // Any figure is fair for a pool. Other attributes may have ranges that only the designer knows.
                let pools: Vec<_> = defs
                    .attributes
                    .ids()
                    .filter(|&it| defs.attributes[it].is_pool)
                    .collect();
                Input::SetBase(who, pick(&pools, choice)?, figure)
            }
            Kind::Despawn => Input::Despawn(self.cast.remove(at).member),
            Kind::Step | Kind::Spawn | Kind::Snapshot | Kind::Restore => return None,
        })
    }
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
            Topic::Event(tag) if !crate::tools::invariants::is_built_in(defs, tag) => Some(tag),
            _ => None,
        })
        .collect();
    events.sort_unstable();
    events.dedup();
    events
}

/// `None` when a parameter is not a number, so that only content can give it.
fn values(variables: &[Variable], die: u8) -> Option<Vec<(String, Given)>> {
    let required = variables
        .iter()
        .filter(|it| matches!(it.start, Start::Required));
    let value = [5.0, 1.0, 20.0][usize::from(die) % 3];
    required
        .map(|it| (it.of == Type::Number).then(|| (it.name.to_string(), Given::Number(value))))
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
fn spot(x: u8, y: u8, unit: f32) -> Vec3 {
    let [x, y] = [x, y].map(|die| (f32::from(die % 15) - 7.0) * unit);
    Vec3::new(x, y, 0.0)
}
