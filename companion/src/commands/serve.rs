mod spool;

use std::time::Duration;

use anyhow::Result;
use xdscope_console::settings::SettingsArgs;
use xdscope_console::{output, signals};
use xdscope_core::settings::Settings;
use xdscope_xds::address::Address;
use xdscope_xds::limits::Limits;
use xdscope_xds::resources::Kind;
use xdscope_xds::server::{Server, Verdict};

use self::spool::Spool;
use super::exit::Status;
use crate::deploy::delivery::Delivery;
use crate::deploy::extension::Extension;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:18000";
const FILE_CHECK_INTERVAL: Duration = Duration::from_millis(250);
const MAX_REASON_CHARS: usize = 2_000;
/// File descriptors that connections may not take, so that the settings file can always be read.
const RESERVED_FILES: u64 = 32;

#[derive(clap::Args)]
pub struct Args {
    /// IP:PORT or unix:PATH. There is no TLS and no authentication
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    listen: Address,
    /// The module's path, as the proxies see it [default: the module is sent in the config]
    #[arg(long, value_name = "PATH")]
    module_file: Option<String>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let delivery = args.module_file.as_deref().map_or(Ok(Delivery::Inline), Delivery::file)?;
    let extension = Extension::plain(args.settings.load()?.settings, delivery);
    signals::catch()?;
    // Clients decide how much there is to print, so nothing here may wait for a reader.
    let notes = Spool::start("stderr", output::note, output::note);
    let verdicts = Spool::start("stdout", |line| drop(output::print(line + "\n")), notes.sender());
    let served = serve(&args, extension, &verdicts, &notes);
    if let Err(error) = &served {
        notes.send(format!("xdscope: {error:#}"));
    }
    verdicts.drain();
    notes.drain();
    Ok(served.map_or(Status::CouldNotRun, |()| Status::Fine))
}

fn serve(args: &Args, mut extension: Extension, verdicts: &Spool, notes: &Spool) -> Result<()> {
    let limits = Limits { connections: connection_limit(), ..Limits::default() };
    let print = verdicts.sender();
    let on_verdict = move |verdict| print(verdict_line(verdict));
    let mut server = Server::with_limits(args.listen.clone(), limits, on_verdict, notes.sender());
    offer(&server, &extension)?;
    server.start()?;
    notes.send(format!("Serving ADS and ECDS on {}", server.address()));
    if limits.connections < Limits::default().connections {
        let limit = limits.connections;
        notes.send(format!(
            "There are file descriptors for {limit} connections; raise `ulimit -n` for more"
        ));
    }

    // The file is read again and again, which also follows editors and ConfigMaps that replace it.
    let read =
        || args.settings.load().map(|loaded| loaded.settings).map_err(|error| format!("{error:#}"));
    let mut handled: Result<Settings, String> = Ok(extension.settings.clone());
    let mut previous = handled.clone();
    let rereadable = args.settings.config.as_ref().is_some_and(|path| path.is_file());
    while !signals::stop_requested() {
        std::thread::sleep(FILE_CHECK_INTERVAL);
        let current = if rereadable { read() } else { handled.clone() };
        // A file that is being written reads as empty, so it must read the same twice.
        if std::mem::replace(&mut previous, current.clone()) != current || current == handled {
            continue;
        }
        match &current {
            Ok(settings) => {
                extension.settings = settings.clone();
                offer(&server, &extension)?;
                notes.send(format!("Serving new settings: {}", settings.to_json()));
            }
            Err(error) => notes.send(format!("Keeping the last good settings: {error}")),
        }
        handled = current;
    }
    Ok(())
}

/// Raises the soft limit on open files, which is often 1,024, and returns what fits under it.
fn connection_limit() -> usize {
    let wanted = Limits::default().connections as u64 + RESERVED_FILES;
    let files = rlimit::increase_nofile_limit(wanted).map_or(wanted, |files| files.min(wanted));
    files.saturating_sub(RESERVED_FILES).max(1) as usize
}

/// Every role is offered in every traffic mode: a proxy that refers to one must hear of `off`.
fn offer(server: &Server, extension: &Extension) -> Result<()> {
    let resources = Extension::ALL_ROLES.map(|role| extension.resource(role));
    server.update(|offered| offered.set(Kind::Extension, &resources))
}

fn verdict_line(verdict: Verdict) -> String {
    let Verdict { node, kind, version, rejection } = verdict;
    match rejection {
        None => format!("ACK node={node:?} type={kind:?} version={version}"),
        Some(reason) => {
            let reason: String = reason.chars().take(MAX_REASON_CHARS).collect();
            format!("NACK node={node:?} type={kind:?} version={version} reason={reason:?}")
        }
    }
}
