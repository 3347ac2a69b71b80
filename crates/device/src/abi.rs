//! Processors, as Android names them.

/// A kind of processor that libraries are built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    /// The name of its folder under an APK's `lib/`.
    pub name: &'static str,
    /// The name of its folder under `oat/` and `dalvik-cache/`.
    pub instruction_set: &'static str,
}

const ARM64: Abi = Abi { name: "arm64-v8a", instruction_set: "arm64" };
const ARM_V7: Abi = Abi { name: "armeabi-v7a", instruction_set: "arm" };
const ARM: Abi = Abi { name: "armeabi", instruction_set: "arm" };
const X86_64: Abi = Abi { name: "x86_64", instruction_set: "x86_64" };
const X86: Abi = Abi { name: "x86", instruction_set: "x86" };

impl Abi {
    pub(crate) const ALL: [Abi; 5] = [ARM64, ARM_V7, ARM, X86_64, X86];

    /// The device has the processor that clinit runs on.
    pub const HOST: Abi = if cfg!(target_arch = "aarch64") { ARM64 } else { X86_64 };
}
