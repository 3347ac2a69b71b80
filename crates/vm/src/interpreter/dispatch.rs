//! The dispatch loop: the fast path of every op.
//!
//! The first bytes of the heap are zero. So null has no class and is an array of no elements, and an op that checks a
//! class or an index needs no check for null.

use std::cmp::Ordering;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

use clinit_heap::{ARRAY_BASE, ARRAY_LENGTH, GRANULE, LOCK_WORD, Place, RawHeap};
use clinit_ir::Reg;

use crate::machine::op::{Binary, ElementAccess, FewArgs, Jump, ManyArgs, Op, Unary, WithLiteral};
use crate::machine::{Frame, OpCell, Stop, Tally, count};
use crate::tables::{is_briefly_held, try_enter, try_exit};
use crate::{ClassId, Kind, Obj, Thread, ThreadId, limits};

/// The size of an array up to this length cannot overflow.
const MAX_QUICK_ARRAY: u32 = 1 << 24;

/// # Safety
/// `object` must be the bits of an object or of null.
#[inline(always)]
unsafe fn class_of(heap: RawHeap, object: u32) -> ClassId {
    // SAFETY: the caller's promise.
    ClassId(unsafe { heap.load(Place::new(object, 0)) })
}

/// `None` if the array is null or the index out of bounds.
#[inline(always)]
unsafe fn element<T>(heap: RawHeap, frame: Frame, access: ElementAccess) -> Option<Place> {
    let (array, index): (u32, u32) = (frame.get(access.array), frame.get(access.index));
    // SAFETY: the register holds an array or null.
    let length: u32 = unsafe { heap.load(Place::new(array, ARRAY_LENGTH as usize)) };
    (index < length).then(|| Place::new(array, ARRAY_BASE as usize + index as usize * size_of::<T>()))
}

#[inline(always)]
unsafe fn get_volatile(heap: RawHeap, frame: Frame, place: Place, kind: Kind, value: Reg) {
    // SAFETY: the caller gives a field of this kind.
    let bits = unsafe { heap.load_bits(place, kind, SeqCst) };
    match kind {
        Kind::Long | Kind::Double => frame.set(value, bits),
        Kind::Byte => frame.set(value, i32::from(bits as i8)),
        Kind::Short => frame.set(value, i32::from(bits as i16)),
        _ => frame.set(value, bits as u32),
    }
}

/// A thread that is alone needs no fence: letting go of the lock is one.
#[inline(always)]
unsafe fn put_volatile(heap: RawHeap, frame: Frame, place: Place, kind: Kind, value: Reg, is_alone: bool) {
    let bits = match kind {
        Kind::Long | Kind::Double => frame.get(value),
        Kind::Boolean => u64::from(frame.get::<u8>(value) & 1),
        _ => frame.get::<u32>(value).into(),
    };
    // SAFETY: the caller gives a field of this kind.
    unsafe {
        if is_alone { heap.store_bits(place, kind, bits, Release) } else { heap.store_bits(place, kind, bits, SeqCst) }
    }
}

/// Changes an object's lock word for `thread`, unless `change` refuses what it finds there.
#[inline(always)]
pub(crate) unsafe fn change_lock(
    heap: RawHeap,
    object: u32,
    thread: ThreadId,
    is_alone: bool,
    change: impl Fn(u32, ThreadId) -> Option<u32>,
) -> Option<()> {
    /// Most monitors are held for less time than it would take to sleep and wake.
    const TRIES: u32 = 200;
    let place = Place::new(object, LOCK_WORD as usize);
    // SAFETY: the caller gives an object.
    unsafe {
        if is_alone {
            heap.store(place, change(heap.load(place), thread)?);
            return Some(());
        }
        for _ in 0..TRIES {
            let word = heap.load(place);
            match change(word, thread) {
                Some(new) if heap.exchange_bits(place, Kind::Int, word.into(), new.into()) == word.into() => {
                    return Some(());
                }
                None if !is_briefly_held(word, thread) => break,
                _ => std::hint::spin_loop(),
            }
        }
    }
    None
}

