//! Running what the verifiers accept, in a VM that checks each access to the heap.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{LazyLock, Mutex};
use std::thread;

use clinit_container::Jdk;
use clinit_device::{ClassPath, MachineOptions};
use clinit_jdk::RunOptions;
use clinit_launch::Startup;
use clinit_vm::{AuditStop, ClassId, Field, MethodId, Obj, Result, Thread, Thrown};

use crate::programs;

/// Enough for every path of a program that ends.
const OPS: u32 = 5_000;
/// Each program runs once for each of these. Their bits decide its branches, from the lowest up.
const DICE: [i32; 5] = [0, 0xfff, 0x555, 0xaaa, 0x9c6];
const HEAP: usize = 64 << 20;

/// A class file that passes verification misuses no object when it runs.
pub fn class_file(data: &[u8]) -> bool {
    static RUNNER: LazyLock<Mutex<Runner>> = LazyLock::new(|| Runner::start(Format::ClassFile, true).into());
    RUNNER.lock().unwrap().run(programs::class_file(data)).is_safe_and_linked()
}

/// The same for a dex, where the VM must check what the verifier could not prove.
pub fn dex(data: &[u8]) -> bool {
    static RUNNER: LazyLock<Mutex<Runner>> = LazyLock::new(|| Runner::start(Format::Dex, true).into());
    programs::dex_file(data).is_some_and(|dex| RUNNER.lock().unwrap().run(dex).is_safe_and_linked())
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

impl Verdict {
    fn is_safe_and_linked(&self) -> bool {
        assert!(!matches!(self, Verdict::Violation(_)), "{self:?}");
        *self == Verdict::Ran
    }
}

/// A booted VM on a thread of its own, which runs one program after another.
pub struct Runner {
    programs: Sender<Vec<u8>>,
    verdicts: Receiver<Verdict>,
}

impl Runner {
    /// Without `verifies`, every program runs, which shows what the audit catches.
    pub fn start(format: Format, verifies: bool) -> Runner {
        let ((programs, to_run), (finished, verdicts)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        let serve = move || {
            let mut t = boot(format, verifies);
            finished.send(Verdict::Ran).unwrap();
            to_run.into_iter().for_each(|program| finished.send(judge(&mut t, format, &program)).unwrap());
        };
        thread::Builder::new().stack_size(clinit_vm::limits::NATIVE_STACK).spawn(serve).unwrap();
        verdicts.recv().expect("the VM has failed to boot");
        Runner { programs, verdicts }
    }

    pub fn run(&self, program: Vec<u8>) -> Verdict {
        self.programs.send(program).unwrap();
        self.verdicts.recv().expect("the VM has panicked")
    }
}

fn boot(format: Format, verifies: bool) -> Thread {
    let jdk = Jdk::open(&clinit_testkit::jdk().home).unwrap();
    let library = if format == Format::Dex { programs::library_dex() } else { programs::library_classes() };
    let class_path = Some(library.display().to_string());
    let machine = (format == Format::Dex).then(|| {
        let options = MachineOptions { no_cache: true, ..MachineOptions::default() };
        ClassPath::install(jdk.clone(), &options, &[library]).unwrap().machine
    });
    let options = RunOptions { class_path, max_heap: Some(HEAP), no_verify: !verifies, ..RunOptions::default() };
    let startup = Startup::new(jdk, machine, options, false);
    let mut t = startup.boot().unwrap();
    startup.prepare(&mut t).unwrap();
    t
}

fn judge(t: &mut Thread, format: Format, program: &[u8]) -> Verdict {
    let mut verdict = Verdict::Ran;
    let judged = t.scope(|t| {
        verdict = match link(t, format, program) {
            Ok(class) => run(t, class),
            Err(thrown) => Verdict::Refused(t.class_of(thrown.exception().ok_or(thrown)?).binary_name()),
        };
        Ok(())
    });
    judged.expect("the VM has halted");
    verdict
}

fn link(t: &mut Thread, format: Format, program: &[u8]) -> Result<ClassId> {
    let linker = if format == Format::Dex { "DexLinker" } else { "ClassFileLinker" };
    let (link, bytes) = (library_method(t, linker, "link", "([B)Ljava/lang/Class;")?, t.byte_array_from(program)?);
    t.call(link, (bytes,)).map(|mirror| t.mirrored(mirror))
}

fn run(t: &mut Thread, class: ClassId) -> Verdict {
    let reset = library_method(t, "Dice", "reset", "(I)V").unwrap();
    let methods = t.class(class).def().unwrap().methods().filter(|method| !method.is_constructor());
    let methods = Vec::from_iter(methods.map(|method| MethodId { class, index: method.index() }));
    for dice in DICE {
        let outcome = t.audited(OPS, |t| {
            t.call::<()>(reset, (dice,))?;
            let subject = t.construct_class(class, "()V", ())?;
            for &method in &methods {
                t.call::<()>(reset, (dice,))?;
                // A program may throw whatever it likes.
                if let Err(Thrown::Halt) = t.invoke(method, &[subject.into()]) {
                    break;
                }
            }
            Ok::<_, Thrown>(())
        });
        if let Err(AuditStop::Violation(violation)) = outcome {
            return Verdict::Violation(violation);
        }
    }
    assert_eq!(t.exit_status(), None, "the VM has halted");
    Verdict::Ran
}

fn library_method(t: &mut Thread, class: &str, name: &str, descriptor: &str) -> Result<MethodId> {
    let system: Obj = t.get_static(Field::new("java/lang/ClassLoader", "scl"))?;
    let loader = t.loader_id(Some(system));
    let class = t.load_class(loader, class)?;
    t.initialize(class)?;
    t.require_method(class, name, descriptor)
}
