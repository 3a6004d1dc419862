//! `wait` passes only on evidence, for every sort of edit.

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::queue::{self, HeldQueue};
use xdscope_scenarios::mesh::workload::{Kind, Workload};
use xdscope_scenarios::mesh::{Mesh, downloads, istio_file};

use crate::objects::{local_rate_limit, resource, security_resource};
use crate::report::expect_once;
use crate::shop::{self, API, BILLING};

fn route_to(host: &str, subset: Option<&str>) -> Value {
    json!({"route": [{"destination": {"host": host, "subset": subset}}]})
}

fn billing_route(attempts: u32) -> String {
    let mut route = route_to(BILLING.host, None);
    route["retries"] = json!({"attempts": attempts});
    resource("VirtualService", "billing", json!({"hosts": [BILLING.host], "http": [route]}))
}

fn delegate(timeout: &str) -> String {
    let mut route = route_to("legacy.invalid", None);
    route["timeout"] = timeout.into();
    resource("VirtualService", "delegate", json!({"http": [route]}))
}

fn legacy_service(endpoint: &str) -> String {
    let spec = json!({
        "hosts": ["legacy.invalid"],
        "addresses": ["127.96.2.1"],
        "ports": [{"name": "http", "number": 80, "protocol": "HTTP"}],
        "resolution": "STATIC",
        "endpoints": [{"address": endpoint}],
    });
    resource("ServiceEntry", "legacy", spec)
}

/// It comes after `api-versions`, whose name the cluster keeps.
fn second_rule(labels: Value) -> String {
    let spec = json!({"host": API.host, "subsets": [{"name": "v2", "labels": labels}]});
    resource("DestinationRule", "more-versions", spec)
}

fn in_group(object: String, group: &str) -> String {
    object.replace("networking.istio.io/v1alpha3", group)
}

fn plugin(url: &str) -> String {
    let spec = json!({"selector": {"matchLabels": {"app": "api"}}, "url": url});
    in_group(resource("WasmPlugin", "stamp", spec), "extensions.istio.io/v1alpha1")
}

/// Each edit, with the words that tell what a proxy lacks while the push of it is held up.
fn edits(mesh: &Mesh) -> Result<Vec<(String, &'static str)>> {
    let server =
        json!({"hosts": ["*"], "port": {"name": "http", "number": 8082, "protocol": "HTTP"}});
    let gateway = json!({"selector": {"app": "edge"}, "servers": [server]});
    let to_api = json!({"destination": {"host": API.host, "port": {"number": 80}}});
    let tcp = json!({"hosts": ["db.shop.svc.cluster.local"], "tcp": [{"route": [to_api]}]});
    let ports =
        json!([{"name": "http", "port": 80, "targetPort": 8080}, {"name": "http-2", "port": 81}]);
    let service =
        json!({"clusterIP": "127.96.1.3", "ports": ports, "selector": {"app": "billing"}});
    let parent = json!({"group": "", "kind": "Service", "name": "billing", "port": 81});
    let http_route = json!({"parentRefs": [parent], "rules": [{"backendRefs": [{"name": "billing", "port": 80}]}]});
    let own_namespace =
        json!({"egress": [{"hosts": ["./*"]}], "outboundTrafficPolicy": {"mode": "REGISTRY_ONLY"}});
    Ok(vec![
        (billing_route(1), "route table 80"),
        (delegate("2s"), "route table 80"),
        (resource("VirtualService", "db", tcp), "listener 127.96.1.2_9000"),
        (second_rule(json!({"app": "api"})), "endpoint list outbound|80|v2|"),
        (legacy_service("127.10.0.201"), "endpoint list outbound|80||legacy"),
        (security_resource("AuthorizationPolicy", "all", json!({"rules": [{}]})), "listener"),
        (resource("Gateway", "second", gateway), "listener 0.0.0.0_8082"),
        (local_rate_limit(4), "listener virtualInbound"),
        (in_group(resource("Service", "billing", service), "v1"), "listener 0.0.0.0_81"),
        (
            in_group(resource("HTTPRoute", "to-80", http_route), "gateway.networking.k8s.io/v1"),
            "route table 81",
        ),
        (plugin(&mesh.downloads.url(downloads::EMPTY_MODULE)), "no push of extensions"),
        (mesh.manifest("-n shop --poll-interval 2s")?, "extension"),
        (resource("Sidecar", "default", own_namespace), "listener"),
    ])
}

