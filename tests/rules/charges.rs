//! Each charge of a cooldown refills by the length that holds when its refill starts.

use crate::fight::*;

fn three_spent() -> Fight {
    let mut f = Fight::new(
        r#"attributes: { "wait": 4 },
        abilities: { "zap": (cooldown: (seconds: "wait", charges: 3)) }"#,
    );
    f.cast("zap");
    f.activate("zap").unwrap();
    f.activate("zap").unwrap();
    f
}

fn refills(f: &mut Fight) -> Vec<f64> {
    let events = f.run_to(20.0).events().iter();
    let ready =
        events.filter(|event| matches!(event.kind, hecs_gas::EventKind::CooldownReady { .. }));
    ready.map(|event| event.time.as_secs()).collect()
}

#[test]
fn haste_that_comes_and_goes_reaches_the_refills_that_start_meanwhile() {
    let mut f = three_spent();
    f.run_to(1.0).set("wait", 1.0).run_to(4.5).set("wait", 6.0);
    assert_eq!(refills(&mut f), [4.0, 5.0, 11.0]);
}

#[test]
fn haste_at_the_last_cast_does_not_outlast_itself() {
    let mut f = three_spent();
    f.run_to(4.0).set("wait", 0.5);
    f.activate("zap").unwrap();
    let shown = f.view().cooldown(f.me, f.id("zap")).unwrap();
    assert_eq!(
        shown.total.as_secs(),
        4.0,
        "the running refill is as long as it was"
    );
    f.set("wait", 4.0);
    assert_eq!(refills(&mut f), [4.0, 8.0, 12.0, 16.0]);
}

#[test]
fn a_length_of_nothing_gives_the_rest_back_at_once() {
    let mut f = three_spent();
    f.set("wait", 0.0).run_to(4.0);
    assert_eq!(f.get("charges(zap)"), 3.0);
}

#[test]
fn abilities_that_share_charges_and_differ_refill_as_the_last_one_used() {
    let mut f = Fight::new(
        r#"abilities: {
            "sip": (cooldown: (seconds: 1, charges: 2, group: "flask")),
            "gulp": (cooldown: (seconds: 5, charges: 2, group: "flask")),
        }"#,
    );
    f.cast("sip").cast("gulp");
    assert_eq!(refills(&mut f), [1.0, 6.0]);
}
