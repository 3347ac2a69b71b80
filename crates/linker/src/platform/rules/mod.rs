//! The one table of what depends on the JVM's release, the device's API level and the app's target SDK.
//!
//! A row is a rule's name, then the JVM releases and the API levels that have it. A row that names a target SDK holds
//! only for apps that declare one in that range. Its comment says what a program observes, and where to check that.
//!
//! # Sources
//!
//! A row names a repository, a file and a function, and then the versions on both sides of each boundary.
//!
//! | Name | Repository | Folder of the files | Versions read |
//! |---|---|---|---|
//! | art | AOSP's `platform/art` | `runtime/` | API 21 to 36 (Android 5.0 to 16) |
//! | dalvik | AOSP's `platform/dalvik` | `vm/` | API 15 to 19 (Android 4.0 to 4.4) |
//! | libcore | AOSP's `platform/libcore` | `dalvik/system/`, `java/lang/` | API 15 to 34, without 20 and 32 |
//! | base | AOSP's `platform/frameworks/base`, from the SDK's sources | `com/android/server/pm/`, unless given | API 16, 17, 21, 25, 26, 29, 30 |
//! | hotspot | OpenJDK | `src/hotspot/share/` | The first release of JDK 9 to 16 |
//!
//! Most of AOSP was read in the forks of CyanogenMod, LineageOS and GrapheneOS. API 14 is taken to be as 15, and 20 as
//! 19. "Observed" means a run of OpenJDK 8u472, 11.0.30, 17.0.15, 21.0.10 or 25.0.3. Nothing was observed on a device.
//! From API 31 a device can update ART apart from the rest, so it may behave as a later level.

/// Declares the rows of one subject. Each becomes a constant of [`Rule`].
macro_rules! rules {
    (
        $subject:ident:
        $($(#[doc = $doc:literal])* $name:ident $([jvm $releases:expr])? $([api $levels:expr $(, target $targets:expr)?])?;)*
    ) => {
        use super::{Platform, Rule, Subject, within};

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Row {
            $($name,)*
        }

        #[expect(non_upper_case_globals, reason = "rules are used like the variants of an enum")]
        impl Rule {
            $($(#[doc = $doc])* pub const $name: Rule = Rule(Subject::$subject(Row::$name));)*
        }

        pub(super) const BY_NAME: &[(&str, Rule)] = &[$((stringify!($name), Rule::$name),)*];

        #[test]
        fn every_row_names_its_source() {
            $(assert!(concat!($($doc),*).contains("Source: "), stringify!($name));)*
        }

        impl Row {
            #[inline]
            pub(super) fn holds_on(self, platform: Platform) -> bool {
                match (self, platform) {
                    $(
                        $((Row::$name, Platform::Jvm { release }) => within($releases, Some(release)),)?
                        $((Row::$name, Platform::Android(device)) => {
                            within($levels, Some(device.api)) $(&& within($targets, device.target_sdk))?
                        })?
                    )*
                    _ => false,
                }
            }
        }
    };
}

mod files;
mod linking;
mod loaders;
mod wording;

use std::ops::RangeBounds;

use super::Platform;

/// A behaviour that only some versions of a platform have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule(Subject);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Subject {
    Linking(linking::Row),
    Loaders(loaders::Row),
    Files(files::Row),
    Wording(wording::Row),
}

impl Rule {
    /// How many rules there are.
    pub const COUNT: usize =
        linking::BY_NAME.len() + loaders::BY_NAME.len() + files::BY_NAME.len() + wording::BY_NAME.len();

    /// A number below [`Rule::COUNT`] that no other rule has.
    #[inline]
    pub fn index(self) -> usize {
        let after_loaders = linking::BY_NAME.len() + loaders::BY_NAME.len();
        match self.0 {
            Subject::Linking(row) => row as usize,
            Subject::Loaders(row) => linking::BY_NAME.len() + row as usize,
            Subject::Files(row) => after_loaders + row as usize,
            Subject::Wording(row) => after_loaders + files::BY_NAME.len() + row as usize,
        }
    }

    /// The rule whose row has this name. The Java class `clinit.Rules` reads rules this way.
    pub fn named(name: &str) -> Option<Rule> {
        Rule::all().find(|&(row_name, _)| row_name == name).map(|(_, rule)| rule)
    }

    /// Each rule with the name of its row.
    pub fn all() -> impl Iterator<Item = (&'static str, Rule)> {
        [linking::BY_NAME, loaders::BY_NAME, files::BY_NAME, wording::BY_NAME].into_iter().flatten().copied()
    }

    #[inline]
    pub(crate) fn holds_on(self, platform: Platform) -> bool {
        match self.0 {
            Subject::Linking(row) => row.holds_on(platform),
            Subject::Loaders(row) => row.holds_on(platform),
            Subject::Files(row) => row.holds_on(platform),
            Subject::Wording(row) => row.holds_on(platform),
        }
    }
}

fn within(range: impl RangeBounds<u32>, version: Option<u32>) -> bool {
    version.is_some_and(|version| range.contains(&version))
}
