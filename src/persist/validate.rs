//! Refuses saved state that the rules could not have made, before any rule sees it.
//!
//! This needs no content. Whether runs and objects fit their definitions is asked as they are carried over.

use super::LoadError;
use super::difference::spell;
use super::manifest::Manifest;
use super::saved::Saved;
use super::walk::{Leaf, Part, Visitor, walk};
use crate::base::handles::{Handle, ObjectId, RunHandle};
use crate::base::limits;
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::state::{GrantStatus, Host, Life, Object, ObjectKind, Run, Slab, State, Status};

fn require(holds: bool, otherwise: &str) -> Result<(), LoadError> {
    holds
        .then_some(())
        .ok_or_else(|| LoadError::Invalid(otherwise.into()))
}

pub(super) fn validate(saved: &Saved) -> Result<(), LoadError> {
    let state = &saved.state;
    check_tables(saved)?;
    check_values(
        &(state, &saved.notes),
        &saved.manifest,
        state.objects.slot_count(),
    )?;
    for (id, object) in state.objects.iter() {
        check_object(state, id, object)?;
    }
    check_records(state)?;
    let poses = saved.notes.iter().filter_map(|note| note.pose.as_ref());
    require(
        poses.into_iter().all(Pose::is_sane),
        "an actor is out of range",
    )
}

fn check_tables(
    Saved {
        state,
        manifest,
        notes,
        ..
    }: &Saved,
) -> Result<(), LoadError> {
    fn is_sound<H: Handle, T>(slab: &Slab<H, T>, most: usize) -> bool {
        // Records that a chain of work is about to free may take a table some way past its limit.
        slab.slot_count() <= 2 * most && slab.is_sound()
    }
    require(state.now < Time::MAX, "its clock has run out")?;
    require(
        is_sound(&state.objects, limits::SPAWNS),
        "its table of entities is broken",
    )?;
    require(
        is_sound(&state.effects, limits::RECORDS),
        "its table of effects is broken",
    )?;
    require(
        is_sound(&state.grants, limits::RECORDS),
        "its table of abilities is broken",
    )?;
    require(
        is_sound(&state.runs, limits::RECORDS),
        "its table of running steps is broken",
    )?;
    require(
        is_sound(&state.cues, 4 * limits::RECORDS),
        "its table of cues is broken",
    )?;
    let width = manifest.attributes.len();
    let cells = state.objects.slot_count().checked_mul(width);
    require(
        state.attributes.width == width && Some(state.attributes.cells.len()) == cells,
        "its table of attributes is the wrong size",
    )?;
    require(
        width <= limits::ATTRIBUTES && manifest.inputs.len() <= limits::INPUTS,
        "it names too much",
    )?;
    require(
        state.ghosts_kept as usize <= state.objects.slot_count(),
        "it miscounts its despawned actors",
    )?;
    let ids = state.objects.iter().map(|(id, _)| id);
    require(
        ids.eq(notes.iter().map(|note| note.id)),
        "its notes are not about its entities",
    )
}

/// Checks every id and every number, wherever it is.
fn check_values(
    value: &impl serde::Serialize,
    manifest: &Manifest,
    object_slots: usize,
) -> Result<(), LoadError> {
    let mut checker = Checker {
        manifest,
        object_slots,
        path: Vec::new(),
        fault: None,
    };
    walk(value, &mut checker);
    checker
        .fault
        .map_or(Ok(()), |fault| Err(LoadError::Invalid(fault)))
}

struct Checker<'a> {
    manifest: &'a Manifest,
    object_slots: usize,
    path: Vec<Part>,
    fault: Option<String>,
}

impl Visitor for Checker<'_> {
    fn leaf(&mut self, leaf: Leaf) {
        let is_valid = match (leaf, &self.path[..]) {
            (Leaf::Whole(bits), [.., Part::Inside("ObjectId")]) => {
                ObjectId::new(bits as usize, 0).slot() < self.object_slots
            }
            (Leaf::Whole(index), [.., Part::Inside(id_type)]) => self
                .manifest
                .table(id_type)
                .is_none_or(|table| index < table.len() as u64),
            // An attribute may have no maximum, and sums of hits may overflow.
            (Leaf::Double(number), [.., Part::Field("max")]) => !number.is_nan(),
            (Leaf::Double(_), [.., Part::Field("result" | "outcome" | "event"), _]) => true,
            (Leaf::Double(number), _) => number.is_finite(),
            (Leaf::Single(number), _) => number.is_finite(),
            _ => true,
        };
        if !is_valid && self.fault.is_none() {
            self.fault = Some(format!(
                "{} is out of range",
                spell(String::new(), &self.path[1..])
            ));
        }
    }

    fn enter(&mut self, part: Part) {
        self.path.push(part);
    }

    fn leave(&mut self) {
        self.path.pop();
    }
}

fn ascends<T: Ord>(items: &[T]) -> bool {
    items.is_sorted_by(|a, b| a < b)
}

