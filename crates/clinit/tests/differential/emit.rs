//! Writes a case as class files. Each method and initialiser prints its name, and no code branches.

use std::path::Path;

use clinit_model::AccessFlags as Flags;
use clinit_testkit::{ClassWriter, write};

use crate::case::{Action, Case, Class, ClassRef, Features, Home, Initializer, Target, Use};

const OBJECT: &str = "java/lang/Object";
const PUBLIC: u16 = Flags::PUBLIC.bits() as u16;
const STATIC: u16 = Flags::STATIC.bits() as u16;

/// The opcodes of JVMS §6.5.
mod op {
    pub const ACONST_NULL: u8 = 0x01;
    pub const ICONST_0: u8 = 0x03;
    pub const LDC_W: u8 = 0x13;
    pub const ALOAD_0: u8 = 0x2a;
    pub const DUP: u8 = 0x59;
    pub const RETURN: u8 = 0xb1;
    pub const GETSTATIC: u8 = 0xb2;
    pub const PUTSTATIC: u8 = 0xb3;
    pub const GETFIELD: u8 = 0xb4;
    pub const PUTFIELD: u8 = 0xb5;
    pub const INVOKEVIRTUAL: u8 = 0xb6;
    pub const INVOKESPECIAL: u8 = 0xb7;
    pub const INVOKESTATIC: u8 = 0xb8;
    pub const INVOKEINTERFACE: u8 = 0xb9;
    pub const NEW: u8 = 0xbb;
    pub const ANEWARRAY: u8 = 0xbd;
    pub const ATHROW: u8 = 0xbf;
    pub const CHECKCAST: u8 = 0xc0;
}

/// Adds the case's classes to `folder/host` and `folder/plugin`.
pub fn emit(case: &Case, features: Features, folder: &Path) {
    let save = |name: &str, home: Home, bytes: Vec<u8>| {
        home.loaders().for_each(|loader| write(folder.join(format!("{}/{name}.class", loader.unit())), &bytes));
    };
    for (index, class) in case.classes.iter().enumerate() {
        save(&class.name, class.home, hierarchy_class(case, features, index));
    }
    for (index, probe) in case.probes.iter().enumerate() {
        let name = case.probe_name(index);
        save(&name, probe.home, probe_class(case, features, index, &name));
    }
}

fn hierarchy_class(case: &Case, features: Features, index: ClassRef) -> Vec<u8> {
    let class @ Class { name, flags, .. } = &case.classes[index];
    let superclass = class.superclass.map_or(OBJECT, |it| &case.classes[it].name);
    let interfaces: Vec<_> = class.interfaces.iter().map(|&it| case.classes[it].name.as_str()).collect();
    let mut emitter = Emitter::new(case, features, *flags, name, superclass, &interfaces);
    for member in &class.members {
        if !member.is_method() {
            emitter.writer.add_field(member.flags.modifiers(), member.name, &member.descriptor);
        } else if member.flags.is_abstract() {
            emitter.writer.add_method(member.flags.modifiers(), member.name, &member.descriptor, None);
        } else {
            emitter.print(&format!("runs {name}.{}", member.name));
            emitter.end_method(member.flags.modifiers(), member.name, &member.descriptor);
        }
    }
    emitter.initializer(class);
    if !flags.is_interface() {
        emitter.constructor(superclass);
        for (number, probe) in case.probes.iter().enumerate().filter(|(_, probe)| probe.caller == Some(index)) {
            emitter.action(&probe.action);
            emitter.end_method(
                if needs_this(&probe.action) { PUBLIC } else { PUBLIC | STATIC },
                &format!("p{number}"),
                "()V",
            );
        }
    }
    if let Some(host) = class.nest_host {
        let host = emitter.class(host);
        emitter.writer.add_attribute("NestHost", &[host]);
    }
    emitter.class_list("NestMembers", &class.nest_members);
    emitter.class_list("PermittedSubclasses", &class.permitted);
    emitter.writer.finish()
}

