//! A Kubernetes API server that knows Istio's kinds.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::json;
use xdscope_sandbox::process::Process;
use xdscope_sandbox::wait;

use super::network::SERVICE_RANGE;
use super::programs::{istio_file, program};
use crate::command::succeed;

pub struct Kubernetes {
    folder: PathBuf,
    _api_server: Process,
    _etcd: Process,
    _data: tempfile::TempDir,
}

impl Kubernetes {
    /// Starts with the namespaces `istio-system` and `shop`.
    pub fn start(folder: &Path) -> Result<Self> {
        let data = tempfile::tempdir()?;
        let mut etcd = program("etcd", data.path());
        let etcd = Process::start(etcd.arg("--unsafe-no-fsync"), &folder.join("etcd.log"))?;

        let token = format!("{:032x}", fastrand::u128(..));
        std::fs::write(folder.join("tokens.csv"), format!("{token},admin,1,system:masters\n"))?;
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": {
                "server": "https://127.0.0.1:6443",
                "certificate-authority": folder.join("certificates/apiserver.crt"),
            }}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        });
        std::fs::write(folder.join("kubeconfig"), kubeconfig.to_string())?;
        let mut command = program("kube-apiserver", folder);
        command.arg(format!("--service-cluster-ip-range={SERVICE_RANGE}")).args([
            "--etcd-servers=http://127.0.0.1:2379",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--disable-admission-plugins=ServiceAccount",
            "--enable-priority-and-fairness=false",
            "--token-auth-file=tokens.csv",
            "--cert-dir=certificates",
            // The server makes this key for TLS before it looks for one to sign tokens with.
            "--service-account-key-file=certificates/apiserver.key",
            "--service-account-signing-key-file=certificates/apiserver.key",
            "--service-account-issuer=https://kubernetes.default.svc",
        ]);
        let api_server = Process::start(&mut command, &folder.join("kube-apiserver.log"))?;
        let kubernetes =
            Self { folder: folder.to_owned(), _api_server: api_server, _etcd: etcd, _data: data };
        wait::until(180, || {
            std::thread::sleep(std::time::Duration::from_millis(500));
            kubernetes.kubectl("get --raw /readyz")
        })
        .context("the API server did not start")?;
        kubernetes.define_kinds(&istio_file("manifests/charts/base/files/crd-all.gen.yaml")?)?;
        kubernetes.add_namespace("istio-system")?;
        kubernetes.add_namespace("shop")?;
        Ok(kubernetes)
    }

    pub fn define_kinds(&self, definitions: &Path) -> Result<()> {
        let yaml = std::fs::read_to_string(definitions)
            .with_context(|| format!("cannot read {}", definitions.display()))?;
        self.feed("create --validate=false", &yaml)?;
        wait::until(120, || self.kubectl("wait --for=condition=Established crd --all")).map(drop)
    }

    /// With its default service account, which no controller is there to make.
    pub fn add_namespace(&self, name: &str) -> Result<()> {
        self.kubectl(&format!("create namespace {name}"))?;
        self.kubectl(&format!("create serviceaccount default -n {name}")).map(drop)
    }

    /// The arguments are split at spaces.
    pub fn kubectl(&self, arguments: &str) -> Result<String> {
        succeed(program("kubectl", &self.folder).args(arguments.split_whitespace()))
    }

    /// Runs a kubectl command on these resources.
    pub fn feed(&self, arguments: &str, yaml: &str) -> Result<String> {
        std::fs::write(self.folder.join("input.yaml"), yaml)?;
        self.kubectl(&format!("{arguments} --filename input.yaml"))
    }

    pub fn apply(&self, yaml: &str) -> Result<()> {
        self.feed("apply --validate=strict", yaml).map(drop)
    }
}
