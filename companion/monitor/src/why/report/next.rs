//! The one next step. It never reads again what was just read.

use xdscope_console::output::printable;

use crate::why::changes::{Action, Change};
use crate::why::evidence::Evidence;
use crate::why::finding::Finding;
use crate::why::objects::Object;

pub fn after(finding: &Finding, change: Option<&Change>, evidence: &Evidence<'_>) -> String {
    let context = evidence.options.pod.context.as_deref();
    let context = context.map(|name| format!(" --context {}", quoted(name))).unwrap_or_default();
    let at =
        |name: &str, namespace: &str| format!("{} -n {}{context}", quoted(name), quoted(namespace));
    let on = |object: &Object| {
        format!("{} {}", object.kind.resource(), at(object.name(), object.namespace()))
    };
    if let Some(Change { action, object, fields, .. }) = change.filter(|change| change.is_likely) {
        let is_rollout = fields.iter().any(|field| field.starts_with("spec.template"));
        return match action {
            Action::Created => {
                format!("correct it, or take it back: kubectl delete {}", on(object))
            }
            Action::Edited if is_rollout => {
                format!("take it back: kubectl rollout undo {}", on(object))
            }
            Action::Edited => {
                format!("take it back, in its source or with: kubectl edit {}", on(object))
            }
            Action::Deleted => {
                format!("apply {} {} again from its source", object.kind.title, object.id())
            }
        };
    }
    let failure = finding.deciding();
    let mut culprits =
        finding.culprits().filter_map(|(kind, id)| Some((kind, id.rsplit_once('.')?)));
    match (finding.server(), culprits.next()) {
        _ if finding.emptied.is_some() => {
            "start its pods, or correct the Service's selector".to_owned()
        }
        (Some((_, Some(pod))), _) if !pod.is_ready() => format!("kubectl describe {}", on(pod)),
        (Some((_, Some(pod))), _) => {
            let own = pod.containers().find(|name| *name != evidence.options.pod.container);
            let container = own.map(|name| format!(" -c {}", quoted(name))).unwrap_or_default();
            format!(
                "ask the application: kubectl logs {}{container}",
                at(pod.name(), pod.namespace())
            )
        }
        (Some((server, None)), _) => {
            format!("check that the server at {server} is running, and read its log")
        }
        (None, Some((kind, (name, namespace)))) => {
            format!(
                "correct it: kubectl edit {} {}",
                kind.to_ascii_lowercase(),
                at(name, namespace)
            )
        }
        (None, None) if failure.proxy.is_none() => {
            "give a failing caller's saved dump and log with --from".to_owned()
        }
        (None, None) if failure.namespace.is_empty() => {
            "correct that part of the proxy's config".to_owned()
        }
        (None, None) => format!(
            "see whether the proxy runs what istiod would give it: xdscope diagnose {}",
            at(&format!("pod/{}", failure.pod), &failure.namespace)
        ),
    }
}

/// One shell word, since people paste these commands.
fn quoted(word: &str) -> String {
    shlex::try_quote(&printable(word.trim_start_matches('-'))).map(Into::into).unwrap_or_default()
}
