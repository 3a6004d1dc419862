//! Builds the module, to the same bytes wherever the source is.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use walrus::{ImportKind, Module, ModuleConfig};

use crate::capabilities::{CALLBACKS, HOST_CALLS};

const TARGET: &str = "wasm32-wasip1";
/// What the host looks up whatever the capabilities say.
const ALWAYS_EXPORTED: [&str; 4] =
    ["_initialize", "memory", "proxy_abi_version_0_2_1", "proxy_on_memory_allocate"];

pub fn compile(workspace: &Path, registry: &Path, target_dir: &Path) -> Result<Vec<u8>> {
    let rustc = |what: &str| -> Result<String> {
        let arguments = ["--target", TARGET, "--print", what];
        let output = Command::new(std::env::var("RUSTC")?).args(arguments).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    };
    ensure!(
        Path::new(&rustc("target-libdir")?).is_dir(),
        "the {TARGET} target is not installed; run `rustup target add {TARGET}` and try again"
    );
    let remap = |from: &Path, to: &str| format!("--remap-path-prefix={}={to}", from.display());
    let flags = [
        remap(workspace, "."),
        remap(registry, "crates"),
        remap(rustc("sysroot")?.as_ref(), "rust"),
    ];
    let status = crate::cargo(workspace)?
        .args([
            "build",
            "--locked",
            "--package=xdscope-filter",
            "--profile=module",
            "--target",
            TARGET,
        ])
        .arg("--target-dir")
        .arg(target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        // Under clippy this would lint the module instead of building it.
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the module did not compile");
    Ok(std::fs::read(target_dir.join(TARGET).join("module/xdscope_filter.wasm"))?)
}

/// Cuts out every callback and host call that the capability list leaves out. The SDK links
/// them all, and a WasmPlugin has no way to carry the list.
pub fn restrict(compiled: &[u8]) -> Result<Vec<u8>> {
    let mut config = ModuleConfig::new();
    config.generate_producers_section(false).generate_name_section(false);
    let mut module = Module::from_buffer_with_config(compiled, &config)?;

    let wanted = |name: &str| CALLBACKS.contains(&name) || ALWAYS_EXPORTED.contains(&name);
    let exports = module.exports.iter().filter(|export| !wanted(&export.name));
    for export in exports.map(|export| export.id()).collect::<Vec<_>>() {
        module.exports.delete(export);
    }
    let imports = module.imports.iter().filter_map(|import| match import.kind {
        ImportKind::Function(id) if !HOST_CALLS.contains(&import.name.as_str()) => Some(id),
        _ => None,
    });
    for function in imports.collect::<Vec<_>>() {
        module.replace_imported_func(function, |(body, _)| {
            body.unreachable();
        })?;
    }
    walrus::passes::gc::run(&mut module);
    Ok(module.emit_wasm())
}
