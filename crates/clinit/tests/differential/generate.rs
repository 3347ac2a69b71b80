//! Makes a program from a seed: a hierarchy that mostly links, probes that suit it, and then the drift that it suffers.

use clinit_model::AccessFlags as Flags;
use fastrand::Rng;

use crate::case::{
    Action, Build, Case, Class, ClassRef, Hierarchy, Initializer, Member, Placement, PlatformMethod, Probe, Request,
    Step, Target, Use,
};
use crate::setup::{FileRef, LoaderRef, Setup};

const VISIBILITIES: [Flags; 4] = [Flags::PUBLIC, Flags::PROTECTED, Flags::empty(), Flags::PRIVATE];
const INTERFACE: Flags = Flags::INTERFACE.union(Flags::ABSTRACT);

/// Android has them from API 19, 24 and 26.
const PLATFORM_INTERFACES: [&str; 3] =
    ["java/lang/AutoCloseable", "java/util/function/Supplier", "java/time/temporal/TemporalAdjuster"];

/// Android has them from API 19, 24, 24, 26, 30 and 33.
const PLATFORM_METHODS: [PlatformMethod; 6] = {
    const fn method(class: &'static str, name: &'static str, descriptor: &'static str, release: u32) -> PlatformMethod {
        PlatformMethod { class, name, descriptor, release }
    }
    [
        method("java/util/Objects", "hashCode", "(Ljava/lang/Object;)I", 8),
        method("java/util/Objects", "isNull", "(Ljava/lang/Object;)Z", 8),
        method("java/util/Optional", "empty", "()Ljava/util/Optional;", 8),
        method("java/util/Base64", "getEncoder", "()Ljava/util/Base64$Encoder;", 8),
        method(
            "java/util/Objects",
            "requireNonNullElse",
            "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
            9,
        ),
        method("java/io/Reader", "nullReader", "()Ljava/io/Reader;", 11),
    ]
};

pub fn generate(seed: u64, setup: &Setup) -> Case {
    let mut random = Rng::with_seed(seed);
    let (classes, probes) = if setup.beyond_check { (4..9, 12..13) } else { (2..6, 1..4) };
    let (classes, probes) = (random.usize(classes), random.usize(probes));
    let chain = setup.chain_to(random.usize(..setup.loaders.len() + 1).min(setup.loaders.len() - 1));
    let mut generator = Generator { random, setup, chain, case: Case { seed, ..Case::default() } };

    (0..classes).for_each(|_| generator.add_class());
    if setup.is_jvm() {
        generator.add_nest_and_seal();
    }
    generator.case.new = generator.case.old.clone();
    (0..probes).for_each(|_| generator.add_probe());
    (0..generator.random.usize(0..5)).for_each(|_| generator.drift());
    generator.ship_some_changes_as_patches();
    if setup.beyond_check {
        generator.add_calls_of_every_method();
        generator.add_repeated_calls();
    }
    generator.add_steps();
    generator.case
}

struct Generator<'a> {
    random: Rng,
    setup: &'a Setup,
    /// The loaders that the old build is spread over, each the parent of the next.
    chain: Vec<LoaderRef>,
    case: Case,
}

