//! The system calls that a confined process may make. Any other fails with `EPERM`.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, Error, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, apply_filter_all_threads,
};

use super::Policy;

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
    SYS_close, SYS_dup, SYS_dup3, SYS_pipe2, SYS_eventfd2, SYS_recvfrom, SYS_sendto,
    SYS_ppoll, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    // Answered by `without_clone3`.
    SYS_clone3,
];

#[rustfmt::skip]
const WRITING: &[c_long] = &[
    SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_ftruncate, SYS_fallocate,
    SYS_fchmod, SYS_fchmodat, SYS_utimensat, SYS_flock, SYS_copy_file_range, SYS_umask,
];

#[rustfmt::skip]
const NETWORK: &[c_long] = &[
    SYS_socket, SYS_socketpair, SYS_connect, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_shutdown,
    SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt,
    SYS_sendmsg, SYS_sendmmsg, SYS_recvmsg, SYS_recvmmsg,
];

#[rustfmt::skip]
const PROCESSES: &[c_long] = &[
    SYS_execve, SYS_wait4, SYS_waitid, SYS_kill, SYS_tgkill, SYS_chdir, SYS_fchdir, SYS_umask, SYS_set_tid_address,
    SYS_getpgid, SYS_setpgid, SYS_rt_sigsuspend, SYS_pselect6, SYS_close_range,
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
    pub const WRITING: &[c_long] =
        &[SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_chmod];
    pub const PROCESSES: &[c_long] = &[SYS_fork, SYS_vfork, SYS_arch_prctl, SYS_getpgrp];
    /// Each call that opens a file, and which of its arguments has the flags.
    pub const OPENING: &[(c_long, u8)] = &[(SYS_openat, 2), (SYS_open, 1)];
}

#[cfg(not(target_arch = "x86_64"))]
mod older {
    use libc::*;

    pub const ALWAYS: &[c_long] = &[];
    /// `renameat`, which the `libc` crate names only for some C libraries.
    pub const WRITING: &[c_long] = &[38];
    pub const PROCESSES: &[c_long] = &[];
    pub const OPENING: &[(c_long, u8)] = &[(SYS_openat, 2)];
}

/// Holds if the bits `mask` of an argument are `value`.
#[derive(Clone, Copy)]
struct Test {
    argument: u8,
    mask: c_int,
    value: c_int,
}

fn is(argument: u8, value: c_int) -> Test {
    Test { argument, mask: !0, value }
}

fn lacks(argument: u8, mask: c_int) -> Test {
    Test { argument, mask, value: 0 }
}

pub fn restrict(policy: &Policy) -> Result<(), Error> {
    apply_filter_all_threads(&without_clone3()?)?;
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    for (call, test) in allowed_in_part(policy) {
        rules.entry(call).or_default().push(rule(test)?);
    }
    let writes = !policy.write.is_empty();
    let groups = [
        (true, [ALWAYS, older::ALWAYS]),
        (writes, [WRITING, older::WRITING]),
        (policy.network, [NETWORK, &[]]),
        (policy.processes, [PROCESSES, older::PROCESSES]),
        (policy.processes || policy.native_code, [&[SYS_mmap, SYS_mprotect], &[]]),
    ];
    let allowed = groups.into_iter().filter(|(applies, _)| *applies).flat_map(|(_, calls)| calls.concat());
    rules.extend(allowed.map(|call| (call, Vec::new())));
    apply_filter_all_threads(&compile(rules, SeccompAction::Errno(EPERM as u32), SeccompAction::Allow)?)
}

/// Calls that are harmless with some arguments. One test that holds is enough.
fn allowed_in_part(policy: &Policy) -> Vec<(c_long, Test)> {
    const NAMESPACES: c_int =
        CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;
    let mut allowed = vec![
        (SYS_mmap, lacks(2, PROT_EXEC)),
        (SYS_mprotect, lacks(2, PROT_EXEC)),
        (SYS_clone, Test { argument: 0, mask: CLONE_THREAD, value: CLONE_THREAD }),
        (SYS_tgkill, is(0, std::process::id() as c_int)),
        (SYS_prlimit64, is(0, 0)),
        (SYS_prctl, is(0, PR_SET_NAME)),
        // A pair of datagram sockets could send to any address.
        (SYS_socketpair, Test { argument: 1, mask: 0xF, value: SOCK_STREAM }),
    ];
    allowed.extend(policy.processes.then_some((SYS_clone, lacks(0, NAMESPACES))));
    // Other commands can signal a process, or type into the terminal.
    let commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW];
    allowed.extend(commands.map(|command| (SYS_fcntl, is(1, command))));
    let requests = [FIONREAD, FIONBIO, TCGETS, TCGETS2, TIOCGWINSZ];
    allowed.extend(requests.map(|request| (SYS_ioctl, is(1, request as c_int))));
    for &(call, argument) in older::OPENING {
        allowed.push((call, lacks(argument, O_ACCMODE | O_CREAT | O_TRUNC)));
        // Before Linux 6.2, Landlock lets a file be emptied by opening it to read with `O_TRUNC`.
        let to_write = [O_WRONLY, O_RDWR].map(|value| (call, Test { argument, mask: O_ACCMODE, value }));
        allowed.extend(to_write.into_iter().filter(|_| !policy.write.is_empty()));
    }
    allowed
}

/// A filter cannot see `clone3`'s flags. Told that there is no such call, the C library uses `clone`.
fn without_clone3() -> Result<BpfProgram, BackendError> {
    compile([(SYS_clone3, Vec::new())].into(), SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))
}

fn rule(Test { argument, mask, value }: Test) -> Result<SeccompRule, BackendError> {
    let operation = SeccompCmpOp::MaskedEq((mask as u32).into());
    SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operation, (value as u32).into())?])
}

fn compile(
    rules: BTreeMap<c_long, Vec<SeccompRule>>,
    otherwise: SeccompAction,
    on_match: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, otherwise, on_match, std::env::consts::ARCH.try_into()?)?.try_into()
}
