//! The module's settings. One reader serves both sides: the companion refuses what it
//! reports, and the filter carries on with the default.

use serde_json::{Value, json};

use crate::time::{Millis, parse_duration};
use crate::wire::json::{self, Reader, Token};
use crate::wire::number;

pub const KEYS: [&str; 8] = [
    "poll_interval",
    "traffic",
    "failure_samples",
    "inventory",
    "max_series",
    "rotation_overdue_ratio",
    "max_fetch_kib",
    "admin_cluster",
];
pub const MAX_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic {
    All,
    Failures,
    Off,
}

impl Traffic {
    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Failures => "failures",
            Self::Off => "off",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inventory {
    /// Inbound resources, and services of the proxy's own namespace.
    Local,
    Glob(String),
    Off,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub poll_interval: Millis,
    pub traffic: Traffic,
    pub failure_samples: bool,
    pub inventory: Inventory,
    pub max_series: usize,
    pub rotation_overdue_ratio: f64,
    pub max_fetch_kib: u64,
    pub admin_cluster: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            poll_interval: 5_000,
            traffic: Traffic::All,
            failure_samples: true,
            inventory: Inventory::Local,
            max_series: 500,
            rotation_overdue_ratio: 0.75,
            // Envoy fails a callout whose body passes about 32 MB.
            max_fetch_kib: 30 * 1024,
            admin_cluster: "prometheus_stats".to_owned(),
        }
    }
}

impl Settings {
    /// Reads a JSON object. What is wrong keeps its default, and is described in the list.
    pub fn read_leniently(bytes: &[u8]) -> (Self, Vec<String>) {
        if bytes.trim_ascii().is_empty() {
            return Default::default();
        }
        Self::read(bytes).unwrap_or_else(|why| {
            (Self::default(), vec![format!("the settings are not a JSON object: {why}")])
        })
    }

    fn read(mut bytes: &[u8]) -> json::Result<(Self, Vec<String>)> {
        let (mut settings, mut problems) = (Self::default(), Vec::new());
        let mut reader = Reader::new(&mut bytes);
        if reader.value()? != Token::Object {
            return Err("they do not start with a brace");
        }
        while let Some(key) = reader.next_key()?.map(str::to_owned) {
            let value = reader.value()?;
            if let Err(fix) = settings.set_token(&key, value) {
                problems.push(format!("{}: {fix}", key.escape_default()));
            }
            if matches!(value, Token::Object | Token::Array) {
                reader.skip_to_close()?;
            }
        }
        reader.end().map(|()| (settings, problems))
    }

    /// Sets one key. The error says what would have been right.
    pub fn set(&mut self, key: &str, value: &Value) -> Result<(), &'static str> {
        let token = value.as_str().map(Token::Text).or(value.as_f64().map(Token::Number));
        self.set_token(key, token.or(value.as_bool().map(Token::Flag)).unwrap_or(Token::Null))
    }

    fn set_token(&mut self, key: &str, value: Token<'_>) -> Result<(), &'static str> {
        let (text, number) = match value {
            // Flags arrive as text, numbers too.
            Token::Text(text) => (Some(text), number::parse(text.trim_ascii())),
            Token::Number(number) => (None, Some(number)),
            _ => (None, None),
        };
        let whole = |least: f64, most: f64| {
            number.filter(|n| n.fract() == 0.0 && (least..=most).contains(n)).map(|n| n as u32)
        };
        let name = text.filter(|t| (1..=256).contains(&t.len()) && !t.contains(char::is_control));
        match key {
            "poll_interval" => {
                self.poll_interval = text
                    .and_then(parse_duration)
                    .filter(|interval| (1_000..=300_000).contains(interval))
                    .ok_or("use a duration from 1s to 5m, with its unit, such as 5s")?;
            }
            "traffic" => {
                self.traffic = [Traffic::All, Traffic::Failures, Traffic::Off]
                    .into_iter()
                    .find(|mode| Some(mode.name()) == text)
                    .ok_or("use all, failures or off")?;
            }
            "failure_samples" => {
                self.failure_samples = match value {
                    Token::Text("on" | "true") | Token::Flag(true) => true,
                    Token::Text("off" | "false") | Token::Flag(false) => false,
                    _ => return Err("use on or off"),
                };
            }
            "inventory" => {
                self.inventory = match name.ok_or("use local, off, or a glob such as '*.shop.*'")? {
                    "local" => Inventory::Local,
                    "off" => Inventory::Off,
                    glob => Inventory::Glob(glob.to_owned()),
                };
            }
            "max_series" => {
                let cap = whole(1.0, 20_000.0).ok_or("use a whole number from 1 to 20000")?;
                self.max_series = cap as usize;
            }
            "rotation_overdue_ratio" => {
                self.rotation_overdue_ratio = number
                    .filter(|ratio| *ratio > 0.0 && *ratio <= 1.0)
                    .ok_or("use a number above 0 and at most 1, such as 0.75")?;
            }
            "max_fetch_kib" => {
                let kib = whole(64.0, 30_720.0).ok_or("use a whole number from 64 to 30720")?;
                self.max_fetch_kib = kib.into();
            }
            "admin_cluster" => {
                self.admin_cluster =
                    name.ok_or("use the name of the cluster that leads to admin")?.to_owned();
            }
            _ => return Err("this release has no such setting"),
        }
        Ok(())
    }

    pub fn to_json(&self) -> Value {
        json!({
            "admin_cluster": self.admin_cluster,
            "failure_samples": if self.failure_samples { "on" } else { "off" },
            "inventory": match &self.inventory {
                Inventory::Local => "local",
                Inventory::Glob(glob) => glob,
                Inventory::Off => "off",
            },
            "max_fetch_kib": self.max_fetch_kib,
            "max_series": self.max_series,
            "poll_interval": match self.poll_interval % 1_000 {
                0 => format!("{}s", self.poll_interval / 1_000),
                _ => format!("{}ms", self.poll_interval),
            },
            "rotation_overdue_ratio": self.rotation_overdue_ratio,
            "traffic": self.traffic.name(),
        })
    }
}
