//! The command line: one file for each command, and errors printed in one place.

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::output;

/// Shows what an Envoy or Istio proxy is really running, and whether its control channels work.
#[derive(Parser)]
#[command(name = "xdscope", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 fine, 1 a check failed, 2 could not run.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

/// How a command ended, when it has no error left to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    CheckFailed = 1,
    CouldNotRun = 2,
}

pub fn run() -> ExitCode {
    let status = dispatch(Cli::parse().command).unwrap_or_else(|error| {
        output::note(format!("xdscope: {error:#}"));
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn dispatch(command: Command) -> Result<Status> {
    match command {}
}
