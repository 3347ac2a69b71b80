//! Resolving class paths. Each is a Maven module, and one run of Maven resolves all that are new.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, ensure};

const RESOLVE: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath";
const CLASS_PATH_FILE: &str = "class-path.txt";

/// A folder with a POM. All that is built from its class path is kept there too.
pub struct Module {
    pub folder: PathBuf,
}

impl Module {
    /// Of two coordinates for one artifact, the first counts. The folder is emptied if its POM was another.
    pub fn prepare(root: &Path, name: &str, bom: Option<&str>, coordinates: &[String]) -> anyhow::Result<Module> {
        let (folder, pom) = (root.join(name), pom(name, bom, coordinates)?);
        let file = folder.join("pom.xml");
        if fs::read_to_string(&file).ok().as_ref() != Some(&pom) {
            if folder.exists() {
                fs::remove_dir_all(&folder)?;
            }
            clinit_testkit::write(file, pom);
        }
        Ok(Module { folder })
    }

    /// The jars in Maven's order, less those of the artifacts that are named.
    pub fn jars(&self, without: &[String]) -> anyhow::Result<Vec<PathBuf>> {
        let listed = fs::read_to_string(self.folder.join(CLASS_PATH_FILE)).context("Maven did not resolve it")?;
        let mut jars: Vec<_> = env::split_paths(&listed).collect();
        // A repository keeps a jar in ARTIFACT/VERSION/.
        let is_of = |jar: &Path, artifact| jar.ancestors().nth(2).is_some_and(|folder| folder.ends_with(artifact));
        jars.retain(|jar| !without.iter().any(|artifact| is_of(jar, artifact)));
        Ok(jars)
    }

    pub fn run_goal(&self, goal: &str) -> anyhow::Result<()> {
        maven(&self.folder, &[goal])
    }
}

pub fn resolve<'a>(root: &Path, modules: impl Iterator<Item = &'a Module>) -> anyhow::Result<()> {
    let mut listed = String::new();
    for module in modules.filter(|module| !module.folder.join(CLASS_PATH_FILE).exists()) {
        listed += &format!("<module>{}</module>\n", module.folder.strip_prefix(root)?.display());
    }
    if listed.is_empty() {
        return Ok(());
    }
    let all = project("all", &format!("<packaging>pom</packaging><modules>\n{listed}</modules>"));
    fs::write(root.join("pom.xml"), all)?;
    maven(root, &["--fail-at-end", RESOLVE, "-DincludeScope=runtime", &format!("-Dmdep.outputFile={CLASS_PATH_FILE}")])
}

fn maven(folder: &Path, arguments: &[&str]) -> anyhow::Result<()> {
    let mut command = Command::new("mvn");
    let status = command.args(["--quiet", "--batch-mode"]).args(arguments).current_dir(folder).status();
    ensure!(status.context("cannot run mvn")?.success(), "Maven failed in {}", folder.display());
    Ok(())
}

fn pom(name: &str, bom: Option<&str>, coordinates: &[String]) -> anyhow::Result<String> {
    let mut body = String::new();
    if let Some(bom) = bom {
        let import = dependency(bom, "<type>pom</type><scope>import</scope>")?;
        body += &format!("<dependencyManagement><dependencies>\n{import}</dependencies></dependencyManagement>\n");
    }
    body += "<dependencies>\n";
    let mut artifacts = Vec::new();
    for coordinate in coordinates {
        let artifact: Vec<_> = coordinate.split(':').take(2).collect();
        if !artifacts.contains(&artifact) {
            artifacts.push(artifact);
            body += &dependency(coordinate, "")?;
        }
    }
    Ok(project(name, &(body + "</dependencies>")))
}

fn dependency(coordinate: &str, more: &str) -> anyhow::Result<String> {
    let mut parts = coordinate.split(':');
    let (group, artifact) = parts.next().zip(parts.next()).with_context(|| format!("{coordinate} has no group"))?;
    let version = parts.next().map(|version| format!("<version>{version}</version>")).unwrap_or_default();
    Ok(format!(
        "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>{version}{more}</dependency>\n"
    ))
}

fn project(name: &str, body: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion>\n\
         <groupId>corpus</groupId><artifactId>{name}</artifactId><version>1</version>\n{body}</project>\n"
    )
}