impl Generator<'_> {
    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    fn pick(&mut self, suits: impl Fn(&Class) -> bool) -> Option<ClassRef> {
        let suitable: Vec<_> = (0..self.case.class_count()).filter(|&class| suits(&self.case.old.0[class])).collect();
        self.random.choice(suitable)
    }

    fn any_class(&mut self) -> ClassRef {
        self.random.usize(..self.case.class_count())
    }

    /// A file of the loader that is no patch.
    fn file_of(&mut self, loader: LoaderRef) -> FileRef {
        let files: Vec<_> = self.setup.files_of(loader).filter(|(_, file)| !file.is_patch).collect();
        self.random.choice(files).unwrap().0
    }

    fn add_class(&mut self) {
        let (index, package) = (self.case.class_count(), if self.one_in(3) { "b" } else { "a" });
        let kind = self.random.choice([Flags::empty(), Flags::empty(), Flags::ABSTRACT, INTERFACE]).unwrap();
        let superclass = self.pick(|class| !class.flags.is_interface());
        let interfaces = (0..index).filter(|&other| self.case.old.0[other].flags.is_interface());
        let mut class = Class {
            name: format!("s{}/{package}/C{index}", self.case.seed),
            flags: if index < 2 && self.random.u32(..4) == 0 { INTERFACE } else { kind } | Flags::PUBLIC,
            interfaces: interfaces.filter(|_| self.random.u32(..3) > 0).collect(),
            superclass: superclass.filter(|_| !self.one_in(5)),
            platform_interface: self
                .random
                .choice(PLATFORM_INTERFACES)
                .filter(|_| self.one_in(40) && self.setup.is_jvm()),
            members: Vec::new(),
            initializer: Initializer::Plain,
            nest_host: None,
            nest_members: Vec::new(),
            permitted: Vec::new(),
        };
        self.random.shuffle(&mut class.interfaces);
        // Signatures that name the first class are what two loaders can disagree on.
        let shared = format!("L{};", self.case.old.0.first().unwrap_or(&class).name);
        let signatures =
            [("m", "()V".into()), ("n", format!("({shared})V")), ("s", "()V".into()), ("f", "I".into()), ("g", shared)];
        for (name, descriptor) in signatures {
            let mut flags = if self.one_in(6) { self.random.choice(VISIBILITIES).unwrap() } else { Flags::PUBLIC };
            flags.set(Flags::STATIC, matches!(name, "s" | "g"));
            flags.set(Flags::ABSTRACT, class.flags.is_abstract() && self.random.bool());
            class.members.extend(self.random.bool().then_some(Member { name, descriptor, flags }));
        }
        make_well_formed(&mut class, self.setup);
        self.case.old.0.push(class);
        self.place_behind_its_supertypes(index);
    }

    /// A class goes to the loader of the one before it, or further down the chain.
    fn place_behind_its_supertypes(&mut self, class: ClassRef) {
        let last = self.case.copies.last().map_or(0, |copy| self.setup.files[copy.file].loader);
        let next = self.chain.iter().copied().find(|&loader| loader > last);
        let loader = next.filter(|_| class > 0 && self.one_in(3)).unwrap_or(last);
        let file = self.file_of(loader);
        self.case.copies.push(Placement { class, build: Build::New, file });
    }

    fn add_nest_and_seal(&mut self) {
        let (host, member) = (self.any_class(), self.any_class());
        if self.setup.release() >= 11 && host != member {
            self.case.old.0[member].nest_host = Some(host);
            self.case.old.0[host].nest_members.push(if self.random.bool() { member } else { host });
        }
        if self.setup.release() >= 17 && self.one_in(6) {
            let sealed = self.any_class();
            self.case.old.0[sealed].permitted = (sealed..self.case.class_count()).filter(|_| !self.one_in(6)).collect();
        }
    }

    /// A class has one probe at most, since HotSpot verifies methods in an order that depends on addresses.
    fn add_probe(&mut self) {
        let probe = self.probe();
        if probe.caller.is_none() || self.case.probes.iter().all(|other| other.caller != probe.caller) {
            self.case.probes.push(probe);
        }
    }

    fn probe(&mut self) -> Probe {
        let caller = self.pick(Class::is_concrete).filter(|_| self.one_in(3));
        let class = self.any_class();
        let action = match (self.random.u32(..20), self.target(class)) {
            (0, _) => Action::ClassConstant(class),
            (1, _) => Action::NewArray(class),
            (2, _) => Action::Cast { object: self.instance_of(class).unwrap_or(class), to: class },
            (3, _) if self.setup.is_jvm() => Action::CallPlatform(self.platform_method()),
            (4, _) | (_, None) => Action::New(self.instance_of(class).unwrap_or(class)),
            (5, Some(target)) if self.allows_handle(&target) => Action::Handle { target },
            (6..=9, Some(target)) if !target.member.is_method() => Action::Use { target, how: Use::Write },
            (6..=9, Some(target)) if !target.member.flags.is_static() => {
                let is_child = |other: &Class| other.is_concrete() && other.supertypes().any(|above| above == class);
                let caller = self.pick(is_child).filter(|_| !target.is_interface || self.setup.release() >= 8);
                let how = if caller.is_some() { Use::Super } else { Use::Read(None) };
                return self.place(caller, Action::Use { target, how });
            }
            // A receiver of the wrong class fails verification, and would take a whole caller with it.
            (_, Some(target)) => {
                let receiver = self.instance_of(class).filter(|_| caller.is_none() || self.one_in(4));
                Action::Use { target, how: Use::Read(receiver) }
            }
        };
        self.place(caller, action)
    }

    fn platform_method(&mut self) -> PlatformMethod {
        let can_run = |method: &PlatformMethod| self.setup.is_jvm() || method.release <= self.setup.jdk.release;
        self.random.choice(PLATFORM_METHODS).filter(can_run).unwrap_or(PLATFORM_METHODS[0])
    }

    /// HotSpot resolves a method's handle itself from JDK 9 on, and leaves the rest to Java code.
    fn allows_handle(&self, target: &Target) -> bool {
        self.setup.is_jvm() && (self.setup.beyond_check || self.setup.release() > 8 && target.member.is_method())
    }

    fn place(&mut self, caller: Option<ClassRef>, action: Action) -> Probe {
        let neighbour = caller.unwrap_or(self.any_class());
        let beside_neighbour = self.case.copies[neighbour].file;
        let file = if self.one_in(3) { beside_neighbour } else { self.file_of(*self.chain.last().unwrap()) };
        Probe { caller, neighbour, file, action, witness_of: None }
    }

    fn instance_of(&mut self, class: ClassRef) -> Option<ClassRef> {
        self.random.choice(self.case.old.instances_of(class))
    }

    fn target(&mut self, class: ClassRef) -> Option<Target> {
        let old = &self.case.old;
        let inherited: Vec<_> = old.ancestry(class).into_iter().flat_map(|above| &old.0[above].members).collect();
        let member = self.random.choice(inherited)?.clone();
        Some(Target { class, is_interface: old.0[class].flags.is_interface(), member })
    }

    fn drift(&mut self) {
        let (class, file) = (self.any_class(), self.random.usize(..self.setup.files.len()));
        match self.random.u32(..24) {
            0 => self.case.copies.retain(|copy| copy.class != class),
            1 => {
                self.case.copies.retain(|copy| copy.class != class);
                self.add_copy(Placement { class, build: Build::New, file });
            }
            2..=4 => self.add_copy(Placement { class, build: Build::Old, file }),
            5 | 6 => self.add_copy(Placement { class: 0, build: Build::New, file }),
            _ => self.edit(class),
        }
    }

    fn add_copy(&mut self, new: Placement) {
        if !self.case.copies.iter().any(|copy| (copy.class, copy.file) == (new.class, new.file)) {
            self.case.copies.push(new);
        }
    }

    fn edit(&mut self, index: ClassRef) {
        let other = self.any_class();
        let donated = self.random.choice(&self.case.new.0[other].members).cloned();
        let Generator { random, setup, case, .. } = self;
        let class = &mut case.new.0[index];
        let member = random.choice(0..class.members.len());
        // A dex file cannot hold a cycle of supertypes.
        let may_inherit = other < index || setup.is_jvm() && random.u32(..4) == 0;
        match (random.u32(..19), member) {
            (0..=2, Some(member)) => drop(class.members.remove(member)),
            (3..=5, Some(member)) => {
                let flags = &mut class.members[member].flags;
                *flags = (*flags - Flags::from_iter(VISIBILITIES)) | random.choice(VISIBILITIES).unwrap();
            }
            (6, Some(member)) => class.members[member].flags.toggle(Flags::STATIC),
            (7, Some(member)) => class.members[member].flags.toggle(Flags::FINAL),
            (8 | 9, Some(member)) => class.members[member].flags.toggle(Flags::ABSTRACT),
            (10, _) => class.members.extend(donated.filter(|new| class.members.iter().all(|old| old.name != new.name))),
            (11, _) => class.flags.remove(Flags::PUBLIC),
            (12, _) => class.flags.toggle(random.choice([Flags::FINAL, Flags::ABSTRACT]).unwrap()),
            (13, _) => class.flags.set(INTERFACE, !class.flags.is_interface()),
            (14, _) => class.superclass = may_inherit.then_some(other),
            (15, _) => drop(class.interfaces.pop()),
            (16, _) => class.interfaces.extend((may_inherit && !class.interfaces.contains(&other)).then_some(other)),
            (17, _) => class.initializer = Initializer::Throws,
            _ => class.initializer = Initializer::Instantiates(other),
        }
        make_well_formed(class, setup);
    }

    /// The class stays as it was shipped, and its new build goes in front of it.
    fn ship_some_changes_as_patches(&mut self) {
        for index in 0..self.case.copies.len() {
            let copy = self.case.copies[index];
            let (first, file) = self.setup.files_of(self.setup.files[copy.file].loader).next().unwrap();
            let has_changed = self.case.old.0[copy.class] != self.case.new.0[copy.class];
            if file.is_patch && copy.file != first && self.one_in(if has_changed { 2 } else { 8 }) {
                self.case.copies[index].build = Build::Old;
                self.add_copy(Placement { file: first, ..copy });
            }
        }
    }

    fn add_calls_of_every_method(&mut self) {
        for copy in self.case.copies.clone() {
            let class = self.case.class_of(copy).clone();
            for member in class.members.into_iter().filter(Member::is_instance_method) {
                let target = Target { class: copy.class, is_interface: class.flags.is_interface(), member };
                let action = Action::Use { target, how: Use::Read(None) };
                let probe = Probe { caller: None, neighbour: copy.class, file: copy.file, action, witness_of: None };
                self.case.probes.push(probe);
            }
        }
    }

    /// Makes each virtual call again, on two receivers in turn.
    fn add_repeated_calls(&mut self) {
        for probe in self.case.probes.clone() {
            if let Action::Use { target, how: Use::Read(_) } = probe.action
                && target.member.is_instance_method()
                && let [Some(first), Some(second)] = [(); 2].map(|()| self.instance_of(target.class))
            {
                let action = Action::Twice { target, receivers: [first, second] };
                self.case.probes.push(Probe { action, caller: None, ..probe });
            }
        }
    }

    fn add_steps(&mut self) {
        let originals = 0..self.case.probes.len();
        let mut steps: Vec<_> = originals.clone().map(|probe| Step::Run { probe, receiver: None }).collect();
        for probe in originals {
            steps.extend(self.add_witnesses(probe));
        }
        let requests = self.requests();
        if self.setup.beyond_check {
            steps.extend(requests.iter().copied().map(Step::Make));
        }
        let place = if self.setup.loads_first { 0 } else { steps.len() };
        steps.splice(place..place, requests.into_iter().map(Step::Load));
        self.case.steps = steps;
    }

    /// Each class from each loader that has a copy, and one class from any loader.
    fn requests(&mut self) -> Vec<Request> {
        let any = Request { class: self.any_class(), loader: self.random.usize(..self.setup.loaders.len()) };
        let mut requests: Vec<_> = self.case.copies.iter().map(|&copy| self.request_for(copy)).chain([any]).collect();
        requests.sort();
        requests.dedup();
        requests
    }

    fn request_for(&self, copy: Placement) -> Request {
        Request { class: copy.class, loader: self.setup.files[copy.file].loader }
    }

    /// `check` judges a virtual call on every class of receiver. A witness lets the run try one more of them.
    fn add_witnesses(&mut self, original: usize) -> Vec<Step> {
        let probe = self.case.probes[original].clone();
        let (target, own_receiver) = match probe.action {
            Action::Use { target, how: Use::Read(receiver) } => (target, receiver),
            Action::Handle { target } => (target, None),
            _ => return Vec::new(),
        };
        let mut steps = Vec::new();
        for receiver in self.receivers(&target) {
            let is_only_copy = self.case.copies.iter().filter(|copy| copy.class == receiver.class).count() == 1;
            if Some(receiver.class) != own_receiver || !is_only_copy {
                steps.push(Step::Run { probe: self.case.probes.len(), receiver: Some(receiver) });
                let action = Action::Use { target: target.clone(), how: Use::CallOnArgument };
                self.case.probes.push(Probe { caller: None, action, witness_of: Some(original), ..probe });
            }
        }
        steps
    }

    /// The classes that a call may meet, whichever build each of their supertypes turns out to be of.
    fn receivers(&self, target: &Target) -> Vec<Request> {
        let mut either: Hierarchy = self.case.new.clone();
        for (class, old) in either.0.iter_mut().zip(&self.case.old.0) {
            class.interfaces.extend(old.supertypes());
        }
        let can_receive = |copy: &&Placement| {
            self.case.class_of(**copy).is_concrete() && either.ancestry(copy.class).contains(&target.class)
        };
        let copies = self.case.copies.iter().filter(|_| target.member.is_instance_method()).filter(can_receive);
        let mut receivers: Vec<_> = copies.map(|&copy| self.request_for(copy)).collect();
        receivers.sort();
        receivers.dedup();
        receivers
    }
}

/// Settles contradictory flags, so that no class fails the format check (JVMS §4.1, §4.5, §4.6).
fn make_well_formed(class: &mut Class, setup: &Setup) {
    let is_interface = class.flags.is_interface();
    if is_interface {
        class.flags.insert(Flags::ABSTRACT);
        class.superclass = None;
    }
    if class.flags.is_abstract() || !class.permitted.is_empty() {
        class.flags.remove(Flags::FINAL);
    }
    for member in &mut class.members {
        let (is_method, flags) = (member.is_method(), &mut member.flags);
        if is_interface && !is_method {
            *flags = Flags::PUBLIC | Flags::STATIC | Flags::FINAL;
        } else if is_interface && setup.release() < 8 {
            *flags = Flags::PUBLIC | Flags::ABSTRACT;
        } else if is_interface {
            flags.remove(Flags::PROTECTED | Flags::FINAL);
            flags.set(Flags::PUBLIC, !flags.is_private());
        }
        if !is_method || flags.intersects(Flags::STATIC | Flags::PRIVATE | Flags::FINAL) {
            flags.remove(Flags::ABSTRACT);
        }
    }
}
