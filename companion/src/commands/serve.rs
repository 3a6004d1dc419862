use std::time::Duration;

use anyhow::Result;
use xdscope_console::settings::SettingsArgs;
use xdscope_console::{output, signals};
use xdscope_core::settings::Settings;
use xdscope_xds::address::Address;
use xdscope_xds::resources::Kind;
use xdscope_xds::server::{Server, Verdict};

use super::exit::Status;
use crate::deploy::delivery::Delivery;
use crate::deploy::extension::Extension;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:18000";
const FILE_CHECK_INTERVAL: Duration = Duration::from_millis(250);
const MAX_REASON_CHARS: usize = 2_000;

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
    let mut extension = Extension::plain(args.settings.load()?.settings, delivery);
    signals::catch()?;
    let mut server = Server::new(args.listen, print_verdict);
    offer(&server, &extension)?;
    server.start()?;
    output::note(format!("Serving ADS and ECDS on {}", server.address()));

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
                output::note(format!("Serving new settings: {}", settings.to_json()));
            }
            Err(error) => output::note(format!("Keeping the last good settings: {error}")),
        }
        handled = current;
    }
    Ok(Status::Fine)
}

/// Every role is offered in every traffic mode: a proxy that refers to one must hear of `off`.
fn offer(server: &Server, extension: &Extension) -> Result<()> {
    let resources = Extension::ALL_ROLES.map(|role| extension.resource(role));
    server.update(|offered| offered.set(Kind::Extension, &resources))
}

fn print_verdict(verdict: Verdict) {
    let Verdict { node, kind, version, rejection } = verdict;
    let line = match rejection {
        None => format!("ACK node={node:?} type={kind:?} version={version}"),
        Some(reason) => {
            let reason: String = reason.chars().take(MAX_REASON_CHARS).collect();
            format!("NACK node={node:?} type={kind:?} version={version} reason={reason:?}")
        }
    };
    let _ = output::print(line + "\n");
}
