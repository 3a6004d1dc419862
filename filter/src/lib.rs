//! The xdscope module. Wiring only: the logic is in `xdscope-core`, and `host` makes every call
//! into Envoy.
#![deny(unsafe_code)]

mod collector;
mod failing;
mod host;
mod module_id;
mod poller;
mod recording;
mod root;
mod shared;
mod thread;

proxy_wasm::main! {{
    proxy_wasm::set_log_level(proxy_wasm::types::LogLevel::Warn);
    proxy_wasm::set_root_context(|context_id| Box::new(root::Root::new(context_id)));
}}
