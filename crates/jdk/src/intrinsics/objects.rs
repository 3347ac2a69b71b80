//! Identity, classes and argument checks.

use clinit_vm::{Natives, Obj, Vm};

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/Object", |class| {
        class.intrinsic("hashCode", "()I", identity_hash);
        class.intrinsic("getClass", "()Ljava/lang/Class;", |vm: &mut Vm, this: Obj| Some(vm.class_of(this).mirror()));
    });
    natives.class("java/lang/System", |class| {
        class.intrinsic("identityHashCode", "(Ljava/lang/Object;)I", identity_hash);
    });
    natives.class("java/lang/Class", |class| {
        class.intrinsic("isInstance", "(Ljava/lang/Object;)Z", is_instance);
        class.intrinsic("isAssignableFrom", "(Ljava/lang/Class;)Z", |vm: &mut Vm, this: Obj, other: Obj| {
            Some(vm.is_subtype(vm.mirrored(other), vm.mirrored(this)))
        });
        class.intrinsic(
            "cast",
            "(Ljava/lang/Object;)Ljava/lang/Object;",
            |vm: &mut Vm, this: Obj, object: Option<Obj>| {
                (object.is_none() || is_instance(vm, this, object)?).then_some(object)
            },
        );
    });
    natives.class("java/util/Objects", |class| {
        class.intrinsic("requireNonNull", "(Ljava/lang/Object;)Ljava/lang/Object;", |_: &mut Vm, object: Obj| {
            Some(object)
        });
        class.intrinsic("checkIndex", "(II)I", check_index);
    });
    natives.class("jdk/internal/util/Preconditions", |class| {
        class.intrinsic("checkIndex", "(IILjava/util/function/BiFunction;)I", check_index);
    });
}

fn identity_hash(_: &mut Vm, object: Obj) -> Option<i32> {
    Some(object.identity_hash())
}

fn is_instance(vm: &mut Vm, class: Obj, object: Option<Obj>) -> Option<bool> {
    Some(object.is_some_and(|object| vm.is_instance(object, vm.mirrored(class))))
}

fn check_index(_: &mut Vm, index: i32, length: i32) -> Option<i32> {
    (0..length).contains(&index).then_some(index)
}
