//! What a server and all of its streams share.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, watch};

use crate::limits::Limits;
use crate::refusal::Refusals;
use crate::resources::Resources;
use crate::session::Verdict;

/// How new streams are mistreated, for the demo and the scenarios.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    None,
    /// Closed at once with status 14, as by an agent that has no istiod.
    Refuse,
    /// Left unanswered and then closed, as by an agent whose istiod is black-holed.
    SilentFor(Duration),
    /// Served and then closed.
    CloseAfter(Duration),
}

pub struct Shared {
    pub resources: watch::Sender<Arc<Resources>>,
    pub fault: watch::Sender<Fault>,
    pub limits: Limits,
    pub streams: Arc<Semaphore>,
    pub memory: Arc<Semaphore>,
    pub on_verdict: Box<dyn Fn(Verdict) + Send + Sync>,
    pub refusals: Refusals,
}
