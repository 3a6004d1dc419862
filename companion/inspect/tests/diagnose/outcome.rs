//! A report, and what a test can require of it.

use xdscope_core::settings::Settings;
use xdscope_inspect::diagnose::checks::{Answer, Check};
use xdscope_inspect::diagnose::{self, Report, json, text};
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::wording::style::Style;
use xdscope_inspect::wording::verdict::Verdict;

pub fn report(evidence: &mut Proxy) -> Report<'_> {
    diagnose::diagnose(evidence, Settings::default().rotation_overdue_ratio)
}

pub struct Outcome {
    answers: Vec<(&'static str, Answer)>,
    pub text: String,
    pub problem: String,
}

impl Outcome {
    pub fn of(evidence: &mut Proxy) -> Self {
        crate::agreement::assert_agreed(evidence);
        let reports = [report(evidence)];
        let json: serde_json::Value = serde_json::from_str(&json::render(&reports, &[])).unwrap();
        Self {
            answers: reports[0].checks.iter().map(|c| (c.check.id(), c.answer.clone())).collect(),
            text: text::render(&reports, Style { colour: false, verbose: true }),
            problem: json["proxies"][0]["conclusion"]["problem"].as_str().unwrap().to_owned(),
        }
    }

    /// Requires this verdict of the check, and each of `words` in what it says.
    #[track_caller]
    pub fn has(&self, check: &Check, verdict: Verdict, words: &[&str]) -> &Self {
        let (_, answer) = self.answers.iter().find(|(id, _)| *id == check.id()).unwrap();
        let said = format!("{} {:?}", answer.message(), answer.next);
        let fits = answer.verdict == verdict && words.iter().all(|word| said.contains(word));
        assert!(fits, "{} is not {verdict:?} with {words:?}:\n{answer:#?}", check.id());
        self
    }

    /// Requires that no check warns or fails.
    #[track_caller]
    pub fn is_quiet(&self) -> &Self {
        let alarms = self.answers.iter().filter(|(_, answer)| answer.verdict >= Verdict::Warn);
        let alarms: Vec<_> = alarms.collect();
        assert!(alarms.is_empty(), "{alarms:#?}");
        self
    }

    #[track_caller]
    pub fn never_says(&self, words: &[&str]) -> &Self {
        for word in words {
            assert!(!self.text.to_lowercase().contains(word), "{word} is in:\n{}", self.text);
        }
        self
    }

    pub fn conclusion(&self) -> &str {
        self.text.lines().next().unwrap()
    }
}
