//! A real client, set up as the manual says. It runs where `HECS_GAS_NVIM` names Neovim.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::CORE;

#[test]
fn neovim_mends_follows_and_renames_with_the_manuals_set_up() {
    let Some(nvim) = std::env::var_os("HECS_GAS_NVIM") else {
        return eprintln!("skipped: HECS_GAS_NVIM is not set");
    };
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let (_, rest) = include_str!("../../docs/editor.md")
        .split_once("```lua")
        .unwrap();
    write("init.lua", rest.split("```").next().unwrap());
    write("steps.lua", include_str!("neovim.lua"));
    write("core.ron", CORE);
    let content = |step, effect| {
        format!(
            "(abilities: {{ \"épée 🔥\": (steps: [{step}(1), Remove(\"{effect}\", \"self\")]) }})\n"
        )
    };
    write("a.ron", &content("Wiat", "burn"));

    let programs = Path::new(env!("CARGO_BIN_EXE_hecs-gas")).parent().unwrap();
    let mut command = Command::new(nvim);
    command.args(["-n", "-i", "NONE", "-u", "init.lua", "-l", "steps.lua"]);
    command
        .current_dir(&folder)
        .env("PATH", programs)
        .env("XDG_STATE_HOME", folder.path().join(".state"));
    let ran = command.output().unwrap();
    assert!(
        ran.status.success(),
        "{}",
        String::from_utf8_lossy(&ran.stderr)
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("a.ron")).unwrap(),
        content("Wait", "blaze")
    );
}
