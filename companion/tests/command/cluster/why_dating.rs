//! How `why` orders edits in time, and tells a cause from a repair.

use anyhow::Result;
use serde_json::{Value, json};

use super::why_outage::{
    CART, DAY, JUST_BEFORE, ONSET, Shop, add_decoys, changes, denial_of, rename_subset,
};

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
fn a_caller_that_was_always_denied_does_not_date_anothers_denial() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.admit_only("web")?;
    shop.api.create("authorizationpolicies", "cart.shop", 95, json!({"spec": {"rules": []}}));
    shop.api.create("peerauthentications", "default.shop", DAY, json!({"spec": {}}));
    shop.api.edit("peerauthentications", "default.shop", JUST_BEFORE, |one| {
        one["spec"]["mtls"] = json!({"mode": "DISABLE"})
    });
    shop.log("cart-1", 90, &denial_of("10.0.0.7", Some("stranger")))?;
    shop.log("cart-1", ONSET, &denial_of("10.0.0.1", None))?;
    let report = shop.why("svc/cart")?;
    assert_eq!(changes(&report)[0], "edited PeerAuthentication default", "{:#}", report.json);
    Ok(())
}

#[test]
fn an_undated_deletion_comes_after_a_later_edit_that_explains_the_same_update() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.lose_subset()?;
    shop.api.create("sidecars", "old.shop", DAY, json!({"spec": {"egress": [{"hosts": ["*/*"]}]}}));
    shop.api.delete("sidecars", "old.shop");
    shop.api.edit("services", "cart.shop", JUST_BEFORE, |it| {
        it["spec"]["ports"][0]["port"] = 81.into()
    });
    assert_eq!(changes(&shop.why("deploy/web")?)[0], "edited Service cart");
    Ok(())
}

#[test]
fn a_young_object_that_was_then_edited_is_named_for_the_edit() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.lose_subset()?;
    let spec = json!({"egress": [{"hosts": ["./*"]}]});
    shop.api.create("sidecars", "new.shop", ONSET + 3, json!({"spec": spec}));
    shop.api.edit("sidecars", "new.shop", JUST_BEFORE, |it| {
        it["spec"]["egress"][0]["hosts"][0] = "bank/*".into()
    });
    assert_eq!(changes(&shop.why("deploy/web")?), ["edited Sidecar new"]);
    Ok(())
}
