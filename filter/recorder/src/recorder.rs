//! Decides what to read of each exchange, and when to hand the table over.
//!
//! Each read crosses into Envoy, which is nearly all that a request costs. So a repeat of a known
//! row reads only its key, and only an exchange that may have failed has more than names in its key.

use crate::field::Field;
use crate::mailbox::{Mailbox, SharedData};
use crate::open::Followed;
use crate::row::number;
use crate::table::{Table, hash};

/// The response details when the upstream's answer went through whole.
pub const VIA_UPSTREAM: &str = "via_upstream";
/// The details of a route's own answer, which is a failure only on Istio's black hole route.
pub const DIRECT_RESPONSE: &str = "direct_response";
pub const BLACK_HOLE_ROUTE: &str = "block_all";
/// How the name of a recorder's plugin begins, if it is to count nothing else.
pub const FAILURES_ONLY: &str = "failures.";

const HALF_A_SECOND_NANOS: u64 = 500_000_000;
/// Few enough that a scanner cannot fill the table with its paths.
const PATH_GROUPS: u8 = 61;

/// What a new row gets beside its key. From the host and path the watcher learns which service
/// answers them.
const DESCRIBING: [Field; 10] = [
    Field::Direction,
    Field::RouteConfig,
    Field::ClusterConfig,
    Field::Host,
    Field::Path,
    Field::Method,
    Field::Source,
    Field::Peer,
    Field::Upstream,
    Field::UpstreamPeer,
];
/// A success needs only the first so many, and the others are for a failure's sample.
const NAMING: usize = 5;

/// The request or connection that is being recorded.
pub trait Stream {
    /// The value of the field's attribute, which is empty when that is absent.
    fn read(&mut self, field: Field) -> &[u8];

    fn is_tcp(&mut self) -> bool;
}

pub struct Recorder {
    table: Table,
    mailbox: Mailbox,
    failures_only: bool,
    /// The watcher's receipt at the last tick that tried to hand over.
    receipt: u32,
}

impl Recorder {
    pub const IDLE: Self = Self {
        table: Table::EMPTY,
        mailbox: Mailbox::UNADDRESSED,
        failures_only: false,
        receipt: 0,
    };

    /// Calling it again with the same scope loses nothing.
    pub fn start(&mut self, scope: &[u8], failures_only: bool) {
        (self.mailbox, self.failures_only) = (Mailbox::of(scope), failures_only);
    }

    /// Lets the watcher know that traffic is being counted, before there is any.
    pub fn announce(&mut self, shared: &mut impl SharedData) {
        self.mailbox.open(shared);
    }

    /// Hands over only if the watcher has collected since the last time. While there is no watcher
    /// the counts go on adding up in the table, and take no more room.
    pub fn tick(&mut self, shared: &mut impl SharedData) {
        if !self.table.batch().is_empty() {
            let receipt = self.mailbox.receipt(shared);
            if core::mem::replace(&mut self.receipt, receipt) != receipt {
                self.hand_over(shared);
            }
        }
    }

    /// Must be called before the recorder ends, or its last counts end with it.
    pub fn hand_over(&mut self, shared: &mut impl SharedData) {
        let batch = self.table.batch();
        if !batch.is_empty() && self.mailbox.put(batch, shared) {
            self.table.clear();
        }
    }

    /// `opening` is that of a connection which was followed.
    pub fn record(&mut self, opening: Option<Field>, host: &mut (impl Stream + SharedData)) {
        self.count(false, opening, host);
    }

    /// Records what an open connection has done since the last look, once its endpoint has accepted it.
    pub fn look_at(&mut self, followed: &mut Followed, host: &mut (impl Stream + SharedData)) {
        if !self.failures_only
            && !self.table.is_full()
            && !host.read(Field::Connected).is_empty()
            && followed.is_a_call(read_number(Field::SentBytes, host) as u32)
        {
            self.count(true, followed.opening, host);
        }
    }

