//! How maps and handles are written.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<T: Serialize, S: Serializer>(
    map: &BTreeMap<String, T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    map.serialize(serializer)
}

/// A name that is given twice is an error, where serde would silently keep the last.
pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, T>, D::Error> {
    deserializer.deserialize_map(UniqueNames(PhantomData))
}

struct UniqueNames<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for UniqueNames<T> {
    type Value = BTreeMap<String, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from names to values")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut map = BTreeMap::new();
        while let Some(name) = entries.next_key::<String>()? {
            if map.contains_key(&name) {
                return Err(Error::custom(format_args!("`{name}` is given twice")));
            }
            map.insert(name, entries.next_value()?);
        }
        Ok(map)
    }
}

/// A handle as the number that its `to_bits` gives, with no brackets round it in any format.
pub mod handle {
    use std::num::NonZeroU64;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::base::handles::Handle;
    use crate::base::whole::Whole;

    pub(crate) fn serialize<H: Handle, S: Serializer>(
        handle: &Option<H>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        handle.map(H::bits).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, H: Handle, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<H>, D::Error> {
        let bits = Option::<Whole>::deserialize(deserializer)?;
        let bits: Option<NonZeroU64> = bits.map(Whole::narrow::<_, D::Error>).transpose()?;
        Ok(bits.map(|bits| H::from_bits(bits.get())))
    }
}
