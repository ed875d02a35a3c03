//! Loaded content, and the way from names to ids and back.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::base::events::{EffectRefusal, Refusal};
use crate::base::ids::{
    AbilityId, AttributeId, CurveId, EffectId, InputId, KeyId, MontageId, QueryId, TagId, TeamId,
    TemplateId, TreeId,
};
use crate::base::scene::Body;
use crate::content::files::{
    ContentError, Diagnostic, Origin, Outline, Report, Sources, did_you_mean, gather,
};
use crate::content::{Defs, Named, Registry, TemplateKind, compile};

/// Every definition of a game, validated and compiled. It never changes, and is cheap to clone.
///
/// Look ids up once, by name, and keep them: names match in any letter case, and whether
/// their accents are composed or not.
///
/// ```
/// use hecs_gas::Content;
///
/// let error = Content::from_ron(r#"(abilities: { "nap": (steps: [Wiat(1)]) })"#).unwrap_err();
/// assert_eq!(error.to_string().trim(), "content.ron:1:31: error: unknown step `Wiat`; did you mean `Wait`?");
/// ```
#[derive(Clone)]
pub struct Content {
    pub(crate) defs: Arc<Defs>,
    warnings: Arc<[Diagnostic]>,
}

/// The files of [`Content::starter`].
const STARTER: &[(&str, &str)] = &[
    ("core.ron", include_str!("../../abilities/core.ron")),
    ("duel.ron", include_str!("../../abilities/duel.ron")),
    ("patrol.ron", include_str!("../../abilities/patrol.ron")),
    ("sentry.ron", include_str!("../../abilities/sentry.ron")),
    ("spawner.ron", include_str!("../../abilities/spawner.ron")),
];

impl Content {
    /// Loads a file, or a folder and everything beneath it.
    pub fn load(path: impl AsRef<Path>, registry: &Registry) -> Result<Self, ContentError> {
        Self::load_all([path], registry)
    }

    /// Loads several files and folders as one content.
    pub fn load_all(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        registry: &Registry,
    ) -> Result<Self, ContentError> {
        let paths: Vec<PathBuf> = paths
            .into_iter()
            .map(|path| path.as_ref().to_owned())
            .collect();
        Self::read(Origin::Disk(&paths), registry)
    }

    /// Loads files that are already in memory.
    pub fn from_sources(sources: &Sources, registry: &Registry) -> Result<Self, ContentError> {
        Self::read(Origin::Memory(sources), registry)
    }

    /// Loads one file's text, with no extensions.
    pub fn from_ron(text: &str) -> Result<Self, ContentError> {
        Self::from_sources(&Sources::new().with("content.ron", text), &Registry::new())
    }

    /// The content that ships in the crate: a hero, a boss, and the other reference scenes.
    pub fn starter() -> Self {
        static LOADED: OnceLock<Content> = OnceLock::new();
        let load = || {
            Self::from_sources(&Self::starter_sources(), &Registry::new())
                .expect("a test loads the starter content")
        };
        LOADED.get_or_init(load).clone()
    }

    /// The files of [`starter`](Self::starter), to add to or to write out.
    pub fn starter_sources() -> Sources {
        STARTER
            .iter()
            .fold(Sources::new(), |sources, &(name, text)| {
                sources.with(name, text)
            })
    }

    fn read(origin: Origin<'_>, registry: &Registry) -> Result<Self, ContentError> {
        let mut report = Report::default();
        let files = gather(origin, &mut report);
        let content = Self::from_defs(compile(&files, registry, &mut report).defs);
        if report.has_errors() {
            return Err(ContentError::after_reading(
                content.outline(),
                report.finish(),
            ));
        }
        let warnings = report.finish().into();
        Ok(Self {
            warnings,
            ..content
        })
    }

    /// For a load that lists its warnings itself.
    pub(crate) fn from_defs(defs: Defs) -> Self {
        Self {
            defs: Arc::new(defs),
            warnings: Arc::default(),
        }
    }

