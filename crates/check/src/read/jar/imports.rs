//! The packages that a manifest imports for OSGi. Many libraries state them, whether or not they run in a container.

use std::collections::HashSet;

use clinit_container::Manifest;
use clinit_model::descriptor::internal_name;

pub(super) fn required_packages(manifest: &Manifest) -> HashSet<String> {
    manifest.main.get("Import-Package").map(required_in).unwrap_or_default()
}

/// OSGi Core §3.6.4. Clauses are parted by commas, and a quoted range of versions has one too.
fn required_in(header: &str) -> HashSet<String> {
    let mut is_quoted = false;
    let clauses = header.split(|letter| {
        is_quoted ^= letter == '"';
        letter == ',' && !is_quoted
    });
    let required = clauses.filter(|clause| !clause.replace('"', "").contains("resolution:=optional"));
    let packages = required.flat_map(|clause| clause.split(';').take_while(|part| !part.contains('=')));
    packages.map(|package| internal_name(package.trim())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_import_is_required_unless_it_says_otherwise() {
        let header = r#"a.b;a.c;version="[1.0,2)",d.e;resolution:=optional,f;resolution:="optional", g"#;
        let mut required = Vec::from_iter(super::required_in(header));
        required.sort();
        assert_eq!(required, ["a/b", "a/c", "g"]);
    }
}
