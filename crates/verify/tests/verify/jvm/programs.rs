//! Methods put together at random from pieces that mostly make sense, to reach what javac never emits: subroutines,
//! objects that stay uninitialised, and every way of shuffling the stack.

use clinit_testkit::{ClassWriter, javac};
use fastrand::Rng;

use super::oracle::{Case, compare};
use super::{PUBLIC, rounds};

const SUPERCLASS: &str = "java/util/AbstractList";
const GOTO: u8 = 0xa7;
const JSR: u8 = 0xa8;
const RETURN: u8 = 0xb1;

#[test]
fn random_methods() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let mut random = Rng::with_seed(1);
    let cases: Vec<Case> = (0..rounds(6_000)).map(|_| class(&mut random)).collect();
    let verdicts = compare(&cases, &javac(&[("Empty.java", "class Empty {}")]));
    for expected in ["linked", "Recursive call to jsr", "Constructor must call", "protected"] {
        assert!(verdicts.iter().any(|verdict| verdict.contains(expected)), "no verdict has {expected}");
    }
}

enum Piece {
    Plain(Vec<u8>),
    /// Some bytes that end in a branch's opcode, whose target is another piece.
    Branch(Vec<u8>),
}

fn class(random: &mut Rng) -> Case {
    let version = [49, 49, 49, 50, 52][random.usize(..5)];
    let mut writer = ClassWriter::new(version, PUBLIC, "Random", SUPERCLASS, &[""; 0]);
    writer.add_field(0, "own", "I");
    let menu = if version == 49 && random.bool() { subroutine_menu() } else { menu(&mut writer) };
    let mut pieces: Vec<&Piece> = (0..random.usize(1..9)).map(|_| &menu[random.usize(..menu.len())]).collect();
    let last = Piece::Plain(vec![RETURN]);
    pieces.push(&last);

    let mut starts = vec![0];
    for piece in &pieces {
        let (Piece::Plain(bytes) | Piece::Branch(bytes)) = piece;
        starts.push(
            starts[starts.len() - 1] + bytes.len() as i16 + if matches!(piece, Piece::Branch(_)) { 2 } else { 0 },
        );
    }
    let mut code = Vec::new();
    for piece in &pieces {
        let (Piece::Plain(bytes) | Piece::Branch(bytes)) = piece;
        code.extend(bytes);
        if let Piece::Branch(_) = piece {
            code.extend((starts[random.usize(..pieces.len())] - (code.len() as i16 - 1)).to_be_bytes());
        }
    }
    let name = if random.u8(..4) == 0 { "<init>" } else { "method" };
    writer.add_method(PUBLIC, name, "(Ljava/util/ArrayList;[IJ)V", Some(&code));
    Case { name: "Random".into(), bytes: writer.finish(), may_break_several_methods: false }
}

fn menu(writer: &mut ClassWriter) -> Vec<Piece> {
    let with = |opcode: u8, index: u16| [&[opcode][..], &index.to_be_bytes()].concat();
    let mut member = |opcode, class, name, descriptor| with(opcode, writer.member(class, name, descriptor, false));
    let [construct_super, construct_list] =
        [SUPERCLASS, "java/util/LinkedList"].map(|class| member(0xb7, class, "<init>", "()V"));
    let mut plain = vec![
        [vec![0x2a], construct_super.clone()].concat(),
        construct_super,
        construct_list,
        member(0xb4, SUPERCLASS, "modCount", "I"),
        [vec![0x03], member(0xb5, "Random", "own", "I")].concat(),
        member(0xb6, "java/lang/Object", "clone", "()Ljava/lang/Object;"),
        member(0xb8, "Random", "take", "(Ljava/util/AbstractSequentialList;)V"),
        member(0xb8, "Random", "take", "(Ljava/util/List;)V"),
        member(0xb8, "Random", "take", "([Ljava/lang/Cloneable;)V"),
        member(0xb8, "Random", "give", "()[[Ljava/lang/String;"),
    ];
    plain.extend(
        [SUPERCLASS, "java/util/LinkedList"].map(|class| [with(0xbb, writer.class(class)), vec![0x59]].concat()),
    );
    // Constants, loads of the first locals, monitors, `athrow` and `return`, then `pop` to `swap`, then stores.
    plain.extend([0x01, 0x03, 0x09, 0x21, 0x2a, 0x2a, 0x2b, 0x2b, 0x2c, 0xc2, 0xbf, RETURN].map(|opcode| vec![opcode]));
    plain.extend((0x57..=0x5f).map(|opcode| vec![opcode]));
    plain.extend([vec![0x4c], vec![0x2a, 0x4c], vec![0x2c, 0x4c], vec![0x03, 0x3e], vec![0x09, 0x41]]);
    let branches = [vec![GOTO], vec![JSR], vec![0x03, 0x99], vec![0x03, 0x99], vec![0xc6], vec![0xa5]];
    plain.into_iter().map(Piece::Plain).chain(branches.map(Piece::Branch)).collect()
}

fn subroutine_menu() -> Vec<Piece> {
    // Local 1 is set and used as an object and as an `int`.
    let mut plain = vec![vec![0x2a, 0x4c], vec![0x03, 0x3c], vec![0x2b, 0x57], vec![0x1b, 0x57], vec![RETURN]];
    let mut branches = vec![vec![JSR], vec![JSR], vec![JSR], vec![0x03, 0x99]];
    for slot in [5, 6] {
        let (enter, leave) = ([0x3a, slot], [0xa9, slot]);
        plain.extend([enter.to_vec(), leave.to_vec(), [enter, leave].concat(), [enter, [0x03, 0x3c], leave].concat()]);
        branches.push([&enter[..], &[JSR]].concat());
    }
    plain.into_iter().map(Piece::Plain).chain(branches.into_iter().map(Piece::Branch)).collect()
}
