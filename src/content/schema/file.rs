//! A file's top level, and the small definitions: tags, teams, attributes and montages.

use super::Kind::*;
use super::macros::{choices, family, records};
use super::*;
use crate::content::defs::{MaxChange, SeenBy};
use crate::content::expr::Type;

records! {
    /// One file. Its lists and maps add to those of the other files of a load.
    CONTENT_FILE = "a content file" {
        /// The format's version. A newer file is refused.
        version: VERSION => 1,
        /// Files and folders to load too, relative to this file.
        include: List(&Name(Names::Path)),
        /// Tags. Declaring `A.B` declares `A`.
        tags: List(&TEXT),
        /// Named buttons.
        inputs: List(&TEXT),
        /// Numbers that an actor keeps about each other actor, such as threat.
        tallies: List(&TEXT),
        /// Tags that the game sends or grants, so that waiting for one is no warning.
        from_game: TAGS,
        /// The signatures of the game's own steps, functions and other extensions.
        extensions: List(&OneOf(&DECLARATION)),
        /// Curves that hold each value until the next key.
        stepped_curves: List(&Name(Names::Curve)),
        /// The attribute that hits go to, and whose running out is death.
        vital: Name(Names::Attribute),
        /// Numbers that every actor has. A number alone is the attribute's `default`.
        attributes: Map(&TEXT, &Either(&[PLAIN_NUMBER, Fields(&ATTRIBUTE)])),
        /// Values by level, each as `{level: value, ..}`.
        curves: Map(&TEXT, &Map(&PLAIN_NUMBER, &PLAIN_NUMBER)),
        /// Numbers by name, for any expression or plain number.
        constants: Map(&TEXT, &PLAIN_NUMBER),
        /// Expressions by name. An expression alone is a formula with no parameters.
        formulas: Map(&TEXT, &Either(&[AnyExpression, Fields(&FORMULA)])),
        /// Spreadsheets that `cell` and `own_cell` read, each with its path relative to this file.
        tables: Map(&TEXT, &Name(Names::Path)),
        /// The sides, and how they regard one another.
        teams: Map(&TEXT, &Fields(&TEAM)),
        /// The blackboard's keys, each with its type.
        keys: Map(&TEXT, &OneOf(&VALUE_TYPE.family)),
        /// What owning a tag does to an actor.
        tag_rules: Map(&TAG, &Fields(&TAG_RULE)),
        /// Old names of tags, each with its new one.
        redirects: Map(&TEXT, &TAG),
        /// The old names of inputs, keys, trees, curves and cooldown groups.
        renamed_from: Fields(&FILE_RENAMES),
        /// The game's own data about tags, attributes, inputs, keys, curves and trees.
        meta: Fields(&FILE_META),
        /// What can be applied to an actor.
        effects: Map(&TEXT, &Fields(&EFFECT)),
        /// What an actor can be granted, and then activate.
        abilities: Map(&TEXT, &Fields(&ABILITY)),
        /// Timelines that steps play.
        montages: Map(&TEXT, &Fields(&MONTAGE)),
        /// Lists of steps that `Use` writes out.
        fragments: Map(&TEXT, &Fields(&FRAGMENT)),
        /// Triggers, interceptors and modifiers that `uses` writes out.
        templates: Map(&TEXT, &Fields(&TEMPLATE)),
        /// Characters and other bodies that can be spawned.
        actors: Map(&TEXT, &Fields(&ACTOR)),
        /// Spawns that fly and strike.
        projectiles: Map(&TEXT, &Fields(&PROJECTILE)),
        /// Spawns that act on whoever is in an area.
        zones: Map(&TEXT, &Fields(&ZONE)),
        /// Behavior trees.
        trees: Map(&TEXT, &Branch),
        /// Environment queries.
        queries: Map(&TEXT, &Fields(&QUERY)),
    },

    /// What owning a tag does to an actor.
    TAG_RULE = "a tag's rule" + WITH_META {
        /// Its abilities with these tags cannot start.
        blocks: TAGS,
        /// Its abilities with these tags end, as the tag is gained.
        cancels: TAGS,
        /// It does not walk or turn. A `Dash` still moves it.
        immobile: FLAG => false,
        /// Only steps move it, as in a fear or a taunt.
        uncontrolled: FLAG => false,
        /// No target actor, blast, projectile or zone finds it, but for its own.
        untargetable: FLAG => false,
        /// Those who regard it so still find it, though it is `untargetable`.
        targetable_by: List(&OneOf(&ATTITUDE.family)),
        /// Only its friends see it, or can single it out. Areas and projectiles still find it.
        unseen: FLAG => false,
        /// It is seen, even if another tag makes it `unseen`.
        revealed: FLAG => false,
        /// It sees those who are `unseen`.
        detects: FLAG => false,
        /// It and other actors walk and dash through one another.
        through_actors: FLAG => false,
        /// It walks and dashes through walls.
        through_walls: FLAG => false,
        /// Online, who is told of this tag and those beneath it, as tags, events and cues.
        seen_by: OneOf(&SEEN_BY.family) => ("its parent's, or else `All`"),
        /// It keeps to its path, and neither goes round others nor makes way for them.
        no_avoidance: FLAG => false,
    },

    /// A side. It is friendly to itself, and hostile to the teams that it does not list.
    TEAM = "a team" + WITH_META + RENAMED {
        /// Teams that it regards as friends.
        friendly: List(&Name(Names::Team)),
        /// Teams that it regards as neither friends nor enemies.
        neutral: List(&Name(Names::Team)),
        /// Teams that it regards as enemies, which may include itself.
        hostile: List(&Name(Names::Team)),
    },

    /// A number that every actor has.
    ATTRIBUTE = "an attribute" + WITH_META + RENAMED {
        /// The starting base.
        default: PLAIN_NUMBER => ("0, or for a pool its `max`"),
        /// The base follows this expression, and only lasting modifiers can change the result.
        derived: NUMBER,
        /// The lower bound of the current value, and of a pool's base.
        min: NUMBER => ("none, or for a pool 0"),
        /// The upper bound of the current value, and of a pool's base.
        max: NUMBER,
        /// It is spent and refilled, as mana is. The vital attribute is always a pool.
        pool: FLAG => false,
        /// What a new maximum does to a pool.
        on_max_change: OneOf(&MAX_CHANGE.family) => Clamp,
        /// A falling maximum leaves at least this much, in the pool and as its maximum.
        max_change_leaves: PLAIN_NUMBER,
        /// Online, who is told its value.
        seen_by: OneOf(&SEEN_BY.family) => ("`Owner`, or `All` for the vital one and its bounds"),
    },

    /// A timeline in the simulation. An actor plays one at a time.
    MONTAGE = "a montage" + TIMELINE + WITH_META + RENAMED (
        /// Seconds. It is required unless there are `sections`.
        length: Number(Bounds::between(0.001, 1e9)),
    ) {
        /// How fast it plays. It is live, and multiplied by the step's `rate`.
        rate: AMOUNT => ("1"),
        /// Its parts, the first of which starts. Without them it takes a section's fields itself.
        sections: List(&Fields(&SECTION)) => ("one, `main`"),
    },

    /// A part of a montage.
    SECTION = "a section" + TIMELINE (
        /// What `next`, `JumpTo` and `NextSection` call it.
        name: TEXT => required,
        /// Seconds.
        length: Number(Bounds::between(0.001, 1e9)) => required,
    ),

    /// What happens in a section.
    TIMELINE = "a section's timeline" {
        /// The section that follows, which may be itself. With none, the montage ends.
        next: Name(Names::Section),
        /// Moments at which something happens.
        notifies: List(&Fields(&NOTIFY)),
        /// Spans during which something holds.
        windows: List(&Fields(&WINDOW)),
        /// Where it has carried its actor by each moment.
        root_motion: List(&Fields(&ROOT_KEY)),
    },

    /// A moment in a montage.
    NOTIFY = "a notify" (
        /// Seconds into the section.
        at: PLAIN_SECONDS => required,
        /// What the `Montage` step's handlers call it.
        name: TEXT => ("its event or cue"),
    ) {
        /// A gameplay event to send to the actor.
        event: TAG,
        /// A cue to execute on the actor.
        cue: TAG,
        /// The magnitude of the event and the cue.
        magnitude: PLAIN_NUMBER => 0,
    },

    /// A span of a montage.
    WINDOW = "a window" + HOLD {
        /// Seconds into the section at which it opens.
        from: PLAIN_SECONDS => 0,
        /// Seconds into the section at which it closes.
        to: PLAIN_SECONDS => ("the section's end"),
        /// What the `Montage` step's handlers call it.
        name: TEXT => "window",
        /// A gameplay event to send as it opens.
        open_event: TAG,
        /// A gameplay event to send as it closes in its time.
        close_event: TAG,
    },

    /// What a window or a scope holds on its actor.
    HOLD = "what is held" {
        /// Tags that the actor owns meanwhile.
        tags: TAGS,
        /// Effects that are on the actor meanwhile. Each needs a `duration`, and no `stacking`.
        effects: EFFECTS,
        /// Cues that loop meanwhile.
        cues: TAGS,
    },

    /// An expression that is written out wherever it is called.
    FORMULA = "a formula" + WITH_META + RENAMED {
        /// What each call must give, in order: names of numbers, or a map from name to type.
        params: Either(&[List(&TEXT), Map(&TEXT, &OneOf(&VALUE_TYPE.family))]),
        /// The expression.
        gives: AnyExpression => required,
    },

    /// Rules that are written into each definition that uses them. `$name` stands for an argument.
    TEMPLATE = "a template" + WITH_META + RENAMED {
        /// The arguments that each use must give.
        params: List(&TEXT),
        /// The arguments that a use may give, each with its value otherwise.
        defaults: Map(&TEXT, &Anything),
        /// Added to the definition's triggers.
        triggers: List(&Fields(&TRIGGER)),
        /// Added to the effect's interceptors.
        interceptors: List(&Fields(&INTERCEPTOR)),
        /// Added to the effect's modifiers.
        modifiers: List(&OneOf(&MODIFIER.family)),
    },

    /// A template, and its arguments.
    TEMPLATE_USE = "a use of a template" (
        /// Its name.
        template: Name(Names::RuleTemplate) => required,
        /// Its arguments.
        with: Map(&Name(Names::Parameter), &Anything),
    ),

    /// Steps that are written out wherever they are used.
    FRAGMENT = "a fragment" + WITH_META + RENAMED (
        /// Its steps, in which `$name` stands for an argument.
        steps: Steps => required,
    ) {
        /// The arguments that each use must give.
        params: List(&TEXT),
        /// The arguments that a use may give, each with its value otherwise.
        defaults: Map(&TEXT, &Anything),
    },
}

