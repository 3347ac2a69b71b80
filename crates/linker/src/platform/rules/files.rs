//! The rules for where a device keeps an app's files, and for how it loads native libraries.

rules! {
    Files:

    // Optimised dex: the file that the runtime makes from a dex when a loader first opens it.

    /// It is written to the folder that the loader names as `optimizedDirectory`, or without one to `dalvik-cache`.
    /// Later, that argument is ignored.
    /// Source: libcore `BaseDexClassLoader.java`, the constructor, on 25 and 26.
    OptimizedDirectoryUsed [api ..=25];

    /// `DexClassLoader` throws `NullPointerException` if `optimizedDirectory` is null, even on 26, which ignores it.
    /// Source: libcore `DexClassLoader.java`, the constructor, on 26 and 27.
    OptimizedDirectoryRequired [api ..=26];

    /// Writing it to a folder that belongs to another user throws `IllegalArgumentException`.
    /// Source: libcore `DexFile.java`, the constructor that takes an output name, on 15 and 16.
    OptimizedDirectoryOwned [api 16..];

    /// It is written to `oat/<instruction set>` beside the dex. Later, opening a dex compiles nothing.
    /// Source: art `oat_file_assistant.cc`, `GetBestInfo`, new on 26, and `MakeUpToDate`, which is gone on 29.
    OptimizedBesideSource [api 26..=28];

    // Installed apps.

    /// An app's native libraries are kept in `/data/app-lib`. Before, they are with its data, and later beside its APK.
    /// Source: base `PackageManagerService.java`, `mAppLibInstallDir`, on 16 and 17. The end is inferred from
    /// `getNextCodePath`, which on 21 gives each app a folder.
    AppLibFolder [api 17..=20];

    /// The name of an app's folder under `/data/app` ends in random letters. Before, it ends in a number.
    /// Source: base `PackageManagerService.java`, `getNextCodePath`, on 25 and 26.
    RandomInstallFolder [api 26..];

    /// An app's folder is inside another, whose name is `~~` and random letters.
    /// Source: base `PackageManagerService.java`, `getNextCodePath`, on 29 and 30.
    NestedInstallFolder [api 30..];

    // Native libraries.

    /// A loader's library path may name a folder inside an archive, as in `base.apk!/lib/x86_64`.
    /// Source: libcore `DexPathList.java`, `makePathElements`, new on 23.
    LibrariesInArchives [api 23..];

    /// When a loader is collected, its libraries are unloaded, and another loader may then load them.
    /// Source: art `java_vm_ext.cc`, `UnloadNativeLibraries`, new on 24.
    LibrariesUnloaded [api 24..];

    /// `System.loadLibrary` refuses a name with a slash, and `System.load` a relative path, with `UnsatisfiedLinkError`.
    /// Source: libcore `Runtime.java`, `loadLibrary0` and `load0`, new on 24.
    LibraryNameChecked [api 24..];

    /// If a `PathClassLoader` or a `DelegateLastClassLoader` does not find a library, its file name is passed to the
    /// dynamic linker, which searches for it and supplies the error's message.
    /// Source: libcore `Runtime.java`, `loadLibrary0`, on 29 and 30.
    LibraryMissGoesToLinker [api 30..];

    /// Compiling an app by its profile also makes an image of the profiled classes. They are in the app's loader before
    /// any of its code runs, so no change to that loader's path replaces them. A debuggable app has no image.
    /// Source: art `oat_file_manager.cc`, `OpenDexFilesFromOat`, new on 24.
    AppImages [api 24..];
}
