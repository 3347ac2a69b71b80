//! Generates a method that is right but for a few lies.
//!
//! The generator follows the type of each slot, and gives each statement operands that fit. Now and then it lies: it
//! takes a slot that may not fit, or claims a type where paths meet that only one of them has. A verifier that believes
//! the lie lets the method misuse an object.

use super::choices::Choices;
use super::library::*;
use super::statement::{Body, Condition, Frame, Handler, Kind, Label, SLOTS, Slot, Statement, Type};

/// One operand in so many is chosen without regard to its type.
const LIE_ODDS: usize = 24;
const MAX_NESTING: usize = 2;

/// What the format that will be written can express.
#[derive(Clone, Copy)]
pub struct Features {
    pub subroutines: bool,
    /// A format without one has array literals instead.
    pub operand_stack: bool,
    /// Whether `instanceof` narrows the type of what it tests.
    pub narrowing: bool,
}

pub fn generate(choices: &mut Choices, features: Features) -> Body {
    let is_constructor = choices.one_in(4);
    let result = if is_constructor { "V" } else { choices.pick(&[OBJECT, SMALL, LARGE, "I", "J", "[I", "V"]) };
    let mut frame = [Type::Unusable; SLOTS];
    frame[0] = if is_constructor { Type::UninitializedThis } else { Type::Value(SUBJECT) };
    let body = Body { is_constructor, result, statements: Vec::new(), handlers: Vec::new() };
    let mut generator = Generator { choices, features, body, frame, labels: 0, targets: Vec::new(), is_in_try: false };
    if is_constructor {
        generator.block(1);
        generator.construct(0, SMALL);
    }
    generator.block(0);
    generator.block(0);
    generator.leave();
    generator.body
}

struct Generator<'a, 'b> {
    choices: &'a mut Choices<'b>,
    features: Features,
    body: Body,
    frame: Frame,
    labels: usize,
    /// The labels so far that have a frame.
    targets: Vec<Label>,
    /// A dex cannot nest its ranges.
    is_in_try: bool,
}

/// Control flow.
impl Generator<'_, '_> {
    fn block(&mut self, depth: usize) {
        for _ in 0..self.choices.below(5 - depth) {
            match self.choices.below(if depth < MAX_NESTING { 16 } else { 9 }) {
                9 | 10 => self.conditional(depth + 1),
                11 => self.repetition(depth + 1),
                12 | 13 if !self.is_in_try => self.try_and_catch(depth + 1),
                14 if self.features.subroutines => self.subroutine(depth + 1),
                15 => self.early_exit(),
                _ => self.simple_statement(),
            }
        }
    }

    fn conditional(&mut self, depth: usize) {
        let [then, otherwise, end] = self.new_labels();
        let mut narrowed = None;
        match self.choices.below(6) {
            0..3 => self.emit(Statement::If(Condition::Roll, otherwise)),
            3 => {
                let object = self.operand(OBJECT);
                self.emit(Statement::If(Condition::IsNull(object), otherwise));
            }
            4 => {
                let (object, class) = (self.operand(OBJECT), self.reference_type());
                self.emit(Statement::If(Condition::IsNotInstance(object, class), otherwise));
                narrowed = self.features.narrowing.then_some((object, class));
            }
            _ => {
                let key = self.operand("I");
                self.emit(Statement::Switch(key, [otherwise, then]));
            }
        }
        let before = self.frame;
        self.target(then, before);
        if let Some((object, class)) = narrowed {
            self.set(object, Type::Value(class));
        }
        self.block(depth);
        self.join_with_other_path(end, |generator| {
            generator.target(otherwise, before);
            generator.block(depth);
        });
    }

    /// The body may leave other types in the slots than the head claims, which is a lie that comes by itself.
    fn repetition(&mut self, depth: usize) {
        let [head] = self.new_labels();
        let mut frame = self.frame;
        for slot in (1..SLOTS).filter(|_| self.choices.one_in(2)) {
            frame[slot] = Type::Unusable;
        }
        self.target(head, frame);
        self.block(depth);
        self.emit(Statement::If(Condition::Roll, head));
    }

