//! Messages that several kinds of resource share.

use super::shape::{Each, Present, shape};
use crate::collections::Set;
use crate::snapshot::{ConfigSource, SecretReference};

shape! {
    pub struct Named { name: String }

    pub struct Metadata { filter_metadata: FilterMetadata }
    pub struct FilterMetadata { istio: IstioMetadata }
    pub struct IstioMetadata { config: String, services: Each<Service> }
    pub struct Service { namespace: String }

    pub struct Address { socket_address: SocketAddress, pipe: Pipe }
    pub struct SocketAddress { address: String, port_value: u64 }
    pub struct Pipe { path: String }

    pub struct WireConfigSource { ads: Present, api_config_source: ApiConfigSource }
    pub struct ApiConfigSource { api_type: String, grpc_services: Each<GrpcService> }
    pub struct GrpcService { envoy_grpc: EnvoyGrpc }
    pub struct EnvoyGrpc { cluster_name: String }

    pub struct TransportSocket { typed_config: TlsContext }
    pub struct TlsContext { common_tls_context: CommonTlsContext, value: Option<Box<TlsContext>> }
    pub struct CommonTlsContext {
        tls_certificate_sds_secret_configs: Each<SdsSecretConfig>,
        validation_context_sds_secret_config: SdsSecretConfig,
        combined_validation_context: CombinedValidationContext,
    }
    pub struct CombinedValidationContext { validation_context_sds_secret_config: SdsSecretConfig }
    pub struct SdsSecretConfig { name: String, sds_config: WireConfigSource }
}

impl Address {
    pub fn into_text(self) -> String {
        let SocketAddress { address, port_value } = self.socket_address;
        match address.as_str() {
            "" => self.pipe.path,
            ipv6 if ipv6.contains(':') => format!("[{ipv6}]:{port_value}"),
            _ => format!("{address}:{port_value}"),
        }
    }
}

impl From<ApiConfigSource> for ConfigSource {
    fn from(source: ApiConfigSource) -> Self {
        let service = source.grpc_services.items.into_iter().next().unwrap_or_default();
        Self {
            api_type: source.api_type,
            cluster: service.envoy_grpc.cluster_name,
            over_ads: false,
        }
    }
}

impl From<WireConfigSource> for ConfigSource {
    fn from(source: WireConfigSource) -> Self {
        Self { over_ads: source.ads.0, ..source.api_config_source.into() }
    }
}

impl TransportSocket {
    pub fn add_secrets_to(mut self, secrets: &mut Vec<SecretReference>) {
        let unwrapped = self.typed_config.value.take().map_or(self.typed_config, |inner| *inner);
        let tls = unwrapped.common_tls_context;
        let roots = [
            tls.validation_context_sds_secret_config,
            tls.combined_validation_context.validation_context_sds_secret_config,
        ];
        for config in tls.tls_certificate_sds_secret_configs.items.into_iter().chain(roots) {
            if !config.name.is_empty() {
                let cluster = ConfigSource::from(config.sds_config).cluster;
                secrets.push(SecretReference { name: config.name, cluster });
            }
        }
    }
}

/// Drops repeats, and sorts.
pub fn distinct<T: Ord>(items: Vec<T>) -> Vec<T> {
    Set::from_iter(items).into_iter().collect()
}
