//! Which methods of the old build use what.

use std::hash::Hash;

use clinit_dex::{MemberIdx, MethodIdx, ProtoIdx, StringIdx, TypeIdx};
use clinit_platform::Levels;
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexMap;

use super::compilers;
use crate::Result;
use crate::class_set::ClassSet;
use crate::hierarchy::{Hierarchy, Use};
use crate::tree::{Code, Detail, Op, Operand, Pool, Set};

/// `invoke-virtual` and `invoke-interface`, each with its form for a range of registers.
const DISPATCHING_CALLS: [u8; 4] = [0x6e, 0x72, 0x74, 0x78];

/// Lists by key, in the order of insertion, so that the same builds always give the same reasons.
struct Lists<K, V>(IndexMap<K, Vec<V>, DefaultHashBuilder>);

impl<K, V> Default for Lists<K, V> {
    fn default() -> Self {
        Lists(IndexMap::default())
    }
}

impl<K: Hash + Eq, V> Lists<K, V> {
    fn add(&mut self, key: K, value: V) {
        self.0.entry(key).or_default().push(value);
    }

    fn get(&self, key: K) -> &[V] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }
}

/// What is kept of one method's code.
struct Body {
    method: MethodIdx,
    inlined_at: Levels,
    uses: Vec<Use>,
    /// The references of the calls whose target depends on the receiver.
    dispatches: Vec<MethodIdx>,
}

#[derive(Default)]
pub struct OldCode {
    /// It has every method with code.
    inlined_at: HashMap<MethodIdx, Levels>,
    users: Lists<Use, MethodIdx>,
    /// By reference: the methods that make a virtual or an interface call with it.
    dispatchers: Lists<MethodIdx, MethodIdx>,
    /// By name and signature: the references that such calls have.
    dispatched: Lists<(StringIdx, ProtoIdx), MethodIdx>,
    /// By method: the references that resolve to it.
    references: Lists<MethodIdx, MethodIdx>,
    /// By class: the members that code uses or has, and that are named through the class or have it in their signature.
    members: Lists<TypeIdx, MemberIdx>,
    /// By class: itself and its subtypes.
    heirs: Lists<TypeIdx, TypeIdx>,
}

impl OldCode {
    pub fn new(program: &ClassSet, hierarchy: &Hierarchy) -> Result<OldCode> {
        let (pool, types, mut index) = (hierarchy.pool, Vec::from_iter(program.types()), OldCode::default());
        let classes = program.map(&types, Detail::Behaviour, |class| {
            let with_code = class.methods.iter().filter_map(|method| Some((method.id, method.code.as_deref()?)));
            with_code.map(|(method, code)| Body::new(method, code, pool)).collect::<Vec<_>>()
        })?;
        let mut members = Set::default();
        for Body { method, inlined_at, uses, dispatches } in classes.into_iter().flatten() {
            index.inlined_at.insert(method, inlined_at);
            members.insert(MemberIdx::Method(method));
            members.extend(uses.iter().filter_map(|used| used.member()));
            uses.into_iter().for_each(|used| index.users.add(used, method));
            dispatches.into_iter().for_each(|reference| index.dispatchers.add(reference, method));
        }
        members.into_iter().for_each(|member| index.add_member(member, hierarchy));
        for ty in types {
            hierarchy.ancestors(ty).iter().for_each(|&ancestor| index.heirs.add(ancestor, ty));
        }
        Ok(index)
    }

    fn add_member(&mut self, member: MemberIdx, hierarchy: &Hierarchy) {
        let pool = hierarchy.pool;
        pool.types_of(member).filter(|&ty| hierarchy.class(ty).is_some()).for_each(|ty| self.members.add(ty, member));
        let MemberIdx::Method(reference) = member else { return };
        if let Some(MemberIdx::Method(target)) = hierarchy.resolve(member).map(|found| found.member) {
            self.references.add(target, reference);
        }
        if !self.dispatchers.get(reference).is_empty() {
            self.dispatched.add((pool.method(reference).name, pool.method(reference).proto), reference);
        }
    }

    pub fn inlined_at(&self, method: MethodIdx) -> Levels {
        self.inlined_at.get(&method).copied().unwrap_or_default()
    }

    /// Each reference to a field or a method, with the methods that have it.
    pub fn member_uses(&self) -> impl Iterator<Item = (MemberIdx, &[MethodIdx])> {
        self.users.0.iter().filter_map(|(used, users)| Some((used.member()?, users.as_slice())))
    }

    /// The methods with a call that resolves to `method`.
    pub fn callers(&self, method: MethodIdx) -> impl Iterator<Item = MethodIdx> {
        let references = self.references.get(method).iter().map(|&named| Use::Member(MemberIdx::Method(named)));
        references.flat_map(|used| self.users.get(used)).copied()
    }

    /// The references with the name and signature of `like` that virtual and interface calls have.
    pub fn dispatched_like(&self, like: MethodIdx, pool: &Pool) -> &[MethodIdx] {
        self.dispatched.get((pool.method(like).name, pool.method(like).proto))
    }

    pub fn dispatchers(&self, reference: MethodIdx) -> &[MethodIdx] {
        self.dispatchers.get(reference)
    }

    pub fn heirs(&self, class: TypeIdx) -> &[TypeIdx] {
        self.heirs.get(class)
    }

    /// The methods with an instruction that names the class itself, such as `new-instance`.
    pub fn naming(&self, class: TypeIdx) -> &[MethodIdx] {
        self.users.get(Use::Class(class))
    }

    /// The methods that name the class, or a member through it. To run them is to resolve it.
    pub fn resolving(&self, class: TypeIdx, pool: &Pool) -> impl Iterator<Item = MethodIdx> {
        let members = self.members.get(class).iter().filter(move |&&member| pool.owner(member) == class);
        members.flat_map(|&member| self.users.get(Use::Member(member))).chain(self.naming(class)).copied()
    }

    /// The methods in which a value can have the class as its declared type.
    pub fn mentioning(&self, class: TypeIdx) -> impl Iterator<Item = MethodIdx> {
        let members = self.members.get(class);
        let with_it_in_signature = members.iter().filter_map(|&member| match member {
            MemberIdx::Method(method) => self.inlined_at.contains_key(&method).then_some(method),
            MemberIdx::Field(_) => None,
        });
        let users = members.iter().flat_map(|&member| self.users.get(Use::Member(member)));
        users.chain(self.naming(class)).copied().chain(with_it_in_signature)
    }

    /// The methods, and those that may hold a copy of one at any of the levels.
    pub fn with_inliners(&self, methods: impl IntoIterator<Item = MethodIdx>, levels: Levels) -> Set<MethodIdx> {
        let (mut found, mut next) = (Set::from_iter(methods), 0);
        while let Some(&method) = found.get_index(next) {
            if self.inlined_at(method).meets(levels) {
                found.extend(self.callers(method));
            }
            next += 1;
        }
        found
    }
}

impl Body {
    fn new(method: MethodIdx, code: &Code, pool: &Pool) -> Body {
        let dispatched = |op: &Op| match op.operand {
            Operand::Id(id) if DISPATCHING_CALLS.contains(&op.opcode().0) => Some(MethodIdx(id.index)),
            _ => None,
        };
        Body {
            method,
            inlined_at: compilers::inlined_at(code),
            uses: Use::in_code(code, pool).into_iter().collect(),
            dispatches: Set::from_iter(code.ops.iter().filter_map(dispatched)).into_iter().collect(),
        }
    }
}
