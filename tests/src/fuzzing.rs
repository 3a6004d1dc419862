//! A fuzz target for each parser. `scripts/fuzz` wraps every `pub fn` here for cargo-fuzz.

use serde_json::json;
use xdscope::deploy::delivery::DeliveryArgs;
use xdscope_console::names;
use xdscope_core::certificate::Certificate;
use xdscope_core::istio::{self, ClusterName, NodeId};
use xdscope_core::metrics::encoding::{MAX_VALUE_BYTES, escape, unescape};
use xdscope_core::plugin::RootId;
use xdscope_core::settings::Settings;
use xdscope_core::time::Now;
use xdscope_core::traffic::attributes;
use xdscope_core::traffic::cap::Admitted;
use xdscope_core::traffic::listeners::ListenerTable;
use xdscope_core::traffic::sampler::Sampler;
use xdscope_core::traffic::tally::Tally;
use xdscope_core::watch::{Answer, Step, Watcher};
use xdscope_xds::address::Address;

/// The input is admin's answers in turn, with a NUL between them. That reaches every admin
/// parser, and every check behind them.
pub fn watcher(data: &[u8]) {
    let (mut watcher, mut now) = (Watcher::default(), Now { steady: 1 << 40, unix: 1 << 40 });
    let mut answers = data.split(|byte| *byte == 0);
    loop {
        match watcher.step(&Settings::default(), false, now) {
            Step::Wait(millis) => {
                now = Now { steady: now.steady + millis, unix: now.unix + millis }
            }
            Step::Probe(_) => watcher.probed(Some(true)),
            Step::Publish(publication) => {
                assert!(publication.writes.iter().all(|write| !write.series.contains('\n')))
            }
            Step::Get(_) => {
                let Some(mut body) = answers.next() else { return };
                watcher.answer(Answer::Ok { bytes: body.len() as u64, body: &mut body }, || now);
            }
        }
    }
}

/// The input is a certificate's DER.
pub fn certificate(data: &[u8]) {
    let body = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, data);
    Certificate::parse_pem(&format!(
        "-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----"
    ));
    Certificate::parse_pem(&String::from_utf8_lossy(data));
}

pub fn traffic(data: &[u8]) {
    attributes::node(data);
    attributes::istio_config(data);
    Admitted::decode(data).admit("series", 10);
    let mut tally = Tally::default();
    tally.add(data, &Default::default());
    let mut sampler = Sampler::default();
    tally.recent().for_each(|exchange| sampler.note(exchange));
    for line in sampler.lines(Now::default()) {
        assert!(line.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()));
    }
    for exchange in tally.flush(&ListenerTable::default(), 0, 0, Now::default()) {
        let (metric, labels) = exchange.labels();
        assert_eq!(metric.series(&labels).matches(';').count(), 1);
    }
}

/// Names, flags and settings.
pub fn text(data: &[u8]) {
    Settings::read_leniently(data);
    let _ = xdscope_console::settings::parse(data);
    let text = String::from_utf8_lossy(data).into_owned();
    let escaped = escape(&text);
    assert!(escaped.len() >= MAX_VALUE_BYTES || unescape(&escaped) == text);
    unescape(&text);
    let _ = (
        NodeId::parse(&text),
        ClusterName::parse(&text),
        istio::virtual_service(&text),
        RootId::parse(&text),
    );
    let _ = (names::label(&text), names::object_name(&text), text.parse::<Address>());
    // An image's digest takes too long to compute for every input.
    let _ = xdscope::deploy::image::parse_reference(&text, "");
    if !text.starts_with("oci://") {
        let _ = DeliveryArgs { module_url: Some(text), module_file: None }.resolve();
    }
}

pub fn diagnose(data: &[u8]) {
    assert!(!xdscope_inspect::diagnose::diagnose_bytes(data).contains('\u{1b}'));
}

/// The input is a target, a NUL, and saved documents.
pub fn trace(data: &[u8]) {
    let mut parts = data.splitn(2, |byte| *byte == 0);
    let target = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let documents = parts.next().unwrap_or_default();
    for inbound in [false, true] {
        let printed = xdscope_inspect::trace::trace_bytes(documents, &target, inbound);
        assert!(!printed.unwrap_or_default().contains('\u{1b}'));
    }
}

/// The input is one proxy's saved documents, a NUL, and another's.
pub fn diff(data: &[u8]) {
    use xdscope_inspect::diff::diff_bytes;
    let mut parts = data.splitn(2, |byte| *byte == 0);
    let [a, b] = [(); 2].map(|()| parts.next().unwrap_or_default());
    assert!(!diff_bytes(a, b).unwrap_or_default().1.contains('\u{1b}'));
    assert_eq!(diff_bytes(a, a).unwrap_or_default().0, 0, "a proxy differs from itself");
}

/// The input is lines of a log. A first entry makes sure that they are read as one.
pub fn log(data: &[u8]) {
    diagnose(&[b"2026-01-31T09:00:00.000000Z\tinfo\txdsproxy\tstarting\n", data].concat());
    let refusal = xdscope_inspect::formats::refusal::summarise(&String::from_utf8_lossy(data));
    assert!(!refusal.text.contains("-----BEGIN") && !refusal.text.contains('\n'));
}

/// The input is lines of an access log, and failure samples.
pub fn access_log(data: &[u8]) {
    diagnose(data);
    for proxy in xdscope_inspect::fetch::from_bytes(data).proxies {
        for failure in proxy.logged_failures() {
            assert!(!failure.path.contains('?') && failure.path.matches('/').count() <= 2);
            assert!(!failure.host.contains('@'));
        }
    }
}

/// The input is a plain Envoy's own config file.
pub fn bootstrap(data: &[u8]) {
    diagnose(data);
    trace(&[b"http://127.0.0.1:10000/\0", data].concat());
}

/// Whatever YAML is accepted must have become JSON.
pub fn yaml(data: &[u8]) {
    let documents = xdscope_console::yaml::to_json(&String::from_utf8_lossy(data));
    for json in documents.unwrap_or_default() {
        serde_json::from_str::<&serde_json::value::RawValue>(&json).expect("JSON");
    }
}

/// The input is an RBAC filter's settings, which a request is then traced through.
pub fn policy(data: &[u8]) {
    let Ok(settings) = serde_json::from_slice::<serde_json::Value>(data) else { return };
    let route = json!({"match": {"prefix": "/"}, "direct_response": {"status": 200}});
    let manager = json!({"name": "http_connection_manager", "config": {
        "http_filters": [{"name": "rbac", "config": settings}],
        "route_config": {"virtual_hosts": [{"domains": ["*"], "routes": [route]}]},
    }});
    let address = json!({"socket_address": {"address": "0.0.0.0", "port_value": 80}});
    let listeners = json!([{"address": address, "filter_chains": [{"filters": [manager]}]}]);
    trace(format!("http://192.0.2.1/a/b\0{listeners}").as_bytes());
}

/// What kubectl and istiod print. The target `diagnose` reaches the judgement of istiod's answers.
pub fn cluster_answers(data: &[u8]) {
    use xdscope_inspect::fetch::{istiod, pod_list};
    use xdscope_inspect::formats::json::Json;
    for pod in pod_list::parse(data).unwrap_or_default() {
        assert!(!pod.name.starts_with('-') && !pod.namespace.starts_with('-'));
    }
    let text = String::from_utf8_lossy(data);
    istiod::is_config(Json::new(&text));
    for status in istiod::statuses(Json::new(&text)).unwrap_or_default() {
        assert!(status.errors.iter().all(|error| !error.reason.contains("-----BEGIN")));
    }
}
