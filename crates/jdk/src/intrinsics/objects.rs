//! Clones, casts, references and argument checks.

use clinit_vm::{Field, Mutator, Natives, Obj};

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/Object", |class| {
        class.intrinsic("clone", "()Ljava/lang/Object;", |t: &mut Mutator, this: Obj| {
            t.is_subtype(t.class_of(this), t.well_known().cloneable).then(|| t.clone_object(this))?
        });
    });
    natives.class("java/lang/Class", |class| {
        class.intrinsic(
            "cast",
            "(Ljava/lang/Object;)Ljava/lang/Object;",
            |t: &mut Mutator, this: Obj, object: Option<Obj>| {
                object.is_none_or(|object| t.is_subtype(t.class_of(object), t.mirrored(this))).then_some(object)
            },
        );
    });
    natives.class("java/lang/ref/Reference", |class| {
        class.intrinsic_from("refersTo0", "(Ljava/lang/Object;)Z", |t| {
            let referent = t.offset_of(Field::<Option<Obj>>::new("java/lang/ref/Reference", "referent"))?;
            Ok(move |t: &mut Mutator, this: Obj, object: Option<Obj>| {
                Some(t.read::<Option<Obj>>(this, referent) == object)
            })
        });
    });
    natives.class("java/util/Objects", |class| {
        class.intrinsic("requireNonNull", "(Ljava/lang/Object;)Ljava/lang/Object;", |_: &mut Mutator, object: Obj| {
            Some(object)
        });
        class.intrinsic("checkIndex", "(II)I", check_index);
    });
    natives.class("jdk/internal/util/Preconditions", |class| {
        class.intrinsic("checkIndex", "(IILjava/util/function/BiFunction;)I", check_index);
    });
}

fn check_index(_: &mut Mutator, index: i32, length: i32) -> Option<i32> {
    (0..length).contains(&index).then_some(index)
}
