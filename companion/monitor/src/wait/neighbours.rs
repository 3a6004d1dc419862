//! The objects around an edited one, on which it depends whether that is in force.
//!
//! Whatever cannot be read is an error, so that no check passes for want of a right.

use std::cell::OnceCell;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use serde_json::Value;
use xdscope_console::names;
use xdscope_inspect::fetch::Kubectl;
use xdscope_inspect::fetch::api_server::{ApiServer, MAX_LISTED, Query};
use xdscope_inspect::formats::json::tree::text;

use super::edit::{ANSWER_WITHIN, Edit};
use super::object::Object;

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

    /// The names are as a user wrote them in some object, and so may be ones that nothing can have.
    pub fn named(&self, kind: Resource, namespace: &str, name: &str) -> Result<Option<Value>> {
        let Ok(place) = names::namespace(namespace) else { return Ok(None) };
        let mut all = self.list(kind, Some(&place), &[])?.into_iter();
        Ok(all.find(|one| one["metadata"]["name"] == name))
    }

    /// The object with the spec that the edit replaced. It is null for one that the edit made.
    pub fn version_before(&self, edit: &Edit) -> Result<Value> {
        let Object { kind, name, namespace } = &edit.object;
        let root = if kind.group.is_empty() { "api" } else { "apis" };
        let api = text(&edit.stored["apiVersion"]);
        let path = format!("/{root}/{api}/namespaces/{namespace}/{}", kind.plural());
        let read = || {
            let mut version = edit.resource_version;
            // Each write of its status makes a version too.
            for _ in 0..MAX_VERSIONS {
                let earlier = self.api()?.as_it_was(&path, name, version.saturating_sub(1))?;
                if earlier["spec"] != edit.stored["spec"] {
                    return Ok(earlier);
                }
                version = text(&earlier["metadata"]["resourceVersion"]).parse()?;
            }
            bail!("it was written {MAX_VERSIONS} times since")
        };
        read().with_context(|| format!("cannot list {} in {namespace} as they were", kind.plural()))
    }
}
