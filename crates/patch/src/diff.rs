//! Compares classes by what they do.
//!
//! Indices, the width of an instruction, padding, debug information, the name of the source file and annotations that
//! only a compiler sees make no difference.

use std::hash::Hash;

use clinit_dex::{IndexKind, MemberIdx, Opcode, TypeIdx, Visibility};
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::Result;
use crate::class_set::{ClassSet, in_order};
use crate::tree::{Annotation, Class, Code, Detail, Operand, Pool, Value};

/// Kotlin's table of inlined lines.
const LINE_MAP: &str = "Ldalvik/annotation/SourceDebugExtension;";

#[derive(Debug, Default)]
pub struct Diff {
    pub changed: Vec<(TypeIdx, Vec<Change>)>,
    pub added: Vec<TypeIdx>,
    pub removed: Vec<TypeIdx>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The class's flags or supertypes.
    Declaration,
    Annotations,
    StaticValues,
    Added(MemberIdx),
    Changed(MemberIdx),
    Removed(MemberIdx),
}

impl Diff {
    pub fn new(old: &ClassSet, new: &ClassSet, pool: &Pool) -> Result<Diff> {
        let (common, added) = (new.types_to_compare(old), new.types().filter(|&ty| !old.defines(ty)).collect());
        let essence = Essence { pool, line_map: pool.find_type(LINE_MAP) };
        let read = |program: &ClassSet, ty| program.class(ty, Detail::Behaviour).map(|class| essence.of(class));
        let mut changed = in_order(common.par_iter().map(|&ty| Ok((ty, changes(&read(old, ty)?, &read(new, ty)?)))))?;
        changed.retain(|(_, changes)| !changes.is_empty());
        Ok(Diff { changed, added, removed: old.types().filter(|&ty| !new.defines(ty)).collect() })
    }
}

impl Change {
    pub fn describe(self, pool: &Pool) -> String {
        match self {
            Change::Declaration => "changed its declaration".into(),
            Change::Annotations => "changed its annotations".into(),
            Change::StaticValues => "changed a static field's first value".into(),
            Change::Added(member) => format!("added {}", pool.member_name(member)),
            Change::Changed(member) => format!("changed {}", pool.member_name(member)),
            Change::Removed(member) => format!("removed {}", pool.member_name(member)),
        }
    }
}

fn changes(old: &Class, new: &Class) -> Vec<Change> {
    if old == new {
        return Vec::new();
    }
    let mut changes = Vec::new();
    if old.access_flags != new.access_flags || old.superclass != new.superclass || old.interfaces != new.interfaces {
        changes.push(Change::Declaration);
    }
    changes.extend(member_changes(&old.methods, &new.methods, |method| MemberIdx::Method(method.id)));
    changes.extend(member_changes(&old.fields, &new.fields, |field| MemberIdx::Field(field.id)));
    changes.extend((old.static_values != new.static_values).then_some(Change::StaticValues));
    changes.extend((old.annotations != new.annotations).then_some(Change::Annotations));
    changes
}

fn member_changes<T: PartialEq>(old: &[T], new: &[T], id: impl Fn(&T) -> MemberIdx) -> Vec<Change> {
    let (old, new) = (by_key(old, &id), by_key(new, &id));
    let present = new.iter().filter_map(|(&id, member)| match old.get(&id) {
        None => Some(Change::Added(id)),
        Some(earlier) => (earlier != member).then_some(Change::Changed(id)),
    });
    present.chain(old.keys().filter(|&id| !new.contains_key(id)).map(|&id| Change::Removed(id))).collect()
}

/// Of two with one key the first counts, as it does in ART.
fn by_key<T, K: Hash + Eq>(items: &[T], key: impl Fn(&T) -> K) -> IndexMap<K, &T> {
    let mut map = IndexMap::new();
    items.iter().for_each(|item| _ = map.entry(key(item)).or_insert(item));
    map
}

/// Reduces classes to a form in which those that do the same are equal. The result is not fit to be written.
struct Essence<'p> {
    pool: &'p Pool<'p>,
    line_map: Option<TypeIdx>,
}

impl Essence<'_> {
    fn of(&self, mut class: Class) -> Class {
        class.source_file = None;
        while class.static_values.pop_if(|value| Value::is_default(value)).is_some() {}
        self.annotations(&mut class.annotations);
        class.fields.iter_mut().for_each(|field| self.annotations(&mut field.annotations));
        for method in &mut class.methods {
            self.annotations(&mut method.annotations);
            method.parameter_annotations.iter_mut().for_each(|set| self.annotations(set));
            if method.parameter_annotations.iter().all(Vec::is_empty) {
                method.parameter_annotations.clear();
            }
            method.code.iter_mut().for_each(|code| self.code(code));
        }
        class
    }

    fn annotations(&self, set: &mut Vec<Annotation>) {
        set.retain(|annotation| {
            annotation.visibility != Visibility::Build && Some(annotation.record.ty) != self.line_map
        });
    }

    fn code(&self, code: &mut Code) {
        // A debug build has a `nop` wherever a line has no instruction of its own.
        if code.ops.iter().any(|op| op.opcode() == Opcode::NOP) {
            code.retain(|_, op| op.opcode() != Opcode::NOP);
        }
        for op in &mut code.ops {
            match op.opcode() {
                Opcode::CONST_STRING_JUMBO => op.set_opcode(Opcode::CONST_STRING),
                Opcode::GOTO_16 | Opcode::GOTO_32 => op.set_opcode(Opcode::GOTO),
                _ => {}
            }
            match &mut op.operand {
                Operand::Id(id) if id.kind == IndexKind::CallSite => id.index = self.pool.call_sites[id.index as usize],
                Operand::Payload { rank, .. } => *rank = 0,
                _ => {}
            }
        }
        code.tries.dedup_by(|later, earlier| {
            let continues = earlier.end == later.start && earlier.catches == later.catches;
            earlier.end = if continues { later.end } else { earlier.end };
            continues
        });
        // The frame's size matters only because the arguments arrive at its end.
        code.registers = if code.ins == 0 { 0 } else { code.registers };
        code.outs = 0;
    }
}
