//! `xdscope why`: what fails, why, and after which edit.
//!
//! `traffic` finds a request that really failed and replays it. `objects` holds what the API server
//! knows, and `changes` weighs the edits on that request's path. `report` puts it into words.

mod changes;
mod echo;
mod evidence;
mod finding;
mod objects;
mod report;
mod stalled;
mod target;
mod traffic;

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use xdscope_inspect::fetch::api_server::ApiServer;
use xdscope_inspect::fetch::{self, Kubectl, Need, Origin, SourceOptions};
use xdscope_inspect::proxy::Proxy;

use self::evidence::{BETWEEN_SAMPLES, Evidence};
use self::finding::Finding;
use self::objects::Store;
pub use self::report::{Report, Verdict};
use self::target::Form;
pub use self::target::Target;
use self::traffic::{Flows, LastSuccess, Scope, Standing, name_of};
use crate::wait::Scraped;

pub struct Question<'a> {
    pub target: Target,
    /// Proxies to read beside those that are found, in any form that `diagnose` takes.
    pub from: &'a [String],
    pub options: &'a SourceOptions,
    pub scraped: Option<Scraped<'a>>,
    pub root_namespace: &'a str,
}

pub fn explain(question: Question<'_>) -> Result<Report> {
    let Question { mut target, from, options, scraped, root_namespace } = question;
    let given = fetch::gather(from, options, Need::Snapshot { interval: BETWEEN_SAMPLES });
    let (proxies, mut errors) = (given.proxies, given.errors);
    if proxies.is_empty() && !errors.is_empty() {
        return Err(errors.swap_remove(0));
    }
    let place = &options.pod;
    // Saved files and admin addresses need not be of the cluster that kubectl happens to point at.
    let is_in_cluster = from.is_empty()
        || place.namespace.is_some()
        || place.context.is_some()
        || proxies.iter().any(|proxy| matches!(proxy.origin, Origin::Pod(_)));
    let (context, advice) = (place.context.as_deref(), "check --context and your login");
    let kubectl = Kubectl { namespace: None, context, timeout: options.timeout, advice };
    let home = match &place.namespace {
        Some(namespace) => xdscope_console::names::namespace(namespace)?,
        None if is_in_cluster && target.namespace.is_empty() => own_namespace(&kubectl),
        None => String::new(),
    };
    if target.namespace.is_empty() {
        target.namespace.clone_from(&home);
    }

    let api = is_in_cluster.then(|| ApiServer::connect(&kubectl));
    let api = api.and_then(|api| api.map_err(|error| errors.push(error)).ok());
    let mut store = Store::new(api, root_namespace);
    let flows = std::thread::scope(|threads| {
        let asking = threads.spawn(|| {
            scraped.as_ref().map(|scraped| Flows::ask(scraped, &target.namespace, &target.name))
        });
        let callers: Vec<String> = proxies.iter().map(|proxy| name_of(proxy).1).collect();
        store.load([&target.namespace, &home].into_iter().chain(&callers).map(String::as_str));
        asking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    let flows = flows.and_then(|flows| flows.map_err(|error| errors.push(error)).ok());
    // `NAME.NAMESPACE` is how reports name a Service, and its namespace may not be `-n`.
    if target.form == Form::Host
        && let Some((_, namespace)) = target.name.split_once('.')
    {
        store.load([namespace]);
    }

    let scope = Scope::of(target, &store);
    let (mut flows, tried) = (flows.unwrap_or_default(), Default::default());
    scope.drop_other_ports(&mut flows.all);
    let mut evidence = Evidence { options, store, flows, proxies, errors, tried };
    evidence.read_around(&scope);
    let mut failures = evidence.failures_of(&scope);
    if failures
        .first()
        .is_none_or(|failure| failure.standing == Standing::Over || failure.has_paused)
    {
        if let Some(scraped) = &scraped {
            stalled::date_stops(&scope, scraped, &mut evidence);
            failures = evidence.failures_of(&scope);
        }
        failures.splice(..0, stalled::failure(&scope, &evidence));
    }
    let current = failures.first().filter(|failure| failure.standing > Standing::Over).cloned();
    let current = current.or_else(|| scope.without_endpoints(&evidence.store));
    if current.is_none() {
        ensure_something_was_seen(&scope, &mut evidence)?;
    }
    let findings = current.map(|failure| evidence.follow(failure)).unwrap_or_default();
    if let (Some(scraped), Some(Finding { failure, .. })) = (&scraped, findings.first()) {
        let (pod, namespace) = (&failure.pod, &failure.namespace);
        let own = evidence
            .flows
            .all
            .iter()
            .filter(|flow| flow.is_of(pod, namespace) && scope.has_flow(flow));
        let failing: Vec<_> =
            own.filter(|flow| flow.is_failing() && !flow.service.is_empty()).collect();
        evidence.flows.last_success = LastSuccess::ask(scraped, pod, namespace, &failing);
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs_f64();
    let now = evidence
        .proxies
        .iter()
        .filter_map(Proxy::as_of)
        .max()
        .map_or(now, |at| at as f64 / 1_000.0);
    Ok(Report::new(&scope, &failures, &findings, &evidence, now))
}

fn own_namespace(kubectl: &Kubectl<'_>) -> String {
    let printed = kubectl.run(&["config", "view", "--minify", "-o", "jsonpath={..namespace}"]);
    let name = String::from_utf8(printed.unwrap_or_default()).unwrap_or_default();
    xdscope_console::names::namespace(name.trim()).unwrap_or_else(|_| "default".to_owned())
}

fn ensure_something_was_seen(scope: &Scope, evidence: &mut Evidence<'_>) -> Result<()> {
    let is_known =
        !evidence.proxies.is_empty() || evidence.flows.all.iter().any(|flow| scope.has_flow(flow));
    if !is_known && !evidence.errors.is_empty() {
        return Err(evidence.errors.swap_remove(0));
    }
    ensure!(
        is_known || !evidence.store.has_all() || scope.exists(&evidence.store),
        "{} is in neither the cluster nor the metrics; check the name, -n and --context",
        scope.target
    );
    Ok(())
}
