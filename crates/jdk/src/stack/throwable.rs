//! The frames that a `Throwable` remembers.
//!
//! Its `backtrace` is an `Object[]`: an `int[]` with three numbers for each frame, and then the mirrors that keep
//! those frames' classes from being unloaded.

use clinit_reflect::frames::is_hidden;
use clinit_reflect::mirror;
use clinit_vm::{ClassId, ClassNatives, Field, LoaderId, MethodId, Obj, Result, StackFrame, Thread};

use crate::null_message;

const BACKTRACE: Field<Option<Obj>> = Field::new("java/lang/Throwable", "backtrace");
const DEPTH: Field<i32> = Field::new("java/lang/Throwable", "depth");
const STACK_TRACE: Field<Option<Obj>> = Field::new("java/lang/Throwable", "stackTrace");

/// HotSpot's `MaxJavaStackTraceDepth`.
pub const MAX_DEPTH: usize = 1024;
const NATIVE_PC: i32 = -1;
/// Ends the numbers if the frame that threw is left out of them.
const TOP_IS_HIDDEN: i32 = 0;

pub fn natives(class: &mut ClassNatives) {
    class.add("fillInStackTrace", fill_in);
}

pub fn null_pointer_natives(class: &mut ClassNatives) {
    class.add("getExtendedNPEMessage", extended_message);
}

fn fill_in(t: &mut Thread, this: Obj, _: i32) -> Result<Obj> {
    let is_own =
        |frame: &StackFrame, name| t.is_instance(this, frame.method.class) && t.method(frame.method).name() == name;
    let mut frames = t
        .frames()
        .skip_while(|frame| is_own(frame, "fillInStackTrace"))
        .skip_while(|frame| is_own(frame, "<init>"))
        .peekable();
    let is_top_hidden = frames.peek().is_some_and(|frame| is_hidden(t, frame.method));
    let (mut numbers, mut mirrors) = (Vec::with_capacity(128), Vec::new());
    for StackFrame { method, pc } in frames.filter(|frame| !is_hidden(t, frame.method)).take(MAX_DEPTH) {
        numbers.extend([method.class.0 as i32, method.index as i32, pc.map_or(NATIVE_PC, |pc| pc as i32)]);
        let class = t.class(method.class);
        if class.loader() != LoaderId::BOOT && mirrors.last() != Some(&class.mirror()) {
            mirrors.push(class.mirror());
        }
    }
    let depth = numbers.len() / 3;
    numbers.extend(is_top_hidden.then_some(TOP_IS_HIDDEN));
    mirrors.insert(0, t.array_from(&numbers)?);
    let backtrace = t.object_array_from(t.well_known.object, mirrors, |_, object| Ok(object))?;
    t.set(this, BACKTRACE, Some(backtrace))?;
    if t.jdk_has_modules() {
        t.set(this, DEPTH, depth as i32)?;
    }
    t.set(this, STACK_TRACE, None).map(|()| this)
}

/// The `int[]` of a backtrace, and its length.
fn numbers(t: &Thread, backtrace: Option<Obj>) -> Option<(Obj, usize)> {
    let numbers = t.heap.element::<Option<Obj>>(backtrace?, 0)?;
    Some((numbers, t.heap.array_length(numbers)))
}

/// The frames in a `Throwable.backtrace`.
pub fn frames_in(t: &Thread, backtrace: Option<Obj>) -> impl ExactSizeIterator<Item = StackFrame> {
    let numbers = numbers(t, backtrace);
    (0..numbers.map_or(0, |(_, length)| length / 3)).map(move |depth| {
        let mut frame = [0i32; 3];
        numbers.inspect(|&(array, _)| t.heap.read_elements(array, 3 * depth, &mut frame));
        let [class, index, pc] = frame;
        StackFrame {
            method: MethodId { class: ClassId(class as u32), index: index as u32 },
            pc: u32::try_from(pc).ok(),
        }
    })
}

pub fn frames_of(t: &mut Thread, throwable: Obj) -> Result<impl ExactSizeIterator<Item = StackFrame>> {
    let backtrace = t.get(throwable, BACKTRACE)?;
    Ok(frames_in(t, backtrace))
}

fn extended_message(t: &mut Thread, this: Obj) -> Result<Option<Obj>> {
    let backtrace = t.get(this, BACKTRACE)?;
    let is_top_shown = numbers(t, backtrace).is_none_or(|(_, length)| length.is_multiple_of(3));
    let top = frames_in(t, backtrace).next().filter(|_| is_top_shown && !t.platform.is_android());
    let message = top.and_then(|frame| null_message::in_hotspots_words(t.method(frame.method), frame.pc?));
    mirror::optional_string(t, message)
}
