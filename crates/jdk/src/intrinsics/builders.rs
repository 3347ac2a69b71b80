//! `StringBuilder`, while it holds Latin-1 and has room.

use clinit_vm::{ARRAY_BASE, Field, Natives, Obj, Result, Thread, Vm};

use super::strings::{latin1, new_latin1};

const BUILDER: &str = "java/lang/AbstractStringBuilder";

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/StringBuilder", |class| {
        class.intrinsic_from("append", "(C)Ljava/lang/StringBuilder;", |t| {
            let fields = Fields::find(t)?;
            Ok(move |vm: &mut Vm, this: Obj, char: u16| {
                let byte = u8::try_from(char).ok()?;
                let (array, start) = fields.extend(vm, this, 1)?;
                vm.heap.elements_mut(array)[start] = byte;
                Some(this)
            })
        });
        class.intrinsic_from("append", "(Ljava/lang/String;)Ljava/lang/StringBuilder;", |t| {
            let fields = Fields::find(t)?;
            Ok(move |vm: &mut Vm, this: Obj, string: Obj| {
                let (count, source) = (latin1(vm, string)?.len(), vm.string_array(string)?);
                let (array, start) = fields.extend(vm, this, count)?;
                vm.heap.copy((source, ARRAY_BASE), (array, ARRAY_BASE + start as u32), count);
                Some(this)
            })
        });
        class.intrinsic_from("toString", "()Ljava/lang/String;", |t| {
            let fields = Fields::find(t)?;
            Ok(move |vm: &mut Vm, this: Obj| {
                let (array, count) = fields.contents(vm, this).filter(|&(_, count)| count > 0)?;
                new_latin1(vm, array, 0, count)
            })
        });
    });
}

#[derive(Clone, Copy)]
struct Fields {
    value: u32,
    coder: u32,
    count: u32,
}

impl Fields {
    fn find(t: &mut Thread) -> Result<Fields> {
        Ok(Fields {
            value: t.offset_of(Field::<Obj>::new(BUILDER, "value"))?,
            coder: t.offset_of(Field::<i8>::new(BUILDER, "coder"))?,
            count: t.offset_of(Field::<i32>::new(BUILDER, "count"))?,
        })
    }

    /// The array, and how much of it is used. Threads that race on a builder can make the two disagree.
    #[inline]
    fn contents(self, vm: &Vm, builder: Obj) -> Option<(Obj, usize)> {
        let array = vm.heap.read::<Option<Obj>>(builder, self.value)?;
        let count = vm.heap.read::<i32>(builder, self.count) as usize;
        (vm.heap.read::<i8>(builder, self.coder) == 0 && count <= vm.heap.array_length(array)).then_some((array, count))
    }

    /// Makes the builder longer, and says where the new part is.
    #[inline]
    fn extend(self, vm: &mut Vm, builder: Obj, by: usize) -> Option<(Obj, usize)> {
        let (array, count) =
            self.contents(vm, builder).filter(|&(array, count)| count + by <= vm.heap.array_length(array))?;
        vm.heap.write(builder, self.count, (count + by) as i32);
        Some((array, count))
    }
}
