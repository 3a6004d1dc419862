//! Tells a word that a programmer chose from text that could be a credential.

/// Longer text passes only as a dotted name, such as that of a gRPC service.
const MAX_PART_BYTES: usize = 32;
const MAX_BYTES: usize = 96;
const MAX_WORD_LETTERS: usize = 15;
const MAX_CONSONANTS_IN_A_ROW: usize = 4;
const MAX_DIGITS_IN_A_ROW: usize = 2;
/// A scrap is a piece of one or two characters. `v1beta1` has three, and random text has many.
const MAX_SCRAPS: usize = 3;

/// Whether one segment of a path, or a like piece of text, could be a token, a key or an id.
///
/// Only text that reads as words passes, so a doubt hides a name rather than shows a secret. A
/// secret that is itself made of a few words cannot be told from a name.
pub fn could_be_token(text: &str) -> bool {
    let is_name_character = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if text.len() > MAX_BYTES
        || !text.bytes().all(is_name_character)
        || text.split('.').any(|part| part.len() > MAX_PART_BYTES)
    {
        return true;
    }
    let pieces = || {
        let pieces = text.as_bytes().chunk_by(|left, right| {
            (left.is_ascii_alphabetic() && right.is_ascii_lowercase())
                || (left.is_ascii_digit() && right.is_ascii_digit())
        });
        pieces.filter(|piece| piece.iter().all(u8::is_ascii_alphanumeric))
    };
    pieces().filter(|piece| piece.len() <= 2).count() > MAX_SCRAPS || !pieces().all(is_word)
}

fn is_word(piece: &[u8]) -> bool {
    if piece.iter().all(u8::is_ascii_digit) {
        return piece.len() <= MAX_DIGITS_IN_A_ROW;
    }
    let mut consonants = piece.split(|letter| b"aeiouy".contains(&letter.to_ascii_lowercase()));
    piece.len() <= MAX_WORD_LETTERS && consonants.all(|run| run.len() <= MAX_CONSONANTS_IN_A_ROW)
}
