//! The files that `tests/fixtures/cluster/kubectl` answers from.

use std::io::{BufRead as _, BufReader, Write as _};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};

use anyhow::Result;
use serde_json::Value;
use tempfile::TempDir;
use xdscope_xds::address::Address;
use xdscope_xds::resources::Kind;
use xdscope_xds::server::Server;

use super::documents::{dump, saved};
use crate::run::{command, repository};
use crate::sources::report::Report;

pub struct Cluster(TempDir);

impl Cluster {
    /// These pods are healthy sidecars. Nothing may be listed yet.
    pub fn with_sidecars(pods: &[&str]) -> Result<Self> {
        let cluster = Self(tempfile::tempdir()?);
        for pod in pods {
            cluster.write(&format!("{pod}/config_dump"), &dump(pod))?;
            cluster.write(&format!("{pod}/stats"), &saved("stats.txt"))?;
            cluster.write(&format!("{pod}/clusters"), &saved("clusters.txt"))?;
            cluster.write(&format!("{pod}/certs"), r#"{"certificates":[]}"#)?;
            cluster.write(&format!("{pod}/server_info"), r#"{"uptime_current_epoch":"60s"}"#)?;
        }
        Ok(cluster)
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.0.path().join(file);
        std::fs::create_dir_all(path.parent().expect("it is in the folder"))?;
        Ok(std::fs::write(path, text)?)
    }

    /// Has the replica give this dump's config on its plain xDS port, while the server is kept.
    pub fn serve(&self, replica: &str, dump: &str) -> Result<Server> {
        let mut server = Server::new(Address::Tcp("127.0.0.1:0".parse()?), drop);
        server.start()?;
        let dump: Value = serde_json::from_str(dump)?;
        for (kind, list, place) in [
            (Kind::Cluster, "dynamic_active_clusters", "/cluster"),
            (Kind::Listener, "dynamic_listeners", "/active_state/listener"),
            (Kind::Routes, "dynamic_route_configs", "/route_config"),
        ] {
            let sections = dump["configs"].as_array().into_iter().flatten();
            for entry in sections.filter_map(|section| section[list].as_array()).flatten() {
                let mut resource = entry.pointer(place).cloned().unwrap_or_default();
                resource.as_object_mut().map(|members| members.remove("@type"));
                server.update(|resources| resources.put(kind, &resource))?;
            }
        }
        let address = server.address().to_string();
        self.write(&format!("{replica}/:15010"), address.rsplit(':').next().unwrap_or_default())?;
        Ok(server)
    }

    /// Starts an API server that gives every request this status, and passes on each one's head.
    pub fn answer_api_requests(&self, status: u16) -> Result<Receiver<String>> {
        let socket = self.0.path().join("api");
        let _ = std::fs::remove_file(&socket);
        let (listener, (sender, requests)) = (UnixListener::bind(socket)?, channel());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let _ = sender
                    .send(lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"));
                let _ = write!(stream, "HTTP/1.1 {status} -\r\ncontent-length: 0\r\n\r\n");
            }
        });
        Ok(requests)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn xdscope(&self, arguments: &str) -> Command {
        let path = format!("{}/tests/fixtures/cluster:/usr/bin:/bin", repository().display());
        let mut command = command(arguments);
        command.env("PATH", path).env("HOME", self.0.path());
        command
    }

    pub fn diagnose(&self, arguments: &str) -> Result<Report> {
        Report::from(&mut self.xdscope(&format!("diagnose -o json --interval 100ms {arguments}")))
    }

    pub fn calls(&self) -> Vec<String> {
        let calls = std::fs::read_to_string(self.0.path().join("calls")).unwrap_or_default();
        calls.lines().map(str::to_owned).collect()
    }
}
