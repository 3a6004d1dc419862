//! Compiles the modules, to the same bytes wherever the source is.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

const TARGET: &str = "wasm32-wasip1";

/// V8's memory grows faster than the size of the function that it compiles, and LLVM folds any
/// function with one caller into it, up to a cost of 15,000. At 250 for each instruction instead of
/// 5, that stops at 60 instructions. The other two limits rise in step, so that functions no larger
/// than a call to them are still inlined.
pub const INLINING_LIMITS: [&str; 3] = [
    "-Cllvm-args=-inline-instr-cost=250",
    "-Cllvm-args=-inline-threshold=500",
    "-Cllvm-args=-inline-call-penalty=500",
];

/// Data lies after the stack, and a lower address takes fewer bytes in each instruction. The recorder
/// has no recursion, and all its frames together take under 1 KiB.
pub const SMALL_STACK: [&str; 1] = ["-Clink-arg=-zstack-size=7168"];

/// Returns the compiled file. Each package has a folder of its own in `target_dir`, because other
/// flags would make cargo compile again what the two share.
pub fn module(
    workspace: &Path,
    target_dir: &Path,
    package: &str,
    flags: &[&str],
) -> Result<PathBuf> {
    let target_dir = target_dir.join(package);
    let rustc = |what: &str| -> Result<String> {
        let arguments = ["--target", TARGET, "--print", what];
        let output = Command::new(std::env::var("RUSTC")?).args(arguments).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    };
    ensure!(
        Path::new(&rustc("target-libdir")?).is_dir(),
        "the {TARGET} target is not installed; run `rustup target add {TARGET}` and try again"
    );
    let remap = |from: &Path, to: &str| format!("--remap-path-prefix={}={to}", from.display());
    let remaps = [
        remap(workspace, "."),
        remap(&registry_folder(workspace)?, "crates"),
        remap(rustc("sysroot")?.as_ref(), "rust"),
    ];
    let flags: Vec<&str> = remaps.iter().map(String::as_str).chain(flags.iter().copied()).collect();
    let status = cargo(workspace)?
        .args(["build", "--locked", "--profile=module", "--target", TARGET])
        .args(["--package", package, "--target-dir"])
        .arg(&target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        // Trimming finds functions by name, and the names are dropped afterwards.
        .env("CARGO_PROFILE_MODULE_STRIP", "debuginfo")
        // Under clippy this would lint the module instead of building it.
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the module did not compile");
    Ok(target_dir.join(format!("{TARGET}/module/{}.wasm", package.replace('-', "_"))))
}

/// The folder that holds the sources of every downloaded crate.
fn registry_folder(workspace: &Path) -> Result<PathBuf> {
    let output = cargo(workspace)?
        .args(["metadata", "--locked", "--format-version=1", "--filter-platform"])
        .arg(std::env::var("TARGET")?)
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == "proxy-wasm");
    let manifest = package.and_then(|package| package["manifest_path"].as_str());
    let folder = manifest.and_then(|manifest| Path::new(manifest).ancestors().nth(2));
    Ok(folder.context("proxy-wasm is not among the dependencies")?.to_owned())
}

fn cargo(workspace: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::var("CARGO")?);
    command.current_dir(workspace);
    Ok(command)
}
