//! What almost matches, for a link at which nothing does.

/// Comparing costs the product of two lengths, and no real name is longer.
const LONGEST_COMPARED: usize = 256;

/// How many characters must change to turn one text into the other.
pub fn distance(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(|text| &text[..text.floor_char_boundary(LONGEST_COMPARED)]);
    strsim::damerau_levenshtein(a, b)
}

/// The candidate whose name is nearest to `wanted`, if a slip of the hand could explain the gap.
pub fn typo<T, N: AsRef<str>>(
    wanted: &str,
    candidates: impl Iterator<Item = (N, T)>,
) -> Option<(N, T)> {
    let most = (wanted.len() / 3).clamp(1, 3);
    let measured = candidates
        .filter(|(name, _)| name.as_ref().len().abs_diff(wanted.len()) <= most)
        .map(|candidate| (distance(wanted, candidate.0.as_ref()), candidate));
    measured.filter(|(gap, _)| *gap <= most).min_by_key(|(gap, _)| *gap).map(|(_, found)| found)
}
