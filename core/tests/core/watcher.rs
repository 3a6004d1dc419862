//! The watcher against a scripted admin, over hours of injected time.

use std::collections::BTreeMap;

use serde_json::json;
use xdscope_core::settings::Settings;
use xdscope_core::time::Now;
use xdscope_core::watch::{Answer, Step, Watcher};

use crate::{at, check};

#[derive(Default)]
struct Proxy {
    watcher: Watcher,
    now: Now,
    on_worker: bool,
    cluster_count: u64,
    /// How long each costly document takes.
    costly_millis: u64,
    /// Each poll finds a push that renames the one route's cluster, and the cluster with it.
    churning: bool,
    cluster_is_missing: bool,
    generation: u64,
    spent_millis: u64,
    polls: Vec<u64>,
    shown: BTreeMap<String, u64>,
    ever_missing: bool,
}

impl Proxy {
    fn new(cluster_count: u64, costly_millis: u64, churning: bool) -> Self {
        Self { now: at(0), cluster_count, costly_millis, churning, ..Self::default() }
    }

    fn pass(&mut self, millis: u64) {
        self.now = Now { steady: self.now.steady + millis, unix: self.now.unix + millis };
    }

    fn answer(&mut self, path: &str) -> String {
        let costly =
            ["active_clusters", "route_configs", "active_state"].iter().any(|p| path.contains(p))
                || path == "/clusters";
        if costly {
            self.spent_millis += self.costly_millis;
            self.pass(self.costly_millis);
        }
        // A push also lands between any two documents.
        self.generation += u64::from(self.churning);
        let (generation, name) = (self.generation, format!("c{}", self.generation));
        if path.contains("cluster_manager") {
            self.polls.push(self.now.steady);
            return format!(
                "cluster_manager.active_clusters: {}\ncluster_manager.cluster_added: {generation}\n\
                 cluster_manager.cds.update_time: 1{generation}\nlistener_manager.workers_started: 1\n\
                 cluster.xds.membership_total: 1\ncluster.xds.upstream_cx_rx_bytes_total: {}\n",
                self.cluster_count,
                generation * 400
            );
        }
        let entry = match path {
            _ if path.contains("bootstrap") => {
                json!({"@type": ".BootstrapConfigDump", "bootstrap": {
                    "static_resources": {"clusters": [{"name": "xds"}]},
                    "dynamic_resources": {"cds_config": {"ads": {}}, "ads_config": {"grpc_services": [{"envoy_grpc": {"cluster_name": "xds"}}]}},
                }})
            }
            _ if path.contains("active_clusters") => json!({"cluster": {"name": name}}),
            _ if path.contains("route_configs") => {
                let cluster = if self.cluster_is_missing { "absent" } else { &name };
                json!({"route_config": {"virtual_hosts": [{"routes": [{"route": {"cluster": cluster}}]}]}})
            }
            _ if path.contains("active_secrets") => json!({"@type": ".SecretsConfigDump"}),
            _ if path.contains("config_dump") => return "{}".to_owned(),
            _ => return String::new(),
        };
        json!({"configs": [entry]}).to_string()
    }

    fn run(&mut self, seconds: u64) {
        let end = self.now.steady + seconds * 1_000;
        while self.now.steady < end {
            match self.watcher.step(&Settings::default(), self.on_worker, self.now) {
                Step::Wait(millis) => self.pass(millis),
                Step::Probe(_) => self.watcher.probed(Some(true)),
                Step::Get(path) => {
                    let (body, now) = (self.answer(&path), self.now);
                    self.watcher.answer(
                        Answer::Ok { bytes: body.len() as u64, body: &mut body.as_bytes() },
                        || now,
                    );
                }
                Step::Publish(publication) => {
                    self.shown.extend(
                        publication.writes.into_iter().map(|write| (write.series, write.value)),
                    );
                    self.ever_missing |= self
                        .shown
                        .keys()
                        .any(|series| series.ends_with("xdscope_route_missing_cluster"));
                }
            }
        }
    }

    fn known(&self, check: &str) -> u64 {
        self.shown[&format!("tag.check={check};.xdscope_check_known")]
    }
}

#[check]
fn a_quiet_hour_costs_one_reading_of_each_costly_document_and_polls_are_jittered() {
    let mut proxy = Proxy::new(5_000, 100, false);
    proxy.run(3_600);
    assert_eq!((proxy.spent_millis, proxy.known("route_missing_cluster")), (400, 1));
    let gaps: Vec<u64> = proxy.polls.windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(
        gaps.iter().all(|gap| (4_500..=5_500).contains(gap))
            && gaps.iter().any(|gap| *gap != gaps[0])
    );
}

#[check]
fn under_constant_pushes_costly_documents_take_about_a_hundredth_of_the_time() {
    let mut proxy = Proxy::new(5_000, 600, true);
    proxy.run(3_600);
    assert!((30_000..=38_000).contains(&proxy.spent_millis), "{}", proxy.spent_millis);
    assert_eq!(proxy.known("route_missing_cluster"), 1);
}

#[check]
fn a_push_between_two_documents_is_not_a_missing_cluster_but_a_real_one_is_found() {
    let mut proxy = Proxy::new(10, 5, true);
    proxy.run(600);
    assert!(!proxy.ever_missing);
    proxy.cluster_is_missing = true;
    proxy.run(20);
    assert!(proxy.ever_missing);
}

#[check]
fn a_worker_leaves_large_documents_alone_and_says_so() {
    let mut proxy = Proxy { on_worker: true, ..Proxy::new(5_000, 100, false) };
    proxy.run(60);
    assert_eq!(proxy.shown["tag.source=clusters;.xdscope_source_up"], 0);
    assert_eq!((proxy.known("route_missing_cluster"), proxy.known("config_rejected_cds")), (0, 1));
}
