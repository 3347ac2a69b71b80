//! The heap, interpreter, threads and class initialisation.
