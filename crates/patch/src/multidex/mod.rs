//! Lays classes out over `classes.dex`, `classes2.dex` and so on.

mod folder;
mod main_dex;
mod summary;

use std::path::{Path, PathBuf};

use clinit_container::dex_entry_name;
use clinit_dex::{DexFile, MethodIdx, TypeIdx};
use hashbrown::HashMap;
use indexmap::IndexMap;

use self::main_dex::{MainDex, runs_on_dalvik};
pub use self::summary::{DexSummary, PackageUse};
use crate::class_set::ClassSet;
use crate::tree::{Class, Detail, Id, Pool};
use crate::write::{IdSet, version_for, write};
use crate::{Build, Error, Problem, ProblemKind, Result, preverify};

#[derive(Clone, Copy, Debug)]
pub struct MultidexOptions<'a> {
    /// The most methods, the most fields and the most types that one file may name.
    pub max_refs: u32,
    pub main_dex_list: Option<&'a Path>,
    /// Keep Dalvik from pre-verifying any class.
    pub no_preverify: bool,
}

#[derive(Debug)]
pub struct Multidex {
    pub files: Vec<DexFile>,
    pub warnings: Vec<Problem>,
}

impl Multidex {
    pub fn new(builds: &[Build], options: MultidexOptions) -> Result<Multidex> {
        let mut pool = Pool::default();
        let program = ClassSet::new(builds.iter().flat_map(|build| &build.dex_files), &mut pool)?;
        refuse_duplicates(&program, &pool)?;
        // In order of name, so that a package stays together and the input's layout does not show.
        let mut types = Vec::from_iter(program.types());
        types.sort_by_cached_key(|&ty| pool.descriptor(ty).into_owned());
        let is_marked = options.no_preverify || program.marker.is_some();
        let marks = is_marked.then(|| Marks::new(&program, &types, &mut pool)).transpose()?;
        let marked = |class| marks.iter().fold(class, |class, marks| marks.apply(class));

        let main = MainDex::choose(builds, options.main_dex_list, &program, &pool)?;
        let needs = program.map(&types, Detail::Everything, |class| (class.ty, distinct_ids(&marked(class))))?;
        let (groups, crowded_out) = pack(IndexMap::from_iter(needs), &main, options.max_refs, &pool)?;

        let mut files = Vec::new();
        let mut add_file = |classes: &[Class], version| {
            let what = dex_entry_name(files.len());
            write(&pool, classes, version).map(|file| files.push(file)).map_err(|cause| Error::Write { what, cause })
        };
        for group in &groups {
            let version = version_for(group.iter().map(|&ty| program.version(ty)));
            add_file(&program.map(group, Detail::Everything, marked)?, version)?;
        }
        marks.map_or(Ok(()), |marks| add_file(&[marks.class], version_for([].into_iter())))?;

        let mut warnings = main.warnings;
        warnings.extend(crowded_out_warning(&crowded_out, &pool));
        warnings.extend(installer_warning(builds, &pool).filter(|_| groups.len() > 1));
        Ok(Multidex { files, warnings })
    }

    pub fn summaries(&self) -> Vec<DexSummary> {
        self.files.iter().enumerate().map(|(index, file)| DexSummary::new(dex_entry_name(index), file)).collect()
    }

    pub fn save(&self, folder: &Path, inputs: &[PathBuf]) -> Result<()> {
        folder::save(folder, &self.files, inputs)
    }
}

fn refuse_duplicates(program: &ClassSet, pool: &Pool) -> Result<()> {
    let Some(&(class, second)) = program.duplicates.first() else { return Ok(()) };
    let (first, second, count) = (program.location(class).into(), second.into(), program.duplicates.len());
    Err(Error::Duplicate { class: pool.java_name(class), first, second, count })
}

/// What keeps the classes from being pre-verified.
struct Marks {
    class: Class,
    carriers: HashMap<TypeIdx, MethodIdx>,
}

impl Marks {
    fn new(program: &ClassSet, types: &[TypeIdx], pool: &mut Pool) -> Result<Marks> {
        let outlines = program.map(types, Detail::Outline, |class| class)?;
        let carriers = outlines.iter().filter_map(|class| Some((class.ty, preverify::carrier(class, pool)?))).collect();
        Ok(Marks { class: preverify::marker_class(pool), carriers })
    }

    fn apply(&self, mut class: Class) -> Class {
        if let Some(&carrier) = self.carriers.get(&class.ty) {
            preverify::mark(&mut class, carrier, self.class.ty);
        }
        class
    }
}

fn distinct_ids(class: &Class) -> Vec<Id> {
    let mut ids = hashbrown::HashSet::new();
    class.visit_ids(&mut |id| _ = ids.insert(id));
    ids.into_iter().collect()
}

/// Fills one file after another. Gives the classes of each, and those wanted in the first that it had no room for.
fn pack(
    needs: IndexMap<TypeIdx, Vec<Id>>,
    main: &MainDex,
    max_refs: u32,
    pool: &Pool,
) -> Result<(Vec<Vec<TypeIdx>>, Vec<TypeIdx>)> {
    let mut ids = IdSet::new(pool);
    let needs_of = |class: &TypeIdx| needs[class].iter().copied();
    ids.try_extend(main.required.iter().flat_map(needs_of), max_refs)
        .map_err(|overflow| Error::MainDexFull { classes: main.required.len(), overflow })?;
    let (mut placed, mut crowded_out) = (main.required.clone(), Vec::new());
    for class in &main.wanted {
        match ids.try_extend(needs_of(class), max_refs) {
            Ok(()) => _ = placed.insert(*class),
            Err(_) => crowded_out.push(*class),
        }
    }
    let (mut groups, mut group) = (Vec::new(), Vec::from_iter(placed.clone()));
    for class in needs.keys().filter(|&class| !placed.contains(class)) {
        if ids.try_extend(needs_of(class), max_refs).is_err() {
            groups.push(std::mem::take(&mut group));
            ids.clear();
            ids.try_extend(needs_of(class), max_refs)
                .map_err(|overflow| Error::ClassTooLarge { class: pool.java_name(*class), overflow })?;
        }
        group.push(*class);
    }
    groups.push(group);
    Ok((groups, crowded_out))
}

fn crowded_out_warning(classes: &[TypeIdx], pool: &Pool) -> Option<Problem> {
    let problem = Problem::new(
        ProblemKind::MainDex,
        "the main dex has no room for classes that start-up code names, and Dalvik may then fail to find them",
        "move the code that names them out of the classes that run before MultiDex.install",
    );
    problem.about(classes.iter().map(|&ty| pool.java_name(ty)))
}

/// Whatever installs more dex files must name the loader's array of them.
fn installer_warning(builds: &[Build], pool: &Pool) -> Option<Problem> {
    let is_for_dalvik = builds.iter().filter_map(|build| build.manifest.as_ref()).any(runs_on_dalvik);
    (is_for_dalvik && pool.find_string("dexElements").is_none()).then(|| {
        Problem::new(
            ProblemKind::MainDex,
            "the app supports Dalvik, which reads only classes.dex, and has no code that installs the other files",
            "call MultiDex.install from the Application's attachBaseContext, or raise minSdkVersion to 21",
        )
    })
}
