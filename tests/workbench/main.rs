//! `hecs-gas sim` and the HTML reports, used as a designer uses them.
#![cfg(feature = "cli")]

mod browser;
mod page;
mod program;
mod report;
mod sim;
