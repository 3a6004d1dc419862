//! What a row can hold.

/// A field's number is its tag in shared data, where two releases overlap during an upgrade. So a
/// number never changes its meaning, and a reader passes over those that it does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Field {
    Details = 1,
    Route = 2,
    RouteConfig = 3,
    Cluster = 4,
    ClusterConfig = 5,
    Destination = 6,
    Direction = 7,
    /// Only a hash of it is kept, which tells routes of one name apart.
    RouteMetadata = 32,

    // These are read only of an exchange that may have failed.
    TerminationDetails = 8,
    Flags = 9,
    Status = 10,
    GrpcStatus = 11,
    TransportFailure = 12,
    Host = 13,
    ServerName = 14,
    Method = 15,
    Path = 16,
    Source = 17,
    Peer = 18,
    Upstream = 19,
    UpstreamPeer = 20,

    /// Only a route's own answer has it.
    Location = 37,

    // These are marks, which are there or not. Their attributes differ from one request to the
    // next, so their values would give each request a row of its own.
    HasDeadline = 21,
    Attempted = 22,
    Connected = 23,
    SentBytes = 24,
    LastedHalfASecond = 25,
    /// Only a connection that got no answer has it.
    ReceivedBytes = 33,

    // These marks come from no attribute.
    Tcp = 26,
    /// The row is to be counted only if it is a failure.
    FailuresOnly = 27,
    /// There was no room for the row's names.
    Unnamed = 28,
    /// Envoy failed nothing, but the answer was an error, or for TCP there was none.
    Refused = 29,
    /// One of a few groups, by a hash of the path's first segment.
    PathGroup = 30,
    /// The connection has not ended, and will have a row of its own when it does.
    StillOpen = 31,
    /// Which end of a connection sent first. A row has none of these three if the server has sent
    /// nothing, or if the connection was not followed.
    ServerSpokeFirst = 34,
    ClientSpokeFirst = 35,
    /// The server spoke first, and has sent nothing since its client did.
    OnlyGreeted = 36,
}

/// By each field's number. A table takes half the bytes of a `match`.
#[allow(clippy::indexing_slicing, reason = "an index that is out of bounds here fails the build")]
static ATTRIBUTES: [&str; 38] = {
    let mut all = [""; _];
    all[Field::Details as usize] = "response\0code_details";
    all[Field::Route as usize] = "xds\0route_name";
    all[Field::RouteConfig as usize] = "xds\0route_metadata\0filter_metadata\0istio\0config";
    all[Field::RouteMetadata as usize] = "xds\0route_metadata";
    all[Field::Cluster as usize] = "xds\0cluster_name";
    all[Field::ClusterConfig as usize] = "xds\0cluster_metadata\0filter_metadata\0istio\0config";
    all[Field::Destination as usize] = "destination\0address";
    all[Field::Direction as usize] = "xds\0listener_direction";
    all[Field::TerminationDetails as usize] = "connection\0termination_details";
    all[Field::Flags as usize] = "response\0flags";
    all[Field::Status as usize] = "response\0code";
    // `response.grpc_status` would make up a status for a reply that has none.
    all[Field::GrpcStatus as usize] = "response\0headers\0grpc-status";
    all[Field::TransportFailure as usize] = "upstream\0transport_failure_reason";
    all[Field::Host as usize] = "request\0host";
    all[Field::ServerName as usize] = "connection\0requested_server_name";
    all[Field::Method as usize] = "request\0method";
    all[Field::Path as usize] = "request\0url_path";
    all[Field::Source as usize] = "source\0address";
    all[Field::Peer as usize] = "connection\0uri_san_peer_certificate";
    all[Field::Upstream as usize] = "upstream\0address";
    all[Field::UpstreamPeer as usize] = "upstream\0uri_san_peer_certificate";
    all[Field::Location as usize] = "response\0headers\0location";
    all[Field::HasDeadline as usize] = "request\0headers\0grpc-timeout";
    all[Field::Attempted as usize] = "upstream\0request_attempt_count";
    all[Field::Connected as usize] = "upstream\0local_address";
    all[Field::SentBytes as usize] = "response\0size";
    all[Field::LastedHalfASecond as usize] = "request\0duration";
    all[Field::ReceivedBytes as usize] = "request\0size";
    all
};

impl Field {
    /// The attribute's path, with a NUL between its parts as the host takes it.
    pub fn attribute(self) -> &'static str {
        ATTRIBUTES.get(self as usize).copied().unwrap_or_default()
    }
}
