//! The states of a secret, in the words that follow its name.

use std::fmt::{Display, Formatter, Result};

use super::time::{span, time};
use super::verdict::Verdict;
use crate::judge::secrets::{Expiry, Fallback, FutureStart};

fn date(seconds: u64) -> String {
    time(seconds.saturating_mul(1_000))
}

impl Display for Expiry {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let date = date(self.at);
        match self.verdict {
            Verdict::Fail => write!(out, "expired {date}"),
            Verdict::Unknown => write!(out, "expires {date}, and when this was saved is not known"),
            _ => write!(out, "expires {date}, in {}", span(self.left)),
        }
    }
}

impl Display for FutureStart {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let (date, wait) = (date(self.at), span(self.wait));
        write!(out, "is not yet valid: it starts {date}, in {wait}, and handshakes fail until then")
    }
}

impl Display for Fallback {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Nothing => {
                write!(out, "it has no other, so every TLS handshake that needs it fails")
            }
            Self::Earlier { expires } => {
                let date = date(*expires);
                write!(
                    out,
                    "Envoy serves the earlier certificate, which expires {date}, until it restarts"
                )
            }
            Self::Unseen => write!(out, "Envoy serves an earlier certificate or none"),
        }
    }
}