    /// What `hecs-gas check --json` lists.
    #[doc(hidden)]
    pub fn outline(&self) -> Outline {
        let curves = self
            .defs
            .curves
            .iter()
            .filter(|(_, curve)| !curve.keys.is_empty());
        Outline {
            tags: (self.declared_tags().map(|tag| self.name(tag).into())).collect(),
            redirects: (self.redirects().map(|(old, new)| (old.into(), new.into()))).collect(),
            curves: (curves.map(|(id, curve)| (self.name(id).into(), curve.keys.clone())))
                .collect(),
        }
    }

    /// Likely slips, which did not stop it from loading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The extensions that it was loaded with, to load new content with.
    pub fn registry(&self) -> &Registry {
        &self.defs.registry
    }

    /// A hash of what the files say. Comments, spacing and the order of definitions do not change it.
    pub fn hash(&self) -> u64 {
        self.defs.hash
    }

    /// The id of any kind of definition, by its name or by one that it was `renamed_from`.
    pub fn find<I: Definition>(&self, name: &str) -> Result<I, UnknownName> {
        I::find_in(self, name)
    }

    /// A definition's name, as first spelled. It is `?` for an id beyond this content's.
    pub fn name<I: Definition>(&self, id: I) -> &str {
        id.name_in(self)
    }

    /// Every id of a kind.
    pub fn ids<I: Definition>(&self) -> impl ExactSizeIterator<Item = I> + use<I> {
        (0..I::count_in(self)).map(I::nth)
    }

    /// Whether `tag` is `ancestor` or lies beneath it.
    pub fn tag_is_a(&self, tag: TagId, ancestor: TagId) -> bool {
        self.defs.tag_tree.is_a(tag, ancestor)
    }

    /// The tags that files name, without implied parents and built-in ones.
    pub fn declared_tags(&self) -> impl Iterator<Item = TagId> + '_ {
        self.defs
            .tags
            .iter()
            .filter(|(_, tag)| tag.is_declared)
            .map(|(id, _)| id)
    }

    /// Each redirected tag's old name, and the name that its chain of redirects ends at.
    pub fn redirects(&self) -> impl Iterator<Item = (&str, &str)> {
        self.defs
            .redirects
            .iter()
            .map(|(old, new)| (old.as_str(), new.as_str()))
    }

    /// A curve's levels and values, by level.
    pub fn curve_keys(&self, curve: CurveId) -> &[(f64, f64)] {
        self.defs.curves.get(curve).map_or(&[], |curve| &curve.keys)
    }

    /// A curve's value at any level.
    pub fn curve_at(&self, curve: CurveId, level: f64) -> f64 {
        self.defs
            .curves
            .get(curve)
            .map_or(0.0, |curve| curve.at(level))
    }

    /// The attribute that hits go to, and whose running out is death.
    pub fn vital(&self) -> Option<AttributeId> {
        self.defs.vital
    }

    /// An ability's own tags.
    pub fn ability_tags(&self, ability: AbilityId) -> &[TagId] {
        self.defs
            .abilities
            .get(ability)
            .map_or(&[], |ability| &ability.tags)
    }

    /// The tags that say what an effect is.
    pub fn effect_tags(&self, effect: EffectId) -> &[TagId] {
        self.defs
            .effects
            .get(effect)
            .map_or(&[], |effect| &effect.tags)
    }

    /// Whether a template is an actor's, and not a projectile's or a zone's.
    pub fn is_actor(&self, template: TemplateId) -> bool {
        self.defs
            .templates
            .get(template)
            .is_some_and(|def| matches!(def.kind, TemplateKind::Actor(_)))
    }

    /// The body that a template's actors have. `None` for a projectile's or a zone's.
    pub fn body(&self, template: TemplateId) -> Option<Body> {
        Some(self.defs.templates.get(template)?.actor()?.body())
    }

    /// A refusal in words, with names.
    pub fn explain(&self, refusal: Refusal) -> String {
        match refusal {
            Refusal::Cost { attribute, short } => format!(
                "short of {} by {}",
                self.name(attribute),
                (short * 100.0).round() / 100.0
            ),
            Refusal::BlockedByTag(tag) => format!("blocked by {}", self.name(tag)),
            Refusal::BlockedByAbility(ability) => format!("blocked by {}", self.name(ability)),
            Refusal::MissingTag(tag) => format!("needs {}", self.name(tag)),
            Refusal::Unmet(tag) => format!("refused as {}", self.name(tag)),
            Refusal::InstigatorTags(tag) | Refusal::TargetTags(tag) => {
                format!("{refusal}: {}", self.name(tag))
            }
            _ => refusal.to_string(),
        }
    }

    /// An effect's refusal in words, with names.
    pub fn explain_effect(&self, refusal: &EffectRefusal) -> String {
        match *refusal {
            EffectRefusal::Immune(effect) => format!("immune through {}", self.name(effect)),
            EffectRefusal::Intercepted(effect) => format!("cancelled by {}", self.name(effect)),
            _ => refusal.to_string(),
        }
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Content")
            .field("hash", &format_args!("{:016x}", self.hash()))
            .finish_non_exhaustive()
    }
}

