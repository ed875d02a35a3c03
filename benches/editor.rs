//! How long `hecs-gas lsp` takes to answer, on 1,500 definitions.
//!
//! Each answer follows a keystroke in the file that it is about, so the time includes reading that
//! file again. The server is the real program, spoken to through its pipes.

#[allow(dead_code)]
#[path = "../tests/editor/client.rs"]
mod client;

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use client::{Client, uri};
use serde_json::{Value, json};

/// Each skill is an ability, an effect and a projectile.
const SKILLS: usize = 500;
const SCENARIOS: usize = 3;
const ROUNDS: usize = 11;
const TARGET: Duration = Duration::from_millis(100);

const CORE: &str = r#"(
    tags: ["Ability.Spell", "Damage.Fire", "State.Stunned", "State.Slowed"],
    attributes: { "health": (max: 100), "mana": (pool: true, max: 100), "power": 10, "speed": 5 },
    vital: "health",
    curves: { "growth": { 1: 10, 10: 55 } },
    actors: { "mage": (abilities: ["skill_0"]) },
)"#;

fn skills(numbers: std::ops::Range<usize>) -> String {
    let (mut abilities, mut effects, mut projectiles) =
        (String::new(), String::new(), String::new());
    for number in numbers {
        _ = write!(
            abilities,
            r#"
        "skill_{number}": (
            tags: ["Ability.Spell"],
            blocked_by: ["State.Stunned"],
            cost: {{ "mana": "5 + level" }},
            cooldown: "by_level(8, 7, 6)",
            values: {{ "damage": "curve(growth) + 0.5 * power" }},
            steps: [Wait(0.2), Target(Radius(radius: 8, teams: Hostile, limit: 1)), Spawn(what: "bolt_{number}", toward: "target")],
        ),"#
        );
        _ = write!(
            effects,
            r#"
        "burn_{number}": (
            duration: 4,
            period: 1,
            grants: ["State.Slowed"],
            modifiers: [Percent("speed", -20)],
            damage: (amount: "2 * stacks + 0.1 * source.power", tags: ["Damage.Fire"]),
            stacking: (limit: 3),
        ),"#
        );
        _ = write!(
            projectiles,
            r#"
        "bolt_{number}": (
            speed: 20,
            teams: Hostile,
            on_hit: [Damage(amount: "value(damage)", tags: ["Damage.Fire"]), Apply("burn_{number}")],
        ),"#
        );
    }
    format!(
        "(\n    abilities: {{{abilities}\n    }},\n    effects: {{{effects}\n    }},\n    projectiles: {{{projectiles}\n    }},\n)\n"
    )
}

fn write_content(folder: &Path, files: usize) {
    fs::write(folder.join("core.ron"), CORE).unwrap();
    let each = SKILLS / files;
    for file in 0..files {
        let text = skills(file * each..(file + 1) * each);
        fs::write(folder.join(format!("skills_{file}.ron")), text).unwrap();
    }
    for number in 0..SCENARIOS {
        let text = r#"(version: 1, content: ".", cast: { "mage": () }, timeline: [(0, Apply("mage", "burn_0"))])"#;
        fs::write(folder.join(format!("fight_{number}.scenario.ron")), text).unwrap();
    }
}

/// The CPU time that the server's main thread has used, and all of its threads. Only Linux says.
fn cpu_time(client: &Client) -> Option<(Duration, Duration)> {
    let used = |task: &Path| {
        let statistics = fs::read_to_string(task.join("schedstat")).ok()?;
        Some(Duration::from_nanos(
            statistics.split(' ').next()?.parse().ok()?,
        ))
    };
    let process = Path::new("/proc").join(client.server.id().to_string());
    let threads = process.join("task").read_dir().ok()?.flatten();
    Some((
        used(&process)?,
        threads.filter_map(|thread| used(&thread.path())).sum(),
    ))
}

/// Lets the checks of the last keystroke end, so that they are not counted with the next.
fn wait_for_rest(client: &Client) {
    loop {
        let before = cpu_time(client);
        std::thread::sleep(Duration::from_millis(if before.is_some() {
            150
        } else {
            1_000
        }));
        if cpu_time(client) == before {
            return;
        }
    }
}

/// The place just inside the first `piece` of a text.
fn position_of(text: &str, piece: &str) -> Value {
    let mut lines = text.lines().enumerate();
    let (line, column) = lines
        .find_map(|(number, line)| Some((number, line.find(piece)?)))
        .unwrap();
    json!({ "line": line, "character": column + 1 })
}

/// What is measured, the method that asks it, and where. Findings come unasked.
const QUESTIONS: [(&str, &str, &str); 8] = [
    ("findings", "", "skill_0"),
    ("completion of 500 names", "completion", "burn_0\")"),
    ("completion in an expression", "completion", "power"),
    ("hover with values by level", "hover", "skill_0"),
    ("go to definition", "definition", "burn_0\")"),
    ("1,000 references", "references", "Damage.Fire"),
    ("outline", "documentSymbol", "skill_0"),
    ("rename in 1,000 places", "rename", "power"),
];

fn measure(files: usize) {
    let folder = tempfile::tempdir().unwrap();
    write_content(folder.path(), files);
    let path = folder.path().join("skills_0.ron");
    let (file, text) = (uri(&path), fs::read_to_string(&path).unwrap());
    let mut client = Client::start(folder.path(), Value::Null);
    let mut version = 0;
    client.notify(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": file, "version": version, "text": text } }),
    );
    assert_eq!(client.findings(&file, Some(version)), [Value::Null; 0]);

    println!("\nskills in {files} file(s), in ms   CPU median  CPU worst  clock median");
    for (label, method, piece) in QUESTIONS {
        let (mut cpu, mut clock) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            wait_for_rest(&client);
            version += 1;
            let start = json!({ "line": 0, "character": 0 });
            let keystroke = json!([{ "range": { "start": start, "end": start }, "text": " " }]);
            let document = json!({ "uri": file, "version": version });
            let question = json!({ "textDocument": document, "position": position_of(&text, piece), "newName": "might" });

            let (started, before) = (Instant::now(), cpu_time(&client));
            client.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": keystroke }),
            );
            if method.is_empty() {
                client.findings(&file, Some(version));
            } else {
                let answer = client
                    .request(&format!("textDocument/{method}"), question)
                    .unwrap();
                assert!(!answer.is_null() && answer != json!([]), "{label}");
            }
            clock.push(started.elapsed());
            // Findings take the checker's thread too. A request does not wait for that.
            let used =
                |(main, all): (Duration, Duration)| if method.is_empty() { all } else { main };
            cpu.extend(
                cpu_time(&client)
                    .zip(before)
                    .map(|(after, before)| used(after) - used(before)),
            );
        }
        cpu.sort();
        clock.sort();
        let millis =
            |time: Option<&Duration>| time.map_or(f64::NAN, |time| time.as_secs_f64() * 1e3);
        let verdict = if *cpu.last().unwrap_or(&clock[ROUNDS - 1]) <= TARGET {
            "met"
        } else {
            "MISSED"
        };
        let [median, worst, clock] =
            [cpu.get(ROUNDS / 2), cpu.last(), clock.get(ROUNDS / 2)].map(millis);
        println!("{label:30} {median:10.1} {worst:10.1} {clock:13.1}  {verdict}");
    }
}

fn main() {
    measure(25);
    measure(1);
}
