//! The gRPC messages that a client has yet to take.
//!
//! tonic's encoder is not used, because it copies each whole message for each stream. Here all
//! streams share a resource's bytes, and a stream copies only the chunk that is about to leave.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;

use crate::connection::Place;
use crate::memory::Memory;
use crate::refusal::Refusal;
use crate::wire::Encoded;

/// The size of one HTTP/2 frame.
pub const CHUNK_BYTES: usize = 16 << 10;

pub struct Outbox {
    parts: VecDeque<Bytes>,
    memory: Memory,
    place: Arc<Place>,
}

impl Outbox {
    pub fn new(memory: Memory, place: Arc<Place>) -> Self {
        Self { parts: VecDeque::new(), memory, place }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn push(&mut self, Encoded { shared, own }: Encoded) -> Result<(), Refusal> {
        // A response's own part repeats the names of removed resources, which the client chose.
        let claim = self.memory.claim(own.len())?;
        let length = shared.iter().map(Bytes::len).sum::<usize>() + own.len();
        self.parts.push_back([[0].as_slice(), &(length as u32).to_be_bytes()].concat().into());
        self.parts.extend(shared);
        self.parts.push_back(Bytes::from_owner(Holding { bytes: own, _held: claim }));
        Ok(())
    }

    /// A chunk can wait in hyper after its stream has ended, so it keeps the stream's place taken.
    pub fn next_chunk(&mut self) -> Bytes {
        let mut bytes = Vec::new();
        while let Some(part) = self.parts.front_mut().filter(|_| bytes.len() < CHUNK_BYTES) {
            bytes.extend_from_slice(&part.split_to(part.len().min(CHUNK_BYTES - bytes.len())));
            if part.is_empty() {
                self.parts.pop_front();
            }
        }
        Bytes::from_owner(Holding { bytes, _held: self.place.clone() })
    }
}

/// Bytes that hold on to something until they are dropped.
struct Holding<T> {
    bytes: Vec<u8>,
    _held: T,
}

impl<T> AsRef<[u8]> for Holding<T> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
