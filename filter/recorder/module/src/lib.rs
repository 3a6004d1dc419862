//! The recorder as a module of its own, on the bare proxy-wasm ABI. All of its unsafe code is here.
//!
//! It is not told when a request begins, because that call would cost every request, so it cannot
//! tell one root context's streams from another's. Instead each install and `traffic` setting gets
//! VMs of its own, through the VM's configuration. It cannot read that or any other buffer, so
//! that it cannot read a connection's data. Its root id ends with the scope, and its name gives
//! the setting.
#![cfg(target_arch = "wasm32")]
// A VM has one thread, and while a callback runs Envoy calls back only to allocate.
#![allow(static_mut_refs)]

use xdscope_recorder::{FAILURES_ONLY, Field, OpenConnections, Recorder, SharedData, Stream};

const OK: u32 = 0;
const CONTINUE: u32 = 0;
const TICK_MILLIS: u32 = 1_000;

static mut RECORDER: Recorder = Recorder::IDLE;
static mut OPEN: OpenConnections = OpenConnections::NONE;
/// Holds the one value that Envoy has last returned. A longer value reads as absent.
static mut RETURNED: [u8; 128 * 1_024] = [0; _];
/// The ids of the root contexts, of which a VM has one for HTTP and one for TCP. 0 is a free place.
static mut ROOTS: [u32; 8] = [0; _];

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    fn proxy_get_property(path: *const u8, size: usize, at: &mut usize, length: &mut usize) -> u32;
    fn proxy_get_shared_data(
        key: *const u8,
        key_size: usize,
        at: &mut usize,
        length: &mut usize,
        version: &mut u32,
    ) -> u32;
    fn proxy_set_shared_data(
        key: *const u8,
        key_size: usize,
        value: *const u8,
        value_size: usize,
        version: u32,
    ) -> u32;
    safe fn proxy_set_effective_context(context: u32) -> u32;
    safe fn proxy_set_tick_period_milliseconds(period: u32) -> u32;
}

/// A returned value borrows this, so it cannot be used once the next call has overwritten it.
struct Envoy;

impl Envoy {
    fn returned(&mut self, length: usize) -> &[u8] {
        // SAFETY: only a host call writes to the buffer, and each one needs `self`.
        unsafe { RETURNED.get(..length).unwrap_or_default() }
    }

    fn property(&mut self, path: &str) -> &[u8] {
        let mut length = 0;
        // SAFETY: the pointer and the size are those of one slice.
        unsafe { proxy_get_property(path.as_ptr(), path.len(), &mut 0, &mut length) };
        self.returned(length)
    }
}

impl Stream for Envoy {
    fn read(&mut self, field: Field) -> &[u8] {
        self.property(field.attribute())
    }

    fn is_tcp(&mut self) -> bool {
        self.property("plugin_root_id").starts_with(b"tcp")
    }
}

impl SharedData for Envoy {
    fn get(&mut self, key: &[u8]) -> Option<(&[u8], u32)> {
        let (mut length, mut version) = (0, 0);
        // SAFETY: the pointer and the size are those of one slice.
        let status = unsafe {
            proxy_get_shared_data(key.as_ptr(), key.len(), &mut 0, &mut length, &mut version)
        };
        (status == OK).then_some((self.returned(length), version))
    }

    fn set(&mut self, key: &[u8], value: &[u8], version: u32) -> bool {
        // SAFETY: each pointer and size are those of one slice.
        let status = unsafe {
            proxy_set_shared_data(key.as_ptr(), key.len(), value.as_ptr(), value.len(), version)
        };
        status == OK
    }
}

fn recorder() -> &'static mut Recorder {
    // SAFETY: each callback takes one reference, which ends with it.
    unsafe { &mut RECORDER }
}

fn open_connections() -> &'static mut OpenConnections {
    // SAFETY: each callback takes one reference, which ends with it.
    unsafe { &mut OPEN }
}

fn replace_root(old: u32, new: u32) -> bool {
    // SAFETY: the reference ends with this function, which calls no other.
    let mut roots = unsafe { ROOTS.iter_mut() };
    roots.find(|root| **root == old).map(|root| *root = new).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn proxy_abi_version_0_2_1() {}

/// Envoy takes null to mean that the value cannot be returned, and fails only that call.
#[unsafe(no_mangle)]
extern "C" fn proxy_on_memory_allocate(size: usize) -> *mut u8 {
    // SAFETY: no reference to the buffer outlives the start of a host call.
    unsafe { RETURNED.get_mut(..size).map_or(core::ptr::null_mut(), <[u8]>::as_mut_ptr) }
}

/// Envoy calls this for each root context, and false would make it reject the whole update.
#[unsafe(no_mangle)]
extern "C" fn proxy_on_vm_start(root: u32, _: usize) -> bool {
    replace_root(0, root);
    let mut envoy = Envoy;
    let failures_only = envoy.property("plugin_name").starts_with(FAILURES_ONLY.as_bytes());
    let scope = envoy.property("plugin_root_id").split(|byte| *byte == b':').next_back();
    recorder().start(scope.unwrap_or_default(), failures_only);
    recorder().announce(&mut envoy);
    proxy_set_tick_period_milliseconds(TICK_MILLIS);
    true
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_tick(_: u32) {
    recorder().tick(&mut Envoy);
    // Each root context has a tick of its own.
    if Envoy.is_tcp() {
        open_connections().age(|followed| {
            if proxy_set_effective_context(followed.context) == OK {
                recorder().look_at(followed, &mut Envoy);
            }
        });
    }
}

/// Any other answer would hold the connection up.
#[unsafe(no_mangle)]
extern "C" fn proxy_on_new_connection(context: u32) -> u32 {
    open_connections().opened(context);
    CONTINUE
}

/// It is told only how many bytes have come. Any other answer would hold them up.
#[unsafe(no_mangle)]
extern "C" fn proxy_on_upstream_data(context: u32, size: usize, _: u32) -> u32 {
    if size > 0
        && let Some(followed) = open_connections().get(context)
    {
        followed.hear_server(&mut Envoy);
    }
    CONTINUE
}

#[unsafe(no_mangle)]
extern "C" fn proxy_on_log(context: u32) {
    recorder().record(open_connections().get(context).and_then(|it| it.opening), &mut Envoy);
}

/// Envoy calls this for streams too, but it is the only sign that the VM may be about to end.
#[unsafe(no_mangle)]
extern "C" fn proxy_on_delete(context: u32) {
    open_connections().closed(context);
    if replace_root(context, 0) {
        recorder().hand_over(&mut Envoy);
    }
}
