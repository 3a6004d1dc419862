//! What `xdscope prometheus` prints, against promtool (`$PROMTOOL`), a real Prometheus and a real
//! Alertmanager (`$ALERTMANAGER`).

mod alertmanager;
mod calls;
mod conditions;
mod dashboard;
mod drift;
mod faults;
mod fleet;
mod hot_restart;
mod operator;
mod promtool;
mod reaching;
mod rollup;
mod scope;
mod services;
mod settings;
mod state;
mod timelines;
mod workloads;
