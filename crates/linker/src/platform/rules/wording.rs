//! The rules that change what an error says or has as its cause.

rules! {
    Wording:

    // HotSpot.

    /// Errors quote methods as Java declares them, and say which module and loader each class is in. Without this rule,
    /// the words are those of JDK 8.
    /// Source: observed on 8 and 11. The change came in steps: hotspot `interpreter/linkResolver.cpp` names loaders from
    /// 11 and quotes methods from 13, and updates of 11 do both. JDK 9, 10 and 12 are therefore approximate.
    DescriptiveErrors [jvm 11..];

    /// A violated constraint on a field says "defining class" or "defining interface". Before, it says "defining type".
    /// Source: hotspot `interpreter/linkResolver.cpp`, the message for a field's constraint, in 12 and 13.
    DescriptiveFieldConstraint [jvm 13..];

    /// The error for extending a final class names both classes. Before, it is "Cannot inherit from final class".
    /// Source: hotspot `classfile/classFileParser.cpp`, that message, in 14 and 15.
    DescriptiveFinalSuperclass [jvm 15..];

    /// If a private member is out of reach because a class's nest host is missing or does not list the class, the error
    /// is about the host: `NoClassDefFoundError` or `IncompatibleClassChangeError`. Later it is an `IllegalAccessError`
    /// that mentions the host.
    /// Source: hotspot `oops/instanceKlass.cpp`, `nest_host`, in 11, 14 and 15.
    InvalidNestHostThrows [jvm ..=14];

    /// A class reference that fails a second time has the same cause as the first time. Before, it has none.
    /// Source: observed on 17 and not on 8 or 11. That 12 to 16 are as 11 is inferred.
    RepeatedErrorKeepsCause [jvm 17..];

    /// `NoSuchFieldError` names the class and the field's type. Before, it has only the field's name.
    /// Source: the message is in the VM of 21 and not in that of 17. That 18 to 20 are as 17 is inferred.
    DescriptiveMissingField [jvm 21..];

    /// The error for extending a sealed class says which check failed.
    /// Source: the messages are in the VM of 25 and not in that of 21. The release between them is inferred.
    DescriptiveSealing [jvm 24..];

    /// `NoSuchMethodException` has no space after the commas between parameters.
    /// Source: `Class.java`, `methodToString`; observed on 17 and not on 11. The release between them is inferred.
    TightParameterList [jvm 12..];

    // Both.

    /// The `NoClassDefFoundError` for a class whose initialiser failed earlier has that failure as its cause.
    /// Source: observed on 17 and not on 11; that 12 to 16 are as 11 is inferred. art `class_linker.cc`,
    /// `ThrowEarlierClassFailure`, on 23 and 24.
    FailedInitializerIsCause [jvm 17..] [api 24..];

    /// A frame of dex code that has no lines shows its offset as the line, and no file. R8 counts on it from API 26.
    /// Source: ART `thread.cc`, where it makes a `StackTraceElement`, and libcore `StackTraceElement.java`, `toString`.
    DexOffsetAsLine [api 26..];

    // Android's loaders.

    /// A loader's `ClassNotFoundException` gives its path, as in `Didn't find class "p.C" on path: ...`. Before, the
    /// message is only the class's name.
    /// Source: libcore `BaseDexClassLoader.java`, `findClass`, on 16 and 17.
    MissNamesPath [api 17..];

    /// The path in that message is a list of elements, as in `DexPathList[[zip file "a.apk"],...]`. Before, it is the text
    /// that the loader was given.
    /// Source: libcore `BaseDexClassLoader.java`, `findClass`, on 17 and 18; `DexPathList.java`, `toString`, new on 18.
    MissListsElements [api 18..];

    /// A `DexFile` prints as its path. Before, it prints as its class and hash code, like any object.
    /// Source: libcore `DexFile.java`, `toString`, which 19 lacks and 21 has.
    DexFileShowsPath [api 21..];

    // ART.

    /// A class that names itself as its superclass gets "Class C extends itself". Before, the message is only its name.
    /// Source: art `class_linker.cc`, `LoadSuperAndInterfaces`, on 23 and 24.
    ExtendsItselfMessage [api 24..];

    /// A class that names itself as an interface gets "Class C implements itself".
    /// Source: art `class_linker.cc`, `LoadSuperAndInterfaces`. It came during 34: October 2023 lacks it, and March 2024
    /// has it.
    ImplementsItselfMessage [api 34..];

    /// The error for a signature that two loaders resolve differently says which type differs.
    /// Source: art `class_linker.cc`, "Return types mismatch", on 22 and 23.
    DescriptiveSignatureMismatch [api 23..];

    /// `VerifyError` gives the reason for each bad method. Before, it names the first bad method and no reason.
    /// Source: art `verifier/method_verifier.cc`, `VerifyClass`, on 23 and 24.
    DescriptiveVerifyError [api 24..];

    /// An error that should end by saying where the calling class was declared says so of `java.lang.reflect.ArtMethod`
    /// instead. On these levels a method is an object of that class, and ART asks it for the wrong class.
    /// Source: art `common_throws.cc`, `ThrowIncompatibleClassChangeError` and its neighbours, on 22 and 23.
    CallerMistakenForArtMethod [api 21..=22];

    /// A missing field is "No field f", not "No static field f" or "No instance field f".
    ///
    /// From API 24, ART uses the short form in a class that runs with *access checks*, which it does if the verifier met
    /// something in it that may throw a linkage error. With this rule a missing field is such a thing itself.
    /// Source: art `verifier/method_verifier.cc`, `VERIFY_ERROR_NO_FIELD`, on 35 and 36; `entrypoints/entrypoint_utils-inl.h`,
    /// `FindFieldFromCode` and `ResolveFieldWithAccessChecks`.
    MissingFieldNeedsAccessChecks [api 36..];

    /// The same, but only for a write to a missing field of another class, which the verifier fears may be final.
    /// Source: art `verifier/method_verifier.cc`, "could not check field put", on 27 and 28.
    MissingFieldPutNeedsAccessChecks [api 28..];

    /// The `NoSuchFieldException` of `getDeclaredField` says which class lacks the field. Before, it has only the name.
    /// Source: libcore `Class.java`, `getDeclaredField`, on 22; art `native/java_lang_Class.cc`, `Class_getDeclaredField`,
    /// on 23.
    DescriptiveDeclaredField [api 23..];

    /// `NoSuchMethodException` names the class, as in `p.C.m [int]`. Before, it has only `m [int]`.
    /// Source: libcore `Class.java`, `getMethod` and `getConstructor0`, on 28 and 29.
    MissingMethodNamesClass [api 29..];

    /// The `NullPointerException` of a field access names the method that it is in.
    /// Source: art `common_throws.cc`, `ThrowNullPointerExceptionForFieldAccess`, on 32 and 33.
    NullFieldAccessNamesMethod [api 33..];

    /// Opening an archive that holds no dex fails with "No original dex files found for dex location".
    /// Source: art `OpenDexFilesFromOat`, in `class_linker.cc` on 22 and 23, and in `oat_file_manager.cc` on 30 and 31.
    NoOriginalDexMessage [api 23..=30];

    /// The error for a library that another loader has loaded prints both loaders, not only their addresses.
    /// Source: art `java_vm_ext.cc`, "already opened by", on 27 and 28.
    DescriptiveLibraryOwner [api 28..];
}
