//! Files that are broken or hostile, and what may reach the terminal.

use std::io::Read as _;
use std::os::fd::{FromRawFd as _, OwnedFd};
use std::ptr::null_mut;

use crate::run::{command, repository, stderr};
use anyhow::Result;
use serde_json::json;

use super::capture::{HEALTHY, SICK};
use super::report::Report;

#[test]
fn a_cut_off_file_says_where_it_ends() -> Result<()> {
    let first_lines: String = HEALTHY.dump.split_inclusive('\n').take(40).collect();
    let in_a_string = &HEALTHY.dump[..HEALTHY.dump.find("googleapis").unwrap_or_default()];
    for (cut, line) in [(&*first_lines, 40), (in_a_string, 4)] {
        let report = Report::of_bytes(cut)?;
        let place = format!("cut off: the JSON ends at line {line}, after {} bytes", cut.len());
        assert!(report.stderr.contains(&place), "{}", report.stderr);
        assert_eq!((report.status, report.proxies()), (2, 0));
    }
    Ok(())
}

#[test]
fn what_cannot_be_diagnosed_is_refused_with_the_next_step() -> Result<()> {
    let deep = format!(
        r#"{{"configs":[{{"ecds_filters":[{{"ecds_filter":{{"config":{}1{}}}}}]}}]}}"#,
        r#"{"value":"#.repeat(500),
        "}".repeat(500)
    );
    for (bytes, advice) in [
        ("SERVICE FQDN     PORT     SUBSET     DIRECTION     TYPE\n", "-o json"),
        ("", "it is empty"),
        ("{\"kind\": \"Pod\"}", "istioctl proxy-config all POD -o json"),
        ("<html>Bad gateway</html>", "holds no Envoy admin output"),
        ("{\"configs\": [}\n", "broken at line 1"),
        (&"- a: b\n".repeat(200_000), "YAML over the limit of one item in 10 bytes"),
        (&format!("configs:\n- [{}]", "a,".repeat(200_000)), "YAML over the limit of one item"),
        ("PK\x03\x04", "unpack it first"),
        (&deep, "not JSON that Envoy writes"),
        (&format!(r#"{{"configs":[{}{{}}]}}"#, "{},".repeat(200_000)), "one list item in 10 bytes"),
    ] {
        let report = Report::of_bytes(bytes)?;
        assert!(report.status == 2 && report.stderr.contains(advice), "{}", report.stderr);
    }
    Ok(())
}

#[test]
fn names_reach_neither_the_terminal_as_escapes_nor_a_command_as_code() -> Result<()> {
    let escapes = r"\u001b[2J\u009b\u202e\n";
    let dump = (SICK.dump.replace("v2|pay", &format!("v2|{escapes}pay")))
        .replace("pay-1", &format!("$(reboot) {escapes}"));
    let file = tempfile::NamedTempFile::with_prefix("\x1b[31m")?;
    std::fs::write(&file, dump)?;
    for format in ["text", "json"] {
        let output = command("diagnose -o").arg(format).arg(file.path()).arg("\x1b[2J").output()?;
        let all = String::from_utf8(output.stdout.clone())? + &stderr(&output);
        assert!(!all.contains(['\x1b', '\u{9b}', '\u{202e}']), "{all:?}");
        assert!(all.contains("[2J"), "{all}");
    }
    let next = Report::of(&[file.path()])?.check("channel_up")["next"].clone();
    let next = next.as_str().unwrap_or_default();
    assert!(
        next.starts_with("kubectl exec \"\\$") || next.starts_with("kubectl exec '$(reboot) "),
        "{next}"
    );
    Ok(())
}

#[test]
fn a_key_quoted_in_a_rejection_or_held_in_a_secret_is_never_printed() -> Result<()> {
    let key = "-----BEGIN PRIVATE KEY-----\nTOPSECRET\n-----END PRIVATE KEY-----";
    let dump = json!({"configs": [
        {"@type": "envoy.admin.v3.ListenersConfigDump", "dynamic_listeners": [
            {"name": "tls", "error_state": {"details": format!("bad field in {key}")}},
        ]},
        {"@type": "envoy.admin.v3.SecretsConfigDump", "dynamic_active_secrets": [
            {"name": "default", "secret": {"tls_certificate": {"private_key": {"inline_string": key}}}},
        ]},
    ]});
    let report = Report::of_bytes(dump.to_string())?;
    assert!(report.message("listener_rejected").contains("bad field in"));
    let cut = Report::of_bytes(dump.to_string().trim_end_matches(['}', ']']))?;
    assert!(!format!("{report:?}{cut:?}").contains("TOPSECRET"));
    Ok(())
}

#[test]
fn colour_is_for_a_terminal_only() -> Result<()> {
    let file = repository().join("tests/fixtures/certs.json");
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: openpty fills in two new descriptors, which nothing else owns.
    let (screen, terminal) = unsafe {
        let opened =
            nix::libc::openpty(&mut screen, &mut terminal, null_mut(), null_mut(), null_mut());
        assert_eq!(opened, 0);
        (OwnedFd::from_raw_fd(screen), OwnedFd::from_raw_fd(terminal))
    };
    let diagnose = || {
        let mut diagnose = command("diagnose");
        diagnose.arg("-v").arg(&file).env("TERM", "xterm").env_remove("NO_COLOR");
        diagnose
    };
    let mut child = diagnose().stdout(terminal).spawn()?;
    let (mut screen, mut shown) = (std::fs::File::from(screen), [0; 512]);
    screen.read_exact(&mut shown)?;
    child.kill().and(child.wait())?;
    assert!(String::from_utf8_lossy(&shown).contains("\x1b[36m?\x1b[0m"));
    assert!(!diagnose().output()?.stdout.contains(&0x1b));
    Ok(())
}
