//! Code whose strings no longer have 16-bit indices.

use clinit_dex::{CodeItem, Condition, DebugEvent, DexFile, Instruction, Opcode, SwitchKind, access};
use clinit_patch::tree::{Class, Code, Debug, Label, Method, Op, Operand, Payload, Pool, Position, Try};
use clinit_patch::write::write;

const RETURN_VOID: Opcode = Opcode(0x0e);
const PACKED_SWITCH: Opcode = Opcode(0x2b);
const IF_LTZ: Opcode = Opcode(0x3a);

/// Writes `before`, so many loads of a string that sorts after 65,536 others, `after`, and a return.
fn widened(before: &[Op], loads: usize, after: &[Op], finish: impl FnOnce(&mut Code)) -> DexFile {
    let mut pool = Pool::default();
    let mut load = |text: &str| Op::new(Opcode::CONST_STRING, 0, Operand::Id(pool.add_string(text).into()));
    let filler = Code { registers: 1, ops: (0..0x1_0000).map(|n| load(&n.to_string())).collect(), ..Code::default() };
    let ops = [before, &vec![load("~"); loads], after, &[Op::new(RETURN_VOID, 0, Operand::None)]].concat();
    let mut code = Code { registers: 1, ops, ..Code::default() };
    finish(&mut code);

    let mut class = Class::new(pool.add_type("LWide;"), 0, Some(pool.add_type("Ljava/lang/Object;")));
    let methods = [("a", code), ("b", filler)];
    class.methods =
        methods.map(|(name, code)| Method::new(pool.add_procedure(class.ty, name), access::STATIC, Some(code))).into();
    write(&pool, &[class], 35).unwrap()
}

fn code(dex: &DexFile) -> CodeItem<'_> {
    let data = dex.class_data(&dex.class_def(dex.classes().next().unwrap()).unwrap()).unwrap();
    dex.code_item(data.methods[0].code_offset).unwrap().unwrap()
}

fn branch(opcode: Opcode, target: usize) -> Op {
    Op::new(opcode, 0, Operand::Branch(target as Label))
}

#[test]
fn a_far_string_takes_the_jumbo_form() {
    let dex = widened(&[], 1, &[], |_| {});
    let Ok((Instruction::ConstString { dst: 0, string }, 3)) = code(&dex).instruction_at(0) else { panic!() };
    assert_eq!(dex.string(string), Ok("~"));
}

#[test]
fn a_goto_grows_just_enough() {
    for (loads, width) in [(42, 1), (43, 2), (10_921, 2), (10_922, 3)] {
        let dex = widened(&[branch(Opcode::GOTO, loads + 1)], loads, &[], |_| {});
        assert_eq!(code(&dex).instruction_at(0), Ok((Instruction::Goto { target: width + 3 * loads as u32 }, width)));
    }
}

#[test]
fn a_far_if_becomes_the_opposite_around_a_goto() {
    let dex = widened(&[branch(IF_LTZ, 12_001)], 12_000, &[branch(IF_LTZ, 0)], |_| {});
    let at = |pc| code(&dex).instruction_at(pc).unwrap().0;
    for (pc, target) in [(0, 36_005), (36_005, 0)] {
        assert_eq!(at(pc), Instruction::IfZero { condition: Condition::Ge, a: 0, target: pc + 5 });
        assert_eq!(at(pc + 2), Instruction::Goto { target });
    }
}

#[test]
fn switches_tries_and_lines_follow_their_instructions() {
    const LOADS: u32 = 30_001;
    let payload = Box::new(Payload::Switch { kind: SwitchKind::Packed, cases: vec![(5, 2), (6, LOADS + 1)] });
    let dex =
        widened(&[Op::new(PACKED_SWITCH, 0, Operand::Payload { rank: 0, payload })], LOADS as usize, &[], |code| {
            code.tries = vec![Try { start: 1, end: LOADS + 1, catches: vec![(None, LOADS + 1)] }];
            let events =
                [(0, 1), (LOADS + 1, 900)].map(|(op, line)| (Position { op, unit: 0 }, DebugEvent::Line(line)));
            code.debug = Some(Debug { line_start: 1, parameter_names: Vec::new(), events: events.into(), overrun: 2 });
        });
    let (code, end) = (code(&dex), 3 + 3 * LOADS);

    let Ok((Instruction::Switch { payload, .. }, _)) = code.instruction_at(0) else { panic!() };
    assert_eq!(payload, end + 2, "after the return and a padding nop");
    assert_eq!(Vec::from_iter(code.switch_table(payload).unwrap().cases(0)), [(5, 6), (6, end)]);

    assert_eq!(Vec::from_iter(code.tries().map(|item| item.start..item.end)), [3..3 + 0xffff, 3 + 0xffff..end]);
    assert!(code.tries().all(|item| code.catches(&item).unwrap().map(|catch| catch.handler).eq([end])));

    let debug = dex.debug_info(&code).unwrap().unwrap();
    assert_eq!([end - 1, end, end + 9].map(|pc| debug.line_at(pc)), [Some(1), Some(900), Some(902)]);
}
