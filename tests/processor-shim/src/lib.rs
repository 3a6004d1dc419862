//! Preloaded into Envoy, this makes the machine seem to have `$PROCESSORS` processors. V8 starts a
//! compiler thread for each, so a small machine can show what a large node's proxies pay.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use libc::{c_int, c_long};

unsafe extern "C" {
    /// The other name under which glibc exports its `sysconf`.
    safe fn __sysconf(name: c_int) -> c_long;
}

#[unsafe(no_mangle)]
pub extern "C" fn sysconf(name: c_int) -> c_long {
    // SAFETY: `getenv` returns null or a C string. Nothing here allocates, because the allocator
    // itself calls `sysconf`.
    unsafe {
        let processors = libc::getenv(c"PROCESSORS".as_ptr());
        if name == libc::_SC_NPROCESSORS_ONLN && !processors.is_null() {
            return libc::atol(processors);
        }
    }
    __sysconf(name)
}
