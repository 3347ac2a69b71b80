//! The invoke instructions. A method that is missing or out of reach is an error only when its instruction runs.

use clinit_dex::{Args, CallSiteIdx, InvokeKind, MethodHandleKind, MethodId, MethodIdx, ProtoIdx, Reg, TypeIdx};
use clinit_linker::{Class, Method, find_method};
use clinit_model::descriptor::{java_method, java_type};

use super::Check;
use super::hierarchy::{Fit, Name};
use super::method::MethodVerifier;
use super::types::Type;

impl MethodVerifier<'_, '_> {
    pub fn invoke(&mut self, kind: InvokeKind, method: MethodIdx, args: Args) -> Check {
        let id = self.dex.method_id(method)?;
        let is_constructor = match self.dex.string_bytes(id.name)? {
            b"<init>" if kind == InvokeKind::Direct => true,
            b"<clinit>" if kind == InvokeKind::Direct => {
                reject!("rejecting call to class initializer {}", self.show_method(id)?)
            }
            [b'<', ..] => reject!("rejecting non-direct call to constructor {}", self.show_method(id)?),
            _ => false,
        };
        if matches!(kind, InvokeKind::Virtual | InvokeKind::Super)
            && self.private_methods.binary_search(&method).is_ok()
        {
            reject!("invoke-super/virtual can't be used on private method {}", self.show_method(id)?);
        }
        self.check_outs(args)?;
        let Some(receiver) = args.get(0).filter(|_| kind != InvokeKind::Static) else {
            return self.pass(id.proto, args, 0);
        };
        let ty = self.get(receiver);
        let adjusted = self.receiver(receiver, is_constructor)?;
        match kind {
            // The call itself checks that the receiver implements the interface.
            InvokeKind::Interface => {}
            // The call cannot be linked, and throws that error whatever its receiver is.
            InvokeKind::Super if !self.hierarchy.may_be_supertype_of_own(id.class.into()) => {}
            InvokeKind::Super => {
                self.check_receiver(receiver, adjusted, id)?;
                // The method that runs is that of the caller's direct superclass, which the named class may be far above.
                if self.hierarchy.fit(ty, self.hierarchy.own) != Fit::Yes {
                    self.assume(receiver, self.hierarchy.own);
                }
            }
            _ => self.check_receiver(receiver, adjusted, id)?,
        }
        self.pass(id.proto, args, 1)?;
        if is_constructor {
            self.initialize(ty, adjusted)?;
        }
        Ok(())
    }

    pub fn invoke_polymorphic(&mut self, method: MethodIdx, proto: ProtoIdx, args: Args) -> Check {
        let id = self.dex.method_id(method)?;
        let class = self.dex.type_descriptor(id.class)?;
        if !matches!(class, "Ljava/lang/invoke/MethodHandle;" | "Ljava/lang/invoke/VarHandle;") {
            reject!("Signature polymorphic method in unsuppported class: {}", java_type(class));
        }
        // The arguments are checked against the call's own `proto`. That would be unsound for a method with a fixed
        // signature, so the target must be signature polymorphic.
        let (name, descriptor) = (self.dex.string(id.name)?, self.dex.method_descriptor(id.proto)?);
        let found = self.hierarchy.class(id.class.into()).map(|class| class.method(name, descriptor));
        let is_polymorphic = |method: &Method| method.access().is_native() && method.access().is_varargs();
        if found.is_some_and(|method| !method.as_ref().is_some_and(is_polymorphic)) {
            reject!("Signature polymorphic method name invalid: {name}");
        }
        self.check_outs(args)?;
        let receiver = args.get(0).unwrap_or_default();
        let ty = self.receiver(receiver, false)?;
        self.check_receiver(receiver, ty, id)?;
        self.pass(proto, args, 1)
    }

    pub fn invoke_custom(&mut self, index: CallSiteIdx, args: Args) -> Check {
        let site = self.dex.call_site(index)?;
        let kind = self.dex.method_handle(site.bootstrap)?.kind;
        if kind != MethodHandleKind::InvokeStatic {
            reject!("Call site #{} argument 0 method handle type is not InvokeStatic: {}", index.0, kind as u8);
        }
        self.check_outs(args)?;
        self.pass(site.proto, args, 0)
    }

