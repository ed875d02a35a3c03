//! What a hit would do, over all the ways that its rolls can fall.

use serde::{Deserialize, Serialize};

use crate::base::events::{HitKind, HitReport};
use crate::base::ids::{AttributeId, EffectId, TagId, TemplateId};
use crate::sim::Rolls;

/// Past this many ways for the rolls to fall, they are sampled. It has room for two numbers and a chance.
const MOST_WAYS: usize = 400;
const SAMPLES: usize = 256;

/// The least, the mean and the greatest of a number that may depend on rolls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    min: f64,
    mean: f64,
    max: f64,
}

impl Spread {
    /// With the worst rolls.
    pub fn min(&self) -> f64 {
        self.min
    }

    /// Over many tries.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// With the best rolls.
    pub fn max(&self) -> f64 {
        self.max
    }
}

/// What one hit would do to one victim now, from [`View::preview_hit`](super::View::preview_hit) or
/// [`View::preview_ability`](super::View::preview_ability).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HitPreview {
    kind: HitKind,
    attribute: AttributeId,
    pub(super) spawn: Option<TemplateId>,
    pub(super) effect: Option<EffectId>,
    raw: Spread,
    landed: Option<Spread>,
    dealt: Spread,
    chance_to_land: f64,
    chance_to_kill: f64,
    tags: Vec<(TagId, f64)>,
    pub(super) is_exact: bool,
    pub(super) rests_on_unknown: bool,
}

impl HitPreview {
    /// Damage or healing.
    pub fn kind(&self) -> HitKind {
        self.kind
    }

    /// The attribute that it is aimed at.
    pub fn attribute(&self) -> AttributeId {
        self.attribute
    }

    /// For a hit of an ability, the projectile or zone that brings it.
    pub fn spawn(&self) -> Option<TemplateId> {
        self.spawn
    }

    /// For a hit of an ability, the effect that deals it. Of a periodic one, this is one tick.
    pub fn effect(&self) -> Option<EffectId> {
        self.effect
    }

    /// Its amount before any interceptor.
    pub fn raw(&self) -> Spread {
        self.raw
    }

    /// Its amount after the interceptors, when it is not cancelled, and with any overkill. This is
    /// the "40 to 80" of a tooltip. `None` if it is always cancelled.
    pub fn landed(&self) -> Option<Spread> {
        self.landed
    }

    /// How far the attribute would move, with a cancelled hit counted as 0.
    pub fn dealt(&self) -> Spread {
        self.dealt
    }

    /// The chance, from 0 to 1, that no interceptor cancels it, and that any effect which brings it takes hold.
    pub fn chance_to_land(&self) -> f64 {
        self.chance_to_land
    }

    /// The chance that it uses up the vital attribute.
    pub fn chance_to_kill(&self) -> f64 {
        self.chance_to_kill
    }

    /// The chance that it ends with this very tag, such as one that a critical hit is given.
    pub fn chance_of(&self, tag: TagId) -> f64 {
        let found = self.tags.iter().find(|(known, _)| *known == tag);
        found.map_or(0.0, |&(_, chance)| chance)
    }

    /// True if every outcome was tried. False if it draws a `random` number, or very many chances:
    /// then means and chances are estimates, and the ends are those of the trials. It is also
    /// false if an ability's hit depends on something that a preview cannot follow, such as `held`
    /// or an `Apply` that comes before it.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Only on a client: whether it was worked out without something that the
    /// server keeps to itself, such as another's armor. Those attributes counted at their usual values.
    pub fn rests_on_unknown(&self) -> bool {
        self.rests_on_unknown
    }
}

/// Repeats `trial` over the ways that its rolls can fall. It gives the hit's report and whether it
/// killed, or `None` if there was no hit. The result is `None` if there never was one.
pub(super) fn survey(
    mut trial: impl FnMut(&mut Rolls) -> Option<(HitReport, bool)>,
) -> Option<HitPreview> {
    let mut totals = Totals::default();
    let mut try_once = |totals: &mut Totals, rolls: &mut Rolls| {
        if let Some((report, has_killed)) = trial(rolls) {
            totals.add(&report, has_killed, rolls.weight());
        }
    };
    let mut rolls = Rolls::every_way();
    for _ in 0..MOST_WAYS {
        try_once(&mut totals, &mut rolls);
        if !rolls.advance() {
            return totals.finish(!rolls.has_drawn_number());
        }
    }
    // The ways that were tried are no fair sample, but they are possible.
    totals.keep_only_ends();
    let mut rolls = Rolls::sampled();
    for _ in 0..SAMPLES {
        try_once(&mut totals, &mut rolls);
    }
    for mut extreme in Rolls::extremes() {
        try_once(&mut totals, &mut extreme);
    }
    totals.finish(false)
}

#[derive(Default)]
struct Totals {
    aimed_at: Option<(HitKind, AttributeId)>,
    raw: Series,
    landed: Series,
    dealt: Series,
    /// The weight of the trials that killed, and of those that had each tag.
    kills: f64,
    tags: Vec<(TagId, f64)>,
}

impl Totals {
    fn add(&mut self, report: &HitReport, has_killed: bool, weight: f64) {
        self.aimed_at = Some((report.kind, report.attribute));
        self.raw.add(report.raw, weight);
        self.dealt.add(report.dealt, weight);
        if !report.cancelled {
            self.landed.add(report.dealt + report.overkill, weight);
        }
        if has_killed {
            self.kills += weight;
        }
        let tags = report.tags();
        for (index, &tag) in tags.iter().enumerate() {
            match self.tags.iter_mut().find(|(known, _)| *known == tag) {
                _ if tags[..index].contains(&tag) => {}
                Some((_, total)) => *total += weight,
                None => self.tags.push((tag, weight)),
            }
        }
    }

    fn keep_only_ends(&mut self) {
        for series in [&mut self.raw, &mut self.landed, &mut self.dealt] {
            (series.sum, series.weight) = (0.0, 0.0);
        }
        self.kills = 0.0;
        self.tags.clear();
    }

    fn finish(self, is_exact: bool) -> Option<HitPreview> {
        let (kind, attribute) = self.aimed_at?;
        let all = self.raw.weight;
        let share = |weight: f64| if all > 0.0 { weight / all } else { 0.0 };
        Some(HitPreview {
            kind,
            attribute,
            spawn: None,
            effect: None,
            raw: self.raw.spread()?,
            landed: self.landed.spread(),
            dealt: self.dealt.spread()?,
            chance_to_land: share(self.landed.weight),
            chance_to_kill: share(self.kills),
            tags: self
                .tags
                .iter()
                .map(|&(tag, weight)| (tag, share(weight)))
                .collect(),
            is_exact,
            rests_on_unknown: false,
        })
    }
}

/// One number over the trials so far.
#[derive(Default)]
struct Series {
    ends: Option<(f64, f64)>,
    /// Of each number times its weight.
    sum: f64,
    weight: f64,
}

impl Series {
    fn add(&mut self, number: f64, weight: f64) {
        let (min, max) = self.ends.unwrap_or((number, number));
        self.ends = Some((min.min(number), max.max(number)));
        self.sum += number * weight;
        self.weight += weight;
    }

    fn spread(&self) -> Option<Spread> {
        let (min, max) = self.ends?;
        // Rounding must not put the mean outside its ends. With no weight it is NaN, which `max` drops.
        let mean = (self.sum / self.weight).max(min).min(max);
        Some(Spread { min, mean, max })
    }
}
