//! The page for a service whose traffic fails, and what must not raise it.

use anyhow::Result;
use xdscope_core::traffic::calls::{INBOUND, UNROUTED};

use crate::calls::*;
use crate::promtool::firing;

#[test]
fn failures_of_any_kind_page_once_they_have_taken_the_place_of_successes() -> Result<()> {
    Traffic::from_each_source(|traffic| {
        for reason in ["reset", "no_answer", "rate_limited", "no_route", "passthrough"] {
            for (case, failing) in [("all", 30), ("half", 15)] {
                let case = format!("{case}-{reason}");
                let web = traffic.pod(&case, "web-0.shop");
                traffic.outage(&web, PAY, reason, failing);
                traffic.pay_pages(&case, reason);
            }
        }
        // A caller that waits for each answer sends far less to a server that hangs.
        let web = traffic.pod("waiting", "web-0.shop");
        traffic.calls(&web, PAY, "ok", &[(BEFORE, 3_000), (AFTER, 3_000)]);
        traffic.calls(&web, PAY, "no_answer", &[(DURING, 3)]);
        traffic.pay_pages("waiting", "no_answer");

        let web = traffic.pod("slow", "web-0.shop");
        traffic.calls(&web, PAY, "ok", &[(BEFORE, 3), (AFTER, 3)]);
        traffic.calls(&web, PAY, "rate_limited", &[(DURING, 3)]);
        traffic.pay_pages("slow", "rate_limited");

        let web = traffic.pod("never-worked", "web-0.shop");
        traffic.calls(&web, PAY, "no_healthy_upstream", &[(DURING, 4)]);
        traffic.pay_pages("never-worked", "no_healthy_upstream");
    })
}

#[test]
fn a_servers_sidecar_pages_under_its_callers_name_for_it_and_its_application_does_not() -> Result<()>
{
    Traffic::from_each_source(|traffic| {
        for (case, refusal) in [("denies", "denied_rbac"), ("is-down", "connect_failed")] {
            let (web, pay) = (traffic.pod(case, "web-0.shop"), traffic.pod(case, "pay-0.bank"));
            traffic.outage(&web, PAY, "error_answer", 30);
            traffic.outage(&pay, INBOUND, refusal, 30);
            traffic.pay_pages(case, refusal);
        }
        // The server hardly notices, because its other callers are well.
        let [web, cart, pay] =
            ["web-0.shop", "cart-0.shop", "pay-0.bank"].map(|it| traffic.pod("one", it));
        traffic.outage(&web, PAY, "error_answer", 30);
        traffic.calls(&cart, PAY, "ok", &[(ALWAYS, 9_000)]);
        traffic.calls(&pay, INBOUND, "ok", &[(ALWAYS, 9_000)]);
        traffic.calls(&pay, INBOUND, "denied_rbac", &[(DURING, 30)]);
        traffic.pay_pages("one", "denied_rbac");

        let [web, pay, ledger] =
            ["web-0.shop", "pay-0.bank", "ledger-0.bank"].map(|it| traffic.pod("two", it));
        traffic.outage(&web, PAY, "error_answer", 30);
        traffic.outage(&pay, INBOUND, "denied_rbac", 30);
        traffic.outage(&ledger, INBOUND, "rate_limited", 60);
        traffic.pay_pages("two", "error_answer");

        let pay = traffic.pod("unseen-callers", "pay-0.bank");
        traffic.outage(&pay, INBOUND, "denied_rbac", 30);
        let labels =
            "cluster=unseen-callers,namespace=bank,service=inbound:pay.bank,reason=denied_rbac";
        traffic.pages("ServiceFailingTraffic", labels);

        let [web, pay] = ["web-0.shop", "pay-0.bank"].map(|pod| traffic.pod("application", pod));
        traffic.outage(&web, PAY, "error_answer", 30);
        traffic.calls(&pay, INBOUND, "ok", &[(ALWAYS, 30)]);
        traffic.calls(&pay, INBOUND, "denied_rbac", &[(ALWAYS, 300)]);

        let [web, dead, live] =
            ["web-0.shop", "pay-0.bank", "pay-1.bank"].map(|it| traffic.pod("retried", it));
        traffic.calls(&web, PAY, "ok", &[(ALWAYS, 60)]);
        traffic.outage(&dead, INBOUND, "connect_failed", 30);
        traffic.calls(&live, INBOUND, "ok", &[(ALWAYS, 30), (DURING, 30)]);
    })
}

