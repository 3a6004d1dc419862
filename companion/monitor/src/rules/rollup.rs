//! One series with every proxy and all that is wrong with it, which `status` and the dashboard read.
//!
//! It shows a problem as soon as it is recorded, without the wait that its alert has.

use xdscope_core::metrics::catalog::LAST_POLL;

use super::book::RuleBook;
use super::fleet::GONE;
use super::problem::{Problem, Rank};
use crate::promql::with_label;

/// One series for each proxy, problem and resource. Its value is the time at which that began.
pub const SERIES: &str = "xdscope:proxy_status";
pub const PROBLEM: &str = "problem";
pub const RESOURCE: &str = "resource";
pub const RANK: &str = "rank";
/// The `problem` of a proxy that has none.
pub const HEALTHY: &str = "None";
/// Its `rank`, which sorts after those of problems.
const HEALTHY_RANK: &str = "5-healthy";
/// The `problem` of a proxy whose scrapes fail. Alerting on that is left to the rules for `up`.
pub const SCRAPE_FAILING: &str = "ScrapeFailing";

/// Counts the roll-up's evaluations, up to [`SETTLED`]. Groups run in no fixed order, so before
/// that a proxy may look healthy only because the rules that judge it have not run.
pub const EVALUATIONS: &str = "xdscope:proxy_status:evaluations";
pub const SETTLED: u8 = 3;

const FOUND: &str = "xdscope:proxy_status:found";

/// Must come after every rule that adds a problem.
pub fn add(book: &mut RuleBook<'_>) {
    let proxy = book.proxy;
    // The roll-up's own last value remembers the proxy for as long as its target stays down.
    let unreachable = format!("up == 0 and on ({proxy}) {SERIES} unless on ({proxy}) up == 1");
    book.problems.push(Problem {
        name: SCRAPE_FAILING,
        rank: Rank::Unseen,
        series: unreachable,
        resource: Vec::new(),
        next: "kubectl describe pod NAME -n NS",
    });
    let found: Vec<String> = book.problems.iter().map(|problem| rows(book, problem)).collect();
    let watched = format!("group by ({}) ({})", proxy.keeping(&[]), book.latest_of(LAST_POLL.name));
    let healthy = with_label(&with_label(&watched, PROBLEM, HEALTHY), RANK, HEALTHY_RANK);
    book.record(
        FOUND,
        &format!("({} or on ({proxy}) {healthy}) unless on ({proxy}) {GONE}", found.join(" or ")),
    );
    book.record(SERIES, &format!("{SERIES} and {FOUND} or {FOUND} * time()"));
    book.record(EVALUATIONS, &format!("clamp_max({EVALUATIONS} + 1, {SETTLED}) or vector(1)"));
}

fn rows(book: &RuleBook<'_>, problem: &Problem) -> String {
    let sources: String = problem.resource.iter().map(|label| format!(r#", "{label}""#)).collect();
    let named = format!(r#"label_join({}, "{RESOURCE}", " "{sources})"#, problem.series);
    let each = format!("group by ({}) ({named})", book.proxy.keeping(&[RESOURCE]));
    with_label(&with_label(&each, PROBLEM, problem.name), RANK, &problem.rank.label())
}
