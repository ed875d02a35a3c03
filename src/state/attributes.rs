//! Every actor's attributes.
//!
//! Content with few attributes gives each object a whole row of one flat table, which is the fastest
//! to read. With many, most are never used, so an actor keeps only those that differ from their
//! definitions. Nothing outside this file, and no result, depends on which it is.

use std::sync::Arc;

use super::reuse::clone_in_place;
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{AttributeId, Id};
use crate::content::expr::Expr;
use crate::content::{AttributeDef, Defs};

/// Up to this many attributes, a whole row costs about what a list of the used ones would.
const MOST_IN_A_ROW: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct AttributeCell {
    pub base: f64,
    pub current: f64,
    /// The upper bound as last worked out, to know what a change of it does to a pool.
    pub max: f64,
}

impl AttributeCell {
    const ZERO: Self = Self {
        base: 0.0,
        current: 0.0,
        max: 0.0,
    };

    /// What most actors are expected to hold. It need not be right, since what differs is kept.
    fn usual(def: &AttributeDef) -> Self {
        let max = def
            .max
            .as_ref()
            .and_then(Expr::constant)
            .unwrap_or(f64::INFINITY);
        let starts_full = def.is_pool && max.is_finite();
        let base = def.default.unwrap_or(if starts_full { max } else { 0.0 });
        Self {
            base,
            current: base,
            max,
        }
    }

    /// Unlike `==`, it tells 0 from -0, which an expression can.
    fn is_identical(&self, other: &Self) -> bool {
        let bits = |cell: &Self| [cell.base, cell.current, cell.max].map(f64::to_bits);
        bits(self) == bits(other)
    }
}

#[derive(Debug)]
pub(crate) struct AttributeTable {
    /// The length of a row, or 0 if there are lists instead.
    width: usize,
    /// A row for each slot.
    rows: Vec<AttributeCell>,
    /// By slot.
    lists: Vec<UsedAttributes>,
    /// By attribute.
    usual: Arc<[AttributeCell]>,
}

clone_in_place! {
    AttributeTable { width, rows, lists, usual }
}

#[derive(Debug, Default)]
struct UsedAttributes {
    /// How many attributes have been given their first value, which is done in id order. The rest
    /// read as zero, as all do for a projectile or a zone.
    started: usize,
    /// Those that have ever differed from the usual, in id order.
    cells: Vec<(AttributeId, AttributeCell)>,
}

clone_in_place! {
    UsedAttributes { started, cells }
}

impl AttributeTable {
    pub fn new(defs: &Defs) -> Self {
        let count = defs.attributes.len();
        Self {
            width: if count <= MOST_IN_A_ROW { count } else { 0 },
            rows: Vec::new(),
            lists: Vec::new(),
            usual: defs
                .attributes
                .iter()
                .map(|(_, def)| AttributeCell::usual(def))
                .collect(),
        }
    }

    fn has_lists(&self) -> bool {
        self.width < self.usual.len()
    }

    /// Makes a new object's attributes, all zero.
    pub fn reset(&mut self, object: ObjectId) {
        let slot = object.slot();
        if self.has_lists() {
            self.lists
                .resize_with(self.lists.len().max(slot + 1), UsedAttributes::default);
            self.lists[slot].started = 0;
            self.lists[slot].cells.clear();
        } else {
            let end = (slot + 1) * self.width;
            self.rows
                .resize(self.rows.len().max(end), AttributeCell::ZERO);
            self.rows[end - self.width..end].fill(AttributeCell::ZERO);
        }
    }

    /// Gives an object the attributes that it has in another table of the same content.
    pub fn copy_row(&mut self, from: &Self, object: ObjectId) {
        self.reset(object);
        let slot = object.slot();
        if self.has_lists() {
            self.lists[slot].clone_from(&from.lists[slot]);
        } else {
            self.rows[slot * self.width..][..self.width].copy_from_slice(from.row(object));
        }
    }

    #[inline(always)]
    pub fn get(&self, object: ObjectId, attribute: AttributeId) -> &AttributeCell {
        // With lists there are no rows, so the one test of the index also chooses the layout.
        match self
            .rows
            .get(object.slot() * self.width + attribute.index())
        {
            Some(cell) => cell,
            None => self.get_listed(object, attribute),
        }
    }

    #[inline(never)]
    fn get_listed(&self, object: ObjectId, attribute: AttributeId) -> &AttributeCell {
        let list = &self.lists[object.slot()];
        match list.cells.binary_search_by_key(&attribute, |&(id, _)| id) {
            Ok(at) => &list.cells[at].1,
            Err(_) if attribute.index() < list.started => &self.usual[attribute.index()],
            Err(_) => &AttributeCell::ZERO,
        }
    }

    #[inline(always)]
    pub fn set(&mut self, object: ObjectId, attribute: AttributeId, new: AttributeCell) {
        match self
            .rows
            .get_mut(object.slot() * self.width + attribute.index())
        {
            Some(cell) => *cell = new,
            None => self.set_listed(object, attribute, new),
        }
    }

    #[inline(never)]
    fn set_listed(&mut self, object: ObjectId, attribute: AttributeId, new: AttributeCell) {
        let list = &mut self.lists[object.slot()];
        list.started = list.started.max(attribute.index() + 1);
        match list.cells.binary_search_by_key(&attribute, |&(id, _)| id) {
            Ok(at) => list.cells[at].1 = new,
            Err(_) if new.is_identical(&self.usual[attribute.index()]) => {}
            Err(at) => list.cells.insert(at, (attribute, new)),
        }
    }

    /// Every one of an object's attributes, in id order.
    pub fn all(&self, object: ObjectId) -> impl Iterator<Item = AttributeCell> {
        (0..self.usual.len()).map(move |index| *self.get(object, Id::from_index(index)))
    }

    /// An actor's attributes in id order, leaving out some that hold the [usual](Self::usual).
    #[inline]
    pub fn used(&self, actor: ObjectId) -> impl Iterator<Item = (AttributeId, &AttributeCell)> {
        let row = self.row(actor).iter().enumerate();
        let list = self
            .lists
            .get(actor.slot())
            .map_or(&[][..], |list| &list.cells);
        row.map(|(index, cell)| (Id::from_index(index), cell))
            .chain(list.iter().map(|(attribute, cell)| (*attribute, cell)))
    }

    /// By attribute, what its definition says that an actor starts with.
    pub fn usual(&self) -> &Arc<[AttributeCell]> {
        &self.usual
    }

    /// All of an object's attributes, or none if they are kept in lists.
    #[inline(always)]
    pub fn row(&self, object: ObjectId) -> &[AttributeCell] {
        &self.rows[object.slot() * self.width..][..self.width]
    }
}
