//! `-ea` and `-da`.

use clinit_reflect::mirror;
use clinit_vm::{ClassNatives, Field, LoaderId, Obj, Result, Thread};

use crate::state::{open_jdk, run_options};

pub fn class_natives(class: &mut ClassNatives) {
    class.add("desiredAssertionStatus0", |t: &mut Thread, mirror| {
        let (class, options) = (mirror::class_of(t, mirror), run_options(t));
        let rules = Rules::parse(&options.assertions);
        let of_system = open_jdk(t).options.system_assertions;
        let default = if class.loader == LoaderId::BOOT { of_system } else { rules.default };
        Ok(rules.for_class(&class.java_name()).unwrap_or(default))
    });
}

pub fn loader_natives(class: &mut ClassNatives) {
    class.add("retrieveDirectives", directives);
}

#[derive(Default)]
struct Rules<'a> {
    default: bool,
    classes: Vec<(&'a str, bool)>,
    packages: Vec<(&'a str, bool)>,
}

impl<'a> Rules<'a> {
    fn parse(options: &'a [String]) -> Rules<'a> {
        let mut rules = Rules::default();
        for option in options {
            let (name, is_on) = (option.trim_start_matches(['+', '-']), !option.starts_with('-'));
            match name.strip_suffix("...") {
                Some(package) => rules.packages.push((package, is_on)),
                None if name.is_empty() => rules.default = is_on,
                None => rules.classes.push((name, is_on)),
            }
        }
        rules
    }

    /// The last rule for the class, else the last for its innermost package that has one.
    fn for_class(&self, name: &str) -> Option<bool> {
        let last = |rules: &[(&str, bool)], name| rules.iter().rfind(|rule| rule.0 == name).map(|rule| rule.1);
        let mut packages =
            name.rmatch_indices('.').map(|(dot, _)| &name[..dot]).chain((!name.contains('.')).then_some(""));
        last(&self.classes, name).or_else(|| packages.find_map(|package| last(&self.packages, package)))
    }
}

fn directives(t: &mut Thread) -> Result<Obj> {
    const DIRECTIVES: &str = "java/lang/AssertionStatusDirectives";
    let options = run_options(t);
    let rules = Rules::parse(&options.assertions);
    let directives = t.construct(DIRECTIVES, "()V", ())?;
    for (names_field, flags_field, rules) in
        [("classes", "classEnabled", rules.classes), ("packages", "packageEnabled", rules.packages)]
    {
        let names = mirror::strings(t, &rules.iter().map(|rule| rule.0).collect::<Vec<_>>())?;
        let flags = t.new_primitive_array(clinit_vm::Kind::Boolean, rules.len() as i32)?;
        rules.iter().enumerate().for_each(|(index, rule)| t.heap.set_element(flags, index, u8::from(rule.1)));
        t.set(directives, Field::new(DIRECTIVES, names_field), names)?;
        t.set(directives, Field::new(DIRECTIVES, flags_field), flags)?;
    }
    t.set(directives, Field::new(DIRECTIVES, "deflt"), rules.default).map(|()| directives)
}
