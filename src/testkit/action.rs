//! One thing that a player or a game does. Each is one of a scenario's inputs.

use crate::combat::Content;
use crate::ids::{AbilityId, AttributeId, EffectId, InputId, TagId, TeamId, TemplateId};

/// One of a flow's actors, by the order in which they were drawn.
pub(super) type Member = usize;

/// A place on the ground, or a direction.
pub(super) type Spot = [f32; 2];

/// Numbers for a definition's `params`.
pub(super) type Values = Vec<(String, f64)>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    /// In milliseconds.
    Step(u32),
    Snapshot,
    Restore,
    On(Member, Deed),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Deed {
    Spawn {
        template: TemplateId,
        team: Option<TeamId>,
        at: Spot,
        facing: Spot,
        values: Values,
    },
    Despawn,
    Press(InputId),
    Release(InputId),
    Confirm,
    Cancel,
    AimAt(Member),
    AimAtSpot(Spot),
    Steer(Spot),
    Teleport(Spot),
    Activate(AbilityId, Option<Member>),
    CancelAbility(AbilityId),
    Grant(AbilityId),
    Revoke(AbilityId),
    Apply {
        effect: EffectId,
        source: Member,
        stacks: u32,
        values: Values,
    },
    Remove(EffectId, Option<u32>),
    Damage(f64, Member),
    Heal(f64, Member),
    Send {
        event: TagId,
        magnitude: f64,
        instigator: Member,
    },
    SetBase(AttributeId, f64),
}

impl Action {
    pub fn spawns(&self) -> Option<Member> {
        match *self {
            Self::On(member, Deed::Spawn { .. }) => Some(member),
            _ => None,
        }
    }

    /// The members that it names.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        let members = match *self {
            Self::On(who, Deed::AimAt(other) | Deed::Damage(_, other) | Deed::Heal(_, other))
            | Self::On(
                who,
                Deed::Apply { source: other, .. }
                | Deed::Send {
                    instigator: other, ..
                },
            ) => [Some(who), Some(other)],
            Self::On(who, Deed::Activate(_, target)) => [Some(who), target],
            Self::On(who, _) => [Some(who), None],
            _ => [None; 2],
        };
        members.into_iter().flatten()
    }

    /// As a scenario file spells it.
    pub fn to_ron(&self, content: &Content) -> String {
        match self {
            Self::Step(millis) => format!("Step({})", f64::from(*millis) / 1000.0),
            Self::Snapshot => "Snapshot".into(),
            Self::Restore => "Restore".into(),
            Self::On(member, deed) => deed.to_ron(&name(*member), content),
        }
    }
}

impl Deed {
    fn to_ron(&self, who: &str, content: &Content) -> String {
        let pair = |[x, y]: Spot| format!("({x}, {y})");
        match *self {
            Self::Spawn {
                template,
                team,
                at,
                facing,
                ref values,
            } => {
                let team = team.map(|team| format!(", team: {}", quote(content.name(team))));
                let place = format!(", at: {}, facing: {}", pair(at), pair(facing));
                let place = if cfg!(feature = "arena") { &place } else { "" };
                let (actor, team) = (quote(content.name(template)), team.unwrap_or_default());
                format!(
                    "Spawn({who}, (actor: {actor}{team}{place}{}))",
                    values_field(values)
                )
            }
            Self::Despawn => format!("Despawn({who})"),
            Self::Press(input) => format!("Press({who}, {})", quote(content.name(input))),
            Self::Release(input) => format!("Release({who}, {})", quote(content.name(input))),
            Self::Confirm => format!("Confirm({who})"),
            Self::Cancel => format!("Cancel({who})"),
            Self::AimAt(other) => format!("Aim({who}, {})", name(other)),
            Self::AimAtSpot(spot) => format!("Aim({who}, {})", pair(spot)),
            Self::Steer(direction) => format!("Steer({who}, {})", pair(direction)),
            Self::Teleport(spot) => format!("Teleport({who}, {})", pair(spot)),
            Self::Activate(ability, target) => {
                let target = target.map(|target| format!(", {}", name(target)));
                format!(
                    "Activate({who}, {}{})",
                    quote(content.name(ability)),
                    target.unwrap_or_default()
                )
            }
            Self::CancelAbility(ability) => {
                format!("CancelAbility({who}, {})", quote(content.name(ability)))
            }
            Self::Grant(ability) => format!("Grant({who}, {})", quote(content.name(ability))),
            Self::Revoke(ability) => format!("Revoke({who}, {})", quote(content.name(ability))),
            Self::Apply {
                effect,
                source,
                stacks,
                ref values,
            } => {
                let (effect, source, values) = (
                    quote(content.name(effect)),
                    name(source),
                    values_field(values),
                );
                format!(
                    "Apply(who: {who}, effect: {effect}, source: {source}, stacks: {stacks}{values})"
                )
            }
            Self::Remove(effect, stacks) => {
                let stacks = stacks.map(|stacks| format!(", {stacks}"));
                format!(
                    "Remove({who}, {}{})",
                    quote(content.name(effect)),
                    stacks.unwrap_or_default()
                )
            }
            Self::Damage(amount, by) => format!("Damage({who}, {amount}, {})", name(by)),
            Self::Heal(amount, by) => format!("Heal({who}, {amount}, {})", name(by)),
            Self::Send {
                event,
                magnitude,
                instigator,
            } => {
                let (event, other) = (quote(content.name(event)), name(instigator));
                format!("Send({who}, {event}, {magnitude}, {other}, {other})")
            }
            Self::SetBase(attribute, base) => {
                format!("SetBase({who}, {}, {base})", quote(content.name(attribute)))
            }
        }
    }
}

fn name(member: Member) -> String {
    format!("\"actor_{}\"", member + 1)
}

/// Any text, as a RON string.
pub(super) fn quote(text: &str) -> String {
    format!("{text:?}")
}

fn values_field(values: &Values) -> String {
    let pairs = values
        .iter()
        .map(|(name, value)| format!("{}: {value}", quote(name)));
    match pairs.collect::<Vec<_>>().join(", ") {
        pairs if pairs.is_empty() => pairs,
        pairs => format!(", values: {{{pairs}}}"),
    }
}
