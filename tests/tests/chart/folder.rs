//! The chart's folder.

use anyhow::Result;
use xdscope_scenarios::command::{refusal, succeed};

use crate::helm::Chart;

#[test]
fn the_chart_passes_helms_lint_and_renders_the_same_once_packaged() -> Result<()> {
    let chart = Chart::write("")?;
    succeed(&mut chart.helm("lint --strict chart -n shop"))?;
    let packaged = succeed(&mut chart.helm("package chart"))?;
    let archive = packaged.split_whitespace().last().unwrap();
    let render = |from: &str| succeed(&mut chart.helm(&format!("template xdscope {from} -n shop")));
    assert!(render(archive)? == render("chart")?);
    Ok(())
}

#[test]
fn an_edited_file_is_replaced_only_with_force_and_a_users_own_never() -> Result<()> {
    let chart = Chart::write("")?;
    succeed(&mut chart.xdscope("chart -o chart"))?;
    let [values, own] =
        ["values.yaml", "prod.yaml"].map(|name| chart.folder().join("chart").join(name));
    let written = std::fs::read_to_string(&values)?;
    [&values, &own].into_iter().try_for_each(|path| std::fs::write(path, "revision: mine"))?;

    let message = refusal(&mut chart.xdscope("chart -o chart"))?;
    assert!(message.contains("values.yaml") && message.contains("--force"), "{message}");
    assert_eq!(std::fs::read_to_string(&values)?, "revision: mine");
    succeed(&mut chart.xdscope("chart -o chart --force"))?;
    assert_eq!(std::fs::read_to_string(&values)?, written);
    assert_eq!(std::fs::read_to_string(&own)?, "revision: mine");
    Ok(())
}
