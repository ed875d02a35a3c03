//! A small fight, driven by names, that tells its events as short lines.

use hecs_gas::arena::{Arena, ArenaBuilder};
pub use hecs_gas::hecs::Entity;
pub use hecs_gas::*;

/// What every test's content may use. The cues `A` to `D` mark that a step ran.
const BASE: &str = r#"(
    tags: ["A", "B", "C", "D", "Attack.Heavy", "Spell", "Stunned", "Rooted", "Slowed", "Casting",
           "Fire", "Hit.Crit", "Ping"],
    inputs: ["fire", "alt"],
    teams: { "red": (), "blue": () },
    attributes: {
        "max_health": 100,
        "health": (max: "max_health"),
        "mana": (pool: true, max: 100),
        "power": 100,
        "attack": 10,
        "armor": 0,
        "speed": (default: 5, min: 0),
    },
    vital: "health",
    actors: { "dummy": (radius: 0.5, height: 2, speed: "speed") },
)"#;

pub fn try_load(text: &str, registry: &Registry) -> Result<Content, ContentError> {
    let sources = Sources::new().with("base.ron", BASE);
    Content::from_sources(&sources.with("test.ron", format!("({text})")), registry)
}

#[track_caller]
pub fn load(text: &str) -> Content {
    try_load(text, &Registry::new()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn assert_rejected(text: &str, words: &str) {
    let error = try_load(text, &Registry::new())
        .expect_err(text)
        .to_string();
    assert!(error.contains(words), "no `{words}` in: {error}");
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64) {
    assert!(
        (actual - expected).abs() < 1e-9,
        "{actual} is not {expected}"
    );
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: [f32; 3]) {
    assert!(
        actual.distance(expected.into()) < 0.005,
        "{actual} is not {expected:?}"
    );
}

/// Runs a test on a fresh fight at each of the step rates that must agree.
pub fn at_every_rate(text: &str, test: impl Fn(&mut Fight)) {
    let content = load(text);
    for rate in [1, 30, 60, 144] {
        println!("at {rate} steps a second");
        test(&mut Fight::of(
            Combat::builder(content.clone()).rate(rate),
            open_ground(),
        ));
    }
}

pub fn open_ground() -> ArenaBuilder {
    Arena::builder().up(Up::Z).size(200.0, 200.0)
}

/// Content whose ability `it` runs `steps`.
pub fn ability(steps: &str, more: &str) -> String {
    format!(r#"abilities: {{ "it": (input: "fire", steps: [{steps}]) }}, {more}"#)
}

/// The marks that `steps` leave in ten seconds, which must be the same at every rate.
#[track_caller]
pub fn assert_marks(steps: &str, expected: &str) {
    at_every_rate(&ability(steps, ""), |f| {
        f.cast("it").run_to(10.0);
        assert_eq!(f.marks(), expected, "{steps}");
    });
}

pub struct Fight {
    pub sim: Simulation<Arena>,
    pub content: Content,
    /// A red dummy at the origin, facing +X.
    pub me: Entity,
    events: Vec<Event>,
    expects_faults: bool,
}

impl Fight {
    #[track_caller]
    pub fn new(text: &str) -> Self {
        Self::within(text, open_ground())
    }

    #[track_caller]
    pub fn within(text: &str, arena: ArenaBuilder) -> Self {
        Self::of(Combat::builder(load(text)), arena)
    }

    pub fn of(combat: CombatBuilder, arena: ArenaBuilder) -> Self {
        let sim = Simulation::new(combat.build(), arena.build().unwrap());
        let (content, events) = (sim.content().clone(), Vec::new());
        let mut fight = Self {
            sim,
            content,
            me: Entity::DANGLING,
            events,
            expects_faults: false,
        };
        fight.me = fight.friend(0.0, 0.0);
        fight.forget();
        fight
    }

    #[track_caller]
    pub fn id<I: Definition>(&self, name: &str) -> I {
        self.content.find(name).unwrap()
    }

    pub fn view(&self) -> View<'_> {
        self.sim.view()
    }

    pub fn spawn(&mut self, name: &str, team: &str, x: f32, y: f32) -> Entity {
        let pose = Pose::at(self.sim.scene.up().point([x, y], 0.0)).facing(Vec3::X);
        let spawn = Spawn::new(self.id(name)).at(pose).team(self.id(team));
        self.sim.edit().spawn(&spawn).unwrap()
    }

    pub fn foe(&mut self, x: f32, y: f32) -> Entity {
        self.spawn("dummy", "blue", x, y)
    }

    pub fn friend(&mut self, x: f32, y: f32) -> Entity {
        self.spawn("dummy", "red", x, y)
    }

    /// Takes whole steps up to a time, and a shorter one if it falls between two.
    pub fn run_to(&mut self, seconds: f64) -> &mut Self {
        let end = Time::from_secs(seconds);
        while self.sim.combat.now() < end {
            let left = end - self.sim.combat.now();
            self.sim.step_by(left.min(self.sim.combat.step_length()));
        }
        self
    }

    pub fn grant(&mut self, ability: &str) -> GrantHandle {
        let ability: AbilityId = self.id(ability);
        self.sim.edit().grant(self.me, ability).unwrap()
    }

    pub fn activate(&mut self, ability: &str) -> Result<RunHandle, Refusal> {
        let ability = self.id(ability);
        self.sim.edit().activate(self.me, ability)
    }

    /// Activates an ability, granting it first if need be.
    #[track_caller]
    pub fn cast(&mut self, ability: &str) -> &mut Self {
        if self.view().can_activate(self.me, self.id(ability)) == Err(Refusal::NotGranted) {
            self.grant(ability);
        }
        self.activate(ability).unwrap();
        self
    }

    pub fn press(&mut self, input: &str) -> &mut Self {
        self.sim.combat.press(self.me, self.id(input));
        self
    }

    pub fn release(&mut self, input: &str) -> &mut Self {
        self.sim.combat.release(self.me, self.id(input));
        self
    }

    pub fn tap(&mut self, input: &str) -> &mut Self {
        self.press(input).release(input)
    }

    pub fn try_apply(
        &mut self,
        to: Entity,
        effect: &str,
    ) -> Result<Option<EffectHandle>, EffectRefusal> {
        let effect = self.id(effect);
        self.sim.edit().apply(to, effect)
    }

    #[track_caller]
    pub fn apply(&mut self, effect: &str) -> &mut Self {
        self.try_apply(self.me, effect).unwrap();
        self
    }

    pub fn apply_from(&mut self, source: Entity, effect: &str) -> &mut Self {
        let spec = self.view().spec(self.id(effect), source);
        self.sim.edit().apply_spec(self.me, &spec).unwrap();
        self
    }

    /// Applies a lasting effect, to be removed later.
    #[track_caller]
    pub fn hold(&mut self, effect: &str) -> EffectHandle {
        self.try_apply(self.me, effect).unwrap().unwrap()
    }

    #[track_caller]
    pub fn remove(&mut self, effect: EffectHandle) -> &mut Self {
        assert!(self.sim.edit().remove_effect(effect));
        self
    }

    pub fn damage(&mut self, victim: Entity, amount: f64) -> HitReport {
        self.hit(victim, Hit::damage(amount))
    }

    pub fn hit(&mut self, victim: Entity, hit: Hit) -> HitReport {
        self.sim.edit().hit(victim, &hit).unwrap()
    }

    pub fn set(&mut self, attribute: &str, base: f64) -> &mut Self {
        self.set_on(self.me, attribute, base)
    }

    pub fn set_on(&mut self, actor: Entity, attribute: &str, base: f64) -> &mut Self {
        let attribute = self.id(attribute);
        self.sim.edit().set_base(actor, attribute, base).unwrap();
        self
    }

    pub fn tag(&mut self, tag: &str) -> &mut Self {
        let tag = self.id(tag);
        self.sim.edit().add_tag(self.me, tag).unwrap();
        self
    }

    pub fn untag(&mut self, tag: &str) -> &mut Self {
        let tag = self.id(tag);
        assert_eq!(self.sim.edit().remove_tag(self.me, tag), Ok(true));
        self
    }

    pub fn send(&mut self, tag: &str) -> &mut Self {
        let tag: TagId = self.id(tag);
        self.sim.edit().send(self.me, tag).unwrap();
        self
    }

    pub fn teleport(&mut self, entity: Entity, x: f32, y: f32) -> &mut Self {
        self.sim.edit().teleport(entity, [x, y, 0.0]).unwrap();
        self
    }

    /// The value of an expression about `me`.
    #[track_caller]
    pub fn value(&self, text: &str) -> Value {
        let expression = self.content.expression(text, &["self"]).unwrap();
        self.view().evaluate(&expression, &[self.me])
    }

    #[track_caller]
    pub fn get(&self, text: &str) -> f64 {
        self.value(text).as_number().unwrap()
    }

    #[track_caller]
    pub fn holds(&self, text: &str) -> bool {
        self.value(text).as_bool().unwrap()
    }

    #[track_caller]
    pub fn health(&self, actor: Entity) -> f64 {
        self.view().attribute(actor, self.id("health")).unwrap()
    }

    #[track_caller]
    pub fn place(&self, entity: Entity) -> Vec3 {
        self.view().pose(entity).unwrap().position
    }

    #[track_caller]
    pub fn my_place(&self) -> Vec3 {
        self.place(self.me)
    }

    pub fn all(&self, template: &str) -> Vec<Entity> {
        let mut entities = self.view().entities();
        entities.retain(|&entity| self.view().template(entity) == Some(self.id(template)));
        entities
    }

    pub fn events(&mut self) -> &[Event] {
        self.events.extend(self.sim.combat.drain_events());
        &self.events
    }

    pub fn forget(&mut self) -> &mut Self {
        self.events();
        self.events.clear();
        self
    }

    /// A fault that no test has asked for fails it.
    pub fn faults(&mut self) -> Vec<Fault> {
        self.expects_faults = true;
        let faults = self.events().iter().filter_map(|event| match &event.kind {
            EventKind::Fault(fault) => Some(fault.clone()),
            _ => None,
        });
        faults.collect()
    }

    /// The events whose lines start with any of `starts`, which are parted by `|`.
    fn matching(&mut self, starts: &str) -> Vec<(String, &Event)> {
        self.events();
        let lines = self
            .events
            .iter()
            .map(|event| (line(&self.content, &event.kind), event));
        lines
            .filter(|(line, _)| starts.split('|').any(|start| line.starts_with(start)))
            .collect()
    }

    /// Such as `applied burn@0, removed burn Expired@2`.
    pub fn log(&mut self, starts: &str) -> String {
        let lines = self.matching(starts).into_iter();
        let lines = lines.map(|(line, event)| format!("{line}@{}", short(event.time.as_secs())));
        lines.collect::<Vec<_>>().join(", ")
    }

    /// The one-off cues, such as `A@0.5, B=3@1`.
    pub fn marks(&mut self) -> String {
        self.log("cue ").replace("cue ", "")
    }

    pub fn times(&mut self, starts: &str) -> Vec<f64> {
        self.matching(starts)
            .iter()
            .map(|(_, event)| event.time.as_secs())
            .collect()
    }

    pub fn count(&mut self, starts: &str) -> usize {
        self.matching(starts).len()
    }

    /// Whom each of those events happened to.
    pub fn whom(&mut self, starts: &str) -> Vec<Entity> {
        self.matching(starts)
            .iter()
            .filter_map(|(_, event)| event.actor)
            .collect()
    }

    #[track_caller]
    pub fn event(&mut self, start: &str) -> Event {
        self.matching(start).first().expect(start).1.clone()
    }
}

impl Drop for Fight {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.log("").chars().take(1500).collect::<String>());
        } else if !self.expects_faults {
            assert_eq!(self.faults(), []);
        }
    }
}

