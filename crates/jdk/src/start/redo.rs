//! The ways to refresh a class that froze something about the process when it was initialised.
//!
//! Each JDK lists its own in `release/`. A class that has not been initialised is left alone.

use std::hash::{BuildHasher, RandomState};

use clinit_vm::{ClassId, ClassState, Field, LoaderId, Obj, Result, Thread};

use crate::properties;
use crate::state::Redo::{self, Forget, Initializer, Step};
use crate::state::{release, run_options};

/// What every JDK needs, once its `StaticProperty` is fresh.
pub const EVERY_JDK: &[Redo] = &[
    Step("java/lang/System", standard_streams),
    Forget("java/lang/System", "cons"),
    Step("sun/nio/fs/UnixFileSystem", default_directory),
    Initializer("java/io/File$TempDirectory"),
    Initializer("java/nio/file/TempFileHelper"),
    Initializer("java/lang/ProcessEnvironment"),
    Step("java/util/Locale", default_locale),
    Forget("java/util/Locale", "defaultDisplayLocale"),
    Forget("java/util/Locale", "defaultFormatLocale"),
    Forget("java/util/TimeZone", "defaultTimeZone"),
    Initializer("java/lang/Math$RandomNumberGeneratorHolder"),
    Initializer("java/lang/StrictMath$RandomNumberGeneratorHolder"),
    Initializer("java/util/SplittableRandom"),
    Initializer("java/util/concurrent/ThreadLocalRandom"),
    Step("java/util/concurrent/ThreadLocalRandom", thread_local_seed),
    Initializer("sun/security/provider/NativePRNG"),
    Initializer("sun/security/provider/AbstractDrbg$SeederHolder"),
    Initializer("sun/security/provider/SecureRandom$SeederHolder"),
    Initializer("java/util/UUID$Holder"),
    Forget("java/lang/Terminator", "handler"),
    Step("java/lang/Terminator", |t| t.call_static("java/lang/Terminator", "setup", "()V", ())),
];

impl Redo {
    pub fn apply(&self, t: &mut Thread) -> Result<()> {
        let (Initializer(name) | Forget(name, _) | Step(name, _)) = *self;
        let Some(class) = initialized(t, name) else { return Ok(()) };
        match *self {
            Initializer(_) => {
                let initializer = t.class(class).linked().method("<clinit>", "()V");
                initializer.map_or(Ok(()), |initializer| t.call(initializer.id(), ()))
            }
            Forget(_, field) => t.set_static(Field::new(name, field), None::<Obj>),
            Step(_, step) => step(t),
        }
    }
}

fn initialized(t: &Thread, name: &str) -> Option<ClassId> {
    t.loaded_class(LoaderId::BOOT, name).filter(|&class| t.class(class).state() == ClassState::Initialized)
}

pub fn property(t: &mut Thread, name: &str) -> Result<Option<Obj>> {
    let name = t.new_string(name)?;
    t.call_static("java/lang/System", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", (name,))
}

pub fn random_bits() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

/// What `-XX:MaxDirectMemorySize` is by default: as much as the heap.
pub fn max_direct_memory(t: &mut Thread) -> i64 {
    run_options(t).max_direct_memory.unwrap_or(t.heap.limit()) as i64
}

/// A terminal has an encoding of its own, and a zygote may have read ahead in its input.
fn standard_streams(t: &mut Thread) -> Result<()> {
    const SYSTEM: &str = "java/lang/System";
    let open = |t: &mut Thread, class, name| {
        let descriptor: Obj = t.get_static(Field::new("java/io/FileDescriptor", name))?;
        t.construct(class, "(Ljava/io/FileDescriptor;)V", (descriptor,))
    };
    let input = open(t, "java/io/FileInputStream", "in")?;
    let input = t.construct("java/io/BufferedInputStream", "(Ljava/io/InputStream;)V", (input,))?;
    t.set_static(Field::new(SYSTEM, "in"), input)?;
    let factory = release(t).new_print_stream;
    for name in ["out", "err"] {
        let file = open(t, "java/io/FileOutputStream", name)?;
        let encoding = property(t, &format!("{}std{name}.encoding", factory.property_prefix))?;
        let stream: Obj = t.call_static(SYSTEM, "newPrintStream", factory.descriptor, (file, encoding))?;
        t.set_static(Field::new(SYSTEM, name), stream)?;
    }
    let separator = property(t, "line.separator")?;
    t.set_static(Field::new(SYSTEM, "lineSeparator"), separator)
}

fn default_directory(t: &mut Thread) -> Result<()> {
    const FILE_SYSTEM: &str = "sun/nio/fs/UnixFileSystem";
    let file_system = (release(t).default_file_system)(t)?;
    let folder = property(t, "user.dir")?.map(|folder| t.string(folder)).unwrap_or_default();
    let bytes = t.byte_array_from(folder.as_bytes())?;
    t.set(file_system, Field::new(FILE_SYSTEM, "defaultDirectory"), bytes)?;
    let is_elsewhere = folder != properties::current_folder();
    t.set(file_system, Field::new(FILE_SYSTEM, "needToResolveAgainstDefaultDirectory"), is_elsewhere)
}

fn default_locale(t: &mut Thread) -> Result<()> {
    let locale: Obj = t.call_static("java/util/Locale", "initDefault", "()Ljava/util/Locale;", ())?;
    t.set_static(Field::new("java/util/Locale", "defaultLocale"), locale)
}

/// A probe of zero makes the thread take a new seed.
fn thread_local_seed(t: &mut Thread) -> Result<()> {
    let probe = Field::new("java/lang/Thread", "threadLocalRandomProbe");
    t.thread_object().map_or(Ok(()), |thread| t.set(thread, probe, 0))
}
