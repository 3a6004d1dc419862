//! A web server for modules, with the ways in which a download goes wrong.

use std::io::Read as _;
use std::sync::LazyLock;

use anyhow::Result;
use xdscope::deploy::module;
use xdscope_sandbox::http::Connection;
use xdscope_sandbox::upstream;

use super::network::{CONTROL_PLANE, Network};
use crate::{fixture_crates, released};

pub const MODULE: &str = "/xdscope.wasm";
pub const NEXT_MODULE: &str = "/xdscope-next.wasm";
pub const RELEASED_MODULE: &str = "/xdscope-released.wasm";
pub const EMPTY_MODULE: &str = "/empty.wasm";
pub const OTHER_TEAMS_MODULE: &str = "/stamp.wasm";
pub const HANGING: &str = "/hanging.wasm";

/// The header that the other team's module adds to each response.
pub const STAMP: &str = "x-stamp: ok";

const STAMPER: &[&[u8]] = &[
    b"\0asm\x01\0\0\0",
    // Types: () -> (), and i32 from one, three and five of them.
    b"\x01\x19\x04\x60\0\0\x60\x01\x7f\x01\x7f",
    b"\x60\x03\x7f\x7f\x7f\x01\x7f\x60\x05\x7f\x7f\x7f\x7f\x7f\x01\x7f",
    b"\x02\x22\x01\x03env\x1aproxy_add_header_map_value\0\x03",
    // Three functions, and one page of memory.
    b"\x03\x04\x03\0\x01\x02\x05\x03\x01\0\x01",
    b"\x07\x49\x04\x06memory\x02\0\x17proxy_abi_version_0_2_1\0\x01\x06malloc\0\x02",
    b"\x19proxy_on_response_headers\0\x03",
    b"\x0a\x18\x03\x02\0\x0b\x04\0\x41\0\x0b",
    // Adds bytes 0..7 and 7..9 to the response headers, and returns that call's 0, "continue".
    b"\x0e\0\x41\x02\x41\0\x41\x07\x41\x07\x41\x02\x10\0\x0b",
    b"\x0b\x0f\x01\0\x41\0\x0b\x09x-stampok",
];

/// Stands for a later release: the same code with a custom section, so another hash.
pub fn next_module() -> Vec<u8> {
    [module::BYTES, b"\0\x05\x04next"].concat()
}

/// An SDK filter that does nothing.
pub static EMPTY: LazyLock<Vec<u8>> =
    LazyLock::new(|| fixture_crates::baseline(false).expect("the empty filter builds"));

pub struct Downloads {
    port: u16,
}

impl Downloads {
    pub fn serve(network: &Network) -> Result<Self> {
        let port = upstream::serve(answer)?.port();
        network.control_plane().redirect(&format!("-d {CONTROL_PLANE} --dport {port}"), port)?;
        Ok(Self { port })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{CONTROL_PLANE}:{}{path}", self.port)
    }
}

fn answer(connection: &mut Connection) -> Result<()> {
    let head = String::from_utf8(connection.read_head()?)?;
    let (status, body) = match head.split(' ').nth(1).unwrap_or_default() {
        MODULE => ("200 OK", module::BYTES.to_vec()),
        NEXT_MODULE => ("200 OK", next_module()),
        RELEASED_MODULE => ("200 OK", released::module()?),
        EMPTY_MODULE => ("200 OK", EMPTY.clone()),
        OTHER_TEAMS_MODULE => ("200 OK", STAMPER.concat()),
        HANGING => return Ok(connection.0.read_to_end(&mut Vec::new()).map(drop)?),
        _ => ("404 Not Found", Vec::new()),
    };
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n");
    connection.send(&[head.as_bytes(), &body].concat())
}