#[test]
fn blips_scanners_standing_denials_and_traffic_that_stops_page_nobody() -> Result<()> {
    Traffic::from_each_source(|traffic| {
        for reason in ["connect_failed", "no_route"] {
            // A minute can touch three scrapes.
            let web = traffic.pod(&format!("brief-{reason}"), "web-0.shop");
            traffic.calls(&web, PAY, "ok", &[(BEFORE, 30), (ONSET + 3..END, 30)]);
            traffic.calls(&web, PAY, reason, &[(ALWAYS, 1), (ONSET..ONSET + 3, 30)]);
        }
        let [web, cart] = ["web-0.shop", "cart-0.shop"].map(|pod| traffic.pod("rare", pod));
        traffic.calls(&web, PAY, "ok", &[(ALWAYS, 4)]);
        traffic.calls(&web, PAY, "timeout", &[(DURING, 1)]);
        traffic.calls(&cart, PAY, "ok", &[(ALWAYS, 100)]);

        let edge = traffic.pod("scanner", "edge-0.shop");
        traffic.calls(&edge, PAY, "ok", &[(ALWAYS, 30)]);
        traffic.calls(&edge, UNROUTED, "no_route", &[(DURING, 600)]);
        traffic.calls(&edge, PAY, "rate_limited", &[(DURING, 600)]);
        let edge = traffic.pod("stops", "edge-0.shop");
        traffic.calls(&edge, PAY, "ok", &[(BEFORE, 30)]);
        traffic.calls(&edge, UNROUTED, "no_route", &[(ALWAYS, 600)]);
        traffic.calls(&edge, PAY, "rate_limited", &[(ALWAYS, 5)]);

        let [web, cart, pay] =
            ["web-0.shop", "cart-0.shop", "pay-0.bank"].map(|it| traffic.pod("denied", it));
        traffic.calls(&web, PAY, "ok", &[(ALWAYS, 30)]);
        traffic.calls(&cart, PAY, "error_answer", &[(DURING, 600)]);
        traffic.calls(&pay, INBOUND, "ok", &[(ALWAYS, 30)]);
        traffic.calls(&pay, INBOUND, "denied_rbac", &[(DURING, 600)]);
    })
}

#[test]
fn a_page_says_what_to_run_and_keeps_its_labels_when_the_reason_or_the_caller_changes() -> Result<()>
{
    Traffic::from_xdscope("", |traffic| {
        let web = traffic.pod("reasons", "web-0.shop");
        traffic.calls(&web, PAY, "ok", &[(ALWAYS, 30)]);
        traffic.calls(&web, PAY, "reset", &[(ONSET..32, 30)]);
        traffic.calls(&web, PAY, "timeout", &[(32..REPAIR, 30)]);
        traffic.pay_pages("reasons", "reset");
        let description =
            format!("50% of its calls fail, mostly with reset. Run: xdscope why {PAY} -n bank");
        let page = |case: &str, reason: &str, description: String| {
            let labels = format!("cluster={case},namespace=bank,service={PAY},reason={reason}");
            firing("ServiceFailingTraffic", "critical", &labels)
                .saying(format!("Traffic to {PAY} is failing, mostly with {reason}"), description)
        };
        let lost =
            format!("100% of its calls fail, mostly with no_route. Run: xdscope why {PAY} -n bank");
        let pages = [page("reasons", "reset", description), page("replaced", "no_route", lost)];
        traffic.timeline.expect_pages([30], &pages);
        let callers = "cluster=reasons,namespace=shop,pod=web-0,severity=warning";
        traffic.timeline.expect_any(REPAIR, &["ServiceFailingTraffic"], callers);

        // The new pod never saw the service answer, so it cannot name what fails.
        let old = traffic.pod_living("replaced", "web-5d8f7c9b64-b7x2k.shop", 0..33, 1);
        traffic.calls(&old, PAY, "ok", &[(BEFORE, 30)]);
        traffic.calls(&old, PAY, "no_route", &[(ONSET..32, 30)]);
        let new = traffic.pod_living("replaced", "web-7c9d5b8f44-m4zq9.shop", 32..END + 1, 1);
        traffic.calls(&new, UNROUTED, "no_route", &[(32..REPAIR, 30)]);
        traffic.calls(&new, PAY, "ok", &[(AFTER, 30)]);
        traffic.pay_pages("replaced", "no_route");
    })
}

