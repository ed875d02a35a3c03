//! Plays a flow, with invariants watching.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3;
use hecs::Entity;

use super::action::{Action, Deed, Member, Spot};
use super::invariants::{Repeats, activate, is_runaway};
use super::{Flow, Invariants, Violation};
use crate::combat::{Combat, Hit, Simulation, Spawn};
use crate::events::{Event, EventKind, GameplayEvent};
use crate::ids::AbilityId;
use crate::persist::WorldSnapshot;
use crate::scene::{Pose, Scene};
use crate::time::Time;

/// The level of [`scene`], as a scenario spells it.
pub(super) const ARENA: &str = if cfg!(feature = "arena") {
    "(size: (40, 40), pillars: [(at: (4, 3), radius: 1)], floor: -1)"
} else {
    "None"
};

#[cfg(feature = "arena")]
fn scene() -> crate::arena::Arena {
    use crate::arena::Arena;
    static LEVEL: std::sync::OnceLock<Arena> = std::sync::OnceLock::new();
    let level = || {
        Arena::builder()
            .size(40.0, 40.0)
            .pillar([4.0, 3.0], 1.0)
            .floor(-1.0)
    };
    LEVEL
        .get_or_init(|| level().build().expect("the level is sound"))
        .clone()
}

#[cfg(not(feature = "arena"))]
fn scene() {}

impl Flow {
    /// Plays it in a small walled arena, checking after every action, and then [winds the fight down](Invariants::wind_down).
    ///
    /// A panic breaks the rule `panic`.
    pub fn check(&self, invariants: &Invariants) -> Result<(), Violation> {
        self.play(invariants, &mut BTreeSet::new())
    }

    /// Adds the abilities that it sees start to `activated`.
    pub(super) fn play(
        &self,
        invariants: &Invariants,
        activated: &mut BTreeSet<AbilityId>,
    ) -> Result<(), Violation> {
        let combat = Combat::builder(self.content.clone())
            .seed(self.seed.into())
            .build();
        let mut player = Player {
            sim: Simulation::new(combat, scene()),
            cast: BTreeMap::new(),
            snapshot: None,
            invariants: invariants.clone(),
            repeats: Repeats::default(),
            activated,
        };
        catch_unwind(AssertUnwindSafe(|| player.play(&self.actions))).unwrap_or_else(|panic| {
            let message = (panic.downcast_ref::<String>().cloned())
                .or(panic.downcast_ref::<&str>().map(|&it| it.into()));
            Err(Violation::new(
                "panic",
                player.sim.combat.now(),
                message.unwrap_or_default(),
            ))
        })
    }
}

struct Player<'a, S> {
    sim: Simulation<S>,
    cast: BTreeMap<Member, Entity>,
    snapshot: Option<(WorldSnapshot<S>, BTreeMap<Member, Entity>)>,
    invariants: Invariants,
    repeats: Repeats,
    activated: &'a mut BTreeSet<AbilityId>,
}