#[test]
fn an_edit_of_any_kind_does_not_pass_while_its_push_is_queued_and_passes_after() -> Result<()> {
    let mesh = Mesh::start_with("arrival", |kubernetes, istiod| {
        kubernetes
            .define_kinds(&istio_file("tests/integration/pilot/testdata/gateway-api-crd.yaml")?)?;
        queue::make_holdable(kubernetes, istiod)
    })?;
    let root = json!({"hosts": ["legacy.invalid"], "http": [{"delegate": {"name": "delegate"}}]});
    let before = [
        include_str!("shop.yaml").to_owned(),
        legacy_service("127.10.0.200"),
        delegate("1s"),
        resource("VirtualService", "root", root),
        second_rule(json!({"app": "none"})),
        plugin(&mesh.downloads.url(downloads::OTHER_TEAMS_MODULE)),
        mesh.manifest("-n shop")?,
    ];
    mesh.apply(&before.join("\n---\n"))?;
    let api = mesh.run(Workload::named("api"))?;
    let edge = mesh.run(Workload::named("edge").kind(Kind::Gateway))?;
    let wait = |flags: &str| mesh.xdscope(&format!("wait -f ../edit.yaml {flags}"), &[&api, &edge]);
    for (edit, lacking) in edits(&mesh)? {
        let held = HeldQueue::of(&mesh)?;
        mesh.apply(&edit)?;
        std::fs::write(mesh.folder.join("edit.yaml"), &edit)?;
        let opening = || edit.chars().take(200).collect::<String>();
        expect_once(wait("--timeout 0s --allow-unknown")?, 1, &[lacking]).with_context(opening)?;
        drop(held);
        expect_once(wait("--timeout 60s")?, 0, &["current on 2 of 2 proxies"])
            .with_context(opening)?;
    }
    Ok(())
}

