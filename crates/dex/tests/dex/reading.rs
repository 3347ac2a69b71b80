use clinit_dex::{
    BinaryOp, DebugEvent, DexFile, EncodedValue, Header, Instruction, MemberIdx, MethodHandleKind, NumType, Opcode,
    SwitchKind, access, checksum, mutf8,
};

use crate::{class, code, method, sample};

fn instructions<'a>(dex: &'a DexFile, name: &str) -> impl Iterator<Item = (u32, Instruction<'a>)> {
    code(dex, name).instructions().map(Result::unwrap)
}

#[test]
fn a_class_has_its_supertypes_and_members() {
    let dex = sample();
    dex.check_structure().unwrap();
    let class = class(&dex);
    assert_eq!(dex.version(), 38);
    assert_eq!(dex.type_name(class.superclass.unwrap()), Ok("java/lang/Exception"));
    let interfaces: Vec<_> = dex.interfaces(&class).unwrap().iter().flat_map(|ty| dex.type_name(ty)).collect();
    assert_eq!(interfaces, ["java/lang/Cloneable"]);
    let data = dex.class_data(&class).unwrap();
    assert_eq!((data.static_fields().len(), data.instance_fields()[0].access_flags), (7, access::VOLATILE));
    assert_eq!(data.virtual_methods(), [method(&dex, "supplier")]);
    assert_eq!(data.virtual_methods()[0].access_flags, access::DECLARED_SYNCHRONIZED);
    assert_eq!(dex.method_descriptor(dex.method_id(method(&dex, "divide").method).unwrap().proto), Ok("(II)I"));
    assert_eq!(dex.find_class("p/Absent"), None);
}

#[test]
fn short_values_are_extended_as_their_types_ask() {
    use EncodedValue::*;
    let dex = sample();
    let values = dex.static_values(&class(&dex)).unwrap();
    let [Byte(-128), Char(0xffff), Short(-129), Float(1.5), Double(nan), Boolean(true), String(text)] = values[..]
    else {
        panic!("{values:?}");
    };
    assert!(nan.is_nan());
    assert_eq!(Vec::from_iter(mutf8::utf16(dex.string_bytes(text).unwrap())), [0xd800]);
}

#[test]
fn annotations_are_found_on_classes_fields_and_parameters() {
    use EncodedValue::*;
    const NOTE: &str = "Lp/Sample$Note;";
    let dex = sample();
    let directory = dex.annotations(&class(&dex)).unwrap();
    let note = directory.of_class().unwrap().find(NOTE).unwrap().unwrap();
    let [(_, Enum(kind)), (_, Array(numbers)), (_, String(text)), (_, Type(ty))] = &note.elements[..] else {
        panic!("{note:?}");
    };
    assert_eq!(dex.string(dex.field_id(*kind).unwrap().name), Ok("NEW"));
    assert_eq!(numbers, &[Long(-1), Long(128), Long(i64::MIN)]);
    assert_eq!((dex.string(*text), dex.type_descriptor(*ty)), (Ok("a\0é😀"), Ok("[I")));

    let counter = dex.class_data(&class(&dex)).unwrap().instance_fields()[0].field;
    assert!(directory.of_field(counter).unwrap().find(NOTE).unwrap().is_some());
    let parameters = directory.of_parameters(method(&dex, "divide").method).unwrap();
    assert_eq!(Vec::from_iter(parameters.iter().map(|set| set.is_empty())), [true, false]);
}

#[test]
fn code_has_its_handlers_lines_and_locals() {
    let dex = sample();
    let code = code(&dex, "divide");
    let is_division = |insn| matches!(insn, Instruction::Binary { op: BinaryOp::Div, ty: NumType::Int, .. });
    let (pc, _) = instructions(&dex, "divide").find(|&(_, insn)| is_division(insn)).unwrap();
    let range = code.tries().find(|range| (range.start..range.end).contains(&pc)).unwrap();
    let catch = code.catches(&range).unwrap().next().unwrap();
    assert_eq!(dex.type_name(catch.ty.unwrap()), Ok("java/lang/ArithmeticException"));
    assert!(matches!(code.instruction_at(catch.handler), Ok((Instruction::MoveException { .. }, 1))));

    let debug = dex.debug_info(&code).unwrap().unwrap();
    let line = include_str!("Sample.java").lines().position(|line| line.contains("a / b")).unwrap();
    assert_eq!(debug.line_at(pc), Some(line as u32 + 1));
    assert_eq!(Vec::from_iter(debug.parameter_names().flatten().flat_map(|name| dex.string(name))), ["a", "b"]);
    let local = |event| if let Ok((_, DebugEvent::StartLocal(local))) = event { local.name } else { None };
    assert_eq!(Vec::from_iter(debug.events().filter_map(local).flat_map(|name| dex.string(name))), ["e"]);
}

