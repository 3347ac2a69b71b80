//! Gives a program's classes their code. On the JVM each method and initialiser prints its name, to compare with `java`.

use clinit_model::AccessFlags as Flags;

use crate::case::{Action, Case, Class, ClassRef, Initializer, Placement, ProbeRef, Target, Use};
use crate::definition::{Access, DefinedMember, Definition, OBJECT, Op, Reference};
use crate::setup::{FileRef, Setup};

/// The driver calls a probe through this interface, which every platform has, and whose method takes an object.
const PROBE_INTERFACE: &str = "java/util/Observer";
const PROBE_METHOD: (&str, &str) = ("update", "(Ljava/util/Observable;Ljava/lang/Object;)V");

/// Each class of the program, with the file that it goes to.
pub fn definitions<'a>(case: &'a Case, setup: &'a Setup) -> Vec<(FileRef, Definition<'a>)> {
    let lowering = Lowering { case, setup };
    let classes = case.copies.iter().map(|&copy| (copy.file, lowering.class(copy)));
    let probes = case.probes.iter().enumerate().map(|(index, probe)| (probe.file, lowering.probe(index)));
    classes.chain(probes).collect()
}

#[derive(Clone, Copy)]
struct Lowering<'a> {
    case: &'a Case,
    setup: &'a Setup,
}

