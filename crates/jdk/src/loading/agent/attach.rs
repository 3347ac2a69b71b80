//! Loading an agent into the running VM, by HotSpot's attach protocol.
//!
//! A client leaves a file `.attach_pidN` and sends `SIGQUIT`. The VM then listens on `/tmp/.java_pidN`. A request is five
//! strings that end in a zero: the version, the command and three arguments. The reply is a status line, and then text.

use std::fs::{self, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;

use clinit_os::OrThrow;
use clinit_vm::{Handle, Result, Thread, limits};
use nix::sys::socket::{getsockopt, sockopt};
use rustix::process::geteuid;

use crate::lang::{thread, thread_dump};
use crate::options::Agent;
use crate::state::{at_halt, run_options};

const MAX_REQUEST: u64 = 8 << 10;
const PATIENCE: Duration = Duration::from_secs(10);
/// What `libinstrument` reports when `agentmain` cannot be run, or throws.
const AGENT_FAILED: i32 = 102;

fn socket_path() -> PathBuf {
    format!("/tmp/.java_pid{}", process::id()).into()
}

fn is_ours(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| file.uid() == geteuid().as_raw())
}

/// Whether a `SIGQUIT` is a client's, and not a request for the threads' stacks.
pub fn is_requested(t: &mut Thread) -> bool {
    let has_request = |folder| is_ours(&Path::new(folder).join(format!(".attach_pid{}", process::id())));
    !run_options(t).refuses_attach && !t.platform.is_android() && [".", "/tmp"].into_iter().any(has_request)
}

pub fn listen(t: &mut Thread) -> Result<()> {
    let (path, vm) = (socket_path(), t.handle());
    if is_ours(&path) && UnixStream::connect(&path).is_ok() {
        return Ok(());
    }
    let listener = bind(&path).or_io(t)?;
    at_halt(t, move |_, _| drop(fs::remove_file(path)));
    // A client that fails has no one else to tell.
    let serve_all = move || listener.incoming().map_while(io::Result::ok).for_each(|client| drop(serve(&vm, client)));
    std::thread::Builder::new().stack_size(limits::NATIVE_STACK).spawn(serve_all).map(drop).or_io(t)
}

/// A client refuses a socket that others may use, so it gets its name last.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let unready = path.with_extension("tmp");
    let _ = fs::remove_file(&unready);
    let listener = UnixListener::bind(&unready)?;
    fs::set_permissions(&unready, Permissions::from_mode(0o600))?;
    fs::rename(unready, path).map(|()| listener)
}

fn serve(vm: &Handle, mut client: UnixStream) -> io::Result<()> {
    if getsockopt(&client, sockopt::PeerCredentials)?.uid() != geteuid().as_raw() {
        return Ok(());
    }
    client.set_read_timeout(Some(PATIENCE))?;
    let words = BufReader::new((&client).take(MAX_REQUEST)).split(0).take(5).collect::<io::Result<Vec<_>>>()?;
    let words = Vec::from_iter(words.iter().map(|word| String::from_utf8_lossy(word)));
    let reply = match &Vec::from_iter(words.iter().map(AsRef::as_ref))[..] {
        ["1", "load", "instrument", _, agent] => load(&mut vm.attach()?, &Agent::named(agent)),
        ["1", "threaddump", ..] => thread_dump::of_all_threads(&mut vm.attach()?).map(|dump| format!("0\n{dump}")),
        [_, command, ..] => Ok(format!("-1\nOperation {command} not recognized!")),
        _ => return Ok(()),
    };
    client.write_all(reply.as_deref().unwrap_or("-1\n").as_bytes())
}

fn load(t: &mut Thread, agent: &Agent) -> Result<String> {
    thread::attach(t, "Attach Listener", None, true)?;
    let outcome = super::start(t, agent, "Agent-Class", "loadClassAndCallAgentmain");
    thread::end(t, outcome)?;
    let (label, code) = (if t.jdk_has_modules() { "return code: " } else { "" }, outcome.map_or(AGENT_FAILED, |()| 0));
    Ok(format!("0\n{label}{code}\n"))
}
