//! Reads every attribute and increments the series on each request. Metric ids are cached, and
//! the listener's name costs it nothing, which both count in its favour.

use std::cell::RefCell;
use std::collections::HashMap;

use proxy_wasm::hostcalls;
use proxy_wasm::traits::Context;
use proxy_wasm::types::MetricType;
use xdscope_core::istio;
use xdscope_core::metrics::catalog::REQUESTS;
use xdscope_core::traffic::attributes::istio_config;
use xdscope_core::traffic::outcome::{Ending, Outcome};

thread_local! {
    static IDS: RefCell<HashMap<String, u32>> = RefCell::default();
}

pub fn count(context: &impl Context) {
    let read = |path: [&str; 2]| context.get_property(path.to_vec()).unwrap_or_default();
    let text = |path| String::from_utf8(read(path)).unwrap_or_default();
    let integer = |path| read(path).try_into().map_or(0, u64::from_le_bytes);
    let (route, cluster) = (text(["xds", "route_name"]), text(["xds", "cluster_name"]));
    let outcome = Outcome::of(Ending {
        details: &text(["response", "code_details"]),
        flags: integer(["response", "flags"]),
        status: Some(integer(["response", "code"])),
        route: &route,
        cluster: &cluster,
        deadline_passed: false,
    });
    let series = REQUESTS.series(&[
        if integer(["xds", "listener_direction"]) == 1 { "inbound" } else { "outbound" },
        &text(["destination", "address"]),
        &route,
        &cluster,
        &istio::virtual_service(&istio_config(&read(["xds", "route_metadata"]))),
        &istio::destination_rule(&istio_config(&read(["xds", "cluster_metadata"]))),
        outcome.name(),
    ]);
    let define =
        |series: &String| hostcalls::define_metric(MetricType::Counter, series).unwrap_or_default();
    let id = IDS.with_borrow_mut(|ids| *ids.entry(series).or_insert_with_key(define));
    let _ = hostcalls::increment_metric(id, 1);
}
