//! Identity, classes and argument checks.

use clinit_vm::{Field, Mutator, Natives, Obj};

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/Object", |class| {
        class.intrinsic("hashCode", "()I", identity_hash);
        class.intrinsic("getClass", "()Ljava/lang/Class;", |t: &mut Mutator, this: Obj| {
            Some(t.mirror(t.class_of(this)))
        });
        class.intrinsic("clone", "()Ljava/lang/Object;", |t: &mut Mutator, this: Obj| {
            t.is_subtype(t.class_of(this), t.well_known().cloneable).then(|| t.clone_object(this))?
        });
    });
    natives.class("java/lang/System", |class| {
        class.intrinsic("identityHashCode", "(Ljava/lang/Object;)I", identity_hash);
    });
    natives.class("java/lang/Class", |class| {
        class.intrinsic("isArray", "()Z", |t: &mut Mutator, this: Obj| Some(t.linked(t.mirrored(this)).is_array()));
        class.intrinsic("isInterface", "()Z", |t: &mut Mutator, this: Obj| {
            Some(t.linked(t.mirrored(this)).is_interface())
        });
        class.intrinsic("isPrimitive", "()Z", |t: &mut Mutator, this: Obj| {
            Some(t.linked(t.mirrored(this)).is_primitive())
        });
        class.intrinsic("isInstance", "(Ljava/lang/Object;)Z", is_instance);
        class.intrinsic("isAssignableFrom", "(Ljava/lang/Class;)Z", |t: &mut Mutator, this: Obj, other: Obj| {
            Some(t.is_subtype(t.mirrored(other), t.mirrored(this)))
        });
        class.intrinsic(
            "cast",
            "(Ljava/lang/Object;)Ljava/lang/Object;",
            |t: &mut Mutator, this: Obj, object: Option<Obj>| {
                (object.is_none() || is_instance(t, this, object)?).then_some(object)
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

fn identity_hash(_: &mut Mutator, object: Obj) -> Option<i32> {
    Some(object.identity_hash())
}

fn is_instance(t: &mut Mutator, class: Obj, object: Option<Obj>) -> Option<bool> {
    Some(object.is_some_and(|object| t.is_subtype(t.class_of(object), t.mirrored(class))))
}

fn check_index(_: &mut Mutator, index: i32, length: i32) -> Option<i32> {
    (0..length).contains(&index).then_some(index)
}
