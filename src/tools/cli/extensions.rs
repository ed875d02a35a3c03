//! `hecs-gas extensions`: a content file that declares what the game has registered.

use std::io::Write;

use crate::tools::cli::{Error, Program, output};

pub fn run(program: &Program) -> Result<(), Error> {
    let mut out = output::stdout();
    writeln!(out, "(\n    extensions: [")?;
    for (_, extension) in program.registry.iter() {
        writeln!(out, "        {},", extension.declaration())?;
    }
    writeln!(out, "    ],\n)")?;
    Ok(out.flush()?)
}
