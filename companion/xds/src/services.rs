//! The gRPC services: which calls open a stream.

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::StreamBody;
use hyper::body::{Frame, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Request, Response};
use tokio::sync::mpsc;
use tokio_stream::StreamExt as _;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;
use tonic::body::Body;

use crate::connection::Connection;
use crate::shared::Shared;
use crate::stream;
use crate::wire::Variant;

const ADS: &str = "/envoy.service.discovery.v3.AggregatedDiscoveryService";
const ECDS: &str = "/envoy.service.extension.v3.ExtensionConfigDiscoveryService";
const SDS: &str = "/envoy.service.secret.v3.SecretDiscoveryService";

pub fn answer(
    call: Request<Incoming>,
    connection: &Arc<Connection>,
    shared: &Arc<Shared>,
) -> Response<Body> {
    open(call, connection, shared).unwrap_or_else(Status::into_http)
}

fn open(
    call: Request<Incoming>,
    connection: &Arc<Connection>,
    shared: &Arc<Shared>,
) -> Result<Response<Body>, Status> {
    let variant = variant_of(call.uri().path())?;
    let place = (connection.take_place(&shared.streams))
        .inspect_err(|refusal| shared.refusals.report(&connection.client, refusal))?;
    let (sender, frames) = mpsc::channel::<Frame<Bytes>>(1);
    tokio::spawn(stream::run(shared.clone(), place, variant, call.into_body(), sender));
    let body = StreamBody::new(ReceiverStream::new(frames).map(Ok::<_, Infallible>));
    let mut response = Response::new(Body::new(body));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    Ok(response)
}

/// The three services differ only in their methods' names.
fn variant_of(path: &str) -> Result<Variant, Status> {
    match path.rsplit_once('/').unwrap_or_default() {
        (ADS, "StreamAggregatedResources")
        | (ECDS, "StreamExtensionConfigs")
        | (SDS, "StreamSecrets") => Ok(Variant::StateOfTheWorld),
        (ADS, "DeltaAggregatedResources")
        | (ECDS, "DeltaExtensionConfigs")
        | (SDS, "DeltaSecrets") => Ok(Variant::Delta),
        (ECDS, "FetchExtensionConfigs") | (SDS, "FetchSecrets") => {
            Err(Status::unimplemented("use a stream: api_type GRPC or DELTA_GRPC"))
        }
        _ => Err(Status::unimplemented("only ADS, ECDS and SDS are served")),
    }
}
