//! HTTP clients for loopback.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use xdscope_console::http::Client;

const TIMEOUT: Duration = Duration::from_secs(60);

/// The body of a successful GET. Proxy variables are ignored.
pub fn get(url: &str) -> Result<String> {
    let body = Client::direct(TIMEOUT)?.get(url, 1 << 30).with_context(|| format!("GET {url}"))?;
    Ok(String::from_utf8_lossy(&body).into_owned())
}

/// One kept-alive connection, so that the caller decides which connection carries what.
pub struct Connection(pub BufReader<TcpStream>);

impl Connection {
    pub fn open(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        Ok(Self(BufReader::new(stream)))
    }

    /// Reaches a virtual listener as if iptables had redirected a connection to `destination`.
    pub fn captured(virtual_listener: SocketAddr, destination: SocketAddr) -> Result<Self> {
        let mut connection = Self::open(virtual_listener)?;
        let header =
            format!("PROXY TCP4 127.0.0.1 {} 40000 {}\r\n", destination.ip(), destination.port());
        connection.send(header.as_bytes())?;
        Ok(connection)
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.0.get_mut().write_all(bytes)?)
    }

    /// Returns the response's status.
    pub fn get(&mut self, host: &str, path: &str) -> Result<u16> {
        self.send(format!("GET {path} HTTP/1.1\r\nhost: {host}\r\n\r\n").as_bytes())?;
        self.read_response()
    }

    /// Reads a response that has a `content-length` or no body, and returns its status.
    pub fn read_response(&mut self) -> Result<u16> {
        let head = self.read_head()?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut response = httparse::Response::new(&mut headers);
        response.parse(&head)?;
        let length = response
            .headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case("content-length"));
        let length =
            length.map_or(Ok(0), |header| String::from_utf8_lossy(header.value).parse())?;
        self.0.read_exact(&mut vec![0; length])?;
        response.code.context("the response has no status")
    }

    /// Reads up to the blank line after the headers.
    pub fn read_head(&mut self) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            ensure!(self.0.read_until(b'\n', &mut head)? > 0, "the connection was closed");
        }
        Ok(head)
    }

    /// Sends a few bytes through a TCP proxy, and expects them back.
    pub fn echo(&mut self) -> Result<()> {
        self.send(b"ping")?;
        let mut reply = [0; 4];
        self.0.read_exact(&mut reply)?;
        ensure!(&reply == b"ping", "the reply was changed");
        Ok(())
    }
}
