//! A program's classes without their code, and what each class uses.

use std::iter;

use clinit_dex::{FieldId, FieldIdx, IndexKind, MemberIdx, MethodId, MethodIdx, TypeIdx};
use clinit_linker::limits::MAX_HIERARCHY_DEPTH;
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexMap;

use crate::class_set::ClassSet;
use crate::limits::SUPERTYPES;
use crate::tree::{Class, Code, Detail, Id, Pool, Set};
use crate::{Error, Result};

pub struct Hierarchy<'p> {
    pub pool: &'p Pool<'p>,
    classes: IndexMap<TypeIdx, Class, DefaultHashBuilder>,
    /// For each class: itself, its superclasses, then its interfaces, as far as the program defines them.
    ancestors: HashMap<TypeIdx, Vec<TypeIdx>>,
    member_flags: HashMap<MemberIdx, u32>,
}

/// Where a field or method is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub owner: TypeIdx,
    pub member: MemberIdx,
    pub access_flags: u32,
}

impl<'p> Hierarchy<'p> {
    pub fn new(program: &ClassSet, pool: &'p Pool) -> Result<Self> {
        let types: Vec<_> = program.types().collect();
        let classes: IndexMap<_, _, _> =
            IndexMap::from_iter(program.map(&types, Detail::Outline, |class| (class.ty, class))?);
        let member_flags = classes.values().flat_map(Class::members).collect();
        let mut hierarchy = Hierarchy { pool, classes, ancestors: HashMap::new(), member_flags };
        let (mut total, mut depths) = (0, HashMap::new());
        for ty in types {
            let ancestors = hierarchy.collect_ancestors(ty);
            total += ancestors.len();
            if total > SUPERTYPES || hierarchy.depth(ty, MAX_HIERARCHY_DEPTH, &mut depths).is_none() {
                return Err(Error::TooManySupertypes {
                    location: program.location(ty).into(),
                    class: pool.java_name(ty),
                });
            }
            hierarchy.ancestors.insert(ty, ancestors);
        }
        Ok(hierarchy)
    }

    /// The length of the longest chain of the program's supertypes from `ty` up, or `None` if that passes `limit`.
    fn depth(&self, ty: TypeIdx, limit: u32, known: &mut HashMap<TypeIdx, u32>) -> Option<u32> {
        let Some(class) = self.class(ty) else { return Some(0) };
        if let Some(&depth) = known.get(&ty) {
            return (depth <= limit).then_some(depth);
        }
        // A cycle ends here. It is for the linker to report.
        known.insert(ty, 0);
        let (limit_above, mut above) = (limit.checked_sub(1)?, 0);
        for supertype in class.supertypes() {
            above = above.max(self.depth(supertype, limit_above, known)?);
        }
        known.insert(ty, above + 1);
        Some(above + 1)
    }

    fn collect_ancestors(&self, ty: TypeIdx) -> Vec<TypeIdx> {
        let mut found: Set<_> = self.superclasses(ty).map(|class| class.ty).collect();
        let mut next = 0;
        while let Some(class) = found.get_index(next) {
            found.extend(self.classes[class].interfaces.iter().filter(|&ty| self.classes.contains_key(ty)));
            next += 1;
        }
        found.into_iter().collect()
    }

    pub fn types(&self) -> impl Iterator<Item = TypeIdx> {
        self.classes.keys().copied()
    }

    /// The access flags of a member, by the class that declares it.
    pub fn flags_of(&self, member: MemberIdx) -> Option<u32> {
        self.member_flags.get(&member).copied()
    }

    pub fn class(&self, ty: TypeIdx) -> Option<&Class> {
        self.classes.get(&ty)
    }

    /// A class and its superclasses, up to the first that the program does not define.
    pub fn superclasses(&self, ty: TypeIdx) -> impl Iterator<Item = &Class> {
        let mut seen = hashbrown::HashSet::new();
        let chain = iter::successors(self.class(ty), |class| self.class(class.superclass?));
        chain.take_while(move |class| seen.insert(class.ty))
    }

    pub fn ancestors(&self, ty: TypeIdx) -> &[TypeIdx] {
        self.ancestors.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// The declaration that a reference finds, unless the program lacks it.
    pub fn resolve(&self, reference: MemberIdx) -> Option<Declaration> {
        self.lookup(self.pool.owner(reference), reference)
    }

    /// The member with the name and type of `like` that `class` declares or inherits.
    pub fn lookup(&self, class: TypeIdx, like: MemberIdx) -> Option<Declaration> {
        self.ancestors(class).iter().find_map(|&owner| {
            let member = match like {
                MemberIdx::Field(field) => {
                    let index = self.pool.fields.get_index_of(&FieldId { class: owner, ..self.pool.field(field) })?;
                    MemberIdx::Field(FieldIdx(index as u32))
                }
                MemberIdx::Method(method) => {
                    let index =
                        self.pool.methods.get_index_of(&MethodId { class: owner, ..self.pool.method(method) })?;
                    MemberIdx::Method(MethodIdx(index as u32))
                }
            };
            Some(Declaration { owner, member, access_flags: *self.member_flags.get(&member)? })
        })
    }
}

/// Something that the runtime resolves on behalf of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    Class(TypeIdx),
    Member(MemberIdx),
}

impl Use {
    pub fn member(self) -> Option<MemberIdx> {
        match self {
            Use::Class(_) => None,
            Use::Member(member) => Some(member),
        }
    }

    /// The class that is named, or that the member is named through.
    pub fn class(self, pool: &Pool) -> TypeIdx {
        match self {
            Use::Class(ty) => ty,
            Use::Member(member) => pool.owner(member),
        }
    }

    /// Visits what an instruction with this id uses.
    fn visit(id: Id, pool: &Pool, visit: &mut impl FnMut(Use)) {
        match id.kind {
            IndexKind::Type => pool.element_type(TypeIdx(id.index)).into_iter().for_each(|ty| visit(Use::Class(ty))),
            IndexKind::Field => visit(Use::Member(MemberIdx::Field(FieldIdx(id.index)))),
            IndexKind::Method => visit(Use::Member(MemberIdx::Method(MethodIdx(id.index)))),
            _ => pool.visit_parts(id, &mut |part| Use::visit(part, pool, visit)),
        }
    }

    /// Each use that a class makes, once: its supertypes, then what its code names.
    pub fn all(class: &Class, pool: &Pool) -> Vec<Use> {
        let in_code = class.codes().flat_map(|code| Use::in_code(code, pool));
        Set::from_iter(class.supertypes().map(Use::Class).chain(in_code)).into_iter().collect()
    }

    /// Each use that one method makes, once.
    pub fn in_code(code: &Code, pool: &Pool) -> Set<Use> {
        let mut uses = Set::default();
        Set::from_iter(code.ids()).into_iter().for_each(|id| Use::visit(id, pool, &mut |used| _ = uses.insert(used)));
        uses
    }
}
