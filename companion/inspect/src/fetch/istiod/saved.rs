//! Finds the proxies that istiod's saved answers are about.

use std::collections::HashMap;

use super::answers::{Answers, SavedAnswer};
use super::status::ProxyStatus;
use crate::proxy::Proxy;

/// An answer that fits none of the proxies is added to them, and is judged by itself.
pub fn attach(documents: Vec<Proxy>, proxies: &mut Vec<Proxy>) {
    let (mut configs, mut statuses) = (Vec::new(), Vec::new());
    for mut document in documents {
        match document.saved_answer.take() {
            Some(SavedAnswer::Statuses(listed)) => {
                statuses.extend(listed.into_iter().map(|one| (document.label.clone(), one)));
            }
            _ => configs.push(document),
        }
    }
    let is_alone = configs.len() == 1;
    let mut apart = Vec::new();
    for mut config in configs {
        match subject_of(&config.label, is_alone, proxies) {
            Some(proxy) => proxy.istiod.get_or_insert_default().config = config.config_texts.pop(),
            None => apart.push(config),
        }
    }
    attach_statuses(statuses, proxies);
    proxies.extend(apart);
}

/// istiod's dump does not say whose it is, so that has to follow from the files' names.
fn subject_of<'a>(label: &str, is_alone: bool, proxies: &'a mut [Proxy]) -> Option<&'a mut Proxy> {
    let mut candidates: Vec<&mut Proxy> =
        proxies.iter_mut().filter(|proxy| !proxy.config_texts.is_empty()).collect();
    if !is_alone || candidates.len() > 1 {
        candidates.retain(|proxy| proxy.istio_node().is_some_and(|id| names(label, id.name)));
    }
    candidates.pop().filter(|_| candidates.is_empty())
}

/// `istiod-web-1.json` names `web-1`, and `istiod-web-12.json` does not.
fn names(label: &str, pod: &str) -> bool {
    label.match_indices(pod).any(|(at, _)| {
        !label[..at].ends_with(char::is_alphanumeric)
            && !label[at + pod.len()..].starts_with(char::is_alphanumeric)
    })
}

/// Each status comes with the label of its file.
fn attach_statuses(mut statuses: Vec<(String, ProxyStatus)>, proxies: &mut Vec<Proxy>) {
    if !proxies.iter().any(|proxy| proxy.istio_node().is_some()) {
        return proxies.extend(statuses.into_iter().map(|(file, status)| Proxy {
            label: format!("{file} ({})", status.proxy),
            istiod: Some(Answers { status: Some(status), ..Answers::default() }),
            ..Proxy::default()
        }));
    }
    // A proxy that has just moved is listed by two replicas, and the later push tells which counts.
    statuses.sort_by_key(|(_, status)| status.last_push);
    let latest: HashMap<&str, &ProxyStatus> =
        statuses.iter().map(|(_, status)| (status.proxy.as_str(), status)).collect();
    for proxy in proxies.iter_mut().filter(|_| !latest.is_empty()) {
        let Some(id) = proxy.istio_node().map(|id| format!("{}.{}", id.name, id.namespace)) else {
            continue;
        };
        let answers = proxy.istiod.get_or_insert_default();
        answers.status = latest.get(id.as_str()).map(|status| (*status).clone());
        if answers.status.is_none() && answers.config.is_none() {
            answers.obstacle = Some(format!(
                "the saved syncz lacks {id}; each replica lists only its own proxies"
            ));
        }
    }
}
