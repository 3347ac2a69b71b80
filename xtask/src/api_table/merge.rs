//! Combines the sources into each level's API, and encodes the table.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use clinit_model::AccessFlags;
use clinit_platform::Levels;
use clinit_platform::api::format::{self, BACKPORTED, FLAGS_UNKNOWN, Sections, Text, fingerprint};

use super::r8::FirstLevels;
use super::{Classes, Declaration, Member};

const OBJECT: &str = "java/lang/Object";
const PUBLIC: u16 = AccessFlags::PUBLIC.bits() as u16;
const FINAL: u16 = AccessFlags::FINAL.bits() as u16;

/// `android.jar` once had these, but on a device they come from a library that the manifest asks for.
const LIBRARY_PACKAGES: [&str; 2] = ["android/test/", "junit/"];

#[derive(Default)]
pub struct Sources {
    pub first_levels: BTreeMap<&'static str, FirstLevels>,
    pub backports: BTreeSet<(&'static str, Member)>,
    pub signatures: BTreeMap<u32, Classes>,
    pub frameworks: BTreeMap<u32, Classes>,
    pub jdk: Classes,
    /// In the order of [`format::JDK_RELEASES`].
    pub all_jdks: Vec<Classes>,
    pub non_sdk_classes: BTreeSet<u32>,
}

/// The levels at which a class, and each member that it declares or inherits, are in the public API.
struct Presence {
    class: Levels,
    members: BTreeMap<Member, Levels>,
}

/// The flags of `member` as `class` declares or inherits it; the inner `None` if the source has no flags.
fn resolve(classes: &Classes, class: &str, member: Member) -> Option<Option<u16>> {
    let declaration = classes.get(class)?;
    let inherited = || declaration.supertypes().find_map(|supertype| resolve(classes, supertype, member));
    declaration.members.get(&member).copied().or_else(|| (member.0 != "<init>").then(inherited)?)
}

/// Whether a source has the class, or else the member of it.
fn has(classes: &Classes, class: &str, member: Option<Member>) -> bool {
    member.map_or(classes.contains_key(class), |member| resolve(classes, class, member).is_some())
}

/// The sources by level: from `level` upwards, then downwards.
fn nearest(sources: &BTreeMap<u32, Classes>, level: u32) -> impl Iterator<Item = &Classes> {
    sources.range(level..).chain(sources.range(..level).rev()).map(|(_, classes)| classes)
}

impl Sources {
    pub fn public_classes(&self) -> BTreeSet<&'static str> {
        let all = self.first_levels.keys().chain(self.signatures.values().flat_map(BTreeMap::keys));
        all.copied().filter(|name| !LIBRARY_PACKAGES.iter().any(|package| name.starts_with(package))).collect()
    }

    fn presence(&self, class: &'static str) -> Presence {
        let first = self.first_levels.get(class);
        let signed = self.signatures.values().filter_map(|classes| classes.get(class));
        let members: BTreeSet<Member> = (signed.flat_map(|declaration| declaration.members.keys()))
            .chain(first.iter().flat_map(|first| first.members.keys()))
            .copied()
            .collect();
        let levels = self.lifetime(class, None, first.map(|first| first.class));
        let member_levels = |member| {
            let first = first.and_then(|first| first.members.get(&member).copied());
            (member, levels & self.lifetime(class, Some(member), first))
        };
        Presence { class: levels, members: members.into_iter().map(member_levels).collect() }
    }

    /// R8 says when something came. It went when the signatures stop having it, or the framework does.
    fn lifetime(&self, class: &str, member: Option<Member>, first: Option<u32>) -> Levels {
        let sightings = self.signatures.iter().filter(|(_, classes)| has(classes, class, member));
        let sightings: Levels = sightings.map(|(&level, _)| Levels::only(level)).collect();
        let first = first.into_iter().chain(sightings.lowest()).min().expect("some source has it");
        let Some(last_seen) = sightings.highest() else { return Levels::since(first) };
        let unlisted = self.signatures.range(last_seen + 1..).next().map(|(&level, _)| level);
        let was_built = self.frameworks.get(&last_seen).is_some_and(|classes| has(classes, class, member));
        // A build that lacks the whole class may just lack its module.
        let lacks = |classes: &Classes| classes.contains_key(class) && !has(classes, class, member);
        let mut later = self.frameworks.range(last_seen..).rev().take_while(|(_, classes)| was_built && lacks(classes));
        let unbuilt = later.by_ref().last().map(|(&level, _)| level);
        Levels::between(first, unlisted.into_iter().chain(unbuilt).min().map_or(u32::MAX, |gone| gone - 1))
    }

