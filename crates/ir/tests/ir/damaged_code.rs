//! Unverified code is either refused or lowered to a body that stays inside its frame. It never panics.

use clinit_ir::{Label, ReferenceMaps, lower};
use clinit_model::ClassDef;

use crate::{from_class_file, from_dex, sample_class_file, sample_dex};

#[test]
fn damaged_class_files() {
    damage(&sample_class_file(), from_class_file);
}

#[test]
fn damaged_dex() {
    damage(&sample_dex(), from_dex);
}

fn damage(original: &[u8], read: fn(Vec<u8>) -> Option<ClassDef>) {
    let rounds = std::env::var("CLINIT_TEST_ROUNDS").map_or(5_000, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let (mut lowered, mut refused) = (0, 0);
    for _ in 0..rounds {
        let mut bytes = original.to_vec();
        for _ in 0..random.usize(1..6) {
            bytes[random.usize(..original.len())] = random.u8(..);
        }
        let Some(class) = read(bytes) else { continue };
        for method in class.methods() {
            let Ok(body) = lower(&class, method.index()) else {
                refused += 1;
                continue;
            };
            lowered += 1;
            let maps = ReferenceMaps::new(&body, &class, method.index());
            let mut roots = (0..body.insns.len() as u32).flat_map(|at| maps.before(Label(at)));
            assert!(roots.all(|root| root.0 < body.frame_size), "{:?}", body.insns);
        }
    }
    assert!(lowered > rounds && refused > rounds / 20, "{lowered} lowered, {refused} refused");
}
