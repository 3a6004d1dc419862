//! `xdscope snapshot`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use xdscope_console::output;
use xdscope_inspect::fetch::{self, Need, SourceOptions};
use xdscope_inspect::judge::restart::{self, IstiodOptions};
use xdscope_inspect::redact::Key;
use xdscope_inspect::snapshot;

use super::choice::choose;
use super::exit::Status;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xdscope snapshot web-1.shop -o web-1.json.gz
  xdscope snapshot bug-report.tar.gz --proxy web-1 -o web-1.json.gz
  xdscope diagnose web-1.json.gz

Exit status: 0 it was written, 2 it was not, or lacks a part that could not be read.")]
pub struct Args {
    /// An admin URL, pod/NAME, NAME.NAMESPACE, deploy/NAME, files, a folder, an archive, or - for
    /// stdin
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<String>,
    /// The gzip file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Of several proxies in a source, take the one with this text in its node id or its path
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    proxy: String,
    /// Time between the samples of a live proxy
    #[arg(long, default_value = "2s", value_parser = fetch::parse_wait, value_name = "DURATION")]
    interval: Duration,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    istiod: IstiodOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let path = args.output.display();
    let is_output = |source: &String| {
        std::fs::canonicalize(source).is_ok_and(|it| args.output.canonicalize().ok() == Some(it))
    };
    ensure!(
        !args.sources.iter().any(is_output),
        "{path} is also a source, and would be lost; give -o another file"
    );
    let key = Key::read_or_make()?;
    let need = Need::Snapshot { interval: args.interval };
    let mut gathered = fetch::gather(&args.sources, &args.source, need);
    output::note_errors(&gathered.errors);
    if gathered.proxies.is_empty() {
        return Ok(Status::CouldNotRun);
    }
    restart::ask_about_pods(&mut gathered.proxies, &args.istiod, &args.source);
    let proxy = choose(&gathered.proxies, &args.proxy, "a snapshot holds one proxy")?;
    let written = snapshot::write(proxy, &key)?;
    output::write_file(&args.output, &written.gzip)?;
    output::note(format!(
        "Wrote {path}. Values replaced with hashes: {}; their key, {}, is not in the file.\n\
         It still shows names, addresses, paths, certificates and the reasons of errors.",
        written.hidden_values,
        Key::path()?.display()
    ));
    Ok(if gathered.errors.is_empty() { Status::Fine } else { Status::CouldNotRun })
}
