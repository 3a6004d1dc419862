//! Where evidence came from, which decides the commands that a report suggests.

pub const ISTIO_CONTAINER: &str = "istio-proxy";

#[derive(Clone, Debug, Default)]
pub enum Origin {
    #[default]
    Saved,
    Admin(String),
    Pod(Pod),
}

#[derive(Clone, Debug, clap::Args)]
pub struct PodOptions {
    /// The pod's namespace [default: kubectl's]
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// The kubeconfig context [default: kubectl's]
    #[arg(long)]
    pub context: Option<String>,
    /// The proxy's container
    #[arg(short, long, default_value = ISTIO_CONTAINER)]
    pub container: String,
    /// Reach a pod's admin by forwarding this port: for an Envoy that has no pilot-agent
    #[arg(long, value_name = "PORT")]
    pub admin_port: Option<u16>,
}

#[derive(Clone, Debug)]
pub struct Pod {
    /// `pod/NAME`, `deploy/NAME`, ...
    pub resource: String,
    pub options: PodOptions,
}
