use anyhow::Result;
use xdscope_console::{output, signals};

use super::exit::Status;
use crate::demo::Demo;

#[derive(clap::Args)]
pub struct Args {
    /// Keep everything running afterwards, and print its URLs
    #[arg(long)]
    hold: bool,
}

pub fn run(args: Args) -> Result<Status> {
    signals::catch()?;
    let mut demo = Demo::start()?;
    match demo.run() {
        Err(error) if signals::stop_requested() => return Err(error),
        Err(error) => {
            output::note(format!("xdscope: {error:#}"));
            return Ok(Status::CheckFailed);
        }
        Ok(()) if args.hold => demo.hold()?,
        Ok(()) => {}
    }
    Ok(Status::Fine)
}
