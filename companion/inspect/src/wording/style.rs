//! How a text report looks.

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;

use super::verdict::Verdict;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub colour: bool,
    /// Every proxy, check and finding, however many.
    pub verbose: bool,
}

impl Style {
    /// Colours a terminal, unless `NO_COLOR` or `TERM=dumb` asks otherwise.
    pub fn for_stdout(verbose: bool) -> Self {
        Self { colour: AutoStream::choice(&std::io::stdout()) != ColorChoice::Never, verbose }
    }

    pub fn mark(self, verdict: Verdict) -> String {
        let (mark, colour) = match verdict {
            Verdict::Pass => ('√', AnsiColor::Green),
            Verdict::Unknown => ('?', AnsiColor::Cyan),
            Verdict::Warn => ('‼', AnsiColor::Yellow),
            Verdict::Fail => ('×', AnsiColor::Red),
        };
        let paint = if self.colour { colour.on_default() } else { anstyle::Style::new() };
        format!("{paint}{mark}{paint:#}")
    }
}