/// Whether a list is oldest first, and each of its records exists and is one of `owner`'s.
fn owns<H: Handle, T>(list: &[H], slab: &Slab<H, T>, is_own: impl Fn(&T) -> bool) -> bool {
    ascends(list)
        && list
            .iter()
            .all(|&handle| slab.get(handle).is_some_and(&is_own))
}

fn check_object(state: &State, id: ObjectId, object: &Object) -> Result<(), LoadError> {
    let is_actor = matches!(object.form, ObjectKind::Actor(_));
    require(
        object.is_actor == is_actor
            && (is_actor || object.pose.is_some() && object.life == Life::Alive),
        "an entity is of two kinds",
    )?;
    require(
        object.home.is_sane() && object.pose.iter().all(Pose::is_sane),
        "an entity is out of range",
    )?;
    require(
        owns(&object.effects, &state.effects, |it| it.target == id),
        "an actor lists an effect that is not on it",
    )?;
    require(
        owns(&object.grants, &state.grants, |it| it.owner == id),
        "an actor lists an ability that is not its own",
    )?;
    require(
        owns(&object.runs, &state.runs, |it| it.me == id),
        "an entity lists steps that are not its own",
    )?;
    // Only a projectile changes hands.
    let may_own = |owner: ObjectId, spawn: ObjectId| {
        owner < spawn
            || owner != spawn
                && (state.objects.get(spawn))
                    .is_some_and(|it| matches!(it.form, ObjectKind::Projectile(_)))
    };
    require(
        ascends(&object.spawns)
            && object.spawns.iter().all(|&spawn| may_own(id, spawn))
            && object.owner.is_none_or(|owner| may_own(owner, id)),
        "an entity is older than its owner",
    )?;
    let is_active = |effect| {
        object.effects.binary_search(&effect).is_ok()
            && state
                .effects
                .get(effect)
                .is_some_and(|it| it.status == Status::Active)
    };
    require(
        object.modifiers.is_sorted_by_key(|it| it.effect)
            && object.modifiers.iter().all(|it| is_active(it.effect)),
        "a modifier belongs to no active effect",
    )?;
    let plays = |run| {
        state
            .runs
            .get(run)
            .is_some_and(|it| it.me == id && it.montage.is_some())
    };
    require(
        object.montage.is_none_or(plays),
        "an actor plays a montage that nothing started",
    )?;
    require(
        object.cooldowns.iter().all(|it| it.missing > 0),
        "a cooldown is missing no charge",
    )?;
    require(
        object.watchers.is_sorted_by(|a, b| a.0 < b.0),
        "an entity's watchers are out of order",
    )?;
    require(
        object.loose_tags.len() <= limits::PER_ACTOR,
        "an entity has too many tags",
    )?;
    require(
        !matches!(&object.form, ObjectKind::Zone(area) if !ascends(&area.inside) || !ascends(&area.immune)),
        "those inside a zone are out of order",
    )
}

fn check_records(state: &State) -> Result<(), LoadError> {
    for (handle, effect) in state.effects.iter() {
        let is_listed = state
            .present(effect.target)
            .is_some_and(|it| it.effects.binary_search(&handle).is_ok());
        let is_on = effect.status.is_on() || effect.status == Status::Expiring;
        require(is_listed && is_on, "an effect is on nobody")?;
        require(
            effect.stacks > 0 && effect.period >= Time::from_millis(1),
            "an effect has no stacks, or a period of nothing",
        )?;
    }
    for (handle, grant) in state.grants.iter() {
        let is_listed = state
            .actor(grant.owner)
            .is_some_and(|it| it.grants.binary_search(&handle).is_ok());
        require(
            is_listed && grant.status != GrantStatus::Removed,
            "an ability is granted to nobody",
        )?;
    }
    state
        .runs
        .iter()
        .try_for_each(|(handle, run)| check_run(state, handle, run))
}

fn check_run(state: &State, handle: RunHandle, run: &Run) -> Result<(), LoadError> {
    let object = state
        .present(run.me)
        .filter(|it| it.runs.binary_search(&handle).is_ok());
    let (owner, ability) = match run.host {
        Host::Grant(grant) => state
            .grants
            .get(grant)
            .map(|it| (it.owner, it.ability))
            .unzip(),
        Host::Effect(effect) => (state.effects.get(effect).map(|it| it.target), None),
        Host::Object(object) => (Some(object), None),
    };
    require(
        object.is_some() && owner == Some(run.me),
        "steps are running for nobody",
    )?;
    require(
        run.activation.is_none_or(|it| Some(it.ability) == ability),
        "an activation is of another ability than its grant",
    )?;
    require(
        run.active.is_sorted_by(|a, b| a.node <= b.node),
        "running steps are out of order",
    )?;
    let is_played = run
        .montage
        .as_ref()
        .is_none_or(|it| it.rate >= 0.0 && object.is_some_and(|it| it.montage == Some(handle)));
    require(is_played, "a montage is playing on nobody")
}
