//! The lines under one class of a mapping. R8's `doc/retrace.md` describes them, and the JSON in their comments.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use clinit_loaders::class_symbol;
use clinit_model::Primitive;
use clinit_model::descriptor::internal_name;
use serde::Deserialize;

/// A line such as `3:5:void run(int):40:42 -> a`.
pub(super) struct MappedMember<'a> {
    /// The positions in the obfuscated method that the line is about. They are lines, or offsets in the dex code.
    pub positions: Option<RangeInclusive<u32>>,
    result: &'a str,
    /// With its class in front if the method came from another.
    pub name: &'a str,
    /// `None` for a field.
    pub parameters: Option<&'a str>,
    original_lines: Option<(u32, Option<u32>)>,
    pub obfuscated: &'a str,
    /// The descriptor in the obfuscated code, if R8 has changed more than its names.
    pub residual_descriptor: Option<String>,
    /// For a call of an outline: where each position of the outline was in this method.
    pub outlined_positions: Option<BTreeMap<u32, u32>>,
}

/// A comment under a member.
#[derive(Deserialize)]
#[serde(tag = "id")]
enum Detail {
    #[serde(rename = "com.android.tools.r8.residualsignature")]
    ResidualSignature { signature: String },
    #[serde(rename = "com.android.tools.r8.outlineCallsite")]
    OutlineCall { positions: BTreeMap<String, u32> },
}

/// The members that have this obfuscated name, in order.
pub(super) fn named<'a>(section: &'a str, obfuscated: &str) -> Vec<MappedMember<'a>> {
    let mut members = Vec::<MappedMember>::new();
    let mut is_under_namesake = false;
    for line in section.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match (line.strip_prefix('#'), members.last_mut()) {
            (Some(comment), Some(member)) if is_under_namesake => member.add_detail(comment),
            (Some(_), _) => {}
            (None, _) => {
                let member = line.ends_with(obfuscated).then(|| MappedMember::parse(line)).flatten();
                let namesake = member.filter(|member| member.obfuscated == obfuscated);
                is_under_namesake = namesake.is_some();
                members.extend(namesake);
            }
        }
    }
    members
}

impl<'a> MappedMember<'a> {
    fn parse(line: &'a str) -> Option<MappedMember<'a>> {
        let (original, obfuscated) = line.rsplit_once("->")?;
        let (head, signature) = original.trim().split_once(' ')?;
        let (positions, result) = match head.split(':').collect::<Vec<_>>()[..] {
            [first, last, result] => (Some(first.parse().ok()?..=last.parse().ok()?), result),
            _ => (None, head),
        };
        let (name, rest) =
            signature.split_once('(').map_or((signature, None), |(name, rest)| (name, rest.split_once(')')));
        let mut numbers =
            rest.into_iter().flat_map(|(_, after)| after.split(':')).filter_map(|number| number.parse().ok());
        Some(MappedMember {
            positions,
            result,
            name,
            parameters: rest.map(|(parameters, _)| parameters),
            original_lines: numbers.next().map(|first| (first, numbers.next())),
            obfuscated: obfuscated.trim(),
            residual_descriptor: None,
            outlined_positions: None,
        })
    }

    /// Any other comment is of no use here.
    fn add_detail(&mut self, comment: &str) {
        match serde_json::from_str(comment) {
            Ok(Detail::ResidualSignature { signature }) => self.residual_descriptor = Some(signature),
            Ok(Detail::OutlineCall { positions }) => {
                let numbered = positions.into_iter().filter_map(|(inner, outer)| Some((inner.parse().ok()?, outer)));
                self.outlined_positions = Some(numbered.collect());
            }
            Err(_) => {}
        }
    }

    pub fn covers(&self, position: u32) -> bool {
        self.positions.as_ref().is_some_and(|positions| positions.contains(&position))
    }

    /// As the source has it.
    pub fn descriptor(&self) -> String {
        let result = type_descriptor(self.result);
        let Some(parameters) = self.parameters else { return result };
        let parameters: String = parameters.split_terminator(',').map(type_descriptor).collect();
        format!("({parameters}){result}")
    }

    /// The line in the source for a position that the member [covers](Self::covers).
    pub fn original_line(&self, position: u32) -> u32 {
        match (self.original_lines, &self.positions) {
            (Some((first, Some(last))), Some(positions)) if last > first => {
                first.saturating_add(position - positions.start()).min(last)
            }
            (Some((first, _)), _) => first,
            (None, _) => position,
        }
    }
}

/// The descriptor of a type as Java source writes it.
fn type_descriptor(java: &str) -> String {
    let element = java.trim().trim_end_matches("[]");
    let descriptor = match Primitive::ALL.iter().find(|primitive| primitive.name() == element) {
        Some(primitive) => primitive.descriptor().to_owned(),
        None if element == "void" => "V".to_owned(),
        None => class_symbol(&internal_name(element)),
    };
    "[".repeat((java.trim().len() - element.len()) / 2) + &descriptor
}
