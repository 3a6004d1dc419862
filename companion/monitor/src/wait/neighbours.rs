//! The objects around an edited one, on which it depends whether that is in force.
//!
//! Whatever cannot be read is an error, so that no check passes for want of a right.

use std::cell::OnceCell;

use anyhow::{Context as _, Result, anyhow, ensure};
use serde_json::Value;
use xdscope_inspect::fetch::Kubectl;
use xdscope_inspect::fetch::api_server::{ApiServer, MAX_LISTED, Query};
use xdscope_inspect::formats::json::tree::text;

use super::edit::{ANSWER_WITHIN, Edit};

/// An API's path, and the plural of one of its kinds.
#[derive(Clone, Copy)]
pub struct Resource(&'static str, &'static str);

/// Every Istio release serves this version.
const NETWORKING: &str = "apis/networking.istio.io/v1beta1";
const GATEWAY_API: &str = "apis/gateway.networking.k8s.io/v1";
pub const PODS: Resource = Resource("api/v1", "pods");
pub const SERVICES: Resource = Resource("api/v1", "services");
pub const GATEWAYS: Resource = Resource(NETWORKING, "gateways");
pub const VIRTUAL_SERVICES: Resource = Resource(NETWORKING, "virtualservices");
pub const WORKLOAD_ENTRIES: Resource = Resource(NETWORKING, "workloadentries");
pub const HTTP_ROUTES: Resource = Resource(GATEWAY_API, "httproutes");
pub const GRPC_ROUTES: Resource = Resource(GATEWAY_API, "grpcroutes");

/// How far back an edit's earlier version is looked for. Each step takes a request.
const MAX_VERSIONS: usize = 8;

pub struct Neighbours<'a> {
    pub context: Option<&'a str>,
    /// Most edits need no other object, so this is started on first use.
    api: OnceCell<Result<ApiServer>>,
}

impl Resource {
    fn path(self, namespace: Option<&str>) -> String {
        let place = namespace.map(|name| format!("/namespaces/{name}")).unwrap_or_default();
        format!("/{}{place}/{}", self.0, self.1)
    }
}

impl<'a> Neighbours<'a> {
    pub fn new(context: Option<&'a str>) -> Self {
        Self { context, api: OnceCell::new() }
    }

    fn api(&self) -> Result<&ApiServer> {
        let (context, advice) = (self.context, "check --context and your login");
        let kubectl = Kubectl { namespace: None, context, timeout: ANSWER_WITHIN, advice };
        let api = self.api.get_or_init(|| ApiServer::connect(&kubectl));
        api.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// Lists one namespace, or all. A cluster that lacks the kind has none.
    pub fn list(&self, kind: Resource, place: Option<&str>, only: Query<'_>) -> Result<Vec<Value>> {
        let read = || {
            let Some(list) = self.api()?.list(&kind.path(place), only)? else {
                return Ok(Vec::new());
            };
            ensure!(list.is_whole, "there are over {MAX_LISTED}");
            Ok(list.items)
        };
        read().with_context(|| {
            format!("cannot list {} in {}", kind.1, place.unwrap_or("all namespaces"))
        })
    }

    /// It is null for an object that the edit made, and `None` once etcd has forgotten it.
    pub fn version_before(&self, edit: &Edit, kind: Resource) -> Option<Value> {
        let (path, name) = (kind.path(Some(&edit.object.namespace)), &edit.object.name);
        let earlier = |object: &Value| {
            let version: u64 = text(&object["metadata"]["resourceVersion"]).parse().ok()?;
            self.api().ok()?.as_it_was(&path, name, version.checked_sub(1)?)
        };
        // Each write of its status makes a version too.
        let versions = std::iter::successors(earlier(&edit.stored), |later| {
            (later["spec"] == edit.stored["spec"]).then(|| earlier(later))?
        });
        versions.take(MAX_VERSIONS).last()
    }
}
