//! Kubernetes's rules for names and labels, applied before the API server has to.

use anyhow::{Result, ensure};

fn is_word(text: &str, alphabet: fn(char) -> bool, inner: &str) -> bool {
    text.starts_with(alphabet)
        && text.ends_with(alphabet)
        && text.chars().all(|c| alphabet(c) || inner.contains(c))
}

fn lower(character: char) -> bool {
    character.is_ascii_lowercase() || character.is_ascii_digit()
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(|part| is_word(part, lower, "-"))
}

fn is_label_text(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

pub fn namespace(text: &str) -> Result<String> {
    ensure!(
        text.len() <= 63 && is_word(text, lower, "-"),
        "Kubernetes would reject it; use up to 63 lower-case letters, digits and inner hyphens"
    );
    Ok(text.to_owned())
}

pub fn revision(text: &str) -> Result<String> {
    ensure!(
        namespace(text).is_ok(),
        "no Istio revision has such a name; use one that istiod's pods have as their label \
         istio.io/rev, such as 1-31-0"
    );
    Ok(text.to_owned())
}

pub fn object_name(text: &str) -> Result<String> {
    ensure!(
        is_subdomain(text),
        "Kubernetes would reject it; use up to 253 lower-case letters, digits, and inner hyphens and dots"
    );
    Ok(text.to_owned())
}

pub fn install_id(text: &str) -> Result<String> {
    ensure!(
        is_label_text(text),
        "use up to 63 letters, digits, and inner hyphens, underscores and dots"
    );
    Ok(text.to_owned())
}

pub fn label(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').unwrap_or(("", ""));
    ensure!(!key.is_empty(), "write it as key=value; Istio selects by equality only");
    let (prefix, name) = key.split_once('/').unwrap_or(("-", key));
    let rule = "up to 63 letters, digits, and inner hyphens, underscores and dots";
    ensure!(
        is_label_text(name) && (!key.contains('/') || is_subdomain(prefix)),
        "Kubernetes would reject the key {key:?}; use an optional DNS name and slash, then {rule}"
    );
    ensure!(
        value.is_empty() || is_label_text(value),
        "Kubernetes would reject the value {value:?}; use {rule}"
    );
    Ok((key.to_owned(), value.to_owned()))
}
