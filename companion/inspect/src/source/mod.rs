//! Where `diagnose` and `trace` get their facts: a live proxy, or whatever somebody saved.

mod admin;
pub mod agent_log;
mod budget;
mod certs;
mod clusters;
mod config_text;
mod coverage;
mod cut;
mod damage;
mod document;
mod egctl;
pub mod endpoints;
mod evidence;
mod file_name;
mod fragments;
mod group;
mod gzip;
mod lists;
mod live;
mod need;
mod origin;
pub mod own_series;
mod pod;
mod product;
pub mod refusal;
mod saved;
mod split;
mod v1;
mod yaml;
mod ztunnel;

use std::path::Path;
use std::time::Duration;

use anyhow::{Error, Result};

pub use config_text::ConfigText;
pub use evidence::{Evidence, Sample};
pub use need::Need;
pub use origin::{Origin, Pod, PodOptions};
pub use product::Product;

/// What could be read, and why the rest could not.
#[derive(Default)]
pub struct Gathered {
    pub proxies: Vec<Evidence>,
    pub errors: Vec<Error>,
    /// Members of folders and archives that are another kind of proxy's, and so were not read.
    pub passed_over: Vec<Error>,
}

#[derive(clap::Args)]
pub struct SourceOptions {
    #[command(flatten)]
    pod: PodOptions,
    /// How long to wait for each answer from a live proxy
    #[arg(long, default_value = "30s", value_parser = parse_wait, value_name = "DURATION")]
    timeout: Duration,
}

/// A duration such as `2s`, short enough to wait for.
pub fn parse_wait(text: &str) -> Result<Duration, String> {
    let allowed = Duration::from_millis(100)..=Duration::from_secs(600);
    (humantime::parse_duration(text).ok().filter(|duration| allowed.contains(duration)))
        .ok_or_else(|| "give a duration from 100ms to 10m, such as 5s".to_owned())
}

/// Reads every source. One that fails leaves the others alone.
pub fn gather(sources: &[String], options: &SourceOptions, need: Need) -> Gathered {
    let mut gathered = Gathered::default();
    let mut files = saved::Files::default();
    let mut live = Vec::new();
    for source in sources {
        if source == "-" {
            files.read_stdin();
        } else if Path::new(source).exists() {
            files.read_path(Path::new(source));
        } else if let Some(pod) = Pod::parse(source, &options.pod) {
            match pod {
                Ok(pod) => live.extend(pod.read(options.timeout, need, &mut gathered.errors)),
                Err(error) => gathered.errors.push(error),
            }
        } else if admin::is_address(source) {
            match read_admin(source, options.timeout, need, &mut gathered.errors) {
                Ok(evidence) => live.push(evidence),
                Err(error) => gathered.errors.push(error),
            }
        } else {
            files.read_path(Path::new(source));
        }
    }
    gathered.passed_over = std::mem::take(&mut files.passed_over);
    let mut saved = files.finish(&mut gathered.errors);
    // Admin serves neither the agent's log nor its metrics, so those may come as files.
    if let ([proxy], [agent]) = (live.as_mut_slice(), saved.as_slice())
        && agent.is_about_the_agent_only()
    {
        proxy.absorb(saved.remove(0));
    }
    gathered.proxies = live.into_iter().chain(saved).map(Evidence::settled).collect();
    gathered
}

fn read_admin(
    address: &str,
    timeout: Duration,
    need: Need,
    errors: &mut Vec<Error>,
) -> Result<Evidence> {
    let admin = admin::Admin::new(address, timeout)?;
    let mut evidence = live::read(&mut |path| admin.get(path), admin.url(), need, errors)?;
    evidence.origin = Origin::Admin(admin.url().to_owned());
    Ok(evidence)
}

/// Reads bytes as if they were a saved file.
pub fn from_bytes(bytes: &[u8]) -> Gathered {
    let mut files = saved::Files::default();
    files.read_stream("input", &mut &*bytes);
    let mut errors = Vec::new();
    let proxies = files.finish(&mut errors).into_iter().map(Evidence::settled).collect();
    Gathered { proxies, errors, ..Gathered::default() }
}
