//! Decimal numbers, without the 20 kB of tables behind `str::parse::<f64>`.

/// Past this, any number is zero or infinite.
const MAX_EXPONENT: u32 = 400;

/// Reads a number as JSON writes it. The result is exact for up to 15 significant digits and an
/// exponent within 22 either way, and otherwise off by a few units in the last place.
pub fn parse(text: &str) -> Option<f64> {
    let mut rest = text.as_bytes();
    let sign = if take(&mut rest, b'-') { -1.0 } else { 1.0 };
    let (mut digits, mut exponent) = (0.0, 0.0);
    append_digits(&mut rest, &mut digits)?;
    let decimals = if take(&mut rest, b'.') { append_digits(&mut rest, &mut digits)? } else { 0.0 };
    if take(&mut rest, b'e') || take(&mut rest, b'E') {
        let negative = !take(&mut rest, b'+') && take(&mut rest, b'-');
        append_digits(&mut rest, &mut exponent)?;
        exponent = if negative { -exponent } else { exponent };
    }
    exponent -= decimals;
    let scale = (0..MAX_EXPONENT.min(exponent.abs() as u32)).fold(1.0, |scale, _| scale * 10.0);
    let magnitude = if exponent < 0.0 { digits / scale } else { digits * scale };
    (rest.is_empty() && magnitude.is_finite()).then_some(sign * magnitude)
}

fn take(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte]).map(|after| *rest = after).is_some()
}

/// Moves the leading digits of `rest` to the end of `number`. Returns how many there were, if any.
fn append_digits(rest: &mut &[u8], number: &mut f64) -> Option<f64> {
    let mut count = 0.0;
    while let [digit @ b'0'..=b'9', after @ ..] = *rest {
        *number = *number * 10.0 + f64::from(digit.wrapping_sub(b'0'));
        count += 1.0;
        *rest = after;
    }
    (count > 0.0).then_some(count)
}
