//! Debug information: parameter names, line numbers and local variables.

use crate::reader::Reader;
use crate::{CodeItem, DexFile, Result, StringIdx, TypeIdx};

#[derive(Clone, Copy, Debug)]
pub struct DebugInfo<'a> {
    pub line_start: u32,
    parameter_count: usize,
    parameters: Reader<'a>,
    program: Reader<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    pub register: u32,
    pub name: Option<StringIdx>,
    pub ty: Option<TypeIdx>,
    pub signature: Option<StringIdx>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugEvent {
    Line(u32),
    StartLocal(Local),
    EndLocal { register: u32 },
    RestartLocal { register: u32 },
    PrologueEnd,
    EpilogueBegin,
    SourceFile(Option<StringIdx>),
}

impl<'a> DebugInfo<'a> {
    pub(crate) fn read(mut reader: Reader<'a>) -> Result<Self> {
        let (line_start, parameter_count) = (reader.uleb128()?, reader.count()?);
        let parameters = reader;
        for _ in 0..parameter_count {
            reader.uleb128()?;
        }
        Ok(DebugInfo { line_start, parameter_count, parameters, program: reader })
    }

    /// The names of the parameters, not counting `this`.
    pub fn parameter_names(&self) -> impl ExactSizeIterator<Item = Option<StringIdx>> + use<'a> {
        let mut reader = self.parameters;
        (0..self.parameter_count).map(move |_| reader.uleb128p1().ok().flatten().map(StringIdx))
    }

    /// Each event with the pc from which it holds, in order.
    pub fn events(&self) -> DebugEvents<'a> {
        DebugEvents { reader: self.program, pc: 0, line: self.line_start, ended: false }
    }

    /// Passes each event to `visit`, and returns a reader that stands just past this item.
    #[inline]
    pub(crate) fn walk(&self, mut visit: impl FnMut(DebugEvent) -> Result<()>) -> Result<Reader<'a>> {
        let mut events = self.events();
        while let Some(event) = events.step()? {
            visit(event)?;
        }
        Ok(events.reader)
    }

    /// The line of the instruction at `pc`. Of several entries for that very pc, ART takes the first.
    pub fn line_at(&self, pc: u32) -> Option<u32> {
        let mut found = None;
        for (at, event) in self.events().map_while(Result::ok).take_while(|&(at, _)| at <= pc) {
            if let DebugEvent::Line(line) = event {
                found = Some(line);
                if at == pc {
                    break;
                }
            }
        }
        found
    }
}

/// The state machine of a `debug_info_item`.
#[derive(Clone, Debug)]
pub struct DebugEvents<'a> {
    reader: Reader<'a>,
    pc: u32,
    line: u32,
    ended: bool,
}

impl DebugEvents<'_> {
    #[inline]
    fn step(&mut self) -> Result<Option<DebugEvent>> {
        let reader = &mut self.reader;
        loop {
            return Ok(Some(match reader.u8()? {
                0x00 => return Ok(None),
                0x01 => {
                    self.pc = self.pc.wrapping_add(reader.uleb128()?);
                    continue;
                }
                0x02 => {
                    self.line = self.line.wrapping_add_signed(reader.sleb128()?);
                    continue;
                }
                opcode @ (0x03 | 0x04) => DebugEvent::StartLocal(Local {
                    register: reader.uleb128()?,
                    name: reader.uleb128p1()?.map(StringIdx),
                    ty: reader.uleb128p1()?.map(TypeIdx),
                    signature: if opcode == 0x04 { reader.uleb128p1()?.map(StringIdx) } else { None },
                }),
                0x05 => DebugEvent::EndLocal { register: reader.uleb128()? },
                0x06 => DebugEvent::RestartLocal { register: reader.uleb128()? },
                0x07 => DebugEvent::PrologueEnd,
                0x08 => DebugEvent::EpilogueBegin,
                0x09 => DebugEvent::SourceFile(reader.uleb128p1()?.map(StringIdx)),
                special => {
                    let adjusted = special - 0x0a;
                    self.pc = self.pc.wrapping_add((adjusted / 15).into());
                    self.line = self.line.wrapping_add_signed(i32::from(adjusted % 15) - 4);
                    DebugEvent::Line(self.line)
                }
            }));
        }
    }
}

impl Iterator for DebugEvents<'_> {
    type Item = Result<(u32, DebugEvent)>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let step = self.step();
        self.ended = !matches!(step, Ok(Some(_)));
        step.map(|event| event.map(|event| (self.pc, event))).transpose()
    }
}

impl DexFile {
    pub fn debug_info(&self, code: &CodeItem) -> Result<Option<DebugInfo<'_>>> {
        match code.debug_info_offset {
            0 => Ok(None),
            offset => DebugInfo::read(self.reader(offset)).map(Some),
        }
    }
}
