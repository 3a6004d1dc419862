//! The memory that a stream holds on its client's behalf.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::limits::OWN_BYTES;
use crate::refusal::Refusal;

/// The bytes are given back when this is dropped.
pub type Claim = OwnedSemaphorePermit;

/// A stream's own share is enough for an ordinary proxy, which is therefore served even while
/// other clients hold all of the shared memory.
#[derive(Clone)]
pub struct Memory {
    own: Arc<Semaphore>,
    shared: Arc<Semaphore>,
}

impl Memory {
    pub fn new(shared: Arc<Semaphore>) -> Self {
        Self { own: Arc::new(Semaphore::new(OWN_BYTES)), shared }
    }

    pub fn claim(&self, bytes: usize) -> Result<Claim, Refusal> {
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
        (self.own.clone().try_acquire_many_owned(bytes))
            .or_else(|_| self.shared.clone().try_acquire_many_owned(bytes))
            .map_err(|_| Refusal::SharedMemoryFull)
    }
}
