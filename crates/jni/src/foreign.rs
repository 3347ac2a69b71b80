//! `java.lang.foreign`'s linker. For a VM that makes no stubs of its own, the JDK has one that needs only libffi.
//!
//! The JDK builds libffi's tables itself, in native memory, and passes their addresses.

use std::ffi::{CString, c_void};
use std::ptr;
use std::rc::Rc;

use clinit_os::platform_path;
use clinit_vm::{ClassNatives, Field, GlobalRef, LoaderId, Natives, Obj, Result, Thread, Vm};
use libffi_sys as ffi;

use crate::interface::{JavaVm, array_contents};
use crate::library::{Libraries, open, symbol};

const FALLBACK: &str = "jdk/internal/foreign/abi/fallback/LibFallback";
/// The bit of `CapturableState.ERRNO`.
const ERRNO: i32 = 4;

type FindLibraries = fn(&mut Vm) -> Rc<Libraries>;

pub fn register_foreign_linker(natives: &mut Natives, libraries: FindLibraries) {
    natives
        .class(FALLBACK, tables)
        .class(FALLBACK, move |class| calls(class, libraries))
        .class("jdk/internal/loader/RawNativeLibraries", |class| {
            class.add("load0", load).add("unload0", |_: &mut Thread, _path: Obj, handle: i64| {
                // SAFETY: the library's arena has been closed, and with it every symbol of it.
                unsafe { libc::dlclose(pointer(handle)) };
                Ok(())
            });
        })
        .class("jdk/internal/loader/NativeLibrary", |class| {
            class.add("findEntry0", |t: &mut Thread, handle: i64, name: Obj| {
                let name = CString::new(t.string(name)).ok().filter(|_| handle != NO_HANDLE);
                Ok(name.and_then(|name| symbol(pointer(handle), &name)).map_or(0, address))
            });
        });
}

/// The handle of one of the JDK's own libraries, which is not opened.
pub const NO_HANDLE: i64 = -1;

fn pointer<T>(address: i64) -> *mut T {
    ptr::with_exposed_provenance_mut(address as usize)
}

fn address<T>(pointer: *const T) -> i64 {
    pointer.expose_provenance() as i64
}

fn load(t: &mut Thread, library: Obj, path: Obj) -> Result<bool> {
    let Ok(handle) = open(&platform_path(t, path)?) else { return Ok(false) };
    let field = Field::new("jdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl", "handle");
    t.set(library, field, address(handle)).map(|()| true)
}

/// What describes types and calls to libffi.
fn tables(class: &mut ClassNatives) {
    let types = [
        ("ffi_type_void", &raw const ffi::ffi_type_void),
        ("ffi_type_uint8", &raw const ffi::ffi_type_uint8),
        ("ffi_type_sint8", &raw const ffi::ffi_type_sint8),
        ("ffi_type_uint16", &raw const ffi::ffi_type_uint16),
        ("ffi_type_sint16", &raw const ffi::ffi_type_sint16),
        ("ffi_type_uint32", &raw const ffi::ffi_type_uint32),
        ("ffi_type_sint32", &raw const ffi::ffi_type_sint32),
        ("ffi_type_uint64", &raw const ffi::ffi_type_uint64),
        ("ffi_type_sint64", &raw const ffi::ffi_type_sint64),
        ("ffi_type_float", &raw const ffi::ffi_type_float),
        ("ffi_type_double", &raw const ffi::ffi_type_double),
        ("ffi_type_pointer", &raw const ffi::ffi_type_pointer),
    ];
    for (name, description) in types {
        class.add(name, move |_: &mut Thread| Ok(address(description)));
    }
    let numbers = [
        ("ffi_default_abi", ffi::ffi_abi_FFI_DEFAULT_ABI as usize),
        ("ffi_sizeof_short", size_of::<libc::c_short>()),
        ("ffi_sizeof_int", size_of::<libc::c_int>()),
        ("ffi_sizeof_long", size_of::<libc::c_long>()),
        ("ffi_sizeof_wchar", size_of::<libc::wchar_t>()),
        ("alignof_long_long", align_of::<libc::c_longlong>()),
        ("alignof_double", align_of::<f64>()),
    ];
    for (name, number) in numbers {
        class.add(name, move |_: &mut Thread| Ok(number as i32));
    }
    class
        .replace("tryLoadLibrary", "()Z", |_: &mut Thread| Ok(true))
        .add("ffi_type_struct", |_: &mut Thread| Ok(ffi::FFI_TYPE_STRUCT as i16))
        .add("sizeofCif", |_: &mut Thread| Ok(size_of::<ffi::ffi_cif>() as i64))
        .add("ffi_prep_cif", |_: &mut Thread, cif: i64, abi: i32, count: i32, result: i64, types: i64| {
            // SAFETY: the JDK has made these tables.
            Ok(unsafe { ffi::ffi_prep_cif(pointer(cif), abi as _, count as _, pointer(result), pointer(types)) } as i32)
        })
        .add("ffi_prep_cif_var", prepare_variadic)
        .add("ffi_get_struct_offsets", |_: &mut Thread, abi: i32, layout: i64, offsets: i64| {
            // SAFETY: as above.
            Ok(unsafe { ffi::ffi_get_struct_offsets(abi as _, pointer(layout), pointer(offsets)) } as i32)
        });
}

