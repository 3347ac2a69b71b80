//! The system calls that a worker may make. Any other fails with `EPERM`.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, Error, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, apply_filter_all_threads,
};

use crate::Policy;

/// Memory, threads, time, looking at files, and using descriptors that are open already.
#[rustfmt::skip]
const ALWAYS: &[c_long] = &[
    SYS_brk, SYS_munmap, SYS_mremap, SYS_madvise, SYS_mincore, SYS_msync,
    SYS_futex, SYS_sched_yield, SYS_sched_getaffinity, SYS_set_robust_list, SYS_rseq, SYS_exit, SYS_exit_group,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups,
    SYS_uname, SYS_sysinfo, SYS_getrusage, SYS_getrandom, SYS_getcwd,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_fgetxattr, SYS_flistxattr,
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_fsync, SYS_fdatasync,
    SYS_close, SYS_dup, SYS_dup3, SYS_pipe2, SYS_eventfd2, SYS_recvfrom, SYS_sendto, SYS_sendmsg,
    SYS_ppoll, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
    // Answered by `without_clone3`.
    SYS_clone3,
];

/// Landlock decides where these may be used.
#[rustfmt::skip]
const WRITING: &[c_long] = &[
    SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_ftruncate, SYS_flock, SYS_copy_file_range, SYS_umask,
];

/// Landlock does not cover modes and dates, so the supervisor changes them for the worker.
const ATTRIBUTES: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_utimensat];

#[rustfmt::skip]
const NETWORK: &[c_long] = &[
    SYS_connect, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_shutdown,
    SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt, SYS_sendmmsg, SYS_recvmsg, SYS_recvmmsg,
];

/// `setsid` and `setpgid` are left out, so that the worker's process group holds all that it starts.
#[rustfmt::skip]
const PROCESSES: &[c_long] = &[
    SYS_execve, SYS_wait4, SYS_waitid, SYS_kill, SYS_tgkill, SYS_chdir, SYS_fchdir, SYS_set_tid_address,
    SYS_getpgid, SYS_rt_sigsuspend, SYS_pselect6, SYS_close_range,
];

/// The older forms that x86-64 has beside those.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
mod older {
    use libc::*;

    pub const ALWAYS: &[c_long] = &[
        SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_dup2, SYS_pipe, SYS_poll, SYS_epoll_wait, SYS_time,
        SYS_fadvise64, SYS_sendfile,
    ];
    pub const WRITING: &[c_long] = &[SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link];
    pub const ATTRIBUTES: &[c_long] = &[SYS_chmod];
    pub const PROCESSES: &[c_long] = &[SYS_fork, SYS_vfork, SYS_arch_prctl, SYS_getpgrp];
    /// Each call that opens a file, and which of its arguments has the flags. The mode follows them.
    pub const OPENING: &[(c_long, u8)] = &[(SYS_openat, 2), (SYS_open, 1)];
}

#[cfg(not(target_arch = "x86_64"))]
mod older {
    use libc::*;

    pub const ALWAYS: &[c_long] = &[];
    /// `renameat`, which the `libc` crate names only for some C libraries.
    pub const WRITING: &[c_long] = &[38];
    pub const ATTRIBUTES: &[c_long] = &[];
    pub const PROCESSES: &[c_long] = &[];
    pub const OPENING: &[(c_long, u8)] = &[(SYS_openat, 2)];
}

/// A condition on one argument of a call.
#[derive(Clone, Copy)]
enum Test {
    /// The bits `mask` of the argument are `value`.
    Bits {
        argument: u8,
        mask: c_int,
        value: c_int,
    },
    IsNull {
        argument: u8,
    },
}

fn is(argument: u8, value: c_int) -> Test {
    Test::Bits { argument, mask: !0, value }
}

fn has(argument: u8, mask: c_int) -> Test {
    Test::Bits { argument, mask, value: mask }
}

fn lacks(argument: u8, mask: c_int) -> Test {
    Test::Bits { argument, mask, value: 0 }
}

/// Each call that a filter matches, with its cases. A case matches if all its tests hold.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<Vec<Test>>>);

