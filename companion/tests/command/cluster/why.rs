//! `why`, with a stand-in for kubectl and for the API server.

use anyhow::Result;
use serde_json::{Value, json};

use super::why_outage::{CART, DAY, ONSET, Shop, changes, pod};
use crate::run::{command, refusal};

const FROM_WEB: &str = "svc/cart --from web-1.shop";
const JUST_BEFORE: Option<u64> = Some(ONSET + 2);

fn rename_subset(rule: &mut Value) {
    rule["spec"]["subsets"][0]["name"] = "v11".into();
}

/// Edits that cannot have caused it, each later than the one that did.
fn add_decoys(shop: &mut Shop) {
    let (api, age) = (&mut shop.api, Some(ONSET + 1));
    api.edit("destinationrules", "search.shop", age, rename_subset);
    api.edit("virtualservices", "cart.shop", age, |route| {
        route["spec"]["http"][0]["timeout"] = "9s".into()
    });
    api.edit("services", "cart.shop", age, |service| {
        service["metadata"]["annotations"] = json!({"team": "a"})
    });
}

#[test]
fn the_edit_behind_the_broken_link_is_named_and_others_of_the_same_moment_are_not() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.lose_subset()?;
    shop.api.edit("destinationrules", "cart.shop", JUST_BEFORE, rename_subset);
    add_decoys(&mut shop);
    let report = shop.why("deploy/web")?;
    assert_eq!((report.status, changes(&report)), (1, vec!["edited DestinationRule cart".into()]));
    let (change, link) = (&report.json["changes"][0], &report.json["cause"]["link"]);
    assert_eq!(change["fields"], json!(["spec.subsets.name: v1 → v11"]));
    assert_eq!((&change["by"], &change["namespace"]), (&json!("argocd"), &json!("shop")));
    assert_eq!(
        (&link["name"], &link["objects"]),
        (&json!(CART), &json!(["VirtualService cart.shop"]))
    );
    assert!(report.json["cause"]["server"].is_null());
    Ok(())
}

#[test]
fn a_deletion_and_a_removed_field_are_found_though_the_api_server_dates_neither() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.lose_subset()?;
    let healthy = shop.api.clone();
    shop.api.delete("destinationrules", "cart.shop");
    add_decoys(&mut shop);
    assert_eq!(changes(&shop.why("deploy/web")?), ["deleted DestinationRule cart"]);

    shop.api = healthy;
    shop.api
        .edit("destinationrules", "cart.shop", None, |rule| rule["spec"] = json!({"host": "cart"}));
    add_decoys(&mut shop);
    let report = shop.why("deploy/web")?;
    assert_eq!(changes(&report), ["edited DestinationRule cart"]);
    assert!(report.json["changes"][0]["by"].is_null(), "its earlier writer is not blamed");
    Ok(())
}

#[test]
fn with_no_history_a_slip_in_a_host_and_a_deletion_are_told_from_what_is_left() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.lose_subset()?;
    let healthy = shop.api.clone();
    shop.api.edit("destinationrules", "cart.shop", JUST_BEFORE, |rule| {
        rule["spec"]["host"] = "crat".into()
    });
    shop.api.edit("destinationrules", "search.shop", Some(ONSET), rename_subset);
    shop.api.forget();
    assert_eq!(changes(&shop.why("deploy/web")?), ["edited DestinationRule cart"]);

    shop.api = healthy;
    shop.api.delete("destinationrules", "cart.shop");
    shop.api.forget();
    let labels =
        format!("direction=outbound,cluster_name={CART},destination_rule=cart.shop,outcome=routed");
    shop.cluster.write(
        "web-1/stats",
        &format!("server.live: 1\nwasmcustom.tag.{labels};.xdscope_requests_total: 90\n"),
    )?;
    assert_eq!(changes(&shop.why("deploy/web")?), ["deleted DestinationRule cart"]);
    Ok(())
}

#[test]
fn a_server_that_is_down_is_named_and_an_edit_that_was_undone_is_not() -> Result<()> {
    let mut shop = Shop::open()?;
    let port = |number: u16| {
        move |service: &mut Value| service["spec"]["ports"][0]["targetPort"] = number.into()
    };
    shop.api.edit("services", "cart.shop", Some(ONSET + 60), port(8081));
    shop.api.edit("services", "cart.shop", Some(ONSET + 30), port(8080));
    add_decoys(&mut shop);
    shop.log("cart-1", ONSET, "reason=connect_failed count=9 direction=inbound host=cart method=GET path=/ \
         destination=10.0.0.2:8080 cluster=inbound|8080|| status=503 flags=UF source=10.0.0.1:40000")?;
    let report = shop.why("svc/cart")?;
    assert_eq!((&report.json["cause"]["server"], changes(&report)), (&json!("cart-1"), vec![]));
    assert_eq!(report.json["callers"][0]["caller"], "web.shop");
    assert_eq!(report.json["next"], "ask the application: kubectl logs cart-1 -n shop -c app");
    Ok(())
}

