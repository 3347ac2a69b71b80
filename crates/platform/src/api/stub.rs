//! Writes a class of the table as a class file without code, so that the linker can treat it like any other.

use bytes::BufMut;
use clinit_model::{AccessFlags, ClassDef};

use super::format::BACKPORTED;
use super::{ApiClass, Header, Member, WELL_FORMED};

const MAGIC_AND_VERSION: [u8; 8] = [0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, 52];
const UTF8: u8 = 1;
const CLASS: u8 = 7;

#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    entries: u16,
}

impl Pool {
    fn utf8(&mut self, text: &str) -> u16 {
        self.bytes.put_u8(UTF8);
        self.bytes.put_u16(text.len() as u16);
        self.bytes.put_slice(text.as_bytes());
        self.entries += 1;
        self.entries
    }

    fn class(&mut self, name: &str) -> u16 {
        let name = self.utf8(name);
        self.bytes.put_u8(CLASS);
        self.bytes.put_u16(name);
        self.entries += 1;
        self.entries
    }
}

impl ApiClass {
    /// The class as `level` has it, under that level's `header`.
    pub fn definition(&self, header: &Header, level: u32) -> ClassDef {
        let (mut pool, mut body) = (Pool::default(), Vec::new());
        body.put_u16(header.access);
        body.put_u16(pool.class(self.name));
        body.put_u16(header.superclass.map_or(0, |name| pool.class(name)));
        body.put_u16(header.interfaces.len() as u16);
        header.interfaces.iter().for_each(|name| body.put_u16(pool.class(name)));
        for methods in [false, true] {
            let is_wanted =
                |member: &&Member| member.levels.contains(level) && member.descriptor.starts_with('(') == methods;
            body.put_u16(self.members.iter().filter(is_wanted).count() as u16);
            for member in self.members.iter().filter(is_wanted) {
                for number in [self.flags(member), pool.utf8(member.name), pool.utf8(member.descriptor), 0] {
                    body.put_u16(number);
                }
            }
        }
        body.put_u16(0);
        let file = [&MAGIC_AND_VERSION[..], &(pool.entries + 1).to_be_bytes(), &pool.bytes, &body].concat();
        ClassDef::parse(file.into()).expect(WELL_FORMED)
    }

    /// The table leaves out `native` and varargs, which matter to linking only in marking a method as signature polymorphic.
    fn flags(&self, member: &Member) -> u16 {
        let is_polymorphic = matches!(self.name, "java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle")
            && member.descriptor.starts_with("([Ljava/lang/Object;)")
            && member.name != "invokeWithArguments";
        member.access & !BACKPORTED
            | if is_polymorphic { (AccessFlags::NATIVE | AccessFlags::VARARGS).bits() as u16 } else { 0 }
    }
}
