//! Plays without a screen, and prints a log.

use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use hecs_gas::log::Record;
use hecs_gas::{InputState, Time};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use serde::Serialize;

use super::Result;
use super::fight::Remark;
use super::session::Session;
use super::view::{Display, Status};

/// The size of what `--frame` prints.
const FRAME: Rect = Rect::new(0, 0, 96, 29);

pub fn play(session: &mut Session) -> Result<()> {
    if let Some(seconds) = session.options.frame {
        return print_frame(session, Time::from_secs(seconds));
    }
    let mut log = Log {
        out: BufWriter::new(io::stdout().lock()),
        is_json: session.options.json,
    };
    if let Some(seed) = session.seed.filter(|_| !log.is_json) {
        writeln!(log.out, "{}, seed {seed}", session.fight.stage.name)?;
    }
    let mut next_step = Instant::now();
    loop {
        for news in session.fight.news() {
            if log.is_json || news.remark.is_none() {
                log.record(&news.record)?;
            }
            news.remark
                .iter()
                .try_for_each(|remark| log.remark(news.event.time, remark))?;
        }
        session.reload_if_edited();
        let combat = &session.fight.sim.combat;
        session
            .remarks
            .drain(..)
            .try_for_each(|remark| log.remark(combat.now(), &remark))?;
        if session.is_over() {
            break;
        }
        if session.options.watch.is_some() {
            log.out.flush()?;
            next_step += Duration::from_secs_f64(combat.step_length().as_secs());
            std::thread::sleep(next_step.saturating_duration_since(Instant::now()));
        }
        session.step(InputState::default())?;
    }
    log.record(&session.result())?;
    Ok(log.out.flush()?)
}

struct Log<W> {
    out: W,
    is_json: bool,
}

impl<W: Write> Log<W> {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        match self.is_json {
            true => self.json(record),
            false if record.is_noteworthy() => writeln!(self.out, "{record}"),
            false => Ok(()),
        }
    }

    fn remark(&mut self, time: Time, remark: &Remark) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            t: f64,
            event: &'a str,
            #[serde(flatten)]
            fields: &'a serde_json::Value,
        }
        match self.is_json {
            true => self.json(&Line {
                t: time.as_secs(),
                event: remark.event,
                fields: &remark.fields,
            }),
            false => writeln!(self.out, "{:7.3}  {}", time.as_secs(), remark.sentence),
        }
    }

    fn json(&mut self, line: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, line)?;
        writeln!(self.out)
    }
}

fn print_frame(session: &mut Session, time: Time) -> Result<()> {
    let mut display = Display::new(session.fight.stage);
    while session.fight.sim.combat.now() < time && !session.is_over() {
        session.step(InputState::default())?;
        for news in session.fight.news() {
            display.note(&session.fight, &news);
        }
    }
    let mut buffer = Buffer::empty(FRAME);
    display.draw(
        &mut buffer,
        &session.fight,
        &Status {
            is_over: session.is_over(),
            ..Status::default()
        },
    );
    let mut out = io::stdout().lock();
    for row in buffer.content.chunks(FRAME.width.into()) {
        writeln!(
            out,
            "{}",
            row.iter()
                .map(|cell| cell.symbol())
                .collect::<String>()
                .trim_end()
        )?;
    }
    Ok(())
}
