//! How long the server waits for a client. It runs inside the test, where the times can be short.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use tokio::io::AsyncWriteExt as _;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use xdscope_xds::limits::Limits;
use xdscope_xds::resources::Kind;
use xdscope_xds::server::Server;

use super::client::{
    PREFACE, Proxy, RawStream, WATCHER, connect, expect_closed, in_time, subscription,
};

const SHORT: Duration = Duration::from_secs(2);
/// At ten frames in each `SHORT`, this takes more than twice that time to read.
const RESOURCE_BYTES: usize = 400_000;

/// Runs `rude` with the server's address and waits for `refusal`. What `rude` returns is kept open
/// until then. Two streams that are idle for longer than that must still be served afterwards.
fn beside_idle_proxies<T>(refusal: &str, rude: impl AsyncFnOnce(&str) -> Result<T>) -> Result<()> {
    let limits = Limits { first_stream: SHORT, patience: SHORT, ..Limits::default() };
    let (sender, mut refusals) = mpsc::unbounded_channel();
    let on_refusal = move |line| drop(sender.send(line));
    let mut server = Server::with_limits("0".parse()?, limits, drop, on_refusal);
    let large = json!({"name": WATCHER, "typed_config": {
        "@type": "type.googleapis.com/envoy.config.core.v3.DataSource",
        "inline_string": "x".repeat(RESOURCE_BYTES),
    }});
    server.update(|offered| offered.put(Kind::Extension, &large))?;
    server.start()?;
    let address = server.address().to_string();
    tokio::runtime::Runtime::new()?.block_on(async {
        let subscribed = Proxy::served(&address).await?;
        let asking_nothing = Proxy::open(&connect(&address).await?).await?;
        let _open = rude(&address).await?;
        let line = in_time(refusals.recv()).await?.unwrap_or_default();
        ensure!(line.starts_with("Refused 127.0.0.1:") && line.ends_with(refusal), "{line}");
        for mut idle in [subscribed, asking_nothing] {
            idle.ask(subscription([WATCHER])).await?;
        }
        Ok(())
    })
}

#[test]
fn a_connection_that_opens_no_stream_is_closed() -> Result<()> {
    beside_idle_proxies("its connection had no stream for 2s", async |address| {
        let mut sockets = Vec::new();
        for first_words in [b"", &PREFACE[..10], PREFACE] {
            let mut socket = TcpStream::connect(address).await?;
            socket.write_all(first_words).await?;
            sockets.push(socket);
        }
        for socket in sockets {
            expect_closed(socket).await?;
        }
        Ok(())
    })
}

#[test]
fn a_connection_whose_last_stream_has_ended_is_closed() -> Result<()> {
    beside_idle_proxies("its connection had no stream for 2s", async |address| {
        let channel = connect(address).await?;
        Proxy::open(&channel).await?;
        Ok(channel)
    })
}

#[test]
fn a_client_that_stops_reading_is_cut_off_and_one_that_reads_slowly_is_not() -> Result<()> {
    beside_idle_proxies("it read nothing of a response for 2s", async |address| {
        let proxy = Proxy::open(&connect(address).await?).await?;
        proxy.send(subscription([WATCHER]));
        let mut slow = RawStream::open(address).await?;
        slow.send_request(&subscription([WATCHER]))?;
        let mut received = 0;
        while received < RESOURCE_BYTES {
            received += slow.next_data().await?.len();
            tokio::time::sleep(SHORT / 10).await;
        }
        Ok(proxy)
    })
}

#[test]
fn a_request_that_is_never_finished_ends_its_stream() -> Result<()> {
    beside_idle_proxies("a request was unfinished after 2s", async |address| {
        let mut stream = RawStream::open(address).await?;
        stream.announce(100)?;
        assert_eq!(stream.status().await?.code(), tonic::Code::DeadlineExceeded);
        Ok(())
    })
}
