//! The builds of Android's framework that Robolectric publishes on Maven Central, under the Apache License 2.0.

/// One level's `org.robolectric:android-all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release {
    pub level: u32,
    pub version: &'static str,
    /// Of the jar, in bytes.
    pub size: u64,
    pub sha256: &'static str,
}

#[rustfmt::skip]
pub const RELEASES: &[Release] = &[
    Release::new(16, "4.1.2_r1-robolectric-r1", 42_883_917, "99c9629f0dc47e20e3a44eec61cabd09a74a98f315c534edfe82c1952057c313"),
    Release::new(17, "4.2.2_r1.2-robolectric-r1", 44_705_744, "a6c478c3dd8d6f06c0fb9652ed48539e225934f5433a3268dc0053b24ccfe7a2"),
    Release::new(18, "4.3_r2-robolectric-r1", 45_606_994, "c3ffdc8a561682b1ae89c94b1d074575f4ccae92c34a7d8c25b819e0828e3495"),
    Release::new(19, "4.4_r1-robolectric-r2", 51_358_033, "5c68ab0a11d6f46e303505e75da62215f45b6a46ff7877441a31d527899359f9"),
    Release::new(21, "5.0.2_r3-robolectric-r0", 56_776_784, "5e63d4c7f2c691afed648bf0675e0b0a76d19f0e23d93705f4faf9ed3b2734de"),
    Release::new(22, "5.1.1_r9-robolectric-r2", 57_432_352, "edced221f686f89ad592b3354bb7fbfeca8537268298cc0d8a2b0b62e740316a"),
    Release::new(23, "6.0.1_r3-robolectric-r1", 71_561_048, "a2d84271c5f033b1d082741a02f37a2d043120c0c09e5854e97ece9c3bb11d31"),
    Release::new(24, "7.0.0_r1-robolectric-r1", 79_997_458, "567bfa3cd3a8c9c5ca736bd86b3f90ff4d6a7ba333b9cfea6ff7d81924f90ce9"),
    Release::new(25, "7.1.0_r7-robolectric-r1", 80_575_714, "6eb4a8049ff343cace89469441215ee14a1ee90295059729ece51821c078248d"),
    Release::new(26, "8.0.0_r4-robolectric-r1", 100_871_989, "3707dc100381e3bbcc57b85255fd313ae20875fc65cf3130c47e86f044ad77f0"),
    Release::new(27, "8.1.0-robolectric-4611349", 97_522_271, "01b3364bc0b4ca099929aa4d818529c7ec05e18b9e4c1e667f99955b16ae19b4"),
    Release::new(28, "9-robolectric-4913185-2", 120_933_029, "cf4aed5e458deb48ddc0ca92fc25156e6f478d9d5c1d948cdd1817a67ee11b32"),
    Release::new(29, "10-robolectric-5803371", 131_412_304, "a0ad701eedd47bdaefbac1c2cc80dd400c0adea3cccd8a3ad286f79da1ca294c"),
    Release::new(30, "11-robolectric-6757853", 142_025_962, "62f577ca49f62f0da5d6a2a839d80ef377054b9ccd14811035593bf351295b31"),
    Release::new(31, "12-robolectric-7732740", 156_702_170, "687ec0ce42646cb4172c3e1958bfd91783933a66ef049d472b90ab1fdf07541c"),
    Release::new(32, "12.1-robolectric-8229987", 168_997_159, "75e7ac8ad3817d4cdfa24c8479ea8244b752575b03122d79d1e5a4f6e4f33879"),
    Release::new(33, "13-robolectric-9030017", 178_380_165, "6e67dca81d30295e31ee6a28cfb601b6b66aaeaee51a92386ed099a64cea5996"),
    Release::new(34, "14-robolectric-10818077", 137_666_235, "6be2218c6a53fe3c57bc22ebdc723edcb7270a8a6f187545708aa5c0ed813977"),
    Release::new(35, "15-robolectric-13954326", 186_001_690, "e17105f6c432357e6bb278a527f8e848d01fc56ccee01be77725bea23d871990"),
    Release::new(36, "16-robolectric-13921718", 196_985_634, "8b74a0a137330658d2f33f0dc715d42734f74ba8b2d7014fc2e95aa40d3f682d"),
];

impl Release {
    const fn new(level: u32, version: &'static str, size: u64, sha256: &'static str) -> Release {
        Release { level, version, size, sha256 }
    }

    /// The release for a level, if clinit can run on it. The three oldest serve only for comparison.
    pub fn installable(level: u32) -> Option<Release> {
        Release::all_installable().find(|release| release.level == level)
    }

    pub fn all_installable() -> impl Iterator<Item = Release> {
        RELEASES.iter().copied().filter(|release| release.level >= 19)
    }

    pub fn file_name(self) -> String {
        format!("android-all-{}.jar", self.version)
    }

    /// Where a Maven repository has the jar.
    pub fn repository_path(self) -> String {
        format!("org/robolectric/android-all/{}/{}", self.version, self.file_name())
    }

    /// The oldest JDK that has what the framework's class files use.
    pub fn oldest_jdk(self) -> u16 {
        if self.level >= 31 { 17 } else { 8 }
    }
}
