//! A progress bar on standard error, for a check that takes over a second.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::time::Duration;

use clinit_check::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(100);

/// Runs `work`, which must advance `progress`.
pub fn show_during<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if finished.recv_timeout(PATIENCE) != Err(Timeout) {
                return;
            }
            let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
            while finished.recv_timeout(REFRESH) == Err(Timeout) {
                let template = match progress.total() {
                    None => "Reading {human_pos} classes",
                    Some(_) => "Checking [{bar:30}] {human_pos}/{human_len} classes",
                };
                bar.set_style(ProgressStyle::with_template(template).expect("it is well formed").progress_chars("=> "));
                progress.total().inspect(|&total| bar.set_length(total as u64));
                bar.set_position(progress.done() as u64);
            }
        });
        let _running = running;
        work()
    })
}
