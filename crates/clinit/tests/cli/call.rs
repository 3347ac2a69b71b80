//! `clinit call`.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;

use clinit_testkit::{Outcome, jar, write};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::android::{classes_of, dex_of};
use crate::{clinit, command};

const VAULT: &str = r#"
package p;
import android.content.Context;
import java.io.*;
import java.util.*;

class Base {
    static String inherited() { return "base"; }
}

public class Vault extends Base {
    enum Colour { RED }

    static class Single {
        static final Single INSTANCE = new Single("kept");
        final String name;
        Single(String name) { this.name = name; }
        String name() { return name; }
    }

    static int calls;
    final int key;

    Vault() { this(1); }
    Vault(int key) { this.key = key; }
    Vault(String key) { this(key.length()); }

    private byte[] xor(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) bytes[i] ^= key;
        return bytes;
    }

    static String pick(int value) { return "int " + value; }
    static String pick(String value) { return "text " + value; }
    static String all(boolean z, byte b, char c, long j, float f, Integer boxed) { return "" + z + b + c + j + f + boxed; }
    static Object[] objects(int[] numbers, List<?> list, Colour colour, File file) { return new Object[] {numbers, list, colour, file}; }
    static String same(String text) { return text; }
    static byte[] pad(String transformation) throws Exception {
        javax.crypto.Cipher cipher = javax.crypto.Cipher.getInstance(transformation);
        cipher.init(javax.crypto.Cipher.ENCRYPT_MODE, new javax.crypto.spec.SecretKeySpec(new byte[16], "AES"));
        return cipher.doFinal();
    }
    static double half(double value) { return value / 2; }
    static String where(Context context, String suffix) { return context.getPackageName() + suffix; }
    static int count() { System.out.println("noise"); return ++calls; }
    static void fail() { throw new IllegalStateException("no"); }
    static void exit() { System.exit(0); }
    static void spin() { while (true) {} }
    static int hoard() { return Arrays.copyOf(new byte[0], 64 << 20).length; }

    static void write(String path) throws IOException { new FileOutputStream(path).close(); }
    static void connect(int port) throws IOException { new java.net.Socket("127.0.0.1", port).close(); }
    static int start() throws Exception { return new ProcessBuilder("true").start().waitFor(); }
    static void library() { System.loadLibrary("absent"); }
}"#;

fn stage() -> TempDir {
    let stage = tempfile::tempdir().unwrap();
    write(stage.path().join("vault.dex"), dex_of(&[("p/Vault.java", VAULT)]));
    stage
}

fn call(folder: &Path, args: &[&str]) -> Outcome {
    clinit(folder, &[&["call", "--device=device", "-cp", "vault.dex"], args].concat())
}