#[test]
fn callers_that_send_little_have_no_share_or_have_lost_a_name_still_page() -> Result<()> {
    Traffic::from_xdscope("", |traffic| {
        for number in 0..6 {
            let caller = traffic.pod("many", &format!("app{number}-0.shop"));
            traffic.outage(&caller, PAY, "connect_failed", 3);
        }
        traffic.pay_pages("many", "connect_failed");
        for (case, each) in [("sustained", 30), ("trickle", 2)] {
            let web = traffic.pod_living(case, "web-0.shop", 0..END + 1, 0);
            traffic.calls(&web, PAY, "timeout", &[(DURING, each)]);
        }
        traffic.pay_pages("sustained", "timeout");

        for (case, name, service) in [
            ("capped", "__overflow__", "unnamed:web.shop"),
            ("outside", "cache.example.com", "cache.example.com"),
        ] {
            let web = traffic.pod(case, "web-0.shop");
            traffic.calls(&web, name, "connect_failed", &[(DURING, 4)]);
            let labels =
                format!("cluster={case},namespace=shop,service={service},reason=connect_failed");
            traffic.pages("ServiceFailingTraffic", &labels);
        }
        // A host outside the mesh fails, and the caller's new pod never saw it answer.
        let old = traffic.pod_living("restart", "web-5d8f7c9b64-b7x2k.shop", 0..33, 1);
        traffic.calls(&old, "__overflow__", "passthrough", &[(ONSET..32, 30)]);
        let new = traffic.pod_living("restart", "web-7c9d5b8f44-m4zq9.shop", 32..END + 1, 1);
        traffic.calls(&new, UNROUTED, "passthrough", &[(32..REPAIR, 30)]);
        // Another of its hosts has always failed, and must not keep the page up after the repair.
        let steady = traffic.pod("steady", "web-0.shop");
        traffic.calls(&steady, "__overflow__", "passthrough", &[(DURING, 30)]);
        traffic.calls(&steady, UNROUTED, "passthrough", &[(ALWAYS, 30)]);
        for case in ["restart", "steady"] {
            let labels = format!(
                "cluster={case},namespace=shop,service=unnamed:web.shop,reason=passthrough"
            );
            traffic.pages("ServiceFailingTraffic", &labels);
        }
        let web = traffic.pod("labels", "web-0.shop") + ",tag=v1,name=web,outcome=good,service=web";
        traffic.outage(&web, PAY, "rate_limited", 30);
        traffic.pay_pages("labels", "rate_limited");
    })
}

#[test]
fn a_service_can_have_its_own_thresholds_or_none() -> Result<()> {
    let flags = format!(
        "--services {PAY}/failed_share=0.6,{CART}=off,patient/for=1h,touchy/failed_share=0.01"
    );
    Traffic::from_xdscope(&flags, |traffic| {
        for (case, service, failing) in [
            ("half", PAY, 15),
            ("all", PAY, 30),
            ("off", CART, 30),
            ("for", "patient", 30),
            ("low", "touchy", 1),
        ] {
            let web = traffic.pod(case, "web-0.shop");
            traffic.outage(&web, service, "reset", failing);
        }
        traffic.pay_pages("all", "reset");
        traffic.pages(
            "ServiceFailingTraffic",
            "cluster=low,namespace=shop,service=touchy,reason=reset",
        );
    })
}
