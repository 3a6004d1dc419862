//! What `why` reads, which failure it explains and what it shows, with stand-ins for the cluster.

use anyhow::Result;
use serde_json::json;

use super::why_outage::{
    CART, DAY, JUST_BEFORE, ONSET, Shop, add_decoys, changes, denial_of, pod, rename_subset,
};
use crate::run::{command, refusal};

const FROM_WEB: &str = "svc/cart --from web-1.shop";

#[test]
fn another_callers_denial_explains_a_connection_only_if_its_own_caller_is_denied_too() -> Result<()>
{
    let shop = Shop::open()?;
    shop.log(
        "web-1",
        ONSET,
        &format!("reason=reset count=9 direction=outbound cluster={CART} upstream=10.0.0.2:8080"),
    )?;
    shop.log("cart-1", ONSET, &denial_of("10.0.0.7", Some("stranger")))?;
    for (admitted, reason) in [("web", "reset"), ("nobody", "denied_rbac")] {
        shop.admit_only(admitted)?;
        let report = shop.why("deploy/web")?;
        assert_eq!(report.json["cause"]["reason"], reason, "{}", report.json);
        assert!(!report.json.to_string().contains("stranger"), "{}", report.json);
    }
    Ok(())
}

#[test]
fn a_failure_on_another_port_of_the_pod_is_not_the_services() -> Result<()> {
    let mut shop = Shop::open()?;
    let mut server = pod("cart", "10.0.0.2");
    server["spec"]["containers"][0]["ports"] = json!([{"name": "web", "containerPort": 8080}]);
    shop.api.edit("pods", "cart-1.shop", None, |pod| pod["spec"] = server["spec"].clone());
    for target in [json!(8080), json!("web")] {
        shop.api.edit("services", "cart.shop", Some(DAY), |service| {
            service["spec"]["ports"][0]["targetPort"] = target.clone()
        });
        shop.api.forget();
        for (port, verdict) in [(9090, "unknown"), (8080, "failing")] {
            shop.run_proxy("cart-1")?;
            shop.log("cart-1", ONSET, &format!("reason=connect_failed count=9 direction=inbound host=admin \
                 method=GET path=/ destination=10.0.0.2:{port} cluster=inbound|{port}|| status=503 flags=UF"))?;
            let report = shop.why(FROM_WEB)?;
            assert_eq!(report.json["verdict"], verdict, "{target}, {port}: {}", report.json);
        }
    }
    Ok(())
}

#[test]
fn a_services_traffic_includes_its_routes_backends_and_not_its_neighbours() -> Result<()> {
    let mut shop = Shop::open()?;
    let service = json!({"selector": {"app": "cart"}, "ports": [{"port": 80, "targetPort": 8080}]});
    shop.api.create("services", "basket.shop", DAY, json!({"spec": service}));
    shop.log(
        "cart-1",
        ONSET,
        "reason=no_answer count=9 direction=inbound host=basket.shop:80 \
         method=GET path=/ destination=10.0.0.2:8080 cluster=inbound|8080||",
    )?;
    let public = json!({"hostnames": ["basket.example.com"], "rules": [{"backendRefs": [{"name": "basket"}]}]});
    shop.api.create("httproutes", "basket.shop", DAY, json!({"spec": public}));
    shop.log(
        "cart-1",
        ONSET,
        "reason=reset count=9 direction=inbound host=basket.example.com \
         method=GET path=/ destination=10.0.0.2:8080 cluster=inbound|8080||",
    )?;
    let backend = CART.replace("cart", "search");
    shop.log(
        "web-1",
        ONSET,
        &format!("reason=timeout count=9 direction=outbound cluster={backend}"),
    )?;
    shop.call_cart(9, 0)?;
    assert_eq!(shop.why(FROM_WEB)?.json["verdict"], "fine");

    shop.api.edit("virtualservices", "cart.shop", JUST_BEFORE, |route| {
        route["spec"]["http"][0]["route"][0]["destination"]["host"] = "search".into()
    });
    let report = shop.why(FROM_WEB)?;
    assert_eq!(report.json["cause"]["reason"], "timeout", "{}", report.json);
    Ok(())
}

