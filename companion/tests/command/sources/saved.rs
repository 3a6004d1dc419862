//! Files as people save them.

use std::io::Write as _;
use std::process::Stdio;

use crate::run::{command, repository};
use anyhow::Result;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::capture::{HEALTHY, MISSING, SICK};
use super::report::Report;

pub fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

/// As protobuf's own JSON printer spells field names. Map keys such as type names keep theirs.
pub fn camel_case(value: &Value) -> Value {
    let respell = |key: &str| -> String {
        let mut words = key.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        words.fold(first, |all, word| all + &word[..1].to_uppercase() + &word[1..])
    };
    match value {
        Value::Array(items) => items.iter().map(camel_case).collect(),
        Value::Object(members) => (members.iter())
            .map(|(key, value)| {
                let is_field = !key.contains('.') && key.starts_with(char::is_lowercase);
                (if is_field { respell(key) } else { key.clone() }, camel_case(value))
            })
            .collect(),
        other => other.clone(),
    }
}

fn findings(report: &Report) -> Value {
    json!([report.proxy()["node"], report.proxy()["resources"], report.proxy()["checks"]])
}

pub fn section(dump: &Value, name: &str) -> Value {
    let mut sections = dump["configs"].as_array().into_iter().flatten();
    let wanted = format!(".{name}ConfigDump\"");
    let mut found = sections.find(|s| s["@type"].to_string().ends_with(&wanted)).cloned().unwrap();
    found.as_object_mut().unwrap().remove("@type");
    found
}

#[test]
fn every_way_of_saving_a_dump_gives_the_same_report() -> Result<()> {
    let dump = &SICK.dump;
    let plain = Report::of_bytes(dump)?;
    plain.shows(&[&format!("route_missing_cluster fail {MISSING}")])?;
    let value: Value = serde_json::from_str(dump)?;
    let yaml = xdscope_console::yaml::render(&value)?;
    let windows = dump.replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{windows}").encode_utf16().flat_map(order).collect()
    };
    let warning =
        "Defaulted container \"istio-proxy\" out of: istio-proxy, web, istio-init (init)\n";
    let progress = "  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current\n\
        \r  0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0";
    let istioctl_warning = "2026-01-31T09:00:00.000000Z\twarn\tan old client\n";
    let whole_number = regex::Regex::new(r"(?m)(: [0-9]+)(,?)$")?;
    let forms: [(&str, Vec<u8>); 17] = [
        ("numbers with a point", whole_number.replace_all(dump, "$1.0$2").as_bytes().into()),
        ("YAML with bare CRs", yaml.replace('\n', "\r").into()),
        ("one line", value.to_string().into()),
        ("camelCase", camel_case(&value).to_string().into()),
        ("YAML", yaml.clone().into()),
        ("YAML under a warning", format!("{warning}{yaml}").into()),
        ("YAML with CRLF", yaml.replace('\n', "\r\n").into()),
        ("YAML in a code fence", format!("```yaml\n{yaml}```\n").into()),
        ("gzip", gzip(dump.as_bytes())?),
        ("BOM", format!("\u{feff}{dump}").into()),
        ("CRLF", windows.clone().into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE, gzipped", gzip(&utf16(u16::to_be_bytes))?),
        ("kubectl's warning", format!("{warning}{dump}").into()),
        ("istioctl's warning", format!("{istioctl_warning}{dump}").into()),
        ("curl's progress", format!("{progress}{dump}\r100  9999  0:00:01  412k\n").into()),
        ("a prompt after it", format!("{dump}user@host:~$ ").into()),
    ];
    for (form, bytes) in forms {
        let report = Report::of_bytes(bytes)?;
        assert_eq!((report.status, findings(&report)), (1, findings(&plain)), "{form}");
    }
    Ok(())
}

#[test]
fn a_folder_loose_files_and_one_stream_on_stdin_all_pass_every_check() -> Result<()> {
    let folder = tempfile::tempdir()?;
    HEALTHY.save_in(folder.path())?;
    let whole = Report::of(&[folder.path().as_os_str(), "--strict".as_ref()])?;
    assert_eq!((whole.status, whole.proxies()), (0, 1), "{:#}", whole.json);

    let files: Vec<_> =
        HEALTHY.bug_report_files().map(|(name, _)| folder.path().join(name)).collect();
    assert_eq!(findings(&Report::of(&files)?), findings(&whole));

    let stream = folder.path().join("all");
    std::fs::write(&stream, HEALTHY.bug_report_files().map(|(_, text)| text).collect::<String>())?;
    let stdin = Stdio::from(std::fs::File::open(stream)?);
    assert_eq!(
        findings(&Report::from(command("diagnose -o json -").stdin(stdin))?),
        findings(&whole)
    );
    Ok(())
}

