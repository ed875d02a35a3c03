use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use hecs_gas::{Pose, Scene, Shape};

use crate::support::{Dice, EVERYTHING, Stage, at};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed straight to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn nothing_but_a_detour_allocates() {
    let mut dice = Dice::new(3);
    let mut stage = Stage::new(dice.level(30, 1.0));
    let crowd: Vec<_> = (0..200).map(|_| stage.spawn(dice.point(14.0))).collect();
    let mut saved = stage.arena.clone();
    let (mut found, mut hits) = (Vec::with_capacity(1 << 16), Vec::with_capacity(1 << 16));
    let mut corners = Vec::with_capacity(1000);

    let before = ALLOCATIONS.get();
    for &body in &crowd {
        let place = stage.teleport(body, dice.point(15.0));
        stage.walk(body, dice.point(5.0));
        let Stage { arena, world } = &stage;
        arena.overlap(
            world,
            Shape::Sphere { radius: 5.0 },
            Pose::at(place),
            EVERYTHING,
            &mut found,
        );
        arena.ray(world, place, dice.point(15.0), EVERYTHING, &mut hits);
        let start = stage.project(dice.point(15.0), 30.0).unwrap();
        if stage.clearance(start) > 1.0 {
            assert!(arena.find_path(world, start, start + at(0.3, 0.3), &mut corners));
        }
        saved.clone_from(arena);
    }
    assert_eq!(ALLOCATIONS.get() - before, 0);
    assert!(!found.is_empty() && !hits.is_empty() && !corners.is_empty());
}