fn probe_class(case: &Case, features: Features, index: usize, name: &str) -> Vec<u8> {
    let mut emitter = Emitter::new(case, features, Flags::PUBLIC, name, OBJECT, &["java/lang/Runnable"]);
    emitter.constructor(OBJECT);
    let probe = &case.probes[index];
    match probe.caller {
        None => emitter.action(&probe.action),
        Some(caller) => {
            let (class, method) = (&case.classes[caller].name, format!("p{index}"));
            if needs_this(&probe.action) {
                emitter.instantiate(class);
            }
            let opcode = if needs_this(&probe.action) { op::INVOKEVIRTUAL } else { op::INVOKESTATIC };
            emitter.member(opcode, class, &method, "()V");
        }
    }
    emitter.end_method(PUBLIC, "run", "()V");
    emitter.writer.finish()
}

fn needs_this(action: &Action) -> bool {
    matches!(action, Action::Use { how: Use::Super, .. })
}

struct Emitter<'a> {
    case: &'a Case,
    writer: ClassWriter,
    code: Vec<u8>,
}

impl<'a> Emitter<'a> {
    fn new(case: &'a Case, features: Features, flags: Flags, name: &str, parent: &str, interfaces: &[&str]) -> Self {
        let flags = if flags.is_interface() { flags } else { flags | Flags::SUPER };
        let writer = ClassWriter::new(44 + features.release as u16, flags.modifiers(), name, parent, interfaces);
        Emitter { case, writer, code: Vec::new() }
    }

    fn class(&mut self, class: ClassRef) -> u16 {
        self.writer.class(&self.case.classes[class].name)
    }

    fn class_list(&mut self, attribute: &str, classes: &[ClassRef]) {
        if !classes.is_empty() {
            let list: Vec<_> =
                [classes.len() as u16].into_iter().chain(classes.iter().map(|&it| self.class(it))).collect();
            self.writer.add_attribute(attribute, &list);
        }
    }

    /// Whatever is left on the stack stays there.
    fn end_method(&mut self, flags: u16, name: &str, descriptor: &str) {
        self.code.push(op::RETURN);
        self.writer.add_method(flags, name, descriptor, Some(&std::mem::take(&mut self.code)));
    }

    fn indexed(&mut self, opcode: u8, index: u16) {
        self.code.push(opcode);
        self.code.extend(index.to_be_bytes());
    }

    fn typed(&mut self, opcode: u8, class: ClassRef) {
        let index = self.class(class);
        self.indexed(opcode, index);
    }

    fn member(&mut self, opcode: u8, class: &str, name: &str, descriptor: &str) {
        let index = self.writer.member(class, name, descriptor, false);
        self.indexed(opcode, index);
    }

