//! The GGRS example, as separate processes.

use std::net::UdpSocket;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

static EXAMPLE: LazyLock<PathBuf> = LazyLock::new(|| {
    // With the features of this build, so that little is compiled again.
    let features = [
        ("cli", cfg!(feature = "cli")),
        ("testkit", cfg!(feature = "testkit")),
        ("level", cfg!(feature = "level")),
        ("net", cfg!(feature = "net")),
        ("quic", cfg!(feature = "quic")),
        ("report", cfg!(feature = "report")),
        ("watch", cfg!(feature = "watch")),
        (
            "enhanced-determinism",
            cfg!(feature = "enhanced-determinism"),
        ),
    ];
    let mut cargo = Command::new(env!("CARGO"));
    // Cargo sets these for a test, and ring is built again if it finds them changed.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    let output = cargo
        .args([
            "build",
            "--example",
            "rollback",
            "--message-format",
            "json-render-diagnostics",
        ])
        .args(
            features
                .iter()
                .filter(|it| it.1)
                .map(|it| format!("--features={}", it.0)),
        )
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    messages
        .filter_map(|message| Some(message.ok()?["executable"].as_str()?.into()))
        .last()
        .unwrap()
});

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(&*EXAMPLE);
    command.args(["--frames", "400"]).args(arguments);
    command
        .stdin(Stdio::null())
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
    LazyLock::force(&EXAMPLE);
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
