//! A saved proxy that a test may alter, and a trace through it.

use std::path::{Path, PathBuf};

use clap::Parser;
use serde_json::{Value, json};
use xdscope_inspect::fetch;
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::trace::{self, Request, RequestOptions, report};
use xdscope_inspect::wording::style::Style;

pub fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

pub fn read(name: &str) -> String {
    std::fs::read_to_string(file(name)).unwrap()
}

#[derive(Clone)]
pub struct Saved {
    pub dump: Value,
    /// Other documents, such as `/clusters` and a log.
    pub lines: String,
}

impl Saved {
    /// `saved/trace/NAME.json`, and its `/clusters` if that was saved too.
    pub fn named(name: &str) -> Self {
        let lines = std::fs::read_to_string(file(&format!("saved/trace/{name}.txt")));
        let dump = serde_json::from_str(&read(&format!("saved/trace/{name}.json"))).unwrap();
        Self { dump, lines: lines.unwrap_or_default() }
    }

    /// The sidecar `web-1`, with the services `cart` (HTTP) and `db` (TCP).
    pub fn sidecar() -> Self {
        let dump = serde_json::from_str(&read("saved/admin/web-1/dump.json")).unwrap();
        Self { dump, lines: String::new() }
    }

    pub fn replacing(self, from: &str, to: &str) -> Self {
        let text = self.dump.to_string();
        assert!(text.contains(from) || self.lines.contains(from), "{from} is nowhere");
        let dump = serde_json::from_str(&text.replace(from, to)).unwrap();
        Self { dump, lines: self.lines.replace(from, to) }
    }

    /// One of the dump's lists, such as `dynamic_listeners`.
    pub fn list(&mut self, name: &str) -> &mut Vec<Value> {
        let mut sections = self.dump["configs"].as_array_mut().unwrap().iter_mut();
        sections.find_map(|section| section.get_mut(name)?.as_array_mut()).unwrap()
    }

    /// A listener's entry, with each of its versions.
    pub fn listener_entry(&mut self, name: &str) -> &mut Value {
        self.list("dynamic_listeners").iter_mut().find(|entry| entry["name"] == name).unwrap()
    }

    pub fn listener(&mut self, name: &str) -> &mut Value {
        &mut self.listener_entry(name)["active_state"]["listener"]
    }

    /// The HTTP connection manager in a listener's last filter chain.
    pub fn manager(&mut self, listener: &str) -> &mut Value {
        let chains = self.listener(listener)["filter_chains"].as_array_mut().unwrap();
        let filters = chains.last_mut().unwrap()["filters"].as_array_mut().unwrap();
        &mut filters.last_mut().unwrap()["typed_config"]
    }

    pub fn cluster(&mut self, name: &str) -> &mut Value {
        let mut clusters = self.list("dynamic_active_clusters").iter_mut();
        &mut clusters.find(|entry| entry["cluster"]["name"] == name).unwrap()["cluster"]
    }

    pub fn virtual_hosts(&mut self) -> &mut Vec<Value> {
        self.list("dynamic_route_configs")[0]["route_config"]["virtual_hosts"]
            .as_array_mut()
            .unwrap()
    }

    pub fn with_listener(mut self, listener: Value) -> Self {
        let entry = json!({"name": listener["name"], "active_state": {"listener": listener}});
        self.list("dynamic_listeners").push(entry);
        self
    }

    pub fn with_cluster(mut self, cluster: Value) -> Self {
        self.list("dynamic_active_clusters").push(json!({"cluster": cluster}));
        self
    }

    /// Adds the virtual host `pay`.
    pub fn with_routes(mut self, routes: Value) -> Self {
        self.virtual_hosts().push(json!({"name": "pay", "domains": ["pay"], "routes": routes}));
        self
    }

    pub fn evidence(&self) -> Proxy {
        evidence(&format!("{}\n{}", self.dump, self.lines))
    }

    pub fn trace(&self, arguments: &str) -> Trace {
        Trace::of(&[self.evidence()], arguments)
    }
}

pub fn evidence(text: &str) -> Proxy {
    let mut gathered = fetch::from_bytes(text.as_bytes());
    assert!(gathered.errors.is_empty() && gathered.proxies.len() == 1, "{:?}", gathered.errors);
    gathered.proxies.remove(0)
}

#[derive(Parser)]
struct Arguments {
    target: String,
    #[command(flatten)]
    options: RequestOptions,
}

pub struct Trace {
    pub text: String,
    pub json: Value,
}

impl Trace {
    /// Starts at the first proxy. The arguments are split at spaces.
    pub fn of(proxies: &[Proxy], arguments: &str) -> Self {
        let parsed = Arguments::try_parse_from(["trace"].into_iter().chain(arguments.split(' ')));
        let Arguments { target, options } = parsed.unwrap();
        let chain = trace::trace(&proxies[0], proxies, &Request::new(&target, options).unwrap());
        let json = serde_json::from_str(&report::json(&chain)).unwrap();
        Self { text: report::text(&chain, Style::default()), json }
    }

    pub fn links(&self, kind: &str) -> Vec<&Value> {
        self.json["chain"].as_array().unwrap().iter().filter(|link| link["kind"] == kind).collect()
    }

    pub fn link(&self, kind: &str) -> &Value {
        self.links(kind).first().unwrap_or_else(|| panic!("no {kind} in\n{}", self.text))
    }

    #[track_caller]
    pub fn ends(&self, outcome: &str, kind: &str) -> &Self {
        // Where the server was not seen, its link follows the one that is of interest.
        let mut links = self.json["chain"].as_array().unwrap().iter();
        let is_unseen = |link: &Value| link["detail"].to_string().contains("not seen: a proxy");
        let last = links.rfind(|link| kind == "server" || !is_unseen(link)).unwrap();
        assert!(self.json["outcome"] == outcome && last["kind"] == kind, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "{words:?} is not in\n{}", self.text);
        self
    }

    /// Nothing is broken, in doubt or warned of.
    #[track_caller]
    pub fn is_whole(&self) -> &Self {
        self.says("√ The chain is whole.")
    }

    /// The same for the client's part of the way, where the server is not among the sources.
    #[track_caller]
    pub fn reaches_the_server(&self) -> &Self {
        self.says("No link that was seen is broken, but the server could not be checked.")
    }

    #[track_caller]
    pub fn is_not_broken(&self) -> &Self {
        assert_eq!(self.json["outcome"], "complete", "{}", self.text);
        self
    }

    /// Nothing is broken, and the last line owns up to a warning at this kind of link.
    #[track_caller]
    pub fn warns_at(&self, noun: &str) -> &Self {
        self.says(&format!("‼ No link is broken, but a warning stands at the {noun}"))
    }
}