    fn print(&mut self, text: &str) {
        self.member(op::GETSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;");
        self.string(text);
        self.member(op::INVOKEVIRTUAL, "java/io/PrintStream", "println", "(Ljava/lang/String;)V");
    }

    fn string(&mut self, text: &str) {
        let text = self.writer.string(text);
        self.indexed(op::LDC_W, text);
    }

    /// Keeps D8 from dropping an instruction whose result is unused.
    fn consume(&mut self) {
        self.member(op::INVOKESTATIC, "java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I");
    }

    fn instantiate(&mut self, class: &str) {
        let index = self.writer.class(class);
        self.indexed(op::NEW, index);
        self.code.push(op::DUP);
        self.member(op::INVOKESPECIAL, class, "<init>", "()V");
    }

    fn constructor(&mut self, superclass: &str) {
        self.code.push(op::ALOAD_0);
        self.member(op::INVOKESPECIAL, superclass, "<init>", "()V");
        self.end_method(PUBLIC, "<init>", "()V");
    }

    fn initializer(&mut self, class: &Class) {
        self.print(&format!("initialises {}", class.name));
        match class.initializer {
            Initializer::Plain => {}
            Initializer::Instantiates(other) => self.instantiate(&self.case.classes[other].name),
            Initializer::Throws => {
                self.instantiate("java/lang/IllegalStateException");
                self.code.push(op::ATHROW);
                return self.writer.add_method(STATIC, "<clinit>", "()V", Some(&std::mem::take(&mut self.code)));
            }
        }
        self.end_method(STATIC, "<clinit>", "()V");
    }

    fn action(&mut self, action: &Action) {
        match *action {
            Action::Use { ref target, how } => return self.use_member(target, how),
            Action::Twice { ref target, receivers } => {
                return receivers.into_iter().for_each(|it| self.use_member(target, Use::Read(Some(it))));
            }
            Action::New(class) => self.instantiate(&self.case.classes[class].name),
            Action::ClassConstant(class) => self.typed(op::LDC_W, class),
            Action::NewArray(class) => {
                self.code.push(op::ICONST_0);
                self.typed(op::ANEWARRAY, class);
            }
            Action::Cast { object, to } => {
                self.instantiate(&self.case.classes[object].name);
                self.typed(op::CHECKCAST, to);
            }
            Action::Handle { ref target } => {
                // JVMS §5.4.3.5.
                let kind = match opcode(target, Use::Read(None)) {
                    op::GETFIELD => 1,
                    op::GETSTATIC => 2,
                    op::INVOKEVIRTUAL => 5,
                    op::INVOKESTATIC => 6,
                    _ => 9,
                };
                let [high, low] = self.reference(target).to_be_bytes();
                let handle = self.writer.constant(15, &[kind, high, low]);
                self.indexed(op::LDC_W, handle);
            }
        }
        self.consume();
    }

    fn reference(&mut self, Target { class, is_interface, member }: &Target) -> u16 {
        self.writer.member(&self.case.classes[*class].name, member.name, &member.descriptor, *is_interface)
    }

    fn use_member(&mut self, target: &Target, how: Use) {
        let member = &target.member;
        match how {
            _ if member.flags.is_static() => {}
            Use::Super => self.code.push(op::ALOAD_0),
            Use::Read(Some(receiver)) => self.instantiate(&self.case.classes[receiver].name),
            Use::CallOn(receiver, loader) => {
                self.string(loader.unit());
                self.string(&self.case.classes[receiver].name.replace('/', "."));
                self.member(
                    op::INVOKESTATIC,
                    "Driver",
                    "make",
                    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;",
                );
                self.typed(op::CHECKCAST, target.class);
            }
            // D8 would turn a use of a null constant into a plain `throw`.
            Use::Read(None) | Use::Write => {
                self.member(op::INVOKESTATIC, "Driver", "nothing", "()Ljava/lang/Object;");
                self.typed(op::CHECKCAST, target.class);
            }
        }
        let has_argument = if member.is_method() { member.descriptor != "()V" } else { how == Use::Write };
        self.code.extend(has_argument.then_some(if member.descriptor == "I" { op::ICONST_0 } else { op::ACONST_NULL }));
        let (opcode, index) = (opcode(target, how), self.reference(target));
        self.indexed(opcode, index);
        if opcode == op::INVOKEINTERFACE {
            self.code.extend([1 + u8::from(has_argument), 0]);
        }
    }
}

fn opcode(target: &Target, how: Use) -> u8 {
    match (target.member.is_method(), target.member.flags.is_static(), how) {
        (false, true, Use::Write) => op::PUTSTATIC,
        (false, true, _) => op::GETSTATIC,
        (false, false, Use::Write) => op::PUTFIELD,
        (false, false, _) => op::GETFIELD,
        (true, true, _) => op::INVOKESTATIC,
        (true, false, Use::Super) => op::INVOKESPECIAL,
        (true, false, _) if target.is_interface => op::INVOKEINTERFACE,
        (true, false, _) => op::INVOKEVIRTUAL,
    }
}
