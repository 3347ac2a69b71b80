//! The ids that one file needs: how many they are, and their numbers in it.

use clinit_dex::limits::MAX_IDS;
use clinit_dex::{FieldId, IndexKind, MethodId, NO_INDEX, mutf8};
use rayon::slice::ParallelSliceMut;

use crate::tree::{Id, PerKind, Pool};

/// The kinds that instructions name with 16 bits, and how many of each a file can have. ART refuses a 65,536th type
/// or proto.
const CAPACITIES: [(IndexKind, u32); 6] = [
    (IndexKind::Method, MAX_IDS),
    (IndexKind::Field, MAX_IDS),
    (IndexKind::Type, MAX_IDS - 1),
    (IndexKind::Proto, MAX_IDS - 1),
    (IndexKind::MethodHandle, MAX_IDS),
    (IndexKind::CallSite, MAX_IDS),
];

/// More ids of one kind than a file may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{count} {kind} references, where one dex file may hold {limit}")]
pub struct Overflow {
    pub kind: IndexKind,
    pub count: usize,
    pub limit: u32,
}

/// A set of the pool's ids that holds the parts of each.
pub struct IdSet<'p> {
    pub pool: &'p Pool<'p>,
    members: PerKind<Vec<u32>>,
    /// For each of the pool's ids, its place in `members` or `NO_INDEX`.
    places: PerKind<Vec<u32>>,
}

impl<'p> IdSet<'p> {
    pub fn new(pool: &'p Pool) -> Self {
        let mut places = PerKind::default();
        for kind in CAPACITIES.map(|(kind, _)| kind).into_iter().chain([IndexKind::String]) {
            places[kind as usize] = vec![NO_INDEX; pool.len(kind)];
        }
        IdSet { pool, members: PerKind::default(), places }
    }

    pub fn insert(&mut self, id: Id) {
        let (members, place) =
            (&mut self.members[id.kind as usize], &mut self.places[id.kind as usize][id.index as usize]);
        if *place == NO_INDEX {
            *place = members.len() as u32;
            members.push(id.index);
            self.pool.visit_parts(id, &mut |part| self.insert(part));
        }
    }

    /// Inserts all of `ids`, or none if that would make more than `max_refs` methods, fields or types.
    pub fn try_extend(&mut self, ids: impl IntoIterator<Item = Id>, max_refs: u32) -> Result<(), Overflow> {
        let lengths = self.members.each_ref().map(Vec::len);
        ids.into_iter().for_each(|id| self.insert(id));
        self.check_fit(max_refs).inspect_err(|_| self.truncate(lengths))
    }

    pub fn clear(&mut self) {
        self.truncate(PerKind::default());
    }

    fn truncate(&mut self, lengths: PerKind<usize>) {
        for ((members, places), length) in self.members.iter_mut().zip(&mut self.places).zip(lengths) {
            members.drain(length..).for_each(|index| places[index as usize] = NO_INDEX);
        }
    }

    pub fn check_fit(&self, max_refs: u32) -> Result<(), Overflow> {
        CAPACITIES.into_iter().try_for_each(|(kind, capacity)| {
            let is_capped = matches!(kind, IndexKind::Method | IndexKind::Field | IndexKind::Type);
            let (count, limit) = (self.of(kind).len(), if is_capped { capacity.min(max_refs) } else { capacity });
            if count > limit as usize { Err(Overflow { kind, count, limit }) } else { Ok(()) }
        })
    }

    /// The pool's indices of one kind: after [`Self::sort`], in the file's order.
    pub fn of(&self, kind: IndexKind) -> &[u32] {
        &self.members[kind as usize]
    }

    /// The index in the file of an id that is in the set.
    pub(super) fn number(&self, id: impl Into<Id>) -> u32 {
        let id = id.into();
        self.places[id.kind as usize][id.index as usize]
    }

    /// Puts each table in the order that the format asks for. Call sites stay in order of first use.
    pub(super) fn sort(&mut self) {
        let pool = self.pool;
        let strings = &mut self.members[IndexKind::String as usize];
        strings.par_sort_unstable_by(|&a, &b| mutf8::compare(&pool.strings[a as usize], &pool.strings[b as usize]));
        self.renumber(IndexKind::String);
        self.sort_by(IndexKind::Type, |ids, index| ids.number(pool.types[index]));
        self.sort_by(IndexKind::Proto, |ids, index| {
            let proto = &pool.protos[index];
            (ids.number(proto.return_type), proto.parameters.iter().map(|&ty| ids.number(ty)).collect::<Vec<_>>())
        });
        self.sort_by(IndexKind::Field, |ids, index| {
            let FieldId { class, name, ty } = pool.fields[index];
            (ids.number(class), ids.number(name), ids.number(ty))
        });
        self.sort_by(IndexKind::Method, |ids, index| {
            let MethodId { class, name, proto } = pool.methods[index];
            (ids.number(class), ids.number(name), ids.number(proto))
        });
        self.sort_by(IndexKind::MethodHandle, |ids, index| {
            let handle = pool.method_handles[index];
            (handle.kind, ids.number(handle.member))
        });
    }

    fn sort_by<K: Ord>(&mut self, kind: IndexKind, key: impl Fn(&Self, usize) -> K) {
        let mut members = std::mem::take(&mut self.members[kind as usize]);
        members.sort_by_cached_key(|&index| key(self, index as usize));
        self.members[kind as usize] = members;
        self.renumber(kind);
    }

    fn renumber(&mut self, kind: IndexKind) {
        for (place, &index) in self.members[kind as usize].iter().enumerate() {
            self.places[kind as usize][index as usize] = place as u32;
        }
    }
}
