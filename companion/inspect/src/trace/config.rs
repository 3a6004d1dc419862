//! One proxy's config as a trace reads it. Only the resources on the path get parsed.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use xdscope_core::checks::secrets::{self, Expiry};

use crate::index::{Index, Kind, State};
use crate::json::{Json, Object};
use crate::source::Evidence;

pub struct Config<'a> {
    pub evidence: &'a Evidence,
    pub index: &'a Index,
    /// Those from xDS come first, since the static ones are the proxy's own plumbing.
    pub listeners: Vec<Object<'a>>,
    warming_secrets: OnceCell<HashSet<&'a str>>,
    expiries: OnceCell<HashMap<&'a str, Expiry<'a>>>,
}

impl<'a> Config<'a> {
    pub fn new(evidence: &'a Evidence, index: &'a Index) -> Self {
        let mut listeners: Vec<_> = index.active(Kind::Listener).collect();
        listeners.sort_by_key(|listener| listener.state == State::Static);
        let listeners = listeners.iter().map(|listener| listener.body.object()).collect();
        Self {
            evidence,
            index,
            listeners,
            warming_secrets: OnceCell::new(),
            expiries: OnceCell::new(),
        }
    }

    pub fn cluster(&self, name: &str) -> Option<Json<'a>> {
        Some(self.index.get(Kind::Cluster, name)?.body)
    }

    /// A table from RDS.
    pub fn route_config(&self, name: &str) -> Option<Object<'a>> {
        Some(self.index.get(Kind::RouteConfig, name)?.body.object())
    }

    pub fn assignment(&self, service: &str) -> Option<Json<'a>> {
        Some(self.index.get(Kind::Endpoints, service)?.body)
    }

    /// Only a dump's own section lists every secret.
    pub fn lacks_secret(&self, name: &str) -> bool {
        self.evidence.snapshot.static_secrets.is_some()
            && self.index.get(Kind::Secret, name).is_none()
    }

    pub fn is_warming_secret(&self, name: &str) -> bool {
        let warming = self.evidence.snapshot.warming_secrets.iter().flatten();
        self.warming_secrets.get_or_init(|| warming.map(|s| &*s.name).collect()).contains(name)
    }

    pub fn expiry(&self, secret: &str) -> Option<u64> {
        let index = || {
            let all = secrets::expiries(&self.evidence.snapshot, 0, 1.0).unwrap_or_default();
            all.into_iter().map(|expiry| (expiry.secret, expiry)).collect()
        };
        self.expiries.get_or_init(index).get(secret)?.expires
    }
}
