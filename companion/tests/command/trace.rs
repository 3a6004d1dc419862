//! `xdscope trace` as a command. What it finds is tested in the crate `xdscope-inspect`.

use anyhow::Result;

use crate::run::{command, refusal, repository};
use crate::sources::capture::{HEALTHY, SICK};

#[test]
fn the_exit_status_is_0_for_a_whole_chain_1_for_a_broken_one_and_2_when_undecided() -> Result<()> {
    let folder = tempfile::tempdir()?;
    SICK.save_in(folder.path())?;
    for (target, status) in
        [("http://cart/", 0), ("http://pay/", 1), ("tcp://hidden.bank:6379 --ip=127.96.9.9", 2)]
    {
        let output = command("trace").arg(folder.path()).args(target.split(' ')).output()?;
        assert_eq!(output.status.code(), Some(status), "{target}");
    }
    Ok(())
}

#[test]
fn of_several_proxies_one_must_be_chosen_and_a_whole_name_wins() -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("a"), SICK.dump.replace("pay-1", "web-10"))?;
    std::fs::write(folder.path().join("b"), &HEALTHY.dump)?;
    let message = refusal(command("trace").arg(folder.path()).arg("http://pay/"))?;
    assert!(message.contains("--proxy") && message.contains("web-10"), "{message}");
    let output = command("trace --proxy web-1").arg(folder.path()).arg("http://pay/").output()?;
    assert!(String::from_utf8(output.stdout)?.contains("block_all"));
    Ok(())
}

#[test]
fn names_cannot_send_escapes_to_the_terminal() -> Result<()> {
    let listeners = std::fs::read_to_string(repository().join("tests/fixtures/v1/listeners.json"))?;
    let file = tempfile::NamedTempFile::with_prefix("listeners")?;
    std::fs::write(&file, listeners.replace("out.db5432", r"\u001b[2J"))?;
    let output = command("trace").arg(file.path()).arg("tcp://198.51.100.5:5432").output()?;
    let text = String::from_utf8(output.stdout)?;
    assert!(text.contains(r"\u{1b}[2J") && !text.contains('\x1b'), "{text:?}");
    Ok(())
}

#[test]
fn a_bad_target_or_header_is_refused_without_quoting_a_token() -> Result<()> {
    for (arguments, advice) in [
        ("cart:8080", "http://host:port/path"),
        ("tcp://cart", "has no port"),
        ("http://cart --source-identity web", "shop/web"),
        ("ftp://cart", "scheme"),
        ("http://cart -H token=hunter2", "-H 'name: value'"),
    ] {
        let message = refusal(&mut command(&format!("trace absent.json {arguments}")))?;
        assert!(message.contains(advice) && !message.contains("hunter2"), "{message}");
    }
    Ok(())
}