#[test]
fn an_access_log_is_enough_and_if_nothing_changed_that_is_said() -> Result<()> {
    let shop = Shop::open()?;
    shop.lose_subset()?;
    let line = format!(
        "[{}] \"GET /basket HTTP/1.1\" 503 NC cluster_not_found - \"-\" 0 0 0 - \"-\" \"curl\" \"id\" \
         \"cart\" \"-\" - - 10.96.0.1:80 10.0.0.1:40000 - cart-v1\n",
        super::api_server::ago(3)
    );
    shop.cluster.write("web-1/log", &line)?;
    let text = shop.text(FROM_WEB)?;
    assert!(
        text.starts_with("× Calls to cart.shop from web.shop have been failing since"),
        "{text}"
    );
    assert!(text.contains(&format!("cluster {CART} of web-1.shop: it does not exist")), "{text}");
    assert!(text.contains("changed  nothing that would explain it, in the 60 minutes"), "{text}");
    Ok(())
}

#[test]
fn fine_needs_a_call_that_was_seen_to_succeed_and_an_old_failure_is_only_mentioned() -> Result<()> {
    let mut shop = Shop::open()?;
    add_decoys(&mut shop);
    shop.log(
        "web-1",
        600,
        &format!("reason=timeout count=3 direction=outbound host=cart cluster={CART}"),
    )?;
    assert!(shop.text(FROM_WEB)?.contains("but no call succeeded there just now"));
    shop.call_cart(9, 0)?;
    let report = shop.why(FROM_WEB)?;
    assert_eq!((report.status, changes(&report)), (0, vec![]), "{:#}", report.json);
    assert!(report.json["summary"].as_str().unwrap().contains("The last failure (timeout)"));
    assert_eq!(report.json["read"], json!(["web-1.shop", "cart-1.shop"]));

    // Envoy's own counters do not show the requests that it refuses.
    shop.cluster.write("web-1/stats", "server.live: 1\n")?;
    shop.cluster.write("web-1/log", "")?;
    assert_eq!(shop.why(FROM_WEB)?.json["verdict"], "unknown");

    // An access log shows those, but its old successes say nothing of the present.
    let line = format!(
        "[{}] \"GET / HTTP/1.1\" 200 - via_upstream - \"-\" 0 0 0 0 \"-\" \"curl\" \"id\" \
         \"cart\" \"10.0.0.2:8080\" {CART} - 10.96.0.1:80 10.0.0.1:40000 - cart-v1\n",
        super::api_server::ago(600)
    );
    shop.cluster.write("web-1/log", &line)?;
    assert_eq!(shop.why(FROM_WEB)?.json["verdict"], "unknown");
    let hosts = std::fs::read_to_string(shop.cluster.path("web-1/clusters"))?;
    shop.cluster.write("web-1/clusters.later", &hosts.replace("rq_total::90", "rq_total::99"))?;
    assert_eq!(shop.why(FROM_WEB)?.json["verdict"], "fine");

    let servers_only = shop.why("svc/cart")?;
    assert_eq!((servers_only.status, &servers_only.json["verdict"]), (2, &json!("unknown")));
    assert!(shop.text("svc/crat")?.contains("crat.shop is in neither the cluster nor the metrics"));
    Ok(())
}

#[test]
fn a_refusal_that_a_busy_proxy_no_longer_counts_is_said_to_have_stopped() -> Result<()> {
    let shop = Shop::open()?;
    shop.log("web-1", ONSET, "reason=no_cluster count=9 direction=outbound host=cart status=503")?;
    for (ok, has_stopped) in [(9, true), (0, false)] {
        shop.call_cart(ok, 0)?;
        let text = shop.text(FROM_WEB)?;
        assert_eq!(text.contains("None failed in the last few seconds"), has_stopped, "{text}");
    }
    Ok(())
}

#[test]
fn errors_that_envoy_only_passes_on_are_seen_without_prometheus_once_successes_stop() -> Result<()>
{
    let shop = Shop::open()?;
    for (ok, is_failing) in [(0, true), (9, false)] {
        shop.call_cart(ok, 5)?;
        let report = shop.why(FROM_WEB)?;
        assert_eq!(report.json["verdict"] == "failing", is_failing, "{:#}", report.json);
    }
    Ok(())
}

