//! Long lists of names in a short message.

/// The first `shown` names, and how many more there are.
pub fn first(names: &[impl AsRef<str>], shown: usize) -> String {
    let listed = names.iter().take(shown).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(shown) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
