//! The module's interface, held against the capability list in the generated config.

use std::collections::BTreeSet;

use anyhow::Result;
use wasmparser::{Parser, Payload};
use xdscope::deploy::module;

use crate::run::{command, repository, xdscope_yaml};

/// The host calls that a module imports, and the callbacks that it exports.
fn interface_of(module: &[u8]) -> Result<BTreeSet<&str>> {
    let mut interface = BTreeSet::new();
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => {
                interface.extend(imports.into_imports().flatten().map(|import| import.name))
            }
            Payload::ExportSection(exports) => {
                let names = exports.into_iter().flatten().map(|export| export.name);
                interface.extend(names.filter(|name| {
                    name.starts_with("proxy_on_") && *name != "proxy_on_memory_allocate"
                }));
            }
            _ => {}
        }
    }
    Ok(interface)
}

#[test]
fn each_capability_list_is_its_modules_imports_and_callbacks() -> Result<()> {
    let whole = command("module -o -").output()?.stdout;
    let response = xdscope_yaml("extension --module-file /m.wasm")?;
    let touches_traffic = regex::Regex::new(
        "_(request|response)_(headers|body|trailers)|stream|_connection|local_response|foreign|set_property|(add|replace|remove|set)_(header|buffer)",
    )?;
    for (index, code) in [&whole, module::RECORDER, module::RECORDER].into_iter().enumerate() {
        let config = &response["resources"][index]["typed_config"]["config"];
        let allowed = config["capability_restriction_config"]["allowed_capabilities"].as_object();
        let interface = interface_of(code)?;
        assert_eq!(allowed.unwrap().keys().map(String::as_str).collect::<BTreeSet<_>>(), interface);
        // The recorder can read no data, and the scenarios show that it holds no connection up.
        let told = ["proxy_on_new_connection", "proxy_on_upstream_data"];
        let mut others = interface.iter().filter(|name| index == 0 || !told.contains(name));
        assert_eq!(others.find(|name| touches_traffic.is_match(name)), None);
    }
    Ok(())
}

#[test]
fn the_recorder_cannot_call_out_read_data_log_or_write_a_metric() -> Result<()> {
    let reaches_out = regex::Regex::new("_call$|buffer|metric|proxy_log|fd_write")?;
    assert_eq!(interface_of(module::RECORDER)?.iter().find(|it| reaches_out.is_match(it)), None);
    Ok(())
}

#[test]
fn the_modules_hold_no_build_path() {
    for bytes in [module::BYTES, module::RECORDER] {
        let text = String::from_utf8_lossy(bytes);
        assert!(
            !text.contains(repository().to_str().unwrap()) && !text.contains(".cargo/registry")
        );
    }
}
