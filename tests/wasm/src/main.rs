//! Prints what `run.mjs` prints, from a native build.

fn main() {
    for fight in 0..fights::fights() {
        println!("{:016x}", fights::checksum(fight));
    }
}
