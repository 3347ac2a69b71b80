//! Which errors a method's handlers stop, at each instruction.

use std::ops::{BitOr, BitOrAssign};

use clinit_ir::{Body, Handler, Insn, lower};
use clinit_model::{ClassDef, ClassIndex, Format, Method};
use rustc_hash::{FxHashMap, FxHashSet};

use super::references::for_each_catch_type;
use crate::limits;

const THROWABLE: &str = "java/lang/Throwable";
const ERROR: &str = "java/lang/Error";
const EXCEPTION: &str = "java/lang/Exception";
const RUNTIME: &str = "java/lang/RuntimeException";
const REFLECTIVE: &str = "java/lang/ReflectiveOperationException";
const LINKAGE: &str = "java/lang/LinkageError";
const CLASS_CHANGE: &str = "java/lang/IncompatibleClassChangeError";
const CLASS_FORMAT: &str = "java/lang/ClassFormatError";

/// Each exception that a finding can have, and then its superclasses below `Throwable`.
const EXCEPTIONS: &[&[&str]] = &[
    &[LINKAGE, ERROR],
    &["java/lang/NoClassDefFoundError", LINKAGE, ERROR],
    &["java/lang/ClassCircularityError", LINKAGE, ERROR],
    &["java/lang/VerifyError", LINKAGE, ERROR],
    &["java/lang/BootstrapMethodError", LINKAGE, ERROR],
    &["java/lang/UnsatisfiedLinkError", LINKAGE, ERROR],
    &[CLASS_FORMAT, LINKAGE, ERROR],
    &["java/lang/UnsupportedClassVersionError", CLASS_FORMAT, LINKAGE, ERROR],
    &[CLASS_CHANGE, LINKAGE, ERROR],
    &["java/lang/AbstractMethodError", CLASS_CHANGE, LINKAGE, ERROR],
    &["java/lang/IllegalAccessError", CLASS_CHANGE, LINKAGE, ERROR],
    &["java/lang/InstantiationError", CLASS_CHANGE, LINKAGE, ERROR],
    &["java/lang/NoSuchFieldError", CLASS_CHANGE, LINKAGE, ERROR],
    &["java/lang/NoSuchMethodError", CLASS_CHANGE, LINKAGE, ERROR],
    &["java/util/ServiceConfigurationError", ERROR],
    &["java/lang/ClassNotFoundException", REFLECTIVE, EXCEPTION],
    &["java/lang/NoSuchFieldException", REFLECTIVE, EXCEPTION],
    &["java/lang/NoSuchMethodException", REFLECTIVE, EXCEPTION],
    &["java/lang/IllegalAccessException", REFLECTIVE, EXCEPTION],
    &["java/lang/reflect/InaccessibleObjectException", RUNTIME, EXCEPTION],
    &["java/lang/SecurityException", RUNTIME, EXCEPTION],
    &["java/lang/ClassCastException", RUNTIME, EXCEPTION],
];

/// The unchecked exceptions of the JDK's that handlers throw in place of what they have caught.
const USUAL_REPLACEMENTS: [&str; 3] = [
    "java/lang/IllegalStateException",
    "java/lang/IllegalArgumentException",
    "java/lang/UnsupportedOperationException",
];

/// A set of the [`EXCEPTIONS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Catches(u32);

impl Catches {
    pub const NONE: Catches = Catches(0);
    pub const ALL: Catches = Catches(u32::MAX);

    /// Whatever a handler throws in place of one of the others. Its class is not followed, so any handler that could
    /// be meant for such an exception is taken to catch it.
    pub const REPLACEMENT: Catches = Catches(1 << EXCEPTIONS.len());

    /// Just this exception. For one that is not listed, as for a use that cannot be judged, `LinkageError`.
    pub fn only(exception: &str) -> Catches {
        Catches(1 << EXCEPTIONS.iter().position(|lineage| lineage[0] == exception).unwrap_or(0))
    }

    pub fn class_not_found() -> Catches {
        Catches::only("java/lang/ClassNotFoundException")
    }

    fn of_handler(class: &str) -> Catches {
        if !class.starts_with("java/") {
            return if class.is_empty() { Catches::NONE } else { Catches::REPLACEMENT };
        }
        let is_caught = |lineage: &[&str]| class == THROWABLE || lineage.contains(&class);
        let listed = EXCEPTIONS.iter().enumerate().filter(|(_, lineage)| is_caught(lineage));
        let listed = Catches(listed.map(|(bit, _)| 1 << bit).sum());
        let catches_replacements =
            [THROWABLE, EXCEPTION, RUNTIME].contains(&class) || USUAL_REPLACEMENTS.contains(&class);
        if catches_replacements { listed | Catches::REPLACEMENT } else { listed }
    }

