//! Filters, tracers and access logs that call a cluster which the proxy does not have. Envoy
//! accepts such config, and finds out at each request.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::json::{Json, Object, is_spelling_of};
use crate::judge::Facts;
use crate::judge::routes::existence::{self, Existence};
use crate::proxy::index::ResourceKind;
use crate::redact::hidden;
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: diagnose_only!("filter_missing_cluster", needs: [Clusters], searches: [Listeners]),
    heading: Heading::Routing,
    title: "every cluster that a filter calls exists",
    fault: "a filter calls a cluster that does not exist",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "external authorization, a JWT provider or another filter that fails closed \
                     names an absent cluster",
        warns_when: "a rate limit, tracer, access log or filter that fails open does",
        subjects: "clusters",
    },
    judge,
    healthy: "none is missing",
    next: |proxy| hints::analyze(proxy, "clusters"),
};

/// Real config nests about half as deep.
const MAX_DEPTH: usize = 32;
const USERS_SHOWN: usize = 3;

/// Finds every cluster that a filter could be calling, far sooner than a walk would.
static CLUSTER_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[cC]luster(?:_name|Name)?"\s*:\s*"(?:[^"\\]|\\.)*""#).expect("a valid pattern")
});
/// A resource that has none of these calls no cluster.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"envoy_grpc"|envoyGrpc"|"uri"|collector_cluster"|collectorCluster""#)
        .expect("a valid pattern")
});

/// An absent cluster, what calls it, and what comes of that.
type Call = (String, String, Verdict, &'static str);

struct Search<'a> {
    present: HashSet<&'a str>,
    /// Each with the resources that it is in.
    calls: BTreeMap<Call, Vec<&'a str>>,
}

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    if !proxy.lists(ResourceKind::Cluster) {
        return;
    }
    let mut present: HashSet<&str> = proxy.active_clusters().map(|one| &*one.name).collect();
    present.extend(proxy.warming_clusters().iter().map(|cluster| cluster.name.as_str()));
    present.extend(facts.proxy.clusters.keys().map(String::as_str));
    let mut search = Search { present, calls: BTreeMap::new() };
    for kind in [ResourceKind::Listener, ResourceKind::Extension, ResourceKind::RouteConfig] {
        for resource in facts.proxy.index().active(kind).filter(|r| CALL.is_match(r.entry.source()))
        {
            search.walk(resource.name, resource.entry, &Object::default(), 0);
        }
    }
    for part in ["tracing", "stats_sinks"] {
        search.walk(
            "the bootstrap",
            facts.proxy.index().bootstrap().get(part),
            &Object::default(),
            0,
        );
    }
    for ((cluster, caller, verdict, outcome), users) in search.calls {
        if hidden::is_within(&cluster) {
            let message = format!("the cluster that {caller} calls is {}", hidden::OBSTACLE);
            answer.add(Verdict::Unknown, "", message);
        } else if existence::of_cluster(proxy, &cluster) == Existence::Absent {
            let users = listing::first(&users, USERS_SHOWN);
            let message =
                format!("{cluster} does not exist, and {caller} in {users} calls it, so {outcome}");
            answer.add(verdict, &cluster, message);
        } else {
            let message = format!("{cluster} is not among the files, which may lack some");
            answer.add(Verdict::Unknown, &cluster, message);
        }
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(hints::admin(facts.proxy, "config_dump"));
    }
}

impl<'a> Search<'a> {
    fn may_name_an_absent_cluster(&self, value: Json<'_>) -> bool {
        CLUSTER_FIELD.find_iter(value.source()).any(|field| {
            let name = field.as_str().split_once(':').map(|(_, name)| Json::new(name).text());
            name.is_some_and(|name| !self.present.contains(&*name))
        })
    }

    /// `owner` is the settings of the nearest extension around `value`.
    fn walk(&mut self, resource: &'a str, value: Json<'_>, owner: &Object<'_>, depth: usize) {
        if depth > MAX_DEPTH || !self.may_name_an_absent_cluster(value) {
            return;
        }
        value.items().for_each(|item| self.walk(resource, item, owner, depth + 1));
        let object = value.object();
        let owner = if object.has("@type") { &object } else { owner };
        if let Some(cluster) = called(&object).filter(|name| !self.present.contains(name.as_str()))
        {
            let (caller, verdict, outcome) = consequence(owner);
            let users = self.calls.entry((cluster, caller, verdict, outcome)).or_default();
            if users.last() != Some(&resource) {
                users.push(resource);
            }
        }
        // Envoy refuses a config source whose cluster is absent, so those need no check.
        for (_, member) in
            object.members().filter(|(key, _)| !is_spelling_of(key, "api_config_source"))
        {
            self.walk(resource, member, owner, depth + 1);
        }
    }
}

/// The cluster in a `GrpcService`, an `HttpUri` or a tracer's settings.
fn called(object: &Object<'_>) -> Option<String> {
    let over_http = if object.has("uri") { object.get("cluster") } else { Json::default() };
    let name = object.get("envoy_grpc").get("cluster_name").or(object.get("collector_cluster"));
    Some(name.or(over_http).text().into_owned()).filter(|name| !name.is_empty())
}

/// What to call an extension, and what it does when its cluster is absent.
fn consequence(extension: &Object<'_>) -> (String, Verdict, &'static str) {
    use Verdict::{Fail, Warn};
    // A TypedStruct keeps the real type beside the settings.
    let type_url = extension.get("type_url").or(extension.get("@type")).text();
    let flag = |key| extension.get(key).or(extension.get("value").get(key)).is_true();
    let (allows, denies) = (flag("failure_mode_allow"), flag("failure_mode_deny"));
    let type_name = type_url.rsplit('.').next().unwrap_or_default();
    let (caller, verdict, outcome) = match type_name {
        "ExtAuthz" | "ExtAuthzPerRoute" if allows => ("ext_authz", Warn, "requests pass unchecked"),
        "ExtAuthz" | "ExtAuthzPerRoute" => ("ext_authz", Fail, "all that it checks is denied"),
        "JwtAuthentication" => ("a JWT provider", Fail, "no JWKS comes and its tokens get 401"),
        "OAuth2" => ("the OAuth2 filter", Fail, "nobody can sign in"),
        "ExternalProcessor" if !allows => ("ext_proc", Fail, "its requests get 500"),
        "RateLimit" if denies => ("the rate limit filter", Fail, "all that it checks is refused"),
        "RateLimit" => ("the rate limit filter", Warn, "no limit is enforced"),
        _ if type_name.contains("AccessLog") => ("an access log", Warn, "its entries are lost"),
        _ if type_url.contains(".trace") => ("tracing", Warn, "its spans are lost"),
        "" => ("a filter", Warn, "those calls fail"),
        other => (other, Warn, "those calls fail"),
    };
    (caller.to_owned(), verdict, outcome)
}
