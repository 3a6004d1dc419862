//! What the first release, commit c32ff94, gave its users. It is never regenerated.

use std::io::Read as _;

use anyhow::Result;

/// What its `xdscope module` wrote.
pub fn module() -> Result<Vec<u8>> {
    unzip(include_bytes!("../fixtures/released/xdscope.wasm.gz"))
}

/// What `xdscope manifest -n shop --poll-interval 1s --module-url URL` printed.
pub fn manifest(url: &str) -> Result<String> {
    let text = String::from_utf8(unzip(include_bytes!("../fixtures/released/manifest.yaml.gz"))?)?;
    Ok(text.replace("http://files.example.com/xdscope.wasm", url))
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
