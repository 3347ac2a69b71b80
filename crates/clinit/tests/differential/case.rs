//! One generated program: two builds of a small hierarchy, the files that its classes are in, and probes that use it.

use clinit_model::AccessFlags;

use crate::setup::{FileRef, LoaderRef};

/// A class, by its place in a [`Hierarchy`].
pub type ClassRef = usize;
/// A probe, by its place in [`Case::probes`].
pub type ProbeRef = usize;

#[derive(Clone, Default)]
pub struct Case {
    pub seed: u64,
    /// What the probes were compiled against.
    pub old: Hierarchy,
    /// The same classes, after some edits.
    pub new: Hierarchy,
    pub copies: Vec<Placement>,
    pub probes: Vec<Probe>,
    /// What the driver does, in order.
    pub steps: Vec<Step>,
}

#[derive(Clone, Default)]
pub struct Hierarchy(pub Vec<Class>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Build {
    Old,
    New,
}

/// One copy of a class.
#[derive(Clone, Copy)]
pub struct Placement {
    pub class: ClassRef,
    pub build: Build,
    pub file: FileRef,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Class {
    pub name: String,
    pub flags: AccessFlags,
    pub superclass: Option<ClassRef>,
    pub interfaces: Vec<ClassRef>,
    /// An interface that only some platforms have.
    pub platform_interface: Option<&'static str>,
    pub members: Vec<Member>,
    pub initializer: Initializer,
    pub nest_host: Option<ClassRef>,
    pub nest_members: Vec<ClassRef>,
    pub permitted: Vec<ClassRef>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Initializer {
    Plain,
    Instantiates(ClassRef),
    Throws,
}

/// A field or a method, as its descriptor says.
#[derive(Clone, PartialEq, Eq)]
pub struct Member {
    pub name: &'static str,
    pub descriptor: String,
    pub flags: AccessFlags,
}

/// A class that makes one use, as a compiler would have written it for the old build.
#[derive(Clone)]
pub struct Probe {
    /// The class of the hierarchy whose code the use is in, if any. The probe's own class then only calls that code.
    pub caller: Option<ClassRef>,
    /// The probe's own class is in the package of this one.
    pub neighbour: ClassRef,
    pub file: FileRef,
    pub action: Action,
    /// The probe whose call this one repeats, on a receiver that the driver hands it.
    pub witness_of: Option<ProbeRef>,
}

#[derive(Clone)]
pub enum Action {
    New(ClassRef),
    ClassConstant(ClassRef),
    NewArray(ClassRef),
    Cast {
        object: ClassRef,
        to: ClassRef,
    },
    Use {
        target: Target,
        how: Use,
    },
    /// One call on two receivers in turn. HotSpot words the second one's errors otherwise.
    Twice {
        target: Target,
        receivers: [ClassRef; 2],
    },
    Handle {
        target: Target,
    },
    CallPlatform(PlatformMethod),
}

/// A static method that only some platforms have.
#[derive(Clone, Copy)]
pub struct PlatformMethod {
    pub class: &'static str,
    pub name: &'static str,
    pub descriptor: &'static str,
    /// The first JDK that has it, which a run on Android needs for its code.
    pub release: u32,
}

/// A member as code names it, with the flags that it and its class had at the time.
#[derive(Clone)]
pub struct Target {
    pub class: ClassRef,
    pub is_interface: bool,
    pub member: Member,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// A call or a read, on a new instance of this class, or else on null.
    Read(Option<ClassRef>),
    /// A call on the instance that the driver hands over, so that the caller need not see its class.
    CallOnArgument,
    Write,
    /// `super.m()`
    Super,
}

/// A class, as one loader gives it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub class: ClassRef,
    pub loader: LoaderRef,
}

#[derive(Clone, Copy)]
pub enum Step {
    /// Loads a class, and says which file it came from.
    Load(Request),
    /// Initialises a class, and makes an instance if it can have one.
    Make(Request),
    Run {
        probe: ProbeRef,
        receiver: Option<Request>,
    },
}

impl Member {
    pub fn is_method(&self) -> bool {
        self.descriptor.starts_with('(')
    }

    pub fn is_instance_method(&self) -> bool {
        self.is_method() && !self.flags.is_static()
    }
}

impl Class {
    pub fn is_concrete(&self) -> bool {
        !self.flags.is_abstract()
    }

    pub fn supertypes(&self) -> impl Iterator<Item = ClassRef> {
        self.superclass.into_iter().chain(self.interfaces.iter().copied())
    }
}

impl Hierarchy {
    /// The class and all its supertypes.
    pub fn ancestry(&self, class: ClassRef) -> Vec<ClassRef> {
        let mut found = vec![class];
        for next in 0.. {
            let Some(&class) = found.get(next) else { break };
            let new: Vec<_> = self.0[class].supertypes().filter(|supertype| !found.contains(supertype)).collect();
            found.extend(new);
        }
        found
    }

    /// The concrete classes whose instances are of this type.
    pub fn instances_of(&self, class: ClassRef) -> Vec<ClassRef> {
        (0..self.0.len())
            .filter(|&other| self.0[other].is_concrete() && self.ancestry(other).contains(&class))
            .collect()
    }
}

impl Case {
    pub fn class_count(&self) -> usize {
        self.old.0.len()
    }

    pub fn name(&self, class: ClassRef) -> &str {
        &self.old.0[class].name
    }

    pub fn class_of(&self, copy: Placement) -> &Class {
        match copy.build {
            Build::Old => &self.old.0[copy.class],
            Build::New => &self.new.0[copy.class],
        }
    }

    pub fn probe_name(&self, probe: ProbeRef) -> String {
        let (package, _) = self.name(self.probes[probe].neighbour).rsplit_once('/').unwrap();
        format!("{package}/P{probe}")
    }

    /// The probe itself, or the one that it is a witness of.
    pub fn original(&self, probe: ProbeRef) -> ProbeRef {
        self.probes[probe].witness_of.unwrap_or(probe)
    }
}

/// The seed of the program that a class or a member belongs to, from its smali form `Ls17/a/C2;->m()V`.
pub fn seed_in(symbol: &str) -> Option<u64> {
    symbol.strip_prefix("Ls")?.split_once('/')?.0.parse().ok()
}
