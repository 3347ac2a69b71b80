//! The JDK's answers to what the VM asks of a platform.

use std::any::Any;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;

use clinit_invoke::{self as invoke, LambdaCount};
use clinit_jni::{Libraries, ThreadHooks};
use clinit_linker::{Class, LinkError, LoaderDescription, Lookup};
use clinit_model::{CallSiteIndex, ClassDef, DynamicIndex, MethodHandleIndex, MethodRef};
use clinit_reflect::frames;
use clinit_vm::{
    CallTarget, ClassId, InjectedField, LoaderId, MethodId, Native, Natives, Obj, Result, Runtime, Thread, Thrown,
    Value,
};

use crate::lang::thread;
use crate::loading::{class_loader, class_log, module};
use crate::start::describe;
use crate::state::{OpenJdk, State, halt, native_libraries, run_options, state};
use crate::{intrinsics, lang, loading, management, misc, null_message, stack, zip};

/// A platform that is built on the JDK's class library, as Android is here. `None` leaves a question to the JDK.
pub trait Extension {
    /// What its natives keep from one call to the next. They reach it with [`extension_state`](crate::extension_state).
    fn new_state(&self) -> Box<dyn Any>;

    /// What tells the outcome of [`preload`](Self::preload) from that of another run, if it does anything.
    fn preload_key(&self) -> Option<String> {
        None
    }

    /// The last step of a boot that a snapshot will keep. It must depend on nothing but its key.
    fn preload(&self, _t: &mut Thread) -> Result<()> {
        Ok(())
    }

    /// Whether what [`preload`](Self::preload) left would be right in another process too.
    fn is_fit_for_snapshot(&self, _t: &Thread) -> bool {
        true
    }

    /// Adds natives. They win over the JDK's.
    fn register(&self, _natives: &mut Natives) {}

    /// A boot class that the JDK lacks, and its location.
    fn find_boot_class(&self, _t: &mut Thread, _name: &str) -> Result<Option<(ClassDef, Arc<str>)>> {
        Ok(None)
    }

    /// Answers for `loader` without calling its `loadClass`.
    fn load_class(&self, _t: &mut Thread, _loader: Obj, _name: &str) -> Option<Lookup<Thrown>> {
        None
    }

    fn class_created(&self, _t: &mut Thread, _class: ClassId) -> Result<()> {
        Ok(())
    }

    fn verify(&self, _t: &mut Thread, _class: ClassId) -> Option<Result<()>> {
        None
    }

    fn is_preverified(&self, _t: &mut Thread, _class: &Arc<Class>) -> bool {
        false
    }

    fn hides_member(&self, _t: &Thread, _searched: &Arc<Class>, _name: &str, _descriptor: &str) -> bool {
        false
    }

    fn explain_gap(&self, _t: &mut Thread, _error: &LinkError) -> Option<String> {
        None
    }

    fn replacement(&self, _t: &mut Thread, _method: MethodId) -> Result<Option<Native>> {
        Ok(None)
    }

    fn added_method(&self, _t: &mut Thread, _from: ClassId, _call: MethodRef, _is_static: bool) -> Option<Native> {
        None
    }

    fn loader_unloaded(&self, _t: &mut Thread, _loader: LoaderId) {}
}

pub struct JdkRuntime {
    jdk: Rc<OpenJdk>,
    extension: Option<Rc<dyn Extension>>,
    lambdas: LambdaCount,
}

impl JdkRuntime {
    pub fn new(jdk: OpenJdk, extension: Option<Rc<dyn Extension>>) -> JdkRuntime {
        JdkRuntime { jdk: Rc::new(jdk), extension, lambdas: LambdaCount::default() }
    }

