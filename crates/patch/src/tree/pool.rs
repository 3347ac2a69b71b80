//! The id tables of many dex files as one, in which each string, type and member stands once.

use std::borrow::Cow;
use std::hash::Hash;

use clinit_dex::{
    FieldId, FieldIdx, IndexKind, MemberIdx, MethodHandle, MethodId, MethodIdx, ProtoIdx, StringIdx, TypeIdx, mutf8,
};
use clinit_model::descriptor;
use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;

use super::{Id, Value};

/// A set in order of insertion, whose hash no input can predict.
pub type Set<T> = IndexSet<T, DefaultHashBuilder>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Proto {
    pub shorty: StringIdx,
    pub return_type: TypeIdx,
    pub parameters: Box<[TypeIdx]>,
}

/// Entries are numbered as they come; a file's order is made when it is written.
#[derive(Default)]
pub struct Pool<'a> {
    /// In modified UTF-8.
    pub strings: Set<Cow<'a, [u8]>>,
    pub types: Set<StringIdx>,
    pub protos: Set<Proto>,
    pub fields: Set<FieldId>,
    pub methods: Set<MethodId>,
    pub method_handles: Set<MethodHandle>,
    /// Indices into `linkages`. Equal call sites stay apart, since each is linked on its own.
    pub call_sites: Vec<u32>,
    /// A bootstrap method, a name, a type and further arguments.
    pub linkages: Set<Vec<Value>>,
}

pub(super) fn intern<T: Hash + Eq>(table: &mut Set<T>, entry: T) -> u32 {
    table.insert_full(entry).0 as u32
}

