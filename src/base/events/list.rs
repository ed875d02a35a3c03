//! Every kind of event, declared once. The public enum, the keys and the log are made from this.

/// Calls the macro `$make` with the declarations.
///
/// - `log` is the event's name in JSON. Each field is logged under its own name, in order, as its
///   type says in `tools::log`. `=> Other` picks another way from there.
/// - `key` is what its [`Identity`](super::Identity) is made of: a family, a number that no other
///   event of that family has, and a subject.
///
/// An `Arc<str>` needs `#[serde(with = "shared_text")]`. Every other type serialises itself.
///
/// The name and the key are promised to games, so those of a released event never change. So is its
/// place in this list, which is its discriminant: add a new event at the end.
macro_rules! with_events {
    ($make:ident) => {
        $make! {
            /// An actor, projectile or zone appeared at `position`, made by `owner` or by the game.
            #[log = "spawned", key = (OTHER, 1, template.index())]
            Spawned { template: TemplateId, owner: Option<Entity>, position: Vec3 },
            /// It is gone from `position`, which is not known if the game despawned it. This follows its last hooks.
            #[log = "despawned", key = (OTHER, 2, template.index())]
            Despawned { template: TemplateId, reason: DespawnReason, position: Option<Vec3> },
            /// The actor was given an ability.
            #[log = "ability_granted", key = (ABILITIES, 0, ability.index())]
            AbilityGranted { ability: AbilityId },
            /// The actor lost an ability.
            #[log = "ability_revoked", key = (ABILITIES, 1, ability.index())]
            AbilityRevoked { ability: AbilityId },
            /// An ability passed the gate and began as `run`.
            #[log = "ability_activated", key = (ABILITIES, 2, ability.index())]
            AbilityActivated { ability: AbilityId, run: RunHandle },
            /// The gate, or a commit, turned an ability down.
            #[log = "ability_refused", key = (NOTICES, 0, ability.index())]
            AbilityRefused { ability: AbilityId, reason: Refusal },
            /// An ability paid its costs.
            #[log = "ability_committed", key = (ABILITIES, 3, ability.index())]
            AbilityCommitted { ability: AbilityId, run: RunHandle },
            /// An activation is over. Each has exactly one of these. One that was `Cancelled` or `Interrupted` has an `interruption`.
            #[log = "ability_ended", key = (ABILITIES, 4, ability.index())]
            AbilityEnded {
                ability: AbilityId,
                run: RunHandle,
                reason: EndReason,
                interruption: Option<Interruption> => AsBlame,
            },
            /// The cooldown called `name`, an ability's own or a group's, regained a charge.
            #[log = "cooldown_ready", key = (ABILITIES, 6, 0)]
            CooldownReady { #[serde(with = "shared_text")] name: Arc<str> => AsCooldown },
            /// A target actor was confirmed. On a miss `targets` is empty.
            #[log = "targeted", key = (ABILITIES, 5, 0)]
            Targeted { ability: Option<AbilityId>, targets: TargetData => WithPoints },
            /// An effect took hold. An instant one has no `handle`.
            #[log = "effect_applied", key = (EFFECTS, 0, effect.index())]
            EffectApplied {
                effect: EffectId,
                handle: Option<EffectHandle>,
                source: Option<Entity>,
                stacks: u32,
            },
            /// An effect did not take hold.
            #[log = "effect_refused", key = (NOTICES, 1, effect.index())]
            EffectRefused { effect: EffectId, reason: EffectRefusal },
            /// An effect was applied again or lost stacks, and now has `stacks`.
            #[log = "effect_stacked", key = (EFFECTS, 1, effect.index())]
            EffectStacked { effect: EffectId, handle: EffectHandle, stacks: u32 },
            /// An application went `excess` stacks past the limit.
            #[log = "effect_overflowed", key = (EFFECTS, 2, effect.index())]
            EffectOverflowed { effect: EffectId, excess: u32 },
            /// An effect's ongoing requirement stopped holding.
            #[log = "effect_inhibited", key = (EFFECTS, 3, effect.index())]
            EffectInhibited { effect: EffectId, handle: EffectHandle },
            /// An inhibited effect's requirement holds again.
            #[log = "effect_resumed", key = (EFFECTS, 4, effect.index())]
            EffectResumed { effect: EffectId, handle: EffectHandle },
            /// A lasting effect is gone.
            #[log = "effect_removed", key = (EFFECTS, 5, effect.index())]
            EffectRemoved { effect: EffectId, handle: EffectHandle, reason: RemovalReason },
            /// A tag's count rose from zero.
            #[log = "tag_added", key = (VALUES, 0, tag.index())]
            TagAdded { tag: TagId },
            /// A tag's count fell to zero.
            #[log = "tag_removed", key = (VALUES, 1, tag.index())]
            TagRemoved { tag: TagId },
            /// An attribute's current value moved.
            #[log = "attribute_changed", key = (VALUES, 2, attribute.index())]
            AttributeChanged { attribute: AttributeId, from: f64, to: f64 },
            /// Damage or healing reached the actor, or was cancelled on the way.
            #[log = "hit", key = (HITS, hit.kind as u64, hit.attribute.index())]
            Hit(hit: HitReport),
            /// The vital attribute ran out.
            #[log = "depleted", key = (OTHER, 3, 0)]
            Depleted { instigator: Option<Entity> },
            /// The actor died. For a summon's kill, `killer` is its owner.
            #[log = "died", key = (OTHER, 4, 0)]
            Died { killer: Option<Entity> },
            /// A dead actor's vital attribute rose again.
            #[log = "revived", key = (OTHER, 5, 0)]
            Revived {},
            /// A gameplay event was sent to the actor.
            #[log = "gameplay_event", key = (OTHER, 0, event.tag.index())]
            Gameplay(event: GameplayEvent),
            /// Something to show or play, on the actor or at `position`. A looping cue has a `handle`.
            #[log = "cue", key = (CUES, *phase as u64, tag.index())]
            Cue {
                tag: TagId,
                phase: CuePhase,
                handle: Option<CueHandle>,
                magnitude: f64,
                position: Option<Vec3>,
            },
            /// A montage entered `section`, playing at `rate`. Each section sends one.
            #[log = "montage_played", key = (MONTAGES, 0, montage.index())]
            MontagePlayed { montage: MontageId, #[serde(with = "shared_text")] section: Arc<str>, rate: f64 },
            /// A montage stopped.
            #[log = "montage_ended", key = (MONTAGES, 1, montage.index())]
            MontageEnded { montage: MontageId, interrupted: bool },
            /// A montage passed a notify.
            #[log = "notify", key = (MONTAGES, 2, montage.index())]
            Notify { montage: MontageId, #[serde(with = "shared_text")] name: Arc<str> },
            /// A montage's window opened.
            #[log = "window_opened", key = (MONTAGES, 3, montage.index())]
            WindowOpened { montage: MontageId, #[serde(with = "shared_text")] name: Arc<str> },
            /// A montage's window closed.
            #[log = "window_closed", key = (MONTAGES, 4, montage.index())]
            WindowClosed { montage: MontageId, #[serde(with = "shared_text")] name: Arc<str>, interrupted: bool },
            /// The projectile touched `other`, or a wall, at `point`.
            #[log = "impact", key = (OTHER, 6, 0)]
            Impact { other: Option<Entity>, point: Vec3, normal: Vec3 },
            /// A walk that the game asked for is over: it `arrived`, or else `reason` says why not.
            #[log = "move_ended", key = (OTHER, 7, 0)]
            MoveEnded { arrived: bool, reason: Option<MoveFailure> },
            /// The actor's tree entered a node. It is sent only while trees are traced.
            #[log = "node_entered", key = (NOTICES, 2, usize::from(*node))]
            NodeEntered { tree: TreeId, node: u16 => AsNode },
            /// The actor's tree left a node; `succeeded` is `None` for an abort. It is sent only while trees are traced.
            #[log = "node_exited", key = (NOTICES, 3, usize::from(*node))]
            NodeExited { tree: TreeId, node: u16 => AsNode, succeeded: Option<bool> },
            /// Content asked for something that could not be done.
            #[log = "fault", key = (NOTICES, 4, 0)]
            Fault(fault: Fault),
            /// An interceptor of `effect`, which is `on` the caster or a target, settled the actor's cast. It goes
            /// at `targets` instead, cast by `taker` if it was taken over. With neither, it was cancelled there.
            #[log = "cast_intercepted", key = (ABILITIES, 9, ability.index())]
            CastIntercepted {
                ability: AbilityId,
                effect: EffectId,
                on: Option<Entity>,
                taker: Option<Entity>,
                targets: TargetData => WithPoints,
            },
            /// The actor casts a free copy of an ability that it need not have. Its activation follows.
            #[log = "ability_copied", key = (ABILITIES, 7, ability.index())]
            AbilityCopied { ability: AbilityId },
            /// The level of one of the actor's abilities was set, or with no `ability`, a step set the actor's own.
            #[log = "level_changed", key = (ABILITIES, 8, 0)]
            LevelChanged { ability: Option<AbilityId>, from: f64, to: f64 },
            /// It was attached to `carrier`, and goes wherever that does.
            #[log = "attached", key = (OTHER, 20, 0)]
            Attached { carrier: Entity },
            /// It is no longer attached to `carrier`. Each attachment ends with one of these.
            #[log = "detached", key = (OTHER, 21, 0)]
            Detached { carrier: Entity },
            /// A step changed its lifetime, or its corpse's, and `seconds` are now left.
            #[log = "lifetime_changed", key = (OTHER, 22, 0)]
            LifetimeChanged { seconds: f64 },
            /// The number that it keeps `about` another, in the tally called `name`, moved.
            #[log = "tally_changed", key = (OTHER, 23, 0)]
            TallyChanged { #[serde(with = "shared_text")] name: Arc<str>, about: Entity, from: f64, to: f64 },
            /// The actor has begun to leap or to fall.
            #[log = "left_ground", key = (OTHER, 25, 0)]
            LeftGround {},
            /// The actor has come down, at `speed`.
            #[log = "landed", key = (OTHER, 26, 0)]
            Landed { speed: f64 },
            /// The actor's time scale changed. Each number is the new scale of one [`Pace`](crate::Pace).
            #[log = "time_scaled", key = (OTHER, 24, 0)]
            TimeScaled { montages: f64, waits: f64, moves: f64, periods: f64, durations: f64, cooldowns: f64 },
        }
    };
}

pub(crate) use with_events;

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    macro_rules! names_and_keys {
        ($(
            $(#[doc = $doc:literal])+
            #[log = $name:literal, key = ($family:ident, $variant:expr, $subject:expr)]
            $event:ident $fields:tt,
        )*) => {
            [$(($name, stringify!($family $variant))),*]
        };
    }

    #[test]
    fn no_two_events_share_a_name_or_a_key() {
        let events = with_events!(names_and_keys);
        let (names, keys): (BTreeSet<_>, BTreeSet<_>) = events.into_iter().unzip();
        assert_eq!([names.len(), keys.len()], [events.len(); 2]);
    }
}
