//! The format of a snapshot, and how one is read. It holds the proxy's own documents, so they are
//! read by the same code as any others, and a later release finds more in an old file.
//!
//! Users keep these files. A member may be added, since readers pass over those that they do not
//! know. Any other change needs a new version, and a way to read the old.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xdscope_core::label_values::ConfigType;
use xdscope_core::time::Millis;

use super::agent_log::StoredLog;
use super::config_text::KeptText;
use super::document;
use super::traffic_log::TrafficLog;
use crate::fetch::istiod::{Answers, ProxyStatus};
use crate::proxy::Proxy;

pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct SnapshotFile {
    /// The version comes first, so that the file is known by its start.
    pub xdscope_snapshot: u64,
    pub taken: Option<Millis>,
    pub parts: Vec<StoredPart>,
    pub log: Option<StoredLog>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic_log: Option<TrafficLog>,
    pub istiod: Option<StoredAnswers>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredPart {
    Json { file: String, document: Box<RawValue> },
    Lines { file: String, text: String },
    NextSample,
}

#[derive(Serialize, Deserialize)]
pub struct StoredAnswers {
    pub config: Option<Box<RawValue>>,
    pub status: Option<ProxyStatus>,
    pub confirmed: Option<Vec<(String, String)>>,
    pub obstacle: Option<String>,
}

/// `None` where the bytes are no snapshot.
pub(crate) fn read(label: &str, bytes: &[u8]) -> Option<Result<Proxy>> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\A\s*\{\s*"xdscope_snapshot"\s*:\s*([0-9]{1,9})"#).expect("a valid pattern")
    });
    let version = String::from_utf8_lossy(START.captures(bytes)?.get(1)?.as_bytes());
    Some(parse(&version, bytes).and_then(|file| file.into_evidence(label)))
}

fn parse(version: &str, bytes: &[u8]) -> Result<SnapshotFile> {
    ensure!(
        version.parse() == Ok(VERSION),
        "it is a snapshot of format {version}, and this xdscope reads format {VERSION}; use a newer xdscope"
    );
    // The parser's own words could quote the file.
    serde_json::from_slice(bytes).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        anyhow!("it is a snapshot that is cut off or edited at line {line}, column {column}; copy it again")
    })
}

impl SnapshotFile {
    fn into_evidence(self, label: &str) -> Result<Proxy> {
        let mut whole: Option<Proxy> = None;
        for part in self.parts {
            let (file, text) = match part {
                StoredPart::Json { file, document } => (file, Box::<str>::from(document).into()),
                StoredPart::Lines { file, text } => (file, text),
                StoredPart::NextSample => {
                    whole.get_or_insert_default().begin_sample();
                    continue;
                }
            };
            for document in document::read(&file, String::into_bytes(text))? {
                match &mut whole {
                    Some(whole) => whole.absorb(document),
                    None => whole = Some(document),
                }
            }
        }
        let mut evidence = whole.unwrap_or_default();
        evidence.log = self.log.map(Into::into);
        evidence.traffic_log = self.traffic_log.map(TrafficLog::redacted);
        let log_ends = evidence.log.as_ref().and_then(|log| log.ends);
        let log_ends = log_ends.max(evidence.traffic_log.as_ref().and_then(|log| log.ends));
        Ok(Proxy {
            label: label.to_owned(),
            taken: self.taken,
            latest_mention: evidence.latest_mention.max(log_ends),
            istiod: self.istiod.map(Into::into),
            saved_answer: None,
            ..evidence
        })
    }
}

impl From<StoredAnswers> for Answers {
    fn from(mut stored: StoredAnswers) -> Self {
        // Earlier releases left more in a message than a report may show.
        for error in stored.status.iter_mut().flat_map(|status| &mut status.errors) {
            error.reason = crate::redact::error(&error.reason, &error.resource);
        }
        let typed = |(kind, name): (String, String)| Some((ConfigType::named(&kind)?, name));
        Self {
            config: stored.config.map(|json| KeptText::Plain(json.get().to_owned().into())),
            status: stored.status,
            confirmed: stored.confirmed.map(|all| all.into_iter().filter_map(typed).collect()),
            obstacle: stored.obstacle,
        }
    }
}
