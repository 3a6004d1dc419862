//! The report for programs. `null` is "not seen".

use serde_json::{Map, Value, json};
use xdscope_console::output::json_text;
use xdscope_core::checks::channels::{self, Purpose};

use super::conclusion::conclusion;
use super::report::{Judged, Report};
use crate::proxy::{Proxy, counts};
use crate::wording::time::time;

pub fn render(reports: &[Report<'_>], errors: &[anyhow::Error]) -> String {
    json_text(&json!({
        "version": 1,
        "proxies": reports.iter().map(proxy).collect::<Vec<_>>(),
        "errors": errors.iter().map(|error| format!("{error:#}")).collect::<Vec<_>>(),
    }))
}

fn proxy(report: &Report<'_>) -> Value {
    let proxy = report.proxy;
    let resources = counts::by_type(proxy).into_iter().map(|(kind, counts)| {
        let counts = counts.into_iter().map(|(state, count)| (state.to_owned(), count.into()));
        (kind.to_owned(), Value::Object(counts.collect()))
    });
    let (problem, message) = conclusion(report);
    json!({
        "source": proxy.label,
        "as_of": proxy.as_of().map(time),
        "as_of_is_exact": proxy.taken.is_some(),
        "node": node(proxy),
        "channels": control_clusters(proxy),
        "resources": resources.collect::<Map<_, _>>(),
        "checks": report.checks.iter().map(check).collect::<Vec<_>>(),
        "verdict": report.verdict(),
        "conclusion": {"problem": problem, "message": message},
    })
}

fn stated(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

fn node(proxy: &Proxy) -> Value {
    let (node, id) = (proxy.node(), proxy.istio_node());
    json!({
        "id": proxy.node_name(),
        "type": id.map(|id| id.node_type),
        "ip": id.map(|id| id.ip),
        "name": id.map(|id| id.name),
        "namespace": id.and_then(|id| stated(id.namespace)),
        "domain": id.map(|id| id.domain),
        "istio_version": node.and_then(|node| stated(&node.istio_version)),
        "envoy_version": node.and_then(|node| stated(&node.envoy_version)),
    })
}

fn control_clusters(proxy: &Proxy) -> Option<Vec<Value>> {
    let ads = proxy.bootstrap()?.ads.as_ref();
    let channels = channels::discover(&proxy.snapshot)?.into_iter().map(|channel| {
        json!({
            "name": channel.name,
            "carries": if channel.purpose == Purpose::Sds { "sds" } else { "xds" },
            "ads_api_type": ads.filter(|ads| ads.cluster == channel.name).map(|ads| &ads.api_type),
            "discovery": channel.discovery,
            "address": stated(&channel.transport.address),
            "unix_socket": channel.transport.unix_socket,
            "http2": channel.transport.http2,
            "keepalive": channel.transport.keepalive,
        })
    });
    Some(channels.collect())
}

fn check(Judged { check, answer }: &Judged) -> Value {
    json!({
        "id": check.id(),
        "verdict": answer.verdict,
        "subjects": answer.subjects(),
        "message": answer.message(),
        "next": answer.next,
        "findings": answer.findings,
    })
}
