//! Which failure `why` starts from, with a stand-in for Prometheus too.

use std::time::SystemTime;

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::upstream;

use super::why_outage::{DAY, JUST_BEFORE, ONSET, Shop, changes, denial_of, narrow_match, pod};

const CART_HOST: &str = "cart.shop.svc.cluster.local";

/// A Prometheus that knows these calls, each as a workload, a service and a result. A failure began
/// at the onset, and successes ended then. Returns its URL.
fn prometheus(calls: Vec<[&'static str; 3]>) -> Result<String> {
    let now = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let address = upstream::serve(move |connection| {
        let head = String::from_utf8(connection.read_head()?)?;
        let series = |is_ok: bool, value: u64| {
            let sample = |[workload, service, result]: &[&str; 3]| {
                let labels = json!({
                    "namespace": "shop", "workload": workload, "service": service, "result": result,
                    "name": service, "outcome": result,
                });
                json!({"metric": labels, "value": [now, value.to_string()]})
            };
            calls.iter().filter(|[.., result]| (*result == "ok") == is_ok).map(sample).collect()
        };
        let asks = |word| head.contains(word);
        let result: Value = match () {
            () if asks("vector") => json!([{"metric": {}, "value": [now, now.to_string()]}]),
            () if asks("share") => series(true, 1),
            () if asks("timestamp") => series(true, now - ONSET),
            () if asks("since") => series(false, now - ONSET),
            () if asks("result%21") && !asks("unless") => series(false, 2),
            () => json!([]),
        };
        let body = json!({"data": {"result": result}}).to_string();
        let head =
            format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", body.len());
        connection.send(format!("{head}\r\n\r\n{body}").as_bytes())
    })?;
    Ok(format!("http://{address}"))
}

/// `cart-1`'s count of denials rises between the next two readings.
fn keep_denying(shop: &Shop) -> Result<()> {
    let series = "wasmcustom.tag.direction=inbound,reason=denied_rbac;.xdscope_failures_total";
    shop.cluster.write("cart-1/stats", &format!("server.live: 1\n{series}: 9\n"))?;
    shop.cluster.write("cart-1/stats.later", &format!("server.live: 1\n{series}: 19\n"))
}

#[test]
fn a_callers_outage_comes_before_what_its_server_denies_to_others() -> Result<()> {
    let shop = Shop::open()?;
    shop.log("cart-1", ONSET, &denial_of("10.0.0.7", Some("stranger")))?;
    let at_server = ["cart", "inbound:cart.shop", "denied_rbac"];
    for (outages, reason) in [
        (vec![at_server, ["web", CART_HOST, "no_cluster"]], "no_cluster"),
        (vec![at_server], "denied_rbac"),
    ] {
        keep_denying(&shop)?;
        let report = shop.why(&format!("svc/cart --prometheus {}", prometheus(outages)?))?;
        assert_eq!(report.json["cause"]["reason"], reason, "{:#}", report.json);
    }
    Ok(())
}

#[test]
fn errors_that_are_only_counted_are_sought_where_the_services_route_leads() -> Result<()> {
    let host = "basket.shop.svc.cluster.local";
    for (backend, reason) in [("cart", "denied_rbac"), ("basket", "error_answer")] {
        let mut shop = Shop::open()?;
        shop.api.create("pods", "basket-1.shop", DAY, pod("basket", "10.0.0.3"));
        shop.run_proxy("basket-1")?;
        let service = json!({"selector": {"app": "basket"}, "ports": [{"port": 80}]});
        shop.api.create("services", "basket.shop", DAY, json!({"spec": service}));
        let spec = json!({
            "parentRefs": [{"kind": "Service", "name": "basket"}],
            "rules": [{"backendRefs": [{"name": backend}]}],
        });
        shop.api.create("httproutes", "basket.shop", DAY, json!({"spec": spec}));
        shop.admit_only("nobody")?;
        shop.log("cart-1", ONSET, &denial_of("10.0.0.1", Some("web")))?;
        keep_denying(&shop)?;
        let url = prometheus(vec![["web", host, "error_answer"]])?;
        let report = shop.why(&format!("deploy/web --prometheus {url}"))?;
        assert_eq!(report.json["cause"]["reason"], reason, "{:#}", report.json);
    }
    Ok(())
}

#[test]
fn a_workloads_report_says_which_of_its_outages_it_leaves_unexplained() -> Result<()> {
    let shop = Shop::open()?;
    shop.lose_subset()?;
    let (cart, search) =
        (["web", CART_HOST, "no_cluster"], ["web", "search.shop.svc.cluster.local", "timeout"]);
    let rest = "This explains those to cart.shop; xdscope why also takes search.shop.";
    for (outages, is_said) in [(vec![cart, search], true), (vec![cart], false)] {
        let report = shop.why(&format!("deploy/web --prometheus {}", prometheus(outages)?))?;
        let summary = report.json["summary"].to_string();
        assert_eq!([summary.contains(rest), summary.contains("also")], [is_said; 2], "{summary}");
    }
    Ok(())
}

#[test]
fn calls_that_stop_with_no_failure_are_failing_only_if_an_edit_explains_it() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.serve_as_gateway()?;
    let arguments =
        format!("svc/cart --prometheus {}", prometheus(vec![["web", CART_HOST, "ok"]])?);
    let ask =
        |shop: &Shop, successes| shop.call_cart(successes, 0).and_then(|()| shop.why(&arguments));
    shop.api.edit("httproutes", "search.shop", JUST_BEFORE, narrow_match);
    let lull = ask(&shop, 0)?;
    assert!(
        lull.status == 2 && lull.json["summary"].to_string().contains("stopped at"),
        "{}",
        lull.json
    );

    shop.api.edit("httproutes", "cart.shop", JUST_BEFORE, |route| {
        route["spec"]["hostnames"][0] = "crat.example.com".into()
    });
    let report = ask(&shop, 0)?;
    assert_eq!((report.status, changes(&report)), (1, vec!["edited HTTPRoute cart".into()]));
    assert_eq!(ask(&shop, 9)?.json["verdict"], "fine");
    Ok(())
}

