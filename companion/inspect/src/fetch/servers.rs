//! Finds and reads the pods at the addresses that a request is sent to.

use std::net::IpAddr;

use super::gather::{Gathered, SourceOptions, gather_origins};
use super::kubectl::Kubectl;
use super::origin::{Origin, Pod, PodOptions};
use super::{Need, parallel, pod_list};

/// Each address comes with the namespace in which its pod is looked for. An address with no pod
/// there, or with one that has no proxy, gives nothing.
pub fn gather(addresses: Vec<(String, IpAddr)>, options: &SourceOptions) -> Gathered {
    let lists = parallel::map(addresses, "finding servers", parallel::AT_ONCE, |(home, ip)| {
        let kubectl = Kubectl {
            namespace: Some(&home),
            context: options.pod.context.as_deref(),
            timeout: options.timeout,
            advice: "name the server's pod yourself",
        };
        pod_list::list(&kubectl, &[&format!("--field-selector=status.podIP={ip}")])
    });
    let (mut pods, mut errors) = (Vec::new(), Vec::new());
    for list in lists {
        let listed = list.map_err(|error| errors.push(error)).unwrap_or_default();
        // A pod that has ended keeps its address in its status.
        let running = listed
            .into_iter()
            .find(|pod| !pod.is_ending && pod.containers.contains(&options.pod.container));
        pods.extend(running.map(|pod| {
            let options = PodOptions { namespace: Some(pod.namespace), ..options.pod.clone() };
            Origin::Pod(Pod { resource: format!("pod/{}", pod.name), options })
        }));
    }
    let mut gathered = gather_origins(&pods, options, Need::Trace);
    gathered.errors.append(&mut errors);
    gathered
}
