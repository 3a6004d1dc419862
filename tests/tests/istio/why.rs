//! `xdscope why` after real edits, each with a harmless edit of another object beside it.

use anyhow::{Result, ensure};
use serde_json::json;
use xdscope_inspect::formats::json::tree::items;
use xdscope_sandbox::certificates::{Authority, DAY};
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::load::Target;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::alerts;
use crate::objects::{https_gateway, resource, security_resource, tls_secret};
use crate::report::expect_once;
use crate::shop::{self, API, API_AT_GATEWAY, SOON, WATCHING};

struct Mistake {
    /// kubectl's arguments.
    made_by: &'static str,
    status: u16,
    /// The first change, as `ACTION KIND NAME`.
    change: &'static str,
    /// The kind of link that it breaks, if the config shows one.
    link: &'static str,
}

const MISTAKES: [Mistake; 5] = [
    Mistake {
        made_by: r#"patch authorizationpolicy api-callers --type json -p [{"op":"replace","path":"/spec/rules/0/from/0/source/namespaces/0","value":"shpo"}]"#,
        status: 403,
        change: "edited AuthorizationPolicy api-callers",
        link: "authorization",
    },
    Mistake {
        made_by: r#"patch destinationrule api-versions --type json -p [{"op":"remove","path":"/spec/subsets"}]"#,
        status: 503,
        change: "edited DestinationRule api-versions",
        link: "cluster",
    },
    Mistake {
        made_by: "delete authorizationpolicy api-callers",
        status: 403,
        change: "deleted AuthorizationPolicy api-callers",
        link: "authorization",
    },
    Mistake {
        made_by: r#"patch destinationrule api-versions --type merge -p {"spec":{"trafficPolicy":{"tls":{"mode":"DISABLE"}}}}"#,
        status: 503,
        change: "edited DestinationRule api-versions",
        link: "filter_chain",
    },
    Mistake {
        made_by: r#"patch serviceentry api --type merge -p {"spec":{"workloadSelector":{"labels":{"app":"apj"}}}}"#,
        status: 503,
        change: "edited ServiceEntry api",
        link: "endpoint",
    },
];

/// Applying this mends every mistake.
fn sound_config() -> String {
    let callers = json!([{"from": [{"source": {"namespaces": ["shop"]}}]}]);
    let allow = json!({"selector": {"matchLabels": {"app": "api"}}, "rules": callers});
    let policies = [("api-callers", allow), ("nothing-else", json!({}))];
    let policies =
        policies.map(|(name, spec)| security_resource("AuthorizationPolicy", name, spec));
    format!("{}---\n{}", include_str!("shop.yaml"), policies.join("\n---\n"))
}

