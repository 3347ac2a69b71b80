//! A crate depends only on those that the architecture's table puts below it.

use std::collections::BTreeMap;

pub const ORDER_FILE: &str = "docs/architecture.md";

/// These serve the tests. They are not in the table, and may depend on any crate.
const FOR_TESTS: [&str; 2] = ["fuzzkit", "testkit"];

/// The row of each crate in the table, counted from the top.
pub struct Order(BTreeMap<String, usize>);

impl Order {
    /// Reads the table whose first column is headed "Crate". A row may name several, which are then independent.
    pub fn parse(markdown: &str) -> Order {
        let from_heading = markdown.lines().skip_while(|line| !line.starts_with("| Crate |"));
        let mut rows = BTreeMap::new();
        for (row, line) in from_heading.take_while(|line| line.starts_with('|')).enumerate() {
            let first_cell = line.split('|').nth(1).unwrap_or_default();
            let quoted = first_cell.split('`').skip(1).step_by(2);
            rows.extend(quoted.map(|name| (name.to_owned(), row)));
        }
        Order(rows)
    }

    /// What is wrong with the dependencies in a crate's `Cargo.toml`. Those of its tests do not count.
    pub fn faults_of(&self, name: &str, manifest: &str) -> anyhow::Result<Vec<String>> {
        if FOR_TESTS.contains(&name) {
            return Ok(Vec::new());
        }
        let Some(own_row) = self.0.get(name) else { return Ok(vec![format!("{ORDER_FILE}: no row for `{name}`")]) };
        let mut misplaced = workspace_dependencies(&manifest.parse()?);
        misplaced.retain(|used| self.0.get(used).is_none_or(|row| row <= own_row));
        let describe = |used| format!("crates/{name}: depends on `{used}`, which {ORDER_FILE} does not put below it");
        Ok(misplaced.into_iter().map(describe).collect())
    }
}

/// The crates of this workspace that a manifest depends on, for any target, without their `clinit-`.
fn workspace_dependencies(manifest: &toml::Table) -> Vec<String> {
    let targets = manifest.get("target").and_then(toml::Value::as_table).into_iter().flat_map(toml::Table::values);
    let mut names = Vec::new();
    for section in targets.filter_map(toml::Value::as_table).chain([manifest]) {
        let dependencies = section.get("dependencies").and_then(toml::Value::as_table);
        for package in dependencies.into_iter().flat_map(toml::Table::keys) {
            let name = package.strip_prefix("clinit-").or((package == "clinit").then_some(package));
            names.extend(name.map(String::from));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn only_a_lower_row_may_be_depended_on() {
        let order = Order::parse("| Crate | Job |\n|---|---|\n| `top` | Uses `low`. |\n| `a`, `b` | |\n| `low` | |\n");
        let faults = |name, manifest| order.faults_of(name, manifest).unwrap().len();
        assert_eq!(
            faults("a", "[dependencies]\nclinit-low = '1'\nlibc = '1'\n[dev-dependencies]\nclinit-top = '1'"),
            0
        );
        assert_eq!(faults("a", "[dependencies]\nclinit-b = '1'"), 1);
        assert_eq!(faults("low", "[target.'cfg(unix)'.dependencies]\nclinit-top = '1'"), 1);
        assert_eq!(faults("unlisted", ""), 1);
    }
}
