//! The committed manifests, before the API server and istioctl.

use anyhow::{Context as _, Result, ensure};
use xdscope_scenarios::command::{repository, stderr, succeed};
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;

use crate::shop;

/// Returns what `istioctl validate` and `analyze` say, if neither finds an error.
fn check(mesh: &Mesh, yaml: &str) -> Result<String> {
    mesh.kubernetes.feed("apply --dry-run=server --validate=strict --warnings-as-errors", yaml)?;
    let validated = mesh.istioctl("validate --filename input.yaml").output()?;
    ensure!(validated.status.success(), "{}", stderr(&validated));
    let analyzed = succeed(&mut mesh.istioctl("analyze --all-namespaces input.yaml"))?;
    Ok(stderr(&validated) + &analyzed)
}

#[test]
fn every_committed_manifest_passes_strict_validation_and_istioctl() -> Result<()> {
    let mesh = shop::open("manifests")?;
    let _selected = Proxy::create(&mesh, Workload::named("web"))?;
    let mut checked = 0;
    for entry in std::fs::read_dir(repository().join("envoyfilter-manifests"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "yaml") {
            let said = check(&mesh, &std::fs::read_to_string(&path)?);
            eprintln!("{}: {}", path.display(), said.with_context(|| path.display().to_string())?);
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
