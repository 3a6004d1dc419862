use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use xdscope_console::output;
use xdscope_monitor::settings::AlertArgs;

use super::exit::Status;
use crate::chart::{self, File};

#[derive(clap::Args)]
#[command(
    after_help = "The module's settings in --config become the defaults in values.yaml. The \
                        alert settings are fixed in the chart's rules."
)]
pub struct Args {
    /// The chart's folder, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace the files of an earlier chart there, edits included
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    settings: AlertArgs,
}

pub fn run(args: Args) -> Result<Status> {
    let files = chart::files(&args.settings.load_module_settings()?, &args.settings.load()?)?;
    if !args.force {
        ensure_nothing_is_lost(&args.output, &files)?;
    }
    for File { path, bytes } in &files {
        let path = args.output.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(&args.output)).with_context(|| {
            format!("cannot make {}; give -o a folder that you can write to", path.display())
        })?;
        output::write_file(&path, bytes)?;
    }
    output::note(format!(
        "Wrote the chart to {}. Install it with `helm install xdscope DIR -n NAMESPACE`.",
        args.output.display()
    ));
    Ok(Status::Fine)
}

fn ensure_nothing_is_lost(folder: &Path, files: &[File]) -> Result<()> {
    for File { path, bytes } in files {
        let path = folder.join(path);
        ensure!(
            !path.is_file() || std::fs::read(&path).is_ok_and(|existing| existing == *bytes),
            "{} exists and has other content; give -o another folder, or add --force to replace it",
            path.display()
        );
    }
    Ok(())
}
