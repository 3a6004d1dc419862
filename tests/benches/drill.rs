//! `make drill`, which prints the score of a run.

use anyhow::Result;
use clap::Parser as _;
use xdscope_scenarios::drill::{self, Plan, score};

fn main() -> Result<()> {
    print!("{}", score::report(&drill::run(&Plan::parse())?)?);
    Ok(())
}
