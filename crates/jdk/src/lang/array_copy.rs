//! `System.arraycopy`, and how each platform words its failures.

use clinit_linker::Platform;
use clinit_vm::{ClassId, Kind, Obj, Result, Thread, Thrown};

pub fn array_copy(t: &mut Thread, source: Obj, from: i32, target: Obj, to: i32, count: i32) -> Result<()> {
    let copy = Copy { source, from, target, to, count };
    let (source_class, target_class) = (t.heap.class_of(source), t.heap.class_of(target));
    let kind = t.class(source_class).element_kind();
    let Some(kind) = kind.filter(|_| source_class == target_class || kind == t.class(target_class).element_kind())
    else {
        return Err(copy.mismatch(t));
    };
    let fits = |array, start: i32| start as usize + count as usize <= t.heap.array_length(array);
    if from | to | count < 0 || !fits(source, from) || !fits(target, to) {
        return Err(copy.out_of_bounds(t, kind));
    }
    let (from, to, count) = (from as usize, to as usize, count as usize);
    if t.is_subtype(source_class, target_class) {
        t.mutator().copy_elements(kind, (source, from), (target, to), count);
        return Ok(());
    }
    // Each element is read once, or another thread could put a misfit in the place of one that has been checked.
    for index in 0..count {
        match t.heap.element::<Option<Obj>>(source, from + index) {
            Some(element) if !t.can_store(target, element) => return Err(copy.misfit(t, from + index, element)),
            element => t.heap.set_element(target, to + index, element),
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Copy {
    source: Obj,
    from: i32,
    target: Obj,
    to: i32,
    count: i32,
}

impl Copy {
    #[cold]
    fn mismatch(self, t: &mut Thread) -> Thrown {
        let (source, target) = (t.class_of(self.source), t.class_of(self.target));
        let [hotspot, art] = match (source.element_kind(), target.element_kind()) {
            (Some(from), Some(to)) => [
                format!("type mismatch: can not copy {}[] into {}[]", element_name(t, from), element_name(t, to)),
                format!("Incompatible types: src={}, dst={}", source.source_name(), target.source_name()),
            ],
            (from, _) => {
                let (role, name) = if from.is_none() { ("source", source) } else { ("destination", target) };
                let name = name.binary_name();
                [format!("{role} type {name} is not an array"), format!("{role} of type {name} is not an array")]
            }
        };
        throw(t, "java/lang/ArrayStoreException", &hotspot, &art)
    }

    #[cold]
    fn out_of_bounds(self, t: &mut Thread, kind: Kind) -> Thrown {
        let Copy { from, to, count, .. } = self;
        let (source, target) = (t.heap.array_length(self.source), t.heap.array_length(self.target));
        let outside = |what, index: i64, length| {
            format!("{what} index {index} out of bounds for {}[{length}]", element_name(t, kind))
        };
        let end = |start: i32| i64::from(start) + i64::from(count);
        let hotspot = match () {
            () if from < 0 => outside("source", from.into(), source),
            () if to < 0 => outside("destination", to.into(), target),
            () if count < 0 => format!("length {count} is negative"),
            () if end(from) > source as i64 => outside("last source", end(from), source),
            () => outside("last destination", end(to), target),
        };
        let art = format!("src.length={source} srcPos={from} dst.length={target} dstPos={to} length={count}");
        throw(t, "java/lang/ArrayIndexOutOfBoundsException", &hotspot, &art)
    }

    #[cold]
    fn misfit(self, t: &mut Thread, index: usize, element: Obj) -> Thrown {
        let component = |array| t.class_of(array).component_id().expect("an array");
        let (from, to) = (component(self.source), component(self.target));
        let name = |class: ClassId| t.class(class).binary_name();
        let hotspot = if t.is_subtype(to, from) {
            let (from, to) = (name(from), name(to));
            format!(
                "element type mismatch: can not cast one of the elements of {from}[] to the type of the destination \
                 array, {to}"
            )
        } else {
            format!("type mismatch: can not copy {}[] into {}[]", name(from), name(to))
        };
        let (element, target) = (t.class_of(element).source_name(), t.class_of(self.target).source_name());
        let art = format!("source[{index}] of type {element} cannot be stored in destination array of type {target}");
        throw(t, "java/lang/ArrayStoreException", &hotspot, &art)
    }
}

fn element_name(t: &Thread, kind: Kind) -> &str {
    if kind == Kind::Reference { "object array" } else { t.class(t.well_known.primitive(kind)).name() }
}

fn throw(t: &mut Thread, class: &str, hotspot: &str, art: &str) -> Thrown {
    match t.platform {
        Platform::Android(_) => t.throw(class, art),
        Platform::Jvm { release: ..=8 } => t.throw_with(class, None, None),
        Platform::Jvm { .. } => t.throw(class, format_args!("arraycopy: {hotspot}")),
    }
}
