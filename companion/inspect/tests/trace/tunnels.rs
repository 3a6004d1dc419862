//! Waypoints, and the tunnels that lead into and out of them.

use serde_json::{Value, json};

use crate::policies::{allowing, identity};
use crate::proxy::{Saved, Trace};
use crate::servers::with_secrets_of;

const PHOTOS: &str = "http://photos.gallery.svc.cluster.local";
const CLUSTER: &str = "outbound|80||photos.gallery.svc.cluster.local";

fn waypoint() -> Saved {
    with_secrets_of("web-1", Saved::named("waypoint")).replacing("ns/gallery/sa", "ns/shop/sa")
}

/// A caller whose only endpoint for the service is a tunnel with this metadata.
fn caller(metadata: Value) -> Saved {
    let mut source = waypoint();
    let address = json!({"envoy_internal_address": {"server_listener_name": "connect_originate"}});
    let metadata = json!({"filter_metadata": {"envoy.filters.listener.original_dst": metadata}});
    let endpoints =
        json!([{"lb_endpoints": [{"endpoint": {"address": address}, "metadata": metadata}]}]);
    let mut caller = with_secrets_of("web-1", Saved::named("plain-client"))
        .with_listener(source.listener("connect_originate").take())
        .with_cluster(source.cluster("connect_originate").take())
        .with_cluster(json!({"name": CLUSTER, "load_assignment": {"endpoints": endpoints}}));
    caller.virtual_hosts()[1]["routes"][0]["route"]["cluster"] = CLUSTER.into();
    caller
}

fn through_the_waypoint() -> Saved {
    caller(json!({"local": "10.96.3.11:80", "waypoint": "10.244.0.40:15008"}))
}

#[test]
fn a_waypoints_policy_decides_and_the_far_end_of_its_tunnel_is_said_to_be_unseen() {
    let refused = waypoint().trace(&format!("{PHOTOS}/publik/a"));
    refused.ends("broken", "authorization").says("wants the path by prefix /public/");
    assert_eq!(
        refused.link("authorization")["object"],
        "AuthorizationPolicy photos-readers.gallery"
    );
    let allowed = waypoint().trace(&format!("{PHOTOS}/public/a"));
    allowed.ends("complete", "server").says("10.244.1.11:15008").says("ztunnel");
    allowed.says("the server could not be checked");
}

#[test]
fn a_waypoint_closes_a_tunnel_to_an_address_or_port_that_it_does_not_serve() {
    waypoint().trace(&format!("{PHOTOS}:81/")).ends("broken", "filter_chain");
    waypoint().trace(&format!("{PHOTOS}/ --ip 10.96.3.12")).ends("broken", "filter_chain");
    waypoint().trace("http://other.gallery/").ends("undecided", "filter_chain").says("--ip");
}

#[test]
fn a_dump_without_the_listener_for_tunnels_is_entered_at_the_one_behind_it() {
    let mut trimmed = waypoint();
    trimmed.list("dynamic_listeners").retain(|entry| entry["name"] != "connect_terminate");
    trimmed.trace(&format!("{PHOTOS}/albums")).ends("broken", "authorization");
}

#[test]
fn the_waypoint_judges_the_identity_that_the_tunnel_came_with() {
    let call = |account: &str| {
        let rule = json!({"filter_state": {
            "key": "io.istio.peer_principal",
            "string_match": {"exact": format!("spiffe://cluster.local/ns/shop/sa/{account}")},
        }});
        let waypoint = waypoint().replacing(r#"{"any":true}"#, &rule.to_string());
        Trace::of(
            &[through_the_waypoint().evidence(), waypoint.evidence()],
            &format!("{PHOTOS}/public/a"),
        )
    };
    assert!(!call("web").ends("complete", "server").text.contains("bypassed"));
    call("cart")
        .ends("broken", "authorization")
        .says("sa/cart, not spiffe://cluster.local/ns/shop/sa/web");
}

#[test]
fn a_request_is_followed_from_the_caller_through_the_waypoint_into_the_servers_sidecar() {
    let call = |principal: Value| {
        let mut server =
            with_secrets_of("web-1", allowing(principal)).replacing("10.244.2.7", "10.244.1.11");
        let mut inner = server.listener("virtualInbound").clone();
        let mut source = waypoint();
        let chains = json!([inner["filter_chains"][1].take()]);
        inner = json!({"name": "main_internal", "internal_listener": {}, "filter_chains": chains});
        let server = (server.with_listener(inner))
            .with_listener(source.listener("connect_terminate").take())
            .with_cluster(source.cluster("main_internal").take())
            .replacing("8080", "8081");
        let proxies = [through_the_waypoint(), waypoint(), server].map(|it| it.evidence());
        Trace::of(&proxies, &format!("{PHOTOS}/public/a"))
    };
    call(json!({"any": true})).ends("complete", "cluster").says("inbound|8081||");
    // The connection out of a tunnel has no certificate of its own.
    call(identity("web")).says("breaks at the authorization of pay-1.shop");
}

#[test]
fn a_caller_that_sends_straight_to_the_pods_is_said_to_bypass_the_waypoint() {
    let direct = caller(json!({"local": "10.244.1.11:8081"}));
    let traced =
        Trace::of(&[direct.evidence(), waypoint().evidence()], &format!("{PHOTOS}/albums"));
    traced.warns_at("server").says("bypassed: it is the waypoint of photos.gallery");
}

#[test]
fn internal_listeners_that_lead_to_each_other_end_at_a_stated_limit() {
    let circle = waypoint().replacing(r#""cluster":"connect_originate""#, r#""cluster":"encap""#);
    circle.trace(&format!("{PHOTOS}/public/a")).ends("undecided", "listener").says("limit of");
}
