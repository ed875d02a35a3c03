//! An arena that is read from a level's file.

use super::Loader;
use crate::content::read::{Fields, Reader};
use crate::tools::scenario::Space;

#[cfg(not(feature = "level"))]
impl Loader<'_> {
    pub fn level(&mut self, fields: &Fields, _: &[f32]) -> Option<Space> {
        let span = fields.stated("level")?.span;
        self.error(span, "a level needs the `level` feature of hecs-gas");
        None
    }
}

#[cfg(feature = "level")]
mod built {
    use super::{Fields, Loader, Reader, Space};
    use crate::arena::level::{Level, LevelBuilder, LevelError, MAX_FILE_BYTES, Model};
    use crate::base::scene::Body;
    use crate::base::terrain::Link;
    use crate::content::files::{Span, read_beside};
    use crate::content::read::items;
    use crate::tools::scenario::read::schema;

    /// How many sizes of agent a level can have.
    const MAX_SIZES: usize = 8;
    /// Finer meshes than these take long to bake, and shorter agents cannot climb stairs.
    const LEAST_RADIUS: f32 = 0.25;
    const LEAST_HEIGHT: f32 = 1.0;

    impl Loader<'_> {
        /// `None` if no level is named, or it is wrong. `radii` are those that the scenario gives.
        pub fn level(&mut self, fields: &Fields, radii: &[f32]) -> Option<Space> {
            let mut builder = Level::builder();
            for (radius, height) in self.agent_sizes(radii) {
                builder = builder.agent(radius, height);
            }
            let settings: [(_, fn(_, _) -> _); 3] = [
                ("step_height", LevelBuilder::step_height),
                ("max_slope", LevelBuilder::max_slope),
                ("max_drop", LevelBuilder::max_drop),
            ];
            for (name, set) in settings {
                if let Some(number) = self.optional_plain(fields, name) {
                    builder = set(builder, number as f32);
                }
            }
            let links = self.links(fields);
            builder = links
                .iter()
                .fold(builder, |builder, &(link, _)| builder.link(link));
            let scale = self.plain(fields, "scale") as f32;
            let up = self.choice(fields, "up", &schema::UP);

            let node = fields.stated("level")?;
            let path = self.text(node)?;
            let stated_up = fields.stated("up");
            let built = self.model(path).and_then(|model| match stated_up {
                Some(_) => builder.model(model.scale(scale).up(up)).build(),
                None => builder.model(model.scale(scale)).build(),
            });
            if let Some(doubt) = built.as_ref().ok().and_then(Level::doubt) {
                let span = stated_up.map_or(node.span, |up| up.span);
                self.report.warn(span, format!("`{path}`: {doubt}"));
            }
            let explain = |error: LevelError| match error {
                LevelError::Link { index, end } => {
                    let message = format!(
                        "there is no walkable floor near ({}, {}, {})",
                        end.x, end.y, end.z
                    );
                    self.error(links[index].1, message);
                }
                LevelError::Unreadable { .. } => self.error(node.span, error.to_string()),
                LevelError::Setting { .. } => self.error(fields.span, error.to_string()),
                _ => self.error(node.span, format!("`{path}`: {error}")),
            };
            built.map_err(explain).ok().map(Space::from)
        }

        fn model(&self, path: &str) -> Result<Model, LevelError> {
            let (origin, scenario) = self.file;
            Model::read(path, |buffer| {
                let path = buffer.map_or(path.to_owned(), |buffer| format!("{path}/../{buffer}"));
                read_beside(origin, scenario, &path, MAX_FILE_BYTES)
            })
        }

        fn links(&mut self, fields: &Fields) -> Vec<(Link, Span)> {
            let mut links = Vec::new();
            for list in ["jumps", "drops"] {
                for node in items(fields.get(list)) {
                    let ends = self.fields(node, &schema::LINK);
                    let [from, to] = ["from", "to"].map(|end| self.read(&ends, end, Self::point));
                    let link = if list == "jumps" {
                        Link::jump
                    } else {
                        Link::drop
                    };
                    links.extend(from.zip(to).map(|(from, to)| (link(from, to), node.span)));
                }
            }
            links
        }

        /// Each radius, or else each that the content's actors have, with the height of the tallest
        /// actor that will use it.
        fn agent_sizes(&self, radii: &[f32]) -> Vec<(f32, f32)> {
            let templates = self.content.defs.templates.iter();
            let bodies: Vec<Body> = templates
                .filter_map(|(_, it)| Some(it.actor()?.body()))
                .collect();
            let bodies = || bodies.iter().filter(|body| body.radius > 0.0);
            let is_given = !radii.is_empty();
            let mut radii = radii.to_vec();
            if !is_given {
                radii.extend(bodies().map(|body| body.radius.max(LEAST_RADIUS)));
            }
            radii.sort_by(f32::total_cmp);
            radii.dedup();
            // The actors that lose least by it share the next size up.
            while !is_given && radii.len() > MAX_SIZES {
                let growth = |&index: &usize| radii[index + 1] / radii[index];
                let closest = (0..radii.len() - 1).min_by(|a, b| growth(a).total_cmp(&growth(b)));
                radii.remove(closest.expect("there are several"));
            }
            let mut sizes: Vec<(f32, f32)> =
                radii.iter().map(|&radius| (radius, LEAST_HEIGHT)).collect();
            for body in bodies() {
                let fitting = radii.partition_point(|&radius| radius < body.radius);
                let (_, height) = &mut sizes[fitting.min(radii.len() - 1)];
                *height = height.max(body.height);
            }
            sizes
        }
    }
}
