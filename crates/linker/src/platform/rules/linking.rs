//! The rules that decide whether a class links, and which member a reference finds.

rules! {
    Linking:

    /// The runtime is Dalvik, not ART. API 19 and 20 include ART as an option for developers, which is not modelled.
    /// Source: libcore has a `ClassLoader.java` for each runtime on 19, and only ART's on 21.
    Dalvik [api ..=20];

    // Deriving a class.

    /// Interfaces may have default and static methods.
    /// Source: art `class_linker.cc`, `LinkVirtualMethods`, marks default methods on 24 and not on 23.
    DefaultMethods [jvm ..] [api 24..];

    /// A package-private method is overridden only from its own package. On Dalvik any method of the same name and
    /// descriptor in a subclass overrides it.
    /// Source: dalvik `oo/Class.cpp`, `createVtable`, on 19; art `class_linker.cc`, `LinkVirtualMethods`, on 21.
    PackagePrivateOverriding [jvm ..] [api 21..];

    /// Extending a final class is a `VerifyError`. Otherwise it is an `IncompatibleClassChangeError`.
    /// Source: hotspot `classfile/classFileParser.cpp`, `check_super_class_access`, in 15 and 16; observed on 8 and 11.
    /// art `class_linker.cc`, `LinkSuperClass`, on 27 and 28.
    FinalSuperclassFailsVerification [jvm ..=15] [api 28..];

    /// Overriding a final method is a `VerifyError`. On a later JVM it is an `IncompatibleClassChangeError`.
    /// Source: hotspot `classfile/classFileParser.cpp`, `check_final_method_override`, in 15 and 16.
    FinalOverrideFailsVerification [jvm ..=15];

    /// A loader that is not parallel capable may let go of its lock, by `wait`, while it loads a class. A second thread
    /// that needs the class then notifies the loader and waits for the first. Later, it calls `loadClass` itself.
    /// Source: HotSpot `systemDictionary.cpp`, `double_lock_wait`, on 17; JDK-8295673 turned it off in 20.
    SecondRequestWaitsForFirst [jvm ..=19];

    /// An interface whose superclass is not `Object` fails to load, with `ClassFormatError`.
    /// Source: art `class_linker.cc`, `LinkSuperClass`, on 27 and 28.
    InterfaceExtendsObject [api 28..];

    /// An interface with a native instance method fails to load, with `ClassFormatError`. Only a dex file before version
    /// 037 can hold one.
    /// Source: art `class_linker.cc`, `LinkVirtualMethods`, on 29 and 30.
    NativeDefaultRefused [api 30..];

    /// A class fails to load, with `IllegalAccessError`, if it implements an interface's method with one that is not
    /// public. Otherwise the class loads, and only a call through the interface throws.
    /// Source: dalvik `oo/Class.cpp`, `createIftable`, on 19; art `class_linker.cc`, `LinkInterfaceMethods`, on 21 and 30,
    /// and `ThrowIllegalAccessErrorForImplementingMethod` on 33. On 34 `art_method.cc`, `ThrowInvocationTimeError`, has it.
    NonPublicImplementationFailsLoading [api ..=33];

    /// A class that failed to load stays in its loader's table, marked as erroneous. Asking for it again fails again,
    /// whatever has been added to the loader's path since. Dalvik forgets such a class, and tries again.
    /// Source: dalvik `oo/Class.cpp`, `findClassNoInit`, on 19; art `class_linker.cc`, `EnsureResolved`, on 21.
    FailedClassRemembered [api 21..];

    // Verifying and initialising.

    /// A class that is both abstract and final fails verification.
    /// Source: art `verifier/method_verifier.cc`, `VerifyClass`, on 22 and 23.
    AbstractFinalClassRejected [api 23..];

    /// If a supertype's initialiser has failed, a class that is not yet linked cannot be linked, so even reflection on
    /// it throws. Otherwise it links, and fails when it is initialised.
    /// Source: observed on 8 and not on 11; hotspot `oops/instanceKlass.cpp`, `link_class_impl`, in 9 tests for it only
    /// while it writes a shared archive. art `class_linker.cc`, `VerifyClass`, on 21; dalvik `oo/Class.cpp`,
    /// `dvmInitClass`, on 19.
    ErroneousSupertypeStopsLinking [jvm ..=8] [api 21..];

    /// Each use of a class that failed verification throws the same `VerifyError` object. Otherwise, from API 24, only
    /// the first does, and the rest throw `NoClassDefFoundError`.
    /// Source: art `class_linker.cc`, `ThrowEarlierClassFailure`, on 32 and 33.
    VerifyErrorRepeats [api 33..];

    // Resolving.

    /// A `Methodref` constant must name a class, and an `InterfaceMethodref` an interface. Otherwise the call throws
    /// `IncompatibleClassChangeError`.
    /// Source: hotspot `interpreter/linkResolver.cpp`, `resolve_interface_method`, in 9. The VM of 8 lacks the message.
    CheckedConstantKind [jvm 9..];

    /// A class has *direct* methods (static, private, constructors) and virtual ones, and a call searches the whole
    /// hierarchy for its own kind before it looks at the other. So a private method never hides a virtual one.
    /// Source: art `class_linker.cc`, `ResolveMethod`, on 21 to 26. On 27 it makes one search for both kinds.
    MethodsSearchedByKind [api 21..=26];

    /// Lookup passes over a superclass's method that the named class does not inherit, such as a private one, if an
    /// interface has the method too. The JVM would find the superclass's, and throw `IllegalAccessError`.
    /// Source: art `mirror/class.cc`, `IsInheritedMethod` and `FindClassMethodWithSignature`, new on 27.
    InheritedMethodsFirst [api 27..];

    /// `invoke-interface` on a class is not refused at once with "Found class". The method is looked up first, and the
    /// call works if it is found in one of the class's interfaces.
    /// Source: art `class_linker.cc`, `ResolveMethod`, on 23 and 24.
    InterfaceCallMayNameClass [api 21..=23];

    /// `invoke-virtual` on an interface is not refused at once with "Found interface". The method is looked up first, and
    /// the call works if it is one of `Object`.
    /// Source: art `class_linker.cc`, `ResolveMethod`, on 26; `class_linker-inl.h`, `CheckInvokeClassMismatch`, on 27.
    VirtualCallMayNameInterface [api 21..=26];

    /// `I.super.m()` in a class that does not implement `I` is an `IncompatibleClassChangeError` about the receiver.
    /// Otherwise it is a `NoSuchMethodError`, as it is for an `invoke-super` that names an unrelated class.
    /// Source: art `entrypoints/entrypoint_utils-inl.h`, `FindMethodFromCode` on 23, 24 and 31, and
    /// `FindSuperMethodToCall` on 33.
    InterfaceSuperChecksReceiver [api 24..=32];

    /// The code of an interface may not use the protected members of `Object`, though that is its superclass.
    /// Source: art `mirror/class-inl.h`, `CanAccessMember`, on 26, 34 and 35; dalvik `oo/AccessCheck.cpp`, `checkAccess`,
    /// on 19. That 21 to 25 are as 26 is inferred.
    InterfaceDeniedProtected [api 21..=34];

    // Selecting.

    /// `invokeinterface` runs the first instance method that a plain search of the receiver's classes finds, even a
    /// private one or an *overpass*: the stub that HotSpot adds to a class whose default methods conflict or are missing,
    /// and which throws. Later releases take the method from a table that has neither.
    /// Source: hotspot `interpreter/linkResolver.cpp`, `runtime_resolve_interface_method`, in 10 and 11.
    PlainInterfaceSelection [jvm ..=10];

    /// `invokeinterface` skips the receiver's private methods, but does select an overpass. So conflicting default
    /// methods give `IncompatibleClassChangeError`, where JDK 11 to 21 give `AbstractMethodError`.
    /// Source: observed on 25 and not on 21. That 22 to 24 are as 21 is inferred.
    InterfaceCallRunsOverpass [jvm 25..];

    // Reflection.

    /// `setAccessible` fails on a member of a package of the JDK that is not open. Before, the class path may still open
    /// any package that JDK 8 had.
    /// Source: JEP 396.
    StrongEncapsulation [jvm 16..];
}
