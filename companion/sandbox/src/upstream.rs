//! Stand-ins for applications. Each lives as long as the process.

use std::io::BufReader;
use std::net::{SocketAddr, TcpListener};

use anyhow::Result;

use crate::http::Connection;

/// Listens on a free loopback port, and gives each connection a thread.
pub fn serve(
    handle: impl Fn(&mut Connection) -> Result<()> + Clone + Send + 'static,
) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let handle = handle.clone();
            let _ = stream.set_nodelay(true);
            std::thread::spawn(move || handle(&mut Connection(BufReader::new(stream))));
        }
    });
    Ok(address)
}

/// Answers 500 to `/error`, and 200 to any other request that has no body.
pub fn http() -> Result<SocketAddr> {
    serve(|connection| {
        loop {
            let failing = connection.read_head()?.starts_with(b"GET /error");
            let status = if failing { "500 Internal Server Error" } else { "200 OK" };
            connection
                .send(format!("HTTP/1.1 {status}\r\ncontent-length: 3\r\n\r\nok\n").as_bytes())?;
        }
    })
}

pub fn echo(connection: &mut Connection) -> Result<()> {
    let mut writer = connection.0.get_ref().try_clone()?;
    Ok(std::io::copy(&mut connection.0, &mut writer).map(drop)?)
}
