use std::path::PathBuf;

use anyhow::Result;
use xdscope_console::output;

use super::exit::Status;
use crate::deploy::module::{BYTES, ID, sha256};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it; - for stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Status> {
    if args.output.as_os_str() == "-" {
        output::print(BYTES)?;
    } else {
        output::write_file(&args.output, BYTES)?;
    }
    output::note(format!("{} bytes, sha256 {}, module id {ID}", BYTES.len(), sha256(BYTES)));
    Ok(Status::Fine)
}