    fn try_and_catch(&mut self, depth: usize) {
        let [start, end, target, after] = self.new_labels();
        let class = self.choices.pick(&[Some(EXCEPTION), None, Some(THROWABLE), None, Some(MISSING), Some(SMALL)]);
        let class = class.filter(|&class| is_subtype(class, THROWABLE) || self.choices.one_in(4));
        self.body.handlers.push(Handler { start, end, target, class });

        let before = self.frame;
        self.is_in_try = true;
        self.emit(Statement::Mark(start));
        self.call(MAY_THROW);
        self.block(depth);
        self.call(MAY_THROW);
        self.emit(Statement::Mark(end));
        self.is_in_try = false;

        let frame = self.merged(before, self.frame);
        self.join_with_other_path(after, |generator| {
            let class = class.unwrap_or(THROWABLE);
            generator.frame = frame;
            let dst = generator.destination(Type::Value(class));
            generator.emit(Statement::Catch { label: target, frame, class, dst });
            generator.block(depth);
        });
    }

    /// It is called twice, with other types in the slots the second time.
    fn subroutine(&mut self, depth: usize) {
        let [label, after] = self.new_labels();
        self.emit(Statement::CallSubroutine(label));
        self.block(depth);
        self.emit(Statement::CallSubroutine(label));
        self.emit(Statement::Goto(after));
        let address = self.destination(Type::Unusable);
        self.emit(Statement::EnterSubroutine { label, address });
        self.block(depth);
        self.emit(Statement::LeaveSubroutine { address });
        self.target(after, self.frame);
    }

    /// Returns, throws, or jumps to some earlier place, if the dice say so.
    fn early_exit(&mut self) {
        let ([after], before) = (self.new_labels(), self.frame);
        self.emit(Statement::If(Condition::Roll, after));
        match self.choices.below(4) {
            0 => {
                let exception = self.operand(EXCEPTION);
                self.emit(Statement::Throw(exception));
            }
            1 if !self.targets.is_empty() => {
                let target = self.choices.pick(&self.targets);
                self.emit(Statement::Goto(target));
            }
            _ => self.leave(),
        }
        self.target(after, before);
    }

    fn leave(&mut self) {
        let result = self.body.result;
        let value = (result != "V").then(|| (self.operand(result), Kind::of(result)));
        self.emit(Statement::Return(value));
    }

    /// Ends the current path with a jump to `end`, generates another path, and goes on where the two meet.
    fn join_with_other_path(&mut self, end: Label, other_path: impl FnOnce(&mut Self)) {
        let first = self.frame;
        self.emit(Statement::Goto(end));
        other_path(self);
        let frame = self.merged(first, self.frame);
        self.target(end, frame);
    }

    fn merged(&mut self, first: Frame, second: Frame) -> Frame {
        std::array::from_fn(|slot| match (first[slot], second[slot]) {
            (first, second) if first == second => first,
            (first, second) if self.choices.one_in(LIE_ODDS / 2) => self.choices.pick(&[first, second]),
            (Type::Null, other @ Type::Value(_)) | (other @ Type::Value(_), Type::Null) if is_usable(other, OBJECT) => {
                other
            }
            (first, second) => {
                let mut common = [SMALL, SHAPE, "[LSmall;", "[Ljava/lang/Object;", OBJECT].into_iter();
                let class = common.find(|class| is_usable(first, class) && is_usable(second, class));
                class.map_or(Type::Unusable, Type::Value)
            }
        })
    }

    fn target(&mut self, label: Label, frame: Frame) {
        self.frame = frame;
        self.targets.push(label);
        self.emit(Statement::Target(label, frame));
    }

    fn new_labels<const COUNT: usize>(&mut self) -> [Label; COUNT] {
        self.labels += COUNT;
        std::array::from_fn(|index| self.labels - COUNT + index)
    }
}

/// Statements that go straight on.
impl Generator<'_, '_> {
    fn simple_statement(&mut self) {
        match self.choices.below(16) {
            0 | 1 => {
                let ty = if self.choices.one_in(3) { self.choices.pick(&["I", "J"]) } else { self.reference_type() };
                self.make(ty);
            }
            2 => self.copy(),
            3..6 => self.field_access(),
            6..9 => self.array_access(),
            9..12 => {
                let method = self.choices.pick(&METHODS);
                self.call(method);
            }
            12 => {
                let (slot, class) = (self.operand(OBJECT), self.reference_type());
                self.set(slot, Type::Value(class));
                self.emit(Statement::Cast { slot, class });
            }
            13 => self.construction_step(),
            14 if self.choices.one_in(2) => {
                let object = self.operand(OBJECT);
                self.emit(Statement::Lock(object));
            }
            14 => {
                let number = self.operand("I");
                self.emit(Statement::Increment(number));
            }
            _ if self.features.operand_stack => self.shuffle(),
            _ => self.array_literal(),
        }
    }

