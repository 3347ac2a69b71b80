//! Tells the names of Android's own classes from those of an app's.

/// Packages that a device's boot class path has and the JDK lacks.
const PLATFORM: &[&str] = &["android/", "com/android/internal/", "dalvik/", "libcore/", "org/json/", "org/xmlpull/v1/"];

/// Libraries that apps bundle, whose packages lie inside those.
const BUNDLED: &[&str] = &["android/arch/", "android/databinding/", "android/support/"];

/// Whether `name`, in internal form, is in a package that belongs to the platform, be the class provided or not.
pub fn is_android_name(name: &str) -> bool {
    let is_under = |packages: &[&str]| packages.iter().any(|package| name.starts_with(package));
    is_under(PLATFORM) && !is_under(BUNDLED)
}

/// Whether a built-in class is a part of the runtime, and so stays when the real framework takes the others' place.
pub fn is_of_runtime(name: &str) -> bool {
    name.starts_with("clinit/") || name.starts_with("java/")
}

/// Whether loaders and start-up depend on the provided class itself. The others, utilities, yield to a user's copy.
pub fn is_essential(name: &str) -> bool {
    const UTILITIES: &[&str] = &[
        "android/app/Service",
        "android/content/BroadcastReceiver",
        "android/os/Bundle",
        "android/os/Parcelable",
        "android/os/Process",
        "android/os/SystemClock",
        "android/os/Trace",
        "android/text/",
        "android/util/",
    ];
    !UTILITIES.iter().any(|start| name.starts_with(start))
}

/// Where a device has a class of the platform, for errors to name.
pub fn location(name: &str) -> &'static str {
    if name.starts_with("android/") { "/system/framework/framework.jar" } else { "/system/framework/core-libart.jar" }
}

/// Whether a class's location is one that [`location`] gives.
pub fn is_of_framework(location: &str) -> bool {
    location.starts_with("/system/framework/")
}
