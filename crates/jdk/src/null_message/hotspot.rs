//! HotSpot's messages (JEP 358): what could not be done, and the expression that was null, rebuilt from the bytecode.

use clinit_classfile::{ArrayKind, Code, ConstantPool, CpIndex, Instruction, Kind};
use clinit_model::descriptor::binary_name;
use clinit_model::{Method, MethodDescriptor};
use rustc_hash::FxHashMap;

use super::origins::{self, State};

/// How many steps of `a.b.c` or `a[i][j]` are shown.
const MAX_STEPS: u32 = 5;

/// How deep subscripts may be nested in one another.
const MAX_NESTING: u32 = 16;

/// `None` if the instruction at `pc` dereferences nothing, as when the program made the exception itself.
pub fn describe(method: Method, pc: u32) -> Option<String> {
    let (method, pc) = method.at(pc)?;
    let (Some(clinit_model::Code::Jvm(code)), Some(file)) = (method.code(), method.class().class_file()) else {
        return None;
    };
    let pool = file.pool();
    let instruction = clinit_classfile::decode(code.bytecode, pc).ok()?.0;
    let action = action(pool, instruction)?;
    // What was null is the first of the instruction's operands.
    let depth = origins::stack_effect(pool, instruction)?.0 - 1;
    let traced = TracedMethod { method, code, pool, states: origins::trace(pool, &code, pc) };
    let Some(expression) = traced.expression(pc, depth, MAX_STEPS, 0) else { return Some(action) };
    let is_call = matches!(traced.origin(pc, depth), Some((_, Instruction::Invoke(..))));
    Some(format!("{action} because {}\"{expression}\" is null", if is_call { "the return value of " } else { "" }))
}

fn action(pool: &ConstantPool, instruction: Instruction) -> Option<String> {
    use Instruction::*;
    Some(match instruction {
        ArrayLoad(element) => format!("Cannot load from {} array", element_name(element)),
        ArrayStore(element) => format!("Cannot store to {} array", element_name(element)),
        ArrayLength => "Cannot read the array length".into(),
        Throw => "Cannot throw exception".into(),
        MonitorEnter => "Cannot enter synchronized block".into(),
        MonitorExit => "Cannot exit synchronized block".into(),
        GetField(field) => format!("Cannot read field \"{}\"", pool.field_ref(field)?.name),
        PutField(field) => format!("Cannot assign field \"{}\"", pool.field_ref(field)?.name),
        Invoke(clinit_classfile::InvokeKind::Static, _) => return None,
        Invoke(_, method) if pool.method_ref(method)?.name != "<init>" => {
            format!("Cannot invoke \"{}\"", method_name(pool, method)?)
        }
        _ => return None,
    })
}

/// A method's code, with the instruction that each operand comes from.
struct TracedMethod<'a> {
    method: Method<'a>,
    code: Code<'a>,
    pool: &'a ConstantPool,
    states: FxHashMap<u32, State>,
}

impl TracedMethod<'_> {
    /// The instruction that pushed an operand of the one at `pc`.
    fn origin(&self, pc: u32, depth: usize) -> Option<(u32, Instruction<'_>)> {
        let origin = self.states.get(&pc)?.origin(depth)?;
        Some((origin, clinit_classfile::decode(self.code.bytecode, origin).ok()?.0))
    }

    fn expression(&self, pc: u32, depth: usize, steps: u32, nesting: u32) -> Option<String> {
        use Instruction::*;
        let (origin, instruction) = self.origin(pc, depth).filter(|_| steps > 0 && nesting < MAX_NESTING)?;
        let base = |depth| self.expression(origin, depth, steps - 1, nesting);
        Some(match instruction {
            ConstNull => "null".into(),
            ConstInt(value) => value.to_string(),
            Load(Kind::Int | Kind::Reference, local) => self.local_name(origin, local, &self.states[&pc]),
            ArrayLoad(ArrayKind::Int | ArrayKind::Reference) => {
                let index = self.expression(origin, 0, steps, nesting + 1);
                format!("{}[{}]", base(1).as_deref().unwrap_or("<array>"), index.as_deref().unwrap_or("..."))
            }
            GetStatic(field) => {
                let field = self.pool.field_ref(field)?;
                format!("{}.{}", class_name(field.class), field.name)
            }
            GetField(field) => {
                let name = self.pool.field_ref(field)?.name;
                base(0).map_or_else(|| name.into(), |object| format!("{object}.{name}"))
            }
            Invoke(_, method) => method_name(self.pool, method)?,
            _ => return None,
        })
    }

    fn local_name(&self, pc: u32, local: u16, state: &State) -> String {
        let mut variables = self.code.local_variables().filter(|variable| variable.slot == local);
        let variable = variables
            .find(|local| pc.checked_sub(local.start.into()).is_some_and(|offset| offset < local.length.into()));
        let declared = variable.and_then(|variable| self.pool.utf8(variable.name)).map(String::from);
        let parameter = || self.parameter_name(local.into()).filter(|_| !state.may_have_written(local));
        declared.or_else(parameter).unwrap_or_else(|| format!("<local{local}>"))
    }

    fn parameter_name(&self, local: usize) -> Option<String> {
        let Some(slot) = local.checked_sub((!self.method.access().is_static()).into()) else {
            return Some("this".into());
        };
        let parameters = MethodDescriptor::parse(self.method.descriptor())?.parameters().zip(1..);
        let mut numbers = parameters.flat_map(|(ty, number)| std::iter::repeat_n(number, ty.slots()));
        numbers.nth(slot).map(|number: u32| format!("<parameter{number}>"))
    }
}

fn method_name(pool: &ConstantPool, method: CpIndex) -> Option<String> {
    let method = pool.method_ref(method)?;
    // Among parameters it is enough to start like one of the two: `StringBuilder` is shortened as well.
    let shorten = |name: String| match name.strip_prefix("java.lang.") {
        Some(short) if short.starts_with("Object") || short.starts_with("String") => short.to_owned(),
        _ => name,
    };
    let parameters = MethodDescriptor::parse(method.descriptor)?.parameters();
    let parameters: Vec<String> = parameters.map(|parameter| shorten(parameter.to_string())).collect();
    Some(format!("{}.{}({})", class_name(method.class), method.name, parameters.join(", ")))
}

fn class_name(internal: &str) -> String {
    match internal {
        "java/lang/Object" => "Object".into(),
        "java/lang/String" => "String".into(),
        _ => binary_name(internal),
    }
}

fn element_name(element: ArrayKind) -> &'static str {
    match element {
        ArrayKind::Byte => "byte/boolean",
        ArrayKind::Char => "char",
        ArrayKind::Short => "short",
        ArrayKind::Int => "int",
        ArrayKind::Long => "long",
        ArrayKind::Float => "float",
        ArrayKind::Double => "double",
        ArrayKind::Reference => "object",
    }
}
