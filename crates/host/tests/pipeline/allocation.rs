use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use lynceus_core::term::FrameBuf;

use crate::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it only forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_frame_of_known_keys_allocates_nothing() {
    let many = CELLS.replace("'miner'", "'miner', 'a', 'b', 'c'");
    let mut agent = pipeline(&format!("{STEP}{many}hold = 2"));
    let frame = |step: usize| {
        let percepts = [
            format!("step({step})"),
            format!("cell({},gold)", step % 5),
            format!("cell(9,{})[cam]", ["a", "a", "b"][step % 3]),
        ];
        FrameBuf::parse(percepts, agent.symbols_mut()).unwrap()
    };
    let frames: Vec<_> = (0..1000).map(frame).collect();
    let allocating = frames.iter().enumerate().filter(|(step, frame)| {
        // The histogram of latencies grows when a frame takes longer than any before.
        let (is_timed, before) = (agent.will_time(), ALLOCATIONS.get());
        agent.incoming().copy_from(frame.as_frame());
        agent.perceive(0);
        *step > 50 && !is_timed && ALLOCATIONS.get() > before
    });
    assert_eq!(allocating.count(), 0);
}