impl Pool<'_> {
    pub fn len(&self, kind: IndexKind) -> usize {
        match kind {
            IndexKind::String => self.strings.len(),
            IndexKind::Type => self.types.len(),
            IndexKind::Proto => self.protos.len(),
            IndexKind::Field => self.fields.len(),
            IndexKind::Method => self.methods.len(),
            IndexKind::MethodHandle => self.method_handles.len(),
            IndexKind::CallSite => self.call_sites.len(),
            IndexKind::Class => 0,
        }
    }

    pub fn add_string(&mut self, text: &str) -> StringIdx {
        StringIdx(intern(&mut self.strings, mutf8::encode(text.encode_utf16()).into()))
    }

    pub fn add_type(&mut self, descriptor: &str) -> TypeIdx {
        let descriptor = self.add_string(descriptor);
        TypeIdx(intern(&mut self.types, descriptor))
    }

    /// Adds a method that takes nothing and returns nothing.
    pub fn add_procedure(&mut self, class: TypeIdx, name: &str) -> MethodIdx {
        let proto = Proto { shorty: self.add_string("V"), return_type: self.add_type("V"), parameters: [].into() };
        let id = MethodId { class, name: self.add_string(name), proto: ProtoIdx(intern(&mut self.protos, proto)) };
        MethodIdx(intern(&mut self.methods, id))
    }

    pub fn find_string(&self, text: &str) -> Option<StringIdx> {
        self.strings.get_index_of(&mutf8::encode(text.encode_utf16())[..]).map(|index| StringIdx(index as u32))
    }

    pub fn find_type(&self, descriptor: &str) -> Option<TypeIdx> {
        self.types.get_index_of(&self.find_string(descriptor)?).map(|index| TypeIdx(index as u32))
    }

    /// The type of a class named as in Java source, or with slashes.
    pub fn find_class(&self, name: &str) -> Option<TypeIdx> {
        self.find_type(&format!("L{};", name.replace('.', "/")))
    }

    pub fn string(&self, string: StringIdx) -> Cow<'_, str> {
        let bytes = &self.strings[string.0 as usize];
        mutf8::to_str(bytes)
    }

    pub fn descriptor(&self, ty: TypeIdx) -> Cow<'_, str> {
        self.string(self.types[ty.0 as usize])
    }

    /// As in Java source: `java.lang.String[]`.
    pub fn java_name(&self, ty: TypeIdx) -> String {
        descriptor::java_type(&self.descriptor(ty))
    }

    /// A class's package with slashes, in modified UTF-8.
    pub fn package(&self, class: TypeIdx) -> &[u8] {
        let name = &self.strings[self.types[class.0 as usize].0 as usize][1..];
        &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
    }

    /// The type with every dimension taken off, if the pool has it.
    pub fn element_type(&self, ty: TypeIdx) -> Option<TypeIdx> {
        match self.strings[self.types[ty.0 as usize].0 as usize][0] {
            b'[' => self.find_type(self.descriptor(ty).trim_start_matches('[')),
            _ => Some(ty),
        }
    }

    pub fn proto(&self, proto: ProtoIdx) -> &Proto {
        &self.protos[proto.0 as usize]
    }

    pub fn field(&self, field: FieldIdx) -> FieldId {
        self.fields[field.0 as usize]
    }

    pub fn method(&self, method: MethodIdx) -> MethodId {
        self.methods[method.0 as usize]
    }

    pub fn owner(&self, member: MemberIdx) -> TypeIdx {
        match member {
            MemberIdx::Field(field) => self.field(field).class,
            MemberIdx::Method(method) => self.method(method).class,
        }
    }

    /// A member after its class, as in `java.lang.String.indexOf(int)`.
    pub fn qualified_name(&self, member: MemberIdx) -> String {
        format!("{}.{}", self.java_name(self.owner(member)), self.member_name(member))
    }

    /// A field's name, or a method's name and parameters as in Java source.
    pub fn member_name(&self, member: MemberIdx) -> String {
        match member {
            MemberIdx::Field(field) => self.string(self.field(field).name).into(),
            MemberIdx::Method(method) => {
                let MethodId { name, proto, .. } = self.method(method);
                let parameters: Vec<_> = self.proto(proto).parameters.iter().map(|&ty| self.java_name(ty)).collect();
                format!("{}({})", self.string(name), parameters.join(", "))
            }
        }
    }

    /// As in a class file: `(I)Ljava/lang/String;`.
    pub fn method_descriptor(&self, method: MethodIdx) -> String {
        let Proto { return_type, parameters, .. } = self.proto(self.method(method).proto);
        let parameters: String = parameters.iter().map(|&ty| self.descriptor(ty)).collect();
        format!("({parameters}){}", self.descriptor(*return_type))
    }

    /// The class that a member is named through, and the types in its signature.
    pub fn types_of(&self, member: MemberIdx) -> impl Iterator<Item = TypeIdx> {
        let (ty, parameters) = match member {
            MemberIdx::Field(field) => (self.field(field).ty, &[][..]),
            MemberIdx::Method(method) => {
                let proto = self.proto(self.method(method).proto);
                (proto.return_type, &proto.parameters[..])
            }
        };
        [self.owner(member), ty].into_iter().chain(parameters.iter().copied()).filter_map(|ty| self.element_type(ty))
    }

    pub fn linkage(&self, call_site: u32) -> &[Value] {
        &self.linkages[self.call_sites[call_site as usize] as usize]
    }

    /// Visits the ids that an entry is made of, without going deeper.
    pub fn visit_parts(&self, id: Id, visit: &mut impl FnMut(Id)) {
        let index = id.index as usize;
        match id.kind {
            IndexKind::String | IndexKind::Class => {}
            IndexKind::Type => visit(self.types[index].into()),
            IndexKind::Proto => {
                let Proto { shorty, return_type, parameters } = &self.protos[index];
                visit((*shorty).into());
                [return_type].into_iter().chain(parameters).for_each(|&ty| visit(ty.into()));
            }
            IndexKind::Field => {
                let FieldId { class, name, ty } = self.fields[index];
                [class.into(), name.into(), ty.into()].into_iter().for_each(visit);
            }
            IndexKind::Method => {
                let MethodId { class, name, proto } = self.methods[index];
                [class.into(), name.into(), proto.into()].into_iter().for_each(visit);
            }
            IndexKind::MethodHandle => visit(self.method_handles[index].member.into()),
            IndexKind::CallSite => self.linkage(id.index).iter().for_each(|value| value.visit_ids(visit)),
        }
    }
}
