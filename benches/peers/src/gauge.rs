//! `instant_hits` on bevy_gauge, by its faster path: the hit is evaluated once and applied many times.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_gauge::prelude::*;

use crate::workloads::hits::{HITS, weighted};
use crate::workloads::{ACTORS, Workload, scattered};

pub struct Hits {
    app: App,
    access: SystemState<AttributesMut<'static, 'static>>,
    units: Vec<Entity>,
    order: Vec<usize>,
}

impl Default for Hits {
    fn default() -> Self {
        let mut app = App::new();
        app.add_plugins(AttributesPlugin);
        let world = app.world_mut();
        let units: Vec<Entity> = (0..ACTORS)
            .map(|_| world.spawn(Attributes::new()).id())
            .collect();
        let mut access = SystemState::<AttributesMut>::new(world);
        let mut attributes = access.get_mut(world).unwrap();
        for &unit in &units {
            for (name, base) in [("health", 1000.0), ("power", 100.0), ("speed", 60.0)] {
                attributes.flat_attribute(unit, name, base);
            }
        }
        Self {
            app,
            access,
            units,
            order: scattered(HITS, ACTORS),
        }
    }
}

impl Workload for Hits {
    fn run(&mut self) {
        let mut attributes = self.access.get_mut(self.app.world_mut()).unwrap();
        let mut hit = InstantModifierSet::new();
        hit.push_sub("health", 1.0);
        let evaluated = attributes.evaluate_instant(&hit, &[], self.units[0]);
        self.order
            .iter()
            .for_each(|&victim| attributes.apply_evaluated_instant(&evaluated, self.units[victim]));
    }

    fn outcome(&mut self) -> Vec<i64> {
        let health = |&unit| {
            f64::from(
                self.app
                    .world()
                    .get::<Attributes>(unit)
                    .unwrap()
                    .value("health"),
            )
        };
        vec![weighted(self.units.iter().map(health))]
    }
}
