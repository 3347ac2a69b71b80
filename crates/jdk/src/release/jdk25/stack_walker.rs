//! `StackWalker`, whose natives now count frames, and whose frames no longer hold a `MemberName`.

use clinit_reflect::frames::{is_caller_sensitive, is_hidden};
use clinit_vm::{Field, InjectedField, Kind, MethodId, Natives, Obj, Result, StackFrame, Thread};

use crate::release::jdk17::Injected;
use crate::stack::trace;
use crate::stack::walker::{self, with_open_walk};

const CLASS_INFO: &str = "java/lang/ClassFrameInfo";
const FRAME_INFO: &str = "java/lang/StackFrameInfo";
const RESOLVED_METHOD: &str = "java/lang/invoke/ResolvedMethodName";

pub const RESOLVED_METHOD_FIELDS: Injected = (RESOLVED_METHOD, &[InjectedField { name: "vmIndex", kind: Kind::Int }]);

const CLASS_OR_METHOD: Field<Obj> = Field::new(CLASS_INFO, "classOrMemberName");
const FLAGS: Field<i32> = Field::new(CLASS_INFO, "flags");
const BYTECODE_INDEX: Field<i32> = Field::new(FRAME_INFO, "bci");
const METHOD_CLASS: Field<Obj> = Field::new(RESOLVED_METHOD, "vmholder");
const METHOD_INDEX: Field<i32> = Field::new(RESOLVED_METHOD, "vmIndex");

// The low flags are those of a `MemberName`, and the rest the walker's own.
const MEMBER_FLAGS: i32 = 0x00ff_ffff;
const CALLER_SENSITIVE: i32 = 1 << 20;
const HIDDEN: i32 = 1 << 22;

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/StackStreamFactory$AbstractStackWalker", |class| {
            class.add("callStackWalk", walk).add(
                "fetchStackFrames",
                |t: &mut Thread, _: Obj, _mode: i32, anchor, _last_count: i32, end, start, buffer| {
                    fetch(t, anchor, start, end, buffer)
                },
            );
        })
        .class(FRAME_INFO, |class| {
            class.add("expandStackFrameInfo", expand);
        })
        .class("java/lang/StackTraceElement", |class| {
            class.add("initStackTraceElement", |t: &mut Thread, element, info| {
                let frame = frame_of(t, info)?;
                trace::fill(t, element, frame)
            });
        });
}

#[expect(clippy::too_many_arguments, reason = "the native's signature")]
fn walk(
    t: &mut Thread,
    this: Obj,
    mode: i32,
    skip: i32,
    _scope: Option<Obj>,
    _continuation: Option<Obj>,
    end: i32,
    start: i32,
    buffer: Obj,
) -> Result<Option<Obj>> {
    with_open_walk(t, mode.into(), skip, |t, anchor| {
        let count = fetch(t, anchor, start, end, buffer)?;
        t.call_virtual(this, "doStackWalk", "(JIIII)Ljava/lang/Object;", (anchor, skip, count, start, start + count))
    })
}

/// Says how many frames it filled in.
fn fetch(t: &mut Thread, anchor: i64, start: i32, end: i32, buffer: Obj) -> Result<i32> {
    Ok(walker::fetch(t, anchor, end - start, start, buffer, fill)? - start)
}

fn fill(t: &mut Thread, info: Obj, StackFrame { method, pc }: StackFrame) -> Result<()> {
    let mut flags = t.get(info, FLAGS)? & !MEMBER_FLAGS | i32::from(t.method(method).access().modifiers());
    flags |= if is_caller_sensitive(t, method) { CALLER_SENSITIVE } else { 0 };
    flags |= if is_hidden(t, method) { HIDDEN } else { 0 };
    t.set(info, FLAGS, flags)?;
    if t.class_of(info).name() == CLASS_INFO {
        return t.set(info, CLASS_OR_METHOD, t.mirror(method.class));
    }
    let resolved = t.construct(RESOLVED_METHOD, "()V", ())?;
    t.set(resolved, METHOD_CLASS, t.mirror(method.class))?;
    t.set(resolved, METHOD_INDEX, method.index as i32)?;
    t.set(info, CLASS_OR_METHOD, resolved)?;
    t.set(info, BYTECODE_INDEX, pc.unwrap_or_default() as i32)
}

fn frame_of(t: &mut Thread, info: Obj) -> Result<StackFrame> {
    let (resolved, pc) = (t.get(info, CLASS_OR_METHOD)?, t.get(info, BYTECODE_INDEX)? as u32);
    let (class, index) = (t.get(resolved, METHOD_CLASS)?, t.get(resolved, METHOD_INDEX)? as u32);
    let method = MethodId { class: t.mirrored(class), index };
    Ok(StackFrame { method, pc: Some(pc).filter(|_| !t.method(method).access().is_native()) })
}

/// Fills in the method's name and descriptor.
fn expand(t: &mut Thread, info: Obj) -> Result<()> {
    let method = frame_of(t, info)?.method;
    let method = t.linked_method(method);
    for (name, text) in [("name", method.name()), ("type", method.descriptor())] {
        let field = Field::<Option<Obj>>::new(FRAME_INFO, name);
        if t.get(info, field)?.is_none() {
            let text = t.interned(text)?;
            t.set(info, field, Some(text))?;
        }
    }
    Ok(())
}
