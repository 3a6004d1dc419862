//! A sample of the TCP connections that are open.
//!
//! Envoy reports a connection when both its sides have closed. A server that hangs never closes
//! its side, so its callers' failures would go unseen until the idle timeout, an hour later.

/// A connection that finds its place taken is left out, so a worker follows 50 a second at most.
const PLACES: usize = 256;
/// A connection is looked at once, when it is about this many seconds old.
const PATIENCE: u32 = 5;

#[derive(Clone, Copy)]
struct Place {
    context: u32,
    /// It is 0 for a free place.
    seconds_left: u32,
}

pub struct OpenConnections([Place; PLACES]);

impl OpenConnections {
    pub const NONE: Self = Self([Place { context: 0, seconds_left: 0 }; _]);

    fn place(&mut self, context: u32) -> Option<&mut Place> {
        self.0.get_mut(context as usize % PLACES)
    }

    pub fn opened(&mut self, context: u32) {
        if let Some(free) = self.place(context).filter(|place| place.seconds_left == 0) {
            *free = Place { context, seconds_left: PATIENCE };
        }
    }

    pub fn closed(&mut self, context: u32) {
        if let Some(own) = self.place(context).filter(|place| place.context == context) {
            own.seconds_left = 0;
        }
    }

    /// Call it once a second. It gives `look_at` each connection whose time has come.
    pub fn age(&mut self, mut look_at: impl FnMut(u32)) {
        for place in self.0.iter_mut().filter(|place| place.seconds_left > 0) {
            place.seconds_left = place.seconds_left.wrapping_sub(1);
            if place.seconds_left == 0 {
                look_at(place.context);
            }
        }
    }
}
