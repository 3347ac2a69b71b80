//! Telling the names of classes from other text.

/// Whether some text reads like `com.example.Thing`.
pub(crate) fn is_like_class_name(text: &[u8]) -> bool {
    let simple_name = || text.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    text.first().is_some_and(u8::is_ascii_lowercase)
        && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$'))
        && simple_name().len() < text.len()
        && simple_name().first().is_some_and(u8::is_ascii_uppercase)
        && simple_name().iter().any(u8::is_ascii_lowercase)
}
