//! Code that would take too long, or too much memory, to verify is refused.

use clinit_testkit::{ClassWriter, World};
use clinit_verify::verify;

use super::{JVM, PUBLIC, STATIC, define};

#[test]
fn frames_past_the_limit_are_refused() {
    // After a store to the last of 65,535 locals, each of 10,000 blocks would need a state that holds them all.
    let (store, skip, leave) = ([0x03, 0xc4, 0x36, 0xff, 0xfe], [0xa7, 0x00, 0x03], [0xb1]);
    let code = [&store[..], &skip.repeat(10_000), &leave].concat();
    let mut writer = ClassWriter::new(49, PUBLIC, "Huge", "java/lang/Object", &[""; 0]);
    writer.add_method(STATIC, "m", "()V", Some(&code));
    let mut bytes = writer.finish();
    let max_locals = bytes.windows(store.len()).position(|window| window == store).unwrap() - 6;
    bytes[max_locals..][..2].fill(0xff);

    let mut world = World::new(JVM);
    let class = define(&mut world, bytes);
    let verdict = verify(&mut world, &class);
    assert_eq!(
        world.worded(verdict).unwrap_err(),
        "java.lang.VerifyError: Class Huge is too complex for clinit to verify"
    );
}
