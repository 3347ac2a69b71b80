//! Answering the compiler's questions: for the first time, when a graph is built, and again before its code is used.
//!
//! Nothing here shows in the program. A symbol is resolved only if all its classes have been loaded, and as it would be when
//! its instruction runs.

mod classes;
mod contents;
mod profile;
mod quiet;
mod sites;

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};

use clinit_compiler::{Answer, Assumption, Builtin, Implementation, Method, Outline, Question, Symbol};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::machine::{Bindings, Code, Entity};
use crate::{ClassId, LoaderId, MethodId, Obj, Thread};

pub(super) struct Oracle<'t> {
    t: &'t mut Thread,
    /// Then it may load classes, and takes all for initialised.
    is_ahead_of_time: bool,
    bindings: Bindings,
    symbols: FxHashMap<Entity, Symbol>,
    /// The symbols of the answer that is being given.
    mentions: SmallVec<[Symbol; 2]>,
    /// When an answer is checked: the symbols that it had, and the entities that are to be bound if it is the same.
    replay: Option<Replay>,
    assumptions: Vec<Assumption>,
    answers: FxHashMap<(Question, u32), Option<Answer>>,
    group: u32,
}

#[derive(Default)]
struct Replay {
    expected: SmallVec<[Symbol; 2]>,
    found: SmallVec<[(Symbol, Entity); 2]>,
}

/// Stands for an entity that is not the one that was expected.
const OTHER: Symbol = Symbol(u32::MAX);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Holds,
    /// There is no answer now, but there may be once more classes have been loaded or initialised.
    NotYet,
    Fails,
}

