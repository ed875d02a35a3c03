//! A turn-based card duel, with no space and no frames. The scene is `()`, a card is an ability,
//! and a turn is one `step_by`. The rules are in `cards.ron`; this file deals cards and prints.
//!
//! `cargo run --example cards` plays you against the computer. With `-- --auto`, or with no
//! terminal, the computer takes both sides. With `-- --play`, moves are read even from a pipe.

use std::error::Error;
use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;

use hecs_gas::hecs::Entity;
use hecs_gas::{AbilityId, Content, EventKind, HitKind, Pose, Simulation, Time};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TURN: Time = Time::from_millis(1000);
const HAND: usize = 4;
const DECKS: [(&str, &str); 2] = [
    ("Red", "rage flurry strike guard bomb strike mend flurry"),
    ("Blue", "venom guard strike venom bomb mend strike guard"),
];

const CARDS: &str = "\
Card    Energy
strike  1       Deal 5.
flurry  2       Deal 3, three times.
guard   1       Block 6 until your next turn.
venom   1       Deal 1 a turn for four turns. It stacks three times, and cannot be blocked.
rage    1       Strikes and flurries deal 2 more, this turn and your next.
mend    2       Cure venom, and heal 4.
bomb    2       Deal 14 after three turns.";

struct Player {
    name: &'static str,
    entity: Entity,
    /// The first few are the hand. A card that is played goes to the back.
    deck: Vec<AbilityId>,
}

struct Duel<W> {
    sim: Simulation,
    players: Vec<Player>,
    out: W,
}

impl<W: Write> Duel<W> {
    fn new(out: W) -> Result<Self> {
        let content = Content::from_ron(include_str!("cards.ron"))?;
        let mut sim = Simulation::new(content.clone(), ());
        let mut players = Vec::new();
        for (name, cards) in DECKS {
            let deck = cards.split(' ').map(|card| Ok(content.ability(card)?));
            players.push(Player {
                name,
                entity: sim.spawn("duelist", Pose::default())?,
                deck: deck.collect::<Result<_>>()?,
            });
        }
        Ok(Self { sim, players, out })
    }

