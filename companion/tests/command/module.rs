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
fn the_capability_list_is_the_modules_imports_and_callbacks() -> Result<()> {
    let module = command("module -o -").output()?.stdout;
    let interface = interface_of(&module)?;
    let response = xdscope_yaml("extension --module-file /m.wasm")?;
    for resource in response["resources"].as_array().unwrap() {
        let allowed = &resource["typed_config"]["config"]["capability_restriction_config"]["allowed_capabilities"];
        assert_eq!(
            allowed.as_object().unwrap().keys().map(String::as_str).collect::<BTreeSet<_>>(),
            interface
        );
    }

    let touches_traffic = regex::Regex::new(
        "_(request|response)_(headers|body|trailers)|stream|_connection|local_response|foreign|set_property|(add|replace|remove|set)_(header|buffer)",
    )?;
    assert_eq!(interface.iter().find(|name| touches_traffic.is_match(name)), None);
    Ok(())
}

#[test]
fn the_traffic_only_module_needs_no_other_capability_and_cannot_call_out() -> Result<()> {
    let interface = interface_of(module::TRAFFIC_ONLY)?;
    assert!(interface.is_subset(&interface_of(module::BYTES)?));
    assert!(interface.contains("proxy_on_log") && !interface.contains("proxy_http_call"));
    Ok(())
}

#[test]
fn the_modules_hold_no_build_path() {
    for bytes in [module::BYTES, module::TRAFFIC_ONLY] {
        let text = String::from_utf8_lossy(bytes);
        assert!(
            !text.contains(repository().to_str().unwrap()) && !text.contains(".cargo/registry")
        );
    }
}
