//! What can differ between one boxed sidecar and the next.

#[derive(Clone, Debug)]
pub struct Options {
    pub node_id: String,
    pub istio_version: String,
    pub xds_cluster: String,
    pub sds_cluster: String,
    pub delta: bool,
    /// Whether any listener uses SDS.
    pub tls: bool,
    pub workers: usize,
    /// Regexes of stats to keep beside Istio's, as `proxyStatsMatcher` adds them.
    pub extra_stats: Vec<String>,
    pub environment: Vec<(String, String)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            node_id: "sidecar~127.0.0.1~web-1.shop~shop.svc.cluster.local".to_owned(),
            istio_version: "1.32.0".to_owned(),
            xds_cluster: "xds-grpc".to_owned(),
            sds_cluster: "sds-grpc".to_owned(),
            delta: true,
            tls: true,
            workers: 2,
            extra_stats: Vec::new(),
            environment: Vec::new(),
        }
    }
}
