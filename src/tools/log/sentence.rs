//! A record as a line for people.

use std::fmt::{self, Write};

use super::{Field, Record};

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            write!(f, "{:7.3}  ", self.time.as_secs())?;
        }
        match self.event {
            "hit" => self.write_hit(f),
            _ => self.fill(f, self.wording()),
        }
    }
}

impl Record {
    /// `{field}` stands for its value. A part in `[..]` is left out when a field in it is empty.
    fn wording(&self) -> &'static str {
        let is = |name, flag| self.get(name) == Some(&Field::Bool(flag));
        match self.event {
            "spawned" => "{actor} appears at {position}[, made by {owner}]",
            "despawned" => "{actor} is gone ({reason})",
            "ability_granted" => "{actor} learns {ability}",
            "ability_revoked" => "{actor} no longer has {ability}",
            "ability_activated" => "{actor} uses {ability}",
            "ability_committed" => "{actor} commits to {ability}",
            "ability_refused" => "{actor} cannot use {ability}: {message}",
            "ability_ended" if self.has("by_effect") => {
                "{actor} ends {ability} ({reason} by {by_effect}[ from {by}])"
            }
            "ability_ended" => "{actor} ends {ability} ({reason}[ by {by}][ with {by_ability}])",
            "cast_intercepted" if self.has("taker") => {
                "{taker} takes over {actor}'s {ability} with {effect}[, at {targets}]"
            }
            "cast_intercepted" if self.has("targets") || self.has("points") => {
                "{on}'s {effect} sends {actor}'s {ability} at [{targets}][{points}]"
            }
            "cast_intercepted" => "{on}'s {effect} stops {actor}'s {ability}",
            "ability_copied" => "{actor} copies {ability}",
            "level_changed" => "{actor} goes from level {from} to {to}[ in {ability}]",
            "cooldown_ready" => "{actor} has {cooldown} ready",
            "targeted" if self.has("targets") => "{actor} targets {targets}[ with {ability}]",
            "targeted" if self.has("points") => "{actor} targets {points}[ with {ability}]",
            "targeted" => "{actor} finds no target[ for {ability}]",
            "effect_applied" if self.number("stacks") > Some(1.0) => {
                "{actor} gains {effect} x{stacks}[ from {source}]"
            }
            "effect_applied" if self.text("source") == self.actor() => "{actor} gains {effect}",
            "effect_applied" => "{actor} gains {effect}[ from {source}]",
            "effect_refused" => "{actor} resists {effect}: {message}",
            "effect_stacked" => "{actor} has {effect} x{stacks}",
            "effect_overflowed" => "{actor}'s {effect} overflows by {excess}",
            "effect_inhibited" => "{actor}'s {effect} is suspended",
            "effect_resumed" => "{actor}'s {effect} resumes",
            "effect_removed" => "{actor} loses {effect} ({reason})",
            "tag_added" => "{actor} gains the tag {tag}",
            "tag_removed" => "{actor} loses the tag {tag}",
            "attribute_changed" => "{actor}'s {attribute} goes from {from} to {to}",
            "depleted" => "{actor} is depleted[ by {instigator}]",
            "died" => "{actor} dies[, killed by {killer}]",
            "revived" => "{actor} revives",
            "left_ground" => "{actor} leaves the ground",
            "landed" => "{actor} lands at a speed of {speed}",
            "attached" => "{actor} is attached to {carrier}",
            "detached" => "{actor} comes off {carrier}",
            "lifetime_changed" => "{actor} has {seconds} seconds left",
            "tally_changed" => "{actor}'s {name} about {about} goes from {from} to {to}",
            "gameplay_event" => "{actor} is sent {tag}[ by {instigator}][ about {target}]",
            "cue" => "cue {tag} is {phase}[ on {actor}][ at {position}]",
            "montage_played" => "{actor} plays {montage}[, section {section}]",
            "montage_ended" if is("interrupted", true) => "{actor}'s {montage} is interrupted",
            "montage_ended" => "{actor} finishes {montage}",
            "notify" => "{actor}'s {montage} reaches {name}",
            "window_opened" => "{actor}'s {montage} opens {name}",
            "window_closed" => "{actor}'s {montage} closes {name}",
            "impact" if self.has("other") => "{actor} strikes {other} at {point}",
            "impact" => "{actor} strikes a wall at {point}",
            "move_ended" if is("arrived", true) => "{actor} arrives",
            "move_ended" => "{actor} stops short of its goal ({reason})",
            "node_entered" => "{actor} enters {node} (node {index} of {tree})",
            "node_exited" if is("succeeded", true) => {
                "{actor} succeeds at {node} (node {index} of {tree})"
            }
            "node_exited" if is("succeeded", false) => {
                "{actor} fails at {node} (node {index} of {tree})"
            }
            "node_exited" => "{actor} aborts {node} (node {index} of {tree})",
            "time_scaled" if self.has_one_time_scale() => "{actor}'s time runs at {montages}",
            "time_scaled" => {
                "{actor}'s time runs at {montages} for montages, {waits} for waits, {moves} for moves, \
                 {periods} for periods, {durations} for durations and {cooldowns} for cooldowns"
            }
            "fault" => "fault[ on {actor}]: {message}",
            "result" if self.has("winner") => "the winner is {winner} (state {hash})",
            "result" => "nobody wins (state {hash})",
            other => other,
        }
    }

    fn has_one_time_scale(&self) -> bool {
        let others = ["waits", "moves", "periods", "durations", "cooldowns"];
        others
            .iter()
            .all(|name| self.number(name) == self.number("montages"))
    }

    fn write_hit(&self, f: &mut impl Write) -> fmt::Result {
        let is_heal = self.text("kind") == Some("heal");
        let is_cancelled = self.get("cancelled") == Some(&Field::Bool(true));
        let wording = match (is_cancelled, is_heal, self.has("attacker")) {
            (true, false, _) => "{actor} avoids {raw} damage[ from {attacker}]",
            (true, true, _) => "{actor} is denied {raw} healing[ from {attacker}]",
            (false, false, true) => "{attacker} hits {actor} for {dealt}",
            (false, false, false) => "{actor} is hit for {dealt}",
            (false, true, true) => "{attacker} heals {actor} for {dealt}",
            (false, true, false) => "{actor} is healed for {dealt}",
        };
        self.fill(f, wording)?;
        if self.names_attribute {
            self.fill(
                f,
                if is_cancelled {
                    " to {attribute}"
                } else {
                    " {attribute}"
                },
            )?;
        }
        let means = if self.has("effect") {
            " with {effect}"
        } else {
            "[ with {ability}]"
        };
        self.fill(f, means)?;

        let mut account = Vec::new();
        for change in self.get("adjustments").map_or(&[][..], Field::items) {
            if let Field::Group(fields) = change
                && let [_, (_, effect), _, (_, after)] = &fields[..]
            {
                account.push(format!("{after} after {effect}"));
            }
        }
        if let Some(overkill) = self.number("overkill").filter(|&amount| amount > 0.0) {
            let word = if is_heal { "wasted" } else { "overkill" };
            account.push(format!("{} {word}", Field::Number(overkill)));
        }
        if !account.is_empty() {
            self.fill(f, " ({raw} raw, ")?;
            write!(f, "{})", account.join(", "))?;
        }
        self.write_parts(f)
    }

    /// Each part's amount, with the tags that tell it from the others.
    fn write_parts(&self, f: &mut impl Write) -> fmt::Result {
        let parts = self.get("parts").map_or(&[][..], Field::items);
        let parts = Vec::from_iter(parts.iter().filter_map(|part| match part {
            Field::Group(fields) => match &fields[..] {
                [(_, tags), _, (_, amount), _] => Some((tags.items(), amount)),
                _ => None,
            },
            _ => None,
        }));
        let is_shared = |tag: &Field| parts.iter().all(|(tags, _)| tags.contains(tag));
        for (index, (tags, amount)) in parts.iter().enumerate() {
            write!(f, "{} {amount}", if index == 0 { ":" } else { " and" })?;
            for tag in tags.iter().filter(|tag| !is_shared(tag)) {
                write!(f, " {tag}")?;
            }
        }
        Ok(())
    }

    fn has(&self, name: &str) -> bool {
        match self.get(name) {
            None | Some(Field::None) => false,
            Some(Field::List(items)) => !items.is_empty(),
            Some(Field::Text(text)) => !text.is_empty(),
            Some(_) => true,
        }
    }

    fn fill(&self, f: &mut impl Write, wording: &str) -> fmt::Result {
        // Splitting at both brackets of a pair leaves what they hold at the odd places.
        for (place, part) in wording.split(['[', ']']).enumerate() {
            let pieces = || part.split(['{', '}']);
            if place % 2 == 1 && !pieces().skip(1).step_by(2).all(|name| self.has(name)) {
                continue;
            }
            for (place, piece) in pieces().enumerate() {
                match self.get(piece).filter(|_| place % 2 == 1) {
                    Some(value) => write!(f, "{value}")?,
                    None => f.write_str(piece)?,
                }
            }
        }
        Ok(())
    }
}
