//! The commands and links that the README and the docs show.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser as _;
use regex::Regex;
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

fn pages() -> Result<Vec<PathBuf>> {
    let mut pages = vec![repository().join("README.md")];
    pages.extend(std::fs::read_dir(repository().join("docs"))?.flatten().map(|page| page.path()));
    Ok(pages)
}

/// The anchors that GitHub gives a page's headings. A `#` in a code block starts no heading.
fn anchors(page: &str) -> Vec<String> {
    let prose = page.split("```").step_by(2).flat_map(str::lines);
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    prose.filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading_that_exist() -> Result<()> {
    let relative_link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)")?;
    let mut checked = 0;
    for page in pages()? {
        for link in relative_link.captures_iter(&std::fs::read_to_string(&page)?) {
            let file =
                if link[1].is_empty() { page.clone() } else { page.with_file_name(&link[1]) };
            let found = std::fs::read_to_string(file).is_ok_and(|target| {
                link.get(2).is_none_or(|to| anchors(&target).iter().any(|a| a == to.as_str()))
            });
            assert!(found, "{} has the broken link {}", page.display(), &link[0]);
            checked += 1;
        }
    }
    assert!(checked > 50, "only {checked} links were found");
    Ok(())
}

#[test]
fn every_documented_command_line_is_one_that_the_command_takes() -> Result<()> {
    let mut checked = 0;
    for page in pages()? {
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
