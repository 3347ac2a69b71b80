//! Copying, filling and comparing arrays.

use std::borrow::Cow;

use clinit_vm::{Element, JavaType, Kind, Mutator, Natives, Obj, Part};

use super::{part, span};

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/System", |class| {
        class.intrinsic("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", copy);
    });
    natives.class("java/util/Arrays", |class| {
        for descriptor in ["([BI)[B", "([CI)[C", "([II)[I", "([JI)[J", "([Ljava/lang/Object;I)[Ljava/lang/Object;"] {
            class.intrinsic("copyOf", descriptor, |t: &mut Mutator, array: Obj, length: i32| {
                copy_of(t, array, 0, length)
            });
        }
        for descriptor in ["([BII)[B", "([CII)[C", "([III)[I", "([Ljava/lang/Object;II)[Ljava/lang/Object;"] {
            class.intrinsic("copyOfRange", descriptor, copy_of);
        }
        for descriptor in ["([B[B)Z", "([C[C)Z", "([I[I)Z", "([J[J)Z"] {
            class.intrinsic("equals", descriptor, |t: &mut Mutator, a: Obj, b: Obj| {
                Some(contents(t, a)? == contents(t, b)?)
            });
        }
        class.intrinsic("fill", "([BB)V", fill::<i8>).intrinsic("fill", "([BIIB)V", fill_range::<i8>);
        class.intrinsic("fill", "([CC)V", fill::<u16>).intrinsic("fill", "([CIIC)V", fill_range::<u16>);
        class.intrinsic("fill", "([II)V", fill::<i32>).intrinsic("fill", "([IIII)V", fill_range::<i32>);
        class.intrinsic("fill", "([JJ)V", fill::<i64>).intrinsic("fill", "([JIIJ)V", fill_range::<i64>);
        class.intrinsic(
            "fill",
            "([Ljava/lang/Object;Ljava/lang/Object;)V",
            |t: &mut Mutator, array: Obj, value: Option<Obj>| value.is_none().then(|| fill(t, array, value))?,
        );
    });
    natives.class("java/lang/reflect/Array", |class| {
        class.intrinsic("newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", new_array);
        class.intrinsic("getLength", "(Ljava/lang/Object;)I", |t: &mut Mutator, array: Obj| {
            t.element_kind(t.class_of(array)).map(|_| t.array_length(array) as i32)
        });
    });
    natives.class("jdk/internal/util/ArraysSupport", |class| {
        class.intrinsic("mismatch", "([BI[BII)I", mismatch::<u8>).intrinsic("mismatch", "([CI[CII)I", mismatch::<u16>);
    });
}

fn copy(t: &mut Mutator, from: Obj, from_start: i32, to: Obj, to_start: i32, count: i32) -> Option<()> {
    let (from_class, to_class) = (t.class_of(from), t.class_of(to));
    let element = t.element_kind(to_class)?;
    if !t.is_subtype(from_class, to_class) {
        let are_of_references = element == Kind::Reference && t.element_kind(from_class) == Some(element);
        return if are_of_references {
            copy_checked(t, part(t, from, from_start, count)?, part(t, to, to_start, count)?)
        } else {
            None
        };
    }
    let (source, target) = (span(from_start, count, t.array_length(from))?, span(to_start, count, t.array_length(to))?);
    t.copy_elements(element, (from, source.start), (to, target.start), source.len());
    Some(())
}

/// It checks a copy of the elements, since another thread may be storing to the source.
fn copy_checked(t: &mut Mutator, source: Part, target: Part) -> Option<()> {
    let (elements, class) = (t.elements::<Option<Obj>>(source).into_owned(), t.class_of(target.0));
    elements.iter().flatten().all(|&element| t.is_storable(t.class_of(element), class)).then_some(())?;
    t.update(None, target, |_: &[u8], stored| stored.copy_from_slice(&elements))
}

fn copy_of(t: &mut Mutator, array: Obj, start: i32, end: i32) -> Option<Obj> {
    let (class, available) = (t.class_of(array), t.array_length(array));
    let (length, element) = (u32::try_from(end.checked_sub(start)?).ok()?, t.element_kind(class)?);
    let count = available.checked_sub(usize::try_from(start).ok()?)?.min(length as usize);
    let copy = t.new_array(class, element, length)?;
    t.copy_elements(element, (array, start as usize), (copy, 0), count);
    Some(copy)
}

fn contents(t: &Mutator, array: Obj) -> Option<Cow<'_, [u8]>> {
    Some(t.elements((array, 0..t.array_length(array) * t.element_kind(t.class_of(array))?.size() as usize)))
}

fn fill<T: Element + JavaType>(t: &mut Mutator, array: Obj, value: T) -> Option<()> {
    fill_range(t, array, 0, t.array_length(array) as i32, value)
}

fn fill_range<T: Element + JavaType>(t: &mut Mutator, array: Obj, start: i32, end: i32, value: T) -> Option<()> {
    part(t, array, start, end.checked_sub(start)?).map(|part| t.fill(part, value))
}

fn mismatch<T: Element + Eq>(t: &mut Mutator, a: Obj, a_start: i32, b: Obj, b_start: i32, count: i32) -> Option<i32> {
    let (a, b) = (t.elements::<T>(part(t, a, a_start, count)?), t.elements::<T>(part(t, b, b_start, count)?));
    Some(a.iter().zip(&*b).position(|(a, b)| a != b).map_or(-1, |position| position as i32))
}

fn new_array(t: &mut Mutator, component: Obj, length: i32) -> Option<Obj> {
    let class = t.array_class(t.mirrored(component))?;
    t.new_array(class, t.element_kind(class)?, length.try_into().ok()?)
}
