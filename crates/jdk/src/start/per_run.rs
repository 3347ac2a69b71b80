//! The step that makes a booted VM this run's own, whether it was just booted, restored or forked.

use std::rc::Rc;

use clinit_vm::{Field, Obj, Result, Thread, limits};

use crate::loading::class_log;
use crate::options::RunOptions;
use crate::properties;
use crate::state::{StartTime, open_jdk, release, state};

/// The allocations from one collection to the next in stress mode.
const STRESS_INTERVAL: u32 = 97;

const PROPERTIES: Field<Obj> = Field::new("java/lang/System", "props");

/// Takes on the options, and this process's identity, folder, environment, locale and streams. Starts no thread.
pub fn prepare_run(t: &mut Thread, options: &RunOptions) -> Result<()> {
    state(t).start_time = StartTime::now();
    state(t).run_options = Rc::new(options.clone());
    t.heap.set_limit(options.max_heap.unwrap_or_else(limits::default_max_heap));
    let stack_size = options.stack_size.unwrap_or(limits::DEFAULT_STACK);
    t.set_stack_size(stack_size).map_err(|error| t.throw("java/lang/OutOfMemoryError", error))?;
    class_log::begin_run(t, options.verbose_class);
    t.scope(|t| {
        set_properties(t, options)?;
        release(t).per_run.iter().copied().flatten().try_for_each(|redo| redo.apply(t))
    })?;
    if options.gc_stress {
        t.stress_collector(STRESS_INTERVAL);
    }
    options.trace.iter().try_for_each(|path| super::trace::start(t, path))?;
    super::reports::start(t, &options.reports)
}

fn set_properties(t: &mut Thread, options: &RunOptions) -> Result<()> {
    let opened = open_jdk(t);
    let of_process = properties::of_process();
    let of_process = of_process.iter().map(|(name, value)| (*name, value.as_deref()));
    let class_path = options.class_path.as_deref().map(|path| ("java.class.path", Some(path)));
    // The JDK has hidden or rewritten some of those that it booted with.
    let is_new = |(name, value): &&(String, String)| opened.options.properties.get(name) != Some(value);
    let given = options.properties.iter().filter(is_new).map(|(name, value)| (name.as_str(), Some(value.as_str())));
    let mode = [("java.vm.info", Some(properties::vm_info(options.compiler.mode)))];
    let defaults =
        of_process.chain(class_path).chain(mode).filter(|(name, _)| !opened.options.properties.contains_key(*name));
    let map = t.get_static(PROPERTIES)?;
    defaults.chain(given).try_for_each(|(name, value)| set_property(t, map, name, value))
}

fn set_property(t: &mut Thread, map: Obj, name: &str, value: Option<&str>) -> Result<()> {
    let name = t.new_string(name)?;
    let _previous: Option<Obj> = match value {
        Some(value) => {
            let value = t.new_string(value)?;
            t.call_virtual(map, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", (name, value))?
        }
        None => t.call_virtual(map, "remove", "(Ljava/lang/Object;)Ljava/lang/Object;", (name,))?,
    };
    Ok(())
}
