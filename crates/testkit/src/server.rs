//! A program that serves in the background, as a zygote does.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::wait_until;

/// Killed when dropped.
pub struct Server(pub Child);

impl Server {
    /// Returns once the program has made its socket.
    pub fn start(command: &mut Command, socket: &Path) -> Server {
        let mut server = Server(command.stdin(Stdio::null()).spawn().unwrap());
        wait_until("the socket appears", || {
            assert!(server.0.try_wait().unwrap().is_none(), "it ended early: {command:?}");
            socket.exists()
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}
