//! `istioctl bug-report` archives, and the limits on any archive.

use std::io::Read as _;

use crate::run::command;
use anyhow::Result;
use flate2::read::GzDecoder;

use super::capture::{HEALTHY, MISSING, SICK};
use super::report::Report;
use super::saved::gzip;

fn header(size: usize) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_size(size as u64);
    header
}

fn tar(members: impl IntoIterator<Item = (String, impl AsRef<[u8]>)>) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, bytes) in members {
        archive.append_data(&mut header(bytes.as_ref().len()), path, bytes.as_ref())?;
    }
    Ok(archive.into_inner()?)
}

fn bug_report(extra: &[(&str, &str)]) -> Result<Vec<u8>> {
    let proxies =
        [("web-1", &*HEALTHY), ("pay-1", &*SICK)].into_iter().flat_map(|(pod, capture)| {
            capture
                .bug_report_files()
                .map(move |(name, text)| (format!("proxies/shop/{pod}/{name}"), text))
        });
    let others = [
        ("versions", "client version: 1.32.0\n"),
        ("cluster/k8s-resources", "apiVersion: v1\nitems:\n- kind: Pod\n"),
        (
            "istio/istio-system/istiod-1/discovery.log",
            "2026-01-31T09:00:00.000000Z\twarn\tfailed to sign\n",
        ),
        ("proxies/shop/web-1/memory", "{\"allocated\": \"1\"}"),
    ];
    let others = others.iter().chain(extra).map(|(path, text)| ((*path).to_owned(), *text));
    gzip(&tar(proxies.chain(others).map(|(path, text)| (format!("bug-report/{path}"), text)))?)
}

#[test]
fn a_bug_report_gives_a_line_a_proxy_and_detail_for_the_sick_one_and_writes_nothing() -> Result<()>
{
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("report.tgz"), bug_report(&[])?)?;
    let mut diagnose = command("diagnose report.tgz");
    let output = diagnose.current_dir(&folder).env("TMPDIR", folder.path()).output()?;
    let text = String::from_utf8(output.stdout)?;
    let summary = "× shop/pay-1 (sidecar)  fail: route_missing_cluster\n\
                   √ shop/web-1 (sidecar)  every check passes\n\n";
    assert!(text.starts_with(summary) && text.contains(MISSING), "{text}");
    assert!(text.contains("proxies/shop/pay-1") && !text.contains("proxies/shop/web-1"), "{text}");
    assert_eq!((output.status.code(), folder.path().read_dir()?.count()), (Some(1), 1));
    Ok(())
}

#[test]
fn a_broken_member_is_named_and_the_other_proxies_are_still_reported() -> Result<()> {
    let report =
        Report::of_bytes(bug_report(&[("proxies/shop/cut-1/config_dump", &HEALTHY.dump[..900])])?)?;
    assert!(report.stderr.contains("cut-1/config_dump: it is cut off"), "{}", report.stderr);
    assert_eq!((report.status, report.proxies()), (2, 2));
    Ok(())
}

#[test]
fn a_cut_off_archive_says_where_it_ends() -> Result<()> {
    let whole = bug_report(&[])?;
    let report = Report::of_bytes(&whole[..whole.len() / 2])?;
    let place = format!("the archive ends after {} bytes", whole.len() / 2);
    assert!(report.status == 2 && report.stderr.contains(&place), "{}", report.stderr);
    Ok(())
}

#[test]
fn an_archive_in_an_archive_is_read_and_deeper_nesting_is_refused() -> Result<()> {
    let wrap = |inner: Vec<u8>| gzip(&tar([("inner.tgz".to_owned(), inner)])?);
    let once = wrap(bug_report(&[])?)?;
    assert_eq!(Report::of_bytes(&once)?.proxies(), 2);
    let report = Report::of_bytes(wrap(once)?)?;
    assert!(report.status == 2 && report.stderr.contains("limit of 4 layers"), "{}", report.stderr);
    Ok(())
}

