//! Frames as `StackTraceElement`s.

use clinit_linker::Rule;
use clinit_reflect::frames::is_hidden;
use clinit_reflect::mirror;
use clinit_vm::{ClassNatives, Field, Obj, Result, StackFrame, Thread, ThreadId};

use super::throwable::{self, MAX_DEPTH};
use super::walker;

const ELEMENT: &str = "java/lang/StackTraceElement";
const NATIVE_LINE: i32 = -2;
const UNKNOWN_LINE: i32 = -1;

pub fn natives(class: &mut ClassNatives) {
    class
        .add("initStackTraceElements", |t: &mut Thread, elements, throwable| {
            let frames = throwable::frames_of(t, throwable)?.collect();
            fill_all(t, elements, frames)
        })
        .add("initStackTraceElements", |t: &mut Thread, elements, backtrace: Obj, _depth: i32| {
            fill_all(t, elements, throwable::frames_in(t, Some(backtrace)).collect())
        })
        .add("initStackTraceElement", |t: &mut Thread, element, info| {
            let frame = walker::frame_of(t, info)?;
            fill(t, element, frame)
        });
}

fn fill_all(t: &mut Thread, elements: Obj, frames: Vec<StackFrame>) -> Result<()> {
    let elements = t.object_elements(elements).into_iter().flatten();
    elements.zip(frames).try_for_each(|(element, frame)| t.scope(|t| fill(t, element, frame)))
}

pub fn new_element(t: &mut Thread, frame: StackFrame) -> Result<Obj> {
    let class = t.boot_class(ELEMENT)?;
    let element = t.new_instance(class)?;
    fill(t, element, frame).map(|()| element)
}

/// What another thread, or this one, is running.
pub fn of_thread(t: &mut Thread, thread: ThreadId) -> Result<Obj> {
    let frames: Vec<_> = t.frames_of(thread).filter(|frame| !is_hidden(t, frame.method)).take(MAX_DEPTH).collect();
    // The thread may move on while the elements are made.
    for frame in &frames {
        t.root(t.mirror(frame.method.class));
    }
    let class = t.boot_class(ELEMENT)?;
    t.object_array_from(class, frames, new_element)
}

pub fn fill(t: &mut Thread, element: Obj, frame: StackFrame) -> Result<()> {
    let class = t.class(frame.method.class).linked().clone();
    let (mirror, def) = (t.mirror(class.id), class.def().expect("a class with methods is defined"));
    let method = def.method(frame.method.index);
    let line = match frame.pc {
        Some(pc) => method.line_of(pc).map_or(UNKNOWN_LINE, |line| line as i32),
        None if method.access().is_native() => NATIVE_LINE,
        None => method.line_of(0).map_or(UNKNOWN_LINE, |line| line as i32),
    };
    let (line, file) = match frame.pc {
        Some(pc) if line == UNKNOWN_LINE && class.is_dex() && t.platform.has(Rule::DexOffsetAsLine) => {
            (pc as i32, None)
        }
        _ => (line, def.source_file()),
    };
    t.set(element, Field::new(ELEMENT, "lineNumber"), line)?;
    let class_name = mirror::name(t, mirror)?;
    t.set(element, Field::new(ELEMENT, "declaringClass"), class_name)?;
    set_text(t, element, "methodName", Some(method.name()))?;
    set_text(t, element, "fileName", file)?;
    if !t.jdk_has_modules() {
        return Ok(());
    }
    t.set(element, Field::new(ELEMENT, "declaringClassObject"), mirror)?;
    if t.platform.is_android() {
        return Ok(());
    }
    if let Some(loader) = t.loader_object(class.loader) {
        let name: Option<Obj> = t.get(loader, Field::new("java/lang/ClassLoader", "name"))?;
        t.set(element, Field::new(ELEMENT, "classLoaderName"), name)?;
    }
    let module = t.modules.module_of(&class);
    let version = t.modules.declaration(&module).and_then(|declaration| declaration.version.clone());
    set_text(t, element, "moduleName", module.name.as_deref())?;
    set_text(t, element, "moduleVersion", version.as_deref())
}

fn set_text(t: &mut Thread, element: Obj, field: &'static str, text: Option<&str>) -> Result<()> {
    let text = text.map(|text| t.interned(text)).transpose()?;
    t.set(element, Field::new(ELEMENT, field), text)
}
