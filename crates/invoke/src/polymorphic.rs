//! Calls of signature-polymorphic methods (JVMS §2.9.3).
//!
//! The JDK links the public ones, such as `invokeExact` and `VarHandle.get`, to adapters. Those end in the intrinsics,
//! which jump to the method that a handle or a trailing `MemberName` holds.

use std::rc::Rc;

use clinit_model::ReferenceKind;
use clinit_vm::{CallTarget, ChosenBy, ClassId, Computed, Field, MethodId, Mutator, Obj, Result, Thread};

use super::bootstrap::ask_for_adapter;
use super::constant::method_type;
use super::member_name;

const METHOD_HANDLE: &str = "java/lang/invoke/MethodHandle";
const FORM: Field<Obj> = Field::new(METHOD_HANDLE, "form");
const ENTRY: Field<Obj> = Field::new("java/lang/invoke/LambdaForm", "vmentry");

pub fn link_polymorphic(t: &mut Thread, from: ClassId, method: MethodId, descriptor: &str) -> Result<CallTarget> {
    if let Some(intrinsic) = Intrinsic::of(t, method) {
        let layout = Layout::find(t)?;
        return Ok(CallTarget::Computed(Rc::new(Computed {
            choose: Box::new(move |t, arguments| intrinsic.choose(t, layout, arguments)),
            choose_quickly: Box::new(move |t, arguments| intrinsic.choose_quickly(t, layout, arguments)),
            chosen_by: match intrinsic {
                Intrinsic::Enter => ChosenBy::FirstArgument,
                Intrinsic::CallStatic | Intrinsic::CallSpecial => ChosenBy::LastArgument,
                Intrinsic::Dispatch => ChosenBy::Receiver,
            },
        })));
    }
    let name = t.method(method).name().to_owned();
    let (name, ty) = (t.interned(&name)?, method_type(t, from, descriptor)?);
    let (caller, declarer) = (t.mirror(from), t.mirror(method.class));
    let kind = ReferenceKind::InvokeVirtual as i32;
    ask_for_adapter(t, "linkMethod", vec![caller.into(), kind.into(), declarer.into(), name.into(), ty.into()])
}

pub fn is_polymorphic(t: &Thread, method: MethodId) -> bool {
    let declared = t.method(method);
    matches!(t.class(method.class).name(), METHOD_HANDLE | "java/lang/invoke/VarHandle")
        && declared.access().is_native()
        && declared.access().is_varargs()
}

#[derive(Clone, Copy)]
pub(super) enum Intrinsic {
    /// `invokeBasic`: runs the code that the handle in the first argument was compiled to.
    Enter,
    /// `linkToStatic`
    CallStatic,
    /// `linkToSpecial`
    CallSpecial,
    /// `linkToVirtual` and `linkToInterface`
    Dispatch,
}

impl Intrinsic {
    pub fn of(t: &Thread, method: MethodId) -> Option<Intrinsic> {
        if t.class(method.class).name() != METHOD_HANDLE {
            return None;
        }
        match t.method(method).name() {
            "invokeBasic" => Some(Intrinsic::Enter),
            "linkToStatic" => Some(Intrinsic::CallStatic),
            "linkToSpecial" => Some(Intrinsic::CallSpecial),
            "linkToVirtual" | "linkToInterface" => Some(Intrinsic::Dispatch),
            _ => None,
        }
    }

    /// The method that a call with these argument registers goes on to.
    fn choose(self, t: &mut Thread, layout: Layout, arguments: &[u32]) -> Result<MethodId> {
        match self {
            Intrinsic::Enter => enter(t, layout, arguments),
            Intrinsic::CallStatic => call_fixed(t, layout, arguments),
            Intrinsic::CallSpecial => call_special(t, layout, arguments),
            Intrinsic::Dispatch => dispatch(t, layout, arguments),
        }
    }

    /// As [`choose`](Self::choose), where nothing is to be thrown or selected anew.
    fn choose_quickly(self, t: &Mutator, layout: Layout, arguments: &[u32]) -> Option<MethodId> {
        let (first, last) = (Obj::from_bits(*arguments.first()?), Obj::from_bits(*arguments.last()?));
        let method_of = |member_name| member_name::unpack(t.read(member_name, layout.target));
        let method = match self {
            Intrinsic::Enter => {
                method_of(t.read::<Option<Obj>>(t.read::<Option<Obj>>(first?, layout.form)?, layout.entry)?)
            }
            Intrinsic::CallStatic => method_of(last?),
            Intrinsic::CallSpecial => first.and(method_of(last?)),
            Intrinsic::Dispatch => t.selected(t.class_of(first?), method_of(last?)?),
        };
        method.filter(|method| method.class != layout.method_handle)
    }
}

/// What the intrinsics read at every call.
#[derive(Clone, Copy)]
struct Layout {
    method_handle: ClassId,
    form: u32,
    entry: u32,
    target: u32,
}

impl Layout {
    fn find(t: &mut Thread) -> Result<Layout> {
        Ok(Layout {
            method_handle: t.boot_class(METHOD_HANDLE)?,
            form: t.offset_of(FORM)?,
            entry: t.offset_of(ENTRY)?,
            target: t.offset_of(member_name::TARGET)?,
        })
    }

    #[inline]
    fn method(self, t: &mut Thread, member_name: Option<Obj>) -> Result<MethodId> {
        let method = member_name.and_then(|member_name| member_name::unpack(t.heap.read(member_name, self.target)));
        method.ok_or_else(|| t.throw("java/lang/InternalError", "MemberName not resolved"))
    }
}

fn receiver(t: &mut Thread, arguments: &[u32]) -> Result<Obj> {
    arguments.first().copied().and_then(Obj::from_bits).ok_or_else(|| t.null_pointer())
}

fn enter(t: &mut Thread, layout: Layout, arguments: &[u32]) -> Result<MethodId> {
    let handle = receiver(t, arguments)?;
    let form: Option<Obj> = t.heap.read(handle, layout.form);
    let entry = form.and_then(|form| t.heap.read(form, layout.entry));
    layout.method(t, entry)
}

fn call_fixed(t: &mut Thread, layout: Layout, arguments: &[u32]) -> Result<MethodId> {
    let (&member_name, arguments) = arguments.split_last().unwrap_or((&0, &[]));
    let method = layout.method(t, Obj::from_bits(member_name))?;
    // A handle may stand for an intrinsic, when the JDK interprets a form before it compiles it.
    match (method.class == layout.method_handle).then(|| Intrinsic::of(t, method)).flatten() {
        Some(intrinsic) => intrinsic.choose(t, layout, arguments),
        None => Ok(method),
    }
}

fn call_special(t: &mut Thread, layout: Layout, arguments: &[u32]) -> Result<MethodId> {
    receiver(t, arguments)?;
    call_fixed(t, layout, arguments)
}

fn dispatch(t: &mut Thread, layout: Layout, arguments: &[u32]) -> Result<MethodId> {
    let receiver = receiver(t, arguments)?;
    let method = layout.method(t, arguments.last().copied().and_then(Obj::from_bits))?;
    t.select(t.heap.class_of(receiver), method)
}
