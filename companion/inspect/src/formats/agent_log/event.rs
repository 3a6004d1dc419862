//! What a log can show, and what ends each failure. Snapshots store these types under these names.

use serde::{Deserialize, Serialize};
use xdscope_core::label_values::ConfigType;
use xdscope_core::time::Millis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Ready,
    NotReady,
    /// Envoy or the agent ended on an error.
    Exited,
    XdsConnected,
    /// Envoy could not reach the first hop.
    XdsSocketFailed,
    XdsFailed,
    CertificateIssued,
    /// A request for the workload's own certificate failed.
    CertificateFailed,
    /// The SDS server read or sent the secret that is the subject.
    SecretSent,
    /// SDS failed for the secret that is the subject or, with no subject, for a whole stream.
    SecretFailed,
    WasmFallback,
    Accepted(ConfigType),
    /// The subject is the resource, where Envoy names it.
    Rejected(ConfigType),
    /// Envoy gave up waiting for its first config of this type, and went on without.
    FetchTimedOut(ConfigType),
}

impl Event {
    /// Whether `later` shows that this failure is over.
    pub(super) fn is_ended_by(self, later: Self) -> bool {
        matches!(
            (self, later),
            (Self::NotReady | Self::Exited, Self::Ready)
                | (Self::XdsSocketFailed | Self::XdsFailed, Self::XdsConnected)
                | (Self::CertificateFailed, Self::CertificateIssued)
        )
    }
}

/// How much a line says about the cause of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Detail {
    /// It only announces another try.
    Retry,
    /// A timeout or an exit status, which follows from some other cause.
    Symptom,
    Cause,
}

/// One event or, for a failure that repeats, the whole run of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// When it was last logged.
    pub at: Option<Millis>,
    /// When this run of it began.
    pub since: Option<Millis>,
    /// The resource or secret that it is about; empty if none is named.
    pub subject: String,
    /// The most telling words of the run. They are cut short, and hold no value from the config.
    pub text: String,
    pub(super) detail: Detail,
    /// The run's first cause, which stays in `text` when another follows it.
    pub(super) first_cause: String,
    /// The positions in the log of the run's first and last entries.
    pub(super) first: usize,
    pub(super) last: usize,
}