fn ask(mesh: &Mesh, arguments: &str, proxies: &[&Proxy]) -> Result<serde_json::Value> {
    let output = mesh.xdscope(&format!("why -o json -n shop {arguments}"), proxies)?.output()?;
    ensure!(!output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

#[test]
fn each_outage_is_traced_to_its_edit_and_not_to_the_one_beside_it() -> Result<()> {
    let mesh = shop::open("why")?;
    mesh.apply(&sound_config())?;
    mesh.install("-n shop")?;
    let (api, web) = (mesh.run(Workload::named("api"))?, mesh.run(Workload::named("web"))?);
    let proxies = [&api, &web];
    proxies.iter().try_for_each(|proxy| proxy.expect(SOON, &WATCHING).map(drop))?;
    shop::await_route(&web, API)?;
    let alerts = alerts::watch(&proxies)?;
    let with_prometheus = format!("{} --prometheus http://{}", API.host, alerts.prometheus.address);

    // The server is not named, so `trace` must find its pod.
    let trace = || -> Result<serde_json::Value> {
        let arguments = format!("trace web.shop http://{}/ -o json", API.host);
        Ok(serde_json::from_slice(&mesh.xdscope(&arguments, &proxies)?.output()?.stdout)?)
    };

    let check = || -> Result<()> {
        let healthy = ask(&mesh, "deploy/web", &proxies)?;
        ensure!(healthy["verdict"] == "fine", "{healthy:#}");
        ensure!(trace()?["conclusion"] == "The chain is whole.", "{:#}", trace()?);
        for (round, mistake) in MISTAKES.iter().enumerate() {
            mesh.kubernetes.kubectl(&format!("{} -n shop", mistake.made_by))?;
            let timeout = json!([{"op": "add", "path": "/spec/http/0/timeout", "value": format!("2{round}s")}]);
            mesh.kubernetes.kubectl(&format!(
                "patch virtualservice api-routes -n shop --type json -p {timeout}"
            ))?;
            wait::until(SOON, || API.get(&web, "/", mistake.status))?;
            for arguments in [&with_prometheus, "svc/api --from web.shop"] {
                // The filter's log line and the next scrape are a second or two away.
                let report = wait::until(20, || {
                    let report = ask(&mesh, arguments, &proxies)?;
                    ensure!(report["cause"]["link"]["kind"] == mistake.link, "{report:#}");
                    Ok(report)
                })?;
                let first =
                    ["action", "kind", "name"].map(|key| report["changes"][0][key].as_str());
                ensure!(
                    first.map(Option::unwrap_or_default).join(" ") == mistake.change,
                    "{report:#}"
                );
            }
            let chain = trace()?;
            let broken = items(&chain["chain"]).find(|link| link["verdict"] == "fail");
            ensure!(broken.is_some_and(|link| link["kind"] == mistake.link), "{chain:#}");
            if round == 0 {
                let text = mesh.xdscope(&format!("why {with_prometheus}"), &proxies)?.output()?;
                eprintln!("{}", String::from_utf8_lossy(&text.stdout));
            }
            mesh.kubernetes.kubectl("delete destinationrule api-versions -n shop")?;
            mesh.apply(&sound_config())?;
            shop::await_route(&web, API)?;
        }
        Ok(())
    };
    API.keep_calling(&web, check)
}

#[test]
fn a_service_that_a_gateway_no_longer_reaches_is_failing_though_nothing_counts_against_it()
-> Result<()> {
    const STORE: Target = Target { host: "store.example.com", ..API_AT_GATEWAY };
    let mesh = shop::open("why-stalled")?;
    let certificate = Authority::expiring_in(400 * DAY)?.workload_secret(-DAY, 30 * DAY)?;
    let bind_to = |gateways: &[&str]| {
        let rules = json!([{"route": [{"destination": {"host": API.host}}]}]);
        let spec = json!({"hosts": [STORE.host], "gateways": gateways, "http": rules});
        mesh.apply(&resource("VirtualService", "store", spec))
    };
    mesh.kubernetes.apply(&tls_secret("site", &certificate))?;
    mesh.apply(&https_gateway("site"))?;
    bind_to(&["edge", "tls"])?;
    mesh.install("-n shop")?;
    let api = mesh.run(Workload::named("api"))?;
    let edge = mesh.run(Workload::named("edge").kind(Kind::Gateway))?;
    edge.expect(SOON, &WATCHING)?;
    shop::await_route(&edge, STORE)?;
    let run = |arguments: &str| mesh.xdscope(&format!("{arguments} -n shop"), &[&api, &edge]);
    let (why, wait) = ("why svc/api --from edge.shop", "wait gateways.networking.istio.io/tls");
    STORE.keep_calling(&edge, || {
        expect_once(run(why)?, 0, &["No traffic of api.shop is failing"])
    })?;
    expect_once(run(wait)?, 0, &["current on 2 of 2"])?;

    mesh.apply(&https_gateway("stie"))?;
    edge.expect(SOON, &["warming_seconds{type=secret} > 20"])?;
    expect_once(run(&format!("{wait} --timeout 0s"))?, 1, &["kubernetes://stie has not come"])?;
    expect_once(run(why)?, 1, &["credentialName: site → stie", "take it back"])?;

    mesh.apply(&https_gateway("site"))?;
    bind_to(&["tls"])?;
    wait::until(SOON, || STORE.get(&edge, "/", 404))?;
    STORE.keep_calling(&edge, || {
        // The filter's log line is a second or two away, and until then nothing is called fine.
        wait::until(20, || {
            let output = run(why)?.output()?;
            let text = String::from_utf8(output.stdout)?;
            assert!(!output.status.success(), "{text}");
            ensure!(text.contains("changed  VirtualService store.shop"), "{text}");
            Ok(())
        })
    })
}
