//! What `xdscope manifest` prints.

use std::collections::BTreeSet;

use anyhow::Result;
use base64::Engine as _;
use serde_json::{Value, json};
use xdscope::deploy::image::Image;
use xdscope::deploy::module;
use xdscope_core::plugin::RootId;
use xdscope_sandbox::mesh::Mesh;
use xdscope_sandbox::patches;

use crate::run::{command, stderr, xdscope, xdscope_yaml};

fn manifest(flags: &str) -> Result<Value> {
    xdscope_yaml(&format!("manifest {flags}"))
}

fn extension_resources(manifest: &Value) -> Vec<Value> {
    let patches = manifest["spec"]["configPatches"].as_array().unwrap().iter();
    let wanted = patches.filter(|patch| patch["applyTo"] == "EXTENSION_CONFIG");
    wanted.map(|patch| patch["patch"]["value"].clone()).collect()
}

#[test]
fn output_is_byte_stable() -> Result<()> {
    let print = |labels| {
        xdscope(&format!("manifest -n shop {labels} --module-url oci://r.example.com/x:1"))
    };
    assert_eq!(print("-l a=1 -l b=2")?, print("-l b=2,a=1")?);
    let proto = || command("extension -o proto").output().map(|output| output.stdout);
    assert_eq!(proto()?, proto()?);
    Ok(())
}

/// How many times a proxy of this version and `ISTIO_META_XDSCOPE` gets the HTTP filter.
fn times_reached(flags: &str, version: &str, opt_in: &str) -> Result<usize> {
    let anywhere = "127.0.0.1:1".parse()?;
    let mut mesh = Mesh::shop(anywhere, anywhere, None);
    mesh.envoy_filters.push(manifest(&format!("--module-file /m.wasm --traffic all {flags}"))?);
    let patched = patches::apply(&mesh, &json!({"ISTIO_VERSION": version, "XDSCOPE": opt_in}))?;
    Ok(patched.listeners["0.0.0.0_80"].to_string().matches("xdscope-http").count())
}

#[test]
fn older_proxies_are_reached_only_when_they_opted_into_this_very_install() -> Result<()> {
    for (flags, version, opt_in, times) in [
        ("-n shop", "1.30.0", "", 1),
        ("-n shop", "1.31-dev", "shop", 1),
        ("-n shop", "1.100.2", "", 1),
        ("-n shop", "2.0.0", "", 1),
        ("-n shop", "1.29.9", "", 0),
        ("-n shop", "1.3.0", "", 0),
        ("-n shop", "", "", 0),
        ("-n shop", "1.28.1", "shop", 1),
        ("-n shop --install-id second", "1.28.1", "shop", 0),
        ("-n shop -l app=web", "1.28.1", "shop", 0),
        ("--mesh-wide", "1.28.1", "shop", 0),
        ("-n shop --older-proxies none", "1.28.1", "shop", 0),
        ("-n shop --older-proxies all", "1.28.1", "", 1),
        ("-n shop --older-proxies all --target-ref Gateway/edge", "1.26.0", "", 0),
    ] {
        assert_eq!(
            times_reached(flags, version, opt_in)?,
            times,
            "{flags} on {version} with {opt_in:?}"
        );
    }
    Ok(())
}

#[test]
fn stderr_says_who_is_reached_and_what_it_costs() -> Result<()> {
    let said = |flags| {
        command(&format!("manifest -n shop --module-file /m.wasm {flags}"))
            .output()
            .map(|o| stderr(&o))
    };
    let usual = said("")?;
    for part in ["namespace shop", "ISTIO_META_XDSCOPE=shop", "closes open TCP connections"] {
        assert!(usual.contains(part), "{usual}");
    }
    assert!(!said("--traffic off")?.contains("closes open TCP"));
    Ok(())
}