    fn copy(&mut self) {
        let (src, ty) = self.any_value();
        let kind =
            if self.is_lying() { self.choices.pick(&[Kind::Int, Kind::Long, Kind::Reference]) } else { ty.kind() };
        let dst = self.destination(ty);
        self.emit(Statement::Move { dst, src, kind });
    }

    fn field_access(&mut self) {
        let field = self.choices.pick(&FIELDS);
        let object = if field.is_static { 0 } else { self.operand(field.class) };
        let statement = match self.choices.one_in(2) {
            true => Statement::Put { src: self.operand(field.ty), object, field },
            false => Statement::Get { dst: self.destination(Type::Value(field.ty)), object, field },
        };
        self.emit(statement);
    }

    fn array_access(&mut self) {
        let ty = self.choices.pick(&ARRAYS);
        let (array, element) = (self.operand(ty), &ty[1..]);
        let statement = match self.choices.below(5) {
            0 | 1 => Statement::Load { dst: self.destination(Type::Value(element)), array, element },
            2 | 3 => Statement::Store { src: self.operand(element), array, element },
            _ => Statement::Length { dst: self.destination(Type::Value("I")), array },
        };
        self.emit(statement);
    }

    fn array_literal(&mut self) {
        let ty = self.choices.pick(&ARRAYS);
        let statement = if self.choices.one_in(2) {
            let element = self.operand(&ty[1..]);
            Statement::FilledArray { dst: self.destination(Type::Value(ty)), array: ty, element }
        } else {
            let (ty, element_size) = self.choices.pick(&[("[B", 1), ("[C", 2), ("[I", 4), ("[J", 8)]);
            Statement::FillArray { array: self.operand(ty), element_size }
        };
        self.emit(statement);
    }

    fn call(&mut self, method: Method) {
        let arguments = method.argument_types().map(|ty| self.operand(ty)).collect();
        let dst = if method.result == "V" { 0 } else { self.destination(Type::Value(method.result)) };
        self.emit(Statement::Call { dst, method, arguments });
    }

    /// Allocates an object, or runs the constructor of one that was allocated earlier.
    fn construction_step(&mut self) {
        match self.any_value() {
            (slot, Type::Uninitialized(_, class)) => self.construct(slot, class),
            (slot, Type::UninitializedThis) => self.construct(slot, SMALL),
            _ => {
                let class = self.choices.pick(&CONCRETE_CLASSES);
                self.allocate(class);
            }
        }
    }

    fn allocate(&mut self, class: Descriptor) -> Slot {
        let [label] = self.new_labels();
        let dst = self.destination(Type::Uninitialized(label, class));
        self.emit(Statement::New { label, dst, class });
        dst
    }

    fn construct(&mut self, object: Slot, class: Descriptor) {
        let before = self.frame[usize::from(object)];
        let after = Type::Value(if before == Type::UninitializedThis { SUBJECT } else { class });
        self.frame = self.frame.map(|ty| if ty == before { after } else { ty });
        let named = if self.is_lying() { self.choices.pick(&CONCRETE_CLASSES) } else { class };
        self.emit(Statement::Call { dst: 0, method: Method::constructor(named), arguments: vec![object] });
    }

    fn shuffle(&mut self) {
        const SWAP: u8 = 0x5f;
        // `dup` to `dup2_x2`: how many words each copies, and under how many more it puts the copy.
        const DUPLICATIONS: [(u8, usize, usize); 6] =
            [(0x59, 1, 0), (0x5a, 1, 1), (0x5b, 1, 2), (0x5c, 2, 0), (0x5d, 2, 1), (0x5e, 2, 2)];
        let (mut opcode, copied, skipped) = self.choices.pick(&DUPLICATIONS);
        let (mut pushed, mut words) = (Vec::new(), Vec::new());
        while words.len() < copied + skipped {
            let (slot, ty) = self.any_value();
            pushed.push((slot, ty.kind()));
            words.extend(std::iter::repeat_n(ty, if ty.kind() == Kind::Long { 2 } else { 1 }));
        }
        let top = words.len();
        words.splice(top - copied - skipped..top - copied - skipped, words[top - copied..].to_vec());
        if (copied, skipped) == (1, 1) && self.choices.one_in(2) {
            opcode = SWAP;
            words.pop();
        }
        let mut popped = Vec::new();
        while let Some(ty) = words.pop() {
            if ty.kind() == Kind::Long {
                words.pop();
            }
            popped.push((self.destination(ty), ty.kind()));
        }
        self.emit(Statement::Shuffle { pushed, opcode, popped });
    }
}

