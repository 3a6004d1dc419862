//! A chain as text or JSON.

use serde_json::json;
use xdscope_console::output::{json_text, printable};

use super::chain::{Chain, Kind, Link, Outcome};
use crate::style::Style;
use crate::verdict::Verdict;

const ENDPOINTS_SHOWN: usize = 10;

pub fn json(chain: &Chain) -> String {
    let report = json!({"version": 1, "outcome": chain.outcome, "chain": chain.links});
    json_text(&report)
}

pub fn text(chain: &Chain, style: Style) -> String {
    let mut text = String::new();
    let is_address = |link: &Link| link.kind == Kind::Endpoint && !link.name.is_empty();
    for run in chain.links.chunk_by(|a, b| is_address(a) && is_address(b)) {
        let limit = if style.verbose { usize::MAX } else { ENDPOINTS_SHOWN };
        text.extend(run.iter().take(limit).map(|link| line(link, style)));
        if run.len() > limit {
            let healthy = run.iter().filter(|link| link.verdict == Verdict::Pass).count();
            text += &format!(
                "    ... {} in all, {healthy} healthy (--verbose shows them)\n",
                run.len()
            );
        }
    }
    let last = |verdict| chain.links.iter().rfind(|link| link.verdict == verdict);
    let at = |verdict| last(verdict).map_or("", |link| noun(link.kind));
    let (verdict, ending) = match chain.outcome {
        Outcome::Broken => {
            (Verdict::Fail, format!("The chain breaks at the {}.", at(Verdict::Fail)))
        }
        Outcome::Undecided => {
            (Verdict::Unknown, format!("Cannot tell what happens at the {}.", at(Verdict::Unknown)))
        }
        Outcome::Complete if last(Verdict::Unknown).is_some() => {
            (Verdict::Unknown, "The chain is whole as far as it was seen.".to_owned())
        }
        Outcome::Complete => (Verdict::Pass, "The chain is whole.".to_owned()),
    };
    format!("{text}\n{} {ending}\n", style.mark(verdict))
}

fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Listener => "listener",
        Kind::FilterChain => "filter chain",
        Kind::RouteConfig => "route config",
        Kind::VirtualHost => "virtual host",
        Kind::Route => "route",
        Kind::Cluster => "cluster",
        Kind::Mirror => "mirror",
        Kind::Endpoint => "endpoint",
        Kind::Secret => "secret",
    }
}

fn line(link: &Link, style: Style) -> String {
    let weight = link.weight.map(|weight| weight.to_string()).unwrap_or_default();
    let facts = [
        ("weight ", &weight),
        ("", &link.discovery),
        ("", &link.detail),
        ("VirtualService ", &link.virtual_service),
        ("DestinationRule ", &link.destination_rule),
    ];
    let facts = facts.iter().filter(|(_, value)| !value.is_empty());
    let facts =
        facts.map(|(label, value)| format!("{label}{value}")).collect::<Vec<_>>().join("; ");
    let described = match link.name.as_str() {
        "" => format!("({facts})"),
        name if facts.is_empty() => name.to_owned(),
        name => format!("{name}  ({facts})"),
    };
    let indent = "  ".repeat(link.depth.into());
    let (noun, width) = (noun(link.kind), 13 - indent.len());
    format!("{indent}{} {noun:width$} {}\n", style.mark(link.verdict), printable(&described))
}
