//! Over random timelines: once a fault has lasted for its time, some alert about it fires at every
//! evaluation, and once it is long gone none does. Each cluster is a timeline of its own.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context as _, Result};
use fastrand::Rng;

use crate::promtool::{HEARTBEAT, SCRAPES, Timeline};

const STEP: i64 = 30;
const END: i64 = 60;
const CLUSTERS: usize = 10;
const MOST_MISSED_IN_A_ROW: i64 = 2;
/// A fault can pass between the groups this often before it is warned of.
const HAND_OVERS: i64 = 2;
/// `for`, after the scrapes that may be missed as the fault begins.
const DUE_AFTER: i64 = 120 / STEP + MOST_MISSED_IN_A_ROW + HAND_OVERS;
/// `stale_after`, for which a value outlives its series.
const FORGOTTEN_AFTER: i64 = 120 / STEP + MOST_MISSED_IN_A_ROW + HAND_OVERS;

/// A series, its value during the fault, and the problem that it is.
const FAULTS: [(&str, i64, &str); 6] = [
    ("xdscope_channel_down_seconds{channel=xds-grpc}", 600, "ChannelDown"),
    ("xdscope_channel_down_seconds{channel=sds-grpc}", 600, "ChannelDown"),
    ("xdscope_secret_rotation_overdue{secret=default}", 1, "RotationOverdue"),
    ("xdscope_config_rejected{type=lds}", 1, "ConfigRejected"),
    ("xdscope_secret_expiry_timestamp_seconds{secret=ROOTCA}", 1, "CertificateExpiring"),
    ("xdscope_route_missing_cluster{cluster_name=pay}", 1, "RouteMissingCluster"),
];
/// Requests fail while the last of the faults holds.
const FAILS_TRAFFIC: usize = FAULTS.len() - 1;

/// The times at which something holds.
type Times = BTreeSet<i64>;

/// Spells of up to `longest` steps, with gaps of at least one step and up to `longest_gap`.
fn spells(rng: &mut Rng, longest: i64, longest_gap: i64) -> Times {
    let (mut times, mut start) = (Times::new(), rng.i64(0..=longest_gap));
    while start <= END {
        let end = start + rng.i64(1..=longest);
        times.extend(start..end);
        start = end + rng.i64(1..=longest_gap);
    }
    times
}

struct Pod {
    namespace: &'static str,
    name: String,
    life: Range<i64>,
    missed: Times,
    /// While its watcher is stalled, its gauges are frozen.
    stalled: Times,
    faults: Vec<Times>,
}

impl Pod {
    fn random(rng: &mut Rng, number: usize, shared: &[Times]) -> Self {
        let born = if rng.bool() { 0 } else { rng.i64(0..END / 2) };
        let its_own = |shared: &Times, rng: &mut Rng| match rng.u8(..8) {
            0 => spells(rng, 12, 4),
            1 => shared & &spells(rng, 20, 2),
            _ => shared.clone(),
        };
        Self {
            namespace: if rng.u8(..3) == 0 { "bank" } else { "shop" },
            name: format!("{}-{number}", if rng.u8(..4) == 0 { "edge" } else { "web" }),
            life: born..if rng.bool() { END + 1 } else { born + rng.i64(4..END) },
            missed: spells(rng, MOST_MISSED_IN_A_ROW, 10),
            stalled: if rng.u8(..4) == 0 { spells(rng, 16, 30) } else { Times::new() },
            faults: shared.iter().map(|shared| its_own(shared, rng)).collect(),
        }
    }

    fn last_poll(&self, time: i64) -> i64 {
        (0..=time).rev().find(|earlier| !self.stalled.contains(earlier)).unwrap_or(0)
    }

    fn shows(&self, fault: usize, time: i64) -> bool {
        self.life.contains(&time) && self.faults[fault].contains(&self.last_poll(time))
    }

    fn is_due(&self, fault: usize, time: i64) -> bool {
        (time - DUE_AFTER..=time).all(|earlier| self.shows(fault, earlier))
    }

    fn stalled_lately(&self, time: i64) -> bool {
        self.stalled.range(time - FORGOTTEN_AFTER..=time).next().is_some()
    }