fn batch(folder: &Path, args: &[&str], requests: &str) -> (Option<i32>, Vec<Value>) {
    write(folder.join("requests"), requests);
    let mut command = command(folder);
    command
        .args(["call", "-cp", "vault.dex", "--batch"])
        .args(args)
        .stdin(File::open(folder.join("requests")).unwrap());
    let output = command.output().unwrap();
    let replies = String::from_utf8(output.stdout).unwrap();
    (output.status.code(), replies.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[test]
fn arguments_and_results_go_by_type() {
    let cases = [
        ("p.Vault.inherited", json!([]), json!("base")),
        ("p.Vault.xor", json!(["00fF"]), json!("01fe")),
        ("p.Vault.pick(int)", json!(["-0x10"]), json!("int -16")),
        ("p.Vault.pick(String)", json!([7]), json!("text 7")),
        ("Lp/Vault;->pick(I)Ljava/lang/String;", json!([7]), json!("int 7")),
        ("p.Vault.all", json!([true, "0xff", "c", 1_i64 << 40, 0.5, "null"]), json!("true-1c10995116277760.5null")),
        ("p.Vault.objects", json!(["[1,2]", ["a", 1], "RED", "a/b"]), json!([[1, 2], "[a, 1]", "RED", "a/b"])),
        ("p.Vault.same", json!([[0xd800, 97]]), json!([0xd800, 97])),
        ("p.Vault.same", json!([null]), json!(null)),
        ("p.Vault.half", json!(["NaN"]), json!("NaN")),
        // From `openssl enc -aes-128-ecb -K 0 < /dev/null`.
        ("p.Vault.pad", json!(["AES/ECB/PKCS7Padding"]), json!("0143db63ee66b0cdff9f69917680151e")),
        ("p.Vault.where", json!(["!"]), json!("clinit.call!")),
        ("p.Vault.Single.name", json!([]), json!("kept")),
    ];
    let requests = cases.iter().map(|(method, args, _)| format!("{}\n", json!({"method": method, "args": args})));
    let (status, replies) = batch(stage().path(), &[], &requests.collect::<String>());
    assert_eq!(replies, cases.map(|(_, _, result)| json!({"schema": 1, "result": result})));
    assert_eq!(status, Some(0));
}

#[test]
fn a_batch_keeps_its_state_and_goes_on_after_a_failure() {
    let requests = "\u{feff}[]\r\n\r\n{\"id\": \"x\"}\r\n{\"method\": \"p.Vault.fail\"}\n{oops\n[1]\n[]";
    let (status, replies) = batch(stage().path(), &["p.Vault.count"], requests);
    assert_eq!(replies[..2], [json!({"schema": 1, "result": 1}), json!({"schema": 1, "id": "x", "result": 2})]);
    assert_eq!(replies[2]["exception"]["class"], "java.lang.IllegalStateException");
    assert!(replies[3]["error"].as_str().unwrap().starts_with("line 5: "), "{}", replies[3]);
    assert!(replies[4]["error"].as_str().unwrap().contains("no p.Vault.count takes 1 argument"));
    assert_eq!((&replies[5]["result"], status), (&json!(3), Some(2)));
}

#[test]
fn one_call_prints_its_result_alone() {
    let stage = stage();
    write(stage.path().join("vault.jar"), fs::read(jar(classes_of(&[("p/Vault.java", VAULT)]))).unwrap());
    let cases: &[(&[&str], i32, &str, &str)] = &[
        (&["p.Vault.count"], 0, "1\n", "noise"),
        (&["--new", "3", "p.Vault(int).xor", "00"], 0, "03\n", ""),
        (&["--new", "3", "p.Vault(String).xor(byte[])", "00"], 0, "01\n", ""),
        (&["--new", "3", "p.Vault.xor", "00"], 2, "", "write p.Vault(TYPES).xor"),
        (&["p.Vault.Inherited"], 2, "", "did you mean inherited?"),
        (&["p.Vault.half", "-2e21"], 0, "-1.0E21\n", ""),
        (&["--format=json", "p.Vault.half", "1"], 0, "{\"schema\":1,\"result\":0.5}\n", ""),
        (&["-cp", "vault.jar", "p.Vault.inherited"], 0, "base\n", ""),
        (&["p.Vault.fail"], 1, "", "IllegalStateException: no\n\tat p.Vault.fail(Vault.java:"),
        (&["p.Vault.exit"], 1, "", "exited with status 0"),
        (&["-Xmx32m", "p.Vault.hoard"], 1, "", "OutOfMemoryError"),
        (&["--timeout", "0.2", "p.Vault.spin"], 124, "", "timed out"),
        (&["p.Vault.pick", "1"], 2, "", "java.lang.String p.Vault.pick(int)"),
        (&["p.Vault.xor", "0"], 2, "", "argument 1: \"0\" is no byte[]"),
        (&["p.Safe.open"], 2, "", "there is no class p.Safe"),
    ];
    for &(args, status, stdout, stderr) in cases {
        let outcome = call(stage.path(), args);
        let is_right = outcome.status == Some(status) && outcome.stdout == stdout && outcome.stderr.contains(stderr);
        assert!(is_right, "{args:?}: {outcome:?}");
    }
}

#[test]
fn each_power_needs_its_flag() {
    let (stage, server) = (stage(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = server.local_addr().unwrap().port().to_string();
    fs::create_dir(stage.path().join("out")).unwrap();
    let cases: [(&str, &[&str]); 3] = [
        ("--allow-write=out", &["p.Vault.write", "out/file"]),
        ("--allow-network", &["p.Vault.connect", &port]),
        ("--allow-processes", &["p.Vault.start"]),
    ];
    for (flag, args) in cases {
        let refused = call(stage.path(), args);
        assert!(refused.status == Some(1) && refused.stderr.contains("note: the sandbox"), "{args:?}: {refused:?}");
        let allowed = call(stage.path(), &[&[flag], args].concat());
        assert_eq!(allowed.status, Some(0), "{flag}: {}", allowed.stderr);
    }
    assert_eq!(call(stage.path(), &["--allow-write=out", "p.Vault.write", "beside"]).status, Some(1));
    assert!(!stage.path().join("beside").exists());
    assert!(call(stage.path(), &["p.Vault.library"]).stderr.contains("--allow-native"));
    assert!(call(stage.path(), &["--allow-native", "p.Vault.library"]).stderr.contains("\"libabsent.so\" not found"));
}

#[test]
fn the_library_calls_without_ending_the_process() {
    let stage = stage();
    let call = |method| ::clinit::Call::new([stage.path().join("vault.dex")], method).api(19);
    assert_eq!(call("p.Vault.pick(int)").arguments(["7"]).run(), Ok(Some("int 7".into())));
    assert_eq!(call("p.Vault.exit").run(), Err(::clinit::CallError::Exited));
}
