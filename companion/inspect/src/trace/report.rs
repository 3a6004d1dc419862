//! A chain as text or JSON.

use std::collections::{BTreeSet, HashSet};

use serde_json::json;
use xdscope_console::output::{json_text, printable};
use xdscope_core::istio;

use super::chain::{Chain, Link, LinkKind, Outcome};
use crate::wording::style::Style;
use crate::wording::verdict::Verdict;

const ENDPOINTS_SHOWN: usize = 10;
const NOUN_COLUMN: usize = 13;

pub fn json(chain: &Chain) -> String {
    let report = json!({"version": 1, "outcome": chain.outcome, "conclusion": conclusion(chain).1, "chain": chain.links});
    json_text(&report)
}

pub fn text(chain: &Chain, style: Style) -> String {
    let mut text = String::new();
    let is_address = |link: &Link| link.kind == LinkKind::Endpoint && !link.name.is_empty();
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
    let (verdict, conclusion) = conclusion(chain);
    format!("{text}\n{} {}\n", style.mark(verdict), printable(&conclusion))
}

/// The last line. It says "whole" only when no warning stands and every link was seen.
fn conclusion(chain: &Chain) -> (Verdict, String) {
    let with = |verdict| chain.links.iter().filter(move |link| link.verdict == verdict);
    let places = |verdict| {
        let mut seen = HashSet::new();
        let nouns = with(verdict).map(|link| noun(link.kind)).filter(|noun| seen.insert(*noun));
        nouns.collect::<Vec<_>>().join(" and the ")
    };
    let filters = with(Verdict::Unknown).filter(|link| link.kind == LinkKind::Filter);
    let filters = filters.map(|link| link.name.as_str()).collect::<BTreeSet<_>>();
    let mut caveats = Vec::new();
    if with(Verdict::Warn).next().is_some() {
        caveats.push(format!("a warning stands at the {}", places(Verdict::Warn)));
    }
    if !filters.is_empty() {
        caveats.push(format!(
            "what {} would do was not evaluated",
            Vec::from_iter(filters).join(", ")
        ));
    }
    match chain.outcome {
        Outcome::Broken => {
            (Verdict::Fail, format!("The chain breaks at the {}.", place_of_break(chain)))
        }
        Outcome::Undecided => {
            let deciding = with(Verdict::Unknown).find(|link| link.kind == LinkKind::Authorization);
            let last = with(Verdict::Unknown).rfind(|link| link.unseen_pods.is_none());
            let at = deciding.or(last).map_or("", |link| noun(link.kind));
            (Verdict::Unknown, format!("Cannot tell what happens at the {at}."))
        }
        Outcome::Complete if !caveats.is_empty() => {
            let worst =
                chain.links.iter().map(|link| link.verdict).max().unwrap_or(Verdict::Unknown);
            (worst, format!("No link is broken, but {}.", caveats.join(", and ")))
        }
        Outcome::Complete if with(Verdict::Unknown).next().is_some() => {
            let unseen = places(Verdict::Unknown);
            (
                Verdict::Unknown,
                format!("No link that was seen is broken, but the {unseen} could not be checked."),
            )
        }
        Outcome::Complete => (Verdict::Pass, "The chain is whole.".to_owned()),
    }
}

fn place_of_break(chain: &Chain) -> String {
    let position = chain.links.iter().rposition(|link| link.verdict == Verdict::Fail);
    let Some((link, before)) = position.and_then(|at| chain.links[..=at].split_last()) else {
        return String::new();
    };
    match before
        .iter()
        .rfind(|earlier| earlier.kind == LinkKind::Server && link.kind != LinkKind::Server)
    {
        Some(server) => format!("{} of {}", noun(link.kind), server.name),
        None => noun(link.kind).to_owned(),
    }
}

fn noun(kind: LinkKind) -> &'static str {
    match kind {
        LinkKind::Listener => "listener",
        LinkKind::FilterChain => "filter chain",
        LinkKind::RouteConfig => "route config",
        LinkKind::VirtualHost => "virtual host",
        LinkKind::Route => "route",
        LinkKind::Cluster => "cluster",
        LinkKind::Mirror => "mirror",
        LinkKind::Endpoint => "endpoint",
        LinkKind::Secret => "secret",
        LinkKind::Filter => "filter",
        LinkKind::Authorization => "authorization",
        LinkKind::Server => "server",
    }
}

fn line(link: &Link, style: Style) -> String {
    let weight = link.weight.map(|weight| weight.to_string()).unwrap_or_default();
    let named = [&link.detail, &link.authorization_policy, &link.virtual_service];
    let name = link.object.split_once(' ').map(|(_, name)| name);
    let is_news = name.is_some_and(|name| !named.iter().any(|text| text.contains(name)));
    let object = if is_news { link.object.clone() } else { String::new() };
    let (is_made_up, none) = (istio::is_made_up(&link.virtual_service), String::new());
    let facts = [
        ("weight ", &weight),
        ("", &link.discovery),
        ("", &link.detail),
        ("VirtualService ", if is_made_up { &none } else { &link.virtual_service }),
        ("DestinationRule ", &link.destination_rule),
        (
            if is_made_up { "" } else { "written in " },
            if link.detail.contains(&link.written_in) { &none } else { &link.written_in },
        ),
        ("AuthorizationPolicy ", &link.authorization_policy),
        ("", &object),
    ];
    let facts = facts.iter().filter(|(_, value)| !value.is_empty());
    let facts =
        facts.map(|(label, value)| format!("{label}{value}")).collect::<Vec<_>>().join("; ");
    let described = match link.name.as_str() {
        "" => format!("({facts})"),
        name if facts.is_empty() => name.to_owned(),
        name => format!("{name}  ({facts})"),
    };
    let described =
        described + &link.tls.map(|wire| format!("  over {}", wire.words())).unwrap_or_default();
    let indent = "  ".repeat(link.depth.into());
    let (noun, width) = (noun(link.kind), NOUN_COLUMN.saturating_sub(indent.len()));
    format!("{indent}{} {noun:width$} {}\n", style.mark(link.verdict), printable(&described))
}
