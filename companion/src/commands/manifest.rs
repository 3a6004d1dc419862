use anyhow::{Result, bail, ensure};
use xdscope_console::scope::{Scope, ScopeArgs};
use xdscope_console::settings::SettingsArgs;
use xdscope_console::{names, output, yaml};

use super::exit::Status;
use crate::deploy::delivery::{Delivery, DeliveryArgs};
use crate::deploy::extension::Extension;
use crate::deploy::reach::{OlderProxies, Reach};
use crate::deploy::{config_map, envoy_filter, module, server_side, wasm_plugin};

#[derive(clap::Args)]
pub struct Args {
    /// The kind of resource to install with
    #[arg(long, value_enum, default_value = "envoyfilter", ignore_case = true)]
    kind: Kind,
    /// Which proxies older than Istio 1.30 are reached
    #[arg(long, value_enum, default_value_t)]
    older_proxies: OlderProxies,
    /// The value of ISTIO_META_XDSCOPE that opts an older proxy in [default: made from the scope]
    #[arg(long, value_name = "ID", value_parser = names::install_id)]
    install_id: Option<String>,
    /// Carry the module in the EnvoyFilter; apply it with --server-side
    #[arg(long, conflicts_with_all = ["module_url", "module_file", "configmap"])]
    inline: bool,
    /// Install only for the proxies of this Istio revision, which is not a revision tag
    #[arg(long, value_name = "REV", value_parser = names::revision)]
    revision: Option<String>,
    /// Also print a ConfigMap that holds the module, for sidecars to mount; --inline is safer
    #[arg(long, conflicts_with = "module_url")]
    configmap: bool,
    /// A Secret with the registry's credentials; not for an EnvoyFilter
    #[arg(long, alias = "image-pull-secret", value_name = "NAME", value_parser = names::object_name)]
    pull_secret: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    delivery: DeliveryArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
#[value(rename_all = "lower")]
enum Kind {
    EnvoyFilter,
    WasmPlugin,
    TrafficExtension,
}

pub fn run(args: Args) -> Result<Status> {
    let scope = Scope { revision: args.revision.clone(), ..args.scope.resolve()? };
    let loaded = args.settings.load()?;
    ensure!(
        loaded.chose_traffic || !args.scope.mesh_wide,
        "--mesh-wide has no default for --traffic, as counting costs every request in the mesh; \
         add --traffic all, failures or off"
    );
    let delivery = match args.delivery.resolve()? {
        Delivery::Inline if args.configmap => Delivery::file(config_map::DEFAULT_PATH)?,
        Delivery::Inline if !args.inline => bail!(
            "the proxies need somewhere to get the module; add --inline, which needs nothing else, \
             or --module-url or --module-file"
        ),
        delivery => delivery,
    };
    let extension = Extension { install: scope.install(), settings: loaded.settings, delivery };
    let install_id = args.install_id.clone().unwrap_or_else(|| extension.install.scope.clone());
    let reach = Reach {
        older_proxies: args.older_proxies,
        install_id,
        sidecars_only: args.configmap && args.kind == Kind::EnvoyFilter,
    };

    let mut resources = resources(&args, &extension, &scope, &reach)?;
    let mut documents = Vec::new();
    if let (true, Delivery::File(path)) = (args.configmap, &extension.delivery) {
        documents.push(config_map::render(&scope, path)?);
        resources.iter_mut().for_each(server_side::require);
    }
    documents.push(yaml::render_all(&resources)?);
    output::print(documents.join("---\n"))?;
    explain(&args, &extension, &scope, &reach);
    Ok(Status::Fine)
}

fn resources(
    args: &Args,
    extension: &Extension,
    scope: &Scope,
    reach: &Reach,
) -> Result<Vec<serde_json::Value>> {
    let pull_secret = args.pull_secret.as_deref();
    let from_registry =
        args.delivery.module_url.as_ref().is_some_and(|url| url.starts_with("oci://"));
    ensure!(
        pull_secret.is_none() || from_registry,
        "--pull-secret is for an image; use an oci:// --module-url, or leave it out"
    );
    let kind = match args.kind {
        Kind::EnvoyFilter => {
            ensure!(
                pull_secret.is_none(),
                "an EnvoyFilter cannot use --pull-secret; add --kind wasmplugin or trafficextension"
            );
            ensure!(
                scope.target_ref.as_ref().is_none_or(|target| target.is_gateway()),
                "Istio ignores an EnvoyFilter whose --target-ref is not a Gateway; name the \
                 waypoint's Gateway, or add --kind wasmplugin or trafficextension"
            );
            return Ok(vec![envoy_filter::build(extension, scope, reach)]);
        }
        Kind::WasmPlugin => wasm_plugin::Kind::WasmPlugin,
        Kind::TrafficExtension => wasm_plugin::Kind::TrafficExtension,
    };
    ensure!(
        reach.older_proxies == OlderProxies::All,
        "a {kind:?} cannot be kept from proxies older than Istio 1.30, which a first Wasm load can \
         crash; add --older-proxies all if that is acceptable, or use --kind envoyfilter"
    );
    wasm_plugin::build(kind, extension, scope, pull_secret)
}

/// Says who is reached, and what it will cost them.
fn explain(args: &Args, extension: &Extension, scope: &Scope, reach: &Reach) {
    output::note(format!("This reaches {scope}.\n{reach}"));
    output::note(format!(
        "They will report xdscope_install_info with install={} and module={}.",
        extension.install.scope,
        module::ID
    ));
    if extension.observes_traffic() {
        output::note(
            "Adding the traffic filters closes open TCP connections once, after the drain time, as \
             does removing them; --traffic off does not.",
        );
    }
    match &extension.delivery {
        Delivery::Inline => explain_inline(extension, scope),
        Delivery::File(path) => output::note(format!(
            "Mount {path} in every selected pod first: a proxy without it rejects the extension \
             update, other teams' plugins included."
        )),
        Delivery::Download { .. } if args.kind != Kind::EnvoyFilter => output::note(
            "With this kind, a new pod waits for the module's download before it is ready.",
        ),
        Delivery::Download { .. } => {}
    }
    if args.configmap {
        output::note(if reach.sidecars_only {
            "Gateways are left out, as they ignore the annotations that mount it."
        } else {
            "Select no gateway: it ignores the annotations that mount it, and this kind cannot leave it out."
        });
        output::note("--inline needs no mount, and reaches gateways too.");
    }
    if args.configmap || args.inline {
        output::note("Use `kubectl apply --server-side`: the module is too big for a plain apply.");
    }
}

fn explain_inline(extension: &Extension, scope: &Scope) {
    if scope.mesh_wide {
        output::note(format!(
            "Warning: istiod will send {} kB to each of these proxies when it connects, and again \
             whenever any EnvoyFilter changes. Beyond about 200 proxies for each istiod replica, \
             use --module-url.",
            extension.inline_bytes() / 1_000
        ));
    }
}
