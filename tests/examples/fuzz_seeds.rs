//! Captures seeds for the fuzz targets from a real Envoy, into the folder given as the argument.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context as _, Result};
use base64::Engine as _;
use serde_json::{Value, json};
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::command::repository;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, new_control};
use xdscope_scenarios::scale::{AdminTap, ok};

/// Smaller seeds are fuzzed faster.
fn compact(answer: &str) -> String {
    let Ok(mut json) = serde_json::from_str::<Value>(answer) else { return answer.to_owned() };
    if let Some(extensions) = json.pointer_mut("/configs/0/bootstrap/node/extensions") {
        extensions.take();
    }
    json.to_string()
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args().nth(1).context("name a folder")?);
    let save = |target: &str, name: &str, bytes: &[u8]| {
        std::fs::create_dir_all(folder.join(target))
            .and_then(|()| std::fs::write(folder.join(target).join(name), bytes))
    };
    let mut control = new_control(Options::default())?;
    let answers = Arc::new(Mutex::new(Vec::new()));
    let recorded = answers.clone();
    AdminTap::add_to(&mut control)?.tamper(Some(Arc::new(move |_, truth| {
        let answer = truth()?;
        recorded.lock().unwrap().push(compact(&answer));
        Ok(ok(answer))
    })));
    let sidecar = Watched::launch(control, "--admin-cluster tap")?;
    sidecar.expect(30, &["check_known{check=inventory} = 1"])?;
    save("watcher", "answers", answers.lock().unwrap().join("\0").as_bytes())?;

    let pages = [
        "config_dump?include_eds",
        "clusters",
        "clusters?format=json",
        "stats?usedonly",
        "certs",
        "listeners",
    ];
    for (index, page) in pages.into_iter().enumerate() {
        save(
            "diagnose",
            &index.to_string(),
            compact(&sidecar.envoy.admin(&format!("/{page}"))?).as_bytes(),
        )?;
    }
    let dump = compact(&sidecar.envoy.admin("/config_dump?include_eds")?);
    save("trace", "http", format!("http://cart/a?b=c\0{dump}").as_bytes())?;
    save("diff", "edited", format!("{dump}\0{}", dump.replace("cart", "pay")).as_bytes())?;
    save("trace", "tcp", format!("tcp://127.96.0.2:5432\0{dump}").as_bytes())?;

    let principal = json!({"not_id": {"or_ids": {"ids": [
        {"authenticated": {"principal_name": {"safe_regex": {"regex": ".*/ns/shop/.*"}}}},
        {"remote_ip": {"address_prefix": "192.0.2.0", "prefix_len": 24}},
    ]}}});
    let permission = json!({"uri_template": {"typed_config": {"path_template": "/*/b"}}});
    let policy = json!({"permissions": [permission], "principals": [principal]});
    let rules = json!({"rules": {"policies": {"ns[a]-policy[b]-rule[0]": policy}}});
    save("policy", "rules", rules.to_string().as_bytes())?;

    let saved = repository().join("companion/inspect/tests/saved/restart");
    let read = |name: &str| std::fs::read(saved.join(format!("{name}.json")));
    let answers = ["sidecar-dump", "sidecar-bad-route", "sidecar-bad-route-syncz"].map(read);
    save("diagnose", "istiod", &answers.into_iter().collect::<Result<Vec<_>, _>>()?.concat())?;
    save("cluster_answers", "syncz", &read("sidecar-bad-route-syncz")?)?;
    let pods =
        br#"{"items":[{"metadata":{"name":"a","namespace":"b"},"status":{"phase":"Pending"}}]}"#;
    save("cluster_answers", "pods", pods)?;

    let secret = sidecar.control.authority.workload_secret(0, 60)?;
    let pem = secret["tls_certificate"]["certificate_chain"]["inline_string"]
        .as_str()
        .unwrap_or_default();
    let body: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    save("certificate", "leaf", &base64::engine::general_purpose::STANDARD.decode(body)?)?;
    save(
        "text",
        "settings",
        xdscope_core::settings::Settings::default().to_json().to_string().as_bytes(),
    )?;
    save("text", "url", b"https://example.com/a%20b")?;
    Ok(save(
        "traffic",
        "metadata",
        b"\n\x1b\n\x05istio\x12\x12\n\x10\n\x06config\x12\x06\x1a\x04/a/b",
    )?)
}