#[test]
fn each_document_alone_answers_what_it_can_and_leaves_the_rest_unknown() -> Result<()> {
    let counts = Report::of_bytes(&HEALTHY.dump)?.proxy()["resources"].clone();
    for (name, answers, counted) in [
        ("clusters", "channel_up pass xds-grpc sds-grpc", "cluster"),
        ("clusters?format=json", "channel_up pass xds-grpc sds-grpc", "cluster"),
        ("stats", "channel_up unknown sds-grpc", "listener"),
        ("stats?format=json", "config_rejected pass", "cluster"),
        ("stats/prometheus", "channel_up unknown sds-grpc", "cluster"),
        ("certs", "secret_expiry_timestamp_seconds pass", ""),
        ("server_info", "server_live pass", ""),
        ("listeners", "channel_up unknown", "listener"),
    ] {
        let report = Report::of_bytes(HEALTHY.get(name))?;
        report.shows(&[answers, "route_missing_cluster unknown", "listener_rejected unknown"])?;
        assert!(report.check("route_missing_cluster")["next"].to_string().contains("config_dump"));
        let resources = &report.proxy()["resources"];
        assert_eq!(resources[counted]["active"], counts[counted]["active"], "{name}");
        assert_eq!((report.status, &resources["route"]["active"]), (0, &Value::Null), "{name}");
    }
    let strict = tempfile::NamedTempFile::with_prefix("dump")?;
    std::fs::write(&strict, &HEALTHY.dump)?;
    assert_eq!(Report::of(&[strict.path().as_os_str(), "--strict".as_ref()])?.status, 1);
    Ok(())
}

#[test]
fn istioctls_separate_outputs_add_up_to_one_proxy() -> Result<()> {
    let dump: Value = serde_json::from_str(&SICK.dump)?;
    let resources = |name, lists: [&str; 2], pointers: [&str; 2]| -> Value {
        let section = section(&dump, name);
        let entries = lists.iter().flat_map(|list| section[list].as_array().into_iter().flatten());
        entries
            .filter_map(|entry| pointers.iter().find_map(|p| entry.pointer(p)).cloned())
            .collect()
    };
    let outputs = [
        section(&dump, "Bootstrap"),
        section(&dump, "Secrets"),
        resources("Clusters", ["static_clusters", "dynamic_active_clusters"], ["/cluster"; 2]),
        resources(
            "Listeners",
            ["static_listeners", "dynamic_listeners"],
            ["/listener", "/active_state/listener"],
        ),
        resources(
            "Routes",
            ["static_route_configs", "dynamic_route_configs"],
            ["/route_config"; 2],
        ),
        serde_json::from_str::<Value>(SICK.get("clusters?format=json"))?["cluster_statuses"].take(),
    ];
    let whole = Report::of_bytes(&SICK.dump)?;
    for as_yaml in [false, true] {
        let folder = tempfile::tempdir()?;
        for (index, output) in outputs.iter().map(camel_case).enumerate() {
            let text = if as_yaml {
                xdscope_console::yaml::render(&output)?
            } else {
                format!("{output:#}")
            };
            std::fs::write(folder.path().join(index.to_string()), text)?;
        }
        let report = Report::of(&[folder.path()])?;
        report.shows(&[
            &format!("route_missing_cluster fail {MISSING}"),
            "channel_up pass",
            "secret_rotation_overdue pass default",
            "listener_rejected unknown",
        ])?;
        for kind in ["listener", "cluster", "route_config", "secret"] {
            let active = |report: &Report| report.proxy()["resources"][kind]["active"].clone();
            assert_eq!(active(&report), active(&whole), "{kind}");
        }
        assert_eq!(report.proxy()["resources"]["cluster"]["warming"], Value::Null);
    }
    Ok(())
}

#[test]
fn a_dump_saved_one_resource_type_at_a_time_is_read() -> Result<()> {
    let parts = ["listeners", "active_clusters", "route_configs"]
        .map(|list| HEALTHY.get(&format!("config_dump?resource=dynamic_{list}")));
    let report = Report::of_bytes(parts.concat())?;
    report.shows(&["route_missing_cluster pass", "listener_rejected pass", "channel_info unknown"])
}

