//! One stream's task. A client that stalls holds up only this task, and nothing queues up behind
//! it: the next responses are worked out only once it has taken the last.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hyper::HeaderMap;
use hyper::body::{Frame, Incoming};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tonic::Status;

use crate::connection::{Connection, Place};
use crate::inbox::Inbox;
use crate::memory::Memory;
use crate::outbox::Outbox;
use crate::refusal::Refusal;
use crate::session::Session;
use crate::shared::{Fault, Shared};
use crate::wire::Variant;

struct Stream<'a> {
    shared: &'a Shared,
    connection: &'a Connection,
    variant: Variant,
    memory: Memory,
    outbox: Outbox,
    frames: mpsc::Sender<Frame<Bytes>>,
}

pub async fn run(
    shared: Arc<Shared>,
    place: Place,
    variant: Variant,
    body: Incoming,
    frames: mpsc::Sender<Frame<Bytes>>,
) {
    let (shared, place) = (&*shared, Arc::new(place));
    let connection = &*place.connection;
    let memory = Memory::new(shared.memory.clone());
    let inbox = Inbox::new(body, memory.clone(), shared.limits.patience);
    let outbox = Outbox::new(memory.clone(), place.clone());
    let mut stream = Stream { shared, connection, variant, memory, outbox, frames };
    match stream.converse(inbox).await {
        Ok(status) => stream.finish(status).await,
        Err(Refusal::NotReading(_)) => connection.mark_stalled(),
        Err(refusal) => {
            shared.refusals.report(&connection.client, &refusal);
            stream.finish(refusal.into()).await;
        }
    }
}

impl Stream<'_> {
    /// Returns the status that the stream ends with.
    async fn converse(&mut self, mut inbox: Inbox) -> Result<Status, Refusal> {
        let cut = || Ok(Status::unavailable("the stream was cut"));
        let mut resources = self.shared.resources.subscribe();
        let mut faults = self.shared.fault.subscribe();
        let (serving, lifetime) = match *faults.borrow_and_update() {
            Fault::None => (true, Duration::MAX),
            Fault::Refuse => return cut(),
            Fault::SilentFor(lifetime) => (false, lifetime),
            Fault::CloseAfter(lifetime) => (true, lifetime),
        };
        let mut end = std::pin::pin!(sleep(lifetime));
        let mut session = Session::default();
        let mut names_claim = None;
        let patience = self.shared.limits.patience;
        let mut last_progress = Instant::now();
        let (mut has_news, mut client_finished) = (false, false);
        loop {
            if serving && has_news && self.outbox.is_empty() {
                let offered = resources.borrow_and_update().clone();
                for response in session.responses(&offered) {
                    self.outbox.push(self.variant.encode(response))?;
                }
                (has_news, last_progress) = (false, Instant::now());
            }
            let sending = !self.outbox.is_empty();
            if client_finished && !sending {
                return Ok(Status::ok(""));
            }
            tokio::select! {
                message = inbox.next(), if !client_finished => {
                    let Some(message) = message? else {
                        client_finished = true;
                        continue;
                    };
                    let verdict = session.receive(self.variant.decode(&message)?)?;
                    drop((message, names_claim.take()));
                    names_claim = Some(self.memory.claim(session.name_bytes())?);
                    self.connection.mark_asked();
                    verdict.into_iter().for_each(&self.shared.on_verdict);
                    has_news = true;
                    // A client that sends without a pause would otherwise keep this thread.
                    tokio::task::yield_now().await;
                }
                room = self.frames.reserve(), if sending => {
                    let Ok(room) = room else { return cut() };
                    room.send(Frame::data(self.outbox.next_chunk()));
                    last_progress = Instant::now();
                }
                () = sleep_until(last_progress + patience), if sending => {
                    return Err(Refusal::NotReading(patience));
                }
                _ = resources.changed() => has_news = true,
                _ = faults.changed() => return cut(),
                () = &mut end => return cut(),
            }
        }
    }

    /// Sends what is left in the outbox, since a status cannot follow half a message.
    async fn finish(mut self, status: Status) {
        let mut trailers = HeaderMap::new();
        let _ = status.add_header(&mut trailers);
        loop {
            match timeout(self.shared.limits.patience, self.frames.reserve()).await {
                Ok(Ok(room)) if self.outbox.is_empty() => {
                    room.send(Frame::trailers(trailers));
                    break;
                }
                Ok(Ok(room)) => room.send(Frame::data(self.outbox.next_chunk())),
                Ok(Err(_client_gone)) => return,
                Err(_elapsed) => return self.connection.mark_stalled(),
            }
        }
        // hyper closes the channel once it has taken the trailers.
        if timeout(self.shared.limits.patience, self.frames.closed()).await.is_err() {
            self.connection.mark_stalled();
        }
    }
}
