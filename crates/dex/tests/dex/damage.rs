use clinit_dex::{DexErrorKind, DexFile, Result, checksum};

use crate::{class, method, sample, sample_bytes};

/// The file with a checksum that matches, so that the check goes on past it.
fn resealed(mut bytes: Vec<u8>) -> Result<DexFile> {
    let checksum = checksum(&bytes);
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
    DexFile::parse(bytes.into())
}

#[test]
fn bad_headers_say_where() {
    use DexErrorKind::*;
    let good = sample_bytes();
    let (declared, actual) = (good.len(), good.len() - 1);
    let cases = [
        (Vec::new(), 0, TruncatedHeader),
        ([b"PK\x03\x04", &good[4..]].concat(), 0, BadMagic),
        ([b"dex\n042\0", &good[8..]].concat(), 4, UnknownVersion),
        (good[..actual].to_vec(), 0x20, FileSizeTooLarge { declared, actual }),
    ];
    for (bytes, offset, kind) in cases {
        let error = DexFile::parse(bytes.into()).unwrap_err();
        assert_eq!((error.offset, error.kind), (offset, kind));
    }
}

#[test]
fn a_changed_byte_fails_the_checksum() {
    let mut bytes = sample_bytes();
    bytes[0x10] ^= 1;
    let error = DexFile::parse(bytes.into()).unwrap().check_structure().unwrap_err();
    assert!(matches!(error.kind, DexErrorKind::BadChecksum { .. }), "{error}");
}

/// The messages are those of ART's `dex_file_verifier.cc`.
#[test]
fn each_stage_refuses_in_arts_words() {
    let dex = sample();
    let (header, code) = (dex.header(), method(&dex, "divide").code_offset);
    let bytes_at = |offset: u32, length| &dex.bytes()[offset as usize..][..length];
    let (strings, classes) = (header.string_ids.offset, header.class_defs.offset);
    let cases: [(u32, &[u8], &str); 10] = [
        (0x28, &[0x12, 0x34, 0x56, 0x78], "Unexpected endian_tag: 78563412"),
        (0x3c, &[0x71], "Offset(113) should be aligned by 4 for string-ids."),
        (header.map_offset + 16, &[0xff, 0x0f], "Unknown map section type fff"),
        (strings + 4, bytes_at(strings, 4), "Out-of-order string_ids"),
        (header.type_ids.offset, &[0xff, 0xff], "Bad index for type_id.descriptor: ffff >= "),
        (header.method_ids.offset + 8, bytes_at(header.method_ids.offset, 8), "Out-of-order method_ids"),
        (classes + 32, bytes_at(classes, 4), "Redefinition of class with type idx"),
        (classes + 6, &[1], "Invalid class flags"),
        (code + 2, &[0xff], "ins_size (255d) > registers_size"),
        (class(&dex).static_values_offset + 1, &[0x01], "Bogus encoded_value value_type 1"),
    ];
    for (offset, replacement, message) in cases {
        let mut bytes = dex.bytes().to_vec();
        bytes[offset as usize..][..replacement.len()].copy_from_slice(replacement);
        let error = resealed(bytes).unwrap().check_structure().unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_container_has_a_limit_on_its_files() {
    let container = |files: u32| {
        let mut header = [&b"dex\n041\0"[..], &[0; 0x70]].concat();
        header[0x20] = 0x78;
        header[0x70..0x74].copy_from_slice(&(0x78 * files).to_le_bytes());
        DexFile::parse_all(header.repeat(files as usize).into()).map(|files| files.len()).map_err(|error| error.kind)
    };
    assert_eq!((container(128), container(129)), (Ok(128), Err(DexErrorKind::TooManyFiles)));
}
