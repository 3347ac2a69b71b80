//! The one table of what depends on the JVM's release, the device's API level and the app's target SDK.

use std::ops::RangeBounds;

use super::Platform;

/// Each row is a rule, and the JVM releases and the API levels that have it. A row that names a target SDK holds only
/// for apps that declare one in that range.
macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident $([jvm $releases:expr])? $([api $levels:expr $(, target $targets:expr)?])?;)*) => {
        /// A behaviour that only some versions of a platform have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $($(#[$doc])* $name,)*
        }

        impl Rule {
            /// The rule whose variant has this name.
            pub fn named(name: &str) -> Option<Rule> {
                match name {
                    $(stringify!($name) => Some(Rule::$name),)*
                    _ => None,
                }
            }

            #[inline]
            pub(crate) fn holds_on(self, platform: Platform) -> bool {
                match (self, platform) {
                    $(
                        $((Rule::$name, Platform::Jvm { release }) => within($releases, Some(release)),)?
                        $((Rule::$name, Platform::Android(device)) => {
                            within($levels, Some(device.api)) $(&& within($targets, device.target_sdk))?
                        })?
                    )*
                    _ => false,
                }
            }
        }
    };
}

fn within(range: impl RangeBounds<u32>, version: Option<u32>) -> bool {
    version.is_some_and(|version| range.contains(&version))
}

rules! {
    /// The runtime is Dalvik, not ART.
    Dalvik [api ..=20];

    // Linking.

    /// Interfaces may have default and static methods.
    DefaultMethods [jvm ..] [api 24..];
    /// A package-private method is overridden only from its own package.
    PackagePrivateOverriding [jvm ..] [api 21..];
    /// An interface call runs the first instance method that a search of the receiver finds, be it private or an overpass.
    PlainInterfaceSelection [jvm ..=10];
    /// An interface call runs an overpass, but passes private methods by (JDK-8356942).
    InterfaceCallRunsOverpass [jvm 25..];
    /// A `Methodref` must name a class, and an `InterfaceMethodref` an interface.
    CheckedConstantKind [jvm 9..];
    /// Extending a final class is a `VerifyError`, not an `IncompatibleClassChangeError`.
    FinalSuperclassFailsVerification [api 28..];
    /// Resolution prefers an interface's method to one that a superclass keeps to itself.
    InheritedMethodsFirst [api 27..];
    /// An interface whose superclass is not `Object` is a `ClassFormatError`.
    InterfaceExtendsObject [api 28..];
    /// So is one with a native method, which only a dex before version 037 can hold.
    NativeDefaultRefused [api 31..];

    // Android's loaders. `clinit.Rules` reads some of these by name.

    /// A loader's parent may not be null.
    NullParentRefused [api ..=23];
    /// A loader's `ClassNotFoundException` has its parent's among the suppressed.
    ParentMissSuppressed [api 21..=23];
    /// A folder on the dex path supplies resources.
    DirectoriesOnDexPath [api 18..];
    /// Why a raw dex did not open is kept, as it is for an archive.
    RawDexFailureSuppressed [api 24..];
    /// Opening an archive without code fails with "No original dex files found".
    NoOriginalDexMessage [api 23..=30];
    /// One `DexFile` cannot define classes in two loaders.
    DexBelongsToOneLoader [api 26..];
    /// A dex file that can be written to cannot be opened.
    WritableDexRefused [api 34.., target 34..];
    /// A class that failed to link fails again in that loader, whatever has been added to its path since.
    FailedClassRemembered [api 21..];
    /// Reflection finds no `String.value`.
    StringValueHidden [api 23..];
    /// The runtime itself searches a `PathClassLoader` whose parent is the boot loader.
    PathLoaderKnown [api 21..];
    /// It also searches one whose parent it knows.
    LoaderChainsKnown [api 23..];
    /// It also searches a `DexClassLoader` and a `DelegateLastClassLoader`.
    DexLoaderKnown [api 26..];
    /// It also searches an `InMemoryDexClassLoader`.
    InMemoryLoaderKnown [api 29..];
    /// If it knows the whole chain, it reports a miss without calling `loadClass`, unless the app is debuggable.
    FastClassNotFound [api 29..];

    // Optimised dex.

    /// It goes to the folder that the loader names, or else to `dalvik-cache`.
    OptimizedDirectoryUsed [api ..=25];
    /// `DexClassLoader` must name a folder, even where that is ignored.
    OptimizedDirectoryRequired [api ..=26];
    /// The folder must belong to the user.
    OptimizedDirectoryOwned [api 16..];
    /// It goes to `oat/<isa>` beside the dex.
    OptimizedBesideSource [api 26..=28];

    // Installed apps and their native libraries.

    /// An app's libraries are kept in `/data/app-lib`, not with its data.
    AppLibFolder [api 17..=20];
    /// An app's folder has a random suffix, not a number.
    RandomInstallFolder [api 26..];
    /// That folder is inside another random one.
    NestedInstallFolder [api 30..];
    /// Libraries can be loaded from inside an archive.
    LibrariesInArchives [api 23..];
    /// A collected loader's libraries are closed.
    LibrariesUnloaded [api 24..];
    /// A library's name may hold no slash, and its path must be absolute.
    LibraryNameChecked [api 24..];
    /// The error for a library that another loader has open describes both loaders.
    DescriptiveLibraryOwner [api 28..];
    /// A library that the loader does not find is left to the dynamic linker.
    LibraryMissGoesToLinker [api 30..];

    /// A class whose supertype's initialiser failed cannot even be linked.
    ErroneousSupertypeStopsLinking [jvm ..=8] [api 21..];
    /// Each use of a class that failed verification throws its `VerifyError`, not only the first.
    VerifyErrorRepeats [api 33..];

    // The wording of linkage errors.

    /// Errors quote methods as Java declares them, and say which module and loader each class is in.
    DescriptiveErrors [jvm 11..];
    /// `NoSuchFieldError` names the class and the field's type.
    DescriptiveMissingField [jvm 21..];
    /// A refused subclass of a sealed class is told why.
    DescriptiveSealing [jvm 24..];
    /// A resolution that fails again gives the cause of its first failure.
    RepeatedErrorKeepsCause [jvm 17..];
    /// `NoClassDefFoundError` for a class whose initialiser failed has that failure as its cause.
    FailedInitializerIsCause [jvm 17..] [api 24..];
    /// A class that names itself as its superclass is told so.
    ExtendsItselfMessage [api 24..];
    /// So is one that names itself as an interface.
    ImplementsItselfMessage [api 34..];
    /// The error for a signature that two loaders resolve differently says which type differs.
    DescriptiveSignatureMismatch [api 23..];
    /// `getDeclaredField` says which class lacks the field.
    DescriptiveDeclaredField [api 23..];
    /// `VerifyError` gives the reason for each bad method.
    DescriptiveVerifyError [api 24..];
    /// The `NullPointerException` of a field access names the method that it is in.
    NullFieldAccessNamesMethod [api 33..];
}
