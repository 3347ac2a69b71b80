//! Each instruction costs the interpreter a dispatch, so these pin down the ones that lowering must not emit.

use clinit_ir::{Body, Condition, Insn, IntOp, Label, ReferenceMaps, Reg, lower};
use clinit_model::ClassDef;

use crate::{from_class_file, from_dex, sample_class_file, sample_dex};

fn lowered(class: &ClassDef, name: &str) -> (Body, ReferenceMaps) {
    let method = class.methods_named(name).next().unwrap().index();
    let body = lower(class, method).unwrap();
    let maps = ReferenceMaps::new(&body, class, method);
    (body, maps)
}

fn sample() -> ClassDef {
    from_class_file(sample_class_file()).unwrap()
}

#[test]
fn loads_stores_constants_and_dups_cost_nothing() {
    // One for each operator, field access, cast, test and return in the source.
    for (name, count) in [("polynomial", 4), ("pick", 3), ("bump", 4), ("cast", 2)] {
        let insns = lowered(&sample(), name).0.insns;
        assert_eq!(insns.len(), count, "{name}: {insns:?}");
    }
}

#[test]
fn a_loop_is_tested_at_its_end() {
    let (n, sum, i) = (Reg(0), Reg(1), Reg(2));
    let expected = [
        Insn::Const { dst: sum, value: 0 },
        Insn::Const { dst: i, value: 0 },
        Insn::If { condition: Condition::Ge, a: i, b: n, target: Label(6) },
        Insn::Int { op: IntOp::Add, dst: sum, a: sum, b: i },
        Insn::IntLiteral { op: IntOp::Add, dst: i, a: i, literal: 1 },
        Insn::If { condition: Condition::Lt, a: i, b: n, target: Label(3) },
        Insn::Return { src: sum },
    ];
    assert_eq!(lowered(&sample(), "sum").0.insns, expected);

    let from_dex = lowered(&from_dex(sample_dex()).unwrap(), "sum").0.insns;
    assert!(!from_dex.iter().any(|insn| matches!(insn, Insn::Goto { .. })), "{from_dex:?}");
}

#[test]
fn roots_are_the_references_and_nothing_else() {
    let (body, maps) = lowered(&sample(), "reuse");
    let test = body.insns.iter().position(|insn| matches!(insn, Insn::IfLiteral { .. })).unwrap();
    let (first, kept) = (Reg(0), Reg(2));
    assert_eq!(maps.before(Label(0)).collect::<Vec<_>>(), [first]);
    assert_eq!(maps.before(Label(test as u32)).collect::<Vec<_>>(), [first, kept]);
}

#[test]
fn a_dex_register_stops_being_a_root_after_its_last_use() {
    let (body, maps) = lowered(&from_dex(sample_dex()).unwrap(), "reuse");
    let test = body.insns.iter().position(|insn| matches!(insn, Insn::IfLiteral { .. })).unwrap();
    let Insn::New { dst: kept, .. } = body.insns[0] else { panic!("{:?}", body.insns) };
    assert_eq!(maps.before(Label(test as u32)).collect::<Vec<_>>(), [kept]);
}
