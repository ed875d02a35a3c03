//! `hecs-gas new`: the starter content, to edit.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Content;

use crate::tools::cli::{Error, Program, output};

const DUEL: &str = include_str!("../../../abilities/duel.scenario.ron");

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it. The folder is made if need be, and no file is ever overwritten
    dir: PathBuf,
}

pub fn run(Args { dir }: Args, program: &Program) -> Result<(), Error> {
    if let Some(file) = dir.ancestors().find(|path| path.exists() && !path.is_dir()) {
        let file = file.display();
        return Err(Error::Message(format!(
            "`{file}` is a file, and `new` writes into a folder"
        )));
    }
    let sources = Content::starter_sources().with("duel.scenario.ron", DUEL);
    let files: Vec<_> = sources
        .iter()
        .map(|(name, bytes)| (dir.join(name), bytes))
        .collect();
    if let Some((taken, _)) = files
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        let taken = taken.display();
        return Err(Error::Message(format!(
            "`{taken}` already exists, so nothing was written"
        )));
    }
    let mut made = Vec::new();
    for (path, bytes) in &files {
        if let Err(error) = create(path, bytes, &mut made) {
            // Half a set of files would block the next try.
            made.iter().for_each(|path| _ = fs::remove_file(path));
            return Err(Error::Message(format!(
                "`{}` cannot be written: {error}",
                path.display()
            )));
        }
    }
    let mut out = output::stdout();
    let dir = output::shell_argument(&dir);
    writeln!(
        out,
        "Wrote {} to {dir}. Edit them, then try:",
        output::counted(files.len(), "file")
    )?;
    let name = &program.name;
    writeln!(out, "  {name} check {dir}\n  {name} run {dir}")?;
    Ok(out.flush()?)
}

fn create<'a>(path: &'a Path, bytes: &[u8], made: &mut Vec<&'a Path>) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::create_new(path)?;
    made.push(path);
    file.write_all(bytes)
}