#[test]
fn two_dumps_stay_two_proxies_and_counters_follow_their_file_names() -> Result<()> {
    let folder = tempfile::tempdir()?;
    for (name, text) in [
        ("web-dump.json", &*HEALTHY.dump),
        ("pay-dump.json", &SICK.dump),
        ("pay-clusters.txt", SICK.get("clusters")),
    ] {
        std::fs::write(folder.path().join(name), text)?;
    }
    let report = Report::of(&[folder.path()])?;
    assert_eq!((report.proxies(), &report.proxy()["node"]["name"]), (2, &json!("pay-1")));
    report.shows(&["channel_up pass"])?;
    assert_eq!(report.json["proxies"][1]["conclusion"]["problem"], "unknown");
    Ok(())
}

#[test]
fn counters_that_come_twice_are_two_proxies_unless_their_names_differ_only_in_format() -> Result<()>
{
    for (kind, open, closed) in [
        ("stats", "xds-grpc.upstream_rq_active: 1", "xds-grpc.upstream_rq_active: 0"),
        ("clusters", "::rq_active::1", "::rq_active::0"),
    ] {
        let (web, pay) = (format!("web-{kind}.txt"), format!("pay-{kind}.txt"));
        let text = HEALTHY.get(kind).replace(";.", ".");
        let files = [(&*web, &*text), (&pay, &text.replace(open, closed))];
        let report = Report::of_files(&files)?;
        assert_eq!((report.status, report.proxies()), (1, 2), "{kind}");

        let report = Report::of_files(&[files[0], files[1], ("web-dump.json", &HEALTHY.dump)])?;
        assert_eq!((report.status, report.proxies()), (1, 2), "{kind}");
        assert_eq!(report.json["proxies"][1]["node"]["name"], "web-1");
    }
    let formats = [
        ("stats", HEALTHY.get("stats")),
        ("stats.prom", HEALTHY.get("stats/prometheus")),
        ("clusters", HEALTHY.get("clusters")),
        ("clusters?format=json", HEALTHY.get("clusters?format=json")),
    ];
    assert_eq!(Report::of_files(&formats)?.proxies(), 1);
    Ok(())
}

#[test]
fn files_that_are_named_after_different_proxies_are_not_joined() -> Result<()> {
    // The dump is that of the pod `pay-1`.
    for (dump, counters, proxies) in [
        ("pay-1-dump.json", "web-1-stats.txt", 2),
        ("pay-1-dump.json", "pay-2-stats.txt", 2),
        ("config_dump-pay-1.json", "stats-web-1.txt", 2),
        ("dump.json", "web-7d9f8-x2x4z.stats", 2),
        ("pay-1-dump.json", "pay-1-stats.txt", 1),
        ("pay-1-dump.json", "stats.txt", 1),
        ("incident-dump.json", "pay-1-stats.txt", 1),
        ("dump.json", "my-stats.txt", 1),
        ("dump-export.json", "stats-snapshot.txt", 1),
        ("pay-dump-20260131T090000.json", "pay-stats-20260131T090002.txt", 1),
        ("a.json", "b.txt", 1),
    ] {
        let report = Report::of_files(&[(dump, &SICK.dump), (counters, HEALTHY.get("stats"))])?;
        assert_eq!(report.proxies(), proxies, "{dump} and {counters}");
    }
    Ok(())
}

#[test]
fn a_saved_file_is_judged_as_of_when_it_was_taken() -> Result<()> {
    let secrets = std::fs::read(repository().join("tests/fixtures/certs.json"))?;
    let report = Report::of_bytes(&secrets)?;
    report.shows(&["secret_expiry_timestamp_seconds pass", "secret_rotation_overdue pass"])?;
    assert_eq!(report.proxy()["as_of"], "2021-03-01T08:00:00Z");

    let file = repository().join("tests/fixtures/certs.json");
    let later = Report::from(command("diagnose -o json --at 2021-03-02T04:00:00-05:00").arg(file))?;
    later.shows(&["secret_expiry_timestamp_seconds fail spiffe://cluster.local/ns/shop/sa/web"])
}

#[test]
fn the_v1_rest_answers_of_an_old_vm_are_checked_together() -> Result<()> {
    let report = Report::of(&[repository().join("tests/fixtures/v1")])?;
    report.shows(&[
        "route_missing_cluster fail out.c0ffee",
        "route_config_missing pass",
        "cluster_lost_endpoints warn out.db5432",
        "inbound_service pass",
    ])?;
    assert_eq!(report.proxy()["resources"]["listener"]["active"], 4);
    assert_eq!(report.proxy()["resources"]["cluster"]["active"], 3);
    Ok(())
}
