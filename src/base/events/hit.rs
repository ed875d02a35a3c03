//! The account of one hit.

use hecs::Entity;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::HitPart;
use crate::base::ids::{AbilityId, AttributeId, EffectId, TagId};
use crate::base::shared::{Pool, Shared};
use crate::base::tags::TagList;

/// Whether a hit takes away or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum HitKind {
    /// It lowers the attribute.
    Damage,
    /// It raises the attribute.
    Heal,
}

/// The stages at which interceptors change a hit, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stage {
    /// Dodges, parries and invulnerability.
    Avoid,
    /// Critical hits and weaknesses.
    Amplify,
    /// Armor and blocking.
    Mitigate,
    /// Shields.
    Absorb,
    /// Reached only by damage that would use up the attribute.
    Lethal,
}

/// What one interceptor did to a hit's amount.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Adjustment {
    /// When it ran.
    pub stage: Stage,
    /// The effect that it belongs to.
    pub effect: EffectId,
    /// The amount that it was given.
    pub before: f64,
    /// The amount that it left, which is 0 if it cancelled the hit.
    pub after: f64,
}

/// Most hits have at most one, which is held here. Room for a second would make every event larger
/// than the 128 bytes that are moved without a call.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Adjustments {
    None,
    One(Adjustment),
    Several(Shared<Adjustment>),
    /// Those of the whole hit, and its parts, for which the report has no other room.
    InParts(Shared<Adjustment>, Shared<HitPart>),
}

impl Adjustments {
    #[inline(always)]
    pub fn new(adjustments: &[Adjustment], pool: &mut Pool<Adjustment>) -> Self {
        match adjustments {
            [] => Self::None,
            [only] => Self::One(*only),
            several => Self::Several(pool.share_copy(several)),
        }
    }

    fn as_slice(&self) -> &[Adjustment] {
        match self {
            Self::None => &[],
            Self::One(only) => std::slice::from_ref(only),
            Self::Several(several) | Self::InParts(several, _) => several,
        }
    }

    fn parts(&self) -> &[HitPart] {
        match self {
            Self::InParts(_, parts) => parts,
            _ => &[],
        }
    }
}

/// [`Adjustments`] as they are serialized.
#[derive(Serialize, Deserialize)]
struct Written<Whole, Parts> {
    whole: Whole,
    parts: Parts,
}

impl Serialize for Adjustments {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (whole, parts) = (self.as_slice(), self.parts());
        Written { whole, parts }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Adjustments {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Written::<Shared<Adjustment>, Shared<HitPart>> { whole, parts } =
            Written::deserialize(deserializer)?;
        Ok(match parts.is_empty() {
            true => Self::new(&whole, &mut Pool::default()),
            false => Self::InParts(whole, parts),
        })
    }
}

/// A hit, from its raw amount to what it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HitReport {
    /// Damage or healing.
    pub kind: HitKind,
    /// The attribute that it was aimed at.
    pub attribute: AttributeId,
    /// Who dealt it. For a projectile, a zone or an effect, that is who made it.
    pub attacker: Option<Entity>,
    /// The ability that it came from, directly or through what the ability made.
    pub ability: Option<AbilityId>,
    /// The effect that dealt it.
    pub effect: Option<EffectId>,
    /// The amount before any interceptor.
    pub raw: f64,
    /// How far the attribute moved.
    pub dealt: f64,
    /// What was left over at the attribute's bound: overkill, or overhealing.
    pub overkill: f64,
    /// Whether an interceptor cancelled it.
    pub cancelled: bool,
    pub(crate) tags: TagList,
    pub(crate) adjustments: Adjustments,
}

impl HitReport {
    /// Its tags, with those that interceptors added.
    pub fn tags(&self) -> &[TagId] {
        &self.tags
    }

    /// Every change that an interceptor made, in order.
    pub fn adjustments(&self) -> &[Adjustment] {
        self.adjustments.as_slice()
    }

    /// What became of each of its parts. It is empty unless there were several.
    pub fn parts(&self) -> &[HitPart] {
        self.adjustments.parts()
    }

    /// The amount once `stage` had run.
    pub fn after(&self, stage: Stage) -> f64 {
        let last = self
            .adjustments()
            .iter()
            .rfind(|change| change.stage <= stage);
        last.map_or(self.raw, |change| change.after)
    }

    /// How much the mitigate stage took off.
    pub fn mitigated(&self) -> f64 {
        self.after(Stage::Amplify) - self.after(Stage::Mitigate)
    }

    /// How much the absorb stage took off.
    pub fn absorbed(&self) -> f64 {
        self.after(Stage::Mitigate) - self.after(Stage::Absorb)
    }
}
