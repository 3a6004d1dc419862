//! Committed files that are generated. `make generate` rewrites them.

use std::fmt::Write as _;

use anyhow::Result;
use xdscope::deploy::image::Image;
use xdscope::deploy::module;
use xdscope_core::checks::listener_rejected::REASONS;
use xdscope_core::label_values::ListenerKind;
use xdscope_core::metrics::catalog;
use xdscope_core::traffic::failure::Reason;
use xdscope_core::traffic::outcome::Outcome;
use xdscope_core::watch::documents::source::Source;

use crate::run::{repository, xdscope};

fn assert_current(path: &str, expected: &str) -> Result<()> {
    let file = repository().join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::create_dir_all(file.parent().unwrap())?;
        std::fs::write(&file, expected)?;
    }
    let committed = std::fs::read_to_string(&file).unwrap_or_default();
    // The recorder's bytes differ between compilers, and any compiler's work with the watcher.
    let recorder = regex::Regex::new("inline_bytes: .{1000,}")?;
    assert!(
        recorder.replace_all(&committed, "") == recorder.replace_all(expected, ""),
        "{path} is out of date; run `make generate`"
    );
    Ok(())
}

/// Checks that read the same documents share one `check_known` series.
fn known_checks() -> std::collections::BTreeSet<&'static str> {
    xdscope_core::checks::ALL.iter().map(|check| check.id.known_as).collect()
}

#[test]
fn the_example_manifests_are_what_the_command_prints() -> Result<()> {
    let (https, oci) = (
        "--module-url https://files.example.com/xdscope.wasm",
        "--module-url oci://registry.example.com/xdscope:0.1.0",
    );
    let ungated = format!("{oci} --older-proxies all");
    let examples = [
        ("namespace", format!("-n shop {oci}")),
        ("workload", format!("-n shop -l app=web {https} --traffic failures")),
        ("mesh-wide", format!("--mesh-wide {oci} --traffic off")),
        ("mounted-file", "-n shop --module-file /etc/xdscope/xdscope.wasm".to_owned()),
        ("wasmplugin", format!("-n shop --kind wasmplugin {ungated}")),
        ("trafficextension", format!("-n shop --kind trafficextension {ungated}")),
    ];
    for (name, flags) in examples {
        let mut text = format!("# xdscope manifest {flags}\n");
        let manifest = xdscope(&format!("manifest {flags}"))?;
        if manifest.contains("sha256") {
            text += "# The hash is a placeholder, as it differs between compilers. Run the command for the real one.\n";
        }
        let placeholder = format!("{:f<64}", "");
        let digest = Image::of(module::BYTES)?.digest();
        text += &manifest
            .replace(&module::sha256(module::BYTES), &placeholder)
            .replace(&digest, &placeholder);
        assert_current(&format!("envoyfilter-manifests/{name}.yaml"), &text)?;
    }
    Ok(())
}

#[test]
fn the_plain_envoy_example_is_what_the_command_prints() -> Result<()> {
    let arguments = "bootstrap --module-file build/xdscope.wasm --example-listener 127.0.0.1:10000";
    assert_current(
        "examples/envoy.yaml",
        &format!("# xdscope {arguments}\n{}", xdscope(arguments)?),
    )
}

fn code_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_metrics_page_is_the_catalog() -> Result<()> {
    let (mut metrics, mut outcomes) = (String::new(), String::new());
    for metric in catalog::ALL {
        let labels = code_list(metric.labels.iter().copied());
        let cap = format!("{:?}", metric.budget).to_lowercase().replace("exempt", "");
        writeln!(metrics, "| `{}` | {labels} | {cap} | {} |", metric.name, metric.help)?;
    }
    for (outcome, meaning) in Outcome::ALL {
        writeln!(
            outcomes,
            "| `{}` | {} | {meaning} |",
            outcome.name(),
            if outcome.is_failure() { "yes" } else { "no" }
        )?;
    }
    let mut failures = String::new();
    for reason in Reason::ALL {
        let (name, class) = (reason.name(), reason.class().name());
        writeln!(failures, "| `{name}` | {class} | {} |", reason.meaning())?;
    }
    let page = include_str!("metrics.template.md")
        .replace("{metrics}\n", &metrics)
        .replace("{outcomes}\n", &outcomes)
        .replace("{failures}\n", &failures)
        .replace("{checks}", &code_list(known_checks()))
        .replace("{kinds}", &code_list(ListenerKind::ALL.map(ListenerKind::name)))
        .replace("{reasons}", &code_list(REASONS.map(|(reason, _)| reason)))
        .replace(
            "{sources}",
            &code_list(Source::EACH_POLL.into_iter().chain(Source::AFTER_A_PUSH).map(Source::name)),
        );
    assert_current("docs/metrics.md", &page)
}

fn add_help(page: &mut String, command: &str) -> Result<()> {
    let help = xdscope(&format!("{command} -h"))?;
    let trimmed: Vec<&str> = help.lines().map(str::trim_end).collect();
    write!(page, "\n## xdscope{command}\n\n```text\n{}\n```\n", trimmed.join("\n"))?;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    names
        .filter(|name| *name != "help")
        .try_for_each(|name| add_help(page, &format!("{command} {name}")))
}

#[test]
fn the_usage_page_is_the_commands_own_help() -> Result<()> {
    let mut page =
        "# Commands\n\n<!-- Generated by `make generate` from the command's help. -->\n".to_owned();
    add_help(&mut page, "")?;
    assert_current("docs/usage.md", &page)
}
