//! Finding the method that the user means. No parameter's class is loaded, since most of Android's are not here.

use std::collections::BTreeSet;
use std::fmt::Write;

use clinit_android::loader_for;
use clinit_linker::Lookup;
use clinit_model::descriptor::{binary_name, internal_name, java_method};
use clinit_model::{AccessFlags, FieldType, Method, MethodDescriptor};
use clinit_vm::{ClassId, FieldId, LoaderId, MethodId, Obj, Thread, Thrown};

use super::arguments::is_supplied;
use super::{Failure, Result};

/// A method as the user wrote it.
#[derive(Debug, PartialEq)]
pub struct Spelling<'a> {
    /// In internal form.
    class: String,
    constructor: Parameters<'a>,
    name: &'a str,
    parameters: Parameters<'a>,
}

#[derive(Debug, PartialEq)]
enum Parameters<'a> {
    Any,
    /// As in Java source, where a class's package may be left out.
    Types(Vec<&'a str>),
    /// A descriptor, with or without its result.
    Descriptor(&'a str),
}

impl<'a> Spelling<'a> {
    pub fn parse(text: &'a str) -> Result<Spelling<'a>> {
        Spelling::read(text.trim()).ok_or_else(|| {
            let forms = "Class.method, 'Class.method(int,byte[])' or 'Lp/Class;->method(I[B)V'";
            Failure::Request(format!("{text}: expected {forms}"))
        })
    }

    fn read(text: &'a str) -> Option<Spelling<'a>> {
        let split = |text: &'a str| text.split_at(text.find('(').unwrap_or(text.len()));
        let (class, constructor, (name, list)) = match (text.split_once(";->"), text.find(").")) {
            (Some((class, member)), _) => (class.strip_prefix('L')?, "", split(member)),
            (None, Some(end)) => {
                let (class, constructor) = split(&text[..=end]);
                (class, constructor, split(&text[end + 2..]))
            }
            (None, None) => {
                let (path, list) = split(text);
                let (class, name) = path.rsplit_once(['.', '#'])?;
                (class, "", (name, list))
            }
        };
        let parameters = if text.contains(";->") && !list.is_empty() {
            Parameters::Descriptor(list)
        } else {
            Parameters::read(list)?
        };
        let spelling =
            Spelling { class: internal_name(class), constructor: Parameters::read(constructor)?, name, parameters };
        (!class.is_empty() && !name.is_empty()).then_some(spelling)
    }

    /// The named class, and its one method that fits and takes `count` arguments.
    pub fn find(&self, t: &mut Thread, count: usize) -> Result<(ClassId, MethodId)> {
        let class = load(t, &self.class)?;
        let named = methods_named(t, class, self.name);
        let fitting: Vec<_> = named.iter().copied().filter(|&method| self.parameters.fit(t.method(method))).collect();
        let what = format!("{}.{}", t.class(class).binary_name(), self.name);
        match (&named[..], &fitting[..]) {
            ([], _) => Err(Failure::Request(format!("there is no method {what}{}", hint(t, class, self.name)))),
            (_, []) => Err(refuse(t, format!("no {what} has those parameters; there is"), &named)),
            _ => Ok((class, choose(t, &what, &fitting, count, "give the parameter types of one of")?)),
        }
    }

    /// The constructor that makes the receiver from `count` arguments.
    pub fn constructor(&self, t: &Thread, class: ClassId, count: usize) -> Result<MethodId> {
        let (all, name) = (methods_named(t, class, "<init>"), t.class(class).binary_name());
        let mut fitting: Vec<_> =
            all.iter().copied().filter(|&method| self.constructor.fit(t.method(method))).collect();
        if fitting.is_empty() && !all.is_empty() {
            return Err(refuse(t, format!("no constructor of {name} has those parameters; there is"), &all));
        }
        // One that takes only a Context would otherwise tie with one that takes nothing.
        let plain = fitting.iter().copied().find(|&method| count == 0 && parameters(t.method(method)).next().is_none());
        fitting.retain(|&method| plain.is_none_or(|plain| plain == method));
        let advice = format!("write {name}(TYPES).{} with the parameter types of one of", self.name);
        choose(t, &format!("constructor of {name} (see --new)"), &fitting, count, &advice)
    }
}

impl<'a> Parameters<'a> {
    fn read(list: &'a str) -> Option<Parameters<'a>> {
        if list.is_empty() {
            return Some(Parameters::Any);
        }
        if MethodDescriptor::parse(list).is_some() {
            return Some(Parameters::Descriptor(list));
        }
        let types = list.strip_prefix('(')?.strip_suffix(')')?.split(',').map(str::trim);
        Some(Parameters::Types(types.filter(|name| !name.is_empty()).collect()))
    }

    fn fit(&self, method: Method) -> bool {
        let is_called = |parameter: FieldType, name: &str| {
            let (full, name) = (parameter.to_string().replace('$', "."), name.replace('$', ".").replace("...", "[]"));
            full.strip_suffix(&name).is_some_and(|package| package.is_empty() || package.ends_with('.'))
        };
        match self {
            Parameters::Any => true,
            Parameters::Descriptor(text) => *text == method.descriptor() || *text == parameter_part(method),
            Parameters::Types(names) => {
                parameters(method).count() == names.len()
                    && parameters(method).zip(names).all(|(parameter, name)| is_called(parameter, name))
            }
        }
    }
}

pub fn parameters(method: Method<'_>) -> impl Iterator<Item = FieldType<'_>> {
    MethodDescriptor::parse(method.descriptor()).into_iter().flat_map(MethodDescriptor::parameters)
}

fn parameter_part(method: Method<'_>) -> &str {
    method.descriptor().split_inclusive(')').next().unwrap_or_default()
}

/// `Outer.Inner` may stand for `Outer$Inner`.
fn load(t: &mut Thread, name: &str) -> Result<ClassId> {
    let (mut attempt, mut why) = (name.to_owned(), String::new());
    loop {
        let loader = loader_for(t, &attempt)?;
        match t.find_class(loader, &attempt) {
            Lookup::Found(class) => return Ok(class.id),
            Lookup::Failed(thrown) => return Err(thrown.into()),
            Lookup::Missing(Some(Thrown::Exception(miss))) if why.is_empty() && t.platform.is_android() => {
                why = link_failure(t, miss)?
            }
            _ => {}
        }
        let Some(slash) = attempt.rfind('/') else { break };
        attempt.replace_range(slash..=slash, "$");
    }
    let name = binary_name(name);
    Err(Failure::Request(if why.is_empty() {
        format!("there is no class {name} on the class path")
    } else {
        format!("cannot load {name}: {why}")
    }))
}

/// Why a class that is there did not link, or nothing.
fn link_failure(t: &mut Thread, miss: Obj) -> Result<String> {
    let descriptor = "(Ljava/lang/Throwable;)Ljava/lang/String;";
    let why: Obj = t.call_static("clinit/Launcher", "linkFailure", descriptor, (miss,))?;
    Ok(t.string(why))
}

/// What the user may have meant: a name that differs only in case, or else any that a small class declares.
fn hint(t: &Thread, class: ClassId, name: &str) -> String {
    const MAX_NAMES: usize = 30;
    let mut inherited = t.superclasses(class).filter_map(|owner| owner.def()).flat_map(|def| def.methods());
    if let Some(similar) = inherited.find(|method| method.name().eq_ignore_ascii_case(name)) {
        return format!("; did you mean {}?", similar.name());
    }
    let declared = t.class(class).def().into_iter().flat_map(|def| def.methods()).map(|method| method.name());
    let names = Vec::from_iter(BTreeSet::from_iter(declared.filter(|name| !name.starts_with('<'))));
    if (1..=MAX_NAMES).contains(&names.len()) { format!("; the class has {}", names.join(", ")) } else { String::new() }
}

/// The methods that a class declares or inherits, less those that are overridden.
fn methods_named(t: &Thread, class: ClassId, name: &str) -> Vec<MethodId> {
    let interfaces = t.class(class).linked().all_interfaces().iter().map(|interface| interface.id);
    let owners = t.superclasses(class).map(|owner| owner.id()).chain(interfaces);
    let mut methods: Vec<MethodId> = Vec::new();
    for owner in owners.take(if name == "<init>" { 1 } else { usize::MAX }) {
        let own = t.class(owner).def().into_iter().flat_map(|def| def.methods_named(name));
        let is_new =
            |method: &Method| methods.iter().all(|&earlier| t.method(earlier).descriptor() != method.descriptor());
        let own: Vec<_> = own.filter(is_new).map(|method| MethodId { class: owner, index: method.index() }).collect();
        methods.extend(own);
    }
    methods
}

fn choose(t: &Thread, what: &str, candidates: &[MethodId], count: usize, advice: &str) -> Result<MethodId> {
    let takes_count =
        |&method: &MethodId| parameters(t.method(method)).filter(|&parameter| !is_supplied(parameter)).count() == count;
    let mut fitting: Vec<_> = candidates.iter().copied().filter(takes_count).collect();
    let is_bridge = |&method: &MethodId| t.method(method).access().contains(AccessFlags::BRIDGE);
    if !fitting.iter().all(is_bridge) {
        fitting.retain(|method| !is_bridge(method));
    }
    let arguments = if count == 1 { "1 argument".to_owned() } else { format!("{count} arguments") };
    match fitting[..] {
        [only] => Ok(only),
        [] => Err(refuse(t, format!("no {what} takes {arguments}; there is"), candidates)),
        _ => Err(refuse(t, format!("more than one {what} takes {arguments}; {advice}"), &fitting)),
    }
}

fn refuse(t: &Thread, mut text: String, methods: &[MethodId]) -> Failure {
    for &id in methods {
        let (class, method) = (t.class(id.class).name(), t.method(id));
        let _ = write!(text, "\n{}", java_method(class, method.name(), method.descriptor()));
    }
    Failure::Request(text)
}

/// The instance of a Kotlin `object` or `companion object`, or one that Java code keeps in the same way.
pub fn singleton(t: &mut Thread, class: ClassId) -> Result<Option<Obj>> {
    let (name, loader) = (t.class(class).name().to_owned(), t.class(class).loader());
    let (holder, field) = match name.strip_suffix("$Companion") {
        Some(outer) if loader != LoaderId::BOOT => (t.load_class(loader, outer)?, "Companion"),
        _ => (class, "INSTANCE"),
    };
    let field: Option<FieldId> = t.find_field(holder, field, &format!("L{name};"));
    let Some(field) = field.filter(|&field| t.field(field).access().is_static()) else { return Ok(None) };
    t.initialize(field.class)?;
    let mirror = t.mirror(field.class);
    Ok(t.get_field(mirror, field).object())
}
