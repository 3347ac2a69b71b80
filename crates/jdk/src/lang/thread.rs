//! `Thread`: starting and ending, sleeping, and the status that `getState` reads.

use std::time::Duration;

use clinit_container::Safe;
use clinit_vm::{ClassNatives, Field, Mutator, Obj, Result, Thread, Thrown};

use crate::stack::trace;
use crate::state::{release, state};

const THREAD: &str = "java/lang/Thread";
/// The kernel's id for the thread once it runs, and 1 before. The JDK asks only whether it is zero.
const ALIVE: Field<i64> = Field::new(THREAD, "eetop");
const NORMAL_PRIORITY: i32 = 5;

/// The thread states of the JVM Tool Interface.
#[derive(Clone, Copy)]
pub enum Status {
    Terminated = 0x2,
    Runnable = 0x5,
    Sleeping = 0xe1,
    Waiting = 0x191,
    WaitingWithTimeout = 0x1a1,
    Parked = 0x291,
    ParkedWithTimeout = 0x2a1,
    Blocked = 0x401,
}

pub fn natives(class: &mut ClassNatives) {
    class
        .nothing_to_do("registerNatives")
        .nothing_to_do("clearInterruptEvent")
        .nothing_to_do("setNativeName")
        // HotSpot too ignores priorities on Linux, unless it is told otherwise.
        .nothing_to_do("setPriority0")
        .leaf("currentThread", |t: &mut Mutator| t.thread_object())
        .add("start0", start)
        .add("isAlive", is_alive)
        .add("yield", Thread::yield_now)
        .add("yield0", Thread::yield_now)
        .intrinsic("onSpinWait", "()V", |_: &mut Mutator| {
            std::hint::spin_loop();
            Some(())
        })
        .add("sleep", |t: &mut Thread, milliseconds| sleep(t, milliseconds, Duration::from_millis))
        .add("sleep0", |t: &mut Thread, nanoseconds| sleep(t, nanoseconds, Duration::from_nanos))
        .add("sleepNanos0", |t: &mut Thread, nanoseconds| sleep(t, nanoseconds, Duration::from_nanos))
        .add("interrupt0", unpark)
        .leaf("holdsLock", |t: &mut Mutator, object| t.holds_lock(object))
        .add("getThreads", all)
        .add("getAllThreads", all)
        .add("getStackTrace0", stack_trace)
        .add("dumpThreads", |t: &mut Thread, threads| {
            let (threads, trace_class) = (t.object_elements(threads), t.boot_class("[Ljava/lang/StackTraceElement;")?);
            t.object_array_from(trace_class, threads, |t, thread| {
                thread.map_or(Ok(None), |thread| stack_trace(t, thread))
            })
        });
    // No thread is ever suspended, so there is none to resume.
    class.add("suspend0", |t: &mut Thread, _: Obj| unsupported(t, "suspend")).nothing_to_do("resume0");
    class.add("stop0", |t: &mut Thread, this: Obj, error: Obj| match t.thread_of(this) {
        Some(thread) if thread == t.id() => Err(Thrown::Exception(error)),
        Some(_) => unsupported(t, "stop"),
        None => Ok(()),
    });
}

fn unsupported(t: &mut Thread, what: &str) -> Result<()> {
    Err(t.throw("java/lang/UnsupportedOperationException", format_args!("clinit cannot {what} another thread")))
}

/// The object with a thread's status, priority and the like. A thread under construction may have none.
fn holder(t: &mut Thread, thread: Obj) -> Result<Option<Obj>> {
    release(t).thread.holder.map_or(Ok(Some(thread)), |holder| t.get(thread, holder))
}

pub fn status(t: &mut Thread, thread: Obj) -> Result<i32> {
    let field = release(t).thread.status;
    holder(t, thread)?.map_or(Ok(Status::Runnable as i32), |holder| t.get(holder, field))
}

