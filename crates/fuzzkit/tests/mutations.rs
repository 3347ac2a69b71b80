//! Each fuzz target, on seeded mutations of its seeds. `CLINIT_TEST_ROUNDS` sets how many.

use std::panic;

use clinit_fuzzkit::{TARGETS, Target};
use fastrand::Rng;
use libtest_mimic::{Arguments, Failed, Trial};

fn main() {
    let trials = TARGETS.iter().map(|&target| Trial::test(target.name, move || test(target)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn test(Target { name, run, seeds }: Target) -> Result<(), Failed> {
    let rounds = clinit_fuzzkit::rounds(1000);
    let (seeds, mut random, mut accepted) = (seeds(), Rng::with_seed(1), 0);
    for _ in 0..rounds {
        let mut bytes = seeds[random.usize(..seeds.len())].clone();
        (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
        let Ok(is_accepted) = panic::catch_unwind(|| run(&bytes)) else {
            let path = format!("{}/{name}.input", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, bytes)?;
            return Err(format!("the input is in {path}").into());
        };
        accepted += usize::from(is_accepted);
    }
    // A target that refuses everything at its first byte would prove nothing.
    assert!(accepted > 0 && accepted < rounds, "{accepted} of {rounds} inputs were accepted");
    Ok(())
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let Some(at) = random.choice(0..bytes.len()) else { return };
    match random.u8(..16) {
        0 => bytes.truncate(at),
        1 => drop(bytes.remove(at)),
        2 => bytes.insert(at, bytes[random.usize(..bytes.len())]),
        3..6 => bytes[at] = [0, 0x7f, 0x80, 0xff][random.usize(..4)],
        6..10 => bytes[at] = bytes[at].wrapping_add_signed(random.i8(-4..=4)),
        _ => bytes[at] = random.u8(..),
    }
}
