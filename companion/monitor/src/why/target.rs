//! What the user asked about, in any of the forms that a page or a person writes.

use crate::hosts::without_port;
use std::fmt;

use anyhow::{Result, bail, ensure};
use xdscope_console::names;
use xdscope_core::istio::namespace_of_host;

const FORMS: &str = "write svc/NAME, deploy/NAME, pod/NAME, a host name, or a page's service label";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Service,
    /// A name that is no Service's, such as a ServiceEntry's or a gateway's host.
    Host,
    /// What a workload or a pod sends, and what it is sent.
    Workload,
    /// Only what a workload is sent.
    Inbound,
    VirtualService,
    /// A Gateway API route, or a rule of one that has a name of its own.
    Route,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub form: Form,
    pub name: String,
    /// Empty until it is known.
    pub namespace: String,
}

impl Target {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim().trim_end_matches('.').to_ascii_lowercase();
        let (form, name, namespace) = if let Some((kind, name)) = text.split_once('/') {
            let form = match kind.trim_end_matches(".apps") {
                "svc" | "service" | "services" => Form::Service,
                "deploy" | "deployment" | "deployments" | "sts" | "statefulset" | "ds"
                | "daemonset" | "po" | "pod" | "pods" => Form::Workload,
                "vs" | "virtualservice" => Form::VirtualService,
                "httproute" | "grpcroute" | "tcproute" | "tlsroute" => Form::Route,
                _ => bail!("its kind is not known; {FORMS}"),
            };
            (form, name, "")
        } else if let Some((form, rest)) = text.split_once(':').and_then(labelled) {
            let (name, namespace) = rest.rsplit_once('.').unwrap_or((rest, ""));
            (form, name, namespace)
        } else {
            let host = without_port(&text);
            let in_cluster = namespace_of_host(host);
            let in_cluster = in_cluster.or_else(|| host.strip_suffix(".svc")?.split('.').nth(1));
            match in_cluster {
                Some(namespace) => (Form::Service, host.split('.').next().unwrap_or(""), namespace),
                None if host.contains('.') => (Form::Host, host, ""),
                None => (Form::Service, host, ""),
            }
        };
        // A plain Envoy's cluster may have underscores, and a ServiceEntry's host a wildcard.
        let is_name = names::object_name(&name.trim_start_matches("*.").replace('_', "-")).is_ok();
        let is_namespace = namespace.is_empty() || names::namespace(namespace).is_ok();
        ensure!(is_name && is_namespace, "it is no valid name; {FORMS}");
        Ok(Self { form, name: name.to_owned(), namespace: namespace.to_owned() })
    }

    /// Whether it stands for a workload's own pods.
    pub(super) fn is_workload(&self) -> bool {
        matches!(self.form, Form::Workload | Form::Inbound)
    }

    /// `NAME.NAMESPACE`, or the host.
    pub(super) fn id(&self) -> String {
        match self.form == Form::Host || self.namespace.is_empty() {
            true => self.name.clone(),
            false => format!("{}.{}", self.name, self.namespace),
        }
    }
}

fn labelled<'a>((prefix, rest): (&str, &'a str)) -> Option<(Form, &'a str)> {
    let form = match prefix {
        "inbound" => Form::Inbound,
        "unnamed" => Form::Workload,
        "virtualservice" => Form::VirtualService,
        "route" => Form::Route,
        _ => return None,
    };
    Some((form, rest))
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.form {
            Form::VirtualService => "VirtualService ",
            Form::Route => "route ",
            _ => "",
        };
        write!(f, "{kind}{}", self.id())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_that_a_page_writes_is_understood() {
        for (text, form, id) in [
            ("svc/pay", Form::Service, "pay"),
            ("pay.bank.svc.cluster.local", Form::Service, "pay.bank"),
            ("Pay.bank.svc:8080", Form::Service, "pay.bank"),
            ("*.example.com", Form::Host, "*.example.com"),
            ("deployment.apps/web", Form::Workload, "web"),
            ("inbound:pay.v2.bank", Form::Inbound, "pay.v2.bank"),
            ("unnamed:web.shop", Form::Workload, "web.shop"),
            ("virtualservice:pay.bank", Form::VirtualService, "pay.bank"),
            ("route:pay.bank", Form::Route, "pay.bank"),
        ] {
            let target = Target::parse(text).unwrap();
            assert_eq!((target.form, target.id().as_str()), (form, id), "{text}");
        }
        for text in ["", "svc/", "cronjob/x", "svc/a\"}", "inbound:pay.-n", "http://pay"] {
            assert!(Target::parse(text).is_err(), "{text}");
        }
    }
}
