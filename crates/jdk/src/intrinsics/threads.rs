//! What threads ask about themselves and the time.

use clinit_vm::{Mutator, Natives};
use rustix::time::{ClockId, clock_gettime};

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/Thread", |class| {
        for name in ["currentThread", "currentCarrierThread"] {
            class.intrinsic(name, "()Ljava/lang/Thread;", |t: &mut Mutator| t.thread_object());
        }
        // A thread that is alone must yield, since the one that it waits for is stopped.
        class.intrinsic("onSpinWait", "()V", |t: &mut Mutator| (!t.is_alone()).then(std::hint::spin_loop));
    });
    natives.class("java/lang/System", |class| {
        class.intrinsic("nanoTime", "()J", |_: &mut Mutator| Some(nanoseconds(ClockId::Monotonic)));
        class.intrinsic("currentTimeMillis", "()J", |_: &mut Mutator| Some(nanoseconds(ClockId::Realtime) / 1_000_000));
    });
}

pub fn nanoseconds(clock: ClockId) -> i64 {
    let now = clock_gettime(clock);
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}
