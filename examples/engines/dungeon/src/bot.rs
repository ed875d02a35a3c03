//! A bot is a client like any other: it reads its `View`, and gives input.

use hecs_gas::hecs::{Entity, World};
use hecs_gas::net::Client;
use hecs_gas::{Aim, Attitude, EffectId, Figure, InputId, InputState, Scene, Value, Vec3};

use crate::book::Book;
use crate::meta::Aims;
use crate::player;
use crate::sight::Sight;

/// In steps. A choice must be answered before the next is made.
const BETWEEN_CHOICES: u32 = 60;
/// In metres.
const HELPING_DISTANCE: f32 = 1.8;
const MOB_RADIUS: f32 = 5.0;
/// How far a hurt bot goes out of its way for a pickup.
const DETOUR: f32 = 5.0;
/// How far it keeps from the edge of marked ground.
const MARGIN: f32 = 1.0;

#[derive(Default)]
pub struct Bot {
    steps: u32,
}

impl Bot {
    /// Chooses the input for one step.
    pub fn play(&mut self, book: &Book, client: &mut Client, world: &World, scene: &dyn Scene) {
        self.steps += 1;
        let Some(sight) = client
            .actor()
            .and_then(|me| Sight::new(book, client.view(world, scene), me))
        else {
            return;
        };
        let foe = sight.nearest(sight.foes.iter().copied(), sight.here);
        let by_health = |a: &Entity, b: &Entity| sight.health(*a).total_cmp(&sight.health(*b));
        let can_be_helped = |&hero: &Entity| !sight.is_downed(hero) || !is_mobbed(&sight, hero);
        let friends = sight.party.iter().copied().filter(can_be_helped);
        let friend = friends.min_by(by_health).unwrap_or(sight.me);

        let mut input = InputState::default();
        let mut aim = Aim::Ahead;
        input.steer = steer(&sight, foe, friend).with_z(0.0).normalize_or_zero();
        // A button must come up before it can be pressed again.
        if self.steps.is_multiple_of(2)
            && let Some((button, at)) = press(&sight, foe, friend)
        {
            input.held.set(button, true);
            aim = at;
        }

        let is_time_to_choose = self.steps.is_multiple_of(BETWEEN_CHOICES);
        let choice = is_time_to_choose.then(|| choose(&sight)).flatten();
        drop(sight);
        client.set_input_aiming(input, aim);
        if let Some(choice) = choice {
            player::choose(client, book, choice);
        }
    }
}

/// It wears an item of a higher grade, and spreads its points evenly over its talents.
fn choose(sight: &Sight) -> Option<EffectId> {
    let Sight { book, view, me, .. } = sight;
    if let Some(wearing) = sight.preview(book.wear_offer) {
        let is_better = wearing.attribute(book.gear) > view.attribute(*me, book.gear);
        return Some(if is_better {
            book.wear_offer
        } else {
            book.leave_offer
        });
    }
    let talents = sight.talents().into_iter();
    let open = talents.filter(|&talent| sight.preview(talent).is_some());
    open.min_by_key(|&talent| view.stacks(*me, talent))
}

/// The last ability on the bar whose `bot` rule holds, and that the gate would let through.
fn press(sight: &Sight, foe: Option<Entity>, friend: Entity) -> Option<(InputId, Aim)> {
    let Sight { book, view, me, .. } = sight;
    book.inputs.into_iter().rev().find_map(|input| {
        let ability = sight.ability_on(input)?;
        let (target, aim) = match book.meta(ability).aims {
            Aims::Friend => (friend, Aim::Actor(friend)),
            Aims::Foe => (foe?, Aim::Actor(foe?)),
            Aims::Ground => (foe?, Aim::Point(sight.position(foe?))),
        };
        let is_wanted = view.evaluate(
            book.bot_rules.get(&ability)?,
            &[*me, foe.unwrap_or(*me), friend],
        );
        let is_allowed = || view.can_activate_on(*me, ability, target).is_ok();
        (matches!(is_wanted, Value::Bool(true)) && is_allowed()).then_some((input, aim))
    })
}

/// Safety comes first, then a downed friend, a pickup, the foe, and the stage's goal.
fn steer(sight: &Sight, foe: Option<Entity>, friend: Entity) -> Vec3 {
    if let Some(way_out) = escape(sight) {
        return way_out;
    }
    if sight.is_downed(friend) {
        return toward(sight, sight.position(friend), HELPING_DISTANCE);
    }
    let is_hurt = sight.health(sight.me) < 0.7;
    let is_worth_it =
        |place: &Vec3| foe.is_none() || is_hurt && place.distance(sight.here) < DETOUR;
    if let Some(pickup) = nearest_pickup(sight).filter(is_worth_it) {
        return toward(sight, pickup, 0.5);
    }
    if let Some(foe) = foe {
        return keep_range(sight, foe);
    }
    let goal = sight.stage.and_then(|stage| sight.book.meta(stage).goal);
    goal.map_or(Vec3::ZERO, |goal| toward(sight, goal.into(), 0.5))
}

fn nearest_pickup(sight: &Sight) -> Option<Vec3> {
    let things = sight.things.iter().copied();
    let pickups = things.filter(|&it| sight.view.has_tag(it, sight.book.pickup));
    Some(sight.position(sight.nearest(pickups, sight.here)?))
}

fn keep_range(sight: &Sight, foe: Entity) -> Vec3 {
    let there = sight.position(foe);
    let reach = sight.meta(sight.me).keeps + sight.view.radius(foe).unwrap_or_default();
    if sight.here.distance(there) < reach / 2.0 {
        return sight.here - there;
    }
    toward(sight, there, reach)
}

/// Whoever went to revive such a hero would go down too.
fn is_mobbed(sight: &Sight, hero: Entity) -> bool {
    let there = sight.position(hero);
    let is_near = |&&foe: &&Entity| sight.position(foe).distance(there) < MOB_RADIUS;
    sight.foes.iter().filter(is_near).count() > 2
}

/// The way off an enemy's marked ground, if the hero is standing on any.
fn escape(sight: &Sight) -> Option<Vec3> {
    let Sight { view, me, here, .. } = sight;
    let things = sight.things.iter();
    let mut hostile = things.filter(|&&it| view.attitude(*me, it) == Some(Attitude::Hostile));
    hostile.find_map(|&zone| match view.area(zone)? {
        Figure::Sphere { center, radius, .. } if center.distance(*here) < radius + MARGIN => {
            // From the very middle any way will do, and there is most room toward the room's.
            let outward = (*here - center).with_z(0.0).try_normalize();
            Some(outward.unwrap_or(-*here))
        }
        _ => None,
    })
}

/// The way to the next corner of a path, or zero once the place is near and in plain view.
fn toward(sight: &Sight, place: Vec3, within: f32) -> Vec3 {
    let mut corners = Vec::new();
    let (scene, world) = (sight.view.scene(), sight.view.world());
    scene.find_path(world, sight.here, place, &mut corners);
    corners.retain(|corner| (*corner - sight.here).truncate().length() > 0.25);
    if corners.len() <= 1 && sight.here.distance(place) <= within {
        return Vec3::ZERO;
    }
    *corners.first().unwrap_or(&place) - sight.here
}