    pub fn meets(self, other: Catches) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Catches {
    type Output = Catches;
    fn bitor(self, other: Catches) -> Catches {
        Catches(self.0 | other.0)
    }
}

/// What is caught at one instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Caught {
    pub any: Catches,
    /// The part that is caught by name, rather than as a `Throwable`, an `Error` or an `Exception`.
    pub by_name: Catches,
    /// What is caught only for another exception to be thrown. That excuses nothing, so it is no part of `any`.
    pub replaced: Catches,
}

impl BitOrAssign for Caught {
    fn bitor_assign(&mut self, other: Caught) {
        self.any = self.any | other.any;
        self.by_name = self.by_name | other.by_name;
        self.replaced = self.replaced | other.replaced;
    }
}

impl Caught {
    fn by(def: &ClassDef, class: Option<ClassIndex>) -> Caught {
        let class = match class {
            Some(class) => def.class_ref(class).unwrap_or_default(),
            // D8 writes `catch (Throwable)` as a catch-all; javac writes only `finally` so.
            None if def.format() == Format::Dex => THROWABLE,
            None => "",
        };
        let any = Catches::of_handler(class);
        let is_blanket = [THROWABLE, ERROR, EXCEPTION, RUNTIME].contains(&class);
        Caught { any, by_name: if is_blanket { Catches::NONE } else { any }, replaced: Catches::NONE }
    }
}

/// The instructions that a handler excuses, by pc.
#[derive(Default)]
pub(crate) struct Handlers(FxHashMap<u32, Caught>);

impl Handlers {
    pub fn of(method: Method) -> Handlers {
        let mut is_relevant = false;
        for_each_catch_type(method, |_, class| is_relevant |= Caught::by(method.class(), class).any != Catches::NONE);
        let body = is_relevant.then(|| lower(method.class(), method.index()).ok()).flatten();
        body.map(|body| Handlers::of_body(method.class(), &body)).unwrap_or_default()
    }

    pub fn of_body(def: &ClassDef, body: &Body) -> Handlers {
        let (mut at, mut verdicts, mut work) = (FxHashMap::<u32, Caught>::default(), FxHashMap::default(), 0);
        for handler in &body.handlers {
            let caught = Caught::by(def, handler.class);
            if caught.any == Catches::NONE || work > limits::HANDLER_WORK {
                continue;
            }
            let caught = match *verdicts.entry(handler.target.0).or_insert_with(|| fate(def, body, handler, &mut work))
            {
                Fate::Recovers => caught,
                Fate::Replaces => Caught { replaced: caught.any, ..Caught::default() },
                Fate::Rethrows => continue,
            };
            let pcs = &body.pcs[handler.range.start.index()..handler.range.end.index()];
            work += pcs.len();
            pcs.iter().for_each(|&pc| *at.entry(pc).or_default() |= caught);
        }
        Handlers(at)
    }

    pub fn at(&self, pc: u32) -> Caught {
        if self.0.is_empty() { Caught::default() } else { self.0.get(&pc).copied().unwrap_or_default() }
    }

    pub fn catch(&self, exception: Catches) -> bool {
        self.0.values().any(|caught| caught.any.meets(exception))
    }
}

/// What a handler does with the exception.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// On some path the method goes on.
    Recovers,
    /// Every path throws another exception, or exits.
    Replaces,
    Rethrows,
}

fn fate(def: &ClassDef, body: &Body, handler: &Handler, work: &mut usize) -> Fate {
    let (mut pending, mut seen) = (vec![(handler.target.index(), vec![handler.exception])], FxHashSet::default());
    let mut fate = Fate::Replaces;
    while let Some((at, mut holders)) = pending.pop() {
        if !seen.insert(at) {
            continue;
        }
        *work += 1 + holders.len();
        let insn = body.insns[at];
        match insn {
            _ if *work > limits::HANDLER_WORK => return Fate::Rethrows,
            Insn::ReturnVoid | Insn::Return { .. } | Insn::ReturnWide { .. } | Insn::ReturnLiteral { .. } => {
                return Fate::Recovers;
            }
            // The next turn of a loop. The handler that unlocks a `synchronized` block covers itself.
            _ if at == handler.range.start.index() && at < handler.target.index() => return Fate::Recovers,
            Insn::Throw { exception } if holders.contains(&exception) => fate = Fate::Rethrows,
            Insn::Invoke { method, .. }
                if def
                    .method_ref(method)
                    .is_some_and(|callee| (callee.class, callee.name) == ("java/lang/System", "exit")) =>
            {
                continue;
            }
            _ => {}
        }
        if let Some((written, _)) = insn.result() {
            let copies = matches!(insn, Insn::Move { src, .. } | Insn::CheckCast { src, .. } if holders.contains(&src));
            holders.retain(|&holder| holder != written);
            holders.extend(copies.then_some(written));
        }
        body.for_each_successor(at, |next| pending.push((next, holders.clone())));
    }
    fate
}
