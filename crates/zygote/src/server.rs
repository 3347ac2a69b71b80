//! Accepting clients, forking, and reporting how each child ended.

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{self, Pid, PidfdFlags, WaitOptions};

use crate::child::Heritage;
use crate::protocol::{self, Reply};
use crate::socket::{self, Listener};
use crate::{Error, ErrorKind, Result};

/// Each takes two descriptors, of a usual limit of 1,024. Further clients wait their turn.
const MAX_CHILDREN: usize = 256;
/// The one that serves, and the one that waits for it.
const MAX_THREADS: usize = 2;

pub struct Server {
    path: PathBuf,
}

struct Child {
    id: Pid,
    /// Readable once the child has ended.
    handle: OwnedFd,
    /// `None` once the client has gone.
    client: Option<UnixStream>,
}

/// The state of a server that is running.
struct Serving {
    /// `None` once it has been told to stop.
    listener: Option<Listener>,
    stop_requests: SignalFd,
    children: Vec<Child>,
}

enum Event {
    StopRequested,
    ClientCame,
    ClientLeft(usize),
    ChildEnded(usize),
}

fn stopping_signals() -> SigSet {
    [Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM].into_iter().collect()
}

impl Server {
    /// For the main thread, which from now on gets none of the signals that stop a server. If the socket cannot be
    /// had, this fails now and not after a long preload.
    pub fn new(path: &Path) -> Result<Server, Error> {
        let reserve = || socket::vacate(path).and_then(|()| Ok(stopping_signals().thread_block()?));
        reserve().map_err(|kind| Error { socket: path.to_owned(), kind })?;
        Ok(Server { path: path.to_owned() })
    }

    /// For the thread that will serve. Until it does, those signals end the process as they would any other.
    pub fn take_signals(&self) -> io::Result<()> {
        Ok(stopping_signals().thread_unblock()?)
    }

    /// Serves until it is told to stop and the children have ended. Each child takes on its client's streams, folder
    /// and environment, calls `run` with the client's arguments, and exits with the result.
    pub fn serve(self, run: impl FnOnce(Vec<OsString>) -> u8) -> Result<(), Error> {
        let serve = || {
            check_threads()?;
            let heritage = Heritage::survey()?;
            Ok(Serving::start(&self.path)?.until_forked()?.map(|client| (heritage, client)))
        };
        match serve().map_err(|kind| Error { socket: self.path, kind })? {
            Some((heritage, client)) => heritage.live(client, run),
            None => Ok(()),
        }
    }
}

/// A thread that has been joined may still be listed for a moment.
fn check_threads() -> Result<()> {
    for _ in 0..100 {
        if fs::read_dir("/proc/self/task")?.count() <= MAX_THREADS {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(10));
    }
    Err(ErrorKind::Threads)
}

impl Serving {
    fn start(path: &Path) -> Result<Serving> {
        stopping_signals().thread_block()?;
        let stop_requests = SignalFd::with_flags(&stopping_signals(), SfdFlags::SFD_CLOEXEC)?;
        Ok(Serving { listener: Some(Listener::open(path)?), stop_requests, children: Vec::new() })
    }

    /// Gives its client in a child, which by dropping `self` closes all that is the server's or another child's.
    fn until_forked(mut self) -> Result<Option<UnixStream>> {
        while self.listener.is_some() || !self.children.is_empty() {
            match self.next_event()? {
                Event::ClientCame => {
                    if let Some(client) = self.accept().and_then(|client| self.fork(client)) {
                        return Ok(Some(client));
                    }
                }
                Event::ClientLeft(index) => self.children[index].kill(),
                Event::ChildEnded(index) => self.children.swap_remove(index).report()?,
                Event::StopRequested => {
                    self.stop_requests.read_signal()?;
                    match self.listener.take() {
                        Some(listener) => listener.close()?,
                        None => self.children.iter_mut().for_each(Child::kill),
                    }
                }
            }
        }
        Ok(None)
    }

    fn next_event(&self) -> Result<Event> {
        let mut watched = vec![(PollFd::new(&self.stop_requests, PollFlags::IN), Event::StopRequested)];
        for (index, child) in self.children.iter().enumerate() {
            watched.push((PollFd::new(&child.handle, PollFlags::IN), Event::ChildEnded(index)));
            // What the client sends is the child's to read.
            watched.extend(
                child.client.iter().map(|client| (PollFd::new(client, PollFlags::RDHUP), Event::ClientLeft(index))),
            );
        }
        let listener = self.listener.iter().filter(|_| self.children.len() < MAX_CHILDREN);
        watched.extend(listener.map(|listener| (PollFd::new(&listener.socket, PollFlags::IN), Event::ClientCame)));
        let (mut descriptors, mut events): (Vec<_>, Vec<_>) = watched.into_iter().unzip();
        rustix::io::retry_on_intr(|| poll(&mut descriptors, None))?;
        let ready = descriptors.iter().position(|descriptor| !descriptor.revents().is_empty());
        Ok(events.swap_remove(ready.expect("a poll with no timeout ends with an event")))
    }

    fn accept(&self) -> Option<UnixStream> {
        Some(self.listener.as_ref()?.socket.accept().ok()?.0).filter(socket::is_own_user)
    }

    /// Gives the client back in the child.
    #[allow(unsafe_code)]
    fn fork(&mut self, client: UnixStream) -> Option<UnixStream> {
        // SAFETY: the only other thread is waiting for this one to end, and holds no lock.
        let id = match unsafe { libc::fork() } {
            0 => return Some(client),
            ..0 => Err(io::Error::last_os_error()),
            id => Ok(Pid::from_raw(id).expect("it is positive")),
        };
        let watch = |id| match process::pidfd_open(id, PidfdFlags::empty()) {
            Ok(handle) => Ok((id, handle)),
            Err(errno) => {
                process::kill_process(id, process::Signal::KILL)?;
                process::waitpid(Some(id), WaitOptions::empty())?;
                Err(io::Error::from(errno))
            }
        };
        match id.and_then(watch) {
            Ok((id, handle)) => self.children.push(Child { id, handle, client: Some(client) }),
            Err(error) => tell(&client, &Reply::Refused(error.to_string())),
        }
        None
    }
}

impl Child {
    fn kill(&mut self) {
        self.client = None;
        // It fails only if the child has ended already.
        let _ = process::pidfd_send_signal(&self.handle, process::Signal::KILL);
    }

    fn report(self) -> Result<()> {
        let (_, status) = process::waitpid(Some(self.id), WaitOptions::empty())?.expect("the call waits");
        let exited = || Reply::Exited(status.exit_status().unwrap_or_default() as u8);
        let reply = status.terminating_signal().map_or_else(exited, Reply::Killed);
        self.client.inspect(|client| tell(client, &reply));
        Ok(())
    }
}

/// A client that has left needs no reply.
pub fn tell(client: &UnixStream, reply: &Reply) {
    let _ = protocol::send(client, reply, &[]);
}