impl Frame {
    #[inline(always)]
    fn unary<A: Copy, R: Copy>(self, Unary { dst, src }: Unary, operator: impl FnOnce(A) -> R) {
        self.set(dst, operator(self.get(src)));
    }

    #[inline(always)]
    fn binary<A: Copy, B: Copy, R: Copy>(self, Binary { dst, a, b }: Binary, operator: impl FnOnce(A, B) -> R) {
        self.set(dst, operator(self.get(a), self.get(b)));
    }

    #[inline(always)]
    fn with_literal<A: Copy>(self, WithLiteral { dst, a, literal }: WithLiteral, operator: impl FnOnce(A, i32) -> A) {
        self.set(dst, operator(self.get(a), literal));
    }

    /// Spelled out, since `array::map` is not always inlined.
    #[inline(always)]
    fn get_few(self, [a, b, c, d]: FewArgs) -> [u32; 4] {
        [self.get(a), self.get(b), self.get(c), self.get(d)]
    }

    #[inline(always)]
    fn pass_few(self, args: FewArgs, callee: Frame, first: Reg) {
        // SAFETY: the stack has room for these even past the callee's frame.
        unsafe { callee.register(first).cast::<[u32; 4]>().write(self.get_few(args)) };
    }

    #[inline(always)]
    unsafe fn pass_many(self, args: ManyArgs, count: u8, callee: Frame, first: Reg) {
        for position in 0..count.into() {
            // SAFETY: the caller gives `count` registers, which is as many as the callee takes.
            unsafe { callee.register(first).add(position).write(self.get(args.add(position).read())) };
        }
    }
}

#[inline(always)]
fn compare<T: PartialOrd>(a: T, b: T, unordered: Ordering) -> i32 {
    a.partial_cmp(&b).unwrap_or(unordered) as i32
}

