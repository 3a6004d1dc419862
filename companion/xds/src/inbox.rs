//! Cuts what a client sends into gRPC messages.
//!
//! tonic's decoder is not used, because it limits only one message, and keeps room for the largest
//! until the stream ends. Here each message claims its memory first, and gives it back.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt as _;
use hyper::body::Incoming;
use tokio::time::{Instant, timeout_at};

use crate::limits::MAX_REQUEST_BYTES;
use crate::memory::{Claim, Memory};
use crate::refusal::Refusal;

/// A flag for compression and a 32-bit length come before each message.
const PREFIX_BYTES: usize = 5;

pub struct Inbox {
    body: Incoming,
    memory: Memory,
    patience: Duration,
    unread: Bytes,
    /// What has come of the current prefix, or of the message after it.
    partial: Vec<u8>,
    /// The current message's length and memory, once its prefix is complete.
    announced: Option<(usize, Claim)>,
    /// There is none between messages, where a stream may be idle for ever.
    deadline: Option<Instant>,
}

impl Inbox {
    pub fn new(body: Incoming, memory: Memory, patience: Duration) -> Self {
        let (unread, partial, announced, deadline) = Default::default();
        Self { body, memory, patience, unread, partial, announced, deadline }
    }

    /// The next message, or none when the client has finished or gone. Cancelling loses nothing.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>, Refusal> {
        loop {
            let length = self.announced.as_ref().map_or(PREFIX_BYTES, |(length, _)| *length);
            let available = self.unread.len().min(length - self.partial.len());
            self.partial.extend_from_slice(&self.unread.split_to(available));
            if self.partial.len() < length {
                let Some(data) = self.receive().await? else { return Ok(None) };
                self.unread = data;
            } else if self.announced.take().is_some() {
                self.deadline = None;
                return Ok(Some(std::mem::take(&mut self.partial)));
            } else {
                let length = announced_length(&self.partial)?;
                self.announced = Some((length, self.memory.claim(length)?));
                self.partial = Vec::with_capacity(length);
            }
        }
    }

    async fn receive(&mut self) -> Result<Option<Bytes>, Refusal> {
        let frame = if self.partial.is_empty() && self.announced.is_none() {
            self.body.frame().await
        } else {
            let deadline = *self.deadline.get_or_insert_with(|| Instant::now() + self.patience);
            (timeout_at(deadline, self.body.frame()).await)
                .map_err(|_| Refusal::RequestUnfinished(self.patience))?
        };
        Ok(frame.and_then(|frame| frame.ok()?.into_data().ok()))
    }
}

fn announced_length(prefix: &[u8]) -> Result<usize, Refusal> {
    let &[0, a, b, c, d] = prefix else {
        return Err(Refusal::Malformed("it is compressed, or is not gRPC".to_owned()));
    };
    match u32::from_be_bytes([a, b, c, d]) as usize {
        length @ ..=MAX_REQUEST_BYTES => Ok(length),
        length => Err(Refusal::RequestTooLarge(length)),
    }
}
