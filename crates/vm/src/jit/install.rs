//! Loading machine code, from the worker or from an earlier run, once all that it assumes is known to hold.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::mem;
use std::rc::Rc;
use std::sync::atomic::Ordering::Release;
use std::sync::atomic::{AtomicI32, AtomicU32};

use clinit_compiler::{Assumption, Error, Gate, Link, Question, Symbol, Unit, Version, limits};

use super::oracle::{Oracle, Verdict};
use super::{gates, serve};
use crate::Thread;
use crate::machine::{Bindings, Code, Compiled, Entity, Pending, Standing};

impl Thread {
    pub(super) fn install_finished(&mut self) {
        while let Some((job, unit)) = self.compiler_mut().worker.take_finished() {
            let Some((code, loop_at, version, bindings)) = self.accept_finished(job, unit) else { continue };
            // Classes may have been loaded while the worker was at it.
            let mut oracle = Oracle::replaying(self, bindings);
            let mut revocable = version.assumptions.iter().filter(|assumed| is_revocable(&assumed.question));
            if revocable.all(|assumed| oracle.check(assumed) == Verdict::Holds) {
                let (bindings, _) = oracle.finish();
                self.log(format_args!("compiled {} bytes", version.unit.code.len()), code, loop_at);
                self.install(code, loop_at, version, bindings);
            }
        }
    }

