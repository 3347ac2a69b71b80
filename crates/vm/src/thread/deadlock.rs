//! Naming the cycle when threads deadlock in class initialisers. They stay deadlocked, as on any JVM.

use crate::machine::Awaited;
use crate::{ClassState, Field, Obj, Thread, ThreadId, Vm};

const NAME: Field<Option<Obj>> = Field::new("java/lang/Thread", "name");

/// A thread, what it waits for, and the thread that it must therefore wait for.
type Edge = (ThreadId, Awaited, ThreadId);

impl Vm {
    fn edge_from(&self, thread: ThreadId) -> Option<Edge> {
        let awaited = self.threads.get(thread)?.awaits?;
        let holder = match awaited {
            Awaited::Monitor(object) => self.monitor_owner(object)?,
            Awaited::End(object) => self.thread_of(object)?,
            Awaited::Initialization(class) => match self.class(class).state() {
                ClassState::Initializing(thread) => thread,
                _ => return None,
            },
            Awaited::Load(_) | Awaited::PendingReferences | Awaited::LastThread => return None,
        };
        Some((thread, awaited, holder))
    }

    /// The cycle of waits that leads back to `start`, if there is one.
    fn cycle_through(&self, start: ThreadId) -> Option<Vec<Edge>> {
        let mut cycle = vec![self.edge_from(start)?];
        loop {
            let (.., next) = cycle[cycle.len() - 1];
            if cycle.iter().any(|&(thread, ..)| thread == next) {
                return (next == start).then_some(cycle);
            }
            cycle.push(self.edge_from(next)?);
        }
    }
}

impl Thread {
    /// Called as this thread starts to wait, which is the only moment at which it can close a cycle.
    pub(super) fn report_deadlock(&mut self) {
        let Some(cycle) = self.cycle_through(self.id) else { return };
        if !cycle.iter().any(|(_, awaited, _)| matches!(awaited, Awaited::Initialization(_))) {
            return;
        }
        let mut report = String::from("clinit: deadlock in class initialisers:\n");
        for (thread, awaited, holder) in cycle {
            let (thread, holder) = (self.thread_name(thread), self.thread_name(holder));
            let reason = match awaited {
                Awaited::Initialization(class) => {
                    format!("{}, which {holder:?} is initialising", self.class(class).binary_name().escape_debug())
                }
                Awaited::Monitor(object) => {
                    format!("a {}, which {holder:?} has locked", self.class_of(object).binary_name().escape_debug())
                }
                _ => format!("{holder:?} to end"),
            };
            report += &format!("  {thread:?} waits for {reason}\n");
        }
        eprint!("{report}");
    }

    pub fn thread_name(&mut self, thread: ThreadId) -> String {
        let name = self.threads[thread].object.and_then(|object| self.get(object, NAME).ok().flatten());
        name.map(|name| self.string(name)).unwrap_or_default()
    }
}
