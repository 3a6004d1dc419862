//! Which failure `why` starts from, with a stand-in for Prometheus too.

use std::time::SystemTime;

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::upstream;

use super::why_outage::{ONSET, Shop, denial_of};

const CART_HOST: &str = "cart.shop.svc.cluster.local";

/// A Prometheus whose rules have seen each of these workloads' calls to a service begin to fail,
/// with this result. Returns its URL.
fn prometheus(outages: Vec<[&'static str; 3]>) -> Result<String> {
    let now = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let address = upstream::serve(move |connection| {
        let head = String::from_utf8(connection.read_head()?)?;
        let series = |value: u64| {
            let sample = |[workload, service, result]: &[&str; 3]| {
                let labels = json!({"namespace": "shop", "workload": workload, "service": service, "result": result});
                json!({"metric": labels, "value": [now, value.to_string()]})
            };
            outages.iter().map(sample).collect()
        };
        let result: Value = match () {
            () if head.contains("vector") => {
                json!([{"metric": {}, "value": [now, now.to_string()]}])
            }
            () if head.contains("since") => series(now - ONSET),
            () if head.contains("result%21") && !head.contains("unless") => series(2),
            () => json!([]),
        };
        let body = json!({"data": {"result": result}}).to_string();
        let head =
            format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", body.len());
        connection.send(format!("{head}\r\n\r\n{body}").as_bytes())
    })?;
    Ok(format!("http://{address}"))
}

#[test]
fn a_callers_outage_comes_before_what_its_server_denies_to_others() -> Result<()> {
    let shop = Shop::open()?;
    shop.log("cart-1", ONSET, &denial_of("10.0.0.7", Some("stranger")))?;
    let failures = |count: u32| {
        let labels = "direction=inbound,reason=denied_rbac";
        format!("server.live: 1\nwasmcustom.tag.{labels};.xdscope_failures_total: {count}\n")
    };
    let at_server = ["cart", "inbound:cart.shop", "denied_rbac"];
    for (outages, reason) in [
        (vec![at_server, ["web", CART_HOST, "no_cluster"]], "no_cluster"),
        (vec![at_server], "denied_rbac"),
    ] {
        shop.cluster.write("cart-1/stats", &failures(9))?;
        shop.cluster.write("cart-1/stats.later", &failures(19))?;
        let report = shop.why(&format!("svc/cart --prometheus {}", prometheus(outages)?))?;
        assert_eq!(report.json["cause"]["reason"], reason, "{:#}", report.json);
    }
    Ok(())
}
