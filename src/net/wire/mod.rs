//! Turns values into the bytes of a packet, and back.
//!
//! Both sides have the same content, so a definition goes as its index. Nothing that counts across
//! the whole fight may be written, such as a handle or an event's key: it would tell a client of
//! things that it cannot see. [`Names`] gives what is written instead.

pub(super) mod delta;
mod events;
mod state;
mod values;

use hecs::Entity;
use smallvec::SmallVec;

pub(super) use self::events::rounded;
pub(super) use self::values::handle_at;
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::content::{Defs, SeenBy};
use crate::state::Object;

/// The bytes are not what this release writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Malformed;

pub(super) type Decoded<T> = Result<T, Malformed>;

pub(super) fn require(holds: bool) -> Decoded<()> {
    holds.then_some(()).ok_or(Malformed)
}

pub(super) trait Wire: Sized {
    fn write(&self, out: &mut Encoder<'_>);

    fn read(from: &mut Decoder<'_>) -> Decoded<Self>;

    /// A list leaves out the items that the client may not know of.
    #[inline]
    fn is_shown(&self, _: &Encoder<'_>) -> bool {
        true
    }
}

/// What one client calls an actor, a projectile or a zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Name {
    /// It is out of sight, or gone.
    Unseen,
    /// By its place in the own set. The client's actor is first.
    Own(u32),
    /// By the number that the server gave it as it came into this client's sight.
    StandIn(u32),
}

impl Name {
    pub const ACTOR: Self = Self::Own(0);

    /// Whether the client may know that the thing with this name has a tag.
    fn shows(self, tag: TagId, defs: &Defs) -> bool {
        let audience = match self {
            Self::Own(_) => SeenBy::Owner,
            Self::Unseen | Self::StandIn(_) => SeenBy::All,
        };
        defs.tags[tag].seen_by.includes(audience)
    }
}

/// The kinds of record that handles refer to.
#[derive(Clone, Copy)]
pub(super) enum Record {
    Effect,
    Grant,
    Run,
    Cue,
}

/// How one client's packets refer to things. The defaults hide everything.
pub(super) trait Names {
    fn of_object(&self, _: ObjectId) -> Name {
        Name::Unseen
    }

    fn of_entity(&self, _: Entity) -> Name {
        Name::Unseen
    }

    /// Its place among the own set's records of that kind, oldest first.
    fn place_of(&self, _: Record, _handle: u64) -> Option<usize> {
        None
    }

    /// Whom the event that is being written happened to.
    fn subject(&self) -> Name {
        Name::Unseen
    }

    /// Appends the tags that an own object has from effects that the client is not told of.
    fn tags_of_secret_effects(&self, _: &Object, _: &mut SmallVec<[TagId; 8]>) {}
}

/// The way back from a [`Name`], on a client.
pub(super) trait Finder {
    fn object(&self, _: Name) -> Option<ObjectId> {
        None
    }

    fn entity(&self, _: Name) -> Option<Entity> {
        None
    }
}

/// For bytes that name nobody.
impl Names for () {}
impl Finder for () {}

pub(super) struct Encoder<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub defs: &'a Defs,
    pub names: &'a dyn Names,
}

impl<'a> Encoder<'a> {
    pub fn new(bytes: &'a mut Vec<u8>, defs: &'a Defs, names: &'a dyn Names) -> Self {
        Self { bytes, defs, names }
    }

    #[inline]
    pub fn put(&mut self, value: &impl Wire) {
        value.write(self);
    }

    #[inline]
    pub fn number(&mut self, number: u64) {
        push_number(self.bytes, number);
    }

    /// Adds to a list that [`Self::end_items`] closes. With no count in front, the first byte at
    /// which two such lists differ is inside the first item that differs.
    pub fn item(&mut self, item: &impl Wire) {
        self.put(&true);
        self.put(item);
    }

    pub fn end_items(&mut self) {
        self.put(&false);
    }

    pub fn items<'i, T: Wire + 'i>(&mut self, items: impl Iterator<Item = &'i T>) {
        items.for_each(|item| self.item(item));
        self.end_items();
    }

    pub fn list<T: Wire>(&mut self, items: &[T]) {
        let shown = items.iter().filter(|item| item.is_shown(self)).count();
        self.number(shown as u64);
        for item in items {
            if item.is_shown(self) {
                item.write(self);
            }
        }
    }

    pub fn blob(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }
}

/// Seven bits to a byte, lowest first.
#[inline]
pub(super) fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// Reads what [`push_number`] wrote, and moves past it.
#[inline]
pub(super) fn take_number(bytes: &mut &[u8]) -> Decoded<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first().ok_or(Malformed)?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(Malformed)
}

pub(super) struct Decoder<'a> {
    rest: &'a [u8],
    pub defs: &'a Defs,
    pub finder: &'a dyn Finder,
    /// How many bytes are left when the byte that [`Self::watch`] asked about is next.
    watched: usize,
    /// The fields that enclose that byte, outermost first, as far as they are known.
    path: Vec<&'static str>,
    depth: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8], defs: &'a Defs, finder: &'a dyn Finder) -> Self {
        Self {
            rest: bytes,
            defs,
            finder,
            watched: usize::MAX,
            path: Vec::new(),
            depth: 0,
        }
    }

    #[inline]
    pub fn get<T: Wire>(&mut self) -> Decoded<T> {
        T::read(self)
    }

    #[inline]
    pub fn number(&mut self) -> Decoded<u64> {
        take_number(&mut self.rest)
    }

    pub fn take(&mut self, count: usize) -> Decoded<&'a [u8]> {
        self.rest.split_off(..count).ok_or(Malformed)
    }

    pub fn array<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("N bytes were taken"))
    }

    pub fn blob(&mut self) -> Decoded<&'a [u8]> {
        let length = self.get()?;
        self.take(length)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Whether a list that [`Encoder::item`] wrote has another item.
    pub fn has_next(&mut self) -> Decoded<bool> {
        self.get()
    }

    pub fn list<T: Wire, List: FromIterator<T>>(&mut self) -> Decoded<List> {
        let count: usize = self.get()?;
        // Every item takes a byte at least, so a short packet cannot claim a long list.
        require(count <= self.rest.len())?;
        (0..count).map(|_| self.get()).collect()
    }

    /// Asks which field the byte at `offset` from here belongs to.
    pub fn watch(&mut self, offset: usize) {
        self.watched = self.rest.len().saturating_sub(offset);
    }

    /// Whether the watched byte is still to be read.
    pub fn is_before_watched(&self) -> bool {
        self.rest.len() >= self.watched
    }

    /// Such as `kind`, `dash`, `ends`.
    pub fn watched_path(&self) -> &[&'static str] {
        &self.path
    }

    /// Reads a named part of a record.
    #[inline]
    pub fn field<T: Wire>(&mut self, name: &'static str) -> Decoded<T> {
        if self.is_before_watched() {
            self.path.truncate(self.depth);
            self.path.push(name);
        }
        self.depth += 1;
        let value = self.get();
        self.depth -= 1;
        if self.is_before_watched() {
            self.path.truncate(self.depth);
        }
        value
    }
}