impl<'a> Lowering<'a> {
    fn names(self, classes: &[ClassRef]) -> Vec<&'a str> {
        classes.iter().map(|&class| self.case.name(class)).collect()
    }

    fn print(self, text: impl FnOnce() -> String) -> Vec<Op<'a>> {
        Vec::from_iter(self.setup.is_jvm().then(|| Op::Print(text())))
    }

    fn class(self, copy: Placement) -> Definition<'a> {
        let class = self.case.class_of(copy);
        let mut definition = Definition {
            flags: class.flags,
            superclass: class.superclass.map_or(OBJECT, |superclass| self.case.name(superclass)),
            interfaces: self.names(&class.interfaces),
            nest_host: class.nest_host.map(|host| self.case.name(host)),
            nest_members: self.names(&class.nest_members),
            permitted: self.names(&class.permitted),
            ..Definition::new(&class.name)
        };
        definition.interfaces.extend(class.platform_interface);
        definition.interfaces.push(self.setup.files[copy.file].marker);
        for member in &class.members {
            let has_code = member.is_method() && !member.flags.is_abstract();
            definition.members.push(DefinedMember {
                flags: member.flags,
                name: member.name.into(),
                descriptor: &member.descriptor,
                code: has_code.then(|| self.print(|| format!("runs {}.{}", class.name, member.name))),
            });
        }
        let initializer = self.initializer(class);
        if !initializer.is_empty() {
            definition.add_method(Flags::STATIC, "<clinit>", "()V", initializer);
        }
        if !class.flags.is_interface() {
            add_constructor(&mut definition);
            self.add_uses(copy.class, &mut definition);
        }
        definition
    }

    fn initializer(self, class: &Class) -> Vec<Op<'a>> {
        let mut code = self.print(|| format!("initialises {}", class.name));
        match class.initializer {
            Initializer::Plain => {}
            Initializer::Instantiates(other) => code.push(Op::New(self.case.name(other))),
            Initializer::Throws => code.extend([Op::New("java/lang/IllegalStateException"), Op::Throw]),
        }
        code
    }

    /// The use of probe 2 is in the method `p2` of its caller.
    fn add_uses(self, caller: ClassRef, definition: &mut Definition<'a>) {
        for (number, probe) in self.case.probes.iter().enumerate().filter(|(_, probe)| probe.caller == Some(caller)) {
            let flags = if needs_this(&probe.action) { Flags::PUBLIC } else { Flags::PUBLIC | Flags::STATIC };
            definition.add_method(flags, format!("p{number}"), "()V", self.action(&probe.action, Some(caller)));
        }
    }

    fn probe(self, number: ProbeRef) -> Definition<'a> {
        let probe = &self.case.probes[number];
        let code = match probe.caller.map(|caller| self.case.name(caller)) {
            None => self.action(&probe.action, None),
            Some(caller) if needs_this(&probe.action) => {
                vec![
                    Op::New(caller),
                    Op::Use(Access::InvokeVirtual, Reference::procedure(caller, format!("p{number}"))),
                ]
            }
            Some(caller) => vec![Op::Use(Access::InvokeStatic, Reference::procedure(caller, format!("p{number}")))],
        };
        let mut definition = Definition::new(self.case.probe_name(number));
        definition.interfaces.push(PROBE_INTERFACE);
        add_constructor(&mut definition);
        definition.add_method(Flags::PUBLIC, PROBE_METHOD.0, PROBE_METHOD.1, code);
        definition
    }

    fn action(self, action: &'a Action, caller: Option<ClassRef>) -> Vec<Op<'a>> {
        let name = |class| self.case.name(class);
        match *action {
            Action::New(class) => vec![Op::New(name(class))],
            Action::ClassConstant(class) => vec![Op::ClassConstant(name(class))],
            Action::NewArray(class) => vec![Op::NewArray(name(class))],
            Action::Cast { object, to } => vec![Op::New(name(object)), Op::Cast(name(to))],
            Action::Use { ref target, how } => self.use_member(target, how, caller),
            Action::Twice { ref target, receivers } => {
                let calls = receivers.map(|receiver| self.use_member(target, Use::Read(Some(receiver)), caller));
                calls.into_iter().flatten().collect()
            }
            Action::Handle { ref target } => {
                vec![Op::Handle(self.access(target, Use::Read(None), None), self.reference(target))]
            }
            Action::CallPlatform(method) => {
                let callee =
                    Reference { descriptor: method.descriptor, ..Reference::procedure(method.class, method.name) };
                vec![Op::Use(Access::InvokeStatic, callee)]
            }
        }
    }

    fn reference(self, Target { class, is_interface, member }: &'a Target) -> Reference<'a> {
        let (class, name) = (self.case.name(*class), member.name.into());
        Reference { class, name, descriptor: &member.descriptor, is_interface: *is_interface }
    }

    fn use_member(self, target: &'a Target, how: Use, caller: Option<ClassRef>) -> Vec<Op<'a>> {
        let mut code = match how {
            _ if target.member.flags.is_static() => Vec::new(),
            Use::Super => vec![Op::This],
            Use::Read(Some(receiver)) => vec![Op::New(self.case.name(receiver))],
            Use::CallOnArgument => vec![Op::Argument, Op::Cast(self.case.name(target.class))],
            Use::Read(None) | Use::Write => vec![Op::Null],
        };
        code.push(Op::Use(self.access(target, how, caller), self.reference(target)));
        code
    }

    fn access(self, target: &Target, how: Use, caller: Option<ClassRef>) -> Access {
        let flags = target.member.flags;
        // From Java 11 on, javac calls a private method as it does any other.
        let is_direct = flags.is_private() && caller == Some(target.class) && self.setup.release() < 11;
        match (target.member.is_method(), flags.is_static(), how) {
            (false, true, Use::Write) => Access::PutStatic,
            (false, true, _) => Access::GetStatic,
            (false, false, Use::Write) => Access::PutField,
            (false, false, _) => Access::GetField,
            (true, true, _) => Access::InvokeStatic,
            (true, false, Use::Super) => Access::InvokeSuper,
            (true, false, _) if is_direct => Access::InvokeDirect,
            (true, false, _) if target.is_interface => Access::InvokeInterface,
            (true, false, _) => Access::InvokeVirtual,
        }
    }
}

fn add_constructor(definition: &mut Definition) {
    let call = Op::Use(Access::InvokeDirect, Reference::procedure(definition.superclass, "<init>"));
    definition.add_method(Flags::PUBLIC, "<init>", "()V", vec![Op::This, call]);
}

fn needs_this(action: &Action) -> bool {
    matches!(action, Action::Use { how: Use::Super, .. })
}
