//! Makes a case from a seed: a hierarchy that mostly links, probes that suit it, and then edits that it suffers.

use clinit_model::AccessFlags as Flags;
use fastrand::Rng;

use crate::case::{Action, Case, Class, ClassRef, Features, Home, Initializer, Member, Probe, Target, Use};

const PROBES: usize = 12;
const VISIBILITIES: [Flags; 4] = [Flags::PUBLIC, Flags::PROTECTED, Flags::empty(), Flags::PRIVATE];
const INTERFACE: Flags = Flags::INTERFACE.union(Flags::ABSTRACT);

pub fn generate(seed: u64, features: Features) -> Case {
    let case = Case { seed, classes: Vec::new(), probes: Vec::new() };
    let mut generator = Generator { random: Rng::with_seed(seed), features, case };
    let count = generator.random.usize(4..9);
    let first_in_plugin = generator.random.usize(2..count + 3);
    (0..count).for_each(|index| generator.add_class(if index < first_in_plugin { Home::Host } else { Home::Plugin }));
    if features.beyond_dex {
        generator.add_nest_and_seal();
    }
    (0..PROBES).for_each(|_| generator.add_probe());
    (0..generator.random.usize(0..5)).for_each(|_| generator.edit());
    generator.case.classes.iter_mut().for_each(|class| make_well_formed(class, features));
    if features.beyond_check {
        generator.add_repeated_calls();
    }
    generator.add_witnesses();
    generator.case
}

struct Generator {
    random: Rng,
    features: Features,
    case: Case,
}

impl Generator {
    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    fn pick(&mut self, suits: impl Fn(&Case, ClassRef) -> bool) -> Option<ClassRef> {
        let suitable: Vec<_> = (0..self.case.classes.len()).filter(|&it| suits(&self.case, it)).collect();
        self.random.choice(suitable)
    }

    fn any_class(&mut self) -> ClassRef {
        self.random.usize(..self.case.classes.len())
    }

    fn add_class(&mut self, home: Home) {
        let (index, package) = (self.case.classes.len(), if self.one_in(3) { "b" } else { "a" });
        let kind = self.random.choice([Flags::empty(), Flags::empty(), Flags::ABSTRACT, INTERFACE, INTERFACE]).unwrap();
        let superclass = self.pick(|case, it| !case.classes[it].flags.is_interface());
        let interfaces = (0..index).filter(|&it| self.case.classes[it].flags.is_interface() && self.random.bool());
        let mut class = Class {
            name: format!("s{}/{package}/C{index}", self.case.seed),
            flags: kind | Flags::PUBLIC,
            home,
            interfaces: interfaces.collect(),
            superclass: superclass.filter(|_| !self.one_in(5)),
            members: Vec::new(),
            initializer: Initializer::Plain,
            nest_host: None,
            nest_members: Vec::new(),
            permitted: Vec::new(),
        };
        self.random.shuffle(&mut class.interfaces);
        // Signatures that name the first class are what two loaders can disagree on.
        let shared = format!("L{};", self.case.classes.first().unwrap_or(&class).name);
        let signatures =
            [("m", "()V".into()), ("n", format!("({shared})V")), ("s", "()V".into()), ("f", "I".into()), ("g", shared)];
        for (name, descriptor) in signatures {
            let mut flags = if self.one_in(4) { self.random.choice(VISIBILITIES).unwrap() } else { Flags::PUBLIC };
            flags.set(Flags::STATIC, matches!(name, "s" | "g"));
            flags.set(Flags::ABSTRACT, kind.is_abstract() && self.random.bool());
            class.members.extend(self.random.bool().then_some(Member { name, descriptor, flags }));
        }
        make_well_formed(&mut class, self.features);
        self.case.classes.push(class);
    }

    fn add_nest_and_seal(&mut self) {
        let (host, member) = (self.any_class(), self.any_class());
        if self.features.release >= 11 && host != member {
            self.case.classes[member].nest_host = Some(host);
            self.case.classes[host].nest_members.push(if self.random.bool() { member } else { host });
        }
        if self.features.release >= 17 && self.one_in(4) {
            let sealed = self.any_class();
            self.case.classes[sealed].permitted =
                (sealed..self.case.classes.len()).filter(|_| !self.one_in(6)).collect();
        }
    }

    /// A class has one probe at most, since HotSpot verifies methods in an order that depends on addresses.
    fn add_probe(&mut self) {
        let probe = self.probe();
        if probe.caller.is_none() || self.case.probes.iter().all(|it| it.caller != probe.caller) {
            self.case.probes.push(probe);
        }
    }