fn short(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

#[rustfmt::skip]
fn line(c: &Content, kind: &EventKind) -> String {
    use EventKind::*;
    let cut = |interrupted: &bool| if *interrupted { " interrupted" } else { "" };
    match kind {
        Spawned { template, .. } => format!("spawned {}", c.name(*template)),
        Despawned { template, reason, .. } => format!("despawned {} {reason:?}", c.name(*template)),
        AbilityGranted { ability, .. } => format!("granted {}", c.name(*ability)),
        AbilityRevoked { ability, .. } => format!("revoked {}", c.name(*ability)),
        AbilityActivated { ability, .. } => format!("activated {}", c.name(*ability)),
        AbilityRefused { ability, .. } => format!("refused {}", c.name(*ability)),
        AbilityCommitted { ability, .. } => format!("committed {}", c.name(*ability)),
        AbilityEnded { ability, reason, .. } => format!("ended {} {reason:?}", c.name(*ability)),
        CooldownReady { name, .. } => format!("ready {name}"),
        Targeted { targets, .. } => format!("targeted {}", targets.len()),
        EffectApplied { effect, .. } => format!("applied {}", c.name(*effect)),
        EffectRefused { effect, .. } => format!("denied {}", c.name(*effect)),
        EffectStacked { stacks, .. } => format!("stacked {stacks}"),
        EffectOverflowed { excess, .. } => format!("overflowed {excess}"),
        EffectInhibited { effect, .. } => format!("inhibited {}", c.name(*effect)),
        EffectResumed { effect, .. } => format!("resumed {}", c.name(*effect)),
        EffectRemoved { effect, reason, .. } => format!("removed {} {reason:?}", c.name(*effect)),
        TagAdded { tag, .. } => format!("+{}", c.name(*tag)),
        TagRemoved { tag, .. } => format!("-{}", c.name(*tag)),
        AttributeChanged { attribute, to, .. } => format!("{} {}", c.name(*attribute), short(*to)),
        Hit(hit) if hit.cancelled => "avoided".into(),
        Hit(hit) if hit.kind == HitKind::Heal => format!("healed {}", short(hit.dealt)),
        Hit(hit) => format!("hit {}", short(hit.dealt)),
        Depleted { .. } => "depleted".into(),
        Died { .. } => "died".into(),
        Revived { .. } => "revived".into(),
        Gameplay(event) => format!("event {}", c.name(event.tag)),
        Cue { tag, phase: CuePhase::Added, .. } => format!("play {}", c.name(*tag)),
        Cue { tag, phase: CuePhase::Removed, .. } => format!("stop {}", c.name(*tag)),
        Cue { tag, magnitude: 0.0, .. } => format!("cue {}", c.name(*tag)),
        Cue { tag, magnitude, .. } => format!("cue {}={}", c.name(*tag), short(*magnitude)),
        MontagePlayed { section, .. } => format!("section {section}"),
        MontageEnded { montage, interrupted, .. } => format!("over {}{}", c.name(*montage), cut(interrupted)),
        Notify { name, .. } => format!("notify {name}"),
        WindowOpened { name, .. } => format!("open {name}"),
        WindowClosed { name, interrupted, .. } => format!("close {name}{}", cut(interrupted)),
        Impact { other, .. } => format!("impact {}", if other.is_some() { "actor" } else { "wall" }),
        other => format!("{other:?}"),
    }
}
