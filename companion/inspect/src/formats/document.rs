//! Recognises documents by their content.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use xdscope_console::text;
use xdscope_core::admin::{dump, hosts};
use xdscope_core::stats::Stats;

use super::config_text::{ConfigText, KeptText};
use super::json::Json;
use super::part::{self, Part};
use super::{
    access_log, agent_log, bootstrap, certs, clusters, cut, egctl, endpoints, fragments,
    parse_timestamp, sections, split, yaml, ztunnel,
};
use crate::fetch::istiod::{self, SavedAnswer};
use crate::proxy::Proxy;

/// How far down a YAML document or a table may start, below warnings.
const MAX_PREAMBLE_BYTES: usize = 8_192;

patterns! {
    STARTS_AS_DUMP = r#"\A\{\s*"configs"\s*:"#;
    UPDATE_TIME = r#""last(?:_updated|Updated|_update_attempt|UpdateAttempt)"\s*:\s*"([^"]{1,40})""#;
    TABLE_HEADER = r"(?m)^(?:NAME|SERVICE FQDN|ADDRESS(?:ES)?|ENDPOINT|RESOURCE NAME|ECDS NAME) +(?:SERVICE FQDN|PORT|VHOST NAME|DOMAINS|STATUS|TYPE|ADDRESS(?:ES)?)\b";
    LISTENER_LINE = r"(?m)^\S*::(?:[0-9.]+|\[[0-9a-f:.]+\]):[0-9]+[ \t\r]*$";
    STAT_LINE = r"(?m)^(?:(?:server|cluster|cluster_manager|listener|listener_manager|http|control_plane|sds|wasm|wasmcustom)\.[^\n]*: [0-9]+[ \t\r]*$|(?:envoy|istio_agent|xdscope)_\w+[{ ])";
}

/// Every document in `bytes`. None at all means that it is some other kind of file.
/// A live proxy's answers have no label.
pub fn read(label: &str, bytes: Vec<u8>) -> Result<Vec<Proxy>> {
    let text = Arc::new(decode(bytes));
    let head =
        &text[..(0..=MAX_PREAMBLE_BYTES).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)];
    ensure!(
        !TABLE_HEADER.is_match(head),
        "it is istioctl's summary table, which leaves most of the config out; \
         run the same istioctl command with -o json"
    );
    let mut documents = Vec::new();
    let of_pod = |proxy: Option<Proxy>, pod| proxy.map(|read| Proxy { pod, ..read });
    if let Some(converted) = yaml::as_json(&text, head)? {
        for (pod, json) in converted.into_iter().flat_map(|json| by_pod(json.into())) {
            split::check_density(json.as_str())?;
            documents.extend(of_pod(read_from_yaml(label, json, &text)?, pod));
        }
    } else {
        let pieces = split::split(&text)?;
        let mut logs = agent_log::Logs::default();
        for range in pieces.json {
            let json = ConfigText { text: text.clone(), range };
            // People paste an access log's entries as jq has indented them, or gathered in a list.
            let entries = || Json::new(json.as_str()).items().map(Json::source);
            if entries().next().is_some_and(|first| access_log::parse(first).is_some()) {
                entries().for_each(|entry| logs.read_line(entry));
                continue;
            }
            if access_log::parse(json.as_str()).is_some() {
                logs.read_line(json.as_str());
                continue;
            }
            split::check_density(json.as_str())?;
            for (pod, json) in by_pod(json) {
                documents.extend(of_pod(read_json(label, json)?, pod));
            }
        }
        let lines: Cow<'_, str> = match pieces.lines.as_slice() {
            [only] => text[only.clone()].into(),
            many => many.iter().flat_map(|range| [&text[range.clone()], "\n"]).collect(),
        };
        let mut listing = read_lines(&lines);
        if let Some(saved) = listing.as_mut().filter(|_| !label.is_empty()) {
            cut::doubt_last_cluster(&lines, saved);
        }
        if let Some(listing) = &mut listing {
            let pieces =
                pieces.lines.into_iter().map(|range| ConfigText { text: text.clone(), range });
            listing
                .parts
                .push(Part::Lines { file: part::file_of(label), pieces: pieces.collect() });
        }
        documents.extend(listing);
        lines.lines().for_each(|line| logs.read_line(line));
        documents.extend(logs.finish());
    }
    Ok(labelled(label, documents))
}

