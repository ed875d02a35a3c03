//! Target actors that wait: the reticle, confirming and cancelling.

use crate::fight::*;

fn aiming(steps: &str) -> Fight {
    let mut f = Fight::new(&ability(steps, ""));
    f.cast("it");
    f
}

fn aim(f: &mut Fight, x: f32) -> Reticle {
    f.sim.combat.aim(f.me, [x, 0.0, 0.0]);
    f.sim.step_by(Time::ZERO);
    f.view().reticle(f.me).unwrap()
}

fn confirm(f: &mut Fight) -> &mut Fight {
    f.sim.combat.confirm_aim(f.me);
    f.sim.step_by(Time::ZERO);
    f
}

#[test]
fn the_reticle_follows_the_aim_and_only_a_valid_one_is_confirmed() {
    let mut f = aiming(r#"Aim(Ground(10, 2)), Cue(tag: "A", magnitude: "targets.x")"#);
    assert!(!aim(&mut f, 11.0).is_valid);
    assert_eq!(confirm(&mut f).marks(), "");
    let reticle = aim(f.run_to(1.0), 7.0);
    assert!(reticle.is_valid && matches!(reticle.figure, Some(Figure::Sphere { radius: 2.0, .. })));
    assert_near(reticle.position, [7.0, 0.0, 0.0]);
    assert_eq!(confirm(&mut f).marks(), "A=7@1");
    assert_eq!(f.view().reticle(f.me), None);
}

#[test]
fn a_ground_point_may_be_clamped_to_its_range() {
    let reticle = aim(&mut aiming("Aim(Ground(range: 10, clamp: true))"), 30.0);
    assert!(reticle.is_valid);
    assert_near(reticle.position, [10.0, 0.0, 0.0]);
}

#[test]
fn cancelling_ends_the_ability_or_takes_its_branch() {
    for (more, log) in [
        ("", "ended it Cancelled@0"),
        (
            r#"on_cancel: [Cue("B"), End]"#,
            "cue B@0, ended it Completed@0",
        ),
    ] {
        let mut f = aiming(&format!(r#"Aim(with: Ray(5), {more}), Cue("A")"#));
        f.sim.combat.cancel_aim(f.me);
        assert_eq!(f.run_to(1.0).log("cue|ended"), log);
    }
}

#[test]
fn confirm_and_continue_runs_its_steps_each_time() {
    let mut f = aiming("Aim(with: Ray(9), each: [Damage(1)])");
    let foes = [f.foe(3.0, 0.0), f.foe(-3.0, 0.0)];
    for x in [5.0, -5.0, 5.0] {
        aim(&mut f, x);
        confirm(&mut f);
    }
    assert_eq!(f.whom("hit"), [foes[0], foes[1], foes[0]]);
    assert!(f.view().reticle(f.me).is_some());
}

#[test]
fn an_ability_may_keep_the_confirming_to_itself() {
    let mut f =
        aiming("Parallel([[Aim(with: Ray(9), confirm: Ability), Damage(1)], [Wait(1), Confirm]])");
    f.foe(3.0, 0.0);
    assert_eq!(
        confirm(&mut f).run_to(2.0).log("hit|ended"),
        "hit 1@1, ended it Completed@1"
    );
}
