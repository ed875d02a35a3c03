//! The fight as one hero sees it. Bots and the window both read this.

use hecs_gas::hecs::Entity;
use hecs_gas::{
    AbilityId, Attitude, EffectId, EffectSpec, EffectsPreview, InputId, TagId, Vec3, View,
};

use crate::book::Book;
use crate::meta::Meta;

pub struct Sight<'a> {
    pub book: &'a Book,
    pub view: View<'a>,
    pub me: Entity,
    pub here: Vec3,
    /// With `me` among them.
    pub party: Vec<Entity>,
    /// Those that are alive.
    pub foes: Vec<Entity>,
    /// The other actors: corpses, and the party's summons.
    pub bystanders: Vec<Entity>,
    /// Projectiles and zones.
    pub things: Vec<Entity>,
    pub stage: Option<TagId>,
}

impl<'a> Sight<'a> {
    pub fn new(book: &'a Book, view: View<'a>, me: Entity) -> Option<Self> {
        let mut sight = Self {
            book,
            here: view.pose(me)?.position,
            view,
            me,
            party: Vec::new(),
            foes: Vec::new(),
            bystanders: Vec::new(),
            things: Vec::new(),
            stage: None,
        };
        let view = &sight.view;
        for entity in view.entities() {
            let template = view.template(entity)?;
            if template == book.director {
                let mut stages = book.stages.iter().copied();
                sight.stage = stages.find(|&stage| view.has_tag(entity, stage));
            } else if !book.content.is_actor(template) {
                sight.things.push(entity);
            } else if view.has_tag(entity, book.hero) {
                sight.party.push(entity);
            } else if view.is_alive(entity) && view.attitude(me, entity) == Some(Attitude::Hostile)
            {
                sight.foes.push(entity);
            } else {
                sight.bystanders.push(entity);
            }
        }
        Some(sight)
    }

    /// That of the definition that it was spawned from.
    pub fn meta(&self, entity: Entity) -> Meta {
        let template = self.view.template(entity);
        template.map(|it| self.book.meta(it)).unwrap_or_default()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.view.pose(entity).unwrap_or_default().position
    }

    pub fn nearest(&self, among: impl IntoIterator<Item = Entity>, to: Vec3) -> Option<Entity> {
        let with_distance = |it| (it, self.position(it).distance_squared(to));
        let distances = among.into_iter().map(with_distance);
        Some(distances.min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// From 0 to 1.
    pub fn health(&self, actor: Entity) -> f32 {
        let read = |attribute| self.view.attribute(actor, attribute).unwrap_or(1.0);
        (read(self.book.health) / read(self.book.max_health)) as f32
    }

    pub fn is_downed(&self, hero: Entity) -> bool {
        self.view.has_tag(hero, self.book.downed)
    }

    pub fn ability_on(&self, input: InputId) -> Option<AbilityId> {
        let mut grants = self.view.grants(self.me);
        Some(grants.find(|grant| grant.input == Some(input))?.ability)
    }

    pub fn talent_points(&self) -> f64 {
        let points = self.view.attribute(self.me, self.book.talent_points);
        points.unwrap_or_default()
    }

    /// Those of this hero's class, and those of none.
    pub fn talents(&self) -> Vec<EffectId> {
        let content = &self.book.content;
        let is_foreign = |&tag: &TagId| {
            content.tag_is_a(tag, self.book.class) && !self.view.has_tag(self.me, tag)
        };
        let is_open = |&talent: &EffectId| !content.effect_tags(talent).iter().any(is_foreign);
        self.book.talents.iter().copied().filter(is_open).collect()
    }

    /// What a choice would do to the hero, or nothing if it would be refused. A preview runs the
    /// choice's own conditions, so none is repeated here.
    pub fn preview(&self, choice: EffectId) -> Option<EffectsPreview> {
        let added = [EffectSpec::new(choice)];
        self.view.preview_effects(self.me, &[], &added).ok()
    }
}