    /// Plays to the end. Red's moves come from `input`; once that runs out, the computer takes over.
    fn run(&mut self, mut input: Option<impl BufRead>) -> Result<()> {
        let turn_started = self.sim.content().tag("Turn.Started")?;
        writeln!(self.out, "{CARDS}")?;
        for (turn, side) in (1..).zip([0, 1].into_iter().cycle()) {
            let Player { name, entity, .. } = self.players[side];
            self.sim.edit().send(entity, turn_started)?;
            writeln!(self.out, "\nTurn {turn}, {name}")?;
            self.show_players()?;
            if let (0, Some(moves)) = (side, &mut input)
                && !self.human_turn(moves)?
            {
                input = None;
            }
            if side == 1 || input.is_none() {
                self.computer_turn(side)?;
            }
            if !self.is_over() {
                // Poison ticks, fuses burn down, and effects and cooldowns run out.
                self.sim.step_by(TURN);
                self.show_events()?;
            }
            if self.is_over() {
                break;
            }
        }
        let view = self.sim.view();
        match self.players.iter().find(|it| view.is_alive(it.entity)) {
            Some(winner) => writeln!(self.out, "\n{} wins.", winner.name)?,
            None => writeln!(self.out, "\nA draw.")?,
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        let view = self.sim.view();
        self.players.iter().any(|it| !view.is_alive(it.entity))
    }

    /// Returns false when there is no more input.
    fn human_turn(&mut self, input: &mut impl BufRead) -> Result<bool> {
        while !self.is_over() {
            self.show_hand()?;
            let mut line = Vec::new();
            if input.read_until(b'\n', &mut line)? == 0 {
                return Ok(false);
            }
            match String::from_utf8_lossy(&line).trim() {
                "" => break,
                text => match text.parse() {
                    Ok(slot @ 1..=HAND) => self.play(0, slot - 1)?,
                    _ => writeln!(self.out, "  Give a number from 1 to {HAND}.")?,
                },
            }
        }
        Ok(true)
    }

    fn computer_turn(&mut self, side: usize) -> Result<()> {
        while !self.is_over()
            && let Some(slot) = (0..HAND).find(|&slot| self.why_not(side, slot).is_none())
        {
            self.play(side, slot)?;
        }
        Ok(())
    }

    /// Asks the gate, which changes nothing.
    fn why_not(&self, side: usize, slot: usize) -> Option<String> {
        let player = &self.players[side];
        let verdict = (self.sim.view()).can_activate(player.entity, player.deck[slot]);
        verdict.err().map(|why| self.sim.content().explain(why))
    }

    fn play(&mut self, side: usize, slot: usize) -> Result<()> {
        let foe = self.players[1 - side].entity;
        let Player { entity, deck, .. } = &mut self.players[side];
        let played = self.sim.edit().activate_on(*entity, deck[slot], foe);
        if played.is_ok() {
            deck[slot..].rotate_left(1);
        }
        self.show_events()
    }

    fn show_players(&mut self) -> Result<()> {
        let content = self.sim.content();
        let view = self.sim.view();
        for &Player { name, entity, .. } in &self.players {
            let health = view.attribute(entity, content.attribute("health")?);
            write!(self.out, "  {name:4} {:2} health", health.unwrap_or(0.0))?;
            for effect in view.effects(entity) {
                let name = content.name(effect.effect);
                let stacks = effect.stacks;
                let turns = effect.left.unwrap_or_default().as_secs();
                write!(self.out, ", {name} x{stacks} ({turns} left)")?;
            }
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn show_hand(&mut self) -> Result<()> {
        let content = self.sim.content();
        let red = &self.players[0];
        for slot in 0..HAND {
            let why_not = self.why_not(0, slot).map(|why| format!(" ({why})"));
            let card = content.name(red.deck[slot]);
            let why_not = why_not.unwrap_or_default();
            writeln!(self.out, "    {}. {card}{why_not}", slot + 1)?;
        }
        let energy = (self.sim.view()).attribute(red.entity, content.attribute("energy")?);
        let energy = energy.unwrap_or(0.0);
        write!(
            self.out,
            "  {energy} energy. A card's number, or Enter to end the turn: "
        )?;
        Ok(self.out.flush()?)
    }

    fn show_events(&mut self) -> Result<()> {
        let content = self.sim.content().clone();
        for event in self.sim.combat.drain_events() {
            let news = match event.kind {
                EventKind::AbilityActivated { ability, .. } => {
                    format!("plays {}", content.name(ability))
                }
                EventKind::AbilityRefused { reason, .. } => {
                    format!("cannot play that: {}", content.explain(reason))
                }
                EventKind::Hit(hit) if hit.kind == HitKind::Heal => format!("heals {}", hit.dealt),
                EventKind::Hit(hit) => {
                    let effect = hit.effect.map(|effect| content.name(effect));
                    let cause = effect.or(hit.ability.map(|card| content.name(card)));
                    let loss = format!("loses {} to {}", hit.dealt, cause.unwrap_or("nothing"));
                    match hit.absorbed() {
                        0.0 => loss,
                        blocked => format!("{loss}, and blocks {blocked}"),
                    }
                }
                EventKind::Died { .. } => "falls".into(),
                _ => continue,
            };
            if let Some(player) = (self.players.iter()).find(|it| Some(it.entity) == event.actor) {
                writeln!(self.out, "  {} {news}", player.name)?;
            }
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let has_human = match &arguments[..] {
        [] => io::stdin().is_terminal(),
        [flag] if flag == "--auto" => false,
        [flag] if flag == "--play" => true,
        _ => {
            eprintln!("usage: cards [--auto | --play]");
            return ExitCode::from(2);
        }
    };
    let moves = has_human.then(|| io::stdin().lock());
    match Duel::new(io::stdout()).and_then(|mut duel| duel.run(moves)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cards: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transcript(moves: Option<&str>) -> String {
        let mut duel = Duel::new(Vec::new()).unwrap();
        assert!(duel.sim.content().warnings().is_empty());
        duel.run(moves.map(str::as_bytes)).unwrap();
        String::from_utf8(duel.out).unwrap()
    }

    #[test]
    fn left_alone_it_plays_itself_to_a_winner() {
        let text = transcript(None);
        // Rage and three blows of 3 + 2, then one tick of venom and a strike.
        let third_turn = "Turn 3, Red\n  Red  34 health, rage x1 (1 left), venom x1 (3 left)\n  \
                          Blue 25 health, guard x1 (1 left)\n";
        assert!(text.contains(third_turn), "{text}");
        assert!(text.ends_with("Blue falls\n\nRed wins.\n"), "{text}");
    }

    #[test]
    fn a_move_that_cannot_be_made_is_explained_and_costs_nothing() {
        // A flurry leaves 1 energy, which is too little for the bomb that is drawn.
        let text = transcript(Some("9\nwhat\n2\n4\n2\n\n"));
        assert_eq!(text.matches("Give a number from 1 to 4.").count(), 2);
        assert_eq!(text.matches("Red cannot play that").count(), 1, "{text}");
        assert!(text.contains("Turn 2, Blue\n  Red  40 health\n  Blue 26 health\n"));
    }

    #[test]
    fn a_player_who_only_passes_loses() {
        assert!(transcript(Some(&"\n".repeat(50))).ends_with("Blue wins.\n"));
    }
}
