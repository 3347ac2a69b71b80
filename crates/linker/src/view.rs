//! What the linker may learn about the platform that it links for.

use std::sync::Arc;

use crate::class::Class;
use crate::platform::{Platform, Rule};

/// The linker's only window on its platform.
///
/// It does not give the API level away. Whatever differs from one level to the next is a question to it, so a host that
/// works for a range of levels can record the questions, and knows at which other levels its answer still holds.
pub trait PlatformView {
    fn has(&self, rule: Rule) -> bool;

    /// HotSpot's feature release, such as 17, or `None` on Android.
    fn jvm_release(&self) -> Option<u32>;

    fn is_android(&self) -> bool {
        self.jvm_release().is_none()
    }

    /// Whether the code of `user` must not find this member among the platform's classes that `searched` is or extends.
    ///
    /// A VM runs Android apps on a JDK's classes, which have members that the device's API level lacks. The linker asks
    /// on Android, whenever a search for a member may have gone through a class of the platform.
    fn hides_member(&self, _user: &Class, _searched: &Arc<Class>, _name: &str, _descriptor: &str) -> bool {
        false
    }
}

impl PlatformView for Platform {
    #[inline]
    fn has(&self, rule: Rule) -> bool {
        rule.holds_on(*self)
    }

    #[inline]
    fn jvm_release(&self) -> Option<u32> {
        match *self {
            Platform::Jvm { release } => Some(release),
            Platform::Android(_) => None,
        }
    }
}