fn set_status(t: &mut Thread, thread: Obj, status: Status) -> Result<()> {
    let field = release(t).thread.status;
    holder(t, thread)?.map_or(Ok(()), |holder| t.set(holder, field, status as i32))
}

pub fn set_own_status(t: &mut Thread, status: Status) -> Result<()> {
    t.thread_object().map_or(Ok(()), |thread| set_status(t, thread, status))
}

pub fn with_status(t: &mut Thread, status: Status, wait: impl FnOnce(&mut Thread) -> Result<()>) -> Result<()> {
    set_own_status(t, status)?;
    let outcome = wait(t);
    set_own_status(t, Status::Runnable).and(outcome)
}

pub fn is_alive(t: &mut Thread, thread: Obj) -> Result<bool> {
    Ok(t.get(thread, ALIVE)? != 0)
}

pub fn note_os_thread(t: &mut Thread) -> Result<()> {
    let id = rustix::thread::gettid().as_raw_nonzero().get();
    t.thread_object().map_or(Ok(()), |thread| t.set(thread, ALIVE, id.into()))
}

pub fn os_thread(t: &mut Thread, thread: Obj) -> Result<i32> {
    Ok(t.get(thread, ALIVE)? as i32)
}

pub fn is_daemon(t: &mut Thread, thread: Obj) -> Result<bool> {
    let field = release(t).thread.is_daemon;
    holder(t, thread)?.map_or(Ok(true), |holder| t.get(holder, field))
}

fn start(t: &mut Thread, this: Obj) -> Result<()> {
    let field = release(t).thread.stack_size;
    let stack_size = holder(t, this)?.map_or(Ok(0), |holder| t.get(holder, field))?;
    let is_daemon = is_daemon(t, this)?;
    t.start_thread(this, is_daemon, usize::try_from(stack_size).ok().filter(|&size| size > 0))?;
    let live = t.thread_objects().len();
    state(t).thread_counts.note_start(live);
    t.set(this, ALIVE, 1)?;
    set_status(t, this, Status::Runnable)
}