impl Calls {
    fn add(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    fn add_if(&mut self, call: c_long, tests: &[Test]) {
        self.0.entry(call).or_default().push(tests.to_vec());
    }

    fn compile(self, on_match: SeccompAction, otherwise: SeccompAction) -> Result<BpfProgram, BackendError> {
        let mut rules = BTreeMap::new();
        for (call, cases) in self.0 {
            rules.insert(call, cases.into_iter().map(rule).collect::<Result<_, _>>()?);
        }
        SeccompFilter::new(rules, otherwise, on_match, std::env::consts::ARCH.try_into()?)?.try_into()
    }
}

/// Filters the calls of every thread. Gives the listener for those that the supervisor decides.
pub fn restrict(policy: &Policy) -> Result<OwnedFd, Error> {
    let listener = ask_supervisor()?;
    apply_filter_all_threads(&without_clone3()?)?;
    apply_filter_all_threads(&allowed(policy).compile(SeccompAction::Allow, SeccompAction::Errno(EPERM as u32))?)?;
    Ok(listener)
}

fn allowed(policy: &Policy) -> Calls {
    let mut calls = Calls::default();
    for group in [ALWAYS, older::ALWAYS, WRITING, older::WRITING, ATTRIBUTES, older::ATTRIBUTES] {
        calls.add(group);
    }
    allow_own_process(&mut calls);
    allow_memory(&mut calls, policy);
    allow_descriptors(&mut calls);
    if policy.network {
        allow_network(&mut calls);
    }
    if policy.processes {
        const NAMESPACES: c_int =
            CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;
        calls.add(&[PROCESSES, older::PROCESSES].concat());
        // With `CLONE_PARENT`, the child would be the supervisor's own.
        calls.add_if(SYS_clone, &[lacks(0, NAMESPACES | CLONE_PARENT)]);
    }
    calls
}

fn allow_own_process(calls: &mut Calls) {
    calls.add_if(SYS_clone, &[has(0, CLONE_THREAD), lacks(0, CLONE_NEWNS | CLONE_NEWNET)]);
    calls.add_if(SYS_tgkill, &[is(0, std::process::id() as c_int)]);
    // It may read its limits, but not set them.
    calls.add_if(SYS_prlimit64, &[is(0, 0), Test::IsNull { argument: 2 }]);
    calls.add_if(SYS_prctl, &[is(0, PR_SET_NAME)]);
    calls.add_if(SYS_prctl, &[is(0, PR_SET_NO_NEW_PRIVS)]);
}

fn allow_memory(calls: &mut Calls, policy: &Policy) {
    let protection = lacks(2, if policy.maps_code() { 0 } else { PROT_EXEC });
    calls.add_if(SYS_mprotect, &[protection]);
    // The cap on memory would not count huge pages, stacks, or memory that is both shared and anonymous.
    for flag in [MAP_SHARED, MAP_ANONYMOUS] {
        calls.add_if(SYS_mmap, &[protection, lacks(3, flag | MAP_HUGETLB | MAP_GROWSDOWN)]);
    }
}

fn allow_descriptors(calls: &mut Calls) {
    for &(call, flags) in older::OPENING {
        calls.add_if(call, &[lacks(flags, O_ACCMODE | O_CREAT | O_TRUNC)]);
        let plain_mode = lacks(flags + 1, (S_ISUID | S_ISGID) as c_int);
        // Before Linux 6.2, Landlock lets a file be emptied by opening it to read with `O_TRUNC`.
        calls.add_if(call, &[lacks(flags, O_ACCMODE | O_TRUNC), plain_mode]);
        for value in [O_WRONLY, O_RDWR] {
            calls.add_if(call, &[Test::Bits { argument: flags, mask: O_ACCMODE, value }, plain_mode]);
        }
    }
    // Other commands can signal a process, or type into the terminal.
    for command in [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW] {
        calls.add_if(SYS_fcntl, &[is(1, command)]);
    }
    for request in [FIONREAD, FIONBIO, TCGETS, TCGETS2, TIOCGWINSZ] {
        calls.add_if(SYS_ioctl, &[is(1, request as c_int)]);
    }
    // A pair of datagram sockets could send to any address.
    for value in [SOCK_STREAM, SOCK_SEQPACKET] {
        calls.add_if(SYS_socketpair, &[is(0, AF_UNIX), Test::Bits { argument: 1, mask: 0xF, value }]);
    }
}

/// Unix sockets are left out: they lead to programs that do what they are told, such as Docker and a zygote.
fn allow_network(calls: &mut Calls) {
    calls.add(NETWORK);
    calls.add_if(SYS_socket, &[is(0, AF_INET)]);
    calls.add_if(SYS_socket, &[is(0, AF_INET6)]);
    // The C library lists the machine's addresses with this.
    calls.add_if(SYS_socket, &[is(0, AF_NETLINK), is(2, NETLINK_ROUTE)]);
}

/// A filter cannot see `clone3`'s flags. Told that there is no such call, the C library uses `clone`.
fn without_clone3() -> Result<BpfProgram, BackendError> {
    let mut calls = Calls::default();
    calls.add(&[SYS_clone3]);
    calls.compile(SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow)
}

/// Has the supervisor decide on each new thread, mode and date.
#[allow(unsafe_code)]
fn ask_supervisor() -> Result<OwnedFd, Error> {
    let mut calls = Calls::default();
    calls.add(&[ATTRIBUTES, older::ATTRIBUTES].concat());
    calls.add_if(SYS_clone, &[has(0, CLONE_THREAD)]);
    // `seccompiler` has no action for a listener, so another stands in for it.
    let mut program = calls.compile(SeccompAction::Trace(0), SeccompAction::Allow)?;
    for instruction in &mut program {
        if (instruction.code.into(), instruction.k) == (BPF_RET | BPF_K, SECCOMP_RET_TRACE) {
            instruction.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let filter = sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    // SAFETY: the kernel copies the program, whose instructions have C's layout. The descriptor is a new one.
    unsafe {
        match syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &raw const filter) {
            -1 => Err(Error::Seccomp(io::Error::last_os_error())),
            listener => Ok(OwnedFd::from_raw_fd(listener as c_int)),
        }
    }
}

fn rule(tests: Vec<Test>) -> Result<SeccompRule, BackendError> {
    let condition = |test| match test {
        Test::Bits { argument, mask, value } => {
            let operation = SeccompCmpOp::MaskedEq((mask as u32).into());
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operation, (value as u32).into())
        }
        Test::IsNull { argument } => SeccompCondition::new(argument, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0),
    };
    SeccompRule::new(tests.into_iter().map(condition).collect::<Result<_, _>>()?)
}
