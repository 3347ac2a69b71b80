//! Caps on what one method may grow to. Each is far above anything that a compiler emits.

/// Instructions in a body. Inlining nested subroutines could otherwise multiply them without end.
pub const INSNS: usize = 1 << 20;

/// Copies of subroutines in a body.
pub const SUBROUTINE_CALLS: usize = 1 << 12;

/// Handlers in a body, after their ranges have been split.
pub const HANDLERS: usize = 1 << 17;

/// Switch targets and bytes of array data in a body. Many dex instructions can share one large payload.
pub const TABLE_ENTRIES: usize = 1 << 26;

/// Instructions times registers, which is the size of a body's reference maps.
pub const REFERENCE_MAP_BITS: u64 = 1 << 30;

/// Subroutines within subroutines.
pub const SUBROUTINE_DEPTH: usize = 64;

/// The registers that one call passes. A method has at most 255 (JVMS §4.3.3), but a signature-polymorphic call can name as
/// many beside its receiver.
pub const ARGUMENTS: u16 = 256;
