//! What `xdscope prometheus` prints, against promtool (`$PROMTOOL`) and a real Prometheus.

mod conditions;
mod dashboard;
mod faults;
mod fleet;
mod operator;
mod promtool;
mod scope;
mod settings;
