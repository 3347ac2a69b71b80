//! Resolving a class's constants and call sites, each of them once (JVMS §5.4.3).
//!
//! The first outcome stands: a value is given again, and a `LinkageError` is thrown again.

use std::cell::RefCell;

use clinit_linker::{self as linker, ClassUse};
use clinit_model::{CallSiteIndex, ClassIndex, Constant, DynamicIndex, FieldType, StringIndex, mutf8};
use rustc_hash::FxHashMap;

use crate::machine::Symbol;
use crate::{CallTarget, Class, ClassId, JavaString, Kind, MethodId, Obj, Result, Thread, Thrown, Value};

/// How each symbol of one class has resolved. An `Err` is a `LinkageError`.
type Outcomes<T> = RefCell<FxHashMap<Symbol, Result<T, Obj>>>;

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
        // Unlike a class file, a dex file can name a primitive type here.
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
        let class = self.class(from).clone();
        self.resolve_symbol_once(&class, &class.running().constants, symbol, |t| {
            let value = resolve(t)?;
            if let Some(object) = value.object() {
                class.retain(object);
            }
            Ok(value)
        })
    }

    fn call_site_once(
        &mut self,
        from: ClassId,
        symbol: Symbol,
        link: impl FnOnce(&mut Thread) -> Result<CallTarget>,
    ) -> Result<CallTarget> {
        let class = self.class(from).clone();
        self.resolve_symbol_once(&class, &class.running().call_sites, symbol, |t| {
            let target = link(t)?;
            // What the target needs must live as long as the class that calls it.
            let needed = match target {
                CallTarget::Method { method, appendix } => [appendix, Some(t.mirror(method.class))],
                CallTarget::Native { keep, .. } => [keep, None],
                CallTarget::Computed(_) => [None, None],
            };
            for object in needed.into_iter().flatten() {
                class.retain(object);
            }
            Ok(target)
        })
    }

    /// Repeats the outcome that `symbol` has had, or else resolves it and remembers how that went.
    fn resolve_symbol_once<T: Clone>(
        &mut self,
        class: &Class,
        outcomes: &Outcomes<T>,
        symbol: Symbol,
        resolve: impl FnOnce(&mut Thread) -> Result<T>,
    ) -> Result<T> {
        let earlier = outcomes.borrow().get(&symbol).cloned();
        if let Some(outcome) = earlier {
            return outcome.map_err(|error| self.repeat_error(error, dynamic_name(class, symbol)));
        }
        self.check_native_stack()?;
        let outcome = match resolve(self) {
            Ok(value) => Ok(value),
            Err(thrown @ Thrown::Exception(error)) if self.is_linkage_error(thrown) => {
                class.retain(error);
                Err(error)
            }
            // Any other error, such as running out of memory, may not happen the next time.
            Err(thrown) => return Err(thrown),
        };
        // Threads may resolve a symbol side by side. The first to finish decides for all.
        let first = outcomes.borrow_mut().entry(symbol).or_insert(outcome).clone();
        first.map_err(|error| self.throw_object(error))
    }

    /// The error for an index that names no constant of the right kind. Verified code has none.
    #[cold]
    pub fn bad_constant(&mut self, class: ClassId) -> Thrown {
        let message = format!("Bad constant reference in class {}", self.class(class).binary_name());
        self.throw("java/lang/VerifyError", message)
    }
}

/// The name of a dynamic constant.
fn dynamic_name(class: &Class, symbol: Symbol) -> Option<&str> {
    let Symbol::Dynamic(index) = symbol else { return None };
    Some(class.def()?.dynamic_constant(DynamicIndex(index))?.name)
}
