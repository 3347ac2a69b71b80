//! Running what the verifiers accept: in a VM that checks each access to the heap, and then in one that compiles it.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{LazyLock, Mutex};
use std::thread;

use clinit_container::Jdk;
use clinit_device::{ClassPath, MachineOptions};
use clinit_jdk::RunOptions;
use clinit_launch::{Compilation, Startup};
use clinit_vm::{AuditStop, ClassId, CompileMode, Field, MethodId, Obj, Result, Thread, Value};

use crate::programs;

/// Enough for every path of a program that ends.
const OPS: u32 = 10_000;
/// Each program runs once for each of these. Their bits decide its branches, from the lowest up.
const DICE: [i32; 5] = [0, 0xfff, 0x555, 0xaaa, 0x9c6];
const HEAP: usize = 64 << 20;

/// A class file that passes verification misuses no object when it runs, and does the same when it is compiled.
pub fn class_file(data: &[u8]) -> bool {
    static TIERS: LazyLock<Mutex<Tiers>> = LazyLock::new(|| Tiers::start(Format::ClassFile).into());
    TIERS.lock().unwrap().compare(programs::class_file(data))
}

/// The same for a dex, where the VM must check what the verifier could not prove.
pub fn dex(data: &[u8]) -> bool {
    static TIERS: LazyLock<Mutex<Tiers>> = LazyLock::new(|| Tiers::start(Format::Dex).into());
    programs::dex_file(data).is_some_and(|dex| TIERS.lock().unwrap().compare(dex))
}

struct Tiers {
    interpreter: Runner,
    compiler: Runner,
}

impl Tiers {
    fn start(format: Format) -> Tiers {
        let compiler = Runner::spawn(format, true, CompileMode::AtFirstCall);
        Tiers { interpreter: Runner::start(format, true), compiler }
    }

    /// Whether the program links.
    fn compare(&self, program: Vec<u8>) -> bool {
        let interpreted = self.interpreter.observe(program.clone());
        assert!(!matches!(interpreted.verdict, Verdict::Violation(_)), "{:?}", interpreted.verdict);
        // Nothing would stop compiled code that does not end.
        if interpreted.effects.is_some() {
            assert_eq!(self.compiler.observe(program), interpreted, "compiled code (left) differs");
        }
        interpreted.verdict == Verdict::Ran
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    ClassFile,
    Dex,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Linking threw an error of this class.
    Refused(String),
    /// It linked, and did nothing unsafe.
    Ran,
    Violation(String),
}

#[derive(Debug, PartialEq, Eq)]
struct Observation {
    verdict: Verdict,
    /// What each call has done. `None` unless all have ended.
    effects: Option<Vec<String>>,
}

/// A booted VM on a thread of its own, which runs one program after another.
pub struct Runner {
    programs: Sender<Vec<u8>>,
    observations: Receiver<Observation>,
}

impl Runner {
    /// An interpreter. Without `verifies`, every program runs, which shows what the audit catches.
    pub fn start(format: Format, verifies: bool) -> Runner {
        Runner::spawn(format, verifies, CompileMode::Never)
    }

