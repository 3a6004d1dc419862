//! Preloaded into Envoy, this puts its wall clock ahead by one second for each byte in the file
//! `clock-offset` of its working folder. The monotonic clock is left alone.
#![cfg(target_os = "linux")]

/// # Safety
/// As for the C function that it replaces: `time` must be valid for writing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clock_gettime(
    clock: libc::clockid_t,
    time: *mut libc::timespec,
) -> libc::c_int {
    // SAFETY: the caller vouches for `time`, and `file` is plain data for `stat` to fill.
    // Nothing here allocates, because the allocator itself reads the clock.
    unsafe {
        let result = libc::syscall(libc::SYS_clock_gettime, clock, time) as libc::c_int;
        let mut file: libc::stat = std::mem::zeroed();
        if result == 0
            && clock == libc::CLOCK_REALTIME
            && libc::stat(c"clock-offset".as_ptr(), &mut file) == 0
        {
            (*time).tv_sec += file.st_size;
        }
        result
    }
}
