//! Whether the devices of an API level have a class.

use std::sync::LazyLock;

use clinit_framework::{Framework, is_android_name};

use crate::Levels;
use crate::api::{ApiClass, Header, Table};

/// Why a use of something outside the public API cannot be judged.
pub const NON_SDK: &str = "devices may have it, but it is not in the public API";
const UNLISTED: &str = "it is named like a class of the platform, but is in no level's public API";

/// The packages beyond Android's own in which a device has classes that no source of the table lists.
const INTERNAL_PACKAGES: [&str; 5] =
    ["sun/", "jdk/internal/", "com/android/org/", "com/android/okhttp/", "org/apache/harmony/"];

/// Every level has it, though no SDK does.
const UNSAFE: &str = "sun/misc/Unsafe";

static FRAMEWORK: LazyLock<Framework> = LazyLock::new(Framework::default);

#[derive(Clone, Copy)]
pub enum Presence {
    /// It is in the public API, and declared so.
    Listed(&'static ApiClass, &'static Header),
    /// It is outside the API, but every device has it: `ActivityThread`, `DexPathList`, `sun.misc.Unsafe`.
    Internal,
    /// Devices may have it, for this reason.
    Doubtful(&'static str),
    Absent,
}

impl Presence {
    /// The presence of a class at `level`, and the levels at which it is the same but for supertypes and members.
    pub fn of(name: &str, level: u32) -> (Presence, Levels) {
        let table = Table::built_in();
        let history = table.class(name);
        if let Some((class, header)) = history.and_then(|class| Some((class, class.header(level)?))) {
            return (Presence::Listed(class, header), class.levels_where(|other| other.access == header.access));
        }
        let unlisted = Levels::ALL - history.map_or(Levels::NONE, ApiClass::levels);
        let internal = internal_levels(name) & unlisted;
        if internal.contains(level) {
            return (Presence::Internal, internal);
        }
        let rest = unlisted - internal;
        match history {
            Some(class) if class.non_sdk.contains(level) => (Presence::Doubtful(NON_SDK), rest & class.non_sdk),
            Some(class) => (Presence::Absent, rest - class.non_sdk),
            None if table.is_non_sdk(name) && is_platform_name(name) => (Presence::Doubtful(NON_SDK), rest),
            None if is_internal_name(name) => (Presence::Doubtful(UNLISTED), rest),
            None => (Presence::Absent, rest),
        }
    }

    /// Whether some level is known to have a class of this name, which then hides an app's copy.
    pub fn is_known_at_any_level(name: &str) -> bool {
        Table::built_in().class(name).is_some() || !internal_levels(name).is_empty()
    }
}

/// The classes that clinit provides in the platform's packages are those that loader code relies on finding.
fn internal_levels(name: &str) -> Levels {
    if name == UNSAFE {
        return Levels::ALL;
    }
    let provided = is_platform_name(name).then(|| FRAMEWORK.levels(name)).flatten();
    provided.map_or(Levels::NONE, |levels| Levels::between(*levels.start(), *levels.end()))
}

fn is_platform_name(name: &str) -> bool {
    name.starts_with("java/") || name.starts_with("javax/") || is_internal_name(name)
}

fn is_internal_name(name: &str) -> bool {
    is_android_name(name) || INTERNAL_PACKAGES.iter().any(|package| name.starts_with(package))
}

#[cfg(test)]
mod tests {
    use super::Presence;

    fn presence(name: &str, level: u32) -> &'static str {
        match Presence::of(name, level).0 {
            Presence::Listed(..) => "listed",
            Presence::Internal => "internal",
            Presence::Doubtful(_) => "doubtful",
            Presence::Absent => "absent",
        }
    }

    /// The levels are those of the reference at developer.android.com.
    #[test]
    fn a_level_has_its_api_and_some_internals_but_not_the_rest_of_java() {
        assert_eq!(presence("java/time/Duration", 25), "absent");
        assert_eq!(presence("java/time/Duration", 26), "listed");
        assert_eq!(presence("java/lang/Module", 36), "absent");
        assert_eq!(presence("javax/naming/Name", 36), "absent");
        assert_eq!(presence("clinit/Launcher", 36), "absent");
        assert_eq!(presence("android/app/ActivityThread", 14), "internal");
        assert_eq!(presence("java/lang/BootClassLoader", 14), "internal");
        assert_eq!(presence("java/util/Collections$EmptyList", 14), "doubtful");
        assert_eq!(presence("sun/security/x509/X500Name", 30), "doubtful");
        assert_eq!(presence("android/os/FileUtils", 14), "doubtful");
    }
}
