//! The gRPC services. Each stream has a task and a small queue of its own, so a client that
//! stalls holds up only itself.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::Routes;
use tonic::{Status, Streaming};

use crate::api::envoy::service::discovery::v3::aggregated_discovery_service_server::{
    AggregatedDiscoveryService, AggregatedDiscoveryServiceServer,
};
use crate::api::envoy::service::discovery::v3::{
    DeltaDiscoveryRequest, DeltaDiscoveryResponse, DiscoveryRequest, DiscoveryResponse, Resource,
};
use crate::api::envoy::service::extension::v3::extension_config_discovery_service_server::{
    ExtensionConfigDiscoveryService, ExtensionConfigDiscoveryServiceServer,
};
use crate::api::envoy::service::secret::v3::secret_discovery_service_server::{
    SecretDiscoveryService, SecretDiscoveryServiceServer,
};
use crate::resources::Resources;
use crate::session::{Names, Request, Response, Session, Verdict, version_text};

type Replies<T> = ReceiverStream<Result<T, Status>>;
type Reply<T> = Result<tonic::Response<T>, Status>;
type Incoming<T> = tonic::Request<Streaming<T>>;

/// How new streams are mistreated, for the demo and the scenarios.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    None,
    /// Closed at once with status 14, as by an agent that has no istiod.
    Refuse,
    /// Left unanswered and then closed, as by an agent whose istiod is black-holed.
    SilentFor(Duration),
    /// Served and then closed.
    CloseAfter(Duration),
}

/// What a server and all of its streams share.
pub struct Shared {
    pub resources: watch::Sender<Arc<Resources>>,
    pub fault: watch::Sender<Fault>,
    pub streams: Arc<Semaphore>,
    pub on_verdict: Box<dyn Fn(Verdict) + Send + Sync>,
}

#[derive(Clone)]
struct Service(Arc<Shared>);

pub fn routes(shared: Arc<Shared>) -> Routes {
    let service = Service(shared);
    Routes::new(AggregatedDiscoveryServiceServer::new(service.clone()))
        .add_service(ExtensionConfigDiscoveryServiceServer::new(service.clone()))
        .add_service(SecretDiscoveryServiceServer::new(service))
}

impl Service {
    fn open<In, Out>(&self, requests: Incoming<In>) -> Reply<Replies<Out>>
    where
        In: Into<Request> + Send + 'static,
        Out: From<Response> + Send + 'static,
    {
        let shared = self.0.clone();
        let place = (shared.streams.clone().try_acquire_owned())
            .map_err(|_| Status::resource_exhausted("too many streams"))?;
        let (sender, receiver) = mpsc::channel(4);
        tokio::spawn(async move {
            let ended = converse(&shared, requests.into_inner(), &sender).await;
            drop(place);
            if let Err(status) = ended {
                let _ = sender.try_send(Err(status));
            }
        });
        Ok(tonic::Response::new(ReceiverStream::new(receiver)))
    }
}

async fn converse<In: Into<Request>, Out: From<Response>>(
    shared: &Shared,
    mut requests: Streaming<In>,
    replies: &mpsc::Sender<Result<Out, Status>>,
) -> Result<(), Status> {
    let unavailable = || Status::unavailable("the stream was cut");
    let (mut resources, mut faults) = (shared.resources.subscribe(), shared.fault.subscribe());
    let (serving, lifetime) = match *faults.borrow_and_update() {
        Fault::None => (true, Duration::MAX),
        Fault::Refuse => return Err(unavailable()),
        Fault::SilentFor(lifetime) => (false, lifetime),
        Fault::CloseAfter(lifetime) => (true, lifetime),
    };
    let mut end = std::pin::pin!(tokio::time::sleep(lifetime));
    let mut session = Session::default();
    loop {
        tokio::select! {
            request = requests.message() => {
                let Some(request) = request? else { return Ok(()) };
                let verdict = session.receive(request.into()).map_err(Status::resource_exhausted)?;
                verdict.into_iter().for_each(&shared.on_verdict);
            }
            _ = resources.changed() => {}
            _ = faults.changed() => return Err(unavailable()),
            () = &mut end => return Err(unavailable()),
        }
        let offered = resources.borrow_and_update().clone();
        for response in if serving { session.responses(&offered) } else { Vec::new() } {
            replies.send(Ok(response.into())).await.map_err(|_| unavailable())?;
        }
    }
}

/// The three services differ only in their methods' names.
macro_rules! discovery_service {
    ($service:ident, $stream:ident -> $stream_type:ident, $delta:ident -> $delta_type:ident $(, $fetch:ident)?) => {
        #[tonic::async_trait]
        impl $service for Service {
            type $stream_type = Replies<DiscoveryResponse>;
            type $delta_type = Replies<DeltaDiscoveryResponse>;

            async fn $stream(&self, requests: Incoming<DiscoveryRequest>) -> Reply<Self::$stream_type> {
                self.open(requests)
            }

            async fn $delta(&self, requests: Incoming<DeltaDiscoveryRequest>) -> Reply<Self::$delta_type> {
                self.open(requests)
            }

            $(async fn $fetch(&self, _: tonic::Request<DiscoveryRequest>) -> Reply<DiscoveryResponse> {
                Err(Status::unimplemented("use a stream: api_type GRPC or DELTA_GRPC"))
            })?
        }
    };
}

discovery_service!(
    AggregatedDiscoveryService,
    stream_aggregated_resources -> StreamAggregatedResourcesStream,
    delta_aggregated_resources -> DeltaAggregatedResourcesStream
);
discovery_service!(
    ExtensionConfigDiscoveryService,
    stream_extension_configs -> StreamExtensionConfigsStream,
    delta_extension_configs -> DeltaExtensionConfigsStream,
    fetch_extension_configs
);
discovery_service!(
    SecretDiscoveryService,
    stream_secrets -> StreamSecretsStream,
    delta_secrets -> DeltaSecretsStream,
    fetch_secrets
);

impl From<DiscoveryRequest> for Request {
    fn from(request: DiscoveryRequest) -> Self {
        Self {
            node: request.node.map(|node| node.id),
            type_url: request.type_url,
            names: Names::All(request.resource_names),
            nonce: request.response_nonce,
            error: request.error_detail.map(|status| status.message),
        }
    }
}

impl From<DeltaDiscoveryRequest> for Request {
    fn from(request: DeltaDiscoveryRequest) -> Self {
        Self {
            node: request.node.map(|node| node.id),
            type_url: request.type_url,
            names: Names::Delta {
                subscribe: request.resource_names_subscribe,
                unsubscribe: request.resource_names_unsubscribe,
                held: request.initial_resource_versions.into_iter().collect(),
            },
            nonce: request.response_nonce,
            error: request.error_detail.map(|status| status.message),
        }
    }
}

impl From<Response> for DiscoveryResponse {
    fn from(response: Response) -> Self {
        Self {
            version_info: response.version,
            resources: response
                .resources
                .iter()
                .map(|(_, resource)| resource.body.clone())
                .collect(),
            type_url: response.kind.type_url().to_owned(),
            nonce: response.nonce,
            ..Self::default()
        }
    }
}

impl From<Response> for DeltaDiscoveryResponse {
    fn from(response: Response) -> Self {
        let resources = response.resources.into_iter().map(|(name, resource)| Resource {
            name,
            version: version_text(resource.version),
            resource: Some(resource.body.clone()),
            ..Resource::default()
        });
        Self {
            system_version_info: response.version,
            resources: resources.collect(),
            removed_resources: response.removed,
            type_url: response.kind.type_url().to_owned(),
            nonce: response.nonce,
            ..Self::default()
        }
    }
}
