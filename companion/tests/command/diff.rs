//! `xdscope diff` on saved files: its exit status, its JSON and its refusals.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::run::{command, refusal, repository};

/// The folders `pods/web-1` and `pods/web-2`. The second has another load balancer for `pay`.
fn saved_pods() -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let saved = repository().join("companion/inspect/tests/saved/sidecar");
    let first = std::fs::read_to_string(saved.join("dump.json"))?;
    let second = first.replace("web-1", "web-2").replace("LEAST_REQUEST", "RANDOM");
    for (pod, dump) in [("pods/web-1", first), ("pods/web-2", second)] {
        std::fs::create_dir_all(folder.path().join(pod))?;
        std::fs::write(folder.path().join(pod).join("dump.json"), dump)?;
    }
    std::fs::copy(saved.join("stats.txt"), folder.path().join("stats.txt"))?;
    Ok(folder)
}

fn diff(folder: &Path, arguments: &str) -> Command {
    let mut command = command(&format!("diff {arguments}"));
    command.current_dir(folder);
    command
}

#[test]
fn diff_exits_0_for_the_same_config_and_1_with_the_change_for_another() -> Result<()> {
    let folder = saved_pods()?;
    let same = diff(folder.path(), "pods/web-1 pods --proxy web-1").output()?;
    assert_eq!(same.status.code(), Some(0));
    let other = diff(folder.path(), "pods pods --proxy web-1 --proxy web-2 -o json").output()?;
    assert_eq!(other.status.code(), Some(1));
    let report: Value = serde_json::from_slice(&other.stdout)?;
    let change = json!({
        "type": "cluster",
        "name": "outbound|80||pay.shop.svc.cluster.local",
        "change": "changed",
        "remark": null,
        "objects": [],
        "fields": [{"path": "lb_policy", "a": "\"LEAST_REQUEST\"", "b": "\"RANDOM\""}],
        "unlisted_fields": 0,
    });
    assert_eq!((&report["version"], &report["differs"]), (&json!(1), &json!(true)));
    assert_eq!(report["changes"], json!([change]));
    Ok(())
}

#[test]
fn diff_refuses_what_it_cannot_compare_and_says_why() -> Result<()> {
    let folder = saved_pods()?;
    for (arguments, words) in [
        ("pods/web-1 pods", "B must be one proxy, and 2 fit; choose with --proxy"),
        ("pods/web-1 stats.txt", "nothing can be compared"),
        ("absent.json pods/web-1", "cannot read absent.json"),
        ("- -", "stdin can be read only once"),
    ] {
        let message = refusal(&mut diff(folder.path(), arguments))?;
        assert!(message.contains(words), "{arguments}: {message}");
    }
    Ok(())
}
