//! The pages for a workload that has lost its routes, and for a gateway that has lost a listener.

use anyhow::Result;
use xdscope_core::traffic::calls::UNROUTED;

use crate::calls::*;

const LOST_ROUTES: &str = "LostRoutesFailingTraffic";

#[test]
fn lost_routes_that_no_one_service_explains_are_one_page() -> Result<()> {
    Traffic::from_each_source(|traffic| {
        let edge = traffic.pod("many-services", "edge-0.shop");
        (0..6)
            .for_each(|number| traffic.outage(&edge, &format!("service{number}"), "no_route", 30));
        traffic.pages(LOST_ROUTES, "cluster=many-services,namespace=shop,workload=edge");

        let alone = [("unnamed", "shop".to_owned())].into_iter();
        for (case, namespace) in alone.chain((0..5).map(|n| ("many-workloads", format!("team{n}"))))
        {
            let edge = traffic.pod(case, &format!("edge-0.{namespace}"));
            traffic.calls(&edge, PAY, "ok", &[(BEFORE, 30), (AFTER, 30)]);
            traffic.calls(&edge, UNROUTED, "no_route", &[(DURING, 30)]);
        }
        traffic.pages(LOST_ROUTES, "cluster=unnamed,namespace=shop,workload=edge");
        traffic.pages(LOST_ROUTES, "cluster=many-workloads");
    })
}

#[test]
fn a_pod_that_never_had_its_route_table_pages_once_requests_find_no_route() -> Result<()> {
    Traffic::from_xdscope("", |traffic| {
        let edge = traffic.pod("rejected", "edge-0.shop");
        traffic
            .timeline
            .add(&edge, "xdscope_route_config_missing{route_config=http.80}", |_| Some(1));
        traffic.calls(&edge, UNROUTED, "no_route", &[(DURING, 3)]);
        traffic.pages(LOST_ROUTES, "cluster=rejected,namespace=shop,workload=edge");
    })
}

fn gateway(traffic: &mut Traffic, case: &str, pod: &str, removes_a_listener: bool) -> String {
    let target = traffic.pod(case, pod);
    traffic.timeline.add(&target, "xdscope_listeners{kind=gateway}", |_| Some(2));
    let removals = |time| Some((removes_a_listener && time > ONSET).into());
    traffic.timeline.add(&target, "xdscope_listener_removals_total", removals);
    target
}

#[test]
fn a_gateway_that_loses_a_listener_pages_unless_its_traffic_moves() -> Result<()> {
    Traffic::from_xdscope("", |traffic| {
        let interrupted = [(BEFORE, 30), (AFTER, 30)];
        let edge = gateway(traffic, "lost", "edge-0.shop", true);
        traffic.calls(&edge, PAY, "ok", &interrupted);
        traffic.calls(&edge, CART, "ok", &[(ALWAYS, 9_000)]);
        traffic.pages("GatewayLostListener", "cluster=lost,namespace=shop,workload=edge");

        let waiting = |traffic: &mut Traffic, cluster: &str| {
            let edge = gateway(traffic, cluster, "edge-0.shop", false);
            let secret = "xdscope_warming_seconds{type=secret,name=kubernetes://site}";
            let seconds = |time| DURING.contains(&time).then(|| (time - ONSET) * 30);
            traffic.timeline.add(&edge, secret, seconds);
            edge
        };
        let edge = waiting(traffic, "certificate");
        traffic.calls(&edge, PAY, "ok", &interrupted);
        traffic.pages("GatewayLostListener", "cluster=certificate,namespace=shop,workload=edge");
        let edge = waiting(traffic, "certificate-of-a-new-host");
        traffic.calls(&edge, PAY, "ok", &[(ALWAYS, 30)]);

        let waypoint = gateway(traffic, "port", "waypoint-0.shop", false);
        let port_of_pay = format!("xdscope_entrance_removals_total{{name={PAY}}}");
        traffic.timeline.add(&waypoint, &port_of_pay, |time| (time > ONSET).then_some(1));
        traffic.calls(&waypoint, PAY, "ok", &interrupted);
        traffic.pages("GatewayLostListener", "cluster=port,namespace=shop,workload=waypoint");
        let waypoint = gateway(traffic, "another-services-port", "waypoint-0.shop", false);
        traffic.timeline.add(&waypoint, &port_of_pay, |time| (time > ONSET).then_some(1));
        traffic.calls(&waypoint, CART, "ok", &interrupted);

        let edge = gateway(traffic, "another-listener", "edge-0.shop", true);
        traffic.calls(&edge, PAY, "ok", &[(ALWAYS, 30)]);
        let edge = gateway(traffic, "another-gateway", "edge-0.shop", true);
        traffic.calls(&edge, PAY, "ok", &interrupted);
        let green = gateway(traffic, "another-gateway", "green-0.shop", false);
        traffic.calls(&green, PAY, "ok", &[(DURING, 30)]);
        let edge = gateway(traffic, "idle", "edge-0.shop", false);
        traffic.calls(&edge, PAY, "ok", &interrupted);
        let edge = gateway(traffic, "drained", "edge-0.shop", true);
        traffic.calls(&edge, PAY, "ok", &[(0..ONSET - 8, 30)]);
        let edge = gateway(traffic, "brief", "edge-0.shop", true);
        traffic.calls(&edge, PAY, "ok", &[(BEFORE, 30), (ONSET + 2..END, 30)]);
    })
}

