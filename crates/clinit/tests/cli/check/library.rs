//! The `clinit` crate's own API.

use clinit::{Baseline, Graph, Loader, Mapping, Severity};

use super::*;

#[test]
fn the_library_gives_what_the_command_prints() {
    let project = Project::drifted(&[]);
    let [main, new, old] = ["main.jar", "new.jar", "old.jar"].map(|name| project.path(name));
    let program = Graph::of([&main, &new]).loader(Loader::new("old", [&old]).parent("app")).open().unwrap();
    let report = program.check();
    let finding = report.findings().next().unwrap();
    assert_eq!((finding.severity(), finding.symbol(), finding.api_levels()), (Severity::Error, SIZE, None));
    assert_eq!(
        finding.uses().map(|site| (site.method(), site.line())).collect::<Vec<_>>(),
        [("Lapp/Main;->start()V", Some(4))]
    );
    let mut command = crate::command(&project.path(""));
    assert_eq!(
        report.to_string(),
        clinit_testkit::run(command.arg("check").args([&main, &new]).arg("--plugin").arg(&old)).stdout
    );

    assert_eq!(program.which("lib.Gone", "old").unwrap().location(), old.to_str());
    assert_eq!(program.which("lib.Gone", "app").unwrap().loader(), None);
    assert!(program.which("lib.Gone", "guest").is_err());

    let on_android = Graph::of([&main, &new]).api_levels(21..=30).open().unwrap().check();
    assert_eq!(on_android.findings().next().unwrap().api_levels(), Some(21..=30));
    for graph in [Graph::new(), Graph::of([project.path("absent.jar")]), Graph::of([&main]).api_levels(1..=99)] {
        assert!(graph.open().is_err(), "{graph:?}");
    }
}

#[test]
fn the_library_takes_the_files_of_the_command() {
    let project = Project::drifted(&[
        file("v1.json", fixture("baseline-v1.json")),
        file("mapping.txt", "com.example.Sizes -> lib.Lib:\n    int measure(int) -> size\n"),
        file("src/app/Main.java", MAIN),
    ]);
    let report = Graph::of(["main.jar", "new.jar"].map(|name| project.path(name))).open().unwrap().check();
    assert!(report.to_sarif(project.path("")).unwrap().contains(r#""uri": "src/app/Main.java""#));

    let accepted = report.clone().with_baseline(&Baseline::read(project.path("v1.json")).unwrap());
    assert_eq!((accepted.findings().len(), accepted.suppressed()), (0, 2));
    Baseline::of(&report).write(project.path("written.json")).unwrap();
    assert_eq!(fs::read_to_string(project.path("written.json")).unwrap(), fixture("baseline-v1.json"));
    assert!(Baseline::of(&report).write(project.path("main.jar")).is_err());

    let restored = report.with_mapping(&Mapping::read(project.path("mapping.txt")).unwrap());
    assert_eq!(restored.findings().next().unwrap().symbol(), "Lcom/example/Sizes;->measure(I)I");
}
