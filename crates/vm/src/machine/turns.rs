//! Whose turn it is to run. This is only the rules; `lock.rs` does the waiting.
//!
//! A turn is either one thread's alone, with all of the VM, or is shared by up to as many threads as there are
//! processors, which then only interpret. A turn ends when its threads stop, and they do so when a waiter loses patience.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// The longest that the next in line lets a turn last.
const MAX_SLICE: Duration = Duration::from_millis(1);
const MIN_SLICE: Duration = Duration::from_micros(25);
/// A shared turn is not worth its start and end if one of its threads needs the VM sooner than this.
const WORTHWHILE: Duration = Duration::from_micros(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Alone,
    Shared,
}

struct Waiter<W> {
    who: W,
    ticket: u64,
}

pub(super) struct Turns<W> {
    processors: usize,
    /// How many threads are running, and how.
    running: usize,
    current: Turn,
    began: Instant,
    /// The line that the current turn was given to.
    served: Turn,
    /// By [`Turn`]: the threads that need the VM, and those that only want to interpret.
    lines: [VecDeque<Waiter<W>>; 2],
    tickets: u64,
    /// How long a thread may stay alone while others wait. It grows while shared turns are cut short, and threads then
    /// take turns as if they had one processor.
    slice: Duration,
    last_alone: Duration,
}

impl<W> Turns<W> {
    pub fn new(processors: usize, now: Instant) -> Turns<W> {
        Turns {
            processors,
            running: 0,
            current: Turn::Alone,
            began: now,
            served: Turn::Alone,
            lines: Default::default(),
            tickets: 0,
            slice: if processors > 1 { Duration::ZERO } else { MAX_SLICE },
            last_alone: Duration::ZERO,
        }
    }

    fn line(&self, wanted: Turn) -> &VecDeque<Waiter<W>> {
        &self.lines[wanted as usize]
    }

    pub fn first_in_line(&self, wanted: Turn) -> Option<&W> {
        self.line(wanted).front().map(|waiter| &waiter.who)
    }

    /// Gives a turn alone if nobody runs or waits.
    pub fn try_begin(&mut self, now: Instant) -> bool {
        let is_free = self.running == 0 && self.lines.iter().all(VecDeque::is_empty);
        if is_free {
            (self.running, self.current, self.served, self.began) = (1, Turn::Alone, Turn::Alone, now);
        }
        is_free
    }

    /// A thread stops running.
    pub fn leave(&mut self, now: Instant) {
        self.running -= 1;
        if self.current == Turn::Alone {
            self.last_alone = now - self.began;
        }
    }

    /// A thread needs the VM, after it has run for so long in a shared turn. The time is by its own clock, since the
    /// turn's includes waking up, which can take longer than [`WORTHWHILE`].
    pub fn cut_short(&mut self, after: Duration) {
        // Only the first to ask says how long the turn was of use.
        if self.line(Turn::Alone).is_empty() {
            self.slice = if after < WORTHWHILE { (self.slice * 2).clamp(MIN_SLICE, MAX_SLICE) } else { self.slice / 4 };
        }
    }

    pub fn join_line(&mut self, who: W, wanted: Turn) {
        self.tickets += 1;
        self.lines[wanted as usize].push_back(Waiter { who, ticket: self.tickets });
    }

    /// Lets run all that can. Gives whether a new turn has begun.
    pub fn admit(&mut self, now: Instant, mut start: impl FnMut(W, Turn)) -> bool {
        let begins = self.running == 0;
        let count = if begins {
            let Some(line) = self.next_line() else { return false };
            let count = if line == Turn::Alone { 1 } else { self.line(line).len().min(self.processors) };
            // With nobody beside it, a thread may as well have the VM.
            (self.served, self.current, self.began) = (line, if count == 1 { Turn::Alone } else { Turn::Shared }, now);
            count
        } else if self.is_open(now) {
            self.line(Turn::Shared).len().min(self.processors - self.running)
        } else {
            0
        };
        self.running += count;
        self.lines[self.served as usize].drain(..count).for_each(|waiter| start(waiter.who, self.current));
        begins
    }

    /// Whether the current turn takes in more threads. One whose threads have been asked to stop must not, or it would
    /// never end, and each thread would run for one branch.
    fn is_open(&self, now: Instant) -> bool {
        self.current == Turn::Shared && self.line(Turn::Alone).is_empty() && now < self.deadline(Turn::Shared)
    }

    /// The two lines alternate, so a thread that wakes does not queue behind all that are busy.
    fn next_line(&self) -> Option<Turn> {
        match (self.line(Turn::Alone).front(), self.line(Turn::Shared).front()) {
            (None, None) => None,
            (Some(alone), Some(shared)) if self.served == Turn::Alone && shared.ticket < alone.ticket => {
                Some(Turn::Shared)
            }
            (Some(_), _) => Some(Turn::Alone),
            (None, Some(_)) => Some(Turn::Shared),
        }
    }

    /// When the first in a line is to ask the running threads to stop.
    pub fn deadline(&self, wanted: Turn) -> Instant {
        self.began
            + match (self.current, wanted) {
                (Turn::Alone, _) => self.slice,
                // Those that only interpret get about as much time as those that need the VM.
                (Turn::Shared, Turn::Alone) => self.last_alone.min(MAX_SLICE),
                (Turn::Shared, Turn::Shared) => 4 * MAX_SLICE,
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(turns: &mut Turns<u32>, now: Instant) -> Vec<(u32, Turn)> {
        let mut started = Vec::new();
        turns.admit(now, |who, turn| started.push((who, turn)));
        started
    }

    #[test]
    fn a_thread_that_wakes_waits_for_one_shared_turn_however_many_are_busy() {
        let now = Instant::now();
        let mut turns = Turns::new(2, now);
        (0..50).for_each(|busy| turns.join_line(busy, Turn::Shared));
        assert_eq!(admitted(&mut turns, now), [(0, Turn::Shared), (1, Turn::Shared)]);
        turns.join_line(99, Turn::Alone);
        turns.leave(now);
        assert_eq!(admitted(&mut turns, now), []);
        turns.leave(now);
        assert_eq!(admitted(&mut turns, now), [(99, Turn::Alone)]);
    }

    #[test]
    fn a_shared_turn_whose_time_is_up_ends_before_others_run() {
        let now = Instant::now();
        let mut turns = Turns::new(2, now);
        (0..4).for_each(|busy| turns.join_line(busy, Turn::Shared));
        admitted(&mut turns, now);
        let late = turns.deadline(Turn::Shared);
        turns.leave(late);
        assert_eq!(admitted(&mut turns, late), []);
        turns.leave(late);
        assert_eq!(admitted(&mut turns, late), [(2, Turn::Shared), (3, Turn::Shared)]);
        assert!(turns.deadline(Turn::Shared) > late);
    }

    #[test]
    fn turns_alone_grow_while_shared_ones_are_cut_short() {
        let now = Instant::now();
        let mut turns = Turns::new(2, now);
        let mut share_for = |lasted| {
            [0, 1].into_iter().for_each(|who| turns.join_line(who, Turn::Shared));
            admitted(&mut turns, now);
            turns.cut_short(lasted);
            // However long the threads took to wake.
            (0..2).for_each(|_| turns.leave(now + MAX_SLICE));
            turns.slice
        };
        assert_eq!((0..10).map(|_| share_for(Duration::ZERO)).last(), Some(MAX_SLICE));
        assert!(share_for(MAX_SLICE) < MAX_SLICE);
    }
}
