//! The command line: one file for each command, and errors printed in one place.

mod bootstrap;
mod chart;
mod choice;
mod completions;
mod demo;
mod diagnose;
mod diff;
mod exit;
mod extension;
mod manifest;
mod module;
mod prometheus;
mod push;
mod serve;
mod snapshot;
mod status;
mod trace;
mod wait;
mod why;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory as _, Parser, Subcommand};
use xdscope_console::output;

use self::exit::Status;

/// Shows what an Envoy or Istio proxy is really running, and whether its control channels work.
#[derive(Parser)]
#[command(name = "xdscope", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 fine, 1 a check failed, 2 could not run.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Break a sidecar in a box, one fault at a time, and show each being caught
    Demo(demo::Args),
    /// Print the Istio resources that install xdscope
    Manifest(manifest::Args),
    /// Write a Helm chart that carries the module
    Chart(chart::Args),
    /// Write the Wasm module that this binary carries
    Module(module::Args),
    /// Publish the module as an image that Istio accepts
    Push(push::Args),
    /// Print config for Prometheus and Grafana
    Prometheus(prometheus::Args),
    /// Print the extension as ECDS resources
    Extension(extension::Args),
    /// Push the extension to plain Envoys over ADS and ECDS
    Serve(serve::Args),
    /// Print a bootstrap for a plain Envoy
    Bootstrap(bootstrap::Args),
    /// Print shell completions
    Completions(completions::Args),
    /// Check a live proxy or saved files, and say whose problem it is
    Diagnose(diagnose::Args),
    /// Follow one request through listener, route, cluster, endpoints and secrets
    Trace(trace::Args),
    /// Show how the config of two proxies, or of one at two times, differs
    Diff(diff::Args),
    /// Save a proxy in one file for a ticket, with its secrets hidden
    Snapshot(snapshot::Args),
    /// Ask Prometheus which proxies are sick right now, and of what
    Status(status::Args),
    /// Wait until an edit has reached every proxy that runs the object
    Wait(wait::Args),
    /// Say what traffic fails, why, and after which edit
    Why(why::Args),
}

pub fn run() -> ExitCode {
    let status = dispatch(Cli::parse().command).unwrap_or_else(|error| {
        output::note(format!("xdscope: {error:#}"));
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn dispatch(command: Command) -> Result<Status> {
    match command {
        Command::Demo(args) => demo::run(args),
        Command::Manifest(args) => manifest::run(args),
        Command::Chart(args) => chart::run(args),
        Command::Module(args) => module::run(args),
        Command::Push(args) => push::run(args),
        Command::Prometheus(args) => prometheus::run(args),
        Command::Extension(args) => extension::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Bootstrap(args) => bootstrap::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Diagnose(args) => diagnose::run(args),
        Command::Trace(args) => trace::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Snapshot(args) => snapshot::run(args),
        Command::Status(args) => status::run(args),
        Command::Wait(args) => wait::run(args),
        Command::Why(args) => why::run(args),
    }
}
