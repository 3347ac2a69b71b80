//! Resolving a class's constants and call sites, each of them once (JVMS §5.4.3).

use std::cell::RefCell;

use clinit_linker::{self as linker, ClassUse};
use clinit_model::{CallSiteIndex, ClassIndex, Constant, FieldType, StringIndex, mutf8};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Running;
use crate::{CallTarget, ClassId, JavaString, Kind, MethodId, Obj, Result, Thread, Thrown, Value};

/// Something in a class whose resolution is remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Symbol {
    MethodType(u32),
    MethodHandle(u32),
    Dynamic(u32),
    PatchedString(u32),
    /// In dex, instructions share a call site.
    CallSite(u32),
    Instruction {
        method: u32,
        pc: u32,
    },
}

type Memory<T> = RefCell<FxHashMap<Symbol, Result<T, Obj>>>;

impl Thread {
    /// The value of a loadable constant of the class `from`.
    pub fn resolve_constant(&mut self, from: ClassId, constant: Constant) -> Result<Value> {
        let runtime = self.runtime();
        match constant {
            Constant::Null => Ok(Value::NULL),
            Constant::Int(value) => Ok(Value::Int(value)),
            Constant::Long(value) => Ok(Value::Long(value)),
            Constant::Float(value) => Ok(Value::Float(value)),
            Constant::Double(value) => Ok(Value::Double(value)),
            Constant::String(index) => self.resolve_string(from, index).map(Value::from),
            Constant::Class(index) => {
                let class = self.resolve_class(from, index, ClassUse::Constant)?;
                Ok(self.mirror(class).into())
            }
            Constant::MethodType(index) => self.constant_once(from, Symbol::MethodType(index.0), |t| {
                let class = t.class(from).clone();
                let descriptor =
                    class.def().and_then(|def| def.method_type(index)).ok_or_else(|| t.bad_constant(from))?;
                runtime.method_type(t, from, descriptor).map(Value::from)
            }),
            Constant::MethodHandle(index) => self.constant_once(from, Symbol::MethodHandle(index.0), |t| {
                runtime.method_handle(t, from, index).map(Value::from)
            }),
            Constant::Dynamic(index) => {
                self.constant_once(from, Symbol::Dynamic(index.0), |t| runtime.dynamic_constant(t, from, index))
            }
        }
    }

    /// The class that the code of `from` names by `index`.
    pub fn resolve_class(&mut self, from: ClassId, index: ClassIndex, usage: ClassUse) -> Result<ClassId> {
        let linked = self.class(from).linked().clone();
        let def = linked.def().expect("only a defined class has constants");
        let name = def.class_ref(index).ok_or_else(|| self.bad_constant(from))?;
        // Dex can name primitive types.
        if name.len() == 1 && !matches!(def.type_ref(index), Some(FieldType::Reference(_))) {
            return Ok(self.well_known.primitive(Kind::of(name)));
        }
        Ok(self.linking(|t| linker::resolve_class(t, &linked, name, usage))?.id)
    }

    /// Makes a string constant of a hidden class stand for any object, as JDK 8's `defineAnonymousClass` can.
    pub fn patch_string(&mut self, class: ClassId, index: StringIndex, object: Obj) {
        self.class(class).retain(object);
        self.class(class).running().constants.borrow_mut().insert(Symbol::PatchedString(index.0), Ok(object.into()));
    }

    fn resolve_string(&mut self, from: ClassId, index: StringIndex) -> Result<Obj> {
        let class = self.class(from).clone();
        if class.linked().is_hidden()
            && let Some(&Ok(Value::Reference(Some(patch)))) =
                class.running().constants.borrow().get(&Symbol::PatchedString(index.0))
        {
            return Ok(patch);
        }
        let bytes = class.def().and_then(|def| def.string(index)).ok_or_else(|| self.bad_constant(from))?;
        if bytes.is_ascii() {
            return self.interned_from(JavaString::Latin1(bytes));
        }
        self.interned_from(JavaString::Utf16(&mutf8::utf16(bytes).collect::<Vec<_>>()))
    }

    /// Links the `invokedynamic` at `pc` of `caller`.
    pub(crate) fn resolve_call_site(&mut self, caller: MethodId, pc: u32, site: CallSiteIndex) -> Result<CallTarget> {
        let is_dex = self.class(caller.class).linked().is_dex();
        let symbol = if is_dex { Symbol::CallSite(site.0) } else { Symbol::Instruction { method: caller.index, pc } };
        self.call_site_once(caller.class, symbol, |t| t.runtime().link_call_site(t, caller, pc, site))
    }

    /// Links the call of a signature-polymorphic method at `pc` of `caller`.
    pub(crate) fn resolve_polymorphic(
        &mut self,
        caller: MethodId,
        pc: u32,
        method: MethodId,
        descriptor: &str,
    ) -> Result<CallTarget> {
        self.call_site_once(caller.class, Symbol::Instruction { method: caller.index, pc }, |t| {
            t.runtime().link_polymorphic(t, caller.class, method, descriptor)
        })
    }

    fn constant_once(
        &mut self,
        from: ClassId,
        symbol: Symbol,
        resolve: impl FnOnce(&mut Thread) -> Result<Value>,
    ) -> Result<Value> {
        self.once(
            from,
            symbol,
            |running| &running.constants,
            |t| {
                let value = resolve(t)?;
                value.object().inspect(|&object| t.class(from).retain(object));
                Ok(value)
            },
        )
    }

    fn call_site_once(
        &mut self,
        from: ClassId,
        symbol: Symbol,
        link: impl FnOnce(&mut Thread) -> Result<CallTarget>,
    ) -> Result<CallTarget> {
        self.once(
            from,
            symbol,
            |running| &running.call_sites,
            |t| {
                let target = link(t)?;
                let needed = match target {
                    CallTarget::Method { method, appendix } => [appendix, Some(t.mirror(method.class))],
                    CallTarget::Native { keep, .. } => [keep, None],
                    CallTarget::Computed(_) => [None, None],
                };
                needed.into_iter().flatten().for_each(|object| t.class(from).retain(object));
                Ok(target)
            },
        )
    }

    /// Threads may resolve a symbol side by side. The first to finish decides for all.
    fn once<T: Clone>(
        &mut self,
        from: ClassId,
        symbol: Symbol,
        memory: fn(&Running) -> &Memory<T>,
        resolve: impl FnOnce(&mut Thread) -> Result<T>,
    ) -> Result<T> {
        let class = self.class(from).clone();
        let memory = memory(class.running());
        let known = memory.borrow().get(&symbol).cloned();
        if let Some(outcome) = known {
            return outcome.map_err(|error| self.repeat_error(error));
        }
        self.check_native_stack()?;
        let outcome = match resolve(self) {
            Ok(value) => Ok(value),
            Err(thrown @ Thrown::Exception(error)) if self.is_linkage_error(thrown) => {
                class.retain(error);
                Err(error)
            }
            Err(thrown) => return Err(thrown),
        };
        let outcome = memory.borrow_mut().entry(symbol).or_insert(outcome).clone();
        outcome.map_err(|error| self.throw_object(error))
    }

    /// Verified code never names one.
    #[cold]
    pub fn bad_constant(&mut self, class: ClassId) -> Thrown {
        let message = format!("Bad constant reference in class {}", self.class(class).binary_name());
        self.throw("java/lang/VerifyError", message)
    }
}
