//! Preparation (JVMS §5.4.2): where a class's fields go, and what the collector must know of its instances.

use std::ops::Range;

use clinit_heap::{GRANULE, HEADER_SIZE};
use clinit_ir::Insn;
use clinit_linker as linker;
use clinit_model::ClassDef;

use crate::{Kind, LoaderId};

/// Where the static fields start in a mirror, after the fields of `java.lang.Class`. It is a constant because some
/// classes are laid out before `Class` is, such as its supertypes.
pub(crate) const STATICS_BASE: u32 = 128;

/// A field that a boot class gets beside its own. Java code cannot see it; a [`Field`](crate::Field) reaches it.
#[derive(Clone, Copy, Debug)]
pub struct InjectedField {
    pub name: &'static str,
    pub kind: Kind,
}

/// Where a field is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    /// In the instance, or in the mirror.
    pub offset: u32,
    pub kind: Kind,
    pub is_static: bool,
}

/// What the collector does with an instance, beyond following its fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tracing {
    #[default]
    Plain,
    Array(Kind),
    Mirror,
    Loader,
    Reference(Strength),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Soft,
    Weak,
    Final,
    Phantom,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub tracing: Tracing,
    pub has_finalizer: bool,
    pub instance_size: u32,
    /// The offsets of an instance's strong references, inherited ones included.
    pub references: Box<[u32]>,
    pub mirror_size: u32,
    /// The bytes of the mirror that hold static references.
    pub static_references: Range<u32>,
    /// The declared fields by index, then the injected ones.
    pub slots: Box<[Slot]>,
    pub injected: Box<[InjectedField]>,
    /// Where a subclass's fields may start.
    fields_end: u32,
}

impl Layout {
    pub fn new(class: &linker::Class, parent: Option<&Layout>, injected: Box<[InjectedField]>) -> Layout {
        let Some(def) = class.def() else {
            let tracing = class.component().map_or(Tracing::Plain, |_| Tracing::Array(Kind::of(&class.name()[1..])));
            return Layout { tracing, mirror_size: STATICS_BASE, ..Layout::default() };
        };
        let declared = def.fields().map(|field| (Kind::of(field.descriptor()), field.access().is_static()));
        let fields = declared.chain(injected.iter().map(|field| (field.kind, false)));
        let mut slots: Box<[Slot]> = fields.map(|(kind, is_static)| Slot { offset: 0, kind, is_static }).collect();
        let (_, fields_end) = place(&mut slots, false, parent.map_or(HEADER_SIZE, |parent| parent.fields_end));
        let (static_references, statics_end) = place(&mut slots, true, STATICS_BASE);

        // Only the boot loader's classes are special to the collector.
        let boot_name = if class.loader == LoaderId::BOOT { def.name() } else { "" };
        // The referent of a `Reference` does not keep its object alive, so it is not listed with the other references.
        let is_referent = |index| boot_name == "java/lang/ref/Reference" && def.field(index).name() == "referent";
        let own = slots.iter().zip(0..).filter(|(slot, _)| slot.kind == Kind::Reference && !slot.is_static);
        let own = own.filter(|&(_, index)| !is_referent(index)).map(|(slot, _)| slot.offset);
        Layout {
            tracing: tracing_of(boot_name).or(parent.map(|parent| parent.tracing)).unwrap_or_default(),
            has_finalizer: declared_finalizer(def).or(parent.map(|parent| parent.has_finalizer)).unwrap_or_default(),
            instance_size: fields_end.next_multiple_of(GRANULE),
            references: parent.iter().flat_map(|parent| &parent.references).copied().chain(own).collect(),
            mirror_size: statics_end.next_multiple_of(GRANULE),
            static_references,
            slots,
            injected,
            fields_end,
        }
    }
}

/// Gives offsets to the static fields or to the others. Returns where the references lie, and where all end.
///
/// The largest come first, so that little room is lost to alignment.
fn place(slots: &mut [Slot], statics: bool, start: u32) -> (Range<u32>, u32) {
    let mut end = start;
    let mut place_all = |wanted: fn(Kind) -> bool| {
        let mut first = None;
        for slot in slots.iter_mut().filter(|slot| slot.is_static == statics && wanted(slot.kind)) {
            slot.offset = end.next_multiple_of(slot.kind.size());
            end = slot.offset + slot.kind.size();
            first.get_or_insert(slot.offset);
        }
        first.unwrap_or(end)..end
    };
    place_all(|kind| kind.size() == 8);
    let references = place_all(|kind| kind == Kind::Reference);
    place_all(|kind| matches!(kind, Kind::Int | Kind::Float));
    place_all(|kind| kind.size() == 2);
    place_all(|kind| kind.size() == 1);
    (references, end)
}

fn tracing_of(boot_class: &str) -> Option<Tracing> {
    Some(match boot_class.strip_prefix("java/lang/")? {
        "Class" => Tracing::Mirror,
        "ClassLoader" => Tracing::Loader,
        "ref/SoftReference" => Tracing::Reference(Strength::Soft),
        "ref/WeakReference" => Tracing::Reference(Strength::Weak),
        "ref/FinalReference" => Tracing::Reference(Strength::Final),
        "ref/PhantomReference" => Tracing::Reference(Strength::Phantom),
        _ => return None,
    })
}

/// `None` if the class declares no `finalize`, and otherwise whether that method does anything.
fn declared_finalizer(def: &ClassDef) -> Option<bool> {
    let finalize = def.methods().find(|method| method.name() == "finalize" && method.descriptor() == "()V")?;
    let is_empty = clinit_ir::lower(def, finalize.index()).is_ok_and(|body| body.insns == [Insn::ReturnVoid]);
    (!finalize.access().is_static()).then_some(!is_empty)
}
