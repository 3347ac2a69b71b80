//! Which modules a resolved module reads.

use super::FoundModule;
use super::resolve::Graph;

/// The other modules that `reader` reads: those that it requires, and those that they require transitively. An automatic
/// module reads all, and passes on all that are automatic.
pub(super) fn read_by<'a>(reader: &FoundModule, graph: &Graph<'a>) -> Graph<'a> {
    let required = |module: &FoundModule, only_transitive: bool| {
        let requires = module.descriptor.requires.iter();
        let requires = requires.filter(|requirement| requirement.is_transitive || !only_transitive);
        requires.filter_map(|requirement| graph.get(&*requirement.module).copied()).collect::<Vec<_>>()
    };
    let (mut read, mut pending) = (Graph::new(), required(reader, false));
    if reader.descriptor.is_automatic {
        read = graph.clone();
    }
    let mut reads_automatic = false;
    while let Some(module) = pending.pop() {
        if read.insert(module.name(), module).is_some() {
            continue;
        }
        pending.extend(required(module, true));
        if module.descriptor.is_automatic && !std::mem::replace(&mut reads_automatic, true) {
            pending.extend(graph.values().filter(|other| other.descriptor.is_automatic));
        }
    }
    read.remove(reader.name());
    read
}
