//! Draws on the map in braille dots, which are square: two across a cell and four down.

use hecs_gas::glam::{IVec2, Vec2};
use hecs_gas::{Figure, Vec3};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};

const DOTS: IVec2 = IVec2::new(2, 4);
const BLANK_BRAILLE: u32 = 0x2800;
const BRAILLE_BITS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// How the arena lies on the screen.
#[derive(Clone, Copy, Default)]
pub struct Projection {
    /// The cells that the arena covers.
    pub area: Rect,
    center: Vec2,
    dots_per_metre: f32,
}

impl Projection {
    /// The largest picture of the ground from `min` to `max` that fits at the top left of `room`.
    pub fn fit((min, max): (Vec2, Vec2), room: Rect) -> Self {
        let dots = Vec2::new(room.width.into(), room.height.into()) * DOTS.as_vec2();
        let dots_per_metre = (dots / (max - min)).min_element();
        let cells = ((max - min) * dots_per_metre / DOTS.as_vec2()).round();
        let area = Rect::new(room.x, room.y, cells.x as u16, cells.y as u16);
        Self {
            area,
            center: (min + max) / 2.0,
            dots_per_metre,
        }
    }

    /// The place under a cell of the screen, if that is on the map.
    pub fn place_at(&self, cell: Position) -> Option<Vec2> {
        self.area.contains(cell).then(|| {
            let cell = IVec2::new((cell.x - self.area.x).into(), (cell.y - self.area.y).into());
            self.place((cell * DOTS + DOTS / 2).as_vec2())
        })
    }

    fn size(&self) -> IVec2 {
        IVec2::new(self.area.width.into(), self.area.height.into()) * DOTS
    }

    fn dot(&self, place: Vec2) -> IVec2 {
        let offset = (place - self.center) * Vec2::new(1.0, -1.0) * self.dots_per_metre;
        (self.size().as_vec2() / 2.0 + offset).floor().as_ivec2()
    }

    fn place(&self, dot: Vec2) -> Vec2 {
        self.center
            + (dot - self.size().as_vec2() / 2.0) * Vec2::new(1.0, -1.0) / self.dots_per_metre
    }
}

/// A patch of ground.
#[derive(Clone, Copy)]
pub enum Patch {
    /// All within `radius` of a line. A disc is one with no length.
    Capsule { from: Vec2, to: Vec2, radius: f32 },
    /// A rectangle along a line.
    Strip { from: Vec2, to: Vec2, width: f32 },
    /// A slice of a disc, whose middle runs from `from` to `to`. The angle is in radians.
    Fan {
        from: Vec2,
        to: Vec2,
        half_angle: f32,
    },
}

impl Patch {
    pub fn disc(center: Vec2, radius: f32) -> Self {
        Self::Capsule {
            from: center,
            to: center,
            radius,
        }
    }

    /// A figure, seen from above.
    pub fn under(figure: Figure) -> Option<Self> {
        let flat = Vec3::truncate;
        Some(match figure {
            Figure::Point { at } => Self::disc(flat(at), 0.0),
            Figure::Sphere { center, radius } => Self::disc(flat(center), radius),
            Figure::Line { from, to } => Self::Capsule {
                from: flat(from),
                to: flat(to),
                radius: 0.0,
            },
            Figure::Capsule { from, to, radius } => Self::Capsule {
                from: flat(from),
                to: flat(to),
                radius,
            },
            Figure::Cone {
                apex,
                direction,
                range,
                half_angle,
            } => Self::Fan {
                from: flat(apex),
                to: flat(apex + direction * range),
                half_angle: half_angle.to_radians(),
            },
            Figure::Box {
                center,
                direction,
                length,
                width,
                ..
            } => {
                let half = direction * length / 2.0;
                Self::Strip {
                    from: flat(center - half),
                    to: flat(center + half),
                    width,
                }
            }
            _ => return None,
        })
    }

    /// The patch when it has spread `share` of the way from where it starts.
    pub fn spread(self, share: f32) -> Self {
        match self {
            Self::Capsule { from, to, radius } => Self::Capsule {
                from,
                to: from.lerp(to, share),
                radius: radius * share,
            },
            Self::Strip { from, to, width } => Self::Strip {
                from,
                to: from.lerp(to, share),
                width,
            },
            Self::Fan {
                from,
                to,
                half_angle,
            } => Self::Fan {
                from,
                to: from.lerp(to, share),
                half_angle,
            },
        }
    }

