//! The report as one page. It has no script and loads nothing, so a name from the program can only be text.

use std::cmp::Reverse;
use std::io::{self, Write};

use clinit_container::{PAGE_START, Safe};

use crate::{Event, RunReport, count_of_classes};

const SLOWEST_ROWS: usize = 50;
/// A browser takes long to lay out more.
const LOAD_ROWS: usize = 30_000;

pub fn write(out: &mut dyn Write, report: &RunReport) -> io::Result<()> {
    writeln!(out, r#"{PAGE_START}<meta charset="utf-8"><title>Class loading in a run</title>"#)?;
    writeln!(
        out,
        r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#
    )?;
    writeln!(out, "<style>{}</style><h1>Class loading in a run</h1>", include_str!("page.css"))?;
    if report.omitted_events > 0 {
        writeln!(out, "<p>The trace was full, and lacks the last {} steps.</p>", report.omitted_events)?;
    }
    [loader_tree, leaks, duplicates, timeline, loads].into_iter().try_for_each(|section| section(out, report))
}

fn text(name: &str) -> String {
    quick_xml::escape::escape(Safe(name).to_string()).into_owned()
}

fn loader_tree(out: &mut dyn Write, report: &RunReport) -> io::Result<()> {
    writeln!(out, r#"<section id="loaders"><h2>Loaders</h2>"#)?;
    for loader in &report.loaders {
        let (name, classes, depth) = (text(&loader.name), count_of_classes(loader.classes), loader.depth);
        writeln!(out, r#"<p style="margin-left: calc({depth} * 1.5rem)"><b>{name}</b> has defined {classes}</p>"#)?;
    }
    writeln!(out, "</section>")
}

fn leaks(out: &mut dyn Write, report: &RunReport) -> io::Result<()> {
    writeln!(
        out,
        r#"<section id="leaks"><h2>The program's loaders that were reachable at exit: {}</h2>"#,
        report.leaks.len()
    )?;
    for leak in &report.leaks {
        let path: Vec<_> = leak.path.iter().map(|step| text(step)).collect();
        writeln!(
            out,
            "<h3>{}</h3><p>{}</p><p><b>{}</b></p>",
            text(&leak.heading()),
            path.join(" &rarr; "),
            text(&leak.help)
        )?;
    }
    writeln!(out, "</section>")
}

fn duplicates(out: &mut dyn Write, report: &RunReport) -> io::Result<()> {
    writeln!(
        out,
        r#"<section id="duplicates"><h2>Classes that several loaders defined: {}</h2><table>"#,
        report.duplicates.len()
    )?;
    for duplicate in &report.duplicates {
        writeln!(out, "<tr><td>{}<td>{}", text(&duplicate.class), text(&duplicate.loaders.join(", ")))?;
    }
    writeln!(out, "</table></section>")
}

fn timeline(out: &mut dyn Write, report: &RunReport) -> io::Result<()> {
    let end = report.events.iter().map(|event| event.start_micros.saturating_add(event.micros)).max();
    let (end, mut slowest) = (end.unwrap_or_default().max(1) as f64, Vec::from_iter(&report.events));
    slowest.sort_by_key(|event| Reverse(event.micros));
    writeln!(
        out,
        r#"<section id="timeline"><h2>The slowest steps</h2><p>A step's time includes the steps that it set off.</p>"#
    )?;
    writeln!(
        out,
        r#"<table><tr><th>Step<th class="number">ms<th class="lane">When, in the first {:.0} ms"#,
        end / 1e3
    )?;
    for Event { verb, class, start_micros, micros, .. } in slowest.into_iter().take(SLOWEST_ROWS) {
        let [left, width] = [start_micros, micros].map(|&time| 100.0 * time as f64 / end);
        let colour = if verb == "initialize" { " initialize" } else { "" };
        writeln!(out, r#"<tr><td>{} {}<td class="number">{:.1}"#, text(verb), text(class), *micros as f64 / 1e3)?;
        writeln!(out, r#"<td><div class="bar{colour}" style="margin-left: {left:.2}%; width: {width:.2}%"></div>"#)?;
    }
    writeln!(out, "</table></section>")
}

fn loads(out: &mut dyn Write, report: &RunReport) -> io::Result<()> {
    let mut loads: Vec<_> = report.events.iter().filter(|event| event.verb == "load").collect();
    loads.sort_by_key(|event| event.start_micros);
    writeln!(out, r#"<section id="loads"><h2>Why each class was loaded</h2><details>"#)?;
    writeln!(out, "<summary>{} of {} loads, in order</summary>", loads.len().min(LOAD_ROWS), loads.len())?;
    writeln!(out, "<table><tr><th>Class<th>Loader<th>From<th>Needed by")?;
    for Event { class, loader, source, trigger, error, .. } in loads.into_iter().take(LOAD_ROWS) {
        let outcome = error.as_ref().or(source.as_ref()).map_or("", String::as_str);
        writeln!(out, "<tr><td>{}<td>{}<td>{}<td>{}", text(class), text(loader), text(outcome), text(trigger))?;
    }
    writeln!(out, "</table></details></section>")
}
