//! `hecs-gas sim` and the HTML reports, used as a designer uses them.
#![cfg(feature = "cli")]

mod browser;
mod page;
mod program;
mod recorder;
mod report;
mod sim;
mod why;
