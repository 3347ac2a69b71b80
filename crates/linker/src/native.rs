//! The names of native methods' functions (JNI specification, "Resolving Native Method Names").

use clinit_model::descriptor::{binary_name, java_method};

use crate::platform::Platform;

/// The short name, then the long one, which tells overloads apart.
pub fn native_names(class: &str, method: &str, descriptor: &str) -> [String; 2] {
    let parameters = descriptor[1..].split(')').next().unwrap_or_default();
    let short = format!("Java_{}_{}", mangle(class), mangle(method));
    let long = format!("{short}__{}", mangle(parameters));
    [short, long]
}

fn mangle(name: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(b'/') => "_".into(),
        Ok(b'_') => "_1".into(),
        Ok(b';') => "_2".into(),
        Ok(b'[') => "_3".into(),
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("_0{unit:04x}"),
    };
    name.encode_utf16().map(escape).collect()
}

/// The message of the error for a method that no library has.
pub fn describe_missing_native(platform: Platform, class: &str, name: &str, descriptor: &str) -> String {
    let [short, long] = native_names(class, name, descriptor);
    let spelled = java_method(class, name, descriptor);
    match platform {
        Platform::Jvm { release: ..=8 } => format!("{}.{name}{descriptor}", binary_name(class)),
        Platform::Jvm { .. } => format!("'{spelled}'"),
        Platform::Android(device) => match device.api {
            ..21 => format!("Native method not found: {}.{name}:{descriptor}", binary_name(class)),
            21..34 => format!("No implementation found for {spelled} (tried {short} and {long})"),
            _ => format!(
                "No implementation found for {spelled} (tried {short} and {long}) \
                 - is the library loaded, e.g. System.loadLibrary?"
            ),
        },
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_those_that_javac_writes_in_a_header() {
        let [short, long] = super::native_names("p/q_r/Outer$Inner", "größe", "([[ILjava/lang/String;)V");
        assert_eq!(short, "Java_p_q_1r_Outer_00024Inner_gr_000f6_000dfe");
        assert_eq!(long, short + "___3_3ILjava_lang_String_2");
    }
}
