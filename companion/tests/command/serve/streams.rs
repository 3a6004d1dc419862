//! More streams than there are places, and streams that do not carry xDS.

use anyhow::Result;
use tonic::Code;
use xdscope_xds::resources::Kind;

use super::client::{Proxy, RawStream, connect, exhausted, in_time};
use super::serving::Serving;

#[tokio::test]
async fn a_few_connections_cannot_take_every_stream() -> Result<()> {
    let serving = Serving::start()?;
    let mut held = Vec::new();
    let mut fill = async |connections, streams_each| -> Result<()> {
        for _ in 0..connections {
            let channel = connect(&serving.address).await?;
            for _ in 0..streams_each {
                held.push(Proxy::open(&channel).await?);
            }
        }
        Ok(())
    };
    fill(14, 256).await?;
    assert!(exhausted(fill(1, 5).await)?.contains("the last 512 are kept"));
    let _proxy = Proxy::served(&serving.address).await?;
    fill(126, 4).await?;
    fill(1, 3).await?;
    assert_eq!(exhausted(fill(1, 1).await)?, "too many streams: all 4096 are in use");
    serving.expect_output("too many streams: all 4096 are in use")?;

    held.clear();
    in_time(async { while Proxy::served(&serving.address).await.is_err() {} }).await
}

#[tokio::test]
async fn a_request_that_is_compressed_or_not_protobuf_is_refused_with_the_reason() -> Result<()> {
    let serving = Serving::start()?;
    for (bytes, reason) in [(b"\x01\0\0\0\x01\0", "compressed"), (b"\0\0\0\0\x01\xff", "Protobuf")]
    {
        let mut stream = RawStream::open(&serving.address).await?;
        stream.send(bytes)?;
        let status = stream.status().await?;
        assert_eq!(status.code(), Code::InvalidArgument);
        assert!(status.message().contains(reason), "{status}");
    }
    Ok(())
}

#[tokio::test]
async fn requests_are_understood_however_they_are_cut_into_frames() -> Result<()> {
    let serving = Serving::start()?;
    let type_url = Kind::Cluster.type_url().as_bytes();
    let length = type_url.len() as u8;
    // An empty request comes first, and then one that has only a type.
    let bytes = [&[0; 5], [0, 0, 0, 0, length + 2, 0x12, length].as_slice(), type_url].concat();
    for frame_size in [1, 7, bytes.len()] {
        let mut stream = RawStream::open(&serving.address).await?;
        bytes.chunks(frame_size).try_for_each(|frame| stream.send(frame))?;
        let response = stream.next_data().await?;
        assert!(response.windows(type_url.len()).any(|part| part == type_url));
    }
    Ok(())
}
