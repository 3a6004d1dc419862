//! `snapshot`: writes all that the other commands read of one proxy to a file, less its secrets.

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::fetch::istiod::Answers;
use crate::formats::agent_log::StoredLog;
use crate::formats::snapshot_file::{SnapshotFile, StoredAnswers, StoredPart, VERSION};
use crate::formats::{ConfigText, Part};
use crate::proxy::Proxy;
use crate::redact::{self, Key, Redactor};

pub struct Written {
    pub gzip: Vec<u8>,
    /// How many different values were replaced with hashes.
    pub hidden_values: usize,
}

/// `evidence` must have been gathered for [`Need::Snapshot`](crate::fetch::Need::Snapshot).
pub fn write(evidence: &Proxy, key: &Key) -> Result<Written> {
    let mut redactor = Redactor::new(key);
    let mut parts = Vec::new();
    for part in &evidence.parts {
        parts.push(match part {
            Part::Json { file, text } => {
                StoredPart::Json { file: file.clone(), document: redactor.document(text.as_str())? }
            }
            Part::Lines { file, pieces } => {
                StoredPart::Lines { file: file.clone(), text: listings(pieces) }
            }
            Part::NextSample => StoredPart::NextSample,
        });
    }
    let istiod =
        evidence.istiod.as_ref().map(|answers| store(answers, &mut redactor)).transpose()?;
    let log = evidence.log.clone().map(StoredLog::from);
    let traffic_log = evidence.traffic_log.clone();
    let file = SnapshotFile {
        xdscope_snapshot: VERSION,
        taken: evidence.taken,
        parts,
        log,
        traffic_log,
        istiod,
    };

    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    serde_json::to_writer(std::io::BufWriter::new(&mut gzip), &file)?;
    Ok(Written { gzip: gzip.finish()?, hidden_values: redactor.hidden_values() })
}

fn listings(pieces: &[ConfigText]) -> String {
    let lines = pieces.iter().flat_map(|piece| piece.as_str().lines());
    lines.filter(|line| redact::is_listing(line)).flat_map(|line| [line, "\n"]).collect()
}

fn store(answers: &Answers, redactor: &mut Redactor<'_>) -> Result<StoredAnswers> {
    let config = answers.config.as_ref().map(|config| redactor.document(config.open().as_str()));
    let confirmed = answers.confirmed.as_ref();
    Ok(StoredAnswers {
        config: config.transpose()?,
        status: answers.status.clone(),
        confirmed: confirmed
            .map(|all| all.iter().map(|(kind, name)| (kind.to_string(), name.clone())).collect()),
        obstacle: answers.obstacle.as_deref().map(redact::own_error),
    })
}
