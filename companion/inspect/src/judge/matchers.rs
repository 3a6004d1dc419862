//! Envoy's string matchers, for routes and policies alike.

use regex::bytes::RegexBuilder;

use crate::formats::json::{Json, Object};
use crate::redact::hidden;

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
    if rule.has("safe_regex") {
        return regex_matches(rule.get("safe_regex"), value);
    }
    let ignores_case = rule.get("ignore_case").is_true();
    let value = fold(value, ignores_case);
    let kind = ["exact", "prefix", "suffix", "contains"].into_iter().find(|key| rule.has(key));
    let kind = kind.ok_or("a custom string matcher")?;
    text_matches(kind, &fold(&rule.get(kind).text(), ignores_case), &value)
}

/// `kind` is `exact`, `prefix`, `suffix` or `contains`. Where a snapshot hides a part of either
/// text, what comes before that part may still decide.
pub fn text_matches(kind: &str, wanted: &str, value: &str) -> Match {
    let [(wanted, wants_more), (value, has_more)] = [wanted, value].map(hidden::known_start);
    let can_agree = match (wants_more, has_more) {
        (false, false) => {
            return Ok(match kind {
                "exact" => value == wanted,
                "prefix" => value.starts_with(wanted),
                "suffix" => value.ends_with(wanted),
                _ => value.contains(wanted),
            });
        }
        (false, true) if kind == "prefix" && value.starts_with(wanted) => return Ok(true),
        _ if !matches!(kind, "exact" | "prefix") => true,
        (true, false) => value.len() > wanted.len() && value.starts_with(wanted),
        (false, true) => wanted.starts_with(value),
        (true, true) => wanted.starts_with(value) || value.starts_with(wanted),
    };
    if can_agree { Err(hidden::OBSTACLE.to_owned()) } else { Ok(false) }
}

/// Envoy's patterns are RE2's and must match the whole text. Where this engine would read a
/// pattern another way, it is not run.
pub fn regex_matches(matcher: Json<'_>, text: &str) -> Match {
    let pattern = matcher.get("regex").or(matcher).text();
    if hidden::is_within(&pattern) || hidden::is_within(text) {
        let start = literal_start(hidden::known_start(&pattern).0);
        let may_match = pattern.contains('|') || text_matches("prefix", start, text) != Ok(false);
        return if may_match { Err(hidden::OBSTACLE.to_owned()) } else { Ok(false) };
    }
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

/// The text that every match of a regex starts with.
pub fn literal_start(pattern: &str) -> &str {
    let pattern = pattern.trim_start_matches('^');
    if pattern.contains('|') {
        return "";
    }
    let end = pattern.find(|c: char| !(c.is_ascii_alphanumeric() || "/_-".contains(c)));
    match end {
        // A quantifier makes the character before it optional.
        Some(end) if pattern[end..].starts_with(['*', '?', '{']) => {
            &pattern[..end.saturating_sub(1)]
        }
        Some(end) => &pattern[..end],
        None => pattern,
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

    #[test]
    fn what_comes_before_a_hidden_part_can_still_decide() {
        let hook = "/hooks/xdscope-hidden:id:hash";
        assert_eq!(text_matches("prefix", hook, "/cart"), Ok(false));
        assert_eq!(text_matches("exact", hook, "/hooks/"), Ok(false));
        assert!(text_matches("prefix", hook, "/hooks/a").is_err());
        assert_eq!(text_matches("prefix", "/hooks/", hook), Ok(true));
        assert!(text_matches("prefix", "/hooks/x", hook).is_err());
    }
}
