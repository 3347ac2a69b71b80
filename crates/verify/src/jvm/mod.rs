//! The class-file verifier (JVMS 4.10): type [`checking`] from version 50 on, and type [`inference`] before that.
//!
//! Both load just the classes that HotSpot's would, in its order, and reject in its words. Methods are taken
//! in the order of the file, where HotSpot goes by the addresses of their names, which is much the same.

mod checking;
mod context;
mod effect;
mod hierarchy;
mod inference;
mod types;

use std::sync::Arc;

use clinit_linker::{Class, ErrorClass, Failure, Host, LinkError, LoaderId, Thrown, load};

use self::context::Context;
use self::types::Type;
use crate::Fault;
use crate::limits::MAX_FAULTS;

/// The first version with stack maps, and the last that may do without.
const STACK_MAPS: u16 = 50;

/// Android has no verifier for class files. Those that run there get the messages of this JDK release.
const USUAL_RELEASE: u32 = 17;

pub(crate) fn verify<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<(), Failure<H::Error>> {
    find_faults(host, class, 1).pop().map_or(Ok(()), |fault| Err(fault.failure))
}

pub(crate) fn faults<H: Host>(host: &mut H, class: &Arc<Class>) -> Vec<Fault<H::Error>> {
    find_faults(host, class, MAX_FAULTS)
}

fn find_faults<H: Host>(host: &mut H, class: &Arc<Class>, wanted: usize) -> Vec<Fault<H::Error>> {
    let release = host.jvm_release().unwrap_or(USUAL_RELEASE);
    let mut collector = Collector { host, class, wanted, faults: Vec::new() };
    // The classes that the JDK generates for reflection use private members of others, and HotSpot does not verify
    // them.
    if let Some(file) = class.def().and_then(|def| def.class_file()).filter(|_| !class.is_magic_accessor) {
        let mut cx = Context::new(class, file, release, &mut collector);
        let (Ok(()) | Err(Enough)) = verify_class(&mut cx);
        let steps = cx.work_done();
        drop(cx);
        collector.host.count_steps(steps);
    }
    collector.faults
}

fn verify_class(cx: &mut Context<'_>) -> Result<(), Enough> {
    let major = cx.file.version().major;
    if major < STACK_MAPS {
        return infer(cx, None);
    }
    let mut buffers = checking::Buffers::default();
    for method in 0..cx.method_count() {
        match checking::verify_method(cx.enter(method), &mut buffers) {
            Ok(()) => {}
            // JVMS 4.10: a class of version 50 that fails type checking is tried again by inference. If that fails too,
            // HotSpot reports the first failure.
            Err(Stop::Rejected(first)) if major == STACK_MAPS && first.allows_inference => {
                return infer(cx, first.thrown.message);
            }
            Err(stop) => cx.report(stop)?,
        }
    }
    Ok(())
}

/// Verifies by type inference, in HotSpot's order: it loads `Object`, and then takes the methods from last to first.
fn infer(cx: &mut Context<'_>, mut first_reason: Option<String>) -> Result<(), Enough> {
    cx.load(Type::OBJECT).map_err(|_| Enough)?;
    for method in (0..cx.method_count()).rev() {
        let Err(mut stop) = inference::verify_method(cx.enter(method)) else { continue };
        if let (Stop::Rejected(rejection), Some(reason)) = (&mut stop, first_reason.take()) {
            rejection.thrown.message = Some(reason);
        }
        cx.report(stop)?;
    }
    Ok(())
}

type Step<T = ()> = Result<T, Stop>;

/// Why the work on a method ends early.
enum Stop {
    Rejected(Box<Rejection>),
    Enough,
}

/// The caller has as many faults as it wanted.
struct Enough;

struct Rejection {
    thrown: Thrown,
    /// Whether a class of version 50 is then tried by inference.
    allows_inference: bool,
}

impl Stop {
    #[cold]
    fn rejected(class: ErrorClass, message: String) -> Stop {
        Stop::Rejected(Box::new(Rejection { thrown: class.saying(message), allows_inference: true }))
    }

    #[cold]
    fn rejected_for_good(class: ErrorClass, message: String) -> Stop {
        Stop::Rejected(Box::new(Rejection { thrown: class.saying(message), allows_inference: false }))
    }
}

/// A method's index and an offset in its code.
#[derive(Clone, Copy, Default)]
struct Place {
    method: u32,
    pc: u32,
}

/// What the verifiers need of a host. It is used as a trait object, so that they are compiled once for all hosts.
trait Surroundings {
    /// `None` if the class can't be had, and verification is to go on without it.
    fn load(&mut self, loader: LoaderId, name: &str, place: Place) -> Result<Option<Arc<Class>>, Enough>;

    fn reject(&mut self, thrown: Thrown, place: Place) -> Result<(), Enough>;
}

struct Collector<'a, H: Host> {
    host: &'a mut H,
    class: &'a Arc<Class>,
    wanted: usize,
    faults: Vec<Fault<H::Error>>,
}

impl<H: Host> Collector<'_, H> {
    fn add(&mut self, failure: Failure<H::Error>, Place { method, pc }: Place) -> Result<(), Enough> {
        self.faults.push(Fault { failure, method, pc });
        if self.faults.len() < self.wanted { Ok(()) } else { Err(Enough) }
    }
}

impl<H: Host> Surroundings for Collector<'_, H> {
    fn load(&mut self, loader: LoaderId, name: &str, place: Place) -> Result<Option<Arc<Class>>, Enough> {
        load(self.host, loader, name).map(Some).or_else(|failure| self.add(failure, place).map(|()| None))
    }

    fn reject(&mut self, thrown: Thrown, place: Place) -> Result<(), Enough> {
        self.add(LinkError::Rejected { class: self.class.clone(), thrown }.into(), place)
    }
}