/// Gives the running thread, which Java did not start, a `java.lang.Thread`.
pub fn adopt(t: &mut Thread, group: Obj, name: Obj) -> Result<Obj> {
    let class = t.boot_class(THREAD)?;
    let thread = t.new_instance(class)?;
    // The constructor copies from the current thread, which is the new one itself.
    t.set_thread_object(thread);
    t.set(thread, ALIVE, 1)?;
    let priority = release(t).thread.priority;
    holder(t, thread)?.map_or(Ok(()), |holder| t.set(holder, priority, NORMAL_PRIORITY))?;
    t.call_special::<()>(thread, THREAD, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", (group, name))?;
    set_status(t, thread, Status::Runnable).map(|()| thread)
}

/// As [`adopt`], for a thread that has attached to a running VM. It joins `group`, or else the system's.
pub fn attach(t: &mut Thread, name: &str, group: Option<Obj>, is_daemon: bool) -> Result<Obj> {
    const GROUP: &str = "java/lang/ThreadGroup";
    let group = match group {
        Some(group) => group,
        None => system_group(t)?,
    };
    let name = t.new_string(name)?;
    let thread = adopt(t, group, name)?;
    note_os_thread(t)?;
    let field = release(t).thread.is_daemon;
    holder(t, thread)?.map_or(Ok(()), |holder| t.set(holder, field, is_daemon))?;
    if let Some(add) = t.boot_class(GROUP).map(|class| t.find_method(class, "add", "(Ljava/lang/Thread;)V"))? {
        t.call::<()>(add, (group, thread))?;
    }
    Ok(thread)
}

/// That of the reference handler, which lives as long as the VM.
fn system_group(t: &mut Thread) -> Result<Obj> {
    let is_handler = |&thread: &Obj| t.class_of(thread).name() == "java/lang/ref/Reference$ReferenceHandler";
    let handler = t.thread_objects().into_iter().find(is_handler).ok_or(Thrown::Halt)?;
    let holder = holder(t, handler)?.ok_or(Thrown::Halt)?;
    let group = release(t).thread.group;
    t.get(holder, group)
}

/// Ends the running thread's `java.lang.Thread`, whose `run` had this outcome, and wakes those that joined it.
pub fn end(t: &mut Thread, outcome: Result<()>) -> Result<()> {
    let Some(thread) = t.thread_object() else { return Ok(()) };
    if let Err(thrown) = outcome {
        let exception = thrown.exception().ok_or(Thrown::Halt)?;
        show_first_failure(t, exception)?;
        let handled =
            t.call_special(thread, THREAD, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V", (exception,));
        handled.or_else(|thrown| report_failed_handler(t, thread, thrown))?;
    }
    if t.call_special::<()>(thread, THREAD, "exit", "()V", ()) == Err(Thrown::Halt) {
        return Err(Thrown::Halt);
    }
    t.synchronized(thread, |t| {
        set_status(t, thread, Status::Terminated)?;
        t.set(thread, ALIVE, 0)?;
        t.notify_all(thread)
    })?
}

/// Older platforms say only that a class could not be initialised. The exception stays as they make it, since the program
/// can see it, and what the initialiser threw is printed before it.
fn show_first_failure(t: &mut Thread, uncaught: Obj) -> Result<()> {
    const MOST_CAUSES: usize = 8;
    let mut innermost = uncaught;
    if state(t).failed_initializers.is_empty() {
        return Ok(());
    }
    for _ in 0..MOST_CAUSES {
        innermost = t.cause_of(innermost)?.unwrap_or(innermost);
    }
    if t.class_of(innermost).name() != "java/lang/NoClassDefFoundError" {
        return Ok(());
    }
    let named = t.message_of(innermost)?.unwrap_or_default().replace('/', ".");
    let named = named.trim_start_matches("Could not initialize class ");
    if let Some((class, trace)) = state(t).failed_initializers.iter().rfind(|(class, _)| class == named) {
        eprintln!("clinit: the initialiser of {} failed earlier, with {trace}", Safe(class));
    }
    Ok(())
}

fn report_failed_handler(t: &mut Thread, thread: Obj, thrown: Thrown) -> Result<()> {
    let class = t.class_of(thrown.exception().ok_or(Thrown::Halt)?).binary_name();
    let name = t.get(thread, Field::new(THREAD, "name")).map(|name| t.string(name))?;
    let (class, name) = (Safe(class), Safe(name));
    eprintln!("\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\"");
    Ok(())
}

pub fn timeout(t: &mut Thread, amount: i64, unit: fn(u64) -> Duration) -> Result<Duration> {
    u64::try_from(amount)
        .map(unit)
        .map_err(|_| t.throw("java/lang/IllegalArgumentException", "timeout value is negative"))
}

fn sleep(t: &mut Thread, amount: i64, unit: fn(u64) -> Duration) -> Result<()> {
    let duration = timeout(t, amount, unit)?;
    with_status(t, Status::Sleeping, |t| t.sleep(duration))
}

pub fn unpark(t: &mut Thread, thread: Option<Obj>) -> Result<()> {
    if let Some(thread) = thread.and_then(|thread| t.thread_of(thread)) {
        t.unpark(thread);
    }
    Ok(())
}

/// A `Thread[]` of those that are alive.
pub fn all(t: &mut Thread) -> Result<Obj> {
    let class = t.boot_class(THREAD)?;
    let threads: Vec<_> = t.thread_objects().into_iter().map(|thread| t.root(thread)).collect();
    t.object_array_from(class, threads, |_, thread| Ok(thread))
}

pub fn stack_trace(t: &mut Thread, thread: Obj) -> Result<Option<Obj>> {
    t.thread_of(thread).map(|thread| trace::of_thread(t, thread)).transpose()
}
