//! Dates and times of day in UTC, as certificates and protobuf's JSON write them.

use super::number::take_digits;

const DAYS_FROM_YEAR_0_TO_1970: u32 = 719_528;

/// Takes the month, day, hour, minute and second that follow `year`, and returns the Unix time in
/// seconds, which is 0 for a moment before 1970. With `separated`, a byte stands before each.
pub fn take_unix_seconds(year: u32, rest: &mut &[u8], separated: bool) -> Option<u64> {
    let mut next = |least: u32, most: u32| {
        rest.split_off(..usize::from(separated))?;
        take_digits(rest, 2).filter(|value| (least..=most).contains(value))
    };
    let month = next(1, 12)?;
    let day = next(1, days_in(year, month))?;
    let (hour, minute, second) = (next(0, 23)?, next(0, 59)?, next(0, 60)?);
    let Some(days) = days_since_year_0(year, month, day)?.checked_sub(DAYS_FROM_YEAR_0_TO_1970)
    else {
        return Some(0);
    };
    // Unix time has no leap seconds.
    let units = [(24, hour), (60, minute), (60, second.min(59))];
    units.iter().try_fold(u64::from(days), |total, (per_larger, count)| {
        total.checked_mul(*per_larger)?.checked_add((*count).into())
    })
}

fn days_in(year: u32, month: u32) -> u32 {
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 if leap => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

fn days_since_year_0(year: u32, month: u32, day: u32) -> Option<u32> {
    let leap_days =
        year.div_ceil(4).checked_add(year.div_ceil(400))?.checked_sub(year.div_ceil(100))?;
    let this_year = (1..month)
        .try_fold(day.checked_sub(1)?, |days, past| days.checked_add(days_in(year, past)))?;
    year.checked_mul(365)?.checked_add(leap_days)?.checked_add(this_year)
}
