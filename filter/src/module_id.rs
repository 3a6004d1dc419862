//! Tells one build of the module from another, however it reached the proxy.

/// companion/build/stamp.rs finds these bytes in the compiled module, and writes the id over them.
static ID: [u8; 12] = *b"unstamped-id";

pub fn read() -> String {
    // Without `black_box`, the compiler would copy the placeholder into the code.
    String::from_utf8_lossy(std::hint::black_box(&ID)).into_owned()
}
