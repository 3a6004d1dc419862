//! A control channel that is down. One reading of the counters cannot show an outage's length, so
//! the trackers in `watch::tracking` follow them over time.

use super::check::{Check, CheckId, Export, Judge};
use crate::coverage::Document;
use crate::metrics::catalog::{CHANNEL_DOWN_SECONDS, CHANNEL_SOCKET_UP, CHANNEL_UP};

pub static CHECK: Check = Check {
    id: CheckId::new("channel_up"),
    needs: &[Document::Bootstrap],
    searches: &[Document::Stats],
    export: Some(Export {
        metrics: &[&CHANNEL_UP, &CHANNEL_SOCKET_UP, &CHANNEL_DOWN_SECONDS],
        judge: Judge::Tracked,
    }),
};
