//! Wrong flags and settings give the cause and the fix, exit 2, and no partial result.

use anyhow::Result;

use crate::run::{command, refusal};

fn assert_refused(command: &mut std::process::Command, parts: [&str; 2]) -> Result<()> {
    let message = refusal(command)?;
    assert!(parts.iter().all(|part| message.contains(part)), "{command:?} said: {message}");
    Ok(())
}

#[test]
fn wrong_flags_are_refused_with_the_cause_and_the_fix() -> Result<()> {
    let valid = "manifest -n shop --module-file /m.wasm";
    let plugin = "manifest -n shop --kind wasmplugin --module-url oci://r.example.com/x:1";
    for (arguments, cause, fix) in [
        ("manifest --module-file /m.wasm".to_owned(), "no scope", "--mesh-wide"),
        ("manifest -n shop".to_owned(), "module", "--module-url"),
        (
            "manifest --mesh-wide --module-file /m.wasm".to_owned(),
            "no default for --traffic",
            "all, failures or off",
        ),
        (
            "manifest -n istio-system --module-file /m.wasm".to_owned(),
            "root namespace",
            "--mesh-wide",
        ),
        ("manifest -n Shop --module-file /m.wasm".to_owned(), "Shop", "lower-case"),
        (
            "manifest --mesh-wide --traffic off --configmap".to_owned(),
            "own namespace",
            "--module-url",
        ),
        (
            "manifest -n shop --configmap --target-ref Gateway/edge".to_owned(),
            "ignore the annotations",
            "--inline",
        ),
        (
            "manifest -n shop --inline --kind wasmplugin --older-proxies all".to_owned(),
            "cannot hold the module",
            "--kind envoyfilter",
        ),
        (format!("{valid} --inline"), "--inline", "--module-file"),
        (format!("{valid} --revision 1.31"), "1.31", "istio.io/rev"),
        ("chart -o /dev/null/chart".to_owned(), "/dev/null/chart", "can write to"),
        ("prometheus dashboard --object-label a=b".to_owned(), "no namespace", "--kind configmap"),
        (format!("{valid} -l app"), "app", "key=value"),
        (format!("{valid} -l app=w*"), "w*", "63 letters"),
        (format!("{valid} -l a=1 -l a=2"), "two values", "keep one"),
        (format!("{valid} --install-id a/b"), "a/b", "63 letters"),
        (format!("{valid} --target-ref Pod/x"), "Pod", "Gateway"),
        (format!("{valid} --target-ref Service/x"), "Istio ignores", "--kind wasmplugin"),
        (format!("{valid} --poll-interval 5"), "--poll-interval", "such as 5s"),
        (format!("{valid} --max-series -1"), "--max-series", "from 1 to"),
        (format!("{valid} --traffic some"), "some", "all, failures or off"),
        (format!("{valid} --config /nowhere.yaml"), "/nowhere.yaml", "check the path"),
        (format!("{valid} --config /dev/zero"), "too big", "check the path"),
        ("manifest -n shop --module-url ftp://h/m".to_owned(), "ftp://h/m", "oci://"),
        ("manifest -n shop --module-url https://h/%zz".to_owned(), "starts no escape", "%25"),
        ("manifest -n shop --module-url https:///m".to_owned(), "no host", "write it like"),
        (
            "manifest -n shop --module-url oci://h/UPPER".to_owned(),
            "not an image reference",
            "write it like",
        ),
        (
            format!("manifest -n shop --module-url oci://h.io/x@sha256:{}", "0".repeat(64)),
            "another image",
            "use a tag",
        ),
        (
            "manifest -n shop --module-url oci://h.io/x --pull-secret s".to_owned(),
            "EnvoyFilter cannot",
            "--kind wasmplugin",
        ),
        (plugin.to_owned(), "crash", "--older-proxies all"),
        (
            format!("{plugin} --older-proxies all --traffic off"),
            "traffic path",
            "--kind envoyfilter",
        ),
        ("serve --listen nowhere".to_owned(), "nowhere", "IP:PORT"),
        ("serve --listen unix:/nowhere/xds".to_owned(), "/nowhere/xds", "--listen"),
        ("push registry.example.com/x".to_owned(), "not an oci:// URL", "write it like"),
        ("module -o /nowhere/m.wasm".to_owned(), "/nowhere/m.wasm", "can write to"),
    ] {
        assert_refused(&mut command(&arguments), [cause, fix])?;
    }
    Ok(())
}

#[test]
fn a_password_in_a_url_is_refused_without_being_repeated() -> Result<()> {
    let message =
        refusal(&mut command("manifest -n shop --module-url https://me:hunter2@example.com/m"))?;
    assert!(message.contains("credentials") && !message.contains("hunter2"), "{message}");
    Ok(())
}

#[test]
fn a_wrong_settings_file_is_refused_by_name() -> Result<()> {
    let folder = tempfile::tempdir()?;
    for (content, fix) in [
        ("pol_interval: 5s", "poll_interval"),
        ("max_series: many", "whole number"),
        ("traffic: all\ntraffic: off", "line 2"),
        ("traffic: [all", "correct that line"),
        ("- traffic", "not a mapping"),
        ("traffic: all\n---\ntraffic: off", "keep one"),
    ] {
        std::fs::write(folder.path().join("wrong.yaml"), content)?;
        assert_refused(
            command("extension --config wrong.yaml").current_dir(folder.path()),
            ["wrong.yaml", fix],
        )?;
    }
    Ok(())
}

#[test]
fn serve_leaves_a_file_that_is_not_its_socket_alone() -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("notes"), "mine")?;
    assert_refused(
        command("serve --listen unix:notes").current_dir(folder.path()),
        ["notes", "--listen"],
    )?;
    assert_eq!(std::fs::read_to_string(folder.path().join("notes"))?, "mine");
    Ok(())
}
