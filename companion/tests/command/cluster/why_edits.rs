//! Which edit `why` names, with a stand-in for kubectl and for the API server.

use anyhow::Result;
use serde_json::{Value, json};

use super::why_outage::{
    CART, DAY, JUST_BEFORE, ONSET, Shop, add_decoys, changes, denial_of, rename_subset,
};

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
fn a_selector_that_brought_in_the_refusing_pods_is_named_and_one_that_kept_them_is_not()
-> Result<()> {
    for (before, is_likely) in [(json!({"app": "basket"}), true), (json!({"version": "v1"}), false)]
    {
        let mut shop = Shop::open()?;
        let select =
            |labels: Value| move |one: &mut Value| one["spec"]["selector"] = labels.clone();
        shop.api.edit("services", "cart.shop", Some(DAY / 2), select(before));
        shop.api.edit(
            "services",
            "cart.shop",
            Some(ONSET + 25),
            select(json!({"app": "cart", "version": "v1"})),
        );
        shop.admit_only("nobody")?;
        shop.log("cart-1", ONSET, &denial_of("10.0.0.1", Some("web")))?;
        let report = shop.why("svc/cart")?;
        assert_eq!(report.json["changes"][0]["likely"] == true, is_likely, "{:#}", report.json);
    }
    Ok(())
}

#[test]
fn a_route_that_brought_calls_to_a_refusing_service_comes_before_its_policy() -> Result<()> {
    for (before, first) in
        [("search", "edited VirtualService cart"), ("cart", "created AuthorizationPolicy cart")]
    {
        let mut shop = Shop::open()?;
        let rule = |host| json!({"route": [{"destination": {"host": host}}]});
        let route = |rules: Value| move |one: &mut Value| one["spec"]["http"] = rules.clone();
        shop.api.edit("virtualservices", "cart.shop", Some(DAY / 2), route(json!([rule(before)])));
        let policy = json!({"spec": {"selector": {"matchLabels": {"app": "cart"}}}});
        shop.api.create("authorizationpolicies", "cart.shop", ONSET + 45, policy);
        let rules = json!([rule("cart"), rule(before)]);
        shop.api.edit("virtualservices", "cart.shop", JUST_BEFORE, route(rules));
        shop.admit_only("nobody")?;
        shop.log("cart-1", ONSET, &denial_of("10.0.0.1", Some("web")))?;
        assert_eq!(changes(&shop.why("svc/cart")?)[0], first);
    }
    Ok(())
}

#[test]
fn a_plugin_that_fails_closed_is_named_and_a_rollout_that_could_also_deny_is_not() -> Result<()> {
    let mut shop = Shop::open()?;
    let template = json!({"spec": {"template": {"spec": {"serviceAccountName": "crat"}}}});
    shop.api.create("deployments", "cart.shop", DAY, template);
    shop.api.edit("deployments", "cart.shop", Some(ONSET + 5), |one| {
        one["spec"]["template"]["spec"]["serviceAccountName"] = "cart".into()
    });
    shop.api.create("wasmplugins", "extra.shop", ONSET + 2, json!({"spec": {"url": "oci://a/b"}}));
    shop.guard_with("extensions.istio.io/wasmplugin/shop.extra", json!({}))?;
    shop.log("cart-1", ONSET, &denial_of("10.0.0.1", Some("web")))?;
    let report = shop.why("svc/cart")?;
    assert_eq!(changes(&report), ["created WasmPlugin extra"], "{:#}", report.json);
    assert_eq!(report.json["cause"]["link"]["objects"], json!(["WasmPlugin extra.shop"]));
    Ok(())
}

