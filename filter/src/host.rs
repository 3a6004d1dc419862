//! Every call into Envoy. The SDK panics on a status that it does not expect, so each call here
//! is made only where Envoy cannot return one.

use std::cell::RefCell;
use std::time::{Duration, UNIX_EPOCH};

use proxy_wasm::hostcalls;
use proxy_wasm::types::{BufferType, MapType, MetricType, Status};
use xdscope_core::collections::Map;
use xdscope_core::metrics::MetricKind;
use xdscope_core::time::{Millis, Now};

pub const CALLOUT_TIMEOUT: Millis = 8_000;
const PROBE_TIMEOUT: Millis = 2_000;

thread_local! {
    /// Envoy allocates a new id on every definition, so each series is defined once.
    static METRIC_IDS: RefCell<Map<String, u32>> = const { RefCell::new(Map::new()) };
}

pub fn now() -> Now {
    let unix = hostcalls::get_current_time().ok().and_then(|t| t.duration_since(UNIX_EPOCH).ok());
    // `Instant` would hide the reading, and VMs must compare theirs.
    // SAFETY: the call takes no pointer from us and only returns a number.
    #[allow(unsafe_code)]
    let nanos = unsafe { wasip1::clock_time_get(wasip1::CLOCKID_MONOTONIC, 1) }.unwrap_or(0);
    // The offset leaves room to date things to before the machine booted.
    let steady = (nanos / 1_000_000).saturating_add(1 << 40);
    Now { steady, unix: unix.map_or(0, |unix| unix.as_millis() as u64) }
}

pub fn tick_every(period: Millis) {
    let _ = hostcalls::set_tick_period(Duration::from_millis(period.max(1)));
}

/// Makes the calls that follow be about this context. Fails if it has ended.
pub fn switch_to(context: u32) -> bool {
    hostcalls::set_effective_context(context).is_ok()
}

/// Empty when absent. A NUL separates the parts of `path`.
///
/// This is on every request's path, where the SDK's own call would allocate twice more.
#[allow(unsafe_code)]
pub fn property(path: &str) -> Vec<u8> {
    #[link(wasm_import_module = "env")]
    unsafe extern "C" {
        fn proxy_get_property(
            path: *const u8,
            path_size: usize,
            value: &mut *mut u8,
            value_size: &mut usize,
        ) -> u32;
    }
    let (mut value, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: on success the host hands over `size` bytes that it filled in a buffer of exactly
    // that size, taken from this module's allocator.
    unsafe {
        let status = proxy_get_property(path.as_ptr(), path.len(), &mut value, &mut size);
        if status != Status::Ok as u32 || value.is_null() {
            return Vec::new();
        }
        Vec::from_raw_parts(value, size, size)
    }
}

pub fn plugin_configuration(size: usize) -> Vec<u8> {
    hostcalls::get_buffer(BufferType::PluginConfiguration, 0, size)
        .ok()
        .flatten()
        .unwrap_or_default()
}

/// The value and its version, which is `None` for a missing key.
pub fn shared(key: &str) -> (Vec<u8>, Option<u32>) {
    let (value, version) = hostcalls::get_shared_data(key).unwrap_or_default();
    (value.unwrap_or_default(), version)
}

/// With a `version`, fails if another VM wrote first.
pub fn set_shared(key: &str, value: &[u8], version: Option<u32>) -> bool {
    hostcalls::set_shared_data(key, Some(value), version).is_ok()
}

/// Sends a GET, the only HTTP request that the module makes. Returns its token.
pub fn get(cluster: &str, path: &str) -> Option<u32> {
    let headers = vec![(":method", "GET"), (":path", path), (":authority", "xdscope")];
    let timeout = Duration::from_millis(CALLOUT_TIMEOUT);
    hostcalls::dispatch_http_call(cluster, headers, None, Vec::new(), timeout).ok()
}

/// The status of the response being handled. It must have headers: otherwise this traps.
pub fn callout_status() -> Vec<u8> {
    let status = hostcalls::get_map_value_bytes(MapType::HttpCallResponseHeaders, ":status");
    status.ok().flatten().unwrap_or_default()
}

/// The body of the response being handled, copied a piece at a time: linear memory never shrinks.
pub struct CalloutBody {
    pub position: usize,
    pub size: usize,
}

impl std::io::Read for CalloutBody {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        let wanted = into.len().min(self.size.saturating_sub(self.position));
        if wanted == 0 {
            return Ok(0);
        }
        let piece = hostcalls::get_buffer(BufferType::HttpCallResponseBody, self.position, wanted);
        let read = piece.ok().flatten().unwrap_or_default().as_slice().read(into)?;
        self.position = self.position.saturating_add(read);
        Ok(read)
    }
}

pub enum Probe {
    Sent(u32),
    FailedAtOnce,
    Impossible,
}

/// Calls a method that no server has. Any real SDS method would hand out the private key.
pub fn probe_grpc(cluster: &str) -> Probe {
    // Envoy first tries the name as an encoded GrpcService, so it is given one: a bare name
    // could parse by accident. The SDK takes text, which holds lengths up to 127.
    let Some(length) = u8::try_from(cluster.len()).ok().filter(|length| *length <= 125) else {
        return Probe::Impossible;
    };
    let service =
        format!("\n{}\n{}{cluster}", char::from(length.saturating_add(2)), char::from(length));
    let timeout = Duration::from_millis(PROBE_TIMEOUT);
    match hostcalls::dispatch_grpc_call(
        &service,
        "xdscope.Probe",
        "Ping",
        Vec::new(),
        None,
        timeout,
    ) {
        Ok(token) => Probe::Sent(token),
        Err(Status::InternalFailure) => Probe::FailedAtOnce,
        Err(_) => Probe::Impossible,
    }
}

fn metric_id(series: &str, kind: MetricKind) -> Option<u32> {
    METRIC_IDS.with(|ids| {
        let mut ids = ids.try_borrow_mut().ok()?;
        if let Some(id) = ids.get(series) {
            return Some(*id);
        }
        let kind =
            if kind == MetricKind::Counter { MetricType::Counter } else { MetricType::Gauge };
        let id = hostcalls::define_metric(kind, series).ok()?;
        ids.insert(series.to_owned(), id);
        Some(id)
    })
}

/// Defines the counter even when there is nothing to add, which Envoy would refuse.
pub fn add_to_counter(series: &str, amount: u64) {
    if let (Some(id), Ok(amount @ 1..)) =
        (metric_id(series, MetricKind::Counter), i64::try_from(amount))
    {
        let _ = hostcalls::increment_metric(id, amount);
    }
}

/// Sets a gauge, or raises a counter to `value`.
pub fn set_metric(series: &str, kind: MetricKind, value: u64) {
    let Some(id) = metric_id(series, kind) else { return };
    match kind {
        MetricKind::Gauge => drop(hostcalls::record_metric(id, value)),
        MetricKind::Counter => {
            let shown = hostcalls::get_metric(id).unwrap_or(value);
            add_to_counter(series, value.saturating_sub(shown));
        }
    }
}
