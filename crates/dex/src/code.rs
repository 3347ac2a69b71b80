//! A method's code: its frame, its instructions and its exception handlers. A pc counts 16-bit code units.

use crate::decode::{decode, width};
use crate::reader::{Reader, u16_at, u32_at};
use crate::{ArrayData, DexError, DexErrorKind, DexFile, Instruction, Opcode, Result, SwitchTable, TypeIdx};

#[derive(Clone, Copy, Debug)]
pub struct CodeItem<'a> {
    pub registers_size: u16,
    /// The arguments arrive in the last this many registers.
    pub ins_size: u16,
    pub outs_size: u16,
    pub debug_info_offset: u32,
    units: &'a [[u8; 2]],
    units_offset: usize,
    tries: &'a [[u8; 8]],
    pub(crate) handlers: Reader<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryItem {
    pub start: u32,
    /// Just past the last code unit covered.
    pub end: u32,
    /// Tries with the same handlers have the same offset.
    pub handlers_offset: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Catch {
    /// `None` catches everything, and comes last.
    pub ty: Option<TypeIdx>,
    pub handler: u32,
}

impl DexFile {
    /// The code at an [`EncodedMethod`](crate::EncodedMethod)'s `code_offset`, if that is not zero.
    #[inline]
    pub fn code_item(&self, offset: u32) -> Result<Option<CodeItem<'_>>> {
        if offset == 0 { Ok(None) } else { CodeItem::read(self.reader(offset)).map(Some) }
    }
}

impl<'a> CodeItem<'a> {
    #[inline]
    pub(crate) fn read(mut reader: Reader<'a>) -> Result<Self> {
        let head = reader.array::<16>()?;
        let (tries_size, units_offset) = (u16_at(head, 6), reader.offset());
        let units = reader.records(u32_at(head, 12))?;
        if tries_size != 0 && units.len() % 2 == 1 {
            reader.u16()?;
        }
        Ok(CodeItem {
            registers_size: u16_at(head, 0),
            ins_size: u16_at(head, 2),
            outs_size: u16_at(head, 4),
            debug_info_offset: u32_at(head, 8),
            units,
            units_offset,
            tries: reader.records(tries_size.into())?,
            handlers: reader,
        })
    }

    /// The code's length in units.
    #[inline]
    pub fn insns_size(&self) -> u32 {
        self.units.len() as u32
    }

    /// The code units, little-endian.
    #[inline]
    pub fn units(&self) -> &'a [[u8; 2]] {
        self.units
    }

    /// Every instruction with its pc, payloads among them. Ends after an error.
    #[inline]
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions { code: *self, pc: 0 }
    }

    #[inline]
    pub fn opcode_at(&self, pc: u32) -> Option<Opcode> {
        self.units.get(pc as usize).map(|unit| Opcode(unit[0]))
    }

    /// The units of the instruction or payload at `pc`: a walk that needs no operands can step by their number.
    #[inline]
    pub fn units_at(&self, pc: u32) -> Result<&'a [[u8; 2]]> {
        let rest = self.units.get(pc as usize..).unwrap_or_default();
        width(rest).and_then(|width| rest.get(..width)).ok_or_else(|| self.error(DexErrorKind::Truncated, pc))
    }

    /// The instruction at `pc` and its width in units.
    #[inline]
    pub fn instruction_at(&self, pc: u32) -> Result<(Instruction<'a>, u32)> {
        let units = self.units_at(pc)?;
        Ok((decode(units, pc), units.len() as u32))
    }

    /// The table that an [`Instruction::Switch`] names.
    pub fn switch_table(&self, payload: u32) -> Result<SwitchTable<'a>> {
        match self.instruction_at(payload)?.0 {
            Instruction::SwitchPayload(table) => Ok(table),
            _ => Err(self.error(DexErrorKind::BadPayload, payload)),
        }
    }

    /// The data that an [`Instruction::FillArrayData`] names.
    pub fn array_data(&self, payload: u32) -> Result<ArrayData<'a>> {
        match self.instruction_at(payload)?.0 {
            Instruction::ArrayPayload(data) => Ok(data),
            _ => Err(self.error(DexErrorKind::BadPayload, payload)),
        }
    }

    /// In order, and never overlapping in a file that passes the structural check.
    pub fn tries(&self) -> impl ExactSizeIterator<Item = TryItem> + Clone + use<'a> {
        self.tries.iter().map(|record| {
            let start = u32_at(record, 0);
            TryItem { start, end: start.saturating_add(u16_at(record, 4).into()), handlers_offset: u16_at(record, 6) }
        })
    }

    /// A try's handlers, in the order in which they are tried.
    pub fn catches(&self, item: &TryItem) -> Result<CatchHandlers<'a>> {
        let mut reader = self.handlers;
        reader.bytes(item.handlers_offset.into())?;
        CatchHandlers::read(&mut reader)
    }

    fn error(&self, kind: DexErrorKind, pc: u32) -> DexError {
        kind.at(self.units_offset + 2 * pc as usize)
    }
}

#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    code: CodeItem<'a>,
    pc: u32,
}

impl Instructions<'_> {
    /// Where the next instruction starts.
    pub fn pc(&self) -> u32 {
        self.pc
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<(u32, Instruction<'a>)>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (pc, end) = (self.pc, self.code.insns_size());
        (pc < end).then(|| {
            self.pc = end;
            let (instruction, width) = self.code.instruction_at(pc)?;
            self.pc = pc + width;
            Ok((pc, instruction))
        })
    }
}

/// An `encoded_catch_handler`, known to lie within the file.
#[derive(Clone, Debug)]
pub struct CatchHandlers<'a> {
    reader: Reader<'a>,
    typed: u32,
    catch_all: bool,
}

impl<'a> CatchHandlers<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let size = reader.sleb128()?;
        let handlers = CatchHandlers { reader: *reader, typed: size.unsigned_abs(), catch_all: size <= 0 };
        for _ in 0..2 * u64::from(handlers.typed) + u64::from(handlers.catch_all) {
            reader.uleb128()?;
        }
        Ok(handlers)
    }
}

impl Iterator for CatchHandlers<'_> {
    type Item = Catch;

    fn next(&mut self) -> Option<Catch> {
        let ty = if self.typed > 0 {
            self.typed -= 1;
            Some(TypeIdx(self.reader.uleb128().ok()?))
        } else if std::mem::take(&mut self.catch_all) {
            None
        } else {
            return None;
        };
        Some(Catch { ty, handler: self.reader.uleb128().ok()? })
    }
}
