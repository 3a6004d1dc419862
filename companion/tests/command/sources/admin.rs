//! Admin URLs, and sources that cannot be read.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use crate::run::command;
use anyhow::Result;
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::upstream;

use super::capture::{HEALTHY, SICK};
use super::report::Report;

type Requests = Arc<Mutex<Vec<String>>>;

/// A server that notes each request line, and answers with `respond`'s head and body.
fn recording(
    respond: impl Fn(&str) -> (String, String) + Clone + Send + 'static,
) -> Result<(SocketAddr, Requests)> {
    let requests = Requests::default();
    let seen = requests.clone();
    let address = upstream::serve(move |connection| {
        let head = String::from_utf8(connection.read_head()?)?;
        let line = head.split(" HTTP/").next().unwrap_or_default();
        seen.lock().unwrap().push(line.to_owned());
        let (status, body) = respond(line.trim_start_matches("GET /"));
        let head =
            format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}", body.len());
        connection.send(format!("{head}\r\n\r\n{body}").as_bytes())
    })?;
    Ok((address, requests))
}

fn replay(path: &str) -> (String, String) {
    // Past the HTTP client's own default limit of 10 MiB.
    let padded = || HEALTHY.dump.clone() + &" ".repeat(11 << 20);
    (
        "200 OK".to_owned(),
        if path == "config_dump" { padded() } else { HEALTHY.get(path).to_owned() },
    )
}

#[test]
fn only_fixed_gets_are_sent_and_never_through_a_proxy() -> Result<()> {
    let (admin, requests) = recording(replay)?;
    let (proxy, proxied) = recording(replay)?;
    let mut diagnose =
        command(&format!("diagnose -o json --interval 100ms http://{admin}/stats?reset"));
    for variable in ["ALL_PROXY", "HTTP_PROXY", "http_proxy"] {
        diagnose.env(variable, format!("http://{proxy}"));
    }
    // The exit status is left alone, because a live proxy is judged by today's date and the saved
    // certificate lasted a day.
    let report = Report::from(diagnose.env_remove("NO_PROXY").env_remove("no_proxy"))?;
    report.shows(&["proxy_info pass", "channel_up pass", "config_rejected pass"])?;
    let paths = ["config_dump", "certs", "server_info", "stats", "clusters", "stats", "clusters"];
    assert_eq!(*requests.lock().unwrap(), paths.map(|path| format!("GET /{path}")));
    assert!(proxied.lock().unwrap().is_empty());
    Ok(())
}

#[test]
fn another_path_or_a_password_in_the_url_is_refused_before_anything_is_sent() -> Result<()> {
    let (admin, requests) = recording(replay)?;
    for url in [format!("http://{admin}/drain"), format!("http://me:hunter2@{admin}")] {
        let report = Report::of(&[url])?;
        assert!(report.status == 2 && !format!("{report:?}").contains("hunter2"), "{report:?}");
    }
    assert!(requests.lock().unwrap().is_empty());
    Ok(())
}

#[test]
fn a_redirect_is_not_followed() -> Result<()> {
    let (elsewhere, followed) = recording(replay)?;
    let moved = format!("302 Found\r\nlocation: http://{elsewhere}/config_dump");
    let (admin, _) = recording(move |_| (moved.clone(), String::new()))?;
    let report = Report::of(&[admin.to_string()])?;
    assert!(report.status == 2 && report.stderr.contains("302"), "{}", report.stderr);
    assert!(followed.lock().unwrap().is_empty());
    Ok(())
}

#[test]
fn an_admin_that_hangs_is_given_up_on() -> Result<()> {
    let silent =
        upstream::serve(|connection| connection.read_head().and(connection.read_head()).map(drop))?;
    let report = Report::of(&[&silent.to_string(), "--timeout=200ms"])?;
    assert!(report.status == 2 && report.stderr.contains("--timeout"), "{}", report.stderr);
    Ok(())
}

#[test]
fn sources_that_cannot_be_read_exit_2_and_the_others_are_still_reported() -> Result<()> {
    let folder = tempfile::tempdir()?;
    SICK.save_in(folder.path())?;
    let (saved, closed) = (folder.path().display().to_string(), format!("http://{}", free_port()?));
    let report = Report::of(&[&closed, "absent.json", &saved])?;
    report.shows(&["route_missing_cluster fail"])?;
    assert!(report.stderr.contains(&closed) && report.stderr.contains("absent.json"), "{report:?}");
    assert_eq!((report.status, report.json["errors"].as_array().map(Vec::len)), (2, Some(2)));
    Ok(())
}
