//! Why a client was turned away, in words for both the client and the operator.

use std::collections::HashMap;
use std::fmt;
use std::mem::{Discriminant, discriminant};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tonic::{Code, Status};

use crate::limits::{
    FEW_STREAMS, MAX_NAME_BYTES, MAX_NAMES, MAX_REQUEST_BYTES, MAX_STREAMS, RESERVED_STREAMS,
    SHARED_BYTES,
};

const REPORT_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub enum Refusal {
    CannotAccept(std::io::Error),
    TooManyConnections(usize),
    Displaced,
    NoStream(Duration),
    NotReading(Duration),
    TooManyStreams,
    StreamsReserved,
    RequestTooLarge(usize),
    RequestUnfinished(Duration),
    Malformed(String),
    TooManyNames,
    NamesTooLarge,
    SharedMemoryFull,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CannotAccept(error) => write!(f, "cannot accept it: {error}"),
            Self::TooManyConnections(limit) => {
                write!(f, "too many connections: all {limit} are in use")
            }
            Self::Displaced => write!(f, "its connection was unused, and another needed the place"),
            Self::NoStream(time) => write!(f, "its connection had no stream for {time:?}"),
            Self::NotReading(time) => write!(f, "it read nothing of a response for {time:?}"),
            Self::TooManyStreams => write!(f, "too many streams: all {MAX_STREAMS} are in use"),
            Self::StreamsReserved => write!(
                f,
                "too many streams: the last {RESERVED_STREAMS} are kept for connections that have \
                 fewer than {FEW_STREAMS}"
            ),
            Self::RequestTooLarge(bytes) => {
                write!(f, "a request of {bytes} bytes is over {} MiB", MAX_REQUEST_BYTES >> 20)
            }
            Self::RequestUnfinished(time) => write!(f, "a request was unfinished after {time:?}"),
            Self::Malformed(reason) => write!(f, "a request is malformed: {reason}"),
            Self::TooManyNames => write!(f, "more than {MAX_NAMES} resources of one type"),
            Self::NamesTooLarge => {
                write!(f, "more than {} MiB of resource names on one stream", MAX_NAME_BYTES >> 20)
            }
            Self::SharedMemoryFull => write!(
                f,
                "the {} MiB for large requests and long lists of names are in use",
                SHARED_BYTES >> 20
            ),
        }
    }
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let code = match refusal {
            Refusal::Malformed(_) => Code::InvalidArgument,
            Refusal::RequestUnfinished(_) => Code::DeadlineExceeded,
            _ => Code::ResourceExhausted,
        };
        Self::new(code, refusal.to_string())
    }
}

/// Tells the operator of refusals. Each reason is passed on at most once in an interval, so that
/// clients cannot flood the log, and a flood of one reason does not hide another.
pub struct Refusals {
    on_refusal: Box<dyn Fn(String) + Send + Sync>,
    reported: Mutex<HashMap<Discriminant<Refusal>, Instant>>,
}

impl Refusals {
    pub fn new(on_refusal: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self { on_refusal: Box::new(on_refusal), reported: Mutex::default() }
    }

    pub fn report(&self, client: &str, refusal: &Refusal) {
        let reason = discriminant(refusal);
        let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
        if reported.get(&reason).is_none_or(|last| last.elapsed() >= REPORT_INTERVAL) {
            reported.insert(reason, Instant::now());
            drop(reported);
            (self.on_refusal)(format!("Refused {client}: {refusal}"));
        }
    }
}
