//! Envoy's string matchers, for routes and policies alike.

use regex::bytes::RegexBuilder;

use crate::formats::json::{Json, Object};
use crate::redact::hidden_value;

/// Whether it matches, or else what could not be evaluated.
pub type Match = Result<bool, String>;

/// Ten times what RE2 compiles at Envoy's default limit on a program's size.
const MAX_REGEX_BYTES: usize = 256 << 10;

/// One mismatch decides, even where another part cannot be evaluated.
pub fn all(parts: impl Iterator<Item = Match>) -> Match {
    let mut result = Ok(true);
    for part in parts {
        match part {
            Ok(false) => return Ok(false),
            other => result = result.and(other),
        }
    }
    result
}

/// One match decides, even where another part cannot be evaluated.
pub fn any(parts: impl Iterator<Item = Match>) -> Match {
    not(all(parts.map(not)))
}

pub fn not(part: Match) -> Match {
    part.map(|matches| !matches)
}

pub fn fold(text: &str, ignores_case: bool) -> String {
    if ignores_case { text.to_ascii_lowercase() } else { text.to_owned() }
}

pub fn string_matches(rule: &Object<'_>, value: &str) -> Match {
    if rule.members().any(|(_, wanted)| hidden_value::is_within(wanted.source())) {
        return Err("a value that the snapshot hides".to_owned());
    }
    if rule.has("safe_regex") {
        return regex_matches(rule.get("safe_regex"), value);
    }
    let ignores_case = rule.get("ignore_case").is_true();
    let value = fold(value, ignores_case);
    let kind = ["exact", "prefix", "suffix", "contains"].into_iter().find(|key| rule.has(key));
    let kind = kind.ok_or("a custom string matcher")?;
    let wanted = fold(&rule.get(kind).text(), ignores_case);
    Ok(match kind {
        "exact" => value == wanted,
        "prefix" => value.starts_with(&wanted),
        "suffix" => value.ends_with(&wanted),
        _ => value.contains(&wanted),
    })
}

/// Envoy's patterns are RE2's and must match the whole text. Where this engine would read a
/// pattern another way, it is not run.
pub fn regex_matches(matcher: Json<'_>, text: &str) -> Match {
    let pattern = matcher.get("regex").or(matcher).text();
    let mut in_class =
        pattern.split('[').skip(1).map(|rest| rest.split(']').next().unwrap_or(rest));
    let has_set_syntax = in_class.any(|class| ["&&", "--", "~~"].iter().any(|s| class.contains(s)));
    let differs = has_set_syntax || pattern.contains("\\<") || pattern.contains("\\>");
    let regex = (RegexBuilder::new(&format!(r"\A(?:{pattern})\z")))
        .unicode(false)
        .size_limit(MAX_REGEX_BYTES)
        .build();
    match regex {
        Ok(regex) if !differs && text.is_ascii() => Ok(regex.is_match(text.as_bytes())),
        _ => Err("a regular expression, or text, that only RE2 can judge".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_value_neither_matches_nor_fails_to() {
        let against = |rule| string_matches(&Json::new(rule).object(), "a");
        assert!(against(r#"{"exact": "xdscope-hidden:id:hash"}"#).is_err());
        assert_eq!(against(r#"{"exact": "b"}"#), Ok(false));
    }
}
