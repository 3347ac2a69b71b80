//! Keeps Dalvik from pre-verifying classes.
//!
//! A pre-verified class may use only the classes of its own dex, and so none from a patch. dexopt leaves the flag off
//! a class with an instruction that it cannot resolve, so each class gets one that names a class in a dex of its own.
//! The instruction is never executed, and that dex need never be loaded.

use clinit_dex::{MethodIdx, Opcode, TypeIdx, access};

use crate::tree::{Class, Code, Method, Op, Operand, Pool};

pub const MARKER: &str = "Lclinit/patch/Elsewhere;";

const ANNOTATION: u32 = 0x2000;

const CONST_4: Opcode = Opcode(0x12);
const IF_EQZ: Opcode = Opcode(0x38);
const RETURN_VOID: Opcode = Opcode(0x0e);

/// The empty class that the others name.
pub fn marker_class(pool: &mut Pool) -> Class {
    let object = pool.add_type("Ljava/lang/Object;");
    Class::new(pool.add_type(MARKER), access::PUBLIC | access::FINAL | access::SYNTHETIC, Some(object))
}

/// The method of `class` that is to hold the reference, or `None` if it has no way to use another class.
///
/// A private method changes neither behaviour nor `serialVersionUID`. An interface can have only an initialiser.
pub fn carrier(class: &Class, pool: &mut Pool) -> Option<MethodIdx> {
    if class.access_flags & access::INTERFACE == 0 {
        return Some(pool.add_procedure(class.ty, "$notPreverified"));
    }
    let is_annotation = class.access_flags & ANNOTATION != 0;
    let has_uses =
        class.methods.iter().any(|method| !method.is_virtual) || !class.interfaces.is_empty() && !is_annotation;
    has_uses.then(|| pool.add_procedure(class.ty, "<clinit>"))
}

/// `if (false) Elsewhere.class;` Dalvik's verifier skips dead code, but does not follow constants.
fn reference(marker: TypeIdx) -> [Op; 3] {
    [
        Op::new(CONST_4, 0, Operand::None),
        Op::new(IF_EQZ, 0, Operand::Branch(3)),
        Op::new(Opcode::CONST_CLASS, 0, Operand::Id(marker.into())),
    ]
}

pub fn mark(class: &mut Class, carrier: MethodIdx, marker: TypeIdx) {
    let place = class.methods.iter().position(|method| method.id == carrier).unwrap_or_else(|| {
        let role = if class.access_flags & access::INTERFACE == 0 { access::PRIVATE } else { access::CONSTRUCTOR };
        let code = Code { ops: vec![Op::new(RETURN_VOID, 0, Operand::None)], ..Code::default() };
        class.methods.push(Method::new(carrier, access::STATIC | access::SYNTHETIC | role, Some(code)));
        class.methods.len() - 1
    });
    if let Some(code) = &mut class.methods[place].code {
        code.registers = code.registers.max(1);
        code.prepend(&reference(marker));
    }
}

/// Takes out what [`mark`] put in.
pub fn unmark(class: &mut Class, marker: TypeIdx) {
    let reference = reference(marker);
    class.methods.retain_mut(|method| {
        let Some(code) = method.code.as_mut().filter(|code| code.ops.starts_with(&reference)) else { return true };
        code.retain(|place, _| place >= reference.len());
        method.access_flags & access::SYNTHETIC == 0 || code.ops.len() > 1
    });
}
