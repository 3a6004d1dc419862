//! Every istiod of a cluster. Each knows only the proxies that are connected to it.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use super::replica::{ADVICE, Replica};
use super::status::{self, ProxyStatus};
use crate::fetch::kubectl::Kubectl;
use crate::fetch::pod_list::{self, ListedPod};
use crate::formats::json::Json;

const USUAL_NAMESPACE: &str = "istio-system";
/// Every revision's pods have this label.
const SELECTOR: &str = "--selector=app=istiod";
/// Each replica is asked in a thread of its own, through a kubectl of its own.
const MAX_REPLICAS: usize = 100;
/// A replica's list has all of its proxies, so one reading serves many pods for this long.
const ROLL_LIFETIME: Duration = Duration::from_secs(10);

pub struct Istiods {
    /// kubectl's context, in which their proxies' pods are too.
    pub context: Option<String>,
    pub timeout: Duration,
    replicas: Vec<Replica>,
    latest: Mutex<Option<Arc<Roll>>>,
}

/// Who is connected to whom, as read at one time.
struct Roll {
    began: Instant,
    ended: Instant,
    /// Each with the position of its replica.
    proxies: Vec<(usize, ProxyStatus)>,
    /// Why each replica that did not answer did not.
    failures: Vec<String>,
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
            "no running pod has the label app=istiod; check --istio-namespace, or save istiod's \
             answers where it runs"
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
        })
    }

    /// Every connected proxy, read anew. It fails only if no replica answers.
    pub fn statuses(&self) -> Result<Vec<ProxyStatus>> {
        let roll = self.roll(Some(Instant::now()));
        if roll.failures.len() == self.replicas.len() {
            bail!("{}", roll.failures[0]);
        }
        Ok(roll.proxies.iter().map(|(_, status)| status.clone()).collect())
    }

    /// `proxy` is `POD.NAMESPACE`. The status is from after `since`, or else a few seconds old.
    pub fn status(&self, proxy: &str, since: Option<Instant>) -> Result<ProxyStatus> {
        Ok(self.roll(since).find(proxy)?.1.clone())
    }

    /// Threads that want one at the same time wait for the same reading.
    fn roll(&self, since: Option<Instant>) -> Arc<Roll> {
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
        let (began, mut proxies, mut failures) = (Instant::now(), Vec::new(), Vec::new());
        std::thread::scope(|scope| {
            let asked: Vec<_> = replicas.iter().map(|one| scope.spawn(move || ask(one))).collect();
            for (position, answer) in asked.into_iter().enumerate() {
                match answer.join().expect("asking does not panic") {
                    Ok(listed) => proxies.extend(listed.into_iter().map(|one| (position, one))),
                    Err(error) => failures.push(format!("{error:#}")),
                }
            }
        });
        Self { began, ended: Instant::now(), proxies, failures }
    }

    /// A proxy that has just moved is listed twice, and the later push tells which entry counts.
    fn find(&self, proxy: &str) -> Result<&(usize, ProxyStatus)> {
        let entries = || self.proxies.iter().filter(|(_, status)| status.proxy == proxy);
        let Some(latest) = entries().max_by_key(|(_, status)| status.last_push) else {
            let unlisted = format!("{proxy} is connected to no istiod of this cluster");
            return Err(anyhow!(self.failures.first().cloned().unwrap_or(unlisted)));
        };
        ensure!(
            entries().all(|(_, status)| status.cluster == latest.1.cluster),
            "proxies of several clusters are connected as {proxy}, and istiod cannot tell them apart"
        );
        Ok(latest)
    }
}
