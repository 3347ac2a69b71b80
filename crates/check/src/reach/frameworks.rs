//! What frameworks do by reflection with annotated classes, as edges of the call graph.
//!
//! No framework is known by name. An annotation counts if some code looks for it, or for an annotation on it. Then:
//!
//! - an annotated method or constructor may be called, as `@Bean`, `@Inject` and `@Test` ones are;
//! - a class that an annotation names may be made, as for `@Import`, and so may an annotated member class;
//! - a class with annotated methods, and what those return, have their methods listed, which loads every type in them;
//! - the user's own annotated classes are found by scanning;
//! - a *condition* that names an absent class switches off what it annotates, as `@ConditionalOnClass` does.

use clinit_classfile::ClassFile;
use clinit_loaders::{CopyId, LoaderGraph};
use clinit_model::descriptor::{internal_name, package_of};
use clinit_model::{FieldType, Method, MethodDescriptor};
use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::uses::Uses;
use crate::code::{Annotation, annotations, is_like_class_name};
use crate::link::{Aspect, CallGraph, Edge, EdgeKind, Node, Nodes};
use crate::read::{Codebase, Owner, Role};

/// Libraries look for these, but never so as to call what has them.
const NULLNESS: [&str; 4] = ["Nullable", "NonNull", "Nonnull", "NotNull"];

#[derive(Default)]
pub(super) struct Frameworks {
    /// The classes that a scan of the user's packages finds.
    pub scanned: Vec<Node>,
    /// What has a condition that cannot be decided here, such as one on a setting.
    pub conditional: Vec<Node>,
    /// The classes whose methods are listed, each with what leads to that.
    pub introspected: Vec<(CopyId, Node)>,
    edges: Vec<(Node, Node)>,
    /// The classes that their conditions switch off.
    disabled: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Condition {
    Holds,
    Unknown,
    Fails,
}

struct AnnotationReader<'a> {
    codebase: &'a Codebase,
    nodes: &'a Nodes,
    uses: &'a Uses,
    /// Those of the main classes, each with its last `/`. A scan starts there, and takes in libraries too.
    scanned_packages: Vec<String>,
}

impl Frameworks {
    /// Adds the edges to `calls`, and takes out those that lead to a class that is switched off.
    pub fn follow(codebase: &Codebase, calls: &mut CallGraph, uses: &Uses) -> Frameworks {
        let main_classes = codebase.entry_points.iter().filter(|entry| entry.role == Role::Main);
        let scanned_packages = main_classes.map(|entry| format!("{}/", package_of(&entry.class))).collect();
        let reader = AnnotationReader { codebase, nodes: &calls.nodes, uses, scanned_packages };
        let mut all = Frameworks::default();
        for class in codebase.loaders.par_copy_ids().filter_map(|copy| reader.read(copy)).collect::<Vec<_>>() {
            all.scanned.extend(class.scanned);
            all.conditional.extend(class.conditional);
            all.introspected.extend(class.introspected);
            all.edges.extend(class.edges);
            all.disabled.extend(class.disabled);
        }
        for (from, to) in all.edges.drain(..) {
            calls.add(from, Edge::unplaced(to, Levels::ALL, EdgeKind::Deferred));
        }
        for class in all.disabled.drain(..) {
            calls.edges[class.index()].clear();
        }
        all
    }
}