/// Slots.
impl Generator<'_, '_> {
    /// A slot that can be used as a `wanted`, unless this is a lie. If there is none, a value is made.
    fn operand(&mut self, wanted: Descriptor) -> Slot {
        if self.is_lying() {
            return self.any_value().0;
        }
        let fitting = self.slots_where(|ty| is_usable(ty, wanted));
        if fitting.is_empty() { self.make(wanted) } else { self.choices.pick(&fitting) }
    }

    fn any_value(&mut self) -> (Slot, Type) {
        let filled = self.slots_where(|ty| ty != Type::Unusable);
        let slot = match filled.is_empty() || self.is_lying() {
            true => self.choices.below(SLOTS - 1) as Slot,
            false => self.choices.pick(&filled),
        };
        (slot, self.frame[usize::from(slot)])
    }

    /// Puts a new value of this type in some slot. It is null for a class that cannot be instantiated.
    fn make(&mut self, ty: Descriptor) -> Slot {
        let instance = CONCRETE_CLASSES.into_iter().find(|&class| class == ty || ty == SHAPE && class == OTHER);
        if let Some(class) = instance {
            let object = self.allocate(class);
            self.construct(object, class);
            return object;
        }
        let is_null = Kind::of(ty) == Kind::Reference && ty != STRING && !ARRAYS.contains(&ty);
        let dst = self.destination(if is_null { Type::Null } else { Type::Value(ty) });
        let statement = match Kind::of(ty) {
            kind if is_null => Statement::Constant { dst, kind, value: 0 },
            Kind::Reference if ty == STRING => Statement::Text { dst },
            Kind::Reference => Statement::NewArray { dst, array: ty },
            kind => Statement::Constant { dst, kind, value: self.choices.pick(&[1, 0, -1, 64]) },
        };
        self.emit(statement);
        dst
    }

    /// Chooses a slot for a new value. As a rule it is a free one, so that a statement's other operands survive.
    fn destination(&mut self, ty: Type) -> Slot {
        let is_upper_half = |slot: Slot| self.frame[usize::from(slot) - 1].kind() == Kind::Long;
        let mut free = self.slots_where(|ty| ty == Type::Unusable);
        free.retain(|&slot| slot > 0 && usize::from(slot) < SLOTS - 1 && !is_upper_half(slot));
        let slot = match free.is_empty() || self.choices.one_in(3) {
            true if self.is_lying() => 0,
            true => 1 + self.choices.below(SLOTS - 2) as Slot,
            false => free[0],
        };
        self.set(slot, ty);
        slot
    }

    fn set(&mut self, slot: Slot, ty: Type) {
        let slot = usize::from(slot);
        if slot > 0 && self.frame[slot - 1].kind() == Kind::Long {
            self.frame[slot - 1] = Type::Unusable;
        }
        if ty.kind() == Kind::Long {
            self.frame[slot + 1] = Type::Unusable;
        }
        self.frame[slot] = if matches!(ty, Type::Value("B" | "Z" | "C")) { Type::Value("I") } else { ty };
    }

    fn slots_where(&self, is_wanted: impl Fn(Type) -> bool) -> Vec<Slot> {
        (0..SLOTS).filter(|&slot| is_wanted(self.frame[slot])).map(|slot| slot as Slot).collect()
    }

    fn reference_type(&mut self) -> Descriptor {
        let group = self.choices.pick(&[&CONCRETE_CLASSES[..], &ARRAYS, &CONCRETE_CLASSES, &ABSTRACT_TYPES]);
        self.choices.pick(group)
    }

    fn is_lying(&mut self) -> bool {
        self.choices.one_in(LIE_ODDS)
    }

    fn emit(&mut self, statement: Statement) {
        self.body.statements.push(statement);
    }
}

fn is_usable(ty: Type, wanted: Descriptor) -> bool {
    match (ty, Kind::of(wanted)) {
        (Type::Null, Kind::Reference) => true,
        (Type::Value(descriptor), Kind::Reference) => is_subtype(descriptor, wanted),
        (Type::Value(descriptor), kind) => Kind::of(descriptor) == kind,
        _ => false,
    }
}
