//! The series that `status` reads, as time passes.

use anyhow::Result;

use crate::promtool::{Form, HEARTBEAT, Timeline};

const ROLLUP: &str = "sum by (pod, problem, team) (xdscope:proxy_status)";

#[test]
fn a_proxy_is_dated_by_its_problem_and_stays_unknown_for_as_long_as_it_is_unreachable() -> Result<()>
{
    let mut timeline = Timeline::new(&[Form::Packed, Form::Unpacked], 15);
    let sick = timeline.proxy_at("namespace=shop,pod=sick,team=a".to_owned());
    let rejecting = |minute| Some(i64::from((2..6).contains(&minute)));
    timeline.add(&sick, "xdscope_config_rejected{type=lds}", rejecting);
    for (pod, up_afterwards) in [("unreachable", Some(0)), ("deleted", None)] {
        let target = format!("namespace=shop,pod={pod}");
        timeline.add(&target, HEARTBEAT, |minute| (minute < 3).then_some(minute * 60 + 1));
        timeline.add(&target, "up", |minute| if minute < 3 { Some(1) } else { up_afterwards });
    }
    let unreachable = ("pod=unreachable,problem=ScrapeFailing", 180);
    timeline.expect_series(
        4,
        ROLLUP,
        &[("pod=sick,problem=ConfigRejected,team=a", 180), unreachable],
    );
    timeline.expect_series(15, ROLLUP, &[("pod=sick,problem=None,team=a", 420), unreachable]);
    timeline.check("--keep-labels team")
}