/// The content has no definition of that kind and name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {kind} `{name}`{hint}")]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    hint: String,
}

/// The id of a definition that has a name, such as [`TagId`] or [`AbilityId`].
pub trait Definition: Copy + sealed::Lookup {}

mod sealed {
    use super::{Content, UnknownName};

    /// By key. It hides a private type from the signature of a public trait.
    pub struct MetaEntries<'a>(
        pub(crate) std::collections::BTreeMap<&'a str, &'a crate::content::MetaEntry>,
    );

    pub trait Lookup: Sized {
        fn find_in(content: &Content, name: &str) -> Result<Self, UnknownName>;
        fn name_in(self, content: &Content) -> &str;
        fn count_in(content: &Content) -> usize;
        fn nth(index: usize) -> Self;
        fn meta_in(self, content: &Content) -> MetaEntries<'_>;
        fn place(self) -> usize;
        fn kind() -> &'static str;
    }
}

fn find_named<I: Named>(defs: &Defs, name: &str) -> Result<I, UnknownName> {
    I::find(defs, name).ok_or_else(|| UnknownName {
        kind: I::KIND,
        name: name.into(),
        hint: match I::why_unusable(defs, name) {
            Some(reason) => format!("; {reason}"),
            None => I::other_kind(defs, name) + &did_you_mean(name, I::names(defs)),
        },
    })
}

macro_rules! definitions {
    ($($id:ident $method:ident $doc:literal,)*) => {$(
        impl Definition for $id {}

        impl sealed::Lookup for $id {
            fn find_in(content: &Content, name: &str) -> Result<Self, UnknownName> {
                find_named(&content.defs, name)
            }

            fn name_in(self, content: &Content) -> &str {
                self.name(&content.defs)
            }

            fn count_in(content: &Content) -> usize {
                Self::names(&content.defs).count()
            }

            fn meta_in(self, content: &Content) -> sealed::MetaEntries<'_> {
                sealed::MetaEntries(content.defs.shown.meta(self))
            }

            fn nth(index: usize) -> Self {
                crate::base::ids::Id::from_index(index)
            }

            fn place(self) -> usize {
                crate::base::ids::Id::index(self)
            }

            fn kind() -> &'static str {
                <Self as crate::base::ids::Id>::KIND
            }
        }

        impl Content {
            #[doc = $doc]
            pub fn $method(&self, name: &str) -> Result<$id, UnknownName> {
                self.find(name)
            }
        }
    )*};
}

definitions! {
    TagId tag "The id of a tag. An old name is followed through its redirects.",
    AttributeId attribute "The id of an attribute.",
    EffectId effect "The id of an effect.",
    AbilityId ability "The id of an ability.",
    InputId input "The id of an input.",
    TeamId team "The id of a team.",
    MontageId montage "The id of a montage.",
    TemplateId template "The id of an actor's, a projectile's or a zone's definition.",
    KeyId key "The id of a blackboard key.",
    CurveId curve "The id of a curve. A table's row is also called `Table.Row`.",
    TreeId tree "The id of a behavior tree.",
    QueryId query "The id of an environment query.",
}