#[test]
fn each_delivery_is_pinned_by_its_own_digest() -> Result<()> {
    let pin = |url: &str| -> Result<Value> {
        let configs = extension_resources(&manifest(&format!("-n shop --module-url {url}"))?);
        Ok(configs[0]["typed_config"]["config"]["vm_config"]["code"]["remote"]["sha256"].clone())
    };
    let written = command("module -o -").output()?.stdout;
    assert_eq!(pin("https://example.com/x.wasm")?, module::sha256(&written));
    assert_eq!(pin("oci://example.com/x:1")?, module::sha256(&Image::of(&written)?.manifest));

    let config_map = manifest("-n shop --configmap")?;
    let held = base64::engine::general_purpose::STANDARD
        .decode(config_map["binaryData"]["xdscope.wasm"].as_str().unwrap())?;
    assert_eq!(held, written);
    Ok(())
}

#[test]
fn inline_carries_the_module_and_warns_only_when_it_is_mesh_wide() -> Result<()> {
    let watcher = extension_resources(&manifest("-n shop --inline")?).swap_remove(0);
    let code = &watcher["typed_config"]["config"]["vm_config"]["code"]["local"]["inline_bytes"];
    let held = base64::engine::general_purpose::STANDARD.decode(code.as_str().unwrap())?;
    assert_eq!(held, module::BYTES);

    let said = |flags| command(&format!("manifest {flags}")).output().map(|o| stderr(&o));
    assert!(said("--mesh-wide --traffic off --inline")?.contains("Warning: istiod will send"));
    for quiet in ["-n shop --inline", "--mesh-wide --traffic off --module-url oci://h.io/x"] {
        assert!(!said(quiet)?.contains("Warning"), "{quiet}");
    }
    assert!(said("-n shop --inline")?.contains("--server-side"));
    Ok(())
}

#[test]
fn installs_for_revisions_share_no_name_and_the_narrowest_wins() -> Result<()> {
    let narrowest_first = [
        "-n shop -l app=web --revision 1-31",
        "-n shop -l app=web",
        "-n shop --revision 1-31",
        "-n shop --revision 1-32",
        "-n shop",
        "--mesh-wide -l app=web --revision 1-31",
        "--mesh-wide -l app=web",
        "--mesh-wide --revision 1-31",
        "--mesh-wide",
    ];
    let (mut objects, mut installs) = (BTreeSet::new(), Vec::new());
    for flags in narrowest_first {
        let printed = manifest(&format!("{flags} --module-file /m.wasm --traffic all"))?;
        let metadata = &printed["metadata"];
        let revision = flags.split_once("--revision ").map(|(_, revision)| revision);
        assert_eq!(metadata["labels"]["istio.io/rev"].as_str(), revision);
        assert!(objects.insert(format!("{}/{}", metadata["namespace"], metadata["name"])));
        let config = extension_resources(&printed)[0]["typed_config"]["config"].take();
        installs.push(RootId::parse(config["root_id"].as_str().unwrap()).install);
    }
    assert!(installs.is_sorted_by(|narrower, wider| narrower < wider), "{installs:?}");
    Ok(())
}

#[test]
fn text_that_yaml_1_1_reads_as_another_type_is_quoted() -> Result<()> {
    for value in
        ["no", "on", "y", "null", "true", "1.0", "010", "1e3", "0x1f", "1_000", "2026-01-01"]
    {
        let printed =
            xdscope(&format!("manifest -n shop --module-file /m.wasm -l version={value}"))?;
        assert!(
            printed.contains(&format!("version: \"{value}\""))
                || printed.contains(&format!("version: '{value}'")),
            "{value}"
        );
    }
    Ok(())
}

#[test]
fn a_settings_file_as_people_save_it_reads_like_a_clean_one() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let clean = "poll_interval: 9s\ntraffic: off\nmax_series: 40\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = xdscope(
        "manifest -n shop --module-file /m.wasm --poll-interval 9s --traffic off --max-series 40",
    )?;
    for saved in [
        clean.into(),
        format!("\u{feff}---\r\n{}", clean.replace('\n', "\r\n")).into(),
        utf16,
        [b"# caf\xe9\n", clean.as_bytes()].concat(),
        br#"{"pollInterval": "9s", "traffic": "off", "max-series": "40"}"#.into(),
    ] {
        std::fs::write(folder.path().join("settings"), &saved)?;
        let output = command("manifest -n shop --module-file /m.wasm --config settings")
            .current_dir(folder.path())
            .output()?;
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{}", stderr(&output));
    }
    Ok(())
}