#[test]
fn a_new_service_is_not_blamed_for_refused_connections_once_calls_through_it_have_worked()
-> Result<()> {
    for (successes, named) in [(0, vec!["created Service cart"]), (10, vec![])] {
        let mut shop = Shop::open()?;
        let spec =
            json!({"selector": {"app": "cart"}, "ports": [{"port": 80, "targetPort": 8080}]});
        shop.api.delete("services", "cart.shop");
        shop.api.forget();
        shop.api.create("services", "cart.shop", ONSET + 5, json!({"spec": spec}));
        let hosts = std::fs::read_to_string(shop.cluster.path("web-1/clusters"))?;
        let hosts = hosts.replace("rq_success::0", &format!("rq_success::{successes}"));
        shop.cluster.write("web-1/clusters", &hosts)?;
        let words = "reason=connect_failed count=3 direction=outbound host=cart method=GET path=/";
        shop.log("web-1", ONSET, &format!("{words} cluster={CART} upstream=10.0.0.2:8080"))?;
        assert_eq!(changes(&shop.why("deploy/web")?), named);
    }
    Ok(())
}

#[test]
fn a_delegate_that_gains_hosts_is_named_and_one_of_another_root_is_not() -> Result<()> {
    let mut shop = Shop::open()?;
    for name in ["cart", "search"] {
        let (root, team) = (format!("{name}.shop"), format!("{name}-team"));
        shop.api.create(
            "virtualservices",
            &format!("{team}.shop"),
            DAY,
            json!({"spec": {"http": []}}),
        );
        shop.api.edit("virtualservices", &root, Some(DAY), |it| {
            it["spec"]["http"] = json!([{"delegate": {"name": team}}])
        });
    }
    for id in ["cart-team.shop", "search-team.shop"] {
        shop.api
            .edit("virtualservices", id, JUST_BEFORE, |it| it["spec"]["hosts"] = json!(["search"]));
    }
    shop.log("web-1", ONSET, "reason=no_route count=9 direction=outbound host=cart")?;
    assert_eq!(changes(&shop.why("deploy/web")?), ["edited VirtualService cart-team"]);
    Ok(())
}

#[test]
fn a_services_own_edit_comes_before_a_later_one_of_another_service_on_its_pods() -> Result<()> {
    let mut shop = Shop::open()?;
    let spec = json!({"selector": {"app": "cart"}, "ports": [{"port": 80}]});
    shop.api.create("services", "cart-admin.shop", DAY, json!({"spec": spec}));
    for id in ["cart.shop", "cart-admin.shop"] {
        shop.api.edit("services", id, JUST_BEFORE, |it| {
            it["spec"]["ports"][0]["appProtocol"] = "grpc".into()
        });
    }
    let words =
        format!("reason=protocol_error count=9 direction=outbound host=cart cluster={CART}");
    shop.log("web-1", ONSET, &words)?;
    assert_eq!(changes(&shop.why("deploy/web")?)[0], "edited Service cart");
    Ok(())
}

#[test]
fn an_injected_delay_is_the_cause_only_of_requests_that_it_held() -> Result<()> {
    for (flags, link, server) in
        [("DI,DR", json!("filter"), json!(null)), ("DR", json!(null), json!("cart-1"))]
    {
        let shop = Shop::open()?;
        let file = "web-1/config_dump?include_eds";
        let delay = json!({"name": "envoy.filters.http.fault", "typed_config": {
            "@type": "type.googleapis.com/envoy.extensions.filters.http.fault.v3.HTTPFault",
            "delay": {"fixed_delay": "60s", "percentage": {"numerator": 100}},
        }});
        let (list, dump) =
            (r#""http_filters": ["#, std::fs::read_to_string(shop.cluster.path(file))?);
        shop.cluster.write(file, &dump.replace(list, &format!("{list}{delay},")))?;
        let request = "direction=outbound host=cart method=GET path=/ destination=10.96.0.1:80";
        let words = format!("reason=no_answer count=9 {request} cluster={CART} flags={flags}");
        shop.log("web-1", ONSET, &words)?;
        let cause = &shop.why("deploy/web")?.json["cause"];
        assert_eq!([&cause["link"]["kind"], &cause["server"]], [&link, &server], "{cause}");
    }
    Ok(())
}
