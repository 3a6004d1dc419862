//! Load, churn and abuse. `SOAK_SECONDS` sets the length; unset, it is the short form.

mod abuse;
mod churn;

fn seconds() -> u64 {
    std::env::var("SOAK_SECONDS")
        .map_or(50, |seconds| seconds.parse().expect("SOAK_SECONDS is a number"))
}