impl<S: Scene + Clone> Player<'_, S> {
    fn play(&mut self, actions: &[Action]) -> Result<(), Violation> {
        self.invariants.restart();
        self.check()?;
        for action in actions {
            self.perform(action)?;
            // Input and despawns take effect now, as in a scenario.
            drop(self.sim.edit());
            if is_runaway(&self.sim.combat) {
                return self.invariants.judge_runaway(&self.sim.combat);
            }
            self.check()?;
            let view = self.sim.view();
            match action {
                Action::Snapshot => self.repeats.snapshot(&view),
                Action::Restore => self.repeats.restored(&view)?,
                _ => self.repeats.after(action, &view)?,
            }
        }
        self.invariants.wind_down(&mut self.sim)
    }

    fn check(&mut self) -> Result<(), Violation> {
        let events: Vec<Event> = self.sim.combat.drain_events().collect();
        self.activated
            .extend(events.iter().filter_map(|event| match event.kind {
                EventKind::AbilityActivated { ability, .. } => Some(ability),
                _ => None,
            }));
        self.invariants.check(&self.sim.view(), &events)
    }

    fn perform(&mut self, action: &Action) -> Result<(), Violation> {
        match *action {
            Action::Step(millis) => self.sim.step_by(Time::from_millis(millis.into())),
            Action::Snapshot => self.snapshot = Some((self.sim.snapshot(), self.cast.clone())),
            Action::Restore => {
                if let Some((snapshot, cast)) = &self.snapshot {
                    let now = self.sim.combat.now();
                    (self.sim.restore(snapshot))
                        .map_err(|error| Violation::new("replay", now, error.to_string()))?;
                    self.cast.clone_from(cast);
                    self.invariants.restart();
                }
            }
            Action::On(
                member,
                Deed::Spawn {
                    template,
                    team,
                    at,
                    facing,
                    ref values,
                },
            ) => {
                let pose = if cfg!(feature = "arena") {
                    Pose::at(point(at)).facing(point(facing))
                } else {
                    Pose::default()
                };
                let spawn = team
                    .into_iter()
                    .fold(Spawn::new(template).at(pose), Spawn::team);
                let spawn = values
                    .iter()
                    .fold(spawn, |spawn, (name, value)| spawn.set(name, *value));
                self.cast
                    .extend(self.sim.edit().spawn(&spawn).map(|entity| (member, entity)));
            }
            Action::On(member, Deed::Activate(ability, target)) => {
                let target = target.map(|target| self.entity(target));
                let actor = self.entity(member);
                activate(&mut self.sim, actor, ability, target)?;
            }
            Action::On(member, ref deed) => self.act(self.entity(member), deed),
        }
        Ok(())
    }

    fn entity(&self, member: Member) -> Entity {
        self.cast.get(&member).copied().unwrap_or(Entity::DANGLING)
    }

    /// What the fight turns down is no failure.
    fn act(&mut self, actor: Entity, deed: &Deed) {
        let other = Action::On(0, deed.clone())
            .members()
            .nth(1)
            .map_or(actor, |it| self.entity(it));
        let sim = &mut self.sim;
        match *deed {
            Deed::Spawn { .. } | Deed::Activate(..) => {}
            Deed::Despawn => _ = sim.world.despawn(actor),
            Deed::Press(input) => sim.combat.press(actor, input),
            Deed::Release(input) => sim.combat.release(actor, input),
            Deed::Confirm => sim.combat.confirm(actor),
            Deed::Cancel => sim.combat.cancel(actor),
            Deed::AimAt(_) => sim.combat.aim(actor, other),
            Deed::AimAtSpot(spot) => sim.combat.aim(actor, point(spot)),
            Deed::Steer(direction) => sim.combat.steer(actor, point(direction)),
            Deed::Teleport(spot) => _ = sim.edit().teleport(actor, point(spot)),
            Deed::CancelAbility(ability) => {
                let runs: Vec<_> = sim
                    .view()
                    .activations(actor)
                    .filter(|it| it.ability == ability)
                    .collect();
                runs.iter()
                    .for_each(|run| _ = sim.edit().cancel(run.handle));
            }
            Deed::Grant(ability) => _ = sim.edit().grant(actor, ability),
            Deed::Revoke(ability) => {
                let oldest = sim.view().grants(actor).find(|it| it.ability == ability);
                oldest
                    .iter()
                    .for_each(|grant| _ = sim.edit().revoke(grant.handle));
            }
            Deed::Apply {
                effect,
                stacks,
                ref values,
                ..
            } => {
                let spec = sim.view().spec(effect, other).stacks(stacks);
                let spec = values
                    .iter()
                    .fold(spec, |spec, (name, value)| spec.set(name, *value));
                _ = sim.edit().apply_spec(actor, &spec);
            }
            Deed::Remove(effect, stacks) => {
                let copies: Vec<_> = sim
                    .view()
                    .effects(actor)
                    .filter(|it| it.effect == effect)
                    .collect();
                for copy in copies {
                    sim.edit()
                        .remove_stacks(copy.handle, stacks.unwrap_or(u32::MAX));
                }
            }
            Deed::Damage(amount, _) => {
                _ = sim.edit().hit(actor, &Hit::damage(amount).attacker(other))
            }
            Deed::Heal(amount, _) => _ = sim.edit().hit(actor, &Hit::heal(amount).attacker(other)),
            Deed::Send {
                event, magnitude, ..
            } => {
                let event = GameplayEvent::new(event)
                    .magnitude(magnitude)
                    .instigator(other)
                    .target(other);
                _ = sim.edit().send(actor, event);
            }
            Deed::SetBase(attribute, base) => _ = sim.edit().set_base(actor, attribute, base),
        }
    }
}

fn point([x, y]: Spot) -> Vec3 {
    Vec3::new(x, y, 0.0)
}
