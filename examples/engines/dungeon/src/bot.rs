//! A bot is a client like any other: it reads its `View`, and gives input.

use hecs_gas::hecs::{Entity, World};
use hecs_gas::net::Client;
use hecs_gas::{Aim, Attitude, Figure, InputId, InputState, Scene, Value, Vec3};

use crate::book::{Aims, Book};
use crate::player::{self, Sight};

/// In steps. A request for a talent must be answered before the next is chosen.
const BETWEEN_TALENTS: u32 = 60;
/// In metres.
const HELPING_DISTANCE: f32 = 1.8;
const MOB_RADIUS: f32 = 5.0;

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

        let mut talent = None;
        if self.steps.is_multiple_of(BETWEEN_TALENTS) && sight.talent_points() >= 1.0 {
            let open = sight
                .talents()
                .into_iter()
                .filter(|&it| sight.can_learn(it));
            talent = open.min_by_key(|&it| sight.view.stacks(sight.me, it));
        }
        drop(sight);
        client.set_input_aiming(input, aim);
        if let Some(talent) = talent {
            player::learn(client, book, talent);
        }
    }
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

fn steer(sight: &Sight, foe: Option<Entity>, friend: Entity) -> Vec3 {
    let Sight {
        book,
        view,
        me,
        here,
        ..
    } = sight;
    if let Some(center) = danger(sight) {
        return *here - center;
    }
    if sight.is_downed(friend) {
        return toward(sight, sight.position(friend), HELPING_DISTANCE);
    }
    if let Some(foe) = foe {
        let keeps = view
            .template(*me)
            .map_or(0.0, |class| book.meta(class).keeps);
        let (there, reach) = (
            sight.position(foe),
            keeps + view.radius(foe).unwrap_or_default(),
        );
        if here.distance(there) < reach / 2.0 {
            return *here - there;
        }
        return toward(sight, there, reach);
    }
    let chests = sight
        .things
        .iter()
        .copied()
        .filter(|&it| view.has_tag(it, book.loot));
    let chest = sight.nearest(chests, *here).map(|it| sight.position(it));
    let goal = sight
        .stage
        .and_then(|stage| book.meta(stage).goal)
        .map(Vec3::from);
    chest
        .or(goal)
        .map_or(Vec3::ZERO, |place| toward(sight, place, 0.5))
}

/// Whoever went to revive such a hero would go down too.
fn is_mobbed(sight: &Sight, hero: Entity) -> bool {
    let there = sight.position(hero);
    let is_near = |&&foe: &&Entity| sight.position(foe).distance(there) < MOB_RADIUS;
    sight.foes.iter().filter(is_near).count() > 2
}

/// The middle of an enemy's marked ground that the hero is standing on.
fn danger(sight: &Sight) -> Option<Vec3> {
    let is_hostile =
        |&&zone: &&Entity| sight.view.attitude(sight.me, zone) == Some(Attitude::Hostile);
    sight
        .things
        .iter()
        .filter(is_hostile)
        .find_map(|&zone| match sight.view.area(zone)? {
            Figure::Sphere { center, radius, .. } if center.distance(sight.here) < radius + 1.0 => {
                Some(center)
            }
            _ => None,
        })
}

/// The way to the next corner of a path, or zero once the place is near and in plain view.
fn toward(sight: &Sight, place: Vec3, within: f32) -> Vec3 {
    let mut corners = Vec::new();
    sight
        .view
        .scene()
        .find_path(sight.view.world(), sight.here, place, &mut corners);
    corners.retain(|corner| (*corner - sight.here).truncate().length() > 0.25);
    if corners.len() <= 1 && sight.here.distance(place) <= within {
        return Vec3::ZERO;
    }
    *corners.first().unwrap_or(&place) - sight.here
}