family! {
    TAG_QUERY = "tag query", "a tag, a list of tags or a tag query";

    /// Matches if one of its parts does.
    Any(
        /// Tags and queries.
        of: List(&TagQuery),
    ),
    /// Matches if all of its parts do.
    All(
        /// Tags and queries.
        of: List(&TagQuery),
    ),
    /// Matches if none of its parts does.
    NoneOf(
        /// Tags and queries.
        of: List(&TagQuery),
    ),
    /// Matches the tag itself, and none beneath it.
    Exact(
        /// The tag.
        tag: TAG => required,
    ),
}

choices! {
    VALUE_TYPE: Type {
        /// A number.
        Number => Type::Number,
        /// True or false.
        Bool => Type::Bool,
        /// An actor, a projectile, a zone or `none`.
        Actor => Type::Actor,
        /// A position or a direction.
        Point => Type::Point,
        /// A list of actors, points and hit results.
        Targets => Type::Targets,
        /// An ability, or `no_ability`.
        Ability => Type::Ability,
    }

    SEEN_BY: SeenBy {
        /// No client.
        Server => SeenBy::Server,
        /// The player whose actor has it.
        Owner => SeenBy::Owner,
        /// Also the players on that actor's team.
        Team => SeenBy::Team,
        /// Whoever has that actor in sight.
        All => SeenBy::All,
    }

    MAX_CHANGE: MaxChange {
        /// It keeps its value, unless that is now too high.
        Clamp => MaxChange::Clamp,
        /// It keeps its share of the maximum.
        KeepRatio => MaxChange::KeepRatio,
        /// It gains or loses what the maximum did.
        AddDifference => MaxChange::AddDifference,
    }
}
