//! `StackWalker`. It takes frames in batches, while the native that began the walk is still on the stack.

use clinit_reflect::frames::{is_caller_sensitive, is_hidden};
use clinit_vm::{ClassNatives, Field, LoaderId, Obj, Result, StackFrame, Thread};

use crate::state::state;

const FRAME_INFO: &str = "java/lang/StackFrameInfo";
const MEMBER_NAME: Field<Obj> = Field::new(FRAME_INFO, "memberName");
const BYTECODE_INDEX: Field<i32> = Field::new(FRAME_INFO, "bci");

const GET_CALLER_CLASS: i64 = 0x4;
const SHOW_HIDDEN_FRAMES: i64 = 0x20;

pub fn factory_natives(class: &mut ClassNatives) {
    class.add("checkStackWalkModes", |_: &mut Thread| Ok(true));
}

pub fn natives(class: &mut ClassNatives) {
    type Continuation = Option<Obj>;
    class
        .add("callStackWalk", walk)
        .add(
            "callStackWalk",
            |t: &mut Thread, this, mode, skip, _: Continuation, _: Continuation, count, start, buffer| {
                walk(t, this, mode, skip, count, start, buffer)
            },
        )
        .add("fetchStackFrames", |t: &mut Thread, _: Obj, _mode: i64, anchor, count, start, buffer| {
            fetch(t, anchor, count, start, buffer, fill_frame_info)
        });
}

fn walk(t: &mut Thread, this: Obj, mode: i64, skip: i32, count: i32, start: i32, buffer: Obj) -> Result<Option<Obj>> {
    with_open_walk(t, mode, skip, |t, anchor| {
        let end = fetch(t, anchor, count, start, buffer, fill_frame_info)?;
        t.call_virtual(this, "doStackWalk", "(JIIII)Ljava/lang/Object;", (anchor, skip, count, start, end))
    })
}

/// Notes the frames below the walker's own, and gives `consume` the anchor by which to [`fetch`] them.
pub fn with_open_walk<T>(
    t: &mut Thread,
    mode: i64,
    skip: i32,
    consume: impl FnOnce(&mut Thread, i64) -> Result<T>,
) -> Result<T> {
    let is_walker = |frame: &StackFrame| {
        let class = t.class(frame.method.class);
        let name = class.name();
        class.loader() == LoaderId::BOOT
            && (name == "java/lang/StackWalker" || name.starts_with("java/lang/StackStreamFactory$"))
    };
    let is_shown = |frame: &StackFrame| {
        mode & (SHOW_HIDDEN_FRAMES | GET_CALLER_CLASS) == SHOW_HIDDEN_FRAMES || !is_hidden(t, frame.method)
    };
    let mut frames: Vec<_> = t.frames().skip_while(is_walker).skip(skip as usize).filter(is_shown).collect();
    if mode & GET_CALLER_CLASS != 0 && frames.first().is_some_and(|frame| is_caller_sensitive(t, frame.method)) {
        let message =
            format!("StackWalker::getCallerClass called from @CallerSensitive {:?}", t.method(frames[0].method));
        return Err(t.throw("java/lang/UnsupportedOperationException", message));
    }
    frames.reverse();
    let walks = &mut state(t).stack_walks;
    walks.last_anchor += 1;
    let anchor = walks.last_anchor;
    walks.open.insert(anchor, frames);
    let result = consume(t, anchor);
    state(t).stack_walks.open.remove(&anchor);
    result
}

/// Puts up to `count` frames into a buffer of classes or of frame objects, from `start`. Gives the index after them.
pub fn fetch(
    t: &mut Thread,
    anchor: i64,
    count: i32,
    start: i32,
    buffer: Obj,
    fill: fn(&mut Thread, Obj, StackFrame) -> Result<()>,
) -> Result<i32> {
    let wants_classes = t.class_of(buffer).component_id() == Some(t.well_known.class);
    let end = start.saturating_add(count).min(t.heap.array_length(buffer) as i32);
    for index in start..end {
        let Some(frame) = state(t).stack_walks.open.get_mut(&anchor).and_then(Vec::pop) else { return Ok(index) };
        match t.get_element(buffer, index)? {
            Some(info) if !wants_classes => fill(t, info, frame)?,
            _ => t.set_element(buffer, index, Some(t.mirror(frame.method.class)))?,
        }
    }
    Ok(end)
}

fn fill_frame_info(t: &mut Thread, info: Obj, frame: StackFrame) -> Result<()> {
    let member = t.get(info, MEMBER_NAME)?;
    clinit_invoke::init_member_name(t, member, frame.method)?;
    t.set(info, BYTECODE_INDEX, frame.pc.unwrap_or_default() as i32)
}

/// The frame that a `StackFrameInfo` stands for.
pub fn frame_of(t: &mut Thread, info: Obj) -> Result<StackFrame> {
    let (member, pc) = (t.get(info, MEMBER_NAME)?, t.get(info, BYTECODE_INDEX)? as u32);
    let method = clinit_invoke::method_of_member(t, member)?;
    Ok(StackFrame { method, pc: Some(pc).filter(|_| !t.method(method).access().is_native()) })
}
