//! The commands that the README and the docs show.

use anyhow::Result;
use clap::Parser as _;
use xdscope::commands::Cli;

use crate::run::repository;

/// The `xdscope` lines of a page's shell blocks, each up to its pipe, redirection or comment.
fn commands(page: &str) -> Vec<Vec<String>> {
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let script = blocks.collect::<String>().replace("\\\n", " ");
    let words = |line: &str| {
        let own =
            line.split_whitespace().take_while(|word| !word.starts_with(['|', '>', '#', '&']));
        own.map(|word| filled_in(word.trim_matches(['\'', '"'])).to_owned()).collect::<Vec<_>>()
    };
    script
        .lines()
        .map(words)
        .filter(|words| words.first().is_some_and(|w| w == "xdscope"))
        .collect()
}

fn filled_in(word: &str) -> &str {
    match word {
        "NS" => "shop",
        "$URL" => "http://127.0.0.1:9090",
        "http://HOST:PORT/" | "http://HOST:PORT/PATH" => "http://cart:80/",
        word => word,
    }
}

#[test]
fn every_documented_command_line_is_one_that_the_command_takes() -> Result<()> {
    let mut pages = vec![repository().join("README.md")];
    pages.extend(std::fs::read_dir(repository().join("docs"))?.flatten().map(|page| page.path()));
    let mut checked = 0;
    for page in pages {
        for words in commands(&std::fs::read_to_string(&page)?) {
            if let Err(error) = Cli::try_parse_from(&words) {
                panic!("{} has `{}`:\n{error}", page.display(), words.join(" "));
            }
            checked += 1;
        }
    }
    assert!(checked > 50, "only {checked} commands were found");
    Ok(())
}
