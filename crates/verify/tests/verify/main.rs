//! The verifiers, against classes that javac and D8 made and code that they never would.

mod dex;
mod jvm;
