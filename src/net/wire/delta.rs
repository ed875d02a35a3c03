//! Writes bytes as their difference from earlier bytes that the other side has.
//!
//! A difference is a series of pieces. Each is some new bytes, and then a stretch of the old ones.

use super::{Decoded, Malformed, push_number, require, take_number};

/// A shorter match would cost more than it saves.
const SHORTEST_MATCH: usize = 4;
const TABLE_BITS: u32 = 9;

fn table_index(bytes: [u8; 4]) -> usize {
    (u32::from_le_bytes(bytes).wrapping_mul(0x9E37_79B1) >> (32 - TABLE_BITS)) as usize
}

#[inline]
fn common_length(first: &[u8], second: &[u8]) -> usize {
    // Most of an own set is unchanged, so it goes by whole words as far as it can.
    let words = first
        .as_chunks::<8>()
        .0
        .iter()
        .zip(second.as_chunks::<8>().0);
    let start = 8 * words.take_while(|(first, second)| first == second).count();
    let rest = first[start..].iter().zip(&second[start..]);
    start + rest.take_while(|(first, second)| first == second).count()
}

/// Appends what turns `old` into `new`. Neither may be longer than 65,535 bytes.
pub(in crate::net) fn write(old: &[u8], new: &[u8], out: &mut Vec<u8>) {
    // Where each four bytes were last found in `old`. Most differences keep their length, and never need it.
    let mut places: Option<[u16; 1 << TABLE_BITS]> = None;
    let mut written = 0;
    let mut at = 0;
    // The place in `old` that lines up with `at`.
    let mut old_at = 0;
    while at < new.len() {
        let match_at = |start: usize| common_length(old.get(start..).unwrap_or(&[]), &new[at..]);
        let mut length = match_at(old_at);
        let has_lost_its_place = at - written >= 2 * SHORTEST_MATCH;
        if length < SHORTEST_MATCH
            && has_lost_its_place
            && let Some(&next) = new[at..].first_chunk()
        {
            let index = table_index(next);
            let start = usize::from(places.get_or_insert_with(|| find_places(old))[index]);
            let found = match_at(start);
            if found >= 2 * SHORTEST_MATCH {
                (old_at, length) = (start, found);
            }
        }
        if length < SHORTEST_MATCH {
            at += 1;
            old_at += 1;
            continue;
        }
        push_piece(&new[written..at], old_at, length, out);
        at += length;
        old_at += length;
        written = at;
    }
    if written < new.len() {
        push_piece(&new[written..], 0, 0, out);
    }
}

fn find_places(old: &[u8]) -> [u16; 1 << TABLE_BITS] {
    let mut places = [0; 1 << TABLE_BITS];
    for (start, bytes) in old.windows(4).enumerate() {
        let bytes = bytes.try_into().expect("a window has four");
        places[table_index(bytes)] = start as u16;
    }
    places
}

fn push_piece(fresh: &[u8], start: usize, length: usize, out: &mut Vec<u8>) {
    push_number(out, fresh.len() as u64);
    out.extend_from_slice(fresh);
    push_number(out, start as u64);
    push_number(out, length as u64);
}

/// Gives the new bytes, unless they would be more than `most`.
pub(in crate::net) fn read(old: &[u8], mut difference: &[u8], most: usize) -> Decoded<Vec<u8>> {
    let take_size = |bytes: &mut &[u8]| usize::try_from(take_number(bytes)?).map_err(|_| Malformed);
    let mut new = Vec::with_capacity(old.len());
    while !difference.is_empty() {
        let fresh = take_size(&mut difference)?;
        new.extend_from_slice(difference.split_off(..fresh).ok_or(Malformed)?);
        let start = take_size(&mut difference)?;
        let length = take_size(&mut difference)?;
        let stretch = old.get(start..).and_then(|rest| rest.get(..length));
        new.extend_from_slice(stretch.ok_or(Malformed)?);
        require(new.len() <= most)?;
    }
    Ok(new)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    #[test]
    fn an_edit_comes_back_exactly_and_costs_little() {
        let mut rng = Pcg32::seed_from_u64(1);
        for _ in 0..200 {
            let old: Vec<u8> = (0..rng.random_range(1..600))
                .map(|_| rng.random())
                .collect();
            let start = rng.random_range(0..old.len());
            let end = rng.random_range(start..old.len().min(start + 40));
            let mut new = old.clone();
            new.splice(start..end, (0..rng.random_range(0..20)).map(|n| n as u8));

            let mut difference = Vec::new();
            write(&old, &new, &mut difference);
            assert!(difference.len() < 60, "{} bytes", difference.len());
            assert_eq!(read(&old, &difference, 1000), Ok(new));
        }
    }
}
