//! Actors, projectiles and zones.

use super::Kind::*;
use super::macros::records;
use super::*;

records! {
    /// What actors, projectiles and zones share.
    SPAWN = "a spawn" + OWN_VARIABLES + WITH_META + RENAMED + RENAMED_VARIABLES {
        /// Templates that are written into it.
        uses: TEMPLATES,
        /// Tags that it owns.
        tags: TAGS,
        /// Cues that loop while it exists.
        looping_cue: TAGS,
        /// Seconds until it goes.
        lifetime: INTERVAL,
        /// How many one owner may have. One more dismisses the oldest.
        cap: AT_LEAST_ONE,
        /// It goes when its owner dies or is despawned.
        ends_with_owner: FLAG => false,
        /// Steps that answer what happens to it.
        triggers: List(&Fields(&TRIGGER)),
        /// Steps for when it is spawned. They may wait.
        on_spawn: Steps,
        /// Steps for when its lifetime runs out. They cannot wait.
        on_expire: Steps,
        /// Steps for when it goes by any path but the game's own despawn. They cannot wait.
        on_end: Steps,
    },

    /// A character, or anything else that has attributes and abilities.
    ACTOR = "an actor" + SPAWN {
        /// Another actor. Lists, maps and variables add to that one's, and other fields replace.
        extends: Name(Names::Actor),
        /// Its side. With none it takes its owner's.
        team: Name(Names::Team),
        /// Its level.
        level: PLAIN_NUMBER => ("1"),
        /// The radius of its capsule.
        radius: PLAIN_DISTANCE => 0,
        /// The height of its capsule.
        height: PLAIN_DISTANCE => 0,
        /// How fast it walks. It is live, as in `speed: "speed"`.
        speed: AMOUNT => ("0"),
        /// Degrees a second.
        turn_rate: AMOUNT => ("at once"),
        /// How much faster it falls with each second.
        gravity: plain(0.001, 1e9) => ("12 times its height, or else 20"),
        /// Its paths may take a level's jumps.
        jumps: FLAG => false,
        /// Its paths may drop from a level's ledges.
        drops: FLAG => false,
        /// Starting bases.
        attributes: Map(&Name(Names::Attribute), &NUMBER),
        /// Granted as it is spawned.
        abilities: List(&Either(&[Name(Names::Ability), Fields(&GRANT)])),
        /// Applied as it is spawned, and again if it is revived.
        effects: EFFECTS,
        /// Running out of the vital attribute does not kill it.
        survives_depletion: FLAG => false,
        /// Seconds from its death until it is despawned.
        corpse: PLAIN_SECONDS => ("for ever"),
        /// The behavior tree that it thinks with.
        tree: Name(Names::Tree),
        /// How it notices others.
        senses: Fields(&SENSES),
    },

    /// Something that flies, and hits each actor once.
    PROJECTILE = "a projectile" + SPAWN + FILTER (
        /// Its speed at launch.
        speed: AMOUNT => required,
    ) {
        /// Another projectile. Tags, rules and variables add to that one's, and other fields replace.
        extends: Name(Names::Projectile),
        /// Seconds until it goes. One that met nothing would otherwise fly for ever.
        lifetime: INTERVAL => 10,
        /// The speed that gravity and homing cannot take it past.
        max_speed: AMOUNT,
        /// Acceleration downward.
        gravity: NUMBER,
        /// Acceleration toward the `target` that it was spawned with.
        homing: AMOUNT,
        /// Degrees a second at which it turns toward its `target`, keeping its speed.
        turn_rate: AMOUNT,
        /// It turns as hard as it must to reach its `target`.
        always_arrives: FLAG => false,
        /// The radius of its sphere, worked out as it is spawned.
        radius: DISTANCE => 0,
        /// How many actors it passes through. The next one stops it.
        pierce: AMOUNT => 0,
        /// How it comes off walls. Without it, a wall stops it.
        bounce: Fields(&BOUNCE),
        /// Steps for each actor that it hits. They cannot wait.
        on_hit: Steps,
        /// Steps for each wall that it hits. They cannot wait.
        on_wall: Steps,
    },

    /// How a projectile comes off walls.
    BOUNCE = "a bounce" {
        /// The share of its speed into the wall that it gets back.
        bounciness: plain(0.0, 10.0) => 0.6,
        /// The share of its speed along the wall that it loses.
        friction: plain(0.0, 1.0) => 0.2,
        /// How many times it bounces before a wall stops it.
        limit: Whole(0, u32::MAX),
    },

    /// An area that acts on whoever is in it.
    ZONE = "a zone" + SPAWN {
        /// Another zone. Tags, rules and variables add to that one's, and other fields replace.
        extends: Name(Names::Zone),
        /// A target actor, asked each step. With none, the zone is a timer with a place.
        area: OneOf(&TARGET_ACTOR),
        /// It moves with its owner, as an aura does.
        follows_owner: FLAG => false,
        /// A wall that stands wherever the zone is.
        barrier: Fields(&BARRIER),
        /// Applied as an actor enters, and held until it leaves.
        effects: EFFECTS,
        /// Seconds that its effects stay on whoever leaves.
        linger: PLAIN_SECONDS => 0,
        /// An effect that is dispelled or runs out is applied again to whoever is still inside.
        reapply: FLAG => false,
        /// Seconds between runs of `on_period`.
        period: INTERVAL,
        /// Steps, with the actor that entered as `targets`.
        on_enter: Steps,
        /// Steps, with the actor that left as `targets`.
        on_leave: Steps,
        /// Steps, with everyone inside as `targets`.
        on_period: Steps,
    },
}
