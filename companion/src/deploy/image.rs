//! The module as an image that Istio's agent accepts: one gzipped tar holding `plugin.wasm`.
//!
//! Nothing in it varies, so `manifest` can pin its digest before `push` has run.

use anyhow::{Context as _, Result, anyhow, ensure};
use oci_client::Reference;
use serde_json::{Value, json};

use super::module::sha256;

pub const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";

pub struct Image {
    pub layer: Vec<u8>,
    pub config: Vec<u8>,
    pub manifest: Vec<u8>,
}

impl Image {
    pub fn of(module: &[u8]) -> Result<Self> {
        let mut header = tar::Header::new_ustar();
        header.set_size(module.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        let mut tar = tar::Builder::new(Vec::new());
        tar.append_data(&mut header, "plugin.wasm", module)?;
        let tar = tar.into_inner()?;
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        std::io::Write::write_all(&mut gzip, &tar)?;
        let layer = gzip.finish()?;

        let config = serde_json::to_vec(&json!({
            "architecture": "wasm",
            "os": "wasip1",
            "config": {},
            "rootfs": {"type": "layers", "diff_ids": [blob_digest(&tar)]},
        }))?;
        let manifest = serde_json::to_vec(&json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": descriptor("application/vnd.oci.image.config.v1+json", &config),
            "layers": [descriptor("application/vnd.oci.image.layer.v1.tar+gzip", &layer)],
        }))?;
        Ok(Self { layer, config, manifest })
    }

    /// The manifest's hash, in hex.
    pub fn digest(&self) -> String {
        sha256(&self.manifest)
    }
}

pub fn blob_digest(bytes: &[u8]) -> String {
    format!("sha256:{}", sha256(bytes))
}

fn descriptor(media_type: &str, bytes: &[u8]) -> Value {
    json!({"mediaType": media_type, "digest": blob_digest(bytes), "size": bytes.len()})
}

/// Reads `oci://REF`. A digest in it must be `digest`, that of the image this binary makes.
pub fn parse_reference(url: &str, digest: &str) -> Result<Reference> {
    let example = "write it like oci://registry.example.com/xdscope:0.1.0";
    let text = url
        .strip_prefix("oci://")
        .with_context(|| format!("{url:?} is not an oci:// URL; {example}"))?;
    let reference: Reference = text
        .parse()
        .map_err(|error| anyhow!("{url:?} is not an image reference ({error}); {example}"))?;
    ensure!(
        reference.digest().is_none_or(|given| given.strip_prefix("sha256:") == Some(digest)),
        "{url:?} names another image than this binary's, sha256:{digest}; use a tag, or that digest"
    );
    Ok(reference)
}
