//! Writes a lambda's class, with the members that the JDK's would have, since libraries find them by reflection.

use clinit_model::{AccessFlags, ReferenceKind};
use clinit_vm::{Kind, Thread};

use super::class_writer::{ClassWriter, CodeWriter, opcode};
use super::lambda::Lambda;
use crate::constant::MethodType;

pub(super) const SERIALIZATION_METHODS: [&str; 3] = ["writeReplace", "writeObject", "readObject"];

const PRIVATE_FINAL: AccessFlags = AccessFlags::PRIVATE.union(AccessFlags::FINAL);

/// `None` if the class outgrows the format.
pub(super) fn write(t: &Thread, name: &str, lambda: &Lambda) -> Option<Vec<u8>> {
    let mut class = ClassWriter::new(name, lambda.interfaces.iter().map(|interface| interface.name()));
    let fields = lambda
        .captured
        .iter()
        .zip(1..)
        .map(|(ty, number)| CapturedField { name: format!("arg${number}"), descriptor: ty.linked().descriptor() });
    let writer = Writer { name, lambda, fields: fields.collect() };
    for field in &writer.fields {
        class.field(PRIVATE_FINAL, &field.name, &field.descriptor);
    }
    let captured: String = writer.fields.iter().map(|field| field.descriptor.as_str()).collect();
    class.method(AccessFlags::PRIVATE, "<init>", &format!("({captured})V"), |code| writer.construct(code));
    for ty in &lambda.method_types {
        class.method(AccessFlags::PUBLIC, lambda.method_name, &ty.descriptor(), |code| writer.forward(code, ty));
    }
    if lambda.is_serializable {
        class.method(PRIVATE_FINAL, "writeReplace", "()Ljava/lang/Object;", |code| writer.describe(code));
    } else if lambda.interfaces.iter().any(|interface| t.is_subtype(interface.id(), t.well_known.serializable)) {
        class.method(PRIVATE_FINAL, "writeObject", "(Ljava/io/ObjectOutputStream;)V", refuse_serialization);
        class.method(PRIVATE_FINAL, "readObject", "(Ljava/io/ObjectInputStream;)V", refuse_serialization);
    }
    class.finish()
}

struct CapturedField {
    name: String,
    descriptor: String,
}

struct Writer<'a> {
    name: &'a str,
    lambda: &'a Lambda<'a>,
    fields: Vec<CapturedField>,
}

impl Writer<'_> {
    fn construct(&self, code: &mut CodeWriter) {
        code.load_this();
        code.invoke(opcode::INVOKESPECIAL, "java/lang/Object", "<init>", "()V");
        for (position, field) in self.fields.iter().enumerate() {
            code.load_this();
            code.load_parameter(position);
            code.access_field(opcode::PUTFIELD, self.name, &field.name, &field.descriptor);
        }
        code.return_value();
    }

    /// Calls the target with the captured values, and then the method's own arguments.
    fn forward(&self, code: &mut CodeWriter, erased: &MethodType) {
        let Lambda { target, enforced, .. } = self.lambda;
        let (class, is_interface) = (target.class.name(), target.class.linked().is_interface());
        if target.kind == ReferenceKind::NewInvokeSpecial {
            code.with_class(opcode::NEW, class);
            code.plain(opcode::DUP);
        }
        self.fields.iter().for_each(|field| self.load(code, field));
        for (position, taken) in target.ty.parameters[self.fields.len()..].iter().enumerate() {
            code.load_parameter(position);
            code.convert(&erased.parameters[position], &enforced.parameters[position]);
            code.convert(&enforced.parameters[position], taken);
        }
        // A nestmate calls even a private method as a virtual one.
        let invoke = match target.kind {
            ReferenceKind::InvokeStatic => opcode::INVOKESTATIC,
            ReferenceKind::NewInvokeSpecial => opcode::INVOKESPECIAL,
            _ if is_interface => opcode::INVOKEINTERFACE,
            _ => opcode::INVOKEVIRTUAL,
        };
        if is_interface {
            code.invoke_on_interface(invoke, class, target.name, target.descriptor);
        } else {
            code.invoke(invoke, class, target.name, target.descriptor);
        }
        code.convert(&target.ty.result, &erased.result);
        code.return_value();
    }

    /// Makes the `SerializedLambda` that is written in the lambda's place.
    fn describe(&self, code: &mut CodeWriter) {
        const SERIALIZED: &str = "java/lang/invoke/SerializedLambda";
        let Lambda { host, interfaces, method_name, method_types, enforced, target, .. } = self.lambda;
        code.with_class(opcode::NEW, SERIALIZED);
        code.plain(opcode::DUP);
        code.with_class(opcode::LDC_W, host.name());
        for text in [interfaces[0].name(), method_name, &method_types[0].descriptor()] {
            code.push_string(text);
        }
        code.push_int(target.revealed_kind() as i16);
        for text in [target.declarer.name(), target.name, target.descriptor, &enforced.descriptor()] {
            code.push_string(text);
        }
        code.push_int(self.fields.len() as i16);
        code.with_class(opcode::ANEWARRAY, "java/lang/Object");
        for (field, position) in self.fields.iter().zip(0..) {
            code.plain(opcode::DUP);
            code.push_int(position);
            self.load(code, field);
            code.box_value(Kind::of(&field.descriptor));
            code.plain(opcode::AASTORE);
        }
        let strings = |count| "Ljava/lang/String;".repeat(count);
        let descriptor = format!("(Ljava/lang/Class;{}I{}[Ljava/lang/Object;)V", strings(3), strings(4));
        code.invoke(opcode::INVOKESPECIAL, SERIALIZED, "<init>", &descriptor);
        code.return_value();
    }

    fn load(&self, code: &mut CodeWriter, field: &CapturedField) {
        code.load_this();
        code.access_field(opcode::GETFIELD, self.name, &field.name, &field.descriptor);
    }
}

/// For a lambda whose interface is `Serializable` though its site did not ask for that.
fn refuse_serialization(code: &mut CodeWriter) {
    const EXCEPTION: &str = "java/io/NotSerializableException";
    code.with_class(opcode::NEW, EXCEPTION);
    code.plain(opcode::DUP);
    code.push_string("Non-serializable lambda");
    code.invoke(opcode::INVOKESPECIAL, EXCEPTION, "<init>", "(Ljava/lang/String;)V");
    code.plain(opcode::ATHROW);
}
