//! Finds YAML in a saved text, and turns it into JSON for the other readers.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail, ensure};
use regex::Regex;
use xdscope_core::admin::without_key_material;

use super::bootstrap;
use crate::redact;

/// YAML is read some twenty times slower than JSON.
const MAX_BYTES: usize = 64 << 20;
/// Reading costs time for each key and item. The densest dumps have one in 15 bytes.
const MIN_BYTES_AN_ITEM: usize = 10;
const ALWAYS_ALLOWED_ITEMS: usize = 100_000;

/// The first line of a document of admin's, of egctl's wrapping around one, or of something that
/// other YAML starts with as well: a list, or a key of the v1 API or of a ztunnel's dump.
static START: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?mx)^(?:
          (?<admin>
              ["']?(?: configs | bootstrap | certificates | (?:cluster|listener)_?[sS]tatuses
                     | command_?[lL]ine_?[oO]ptions | ecds_?[fF]ilters
                     | (?:dynamic|static)\w*(?:[sS]ecrets|[cC]lusters|[lL]isteners) )["']?:[\x20\r]*$
            | [a-z0-9-]+:\r?\n\x20+[a-z0-9.-]+:\r?\n\x20+(?:configs|["']@type["']): )
        | -\x20["']?[@\w]+["']?:\s
        | (?:version|listeners|clusters|virtual_hosts|hosts|workloads|policies|["']@type["']):\s )"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// Each document as JSON, or `None` if the text is not YAML. It must start within `head`.
pub fn as_json(text: &str, head: &str) -> Result<Option<Vec<String>>> {
    let opening = START.captures(head);
    let is_admins = opening.as_ref().is_some_and(|opening| opening.name("admin").is_some());
    if !is_admins
        && !head.trim_start().starts_with(['{', '['])
        && let Some(yaml) = bootstrap::yaml_in(text)
    {
        check_size(&yaml)?;
        return xdscope_console::yaml::to_json(&yaml).map(Some).map_err(|error| {
            let cause = redact::error(&without_key_material(&error.to_string()), "");
            anyhow!("the bootstrap is not valid YAML: {cause}; correct it, or render its template")
        });
    }
    let Some(opening) = opening else { return Ok(None) };
    let (above, yaml) = text.split_at(opening.get_match().start());
    // As copied out of a ticket.
    let yaml = yaml.split_once("\n```").map_or(yaml, |(fenced, _)| fenced);
    if above.lines().any(|line| line.starts_with(['{', '['])) {
        return Ok(None);
    }
    check_size(yaml)?;
    let is_proxy_config = is_admins || head.contains("type.googleapis.com");
    // Blank lines in place of the warnings keep an error's line number true.
    match xdscope_console::yaml::to_json(&("\n".repeat(above.lines().count()) + yaml)) {
        Ok(documents) => Ok(Some(documents)),
        Err(error) if is_proxy_config => bail!(
            "the YAML is broken or cut off: {}; save it again",
            without_key_material(&error.to_string())
        ),
        Err(_) => Ok(None),
    }
}

fn check_size(yaml: &str) -> Result<()> {
    ensure!(
        yaml.len() <= MAX_BYTES,
        "it is YAML of over {} MiB; save it as JSON (-o json)",
        MAX_BYTES >> 20
    );
    // An item starts on a line of its own, after a comma or a bracket, or after another's dash.
    let marks = yaml.bytes().filter(|byte| b"\n,[{".contains(byte)).count();
    let items = marks + yaml.matches("- -").count();
    ensure!(
        items <= ALWAYS_ALLOWED_ITEMS.max(yaml.len() / MIN_BYTES_AN_ITEM),
        "it is YAML over the limit of one item in {MIN_BYTES_AN_ITEM} bytes, which no Envoy output \
         is; save the proxy's config again, unedited, or as JSON (-o json)"
    );
    Ok(())
}