    /// Nothing is thinner than `least`, so that points and lines show.
    fn covers(self, place: Vec2, least: f32) -> bool {
        match self {
            Self::Capsule { from, to, radius } => {
                let along = (place - from).dot(to - from)
                    / from.distance_squared(to).max(f32::MIN_POSITIVE);
                place.distance(from.lerp(to, along.clamp(0.0, 1.0))) <= radius.max(least)
            }
            Self::Strip { from, to, width } => {
                let ahead = (to - from).normalize_or(Vec2::X);
                let offset = place - from;
                (0.0..=from.distance(to)).contains(&ahead.dot(offset))
                    && ahead.perp_dot(offset).abs() <= (width / 2.0).max(least)
            }
            Self::Fan {
                from,
                to,
                half_angle,
            } => {
                let ahead = to - from;
                let offset = place - from;
                offset.length() <= ahead.length()
                    && ahead.perp_dot(offset).atan2(ahead.dot(offset)).abs() <= half_angle
            }
        }
    }

    fn bounds(self) -> (Vec2, Vec2) {
        match self {
            Self::Capsule {
                from,
                to,
                radius: margin,
            }
            | Self::Strip {
                from,
                to,
                width: margin,
            } => (from.min(to) - margin, from.max(to) + margin),
            Self::Fan { from, to, .. } => (from - from.distance(to), from + from.distance(to)),
        }
    }
}

/// The map's part of the screen. What is drawn later covers what was drawn before.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub projection: Projection,
}

impl Canvas<'_> {
    /// The width of one cell, in metres. It is twice as tall.
    pub fn cell_width(&self) -> f32 {
        2.0 / self.projection.dots_per_metre
    }

    /// Colours the ground, and leaves what is drawn on it.
    pub fn tint(&mut self, patch: Patch, color: Color) {
        for dot in self.dots_in(patch).filter(|&dot| dot % DOTS == DOTS / 2) {
            self.cell(dot).map(|cell| cell.set_bg(color));
        }
    }

    pub fn fill(&mut self, patch: Patch, color: Color) {
        self.dots_in(patch).for_each(|dot| self.plot(dot, color));
    }

    /// Sets one dot in four, so that an area shows without colour too.
    pub fn stipple(&mut self, patch: Patch, color: Color) {
        let is_set = |dot: &IVec2| dot.y % 2 == 0 && (dot.x + dot.y / 2) % 2 == 0;
        self.dots_in(patch)
            .filter(is_set)
            .for_each(|dot| self.plot(dot, color));
    }

    pub fn outline(&mut self, patch: Patch, color: Color) {
        let is_inside = self.test(patch);
        let is_edge = |&dot: &IVec2| {
            ![IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y]
                .iter()
                .all(|&side| is_inside(dot + side))
        };
        self.dots_in(patch)
            .filter(is_edge)
            .for_each(|dot| self.plot(dot, color));
    }

    /// Writes text centered on a place.
    pub fn text(&mut self, place: Vec2, text: &str, style: Style) {
        let start =
            self.projection.dot(place) - IVec2::X * DOTS * (text.chars().count() as i32 / 2);
        for (column, letter) in (0..).zip(text.chars()) {
            self.cell(start + IVec2::X * DOTS * column)
                .map(|cell| cell.set_char(letter).set_style(style));
        }
    }

    /// The middle of the cell that holds a place.
    pub fn snap(&self, place: Vec2) -> Vec2 {
        self.projection
            .place((self.projection.dot(place).div_euclid(DOTS) * DOTS + DOTS / 2).as_vec2())
    }

    fn test(&self, patch: Patch) -> impl Fn(IVec2) -> bool + use<> {
        let projection = self.projection;
        move |dot| {
            patch.covers(
                projection.place(dot.as_vec2() + 0.5),
                0.7 / projection.dots_per_metre,
            )
        }
    }

    fn dots_in(&self, patch: Patch) -> impl Iterator<Item = IVec2> + use<> {
        let (min, max) = patch.bounds();
        let is_inside = self.test(patch);
        let a = self.projection.dot(min);
        let b = self.projection.dot(max);
        let first = a.min(b).max(IVec2::ONE) - 1;
        let last = a.max(b).min(self.projection.size()) + 1;
        let dots =
            (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        dots.filter(move |&dot| is_inside(dot))
    }

    fn cell(&mut self, dot: IVec2) -> Option<&mut Cell> {
        let area = self.projection.area;
        let cell = dot / DOTS;
        let is_on_map = dot.cmpge(IVec2::ZERO).all() && dot.cmplt(self.projection.size()).all();
        self.buffer
            .cell_mut(is_on_map.then(|| (area.x + cell.x as u16, area.y + cell.y as u16))?)
    }

    /// A cell has one colour, so a dot of another colour starts it afresh.
    fn plot(&mut self, dot: IVec2, color: Color) {
        let Some(cell) = self.cell(dot) else { return };
        let shown = cell.symbol().chars().next().map(u32::from);
        let kept = shown.filter(|&shown| shown & !0xff == BLANK_BRAILLE && cell.fg == color);
        let bit = BRAILLE_BITS[dot.y as usize % 4][dot.x as usize % 2];
        cell.set_char(char::from_u32(kept.unwrap_or(BLANK_BRAILLE) | bit).unwrap_or(' '))
            .set_fg(color);
    }
}
