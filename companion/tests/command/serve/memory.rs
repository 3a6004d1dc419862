//! Clients that try to make the command hold much memory.

use anyhow::Result;
use xdscope_xds::api::envoy::config::core::v3::Node;
use xdscope_xds::resources::Kind;

use super::client::{Proxy, RawStream, WATCHER, connect, exhausted, in_time, subscription};
use super::serving::Serving;

fn huge_name(index: usize) -> String {
    format!("{index}{}", "x".repeat(2_000_000))
}

/// Each request also asks for the watcher, so that an answer comes.
async fn add_huge_names(proxy: &mut Proxy, count: usize) -> Result<()> {
    for index in 0..count {
        proxy.ask(subscription([huge_name(index).as_str(), WATCHER])).await?;
    }
    Ok(())
}

#[tokio::test]
async fn streams_that_never_read_cost_little_and_catch_up_when_they_do() -> Result<()> {
    let serving = Serving::start()?;
    let mut reading = Proxy::served(&serving.address).await?;
    let before = serving.resident_mib()?;
    let mut stalled = Vec::new();
    for _ in 0..100 {
        let proxy = Proxy::open(&connect(&serving.address).await?).await?;
        (0..10).for_each(|_| proxy.send(subscription([WATCHER])));
        stalled.push(proxy);
    }
    for cap in 2..=3 {
        serving.set_max_series(cap)?;
        assert!(reading.next_has_max_series(cap).await?);
    }
    // One copy of the module for each of them would be more than this.
    let grown = serving.resident_mib()?.saturating_sub(before);
    assert!(grown < 30, "it grew by {grown} MiB");
    while !stalled[0].next_has_max_series(3).await? {}
    Ok(())
}

#[tokio::test]
async fn a_stream_with_huge_names_is_refused() -> Result<()> {
    let serving = Serving::start()?;
    let mut proxy = Proxy::served(&serving.address).await?;
    let message = exhausted(add_huge_names(&mut proxy, 9).await)?;
    assert_eq!(message, "more than 16 MiB of resource names on one stream");
    serving.expect_output(&message)?;
    Proxy::served(&serving.address).await.map(drop)
}

#[tokio::test]
async fn names_that_are_given_up_stop_counting() -> Result<()> {
    let serving = Serving::start()?;
    let mut proxy = Proxy::served(&serving.address).await?;
    for index in 1..=40 {
        let mut request = subscription([huge_name(index).as_str(), WATCHER]);
        request.resource_names_unsubscribe = vec![huge_name(index - 1)];
        proxy.ask(request).await?;
    }
    Ok(())
}

#[tokio::test]
async fn ten_thousand_names_of_each_type_are_served() -> Result<()> {
    let serving = Serving::start()?;
    let mut proxy = Proxy::served(&serving.address).await?;
    let names = || (0..10_000).map(|n| format!("outbound|80||svc-{n}.team.svc.cluster.local"));
    for kind in [Kind::Endpoints, Kind::Routes, Kind::Secret, Kind::Extension] {
        let mut request = subscription(names());
        request.type_url = kind.type_url().to_owned();
        proxy.send(request);
    }
    let mut clusters = subscription(["*"]);
    clusters.type_url = Kind::Cluster.type_url().to_owned();
    clusters.initial_resource_versions = names().map(|name| (name, "1".to_owned())).collect();
    assert_eq!(proxy.ask(clusters).await?.removed_resources.len(), 10_000);
    Ok(())
}

#[tokio::test]
async fn many_streams_with_large_names_share_one_limit_that_spares_ordinary_proxies() -> Result<()>
{
    let serving = Serving::start()?;
    let mut held = Vec::new();
    let filled = async {
        for _ in 0..5 {
            let mut proxy = Proxy::served(&serving.address).await?;
            add_huge_names(&mut proxy, 8).await?;
            held.push(proxy);
        }
        Ok(())
    };
    assert!(exhausted(filled.await)?.contains("the 64 MiB for large requests"));
    Proxy::served(&serving.address).await?;

    held.clear();
    let served_again =
        async || add_huge_names(&mut Proxy::served(&serving.address).await?, 8).await;
    in_time(async { while served_again().await.is_err() {} }).await
}

#[tokio::test]
async fn unfinished_requests_share_that_limit_too() -> Result<()> {
    let serving = Serving::start()?;
    let mut unfinished = Vec::new();
    for _ in 0..17 {
        let mut stream = RawStream::open(&serving.address).await?;
        stream.announce(4 << 20)?;
        unfinished.push(stream);
    }
    // Any of them may be the one too many, so they are all left open.
    let mut statuses: tokio::task::JoinSet<_> =
        unfinished.into_iter().map(RawStream::status).collect();
    let status = statuses.join_next().await.expect("there are 17")??;
    assert!(status.message().contains("the 64 MiB for large requests"), "{status}");

    // Envoy's first request is large, because it lists every extension.
    let mut first = subscription([WATCHER]);
    first.node = Some(Node { cluster: "x".repeat(100_000), ..Node::default() });
    Proxy::open(&connect(&serving.address).await?).await?.ask(first).await.map(drop)
}

#[tokio::test]
async fn a_request_over_the_limit_is_refused_before_it_is_read() -> Result<()> {
    let serving = Serving::start()?;
    let mut stream = RawStream::open(&serving.address).await?;
    stream.announce((4 << 20) + 1)?;
    assert_eq!(stream.status().await?.message(), "a request of 4194305 bytes is over 4 MiB");
    Ok(())
}
