//! Puts a page together.

use serde_json::Value;

/// The markup, styles and scripts of one kind of report.
pub struct Page {
    body: &'static str,
    style: &'static str,
    /// They share one scope, and run in this order.
    scripts: &'static [&'static str],
}

impl Page {
    pub const REPLAY: Self = Self {
        body: include_str!("web/replay.html"),
        style: include_str!("web/replay.css"),
        scripts: &[
            include_str!("web/fight.js"),
            include_str!("web/state.js"),
            include_str!("web/floors.js"),
            include_str!("web/stage.js"),
            include_str!("web/labels.js"),
            include_str!("web/marks.js"),
            include_str!("web/lanes.js"),
            include_str!("web/actor.js"),
            include_str!("web/explain.js"),
            include_str!("web/online.js"),
            include_str!("web/replay.js"),
        ],
    };

    pub const BALANCE: Self = Self {
        body: include_str!("web/balance.html"),
        style: include_str!("web/balance.css"),
        scripts: &[
            include_str!("web/plots.js"),
            include_str!("web/abilities.js"),
            include_str!("web/balance.js"),
        ],
    };

    /// Everything that came from content is in `data`, which the scripts show as text.
    pub fn render(&self, data: &Value) -> String {
        // With no `<` in it, nothing in the data can end its element or open a comment.
        let data = data
            .to_string()
            .replace('<', "\\u003c")
            .replace('\u{2028}', "\\u2028")
            .replace('\u{2029}', "\\u2029");
        format!(
            include_str!("web/page.html"),
            shared_style = include_str!("web/page.css"),
            style = self.style,
            body = self.body,
            data = data,
            shared_script = include_str!("web/dom.js"),
            cases_script = include_str!("web/cases.js"),
            scripts = self.scripts.join("\n"),
        )
    }
}
