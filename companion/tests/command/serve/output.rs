//! What the command prints, and what it does when nobody reads that.

use std::fs::File;
use std::io::{BufRead as _, BufReader};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use nix::sys::signal::Signal;
use xdscope_sandbox::wait;
use xdscope_xds::api::envoy::config::core::v3::Node;
use xdscope_xds::api::google::rpc::Status;

use super::client::{Proxy, WATCHER, connect, in_time, subscription};
use super::serving::Serving;

/// This many of the longest lines overflow both a pipe and the command's own queue.
const FLOOD: usize = 2_200;

/// Starts the command with `redirection` to a pipe, and returns the pipe's unread end.
fn start_with_pipe(redirection: &str) -> Result<(Serving, File)> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("pipe");
    ensure!(Command::new("mkfifo").arg(&path).status()?.success());
    // Opening it only to read would wait for a writer.
    let pipe = File::options().read(true).write(true).open(path)?;
    Ok((Serving::in_shell(folder, "", &format!("--module-file /m.wasm {redirection}"))?, pipe))
}

/// Rejects the watcher again and again. The server has seen every NACK when this returns.
async fn reject(address: &str, times: usize, node: &str, reason: &str) -> Result<()> {
    let mut proxy = Proxy::open(&connect(address).await?).await?;
    let mut request = subscription([WATCHER]);
    request.node = Some(Node { id: node.to_owned(), ..Node::default() });
    request.error_detail = Some(Status { message: reason.to_owned(), ..Status::default() });
    for _ in 0..=times {
        request.response_nonce = proxy.ask(request.clone()).await?.nonce;
    }
    Ok(())
}

async fn flood(address: &str, times: usize) -> Result<()> {
    reject(address, times, &"n".repeat(256), &"r".repeat(2_000)).await
}

fn terminate(serving: &mut Serving) -> Result<()> {
    serving.process.signal(Signal::SIGTERM);
    let status = wait::until(30, || serving.process.exit_status().context("it still runs"))?;
    ensure!(status.success(), "it ended with {status}");
    Ok(())
}

#[tokio::test]
async fn with_stdout_and_stderr_unread_it_serves_pushes_and_stops() -> Result<()> {
    let (mut serving, _unread) = start_with_pipe(">pipe 2>&1")?;
    flood(&serving.address, FLOOD).await?;
    let mut proxy = Proxy::served(&serving.address).await?;
    // Each change is noted on stderr, and these notes fill what room the pipe has left.
    for cap in 2..=4 {
        serving.set_max_series(cap)?;
        assert!(proxy.next_has_max_series(cap).await?);
    }
    terminate(&mut serving)
}

#[tokio::test]
async fn a_reader_that_returns_is_told_how_many_lines_it_missed() -> Result<()> {
    let (serving, pipe) = start_with_pipe(">pipe 2>&1")?;
    flood(&serving.address, FLOOD).await?;
    let (sender, counted) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        let mut printed = 0;
        let note = BufReader::new(pipe).lines().map_while(Result::ok).find(|line| {
            printed += usize::from(line.starts_with("NACK"));
            line.starts_with("Dropped")
        });
        sender.send((printed, note))
    });
    let (printed, note) = in_time(counted).await??;
    let missed = FLOOD - printed;
    assert_eq!(note, Some(format!("Dropped {missed} lines because stdout was not being read")));
    Ok(())
}

#[tokio::test]
async fn a_reader_that_is_only_late_misses_nothing() -> Result<()> {
    let (serving, pipe) = start_with_pipe(">pipe")?;
    flood(&serving.address, 500).await?;
    let (sender, counted) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(BufReader::new(pipe).lines().take(500).count()));
    assert_eq!(in_time(counted).await??, 500);
    assert!(!serving.process.log().contains("Dropped"));
    Ok(())
}

#[tokio::test]
async fn a_huge_node_id_and_reason_are_cut_and_printed_before_it_stops() -> Result<()> {
    let mut serving = Serving::start()?;
    reject(&serving.address, 1, &"n".repeat(1 << 20), &"r".repeat(1 << 20)).await?;
    terminate(&mut serving)?;
    let log = serving.process.log();
    assert!(log.contains(&format!("NACK node=\"{}\" type=Extension ", "n".repeat(256))));
    assert!(log.contains(&format!(" reason=\"{}\"\n", "r".repeat(2_000))));
    Ok(())
}
