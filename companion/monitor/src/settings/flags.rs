//! Reads the alert settings from `--config` and from flags.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use clap::{Arg, ArgMatches, Command};
use serde_json::{Map, Value};
use xdscope_console::settings::{self, ALERTS_SECTION, Loaded, SettingsArgs};

use super::form::{GROUPS, LABELS, SERVICES};
use super::keys::{AlertSettings, KEYS, Key};
use super::services::ServiceLimits;
use crate::promql::Seconds;

/// `--config`, and a flag for each key.
#[derive(Clone, Debug, Default)]
pub struct AlertArgs<const LABELS_ONLY: bool = false> {
    config: Option<PathBuf>,
    flags: Map<String, Value>,
}

/// `--config`, and a flag for each key that names target labels.
pub type LabelArgs = AlertArgs<true>;

impl<const LABELS_ONLY: bool> AlertArgs<LABELS_ONLY> {
    fn keys() -> impl Iterator<Item = &'static Key> {
        KEYS.iter().filter(|key| !LABELS_ONLY || key.names_labels())
    }

    /// The rest of the file, which is the module's settings.
    pub fn load_module_settings(&self) -> Result<Loaded> {
        let mut module = SettingsArgs::default();
        module.config.clone_from(&self.config);
        module.load()
    }

    pub fn load(&self) -> Result<AlertSettings> {
        let poll_interval = self.load_module_settings()?.settings.poll_interval;
        let three_polls = Seconds(poll_interval.div_ceil(1_000) * 3);
        let mut loaded = AlertSettings::default();
        loaded.stale_after = loaded.stale_after.max(three_polls);

        let path = self.config.as_deref();
        let file = path.map(read_section).transpose()?.unwrap_or_default();
        for key in KEYS.iter() {
            if let Some(value) = self.flags.get(key.name) {
                set(&mut loaded, key, value, &format!("--{}", key.flag))?;
            } else if let Some((value, path)) = file.get(key.name).zip(path) {
                let place = format!("{}: {ALERTS_SECTION}.{}", path.display(), key.name);
                set(&mut loaded, key, value, &place)?;
            }
        }
        let is_given = |key| self.flags.contains_key(key) || file.contains_key(key);
        if !is_given("rejection_page") {
            loaded.rejection_page = loaded.rejection_page.max(Seconds(2 * loaded.r#for.0));
        }
        ensure!(
            loaded.stale_after >= three_polls,
            "stale_after is {}, so a healthy proxy would look stale between polls; use {three_polls} \
             or more, or give --config the file that has your poll_interval",
            loaded.stale_after
        );
        loaded.check_together().map(|()| loaded)
    }
}

/// `place` says where the value was given.
fn set(settings: &mut AlertSettings, key: &Key, value: &Value, place: &str) -> Result<()> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Array(names)
            if [LABELS.value_name, GROUPS.value_name, SERVICES.value_name]
                .contains(&key.value_name) =>
        {
            let name = |name: &Value| name.as_str().map_or_else(|| name.to_string(), str::to_owned);
            names.iter().map(name).collect::<Vec<_>>().join(",")
        }
        Value::Object(services) if key.value_name == SERVICES.value_name => {
            ServiceLimits::text_of(services)
        }
        Value::Number(number) => number.to_string(),
        // No form accepts a space, so this gives the form's own advice.
        _ => " ".to_owned(),
    };
    (key.set)(settings, &text).map_err(|fix| anyhow!("{place} cannot be {value}; {fix}"))
}

fn read_section(path: &Path) -> Result<Map<String, Value>> {
    let name = path.display();
    let section = match settings::read_file(path)?.remove(ALERTS_SECTION) {
        None | Some(Value::Null) => Map::new(),
        Some(Value::Object(keys)) => {
            settings::in_snake_case(keys).with_context(|| name.to_string())?
        }
        Some(_) => bail!(
            "{name}: {ALERTS_SECTION} is not a mapping; indent lines such as `for: 2m` under it"
        ),
    };
    let known: Vec<&str> = KEYS.iter().map(|key| key.name).collect();
    if let Some(key) = section.keys().find(|key| !known.contains(&key.as_str())) {
        bail!("{name}: {key:?} is not a setting of {ALERTS_SECTION}; use {}", known.join(", "));
    }
    Ok(section)
}

impl<const LABELS_ONLY: bool> clap::Args for AlertArgs<LABELS_ONLY> {
    fn augment_args(command: Command) -> Command {
        let config = (Arg::new("config").long("config").value_name("FILE"))
            .value_parser(clap::value_parser!(PathBuf))
            .help("A settings file, with these keys under `alerts:`; flags override it");
        let flags = Self::keys().map(|key| {
            (Arg::new(key.name).long(key.flag.as_str()).value_name(key.value_name))
                .allow_negative_numbers(true)
                .help(match key.default.as_str() {
                    "" => key.help.to_owned(),
                    default => format!("{} [default: {default}]", key.help),
                })
        });
        command.next_help_heading("Settings").arg(config).args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const LABELS_ONLY: bool> clap::FromArgMatches for AlertArgs<LABELS_ONLY> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |key: &Key| {
            Some((key.name.to_owned(), matches.get_one::<String>(key.name)?.as_str().into()))
        };
        let flags = Self::keys().filter_map(given).collect();
        Ok(Self { config: matches.get_one("config").cloned(), flags })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|args| *self = args)
    }
}
