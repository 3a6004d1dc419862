//! `xdscope snapshot`: the same verdicts as its source, and none of its secrets.

use std::io::Read as _;
use std::path::PathBuf;
use std::process::Output;

use anyhow::{Context as _, Result, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::run::{command, repository, stderr};

/// A user with a folder to work in, and a key of their own.
struct User(tempfile::TempDir);

impl User {
    fn new() -> Result<Self> {
        let user = Self(tempfile::tempdir()?);
        let saved = repository().join("companion/inspect/tests/saved");
        std::os::unix::fs::symlink(saved, user.path("saved"))?;
        Ok(user)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Result<Output> {
        let mut command = command(arguments);
        command.current_dir(self.0.path()).env_remove("XDSCOPE_SNAPSHOT_KEY_FILE");
        Ok(command.env("XDG_CONFIG_HOME", self.path("config")).output()?)
    }

    fn stdout(&self, arguments: &str) -> Result<(Option<i32>, String)> {
        let output = self.run(arguments)?;
        Ok((output.status.code(), String::from_utf8(output.stdout)?))
    }

    /// Returns what the file holds, unpacked.
    fn snapshot(&self, source: &str, file: &str) -> Result<String> {
        let output = self.run(&format!("snapshot {source} -o {file}"))?;
        ensure!(output.status.success(), "{source}: {}", stderr(&output));
        let (mut text, packed) = (String::new(), std::fs::File::open(self.path(file))?);
        flate2::read::GzDecoder::new(packed).read_to_string(&mut text)?;
        Ok(text)
    }

    fn verdicts(&self, source: &str) -> Result<Vec<String>> {
        let (code, report) = self.stdout(&format!("diagnose -o json {source}"))?;
        let report: Value = serde_json::from_str(&report)?;
        let checks = report["proxies"][0]["checks"].as_array().into_iter().flatten();
        let verdicts = checks
            .map(|check| format!("{} {} {}", check["id"], check["verdict"], check["subjects"]));
        let all: Vec<_> = verdicts.chain([format!("exit {code:?}")]).collect();
        ensure!(all.len() > 20, "{source} gave no checks");
        Ok(all)
    }
}

/// Each folder and file under `saved` that holds one proxy.
fn saved_proxies(user: &User) -> Result<Vec<String>> {
    let mut sources = Vec::new();
    for folder in ["saved", "saved/admin", "saved/logs", "saved/restart", "saved/trace"] {
        for entry in std::fs::read_dir(user.path(folder))? {
            let source = format!("{folder}/{}", entry?.file_name().display());
            let is_one = match folder {
                "saved" => {
                    !["admin", "logs", "restart", "trace"].iter().any(|f| source.ends_with(f))
                }
                "saved/restart" => source.ends_with("-dump.json"),
                _ => true,
            };
            sources.extend(is_one.then_some(source));
        }
    }
    Ok(sources)
}

/// A dump with a secret in each kind of place. Every one has the word CANARY in it.
fn dump_with_secrets(header: &str, has_key_in_chain: bool) -> String {
    let pem = "-----BEGIN PRIVATE KEY-----\nCANARY\n-----END PRIVATE KEY-----\n";
    let certificate = include_str!("../../../core/tests/core/certificates/shop.pem");
    let http_filters = json!([
        {"name": "lua", "typed_config": {"inline_code": "CANARY", "default_source_code": {"inline_string": "CANARY"}}},
        {"name": "wasm", "typed_config": {"config": {
            "configuration": {"value": "CANARY"},
            "vm_config": {"environment_variables": {"key_values": {"A": "CANARY"}}},
        }}},
        {"name": "jwt", "typed_config": {"providers": {"p": {"local_jwks": {"inline_string": r#"{"keys": [{"k": "CANARY"}]}"#}}}}},
        {"name": "authz", "typedConfig": {"grpcService": {"initialMetadata": [{"key": "a", "value": "CANARY"}]}}},
        {"name": "own", "typed_config": {"client_secret": "CANARY", "api_token": {"value": "CANARY"}, "url": "https://me:CANARY@example.com/"}},
    ]);
    let route = json!({
        "match": {"prefix": "/", "headers": [{"name": "X-Api-Key", "string_match": {"exact": "CANARY"}}]},
        "direct_response": {"status": 200, "body": {"inline_string": "CANARY"}},
        "request_headers_to_add": [{"header": {"key": "x-team", "value": header}}],
        "response_headers_to_add": [{"header": {"key": "x-raw", "raw_value": "CANARY"}}],
    });
    let manager = json!({"name": "envoy.filters.network.http_connection_manager", "typed_config": {
        "http_filters": http_filters,
        "route_config": {"name": "web", "virtual_hosts": [{"name": "web", "domains": ["*"], "routes": [route]}]},
    }});
    let listener = json!({
        "name": "web",
        "address": {"socket_address": {"address": "0.0.0.0", "port_value": 80}},
        "filter_chains": [{"filters": [manager]}],
    });
    let refused = json!({"details": r#"bad header { value: "CANARY" } in CANARY7x1"#});
    let chain = json!({"inline_bytes": STANDARD.encode([certificate, if has_key_in_chain { pem } else { "" }].concat())});
    let node = json!({"id": "web", "metadata": {"ISTIO_VERSION": "1.30.0", "PROXY_CONFIG": {"proxyMetadata": {"A": "CANARY"}}}});
    json!({"configs": [
        {"@type": "type.googleapis.com/envoy.admin.v3.BootstrapConfigDump", "bootstrap": {"node": node}, "last_updated": "2027-01-15T08:00:00Z"},
        {"@type": "type.googleapis.com/envoy.admin.v3.ListenersConfigDump", "dynamic_listeners": [
            {"name": "web", "active_state": {"listener": listener}},
            {"name": "bad", "error_state": refused},
        ]},
        {"@type": "type.googleapis.com/envoy.admin.v3.SecretsConfigDump", "dynamic_active_secrets": [{"name": "tls", "secret": {
            "name": "tls", "tls_certificate": {"certificate_chain": chain, "private_key": {"inline_string": pem}},
        }}]},
    ]})
    .to_string()
}

#[test]
fn diagnose_gives_the_same_verdicts_from_a_snapshot_of_each_saved_proxy() -> Result<()> {
    let user = User::new()?;
    let sources = saved_proxies(&user)?;
    assert!(sources.len() > 25, "{sources:?}");
    for source in sources {
        user.snapshot(&source, "s.gz")?;
        assert_eq!(user.verdicts("s.gz")?, user.verdicts(&source)?, "{source}");
        let (code, report) = user.stdout(&format!("diff s.gz {source}"))?;
        assert_ne!(code, Some(1), "{source}: {report}");
    }
    Ok(())
}

#[test]
fn trace_gives_the_same_chain_from_a_snapshot() -> Result<()> {
    let user = User::new()?;
    for (name, request) in [
        ("cilium", "http://10.0.0.1/"),
        ("envoy-gateway", "http://shop.example.com/accounts/7"),
        ("hidden-route", "http://shop.example.com:8080/api/orders/7"),
        ("plain-client", "http://pay/"),
        ("policy", "--inbound http://web:8080/admin/users"),
        ("policy", "--inbound http://web:8080/"),
        ("tls-gateway", "https://pay.example.com:8443/"),
        ("wildcard-tcp", "tcp://orders.db.example.net:5432"),
    ] {
        let source = format!("saved/trace/{name}.json saved/trace/{name}.txt");
        user.snapshot(&source, "s.gz")?;
        let trace = |source| user.stdout(&format!("trace -o json {source} {request}"));
        let from_files = trace(source.as_str())?;
        assert!(from_files.1.contains("chain"), "{name}: {from_files:?}");
        assert_eq!(trace("s.gz")?, from_files, "{name}");
    }
    Ok(())
}

#[test]
fn reports_show_values_only_to_a_user_who_asks_and_keys_to_nobody() -> Result<()> {
    let user = User::new()?;
    let dump = dump_with_secrets("CANARY7x1", true);
    let hook = dump.replace(r#""prefix":"/""#, r#""prefix":"/hooks/CANARY9f86d081884c""#);
    std::fs::write(user.path("a.json"), &hook)?;
    std::fs::write(user.path("b.json"), dump.replace("CANARY", "CANARY7x2"))?;
    let trace = "trace a.json http://web/hooks/CANARY9f86d081884c -H x-api-key:CANARY";
    for command in ["diagnose -v a.json", "diff -v a.json b.json", trace] {
        for format in ["text", "json"] {
            let (_, report) = user.stdout(&format!("{command} -o {format}"))?;
            assert!(report.contains("(hidden)") && !report.contains("CANARY"), "{report}");
            let (_, report) = user.stdout(&format!("{command} -o {format} --show-values"))?;
            assert!(report.contains("CANARY") && !report.contains("PRIVATE KEY"), "{report}");
        }
    }
    Ok(())
}

/// The earlier release kept the text that the policy hides now, and so does a live proxy.
#[test]
fn hidden_keys_and_parts_of_paths_are_compared_with_their_plain_text() -> Result<()> {
    let (owner, other) = (User::new()?, User::new()?);
    let dump = |token: &str, key: &str| {
        let route = json!({
            "match": {"prefix": format!("/hooks/{token}9f86d081884c")},
            "metadata": {"filter_metadata": {"acme": {key: [{"name": "a"}, "b"]}}},
        });
        json!([{"name": "web", "virtual_hosts": [{"name": "web", "routes": [route]}]}]).to_string()
    };
    for user in [&owner, &other] {
        std::fs::write(user.path("a.json"), dump("a", "own"))?;
        std::fs::write(user.path("path.json"), dump("b", "own"))?;
        std::fs::write(user.path("key.json"), dump("a", "renamed"))?;
    }
    owner.snapshot("a.json", "a.gz")?;
    std::fs::copy(owner.path("a.gz"), other.path("a.gz"))?;
    for (b, code) in [("a.json", 0), ("path.json", 1), ("key.json", 1)] {
        let (actual, report) = owner.stdout(&format!("diff a.gz {b}"))?;
        assert_eq!((actual, report.contains("not comparable")), (Some(code), false), "{report}");
        let (actual, report) = other.stdout(&format!("diff a.gz {b}"))?;
        assert_eq!((actual, report.contains("not comparable")), (Some(0), true), "{report}");
    }
    Ok(())
}

#[test]
fn trace_and_diff_give_the_same_answers_from_a_snapshot() -> Result<()> {
    let user = User::new()?;
    user.snapshot("saved/admin/web-1", "s.gz")?;
    let trace = |source| user.stdout(&format!("trace {source} http://cart/"));
    let (from_snapshot, from_files) = (trace("s.gz")?, trace("saved/admin/web-1")?);
    assert!(from_files.1.contains("cart"), "{from_files:?}");
    let steps = |text: &str| text.lines().skip(1).map(str::to_owned).collect::<Vec<_>>();
    assert_eq!((from_snapshot.0, steps(&from_snapshot.1)), (from_files.0, steps(&from_files.1)));
    assert_eq!(user.stdout("diff s.gz saved/admin/web-1")?.0, Some(0));
    Ok(())
}

#[test]
fn no_secret_reaches_the_file_from_the_dump_or_the_log() -> Result<()> {
    let user = User::new()?;
    std::fs::write(user.path("dump.json"), dump_with_secrets("CANARY7x1", true))?;
    let log = "2027-01-15T08:00:01.000000Z\tinfo\tFLAG: --token=CANARY\n\
               [2027-01-15T08:00:02.000Z] \"GET /?token=CANARY HTTP/1.1\" 200\n\
               2027-01-15T08:00:03.000000Z\twarning\tenvoy config x.cc:1\tgRPC config for \
               type.googleapis.com/envoy.config.route.v3.RouteConfiguration rejected: bad CANARY7x1\n\
               {\"client\":\"[fd00::1]:80\",\"authorization\":\"CANARY\"}\n\
               server.uptime: 5\n";
    std::fs::write(user.path("proxy.log"), log)?;
    let text = user.snapshot("dump.json proxy.log", "s.gz")?;
    assert!(!text.contains("CANARY"), "{text}");
    assert!(
        text.contains("x-team") && text.contains("1.30.0") && text.contains("bad (hidden)"),
        "{text}"
    );

    let file: Value = serde_json::from_str(&text)?;
    let mut parts = file["parts"].as_array().into_iter().flatten();
    let dump = parts.find_map(|part| part.get("json")).context("there is no dump")?;
    let secret = &dump["document"]["configs"][2]["dynamic_active_secrets"][0];
    let chain = secret["secret"]["tls_certificate"]["certificate_chain"]["inline_bytes"].as_str();
    let chain = String::from_utf8(STANDARD.decode(chain.unwrap_or_default())?)?;
    assert!(chain.contains("BEGIN CERTIFICATE") && !chain.contains("CANARY"), "{chain}");

    let key = user.path("config/xdscope/snapshot.key");
    assert!(!text.contains(std::fs::read_to_string(&key)?.trim()));
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&key.metadata()?) & 0o077, 0);
    assert_eq!(user.verdicts("s.gz")?, user.verdicts("dump.json proxy.log")?);
    Ok(())
}

#[test]
fn a_snapshot_keeps_the_failures_of_an_access_log_and_none_of_its_secrets() -> Result<()> {
    let user = User::new()?;
    let line = r#"[2027-01-15T08:00:02.000Z] "GET /v1/CANARY?a=CANARY HTTP/1.1" 503 UH 0 19 0 - "CANARY" "CANARY" "CANARY" "me:CANARY@pay" "-""#;
    std::fs::write(user.path("access.log"), format!("{line}\n{line}\n"))?;
    assert!(!user.snapshot("access.log", "s.gz")?.contains("CANARY"));
    let (code, report) = user.stdout("diagnose access.log")?;
    assert!(code == Some(1) && report.contains("pay: 2 got 503 UH"), "{report}");
    assert_eq!(user.stdout("diagnose s.gz")?.1.replace("s.gz", "access.log"), report);
    Ok(())
}

#[test]
fn hidden_values_are_compared_with_the_key_and_are_no_difference_without_it() -> Result<()> {
    let (owner, other) = (User::new()?, User::new()?);
    for user in [&owner, &other] {
        std::fs::write(user.path("a.json"), dump_with_secrets("CANARY7x1", false))?;
        std::fs::write(user.path("b.json"), dump_with_secrets("CANARY7x2", false))?;
    }
    owner.snapshot("a.json", "a.gz")?;
    owner.snapshot("b.json", "b.gz")?;
    for (b, code) in [("a.json", 0), ("b.json", 1), ("b.gz", 1)] {
        let (actual, report) = owner.stdout(&format!("diff a.gz {b}"))?;
        assert_eq!((actual, report.contains("not comparable")), (Some(code), false), "{report}");
    }
    std::fs::copy(owner.path("a.gz"), other.path("a.gz"))?;
    other.snapshot("b.json", "b.gz")?;
    for b in ["b.json", "b.gz"] {
        let (code, report) = other.stdout(&format!("diff a.gz {b}"))?;
        assert_eq!((code, report.contains("not comparable")), (Some(0), true), "{report}");
    }
    Ok(())
}

#[test]
fn trace_does_not_guess_at_a_match_whose_value_is_hidden() -> Result<()> {
    let user = User::new()?;
    std::fs::write(user.path("a.json"), dump_with_secrets("CANARY7x1", false))?;
    user.snapshot("a.json", "a.gz")?;
    let (_, report) = user.stdout("trace a.gz http://web/ -H x-api-key:CANARY")?;
    assert!(report.contains("a value that the snapshot hides"), "{report}");
    Ok(())
}

/// The file is never regenerated: users keep their snapshots, and every release must read them.
#[test]
fn a_snapshot_of_format_1_opens_whole() -> Result<()> {
    let user = User::new()?;
    let released = include_str!("released/snapshot-1.json");
    std::fs::write(user.path("old.json"), released)?;
    let (code, report) = user.stdout("diagnose old.json")?;
    assert_eq!(code, Some(1), "{report}");
    for words in
        ["KEY_VALUES_MISMATCH", "restart_safe", "bad route from istiod", "2026-12-26T09:03:58Z"]
    {
        assert!(report.contains(words), "{words} is not in {report}");
    }
    user.snapshot("old.json", "new.gz")?;
    assert_eq!(user.stdout("diagnose new.gz")?.1.replace("new.gz", "old.json"), report);
    let (code, report) = user.stdout("diff old.json new.gz")?;
    assert_eq!((code, report.contains("not comparable")), (Some(0), false), "{report}");
    Ok(())
}

#[test]
fn a_snapshot_that_cannot_be_read_or_made_is_refused_with_the_cause() -> Result<()> {
    let user = User::new()?;
    let text = user.snapshot("saved/overflow", "s.gz")?;
    std::fs::write(user.path("newer.json"), text.replacen(":1,", ":2,", 1))?;
    std::fs::write(user.path("cut.json"), &text[..text.len() / 2])?;
    let refused = |arguments: &str, cause: &str| -> Result<()> {
        let output = user.run(arguments)?;
        ensure!(output.status.code() == Some(2) && stderr(&output).contains(cause), "{output:?}");
        Ok(())
    };
    refused("diagnose newer.json", "use a newer xdscope")?;
    refused("diagnose cut.json", "cut off")?;
    refused("snapshot saved/admin -o two.gz", "choose with --proxy")?;
    refused("snapshot s.gz -o s.gz", "would be lost")?;
    std::fs::write(user.path("config/xdscope/snapshot.key"), "short")?;
    refused("snapshot saved/overflow -o other.gz", "is not a snapshot key")
}