    /// The class files that best stand for `class` at `level`.
    fn definitions(&self, class: &str, level: u32) -> impl Iterator<Item = &Classes> {
        nearest(&self.frameworks, level).chain([&self.jdk]).filter(move |classes| classes.contains_key(class))
    }

    /// The supertypes as a source declares them, whether or not they are public at `level`.
    fn declared_supertypes(&self, class: &str, level: u32) -> (Option<&'static str>, Vec<&'static str>) {
        let signed = nearest(&self.signatures, level).find_map(|classes| classes.get(class));
        let built = self.definitions(class, level).next().map(|classes| &classes[class]);
        let is_past_signatures = self.signatures.range(level..).next().is_none();
        match (signed, built.filter(|_| is_past_signatures || signed.is_none())) {
            (_, Some(built)) => {
                let kept = signed.iter().flat_map(|signed| &signed.interfaces);
                (built.superclass, built.interfaces.iter().chain(kept).copied().collect())
            }
            (Some(signed), None) => (signed.superclass, signed.interfaces.clone()),
            (None, None) => (Some(OBJECT), Vec::new()),
        }
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let api =
            Api { sources: self, classes: self.public_classes().into_iter().map(|c| (c, self.presence(c))).collect() };
        let (mut index, mut classes, mut text) = (Vec::new(), Vec::new(), Texts::default());
        for &name in api.classes.keys() {
            index.extend([text.add(name).0, classes.len() as u32].map(u32::to_le_bytes).concat());
            classes.extend(postcard::to_stdvec(&api.class(name, &mut text))?);
        }
        let non_sdk_classes = &self.non_sdk_classes.iter().flat_map(|hash| hash.to_le_bytes()).collect::<Vec<_>>();
        let (version, jdk_gaps) = (format::VERSION, &api.jdk_gaps());
        let sections =
            Sections { version, index: &index, classes: &classes, text: &text.bytes, non_sdk_classes, jdk_gaps };
        Ok(postcard::to_stdvec(&sections)?)
    }
}

struct Api<'a> {
    sources: &'a Sources,
    classes: BTreeMap<&'static str, Presence>,
}

