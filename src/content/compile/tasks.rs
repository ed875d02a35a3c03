//! Compiles the steps that wait.

use super::Compiler;
use super::read::{Fields, Reader};
use super::steps::Draft;
use crate::base::ids::MontageId;
use crate::content::defs::{AimDef, DashDef, Mark, NodeIndex, PlayDef, Task};
use crate::content::expr::{Expr, Type, Uses};
use crate::content::files::Node;

pub(super) const TASKS: [&str; 11] = [
    "Wait",
    "Forever",
    "WaitFor",
    "WaitPress",
    "WaitRelease",
    "Until",
    "Montage",
    "Aim",
    "Dash",
    "MoveTo",
    "Turn",
];

impl Compiler<'_> {
    pub(super) fn task(
        &mut self,
        name: &str,
        fields: &mut Fields,
        draft: &mut Draft,
    ) -> Option<Task> {
        let steady = draft.scope.allowed - Uses::RANDOM;
        Some(match name {
            "Wait" => Task::Delay(self.needed_amount(fields, "seconds", draft.scope)),
            "Forever" => Task::Forever,
            "WaitFor" => {
                let topic = self
                    .need(fields, "on")
                    .and_then(|node| self.topic(node, &[]));
                Task::Listen {
                    condition: self.condition(fields.arg("when"), draft.scope),
                    topic: topic?,
                }
            }
            "WaitPress" | "WaitRelease" => {
                let named = fields.arg("input");
                if named.is_none() && !draft.owner.is_activation {
                    return self.misplaced(
                        fields,
                        "only an ability's `steps` have an input of their own: name one",
                    );
                }
                let input = self.optional_id(named);
                if name == "WaitPress" {
                    Task::Press(input)
                } else {
                    Task::Release(input)
                }
            }
            "Until" => Task::Until(draft.scope.only(steady, |scope| {
                self.needed(fields, "when", Type::Bool, scope)
            })),
            "Montage" => {
                let montage = self.needed_id(fields, "play")?;
                Task::Montage(Box::new(PlayDef {
                    montage,
                    section: fields
                        .arg("section")
                        .and_then(|node| self.section_of(montage, node))
                        .unwrap_or(0),
                    rate: draft
                        .scope
                        .only(steady, |scope| self.amount(fields.get("rate"), scope)),
                    handlers: self.handlers(montage, fields, draft),
                    on_interrupt: self.optional_block(fields.get("on_interrupt"), draft),
                }))
            }
            "Aim" => {
                let selector = self
                    .need(fields, "with")
                    .and_then(|node| self.selector(node, draft.scope))
                    .map(|mut selector| {
                        if selector.from.is_none() {
                            let aim = Expr::ME.of(crate::content::expr::Property::Aim);
                            selector.toward.get_or_insert(aim);
                        }
                        selector
                    });
                let by_user =
                    self.choice(fields.get("confirm"), &[("User", true), ("Ability", false)]);
                let on_cancel = self.optional_block(fields.get("on_cancel"), draft);
                draft.has_targets = true;
                let each = self.optional_block(fields.get("each"), draft);
                Task::Aim(Box::new(AimDef {
                    selector: selector?,
                    by_user: by_user.unwrap_or(true),
                    each,
                    on_cancel,
                }))
            }
            "Dash" => Task::Dash(Box::new(DashDef {
                distance: self.needed_amount(fields, "distance", draft.scope),
                seconds: self.needed_amount(fields, "seconds", draft.scope),
                direction: self.expr(fields.arg("direction"), Type::Point, draft.scope),
                who: self
                    .expr(fields.get("who"), Type::Actor, draft.scope)
                    .unwrap_or(Expr::ME),
                through_actors: self.flag(fields.get("through_actors")),
                on_blocked: self.optional_block(fields.get("on_blocked"), draft),
                on_interrupt: self.optional_block(fields.get("on_interrupt"), draft),
            })),
            "MoveTo" => {
                let goal = self.needed(fields, "goal", Type::Targets, draft.scope);
                let within = self
                    .amount(fields.arg("within"), draft.scope)
                    .unwrap_or(Expr::Number(0.0));
                let speed = self.amount(fields.get("speed"), draft.scope);
                self.optional_block(fields.get("else"), draft);
                Task::MoveTo {
                    goal,
                    within,
                    speed,
                }
            }
            _ => Task::Turn(self.needed(fields, "toward", Type::Targets, draft.scope)),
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
        fields: &mut Fields,
        draft: &mut Draft,
    ) -> Vec<(Mark, NodeIndex)> {
        draft.montage = Some(montage);
        let mut handlers = Vec::new();
        for (field, is_after) in [("on", false), ("after", true)] {
            for (name, key, steps) in self.entries(fields.get(field)) {
                let child = self.block(Some(steps), draft);
                let def = &self.defs.montages[montage];
                let window = if is_after { Mark::Close } else { Mark::Open };
                let windows = (0..=u16::MAX)
                    .zip(&def.windows)
                    .map(|(at, it)| (&*it.name, window(at)));
                let notifies = (0..=u16::MAX)
                    .zip(&def.notifies)
                    .map(|(at, it)| (&*it.name, Mark::Notify(at)));
                let marks = windows.chain(notifies.filter(|_| !is_after));
                let before = handlers.len();
                handlers.extend(
                    marks
                        .clone()
                        .filter(|mark| mark.0 == name)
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