#[test]
fn replicas_cost_istiod_one_connection_and_a_dead_end_or_a_silent_istiod_does_not_pass()
-> Result<()> {
    let mut mesh = shop::open("gate-of-deploys")?;
    let replica = |name| mesh.run(Workload::named(name).label("app", "api"));
    let proxies = [&replica("api-1")?, &replica("api-2")?, &replica("api-3")?];
    let wait =
        |mesh: &Mesh, arguments: &str| mesh.xdscope(&format!("wait {arguments} -n shop"), &proxies);
    // This route has long led nowhere, and is nobody else's fault.
    let lost = json!({"hosts": ["legacy.invalid"], "http": [route_to("gone.invalid", None)]});
    mesh.apply(&legacy_service("127.10.0.200"))?;
    mesh.apply(&resource("VirtualService", "old", lost))?;
    mesh.apply(&billing_route(1))?;
    shop::await_config(proxies[2], "billing", true)?;
    let connections =
        || anyhow::Ok(mesh.istiod.log().matches("new connection for node:api").count());
    let before = connections()?;
    expect_once(wait(&mesh, "vs/billing")?, 0, &["current on 3 of 3"])?;
    ensure!(connections()? == before + 1, "istiod was asked {} times", connections()? - before);

    let to_subset = |subset| {
        let spec = json!({"hosts": [API.host], "http": [route_to(API.host, Some(subset))]});
        resource("VirtualService", "api-routes", spec)
    };
    mesh.apply(&to_subset("v2"))?;
    expect_once(wait(&mesh, "vs/api-routes --timeout 0s")?, 1, &["leads nowhere", "subset v2"])?;
    expect_once(wait(&mesh, "vs/billing")?, 0, &["current on 3 of 3"])?;
    mesh.apply(&second_rule(json!({"app": "none"})))?;
    expect_once(
        wait(&mesh, "dr/more-versions --timeout 0s")?,
        1,
        &["leads nowhere", "selects none"],
    )?;
    mesh.apply(&second_rule(json!({"app": "api"})))?;
    expect_once(wait(&mesh, "dr/more-versions")?, 0, &["current on 3 of 3"])?;

    let front = |hosts: &str| {
        let port = json!({"name": "http", "number": 81, "protocol": "HTTP"});
        let servers = json!([{"hosts": [hosts], "port": port}]);
        resource("Gateway", "front", json!({"selector": {"app": "api"}, "servers": servers}))
    };
    mesh.apply(&front("*.example.com"))?;
    let rules = [route_to(BILLING.host, None)];
    let bound = json!({"hosts": ["a.example.com"], "gateways": ["front"], "http": rules});
    mesh.apply(&resource("VirtualService", "bound", bound))?;
    let select = |app: &str| {
        let patch = json!({"spec": {"selector": {"app": app}}});
        mesh.kubernetes.kubectl(&format!("patch service billing -n shop -p {patch}"))
    };
    select("api")?;
    // The second pair of edits finds the route and the pods already gone.
    for (hosts, app, status) in
        [("*.exmaple.com", "apj", 1), ("*.example.org", "other", 0), ("*.example.com", "api", 0)]
    {
        select(app)?;
        mesh.apply(&front(hosts))?;
        for (object, complaint) in [
            ("service/billing", "selects no pod"),
            ("gateways.networking.istio.io/front", "no server left for VirtualService bound.shop"),
        ] {
            let (timeout, words) =
                if status == 1 { ("0s", complaint) } else { ("60s", "current on") };
            expect_once(wait(&mesh, &format!("{object} --timeout {timeout}"))?, status, &[words])?;
        }
    }
    mesh.apply(&front("*.example.com").replace(r#""api""#, r#""apj""#))?;
    let lost = ["no server left for VirtualService bound.shop"];
    expect_once(wait(&mesh, "gateways.networking.istio.io/front --timeout 0s")?, 1, &lost)?;
    mesh.apply(&front("*.example.com"))?;
    for (app, status, words) in
        [("apj", 1, "which has no healthy endpoint"), ("api", 0, "current on 3")]
    {
        let patch = json!({"spec": {"workloadSelector": {"labels": {"app": app}}}});
        mesh.kubernetes
            .kubectl(&format!("patch serviceentry api -n shop --type merge -p {patch}"))?;
        expect_once(wait(&mesh, "se/api --timeout 0s")?, status, &[words])?;
    }
    let without_right = |arguments: &str, paths: &str| {
        let mut command = wait(&mesh, &format!("{arguments} --timeout 0s"))?;
        command.env("FORBIDDEN_PATHS", paths);
        anyhow::Ok(command)
    };
    for (object, kind) in [
        ("service/billing", "pods"),
        ("gateways.networking.istio.io/front", "virtualservices"),
        ("vs/bound", "gateways"),
    ] {
        let words = ["Could not check whether", &format!("cannot list {kind} in")];
        expect_once(without_right(object, kind)?, 1, &words)?;
    }
    expect_once(without_right("service/billing --allow-unknown", "pods")?, 0, &["Could not"])?;
    expect_once(without_right("service/billing", "workloadentries")?, 0, &["current on 3 of 3"])?;
    for (gateways, host, status, words) in [
        (json!(["fornt"]), "a.example.com", 1, "Gateway fornt.shop, which does not exist"),
        (json!(["front"]), "a.example.org", 1, "has no server for"),
        (json!(["mesh", "fornt"]), "a.example.com", 1, "Gateway fornt.shop, which does not exist"),
        (json!(["mesh", "shop/front"]), "a.example.com", 1, "no gateway has any of its routes"),
        (json!(["mesh"]), "a.example.com", 0, "current on 3 of 3"),
    ] {
        let spec =
            json!({"hosts": [host], "gateways": gateways, "http": [route_to(BILLING.host, None)]});
        mesh.apply(&resource("VirtualService", "bound", spec))?;
        expect_once(wait(&mesh, "vs/bound --timeout 0s")?, status, &[words])?;
    }

    // The Service `billing` has no pod again.
    select("none")?;
    let idle = "sends traffic to billing.shop, which has no healthy endpoint";
    let spec = json!({"hosts": ["b.example.com"], "http": [route_to(BILLING.host, None)]});
    mesh.apply(&resource("VirtualService", "new", spec))?;
    expect_once(wait(&mesh, "vs/new --timeout 0s")?, 1, &[idle])?;
    let unseen = ["Could not check whether", "leaves billing.shop with no", "you lack the right"];
    expect_once(without_right("vs/new", "virtualservices")?, 1, &unseen)?;
    expect_once(without_right("vs/new --allow-unknown", "virtualservices")?, 0, &unseen)?;
    for (share, status, words) in [(0, 0, "current on 3 of 3"), (30, 1, idle), (40, 0, "current")] {
        let to = |host, weight| json!({"destination": {"host": host}, "weight": weight});
        let rules = json!([{"route": [to(API.host, 100 - share), to(BILLING.host, share)]}]);
        let spec = json!({"hosts": ["a.example.com"], "http": rules});
        mesh.apply(&resource("VirtualService", "bound", spec))?;
        // This makes a version with the same spec, as a controller's write of the status does.
        mesh.kubernetes.kubectl(&format!("annotate vs bound -n shop seen-{share}=yes"))?;
        expect_once(wait(&mesh, "vs/bound --timeout 0s")?, status, &[words])?;
        if share == 0 {
            expect_once(without_right("vs/bound", "virtualservices")?, 0, &["current on 3 of 3"])?;
        }
    }

    let under = |prefix: &str, timeout: &str| {
        let mut rule = route_to(BILLING.host, None);
        (rule["match"], rule["timeout"]) = (json!([{"uri": {"prefix": prefix}}]), timeout.into());
        rule
    };
    for (rules, status, words) in [
        ([under("/a", "1s"), under("/a/b", "2s")], 1, "is never reached: route #1"),
        ([under("/", "1s"), under("/a", "2s")], 1, "no proxy has a route for its rule #2"),
        ([under("/a", "1s"), under("/a/b", "1s")], 0, "current on 3 of 3"),
        ([under("/a/b", "2s"), under("/a", "1s")], 0, "current on 3 of 3"),
    ] {
        let spec = json!({"hosts": ["a.example.com"], "http": rules});
        mesh.apply(&resource("VirtualService", "bound", spec))?;
        expect_once(wait(&mesh, "vs/bound --timeout 0s")?, status, &[words])?;
    }

    let delegate = json!({"http": [route_to(BILLING.host, None)]});
    mesh.apply(&resource("VirtualService", "bound", delegate))?;
    expect_once(wait(&mesh, "vs/bound --timeout 0s")?, 1, &["no VirtualService delegates to it"])?;
    for (name, status, words) in
        [("buond", 1, "buond.shop does not exist"), ("bound", 0, "current on 3")]
    {
        let rules = json!([{"delegate": {"name": name}}, route_to(API.host, None)]);
        mesh.apply(&resource(
            "VirtualService",
            "new",
            json!({"hosts": ["b.example.com"], "http": rules}),
        ))?;
        expect_once(wait(&mesh, "vs/new --timeout 0s")?, status, &[words])?;
    }

    mesh.kubernetes.kubectl("annotate virtualservice billing -n shop note=no-push")?;
    expect_once(wait(&mesh, "vs/billing")?, 0, &["current on 3 of 3"])?;
    let mut without_rights = wait(&mesh, "vs/billing --timeout 0s --allow-unknown")?;
    without_rights.env("NO_PORT_FORWARD", "1");
    expect_once(without_rights, 1, &["cannot vouch for", "cannot forward port 15010"])?;

    mesh.istiod.freeze();
    expect_once(
        wait(&mesh, "vs/billing --timeout 1s")?,
        1,
        &["unknown on 3", "Could not ask istiod"],
    )?;
    mesh.istiod.kill();
    let removal = r#"[{"op":"remove","path":"/spec/http/0/retries"}]"#;
    mesh.kubernetes
        .kubectl(&format!("patch virtualservice billing -n shop --type json -p {removal}"))?;
    expect_once(
        wait(&mesh, "vs/billing --timeout 3s")?,
        1,
        &["unknown on 3", "Could not ask istiod"],
    )?;
    mesh.istiod.start_again()?;
    expect_once(wait(&mesh, "vs/billing")?, 0, &["current on 3 of 3"])?;
    proxies.iter().try_for_each(|proxy| ensure_attempts(proxy, None))
}

#[test]
fn an_edit_that_istiod_holds_back_for_longer_than_usual_is_waited_for() -> Result<()> {
    let mesh = Mesh::start_with("debounce", |kubernetes, istiod| {
        istiod.env("PILOT_DEBOUNCE_AFTER", "25s").env("PILOT_DEBOUNCE_MAX", "25s");
        kubernetes.apply(include_str!("shop.yaml"))
    })?;
    let web = mesh.run(Workload::named("web"))?;
    let wait = |flags: &str| mesh.xdscope(&format!("wait vs/billing -n shop {flags}"), &[&web]);
    for attempts in [7, 8] {
        mesh.kubernetes.apply(&billing_route(attempts))?;
        expect_once(wait("")?, 0, &["holding the edit back", "current on 1 of 1"])?;
        ensure_attempts(&web, Some(attempts))?;
    }
    Ok(())
}

fn ensure_attempts(proxy: &Proxy, attempts: Option<u32>) -> Result<()> {
    let tables = proxy.admin("/config_dump?resource=dynamic_route_configs")?;
    let has = |attempts: u32| tables.contains(&format!(r#""num_retries": {attempts},"#));
    ensure!(attempts.map_or(!has(1), has), "{} passed without the edit", proxy.workload.name);
    Ok(())
}