fn waypoint_that_loses_pay(traffic: &mut Traffic, case: &str) -> String {
    let waypoint = gateway(traffic, case, "waypoint-0.shop", false);
    let removals = format!("xdscope_service_removals_total{{name={PAY}}}");
    traffic.timeline.add(&waypoint, &removals, |time| (time > ONSET).then_some(1));
    traffic.calls(&waypoint, PAY, "ok", &[(BEFORE, 30), (AFTER, 30)]);
    waypoint
}

#[test]
fn a_service_that_is_gone_pages_unless_a_new_neighbour_takes_as_many_calls() -> Result<()> {
    Traffic::from_xdscope("", |traffic| {
        let neighbour = "payments.bank.svc.cluster.local";
        for (case, service, before, after, pages) in [
            ("renamed", neighbour, 0, 30, false),
            ("renamed-after-a-trial", neighbour, 1, 31, false),
            ("few-moved", neighbour, 0, 10, true),
            ("launch", neighbour, 0, 90, true),
            ("busy-neighbour", neighbour, 300, 330, true),
            ("another-namespace", CART, 0, 30, true),
        ] {
            let waypoint = waypoint_that_loses_pay(traffic, case);
            traffic.calls(&waypoint, service, "ok", &[(BEFORE, before), (ONSET..END, after)]);
            if pages {
                let labels = format!("cluster={case},namespace=shop,workload=waypoint");
                traffic.pages("GatewayLostListener", &labels);
            }
        }
    })
}

#[test]
fn a_service_that_is_gone_from_its_waypoint_pages_unless_it_still_exists() -> Result<()> {
    Traffic::from_xdscope("", |traffic| {
        for (case, deleted_at, listed_until, pages) in [
            ("deleted", Some(ONSET), ONSET + 1, true),
            ("left", Some(2), 0, false),
            ("left-as-another-was-deleted", Some(ONSET), END, false),
            ("unscraped", None, 0, true),
        ] {
            waypoint_that_loses_pay(traffic, case);
            let (place, info) = (format!("cluster={case},namespace=bank"), "kube_service_info");
            let listed = |time| (time < listed_until).then_some(1);
            traffic.timeline.add(&place, &format!("{info}{{service=pay}}"), listed);
            traffic.timeline.add(&place, &format!("{info}{{service=vault}}"), |_| Some(1));
            let istiod = format!("cluster={case},namespace=istio-system,pod=istiod");
            if let Some(moment) = deleted_at {
                let deletions = "pilot_k8s_reg_events{type=Services,event=delete}";
                traffic.timeline.add(&istiod, deletions, |time| (time > moment).then_some(1));
                traffic.timeline.add(&istiod, "pilot_services", |_| Some(9));
            }
            if pages {
                let labels = format!("cluster={case},namespace=shop,workload=waypoint");
                traffic.pages("GatewayLostListener", &labels);
            }
        }
    })
}

#[test]
fn a_lost_host_whose_requests_still_arrive_and_find_no_route_pages_once() -> Result<()> {
    Traffic::from_xdscope("", |traffic| {
        let removals = format!("xdscope_entrance_removals_total{{name={PAY}}}");
        for (case, counted_as) in [("remembered", PAY), ("forgotten", UNROUTED)] {
            let edge = gateway(traffic, case, "edge-0.shop", false);
            traffic.timeline.add(&edge, &removals, |time| (time > ONSET).then_some(1));
            traffic.calls(&edge, PAY, "ok", &[(BEFORE, 30), (AFTER, 30)]);
            traffic.calls(&edge, counted_as, "no_route", &[(DURING, 30)]);
        }
        traffic.pay_pages("remembered", "no_route");
        traffic.pages(LOST_ROUTES, "cluster=forgotten,namespace=shop,workload=edge");
    })
}

#[test]
fn an_applications_errors_page_only_where_they_began_with_an_edit_of_its_route() -> Result<()> {
    Traffic::from_xdscope("", |traffic| {
        for (case, service) in [("edited", PAY), ("another-edited", CART)] {
            let web = traffic.pod(case, "web-0.shop");
            traffic.outage(&web, PAY, "error_answer", 30);
            let errors = format!("xdscope_errors_after_edit_total{{name={service}}}");
            let so_far = |time: i64| (time > ONSET).then(|| 30 * (time - ONSET).min(4));
            traffic.timeline.add(&web, &errors, so_far);
        }
        traffic.pay_pages("edited", "error_answer");
    })
}

#[test]
fn the_page_for_a_retired_gateway_ends_after_its_stated_time() -> Result<()> {
    Traffic::from_xdscope("--shrink-window 11m", |traffic| {
        let edge = gateway(traffic, "retired", "edge-0.shop", true);
        traffic.calls(&edge, PAY, "ok", &[(BEFORE, 30)]);
        traffic.pages("GatewayLostListener", "cluster=retired,namespace=shop,workload=edge");
    })
}
