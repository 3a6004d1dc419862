//! Traffic that the access log, or xdscope's samples, show to be failing.

use std::net::SocketAddr;

use xdscope_console::output::printable;
use xdscope_core::traffic::failure::{Class, Reason};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use super::logged_cause;
use crate::formats::LoggedFailure;
use crate::judge::Facts;
use crate::judge::logged::{Standing, standing};
use crate::proxy::Proxy;
use crate::wording::hints;
use crate::wording::time::time;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("logged_failures", needs: [], searches: []),
    heading: Heading::Traffic,
    title: "the log shows no failing traffic",
    fault: "the log shows failing traffic",
    blame: Blame::Traffic,
    manual: Manual {
        fails_when: "the access log shows Envoy still failing 5% of a destination's traffic",
        warns_when: "that has just stopped, or only samples show it; 5% has no route or is malformed; \
                     or half is denied, unanswered or gets a 5xx",
        subjects: "clusters or hosts",
    },
    judge,
    healthy: "it holds no failure",
    next: |proxy| hints::analyze(proxy, "stats?usedonly"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(log) = &proxy.traffic_log else { return answer.withdraw() };
    let mut judged: Vec<_> = (log.failures.iter())
        .map(|failure| (failure, standing(failure, proxy)))
        .map(|(failure, standing)| (verdict(failure, standing), failure, standing))
        .collect();
    judged.sort_by_key(|(verdict, ..)| std::cmp::Reverse(*verdict));
    for (verdict, failure, standing) in &judged {
        let cluster = logged_cause::cluster(failure, facts);
        let subject = if failure.cluster.is_empty() { cluster } else { None };
        let subject = subject.unwrap_or(failure.target());
        let mut message = format!("{}: {}", destination(subject), account(failure, *standing));
        if *verdict > Verdict::Pass {
            let cause = logged_cause::explain(failure, cluster, facts);
            message += &format!(". {cause}. Latest: {}", example(failure));
            answer.advise(next_step(failure, proxy));
        }
        answer.add(*verdict, subject, message);
    }
    if log.left_out > 0 {
        answer
            .pass(format!("{} more failures, of kinds past the limit, are left out", log.left_out));
    }
    let is_set_aside = |standing: &Standing| matches!(standing, Standing::Over | Standing::Minor);
    let set_aside = judged.iter().filter(|(_, _, standing)| is_set_aside(standing));
    let count = set_aside.fold(0, |sum: u64, (_, failure, _)| sum.saturating_add(failure.count));
    if count > 0 && answer.verdict == Verdict::Pass {
        answer.aside = Some(format!("errors in the log that are over or minor: {count}"));
    }
}

/// A client picks the name that has no route, and the address behind a passthrough cluster.
fn verdict(failure: &LoggedFailure, standing: Standing) -> Verdict {
    let is_ours = failure.class() == Some(Class::Outage) && !failure.leads_anywhere();
    match standing {
        Standing::Failing if is_ours && failure.count > 1 && failure.beside.is_some() => {
            Verdict::Fail
        }
        Standing::Failing | Standing::Stopped => Verdict::Warn,
        Standing::Over | Standing::Minor | Standing::Counted => Verdict::Pass,
    }
}

fn destination(subject: &str) -> &str {
    if subject.is_empty() { "traffic with no host" } else { subject }
}

/// As in "12 got 503 UF (tls) from … to …, and none was delivered".
fn account(failure: &LoggedFailure, standing: Standing) -> String {
    let LoggedFailure { count, status, flags, .. } = failure;
    let reason = failure.reason.map(|reason| format!("({})", reason.name())).unwrap_or_default();
    let verb = if status.is_empty() { "failed" } else { "got" };
    let mut text = words([&count.to_string(), verb, status, flags, &reason]);
    match (failure.first.map(time), failure.last.map(time)) {
        (Some(first), Some(last)) if first != last => text += &format!(" from {first} to {last}"),
        (_, Some(last)) => text += &format!(" at {last}"),
        _ => {}
    }
    match failure.beside {
        Some(beside) if beside.delivered == 0 => text += ", and none succeeded since the first",
        Some(beside) => text += &format!(", and {} succeeded since the first", beside.delivered),
        None => text += ", by xdscope's samples",
    }
    match standing {
        Standing::Stopped => text + "; it has stopped, perhaps only for now",
        Standing::Over => text + "; it is over",
        _ => text,
    }
}

/// As in "GET pay/v1/ from web to 10.0.0.7:8080: upstream_reset_before_response_started".
pub(super) fn example(failure: &LoggedFailure) -> String {
    let LoggedFailure { method, host, peer, source, upstream, transport, details, .. } = failure;
    let path = Some(failure.path.as_str()).filter(|path| path.starts_with('/')).unwrap_or("");
    let asked = if host.is_empty() { &failure.destination } else { host };
    let with = |word: &str, text: &str| match text {
        "" => String::new(),
        text => format!("{word} {text}"),
    };
    let from = with("from", if peer.is_empty() { source } else { peer });
    let text = words([method, &format!("{asked}{path}"), &from, &with("to", upstream)]);
    let text = if text.is_empty() { "a request that Envoy did not read" } else { &text };
    match if transport.is_empty() { details } else { transport }.as_str() {
        "" => text.to_owned(),
        cause => format!("{text}: {cause}"),
    }
}

fn words<const N: usize>(words: [&str; N]) -> String {
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn next_step(failure: &LoggedFailure, proxy: &Proxy) -> String {
    let step = match failure.reason {
        Some(Reason::Blackhole) => "add a ServiceEntry for the host, or widen the Sidecar's egress",
        Some(Reason::BadRequest) => "change the client, or the connection manager's setting",
        Some(Reason::DeniedRbac) if proxy.is_istio() => "kubectl get authorizationpolicy -A",
        Some(Reason::NoFilterChain) if proxy.is_istio() => "kubectl get peerauthentication -A",
        None | Some(Reason::NoAnswer) if !failure.upstream.is_empty() => {
            "read the log of the upstream, and of its proxy if it has one"
        }
        _ if failure.direction == "inbound" && failure.class() == Some(Class::Outage) => {
            "read the log of the upstream, and check that it listens on that port"
        }
        _ if proxy.config_texts.is_empty() => {
            let save = hints::admin(proxy, "config_dump?include_eds");
            return format!("save this and give it beside the log: {save}");
        }
        _ => return trace_command(failure, proxy).unwrap_or_else(|| (CHECK.next)(proxy)),
    };
    step.to_owned()
}

/// The command that follows the request through the config.
fn trace_command(failure: &LoggedFailure, proxy: &Proxy) -> Option<String> {
    let path = Some(failure.path.as_str()).filter(|path| path.starts_with('/')).unwrap_or("/");
    let target = match (failure.method.is_empty(), failure.host.is_empty()) {
        _ if failure.direction == "inbound" => return None,
        (false, false) => format!("http://{}{path}", failure.host),
        _ => format!("tcp://{}", failure.destination.parse::<SocketAddr>().ok()?),
    };
    let target = shlex::try_quote(&printable(&target)).ok()?.into_owned();
    Some(format!("xdscope trace {} {target}", hints::source(proxy)))
}
