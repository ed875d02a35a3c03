//! A small co-op action RPG. Its rules are all in `content/`. See the README for a map of the code.

mod book;
mod bot;
mod characters;
mod headless;
mod host;
mod level;
mod local;
mod meta;
mod online;
mod options;
mod player;
mod sight;
#[cfg(test)]
mod tests;
mod window;

use book::Book;
use options::{Mode, Options};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    run().unwrap_or_else(|error| fail(error));
}

fn run() -> Result {
    let options = Options::parse(std::env::args().skip(1))?;
    let book = Book::load(options.content.as_deref())?;
    match options.mode {
        Mode::Help => println!("{}", options::USAGE),
        Mode::Headless => {
            if !headless::run(&book, &options)? {
                std::process::exit(1);
            }
        }
        Mode::Serve => online::serve(&book, &options)?,
        Mode::Alone | Mode::Join => window::open(book, options),
    }
    Ok(())
}

fn fail(error: impl std::fmt::Display) -> ! {
    eprintln!("{error}");
    std::process::exit(2)
}
