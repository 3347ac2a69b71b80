//! Times clinit beside `java`, and prints the table of `docs/performance.md`.
//!
//! `cargo bench` runs every workload; `cargo bench -- NAME` those whose names contain `NAME`.

#[cfg(target_os = "linux")]
mod measure;
#[cfg(target_os = "linux")]
mod race;
#[cfg(target_os = "linux")]
mod workloads;

#[cfg(target_os = "linux")]
fn main() {
    let filters: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    println!("| Workload | {} |", race::Runner::ALL.map(race::Runner::heading).join(" | "));
    println!("|---|{}", "--:|".repeat(race::Runner::ALL.len()));
    for workload in workloads::all().into_iter().filter(|workload| is_wanted(&workload.name)) {
        let cells: Vec<String> = race::run(&workload).iter().map(ToString::to_string).collect();
        println!("| {} | {} |", workload.name, cells.join(" | "));
    }
}

#[cfg(not(target_os = "linux"))]
fn main() {
    panic!("clinit runs code only on Linux");
}