    fn probe(&mut self) -> Probe {
        let caller = self.pick(|case, it| case.classes[it].is_concrete()).filter(|_| self.one_in(3));
        let class = self.any_class();
        let action = match (self.random.u32(..16), self.target(class)) {
            (0, _) => Action::ClassConstant(class),
            (1, _) => Action::NewArray(class),
            (2, _) => Action::Cast { object: self.instance_of(class).unwrap_or(class), to: class },
            (3, _) | (_, None) => Action::New(self.instance_of(class).unwrap_or(class)),
            (4, Some(target)) if self.allows_handle(&target) => Action::Handle { target },
            (5..=7, Some(target)) if !target.member.is_method() => Action::Use { target, how: Use::Write },
            (5..=7, Some(target)) if !target.member.flags.is_static() => {
                let is_child = |case: &Case, it: ClassRef| {
                    case.classes[it].is_concrete() && case.classes[it].supertypes().any(|it| it == class)
                };
                let caller = self.pick(is_child).filter(|_| !target.is_interface || self.features.release >= 8);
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

    /// HotSpot resolves a method's handle itself from JDK 9 on, and leaves the rest to Java code.
    fn allows_handle(&self, target: &Target) -> bool {
        let Features { beyond_dex, beyond_check, release } = self.features;
        beyond_dex && (beyond_check || release > 8 && target.member.is_method())
    }

    fn place(&mut self, caller: Option<ClassRef>, action: Action) -> Probe {
        let neighbour = caller.unwrap_or(self.any_class());
        let home =
            if caller.is_none() && self.random.bool() { Home::Plugin } else { self.case.classes[neighbour].home };
        Probe { caller, neighbour, home, action }
    }

    /// `check` judges every class, and every method on every class of receiver. These probes let a run do so too.
    fn add_witnesses(&mut self) {
        let case = &mut self.case;
        // Each copy of a caller needs a probe to call it.
        for probe in &mut case.probes {
            if probe.caller.is_some_and(|caller| case.classes[caller].home == Home::Both) {
                probe.home = Home::Both;
            }
        }
        let copies = |index: ClassRef| case.classes[index].home.loaders().map(move |loader| (index, loader));
        let mut witnesses = Vec::new();
        for (index, home) in (0..case.classes.len()).flat_map(copies) {
            let witness = |action| Probe { caller: None, neighbour: index, home, action };
            witnesses.push(witness(Action::New(index)));
            let (class, receivers) = (&case.classes[index], case.instances_of(index));
            for member in class.members.iter().filter(|it| it.is_method() && !it.flags.is_static()) {
                let target = Target { class: index, is_interface: class.flags.is_interface(), member: member.clone() };
                let call =
                    |(receiver, loader)| Action::Use { target: target.clone(), how: Use::CallOn(receiver, loader) };
                witnesses.extend(receivers.iter().copied().flat_map(copies).map(call).map(witness));
            }
        }
        self.case.probes.extend(witnesses);
    }

    /// Makes each virtual call again, on two receivers in turn.
    fn add_repeated_calls(&mut self) {
        for probe in self.case.probes.clone() {
            if let Action::Use { target, how: Use::Read(_) } = probe.action
                && target.member.is_method()
                && !target.member.flags.is_static()
                && let [Some(first), Some(second)] = [(); 2].map(|()| self.instance_of(target.class))
            {
                let action = Action::Twice { target, receivers: [first, second] };
                self.case.probes.push(Probe { action, caller: None, ..probe });
            }
        }
    }

    fn instance_of(&mut self, class: ClassRef) -> Option<ClassRef> {
        self.random.choice(self.case.instances_of(class))
    }

    fn target(&mut self, class: ClassRef) -> Option<Target> {
        let inherited: Vec<_> =
            self.case.ancestry(class).into_iter().flat_map(|it| &self.case.classes[it].members).collect();
        let member = self.random.choice(inherited)?.clone();
        Some(Target { class, is_interface: self.case.classes[class].flags.is_interface(), member })
    }

    fn edit(&mut self) {
        let (index, other) = (self.any_class(), self.any_class());
        let donated = self.random.choice(&self.case.classes[other].members).cloned();
        let Generator { random, features, case } = self;
        let class = &mut case.classes[index];
        let member = random.choice(0..class.members.len());
        let may_inherit = other < index || features.beyond_dex && random.u32(..4) == 0;
        match (random.u32(..24), member) {
            (0..=2, Some(member)) => drop(class.members.remove(member)),
            (3..=5, Some(member)) => {
                let flags = &mut class.members[member].flags;
                *flags = (*flags - Flags::from_iter(VISIBILITIES)) | random.choice(VISIBILITIES).unwrap();
            }
            (6, Some(member)) => class.members[member].flags.toggle(Flags::STATIC),
            (7, Some(member)) => class.members[member].flags.toggle(Flags::FINAL),
            (8 | 9, Some(member)) => class.members[member].flags.toggle(Flags::ABSTRACT),
            (10, _) => class.members.extend(donated.filter(|new| class.members.iter().all(|it| it.name != new.name))),
            (11, _) => class.flags.remove(Flags::PUBLIC),
            (12, _) => class.flags.toggle(random.choice([Flags::FINAL, Flags::ABSTRACT]).unwrap()),
            (13, _) => class.flags.set(INTERFACE, !class.flags.is_interface()),
            (14, _) => class.superclass = Some(other).filter(|_| may_inherit),
            (15, _) => drop(class.interfaces.pop()),
            (16, _) => class.interfaces.extend(Some(other).filter(|it| may_inherit && !class.interfaces.contains(it))),
            (17, _) => class.home = random.choice([Home::Neither, Home::Plugin]).unwrap(),
            (18, _) => class.home = Home::Both,
            (19 | 20, _) => case.classes[0].home = Home::Both,
            (21, _) => class.initializer = Initializer::Throws,
            _ => class.initializer = Initializer::Instantiates(other),
        }
    }
}

/// Settles contradictory flags, so that no class fails the format check (JVMS §4.1, §4.5, §4.6).
fn make_well_formed(class: &mut Class, features: Features) {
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
        } else if is_interface && features.release < 8 {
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
