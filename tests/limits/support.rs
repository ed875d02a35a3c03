use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use hecs_gas::{Content, EventKind, Fault, Scene, Simulation};

thread_local! {
    static LIVE: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed straight to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.set(LIVE.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(LIVE.get()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.set(LIVE.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes that this thread has allocated and not freed.
pub fn live_bytes() -> isize {
    LIVE.get()
}

/// Runs `work` on a 2 MB stack, and returns the most heap that it held, which must be well under 1 GB.
pub fn confined<T: Send>(work: impl FnOnce() -> T + Send) -> (T, isize) {
    let (result, peak) = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20);
        let thread = thread.spawn_scoped(scope, || (work(), PEAK.get())).unwrap();
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    assert!(peak < 800 << 20, "it held {} MB", peak >> 20);
    (result, peak)
}

pub fn repeated(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

pub fn nested(depth: usize, open: &str, middle: &str, close: &str) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

pub fn content(text: &str) -> Content {
    Content::from_ron(text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn faults<S: Scene>(sim: &mut Simulation<S>) -> Vec<Fault> {
    let faults = sim
        .combat
        .drain_events()
        .filter_map(|event| match event.kind {
            EventKind::Fault(fault) => Some(fault),
            _ => None,
        });
    faults.collect()
}
