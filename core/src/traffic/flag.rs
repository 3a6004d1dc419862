//! Bits of `response.flags`, by their names in Envoy's access log.

pub const UH: u64 = 1 << 1; // No healthy upstream
pub const UT: u64 = 1 << 2; // Upstream request timeout
pub const LR: u64 = 1 << 3; // Local reset
pub const UR: u64 = 1 << 4; // Upstream remote reset
pub const UF: u64 = 1 << 5; // Upstream connection failure
pub const UC: u64 = 1 << 6; // Upstream connection termination
pub const UO: u64 = 1 << 7; // Upstream overflow
pub const NR: u64 = 1 << 8; // No route
pub const FI: u64 = 1 << 10; // Fault injected
pub const RL: u64 = 1 << 11; // Rate limited
pub const UAEX: u64 = 1 << 12; // Unauthorized by an external service
pub const RLSE: u64 = 1 << 13; // Rate limit service error
pub const DC: u64 = 1 << 14; // Downstream connection termination
pub const URX: u64 = 1 << 15; // Upstream retry limit exceeded
pub const SI: u64 = 1 << 16; // Stream idle timeout
pub const DPE: u64 = 1 << 18; // Downstream protocol error
pub const UMSDR: u64 = 1 << 19; // Upstream max stream duration reached
pub const NFCF: u64 = 1 << 21; // No filter config found
pub const UPE: u64 = 1 << 23; // Upstream protocol error
pub const NC: u64 = 1 << 24; // No cluster
pub const OM: u64 = 1 << 25; // Overload manager
pub const DF: u64 = 1 << 26; // DNS resolution failed
pub const DO: u64 = 1 << 27; // Dropped for overload
pub const DR: u64 = 1 << 28; // Downstream remote reset
pub const UDO: u64 = 1 << 29; // Unconditionally dropped for overload

pub const UPSTREAM_FAILURE: u64 = UT | LR | UR | UF | UC | UO | URX | UMSDR | UPE | DF;

/// Every flag, in the order of the bits.
pub const NAMES: &str = "LH UH UT LR UR UF UC UO NR DI FI RL UAEX RLSE DC URX SI IH DPE UMSDR RFCF \
    NFCF DT UPE NC OM DF DO DR UDO";

/// The flags as an access log shows them.
pub fn names(flags: u64) -> String {
    let set = NAMES.split(' ').zip(0..).filter(|(_, bit)| flags.wrapping_shr(*bit) & 1 == 1);
    set.map(|(name, _)| name).collect::<Vec<_>>().join(",")
}