    /// Takes a job back from the worker, and keeps its code for later runs.
    pub(super) fn accept_finished<'a>(
        &mut self,
        job: u64,
        unit: Result<Unit, Error>,
    ) -> Option<(&'a Code, Option<u32>, Version, Bindings)> {
        let Pending { loop_at, bindings, assumptions } = self.compiler_mut().pending.remove(&job)?;
        let code = bindings.code(Symbol(0))?;
        code.tier.change_entry(loop_at, |entry| entry.is_pending = false);
        let unit = unit.inspect_err(|error| {
            debug_assert!(!matches!(error, Error::Refused(_)), "{}: {error}", self.title_of(code, loop_at));
            self.log(error, code, loop_at);
            code.tier.change(|history| history.is_uncompilable = true);
        });
        let version = Version { symbols: bindings.0.len() as u32, assumptions, unit: unit.ok()? };
        if self.outlook.records {
            let key = self.key_of(code, loop_at);
            self.compiler_mut().store.add(key, &version);
        }
        Some((code, loop_at, version, bindings))
    }

    /// Loads the newest stored version that fits and has not been used. Gives whether there is one.
    pub(super) fn install_stored(&mut self, code: &Code, loop_at: Option<u32>) -> bool {
        let key = self.key_of(code, loop_at);
        for number in (0..self.compiler().store.versions(key).min(limits::STORED_VERSIONS)).rev() {
            let is_used = code.tier.change_entry(loop_at, |entry| entry.used_versions >> number & 1 != 0);
            let Some(version) = (!is_used).then(|| self.compiler().store.version(key, number)).flatten() else {
                continue;
            };
            let bindings = Bindings(vec![Cell::new(None); version.symbols.max(1) as usize]);
            bindings.0[0].set(Some(Entity::of_code(code)));
            let mut oracle = Oracle::replaying(self, bindings);
            let verdict = oracle.check_all(version.assumptions.iter().filter(|assumed| assumed.group == 0));
            let (bindings, _) = oracle.finish();
            if verdict != Verdict::NotYet {
                code.tier.change_entry(loop_at, |entry| entry.used_versions |= 1 << number);
            }
            if verdict == Verdict::Holds {
                self.log("loaded", code, loop_at);
                return self.install(code, loop_at, version, bindings);
            }
        }
        false
    }

    fn install(&mut self, code: &Code, loop_at: Option<u32>, version: Version, bindings: Bindings) -> bool {
        let Version { assumptions, mut unit, .. } = version;
        let Some(addresses) = self.compiler_mut().space.add(&mem::take(&mut unit.code)) else {
            code.tier.change(|history| history.is_uncompilable = true);
            return false;
        };
        let (needed, mut grouped): (Vec<_>, Vec<_>) = assumptions.into_iter().partition(|assumed| assumed.group == 0);
        grouped.sort_by_key(|assumed| assumed.group);
        let links = mem::take(&mut unit.links);
        let is_ahead_of_time = unit.is_ahead_of_time;
        let compiled = Rc::new(Compiled {
            addresses: addresses.clone(),
            loop_at,
            unit: Unit { links: if is_ahead_of_time { links.clone() } else { Vec::new() }, ..unit },
            bindings,
            awaited: RefCell::new(grouped.chunk_by(|a, b| a.group == b.group).map(<[_]>::to_vec).collect()),
            standing: Cell::new(Standing::Current),
            exits: AtomicU32::new(0),
            countdown: AtomicI32::new(limits::CALLS_WITHOUT_PROFILE),
        });
        self.link_code(&compiled, &links);
        self.watch(&compiled, &needed);
        self.compiler_mut().units.insert(addresses.start, compiled.clone());
        if !self.unit_map.has_room_for(&compiled) {
            self.stop_others().unit_map.make_room_for(&compiled);
        }
        self.unit_map.insert(&compiled);
        if let Some(earlier) = code.tier.change_entry(loop_at, |entry| entry.current.clone()) {
            self.retire(&earlier, Standing::Replaced);
        }
        self.open_ready_groups(&compiled);
        if compiled.standing.get() == Standing::Current {
            self.publish(code, &compiled);
        }
        if let Some(mut map) = self.compiler().perf_map.as_ref() {
            // A profiler that lacks a name is no reason to stop the program.
            let _ = map.write_all(
                format!("{:x} {:x} {}\n", addresses.start, addresses.len(), self.title_of(code, loop_at)).as_bytes(),
            );
        }
        true
    }

    /// Lets every thread enter the code.
    fn publish(&mut self, code: &Code, compiled: &Rc<Compiled>) {
        // Such a processor runs new code only after a barrier of its own, which a thread has when it has been stopped.
        if cfg!(target_arch = "aarch64") {
            self.stop_others();
        }
        code.tier.change_entry(compiled.loop_at, |entry| entry.current = Some(compiled.clone()));
        if compiled.loop_at.is_none() {
            code.entry.store(compiled.addresses.start, Release);
            code.tier.ask_again_after(0);
        }
    }

    /// Lets control into each stretch of code from ahead of time whose assumptions have come to hold.
    pub(super) fn open_ready_groups(&mut self, compiled: &Rc<Compiled>) {
        let awaited = compiled.awaited.take();
        if awaited.is_empty() {
            return;
        }
        let mut oracle = Oracle::replaying(self, Bindings(compiled.bindings.0.clone()));
        let (mut ready, mut waiting, mut has_failed) = (Vec::new(), Vec::new(), false);
        for group in awaited {
            match oracle.check_all(&group) {
                Verdict::Holds => ready.extend(group),
                Verdict::NotYet => waiting.push(group),
                Verdict::Fails => has_failed = true,
            }
        }
        let (bindings, _) = oracle.finish();
        compiled.awaited.replace(waiting);
        if has_failed {
            self.retire(compiled, Standing::Replaced);
        } else if !ready.is_empty() {
            if compiled.is_published() {
                self.stop_others();
            }
            compiled.bindings.0.iter().zip(bindings.0).for_each(|(binding, new)| binding.set(new.get()));
            self.watch(compiled, &ready);
            self.link_code(compiled, &compiled.unit.links);
        }
    }

    fn link_code(&mut self, compiled: &Compiled, links: &[(u32, Link)]) {
        for &(offset, link) in links {
            let word = self.word_for(compiled, link).unwrap_or(0) as u64;
            // SAFETY: no other thread is running the code, which has this word at this offset.
            unsafe { self.compiler_mut().space.write(compiled.addresses.start + offset as usize, &word.to_ne_bytes()) };
        }
    }

    fn word_for(&self, compiled: &Compiled, link: Link) -> Option<usize> {
        let bindings = &compiled.bindings;
        Some(match link {
            Link::Class(class) => bindings.class(class)?.0 as usize,
            Link::Object(object) => bindings.object(object)?.offset(),
            Link::Callee(callee) => match bindings.get(callee)? {
                Entity::Method(code, _) => code.as_ptr().expose_provenance(),
                Entity::Selector(selector, _) => selector.as_ptr().expose_provenance(),
                Entity::Class(_) | Entity::Object(_) => return None,
            },
            Link::OpenTo(class) => self.class(bindings.class(class)?).open_to.as_ptr().expose_provenance(),
            Link::Gate(gate) => address_of(gate).expose_provenance(),
            Link::Attention => std::ptr::from_ref(&self.lock.signals.attention).expose_provenance(),
            Link::ClassRows => self.compiler().hierarchy.as_ref()?.rows(),
            Link::SubtypeCache => self.subtypes.address(),
            Link::Countdown => compiled.countdown.as_ptr().expose_provenance(),
            Link::Ready(group) => {
                compiled.awaited.borrow().binary_search_by_key(&group, |awaited| awaited[0].group).is_err().into()
            }
        })
    }

    /// Has the code dropped if one of these ceases to hold.
    fn watch(&mut self, compiled: &Rc<Compiled>, assumptions: &[Assumption]) {
        for assumed in assumptions {
            let watchers = match assumed.question {
                Question::OnlyTarget(selector) if let Some(selector) = compiled.bindings.selector(selector) => {
                    let methods = self.compiler_mut().override_watchers.entry(selector.call.named.id).or_default();
                    methods.entry(selector.call.method.id()).or_default()
                }
                Question::Content { object, offset } if let Some(object) = compiled.bindings.object(object) => {
                    if self.heap.class_of(object) != self.well_known.class {
                        continue;
                    }
                    self.compiler_mut().constant_watchers.entry((object, offset)).or_default()
                }
                _ => continue,
            };
            if watchers.len() == watchers.capacity() {
                watchers.retain(|watcher| watcher.strong_count() > 0);
            }
            watchers.push(Rc::downgrade(compiled));
        }
    }
}

impl Compiled {
    fn is_published(&self) -> bool {
        let current =
            |code: &Code| code.tier.recall_entry(self.loop_at, |entry| entry.current.as_ref().map(Rc::as_ptr));
        self.bindings.code(Symbol(0)).and_then(current) == Some(self)
    }
}

/// Whether an answer that has been given can cease to hold while its subjects live.
fn is_revocable(question: &Question) -> bool {
    matches!(question, Question::OnlyTarget(_) | Question::Content { .. })
}

fn address_of(gate: Gate) -> *const () {
    match gate {
        Gate::Exit => gates::exit as _,
        Gate::Landing => gates::landing as _,
        Gate::Service => gates::service as _,
        Gate::Intrinsic => serve::try_intrinsic as _,
        Gate::Remainder => serve::remainder as _,
        Gate::Poll => gates::poll as _,
        Gate::Allocate => gates::allocate as _,
        Gate::Search => gates::search as _,
        Gate::EnterMonitor => gates::enter_monitor as _,
        Gate::ExitMonitor => gates::exit_monitor as _,
    }
}
