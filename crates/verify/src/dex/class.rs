//! Verifies the methods of a class in turn, and words its rejection.

use std::sync::Arc;

use clinit_dex::{CodeItem, DexFile, MethodIdx, ProtoId};
use clinit_linker::{Class, ErrorClass, LinkError, PlatformView, Rule};
use clinit_model::descriptor::binary_name;
use clinit_model::{AccessFlags, Code, Method};

use super::budget::Budget;
use super::flow::Frames;
use super::hierarchy::Hierarchy;
use super::layout::Layout;
use super::method::{MethodVerifier, State};
use super::types::Type;
use super::{Assumption, Check, Reason};

pub(super) enum Rejection {
    AbstractAndFinal,
    /// Each bad method, with the line that ART writes for it.
    Methods(Vec<(String, String)>),
}

/// How far a method got before it failed.
enum Stage {
    Layout,
    Signature,
    Flow { pc: u32 },
}

/// Whether the class is abstract and final, on a platform that rejects it for that.
pub(super) fn is_abstract_and_final(platform: &impl PlatformView, class: &Class) -> bool {
    class.def().is_some_and(|def| def.access().contains(AccessFlags::ABSTRACT | AccessFlags::FINAL))
        && platform.has(Rule::AbstractFinalClassRejected)
}

pub(super) fn verify_methods(
    class: &Arc<Class>,
    budget: &mut Budget,
    find: &mut dyn FnMut(&str) -> Option<Arc<Class>>,
) -> Result<Vec<Assumption>, Rejection> {
    let Some((def, dex)) = class.def().and_then(|def| Some((def, def.dex()?))) else { return Ok(Vec::new()) };
    let item = def.dex_index().and_then(|index| dex.class_def(index).ok()).expect("the class was read from this dex");
    let mut verifier = ClassVerifier {
        dex,
        private_methods: def.methods().filter(|method| method.access().is_private()).map(id_of).collect(),
        hierarchy: Hierarchy::new(dex, item.class, class, find),
        layout: Layout::default(),
        frames: Frames::default(),
        registers: Vec::new(),
        budget,
        assumptions: Vec::new(),
    };
    let failures: Vec<_> =
        def.methods().filter_map(|method| Some(describe(method, verifier.verify(method).err()?))).collect();
    if !failures.is_empty() {
        return Err(Rejection::Methods(failures));
    }
    verifier.assumptions.sort_unstable();
    verifier.assumptions.dedup();
    Ok(verifier.assumptions)
}

struct ClassVerifier<'a> {
    dex: &'a DexFile,
    private_methods: Vec<MethodIdx>,
    hierarchy: Hierarchy<'a>,
    layout: Layout<'a>,
    frames: Frames,
    registers: Vec<Type>,
    budget: &'a mut Budget,
    assumptions: Vec<Assumption>,
}

impl<'a> ClassVerifier<'a> {
    fn verify(&mut self, method: Method<'a>) -> Result<(), (Stage, Reason)> {
        let Some((code, proto)) = self.lay_out(method).map_err(|reason| (Stage::Layout, reason))? else {
            return Ok(());
        };
        self.registers.clear();
        self.registers.resize(code.registers_size.into(), Type::Undefined);
        let mut verifier = MethodVerifier {
            dex: self.dex,
            method,
            proto,
            code,
            private_methods: &self.private_methods,
            layout: &self.layout,
            hierarchy: &mut self.hierarchy,
            frames: &mut self.frames,
            budget: self.budget,
            assumptions: &mut self.assumptions,
            pc: 0,
            registers: &mut self.registers,
            state: State { is_constructed: true, locks: Some(0) },
            result: Type::Undefined,
            caught: Type::Undefined,
        };
        verifier.receive_arguments().map_err(|reason| (Stage::Signature, reason))?;
        verifier.follow_flow().map_err(|reason| (Stage::Flow { pc: verifier.pc }, reason))
    }

    /// Checks the method's flags and decodes its code into blocks. Gives `None` for an abstract or native method.
    fn lay_out(&mut self, method: Method<'a>) -> Check<Option<(CodeItem<'a>, ProtoId<'a>)>> {
        let access = method.access();
        if access.contains(AccessFlags::CONSTRUCTOR) && !method.name().starts_with('<') {
            reject!("method is marked as constructor, but not named accordingly");
        }
        let code = match method.code() {
            Some(Code::Dex(code)) => code,
            _ if access.is_abstract() || access.is_native() => return Ok(None),
            _ => reject!("zero-length code in concrete non-native method"),
        };
        if code.ins_size > code.registers_size {
            reject!("bad register counts (ins={} regs={}", code.ins_size, code.registers_size);
        }
        self.budget.spend(code.units().len() + usize::from(code.registers_size))?;
        self.layout.scan(self.dex, &code, self.budget)?;
        Ok(Some((code, self.dex.proto_id(self.dex.method_id(id_of(method))?.proto)?)))
    }
}

fn id_of(method: Method) -> MethodIdx {
    MethodIdx(method.dex_id().expect("the class is from a dex").0)
}

fn describe(method: Method, (stage, Reason(reason)): (Stage, Reason)) -> (String, String) {
    let method = format!("{method:?}");
    let (prefix, pc) = match stage {
        Stage::Layout => (String::new(), u32::MAX),
        Stage::Signature => (format!("Bad signature in {method}"), u32::MAX),
        Stage::Flow { pc } => (format!("{method} failed to verify: "), pc),
    };
    let line = format!("{prefix}{method}: [{pc:#X}] {reason}");
    (method, line)
}

impl Rejection {
    pub fn into_error(self, platform: &impl PlatformView, class: &Arc<Class>) -> LinkError {
        let name = binary_name(class.name());
        let text = match self {
            Rejection::AbstractAndFinal => format!("Verifier rejected class {name}: class is abstract and final."),
            Rejection::Methods(methods) if platform.has(Rule::DescriptiveVerifyError) => {
                let lines: Vec<_> = methods.into_iter().map(|(_, line)| line).collect();
                format!("Verifier rejected class {name}: {}", lines.join("\n "))
            }
            Rejection::Methods(methods) => format!("Verifier rejected class {name} due to bad method {}", methods[0].0),
        };
        LinkError::Rejected { class: class.clone(), thrown: ErrorClass::Verify.saying(text) }
    }
}
