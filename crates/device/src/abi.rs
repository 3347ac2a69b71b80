//! Processors, as Android names them.

/// A kind of processor that libraries are built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    /// The name of its folder under an APK's `lib/`.
    pub name: &'static str,
    /// The name of its folder under `oat/` and `dalvik-cache/`.
    pub instruction_set: &'static str,
    /// What a person would call it.
    pub description: &'static str,
    elf_machine: u16,
}

const ARM64: Abi = Abi { name: "arm64-v8a", instruction_set: "arm64", description: "64-bit ARM", elf_machine: 183 };
const ARM: Abi = Abi { name: "armeabi-v7a", instruction_set: "arm", description: "32-bit ARM", elf_machine: 40 };
const X86_64: Abi = Abi { name: "x86_64", instruction_set: "x86_64", description: "x86-64", elf_machine: 62 };
const X86: Abi = Abi { name: "x86", instruction_set: "x86", description: "32-bit x86", elf_machine: 3 };
const RISCV64: Abi = Abi { name: "riscv64", instruction_set: "riscv64", description: "RISC-V", elf_machine: 243 };

impl Abi {
    pub const ALL: [Abi; 6] = [ARM64, ARM, Abi { name: "armeabi", ..ARM }, X86_64, X86, RISCV64];

    /// The device has the processor that clinit runs on.
    pub const HOST: Abi = if cfg!(target_arch = "aarch64") {
        ARM64
    } else if cfg!(target_arch = "riscv64") {
        RISCV64
    } else {
        X86_64
    };

    /// What a shared library was built for, going by its ELF header.
    pub fn of_library(bytes: &[u8]) -> Option<Abi> {
        const E_MACHINE: usize = 18;
        let machine = bytes.get(E_MACHINE..)?.first_chunk().filter(|_| bytes.starts_with(b"\x7fELF"))?;
        Abi::ALL.into_iter().find(|abi| abi.elf_machine == u16::from_le_bytes(*machine))
    }
}
