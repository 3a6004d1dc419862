use std::net::SocketAddr;

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_console::settings::SettingsArgs;
use xdscope_console::{output, yaml};
use xdscope_core::plugin::Role;
use xdscope_xds::address::{Address, socket_address};

use super::exit::Status;
use crate::deploy::bootstrap::{Bootstrap, Server};
use crate::deploy::delivery::Delivery;
use crate::deploy::extension::Extension;

#[derive(clap::Args)]
pub struct Args {
    /// Where `xdscope serve` listens: IP:PORT or unix:PATH
    #[arg(long, value_name = "ADDRESS", default_value = super::serve::DEFAULT_ADDRESS)]
    server: Address,
    /// Use state-of-the-world xDS instead of delta
    #[arg(long)]
    state_of_the_world: bool,
    /// Use ECDS streams instead of ADS, which is then free for another control plane
    #[arg(long)]
    ecds: bool,
    /// Load the module from this path, with no server
    #[arg(long, value_name = "PATH", conflicts_with_all = ["server", "state_of_the_world", "ecds"])]
    module_file: Option<String>,
    /// Envoy's admin address
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:9901", value_parser = socket_address)]
    admin: SocketAddr,
    /// Add an HTTP listener to try requests on
    #[arg(long, value_name = "IP:PORT", value_parser = socket_address)]
    example_listener: Option<SocketAddr>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> Result<Status> {
    ensure!(
        args.admin.port() != 0,
        "--admin needs a fixed port, as the watcher connects to it; give one such as 9901"
    );
    let delivery = args.module_file.as_deref().map_or(Ok(Delivery::Inline), Delivery::file)?;
    let server = Server { address: args.server, delta: !args.state_of_the_world, ads: !args.ecds };
    let bootstrap = Bootstrap {
        extension: Extension::plain(args.settings.load()?.settings, delivery),
        admin: args.admin,
        server: args.module_file.is_none().then_some(server),
        example_listener: args.example_listener,
    };
    let mut text = yaml::render(&bootstrap.to_json())?;
    if bootstrap.extension.observes_traffic() && args.example_listener.is_none() {
        let filters = json!({"http_filters": [bootstrap.filter(Role::Http)], "filters": [bootstrap.filter(Role::Tcp)]});
        let heading = "To count traffic, put the first before each listener's other HTTP filters,\n\
                       and the second before each tcp_proxy:";
        text += &yaml::comment(&format!("{heading}\n{}", yaml::render(&filters)?));
    }
    output::print(text)?;
    Ok(Status::Fine)
}
