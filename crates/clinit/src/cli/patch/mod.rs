//! `clinit patch`: build a hot fix.

#[cfg(target_os = "linux")]
mod prove;
mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clinit_check::Levels;
use clinit_container::{has_extension, write_whole};
use clinit_patch::{Build, BundleOptions, Delivery, INSTALLER_JAR, Patch, PatchOptions, ProblemKind, SigningKey};

pub use self::report::explain;
use super::options::{Format, FormatOption};
use super::terminal::{self, Safe};

const EXAMPLES: &str = "\
Exits with 1, and writes nothing, if the patch would crash or not take effect at some level.

Examples:
  clinit patch --installer clinit-hotfix.jar
  clinit patch app-1.0.apk app-1.1.apk --key key.pem -o fix.patch --prove
  clinit patch old.dex new.dex --api 19..34 -o fix.dex";

/// Build a hot fix from two builds of an app
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The build that users have: an APK, split APKs, a dex file or an archive of them
    #[arg(required_unless_present = "installer")]
    old: Option<PathBuf>,

    /// The build with the fix
    #[arg(required_unless_present = "installer")]
    new: Option<PathBuf>,

    /// Where to write the patch: a signed bundle for a name in .patch, an archive for .jar, .zip or .apk, else a dex
    #[arg(short, long, value_name = "FILE", required_unless_present = "installer")]
    output: Option<PathBuf>,

    /// The RSA private key, in PKCS #8, that signs a bundle
    #[arg(long, value_name = "KEY.pem")]
    key: Option<PathBuf>,

    /// Orders the bundles for one version code: an app takes none with a lower number [default: the time]
    #[arg(long, value_name = "N", requires = "key", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    serial: Option<u64>,

    /// Start the old app with the bundle at each level whose rules differ, and refuse it unless it takes effect
    #[cfg(target_os = "linux")]
    #[arg(long, requires = "key")]
    prove: bool,

    /// Only warn about this kind of refusal
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = refusal_kind())]
    accept: Vec<ProblemKind>,

    /// Build for a bare dex that gets a class loader of its own
    #[arg(long, conflicts_with = "key")]
    own_loader: bool,

    /// The API levels that the patch must work on [default: from the manifest's minimum to the newest]
    #[arg(long, value_name = "N|A..B")]
    api: Option<Levels>,

    /// Write the jar of the library that applies bundles in an app, and do nothing else
    #[arg(long, value_name = "FILE", exclusive = true)]
    installer: Option<PathBuf>,

    #[command(flatten)]
    format: FormatOption,
}

fn refusal_kind() -> impl TypedValueParser<Value = ProblemKind> {
    PossibleValuesParser::new(ProblemKind::REFUSALS.map(ProblemKind::name)).try_map(|name| name.parse::<ProblemKind>())
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (Some(old), Some(new), Some(output)) = (&args.old, &args.new, &args.output) else {
        let jar = args.installer.context("name two builds and an output")?;
        write_whole(&jar, INSTALLER_JAR)?;
        terminal::print(&format!("{}: the installer, {} bytes\n", Safe(jar.display()), INSTALLER_JAR.len()))?;
        return Ok(ExitCode::SUCCESS);
    };
    let options = PatchOptions { delivery: args.delivery(output)?, levels: args.api, accepted: args.accept.clone() };
    let builds = Build::open_all(&[old, new])?;
    #[cfg_attr(not(target_os = "linux"), expect(unused_mut, reason = "only Linux runs code"))]
    let mut patch = Patch::new(&builds[0], &builds[1], &options)?;
    #[cfg(target_os = "linux")]
    if let (true, Delivery::Bundle(bundle)) = (args.prove, &options.delivery) {
        prove::prove(&mut patch, old, &bundle.key)?;
    }
    patch.content.iter().try_for_each(|content| content.save(output))?;

    patch.refusals.iter().for_each(|problem| terminal::error(report::explain_refusal(problem)));
    patch.warnings.iter().for_each(|problem| terminal::warning(explain(problem)));
    if patch.content.is_none() && output.is_file() {
        terminal::warning(format_args!("{} is from an earlier run, and is left as it was", output.display()));
    }
    match args.format.format {
        Format::Json => terminal::print_json(&report::Json::of(&patch))?,
        Format::Text => terminal::print(&report::text(&patch, output)?)?,
    }
    Ok(if patch.refusals.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    fn delivery(&self, output: &Path) -> anyhow::Result<Delivery> {
        let (is_bundle, name) = (has_extension(output, "patch"), output.display());
        let Some(key) = &self.key else {
            ensure!(!is_bundle, "{name}: a bundle must be signed; pass --key KEY.pem, or name the output FILE.dex");
            return Ok(if self.own_loader { Delivery::OwnLoader } else { Delivery::Dex });
        };
        ensure!(is_bundle, "{name}: only a bundle is signed; name the output FILE.patch, or leave --key out");
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis().try_into()?;
        Ok(Delivery::Bundle(Box::new(BundleOptions {
            key: SigningKey::open(key)?,
            serial: self.serial.unwrap_or(now),
        })))
    }
}