impl Api<'_> {
    fn has_class(&self, class: &str, level: u32) -> bool {
        self.classes.get(class).is_some_and(|presence| presence.class.contains(level))
    }

    /// The JDK shows only the newest supertypes. `ExecutorService` became `AutoCloseable` when it got `close`.
    fn implements_later(&self, class: &str, interface: &str, level: u32) -> bool {
        let levels = |owner: &str, member| self.classes.get(owner).and_then(|class| class.members.get(member)).copied();
        let mut signed = self.sources.signatures.values().filter_map(|classes| classes.get(class));
        let Some(own) = self.sources.jdk.get(class) else { return false };
        let comes_later = |member| {
            levels(interface, member).is_some_and(|present| present.contains(level))
                && levels(class, member).is_some_and(|present| !present.contains(level))
        };
        !signed.any(|class| class.interfaces.contains(&interface)) && own.members.keys().any(comes_later)
    }

    /// A supertype that the level lacks gives way to its own supertypes.
    fn supertypes(&self, class: &str, level: u32) -> (Option<&'static str>, BTreeSet<&'static str>) {
        let (mut superclass, declared) = self.sources.declared_supertypes(class, level);
        let mut interfaces = BTreeSet::new();
        if let Some(absent) = superclass.filter(|name| !self.has_class(name, level)) {
            (superclass, interfaces) = self.supertypes(absent, level);
        }
        for interface in declared.into_iter().filter(|interface| !self.implements_later(class, interface, level)) {
            match self.has_class(interface, level) {
                true => _ = interfaces.insert(interface),
                false => interfaces.extend(self.supertypes(interface, level).1),
            }
        }
        (superclass, interfaces)
    }

    fn declaration(&self, class: &'static str, level: u32) -> Declaration {
        let (superclass, interfaces) = self.supertypes(class, level);
        let definitions: Vec<_> = self.sources.definitions(class, level).collect();
        let built = definitions.first().map(|classes| &classes[class]);
        let signed = nearest(&self.sources.signatures, level).find_map(|classes| classes.get(class));
        let is_inherited = |member: Member| {
            let mut supertypes = superclass.iter().chain(&interfaces).map(|name| &self.classes[name]);
            member.0 != "<init>"
                && supertypes.any(|supertype| supertype.members.get(&member).is_some_and(|at| at.contains(level)))
        };
        let is_declared = |member| built.iter().chain(&signed).any(|class| class.members.contains_key(&member));
        let members = (self.classes[class].members.iter())
            .filter(|&(&member, levels)| levels.contains(level) && (is_declared(member) || !is_inherited(member)))
            .map(|(&member, _)| (member, definitions.iter().find_map(|classes| resolve(classes, class, member))))
            .map(|(member, flags)| (member, flags.flatten()))
            .collect();
        let access = built.and_then(|built| built.access);
        Declaration { access, superclass, interfaces: interfaces.into_iter().collect(), members }
    }

    fn member_flags(&self, class: &'static str, member: Member, known: Option<u16>) -> u16 {
        let mut flags = known.unwrap_or(PUBLIC | FLAGS_UNKNOWN);
        // libcore and the JDK disagree about which members are final.
        if self.sources.jdk.contains_key(class) && class != OBJECT {
            flags &= !FINAL;
        }
        if self.sources.backports.contains(&(class, member)) { flags | BACKPORTED } else { flags }
    }

    fn class(&self, name: &'static str, text: &mut Texts) -> format::Class {
        let presence = &self.classes[name];
        let (mut headers, mut members) = (BTreeMap::<_, Levels>::new(), BTreeMap::<_, Levels>::new());
        for level in presence.class.iter() {
            let Declaration { access, superclass, interfaces, members: declared } = self.declaration(name, level);
            *headers.entry((access.unwrap_or(FLAGS_UNKNOWN) | PUBLIC, superclass, interfaces)).or_default() |=
                Levels::only(level);
            for (member, flags) in declared {
                *members.entry((member, self.member_flags(name, member, flags))).or_default() |= Levels::only(level);
            }
        }
        let headers = headers.into_iter().map(|((access, superclass, interfaces), levels)| format::Header {
            levels,
            access,
            superclass: superclass.map(|name| text.add(name)),
            interfaces: interfaces.into_iter().map(|name| text.add(name)).collect(),
        });
        let headers = headers.collect();
        let members = members.into_iter().map(|(((name, descriptor), access), levels)| format::Member {
            levels,
            access,
            name: text.add(name),
            descriptor: text.add(descriptor),
        });
        format::Class { headers, members: members.collect(), ..self.outside_the_api(name) }
    }

    /// See [`Sections::jdk_gaps`].
    fn jdk_gaps(&self) -> Vec<u8> {
        let jdks = &self.sources.all_jdks;
        let mut gaps = BTreeMap::new();
        for (&class, presence) in &self.classes {
            for member in presence.members.keys().copied().map(Some).chain([None]) {
                let has_it = |jdk: &Classes| match member {
                    Some(member @ ("<init>", _)) => jdk.get(class).is_some_and(|own| own.members.contains_key(&member)),
                    _ => has(jdk, class, member),
                };
                let bits: u8 = jdks.iter().zip(0..).map(|(jdk, bit)| u8::from(has_it(jdk)) << bit).sum();
                if bits != 0 && bits.count_ones() as usize != jdks.len() {
                    let (name, descriptor) = member.unwrap_or_default();
                    gaps.insert(fingerprint(&[class, name, descriptor]), bits);
                }
            }
        }
        gaps.into_iter().flat_map(|(key, bits)| key.to_le_bytes().into_iter().chain([bits])).collect()
    }

    fn outside_the_api(&self, name: &str) -> format::Class {
        let presence = &self.classes[name];
        let (mut non_sdk, mut members) = (Levels::NONE, BTreeMap::<u32, Levels>::new());
        for (&level, classes) in &self.sources.frameworks {
            let Some(built) = classes.get(name) else { continue };
            // Levels 14, 15 and 20 have no build of their own, and differ little from their neighbours.
            let levels = match level {
                16 => Levels::between(14, 16),
                19 => Levels::between(19, 20),
                _ => Levels::only(level),
            };
            non_sdk |= levels - presence.class;
            for member in built.members.keys() {
                let outside = levels - presence.members.get(member).copied().unwrap_or_default();
                *members.entry(fingerprint(&[member.0, member.1])).or_default() |= outside;
            }
        }
        members.retain(|_, levels| !levels.is_empty());
        format::Class { non_sdk, non_sdk_members: members.into_iter().collect(), ..Default::default() }
    }
}

#[derive(Default)]
struct Texts {
    bytes: Vec<u8>,
    offsets: HashMap<&'static str, Text>,
}

impl Texts {
    fn add(&mut self, text: &'static str) -> Text {
        *self.offsets.entry(text).or_insert_with(|| {
            let offset = Text(self.bytes.len() as u32);
            self.bytes.extend(text.bytes().chain([0]));
            offset
        })
    }
}
