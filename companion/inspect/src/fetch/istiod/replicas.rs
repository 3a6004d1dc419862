//! Every istiod of a cluster. Each knows only the proxies that are connected to it.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, ensure};
use xdscope_xds::client::Config;

use super::new_pod::{self, Extras};
use super::replica::{ADVICE, Replica};
use super::status::{self, ProxyStatus};
use crate::fetch::kubectl::Kubectl;
use crate::fetch::pod_list::{self, ListedPod};
use crate::formats::json::Json;
use crate::proxy::index::Index;

const USUAL_NAMESPACE: &str = "istio-system";
/// Every revision's pods have this label.
const SELECTOR: &str = "--selector=app=istiod";
/// Each replica is asked in a thread of its own, through a kubectl of its own.
const MAX_REPLICAS: usize = 100;
/// istiod generates a proxy's whole config for each connection, whatever `--parallel` is.
const MAX_CONNECTIONS: usize = 4;
/// A replica's list has all of its proxies, so one reading serves many pods for this long.
const ROLL_LIFETIME: Duration = Duration::from_secs(10);

pub struct Istiods {
    /// kubectl's context, in which their proxies' pods are too.
    pub context: Option<String>,
    pub timeout: Duration,
    replicas: Vec<Replica>,
    latest: Mutex<Option<Arc<Roll>>>,
    open_connections: Mutex<usize>,
    connection_closed: Condvar,
}

/// Who is connected to whom, as read at one time.
pub struct Roll {
    began: Instant,
    ended: Instant,
    /// By `POD.NAMESPACE`. A proxy that has just moved is listed twice.
    proxies: BTreeMap<String, Vec<ProxyStatus>>,
    /// Why each replica that did not answer did not.
    pub failures: Vec<String>,
}

impl Istiods {
    /// With no namespace it looks in `istio-system`, and only if that has none in all the others.
    pub fn find(context: Option<&str>, namespace: Option<&str>, timeout: Duration) -> Result<Self> {
        let kubectl = Kubectl { namespace, context, timeout, advice: ADVICE };
        let usual = Kubectl { namespace: Some(USUAL_NAMESPACE), ..kubectl };
        let listed = match namespace {
            Some(_) => pod_list::list(&kubectl, &[SELECTOR]),
            None => pod_list::list(&usual, &[SELECTOR]).and_then(|pods| match pods.is_empty() {
                true => pod_list::list(&kubectl, &[SELECTOR, "--all-namespaces"]),
                false => Ok(pods),
            }),
        };
        let runs = |pod: &ListedPod| !pod.is_ending && pod.unstarted.is_empty();
        let pods = listed.context("cannot list istiod's pods")?.into_iter().filter(runs);
        let replicas: Vec<Replica> =
            pods.map(|pod| Replica::new(&pod.name, pod.namespace, context, timeout)).collect();
        ensure!(
            !replicas.is_empty(),
            "no running pod has the label app=istiod; check --istio-namespace and --context"
        );
        ensure!(
            replicas.len() <= MAX_REPLICAS,
            "there are more istiod pods than the limit of {MAX_REPLICAS}; give --istio-namespace"
        );
        Ok(Self {
            context: context.map(str::to_owned),
            timeout,
            replicas,
            latest: Mutex::default(),
            open_connections: Mutex::default(),
            connection_closed: Condvar::new(),
        })
    }

    /// The replica that listed the proxy.
    pub fn replica_of(&self, status: &ProxyStatus) -> &Replica {
        &self.replicas[status.replica]
    }

    /// What that replica would give a new pod in the place of the proxy that runs this config.
    pub fn new_pod_config(
        &self,
        status: &ProxyStatus,
        running: &Index,
        extras: Extras,
    ) -> Result<Config> {
        let count = || self.open_connections.lock().expect("no holder panics");
        let with_room = self.connection_closed.wait_while(count(), |open| *open >= MAX_CONNECTIONS);
        with_room.map(|mut open| *open += 1).expect("no holder panics");
        let config = new_pod::config(self.replica_of(status), running, extras);
        *count() -= 1;
        self.connection_closed.notify_one();
        config
    }

    /// It is from after `since`, or else a few seconds old. Threads that want one at the same time
    /// wait for the same reading.
    pub fn roll(&self, since: Option<Instant>) -> Arc<Roll> {
        let mut latest = self.latest.lock().expect("no holder panics");
        latest.take_if(|roll| match since {
            Some(since) => roll.began < since,
            None => roll.ended.elapsed() > ROLL_LIFETIME,
        });
        latest.get_or_insert_with(|| Arc::new(Roll::read(&self.replicas))).clone()
    }
}

impl Roll {
    fn read(replicas: &[Replica]) -> Self {
        let ask = |replica: &Replica| {
            status::statuses(Json::new(&replica.get("/debug/syncz")?))
                .context("istiod's /debug/syncz is no list of proxies; check ENABLE_DEBUG_ON_HTTP")
        };
        let (began, mut failures) = (Instant::now(), Vec::new());
        let mut proxies = BTreeMap::<String, Vec<ProxyStatus>>::new();
        std::thread::scope(|scope| {
            let asked: Vec<_> = replicas.iter().map(|one| scope.spawn(move || ask(one))).collect();
            for (replica, answer) in asked.into_iter().enumerate() {
                let answer = answer.join().expect("asking does not panic");
                let listed = answer.map_err(|error| failures.push(format!("{error:#}")));
                for status in listed.into_iter().flatten() {
                    let entries = proxies.entry(status.proxy.clone()).or_default();
                    entries.push(ProxyStatus { replica, ..status });
                }
            }
        });
        Self { began, ended: Instant::now(), proxies, failures }
    }

    /// Each connected proxy's `POD.NAMESPACE`.
    pub fn proxies(&self) -> impl Iterator<Item = &str> {
        self.proxies.keys().map(String::as_str)
    }

    /// Of several entries, the one with the latest push counts. A connection that has answered no
    /// push says nothing, and may be one of xdscope's own.
    pub fn find(&self, proxy: &str) -> Result<&ProxyStatus> {
        let entries = || self.proxies.get(proxy).into_iter().flatten();
        let latest = entries().filter(|status| status.has_answered);
        let Some(latest) = latest.max_by_key(|status| status.last_push) else {
            let unlisted = format!("{proxy} is connected to no istiod of this cluster");
            return Err(anyhow!(self.failures.first().cloned().unwrap_or(unlisted)));
        };
        ensure!(
            entries().all(|status| status.cluster == latest.cluster),
            "proxies of several clusters are connected as {proxy}, and istiod cannot tell them apart"
        );
        Ok(latest)
    }
}
