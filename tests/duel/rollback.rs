//! The GGRS example, as separate processes.

use std::net::UdpSocket;
use std::process::{Child, Stdio};

use crate::programs::example;

fn start(arguments: &[&str]) -> Child {
    example("rollback", &["--frames", "400"])
        .args(arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// The checksum, the rollbacks and the hits shown, or else the error.
fn finish(child: Child) -> Result<(String, u32, u32), String> {
    let output = child.wait_with_output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    let summary = String::from_utf8(output.stdout).unwrap();
    let values: Vec<&str> = summary
        .trim()
        .split(", ")
        .map(|part| part.rsplit(' ').next().unwrap())
        .collect();
    Ok((
        values[1].into(),
        values[2].parse().unwrap(),
        values[3].parse().unwrap(),
    ))
}

fn play(seeds: [&str; 2]) -> [Result<(String, u32, u32), String>; 2] {
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let [one, two] = sockets.map(|socket| socket.local_addr().unwrap().to_string());
    let players = [("1", &one, &two, seeds[0]), ("2", &two, &one, seeds[1])];
    players
        .map(|(player, here, there, seed)| {
            start(&[
                "--player", player, "--bind", here, "--peer", there, "--seed", seed, "--lag", "10",
            ])
        })
        .map(finish)
}

#[test]
fn two_processes_roll_back_and_end_on_the_checksum_of_the_sync_test() {
    let (checksum, rollbacks, hits) = finish(start(&["--sync-test", "--seed", "3"])).unwrap();
    assert!(rollbacks > 390 && hits > 0);
    for player in play(["3", "3"]) {
        let (same, rollbacks, _) = player.unwrap();
        assert_eq!(same, checksum);
        assert!(rollbacks > 0);
    }
}

#[test]
fn two_processes_with_different_fights_say_so() {
    let errors = play(["3", "4"]).map(Result::unwrap_err);
    assert!(
        errors
            .iter()
            .any(|error| error.contains("the two fights differ at frame")),
        "{errors:?}"
    );
}
