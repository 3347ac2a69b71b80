//! Android's API by level, from the table that is built into clinit.

pub mod format;
mod stub;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use self::format::{BACKPORTED, Sections, Text, fingerprint};
use crate::Levels;

const DATA: &[u8] = include_bytes!("../../data/android-api.bin");
const WELL_FORMED: &str = "the embedded table is the generator's output";

pub struct Table {
    sections: Sections<'static>,
    text: &'static str,
    /// Each class's offset, and the class once it has been asked for.
    classes: FxHashMap<&'static str, (usize, OnceLock<Box<ApiClass>>)>,
}

/// A class of the public API, at every level that has it.
pub struct ApiClass {
    /// In internal form.
    pub name: &'static str,
    pub headers: Vec<Header>,
    /// Sorted by name.
    pub members: Vec<Member>,
    /// The levels at which a device has the class, though the API does not.
    pub non_sdk: Levels,
    non_sdk_members: Vec<(u32, Levels)>,
}

/// How a class is declared, at some levels.
pub struct Header {
    pub levels: Levels,
    pub access: u16,
    pub superclass: Option<&'static str>,
    pub interfaces: Vec<&'static str>,
}

/// A field or a method, with the flags that it has at some levels.
pub struct Member {
    pub levels: Levels,
    pub access: u16,
    pub name: &'static str,
    pub descriptor: &'static str,
}

impl Table {
    pub fn built_in() -> &'static Table {
        static TABLE: LazyLock<Table> = LazyLock::new(Table::read);
        &TABLE
    }

    fn read() -> Table {
        let sections: Sections = postcard::from_bytes(DATA).expect(WELL_FORMED);
        assert_eq!(sections.version, format::VERSION, "the table is stale; run `cargo xtask api-table`");
        let text = str::from_utf8(sections.text).expect(WELL_FORMED);
        let (numbers, _) = sections.index.as_chunks();
        let classes = numbers.as_chunks().0.iter().map(|&[name, offset]| {
            (text_at(text, Text(u32::from_le_bytes(name))), (u32::from_le_bytes(offset) as usize, OnceLock::new()))
        });
        Table { classes: classes.collect(), sections, text }
    }

    pub fn class(&self, name: &str) -> Option<&ApiClass> {
        let (name, (offset, class)) = self.classes.get_key_value(name)?;
        Some(class.get_or_init(|| Box::new(self.decode(name, *offset))))
    }

    /// Whether some level's devices have a class of this name that no level's API has.
    pub fn is_non_sdk(&self, name: &str) -> bool {
        let (known, _) = self.sections.non_sdk_classes.as_chunks();
        known.binary_search_by_key(&fingerprint(&[name]), |&bytes| u32::from_le_bytes(bytes)).is_ok()
    }

    /// A bit for each of the [`format::JDK_RELEASES`] that has a class or member, unless all of them do or none.
    pub(crate) fn jdks_having(&self, symbol: &[&str]) -> Option<u8> {
        let (gaps, _) = self.sections.jdk_gaps.as_chunks();
        let index = gaps.binary_search_by_key(&fingerprint(symbol), |&[key @ .., _]: &[u8; 5]| u32::from_le_bytes(key));
        Some(gaps[index.ok()?][4])
    }

    fn decode(&self, name: &'static str, offset: usize) -> ApiClass {
        let stored: format::Class = postcard::from_bytes(&self.sections.classes[offset..]).expect(WELL_FORMED);
        let text = |text| text_at(self.text, text);
        let header = |header: format::Header| Header {
            levels: header.levels,
            access: header.access,
            superclass: header.superclass.map(text),
            interfaces: header.interfaces.into_iter().map(text).collect(),
        };
        let member = |format::Member { levels, access, name, descriptor }| Member {
            levels,
            access,
            name: text(name),
            descriptor: text(descriptor),
        };
        ApiClass {
            name,
            headers: stored.headers.into_iter().map(header).collect(),
            members: stored.members.into_iter().map(member).collect(),
            non_sdk: stored.non_sdk,
            non_sdk_members: stored.non_sdk_members,
        }
    }
}

