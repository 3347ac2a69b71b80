//! The frames that a `Throwable` remembers.
//!
//! Its `backtrace` is an `Object[]`: an `int[]` with three numbers for each frame, and then the mirrors that keep
//! those frames' classes from being unloaded.

use clinit_reflect::frames::{is_hidden, name_of};
use clinit_reflect::mirror;
use clinit_vm::{
    ARRAY_BASE, ClassId, ClassNatives, Field, Kind, LoaderId, MethodId, Mutator, Obj, Result, StackFrame, Thread,
};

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
    class.add("fillInStackTrace", fill_in).with_walker(|t| {
        let layout = Layout::find(t)?;
        Ok(move |t: &mut Mutator, this: Obj, _: i32| {
            let (trace, known) = (Trace::capture(t, this, t.frames()?), t.well_known());
            let [ints, objects] = [Kind::Int, Kind::Reference].map(|kind| known.array_of(kind));
            let numbers = t.new_array(ints, Kind::Int, trace.numbers.len() as u32)?;
            let backtrace = t.new_array(objects, Kind::Reference, 1 + trace.mirrors.len() as u32)?;
            Some(trace.store(t, layout, this, numbers, backtrace))
        })
    });
}

pub fn null_pointer_natives(class: &mut ClassNatives) {
    class.add("getExtendedNPEMessage", extended_message);
}

fn fill_in(t: &mut Thread, this: Obj, _: i32) -> Result<Obj> {
    let (layout, trace) = (Layout::find(t)?, Trace::capture(t.as_ref(), this, t.frames()));
    let numbers = t.new_primitive_array(Kind::Int, trace.numbers.len() as i32)?;
    let backtrace = t.new_object_array(t.well_known.object, 1 + trace.mirrors.len() as i32)?;
    Ok(trace.store(t.mutator(), layout, this, numbers, backtrace))
}

/// The offsets of a `Throwable`'s fields. JDK 8 keeps no depth.
#[derive(Clone, Copy)]
struct Layout {
    backtrace: u32,
    depth: Option<u32>,
    stack_trace: u32,
}

impl Layout {
    fn find(t: &mut Thread) -> Result<Layout> {
        let depth = t.jdk_has_modules().then(|| t.offset_of(DEPTH)).transpose()?;
        Ok(Layout { backtrace: t.offset_of(BACKTRACE)?, depth, stack_trace: t.offset_of(STACK_TRACE)? })
    }
}

/// What is to go into a backtrace. The frames keep the mirrors alive meanwhile.
struct Trace {
    numbers: Vec<i32>,
    mirrors: Vec<Obj>,
}

impl Trace {
    fn capture(t: &Mutator, throwable: Obj, frames: impl Iterator<Item = StackFrame>) -> Trace {
        let is_own = |frame: &StackFrame, name| {
            t.is_subtype(t.class_of(throwable), frame.method.class) && name_of(t, frame.method) == name
        };
        let frames = frames.skip_while(|frame| is_own(frame, "fillInStackTrace"));
        let mut frames = frames.skip_while(|frame| is_own(frame, "<init>")).peekable();
        let is_top_hidden = frames.peek().is_some_and(|frame| is_hidden(t, frame.method));
        let (mut numbers, mut mirrors) = (Vec::with_capacity(128), Vec::new());
        for StackFrame { method, pc } in frames.filter(|frame| !is_hidden(t, frame.method)).take(MAX_DEPTH) {
            numbers.extend([method.class.0 as i32, method.index as i32, pc.map_or(NATIVE_PC, |pc| pc as i32)]);
            let mirror = t.mirror(method.class);
            if t.linked(method.class).loader != LoaderId::BOOT && mirrors.last() != Some(&mirror) {
                mirrors.push(mirror);
            }
        }
        numbers.extend(is_top_hidden.then_some(TOP_IS_HIDDEN));
        Trace { numbers, mirrors }
    }

    /// Fills the two new arrays, and gives the throwable, which then has them.
    fn store(self, t: &mut Mutator, layout: Layout, throwable: Obj, numbers: Obj, backtrace: Obj) -> Obj {
        let offsets = || (ARRAY_BASE..).step_by(size_of::<i32>());
        offsets().zip(&self.numbers).for_each(|(offset, &number)| t.write(numbers, offset, number));
        let objects = [numbers].into_iter().chain(self.mirrors);
        offsets().zip(objects).for_each(|(offset, object)| t.write(backtrace, offset, object));
        t.write(throwable, layout.backtrace, backtrace);
        layout.depth.inspect(|&offset| t.write(throwable, offset, (self.numbers.len() / 3) as i32));
        t.write(throwable, layout.stack_trace, None::<Obj>);
        throwable
    }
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
