//! A naive model of attributes, stacking, periods, tags, costs and cooldowns, written from the rules
//! alone. It ticks through time, keeps no queue, and works everything out again whenever it is asked.

use hecs_gas::hecs::Entity;
use hecs_gas::{Content, Pose, Simulation, Time};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Times are counted in ticks of this many milliseconds.
const TICK: u64 = 250;
const TAGS: [&str; 4] = ["A", "A.X", "A.Y", "Off"];
const COST: f64 = 300.0;
const COOLDOWN: u64 = 6;

#[derive(Clone, Debug)]
struct Definition {
    duration: Option<u64>,
    modifier: (&'static str, f64),
    grants: &'static str,
    /// Inhibited while the actor has `Off`.
    is_switched: bool,
    period: Option<Period>,
    stacking: Option<Stacking>,
}

#[derive(Clone, Debug)]
struct Period {
    ticks: u64,
    at_once: bool,
    on_resume: &'static str,
    /// To the pool.
    change: f64,
}

#[derive(Clone, Debug)]
struct Stacking {
    by: &'static str,
    limit: u32,
    duration: &'static str,
    one_at_a_time: bool,
    resets_period: bool,
    overflow_denies: bool,
    overflow_clears: bool,
}

#[derive(Clone, Debug)]
enum Action {
    Apply { effect: usize, source: usize },
    RemoveStack(usize),
    Switch,
    Cast,
    Wait(u64),
}

fn definitions() -> impl Strategy<Value = Definition> {
    let rarely = || proptest::bool::weighted(0.3);
    let modifiers = vec![
        ("Add", 20.0),
        ("Add", -70.0),
        ("Percent", 30.0),
        ("Multiply", 1.5),
        ("FinalAdd", 5.0),
        ("Override", 42.0),
    ];
    let period = (
        1..5u64,
        rarely(),
        select(vec!["KeepPhase", "Reset", "TickAndReset"]),
        1..9u8,
    )
        .prop_map(|(ticks, at_once, on_resume, change)| Period {
            ticks,
            at_once,
            on_resume,
            change: -f64::from(change),
        });
    let stacking = (
        select(vec!["Target", "Source"]),
        1..4u32,
        select(vec!["Refresh", "Keep", "Extend"]),
        [rarely(), rarely(), rarely(), rarely()],
    )
        .prop_map(
            |(
                by,
                limit,
                duration,
                [
                    one_at_a_time,
                    resets_period,
                    overflow_denies,
                    overflow_clears,
                ],
            )| Stacking {
                by,
                limit,
                duration,
                one_at_a_time,
                resets_period,
                overflow_denies,
                overflow_clears,
            },
        );
    let duration = proptest::option::weighted(0.85, 1..10u64);
    let (period, stacking) = (
        proptest::option::of(period),
        proptest::option::weighted(0.7, stacking),
    );
    (
        duration,
        select(modifiers),
        select(&TAGS[..3]),
        rarely(),
        period,
        stacking,
    )
        .prop_map(
            |(duration, modifier, grants, is_switched, period, stacking)| Definition {
                duration,
                modifier,
                grants,
                is_switched,
                period,
                stacking,
            },
        )
}

fn actions() -> impl Strategy<Value = Action> {
    prop_oneof![
        8 => (0..3usize, 0..2usize).prop_map(|(effect, source)| Action::Apply { effect, source }),
        1 => (0..3usize).prop_map(Action::RemoveStack),
        2 => Just(Action::Switch),
        1 => Just(Action::Cast),
        6 => (1..7u64).prop_map(Action::Wait),
    ]
}

fn seconds(ticks: u64) -> f64 {
    (ticks * TICK) as f64 / 1000.0
}

impl Definition {
    fn to_ron(&self) -> String {
        let duration = self
            .duration
            .map_or("Infinite".into(), |it| seconds(it).to_string());
        let (operation, amount) = self.modifier;
        let mut text = format!(
            r#"duration: {duration}, modifiers: [{operation}("power", {amount})], grants: [{:?}]"#,
            self.grants
        );
        if self.is_switched {
            text += r#", ongoing: "not has(Off)""#;
        }
        if let Some(Period {
            ticks,
            at_once,
            on_resume,
            change,
        }) = self.period
        {
            text += &format!(
                r#", period: {}, tick_at_once: {at_once}, on_resume: {on_resume}, changes: [Add("pool", {change})]"#,
                seconds(ticks)
            );
        }
        if let Some(it) = &self.stacking {
            text += &format!(
                ", stacking: (by: {}, limit: {}, duration: {}, expires_one_at_a_time: {}, resets_period: {}, overflow_denies: {}, overflow_clears: {})",
                it.by,
                it.limit,
                it.duration,
                it.one_at_a_time,
                it.resets_period,
                it.overflow_denies,
                it.overflow_clears
            );
        }
        text
    }
}

fn content(effects: &[Definition]) -> Content {
    let effects = effects
        .iter()
        .enumerate()
        .map(|(at, it)| format!(r#""e{at}": ({}),"#, it.to_ron()));
    let text = format!(
        r#"(
            tags: {TAGS:?},
            attributes: {{
                "power": (default: 100, min: 0, max: 400),
                "twice": (derived: "2 * power"),
                "pool": (pool: true, max: 1000),
            }},
            effects: {{ {} }},
            abilities: {{ "cast": (cost: {{"pool": {COST}}}, cooldown: {}) }},
            actors: {{ "dummy": (abilities: ["cast"]) }},
        )"#,
        effects.collect::<String>(),
        seconds(COOLDOWN)
    );
    Content::from_ron(&text).unwrap()
}

struct Applied {
    effect: usize,
    source: usize,
    stacks: u32,
    ends: Option<u64>,
    next_period: u64,
}

#[derive(Default)]
struct Model {
    definitions: Vec<Definition>,
    applied: Vec<Applied>,
    now: u64,
    is_off: bool,
    pool: f64,
    ready_at: u64,
}

impl Model {
    fn is_active(&self, applied: &Applied) -> bool {
        !(self.is_off && self.definitions[applied.effect].is_switched)
    }

    fn active(&self) -> impl Iterator<Item = (&Definition, f64)> {
        let active = self.applied.iter().filter(|it| self.is_active(it));
        active.map(|it| (&self.definitions[it.effect], it.stacks.into()))
    }

    fn power(&self) -> f64 {
        let all = |operation| {
            self.active()
                .filter(move |it| it.0.modifier.0 == operation)
                .map(|it| (it.0.modifier.1, it.1))
        };
        let sum = |operation| {
            all(operation)
                .map(|(amount, stacks)| amount * stacks)
                .sum::<f64>()
        };
        let factor: f64 = all("Multiply")
            .map(|(amount, stacks)| amount.powf(stacks))
            .product();
        let power =
            (100.0 + sum("Add")) * (1.0 + sum("Percent") / 100.0) * factor + sum("FinalAdd");
        all("Override")
            .last()
            .map_or(power, |it| it.0)
            .clamp(0.0, 400.0)
    }

    fn tag_count(&self, tag: &str) -> usize {
        self.active()
            .filter(|it| it.0.grants.starts_with(tag))
            .count()
            + usize::from(self.is_off && tag == "Off")
    }

    fn start_period(&mut self, at: usize, runs_now: impl Fn(&Period) -> bool) {
        let applied = &self.applied[at];
        if let Some(period) = &self.definitions[applied.effect].period {
            if runs_now(period) && self.is_active(applied) {
                self.pool = (self.pool + period.change * f64::from(applied.stacks)).max(0.0);
            }
            self.applied[at].next_period = self.now + period.ticks;
        }
    }

    fn apply(&mut self, effect: usize, source: usize) {
        let Definition {
            duration, stacking, ..
        } = self.definitions[effect].clone();
        let ends = duration.map(|duration| self.now + duration);
        let joins = |it: &Applied| {
            stacking
                .as_ref()
                .is_some_and(|by| it.effect == effect && (by.by == "Target" || it.source == source))
        };
        let (Some(at), Some(stacking)) = (self.applied.iter().position(joins), &stacking) else {
            self.applied.push(Applied {
                effect,
                source,
                stacks: 1,
                ends,
                next_period: u64::MAX,
            });
            return self.start_period(self.applied.len() - 1, |period| period.at_once);
        };
        let stack = &mut self.applied[at];
        let is_full = stack.stacks == stacking.limit;
        if !(is_full && stacking.overflow_denies) {
            stack.stacks += u32::from(!is_full);
            stack.ends = match stacking.duration {
                "Refresh" => ends,
                "Extend" => stack.ends.zip(duration).map(|(ends, more)| ends + more),
                _ => stack.ends,
            };
            if stacking.resets_period {
                self.start_period(at, |period| period.at_once);
            }
        }
        if is_full && stacking.overflow_clears {
            self.applied.remove(at);
        }
    }

    fn tick(&mut self) {
        self.now += 1;
        for at in 0..self.applied.len() {
            if self.applied[at].next_period == self.now {
                self.start_period(at, |_| true);
            }
            let (applied, def) = (self.applied[at].effect, &self.definitions);
            let (applied, def) = (&mut self.applied[at], &def[applied]);
            if applied.ends == Some(self.now) {
                let one_at_a_time = def.stacking.as_ref().is_some_and(|it| it.one_at_a_time);
                applied.stacks = if one_at_a_time { applied.stacks - 1 } else { 0 };
                applied.ends = def.duration.map(|duration| self.now + duration);
            }
        }
    }

    fn perform(&mut self, action: &Action) {
        match *action {
            Action::Apply { effect, source } => self.apply(effect, source),
            Action::RemoveStack(effect) => self
                .applied
                .iter_mut()
                .filter(|it| it.effect == effect)
                .take(1)
                .for_each(|it| it.stacks -= 1),
            Action::Switch => {
                self.is_off = !self.is_off;
                for at in 0..self.applied.len() {
                    let def = &self.definitions[self.applied[at].effect];
                    if !self.is_off
                        && def.is_switched
                        && def
                            .period
                            .as_ref()
                            .is_some_and(|it| it.on_resume != "KeepPhase")
                    {
                        self.start_period(at, |period| period.on_resume == "TickAndReset");
                    }
                }
            }
            Action::Cast if self.pool >= COST && self.now >= self.ready_at => {
                (self.pool, self.ready_at) = (self.pool - COST, self.now + COOLDOWN);
            }
            Action::Cast => {}
            Action::Wait(ticks) => (0..ticks).for_each(|_| {
                self.tick();
                self.applied.retain(|it| it.stacks > 0);
            }),
        }
        self.applied.retain(|it| it.stacks > 0);
    }
}

fn perform(sim: &mut Simulation, [dummy, sources @ ..]: [Entity; 3], action: &Action) {
    let content = sim.content().clone();
    let (off, effect) = (content.tag("Off").unwrap(), |at| {
        content.effect(&format!("e{at}")).unwrap()
    });
    match *action {
        Action::Apply { effect: at, source } => {
            let spec = sim.view().spec(effect(at), sources[source]);
            _ = sim.edit().apply_spec(dummy, &spec);
        }
        Action::RemoveStack(at) => {
            let oldest = sim.view().effects(dummy).find(|it| it.effect == effect(at));
            oldest
                .iter()
                .for_each(|it| assert!(sim.edit().remove_stacks(it.handle, 1)));
        }
        Action::Switch if sim.view().has_tag(dummy, off) => {
            assert!(sim.edit().remove_tag(dummy, off).unwrap())
        }
        Action::Switch => sim.edit().add_tag(dummy, off).unwrap(),
        Action::Cast => _ = sim.edit().activate(dummy, content.ability("cast").unwrap()),
        Action::Wait(ticks) => sim.step_by(Time::from_millis(ticks * TICK)),
    }
}

fn compare(sim: &Simulation, dummy: Entity, model: &Model) -> Result<(), TestCaseError> {
    let (view, content) = (sim.view(), sim.content());
    for (name, wanted) in [
        ("power", model.power()),
        ("twice", 2.0 * model.power()),
        ("pool", model.pool),
    ] {
        let actual = view.attribute(dummy, content.attribute(name)?).unwrap();
        prop_assert!(
            (actual - wanted).abs() < 1e-9,
            "{name} is {actual}, and in the model {wanted}"
        );
    }
    for tag in TAGS {
        prop_assert_eq!(
            view.tag_count(dummy, content.tag(tag)?) as usize,
            model.tag_count(tag),
            "{}",
            tag
        );
    }
    let actual = view.effects(dummy).map(|it| {
        (
            content.name(it.effect).to_owned(),
            it.stacks,
            it.left,
            it.is_inhibited,
        )
    });
    let left = |it: &Applied| {
        it.ends
            .map(|ends| Time::from_millis((ends - model.now) * TICK))
    };
    let wanted = model.applied.iter().map(|it| {
        (
            format!("e{}", it.effect),
            it.stacks,
            left(it),
            !model.is_active(it),
        )
    });
    prop_assert_eq!(actual.collect::<Vec<_>>(), wanted.collect::<Vec<_>>());
    let cooldown = view.cooldown(dummy, content.ability("cast")?).unwrap().left;
    prop_assert_eq!(
        cooldown,
        Time::from_millis(model.ready_at.saturating_sub(model.now) * TICK)
    );
    Ok(())
}

#[test]
fn attributes_stacks_periods_and_tags_agree_with_a_naive_model() {
    let config = Config {
        cases: 300 * crate::effort(),
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(7),
        ..Config::default()
    };
    let cases = (
        proptest::collection::vec(definitions(), 3),
        proptest::collection::vec(actions(), 1..40),
    );
    let result = TestRunner::new(config).run(&cases, |(definitions, actions)| {
        let mut sim = Simulation::new(content(&definitions), ());
        let cast = [(); 3].map(|()| sim.spawn("dummy", Pose::default()).unwrap());
        let mut model = Model {
            definitions,
            pool: 1000.0,
            ..Model::default()
        };
        actions.iter().try_for_each(|action| {
            perform(&mut sim, cast, action);
            model.perform(action);
            compare(&sim, cast[0], &model)
        })
    });
    result.unwrap_or_else(|error| panic!("{error}"));
}
