//! One block of SHA-1, SHA-256 or SHA-512, with the processor's own instructions where it has them.

use std::slice;

use clinit_vm::{Element, Field, Mutator, Natives, Obj};

use super::part;

pub fn register(natives: &mut Natives) {
    add(natives, "sun/security/provider/SHA", |state, block: [u8; 64]| {
        sha1::compress(state, slice::from_ref(&block.into()));
    });
    add(natives, "sun/security/provider/SHA2", |state, block: [u8; 64]| {
        sha2::compress256(state, slice::from_ref(&block.into()));
    });
    add(natives, "sun/security/provider/SHA5", |state, block: [u8; 128]| {
        sha2::compress512(state, slice::from_ref(&block.into()));
    });
}

fn add<Word: Element, const WORDS: usize, const BLOCK: usize>(
    natives: &mut Natives,
    digest: &'static str,
    compress: fn(&mut [Word; WORDS], [u8; BLOCK]),
) {
    natives.class(digest, move |class| {
        class.intrinsic_from("implCompress0", "([BI)V", move |t| {
            let state = t.offset_of(Field::<Option<Obj>>::new(digest, "state"))?;
            Ok(move |t: &mut Mutator, this: Obj, input: Obj, start: i32| {
                let state = part(t, t.read::<Option<Obj>>(this, state)?, 0, WORDS as i32)?;
                t.update(Some(part(t, input, start, BLOCK as i32)?), state, |block: &[u8], state: &mut [Word]| {
                    compress(state.try_into().ok()?, block.try_into().ok()?);
                    Some(())
                })?
            })
        });
    });
}
