//! `StringConcatFactory`.

use clinit_model::Constant;
use clinit_vm::{CallTarget, JavaType, Result, Signature, Thread};

use super::text::Template;
use super::{Site, linked_to};

const ARGUMENT_TAG: u16 = 1;
const CONSTANT_TAG: u16 = 2;

/// The most argument slots that the factory takes.
const MAX_SLOTS: usize = 200;

pub(super) fn link_plain(t: &mut Thread, site: &Site) -> Result<Option<CallTarget>> {
    link(t, site, &vec![ARGUMENT_TAG; site.ty.parameters.len()], site.arguments)
}

pub(super) fn link_with_recipe(t: &mut Thread, site: &Site) -> Result<Option<CallTarget>> {
    let Some(recipe) = site.arguments.first().and_then(|&recipe| site.string(recipe)) else { return Ok(None) };
    link(t, site, &recipe, &site.arguments[1..])
}

fn link(t: &mut Thread, site: &Site, recipe: &[u16], constants: &[Constant]) -> Result<Option<CallTarget>> {
    let signature = Signature::new(&site.ty.descriptor(), true);
    if signature.slots() > MAX_SLOTS || site.ty.result.id() != t.well_known.string {
        return Ok(None);
    }
    let Some(template) = parse(Template::new(t)?, site, recipe, constants) else { return Ok(None) };
    linked_to(
        (template, signature),
        |(template, signature), t, slots| template.fill_quickly(t, signature.decode(slots)).map(JavaType::into_bits),
        |(template, signature), t, slots| template.fill(t, signature.decode(slots)).map(JavaType::into_bits),
    )
}

/// `None` unless the recipe uses up exactly the arguments and the constants, which must be strings.
fn parse(mut template: Template, site: &Site, recipe: &[u16], constants: &[Constant]) -> Option<Template> {
    let (mut parameters, mut constants) = (site.ty.parameters.iter(), constants.iter());
    for &unit in recipe {
        match unit {
            ARGUMENT_TAG => template.add_hole(parameters.next()?.kind()),
            CONSTANT_TAG => template.add_text(site.string(*constants.next()?)?),
            _ => template.add_text([unit]),
        }
    }
    (parameters.len() == 0 && constants.len() == 0).then_some(template)
}