#[test]
fn another_callers_denial_explains_a_connection_only_if_its_own_caller_is_denied_too() -> Result<()>
{
    let shop = Shop::open()?;
    shop.log(
        "web-1",
        ONSET,
        &format!("reason=reset count=9 direction=outbound cluster={CART} upstream=10.0.0.2:8080"),
    )?;
    shop.log(
        "cart-1",
        ONSET,
        "reason=denied_rbac count=9 direction=inbound destination=10.0.0.2:8080 \
         source=10.0.0.7:40000 peer=spiffe://cluster.local/ns/shop/sa/stranger",
    )?;
    for (admitted, reason) in [("web", "reset"), ("nobody", "denied_rbac")] {
        shop.admit_only(admitted)?;
        let report = shop.why("deploy/web")?;
        assert_eq!(report.json["cause"]["reason"], reason, "{}", report.json);
        assert!(!report.json.to_string().contains("stranger"), "{}", report.json);
    }
    Ok(())
}

#[test]
fn a_deleted_allowance_comes_before_a_later_one_that_was_widened() -> Result<()> {
    let mut shop = Shop::open()?;
    let allows = |from: &[&str]| json!({"rules": [{"from": [{"source": {"namespaces": from}}]}]});
    for (id, from) in [("callers.shop", "shop"), ("others.shop", "bank")] {
        shop.api.create("authorizationpolicies", id, DAY, json!({"spec": allows(&[from])}));
    }
    shop.api.delete("authorizationpolicies", "callers.shop");
    shop.api.edit("authorizationpolicies", "others.shop", JUST_BEFORE, |policy| {
        policy["spec"] = allows(&["bank", "ops"])
    });
    shop.log(
        "cart-1",
        ONSET,
        "reason=denied_rbac count=9 direction=inbound destination=10.0.0.2:8080",
    )?;
    assert_eq!(changes(&shop.why("svc/cart")?)[0], "deleted AuthorizationPolicy callers");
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
    let backend = CART.replace("cart", "search");
    shop.log(
        "web-1",
        ONSET,
        &format!("reason=timeout count=9 direction=outbound cluster={backend}"),
    )?;
    assert_eq!(shop.why(FROM_WEB)?.json["verdict"], "fine");

    shop.api.edit("virtualservices", "cart.shop", JUST_BEFORE, |route| {
        route["spec"]["http"][0]["route"][0]["destination"]["host"] = "search".into()
    });
    let report = shop.why(FROM_WEB)?;
    assert_eq!(report.json["cause"]["reason"], "timeout", "{}", report.json);
    Ok(())
}

#[test]
fn a_label_of_a_pod_or_a_namespace_is_named_only_if_something_reads_it() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.api.create("namespaces", "shop.", DAY, json!({"metadata": {"labels": {"mesh": "on"}}}));
    let settings = json!({"data": {"mesh": "discoverySelectors:\n- matchLabels:\n    mesh: on"}});
    shop.api.create("configmaps", "istio.istio-system", DAY, settings);
    let narrow = json!({"spec": {"workloadSelector": {"labels": {"egress": "x"}}}});
    shop.api.create("sidecars", "narrow.shop", DAY, narrow);
    let healthy = shop.api.clone();
    let relabel = |shop: &mut Shop, plural, id, key: &str| {
        shop.api = healthy.clone();
        shop.api.edit(plural, id, JUST_BEFORE, |one| one["metadata"]["labels"][key] = "x".into());
        anyhow::Ok(changes(&shop.why("deploy/web")?))
    };
    let words = format!("count=9 direction=outbound host=cart method=GET path=/ cluster={CART}");
    shop.log("web-1", ONSET, &format!("reason=no_healthy_upstream {words} status=503 flags=UH"))?;
    assert_eq!(relabel(&mut shop, "pods", "cart-1.shop", "version")?, ["edited Pod cart-1"]);
    assert_eq!(relabel(&mut shop, "pods", "cart-1.shop", "debug")?, [""; 0]);

    shop.api = healthy.clone();
    shop.api.delete("pods", "cart-1.shop");
    shop.api.edit("destinationrules", "cart.shop", JUST_BEFORE, |rule| {
        rule["spec"]["trafficPolicy"] = json!({"loadBalancer": {"simple": "RANDOM"}})
    });
    let report = shop.why("deploy/web")?;
    assert_eq!(changes(&report), ["deleted Pod cart-1"]);
    assert_eq!(report.json["cause"]["summary"], "Service cart.shop selects no pod");

    shop.run_proxy("web-1")?;
    shop.lose_subset()?;
    assert_eq!(relabel(&mut shop, "pods", "web-1.shop", "egress")?, ["edited Pod web-1"]);
    assert_eq!(relabel(&mut shop, "namespaces", "shop.", "mesh")?, ["edited Namespace shop"]);
    assert_eq!(relabel(&mut shop, "namespaces", "shop.", "team")?, [""; 0]);
    Ok(())
}

