//! Each way for the module to reach a proxy, and each kind of resource.

use anyhow::{Context as _, Result, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use xdscope_console::yaml;
use xdscope_scenarios::command::{command, refusal, succeed};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::registry::{Access, PASSWORD, Registry, USER};
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::shop::{self, API, DB, SOON, WATCHING};

fn ensure_reports(mut proxy: Proxy) -> Result<()> {
    let name = proxy.workload.name.clone();
    proxy.expect(SOON, &WATCHING).context(name.clone())?;
    API.get(&proxy, "/", 200)?;
    proxy.connect(DB)?.echo()?;
    let counted = [
        "requests_total{listener=0.0.0.0_80,route=main,virtual_service=api-routes.shop} = 1",
        "connections_total{listener=127.96.1.2_9000,outcome=routed} = 1",
        "secret_expiry_timestamp_seconds{secret=default} > 0",
    ];
    proxy.expect(SOON, &counted).context(name)?;
    proxy.ensure_unharmed()
}

/// `xdscope push`, after a `docker login` with this password.
fn push(
    mesh: &Mesh,
    registry: &Registry,
    password: Option<&str>,
    flags: &str,
) -> Result<std::process::Command> {
    let auths = password.map_or(json!({}), |password| {
        json!({&registry.address: {"auth": STANDARD.encode(format!("{USER}:{password}"))}})
    });
    std::fs::write(mesh.folder.join("config.json"), json!({"auths": auths}).to_string())?;
    let mut push = command(&format!("push oci://{}/xdscope:test {flags}", registry.address));
    push.env_clear().env("DOCKER_CONFIG", &mesh.folder);
    Ok(push)
}

#[test]
fn the_agent_pulls_what_push_publishes_and_loads_what_a_config_map_holds() -> Result<()> {
    let mesh = shop::open("delivery")?;
    let api = mesh.run(Workload::named("api").label("db", "yes"))?;
    shop::await_route(&api, API)?;
    from_an_open_registry(&mesh)?;
    from_a_registry_with_a_password(&mesh)?;
    from_a_config_map(&mesh)?;
    mesh.istiod.ensure_config_was_clean()
}

fn from_an_open_registry(mesh: &Mesh) -> Result<()> {
    let registry = Registry::start(&mesh.folder, Access::Open)?;
    let message = refusal(&mut push(mesh, &registry, None, "")?)?;
    ensure!(message.contains("--plain-http"), "{message}");
    let pinned = succeed(&mut push(mesh, &registry, None, "--plain-http")?)?;
    let tagged = format!("oci://{}/xdscope:test", registry.address);
    for (app, url) in [("by-tag", &tagged), ("by-digest", &pinned)] {
        mesh.install(&format!("-n shop -l app={app} --module-url {url}"))?;
        ensure_reports(mesh.run(Workload::named(app))?)?;
    }
    Ok(())
}

fn from_a_registry_with_a_password(mesh: &Mesh) -> Result<()> {
    let registry = Registry::start(&mesh.folder, Access::Password)?;
    for password in [None, Some("mistyped")] {
        let message = refusal(&mut push(mesh, &registry, password, "--plain-http")?)?;
        ensure!(message.contains("docker login") && !message.contains("mistyped"), "{message}");
    }
    let url = succeed(&mut push(mesh, &registry, Some(PASSWORD), "--plain-http")?)?;
    mesh.kubernetes.kubectl(&format!(
        "create secret docker-registry puller -n shop --docker-server {} \
         --docker-username {USER} --docker-password {PASSWORD}",
        registry.address
    ))?;
    let install = |app: &str, flags: &str| {
        mesh.install(&format!(
            "-n shop -l app={app} --module-url {url} --older-proxies all {flags}"
        ))
    };
    install("plugin", "--kind wasmplugin --pull-secret puller")?;
    ensure_reports(mesh.run(Workload::named("plugin").old())?)?;
    install("extension", "--kind trafficextension --pull-secret puller")?;
    ensure_reports(mesh.run(Workload::named("extension"))?)?;

    for kind in ["wasmplugin", "trafficextension"] {
        install(kind, &format!("--kind {kind}"))?;
        let locked_out = mesh.run(Workload::named(kind))?;
        let failed = "istio_agent_wasm_remote_fetch_count{result=manifest_failure} > 0";
        locked_out.expect(SOON, &[failed, "build_info is absent"])?;
        API.get(&locked_out, "/", 200)?;
        locked_out.connect(DB)?.echo()?;
    }
    Ok(())
}

fn from_a_config_map(mesh: &Mesh) -> Result<()> {
    let edge = Workload::named("edge").kind(Kind::Gateway).label("mounts", "yes");
    let mut edge = mesh.run(edge)?;
    let flags = "-n shop -l mounts=yes --configmap --module-file /var/lib/xdscope/xdscope.wasm";
    let manifest = mesh.manifest(flags)?;
    // An EnvoyFilter without its ConfigMap would have every selected proxy reject its extensions.
    std::fs::write(mesh.folder.join("kustomization.yaml"), "resources: [input.yaml]")?;
    ensure!(mesh.kubernetes.apply(&manifest).is_err(), "a plain apply took the ConfigMap");
    ensure!(mesh.kubernetes.kubectl("apply -k .").is_err(), "so did Kustomize");
    let left = mesh.kubernetes.kubectl("get --ignore-not-found -o name -f input.yaml")?;
    ensure!(left.is_empty(), "a refused apply left {left}");
    mesh.apply_on_server(&manifest)?;

    // Does what the injector and the kubelet would with the annotations in the comment.
    let comment = manifest.lines().map_while(|line| line.strip_prefix("# ")).skip(1);
    let pod = yaml::parse_all(&comment.collect::<Vec<_>>().join("\n"))?.swap_remove(0);
    let annotation = |name: &str| {
        let text = pod["annotations"][name].as_str().context("an annotation is missing")?;
        anyhow::Ok(serde_json::from_str::<Value>(text)?["xdscope"].take())
    };
    let volume = annotation("sidecar.istio.io/userVolume")?;
    let mount = annotation("sidecar.istio.io/userVolumeMount")?;
    let name = volume["configMap"]["name"].as_str().context("the volume names no ConfigMap")?;
    let folder = mount["mountPath"].as_str().context("the mount has no path")?;
    let stored = mesh.kubernetes.kubectl(&format!("get configmap {name} -n shop -o json"))?;
    let stored: Value = serde_json::from_str(&stored)?;
    let mut proxy = mesh.create(Workload::named("mounted").label("mounts", "yes"))?;
    for (file, text) in stored["binaryData"].as_object().context("the ConfigMap is empty")? {
        let bytes = STANDARD.decode(text.as_str().unwrap_or_default())?;
        proxy.write_file(&format!("{folder}/{file}"), &bytes)?;
    }
    proxy.start()?;
    ensure_reports(proxy)?;
    ensure!(!shop::is_patched(&edge)?, "it reached a gateway, which has no such mount");
    edge.ensure_unharmed()
}
