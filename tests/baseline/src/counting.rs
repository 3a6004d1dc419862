//! Reads every attribute and increments the series on each request. Metric ids are cached, and
//! the listener's name costs it nothing, which both count in its favour.

use std::cell::RefCell;
use std::collections::HashMap;

use proxy_wasm::hostcalls;
use proxy_wasm::traits::Context;
use proxy_wasm::types::MetricType;
use xdscope_core::istio;
use xdscope_core::metrics::catalog::REQUESTS;
use xdscope_core::traffic::attributes::{Attribute, integer, istio_config};
use xdscope_core::traffic::outcome::{Ending, Outcome};

thread_local! {
    static IDS: RefCell<HashMap<String, u32>> = RefCell::default();
}

pub fn count(context: &impl Context) {
    let read =
        |attribute: Attribute| context.get_property(attribute.path().to_vec()).unwrap_or_default();
    let text = |attribute| String::from_utf8(read(attribute)).unwrap_or_default();
    let (route, cluster) = (text(Attribute::RouteName), text(Attribute::ClusterName));
    let outcome = Outcome::of(Ending {
        details: &text(Attribute::ResponseDetails),
        flags: integer(&read(Attribute::ResponseFlags)),
        status: Some(integer(&read(Attribute::ResponseCode))),
        route: &route,
        cluster: &cluster,
    });
    let series = REQUESTS.series(&[
        if integer(&read(Attribute::ListenerDirection)) == 1 { "inbound" } else { "outbound" },
        &text(Attribute::DestinationAddress),
        &route,
        &cluster,
        &istio::virtual_service(&istio_config(&read(Attribute::RouteMetadata))),
        &istio::destination_rule(&istio_config(&read(Attribute::ClusterMetadata))),
        outcome.name(),
    ]);
    let define =
        |series: &String| hostcalls::define_metric(MetricType::Counter, series).unwrap_or_default();
    let id = IDS.with_borrow_mut(|ids| *ids.entry(series).or_insert_with_key(define));
    let _ = hostcalls::increment_metric(id, 1);
}
