//! More connections than there are file descriptors.

use anyhow::Result;
use tokio::io::AsyncWriteExt as _;
use tokio::net::TcpStream;

use super::client::{PREFACE, Proxy, connect, expect_closed};
use super::serving::Serving;

/// The command keeps 32 descriptors for itself, which leaves 16 for connections.
fn start_with_few_files() -> Result<Serving> {
    Serving::in_shell(tempfile::tempdir()?, "ulimit -n 48", "--module-file /m.wasm")
}

#[tokio::test]
async fn silent_connections_make_way_for_proxies() -> Result<()> {
    let serving = start_with_few_files()?;
    let mut early = Proxy::served(&serving.address).await?;
    let (mut silent, mut asking_nothing) = (Vec::new(), Vec::new());
    for _ in 0..20 {
        asking_nothing.push(Proxy::open(&connect(&serving.address).await?).await?);
    }
    for first_words in [b"".as_slice(), PREFACE].repeat(30) {
        let mut socket = TcpStream::connect(&serving.address).await?;
        socket.write_all(first_words).await?;
        silent.push(socket);
    }
    let mut late = Proxy::served(&serving.address).await?;
    serving.set_max_series(2)?;
    assert!(early.next_has_max_series(2).await?);
    assert!(late.next_has_max_series(2).await?);
    serving.expect_output("its connection was unused, and another needed the place")
}

#[tokio::test]
async fn a_proxy_too_many_is_refused_and_the_rest_still_get_pushes() -> Result<()> {
    let serving = start_with_few_files()?;
    serving.expect_output("There are file descriptors for 16 connections")?;
    let mut proxies = Vec::new();
    for _ in 0..16 {
        proxies.push(Proxy::served(&serving.address).await?);
    }
    for _ in 0..40 {
        expect_closed(TcpStream::connect(&serving.address).await?).await?;
    }
    serving.expect_output("too many connections: all 16 are in use")?;
    assert!(serving.process.log().matches("too many connections").count() < 40);
    serving.set_max_series(2)?;
    for proxy in &mut proxies {
        assert!(proxy.next_has_max_series(2).await?);
    }
    Ok(())
}

#[tokio::test]
async fn a_low_soft_limit_on_files_is_raised() -> Result<()> {
    let serving =
        Serving::in_shell(tempfile::tempdir()?, "ulimit -S -n 48", "--module-file /m.wasm")?;
    let mut proxies = Vec::new();
    for _ in 0..60 {
        proxies.push(Proxy::served(&serving.address).await?);
    }
    Ok(())
}

/// Only Linux can change the limit of a process that already runs.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_failure_to_accept_is_reported_and_outlived() -> Result<()> {
    let serving = start_with_few_files()?;
    let id = serving.process.id().cast_signed();
    let limit_files = |soft| rlimit::prlimit(id, rlimit::Resource::NOFILE, Some((soft, 48)), None);
    let mut early = Proxy::served(&serving.address).await?;
    limit_files(3)?;
    let _waiting = TcpStream::connect(&serving.address).await?;
    serving.expect_output("cannot accept it: Too many open files")?;
    limit_files(48)?;
    Proxy::served(&serving.address).await?;
    serving.set_max_series(2)?;
    assert!(early.next_has_max_series(2).await?);
    Ok(())
}
