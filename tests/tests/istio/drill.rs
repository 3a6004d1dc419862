//! A short form of `make drill`.

use anyhow::Result;
use clap::Parser as _;
use xdscope_scenarios::drill::score::{self, Truth};
use xdscope_scenarios::drill::{self, Plan};

/// These seeds hide a service, change a mode harmlessly, and refuse a gateway's tokens.
#[test]
fn outages_page_once_and_a_harmless_change_does_not() -> Result<()> {
    let results = xdscope_scenarios::command::repository().join("build/drill/short.jsonl");
    let _ = std::fs::remove_file(results);
    let plan = Plan::parse_from(
        "drill --name short --namespaces 2 --seeds 9,5,16 --pages-only".split(' '),
    );
    let records = drill::run(&plan)?;
    let report = score::report(&records)?;
    assert_eq!(
        records.iter().filter(|record| record.truth == Truth::Outage).count(),
        2,
        "{report}"
    );
    assert!(!report.contains("missed"), "{report}");
    Ok(())
}