#[test]
fn a_file_that_expands_too_far_is_refused() -> Result<()> {
    // Gzip members in a row are one stream: 4 GiB from 4 MB.
    let report = Report::of_bytes(gzip(&vec![b' '; 4 << 20])?.repeat(1_024))?;
    assert!(
        report.status == 2 && report.stderr.contains("500 times its size"),
        "{}",
        report.stderr
    );
    Ok(())
}

#[test]
fn a_member_or_a_file_over_the_size_limit_is_refused_once_its_start_shows_that_it_is_no_log()
-> Result<()> {
    let mut huge = header(600 << 20);
    huge.set_path("config_dump")?;
    huge.set_cksum();
    let file = tempfile::NamedTempFile::with_prefix("huge")?;
    file.as_file().set_len(600 << 20)?;
    let archive = [huge.as_bytes(), "some text\n".repeat(500_000).as_bytes()].concat();
    for report in [Report::of_bytes(archive)?, Report::of(&[file.path()])?] {
        assert!(
            report.status == 2 && report.stderr.contains("limit of 512 MiB"),
            "{}",
            report.stderr
        );
    }
    Ok(())
}

#[test]
fn an_archive_of_too_many_files_is_refused() -> Result<()> {
    let member = &tar([("empty".to_owned(), "")])?[..512];
    let report = Report::of_bytes(member.repeat(100_001))?;
    assert!(
        report.status == 2 && report.stderr.contains("limit of 100000 files"),
        "{}",
        report.stderr
    );
    Ok(())
}

#[test]
fn a_member_with_an_endless_name_is_refused() -> Result<()> {
    let report = Report::of_bytes(tar([("long/".repeat(20_000) + "stats", "")])?)?;
    assert!(report.status == 2 && report.stderr.contains("limit of 64 KiB"), "{}", report.stderr);
    Ok(())
}

#[test]
fn a_flipped_bit_anywhere_in_an_archives_content_is_refused_and_nothing_of_it_is_reported()
-> Result<()> {
    const GZIP_HEADER_BYTES: usize = 10;
    let whole = bug_report(&[])?;
    let in_the_checksum = whole.len() - 6;
    for place in (GZIP_HEADER_BYTES..whole.len()).step_by(whole.len() / 15).chain([in_the_checksum])
    {
        let mut damaged = whole.clone();
        damaged[place] ^= 1 << (place % 8);
        let mut unpacked = Vec::new();
        // A few bits only choose between two ways of writing the same bytes.
        let is_harmless = GzDecoder::new(&*damaged).read_to_end(&mut unpacked).is_ok();
        let report = Report::of_bytes(damaged)?;
        assert_eq!(report.status, if is_harmless { 1 } else { 2 }, "byte {place}");
        if place == in_the_checksum {
            assert!(report.proxies() == 0 && report.stderr.contains("checksum"), "{report:?}");
        }
    }
    Ok(())
}

#[test]
fn padding_after_an_archive_does_no_harm() -> Result<()> {
    for padding in [&[0; 512][..], b"\r\n"] {
        let report = Report::of_bytes([&bug_report(&[])?, padding].concat())?;
        assert_eq!((report.status, report.proxies()), (1, 2), "{}", report.stderr);
    }
    Ok(())
}

#[test]
fn a_dump_that_waited_packed_gives_the_same_trace() -> Result<()> {
    // The first dump is large enough for the next to be packed.
    let large = SICK.dump.clone() + &" ".repeat(9 << 20);
    let file = tempfile::NamedTempFile::with_prefix("report")?;
    std::fs::write(
        &file,
        tar([("a/dump".to_owned(), &large), ("b/dump".to_owned(), &HEALTHY.dump)])?,
    )?;
    let output = command("trace --proxy web-1").arg(file.path()).arg("http://cart/").output()?;
    assert!(String::from_utf8(output.stdout)?.contains("VirtualService cart.shop"));
    Ok(())
}
