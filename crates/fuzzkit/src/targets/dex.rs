//! The dex reader, the dex writer and the optimised file.

use std::fs;

use clinit_dex::{DexFile, Instruction, Result, checksum};
use clinit_patch::tree::{Detail, Pool, TreeReader};
use clinit_patch::write::{version_for, write};

use super::{code, in_file, touch, views};
use crate::seeds;

/// The file with a checksum that matches, so that the check goes on past it.
pub(super) fn sealed(data: &[u8]) -> Vec<u8> {
    let mut bytes = data.to_vec();
    if let Some(field) = bytes.get_mut(8..12) {
        field.copy_from_slice(&checksum(data).to_le_bytes());
    }
    bytes
}

pub(super) fn checked(data: &[u8]) -> Option<DexFile> {
    DexFile::parse(sealed(data).into()).ok().filter(|dex| dex.check_structure().is_ok())
}

/// No accessor panics on any file, and none fails on one that passes the structural check.
pub fn reader(data: &[u8]) -> bool {
    let files = DexFile::parse_all(sealed(data).into()).unwrap_or_default();
    let passed = files.into_iter().map(|dex| {
        let (checked, read) = (dex.check_structure(), read_everything(&dex));
        assert!(checked.is_err() || read.is_ok(), "{read:?}");
        if checked.is_ok() {
            let classes = code::definitions(dex);
            classes.iter().for_each(views::ask_everything);
            classes.iter().take(1).for_each(views::ask_symbols);
        }
        checked
    });
    passed.flatten().count() > 0
}

/// Reads all that the structural check vouches for, and tries the rest.
fn read_everything(dex: &DexFile) -> Result<()> {
    for index in dex.classes() {
        let class = dex.class_def(index)?;
        assert_eq!(dex.find_class(dex.class_name(index)?).map(|found| found <= index), Some(true));
        let directory = dex.annotations(&class)?;
        directory.of_class()?.iter().try_for_each(|annotation| annotation.map(drop))?;
        touch(dex.static_values(&class)?);
        for method in dex.class_data(&class)?.methods {
            touch(dex.method_descriptor(dex.method_id(method.method)?.proto));
            directory.of_parameters(method.method)?;
            let Some(code) = dex.code_item(method.code_offset)? else { continue };
            code.tries().try_for_each(|range| code.catches(&range).map(|catches| catches.for_each(drop)))?;
            dex.debug_info(&code).into_iter().flatten().for_each(|debug| debug.events().for_each(drop));
            for (pc, instruction) in code.instructions().flatten() {
                if let Instruction::Switch { payload, .. } = instruction {
                    code.switch_table(payload).into_iter().for_each(|table| table.cases(pc).for_each(drop));
                }
            }
        }
    }
    Ok(())
}

/// What has been written can be read and written again, and the bytes settle. The first writing may drop an unused
/// payload, and the second the lines that were in it.
pub fn writer(data: &[u8]) -> bool {
    let Some(first) = checked(data).and_then(|dex| rewrite(&dex).ok()) else { return false };
    let second = rewrite(&first).unwrap();
    assert!(rewrite(&second).unwrap().bytes() == second.bytes(), "the third writing differs");
    true
}

fn rewrite(dex: &DexFile) -> Result<DexFile, Box<dyn std::error::Error>> {
    let mut pool = Pool::default();
    let source = TreeReader::new(dex, &mut pool)?;
    let classes = dex.classes().map(|class| source.class(class, Detail::Everything)).collect::<Result<Vec<_>>>()?;
    Ok(write(&pool, &classes, version_for([dex.version()].into_iter()))?)
}

/// Whatever an optimised file holds, its source opens: the file is used, or else written anew.
pub fn optimised(data: &[u8]) -> bool {
    let data = with_header_sealed(data).unwrap_or_else(|| data.to_vec());
    in_file(&data, |odex| {
        let dex = seeds::open_with(odex);
        dex.classes().for_each(|class| touch((class.def(), class.is_verified(1))));
        fs::read(odex).unwrap() == data
    })
}

/// After the first line come the header's length and CRC-32, then the header.
fn with_header_sealed(data: &[u8]) -> Option<Vec<u8>> {
    let (magic, rest) = data.split_at(data.iter().position(|&byte| byte == b'\n')? + 1);
    let (length, rest) = (rest.first_chunk()?, rest.get(8..)?);
    let crc = crc32fast::hash(rest.get(..u32::from_le_bytes(*length) as usize)?);
    Some([magic, length, &crc.to_le_bytes(), rest].concat())
}