impl<'t> Oracle<'t> {
    pub fn recording(t: &'t mut Thread, root: &Code, is_ahead_of_time: bool) -> Oracle<'t> {
        Oracle {
            is_ahead_of_time,
            replay: None,
            ..Oracle::replaying(t, Bindings(vec![Cell::new(Some(Entity::of_code(root)))]))
        }
    }

    pub fn replaying(t: &'t mut Thread, bindings: Bindings) -> Oracle<'t> {
        let bound = (0..).map(Symbol).zip(&bindings.0).filter_map(|(symbol, entity)| Some((entity.get()?, symbol)));
        let mut symbols = FxHashMap::with_capacity_and_hasher(bindings.0.len(), Default::default());
        symbols.extend(bound);
        bindings.entities().for_each(|entity| t.keep_while_compiling(entity));
        let (mentions, assumptions, answers) = Default::default();
        Oracle {
            t,
            is_ahead_of_time: false,
            bindings,
            symbols,
            mentions,
            replay: Some(Replay::default()),
            assumptions,
            answers,
            group: 0,
        }
    }

    pub fn finish(self) -> (Bindings, Vec<Assumption>) {
        (self.bindings, self.assumptions)
    }

    pub fn check_all<'a>(&mut self, assumptions: impl IntoIterator<Item = &'a Assumption>) -> Verdict {
        assumptions
            .into_iter()
            .map(|assumed| self.check(assumed))
            .find(|&verdict| verdict != Verdict::Holds)
            .unwrap_or(Verdict::Holds)
    }

    /// Asks the question again. If the answer is the same, its symbols are bound.
    pub fn check(&mut self, assumed: &Assumption) -> Verdict {
        self.replay = Some(Replay { expected: assumed.mentions.clone(), found: SmallVec::new() });
        self.mentions.clear();
        match self.answer(&assumed.question) {
            Some(answer) if answer == assumed.answer => {
                let found = self.replay.as_mut().map(|replay| std::mem::take(&mut replay.found));
                found.into_iter().flatten().for_each(|(symbol, entity)| self.bind(symbol, entity));
                Verdict::Holds
            }
            None | Some(Answer::OnlyNull) => Verdict::NotYet,
            Some(_) => Verdict::Fails,
        }
    }

    fn bind(&mut self, symbol: Symbol, entity: Entity) {
        self.bindings.0[symbol.0 as usize].set(Some(entity));
        self.symbols.insert(entity, symbol);
        self.t.keep_while_compiling(entity);
    }

    /// Two entities never share a symbol, nor two symbols an entity, since code compares them by their symbols.
    fn symbol(&mut self, entity: Entity) -> Symbol {
        let symbol = match (self.symbols.get(&entity), &mut self.replay) {
            (Some(&known), _) => known,
            (None, None) => {
                let new = Symbol(self.bindings.0.len() as u32);
                self.bindings.0.push(Cell::new(None));
                self.bind(new, entity);
                new
            }
            (None, Some(Replay { expected, found })) => match expected.get(self.mentions.len()) {
                Some(&wanted)
                    if self.bindings.0.get(wanted.0 as usize).is_some_and(|binding| binding.get().is_none()) =>
                {
                    found.push((wanted, entity));
                    wanted
                }
                _ => OTHER,
            },
        };
        self.mentions.push(symbol);
        symbol
    }

    fn class_symbol(&mut self, class: ClassId) -> Symbol {
        self.symbol(Entity::Class(class))
    }

    fn object_symbol(&mut self, object: Obj) -> Symbol {
        self.symbol(Entity::Object(object))
    }

    fn record(&mut self, question: Question, answer: Option<Answer>) -> Option<Answer> {
        let mentions = std::mem::take(&mut self.mentions);
        // Null passes whether or not the class is there by then.
        if let Some(answer) = answer.filter(|&answer| answer != Answer::OnlyNull) {
            self.assumptions.push(Assumption { question: question.clone(), answer, mentions, group: self.group });
        }
        self.answers.insert((question, self.group), answer);
        answer
    }

    fn answer(&mut self, question: &Question) -> Option<Answer> {
        let bindings = &self.bindings;
        match *question {
            Question::Method(method) => self.describe_method(bindings.code(method)?),
            Question::Body(method) => Some(Answer::Digest(self.digest(bindings.code(method)?)?)),
            Question::Site(method, position) => self.site(bindings.code(method)?, position as usize),
            Question::CallSite(method, position) => self.call_site(bindings.code(method)?, position as usize),
            Question::Chosen { method, position, by } => {
                self.chosen(bindings.code(method)?, position as usize, bindings.object(by)?)
            }
            Question::Captured { class, index } => self.captured(bindings.class(class)?, index),
            Question::Named(ref name) => self.class_named(name).map(|class| Answer::Is(self.class_symbol(class))),
            Question::Class(class) => Some(self.describe_class(bindings.class(class)?)),
            Question::IsInitialized(class) => (self.is_ahead_of_time
                || self.t.class(bindings.class(class)?).is_initialized())
            .then_some(Answer::Holds(true)),
            Question::IsSubtype { from, to } => {
                Some(Answer::Holds(self.t.is_subtype(bindings.class(from)?, bindings.class(to)?)))
            }
            Question::IsStorable { value, array } => {
                let value = value.map_or(Some(self.t.well_known.object), |value| bindings.class(value))?;
                self.t.is_storable(value, bindings.class(array)?).then_some(Answer::Holds(true))
            }
            Question::Selected { selector, class } => {
                self.selected(bindings.selector(selector)?, bindings.class(class)?)
            }
            Question::OnlyTarget(selector) => self.only_target(bindings.selector(selector)?),
            Question::ClassOf(object) => {
                Some(Answer::Is(self.class_symbol(self.t.heap.class_of(bindings.object(object)?))))
            }
            Question::MirrorOf(class) => Some(Answer::Is(self.object_symbol(self.t.mirror(bindings.class(class)?)))),
            Question::CallerClass { asker, caller } => {
                self.caller_class(bindings.code(asker)?.method, bindings.code(caller)?.method)
            }
            Question::Mirrored(mirror) => {
                let mirror = bindings
                    .object(mirror)
                    .filter(|&mirror| self.t.heap.class_of(mirror) == self.t.well_known.class)?;
                Some(Answer::Is(self.class_symbol(self.t.mirrored(mirror))))
            }
            Question::Content { object, offset } => {
                self.content(bindings.object(object)?, offset).map(Answer::Constant)
            }
            Question::StableElement { array, index } => {
                self.stable_element(bindings.object(array)?, index).map(Answer::Constant)
            }
        }
    }

    fn caller_class(&mut self, asker: MethodId, caller: MethodId) -> Option<Answer> {
        let is_its_caller = self.t.runtime().takes_for_caller(self.t, asker, caller);
        is_its_caller.then(|| Answer::Is(self.object_symbol(self.t.mirror(caller.class))))
    }

    fn describe_method(&self, code: &Code) -> Option<Answer> {
        let (class, method) = (self.t.class(code.method.class), self.t.method(code.method));
        let is_jdks = class.loader() == LoaderId::BOOT && !class.linked().is_dex();
        let implementation = match code.bytecode() {
            Some(_) if is_jdks && class.name().starts_with("java/lang/invoke/") => Implementation::Adapter,
            Some(_) => Implementation::Bytecode,
            None => match is_jdks.then(|| Builtin::of(class.name(), method.name(), method.descriptor())).flatten() {
                Some(builtin) => Implementation::Builtin(builtin),
                None if code.intrinsic().is_some() => Implementation::Intrinsic,
                None => Implementation::Native,
            },
        };
        Some(Answer::Method { shape: code.shape?, implementation })
    }

    fn digest(&self, code: &Code) -> Option<u64> {
        let bytecode = code.bytecode()?;
        Some(*bytecode.digest.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            (&bytecode.body, code.shape).hash(&mut hasher);
            hasher.finish()
        }))
    }

    fn method_of<'vm>(&self, symbol: Symbol) -> Option<Method<'vm>> {
        let code: &'vm Code = self.bindings.code(symbol).filter(|code| code.can_be_compiled())?;
        let bytecode = code.bytecode()?;
        let outline = bytecode.outline.get_or_init(|| Box::new(Outline::new(&bytecode.body)));
        Some(Method { body: &bytecode.body, references: bytecode.references(self.t, code.method), outline })
    }
}

impl Thread {
    /// Roots an entity, and has young collections spare it, since they do not look at code.
    fn keep_while_compiling(&mut self, entity: Entity) {
        match entity {
            Entity::Object(object) => {
                self.root(object);
                self.compiler_mut().young_objects.push(object);
            }
            Entity::Class(class) | Entity::Method(_, class) | Entity::Selector(_, class) => {
                self.root(self.mirror(class));
            }
        }
    }
}