fn prepare_variadic(
    _: &mut Thread,
    cif: i64,
    abi: i32,
    fixed: i32,
    count: i32,
    result: i64,
    types: i64,
) -> Result<i32> {
    let (cif, result, types) = (pointer(cif), pointer(result), pointer(types));
    // SAFETY: the JDK has made these tables.
    Ok(unsafe { ffi::ffi_prep_cif_var(cif, abi as _, fixed as _, count as _, result, types) } as i32)
}

fn calls(class: &mut ClassNatives, libraries: FindLibraries) {
    let java_vm = move |t: &mut Thread| libraries(t).java_vm(t);
    class
        .add(
            "doDowncall",
            move |t: &mut Thread, cif: i64, function: i64, result: i64, arguments: i64, state: i64, mask: i32| {
                let vm = java_vm(t);
                call_down(t, vm, [cif, function, result, arguments], state, mask)
            },
        )
        // From JDK 22 a segment may be in an array, and its address is then an offset.
        .add(
            "doDowncall",
            move |t: &mut Thread,
                  cif: i64,
                  function: i64,
                  result: i64,
                  arguments: i64,
                  state_array: Option<Obj>,
                  state: i64,
                  mask: i32,
                  arrays: Option<Obj>,
                  _count: i32| {
                for (index, array) in arrays.map(|arrays| t.object_elements(arrays)).into_iter().flatten().enumerate() {
                    if let Some(array) = array {
                        let start = start_of(t, array)?;
                        // SAFETY: `arguments` has a pointer to each argument, and this one is an offset.
                        unsafe { *pointer::<*mut i64>(arguments).add(index).read() += start };
                    }
                }
                let (vm, state) = (java_vm(t), state + state_array.map_or(Ok(0), |array| start_of(t, array))?);
                call_down(t, vm, [cif, function, result, arguments], state, mask)
            },
        )
        .add("createClosure", move |t: &mut Thread, cif: i64, target: Obj, addresses: Obj| {
            let vm = java_vm(t);
            create_closure(t, vm, cif, target, addresses)
        })
        .add("freeClosure", |t: &mut Thread, closure: i64, upcall: i64| {
            // SAFETY: these are what `create_closure` has made, and the JDK frees them once.
            let upcall = unsafe {
                ffi::ffi_closure_free(pointer(closure));
                Box::from_raw(pointer::<Upcall>(upcall))
            };
            t.delete_global(upcall.target);
            Ok(())
        });
}

/// The address of an array's first element. Objects never move.
fn start_of(t: &mut Thread, array: Obj) -> Result<i64> {
    Ok(address(array_contents(t, array)?.cast::<u8>()))
}

fn call_down(t: &mut Thread, vm: &'static JavaVm, call: [i64; 4], state: i64, mask: i32) -> Result<()> {
    let [cif, function, result, arguments] = call;
    // SAFETY: the program vouches that the function fits its descriptor, by calling a restricted method. The JDK has
    // made room for the result and for the state.
    vm.env().run_foreign(t, LoaderId::BOOT, || unsafe {
        let function = std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn()>>(pointer(function));
        ffi::ffi_call(pointer(cif), function, pointer(result), pointer(arguments));
        if mask & ERRNO != 0 {
            pointer::<i32>(state).write_unaligned(*libc::__errno_location());
        }
    })
}

/// What a function pointer that C has been given leads to.
struct Upcall {
    vm: &'static JavaVm,
    /// A method handle.
    target: GlobalRef,
}

/// Puts the closure, its code and its [`Upcall`] in `addresses`, and gives libffi's status.
fn create_closure(t: &mut Thread, vm: &'static JavaVm, cif: i64, target: Obj, addresses: Obj) -> Result<i32> {
    let mut code = ptr::null_mut();
    // SAFETY: it only allocates.
    let closure = unsafe { ffi::ffi_closure_alloc(size_of::<ffi::ffi_closure>(), &mut code) };
    if closure.is_null() {
        return Err(t.throw("java/lang/OutOfMemoryError", "Failed to allocate upcall stub"));
    }
    let upcall = Box::into_raw(Box::new(Upcall { vm, target: t.new_global(target) }));
    // SAFETY: the JDK keeps the table for as long as the closure.
    let status = unsafe { ffi::ffi_prep_closure_loc(closure.cast(), pointer(cif), Some(call_up), upcall.cast(), code) };
    t.heap.set_elements(addresses, 0, &[address(closure), address(code), address(upcall)]);
    Ok(status as i32)
}

unsafe extern "C" fn call_up(
    _: *mut ffi::ffi_cif,
    result: *mut c_void,
    arguments: *mut *mut c_void,
    upcall: *mut c_void,
) {
    // SAFETY: it is the closure's own.
    let Upcall { vm, target } = *unsafe { &*upcall.cast::<Upcall>() };
    vm.on_this_thread(|t| {
        let arguments = (address(result), address(arguments), t.global(target));
        t.call_static(FALLBACK, "doUpcall", "(JJLjava/lang/invoke/MethodHandle;)V", arguments)
    });
}
