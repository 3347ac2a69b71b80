//! Just enough of smali to write bad code, which goes over the code of a method that D8 made.

use clinit_dex::{DexFile, FieldIdx, Format, IndexKind, MethodIdx, Opcode, TypeIdx};

/// Gives `method`, as in `LT;->m()V`, the code in `source`, with `locals` registers before its arguments.
///
/// Instructions are parted by `|`. A branch names its target's pc. `catch START END HANDLER [TYPE]` adds the one try,
/// and `data UNIT...` raw code units.
///
/// The rest of the old code stays behind the new, so the file no longer passes the structural check.
pub fn replace_code(bytes: &mut [u8], method: &str, locals: u16, source: &str) {
    replace(bytes, method, locals, source, false);
}

/// The same for code without a try, in a file that is to pass the structural check. The code is moved to the end of the
/// old code's room, behind `nop`s.
pub fn replace_code_in_valid_file(bytes: &mut [u8], method: &str, locals: u16, source: &str) {
    replace(bytes, method, locals, source, true);
}

fn replace(bytes: &mut [u8], method: &str, locals: u16, source: &str, fills_room: bool) {
    let dex = DexFile::parse(bytes.to_vec().into()).unwrap();
    let id = MethodIdx(index_of(&dex, IndexKind::Method, method).into());
    let mut methods = dex.classes().flat_map(|class| dex.class_data(&dex.class_def(class).unwrap()).unwrap().methods);
    let offset = methods.find(|method| method.method == id).unwrap().code_offset;
    let old = dex.code_item(offset).unwrap().unwrap();

    let (mut units, mut tries) = (Vec::new(), Vec::new());
    for line in source.split('|') {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            ["data", ..] => units.extend(words[1..].iter().map(|word| number(word))),
            ["catch", start, end, handler, ref class @ ..] => {
                let class = class.first().map(|name| u8::try_from(index_of(&dex, IndexKind::Type, name)).unwrap());
                let handlers = [&[1, class.is_some().into()], class.as_slice(), &[number(handler) as u8, 0]].concat();
                tries.extend([number(start), 0, number(end) - number(start), 1]);
                tries.extend(handlers.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)));
            }
            _ => encode(&dex, &words, &mut units),
        }
    }
    if fills_room {
        // An even number of them keeps the payloads aligned.
        let nops = old.units().len().next_multiple_of(2) - units.len().next_multiple_of(2);
        units.splice(..0, vec![0; nops]);
    }
    let mut item =
        vec![locals + old.ins_size, old.ins_size, 5, (!tries.is_empty()).into(), 0, 0, units.len() as u16, 0];
    item.extend(units);
    item.resize(item.len().next_multiple_of(2), 0);
    item.extend(tries);
    assert!(item.len() - 8 <= old.units().len().next_multiple_of(2), "the old code leaves no room");
    let item: Vec<u8> = item.into_iter().flat_map(u16::to_le_bytes).collect();
    bytes[offset as usize..][..item.len()].copy_from_slice(&item);
    let checksum = clinit_dex::checksum(bytes);
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
}

fn encode(dex: &DexFile, words: &[&str], units: &mut Vec<u16>) {
    let opcode = (0..=255).map(Opcode).find(|opcode| opcode.name() == words[0]).expect(words[0]);
    let (registers, rest): (Vec<&str>, Vec<&str>) = words[1..].iter().partition(|word| word.starts_with('v'));
    let v: Vec<u16> = registers.iter().map(|register| number(&register[1..])).collect();
    let register = |at: usize| v.get(at).copied().unwrap_or(0);
    let value = match (rest.first(), opcode.index_kind()) {
        (None, _) => 0,
        (Some(word), None) => number(word),
        (Some(symbol), Some(kind)) => index_of(dex, kind, symbol),
    };
    let branch = value.wrapping_sub(units.len() as u16);
    let (aa, ba) = (register(0), register(0) | register(1) << 4);
    let (high, operands) = match opcode.format() {
        Format::F10x | Format::F11x => (aa, vec![]),
        Format::F12x => (ba, vec![]),
        Format::F11n => (aa | value << 4, vec![]),
        Format::F10t => (branch, vec![]),
        Format::F21t => (aa, vec![branch]),
        Format::F21s | Format::F21c => (aa, vec![value]),
        Format::F22t => (ba, vec![branch]),
        Format::F22c => (ba, vec![value]),
        Format::F23x => (aa, vec![register(1) | register(2) << 8]),
        Format::F31t => (aa, vec![branch, (branch as i16 >> 15) as u16]),
        Format::F35c => ((v.len() as u16) << 4, vec![value, ba | register(2) << 8 | register(3) << 12]),
        format => unimplemented!("{format:?}"),
    };
    units.push(high << 8 | u16::from(opcode.0));
    units.extend(operands);
}

fn number(word: &str) -> u16 {
    word.strip_prefix("0x").map_or_else(|| word.parse(), |hex| i32::from_str_radix(hex, 16)).expect(word) as u16
}

fn index_of(dex: &DexFile, kind: IndexKind, symbol: &str) -> u16 {
    let ty = |index| dex.type_descriptor(index).unwrap();
    let spell = |index| match kind {
        IndexKind::Field => {
            let id = dex.field_id(FieldIdx(index)).unwrap();
            format!("{}->{}:{}", ty(id.class), dex.string(id.name).unwrap(), ty(id.ty))
        }
        IndexKind::Method => {
            let id = dex.method_id(MethodIdx(index)).unwrap();
            format!("{}->{}{}", ty(id.class), dex.string(id.name).unwrap(), dex.method_descriptor(id.proto).unwrap())
        }
        _ => ty(TypeIdx(index)).into(),
    };
    (0..dex.count(kind)).find(|&index| spell(index) == symbol).map_or_else(|| number(symbol), |index| index as u16)
}
