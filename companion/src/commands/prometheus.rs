use anyhow::Result;

use super::Status;
use crate::prometheus::labels;
use crate::{output, yaml};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// metric_relabel_configs that unpack the labels, as a YAML list
    Relabel,
}

pub fn run(args: Args) -> Result<Status> {
    match args.what {
        What::Relabel => output::print(yaml::render(&labels::relabel_rules().into())?)?,
    }
    Ok(Status::Fine)
}
