//! Calling Java from Rust.

use smallvec::SmallVec;

use crate::{ClassId, JavaType, Kind, MethodId, Obj, Result, Thread, Value};

type Values = SmallVec<[Value; 8]>;
type Run = fn(&mut Thread, MethodId, &[u32]) -> Result<u64>;

impl Thread {
    /// Runs exactly `method`, with the receiver first among the arguments unless it is static. It initialises no class
    /// and checks only the kinds of the arguments.
    pub fn invoke(&mut self, method: MethodId, arguments: &[Value]) -> Result<Value> {
        self.invoke_with(Thread::interpret, method, arguments)
    }

    /// For a native that [replaces](crate::ClassNatives::replace) a method: runs that method's own bytecode after all.
    pub fn invoke_bytecode(&mut self, arguments: impl Arguments) -> Result<Value> {
        let method = self.roots.top_frame.expect("a native has a frame").method();
        let mut values = Values::new();
        arguments.append_to(&mut values);
        self.invoke_with(Thread::interpret_replaced, method, &values)
    }

    fn invoke_with(&mut self, run: Run, method: MethodId, arguments: &[Value]) -> Result<Value> {
        let signature = self.signature(method);
        let (fits, result) = (signature.accepts(arguments), signature.result);
        if !fits {
            let declared = self.method(method);
            let message = format!("{}{} called with {arguments:?}", declared.name(), declared.descriptor());
            return Err(self.throw("java/lang/InternalError", message));
        }
        let mut slots = SmallVec::<[u32; 16]>::new();
        for argument in arguments {
            let halves = [argument.bits() as u32, (argument.bits() >> 32) as u32];
            slots.extend_from_slice(&halves[..argument.kind().slots()]);
        }
        let bits = run(self, method, &slots)?;
        self.root_bits(result, bits);
        Ok(Value::from_bits(result, bits))
    }

    /// As [`invoke`](Self::invoke), with Rust's types.
    pub fn call<T: JavaType>(&mut self, method: MethodId, arguments: impl Arguments) -> Result<T> {
        self.call_with(method, None, arguments)
    }

    /// Initialises a boot class and calls a static method of it.
    pub fn call_static<T: JavaType>(
        &mut self,
        class: &str,
        name: &str,
        descriptor: &str,
        arguments: impl Arguments,
    ) -> Result<T> {
        let class = self.boot_class(class)?;
        self.initialize(class)?;
        let method = self.require_method(class, name, descriptor)?;
        self.call(method, arguments)
    }

    /// Calls the method that `receiver`'s class declares or inherits, whatever its access.
    pub fn call_virtual<T: JavaType>(
        &mut self,
        receiver: Obj,
        name: &str,
        descriptor: &str,
        arguments: impl Arguments,
    ) -> Result<T> {
        let method = self.require_method(self.heap.class_of(receiver), name, descriptor)?;
        self.call_with(method, Some(receiver), arguments)
    }

    /// Calls exactly the method that a boot class has, for private methods that a subclass might shadow.
    pub fn call_special<T: JavaType>(
        &mut self,
        receiver: Obj,
        class: &str,
        name: &str,
        descriptor: &str,
        arguments: impl Arguments,
    ) -> Result<T> {
        let class = self.boot_class(class)?;
        let method = self.require_method(class, name, descriptor)?;
        self.call_with(method, Some(receiver), arguments)
    }

    /// Makes an instance of a boot class and runs the constructor with this descriptor.
    pub fn construct(&mut self, class: &str, descriptor: &str, arguments: impl Arguments) -> Result<Obj> {
        let class = self.boot_class(class)?;
        self.construct_class(class, descriptor, arguments)
    }

    pub fn construct_class(&mut self, class: ClassId, descriptor: &str, arguments: impl Arguments) -> Result<Obj> {
        let constructor = self.require_method(class, "<init>", descriptor)?;
        let object = self.new_instance(class)?;
        self.call_with::<()>(constructor, Some(object), arguments)?;
        Ok(object)
    }

    /// The method that `class` declares or inherits, or `NoSuchMethodError`.
    pub fn require_method(&mut self, class: ClassId, name: &str, descriptor: &str) -> Result<MethodId> {
        self.find_method(class, name, descriptor).ok_or_else(|| {
            let message = format!("{}.{name}{descriptor}", self.class(class).binary_name());
            self.throw("java/lang/NoSuchMethodError", message)
        })
    }

    fn call_with<T: JavaType>(
        &mut self,
        method: MethodId,
        receiver: Option<Obj>,
        arguments: impl Arguments,
    ) -> Result<T> {
        let mut values: Values = receiver.map(Value::from).into_iter().collect();
        arguments.append_to(&mut values);
        let result = self.invoke(method, &values)?;
        debug_assert!(T::KIND != Kind::Reference || result.kind() == Kind::Reference);
        T::from_bits(result.bits()).ok_or_else(|| self.null_pointer())
    }
}

/// The arguments of a call into Java: a tuple of [`JavaType`]s and [`Value`]s, or a slice of `Value`s.
pub trait Arguments {
    fn append_to(self, values: &mut impl Extend<Value>);
}

impl Arguments for &[Value] {
    fn append_to(self, values: &mut impl Extend<Value>) {
        values.extend(self.iter().copied());
    }
}

macro_rules! tuple_arguments {
    ($(($($name:ident)*))*) => {$(
        #[allow(non_snake_case)]
        impl<$($name: Into<Value>),*> Arguments for ($($name,)*) {
            fn append_to(self, values: &mut impl Extend<Value>) {
                let ($($name,)*) = self;
                values.extend::<[Value; _]>([$($name.into()),*]);
            }
        }
    )*};
}

tuple_arguments! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H)
    (A B C D E F G H I) (A B C D E F G H I J) (A B C D E F G H I J K) (A B C D E F G H I J K L)
}
