//! The rules of Android's class loaders, and of what their code can see by reflection.

rules! {
    Loaders:

    // The loaders' own code.

    /// A loader's constructor throws `NullPointerException` if its parent is null.
    /// Source: libcore `ClassLoader.java`, the constructors, on 23 and 24.
    NullParentRefused [api ..=23];

    /// When a loader and its parent both miss a class, the parent's `ClassNotFoundException` is added to the loader's
    /// as a suppressed exception.
    /// Source: libcore `ClassLoader.java`, `loadClass`, on 19 (Dalvik's copy), 21, 23 and 24.
    ParentMissSuppressed [api 21..=23];

    /// A folder on a loader's dex path supplies resources. Before, it is dropped from the path.
    /// Source: libcore `DexPathList.java`, `makeDexElements`, on 17 and 18.
    DirectoriesOnDexPath [api 18..];

    /// If a bare `.dex` file on the path does not open, the `IOException` is kept, as it is for an archive. It then shows
    /// among the suppressed exceptions of each `ClassNotFoundException`. Before, it is only logged.
    /// Source: libcore `DexPathList.java`, `makePathElements` on 23 and `makeElements` on 24.
    RawDexFailureSuppressed [api 24..];

    /// Defining classes from one opened `DexFile` in a second loader throws `InternalError`.
    /// Source: art `class_linker.cc`, "Attempt to register dex file", on 25 and 26.
    DexBelongsToOneLoader [api 26..];

    /// Opening a dex file that the process can write to throws `SecurityException`.
    /// Source: art `native/dalvik_system_DexFile.cc`, `DexFile_openDexFileNative`, on 33 and 34. The target SDK is tested
    /// by the framework's compatibility settings, which were not read.
    WritableDexRefused [api 34.., target 34..];

    /// Reflection finds no field `value` in `String`, because the characters are stored in the object itself.
    /// Source: libcore `String.java` on 22 and 23; art `native/java_lang_Class.cc`, `Class_getDeclaredField`, on 24.
    StringValueHidden [api 23..];

    /// `Constructor.newInstance` refuses a public constructor of a class that the caller cannot access. Before, and for
    /// methods and fields at every level, a public member can be used whatever its class is.
    /// Source: art `native/java_lang_reflect_Constructor.cc`, `Constructor_newInstance`, and `reflection.cc`, `VerifyAccess`.
    ReflectiveConstructorChecksClass [api 23..];

    /// In an app that sets `android:isolatedSplits`, each split APK has a class loader of its own. Before, the attribute
    /// is ignored, and all splits are on the base's path.
    /// Source: base `android/app/LoadedApk.java`, `SplitDependencyLoaderImpl` and `makePaths`, on 25 and 26.
    SplitsIsolated [api 26..];

    // The runtime's own search. ART *knows* a loader whose class is exactly one of those below. It searches such a
    // loader's dex files itself, and does not call `loadClass` for a class that it finds there.

    /// The runtime knows a `PathClassLoader` whose parent is the boot loader.
    /// Source: art `class_linker.cc`, `FindClassInPathClassLoader`, on 21 and 22.
    PathLoaderKnown [api 21..];

    /// The runtime knows a `PathClassLoader` whose parent is any loader that it knows.
    /// Source: art `class_linker.cc`, `FindClassInPathClassLoader`, on 22 and 23.
    LoaderChainsKnown [api 23..];

    /// The runtime knows a `DexClassLoader` too, and a `DelegateLastClassLoader` from 27, where that class is new.
    /// Source: art `class_linker.cc`, `FindClassInBaseDexClassLoader`, on 26; `class_loader_utils.h` on 27.
    DexLoaderKnown [api 26..];

    /// The runtime knows an `InMemoryDexClassLoader` too.
    /// Source: art `class_loader_utils.h`, `IsInMemoryDexClassLoader`, new on 29.
    InMemoryLoaderKnown [api 29..];

    /// If the runtime knows every loader in the chain and finds no class, it does not call `loadClass` either. It throws a
    /// `ClassNotFoundException` whose message is only the class's name. A debuggable app still gets the call.
    /// Source: art `class_linker.cc`, `FindClass`, on 28 and 29.
    FastClassNotFound [api 29..];
}
