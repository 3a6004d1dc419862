use std::process::ExitCode;

fn main() -> ExitCode {
    xdscope::commands::run()
}
