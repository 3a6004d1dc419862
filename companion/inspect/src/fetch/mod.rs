//! Where bytes come from: a live proxy, Kubernetes, istiod, or whatever somebody saved.

mod admin;
pub mod api_server;
mod at_once;
pub mod authors;
mod budget;
mod damage;
pub mod existence;
mod file_name;
mod gather;
mod group;
pub mod istiod;
mod kubectl;
mod live;
mod long_log;
mod need;
mod origin;
pub mod parallel;
mod pod;
pub mod pod_list;
mod saved;
mod selection;
pub mod servers;

pub use gather::{
    Gathered, SourceOptions, from_bytes, gather, gather_origins, gather_pods, parse_wait,
};
pub use kubectl::Kubectl;
pub use need::Need;
pub use origin::{ISTIO_CONTAINER, Origin, Pod, PodOptions};
pub use selection::Selection;