#[test]
fn each_missing_right_costs_only_the_part_that_needs_it() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.lose_subset()?;
    shop.api.edit("destinationrules", "cart.shop", JUST_BEFORE, rename_subset);
    shop.api.forbidden = vec!["watch=", "/v1/destinationrules", "istio-system"];
    let report = shop.why("deploy/web")?;
    assert_eq!(changes(&report), ["edited DestinationRule cart"]);
    assert!(
        report.json["unseen"]
            .to_string()
            .contains("you lack the right, so a deletion may be missed")
    );

    shop.api.forbidden = vec!["/"];
    let report = shop.why(FROM_WEB)?;
    assert_eq!(report.json["cause"]["link"]["name"], CART);
    assert!(report.json["no_change"].as_str().unwrap().starts_with("not known"));

    shop.api.forbidden.clear();
    std::fs::remove_file(shop.cluster.path("web-1/stats"))?;
    let report = shop.why("deploy/web")?;
    assert_eq!(changes(&report), ["edited DestinationRule cart"], "the log is enough");
    assert!(report.json["unseen"][0].as_str().unwrap().contains("pods/exec"));
    Ok(())
}

#[test]
fn no_secret_is_fetched_or_shown() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.lose_subset()?;
    shop.api.edit("virtualservices", "cart.shop", JUST_BEFORE, |route| {
        let rule = &mut route["spec"]["http"][0];
        rule["route"][0]["destination"]["port"] = json!({"number": 80});
        rule["headers"] = json!({"request": {"set": {"authorization": "hunter2", "host": "hunter2"}}});
        rule["match"] = json!([{"uri": {"prefix": "/?key=hunter2"}, "queryParams": {"name": {"exact": "hunter2"}}}]);
        let message = "bad value \"hunter2\"\u{1b}[2J";
        route["status"] = json!({"conditions": [{"type": "Accepted", "status": "False", "message": message}]});
    });
    let requests = shop.serve()?;
    let output = shop.cluster.xdscope("why deploy/web -n shop -o json").output()?;
    let printed = String::from_utf8(output.stdout)?;
    assert!(printed.contains("set.authorization: (none) → (hidden)"), "{printed}");
    assert!(printed.contains("Accepted is False") && !printed.contains("hunter2"), "{printed}");
    for request in requests.try_iter() {
        assert!(request.starts_with("GET ") && !request.contains("secrets"), "{request}");
        assert!(!request.contains("configmaps") || request.contains("name%3Distio"), "{request}");
    }
    assert!(shop.text("deploy/web --show-values")?.contains("hunter2"));
    Ok(())
}

#[test]
fn of_two_thousand_pods_a_few_are_read_and_the_report_keeps_to_thirty_lines() -> Result<()> {
    let mut shop = Shop::open()?;
    for number in 2..2_000 {
        let ip = format!("10.1.{}.{}", number / 250, number % 250);
        shop.api.create("pods", &format!("cart-{number}.shop"), DAY, pod("cart", &ip));
    }
    for number in 0..20 {
        let status = json!({"conditions": [{"type": "Accepted", "status": "False"}]});
        let id = format!("deny-{number}.shop");
        shop.api.create("authorizationpolicies", &id, DAY, json!({"spec": {}, "status": status}));
        shop.api.edit("authorizationpolicies", &id, JUST_BEFORE, |policy| {
            policy["spec"] = json!({"action": "DENY", "selector": {"matchLabels": {"app": "cart"}}, "rules": [{}]});
        });
        shop.log(
            "cart-1",
            ONSET,
            &format!(
                "reason=denied_rbac count=9 direction=inbound \
             cluster=inbound|8080|| host=name-{number} peer=spiffe://cluster.local/ns/shop/sa/caller-{number}"
            ),
        )?;
    }
    shop.api.forbidden = vec!["sidecars"];
    let text = shop.text("svc/cart")?;
    assert!((20..=30).contains(&text.lines().count()), "{text}");
    let calls = shop.cluster.calls();
    assert_eq!(calls.iter().filter(|call| call.starts_with("logs")).count(), 3, "{calls:#?}");
    assert!(calls.len() <= 22, "{calls:#?}");
    Ok(())
}

#[test]
fn saved_files_are_explained_with_no_kubectl_and_a_bad_target_is_refused() -> Result<()> {
    let shop = Shop::open()?;
    shop.lose_subset()?;
    let mut why = shop.cluster.xdscope("why cart.shop.svc.cluster.local");
    for file in ["config_dump?include_eds", "log"] {
        why.arg("--from").arg(shop.cluster.path(&format!("web-1/{file}")));
    }
    let text = String::from_utf8(why.output()?.stdout)?;
    assert!(text.contains("it does not exist") && text.contains("changed  not known"), "{text}");
    assert_eq!(shop.cluster.calls(), [""; 0]);
    assert!(refusal(&mut command("why cronjob/cart"))?.contains("write svc/NAME"));
    Ok(())
}