impl AnnotationReader<'_> {
    fn loaders(&self) -> &LoaderGraph {
        &self.codebase.loaders
    }

    /// `None` for a class that has no annotation that counts.
    fn read(&self, copy: CopyId) -> Option<Frameworks> {
        let def = self.loaders().def(copy)?;
        let (file, made) = (def.class_file()?, self.nodes.class(copy, Aspect::Reflected));
        let mut found = Frameworks::default();

        let of_class = self.those_that_count(copy, annotations(file.pool(), file.attributes()));
        match self.condition(copy, &of_class) {
            Condition::Fails => return Some(Frameworks { disabled: vec![made], ..found }),
            Condition::Unknown => found.conditional.push(made),
            Condition::Holds => {}
        }
        self.make_named_classes(copy, &of_class, made, &mut found);
        if !of_class.is_empty() {
            let outer = def.name().rsplit_once('$').and_then(|(outer, _)| self.loaders().first_copy_for(copy, outer));
            found.edges.extend(outer.map(|outer| (self.nodes.class(outer, Aspect::Reflected), made)));
        }
        for method in def.methods() {
            self.read_method(copy, file, method, &mut found);
        }

        if of_class.is_empty() && found.edges.is_empty() {
            return None;
        }
        let is_scanned = self.scanned_packages.iter().any(|package| def.name().starts_with(package));
        if !def.access().is_abstract() && (is_scanned || self.codebase.owner(copy) == Owner::User) {
            found.scanned.push(made);
        }
        Some(found)
    }

    fn read_method(&self, copy: CopyId, file: &ClassFile, method: Method, found: &mut Frameworks) {
        let all = method.class_file_member().map(|member| annotations(file.pool(), member.attributes()));
        let of_method = self.those_that_count(copy, all.unwrap_or_default());
        let (condition, body) = (self.condition(copy, &of_method), self.nodes.body(copy, method.index()));
        if of_method.is_empty() || condition == Condition::Fails {
            return;
        }
        found.conditional.extend((condition == Condition::Unknown).then_some(body));
        // A class literal is enough for there to be instances, and is often all that a framework is given.
        let is_overridable = !method.access().is_static() && !method.is_constructor();
        let call = if is_overridable { self.nodes.dispatch(body) } else { body };
        found.edges.push((self.nodes.class(copy, Aspect::Instantiated), call));
        self.make_named_classes(copy, &of_method, body, found);
        let result =
            MethodDescriptor::parse(method.descriptor()).and_then(|signature| signature.result()?.class_name());
        found
            .introspected
            .extend(result.and_then(|name| self.loaders().first_copy_for(copy, name)).map(|class| (class, body)));
        found.introspected.push((copy, self.nodes.class(copy, Aspect::Reflected)));
        if method.is_constructor() {
            // An injector makes the arguments too.
            let parameters =
                MethodDescriptor::parse(method.descriptor()).into_iter().flat_map(MethodDescriptor::parameters);
            let injected =
                parameters.filter_map(FieldType::class_name).filter_map(|name| self.instances_of(copy, name));
            found.edges.extend(injected.map(|instances| (body, instances)));
        }
    }

    fn instances_of(&self, user: CopyId, class: &str) -> Option<Node> {
        Some(self.nodes.class(self.loaders().first_copy_for(user, class)?, Aspect::Instantiated))
    }

    /// The annotations' own types are among them, since an annotation may carry another that names classes.
    fn make_named_classes(&self, user: CopyId, annotations: &[Annotation], from: Node, found: &mut Frameworks) {
        for annotation in annotations.iter().filter(|annotation| !is_condition(annotation)) {
            let names = annotation.classes.iter().copied().chain([annotation.class]);
            let classes = names.filter_map(|name| self.loaders().first_copy_for(user, name));
            found.edges.extend(classes.map(|class| (from, self.nodes.class(class, Aspect::Reflected))));
        }
    }

    fn those_that_count<'f>(&self, user: CopyId, mut all: Vec<Annotation<'f>>) -> Vec<Annotation<'f>> {
        all.retain(|annotation| {
            !NULLNESS.iter().any(|name| annotation.class.ends_with(name))
                && self.is_looked_for(user, annotation.class, &mut FxHashSet::default())
        });
        all
    }

    fn is_looked_for(&self, user: CopyId, annotation: &str, seen: &mut FxHashSet<CopyId>) -> bool {
        let is_new = |copy: &CopyId| seen.len() < crate::limits::META_ANNOTATIONS && seen.insert(*copy);
        let Some(copy) = self.loaders().first_copy_for(user, annotation).filter(is_new) else { return false };
        if self.uses.has(self.nodes.class(copy, Aspect::Instantiated)) {
            return true;
        }
        let file = self.loaders().def(copy).and_then(|def| def.class_file());
        let on_it = file.map(|file| annotations(file.pool(), file.attributes())).unwrap_or_default();
        on_it.iter().any(|meta| self.is_looked_for(copy, meta.class, seen))
    }

    fn condition(&self, user: CopyId, annotations: &[Annotation]) -> Condition {
        let conditions = annotations.iter().filter(|annotation| is_condition(annotation));
        conditions.map(|condition| self.decide(user, condition)).max().unwrap_or(Condition::Holds)
    }

    fn decide(&self, user: CopyId, condition: &Annotation) -> Condition {
        let by_name = condition.strings.iter().filter(|text| is_like_class_name(text.as_bytes()));
        let mut classes =
            condition.classes.iter().map(|&name| name.to_owned()).chain(by_name.map(|name| internal_name(name)));
        let is_present = |name: String| {
            self.loaders().first_copy_for(user, &name).is_some() || self.loaders().library().contests(&name)
        };
        let (name, is_negated) = (condition.class, condition.class.contains("Missing"));
        match (is_negated, name.ends_with("Class")) {
            (true, true) if classes.any(is_present) => Condition::Fails,
            (false, _) if !classes.all(is_present) => Condition::Fails,
            // What gives way to the user's own, as `@ConditionalOnMissingBean` does, is mostly not asked to.
            (true, _) | (false, true) => Condition::Holds,
            (false, false) => Condition::Unknown,
        }
    }
}

fn is_condition(annotation: &Annotation) -> bool {
    let simple_name = annotation.class.rsplit('/').next().unwrap_or_default();
    simple_name.starts_with("Conditional") || simple_name.starts_with("Require")
}
