//! The events that are read out of real logs, however they were wrapped.

use std::path::Path;

use serde_json::json;
use xdscope_core::label_values::ConfigType;
use xdscope_inspect::fetch;
use xdscope_inspect::formats::agent_log::{AgentLog, Event};
use xdscope_inspect::formats::refusal;

fn saved(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved/logs");
    std::fs::read_to_string(folder.join(format!("{name}.log"))).unwrap()
}

fn read(text: &str) -> AgentLog {
    let mut gathered = fetch::from_bytes(text.as_bytes());
    assert!(gathered.errors.is_empty() && gathered.proxies.len() == 1, "{:?}", gathered.errors);
    gathered.proxies.remove(0).log.unwrap()
}

fn text_of(log: &AgentLog, event: Event) -> &str {
    log.latest(event).map_or("", |entry| &entry.text)
}

/// A line of plain Envoy's, so many seconds past nine.
fn envoy(seconds: u32, message: &str) -> String {
    format!(
        "[2026-01-31 09:{:02}:{:02}.000][1][warning][config] [a.cc:1] {message}\n",
        seconds / 60,
        seconds % 60
    )
}

fn agent(messages: &[&str]) -> String {
    messages
        .iter()
        .map(|message| format!("2026-01-31T09:00:00.000000Z\twarn\t{message}\n"))
        .collect()
}

const REFUSED: &str =
    "DeltaAggregatedResources gRPC config stream to xds closed: 14, upstream connect error";
const TIME: &str = "2026-01-31T09:00:00.123456789Z";

#[test]
fn every_wrapping_gives_the_same_events() {
    let wrappings: [fn(&str) -> String; 11] = [
        |line| format!("2026-01-31T09:00:00.123Z {line}\n"),
        |line| format!("{line}\r\n"),
        |line| format!("[pod/web-1/istio-proxy] {line}\n"),
        |line| format!("{TIME} {line}\n"),
        |line| {
            format!("[pod/web-1/istio-proxy] {TIME} {line}\n[pod/web-1/web] Error: of the app\n")
        },
        |line| format!("{TIME} stderr F {line}\n"),
        |line| {
            let (start, end) = line.split_at(line.len() / 2);
            format!("{TIME} stdout P {start}\n{TIME} stdout F {end}\n")
        },
        |line| {
            format!("{}\n", json!({"log": format!("{line}\n"), "stream": "stderr", "time": TIME}))
        },
        |line| format!("envoy-1  | {line}\n"),
        |line| format!("\u{1b}[36menvoy-1  | \u{1b}[0m{line}\n"),
        |line| format!("Jan 31 09:00:00 vm-1 envoy[42]: {line}\n"),
    ];
    for name in ["rejections-1.40", "untrusted-istiod", "agent-exits", "json"] {
        let text = saved(name);
        for (number, wrap) in wrappings.iter().enumerate() {
            let wrapped: String = text.lines().map(wrap).collect();
            assert_eq!(
                format!("{:#?}", read(&wrapped)),
                format!("{:#?}", read(&text)),
                "{name}, {number}"
            );
        }
    }
}

