//! What a build tool has resolved, by which a report names artifacts and says which version to pin.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::stored::read_versioned;
use super::{Finding, Report, Use};
use crate::Result;

/// The artifacts of a class path, in its order. docs/build-tools.md has the format.
#[derive(Debug, Deserialize)]
pub struct Dependencies {
    tool: Option<BuildTool>,
    artifacts: Vec<Artifact>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum BuildTool {
    Maven,
    Gradle,
}

#[derive(Debug, Deserialize)]
struct Artifact {
    file: PathBuf,
    /// `GROUP:NAME`
    name: String,
    version: String,
    /// The rule that has set the version, if no request has.
    #[serde(rename = "set-by")]
    set_by: Option<String>,
    #[serde(default)]
    requests: Vec<Request>,
}

/// One dependency on an artifact, with the version that it asks for.
#[derive(Debug, Deserialize)]
struct Request {
    version: String,
    /// The coordinates from the project to the one that has the dependency.
    path: Vec<String>,
}

impl Dependencies {
    /// Files are relative to the one that lists them.
    pub fn read(path: &Path) -> Result<Dependencies> {
        let mut dependencies: Dependencies = read_versioned(
            path,
            "dependencies",
            "a list of dependencies",
            "use a plugin of the same release as clinit",
        )?;
        for artifact in &mut dependencies.artifacts {
            artifact.file = path.parent().unwrap_or(path).join(&artifact.file);
        }
        Ok(dependencies)
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.artifacts.iter().map(|artifact| &*artifact.file)
    }

    /// Puts coordinates in the place of files, and says of each conflict how it came about.
    pub fn apply(&self, report: &mut Report) {
        let names = Names::of(&self.artifacts);
        for finding in &mut report.findings {
            // What is thrown stays as it is, but a hazard's message is ours.
            let own_message = (!finding.error.contains('.')).then_some(&mut finding.message);
            let advice = finding.notes.iter_mut().chain(&mut finding.help);
            for text in advice.chain(own_message).chain(finding.conflict.iter_mut().flatten()) {
                names.replace_in(text);
            }
            names.replace_in_uses(&mut finding.uses);
            self.explain_conflict(finding);
        }
        for unchecked in &mut report.unchecked {
            names.replace_in(&mut unchecked.what);
            names.replace_in_uses(&mut unchecked.uses);
        }
    }

    fn explain_conflict(&self, finding: &mut Finding) {
        let Some(parties) = &finding.conflict else { return };
        let [user, owner] =
            parties.each_ref().map(|party| self.artifacts.iter().find(|artifact| artifact.coordinates() == *party));
        // Mostly the user has lost its version of the owner. But an API may lose its version of an implementation, and
        // if the owner is optional to the user, it is a third artifact that asks for the two together.
        let overruled = user.zip(owner).and_then(|(user, owner)| {
            [(user, owner), (owner, user)]
                .into_iter()
                .find_map(|(asker, asked)| Some((asker, asked, asked.overruled_request_of(asker)?)))
                .or_else(|| Some((user, owner, owner.overruled_requests().min_by_key(|request| request.path.len())?)))
        });
        let Some((asker, asked, request)) = overruled else {
            finding.notes.extend([user, owner].into_iter().flatten().filter_map(Artifact::why_this_version));
            return;
        };
        finding.notes.extend(asked.why_this_version());
        finding.notes.push(format!("{}:{} lost, and is wanted by {}", asked.name, request.version, request.route()));
        finding.help = Some(format!(
            "{}, or use a release of {} that goes with {}",
            self.how_to_pin(&asked.name, &request.version),
            asker.name,
            asked.version
        ));
    }

    fn how_to_pin(&self, name: &str, version: &str) -> String {
        match self.tool {
            Some(BuildTool::Maven) => format!("pin {name} to {version} in <dependencyManagement>"),
            Some(BuildTool::Gradle) => format!("pin {name} to {version} with `implementation(\"{name}:{version}!!\")`"),
            None => format!("pin {name} to {version}"),
        }
    }
}

impl Artifact {
    fn coordinates(&self) -> String {
        format!("{}:{}", self.name, self.version)
    }

    /// A range, such as `[1.0,2.0)` or `1.+`, is left out, since it is nothing to pin to.
    fn overruled_requests(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(|request| request.version != self.version && !request.version.contains([',', '+']))
    }

    /// The nearest request for another version that `asker` makes, itself or through its dependencies.
    fn overruled_request_of(&self, asker: &Artifact) -> Option<&Request> {
        let asker = asker.coordinates();
        let distance = |request: &Request| request.path.iter().rev().position(|step| *step == asker);
        let own = self.overruled_requests().filter_map(|request| Some((distance(request)?, request)));
        own.min_by_key(|&(distance, _)| distance).map(|(_, request)| request)
    }

    fn why_this_version(&self) -> Option<String> {
        let nearest = |request: &&Request| (request.version != self.version, request.path.len());
        let request = self.requests.iter().min_by_key(nearest)?;
        let coordinates = self.coordinates();
        Some(match &self.set_by {
            Some(rule) => format!("{coordinates} is set by {rule}"),
            None if request.version == self.version => format!("{coordinates} is chosen by {}", request.route()),
            None => format!("{coordinates} is brought in by {}", request.route()),
        })
    }
}

impl Request {
    fn route(&self) -> String {
        self.path.join(" -> ")
    }
}

/// Each file as a report writes it, with its coordinates. The longest comes first, since one may start with another.
struct Names(Vec<(String, String)>);

impl Names {
    fn of(artifacts: &[Artifact]) -> Names {
        let name = |artifact: &Artifact| (artifact.file.display().to_string(), artifact.coordinates());
        let mut names: Vec<_> = artifacts.iter().map(name).filter(|(file, _)| !file.is_empty()).collect();
        names.sort_by_key(|(file, _)| Reverse(file.len()));
        Names(names)
    }

    fn replace_in(&self, text: &mut String) {
        for (file, coordinates) in &self.0 {
            if text.contains(file) {
                *text = text.replace(file, coordinates);
            }
        }
    }

    fn replace_in_uses(&self, uses: &mut [Use]) {
        for entry in uses {
            if let Some((file, coordinates)) = self.0.iter().find(|(file, _)| entry.location.starts_with(file)) {
                entry.location.replace_range(..file.len(), coordinates);
            }
        }
    }
}