/// Runs from where `frame` is. Returns the frame that it stopped in.
///
/// There are copies of the loop for an [audit](super::audit), for taking a profile for the compiler, and for a thread that is
/// alone. Any other thread does not hold the VM lock.
#[inline(never)]
pub(super) fn run<const IS_AUDITED: bool, const PROFILES: bool, const IS_ALONE: bool>(
    t: &mut Thread,
    mut frame: Frame,
) -> (Frame, Stop) {
    let heap = t.mutator().raw_heap();
    let attention = NonNull::from(&t.lock.signals.attention);
    let mut pc = frame.pc();

    // SAFETY: see the parent module. Whatever an op points to belongs to a class that its own keeps alive, or is
    // forgotten when that class is unloaded.
    let stop = unsafe {
        'ops: loop {
            macro_rules! or_slow {
                ($option:expr) => {
                    match $option {
                        Some(value) => value,
                        None => break 'ops Stop::Slow,
                    }
                };
            }
            macro_rules! require {
                ($condition:expr) => {
                    if !$condition {
                        break 'ops Stop::Slow;
                    }
                };
            }
            macro_rules! non_null {
                ($register:expr) => {
                    or_slow!(frame.get::<Option<Obj>>($register)).bits()
                };
            }
            macro_rules! instance_of {
                ($register:expr, $class:expr) => {{
                    let object = frame.get::<u32>($register);
                    require!(class_of(heap, object) == $class);
                    object
                }};
            }
            macro_rules! jump {
                ($jump:expr) => {{
                    pc = pc.byte_offset($jump.0 as isize);
                    if attention.as_ref().load(Relaxed) {
                        break 'ops Stop::Attention;
                    }
                    continue 'ops;
                }};
            }
            macro_rules! counted_jump {
                ($jump:expr) => {{
                    if PROFILES && count(&Tally::of(pc)[0]).is_multiple_of(limits::LAPS_PER_LOOK) && $jump.0 <= 0 {
                        pc = pc.byte_offset($jump.0 as isize);
                        break 'ops Stop::Lapped;
                    }
                    jump!($jump)
                }};
            }
            macro_rules! branch {
                ($test:ident.a $operator:tt $b:expr) => {
                    if frame.get::<i32>($test.a) $operator $b {
                        counted_jump!($test.jump)
                    } else if PROFILES {
                        count(&Tally::of(pc)[1]);
                    }
                };
            }
            macro_rules! select {
                ($dispatch:expr, $receiver:expr) => {{
                    let (dispatch, class) = ($dispatch.as_ref(), class_of(heap, frame.get($receiver)));
                    let target = or_slow!(dispatch.selector.as_ref().target(class));
                    if PROFILES {
                        dispatch.note(class);
                    }
                    target
                }};
            }
            macro_rules! divide {
                ($operands:expr, $type:ty, $operator:ident) => {{
                    require!(frame.get::<$type>($operands.b) != 0);
                    frame.binary($operands, <$type>::$operator)
                }};
            }
            macro_rules! load {
                ($access:expr, $stored:ty as $widened:ty) => {
                    frame.set(
                        $access.value,
                        heap.load::<$stored>(or_slow!(element::<$stored>(heap, frame, $access))) as $widened,
                    )
                };
            }
            macro_rules! store {
                ($access:expr, $stored:ty) => {
                    heap.store::<$stored>(or_slow!(element::<$stored>(heap, frame, $access)), frame.get($access.value))
                };
            }
            macro_rules! field {
                ($access:expr) => {
                    Place::new(non_null!($access.object), $access.offset as usize)
                };
            }
            macro_rules! static_field {
                ($access:expr) => {
                    Place::new($access.mirror, $access.offset as usize)
                };
            }
            macro_rules! get {
                ($place:ident, $access:expr, $stored:ty as $widened:ty) => {
                    frame.set($access.value, heap.load::<$stored>($place!($access)) as $widened)
                };
            }
            macro_rules! put {
                ($place:ident, $access:expr, $stored:ty) => {
                    heap.store::<$stored>($place!($access), frame.get($access.value))
                };
            }
            macro_rules! call {
                ($target:expr, $result:expr, |$callee:ident, $first:ident| $pass:expr) => {{
                    let code = $target.as_ref();
                    let Some($callee) = t.stack.push(frame, code, $result) else { break 'ops Stop::Overflow };
                    let $first = code.first_arg;
                    $pass;
                    frame.set_pc(pc);
                    (frame, pc) = ($callee, code.ops.as_ptr().cast());
                    if PROFILES && code.tier.count_call() {
                        break 'ops Stop::Called;
                    }
                    continue 'ops;
                }};
            }
            macro_rules! intrinsic {
                ($intrinsic:expr, $args:expr, $result:expr, $is_wide:expr) => {{
                    let slots = frame.get_few($args);
                    let bits = or_slow!(($intrinsic.as_ref().function)(t.mutator(), &slots));
                    if $is_wide { frame.set($result, bits) } else { frame.set($result, bits as u32) }
                }};
            }
            macro_rules! leave {
                ($($value:expr)?) => {{
                    let caller = frame.caller().unwrap_unchecked();
                    $(caller.set(frame.result(), $value);)?
                    (frame, pc) = (caller, caller.pc());
                }};
            }

            if IS_AUDITED {
                frame.set_pc(pc);
                if let Err(thrown) = t.audit_op(frame) {
                    break Stop::Thrown(thrown);
                }
                t.stop_others();
            }
            if !IS_ALONE && OpCell::is_unlinked_at(pc) {
                break Stop::Unlinked;
            }
            match *pc {
                Op::Unlinked => break Stop::Unlinked,
                Op::Slow { .. } => break Stop::Slow,
                Op::CallComputed { .. } | Op::CallChecked | Op::CallSite { .. } | Op::CallAdded { .. } => {
                    break Stop::Slow;
                }
                Op::Exit => break Stop::Exit,

                Op::Move(o) => frame.unary(o, |a: u32| a),
                Op::MoveWide(o) => frame.unary(o, |a: u64| a),
                Op::Const { dst, value } => frame.set(dst, value),
                Op::ConstWide { dst, value } => frame.set(dst, value),

                Op::NegInt(o) => frame.unary(o, i32::wrapping_neg),
                Op::NegLong(o) => frame.unary(o, i64::wrapping_neg),
                Op::NegFloat(o) => frame.unary(o, |a: f32| -a),
                Op::NegDouble(o) => frame.unary(o, |a: f64| -a),
                Op::IntToByte(o) => frame.unary(o, |a: i8| i32::from(a)),
                Op::IntToChar(o) => frame.unary(o, |a: u16| i32::from(a)),
                Op::IntToShort(o) => frame.unary(o, |a: i16| i32::from(a)),
                Op::IntToLong(o) => frame.unary(o, |a: i32| i64::from(a)),
                Op::IntToFloat(o) => frame.unary(o, |a: i32| a as f32),
                Op::IntToDouble(o) => frame.unary(o, |a: i32| f64::from(a)),
                Op::LongToFloat(o) => frame.unary(o, |a: i64| a as f32),
                Op::LongToDouble(o) => frame.unary(o, |a: i64| a as f64),
                Op::FloatToInt(o) => frame.unary(o, |a: f32| a as i32),
                Op::FloatToLong(o) => frame.unary(o, |a: f32| a as i64),
                Op::FloatToDouble(o) => frame.unary(o, |a: f32| f64::from(a)),
                Op::DoubleToInt(o) => frame.unary(o, |a: f64| a as i32),
                Op::DoubleToLong(o) => frame.unary(o, |a: f64| a as i64),
                Op::DoubleToFloat(o) => frame.unary(o, |a: f64| a as f32),
                Op::CompareLong(o) => frame.binary(o, |a: i64, b| a.cmp(&b) as i32),
                Op::CompareFloatLess(o) => frame.binary(o, |a: f32, b| compare(a, b, Ordering::Less)),
                Op::CompareFloatGreater(o) => frame.binary(o, |a: f32, b| compare(a, b, Ordering::Greater)),
                Op::CompareDoubleLess(o) => frame.binary(o, |a: f64, b| compare(a, b, Ordering::Less)),
                Op::CompareDoubleGreater(o) => frame.binary(o, |a: f64, b| compare(a, b, Ordering::Greater)),

                Op::AddInt(o) => frame.binary(o, i32::wrapping_add),
                Op::SubInt(o) => frame.binary(o, i32::wrapping_sub),
                Op::MulInt(o) => frame.binary(o, i32::wrapping_mul),
                Op::DivInt(o) => divide!(o, i32, wrapping_div),
                Op::RemInt(o) => divide!(o, i32, wrapping_rem),
                Op::AndInt(o) => frame.binary(o, |a: i32, b: i32| a & b),
                Op::OrInt(o) => frame.binary(o, |a: i32, b: i32| a | b),
                Op::XorInt(o) => frame.binary(o, |a: i32, b: i32| a ^ b),
                Op::ShlInt(o) => frame.binary(o, i32::wrapping_shl),
                Op::ShrInt(o) => frame.binary(o, i32::wrapping_shr),
                Op::UshrInt(o) => frame.binary(o, u32::wrapping_shr),
                Op::AddLong(o) => frame.binary(o, i64::wrapping_add),
                Op::SubLong(o) => frame.binary(o, i64::wrapping_sub),
                Op::MulLong(o) => frame.binary(o, i64::wrapping_mul),
                Op::DivLong(o) => divide!(o, i64, wrapping_div),
                Op::RemLong(o) => divide!(o, i64, wrapping_rem),
                Op::AndLong(o) => frame.binary(o, |a: i64, b: i64| a & b),
                Op::OrLong(o) => frame.binary(o, |a: i64, b: i64| a | b),
                Op::XorLong(o) => frame.binary(o, |a: i64, b: i64| a ^ b),
                Op::ShlLong(o) => frame.binary(o, i64::wrapping_shl),
                Op::ShrLong(o) => frame.binary(o, i64::wrapping_shr),
                Op::UshrLong(o) => frame.binary(o, u64::wrapping_shr),
                Op::AddFloat(o) => frame.binary(o, |a: f32, b: f32| a + b),
                Op::SubFloat(o) => frame.binary(o, |a: f32, b: f32| a - b),
                Op::MulFloat(o) => frame.binary(o, |a: f32, b: f32| a * b),
                Op::DivFloat(o) => frame.binary(o, |a: f32, b: f32| a / b),
                Op::RemFloat(o) => frame.binary(o, |a: f32, b: f32| a % b),
                Op::AddDouble(o) => frame.binary(o, |a: f64, b: f64| a + b),
                Op::SubDouble(o) => frame.binary(o, |a: f64, b: f64| a - b),
                Op::MulDouble(o) => frame.binary(o, |a: f64, b: f64| a * b),
                Op::DivDouble(o) => frame.binary(o, |a: f64, b: f64| a / b),
                Op::RemDouble(o) => frame.binary(o, |a: f64, b: f64| a % b),

                Op::AddIntLiteral(o) => frame.with_literal(o, i32::wrapping_add),
                Op::SubIntLiteral(o) => frame.with_literal(o, i32::wrapping_sub),
                Op::MulIntLiteral(o) => frame.with_literal(o, i32::wrapping_mul),
                Op::DivIntLiteral(o) => frame.with_literal(o, i32::wrapping_div),
                Op::RemIntLiteral(o) => frame.with_literal(o, i32::wrapping_rem),
                Op::AndIntLiteral(o) => frame.with_literal(o, |a: i32, b| a & b),
                Op::OrIntLiteral(o) => frame.with_literal(o, |a: i32, b| a | b),
                Op::XorIntLiteral(o) => frame.with_literal(o, |a: i32, b| a ^ b),
                Op::ShlIntLiteral(o) => frame.with_literal(o, |a: i32, b| a.wrapping_shl(b as u32)),
                Op::ShrIntLiteral(o) => frame.with_literal(o, |a: i32, b| a.wrapping_shr(b as u32)),
                Op::UshrIntLiteral(o) => frame.with_literal(o, |a: u32, b| a.wrapping_shr(b as u32)),
                Op::AddLongLiteral(o) => frame.with_literal(o, |a: i64, b| a.wrapping_add(b.into())),
                Op::SubLongLiteral(o) => frame.with_literal(o, |a: i64, b| a.wrapping_sub(b.into())),
                Op::MulLongLiteral(o) => frame.with_literal(o, |a: i64, b| a.wrapping_mul(b.into())),
                Op::DivLongLiteral(o) => frame.with_literal(o, |a: i64, b| a.wrapping_div(b.into())),
                Op::RemLongLiteral(o) => frame.with_literal(o, |a: i64, b| a.wrapping_rem(b.into())),
                Op::AndLongLiteral(o) => frame.with_literal(o, |a: i64, b| a & i64::from(b)),
                Op::OrLongLiteral(o) => frame.with_literal(o, |a: i64, b| a | i64::from(b)),
                Op::XorLongLiteral(o) => frame.with_literal(o, |a: i64, b| a ^ i64::from(b)),
                Op::ShlLongLiteral(o) => frame.with_literal(o, |a: i64, b| a.wrapping_shl(b as u32)),
                Op::ShrLongLiteral(o) => frame.with_literal(o, |a: i64, b| a.wrapping_shr(b as u32)),
                Op::UshrLongLiteral(o) => frame.with_literal(o, |a: u64, b| a.wrapping_shr(b as u32)),
                Op::SubtractFrom(o) => frame.with_literal(o, |a: i32, b| b.wrapping_sub(a)),

                Op::Goto(test, _) => counted_jump!(test.jump),
                Op::IfEq(test, _) => branch!(test.a == frame.get(test.b)),
                Op::IfNe(test, _) => branch!(test.a != frame.get(test.b)),
                Op::IfLt(test, _) => branch!(test.a < frame.get(test.b)),
                Op::IfGe(test, _) => branch!(test.a >= frame.get(test.b)),
                Op::IfGt(test, _) => branch!(test.a > frame.get(test.b)),
                Op::IfLe(test, _) => branch!(test.a <= frame.get(test.b)),
                Op::IfEqLiteral(test, _) => branch!(test.a == test.literal),
                Op::IfNeLiteral(test, _) => branch!(test.a != test.literal),
                Op::IfLtLiteral(test, _) => branch!(test.a < test.literal),
                Op::IfGeLiteral(test, _) => branch!(test.a >= test.literal),
                Op::IfGtLiteral(test, _) => branch!(test.a > test.literal),
                Op::IfLeLiteral(test, _) => branch!(test.a <= test.literal),
                Op::Switch { src, position, table, counts } => {
                    let case = table.as_ref().case(frame.get(src));
                    if PROFILES {
                        count(counts.add(case).as_ref());
                    }
                    jump!(Jump::between(position, table.as_ref().target_of(case).0))
                }
                Op::ReturnVoid => leave!(),
                Op::Return { src } => leave!(frame.get::<u32>(src)),
                Op::ReturnWide { src } => leave!(frame.get::<u64>(src)),
                Op::ReturnLiteral { value } => leave!(value),

                Op::New { dst, class, size } => {
                    let object = or_slow!(t.mutator().bump(size));
                    heap.store(Place::new(object, 0), class.0);
                    frame.set(dst, object);
                }
                Op::NewArray { dst, length, class, element_size } => {
                    let length: u32 = frame.get(length);
                    require!(length <= MAX_QUICK_ARRAY);
                    let array =
                        or_slow!(t.mutator().bump((ARRAY_BASE + length * element_size).next_multiple_of(GRANULE)));
                    heap.store(Place::new(array, 0), class.0);
                    heap.store(Place::new(array, ARRAY_LENGTH as usize), length);
                    frame.set(dst, array);
                }
                Op::ArrayLength(o) => {
                    frame.set(o.dst, heap.load::<u32>(Place::new(non_null!(o.src), ARRAY_LENGTH as usize)))
                }
                Op::LoadByte(access) => load!(access, i8 as i32),
                Op::LoadChar(access) => load!(access, u16 as i32),
                Op::LoadShort(access) => load!(access, i16 as i32),
                Op::Load32(access) => load!(access, u32 as i32),
                Op::Load64(access) => load!(access, u64 as i64),
                Op::Store8(access) => store!(access, u8),
                Op::Store16(access) => store!(access, u16),
                Op::Store32(access) => store!(access, u32),
                Op::Store64(access) => store!(access, u64),
                Op::StoreReference(access) => {
                    let (place, value) = (or_slow!(element::<u32>(heap, frame, access)), frame.get(access.value));
                    require!(
                        value == 0
                            || t.mutator().is_storable(class_of(heap, value), class_of(heap, frame.get(access.array)))
                    );
                    heap.store_reference(place, value);
                }

                Op::GetByte(access) => get!(field, access, i8 as i32),
                Op::GetChar(access) => get!(field, access, u16 as i32),
                Op::GetShort(access) => get!(field, access, i16 as i32),
                Op::Get32(access) => get!(field, access, u32 as i32),
                Op::Get64(access) => get!(field, access, u64 as i64),
                Op::PutBoolean(access) => heap.store(field!(access), frame.get::<u8>(access.value) & 1),
                Op::Put8(access) => put!(field, access, u8),
                Op::Put16(access) => put!(field, access, u16),
                Op::Put32(access) => put!(field, access, u32),
                Op::Put64(access) => put!(field, access, u64),
                Op::PutReference(access) => heap.store_reference(field!(access), frame.get(access.value)),
                Op::GetStaticByte(access) => get!(static_field, access, i8 as i32),
                Op::GetStaticChar(access) => get!(static_field, access, u16 as i32),
                Op::GetStaticShort(access) => get!(static_field, access, i16 as i32),
                Op::GetStatic32(access) => get!(static_field, access, u32 as i32),
                Op::GetStatic64(access) => get!(static_field, access, u64 as i64),
                Op::PutStaticBoolean(access) => heap.store(static_field!(access), frame.get::<u8>(access.value) & 1),
                Op::PutStatic8(access) => put!(static_field, access, u8),
                Op::PutStatic16(access) => put!(static_field, access, u16),
                Op::PutStatic32(access) => put!(static_field, access, u32),
                Op::PutStatic64(access) => put!(static_field, access, u64),
                Op::PutStaticReference(access) => heap.store_reference(static_field!(access), frame.get(access.value)),
                Op::GetVolatile(kind, access) => get_volatile(heap, frame, field!(access), kind, access.value),
                Op::PutVolatile(kind, access) => {
                    put_volatile(heap, frame, field!(access), kind, access.value, IS_ALONE)
                }
                Op::GetStaticVolatile(kind, access) => {
                    get_volatile(heap, frame, static_field!(access), kind, access.value)
                }
                Op::PutStaticVolatile(kind, access) => {
                    put_volatile(heap, frame, static_field!(access), kind, access.value, IS_ALONE);
                }

                Op::CheckCast(test) => {
                    let object = frame.get(test.src);
                    require!(object == 0 || t.mutator().is_subtype(class_of(heap, object), test.class));
                    frame.set(test.dst, object);
                }
                Op::InstanceOf(test) => {
                    let object = frame.get(test.src);
                    frame.set(
                        test.dst,
                        u32::from(object != 0 && t.mutator().is_subtype(class_of(heap, object), test.class)),
                    );
                }
                Op::MonitorEnter { object } => {
                    or_slow!(change_lock(heap, non_null!(object), t.id, IS_ALONE, try_enter));
                }
                Op::MonitorExit { object } => {
                    or_slow!(change_lock(heap, non_null!(object), t.id, IS_ALONE, try_exit));
                }

                Op::CallStatic { result, args, target } => {
                    call!(target, result, |callee, first| frame.pass_few(args, callee, first))
                }
                Op::CallStaticMany { count, result, appendix, args, target } => {
                    call!(target, result, |callee, first| {
                        frame.pass_many(args, count, callee, first);
                        callee.register(first).add(count.into()).write(appendix.map_or(0, Obj::bits));
                    })
                }
                Op::CallFixed { result, args, target } => {
                    non_null!(args[0]);
                    call!(target, result, |callee, first| frame.pass_few(args, callee, first))
                }
                Op::CallFixedMany { count, result, args, target } => {
                    non_null!(args.read());
                    call!(target, result, |callee, first| frame.pass_many(args, count, callee, first))
                }
                Op::CallCached { result, receiver, args, target } => {
                    instance_of!(args[0], receiver);
                    call!(target, result, |callee, first| frame.pass_few(args, callee, first))
                }
                Op::CallSelected { result, args, dispatch } => {
                    let target = select!(dispatch, args[0]);
                    call!(target, result, |callee, first| frame.pass_few(args, callee, first))
                }
                Op::CallSelectedMany { count, result, args, dispatch } => {
                    let target = select!(dispatch, args.read());
                    call!(target, result, |callee, first| frame.pass_many(args, count, callee, first))
                }

                Op::CallIntrinsic { is_wide, result, args, intrinsic } => intrinsic!(intrinsic, args, result, is_wide),
                Op::CallIntrinsicCached { is_wide, result, receiver, args, intrinsic } => {
                    instance_of!(args[0], receiver);
                    intrinsic!(intrinsic, args, result, is_wide)
                }
                Op::Construct { object } => require!(!t.mutator().has_finalizer(class_of(heap, non_null!(object)))),
                Op::NullCheck { object } => require!(frame.get::<u32>(object) != 0),
                Op::ConstCached { dst, object, receiver, value } => {
                    instance_of!(object, receiver);
                    frame.set(dst, value);
                }
                Op::GetByteCached(access, receiver) => {
                    let place = Place::new(instance_of!(access.object, receiver), access.offset as usize);
                    frame.set(access.value, i32::from(heap.load::<i8>(place)));
                }
                Op::Get32Cached(access, receiver) => {
                    let place = Place::new(instance_of!(access.object, receiver), access.offset as usize);
                    frame.set(access.value, heap.load::<u32>(place));
                }

                Op::Intrinsic { slots, function } => {
                    let slots = std::slice::from_raw_parts(frame.register(Reg(0)), slots.into());
                    frame.set(Reg(0), or_slow!(function.as_ref()(t.mutator(), slots)));
                }
                Op::Native { slots, native } => {
                    require!(IS_ALONE);
                    frame.set_pc(pc);
                    t.roots.top_frame = Some(frame);
                    if let Err(thrown) = t.run_native(frame, slots, native) {
                        break Stop::Thrown(thrown);
                    }
                    if !t.is_alone() {
                        pc = pc.add(1);
                        break Stop::Joined;
                    }
                }
            }
            pc = pc.add(1);
        }
    };
    frame.set_pc(pc);
    (frame, stop)
}