fn text_at(text: &'static str, Text(offset): Text) -> &'static str {
    text[offset as usize..].split('\0').next().unwrap_or_default()
}

impl ApiClass {
    pub fn levels(&self) -> Levels {
        self.levels_where(|_| true)
    }

    pub fn levels_where(&self, test: impl Fn(&Header) -> bool) -> Levels {
        self.headers.iter().filter(|header| test(header)).map(|header| header.levels).collect()
    }

    pub fn header(&self, level: u32) -> Option<&Header> {
        self.headers.iter().find(|header| header.levels.contains(level))
    }

    /// One row for each set of flags that the member has had.
    pub fn rows<'a>(&'a self, name: &'a str, descriptor: &'a str) -> impl Iterator<Item = &'a Member> {
        let first = self.members.partition_point(|member| member.name < name);
        let namesakes = self.members[first..].iter().take_while(move |member| member.name == name);
        namesakes.filter(move |member| member.descriptor == descriptor)
    }

    pub fn declares(&self, name: &str, descriptor: &str, level: u32) -> bool {
        self.rows(name, descriptor).any(|row| row.levels.contains(level))
    }

    /// This class or the first of its supertypes that declares the member at `level`.
    pub fn declarer_of(&self, name: &str, descriptor: &str, level: u32) -> Option<&ApiClass> {
        if self.declares(name, descriptor, level) {
            return Some(self);
        }
        let header = self.header(level)?;
        let mut supertypes = header.superclass.iter().chain(&header.interfaces);
        supertypes.find_map(|supertype| Table::built_in().class(supertype)?.declarer_of(name, descriptor, level))
    }

    /// The levels at which a device has the member, though the API does not.
    pub fn non_sdk_levels(&self, name: &str, descriptor: &str) -> Levels {
        if self.non_sdk_members.is_empty() {
            return Levels::NONE;
        }
        let found = self.non_sdk_members.binary_search_by_key(&fingerprint(&[name, descriptor]), |&(key, _)| key);
        found.map_or(Levels::NONE, |index| self.non_sdk_members[index].1)
    }

    /// Whether D8 rewrites calls of the method, so that they work at every level.
    pub fn is_backported(&self, name: &str, descriptor: &str) -> bool {
        self.rows(name, descriptor).any(|member| member.access & BACKPORTED != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::Table;
    use crate::Levels;

    /// The levels are those of the reference at developer.android.com.
    #[test]
    fn the_table_knows_when_things_came_and_went() {
        let table = Table::built_in();
        let member = |class, name, descriptor| {
            table.class(class).unwrap().rows(name, descriptor).map(|row| row.levels).collect::<Levels>().to_string()
        };
        assert_eq!(table.class("java/time/Duration").unwrap().levels(), Levels::since(26));
        assert_eq!(table.class("android/app/NotificationChannel").unwrap().levels(), Levels::since(26));
        assert_eq!(member("android/content/Context", "getColor", "(I)I"), "23..36");
        assert_eq!(member("java/util/List", "removeFirst", "()Ljava/lang/Object;"), "35..36");
        assert_eq!(member("android/util/FloatMath", "sqrt", "(F)F"), "14..22");
        assert!(table.class("java/lang/Math").unwrap().is_backported("floorMod", "(II)I"));
        assert!(table.class("java/awt/Color").is_none());
        assert!(table.is_non_sdk("android/app/ActivityThread"));
    }

    /// `List.removeLast` came with JDK 21, `String.repeat` with 11, and `Pack200` went in 14.
    #[test]
    fn the_table_knows_which_jdks_have_what() {
        let table = Table::built_in();
        assert_eq!(table.jdks_having(&["java/util/List", "removeLast", "()Ljava/lang/Object;"]), Some(0b1100));
        assert_eq!(table.jdks_having(&["java/lang/String", "repeat", "(I)Ljava/lang/String;"]), Some(0b1110));
        assert_eq!(table.jdks_having(&["java/util/jar/Pack200"]), Some(0b0001));
        assert_eq!(table.jdks_having(&["java/lang/String"]), None);
    }
}
