use std::collections::BTreeSet;

use hecs_gas::Content;
use hecs_gas::testkit::{Invariants, Stress};

use crate::generator::{Definitions, generate};

fn stress(content: &Content, seed: u64) -> Stress {
    let invariants = Invariants::new().ignoring_content_faults();
    Stress::new(content)
        .invariants(invariants)
        .seed(seed)
        .flows(4)
        .actions(60)
}

/// Empties every part of the content that the flow does not need in order to break the rule.
fn shrunk(mut definitions: Definitions, seed: u64, rule: &str) -> String {
    let finding = |definitions: &Definitions| {
        let content = Content::from_ron(&definitions.to_ron()).ok()?;
        stress(&content, seed)
            .run()
            .err()
            .filter(|it| it.violation().rule() == rule)
    };
    definitions.shrink(|smaller| finding(smaller).is_some());
    let (finding, content) = (finding(&definitions).unwrap(), definitions.own_part());
    format!("seed {seed}: {finding}with, beside what all random content has:\n{content}\n")
}

#[test]
fn random_content_keeps_every_invariant() {
    for seed in 0..u64::from(60 * crate::effort()) {
        let definitions = generate(seed);
        let content = Content::from_ron(&definitions.to_ron())
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        if let Err(finding) = stress(&content, seed).run() {
            // Shrinking the content takes a while, so what is known is said first.
            eprintln!("seed {seed}: {}", finding.violation());
            panic!("{}", shrunk(definitions, seed, finding.violation().rule()));
        }
    }
}

#[test]
fn random_content_uses_every_step() {
    let text: String = (0..60).map(|seed| generate(seed).to_ron()).collect();
    let words: BTreeSet<&str> = text
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .collect();
    let wanted = "If Repeat While Loop ForEach Parallel Race Scope Use Break End Fail Commit Pay Damage Heal Radial \
        Apply Remove RemoveTagged RemoveSelf Set Remember SetBase SetKey AdjustCooldown ResetCooldown Send Activate \
        Cancel Spawn Despawn Cue Teleport Face Noise Target Query Confirm JumpTo NextSection Wait Forever WaitFor \
        Kill Attach Detach AdjustLifetime SetLifetime AdjustTally SetTally \
        Convert AddPart Untag parts time_scale period_rate duration_rate real_time \
        AdjustDuration CopyEffects Redirect Echo Grant Revoke CastCopy SetAbilityLevel SetLevel Retarget TakeOver on_blocked \
        WaitPress WaitRelease Until Montage Aim Dash Leap barrier MoveTo Turn stacking ongoing interceptors triggers snapshot";
    let unused: Vec<&str> = wanted
        .split_whitespace()
        .filter(|it| !words.contains(it))
        .collect();
    assert_eq!(unused, [""; 0]);
}