    fn spawn(format: Format, verifies: bool, mode: CompileMode) -> Runner {
        let ((programs, to_run), (finished, observations)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        let serve = move || {
            let (mut t, audits) = (boot(format, verifies, mode), mode == CompileMode::Never);
            finished.send(Observation { verdict: Verdict::Ran, effects: None }).unwrap();
            to_run.into_iter().for_each(|program| finished.send(judge(&mut t, format, &program, audits)).unwrap());
        };
        thread::Builder::new().stack_size(clinit_vm::limits::NATIVE_STACK).spawn(serve).unwrap();
        observations.recv().expect("the VM has failed to boot");
        Runner { programs, observations }
    }

    pub fn run(&self, program: Vec<u8>) -> Verdict {
        self.observe(program).verdict
    }

    fn observe(&self, program: Vec<u8>) -> Observation {
        self.programs.send(program).unwrap();
        self.observations.recv().expect("the VM has panicked")
    }
}

fn boot(format: Format, verifies: bool, mode: CompileMode) -> Thread {
    let jdk = Jdk::open(&clinit_testkit::jdk().home).unwrap();
    let library = if format == Format::Dex { programs::library_dex() } else { programs::library_classes() };
    let class_path = Some(library.display().to_string());
    let machine = (format == Format::Dex).then(|| {
        let options = MachineOptions { no_cache: true, ..MachineOptions::default() };
        ClassPath::install(jdk.clone(), &options, &[library]).unwrap().machine
    });
    let mut options = RunOptions { class_path, max_heap: Some(HEAP), no_verify: !verifies, ..RunOptions::default() };
    options.compiler.mode = mode;
    let startup = Startup::new(jdk, machine, options, false);
    let mut t = startup.boot().unwrap();
    startup.prepare(&mut t).unwrap();
    if mode != CompileMode::Never {
        Compilation::open(&startup).expect("there is no room for code").start_without_storing(&mut t);
    }
    t
}

fn judge(t: &mut Thread, format: Format, program: &[u8], audits: bool) -> Observation {
    let mut observation = None;
    let judged = t.scope(|t| {
        observation = Some(match link(t, format, program) {
            Ok(class) => run(t, class, audits),
            Err(thrown) => {
                let error = t.class_of(thrown.exception().ok_or(thrown)?).binary_name();
                Observation { verdict: Verdict::Refused(error), effects: None }
            }
        });
        Ok(())
    });
    judged.ok().and(observation).expect("the VM has halted")
}

fn link(t: &mut Thread, format: Format, program: &[u8]) -> Result<ClassId> {
    let linker = if format == Format::Dex { "DexLinker" } else { "ClassFileLinker" };
    let (link, bytes) = (library_method(t, linker, "link", "([B)Ljava/lang/Class;")?, t.byte_array_from(program)?);
    t.call(link, (bytes,)).map(|mirror| t.mirrored(mirror))
}

fn run(t: &mut Thread, class: ClassId, audits: bool) -> Observation {
    let (mut effects, mut have_ended) = (Vec::new(), true);
    for dice in DICE {
        let mut work = |t: &mut Thread| call_each_method(t, class, dice, &mut effects);
        match if audits { t.audited(OPS, work) } else { Ok(work(t)) } {
            Ok(Ok(())) => {}
            Ok(Err(_)) => effects.push(format!("with {dice:#x}, the constructor throws")),
            Err(AuditStop::OutOfOps) => have_ended = false,
            Err(AuditStop::Violation(violation)) => {
                return Observation { verdict: Verdict::Violation(violation), effects: None };
            }
        }
    }
    assert_eq!(t.exit_status(), None, "the VM has halted");
    Observation { verdict: Verdict::Ran, effects: have_ended.then_some(effects) }
}

fn call_each_method(t: &mut Thread, class: ClassId, dice: i32, effects: &mut Vec<String>) -> Result<()> {
    let reset = library_method(t, "Dice", "reset", "(I)V")?;
    let digest = library_method(t, "Digest", "of", "(Ljava/lang/Object;Ljava/lang/Object;)J")?;
    let methods = t.class(class).def().unwrap().methods().filter(|method| !method.is_constructor());
    let methods = Vec::from_iter(methods.map(|method| MethodId { class, index: method.index() }));
    t.call::<()>(reset, (dice,))?;
    let subject = t.construct_class(class, "()V", ())?;
    for method in methods {
        t.call::<()>(reset, (dice,))?;
        let (outcome, object) = match t.invoke(method, &[subject.into()]) {
            Ok(Value::Reference(object)) => ("returns an object".to_owned(), object),
            Ok(value) => (format!("returns {value:?}"), None),
            // A program may throw whatever it likes.
            Err(thrown) => {
                let exception = thrown.exception().ok_or(thrown)?;
                (format!("throws {}", t.class_of(exception).binary_name()), Some(exception))
            }
        };
        let state: i64 = t.call(digest, (subject, object))?;
        effects.push(format!("with {dice:#x}, {} {outcome} and leaves {state:x}", t.method(method).name()));
    }
    Ok(())
}

fn library_method(t: &mut Thread, class: &str, name: &str, descriptor: &str) -> Result<MethodId> {
    let system: Obj = t.get_static(Field::new("java/lang/ClassLoader", "scl"))?;
    let loader = t.loader_id(Some(system));
    let class = t.load_class(loader, class)?;
    t.initialize(class)?;
    t.require_method(class, name, descriptor)
}
