//! A Prometheus behind HTTPS, a login and a tenant header.

use std::io::{BufRead as _, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::{http, wait};
use xdscope_scenarios::command::xdscope;
use xdscope_scenarios::made_up::{self, Pod};

use crate::run::{finish, isolated, run};

/// Both the token and the password of the user `ann`.
const SECRET: &str = "s3cr3t";
const LOGINS: [&str; 2] = ["authorization: Bearer s3cr3t", "authorization: Basic YW5uOnMzY3IzdA=="];

/// Answers one request as a multi-tenant gateway would, and like Google's refuses to match metrics
/// by a regex. The path `/quoting` fails with the request's own headers. `/partial` answers as
/// Thanos does when a store is down, and `/flagged` as VictoriaMetrics does.
fn answer(mut stream: impl Read + Write, prometheus: SocketAddr) -> Result<()> {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).context("no request")?;
    let has = |header: &str| head.iter().any(|line| line == header);
    let (status, body) = match path.strip_prefix("/prometheus") {
        _ if !LOGINS.into_iter().any(has) || !has("x-scope-orgid: mesh") => (401, String::new()),
        Some(call) if call.contains("__name__") => {
            (400, r#"{"error":"no regex on a name"}"#.to_owned())
        }
        Some(call) => (200, http::get(&format!("http://{prometheus}{call}"))?),
        None if path.starts_with("/quoting") => {
            (500, format!(r#"{{"error":"{}"}}"#, head.join(" ")))
        }
        None if path.starts_with("/partial") => {
            (200, r#"{"data":{"result":[]},"warnings":["no store"]}"#.to_owned())
        }
        None if path.starts_with("/flagged") => {
            (200, r#"{"data":{"result":[]},"isPartial":true}"#.to_owned())
        }
        None => (200, "<html>Sign in</html>".to_owned()),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
    )?;
    Ok(stream.flush()?)
}

/// Returns the gateway's address and its certificate.
fn start_gateway(prometheus: SocketAddr) -> Result<(SocketAddr, String)> {
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    let key = PrivateKeyDer::Pkcs8(issued.signing_key.serialize_der().into());
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![issued.cert.der().clone()], key)?);
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let connection = ServerConnection::new(config.clone()).expect("a valid config");
            let _ = answer(StreamOwned::new(connection, stream), prometheus);
        }
    });
    Ok((address, issued.cert.pem()))
}

#[test]
fn a_token_or_a_password_opens_https_and_is_never_echoed() -> Result<()> {
    let pods = vec![Pod::watched("namespace=shop,pod=web"), Pod::istiod("pod=istiod", 1)];
    let prometheus = made_up::scrape(pods, unix_now(), "1s", &xdscope("prometheus rules")?)?;
    wait::until(90, || {
        let ran =
            run(&format!("status --prometheus http://{}/graph?g0.expr=up", prometheus.address))?;
        ensure!(ran.code == 0, "{ran:?}");
        Ok(())
    })?;
    let (gateway, certificate) = start_gateway(prometheus.address)?;
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("ca.pem"), certificate)?;
    std::fs::write(folder.path().join("secret"), format!("\u{feff}{SECRET}\r\n"))?;
    std::fs::write(folder.path().join("wrong"), format!("{SECRET}-expired"))?;

    let (token, password) = ("XDSCOPE_PROMETHEUS_TOKEN", "XDSCOPE_PROMETHEUS_PASSWORD");
    let (url, usual) = ("https://HOST/prometheus", "--ca-file ca.pem --tenant mesh");
    for (url, flags, variable, code, said) in [
        (url, "USUAL --token-file secret", None, 0, "1 healthy"),
        (url, "USUAL", Some(token), 0, "1 healthy"),
        (url, "USUAL --user ann --password-file secret", None, 0, "1 healthy"),
        (url, "USUAL --user ann", Some(password), 0, "1 healthy"),
        ("https://ann:s3cr3t@HOST/prometheus/", "USUAL", None, 0, "1 healthy"),
        (url, "USUAL --token-file wrong", Some(token), 2, "401"),
        (url, "--ca-file ca.pem", Some(token), 2, "--tenant"),
        (url, "--tenant mesh", Some(token), 2, "--ca-file"),
        (url, "--ca-file secret", None, 2, "no certificate"),
        (url, "USUAL --token-file s3cr3t", None, 2, "cannot read the file after --token-file"),
        (url, "USUAL --user ann:s3cr3t", None, 2, "has a colon"),
        (url, "USUAL --user ann", None, 2, "no password"),
        ("https://bob:s3cr3t@HOST/prometheus", "USUAL", None, 2, "401"),
        ("https://127.0.0.1:1/s3cr3t@HOST", "USUAL", None, 2, "has an @"),
        ("https://HOST/quoting", "USUAL", Some(token), 2, "Bearer [hidden]"),
        ("https://HOST/partial", "USUAL", Some(token), 2, "may be partial"),
        ("https://HOST/flagged", "USUAL", Some(token), 2, "may be partial"),
        ("https://HOST/?key=s3cr3t", "USUAL", Some(token), 2, "not that of Prometheus"),
    ] {
        let url = url.replace("HOST", &gateway.to_string());
        let mut command =
            isolated(&format!("status --prometheus {url} {}", flags.replace("USUAL", usual)));
        let ran =
            finish(command.current_dir(folder.path()).envs(variable.map(|name| (name, SECRET))))?;
        let output = format!("{}{}", ran.stdout, ran.stderr);
        assert!(ran.code == code && output.contains(said), "{url} {flags}: {ran:?}");
        assert!(!output.contains(SECRET), "{url} {flags}: {ran:?}");
    }

    let wait = "wait vs/pay -n shop --no-istiod --since 1m --timeout 0s --token-file secret";
    let mut wait = isolated(&format!("{wait} --prometheus https://{gateway}/prometheus {usual}"));
    assert_eq!(finish(wait.current_dir(folder.path()))?.code, 1);
    for printed in ["rules", "rules -n shop -l app=web", "dashboard"] {
        assert!(!xdscope(&format!("prometheus {printed}"))?.contains("__name__"), "{printed}");
    }
    Ok(())
}