/// Whether `start`, the first lines of a long file, holds a proxy's log and no other document.
pub(crate) fn is_log(start: &[u8]) -> bool {
    let is_only_a_log = |document: &Proxy| document.parts.is_empty();
    read("", start.to_vec()).is_ok_and(|all| !all.is_empty() && all.iter().all(is_only_a_log))
}

/// Names the documents after the file that they were all in.
pub(crate) fn labelled(label: &str, mut documents: Vec<Proxy>) -> Vec<Proxy> {
    let has_several_pods = documents.windows(2).any(|pair| pair[0].pod != pair[1].pod);
    for document in &mut documents {
        document.label = match document.pod.as_ref().filter(|_| has_several_pods) {
            Some(pod) => format!("{label} ({pod})"),
            None => label.to_owned(),
        };
    }
    documents
}

fn decode(mut bytes: Vec<u8>) -> String {
    match text::to_utf8(&bytes) {
        Cow::Owned(converted) => bytes = converted,
        Cow::Borrowed(unmarked) => {
            let mark = bytes.len() - unmarked.len();
            bytes.drain(..mark);
        }
    }
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The JSON itself or, where it is egctl's, the document of each pod inside it.
fn by_pod(json: ConfigText) -> Vec<(Option<String>, ConfigText)> {
    let is_dump = STARTS_AS_DUMP.is_match(json.as_str());
    let pods = if is_dump { Vec::new() } else { egctl::unwrap(Json::new(json.as_str())) };
    if pods.is_empty() {
        return vec![(None, json)];
    }
    pods.into_iter()
        .map(|(pod, document)| (Some(pod), document.source().to_owned().into()))
        .collect()
}

/// Reads JSON that was made from `yaml`, which may have been cut off at a line's end.
fn read_from_yaml(label: &str, config: ConfigText, yaml: &str) -> Result<Option<Proxy>> {
    let Some(proxy) = read_json(label, config.clone())? else { return Ok(None) };
    let dump = Json::new(config.as_str());
    if let Some(section) = cut::missing_section(dump, &proxy.snapshot) {
        bail!(
            "it is cut off: the YAML ends at line {}, before the dump's {section}; save it again, \
             and check that the command ran to its end",
            yaml.trim_end().lines().count()
        );
    }
    if !cut::lacks_secrets(dump, &proxy.snapshot) {
        return Ok(Some(proxy));
    }
    read_json(label, cut::without_last_section(dump).into())
}

fn read_json(label: &str, text: ConfigText) -> Result<Option<Proxy>> {
    let proxy = recognise_json(label, text.clone())?;
    let parts = vec![Part::Json { file: part::file_of(label), text }];
    Ok(proxy.map(|proxy| Proxy { parts, ..proxy }))
}

fn recognise_json(label: &str, config: ConfigText) -> Result<Option<Proxy>> {
    // A whole dump is the only large document. Knowing it by its first key saves a pass over it.
    let starts_as_dump = STARTS_AS_DUMP.is_match(config.as_str());
    if starts_as_dump && let Some(mut proxy) = read_dump(&config)? {
        // Envoy dates each resource, and istiod none.
        if proxy.latest_mention.is_none() && istiod::is_config(Json::new(config.as_str())) {
            proxy.saved_answer = Some(SavedAnswer::Config);
        }
        return Ok(Some(proxy));
    }
    let json = Json::new(config.as_str());
    let object = json.object();
    let mut proxy = Proxy::default();
    let first_item = json.items().next().unwrap_or_default().object();
    if ztunnel::recognises(&object, &first_item) {
        return Err(ztunnel::IsZtunnel.into());
    } else if let Some(listed) = istiod::statuses(json).filter(|listed| !listed.is_empty()) {
        proxy.saved_answer = Some(SavedAnswer::Statuses(listed));
    } else if bootstrap::is_one(&object) {
        let Some(read) = read_dump(&bootstrap::as_dump(json).into())? else { return Ok(None) };
        proxy = read;
        bootstrap::forget_what_it_cannot_show(json, &mut proxy.snapshot);
    } else if object.has("cluster_statuses") {
        proxy = Proxy::of_clusters(clusters::from_json(object.get("cluster_statuses")));
    } else if first_item.has("host_statuses") || first_item.has("added_via_api") {
        proxy = Proxy::of_clusters(clusters::from_json(json));
    } else if object.get("certificates").is_array() {
        certs::read(json, &mut proxy);
    } else if object.has("listener_statuses") {
        let listeners = object.get("listener_statuses").items().map(|status| {
            (status.get("name").text().into(), endpoints::address(status.get("local_address")))
        });
        proxy.listener_addresses = Some(listeners.collect());
    } else if object.get("stats").is_array() {
        let lines = (object.get("stats").items().map(Json::object))
            .map(|stat| format!("{}: {}\n", stat.get("name").text(), stat.get("value").source()));
        return Ok(read_lines(&lines.collect::<String>()));
    } else if object.has("uptime_current_epoch") || object.has("command_line_options") {
        proxy.snapshot.node = dump::server_node(json.source().as_bytes()).map_err(too_deep)?;
        // Protobuf's JSON may leave out an enum's zero value, which here is LIVE.
        let state = object.get("state").or(Json::new("\"LIVE\""));
        proxy.server_state = Some(state.text().into());
        let uptime = object.get("uptime_current_epoch").text();
        proxy.uptime_seconds = uptime.trim_end_matches('s').parse().ok();
    } else {
        let Some(fragment) = fragments::as_dump(json, label) else { return Ok(None) };
        let mut proxy = read_dump(&fragment.dump.into())?;
        if let Some(proxy) = proxy.as_mut().filter(|_| !fragment.lists.is_empty()) {
            sections::keep_only(&fragment.lists, &mut proxy.snapshot);
        }
        return Ok(proxy);
    }
    Ok(Some(proxy))
}

fn read_dump(config: &ConfigText) -> Result<Option<Proxy>> {
    let mut proxy = Proxy::default();
    match dump::read_sections(config.as_str().as_bytes(), &mut proxy.snapshot) {
        Ok(0) | Err(xdscope_core::admin::Error::NotA(_)) => return Ok(None),
        Ok(_) => {}
        Err(error) => return Err(too_deep(error)),
    }
    let mut earliest = None;
    for found in UPDATE_TIME.find_iter(config.as_str()) {
        let time = found.as_str().rsplit('"').nth(1).and_then(parse_timestamp).filter(|at| *at > 0);
        proxy.latest_mention = proxy.latest_mention.max(time);
        earliest = earliest.into_iter().chain(time).min();
    }
    // Envoy stamps the bootstrap as it starts, so the earliest time in a dump with one is the
    // start.
    proxy.started = earliest.filter(|_| proxy.snapshot.bootstrap.is_some());
    proxy.config_texts.push(KeptText::Plain(config.clone()));
    Ok(Some(proxy))
}

/// The JSON is known to be well-formed, so only a limit of the parser's can be the cause.
fn too_deep(error: xdscope_core::admin::Error) -> anyhow::Error {
    anyhow!("it is not JSON that Envoy writes ({error}); save the admin output again, unedited")
}

fn read_lines(lines: &str) -> Option<Proxy> {
    let mut proxy = match lines.contains("::added_via_api::") {
        true => Proxy::of_clusters(clusters::from_lines(lines)),
        false => Proxy::default(),
    };
    if STAT_LINE.is_match(lines) {
        let stats =
            Stats::parse_and_visit(&mut lines.as_bytes(), &mut |line| proxy.own_series.add(line));
        let updates = ["cluster_manager.cds.update_time", "listener_manager.lds.update_time"];
        let updated = updates.into_iter().filter_map(|name| stats.get(name)).max();
        proxy.latest_mention = proxy.latest_mention.max(updated.filter(|at| *at > 0));
        proxy.snapshot.stats = Some(stats);
    }
    let listeners: String = (LISTENER_LINE.find_iter(lines).map(|line| line.as_str()))
        .filter(|line| !line.contains("::hostname::"))
        .flat_map(|line| [line, "\n"])
        .collect();
    if !listeners.is_empty() {
        proxy.listener_addresses = hosts::listener_addresses(&mut listeners.as_bytes()).ok();
    }
    let has_counters = proxy.snapshot.hosts.is_some() || proxy.snapshot.stats.is_some();
    (has_counters || proxy.listener_addresses.is_some()).then_some(proxy)
}
