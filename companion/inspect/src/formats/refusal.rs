//! Envoy's reason for refusing a resource, which may quote the whole resource before the cause.

use std::sync::LazyLock;

use regex::Regex;
use xdscope_core::admin::without_key_material;

use crate::redact;

const CONSTRAINT: &str = "Proto constraint validation failed";

#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Empty where Envoy does not name it.
    pub resource: String,
    /// The resource's name and the cause, on one short line and with no value from the config.
    pub text: String,
}

/// A name may hold colons, as an IPv6 listener's does, but never a colon and a space.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\AError adding/updating [a-z]+\(s\) (\S+): ").expect("a valid pattern")
});

/// Protobuf's text format prints a resource's name before its other fields.
static QUOTED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:\A|\n|\): |goo\.gle/debug[a-z]*\s+)(?:cluster_)?name:\s+"([^"\n]+)""#)
        .expect("a valid pattern")
});

/// Takes what follows "rejected: " in a log, or a listener's `error_state.details`.
pub fn summarise(details: &str) -> Refusal {
    let Refusal { resource, text } = without_quoted_resource(details);
    Refusal { text: redact::error(&without_key_material(&text), &resource), resource }
}

fn without_quoted_resource(details: &str) -> Refusal {
    let named = NAMED.captures(details);
    let (opening, rest) = details.split_at(named.as_ref().map_or(0, |named| named[0].len()));
    let listed = named.map(|named| named[1].to_owned());
    let Some(cause) = cause_beside_quotation(rest) else {
        // Envoy gives each further listener of the same update a line of its own.
        let is_another = |line: &&str| listed.is_some() && line.contains(": ");
        let mut lines = details.lines().map(str::trim_end);
        let first = lines.next();
        let text = first.into_iter().chain(lines.take_while(is_another)).collect::<Vec<_>>();
        let resource = listed.unwrap_or_default();
        return Refusal { resource, text: text.join("; ") };
    };
    let quoted = || Some(QUOTED_NAME.captures(rest)?[1].to_owned());
    let resource = listed.or_else(quoted).unwrap_or_default();
    let text = match (opening, resource.as_str()) {
        ("", "") => cause.to_owned(),
        ("", name) => format!("{name}: {cause}"),
        _ => format!("{opening}{cause}"),
    };
    Refusal { resource, text }
}

/// Older Envoys quote the resource after the cause. Newer ones quote it first, behind a marker
/// of protobuf's such as `goo.gle/debugonly`.
fn cause_beside_quotation(details: &str) -> Option<&str> {
    let cause = match details.find(CONSTRAINT) {
        Some(at) => &details[at..],
        None if details.contains("goo.gle/debug") => details.rsplit_once("\n: ")?.1,
        None => return None,
    };
    let line = cause.lines().next()?;
    Some(line.find("): ").map_or(line, |end| &line[..=end]))
}