    fn add_to(&self, timeline: &mut Timeline, cluster: &str) {
        let target = format!("{cluster},namespace={},pod={}", self.namespace, self.name);
        let up = |time: i64| self.life.contains(&time).then(|| !self.missed.contains(&time));
        timeline.add(&target, "up", |time| up(time).map(i64::from));
        let mut add = |series: &str, value: &dyn Fn(i64) -> i64| {
            timeline.add(&target, series, |time| (up(time) == Some(true)).then(|| value(time)));
        };
        add(HEARTBEAT, &|time| self.last_poll(time) * STEP + 1);
        add("xdscope_successes_counted", &|_| 1);
        add("xdscope_channel_carries_secrets{channel=xds-grpc}", &|_| 0);
        add("xdscope_channel_carries_secrets{channel=sds-grpc}", &|_| 1);
        add("xdscope_listeners{kind=gateway}", &|_| self.name.starts_with("edge").into());
        for (fault, (series, value, _)) in FAULTS.into_iter().enumerate() {
            add(series, &|time| if self.shows(fault, time) { value } else { 0 });
        }
        let failed = "xdscope_service_calls_total{name=pay,outcome=no_cluster}";
        add(failed, &|time| 30 * self.faults[FAILS_TRAFFIC].range(..time).count() as i64);
    }
}

/// Returns how many times a pod's fault was due an alert.
fn expect_alerts(timeline: &mut Timeline, cluster: &str, pods: &[Pod], time: i64) -> usize {
    let mut checked = 0;
    for (fault, (series, _, problem)) in FAULTS.into_iter().enumerate() {
        let channel = series.split(['{', '}']).find_map(|part| part.strip_prefix("channel="));
        let about = format!("{cluster},resource={}", channel.unwrap_or(".*"));
        let due: Vec<&Pod> = pods.iter().filter(|pod| pod.is_due(fault, time)).collect();
        for pod in &due {
            let names = [problem, "Stale"];
            let names = &names[..=usize::from(pod.stalled_lately(time))];
            timeline.expect_any(time, names, &format!("{cluster},namespace={}", pod.namespace));
        }
        let lately = time - FORGOTTEN_AFTER..=time;
        if !pods.iter().any(|pod| lately.clone().any(|earlier| pod.shows(fault, earlier))) {
            timeline.expect_none(time, &[problem], &about);
        }
        checked += due.len();
    }
    checked
}

fn expect_pages(timeline: &mut Timeline, cluster: &str, pods: &[Pod], time: i64) {
    // A pod that was stale counts towards a fleet only once it has been fresh for `for`.
    let is_fresh =
        |pod: &&Pod| (time - DUE_AFTER..=time).all(|earlier| !pod.stalled_lately(earlier));
    if pods.iter().filter(is_fresh).filter(|pod| pod.is_due(0, time)).count() >= 5 {
        timeline.expect_any(time, &["FleetChannelDown"], &format!("{cluster},channel=xds-grpc"));
    }
    // A counter must be scraped twice before it is seen to rise.
    let failing = time - DUE_AFTER - MOST_MISSED_IN_A_ROW - 1..=time;
    let fails =
        |pod: &Pod, at: i64| pod.life.contains(&at) && pod.faults[FAILS_TRAFFIC].contains(&at);
    if pods.iter().any(|pod| failing.clone().all(|earlier| fails(pod, earlier))) {
        timeline.expect_any(time, &["ServiceFailingTraffic"], &format!("{cluster},service=pay"));
    }
}

fn check_seed(seed: u64) -> Result<()> {
    let mut rng = Rng::with_seed(seed);
    let mut timeline = Timeline::new(SCRAPES[0], END);
    (timeline.step, timeline.last_group_first) = (STEP, seed % 2 == 1);
    let mut checked = 0;
    for cluster in (0..CLUSTERS).map(|number| format!("cluster=c{number}")) {
        let shared = FAULTS.map(|_| spells(&mut rng, 30, 10));
        let pods: Vec<Pod> =
            (0..rng.usize(3..10)).map(|n| Pod::random(&mut rng, n, &shared)).collect();
        pods.iter().for_each(|pod| pod.add_to(&mut timeline, &cluster));
        for time in 0..=END {
            checked += expect_alerts(&mut timeline, &cluster, &pods, time);
            expect_pages(&mut timeline, &cluster, &pods, time);
        }
    }
    assert!(checked > 500, "seed {seed} made only {checked} faults due");
    timeline.check("").with_context(|| format!("with seed {seed}"))
}

/// `TIMELINE_SEEDS` asks for more seeds than the two that always run.
#[test]
fn while_a_fault_has_lasted_for_its_time_some_alert_about_it_fires() -> Result<()> {
    let seeds = std::env::var("TIMELINE_SEEDS").map_or(Ok(2), |seeds| seeds.parse())?;
    (0..seeds).try_for_each(check_seed)
}