    fn count(
        &mut self,
        is_open: bool,
        opening: Option<Field>,
        host: &mut (impl Stream + SharedData),
    ) {
        let details = host.read(Field::Details);
        let is_whole = details == VIA_UPSTREAM.as_bytes();
        if is_whole && self.failures_only {
            return;
        }
        let is_direct = details == DIRECT_RESPONSE.as_bytes();
        self.table.start_draft();
        self.table.put(Field::Details, details);

        let is_tcp = !is_whole && !is_direct && host.is_tcp();
        let may_have_failed = if is_tcp {
            self.table.mark(Field::Tcp, true);
            self.table.mark(Field::StillOpen, is_open);
            if let Some(mark) = opening {
                self.table.mark(mark, true);
            }
            self.copy(Field::TerminationDetails, host) | self.copy_flags(host)
        } else {
            let route = host.read(Field::Route);
            let is_black_hole = is_direct && route == BLACK_HOLE_ROUTE.as_bytes();
            self.table.put(Field::Route, route);
            // Route names may be empty or repeated. Envoy gives the whole of the metadata sooner
            // than it finds one field in it.
            let metadata = hash(host.read(Field::RouteMetadata));
            self.table.put(Field::RouteMetadata, &metadata.to_le_bytes());
            is_black_hole || !(is_whole || is_direct)
        };
        if may_have_failed {
            self.copy_ending(is_tcp, host);
        } else if self.failures_only {
            return;
        }
        self.copy(Field::Destination, host);
        // One destination and cluster always have the same direction, which saves a read.
        if !self.copy(Field::Cluster, host) {
            self.copy(Field::Direction, host);
            // A row shows one path, so a scanner must not share one with a route that was lost.
            let path = host.read(Field::Path);
            let segment = path.split(|byte| *byte == b'/').nth(1).unwrap_or_default();
            self.table.put(Field::PathGroup, &[hash(segment) as u8 % PATH_GROUPS]);
        }

        if !may_have_failed {
            let Some(key) = self.table.count_if_known(true) else { return };
            if is_refused(is_tcp, opening, host) {
                self.table.distrust(&key);
                self.table.mark(Field::Refused, true);
                if is_tcp {
                    self.mark_if_present(Field::ReceivedBytes, host);
                }
            }
        }
        let Some(key) = self.table.count_if_known(false) else { return };
        if self.table.is_full() {
            return self.count_unnamed(is_tcp, may_have_failed, host);
        }
        let count = if may_have_failed { DESCRIBING.len() } else { NAMING };
        DESCRIBING.iter().take(count).for_each(|field| _ = self.copy(*field, host));
        if is_direct {
            self.copy(Field::Location, host);
        }
        self.table.keep(key);
        if self.table.is_full() {
            self.hand_over(host);
        }
    }

    /// Returns whether the attribute is there, and is not zero.
    fn copy(&mut self, field: Field, stream: &mut impl Stream) -> bool {
        self.table.put(field, stream.read(field))
    }

    fn mark_if_present(&mut self, field: Field, stream: &mut impl Stream) {
        self.table.mark(field, stream.read(field).iter().any(|byte| *byte != 0));
    }

    /// Returns whether Envoy set any flag. If it did, the reason depends on how far the exchange got.
    fn copy_flags(&mut self, stream: &mut impl Stream) -> bool {
        let has_flags = self.copy(Field::Flags, stream);
        if has_flags {
            self.copy(Field::TransportFailure, stream);
            for field in &[Field::Attempted, Field::Connected, Field::SentBytes] {
                self.mark_if_present(*field, stream);
            }
            let nanos = read_number(Field::LastedHalfASecond, stream);
            self.table.mark(Field::LastedHalfASecond, nanos >= HALF_A_SECOND_NANOS);
        }
        has_flags
    }

    /// The host that was asked for is part of the key, because it is all that tells apart the
    /// destinations of a passthrough cluster, or of requests that find no route.
    fn copy_ending(&mut self, is_tcp: bool, stream: &mut impl Stream) {
        self.table.mark(Field::FailuresOnly, self.failures_only);
        if is_tcp {
            self.copy(Field::ServerName, stream);
            return;
        }
        let status = stream.read(Field::Status);
        let is_error = !(100..400).contains(&number(status));
        self.table.put(Field::Status, status);
        self.mark_if_present(Field::HasDeadline, stream);
        if is_error | self.copy_flags(stream) | self.copy(Field::GrpcStatus, stream) {
            self.copy(Field::Host, stream);
        }
    }

    /// The table stays full only while the mailbox is full too. Until a tick finds room there, a new
    /// kind of exchange keeps only its count.
    fn count_unnamed(&mut self, is_tcp: bool, may_have_failed: bool, stream: &mut impl Stream) {
        self.table.start_draft();
        self.table.mark(Field::Unnamed, true);
        self.table.mark(Field::Tcp, is_tcp);
        if !may_have_failed {
            self.table.put(Field::Details, VIA_UPSTREAM.as_bytes());
        }
        self.copy(Field::Direction, stream);
        if let Some(key) = self.table.count_if_known(false) {
            self.table.keep(key);
        }
    }
}

pub(crate) fn read_number(field: Field, stream: &mut impl Stream) -> u64 {
    number(stream.read(field))
}

/// A server's sidecar refuses a call with an error that looks like any other answer to the caller.
/// It judges a connection at the client's first byte, so a greeting gets through and is no answer.
fn is_refused(is_tcp: bool, opening: Option<Field>, stream: &mut impl Stream) -> bool {
    if is_tcp {
        return match opening {
            Some(Field::OnlyGreeted) => read_number(Field::ReceivedBytes, stream) != 0,
            _ => read_number(Field::SentBytes, stream) == 0,
        };
    }
    read_number(Field::Status, stream) >= 400
        || !matches!(stream.read(Field::GrpcStatus), [] | [b'0'])
}
