//! Notices two builds that an obfuscator named differently: the same code turns up under other names.

use std::hash::{DefaultHasher, Hash, Hasher};

use clinit_dex::{IndexKind, MemberIdx, Opcode, TypeIdx, access};
use hashbrown::HashMap;

use crate::class_set::ClassSet;
use crate::diff::Diff;
use crate::tree::{Class, Detail, Method, Operand, Pool};
use crate::{Problem, ProblemKind, Result};

/// Obfuscators give no longer names than this to fewer than 140,000 classes a package.
const LONGEST_MADE_UP_NAME: usize = 3;

/// An app that applies its old mapping still renames a few classes. One in this many that differ is more than that.
const TELLING_SHARE: usize = 10;

/// A class with the program's own names left out.
struct Shape {
    ty: TypeIdx,
    hash: u64,
    /// The methods that an obfuscator has named, with the hash of each.
    methods: Vec<(u64, MemberIdx)>,
    is_obfuscated: bool,
}

pub fn check(diff: &Diff, old: &ClassSet, new: &ClassSet, pool: &Pool) -> Result<Option<Problem>> {
    let changed = || diff.changed.iter().map(|&(ty, _)| ty);
    let before = unique_shapes(old, changed().chain(diff.removed.iter().copied()), pool)?;
    let after = unique_shapes(new, changed().chain(diff.added.iter().copied()), pool)?;
    let pairs = before.values().filter_map(|shape| Some((shape, after.get(&shape.hash)?)));
    let mut renames: Vec<_> = pairs.filter_map(|(before, after)| rename(before, after, pool)).collect();
    if renames.len() * TELLING_SHARE < before.len() {
        return Ok(None);
    }
    renames.sort();
    let problem = Problem::new(
        ProblemKind::Obfuscation,
        "the two builds were obfuscated with different names, so one name stands for different code in each",
        "build the new version with `-applymapping` and the old version's mapping.txt",
    );
    Ok(problem.about(renames))
}

fn rename(before: &Shape, after: &Shape, pool: &Pool) -> Option<String> {
    if before.ty != after.ty {
        let is_made_up = before.is_obfuscated || after.is_obfuscated;
        return is_made_up.then(|| format!("{} is now {}", pool.java_name(before.ty), pool.java_name(after.ty)));
    }
    let name = |member| pool.member_name(member).split('(').next().map(str::to_owned);
    let mut pairs = before.methods.iter().zip(&after.methods).filter(|(a, b)| a.0 == b.0);
    let ((_, was), (_, is)) = pairs.find(|(a, b)| name(a.1) != name(b.1)).filter(|_| before.is_obfuscated)?;
    Some(format!("{} is now {}", pool.qualified_name(*was), pool.qualified_name(*is)))
}

/// The shapes that only one of the classes has. Synthetic classes are renumbered in any build, and are left out.
fn unique_shapes(program: &ClassSet, types: impl Iterator<Item = TypeIdx>, pool: &Pool) -> Result<HashMap<u64, Shape>> {
    let shapes = program.map(&Vec::from_iter(types), Detail::Behaviour, |class| {
        (class.access_flags & access::SYNTHETIC == 0 && class.codes().next().is_some())
            .then(|| Shape::of(&class, program, pool))
    })?;
    let mut by_hash = HashMap::new();
    for shape in shapes.into_iter().flatten() {
        by_hash.entry(shape.hash).and_modify(|only| *only = None).or_insert(Some(shape));
    }
    Ok(by_hash.into_iter().filter_map(|(hash, only)| Some((hash, only?))).collect())
}

impl Shape {
    fn of(class: &Class, program: &ClassSet, pool: &Pool) -> Shape {
        let mut methods: Vec<_> = class.methods.iter().map(|m| (hash_method(m, program, pool), m.id)).collect();
        methods.sort_by_key(|&(hash, _)| hash);
        let mut hasher = DefaultHasher::new();
        (class.access_flags, class.fields.len(), class.interfaces.len()).hash(&mut hasher);
        methods.iter().for_each(|(hash, _)| hash.hash(&mut hasher));
        methods.retain(|&(_, id)| pool.string(pool.method(id).name).len() <= LONGEST_MADE_UP_NAME);
        let methods = methods.into_iter().map(|(hash, id)| (hash, MemberIdx::Method(id))).collect();
        Shape { ty: class.ty, hash: hasher.finish(), methods, is_obfuscated: is_obfuscated(class, pool) }
    }
}

/// A short name in lower case, or R8's stand-in for the name of the source file.
fn is_obfuscated(class: &Class, pool: &Pool) -> bool {
    let name = pool.java_name(class.ty);
    let simple = name.rsplit(['.', '$']).next().unwrap_or_default();
    let is_short = simple.len() <= LONGEST_MADE_UP_NAME && simple.starts_with(|c: char| c.is_ascii_lowercase());
    let is_numbered = simple.starts_with(|c: char| c.is_ascii_digit());
    is_short || !is_numbered && class.source_file.is_some_and(|file| !pool.string(file).contains('.'))
}

fn hash_method(method: &Method, program: &ClassSet, pool: &Pool) -> u64 {
    let mut hasher = DefaultHasher::new();
    (method.access_flags, pool.proto(pool.method(method.id).proto).shorty).hash(&mut hasher);
    for op in method.code.iter().flat_map(|code| &code.ops).filter(|op| op.opcode() != Opcode::NOP) {
        match op.operand {
            Operand::Id(id) if id.kind == IndexKind::String => id.hash(&mut hasher),
            Operand::Id(id) if id.kind == IndexKind::Method => {
                let called = pool.methods[id.index as usize];
                (op.units, (!program.defines(called.class)).then_some(called.name)).hash(&mut hasher);
            }
            _ => op.units.hash(&mut hasher),
        }
    }
    hasher.finish()
}
