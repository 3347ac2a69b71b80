//! One case: a small hierarchy of classes, and probes that use it.

use clinit_model::AccessFlags;

/// A class, by its place in [`Case::classes`].
pub type ClassRef = usize;

/// What the platform under test can express.
#[derive(Clone, Copy)]
pub struct Features {
    /// Java 7 has no default methods, 11 adds nests, and 17 sealed classes.
    pub release: u32,
    /// Things that D8 refuses or rewrites: cycles of supertypes, nests, sealing, method handles.
    pub beyond_dex: bool,
    /// Errors whose words `check` cannot know: those that depend on what a call met before or on which loader loaded
    /// a class first, and those that the JDK's Java code throws for a method handle.
    pub beyond_check: bool,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub classes: Vec<Class>,
    pub probes: Vec<Probe>,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    pub flags: AccessFlags,
    pub home: Home,
    pub superclass: Option<ClassRef>,
    pub interfaces: Vec<ClassRef>,
    pub members: Vec<Member>,
    pub initializer: Initializer,
    pub nest_host: Option<ClassRef>,
    pub nest_members: Vec<ClassRef>,
    pub permitted: Vec<ClassRef>,
}

/// Which loaders have a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Host,
    Plugin,
    Both,
    Neither,
}

/// Every initialiser first says that it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initializer {
    Plain,
    Instantiates(ClassRef),
    Throws,
}

/// A field or a method, as its descriptor says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: &'static str,
    pub descriptor: String,
    pub flags: AccessFlags,
}

/// One use, as a compiler would have written it before the edits.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The class of the hierarchy whose code it is in, if any.
    pub caller: Option<ClassRef>,
    /// The probe's own class, which holds the use or calls the caller, is in the package of this one.
    pub neighbour: ClassRef,
    pub home: Home,
    pub action: Action,
}

#[derive(Clone, Debug)]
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
}

/// A member as code names it, with the flags that it and its class had at the time.
#[derive(Clone, Debug)]
pub struct Target {
    pub class: ClassRef,
    pub is_interface: bool,
    pub member: Member,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// A call or a read, on a new instance of this class, or else on null.
    Read(Option<ClassRef>),
    /// A call on an instance that the driver makes, by way of this loader, so that the caller need not see its class.
    CallOn(ClassRef, Home),
    Write,
    /// `super.m()`
    Super,
}

impl Home {
    fn includes(self, loader: Home) -> bool {
        self == loader || self == Home::Both
    }

    pub fn loaders(self) -> impl Iterator<Item = Home> {
        [Home::Host, Home::Plugin].into_iter().filter(move |&loader| self.includes(loader))
    }

    /// What the driver calls a loader, and its archive.
    pub fn unit(self) -> &'static str {
        if self == Home::Host { "host" } else { "plugin" }
    }
}

impl Member {
    pub fn is_method(&self) -> bool {
        self.descriptor.starts_with('(')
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

impl Case {
    /// The class and all its supertypes.
    pub fn ancestry(&self, class: ClassRef) -> Vec<ClassRef> {
        let mut found = vec![class];
        for next in 0.. {
            let Some(&class) = found.get(next) else { break };
            let new: Vec<_> = self.classes[class].supertypes().filter(|it| !found.contains(it)).collect();
            found.extend(new);
        }
        found
    }

    pub fn instances_of(&self, class: ClassRef) -> Vec<ClassRef> {
        (0..self.classes.len())
            .filter(|&it| self.classes[it].is_concrete() && self.ancestry(it).contains(&class))
            .collect()
    }

    /// The lines that tell the driver what to do.
    pub fn script(&self, features: Features) -> String {
        let for_each_class = |verb: &str| -> String {
            let copies = self.classes.iter().flat_map(|class| class.home.loaders().map(|it| (it.unit(), &class.name)));
            copies.map(|(unit, name)| format!("{verb} {unit} {name}\n")).collect()
        };
        let loads = if features.beyond_check { String::new() } else { for_each_class("load") };
        let copies =
            self.probes.iter().enumerate().flat_map(|(index, it)| it.home.loaders().map(move |it| (it, index)));
        let runs: String =
            copies.map(|(it, index)| format!("run {} {}\n", it.unit(), self.probe_name(index))).collect();
        (loads + &runs + &for_each_class("make")).replace('/', ".")
    }

    pub fn probe_name(&self, index: usize) -> String {
        let (package, _) = self.classes[self.probes[index].neighbour].name.rsplit_once('/').unwrap();
        format!("{package}/P{index}")
    }
}
