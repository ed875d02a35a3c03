//! Reads an actor's abilities: the gate, cooldowns, casts, montages and reticles.

use super::View;
use super::info::*;
use crate::base::events::Refusal;
use crate::base::handles::RunHandle;
use crate::base::ids::{AbilityId, AttributeId};
use crate::base::limits::Limit;
use crate::base::names::same_name;
use crate::base::time::Time;
use crate::content::{Step, Task};
use crate::rules::{abilities, targeting};
use crate::state::{NodeState, OpenStep, Payload, Run};
use hecs::Entity;

impl<'a> View<'a> {
    /// Whether the gate would let an ability through now, and if not, why not.
    pub fn can_activate(&self, actor: Entity, ability: AbilityId) -> Result<(), Refusal> {
        let (id, _) = self.object(actor).ok_or(Refusal::NotGranted)?;
        abilities::check_ability(self.reader(), id, ability, &Payload::default()).map(|_| ())
    }

    /// Which limit leaves the actor no room to start an ability, when [`can_activate`](Self::can_activate)
    /// gives [`Refusal::Limit`].
    pub fn activation_limit(&self, actor: Entity) -> Option<Limit> {
        abilities::run_limit(self.reader(), self.object(actor)?.1)
    }

    /// As [`can_activate`](Self::can_activate), for [`Edit::activate_on`](super::Edit::activate_on).
    pub fn can_activate_on(
        &self,
        actor: Entity,
        ability: AbilityId,
        target: Entity,
    ) -> Result<(), Refusal> {
        let (id, _) = self.object(actor).ok_or(Refusal::NotGranted)?;
        let event = abilities::event_on(Some(id), self.state.id_of(target));
        abilities::check_ability(self.reader(), id, ability, &event).map(|_| ())
    }

    /// The cooldown and charges of an ability that the actor has. Of several cooldowns, the times
    /// are those of the one that ends last, and the charges those of the first.
    pub fn cooldown(&self, actor: Entity, ability: AbilityId) -> Option<CooldownInfo> {
        let (reader, (id, _)) = (self.reader(), self.object(actor)?);
        let eval = reader.eval(abilities::grant_of(reader, id, ability)?);
        let idle = || {
            self.defs.abilities[ability]
                .cooldowns
                .first()
                .map_or(Time::ZERO, |def| eval.seconds(&def.seconds))
        };
        let (left, total) = abilities::cooldown_of(reader, id, ability).map_or_else(
            || (Time::ZERO, idle()),
            |cooldown| (cooldown.ends - self.now(), cooldown.length),
        );
        let (charges, max_charges) = abilities::charges(reader, id, ability);
        Some(CooldownInfo {
            left,
            total,
            charges,
            max_charges,
        })
    }

    /// How much of an attribute an ability would cost the actor now, with its effects' modifiers.
    ///
    /// It is 0 for an attribute that the ability does not cost, and negative for one that it raises.
    /// `None` if the actor lacks the ability, or a cost is not finite.
    pub fn cost(&self, actor: Entity, ability: AbilityId, attribute: AttributeId) -> Option<f64> {
        let reader = self.reader();
        let grant = abilities::grant_of(reader, self.object(actor)?.0, ability)?;
        reader.if_known(|| abilities::cost_of(reader, &self.state.grants[grant], attribute))?
    }

    /// One of an ability's named values as the actor has it now, with its effects' modifiers.
    ///
    /// `None` if the actor lacks the ability, or the ability lacks the value, or it is not finite.
    pub fn ability_value(&self, actor: Entity, ability: AbilityId, name: &str) -> Option<f64> {
        let reader = self.reader();
        let grant = abilities::grant_of(reader, self.object(actor)?.0, ability)?;
        let label = self.defs.ability_label(ability);
        let name = self.defs.present_name(label, name);
        let values = &self.defs.abilities[ability].values;
        let index = values
            .iter()
            .position(|value| same_name(&value.name, name))?;
        let number =
            reader.if_known(|| abilities::named_value(&reader.eval(grant), ability, index))?;
        number.is_finite().then_some(number)
    }

    /// The `range` of an ability's `target` as the actor has it now, with its effects' modifiers.
    ///
    /// `None` if the actor lacks the ability, or the ability has no range.
    pub fn ability_range(&self, actor: Entity, ability: AbilityId) -> Option<f32> {
        let reader = self.reader();
        let grant = abilities::grant_of(reader, self.object(actor)?.0, ability)?;
        let target = self.defs.abilities[ability].cast_target.as_ref()?;
        let range = target.range.as_ref()?;
        reader.if_known(|| reader.eval(grant).length(range))
    }