#[test]
fn any_layout_of_a_line_is_read_and_only_istios_is_taken_for_istio() {
    let time = "2026-01-31T09:00:00.000Z";
    for (line, is_istio) in [
        (envoy(0, REFUSED), false),
        (format!("web-1 envoy {}", envoy(0, REFUSED)), false),
        (json!({"message": REFUSED, "severity": "WARNING", "timestamp": time}).to_string(), false),
        (format!(r#"time="{time}" level=warning msg="[{REFUSED}" subsys=envoy-config"#), false),
        (format!("W {time} config: {REFUSED}"), false),
        (format!("{time}\twarning\tenvoy config\t{REFUSED}\tthread=1"), true),
        (
            json!({"level": "warning", "time": time, "scope": "envoy config", "msg": REFUSED})
                .to_string(),
            true,
        ),
    ] {
        let log = read(&line);
        let at = log.latest(Event::XdsSocketFailed).and_then(|entry| entry.at);
        assert_eq!(
            (at, log.xds_cluster(), log.is_istio()),
            (Some(1_769_850_000_000), Some("xds"), is_istio),
            "{line}"
        );
    }
}

#[test]
fn a_rejection_of_many_lines_is_cut_to_the_resource_and_the_cause() {
    for version in ["1.36", "1.40"] {
        let log = read(&saved(&format!("rejections-{version}")));
        let [ring, maglev] = log.all(Event::Rejected(ConfigType::Cds)) else { panic!("{log:#?}") };
        assert_eq!(ring.subject, "outbound|80||pay.shop.svc.cluster.local");
        assert!(
            ring.text.starts_with(&ring.subject) && ring.text.ends_with("8388608)"),
            "{ring:?}"
        );
        assert!(maglev.subject.contains("ads.shop") && maglev.text.ends_with("prime number"));
        let listener = text_of(&log, Event::Rejected(ConfigType::Lds));
        assert!(listener.contains("virtualInbound: Proto constraint"), "{listener}");
        assert!(
            text_of(&log, Event::Rejected(ConfigType::Rds)).ends_with("DOWNSTREAM_REMOTE_ADDR")
        );
    }
}

#[test]
fn a_resource_that_is_quoted_after_its_cause_is_left_out_with_its_key() {
    let cause = "Proto constraint validation failed (SecretValidationError.Name: bad)";
    let refusal = refusal::summarise(&format!(
        "{cause}: name: \"tls\"\nprivate_key {{ inline_string: \"KEY\" }}"
    ));
    assert_eq!(refusal.text, format!("tls: {cause}"));
}

#[test]
fn an_agent_that_exits_at_start_leaves_its_last_words_on_either_stream() {
    let text = saved("agent-exits");
    let without =
        |start| text.lines().filter(|line| !line.contains(start)).collect::<Vec<_>>().join("\n");
    for text in [text.clone(), without("Error: "), without("\terror\t")] {
        assert!(text_of(&read(&text), Event::Exited).ends_with("root-cert.pem"));
    }
    let unlisted = agent(&["Proxy role"]) + "Error: unknown flag: --foo\n";
    assert_eq!(text_of(&read(&unlisted), Event::Exited), "unknown flag: --foo");
    assert!(fetch::from_bytes(b"Error: no such pod\n").proxies.is_empty());
}

#[test]
fn the_cause_outlasts_the_retries_and_the_readiness_probe() {
    let log = read(&saved("untrusted-istiod"));
    let (event, entry) = log.first_cause().unwrap();
    assert!(
        event == Event::CertificateFailed && entry.text.contains("unknown authority"),
        "{entry:?}"
    );
    assert!(!entry.text.contains("later"), "{entry:?}");

    let failed = |cause| format!("cache\tresource:default failed to sign: {cause}");
    let causes =
        ["the token has expired", "context deadline exceeded", "the connection was refused"]
            .map(failed);
    let text = |count| {
        text_of(
            &read(&agent(&causes.each_ref().map(String::as_str)[..count])),
            Event::CertificateFailed,
        )
        .to_owned()
    };
    assert!(text(2).ends_with("expired"));
    assert!(text(3).contains("expired; later: ") && text(3).ends_with("refused"));

    let recovered = agent(&[&causes[0], "cache\tgenerated new workload certificate", &causes[1]]);
    assert!(text_of(&read(&recovered), Event::CertificateFailed).ends_with("exceeded"));
}

#[test]
fn a_secret_fails_until_the_log_shows_it_read() {
    let mended = saved("late-certificate");
    let failing = read(&mended[..mended.trim_end().rfind('\n').unwrap()]);
    let [failure] = failing.all(Event::SecretFailed) else { panic!("{failing:#?}") };
    assert!(failure.subject.starts_with("file-cert:/etc/pay-certs/tls.crt"));
    assert!(failure.text.ends_with("no such file or directory"), "{failure:?}");
    assert!(read(&mended).all(Event::SecretFailed).is_empty());
}

#[test]
fn an_sds_stream_that_failed_at_start_is_forgotten_once_the_proxy_is_ready() {
    let failed = "envoy config\tStreamSecrets gRPC config stream to sds-grpc closed: 14, refused";
    assert!(read(&agent(&[failed])).latest(Event::SecretFailed).is_some());
    assert!(read(&agent(&[failed, "Envoy proxy is ready"])).latest(Event::SecretFailed).is_none());
}

#[test]
fn a_fetch_has_timed_out_until_config_of_its_type_comes() {
    let text = saved("nothing-comes");
    assert!(read(&text).latest(Event::FetchTimedOut(ConfigType::Cds)).is_some());
    let log = read(&(text + &envoy(0, "cds: add 3 cluster(s), remove 1 cluster(s)")));
    assert!(log.latest(Event::FetchTimedOut(ConfigType::Cds)).is_none());
    assert!(log.latest(Event::FetchTimedOut(ConfigType::Lds)).is_some());
}

#[test]
fn a_failed_stream_keeps_the_transports_reason() {
    assert!(
        text_of(&read(&saved("json")), Event::XdsSocketFailed)
            .contains("CERTIFICATE_VERIFY_FAILED")
    );
    assert!(
        text_of(&read(&saved("refused")), Event::XdsSocketFailed).ends_with("Connection refused")
    );
    let only_in_braces =
        format!("{REFUSED}{{reset{{failure|delayed_connect_error:_Connection_refused}}}}");
    assert!(
        text_of(&read(&envoy(0, &only_in_braces)), Event::XdsSocketFailed)
            .ends_with("Connection refused")
    );
}

#[test]
fn plain_envoys_stream_is_not_failing_after_an_update_a_long_silence_or_a_routine_close() {
    let stands = |text: String| {
        let log = read(&text);
        [Event::XdsSocketFailed, Event::XdsFailed]
            .iter()
            .any(|event| log.standing(*event, &[Event::XdsConnected]).is_some())
    };
    assert!(stands(envoy(0, REFUSED) + &envoy(60, "something else")));
    assert!(!stands(envoy(0, REFUSED) + &envoy(600, "something else")));
    assert!(!stands(envoy(0, REFUSED) + &envoy(1, "lds: add/update listener 'http'")));
    assert!(!stands(envoy(0, "StreamAggregatedResources gRPC config stream to xds closed: 13, ")));
}

#[test]
fn an_agents_fatal_line_is_its_exit_and_a_filters_critical_line_is_not() {
    let after = |line: &str| {
        read(&format!("{}2026-01-31T09:00:01.000000Z\t{line}\n", agent(&["Proxy role"])))
    };
    let fatal = after("fatal\tinvalid prometheus scrape configuration");
    assert_eq!(text_of(&fatal, Event::Exited), "invalid prometheus scrape configuration");
    assert!(after("critical\tenvoy lua a.cc:1\tscript log: hello").latest(Event::Exited).is_none());
}

#[test]
fn an_older_agents_numbered_stream_to_istiod_is_seen_to_fail() {
    let ended = |side: &str| {
        read(&agent(&[&format!(
            "xdsproxy\t{side} [3] terminated with unexpected error no such host"
        )]))
    };
    assert!(text_of(&ended("upstream"), Event::XdsFailed).ends_with("no such host"));
    assert!(ended("downstream").latest(Event::XdsFailed).is_none());
}

#[test]
fn a_refused_file_gets_its_type_from_the_reason() {
    for (reason, config_type) in [
        ("Error adding/updating cluster(s) pay: invalid hex string", ConfigType::Cds),
        ("Error adding/updating listener(s) web: route: unknown cluster 'pay'", ConfigType::Lds),
        ("Only unique values for domains are permitted", ConfigType::Rds),
    ] {
        let log = read(&envoy(0, &format!("Filesystem config update rejected: {reason}")));
        assert_eq!(text_of(&log, Event::Rejected(config_type)), reason);
    }
}
