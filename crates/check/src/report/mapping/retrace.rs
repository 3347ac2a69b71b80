//! From a member, or a position in a method, of the obfuscated code to the source.

use clinit_loaders::{Smali, class_symbol, member_symbol};
use clinit_model::descriptor::{binary_name, internal_name};

use super::Mapping;
use super::members::{self, MappedMember};
use crate::report::findings::Position;

/// A place in the source.
pub(super) struct Frame {
    /// In smali form.
    pub method: String,
    pub line: Option<u32>,
}

impl Frame {
    /// R8 gives line 0 to the code that it makes up, and names the JDK's method for what it has put in that one's place.
    fn is_written_by_user(&self) -> bool {
        self.line != Some(0) && !self.method.starts_with("Ljava/")
    }
}

/// All that a mapping has under the name of one obfuscated member.
struct Namesakes<'a> {
    /// The class's name in the source, in internal form.
    class: String,
    name: &'a str,
    obfuscated_descriptor: &'a str,
    /// With the classes' names restored.
    descriptor: String,
    members: Vec<MappedMember<'a>>,
}

impl Mapping {
    /// Restores a symbol in smali form.
    pub(super) fn restore(&self, symbol: &str) -> String {
        match self.namesakes(symbol) {
            Some(namesakes) => namesakes.own_symbol(),
            None => class_symbol(&self.class_name(Smali::parse(symbol).class)),
        }
    }

    /// The method at a position, and then each that was inlined into the one before. Empty if the mapping does not say.
    pub(super) fn retrace(&self, method: &str, position: &Position) -> Vec<Frame> {
        let Some(caller) = self.namesakes(method) else { return Vec::new() };
        let Some((outline, inner)) = &position.in_outline else { return caller.frames(position.at) };
        if let Some(outer) = caller.position_before_outlining(position.at, *inner) {
            return caller.frames(outer);
        }
        // What looked like an outline may be the user's own code, such as a default method that was moved to a class.
        let inside = self.namesakes(outline).map(|outline| outline.frames(*inner)).unwrap_or_default();
        let mut frames = caller.frames(position.at);
        frames.extend(inside.into_iter().filter(Frame::is_written_by_user));
        frames
    }

    /// `None` for a class.
    fn namesakes<'a>(&'a self, symbol: &'a str) -> Option<Namesakes<'a>> {
        let Smali { class, member } = Smali::parse(symbol);
        let (name, obfuscated_descriptor) = member?;
        let section = self.classes.get(&*binary_name(class)).map_or("", |class| &self.text[class.members.clone()]);
        let mut members = members::named(section, name);
        members.retain(|member| member.parameters.is_some() == obfuscated_descriptor.starts_with('('));
        let (class, descriptor) = (self.class_name(class), self.restore_text(obfuscated_descriptor));
        Some(Namesakes { class, name, obfuscated_descriptor, descriptor, members })
    }
}

impl<'a> Namesakes<'a> {
    /// The members of one range go from the innermost inlined method to the one that holds them all.
    fn stacks(&self) -> impl Iterator<Item = &[MappedMember<'a>]> {
        self.members.chunk_by(|inner, outer| inner.positions.is_some() && inner.positions == outer.positions)
    }

    /// Overloads share a name, and may share positions too. So this prefers a stack whose holder has the right type.
    fn choose<'s>(&self, stacks: impl Iterator<Item = &'s [MappedMember<'a>]>) -> Option<&'s [MappedMember<'a>]> {
        let is_typed_alike = |holder: &MappedMember| match &holder.residual_descriptor {
            Some(residual) => residual == self.obfuscated_descriptor,
            None => holder.descriptor() == self.descriptor,
        };
        stacks.min_by_key(|stack| !stack.last().is_some_and(is_typed_alike))
    }

    fn stack_at(&self, position: u32) -> &[MappedMember<'a>] {
        self.choose(self.stacks().filter(|stack| stack[0].covers(position))).unwrap_or_default()
    }

    fn own_symbol(&self) -> String {
        match self.choose(self.stacks()).and_then(|stack| stack.last()) {
            Some(member) => self.symbol_of(member),
            None => member_symbol(&self.class, self.name, &self.descriptor),
        }
    }

    fn symbol_of(&self, member: &MappedMember) -> String {
        match member.name.rsplit_once('.') {
            Some((class, name)) => member_symbol(&internal_name(class), name, &member.descriptor()),
            None => member_symbol(&self.class, member.name, &member.descriptor()),
        }
    }

    /// From the outermost to the innermost that the user has written.
    fn frames(&self, position: u32) -> Vec<Frame> {
        let frame = |member| Frame { method: self.symbol_of(member), line: Some(member.original_line(position)) };
        let mut frames: Vec<_> = self.stack_at(position).iter().rev().map(frame).collect();
        frames.truncate(frames.iter().rposition(Frame::is_written_by_user).unwrap_or(0) + 1);
        frames
    }

    /// If the call at `call` is of an outline: the position that stands for the code at `inner` in that outline.
    fn position_before_outlining(&self, call: u32, inner: u32) -> Option<u32> {
        let positions = self.stack_at(call).iter().find_map(|member| member.outlined_positions.as_ref())?;
        // Where positions are offsets, only the first of each line is listed.
        let (_, &outer) = positions.range(..=inner).next_back().or(positions.first_key_value())?;
        Some(outer)
    }
}
