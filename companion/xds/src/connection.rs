//! One client's connection: the streams that it holds, and when it is closed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, watch};

use crate::limits::{FEW_STREAMS, Limits, RESERVED_STREAMS};
use crate::refusal::Refusal;

pub struct Connection {
    /// How messages name the client.
    pub client: String,
    streams: watch::Sender<usize>,
    has_asked: AtomicBool,
    stalled: Notify,
}

/// One of the server's places for a stream. It is given back when this is dropped.
pub struct Place {
    pub connection: Arc<Connection>,
    _permit: OwnedSemaphorePermit,
}

impl Connection {
    pub fn new(client: String) -> Arc<Self> {
        let (streams, has_asked, stalled) = Default::default();
        Arc::new(Self { client, streams, has_asked, stalled })
    }

    pub fn take_place(self: &Arc<Self>, places: &Arc<Semaphore>) -> Result<Place, Refusal> {
        let permit = places.clone().try_acquire_owned().map_err(|_| Refusal::TooManyStreams)?;
        if places.available_permits() < RESERVED_STREAMS && *self.streams.borrow() >= FEW_STREAMS {
            return Err(Refusal::StreamsReserved);
        }
        self.streams.send_modify(|streams| *streams += 1);
        Ok(Place { connection: self.clone(), _permit: permit })
    }

    pub fn mark_asked(&self) {
        self.has_asked.store(true, Ordering::Relaxed);
    }

    /// Closes the connection. hyper offers no way to reset one stream while it waits to write.
    pub fn mark_stalled(&self) {
        self.stalled.notify_one();
    }

    /// Whether the client would miss updates if the connection were closed.
    pub fn is_in_use(&self) -> bool {
        *self.streams.borrow() > 0 && self.has_asked.load(Ordering::Relaxed)
    }

    /// Returns when the connection should be closed, with the reason.
    pub async fn reason_to_close(&self, limits: Limits) -> Refusal {
        let mut streams = self.streams.subscribe();
        let mut allowed = limits.first_stream;
        loop {
            let has_no_stream = *streams.borrow_and_update() == 0;
            tokio::select! {
                _ = streams.changed() => allowed = limits.patience,
                () = tokio::time::sleep(allowed), if has_no_stream => return Refusal::NoStream(allowed),
                () = self.stalled.notified() => return Refusal::NotReading(limits.patience),
            }
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.connection.streams.send_modify(|streams| *streams -= 1);
    }
}
