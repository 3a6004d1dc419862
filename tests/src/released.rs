//! What the last release, commit d697910, gave its users. It is never regenerated.

use std::io::Read as _;

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_console::yaml;

/// What its module reports in `xdscope_install_info`.
pub const MODULE_ID: &str = "0bbc7b28034f";

/// What its `xdscope module` wrote.
pub fn module() -> Result<Vec<u8>> {
    unzip(include_bytes!("../fixtures/released/xdscope.wasm.gz"))
}

/// What `xdscope manifest -n shop --poll-interval 1s --module-url URL` printed.
pub fn manifest(url: &str) -> Result<String> {
    let text = String::from_utf8(unzip(include_bytes!("../fixtures/released/manifest.yaml.gz"))?)?;
    Ok(text.replace("http://files.example.com/xdscope.wasm", url))
}

/// That manifest as Istio's agent passes it on, once it has downloaded the module to `path`.
pub fn manifest_with_file(path: &str) -> Result<Value> {
    let mut manifest = yaml::parse_all(&manifest("downloaded")?)?.swap_remove(0);
    for patch in manifest["spec"]["configPatches"].as_array_mut().into_iter().flatten() {
        if let Some(code) = patch.pointer_mut("/patch/value/typed_config/config/vm_config/code") {
            *code = json!({"local": {"filename": path}});
        }
    }
    Ok(manifest)
}

/// What `xdscope prometheus rules -n shop --for 1s --channel-down 5s --warming 5s --stale-after 20s
/// --failure-window 30s` printed.
pub fn rules() -> Result<String> {
    Ok(String::from_utf8(unzip(include_bytes!("../fixtures/released/rules.yaml.gz"))?)?)
}

fn unzip(zipped: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(zipped).read_to_end(&mut bytes)?;
    Ok(bytes)
}
