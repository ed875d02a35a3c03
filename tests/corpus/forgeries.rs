//! Samples with a byte changed and their integrity check repaired: each is refused and changes
//! nothing, or else plays on safely.

use hecs_gas::persist::LoadError;
use hecs_gas::*;
use rand::RngExt;
use rand_pcg::Pcg32;

use crate::fights::{self, Script, Sim};
use crate::{CURRENT, folder, payload, samples, siege};

/// `file` with another payload.
fn reseal(file: &[u8], payload: &[u8]) -> Vec<u8> {
    let mut bytes = [&file[..12], &(payload.len() as u64).to_le_bytes(), payload].concat();
    let fnv = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
    bytes.extend(bytes.iter().fold(0xCBF2_9CE4_8422_2325, fnv).to_le_bytes());
    bytes
}

fn forge(file: &[u8], rng: &mut Pcg32) -> Vec<u8> {
    let mut payload = payload(file).to_vec();
    // A changed name is refused or reported at once, so the bytes between names tell more.
    let places = std::iter::repeat_with(|| rng.random_range(0..payload.len() as u32) as usize);
    let place = places
        .take(20)
        .find(|&place| !payload[place].is_ascii_lowercase());
    let byte = &mut payload[place.unwrap_or(0)];
    *byte = match rng.random_range(0..4u32) {
        0 => byte.wrapping_add(1),
        1 => byte.wrapping_sub(1),
        2 => *byte | 0x7F,
        _ => *byte ^ 1 << rng.random_range(0..7u32),
    };
    reseal(file, &payload)
}

fn read(sim: &mut Sim, name: &str, bytes: &[u8]) -> Result<(), LoadError> {
    if name.ends_with(".save") {
        return sim.load(bytes).map(drop);
    }
    let imported = sim
        .combat
        .import(&mut sim.world, &mut sim.scene, bytes, Pose::default());
    imported.map(drop)
}

#[test]
fn forged_samples_of_every_version_are_refused_or_else_play_on_safely() {
    let tries = std::env::var("FORGERIES").map_or(20, |count| count.parse().unwrap());
    let contents = [fights::content(), fights::patched_content()];
    let siege = siege::content();
    let mut rng = Pcg32::new(7, 7);
    for version in 1..=CURRENT {
        let mut files = [samples(version, "save"), samples(version, "actor")].concat();
        files.retain(|(name, _)| !name.starts_with("starter") && name != "y_up.save");
        let mut accepted = 0;
        for (index, (name, file)) in files
            .iter()
            .flat_map(|file| (0..tries).zip(std::iter::repeat(file)))
        {
            let mut sim = fights::empty(match name.starts_with("siege") {
                true => siege.clone(),
                false => contents[index % 2].clone(),
            });
            let before = sim.checksum();
            if read(&mut sim, name, &forge(file, &mut rng)).is_err() {
                assert!(sim.checksum() == before && sim.world.is_empty());
                continue;
            }
            accepted += 1;
            sim.wait(2);
            sim.step_by(Time::from_secs(2.0));
            sim.save();
            for entity in sim.view().entities() {
                _ = sim.combat.export(&sim.world, &sim.scene, entity);
                _ = sim.edit().despawn(entity);
            }
        }
        let all = tries * files.len();
        assert!(
            (all / 10..all * 9 / 10).contains(&accepted),
            "{accepted} of {all} were accepted"
        );
    }
}

#[test]
fn a_field_that_this_release_does_not_know_is_named_and_not_skipped() {
    let file = std::fs::read(folder(CURRENT).join("effects.save")).unwrap();
    let mut payload = payload(&file).to_vec();
    let place = payload
        .windows(6)
        .position(|bytes| bytes == b"stacks")
        .unwrap();
    payload[place..][..6].copy_from_slice(b"layers");
    let error = fights::empty(fights::content()).load(&reseal(&file, &payload));
    let message = error.unwrap_err().to_string();
    assert!(
        message.contains("of its payload, unknown field `layers`"),
        "{message}"
    );
}
