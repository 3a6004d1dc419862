//! Failures that operators have met, each on a real Envoy with Istio's stock stats matcher and the
//! default poll interval: the metric, the alert in a real Prometheus, and the recovery.

mod certificates;
mod channels;
mod delivery;
mod monitored;
mod outages;
mod quiet;
mod rejections;
mod routing;
mod secrets;
mod standing;
mod warming;