#[test]
fn payloads_are_read_through_their_instructions() {
    let dex = sample();
    let switches = instructions(&dex, "choose").filter_map(|(pc, insn)| match insn {
        Instruction::Switch { kind, payload, .. } => Some((
            kind,
            Vec::from_iter(code(&dex, "choose").switch_table(payload).unwrap().cases(pc).map(|case| case.0)),
        )),
        _ => None,
    });
    let expected = [(SwitchKind::Sparse, vec![-1000, 7, 1_000_000]), (SwitchKind::Packed, vec![1, 2, 3])];
    assert_eq!(Vec::from_iter(switches), expected);

    let fill = |(_, insn)| if let Instruction::FillArrayData { payload, .. } = insn { Some(payload) } else { None };
    let array = code(&dex, "bytes").array_data(instructions(&dex, "bytes").find_map(fill).unwrap()).unwrap();
    assert_eq!((array.element_width, array.data), (1, &[1, 2, 0xfd, 4, 5][..]));
}

#[test]
fn call_sites_and_polymorphic_calls_name_their_types() {
    let dex = sample();
    let custom =
        |(_, insn)| if let Instruction::InvokeCustom { call_site, .. } = insn { Some(call_site) } else { None };
    let site = dex.call_site(instructions(&dex, "supplier").find_map(custom).unwrap()).unwrap();
    assert_eq!(dex.string(site.name), Ok("getAsInt"));
    assert_eq!(dex.method_descriptor(site.proto), Ok("(I)Ljava/util/function/IntSupplier;"));
    let bootstrap = dex.method_handle(site.bootstrap).unwrap();
    let (MethodHandleKind::InvokeStatic, MemberIdx::Method(factory)) = (bootstrap.kind, bootstrap.member) else {
        panic!("{bootstrap:?}");
    };
    assert_eq!(dex.string(dex.method_id(factory).unwrap().name), Ok("metafactory"));

    let proto = |(_, insn)| if let Instruction::InvokePolymorphic { proto, .. } = insn { Some(proto) } else { None };
    assert_eq!(dex.method_descriptor(instructions(&dex, "call").find_map(proto).unwrap()), Ok("(J)Ljava/lang/String;"));
}

#[test]
fn opcodes_have_the_widths_that_their_names_imply() {
    for opcode in (0..=255).map(Opcode) {
        let suffixes = [("/2addr", 1), ("/lit8", 2), ("/lit16", 2), ("/from16", 2), ("/jumbo", 3), ("-switch", 3)];
        let prefixes = [("invoke-polymorphic", 4), ("invoke-", 3), ("if-", 2), ("aget", 2), ("sput", 2), ("unused", 1)];
        let by_suffix = suffixes.into_iter().find(|(suffix, _)| opcode.name().ends_with(suffix));
        if let Some((_, width)) =
            by_suffix.or(prefixes.into_iter().find(|(prefix, _)| opcode.name().starts_with(prefix)))
        {
            assert_eq!(opcode.format().width(), width, "{opcode}");
        }
    }
}

#[test]
fn strings_sort_by_utf16_unit() {
    let ascending: [&[u8]; 6] = [b"", b"\xc0\x80", b"\x01", b"a", b"\xed\xa0\xbd\xed\xb8\x80", b"\xef\xbf\xbf"];
    assert!(ascending.is_sorted_by(|a, b| mutf8::compare(a, b).is_lt()));
}

#[test]
fn a_container_holds_several_files() {
    const HEADER_SIZE: u32 = Header::SIZE + 8;
    const FILE_SIZE: u32 = HEADER_SIZE + 4 + 2 * 12;
    let file_at = |start: u32| {
        let head = [FILE_SIZE, HEADER_SIZE, Header::ENDIAN_TAG, 0, 0, start + HEADER_SIZE];
        let map = [2, 0x0000, 1, start, 0x1000, 1, start + HEADER_SIZE];
        let words = [&[0; 6][..], &head, &[0; 14], &[2 * FILE_SIZE, start], &map].concat();
        let mut file =
            Vec::from_iter(b"dex\n041\0".iter().copied().chain(words.into_iter().flat_map(u32::to_le_bytes)));
        let checksum = checksum(&file);
        file[8..12].copy_from_slice(&checksum.to_le_bytes());
        file
    };
    let files = DexFile::parse_all([file_at(0), file_at(FILE_SIZE)].concat().into()).unwrap();
    assert_eq!(Vec::from_iter(files.iter().map(|file| file.header().header_offset)), [0, FILE_SIZE]);
    files.iter().for_each(|file| file.check_structure().unwrap());
}
