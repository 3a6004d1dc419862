//! Tells what each source is, and reads them all.

use std::path::Path;
use std::time::Duration;

use anyhow::{Error, Result};

use super::need::Need;
use super::origin::{Origin, Pod, PodOptions};
use super::selection::Selection;
use super::{admin, istiod, live, parallel, saved, selection};
use crate::formats::config_text::KeptText;
use crate::proxy::Proxy;

/// With more live proxies than this, their dumps wait packed until they are judged.
const MAX_UNPACKED: usize = 4;

/// What could be read, and why the rest could not.
#[derive(Default)]
pub struct Gathered {
    pub proxies: Vec<Proxy>,
    pub errors: Vec<Error>,
    /// What a folder, an archive or a namespace holds that is no running Envoy, and was not read.
    pub passed_over: Vec<Error>,
}

#[derive(clap::Args)]
pub struct SourceOptions {
    #[command(flatten)]
    pub pod: PodOptions,
    /// How long to wait for each answer from a live proxy
    #[arg(long, default_value = "30s", value_parser = parse_wait, value_name = "DURATION")]
    pub timeout: Duration,
    /// How many live proxies to read at a time
    #[arg(long, default_value_t = parallel::AT_ONCE as u8, value_name = "COUNT")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=64))]
    pub parallel: u8,
}

/// A duration such as `2s`, short enough to wait for.
pub fn parse_wait(text: &str) -> Result<Duration, String> {
    let allowed = Duration::from_millis(100)..=Duration::from_secs(600);
    (humantime::parse_duration(text).ok().filter(|duration| allowed.contains(duration)))
        .ok_or_else(|| "give a duration from 100ms to 10m, such as 5s".to_owned())
}

enum Live<'a> {
    Pod(Pod),
    /// A pod whose name alone does not say which it is.
    OfAnyNamespace(Pod),
    /// A pod that was named as `POD.NAMESPACE`, which could also be a mistyped file.
    Dotted(Pod, &'a str),
    Admin(&'a str),
}

/// Reads every source. One that fails leaves the others alone.
pub fn gather(sources: &[String], options: &SourceOptions, need: Need) -> Gathered {
    let mut gathered = Gathered::default();
    let mut files = saved::Files::default();
    files.keeps_documents = need.keeps_documents();
    let mut live = Vec::new();
    for source in sources {
        if source == "-" {
            files.read_stdin();
        } else if let Some(named) = as_live(source, &options.pod) {
            live.extend(named.map_err(|error| gathered.errors.push(error)));
        } else {
            files.read_path(Path::new(source));
        }
    }
    gathered.read_live(live, options, need);
    gathered.add_saved(files);
    gathered
}

/// Reads every selected pod that has a proxy.
pub fn gather_pods(selected: Selection<'_>, options: &SourceOptions, need: Need) -> Gathered {
    let mut gathered = Gathered::default();
    let live = if selected.all_namespaces { Live::OfAnyNamespace } else { Live::Pod };
    match selection::pods(selected, &options.pod, options.timeout, &mut gathered.passed_over) {
        Ok(pods) => gathered.read_live(pods.into_iter().map(live).collect(), options, need),
        Err(error) => gathered.errors.push(error),
    }
    gathered.add_saved(saved::Files::default());
    gathered
}

/// Reads the live proxies at these origins, and keeps their order.
pub fn gather_origins(origins: &[Origin], options: &SourceOptions, need: Need) -> Gathered {
    let live = origins.iter().filter_map(|origin| match origin {
        Origin::Pod(pod) => Some(Live::Pod(pod.clone())),
        Origin::Admin(address) => Some(Live::Admin(address)),
        Origin::Saved => None,
    });
    let mut gathered = Gathered::default();
    gathered.read_live(live.collect(), options, need);
    gathered.add_saved(saved::Files::default());
    gathered
}

/// Reads bytes as if they were a saved file.
pub fn from_bytes(bytes: &[u8]) -> Gathered {
    let mut files = saved::Files::default();
    files.read_stream("input", &mut &*bytes);
    let mut gathered = Gathered::default();
    gathered.add_saved(files);
    gathered
}

/// A file that exists goes before any other meaning of its name.
fn as_live<'a>(source: &'a str, options: &PodOptions) -> Option<Result<Live<'a>>> {
    if Path::new(source).exists() {
        None
    } else if let Some(pod) = Pod::parse(source, options) {
        Some(pod.map(Live::Pod))
    } else if admin::is_address(source) {
        Some(Ok(Live::Admin(source)))
    } else {
        Some(Pod::parse_dotted(source, options)?.map(|pod| Live::Dotted(pod, source)))
    }
}