    /// Whether a value of type `ty` is known to be an instance of `class`.
    pub fn is_instance(&mut self, ty: Type, class: &Class) -> bool {
        let Type::Reference { name, .. } = ty else { return false };
        self.hierarchy.class(name).is_some_and(|known| known.is_subtype_of(class))
    }

    fn check_outs(&self, args: Args) -> Check {
        if args.len() > self.code.outs_size.into() {
            reject!("invalid argument count ({}) exceeds outsSize ({})", args.len(), self.code.outs_size);
        }
        Ok(())
    }

    /// The type of a receiver, as it will be once it is initialised.
    fn receiver(&mut self, register: Reg, is_constructor: bool) -> Check<Type> {
        match self.get(register) {
            ty if !ty.is_reference() => {
                reject!("tried to get class from non-reference register v{register} (type={})", self.show(ty))
            }
            ty if ty.is_uninitialized() && !is_constructor => reject!("'this' arg must be initialized"),
            Type::Uninitialized { class, .. } => Ok(Type::exactly(TypeIdx(class.into()).into())),
            Type::UninitializedThis => Ok(Type::of(self.hierarchy.own)),
            ty => Ok(ty),
        }
    }

    /// The receiver must be an instance of the class that declares the method. So a new object may be given the
    /// constructor of any of its superclasses, which R8 relies on.
    #[inline]
    fn check_receiver(&mut self, register: Reg, ty: Type, id: MethodId) -> Check {
        let named = Name::from(id.class);
        match self.hierarchy.fit(ty, named) {
            Fit::Yes => {}
            Fit::Unproven => self.assume(register, named),
            Fit::No => {
                let (name, descriptor) = (self.dex.string(id.name)?, self.dex.method_descriptor(id.proto)?);
                let method = self.hierarchy.class(named).and_then(|class| find_method(&class, name, descriptor));
                // If lookup ends at an interface's abstract method, the receiver must be an instance of the named
                // class.
                let method = method.filter(|method| !(method.class.is_interface() && method.access().is_abstract()));
                let declaring = method.map(|method| method.class);
                if !declaring.as_ref().is_some_and(|class| class.is_interface() || self.is_instance(ty, class)) {
                    let wanted = declaring.map_or(named, |class| self.hierarchy.name_of(class));
                    let (ty, wanted) = (self.show(self.get(register)), self.show(Type::of(wanted)));
                    reject!("'this' argument '{ty}' not instance of '{wanted}'");
                }
            }
        }
        Ok(())
    }

    fn initialize(&mut self, ty: Type, initialized: Type) -> Check {
        if ty.is_null() {
            reject!("unable to initialize null ref");
        }
        if !ty.is_uninitialized() {
            reject!("Expected initialization on uninitialized reference {}", self.show(ty));
        }
        self.state.is_constructed |= ty == Type::UninitializedThis;
        self.replace(ty, initialized);
        Ok(())
    }

    /// Checks the arguments from position `at` on, and sets the result.
    fn pass(&mut self, proto: ProtoIdx, args: Args, mut at: usize) -> Check {
        let (proto, count) = (self.dex.proto_id(proto)?, args.len());
        for parameter in proto.parameters.iter() {
            let Some(register) = args.get(at) else {
                reject!(
                    "Rejecting invocation, expected {count} argument registers, method signature has {} or more",
                    at + 1
                )
            };
            let wanted = self.hierarchy.declared(parameter);
            // As on ART, any `int` is accepted for a `boolean`, `byte`, `char` or `short` parameter.
            if !(wanted.is_integral() && self.get(register).is_integral()) {
                self.expect(register, wanted)?;
            }
            if let Some(high) = args.get(at + 1).filter(|&high| wanted.is_low_half() && high != register + 1) {
                reject!(
                    "Rejecting invocation, long or double parameter at index {at} is not a pair: {register} + {high}."
                );
            }
            at += 1 + usize::from(wanted.is_low_half());
        }
        if at != count {
            reject!("Rejecting invocation, expected {count} argument registers, method signature has {at}");
        }
        self.result = self.hierarchy.declared(proto.return_type);
        Ok(())
    }

    fn show_method(&self, id: MethodId) -> Check<String> {
        Ok(java_method(self.dex.type_name(id.class)?, self.dex.string(id.name)?, self.dex.method_descriptor(id.proto)?))
    }
}