#[test]
fn a_mode_that_sends_calls_elsewhere_is_named_and_another_way_to_balance_is_not() -> Result<()> {
    for (mode, named) in [("PASSTHROUGH", vec!["edited DestinationRule cart"]), ("RANDOM", vec![])]
    {
        let mut shop = Shop::open()?;
        shop.api.edit("destinationrules", "cart.shop", JUST_BEFORE, |rule| {
            rule["spec"]["trafficPolicy"] = json!({"loadBalancer": {"simple": mode}})
        });
        shop.log(
            "web-1",
            ONSET,
            &format!(
                "reason=connect_failed count=9 direction=outbound host=cart \
            method=GET path=/ cluster={CART} upstream=10.96.0.1:80 status=503 flags=UF"
            ),
        )?;
        assert_eq!(changes(&shop.why("deploy/web")?), named);
    }
    Ok(())
}

#[test]
fn to_take_back_an_edit_is_no_repair_if_a_status_says_that_the_config_is_broken() -> Result<()> {
    let mut shop = Shop::open()?;
    std::fs::remove_file(shop.cluster.path("web-1/config_dump?include_eds"))?;
    shop.log(
        "web-1",
        ONSET,
        "reason=no_route count=9 direction=outbound host=cart status=404 flags=NR",
    )?;
    let export = |to: Value| move |service: &mut Value| service["spec"]["exportTo"] = to.clone();
    shop.api.edit("virtualservices", "cart.shop", Some(DAY / 2), export(json!(["."])));
    shop.api.edit("virtualservices", "cart.shop", Some(900), export(json!(["*"])));
    shop.api.edit("virtualservices", "cart.shop", JUST_BEFORE, export(json!(["."])));
    let is_likely =
        |shop: &Shop| anyhow::Ok(shop.why("deploy/web")?.json["changes"][0]["likely"] == true);
    assert!(!is_likely(&shop)?);
    shop.api.edit("virtualservices", "cart.shop", None, |route| {
        route["status"] = json!({"conditions": [{"type": "Accepted", "status": "False"}]})
    });
    assert!(is_likely(&shop)?);
    Ok(())
}

#[test]
fn an_edit_after_a_rollback_is_named_though_the_log_joins_the_two_outages() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.lose_subset()?;
    let subset = |name: &'static str| {
        move |route: &mut Value| {
            route["spec"]["http"][0]["route"][0]["destination"]["subset"] = name.into()
        }
    };
    shop.api.edit("virtualservices", "cart.shop", JUST_BEFORE, subset("v2"));
    shop.api.edit("virtualservices", "cart.shop", Some(ONSET - 8), subset("v1"));
    shop.api.edit("destinationrules", "cart.shop", Some(5), rename_subset);
    let report = shop.why("deploy/web")?;
    assert_eq!(changes(&report), ["edited DestinationRule cart"]);
    assert_eq!(report.json["since"], report.json["changes"][0]["time"]);
    Ok(())
}

#[test]
fn a_repair_is_not_blamed_for_the_failure_that_it_has_just_ended() -> Result<()> {
    let mut shop = Shop::open()?;
    let port = |number: u16| {
        move |service: &mut Value| service["spec"]["ports"][0]["targetPort"] = number.into()
    };
    shop.api.edit("services", "cart.shop", JUST_BEFORE, port(8081));
    shop.api.edit("services", "cart.shop", Some(ONSET - 1), port(8080));
    shop.log("cart-1", ONSET, "reason=connect_failed count=9 direction=inbound host=cart method=GET path=/ \
         destination=10.0.0.2:8081 cluster=inbound|8081|| status=503 flags=UF source=10.0.0.1:40000")?;
    let report = shop.why("svc/cart")?;
    assert_eq!(changes(&report), Vec::<String>::new(), "{:#}", report.json);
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
fn fine_needs_a_caller_that_was_seen_and_an_old_failure_is_only_mentioned() -> Result<()> {
    let mut shop = Shop::open()?;
    add_decoys(&mut shop);
    shop.log(
        "web-1",
        600,
        &format!("reason=timeout count=3 direction=outbound host=cart cluster={CART}"),
    )?;
    let report = shop.why(FROM_WEB)?;
    assert_eq!((report.status, changes(&report)), (0, vec![]), "{:#}", report.json);
    assert!(report.json["summary"].as_str().unwrap().contains("The last failure (timeout)"));
    assert_eq!(report.json["read"], json!(["web-1.shop", "cart-1.shop"]));

    // Envoy's own counters do not show the requests that it refuses.
    shop.cluster.write("web-1/stats", "server.live: 1\n")?;
    shop.cluster.write("web-1/log", "")?;
    assert_eq!(shop.why(FROM_WEB)?.json["verdict"], "unknown");

    let servers_only = shop.why("svc/cart")?;
    assert_eq!((servers_only.status, &servers_only.json["verdict"]), (2, &json!("unknown")));
    assert!(shop.text("svc/crat")?.contains("crat.shop is in neither the cluster nor the metrics"));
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
