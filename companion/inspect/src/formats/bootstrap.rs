//! The file that a plain Envoy is started with. It is put in a dump's envelope, as Envoy would list
//! it, so that one parser reads both.

use xdscope_core::snapshot::Snapshot;
use xdscope_xds::printing;

use super::agent_log;
use super::json::{Json, Object};
use super::resource::ResourceKind::{Cluster, Listener, RouteConfig, Secret};
use super::resource::ResourceState::Static;
use super::sections::List;
use crate::proxy::index::{Filter, filter_chains};

patterns! {
    RESOURCES_KEY = r#"(?m)^( *)["']?(?:static|dynamic)_?[rR]esources["']?:"#;
    TOP_KEY = r#"(?m)^["']?[A-Za-z_]+["']?:"#;
}

pub fn is_one(object: &Object<'_>) -> bool {
    ["static_resources", "dynamic_resources"].iter().any(|key| object.get(key).is_object())
}

/// The YAML of the bootstrap in `text`, alone or in a ConfigMap. Blank lines stand for what is
/// above it, so that an error's line number is true.
pub fn yaml_in(text: &str) -> Option<String> {
    let key = RESOURCES_KEY.captures(text)?;
    // Envoy quotes its bootstrap in the log when it refuses to start.
    if text.lines().any(agent_log::is_entry) {
        return None;
    }
    let (indent, above) = (&key[1], &text[..key.get_match().start()]);
    let is_inside = |line: &&str| line.starts_with(indent) || line.trim().is_empty();
    let skipped = if indent.is_empty() {
        text[..TOP_KEY.find(text)?.start()].lines().count()
    } else {
        let opening = above.lines().rev().find(|line| !is_inside(line))?;
        opening.trim_end().trim_end_matches(['-', '+']).ends_with('|').then_some(())?;
        above.lines().count() - above.lines().rev().take_while(is_inside).count()
    };
    let block = text.lines().skip(skipped).take_while(is_inside);
    let block = block.take_while(|line| !line.starts_with("```"));
    let lines = block.flat_map(|line| [line.get(indent.len()..).unwrap_or_default(), "\n"]);
    Some("\n".repeat(skipped) + &lines.collect::<String>())
}

/// People write defaults and durations that Envoy prints otherwise. Printing it in Envoy's way would
/// lose a field that our descriptors lack, so such a file stays as it is.
fn as_printed(bootstrap: Json<'_>) -> Option<String> {
    let written = serde_json::from_str(bootstrap.source()).ok()?;
    let printed = printing::reprint("envoy.config.bootstrap.v3.Bootstrap", &written).to_string();
    (!printed.contains(printing::UNKNOWN_FIELDS)).then_some(printed)
}

pub fn as_dump(bootstrap: Json<'_>) -> String {
    let printed = as_printed(bootstrap);
    let bootstrap = printed.as_deref().map_or(bootstrap, Json::new);
    let resources = bootstrap.get("static_resources").object();
    let listed = |key| resources.get(key).items().collect::<Vec<_>>();
    let listeners = listed("listeners");
    let chains = listeners.iter().flat_map(|listener| filter_chains(*listener));
    let filters = chains.flat_map(|chain| chain.get("filters").items()).map(Filter::new);
    let tables = filters.map(|filter| filter.settings.get("route_config"));
    let tables = tables.filter(|table| table.is_object()).collect();

    let whole = bootstrap.source();
    let mut dump = format!(r#"{{"configs":[{{"@type":"BootstrapConfigDump","bootstrap":{whole}}}"#);
    let lists = [
        (Cluster, listed("clusters")),
        (Listener, listeners),
        (RouteConfig, tables),
        (Secret, listed("secrets")),
    ];
    for (kind, resources) in lists {
        let Some(list) = List::of(kind, Static) else { continue };
        let (section, member) = list.place();
        let entry = |resource: &Json<'_>| {
            let name = Some(resource.get("name")).filter(|name| name.is_string());
            let name = name.map_or("\"\"", Json::source);
            format!(r#"{{"name":{name},"{member}":{}}}"#, resource.source())
        };
        let entries = resources.iter().map(entry).collect::<Vec<_>>().join(",");
        dump += &format!(r#",{{"@type":"{section}","{}":[{entries}]}}"#, list.key);
    }
    dump + "]}"
}

/// The parser takes a section's absent lists to be empty. But the file shows neither what a server
/// sends later, nor the state of anything.
pub fn forget_what_it_cannot_show(bootstrap: Json<'_>, snapshot: &mut Snapshot) {
    let sources = bootstrap.get("dynamic_resources").object();
    let (has_lds, has_cds) = (sources.has("lds_config"), sources.has("cds_config"));
    snapshot.listeners.take_if(|_| has_lds);
    snapshot.clusters.take_if(|_| has_cds);
    snapshot.route_configs.take_if(|_| has_lds || bootstrap.mentions("\"rds\""));
    // A certificate in a file is not in the bootstrap either.
    let may_use_tls = ["transport_socket", "tls_context"].iter().any(|k| bootstrap.mentions_key(k));
    snapshot.secrets.take_if(|_| has_lds || has_cds || may_use_tls);
    snapshot.listener_states = None;
    snapshot.warming_clusters = None;
    snapshot.warming_secrets = None;
}
