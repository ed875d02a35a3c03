//! The effect workloads on bevy_alchemy and immediate_stats, which supply effect entities, timers
//! and stats. The systems for damage and buffs are this file's.

use std::time::Duration;

use bevy::prelude::*;
use bevy_alchemy::{AlchemyPlugin, Delay, EffectCommandsExt, EffectTimer, Effecting, Lifetime};
use immediate_stats::{ImmediateStatsPlugin, Modifier, ResetComponentPlugin, Stat, StatContainer};

use crate::workloads::{ACTORS, STAGGER, STEPS, Workload};

/// Rounded up, so that thirty make half a second.
const STEP: Duration = Duration::from_nanos(16_666_667);

#[derive(Component)]
struct Health(i64);

#[derive(Component, StatContainer)]
struct Stats {
    power: Stat,
    speed: Stat,
}

#[derive(Component, Clone, Copy, Default)]
struct Buff {
    number: usize,
    seconds: f32,
}

#[derive(Component, Clone, Default)]
struct Bleed;

#[derive(Resource, Default)]
struct Reapplied(i64);

pub struct Effects(App);

fn give(commands: &mut Commands, unit: Entity, buff: Buff) {
    // Half a step short, so that a float timer ends on the same step as an exact one.
    commands.entity(unit).with_effect((
        Lifetime::from_seconds(buff.seconds - STEP.as_secs_f32() / 2.0),
        buff,
    ));
}

fn apply_buffs(buffs: Query<(&Effecting, &Buff)>, mut units: Query<&mut Stats>) {
    for (target, buff) in buffs {
        let mut stats = units.get_mut(target.0).unwrap();
        let (bonus, multiplier) = [(10, 1.0), (0, 2.0), (4, 1.0), (0, 1.5)][buff.number];
        let stat = if buff.number < 2 {
            &mut stats.power
        } else {
            &mut stats.speed
        };
        stat.apply(Modifier { bonus, multiplier });
    }
}

fn bleed(bleeds: Query<(&Effecting, &Delay), With<Bleed>>, mut units: Query<&mut Health>) {
    for (target, _) in bleeds.iter().filter(|(_, delay)| delay.timer.is_finished()) {
        units.get_mut(target.0).unwrap().0 -= 1;
    }
}

fn reapply(
    ended: On<Remove, Buff>,
    buffs: Query<(&Effecting, &Buff)>,
    mut count: ResMut<Reapplied>,
    mut commands: Commands,
) {
    let (target, &buff) = buffs.get(ended.entity).unwrap();
    count.0 += 1;
    give(&mut commands, target.0, buff);
}

impl Effects {
    pub fn new(churns: bool) -> Self {
        let mut app = App::new();
        app.add_plugins((
            AlchemyPlugin,
            ImmediateStatsPlugin,
            ResetComponentPlugin::<Stats>::new(),
        ));
        app.init_resource::<Time>().init_resource::<Reapplied>();
        app.add_systems(Update, (apply_buffs, bleed))
            .add_observer(reapply);
        let unit = || {
            (
                Health(1000),
                Stats {
                    power: Stat::new(100),
                    speed: Stat::new(60),
                },
            )
        };
        let units: Vec<Entity> = (0..ACTORS)
            .map(|_| app.world_mut().spawn(unit()).id())
            .collect();
        let mut effects = Self(app);
        for phase in 0..STAGGER {
            let mut commands = effects.0.world_mut().commands();
            for &unit in units.iter().skip(phase).step_by(STAGGER) {
                for number in 0..4 {
                    give(
                        &mut commands,
                        unit,
                        Buff {
                            number,
                            seconds: if churns { number as f32 + 1.0 } else { 1000.0 },
                        },
                    );
                }
                commands
                    .entity(unit)
                    .with_effect((Delay::from_seconds(0.5), Bleed));
            }
            effects.0.world_mut().flush();
            effects.step();
        }
        effects
    }

    fn step(&mut self) {
        self.0.world_mut().resource_mut::<Time>().advance_by(STEP);
        self.0.update();
    }
}

impl Workload for Effects {
    fn run(&mut self) {
        (0..STEPS).for_each(|_| self.step());
    }

    fn outcome(&mut self) -> Vec<i64> {
        let world = self.0.world_mut();
        let mut sums = vec![0, 0, 0, world.resource::<Reapplied>().0];
        for (health, stats) in world.query::<(&Health, &Stats)>().iter(world) {
            sums[0] += health.0;
            sums[1] += i64::from(stats.power.total());
            sums[2] += i64::from(stats.speed.total());
        }
        sums
    }
}
