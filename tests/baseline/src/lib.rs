//! An HTTP filter written the usual way with the SDK: empty, or counting what xdscope counts.

#[cfg(feature = "counting")]
mod counting;

use proxy_wasm::traits::{Context, HttpContext};

struct Filter;

impl Context for Filter {}

impl HttpContext for Filter {
    #[cfg(feature = "counting")]
    fn on_log(&mut self) {
        counting::count(self);
    }
}

proxy_wasm::main! {{
    proxy_wasm::set_http_context(|_, _| Box::new(Filter));
}}
