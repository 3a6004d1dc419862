//! One proxy's config as a trace reads it. Only the resources on the path get parsed.

use std::cell::OnceCell;

use xdscope_core::settings::Settings;

use crate::formats::json::Object;
use crate::judge::held_back::{self, HeldBack};
use crate::judge::secrets::Secrets;
use crate::proxy::index::{ResourceKind, ResourceState};
use crate::proxy::{Product, Proxy};

pub struct Config<'a> {
    pub proxy: &'a Proxy,
    /// Those from xDS come first, since the static ones are the proxy's own plumbing.
    pub listeners: Vec<Object<'a>>,
    secrets: OnceCell<Secrets<'a>>,
}

impl<'a> Config<'a> {
    pub fn new(proxy: &'a Proxy) -> Self {
        let mut listeners: Vec<_> = proxy.index().active(ResourceKind::Listener).collect();
        listeners.sort_by_key(|listener| listener.state == ResourceState::Static);
        let listeners = listeners.iter().map(|listener| listener.body.object()).collect();
        Self { proxy, listeners, secrets: OnceCell::new() }
    }

    /// A table from RDS.
    pub fn route_config(&self, name: &str) -> Option<Object<'a>> {
        Some(self.proxy.index().get(ResourceKind::RouteConfig, name)?.body.object())
    }

    /// What would supply something that was not seen: an admin path, or istioctl where it applies.
    pub fn where_to_get(&self, admin_path: &str, istioctl_subject: &str) -> String {
        match self.proxy.product() {
            Product::Istio => format!(
                "admin's {admin_path}, or `istioctl proxy-config {istioctl_subject} POD -o json`"
            ),
            _ => format!("admin's {admin_path}"),
        }
    }

    /// Why the version that serves, if one does, is not the one that the control plane last sent.
    pub fn held_back(&self, kind: ResourceKind, name: &str) -> Option<String> {
        Some(match held_back::of(self.proxy, kind).remove(name)? {
            HeldBack::Warming => "its latest update is still warming".to_owned(),
            HeldBack::Rejected(None) => "its latest update was rejected".to_owned(),
            HeldBack::Rejected(Some(why)) => format!("its latest update was rejected: {why}"),
        })
    }

    pub fn secrets(&self) -> &Secrets<'a> {
        self.secrets
            .get_or_init(|| Secrets::of(self.proxy, Settings::default().rotation_overdue_ratio))
    }
}
