//! The one table of what depends on the JVM's release, the device's API level and the app's target SDK.

use std::ops::RangeBounds;

use crate::Platform;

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
    /// A `Methodref` must name a class, and an `InterfaceMethodref` an interface.
    CheckedConstantKind [jvm 9..];
    /// Extending a final class is a `VerifyError`, not an `IncompatibleClassChangeError`.
    FinalSuperclassFailsVerification [api 28..];

    // The wording of linkage errors.

    /// Errors quote methods as Java declares them, and say which module and loader each class is in.
    DescriptiveErrors [jvm 11..];
    /// `NoSuchFieldError` names the class and the field's type.
    DescriptiveMissingField [jvm 21..];
    /// A refused subclass of a sealed class is told why.
    DescriptiveSealing [jvm 24..];
    /// A class under the wrong name is reported as `FOUND (wrong name: ASKED)`, not the other way round.
    WrongNameGivesFoundFirst [jvm 9..=20];
    /// `NoClassDefFoundError` for a class whose initialiser failed has that failure as its cause.
    FailedInitializerIsCause [jvm 17..] [api 24..];
    /// A class that names itself as its superclass is told so.
    ExtendsItselfMessage [api 24..];
    /// `VerifyError` gives the reason for each bad method.
    DescriptiveVerifyError [api 24..];
}
