//! Asks istiod about live pods, and looks twice at whatever seems amiss.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};

use super::judgement::unapplied;
use super::secrets::{self, Holder};
use super::unapplied::Unapplied;
use crate::diff::digest;
use crate::fetch::istiod::{Answers, Extras, Istiods, as_dump};
use crate::fetch::{Kubectl, Origin, Pod, SourceOptions, existence, parallel};
use crate::proxy::Proxy;
use crate::proxy::index::{Index, ResourceKind, ResourceState};

/// How long a push that is in flight gets to land before the second look.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct IstiodOptions {
    /// Where istiod runs [default: istio-system, or else any namespace]
    #[arg(long, value_name = "NAMESPACE")]
    istio_namespace: Option<String>,
    /// Do not ask istiod about pods, and so leave out the check restart_safe
    #[arg(long, conflicts_with = "istio_namespace")]
    no_istiod: bool,
}

/// Gives each Istio pod among the proxies istiod's answers, or the reason why there are none.
pub fn ask_about_pods(proxies: &mut [Proxy], istiod: &IstiodOptions, source: &SourceOptions) {
    let pods: Vec<&mut Proxy> = proxies
        .iter_mut()
        .filter(|proxy| proxy.istiod.is_none() && pod_of(proxy).is_some())
        .collect();
    if pods.is_empty() || istiod.no_istiod {
        return;
    }
    let (context, namespace) = (source.pod.context.as_deref(), istiod.istio_namespace.as_deref());
    let istiods = Istiods::find(context, namespace, source.timeout).map_err(|e| format!("{e:#}"));
    parallel::map(pods, "asking istiod", source.parallel.into(), |proxy| {
        let asked = istiods
            .as_ref()
            .map_err(String::clone)
            .and_then(|istiods| ask(istiods, proxy).map_err(|error| format!("{error:#}")));
        let mut answers =
            asked.unwrap_or_else(|why| Answers { obstacle: Some(why), ..Answers::default() });
        answers.config.iter_mut().for_each(|config| config.pack());
        proxy.istiod = Some(answers);
        proxy.close();
    });
}

/// The pod, and what istiod calls it. An Envoy that has no agent has no istiod, whatever its id.
fn pod_of(evidence: &Proxy) -> Option<(&Pod, String)> {
    let (Origin::Pod(pod), Some(node)) = (&evidence.origin, evidence.istio_node()) else {
        return None;
    };
    pod.has_agent().then(|| (pod, format!("{}.{}", node.name, node.namespace)))
}

fn ask(istiods: &Istiods, evidence: &Proxy) -> Result<Answers> {
    let running = evidence.index();
    let (pod, proxy) = pod_of(evidence).context("its node id is not Istio's")?;
    let look = |is_fresh: bool| -> Result<Answers> {
        let listed = istiods.roll(None).find(&proxy)?.clone();
        let mut answers = Answers::default();
        match istiods.new_pod_config(&listed, running, Extras::default()) {
            Ok(config) => {
                let (present, doubt) = existing_secrets(istiods, evidence);
                (answers.config, answers.obstacle) = (Some(as_dump(config, &present)), doubt);
            }
            Err(error) => answers.obstacle = Some(format!("{error:#}")),
        }
        // Read after the config, the status knows of every push that went into it.
        let status = istiods.roll(is_fresh.then(Instant::now)).find(&proxy)?.clone();
        Ok(Answers { status: Some(status), ..answers })
    };
    let first = look(false)?;
    let suspects = unapplied(evidence, &first);
    if suspects.is_empty() {
        return Ok(first);
    }
    drop(first);
    std::thread::sleep(SETTLING);
    let second = look(true)?;
    let later = pod.clone().read_config(istiods.timeout)?;
    let (before, after) = (versions(running, &suspects), versions(later.index(), &suspects));
    let unmoved = suspects.iter().filter(|one| {
        let key = (one.kind, one.name.as_str());
        before.get(&key) == after.get(&key)
    });
    Ok(Answers { confirmed: Some(unmoved.map(Unapplied::key).collect()), ..second })
}

/// Those of the proxy's secrets that the API server is not known to lack, and why it could not be
/// asked about one, if so.
fn existing_secrets<'a>(istiods: &Istiods, proxy: &'a Proxy) -> (Vec<&'a str>, Option<String>) {
    let (context, advice) = (istiods.context.as_deref(), "check --context");
    let kubectl = Kubectl { namespace: None, context, timeout: istiods.timeout, advice };
    let mut doubt = None;
    let mut may_exist = |holder: &Holder<'_>| {
        existence::exists(&kubectl, holder.kind, holder.namespace, holder.name).unwrap_or_else(
            |error| {
                doubt = Some(format!("{error:#}"));
                true
            },
        )
    };
    let names = secrets::from_istiod(proxy).into_iter();
    let present = names.filter(|name| secrets::holders(name, proxy).iter().any(&mut may_exist));
    (present.collect(), doubt)
}

/// For each suspect, the digests of the versions that the proxy has accepted.
fn versions<'a>(
    index: &'a Index,
    suspects: &'a [Unapplied],
) -> HashMap<(ResourceKind, &'a str), Vec<u64>> {
    let mut versions: HashMap<_, _> =
        suspects.iter().map(|one| ((one.kind, one.name.as_str()), Vec::new())).collect();
    for kind in [
        ResourceKind::Listener,
        ResourceKind::RouteConfig,
        ResourceKind::Cluster,
        ResourceKind::Secret,
        ResourceKind::Extension,
    ] {
        for resource in index.all(kind).filter(|resource| resource.state != ResourceState::Rejected)
        {
            if let Some(digests) = versions.get_mut(&(kind, resource.name)) {
                digests.push(digest(resource.body));
            }
        }
    }
    versions
}
