//! Copying, filling and comparing arrays.

use clinit_vm::{ARRAY_BASE, Element, JavaType, Natives, Obj, Vm};

use super::span;

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/System", |class| {
        class.intrinsic("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", copy);
    });
    natives.class("java/util/Arrays", |class| {
        for descriptor in ["([BI)[B", "([CI)[C", "([II)[I", "([JI)[J", "([Ljava/lang/Object;I)[Ljava/lang/Object;"] {
            class.intrinsic("copyOf", descriptor, |vm: &mut Vm, array: Obj, length: i32| copy_of(vm, array, 0, length));
        }
        for descriptor in ["([BII)[B", "([CII)[C", "([III)[I", "([Ljava/lang/Object;II)[Ljava/lang/Object;"] {
            class.intrinsic("copyOfRange", descriptor, copy_of);
        }
        for descriptor in ["([B[B)Z", "([C[C)Z", "([I[I)Z", "([J[J)Z"] {
            class.intrinsic("equals", descriptor, |vm: &mut Vm, a: Obj, b: Obj| {
                Some(contents(vm, a)? == contents(vm, b)?)
            });
        }
        class.intrinsic("fill", "([BB)V", fill::<i8>).intrinsic("fill", "([BIIB)V", fill_range::<i8>);
        class.intrinsic("fill", "([CC)V", fill::<u16>).intrinsic("fill", "([CIIC)V", fill_range::<u16>);
        class.intrinsic("fill", "([II)V", fill::<i32>).intrinsic("fill", "([IIII)V", fill_range::<i32>);
        class.intrinsic("fill", "([JJ)V", fill::<i64>).intrinsic("fill", "([JIIJ)V", fill_range::<i64>);
        class.intrinsic(
            "fill",
            "([Ljava/lang/Object;Ljava/lang/Object;)V",
            |vm: &mut Vm, array: Obj, value: Option<Obj>| value.is_none().then(|| fill(vm, array, value))?,
        );
    });
    natives.class("jdk/internal/util/ArraysSupport", |class| {
        class.intrinsic("mismatch", "([BI[BII)I", mismatch::<u8>).intrinsic("mismatch", "([CI[CII)I", mismatch::<u16>);
    });
}

/// Covers the copies that need no check of each element's class.
fn copy(vm: &mut Vm, from: Obj, from_start: i32, to: Obj, to_start: i32, count: i32) -> Option<()> {
    let (from_class, to_class) = (vm.heap.class_of(from), vm.heap.class_of(to));
    let size = vm.class(to_class).element_kind().filter(|_| vm.is_subtype(from_class, to_class))?.size() as usize;
    let source = span(from_start, count, vm.heap.array_length(from))?;
    let target = span(to_start, count, vm.heap.array_length(to))?;
    let offset = |index: usize| ARRAY_BASE + (index * size) as u32;
    vm.heap.copy((from, offset(source.start)), (to, offset(target.start)), source.len() * size);
    Some(())
}

fn copy_of(vm: &mut Vm, array: Obj, start: i32, end: i32) -> Option<Obj> {
    let (class, available) = (vm.heap.class_of(array), vm.heap.array_length(array));
    let (length, element) = (u32::try_from(end.checked_sub(start)?).ok()?, vm.class(class).element_kind()?);
    let count = available.checked_sub(usize::try_from(start).ok()?)?.min(length as usize);
    let copy = vm.try_new_array(class, element, length)?;
    let source = (array, ARRAY_BASE + start as u32 * element.size());
    vm.heap.copy(source, (copy, ARRAY_BASE), count * element.size() as usize);
    Some(copy)
}

fn contents(vm: &Vm, array: Obj) -> Option<&[u8]> {
    Some(vm.heap.view(array, vm.heap.array_length(array) * vm.class_of(array).element_kind()?.size() as usize))
}

fn fill<T: Element + JavaType>(vm: &mut Vm, array: Obj, value: T) -> Option<()> {
    fill_range(vm, array, 0, vm.heap.array_length(array) as i32, value)
}

fn fill_range<T: Element + JavaType>(vm: &mut Vm, array: Obj, start: i32, end: i32, value: T) -> Option<()> {
    vm.heap.elements_mut(array).get_mut(start as usize..end as usize)?.fill(value);
    Some(())
}

fn mismatch<T: Element + Eq>(vm: &mut Vm, a: Obj, a_start: i32, b: Obj, b_start: i32, count: i32) -> Option<i32> {
    let part = |array, start| Some(&vm.heap.elements::<T>(array)[span(start, count, vm.heap.array_length(array))?]);
    let position = part(a, a_start)?.iter().zip(part(b, b_start)?).position(|(a, b)| a != b);
    Some(position.map_or(-1, |position| position as i32))
}