impl Gathered {
    fn read_live(&mut self, live: Vec<Live<'_>>, options: &SourceOptions, need: Need) {
        let are_many = live.len() > MAX_UNPACKED;
        let read = parallel::map(live, "reading proxies", options.parallel.into(), |source| {
            let (mut proxy, errors) = source.read(options.timeout, need);
            if let Some(proxy) = proxy.as_mut().filter(|_| !need.keeps_documents()) {
                proxy.parts.clear();
            }
            let dumps = proxy.iter_mut().flat_map(|proxy| &mut proxy.config_texts);
            dumps.filter(|_| are_many).for_each(KeptText::pack);
            (proxy, errors)
        });
        for (proxy, errors) in read {
            self.proxies.extend(proxy);
            self.errors.extend(errors);
        }
    }

    /// The last step, since it also draws the conclusions that need every part of a proxy.
    fn add_saved(&mut self, mut files: saved::Files) {
        self.passed_over.append(&mut files.passed_over);
        let answers = files.take_istiods_answers();
        let mut saved = files.finish(&mut self.errors);
        // Admin serves neither the agent's log nor its metrics, so those may come as files.
        if let ([proxy], [agent]) = (self.proxies.as_mut_slice(), saved.as_slice())
            && agent.is_about_the_agent_only()
        {
            proxy.absorb(saved.remove(0));
        }
        self.proxies.append(&mut saved);
        istiod::saved::attach(answers, &mut self.proxies);
        self.proxies = self.proxies.drain(..).map(Proxy::settled).collect();
    }
}

impl Live<'_> {
    fn read(self, timeout: Duration, need: Need) -> (Option<Proxy>, Vec<Error>) {
        let mut errors = Vec::new();
        let proxy = match self {
            Self::Pod(pod) => pod.read(timeout, need, &mut errors),
            Self::OfAnyNamespace(pod) => {
                let namespace = pod.options.namespace.clone().unwrap_or_default();
                let label = format!("{}.{namespace}", pod.resource.trim_start_matches("pod/"));
                let proxy = pod.read(timeout, need, &mut errors);
                let place = format!("in namespace {namespace}");
                errors = errors.into_iter().map(|error| error.context(place.clone())).collect();
                proxy.map(|proxy| Proxy { label, ..proxy })
            }
            Self::Dotted(pod, source) => {
                let proxy = pod.read(timeout, need, &mut errors);
                let guess = format!("there is no file {source}, so it was taken for POD.NAMESPACE");
                errors = errors.into_iter().map(|error| error.context(guess.clone())).collect();
                proxy
            }
            Self::Admin(address) => {
                let read = read_admin(address, timeout, need, &mut errors);
                read.map_err(|error| errors.push(error)).ok()
            }
        };
        (proxy, errors)
    }
}

fn read_admin(
    address: &str,
    timeout: Duration,
    need: Need,
    errors: &mut Vec<Error>,
) -> Result<Proxy> {
    let admin = admin::Admin::new(address, timeout)?;
    let mut proxy = live::read(&mut |path| admin.get(path), admin.url(), need, errors)?;
    proxy.origin = Origin::Admin(admin.url().to_owned());
    Ok(proxy)
}
