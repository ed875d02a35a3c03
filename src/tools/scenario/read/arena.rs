//! The arena.

use super::Loader;
use super::values::unless_none;
use crate::content::files::Node;
use crate::content::read::Reader;
use crate::tools::scenario::Space;

#[cfg(not(feature = "arena"))]
impl Loader<'_> {
    pub fn space(&mut self, node: Option<&Node>) -> Space {
        let needs_space = match node {
            Some(_) => unless_none(node).map(|node| node.span),
            None => self.first_place,
        };
        if let Some(span) = needs_space {
            self.error(
                span,
                "space needs the `arena` feature of hecs-gas; for none, write `arena: None`",
            );
        }
        Space::default()
    }
}

#[cfg(feature = "arena")]
mod built {
    use glam::Vec2;

    use super::{Loader, Node, Reader, Space, unless_none};
    use crate::arena::{Arena, ArenaBuilder, ArenaError, Obstacle};
    use crate::content::files::Value;
    use crate::content::read::{Fields, items};
    use crate::content::schema::PLAIN_NUMBER;
    use crate::tools::scenario::read::schema;

    const FLAT_FIELDS: [&str; 6] = ["size", "walls", "pillars", "blocks", "floor", "wall_height"];
    const LEVEL_FIELDS: [&str; 7] = [
        "scale",
        "up",
        "step_height",
        "max_slope",
        "max_drop",
        "jumps",
        "drops",
    ];

    impl Loader<'_> {
        pub fn space(&mut self, node: Option<&Node>) -> Space {
            match (unless_none(node), &self.shared_space) {
                (None, _) if node.is_some() => Space::default(),
                (None, _) => Arena::default().into(),
                (Some(node), Some((span, space))) if *span == node.span => space.clone(),
                (Some(node), _) => {
                    let space = self.arena_or_level(node).unwrap_or_default();
                    self.shared_space = Some((node.span, space.clone()));
                    space
                }
            }
        }

        fn arena_or_level(&mut self, node: &Node) -> Option<Space> {
            let fields = &self.fields(node, &schema::ARENA);
            let radii = self.agent_radii(fields);
            // Both kinds of field are read, so that every mistake is found at once.
            let level = self.level(fields, &radii);
            let arena = self.arena(node, fields, &radii);
            if fields.stated("level").is_some() {
                FLAT_FIELDS
                    .iter()
                    .for_each(|name| self.forbid_beside(fields, name, "level"));
                return level;
            }
            for name in LEVEL_FIELDS {
                if let Some(node) = fields.stated(name) {
                    self.error(
                        node.span,
                        format!("`{name}` is for an arena that names a `level`"),
                    );
                }
            }
            arena.map(Space::from)
        }

        fn agent_radii(&mut self, fields: &Fields) -> Vec<f32> {
            let single = self.optional_plain(fields, "agent_radius");
            if single.is_some() {
                self.forbid_beside(fields, "agent_radii", "agent_radius");
            }
            let listed = self.list(fields.get("agent_radii")).iter();
            let listed = listed.filter_map(|node| self.literal_of(node, PLAIN_NUMBER));
            listed.chain(single).map(|radius| radius as f32).collect()
        }

        fn arena(&mut self, node: &Node, fields: &Fields, radii: &[f32]) -> Option<Arena> {
            let mut builder = Arena::builder();
            if !radii.is_empty() && fields.stated("level").is_none() {
                builder = builder.agent_radii(radii.iter().copied());
            }
            if let Some(size) = self.pair(fields.get("size")) {
                builder = builder.size(size.x, size.y);
            }
            let settings: [(_, fn(_, _) -> _); 2] = [
                ("floor", ArenaBuilder::floor),
                ("wall_height", ArenaBuilder::wall_height),
            ];
            for (name, set) in settings {
                if let Some(number) = self.optional_plain(fields, name) {
                    builder = set(builder, number as f32);
                }
            }
            let mut spans = Vec::new();
            for (list, record) in [
                ("walls", &schema::WALL),
                ("pillars", &schema::PILLAR),
                ("blocks", &schema::BLOCK),
            ] {
                for node in items(fields.get(list)) {
                    let fields = self.fields(node, record);
                    if let Some(obstacle) = self.obstacle(list, &fields) {
                        builder = builder.obstacle(obstacle);
                        spans.push(node.span);
                    }
                }
            }
            let explain = |error: ArenaError| match error {
                ArenaError::Obstacle {
                    index,
                    name,
                    value,
                    expected,
                } => {
                    self.error(
                        spans[index],
                        format!("the {name} is {value}, but must be {expected}"),
                    );
                }
                ArenaError::TooFar { index, .. } => self.error(spans[index], error.to_string()),
                _ => self.error(node.span, error.to_string()),
            };
            builder.build().map_err(explain).ok()
        }

        fn obstacle(&mut self, list: &str, fields: &Fields) -> Option<Obstacle> {
            let obstacle = match list {
                "walls" => {
                    let thickness = self.plain(fields, "thickness") as f32;
                    let ends = self
                        .pair(fields.get("from"))
                        .zip(self.pair(fields.get("to")));
                    ends.map(|(from, to)| Obstacle::wall(from, to, thickness))
                }
                "pillars" => {
                    let radius = self.optional_plain(fields, "radius");
                    let both = self.pair(fields.get("at")).zip(radius);
                    both.map(|(at, radius)| Obstacle::pillar(at, radius as f32))
                }
                _ => {
                    let both = self
                        .pair(fields.get("at"))
                        .zip(self.pair(fields.get("size")));
                    both.map(|(at, size)| Obstacle::block(at, size))
                }
            };
            let height = self
                .optional_plain(fields, "height")
                .map(|height| height as f32);
            Some(height.into_iter().fold(obstacle?, Obstacle::with_height))
        }

        fn pair(&mut self, node: Option<&Node>) -> Option<Vec2> {
            match &node?.value {
                Value::Call { fields, .. } if fields.len() == 2 => {
                    Some(self.point(node?)?.truncate())
                }
                _ => self.expected(node?, "two numbers, as in `(3, -2)`"),
            }
        }
    }
}