    pub fn natives(&self) -> Natives {
        let mut natives = Natives::default();
        let tables = [
            lang::register,
            loading::register,
            clinit_reflect::register,
            stack::register,
            misc::register,
            management::register,
            intrinsics::register,
            invoke::register,
            clinit_os::register,
            zip::register,
            crate::start::reports::register,
        ];
        for register in tables.into_iter().chain([self.jdk.release.register]) {
            register(&mut natives);
        }
        self.extension.iter().for_each(|extension| extension.register(&mut natives));
        natives
    }
}

impl Runtime for JdkRuntime {
    fn jdk_release(&self) -> u16 {
        self.jdk.release.number
    }

    fn before_out_of_memory(&self, t: &mut Thread, message: &str) -> Option<Thrown> {
        const STATUS: i32 = 3;
        run_options(t).exits_when_out_of_memory.then(|| {
            let _ = writeln!(io::stdout(), "Terminating due to java.lang.OutOfMemoryError: {message}");
            halt(t, STATUS)
        })
    }

    fn new_state(&self) -> Box<dyn Any> {
        let libraries = Libraries::new(ThreadHooks { attach: thread::attach, end: thread::end });
        let of_extension = self.extension.as_ref().map_or(Box::new(()) as _, |extension| extension.new_state());
        Box::new(State::new(self.jdk.clone(), libraries, of_extension))
    }

    fn find_boot_class(&self, t: &mut Thread, name: &str) -> Result<Option<(ClassDef, Arc<str>)>> {
        let found = self.jdk.boot_loader.find(&t.modules, name);
        match (found.map_err(|error| t.throw("java/lang/ClassFormatError", error))?, &self.extension) {
            (Some((bytes, location)), _) => {
                let bytes = loading::agent::transform(t, LoaderId::BOOT, Some(name), None, bytes)?;
                let def = ClassDef::parse(bytes).map_err(|error| t.throw("java/lang/ClassFormatError", error))?;
                Ok(Some((def, location)))
            }
            (None, Some(extension)) => extension.find_boot_class(t, name),
            (None, None) => Ok(None),
        }
    }

    fn load_class(&self, t: &mut Thread, loader: Obj, name: &str) -> Lookup<Thrown> {
        let answer = self.extension.as_ref().and_then(|extension| extension.load_class(t, loader, name));
        answer.unwrap_or_else(|| class_loader::ask(t, loader, name))
    }

    fn class_created(&self, t: &mut Thread, class: ClassId) -> Result<()> {
        if self.jdk.release.has_modules() {
            module::assign(t, class)?;
        }
        (self.jdk.release.complete_mirror)(t, class)?;
        class_log::loaded(t, class);
        self.extension.as_ref().map_or(Ok(()), |extension| extension.class_created(t, class))
    }

    fn verify(&self, t: &mut Thread, class: ClassId) -> Result<()> {
        // The boot loader's class files are trusted, as by `java`. A dex is never the JDK's, whichever loader has it.
        let is_trusted = t.class(class).loader() == LoaderId::BOOT && !t.class(class).linked().is_dex();
        if is_trusted || run_options(t).no_verify {
            return Ok(());
        }
        self.extension.as_ref().and_then(|extension| extension.verify(t, class)).unwrap_or_else(|| t.verify(class))
    }

    fn is_preverified(&self, t: &mut Thread, class: &Arc<Class>) -> bool {
        self.extension.as_ref().is_some_and(|extension| extension.is_preverified(t, class))
    }

    fn hides_member(&self, t: &Thread, searched: &Arc<Class>, name: &str, descriptor: &str) -> bool {
        self.extension.as_ref().is_some_and(|extension| extension.hides_member(t, searched, name, descriptor))
    }

    fn explain_gap(&self, t: &mut Thread, error: &LinkError) -> Option<String> {
        self.extension.as_ref()?.explain_gap(t, error)
    }

    fn describe_loader(&self, t: &mut Thread, loader: LoaderId) -> LoaderDescription {
        class_loader::describe(t, loader).unwrap_or_default()
    }

