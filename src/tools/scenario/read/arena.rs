//! The arena.

use super::Loader;
use super::values::stated;
use crate::content::files::Node;
use crate::content::read::Reader;
use crate::tools::scenario::Space;

#[cfg(not(feature = "arena"))]
impl Loader<'_> {
    pub fn space(&mut self, node: Option<&Node>) -> Space {
        let needs_space = match node {
            Some(_) => stated(node).map(|node| node.span),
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

    use super::{Loader, Node, Reader, Space, stated};
    use crate::arena::{Arena, ArenaBuilder, ArenaError, Obstacle};
    use crate::content::files::Value;
    use crate::content::read::{Fields, items};

    impl Loader<'_> {
        pub fn space(&mut self, node: Option<&Node>) -> Space {
            match (stated(node), &self.shared_space) {
                (None, _) if node.is_some() => Space::default(),
                (None, _) => Arena::default().into(),
                (Some(node), Some((span, space))) if *span == node.span => space.clone(),
                (Some(node), _) => {
                    let space = self.arena(node).map(Space::from).unwrap_or_default();
                    self.shared_space = Some((node.span, space.clone()));
                    space
                }
            }
        }

        fn arena(&mut self, node: &Node) -> Option<Arena> {
            let mut fields = self.fields(node, "an arena");
            let mut builder = Arena::builder();
            if let Some(size) = self.pair(fields.get("size")) {
                builder = builder.size(size.x, size.y);
            }
            let settings: [(_, fn(_, _) -> _); 3] = [
                ("floor", ArenaBuilder::floor),
                ("wall_height", ArenaBuilder::wall_height),
                ("agent_radius", ArenaBuilder::agent_radius),
            ];
            for (name, set) in settings {
                if let Some(number) = self.literal(fields.get(name)) {
                    builder = set(builder, number as f32);
                }
            }
            let mut spans = Vec::new();
            for (list, what) in [
                ("walls", "a wall"),
                ("pillars", "a pillar"),
                ("blocks", "a block"),
            ] {
                for node in items(fields.get(list)) {
                    let mut fields = self.fields(node, what);
                    if let Some(obstacle) = self.obstacle(list, &mut fields) {
                        builder = builder.obstacle(obstacle);
                        spans.push(node.span);
                    }
                    self.done(fields);
                }
            }
            self.done(fields);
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

        fn obstacle(&mut self, list: &str, fields: &mut Fields) -> Option<Obstacle> {
            let obstacle = match list {
                "walls" => {
                    let (from, to) = (self.need(fields, "from"), self.need(fields, "to"));
                    let thickness = self.distance(fields.arg("thickness")).unwrap_or(0.5);
                    let ends = self.pair(from).zip(self.pair(to));
                    ends.map(|(from, to)| Obstacle::wall(from, to, thickness))
                }
                "pillars" => {
                    let (at, radius) = (self.need(fields, "at"), self.need(fields, "radius"));
                    let both = self.pair(at).zip(self.distance(radius));
                    both.map(|(at, radius)| Obstacle::pillar(at, radius))
                }
                _ => {
                    let (at, size) = (self.need(fields, "at"), self.need(fields, "size"));
                    let both = self.pair(at).zip(self.pair(size));
                    both.map(|(at, size)| Obstacle::block(at, size))
                }
            };
            let height = self.distance(fields.arg("height"));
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
