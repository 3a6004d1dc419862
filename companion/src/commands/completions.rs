use anyhow::Result;
use xdscope_console::output;

use super::exit::Status;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "xdscope", &mut script);
    output::print(script)?;
    Ok(Status::Fine)
}