#[test]
fn calls_that_a_route_has_moved_are_failing_only_if_their_new_service_answers_none() -> Result<()> {
    for (successes, is_failing) in [(9, false), (0, true)] {
        let mut shop = Shop::open()?;
        shop.serve_as_gateway()?;
        shop.api.edit("httproutes", "cart.shop", JUST_BEFORE, |route| {
            route["spec"]["rules"][0]["backendRefs"][0]["name"] = "cart-v2".into()
        });
        shop.call_cart(0, 0)?;
        for (file, count) in [("web-1/stats", 5), ("web-1/stats.later", 5 + successes)] {
            let labels = "name=cart-v2.shop.svc.cluster.local,outcome=ok";
            let line = format!("wasmcustom.tag.{labels};.xdscope_service_calls_total: {count}\n");
            shop.cluster
                .write(file, &(std::fs::read_to_string(shop.cluster.path(file))? + &line))?;
        }
        let url = prometheus(vec![["web", CART_HOST, "ok"]])?;
        let report = shop.why(&format!("svc/cart --prometheus {url}"))?;
        assert_eq!(report.status == 1, is_failing, "{:#}", report.json);
    }
    Ok(())
}

#[test]
fn errors_after_a_gateways_route_was_edited_are_put_down_to_its_new_backend() -> Result<()> {
    for (is_new, backend, server) in
        [(false, "search", "search-1"), (true, "search", "search-1"), (false, "cart", "cart-1")]
    {
        let mut shop = Shop::open()?;
        shop.serve_as_gateway()?;
        shop.api.create("pods", "search-1.shop", DAY, pod("search", "10.0.0.3"));
        shop.run_proxy("search-1")?;
        let rules = json!([{"backendRefs": [{"name": backend, "port": 80}]}]);
        if is_new {
            let spec = json!({"parentRefs": [{"name": "edge"}], "hostnames": ["cart.example.com"], "rules": rules});
            shop.api.create("httproutes", "promo.shop", ONSET + 2, json!({"spec": spec}));
        } else {
            let edit = |route: &mut Value| route["spec"]["rules"] = rules.clone();
            shop.api.edit("httproutes", "cart.shop", JUST_BEFORE, edit);
        }
        shop.call_cart(0, 9)?;
        let url = prometheus(vec![["web", CART_HOST, "error_answer"]])?;
        let report = shop.why(&format!("svc/cart --prometheus {url}"))?;
        assert_eq!(report.json["cause"]["server"], server, "{:#}", report.json);
    }
    Ok(())
}

#[test]
fn to_delete_a_young_route_is_no_repair_if_the_calls_stop_with_it() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.serve_as_gateway()?;
    let spec = json!({"parentRefs": [{"name": "edge"}], "hostnames": ["cart.example.com"]});
    shop.api.create("httproutes", "young.shop", 90, json!({"spec": spec}));
    shop.api.delete("httproutes", "young.shop");
    shop.call_cart(0, 0)?;
    let url = prometheus(vec![["web", CART_HOST, "ok"]])?;
    let report = shop.why(&format!("svc/cart --prometheus {url}"))?;
    assert_eq!((report.status, changes(&report)), (1, vec!["deleted HTTPRoute young".into()]));
    Ok(())
}
