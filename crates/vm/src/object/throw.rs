//! Making exceptions.

use std::fmt::Display;

use clinit_linker::{Failure, LinkError, Platform, Rule};

use crate::{Field, LoaderId, Obj, Result, Thread, Thrown, limits};

const MESSAGE: Field<Option<Obj>> = Field::new("java/lang/Throwable", "detailMessage");
const CAUSE: Field<Option<Obj>> = Field::new("java/lang/Throwable", "cause");

/// Making an exception can throw one, but no sound JDK does so again and again.
const MAX_NESTED_THROWS: u32 = 16;

impl Thread {
    /// A new exception of a boot class, such as `java/io/IOException`. If making it fails, that failure.
    #[cold]
    pub fn throw(&mut self, class: &str, message: impl Display) -> Thrown {
        self.throw_with(class, Some(&message.to_string()), None)
    }

    /// The same, with a message that JDK 8 did not yet give.
    #[cold]
    pub fn throw_bare_on_jdk8(&mut self, class: &str, message: impl Display) -> Thrown {
        match self.platform {
            Platform::Jvm { release: ..=8 } => self.throw_with(class, None, None),
            _ => self.throw(class, message),
        }
    }

    #[cold]
    pub fn throw_with(&mut self, class: &str, message: Option<&str>, cause: Option<Obj>) -> Thrown {
        // Without the core classes, nothing can be made.
        if self.nested_throws == MAX_NESTED_THROWS || !self.well_known.is_complete() {
            return self.give_up(format_args!("{}: {}", class.replace('/', "."), message.unwrap_or_default()));
        }
        self.nested_throws += 1;
        let made = self.scope(|t| t.new_exception(class, message, cause));
        self.nested_throws -= 1;
        made.map_or_else(|failure| failure, Thrown::Exception)
    }

    fn new_exception(&mut self, class: &str, message: Option<&str>, cause: Option<Obj>) -> Result<Obj> {
        let exception = match message {
            None => self.construct(class, "()V", ())?,
            Some(message) => {
                let message = self.new_string(message)?;
                self.construct(class, "(Ljava/lang/String;)V", (message,))?
            }
        };
        if cause.is_some() {
            self.set(exception, CAUSE, cause)?;
        }
        Ok(exception)
    }

    pub fn throw_object(&mut self, exception: Obj) -> Thrown {
        Thrown::Exception(self.root(exception))
    }

    #[cold]
    pub fn null_pointer(&mut self) -> Thrown {
        self.throw_with("java/lang/NullPointerException", None, None)
    }

    #[cold]
    pub fn throw_link_error(&mut self, error: &LinkError, cause: Option<Obj>) -> Thrown {
        let mut rendered = error.render(self);
        if let (Some(message), Some(gap)) = (&mut rendered.message, self.runtime().explain_gap(self, error)) {
            *message = format!("{message}; {gap}");
        }
        self.throw_with(rendered.class.name(), rendered.message.as_deref(), cause)
    }

    /// What the linker's failure is in Java.
    #[cold]
    pub fn throw_failure(&mut self, failure: Failure<Thrown>) -> Thrown {
        match failure {
            Failure::Link { cause: Some(Thrown::Halt), .. } => Thrown::Halt,
            Failure::Link { error, cause } => self.throw_link_error(&error, cause.and_then(Thrown::exception)),
            Failure::Host(thrown) => thrown,
            Failure::Unknown(name) => self.throw_link_error(&LinkError::NoClassDef { name }, None),
        }
    }

    /// Runs one of the linker's entry points, and throws what it finds.
    #[inline]
    pub fn linking<T>(&mut self, step: impl FnOnce(&mut Thread) -> Result<T, Failure<Thrown>>) -> Result<T> {
        step(self).map_err(|failure| self.throw_failure(failure))
    }

    /// Whether `thrown` is an instance of this boot class.
    pub fn is_exception(&self, thrown: Thrown, class: &str) -> bool {
        let class = self.loaded_class(LoaderId::BOOT, class);
        thrown.exception().zip(class).is_some_and(|(exception, class)| self.is_instance(exception, class))
    }

    pub fn is_linkage_error(&self, thrown: Thrown) -> bool {
        self.is_exception(thrown, "java/lang/LinkageError")
    }

    /// A new error with the class, message and cause of one that a resolution ended in before. If that had no
    /// message, it has the `name` of what was to be resolved.
    #[cold]
    pub(crate) fn repeat_error(&mut self, error: Obj, name: Option<&str>) -> Thrown {
        let class = self.class_of(error).clone();
        match (self.message_of(error), self.cause_of(error)) {
            (Ok(message), Ok(cause)) if class.loader() == LoaderId::BOOT => {
                let cause = cause.filter(|_| self.platform.has(Rule::RepeatedErrorKeepsCause));
                self.throw_with(class.name(), message.as_deref().or(name), cause)
            }
            _ => self.throw_object(error),
        }
    }

    /// An exception's own message, read without running Java code.
    pub fn message_of(&mut self, exception: Obj) -> Result<Option<String>> {
        Ok(self.get(exception, MESSAGE)?.map(|message| self.string(message)))
    }

    pub fn cause_of(&mut self, exception: Obj) -> Result<Option<Obj>> {
        Ok(self.get(exception, CAUSE)?.filter(|&cause| cause != exception))
    }

    #[cold]
    pub(crate) fn stack_overflow(&mut self) -> Thrown {
        const ERROR: &str = "java/lang/StackOverflowError";
        if !self.stack.open_reserve() {
            return self.give_up("java.lang.StackOverflowError while making one");
        }
        let limit = self.native_stack_limit;
        self.native_stack_limit = limit.saturating_sub(limits::NATIVE_STACK_RESERVE / 2);
        let message = self.platform.is_android().then(|| format!("stack size {}KB", self.threads.stack_size >> 10));
        let thrown = self.throw_with(ERROR, message.as_deref(), None);
        self.native_stack_limit = limit;
        self.stack.close_reserve();
        thrown
    }

    /// Halts, for a fault that cannot be made into an exception.
    #[cold]
    pub(crate) fn give_up(&mut self, fault: impl Display) -> Thrown {
        if self.exit_status().is_none() {
            eprintln!("clinit: the VM cannot go on: {fault}");
        }
        self.halt(1)
    }
}
