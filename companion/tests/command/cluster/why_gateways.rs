//! Which edit `why` names when a gateway or a waypoint fails a request.

use anyhow::Result;
use serde_json::json;

use super::why_outage::{DAY, JUST_BEFORE, ONSET, Shop, changes, narrow_match};

#[test]
fn another_hosts_route_on_the_same_gateway_is_not_named() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.serve_as_gateway()?;
    for id in ["cart.shop", "search.shop"] {
        shop.api.edit("httproutes", id, JUST_BEFORE, narrow_match);
    }
    shop.log("web-1", ONSET, "reason=no_route count=9 direction=outbound host=cart.example.com")?;
    assert_eq!(changes(&shop.why("deploy/web")?), ["edited HTTPRoute cart"]);
    Ok(())
}

#[test]
fn a_route_for_the_same_host_is_named_only_if_it_was_attached_to_this_gateway() -> Result<()> {
    for (parent, named) in [("staging", vec![]), ("edge", vec!["edited HTTPRoute copy"])] {
        let mut shop = Shop::open()?;
        shop.serve_as_gateway()?;
        shop.api.create("gateways", "staging.shop", DAY, json!({"spec": {}}));
        let spec = json!({"parentRefs": [{"name": parent}], "hostnames": ["cart.example.com"], "rules": [{}]});
        shop.api.create("httproutes", "copy.shop", DAY, json!({"spec": spec}));
        shop.api.edit("httproutes", "copy.shop", JUST_BEFORE, |route| {
            narrow_match(route);
            route["spec"]["parentRefs"][0]["name"] = "staging".into();
        });
        let words = "reason=no_route count=9 direction=outbound host=cart.example.com";
        shop.log("web-1", ONSET, words)?;
        assert_eq!(changes(&shop.why("deploy/web")?), named);
    }
    Ok(())
}

#[test]
fn a_waypoints_own_gateway_is_named_and_another_is_not() -> Result<()> {
    let mut shop = Shop::open()?;
    shop.serve_as_gateway()?;
    let file = "web-1/config_dump?include_eds";
    let dump = std::fs::read_to_string(shop.cluster.path(file))?;
    shop.cluster.write(file, &dump.replace("router~", "waypoint~"))?;
    shop.api.create("gateways", "other.shop", DAY, json!({"spec": {}}));
    for id in ["edge.shop", "other.shop"] {
        shop.api.edit("gateways", id, JUST_BEFORE, |gateway| {
            let others = json!({"namespaces": {"from": "Selector"}});
            gateway["spec"]["listeners"] = json!([{"allowedRoutes": others}]);
        });
    }
    shop.log("web-1", ONSET, "reason=no_filter_chain count=9 direction=inbound")?;
    assert_eq!(changes(&shop.why("deploy/web")?), ["edited Gateway edge"]);
    Ok(())
}

#[test]
fn a_grant_counts_only_for_its_own_service_and_two_edits_of_one_object_are_both_shown() -> Result<()>
{
    let mut shop = Shop::open()?;
    shop.serve_as_gateway()?;
    for name in ["cart", "search"] {
        let (id, to) = (format!("{name}.shop"), json!([{"kind": "Service", "name": name}]));
        shop.api.create("referencegrants", &id, DAY, json!({"spec": {"to": to}}));
    }
    shop.api.edit("httproutes", "cart.shop", JUST_BEFORE, narrow_match);
    shop.api.edit("httproutes", "cart.shop", JUST_BEFORE, |route| {
        route["spec"]["hostnames"][0] = "crat.example.com".into()
    });
    shop.api.edit("referencegrants", "search.shop", JUST_BEFORE, |grant| {
        grant["spec"]["to"][0]["name"] = "other".into()
    });
    shop.log("web-1", ONSET, "reason=no_route count=9 direction=outbound host=cart.example.com")?;
    let report = shop.why("deploy/web")?;
    assert_eq!(changes(&report), ["edited HTTPRoute cart"]);
    let fields = report.json["changes"][0]["fields"].to_string();
    assert!(fields.contains("hostnames") && fields.contains("matches"), "{fields}");
    Ok(())
}
