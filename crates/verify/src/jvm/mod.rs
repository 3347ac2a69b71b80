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

/// As [`verify`](crate::verify) for a class file, with no more of a host than the JVM's release and a way to `load` a class.
pub fn verify_class_file<E>(
    class: &Arc<Class>,
    release: Option<u32>,
    load: impl FnMut(LoaderId, &str) -> Loaded<E>,
) -> Result<(), Failure<E>> {
    search(class, release, 1, load).0.pop().map_or(Ok(()), |fault| Err(fault.failure))
}

type Loaded<E> = Result<Arc<Class>, Failure<E>>;

fn find_faults<H: Host>(host: &mut H, class: &Arc<Class>, wanted: usize) -> Vec<Fault<H::Error>> {
    let (faults, steps) = search(class, host.jvm_release(), wanted, |loader, name| load(host, loader, name));
    host.count_steps(steps);
    faults
}

/// Also gives how many steps it has taken.
fn search<E>(
    class: &Arc<Class>,
    release: Option<u32>,
    wanted: usize,
    load: impl FnMut(LoaderId, &str) -> Loaded<E>,
) -> (Vec<Fault<E>>, usize) {
    let (mut collector, mut steps) = (Collector { load, class, wanted, faults: Vec::new() }, 0);
    // The classes that the JDK generates for reflection use private members of others, and HotSpot does not verify
    // them.
    if let Some(file) = class.def().and_then(|def| def.class_file()).filter(|_| !class.is_magic_accessor) {
        let mut cx = Context::new(class, file, release.unwrap_or(USUAL_RELEASE), &mut collector);
        let (Ok(()) | Err(Enough)) = verify_class(&mut cx);
        steps = cx.work_done();
    }
    (collector.faults, steps)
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

struct Collector<'a, L, E> {
    load: L,
    class: &'a Arc<Class>,
    wanted: usize,
    faults: Vec<Fault<E>>,
}

impl<L, E> Collector<'_, L, E> {
    fn add(&mut self, failure: Failure<E>, Place { method, pc }: Place) -> Result<(), Enough> {
        self.faults.push(Fault { failure, method, pc });
        if self.faults.len() < self.wanted { Ok(()) } else { Err(Enough) }
    }
}

impl<L: FnMut(LoaderId, &str) -> Loaded<E>, E> Surroundings for Collector<'_, L, E> {
    fn load(&mut self, loader: LoaderId, name: &str, place: Place) -> Result<Option<Arc<Class>>, Enough> {
        (self.load)(loader, name).map(Some).or_else(|failure| self.add(failure, place).map(|()| None))
    }

    fn reject(&mut self, thrown: Thrown, place: Place) -> Result<(), Enough> {
        self.add(LinkError::Rejected { class: self.class.clone(), thrown }.into(), place)
    }
}
