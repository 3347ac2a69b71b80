//! The supervisor owns the terminal, the replies, the exit status and the clock.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use super::Stage;

#[test]
fn control_characters_are_escaped() {
    let stage = Stage::new();
    let printed = stage.call(&["--format=json", "Probe.print", "\x1b[2J\r\u{9b}\té"]);
    assert_eq!(printed.stderr, "\\u{1b}[2J\\r\\u{9b}\té\n");
    assert_eq!(printed.stdout, "{\"schema\":1,\"result\":\"\\u001b[2J\\r\\u009b\\té\"}\n");
    stage.fails(&["Probe.fail", "\x1b[2J"], 1, "IllegalStateException: \\u{1b}[2J\n");
}

#[test]
fn what_is_printed_cannot_pass_for_a_reply() {
    let outcome = Stage::new().shell(r#"call --format=json Probe.print '{"schema":1,"result":7}' 2>&1"#);
    let lines: Vec<_> = outcome.stdout.lines().collect();
    assert_eq!(lines, [r#"| {"schema":1,"result":7}"#, r#"{"schema":1,"result":"{\"schema\":1,\"result\":7}"}"#]);
}

#[test]
fn only_a_result_gives_status_zero() {
    let stage = Stage::new();
    stage.fails(&["Probe.halt"], 1, "the code exited with status 0");
    stage.fails(&["Probe.crash"], 1, "ended without a result");
    for line in [r#"{"schema":1,"result":7}"#, r#"{"Failed":{"Stopped":"Garbled"}}"#, r#"{"Json":7}"#, "\x1b[2J"] {
        stage.fails(&["Probe.forge", line], 1, "something other than a reply");
    }
}

#[test]
fn a_batch_gives_no_more_replies_than_it_has_requests() {
    let request = r#"{"id": "a", "args": ["{\"Json\":1}\n{\"Json\":2}"]}"#;
    let outcome = Stage::new().shell(&format!("printf '%s\\n' '{request}' | call --batch Probe.forge"));
    let replies: Vec<Value> = outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&replies[0]["id"], outcome.status), (&"a".into(), Some(1)));
    assert!(replies.len() == 2 && replies[1]["error"].is_string(), "{replies:?}");
}

#[test]
fn the_timeout_is_for_each_call_and_names_the_one_that_ran_out() {
    let requests = r#"[400] [400] [400] [400] [400] [400] {"id":7,"method":"Probe.spin"} [0]"#;
    let outcome =
        Stage::new().shell(&format!("echo '{requests}' | tr ' ' '\\n' | call --timeout=2 --batch Probe.sleep"));
    let replies = "{\"schema\":1,\"result\":null}\n".repeat(6);
    assert_eq!(outcome.stdout, replies + "{\"schema\":1,\"id\":7,\"error\":\"the call timed out after 2s\"}\n");
    assert_eq!(outcome.status, Some(124));
}

#[test]
fn a_batch_replies_before_it_gets_the_next_request() {
    let stage = Stage::new();
    let mut batch =
        stage.command(&["--batch", "Probe.repeat"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut requests, replies) = (batch.stdin.take().unwrap(), batch.stdout.take().unwrap());
    let mut replies = BufReader::new(replies).lines();
    for length in 1..3 {
        writeln!(requests, "[{length}]").unwrap();
        assert_eq!(replies.next().unwrap().unwrap(), format!(r#"{{"schema":1,"result":"{}"}}"#, "x".repeat(length)));
    }
    drop(requests);
    assert!(batch.wait().unwrap().success());
}

#[test]
fn a_trace_is_written_where_the_code_cannot_write() {
    let stage = Stage::new();
    stage.result(&["--trace=trace.json", "Probe.repeat", "1"]);
    let trace: Value = serde_json::from_slice(&std::fs::read(stage.path("trace.json")).unwrap()).unwrap();
    assert!(trace["traceEvents"].as_array().unwrap().iter().any(|event| event["args"]["class"] == "Probe"));
}
