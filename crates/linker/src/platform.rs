//! What is being imitated: a release of the JVM, or an Android device.

use serde::{Deserialize, Serialize};

use crate::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Platform {
    /// HotSpot, of this feature release: 8, 17, 21...
    Jvm {
        release: u32,
    },
    Android(Device),
}

/// An Android device, and the SDK that the app on it targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Device {
    pub api: u32,
    /// Without one, no rule that depends on it applies.
    pub target_sdk: Option<u32>,
}

impl Platform {
    #[inline]
    pub fn has(self, rule: Rule) -> bool {
        rule.holds_on(self)
    }

    pub fn device(self) -> Option<Device> {
        match self {
            Platform::Jvm { .. } => None,
            Platform::Android(device) => Some(device),
        }
    }

    pub fn is_android(self) -> bool {
        self.device().is_some()
    }
}

impl Device {
    pub const OLDEST_API: u32 = 14;
    pub const NEWEST_API: u32 = 36;

    pub fn has(self, rule: Rule) -> bool {
        Platform::Android(self).has(rule)
    }
}
