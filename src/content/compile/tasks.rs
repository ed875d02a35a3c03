//! Compiles the steps that wait.

use super::Compiler;
use super::read::{Fields, Reader, unhandled};
use super::steps::ProgramBuilder;
use crate::base::ids::{InputId, MontageId};
use crate::base::names::same_name;
use crate::content::defs::{AimDef, DashDef, Mark, NodeIndex, PlayDef, Task};
use crate::content::expr::{Expr, Property};
use crate::content::files::Node;
use crate::content::schema;

impl Compiler<'_> {
    /// Child steps and snapshots are numbered as they are met, so fields are read in a fixed order.
    pub(super) fn task(
        &mut self,
        name: &str,
        fields: &Fields,
        builder: &mut ProgramBuilder,
    ) -> Option<Task> {
        let scope = &mut *builder.scope;
        Some(match name {
            "Wait" => Task::Wait(self.expr(fields, "seconds", scope)),
            "Forever" => Task::Forever,
            "WaitFor" => Task::WaitFor {
                condition: self.optional_expr(fields, "when", scope),
                topic: self.topic(fields.get("on")?, &schema::HAPPENING)?,
            },
            "WaitPress" => Task::Press(self.awaited_input(fields, builder)),
            "WaitRelease" => Task::Release(self.awaited_input(fields, builder)),
            "Until" => Task::Until(scope.live(|scope| self.expr(fields, "when", scope))),
            "Montage" => Task::Montage(Box::new(self.play(fields, builder)?)),
            "Aim" => Task::Aim(Box::new(self.aim(fields, builder)?)),
            "Dash" => Task::Dash(Box::new(self.dash(fields, builder))),
            "Leap" => Task::Dash(Box::new(self.leap(fields, builder))),
            "MoveTo" => {
                let task = Task::MoveTo {
                    goal: self.expr(fields, "goal", scope),
                    within: self.expr(fields, "within", scope),
                    speed: self.optional_expr(fields, "speed", scope),
                };
                // The runner finds these steps as the task's only child.
                self.optional_block(fields.get("else"), builder);
                task
            }
            "Turn" => Task::Turn(self.expr(fields, "toward", scope)),
            _ => return unhandled(name),
        })
    }

    /// `None` is the ability's own input.
    fn awaited_input(&mut self, fields: &Fields, builder: &ProgramBuilder) -> Option<InputId> {
        if fields.get("input").is_none() && !builder.owner.is_activation {
            let message = "only an ability's `steps` have an input of their own: name one";
            self.error(fields.span, message);
        }
        self.id_in(fields, "input")
    }

    fn play(&mut self, fields: &Fields, builder: &mut ProgramBuilder) -> Option<PlayDef> {
        let montage = self.id_in(fields, "play")?;
        let section = fields
            .get("section")
            .and_then(|node| self.section_of(montage, node));
        Some(PlayDef {
            montage,
            section: section.unwrap_or(0),
            rate: builder
                .scope
                .live(|scope| self.optional_expr(fields, "rate", scope)),
            handlers: self.handlers(montage, fields, builder),
            on_interrupt: self.optional_block(fields.get("on_interrupt"), builder),
        })
    }

    fn dash(&mut self, fields: &Fields, builder: &mut ProgramBuilder) -> DashDef {
        let scope = &mut *builder.scope;
        let mut dash = DashDef {
            distance: self.expr(fields, "distance", scope),
            seconds: self.expr(fields, "seconds", scope),
            direction: self.optional_expr(fields, "direction", scope),
            who: self.expr(fields, "who", scope),
            through_actors: self.flag(fields, "through_actors"),
            targets_blocker: self.flag(fields, "target_blocker"),
            is_level: self.flag(fields, "level"),
            leap: None,
            on_blocked: None,
            on_interrupt: None,
        };
        if dash.targets_blocker && fields.get("on_blocked").is_none() {
            self.error(fields.span, "`target_blocker` needs `on_blocked`: without it, a dash slides past what it touches");
        }
        self.warn_of_dropped_height(&dash, fields);
        builder.has_targets |= dash.targets_blocker;
        dash.on_blocked = self.optional_block(fields.get("on_blocked"), builder);
        dash.on_interrupt = self.optional_block(fields.get("on_interrupt"), builder);
        dash
    }

    fn aim(&mut self, fields: &Fields, builder: &mut ProgramBuilder) -> Option<AimDef> {
        let selector = fields
            .get("with")
            .and_then(|node| self.selector(node, builder.scope));
        let by_user = self.choice(fields, "confirm", &schema::CONFIRMED_BY_USER);
        // A cancel has found nobody, so its steps are compiled before there are targets.
        let on_cancel = self.optional_block(fields.get("on_cancel"), builder);
        builder.has_targets = true;
        let each = self.optional_block(fields.get("each"), builder);
        let mut selector = selector?;
        if selector.from.is_none() {
            selector.toward.get_or_insert(Expr::ME.of(Property::Aim));
        }
        Some(AimDef {
            selector,
            by_user,
            each,
            on_cancel,
        })
    }

    pub(super) fn section_of(&mut self, montage: MontageId, node: &Node) -> Option<u16> {
        let names: Vec<_> = self.defs.montages[montage]
            .sections
            .iter()
            .map(|section| section.name.clone())
            .collect();
        self.section_named(node, &names.iter().map(|name| &**name).collect::<Vec<_>>())
    }

    /// `on` runs at a notify, or while a window is open; `after` runs when a window closes in its time.
    fn handlers(
        &mut self,
        montage: MontageId,
        fields: &Fields,
        builder: &mut ProgramBuilder,
    ) -> Vec<(Mark, NodeIndex)> {
        builder.enclosing.montage = Some(montage);
        let mut handlers = Vec::new();
        for (field, is_after) in [("on", false), ("after", true)] {
            for (name, key, steps) in self.entries(fields.get(field)) {
                let child = self.block(Some(steps), builder);
                let def = &self.defs.montages[montage];
                let edge = if is_after { Mark::Close } else { Mark::Open };
                let windows = (0..=u16::MAX)
                    .zip(&def.windows)
                    .map(|(index, window)| (&*window.name, edge(index)));
                let notifies = (0..=u16::MAX)
                    .zip(&def.notifies)
                    .map(|(index, notify)| (&*notify.name, Mark::Notify(index)));
                let marks = windows.chain(notifies.filter(|_| !is_after));
                let before = handlers.len();
                handlers.extend(
                    marks
                        .clone()
                        .filter(|mark| same_name(mark.0, name))
                        .map(|mark| (mark.1, child)),
                );
                if handlers.len() == before {
                    let what = if is_after {
                        "window"
                    } else {
                        "notify or window"
                    };
                    let hint = self.hint(name, marks.map(|mark| mark.0));
                    self.error(
                        key.span,
                        format!("the montage has no {what} `{name}`{hint}"),
                    );
                }
            }
        }
        self.expand(fields.span, handlers.len());
        handlers
    }
}
