//! `hecs-gas lsp`, as an editor uses it.
#![cfg(feature = "cli")]

mod client;
mod completion;
mod findings;
mod hover;
mod navigation;
mod neovim;
mod rename;
mod robustness;
mod support;
