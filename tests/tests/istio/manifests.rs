//! The committed manifests, before the API server and istioctl.

use anyhow::{Context as _, Result, ensure};
use xdscope_scenarios::command::{repository, succeed};
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::workload::Workload;

fn check(mesh: &Mesh, yaml: &str) -> Result<()> {
    mesh.kubernetes.feed("apply --dry-run=server --validate=strict --warnings-as-errors", yaml)?;
    succeed(&mut mesh.istioctl("validate --filename input.yaml"))?;
    let analysis = succeed(&mut mesh.istioctl("analyze --all-namespaces input.yaml"))?;
    // Every EnvoyFilter gets this one.
    let is_news = |line: &&str| line.starts_with("Warning") && !line.contains("exposes internal");
    let warning = analysis.lines().find(is_news);
    ensure!(warning.is_none(), "{warning:?}");
    Ok(())
}

#[test]
fn every_committed_manifest_passes_strict_validation_and_istioctl() -> Result<()> {
    let mesh = Mesh::start("manifests")?;
    let _selected = mesh.create(Workload::named("web"))?;
    let mut checked = 0;
    for entry in std::fs::read_dir(repository().join("envoyfilter-manifests"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "yaml") {
            check(&mesh, &std::fs::read_to_string(&path)?).context(path.display().to_string())?;
            checked += 1;
        }
    }
    ensure!(checked > 0, "there are no manifests");

    let manifest = mesh.manifest("-n shop")?;
    for (right, wrong) in
        [("priority:", "priorty:"), ("connect_timeout: 1s", "connect_timeout: soon")]
    {
        ensure!(
            check(&mesh, &manifest.replace(right, wrong)).is_err(),
            "`{wrong}` was let through"
        );
    }
    Ok(())
}
