//! The module's interface, held against the capability list in the generated config.

use std::collections::BTreeSet;

use anyhow::Result;
use wasmparser::{Parser, Payload};

use crate::run::{command, xdscope_yaml};

#[test]
fn the_capability_list_is_the_modules_imports_and_callbacks() -> Result<()> {
    let module = command("module -o -").output()?.stdout;
    let mut interface = BTreeSet::new();
    for payload in Parser::new(0).parse_all(&module) {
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
fn the_module_is_at_most_500_kb_and_holds_no_build_path() -> Result<()> {
    let module = command("module -o -").output()?.stdout;
    assert!((100_000..=500_000).contains(&module.len()), "{} bytes", module.len());
    let text = String::from_utf8_lossy(&module);
    assert!(
        !text.contains(crate::run::repository().to_str().unwrap())
            && !text.contains(".cargo/registry")
    );
    Ok(())
}
