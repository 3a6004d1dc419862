//! `envoy-types` has no serde, but ships the descriptors that protobuf's JSON mapping needs.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use prost::Message as _;

pub fn envoy_types_folder(workspace: &Path) -> Result<PathBuf> {
    let output = crate::cargo(workspace)?
        .args(["metadata", "--locked", "--format-version=1", "--filter-platform"])
        .arg(std::env::var("TARGET")?)
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "envoy-types");
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    let folder = manifest.and_then(|manifest| Path::new(manifest).parent());
    Ok(folder.context("envoy-types is not among the dependencies")?.to_owned())
}

pub fn without_comments(envoy_types: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(envoy_types.join("src/generated/types.bin"))?;
    let mut set = prost_types::FileDescriptorSet::decode(bytes.as_slice())?;
    set.file.iter_mut().for_each(|file| file.source_code_info = None);
    Ok(set.encode_to_vec())
}
