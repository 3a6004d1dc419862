use anyhow::Result;
use clap::CommandFactory as _;
use xdscope_console::output;

use super::{Cli, Status};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "xdscope", &mut script);
    output::print(script)?;
    Ok(Status::Fine)
}