    /// The abilities that an actor has, oldest first.
    pub fn grants(&self, actor: Entity) -> impl Iterator<Item = GrantInfo> + '_ {
        let grants = self
            .object(actor)
            .into_iter()
            .flat_map(|(id, _)| abilities::active_grants(self.reader(), id));
        grants.map(|(handle, it)| GrantInfo {
            handle,
            ability: it.ability,
            level: it.level,
            input: it.input,
            granted_by: it.given_by.map(|by| by.0),
        })
    }

    fn runs(&self, entity: Entity) -> impl Iterator<Item = (RunHandle, &'a Run)> + '_ {
        let handles = self
            .object(entity)
            .into_iter()
            .flat_map(|(_, object)| &object.runs);
        handles.filter_map(|&handle| Some((handle, &**self.state.runs.get(handle)?)))
    }

    /// An actor's running abilities, oldest first.
    pub fn activations(&self, actor: Entity) -> impl Iterator<Item = ActivationInfo> + '_ {
        self.runs(actor).filter_map(|(handle, run)| {
            let activation = run.activation?;
            let elapsed = self.now() - run.started;
            let progress = run
                .open_steps
                .iter()
                .find_map(|open| self.progress(run, open));
            Some(ActivationInfo {
                handle,
                ability: activation.ability,
                elapsed,
                progress,
                is_committed: activation.is_committed,
            })
        })
    }

    fn progress(&self, run: &'a Run, open: &OpenStep) -> Option<f64> {
        let (done, total) = match open.state {
            NodeState::Timed { since, ends } if ends < Time::MAX => {
                let now = self.reader().wait_clock(run).reading(self.now());
                (now - since, ends - since)
            }
            _ => self
                .montage_of(run)
                .filter(|_| {
                    run.montage
                        .as_ref()
                        .is_some_and(|montage| montage.node == open.node)
                })
                .map(|montage| (montage.position, montage.length))?,
        };
        Some((done.as_secs() / total.as_secs()).min(1.0))
    }

    /// Whether an ability is running on an actor.
    pub fn is_running(&self, actor: Entity, ability: AbilityId) -> bool {
        self.object(actor)
            .is_some_and(|(_, object)| self.reader().is_running(object, ability))
    }

    /// The montage that an actor is playing.
    pub fn montage(&self, actor: Entity) -> Option<MontageInfo<'a>> {
        self.montage_of(self.state.runs.get(self.object(actor)?.1.montage?)?)
    }

    fn montage_of(&self, run: &'a Run) -> Option<MontageInfo<'a>> {
        let playing = run.montage.as_ref()?;
        let def = &self.defs.montages[playing.montage];
        let section = def.sections.get(usize::from(playing.section))?;
        let reader = self.reader();
        let handle = self.state.objects.get(run.me).and_then(|me| me.montage);
        let eval = handle.map_or(reader.bare_eval(), |handle| reader.eval(handle));
        let length = section.length(&eval);
        let windows = playing
            .open_windows
            .iter()
            .filter_map(|&open| Some(&*def.windows.get(usize::from(open))?.name));
        let position = playing.position_at(self.now()).min(length);
        Some(MontageInfo {
            montage: playing.montage,
            section: &section.name,
            position,
            length,
            rate: playing.rate,
            windows: windows.collect(),
        })
    }

    pub(super) fn tasks(
        &self,
        run: &'a Run,
    ) -> impl Iterator<Item = (&'a Task, &'a NodeState)> + use<'a> {
        let program = self.defs.program(run.program);
        run.open_steps
            .iter()
            .filter_map(move |open| match &program.node(open.node).step {
                Step::Task(task) => Some((task, &open.state)),
                _ => None,
            })
    }

    /// Where the actor's newest target actor is aiming, if it has one.
    pub fn reticle(&self, actor: Entity) -> Option<Reticle> {
        let aims = self.runs(actor).flat_map(|(handle, run)| {
            self.tasks(run).filter_map(move |task| match task {
                (Task::Aim(aim), NodeState::Listening(_)) => {
                    Some((handle, run.origin.ability, aim))
                }
                _ => None,
            })
        });
        let ((run, ability, aim), mut found) = (aims.last()?, Vec::new());
        let placement = targeting::select(&self.reader().eval(run), &aim.selector, &mut found);
        let targets = found
            .into_iter()
            .filter_map(|(_, it)| it.renamed(|id| self.state.entity_of(id)))
            .collect();
        Some(Reticle {
            ability,
            position: placement.position,
            figure: placement.figure,
            is_valid: placement.is_valid,
            targets,
        })
    }
}
