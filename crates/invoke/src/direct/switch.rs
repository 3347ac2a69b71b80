//! `SwitchBootstraps`: finds the first label of a pattern switch that a value matches.

use clinit_model::{AccessFlags, Constant};
use clinit_vm::{CallTarget, ClassId, Field, JavaType, Kind, Mutator, Obj, Result, Thread, Value};

use super::plain::{Plain, PlainClasses};
use super::text::Text;
use super::{Site, linked_to};

const ENUM_NAME: Field<Obj> = Field::new("java/lang/Enum", "name");

enum Label {
    Class(ClassId),
    String(Text),
    Int(i32),
    EnumConstant(Text),
}

pub(super) fn link_on_types(t: &mut Thread, site: &Site) -> Result<Option<CallTarget>> {
    link(t, site, |t, label| match label {
        Constant::Class(index) => Ok(Some(Label::Class(site.class(t, index)?))),
        Constant::Int(value) => Ok(Some(Label::Int(value))),
        _ => Ok(site.string(label).map(|units| Label::String(Text::from_units(&units)))),
    })
}

pub(super) fn link_on_enum(t: &mut Thread, site: &Site) -> Result<Option<CallTarget>> {
    let is_enum = |class: &clinit_linker::Class| {
        class.access().contains(AccessFlags::ENUM)
            && class.superclass().is_some_and(|parent| parent.name() == "java/lang/Enum")
    };
    let Some(selector) = site.ty.parameters.first().filter(|selector| is_enum(selector.linked())) else {
        return Ok(None);
    };
    link(t, site, |t, label| match label {
        Constant::Class(index) => Ok((site.class(t, index)? == selector.id()).then_some(Label::Class(selector.id()))),
        _ => Ok(site.string(label).map(|units| Label::EnumConstant(Text::from_units(&units)))),
    })
}

/// The site takes the value and the position to start from. It gives -1 for null, and the labels' count for no match.
fn link(
    t: &mut Thread,
    site: &Site,
    label: impl Fn(&mut Thread, Constant) -> Result<Option<Label>>,
) -> Result<Option<CallTarget>> {
    let int = t.well_known.primitive(Kind::Int);
    let selector = site.ty.parameters.first().filter(|selector| selector.kind() == Kind::Reference);
    if !selector.is_some_and(|selector| site.has_type(&[selector.id(), int], int)) {
        return Ok(None);
    }
    let labels: Option<Vec<Label>> =
        site.arguments.iter().map(|&constant| label(t, constant)).collect::<Result<_>>()?;
    let Some(labels) = labels else { return Ok(None) };
    let switch = Switch { labels, plain: PlainClasses::new(t)?, enum_name: t.offset_of(ENUM_NAME)? };
    linked_to(switch, Switch::choose_quickly, Switch::choose)
}

struct Switch {
    labels: Vec<Label>,
    plain: PlainClasses,
    enum_name: u32,
}

impl Switch {
    fn choose_quickly(&self, t: &mut Mutator, arguments: &[u32]) -> Option<u64> {
        let start = arguments[1] as usize;
        let labels = self.labels.get(start..)?;
        let Some(value) = Obj::from_bits(arguments[0]) else { return Some((-1i32).into_bits()) };
        for (position, label) in (start..).zip(labels) {
            if self.matches(t, label, value)? {
                return Some(position as u64);
            }
        }
        Some(self.labels.len() as u64)
    }

    fn choose(&self, t: &mut Thread, arguments: &[u32]) -> Result<u64> {
        let (start, count) = (arguments[1] as usize, self.labels.len());
        let Some(value) = Obj::from_bits(arguments[0]).filter(|_| start <= count) else {
            let message = format!("Index {} out of bounds for length {}", start as i32, count + 1);
            return Err(t.throw("java/lang/IndexOutOfBoundsException", message));
        };
        for (position, label) in self.labels.iter().enumerate().skip(start) {
            let is_match = match label {
                Label::Int(label) => int_value(t, value)? == Some(*label),
                _ => self.matches(t.mutator(), label, value) == Some(true),
            };
            if is_match {
                return Ok(position as u64);
            }
        }
        Ok(count as u64)
    }

    /// `None` if that takes the value's `intValue`.
    fn matches(&self, t: &Mutator, label: &Label, value: Obj) -> Option<bool> {
        Some(match label {
            Label::Class(class) => t.is_subtype(t.class_of(value), *class),
            Label::String(text) => self.plain.view(t, Some(value)) == Some(Plain::String(text.chars())),
            Label::Int(label) => match self.plain.view(t, Some(value))? {
                Plain::Long(_) => return None,
                plain => plain == Plain::Integer(*label),
            },
            Label::EnumConstant(name) => t.chars(t.read::<Option<Obj>>(value, self.enum_name)?) == name.chars(),
        })
    }
}

/// That of a `Character` or of any `Number`.
fn int_value(t: &mut Thread, value: Obj) -> Result<Option<i32>> {
    match clinit_reflect::unbox(t, value) {
        Some((Kind::Boolean, _)) => Ok(None),
        Some((_, Value::Int(value))) => Ok(Some(value)),
        _ => {
            let number = t.boot_class("java/lang/Number")?;
            t.is_instance(value, number).then(|| t.call_virtual(value, "intValue", "()I", ())).transpose()
        }
    }
}
