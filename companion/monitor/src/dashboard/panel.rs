//! Grafana's panel JSON, laid out left to right.

use serde_json::{Value, json};

const GRID_WIDTH: u32 = 24;

pub fn datasource() -> Value {
    json!({"type": "prometheus", "uid": "${datasource}"})
}

#[derive(Default)]
pub struct Grid {
    panels: Vec<Value>,
    x: u32,
    y: u32,
    line_height: u32,
}

impl Grid {
    pub fn into_panels(self) -> Vec<Value> {
        self.panels
    }

    pub fn row(&mut self, title: &str) {
        self.place(GRID_WIDTH, 1, json!({"type": "row", "title": title, "collapsed": false}));
    }

    /// One number, red from `red_from` up.
    pub fn stat(&mut self, title: &str, unit: &str, red_from: Option<u64>, query: &str) {
        // The base colour is also that of "unknown", so it must not be green.
        let mut steps = vec![json!({"color": "text", "value": null})];
        steps.extend(red_from.map(|value| json!({"color": "red", "value": value})));
        let panel = json!({
            "type": "stat",
            "title": title,
            "targets": [{"refId": "A", "expr": query, "instant": true}],
            "fieldConfig": {"defaults": {"unit": unit, "noValue": "unknown", "thresholds": {"mode": "absolute", "steps": steps}}},
        });
        self.place(4, 4, panel);
    }

    /// A line for each value of `labels`.
    pub fn graph(&mut self, title: &str, unit: &str, labels: &[&str], query: &str) {
        let legend: Vec<String> = labels.iter().map(|label| format!("{{{{{label}}}}}")).collect();
        let legend = if labels.is_empty() { title.to_owned() } else { legend.join(" ") };
        let panel = json!({
            "type": "timeseries",
            "title": title,
            "targets": [{"refId": "A", "expr": query, "legendFormat": legend}],
            "fieldConfig": {"defaults": {"unit": unit, "min": 0}},
        });
        self.place(8, 8, panel);
    }

    /// A line for each series. `value` is the heading and unit of the last column, if it is shown.
    pub fn table(&mut self, title: &str, value: Option<(&str, &str)>, query: &str) {
        let (heading, unit) = value.unwrap_or(("Value", "none"));
        let columns = json!({"excludeByName": {"Time": true, "Value": value.is_none()}, "renameByName": {"Value": heading}});
        let panel = json!({
            "type": "table",
            "title": title,
            "targets": [{"refId": "A", "expr": query, "instant": true, "format": "table"}],
            "fieldConfig": {"defaults": {"unit": unit}},
            "transformations": [{"id": "organize", "options": columns}],
        });
        self.place(12, 8, panel);
    }

    /// Sorts the table that was added last by one of its columns.
    pub fn sort_by(&mut self, column: &str, descending: bool) {
        if let Some(table) = self.panels.last_mut() {
            table["options"] = json!({"sortBy": [{"displayName": column, "desc": descending}]});
        }
    }

    fn place(&mut self, width: u32, height: u32, mut panel: Value) {
        if self.x + width > GRID_WIDTH {
            (self.x, self.y) = (0, self.y + std::mem::take(&mut self.line_height));
        }
        panel["id"] = (self.panels.len() + 1).into();
        panel["gridPos"] = json!({"x": self.x, "y": self.y, "w": width, "h": height});
        if panel.get("targets").is_some() {
            panel["datasource"] = datasource();
        }
        self.panels.push(panel);
        self.x += width;
        self.line_height = self.line_height.max(height);
    }
}
