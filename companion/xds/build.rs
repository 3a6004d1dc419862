//! Puts Envoy's protobuf descriptors into the crate, for protobuf's JSON mapping.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use prost::Message as _;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let bytes = std::fs::read(envoy_types_folder()?.join("src/generated/types.bin"))?;
    let mut set = prost_types::FileDescriptorSet::decode(bytes.as_slice())?;
    set.file.iter_mut().for_each(|file| file.source_code_info = None);
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    Ok(std::fs::write(out.join("envoy.descriptors"), set.encode_to_vec())?)
}

fn envoy_types_folder() -> Result<PathBuf> {
    let output = Command::new(std::env::var("CARGO")?)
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
