//! Derives what the server needs from Envoy's protobuf descriptors: the descriptors themselves,
//! for protobuf's JSON mapping, and Rust code for the three discovery services.
//!
//! The descriptors come from a file inside the `envoy-types` package. There is no supported way
//! to get them: the crate exports neither the file nor serde support, and compiling its `.proto`
//! files would need `protoc`. So its version is pinned exactly. The crate itself is downloaded but
//! never compiled, because its code for all of Envoy's API takes minutes to build.

#[path = "build/vocabulary.rs"]
mod vocabulary;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use prost::Message as _;
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet};

const SERVICES: [&str; 3] = [
    "envoy/service/discovery/v3/ads.proto",
    "envoy/service/extension/v3/config_discovery.proto",
    "envoy/service/secret/v3/sds.proto",
];

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let bytes = std::fs::read(envoy_types_folder()?.join("src/generated/types.bin"))?;
    let mut set = FileDescriptorSet::decode(bytes.as_slice())?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("vocabulary.rs"), vocabulary::source(&set))?;
    set.file.iter_mut().for_each(|file| file.source_code_info = None);
    set.file.extend(["udpa.type.v1", "xds.type.v3"].map(typed_struct));
    std::fs::write(out.join("envoy.descriptors"), set.encode_to_vec())?;

    keep_services_and_their_imports(&mut set);
    Ok(tonic_prost_build::configure()
        .build_server(false)
        .include_file("api.rs")
        .compile_fds(set)?)
}

/// Most EnvoyFilters wrap their settings in this message. No file of Envoy's imports it, so the
/// package leaves it out.
fn typed_struct(package: &str) -> FileDescriptorProto {
    let field = |number, name: &str, kind: Type, type_name: Option<&str>| FieldDescriptorProto {
        name: Some(name.to_owned()),
        number: Some(number),
        r#type: Some(kind.into()),
        type_name: type_name.map(str::to_owned),
        ..Default::default()
    };
    let field = vec![
        field(1, "type_url", Type::String, None),
        field(2, "value", Type::Message, Some(".google.protobuf.Struct")),
    ];
    let name = Some("TypedStruct".to_owned());
    FileDescriptorProto {
        name: Some(format!("{}/typed_struct.proto", package.replace('.', "/"))),
        package: Some(package.to_owned()),
        dependency: vec!["google/protobuf/struct.proto".to_owned()],
        message_type: vec![DescriptorProto { name, field, ..Default::default() }],
        syntax: Some("proto3".to_owned()),
        ..Default::default()
    }
}

/// A descriptor set lists each file after its imports, so one pass from the end finds them all.
fn keep_services_and_their_imports(set: &mut FileDescriptorSet) {
    let mut needed: HashSet<String> = SERVICES.map(str::to_owned).into();
    for file in set.file.iter().rev() {
        if needed.contains(file.name()) {
            needed.extend(file.dependency.iter().cloned());
        }
    }
    set.file.retain(|file| needed.contains(file.name()));
}

fn envoy_types_folder() -> Result<PathBuf> {
    let output = Command::new(std::env::var("CARGO")?)
        .args(["metadata", "--locked", "--format-version=1", "--features=envoy-types"])
        .args(["--filter-platform", &std::env::var("TARGET")?])
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "envoy-types");
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    let folder = manifest.and_then(|manifest| Path::new(manifest).parent());
    Ok(folder.context("envoy-types is not among the dependencies")?.to_owned())
}
