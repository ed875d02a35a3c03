//! Says which part of a record was mispredicted, in the words of the manual.

/// `path` is the fields that enclose the first byte that differed, outermost first. `None` where
/// the record's own name says all that a game could use.
pub(super) fn in_words(path: &[&str]) -> Option<&'static str> {
    // A walk, a flight and a zone's state all lie inside an object's `kind`.
    let path = path.strip_prefix(&["kind"]).unwrap_or(path);
    Some(match *path.first()? {
        "life" => "whether it is alive",
        "team" | "own_team" | "keeps_team" => "its team",
        "level" => "its level",
        "loose_tags" | "extra_tags" => "its tags",
        "cooldowns" => "a cooldown",
        "controls" => "its input",
        "modifiers" => "a modifier",
        "clocks" => "a time scale",
        "owner" | "credit" | "source" => "whose it is",
        "spawned" | "started" | "last_started" => "when it began",
        "ends" | "duration" => "when it ends",
        "period" | "next_period" => "its next period",
        "home" | "pose" | "position" => "where it is",
        "variables" | "memory" => "a variable",
        "cues" => "a cue",

        "walk" | "path" | "link" | "moved_until" | "velocity" => "how it is moving",
        "dash" => "its dash",
        "turn" => "its turn",
        "leap" => "its leap",
        "root_moved" => "its root motion",
        "impact" | "already_hit" | "bounces" | "met_zone" | "is_at_zone" => "what it hits",
        "inside" | "effects" | "owed" => "who is inside",

        "status" => "whether it is active",
        "stacks" => "its stacks",
        "open_steps" | "tokens" | "wakes" | "activation" => "how far it has got",
        "held" => "what it holds",
        "montage" => "its montage",
        "targets" => "its targets",
        "event" => "the event that it answers",
        "result" => "the result of its hit",
        "max" => "its maximum",
        _ => return None,
    })
}
