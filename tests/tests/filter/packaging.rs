//! The release archive.

use std::process::Command;

use anyhow::{Result, ensure};
use xdscope::deploy::module;
use xdscope_sandbox::process::Process;
use xdscope_sandbox::wait;
use xdscope_scenarios::command::{repository, succeed};

#[test]
fn the_archive_is_complete_and_works_outside_the_checkout() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let archive = succeed(Command::new(repository().join("scripts/dist")).arg(folder.path()))?;
    succeed(Command::new("tar").current_dir(folder.path()).args([
        "-xzf",
        archive.trim(),
        "--strip-components=1",
    ]))?;
    let checked = succeed(
        Command::new("sha256sum").current_dir(folder.path()).args(["--check", "SHA256SUMS"]),
    )?;
    for file in [
        "xdscope",
        "xdscope.wasm",
        "LICENSE",
        "chart/Chart.yaml",
        "chart/charts/parts/xdscope.wasm",
        "completions/xdscope.bash",
        "envoyfilter-manifests/workload.yaml",
    ] {
        assert!(checked.contains(&format!("./{file}: OK")), "{file} is not in:\n{checked}");
    }

    let xdscope = || {
        let mut command = Command::new(folder.path().join("xdscope"));
        command.current_dir(folder.path());
        command
    };
    let hash = module::sha256(&std::fs::read(folder.path().join("xdscope.wasm"))?);
    assert!(
        succeed(xdscope().args([
            "manifest",
            "-n",
            "shop",
            "--module-url",
            "https://example.com/m"
        ]))?
        .contains(&hash)
    );
    assert!(
        std::fs::read_to_string(folder.path().join("envoyfilter-manifests/workload.yaml"))?
            .contains(&hash)
    );
    let mut demo = Process::start(xdscope().arg("demo"), &folder.path().join("log"))?;
    wait::until(180, || {
        ensure!(demo.exit_status().is_some(), "{}", demo.log());
        Ok(())
    })?;
    assert!(demo.exit_status().is_some_and(|status| status.success()), "{}", demo.log());
    Ok(())
}
