//! `clinit platform`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use clinit_device::Release;
use clinit_testkit::{android_all, files_under, write};

use super::{clinit, command, dex_for, home_with};

/// Answers one request with `body`, and gives the request's head.
fn serve_once(body: Vec<u8>) -> (u16, thread::JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let head = lines.collect::<Vec<_>>().join("\n");
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        stream.write_all(&body).unwrap();
        head
    });
    (port, server)
}

#[test]
fn it_downloads_from_mavens_mirror_with_its_password() {
    let home = tempfile::tempdir().unwrap();
    let (port, server) = serve_once(fs::read(android_all(19)).unwrap());
    let settings = format!(
        "\u{feff}<?xml version=\"1.0\"?>\r\n<settings xmlns=\"http://maven.apache.org/SETTINGS/1.0.0\">\r\n<offline>false</offline>
        <servers><server><id>work</id><username>me</username><password>${{env.SECRET}}</password></server></servers>
        <mirrors><!-- The first is for another repository. -->
        <mirror><id>other</id><mirrorOf>*,!central</mirrorOf><url>file:///absent</url></mirror>
        <mirror><id>work</id><mirrorOf>*</mirrorOf><url>http://127.0.0.1:{port}/maven/</url></mirror></mirrors></settings>"
    );
    write(home.path().join(".m2/settings.xml"), settings);
    let outcome = clinit_testkit::run(
        command(home.path()).args(["platform", "install", "19"]).env("SECRET", "a&b").env("NO_PROXY", "*"),
    );
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let head = server.join().unwrap();
    assert!(
        head.starts_with(&format!("GET /maven/{} ", Release::installable(19).unwrap().repository_path())),
        "{head}"
    );
    assert!(head.contains("Basic bWU6YSZi"), "{head}");

    assert!(clinit(home.path(), "platform list").stdout.contains("API 19  installed"));
    assert_eq!(clinit(home.path(), "platform remove 19").status, Some(0));
    assert!(!clinit(home.path(), "platform list").stdout.contains("installed"));
    assert_eq!(clinit(home.path(), "platform remove 19").status, Some(2));
}

#[test]
fn another_file_is_refused_and_leaves_nothing() {
    let home = tempfile::tempdir().unwrap();
    let mut changed = fs::read(android_all(19)).unwrap();
    write(home.path().join("cut.jar"), &changed[..1000]);
    changed[1000] ^= 1;
    write(home.path().join("changed.jar"), changed);
    for (file, cause) in
        [("cut.jar", "it is shorter"), ("changed.jar", "its checksum differs"), ("absent.jar", "No such file")]
    {
        let outcome = clinit(home.path(), &format!("platform install 19 --from {file}"));
        assert_eq!(outcome.status, Some(2));
        assert!(outcome.stderr.contains(file) && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
    assert_eq!(files_under(&home.path().join("data")).len(), 0);
    assert!(clinit(home.path(), "platform install 20").stderr.contains("19, 21, 22"));
}

#[test]
fn a_missing_class_names_the_command_and_code_may_not_change_a_platform() {
    let Some(home) = home_with(28) else { return };
    let source = r#"class Main { static String host() { return android.net.Uri.parse("a://b").getHost(); } }"#;
    write(home.path().join("main.dex"), dex_for(28, "Main.java", source));
    assert_eq!(clinit(home.path(), "call --api 28 -cp main.dex Main.host").stdout, "b\n");
    assert!(clinit(home.path(), "call --api 29 -cp main.dex Main.host").stderr.contains("clinit platform install 29"));
    let outcome = clinit(home.path(), "call --api 28 --allow-write data -cp main.dex Main.host");
    assert!(outcome.status == Some(2) && outcome.stderr.contains("XDG_DATA_HOME"), "{}", outcome.stderr);
}
