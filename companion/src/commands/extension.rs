use std::io::IsTerminal as _;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xdscope_console::settings::SettingsArgs;
use xdscope_console::{output, yaml};
use xdscope_xds::resources::Kind;
use xdscope_xds::transcode;

use super::exit::Status;
use crate::deploy::delivery::DeliveryArgs;
use crate::deploy::extension::Extension;

#[derive(clap::Args)]
#[command(
    after_help = "The output is a DiscoveryResponse. With no module flag, it holds the module itself."
)]
pub struct Args {
    /// The format to print
    #[arg(short, long, value_enum, default_value = "yaml")]
    output: Format,
    #[command(flatten)]
    delivery: DeliveryArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    Json,
    Yaml,
    Proto,
}

pub fn run(args: Args) -> Result<Status> {
    let extension = Extension::plain(args.settings.load()?.settings, args.delivery.resolve()?);
    let type_url = Kind::Extension.type_url();
    let as_any = |mut resource: Value| json!({"@type": type_url, "name": resource["name"].take(), "typed_config": resource["typed_config"].take()});
    let resources: Vec<Value> = extension.resources().into_iter().map(as_any).collect();
    let response = json!({"type_url": type_url, "resources": resources});
    match args.output {
        Format::Json => output::print(format!("{response:#}\n"))?,
        Format::Yaml => output::print(yaml::render(&response)?)?,
        Format::Proto => {
            ensure!(!std::io::stdout().is_terminal(), "-o proto is binary; redirect it to a file");
            output::print(transcode::to_protobuf(
                "envoy.service.discovery.v3.DiscoveryResponse",
                &response,
            )?)?;
        }
    }
    Ok(Status::Fine)
}