    fn injected_fields(&self, class: &str) -> &'static [InjectedField] {
        let own = self.jdk.release.injected_fields.iter().find(|(name, _)| *name == class);
        own.map_or_else(|| invoke::injected_fields(class), |(_, fields)| fields)
    }

    fn replacement(&self, t: &mut Thread, method: MethodId) -> Result<Option<Native>> {
        self.extension.as_ref().map_or(Ok(None), |extension| extension.replacement(t, method))
    }

    fn added_method(&self, t: &mut Thread, from: ClassId, call: MethodRef, is_static: bool) -> Option<Native> {
        self.extension.as_ref()?.added_method(t, from, call, is_static)
    }

    fn bind_native(&self, t: &mut Thread, method: MethodId) -> Result<Native> {
        native_libraries(t).bind(t, method)
    }

    fn takes_for_caller(&self, t: &Thread, asker: MethodId, caller: MethodId) -> bool {
        frames::is_caller_sensitive(t, asker) && !frames::is_plumbing(t, caller)
    }

    fn link_call_site(&self, t: &mut Thread, caller: MethodId, _pc: u32, site: CallSiteIndex) -> Result<CallTarget> {
        // These properties, such as the one that dumps the classes of lambdas, are for the JDK's own bootstrap methods.
        let is_setting = |name: &str| {
            ["jdk.internal.lambda.", "jdk.invoke.LambdaMetafactory."].iter().any(|start| name.starts_with(start))
        };
        let is_left_to_jdk = run_options(t).properties.iter().any(|(name, _)| is_setting(name));
        invoke::link_call_site(t, caller, site, (!is_left_to_jdk).then_some(&self.lambdas))
    }

    fn link_polymorphic(
        &self,
        t: &mut Thread,
        from: ClassId,
        method: MethodId,
        descriptor: &str,
    ) -> Result<CallTarget> {
        invoke::link_polymorphic(t, from, method, descriptor)
    }

    fn method_type(&self, t: &mut Thread, from: ClassId, descriptor: &str) -> Result<Obj> {
        invoke::method_type(t, from, descriptor)
    }

    fn method_handle(&self, t: &mut Thread, from: ClassId, index: MethodHandleIndex) -> Result<Obj> {
        invoke::method_handle(t, from, index)
    }

    fn dynamic_constant(&self, t: &mut Thread, from: ClassId, index: DynamicIndex) -> Result<Value> {
        invoke::dynamic_constant(t, from, index)
    }

    fn run_thread(&self, t: &mut Thread, object: Obj) {
        let outcome = thread::note_os_thread(t).and_then(|()| t.call_virtual(object, "run", "()V", ()));
        // Only a halt can fail this, and then nobody is left to tell.
        let _ = thread::end(t, outcome);
    }

    fn set_blocked(&self, t: &mut Thread, blocked: bool) {
        let status = if blocked { thread::Status::Blocked } else { thread::Status::Runnable };
        // The field was found when the first thread was made.
        let _ = thread::set_own_status(t, status);
    }

    fn null_dereference_message(&self, t: &mut Thread) -> Option<String> {
        t.platform.is_android().then(|| null_message::in_arts_words(t))?
    }

    fn initializer_failed(&self, t: &mut Thread, class: ClassId, exception: Obj) {
        const MOST_KEPT: usize = 1_000;
        if state(t).failed_initializers.len() < MOST_KEPT {
            let failure = (t.class(class).binary_name(), describe(t, Thrown::Exception(exception)));
            state(t).failed_initializers.push(failure);
        }
    }

    fn class_unloading(&self, t: &mut Thread, class: ClassId) {
        class_log::unloading(t, class);
    }

    fn loader_unloaded(&self, t: &mut Thread, loader: LoaderId) {
        state(t).agents.bases.retain(|&(owner, _), _| owner != loader);
        self.extension.iter().for_each(|extension| extension.loader_unloaded(t, loader));
    }
}
