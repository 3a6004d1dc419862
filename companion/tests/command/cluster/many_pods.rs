//! Naming pods by namespace, by label, or as istioctl does.

use anyhow::Result;
use serde_json::json;

use super::documents::{PAY, dump, pod, pod_list};
use super::stand_in::Cluster;
use crate::run::{command, refusal};
use crate::sources::report::Report;

fn verdicts(report: &Report) -> Vec<String> {
    let proxies = report.json["proxies"].as_array().into_iter().flatten();
    let failed = |proxy: &serde_json::Value| if proxy["verdict"] == "fail" { " fails" } else { "" };
    proxies.map(|one| format!("{}{}", one["node"]["name"].as_str().unwrap(), failed(one))).collect()
}

#[test]
fn a_namespace_is_every_pod_whose_proxy_runs() -> Result<()> {
    let cluster = Cluster::with_sidecars(&["web-1", "native", "sick"])?;
    let misrouted = dump("sick").replace(&format!(r#""cluster":"{PAY}""#), r#""cluster":"absent""#);
    cluster.write("sick/config_dump", &misrouted)?;
    let sidecar = |name| pod(name, "shop", "istio-proxy");
    let [mut native, mut done, mut unscheduled, mut ztunnel] =
        [pod("native", "shop", "app"), sidecar("done"), sidecar("unscheduled"), sidecar("ztunnel")];
    native["spec"]["initContainers"] = json!([{"name": "istio-proxy"}]);
    native["status"] = json!({
        "phase": "Pending",
        "initContainerStatuses": [{"name": "istio-proxy", "state": {"running": {}}}],
    });
    done["status"]["phase"] = "Succeeded".into();
    unscheduled["status"]["phase"] = "Pending".into();
    ztunnel["metadata"]["labels"] = json!({"app": "ztunnel"});
    let bare = pod("bare", "shop", "app");
    let pods = [sidecar("web-1"), native, done, unscheduled, ztunnel, bare, sidecar("sick")];
    cluster.write("pods", &pod_list(&pods))?;

    let report = cluster.diagnose("-n shop --no-istiod")?;
    assert_eq!(verdicts(&report), ["web-1", "native", "sick fails"]);
    assert_eq!(report.status, 1);
    let note = "xdscope: passed over unscheduled: the proxy has not started; `kubectl describe pod` \
                says why\n";
    assert_eq!(report.stderr, note, "no progress bar is drawn into a pipe");
    Ok(())
}

#[test]
fn no_more_pods_are_read_at_a_time_than_allowed_and_one_that_fails_spoils_no_other() -> Result<()> {
    let names = ["web-1", "web-2", "web-3", "web-4", "web-5", "web-6"];
    let cluster = Cluster::with_sidecars(&names[1..])?;
    cluster.write("pods", &pod_list(&names.map(|name| pod(name, "shop", "istio-proxy"))))?;
    let report = cluster.diagnose("-l app=web -l tier!=db --parallel 3 --no-istiod")?;
    assert_eq!(verdicts(&report), names[1..]);
    assert!(report.status == 2 && report.stderr.contains("pod/web-1"), "{}", report.stderr);

    let calls = cluster.calls();
    assert_eq!(calls[0], "get pods -o json --selector=app=web,tier!=db");
    let spans = names.map(|name| {
        let is_its = |call: &String| call.contains(name);
        calls.iter().position(is_its).unwrap()..=calls.iter().rposition(is_its).unwrap()
    });
    let open = (0..calls.len()).map(|at| spans.iter().filter(|span| span.contains(&at)).count());
    assert!(matches!(open.max(), Some(2 | 3)), "{calls:#?}");
    Ok(())
}

#[test]
fn every_namespace_is_listed_once_and_each_pod_is_read_in_its_own() -> Result<()> {
    let cluster = Cluster::with_sidecars(&["web-1", "pay-1"])?;
    let pods = [("web-1", "shop"), ("pay-1", "bank"), ("gone", "bank")];
    cluster.write("pods", &pod_list(&pods.map(|(name, home)| pod(name, home, "istio-proxy"))))?;
    let report = cluster.diagnose("-A --no-istiod")?;
    assert_eq!(verdicts(&report), ["web-1", "pay-1"]);
    assert_eq!(report.json["proxies"][1]["source"], "pay-1.bank");
    assert!(report.stderr.contains("in namespace bank: cannot read"), "{}", report.stderr);
    let calls = cluster.calls();
    assert_eq!(calls[0], "get pods -o json --all-namespaces");
    assert!(calls.iter().any(|call| call.starts_with("exec pod/pay-1 -c istio-proxy -n bank")));
    assert!(refusal(&mut command("diagnose -A -n shop"))?.contains("cannot be used with"));
    Ok(())
}

#[test]
fn a_selection_with_no_proxy_is_an_error() -> Result<()> {
    let cluster = Cluster::with_sidecars(&[])?;
    let expect = |arguments, words: &str| {
        let report = cluster.diagnose(arguments)?;
        assert!(report.status == 2 && report.stderr.contains(words), "{report:?}");
        anyhow::Ok(())
    };
    expect("--namespace=-A", "not a Kubernetes name")?;
    expect("-n shop", "cannot list the pods: kubectl failed: Error from server (Forbidden)")?;
    cluster.write("pods", &pod_list(&[]))?;
    expect("-n shop", "no pod fits")?;
    cluster.write("pods", &pod_list(&[pod("bare", "shop", "app")]))?;
    expect("-n shop", "runs Envoy in a container istio-proxy")?;
    assert!(refusal(&mut command("diagnose"))?.contains("SOURCE"));
    assert!(
        refusal(&mut command("diagnose pod/web-1 -l app=web"))?.contains("cannot be used with")
    );
    Ok(())
}

#[test]
fn a_name_and_a_namespace_name_a_pod_and_a_mistyped_file_does_not() -> Result<()> {
    let cluster = Cluster::with_sidecars(&["web-1"])?;
    let report = cluster.diagnose("dump.json 10.0.0.7 --no-istiod")?;
    assert!(report.stderr.contains("cannot read dump.json") && cluster.calls().is_empty());
    assert_eq!(verdicts(&cluster.diagnose("web-1.shop -n other --no-istiod")?), ["web-1"]);
    assert!(cluster.calls()[0].starts_with("exec pod/web-1 -c istio-proxy -n shop --"));
    let report = cluster.diagnose("web-9.shop")?;
    assert!(report.stderr.contains("there is no file web-9.shop, so it was taken for POD"));
    Ok(())
}
