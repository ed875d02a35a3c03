//! The line of keys, and what is laid over the map: help, the result and errors.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph, Widget, Wrap};

use super::journal::Tally;
use super::{Status, palette};
use crate::common::controls::BUTTONS;
use crate::common::{Fight, Seen};

const HELP: [(&str, &str); 12] = [
    ("w a s d, arrows", "walk; two together go diagonally"),
    ("j, left click", "attack the nearest foe; again to combo"),
    ("k, space", "dodge the way you are walking"),
    ("l, right click", "aim the spell; again to cast it"),
    ("arrows, mouse", "move the reticle; x or Esc cancels"),
    ("g, Tab", "debug shapes and running trees"),
    ("F5 or 5, F9 or 9", "save, load"),
    ("p, r, q", "go on, restart, quit"),
    ("", ""),
    ("red ground", "is about to be hit: leave it"),
    ("bright red", "dodge through it for 3 s of focus"),
    ("a hit of 20", "breaks the boss's attack, every 7 s"),
];

pub fn keys(fight: &Fight<dyn Seen>, status: &Status) -> Line<'static> {
    let view = fight.sim.view();
    let content = fight.sim.content();
    let mut keys = vec![("wasd".to_owned(), "move")];
    if view.reticle(fight.player).is_some() {
        keys.extend(
            [("arrows or mouse", "aim"), ("l", "cast"), ("x", "cancel")]
                .map(|(key, does)| (key.into(), does)),
        );
    } else {
        let is_bound = |input| {
            view.grants(fight.player)
                .any(|it| it.input.is_some_and(|it| content.name(it) == input))
        };
        keys.extend(
            BUTTONS
                .iter()
                .filter(|it| is_bound(it.0))
                .map(|&(input, key)| (key.into(), input)),
        );
        keys.extend(
            [
                ("g", "debug"),
                ("p", "pause"),
                ("r", "restart"),
                ("q", "quit"),
            ]
            .map(|(key, does)| (key.into(), does)),
        );
    }
    keys.into_iter()
        .filter(|key| !(status.is_networked && matches!(key.1, "pause" | "restart")))
        .flat_map(|(key, does)| {
            [
                key.fg(palette::GOLD).bold(),
                format!(" {does}  ").fg(palette::DIM),
            ]
        })
        .collect()
}

pub fn help(over: Rect, buffer: &mut Buffer) {
    let lines = HELP
        .map(|(keys, does)| Line::from(vec![format!("{keys:<18}").fg(palette::GOLD), does.into()]));
    card(
        "PAUSED",
        palette::TEXT,
        Text::from_iter(lines),
        over,
        buffer,
    );
}

pub fn result(
    fight: &Fight<dyn Seen>,
    status: &Status,
    tally: &Tally,
    over: Rect,
    buffer: &mut Buffer,
) {
    let (title, color) = match (fight.stage.winner)(fight) {
        None => ("THE END", palette::TEXT),
        Some(_) if fight.sim.view().is_alive(fight.player) => ("VICTORY", palette::GOOD),
        Some(_) => ("DEFEAT", palette::DANGER),
    };
    let rows = [
        ("seconds", fight.sim.view().now().as_secs().floor()),
        ("damage dealt", tally.dealt),
        ("damage taken", tally.taken),
        ("blows dodged", tally.dodged.into()),
    ];
    let mut text: Text = rows
        .iter()
        .map(|(what, count)| format!("{what:<16}{count:>6.0}"))
        .collect();
    let choices = if status.is_networked {
        "q quit"
    } else {
        "r fight again   q quit"
    };
    text.extend([Line::default(), choices.fg(palette::GOLD).into()]);
    card(title, color, text, over, buffer);
}

pub fn errors(errors: &str, screen: Rect, buffer: &mut Buffer) {
    // Along the bottom, since the fight goes on.
    let rows: usize = errors
        .lines()
        .map(|line| line.chars().count() / usize::from(screen.width - 12) + 1)
        .sum();
    let height = rows.min(6) as u16 + 2;
    let area = Rect {
        y: screen.bottom() - height,
        height,
        ..screen
    };
    Clear.render(area, buffer);
    let frame = frame(
        "The edit has mistakes, so the old content plays on",
        palette::DANGER,
    );
    Paragraph::new(errors)
        .wrap(Wrap { trim: false })
        .block(frame)
        .render(area, buffer);
}

fn card(title: &str, color: Color, text: Text, over: Rect, buffer: &mut Buffer) {
    let area = over.centered(
        Constraint::Length(text.width() as u16 + 4),
        Constraint::Length(text.height() as u16 + 2),
    );
    Clear.render(area, buffer);
    Paragraph::new(text)
        .block(frame(title, color))
        .render(area, buffer);
}

fn frame(title: &str, color: Color) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Double)
        .border_style(color)
        .padding(Padding::horizontal(1))
        .style(Style::new().fg(palette::TEXT).bg(palette::BACKGROUND))
        .title(Line::from(format!(" {title} ")).bold().centered())
}
