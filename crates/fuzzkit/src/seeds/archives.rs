//! Archives, images and manifests.

use clinit_testkit::{ZipWriter, binary_manifest, zip, zip64};

const JAR_MANIFEST: &str = "Manifest-Version: 1.0\r\nMain-Class: p.A\r\nMulti-Release: true\r\n\
    Class-Path: lib/a%20b.j\r\n ar file:/c/\r\n\r\nName: p/\r\nSealed: true\r\n\r\n";

const APP_MANIFEST: &str = r#"<manifest package="a.b" android:versionCode="3" android:versionName="x">
    <uses-sdk android:minSdkVersion="14" android:targetSdkVersion="34"/>
    <instrumentation android:name="Test"/>
    <application android:name=".App" android:hasCode="true" android:backupAgent="a.Backup">
        <uses-library android:name="org.apache.http.legacy" android:required="false"/>
        <provider android:name="Files" android:initOrder="2"><meta-data android:name="k" android:value="v"/></provider>
    </application>
</manifest>"#;

pub fn archives() -> Vec<Vec<u8>> {
    let jar = [("META-INF/MANIFEST.MF", JAR_MANIFEST), ("p/A.class", "base"), ("META-INF/versions/11/p/A.class", "11")];
    let apk = |manifest| {
        let apk = ZipWriter::default().stored("AndroidManifest.xml", binary_manifest(manifest));
        apk.deflated("classes.dex", "dex\n035\0", 20).stored("classes2.dex", "dex").finish()
    };
    let [base, split] = [r#"<manifest package="a.b"/>"#, r#"<manifest package="a.b" split="x"/>"#].map(apk);
    let set = zip(&[("splits/base.apk", &base[..]), ("splits/x.apk", &split), ("toc.pb", b"")]);
    vec![zip(&jar), zip64(&jar), [b"#!/bin/sh\n", &zip(&jar)[..]].concat(), base, set]
}

/// Images of one resource each, so that any name hashes to its slot.
pub fn jimages() -> Vec<Vec<u8>> {
    const STRINGS: &str = "\0java.base\0p\0A\0class\0packages\0/modules\0zip\0";
    let at = |text: &str| STRINGS.find(&format!("\0{text}\0")).map_or(0, |place| place as u8 + 1);
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let image = |name: [&str; 4], content: &[u8], is_packed: bool| {
        let size = content.len() as u8;
        let values = name.map(at).into_iter().chain([0, size * u8::from(is_packed), size]);
        let location: Vec<_> = values.zip(1..).flat_map(|(value, kind)| [kind << 3, value]).chain([0]).collect();
        let head = words(&[0xCAFE_DADA, 1 << 16, 0, 1, 1, location.len() as u32, STRINGS.len() as u32, !0, 0]);
        [&head[..], &location, STRINGS.as_bytes(), content].concat()
    };
    let zlib_of_a = [0x78, 0x9c, 0x4b, 0x04, 0x00, 0x00, 0x62, 0x00, 0x62];
    let packed = [&words(&[0xCAFE_FAFA, 9, 0, 1, 0, at("zip").into(), 0])[..], &[1], &zlib_of_a].concat();
    vec![
        image(["java.base", "p", "A", "class"], b"content", false),
        image(["java.base", "p", "A", "class"], &packed, true),
        image(["packages", "", "p", ""], &words(&[0, at("java.base").into()]), false),
        image(["", "", "/modules", ""], &words(&[0]), false),
    ]
}

pub fn jar_manifests() -> Vec<Vec<u8>> {
    vec![JAR_MANIFEST.into()]
}

pub fn binary_manifests() -> Vec<Vec<u8>> {
    vec![binary_manifest(APP_MANIFEST)]
}

pub fn text_manifests() -> Vec<Vec<u8>> {
    vec![APP_MANIFEST.into()]
}

/// An `XmlNode` of aapt2's `Resources.proto`.
pub fn proto_manifests() -> Vec<Vec<u8>> {
    let field = |number: u8, body: &[u8]| [&[number << 3 | 2, body.len() as u8], body].concat();
    let attribute = |name: &[u8], value: Vec<u8>| field(4, &[field(2, name), value].concat());
    let node = |tag: &[u8], parts: &[Vec<u8>]| field(1, &[field(3, tag), parts.concat()].concat());
    let sdk = node(b"uses-sdk", &[attribute(b"minSdkVersion", field(6, &field(7, &[6 << 3, 21])))]);
    let application = node(b"application", &[attribute(b"name", field(3, b".App"))]);
    vec![node(b"manifest", &[attribute(b"package", field(3, b"a.b")), field(5, &sdk), field(5, &application)])]
}
