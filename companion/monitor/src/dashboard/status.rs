//! The table that `xdscope status` prints, and the proxies behind it.

use super::panel::Grid;
use crate::promql::ProxyLabels;
use crate::rules::rollup::{HEALTHY, PROBLEM, RANK, RESOURCE, SERIES};

/// A browser is slow to draw more.
const MOST_ROWS: u32 = 500;

pub fn add(grid: &mut Grid, proxy: &ProxyLabels) {
    // The healthy proxies have a row too, so that an empty table never looks like good news.
    let problem = format!("{RANK}, {PROBLEM}, {RESOURCE}");
    let proxies =
        format!("sort_desc(count by ({problem}) (group by ({proxy}, {problem}) ({SERIES})))");
    grid.table("Problems, worst first", Some(("Proxies", "none")), &proxies);
    grid.sort_by(RANK, false);

    let began = format!(r#"min by ({proxy}, {problem}) ({SERIES}{{{PROBLEM}!="{HEALTHY}"}})"#);
    let lengths = format!("bottomk({MOST_ROWS}, time() - {began})");
    grid.table("Proxies with a problem", Some(("For", "s")), &lengths);
    grid.sort_by(RANK, false);
}
