//! A watcher wired to the simulated admin, as the filter wires it to the real one.

use std::collections::BTreeMap;

use xdscope_core::settings::Settings;
use xdscope_core::time::Now;
use xdscope_core::watch::reading::failing::listed_with;
use xdscope_core::watch::{Answer, Step, Watcher};

use super::admin::Admin;
use crate::at;

const CALLOUT_TIMEOUT: u64 = 8_000;
/// Envoy passes on no larger body.
const CALLOUT_LIMIT: u64 = 32 << 20;

pub struct Sent {
    pub path: String,
    /// 0 if admin refused it.
    pub bytes: u64,
    pub millis: u64,
}

#[derive(Default)]
pub struct Proxy {
    pub watcher: Watcher,
    pub admin: Admin,
    pub settings: Settings,
    /// Every answer takes this many times as long, as in a pod with a CPU limit.
    pub slowdown: u64,
    /// How many of the next requests that contain this text get no answer.
    pub timeouts: (&'static str, u64),
    /// The cluster that requests go to, and fail whenever it has no endpoints.
    pub requested: Option<String>,
    pub sent: Vec<Sent>,
    pub log: Vec<String>,
    is_pushed: bool,
    now: Now,
    seconds: u64,
    shown: BTreeMap<String, u64>,
}

pub fn service(index: usize) -> String {
    format!("outbound|80||svc-{index}.team-{}.svc.cluster.local", index % 50)
}

impl Proxy {
    /// A proxy with these clusters, and a route to each.
    pub fn with_names(names: &[String], endpoints_each: u64) -> Self {
        let mut admin = Admin::default();
        (admin.route_table, admin.bytes_per_route) = ("80".to_owned(), 20);
        names.iter().for_each(|name| admin.put_cluster(name, endpoints_each));
        admin.push_routes(names);
        Self { admin, slowdown: 1, now: at(0), ..Self::default() }
    }

    pub fn new(clusters: usize, endpoints_each: u64) -> Self {
        Self::with_names(&(0..clusters).map(service).collect::<Vec<_>>(), endpoints_each)
    }

    /// The smallest limit, which cuts a few hundred clusters into as many slices as thousands get.
    pub fn in_small_slices(mut self) -> Self {
        self.settings.max_fetch_kib = 64;
        self
    }

    /// The first cluster's endpoints are pushed each second, and the cluster itself each tenth.
    pub fn under_pushes(self) -> Self {
        Self { is_pushed: true, ..self }
    }

    /// Runs until every document has been read.
    pub fn settled(mut self) -> Self {
        self.seconds_until(150, |proxy| {
            proxy.knows("cluster_lost_endpoints") && proxy.knows("route_missing_cluster")
        });
        self
    }

    pub fn run(&mut self, seconds: u64) {
        (0..seconds).for_each(|_| self.run_a_second());
    }

    pub fn lose_the_lease_for(&mut self, seconds: u64) {
        self.seconds += seconds;
        self.pass(seconds * 1_000);
        let Watcher { memory, history, .. } = &mut self.watcher;
        let (memory, history) = (std::mem::take(memory), std::mem::take(history));
        self.watcher.resume(None, memory, history);
    }

    /// Requires `condition` to hold after each of these seconds.
    #[track_caller]
    pub fn run_while(&mut self, seconds: u64, condition: impl Fn(&Self) -> bool) {
        for second in 0..seconds {
            self.run_a_second();
            assert!(condition(self), "not after {second} s; the log has {:?}", self.log);
        }
    }

    /// Requires `condition` to come true within `limit` seconds.
    #[track_caller]
    pub fn seconds_until(&mut self, limit: u64, condition: impl Fn(&Self) -> bool) -> u64 {
        let mut seconds = 0;
        while !condition(self) {
            assert!(seconds < limit, "not within {limit} s; the log has {:?}", self.log);
            self.run_a_second();
            seconds += 1;
        }
        seconds
    }

    /// The sum of the series of a metric that have this text in their labels.
    pub fn value(&self, metric: &str, labels: &str) -> u64 {
        let suffix = format!("xdscope_{metric}");
        let of_metric = self.shown.iter().filter(|(series, _)| series.ends_with(&suffix));
        of_metric.filter(|(series, _)| series.contains(labels)).map(|(_, value)| value).sum()
    }

    pub fn knows(&self, check: &str) -> bool {
        self.value("check_known", &format!("check={check};")) == 1
    }

    pub fn lost(&self) -> u64 {
        self.value("cluster_lost_endpoints", "")
    }

    pub fn count_sent(&self, text: &str) -> usize {
        self.sent.iter().filter(|sent| sent.path.contains(text)).count()
    }

    fn pass(&mut self, millis: u64) {
        self.now = Now { steady: self.now.steady + millis, unix: self.now.unix + millis };
    }

    fn run_a_second(&mut self) {
        self.seconds += 1;
        if self.is_pushed {
            self.admin.push_endpoints(&service(0), 1 + self.seconds % 2);
            if self.seconds.is_multiple_of(10) {
                self.admin.put_cluster(&service(0), 1);
            }
        }
        let failing =
            self.requested.as_deref().filter(|to| self.admin.clusters[*to].endpoints == 0);
        let list = listed_with(&[], failing.as_slice()).unwrap_or_default();
        self.watcher.note_failures(&list, self.now);
        let end = at(self.seconds).steady;
        while self.now.steady < end {
            match self.watcher.step(&self.settings, false, self.now) {
                Step::Wait(millis) => self.pass(millis.min(end - self.now.steady)),
                Step::Probe(_) => self.watcher.probed(Some(true)),
                Step::Get(path) => self.get(path),
                Step::Publish(publication) => {
                    let writes = publication.writes.into_iter();
                    self.shown.extend(writes.map(|write| (write.series, write.value)));
                    self.log.extend(publication.warnings);
                }
            }
        }
    }

    fn get(&mut self, path: String) {
        let rendered = self.admin.get(&path);
        let (bytes, mut millis) = rendered.as_ref().map_or((0, 0), |it| (it.bytes, it.millis));
        millis *= self.slowdown;
        if path.contains(self.timeouts.0) && self.timeouts.1 > 0 {
            self.timeouts.1 -= 1;
            millis = CALLOUT_TIMEOUT;
        }
        self.pass(millis.min(CALLOUT_TIMEOUT));
        let mut body = rendered.as_ref().map_or(&[][..], |rendered| rendered.body.as_bytes());
        let answer = match rendered {
            _ if millis >= CALLOUT_TIMEOUT || bytes > CALLOUT_LIMIT => Answer::None,
            Some(_) => Answer::Ok { bytes, body: &mut body },
            None => Answer::Refused,
        };
        let now = self.now;
        self.watcher.answer(answer, || now);
        self.sent.push(Sent { path, bytes, millis });
    }
}
