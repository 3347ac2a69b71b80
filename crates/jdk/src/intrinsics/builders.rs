//! `StringBuilder`, while it holds Latin-1 and has room.

use clinit_vm::{ARRAY_BASE, Field, Kind, Mutator, Natives, Obj, Result, Thread};

use super::strings::{latin1, new_latin1};

const BUILDER: &str = "java/lang/AbstractStringBuilder";

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/StringBuilder", |class| {
        class.intrinsic_from("append", "(C)Ljava/lang/StringBuilder;", |t| {
            let fields = Fields::find(t)?;
            Ok(move |t: &mut Mutator, this: Obj, char: u16| {
                let byte = u8::try_from(char).ok()?;
                let (array, start) = fields.extend(t, this, 1)?;
                t.write(array, ARRAY_BASE + start as u32, byte as i8);
                Some(this)
            })
        });
        class.intrinsic_from("append", "(Ljava/lang/String;)Ljava/lang/StringBuilder;", |t| {
            let fields = Fields::find(t)?;
            Ok(move |t: &mut Mutator, this: Obj, string: Obj| {
                let (count, source) = (latin1(t, string)?.len(), t.string_array(string)?);
                let (array, start) = fields.extend(t, this, count)?;
                t.copy_elements(Kind::Byte, (source, 0), (array, start), count);
                Some(this)
            })
        });
        class.intrinsic_from("toString", "()Ljava/lang/String;", |t| {
            let fields = Fields::find(t)?;
            Ok(move |t: &mut Mutator, this: Obj| {
                let (array, count) = fields.contents(t, this).filter(|&(_, count)| count > 0)?;
                new_latin1(t, array, 0, count)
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
    fn contents(self, t: &Mutator, builder: Obj) -> Option<(Obj, usize)> {
        let array = t.read::<Option<Obj>>(builder, self.value)?;
        let count = t.read::<i32>(builder, self.count) as usize;
        (t.read::<i8>(builder, self.coder) == 0 && count <= t.array_length(array)).then_some((array, count))
    }

    /// Makes the builder longer, and says where the new part is.
    #[inline]
    fn extend(self, t: &mut Mutator, builder: Obj, by: usize) -> Option<(Obj, usize)> {
        let (array, count) = self.contents(t, builder).filter(|&(array, count)| count + by <= t.array_length(array))?;
        t.write(builder, self.count, (count + by) as i32);
        Some((array, count))
    }
}
