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

    // These are marks, which are there or not. Their attributes differ from one request to the
    // next, so their values would give each request a row of its own.
    HasDeadline = 21,
    Attempted = 22,
    Connected = 23,
    SentBytes = 24,
    LastedHalfASecond = 25,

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
}

impl Field {
    /// The attribute's path, with a NUL between its parts as the host takes it.
    pub const fn attribute(self) -> &'static str {
        match self {
            Self::Details => "response\0code_details",
            Self::Route => "xds\0route_name",
            Self::RouteConfig => "xds\0route_metadata\0filter_metadata\0istio\0config",
            Self::RouteMetadata => "xds\0route_metadata",
            Self::Cluster => "xds\0cluster_name",
            Self::ClusterConfig => "xds\0cluster_metadata\0filter_metadata\0istio\0config",
            Self::Destination => "destination\0address",
            Self::Direction => "xds\0listener_direction",
            Self::TerminationDetails => "connection\0termination_details",
            Self::Flags => "response\0flags",
            Self::Status => "response\0code",
            // `response.grpc_status` would make up a status for a reply that has none.
            Self::GrpcStatus => "response\0headers\0grpc-status",
            Self::TransportFailure => "upstream\0transport_failure_reason",
            Self::Host => "request\0host",
            Self::ServerName => "connection\0requested_server_name",
            Self::Method => "request\0method",
            Self::Path => "request\0url_path",
            Self::Source => "source\0address",
            Self::Peer => "connection\0uri_san_peer_certificate",
            Self::Upstream => "upstream\0address",
            Self::UpstreamPeer => "upstream\0uri_san_peer_certificate",
            Self::HasDeadline => "request\0headers\0grpc-timeout",
            Self::Attempted => "upstream\0request_attempt_count",
            Self::Connected => "upstream\0local_address",
            Self::SentBytes => "response\0size",
            Self::LastedHalfASecond => "request\0duration",
            Self::Tcp
            | Self::FailuresOnly
            | Self::Unnamed
            | Self::Refused
            | Self::PathGroup
            | Self::StillOpen => "",
        }
    }
}
