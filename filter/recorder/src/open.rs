//! A sample of the TCP connections that are open, and whether each still gets answers.
//!
//! Envoy reports a connection when both its sides have closed. A pool's connections work for hours
//! before that, and a server that hangs never closes its side.

use core::mem::replace;

use crate::field::Field;
use crate::recorder::{Stream, read_number};

/// A connection can take either place of one pair, and is left out if both are taken. The second
/// place is given up after one look, so that old connections cannot keep all the new ones out.
const PAIRS: usize = 256;
const SECONDS_BETWEEN_LOOKS: u32 = 5;

#[derive(Clone, Copy)]
pub struct Followed {
    /// It is 0 for a free place.
    pub context: u32,
    seconds: u32,
    sent: u32,
    /// The mark that says which end spoke first.
    pub opening: Option<Field>,
}

impl Followed {
    const NONE: Self = Self { context: 0, seconds: 0, sent: 0, opening: None };

    /// Call it whenever bytes come from the server.
    pub fn hear_server(&mut self, stream: &mut impl Stream) {
        let if_asked = match self.opening {
            None => Field::ClientSpokeFirst,
            Some(Field::OnlyGreeted) => Field::ServerSpokeFirst,
            Some(_) => return,
        };
        let was_asked = read_number(Field::ReceivedBytes, stream) != 0;
        self.opening = Some(if was_asked { if_asked } else { Field::OnlyGreeted });
    }

    /// Takes the bytes that have gone to the client. A connection that falls silent later tells
    /// nothing, because an upload or a subscription looks the same as a hang.
    pub(crate) fn is_a_call(&mut self, sent: u32) -> bool {
        replace(&mut self.sent, sent) != sent || self.seconds == SECONDS_BETWEEN_LOOKS
    }
}

pub struct OpenConnections([[Followed; 2]; PAIRS]);

impl OpenConnections {
    pub const NONE: Self = Self([[Followed::NONE; 2]; _]);

    /// Of the two places that `context` can take, the one that `holder` has.
    fn place(&mut self, context: u32, holder: u32) -> Option<&mut Followed> {
        self.0.get_mut(context as usize % PAIRS)?.iter_mut().find(|place| place.context == holder)
    }

    pub fn get(&mut self, context: u32) -> Option<&mut Followed> {
        self.place(context, context)
    }

    fn replace(&mut self, context: u32, old: u32, new: u32) {
        if let Some(place) = self.place(context, old) {
            *place = Followed { context: new, ..Followed::NONE };
        }
    }

    pub fn opened(&mut self, context: u32) {
        self.replace(context, 0, context);
    }

    pub fn closed(&mut self, context: u32) {
        self.replace(context, context, 0);
    }

    /// Call it once a second. It gives `look_at` each connection whose time has come.
    pub fn age(&mut self, mut look_at: impl FnMut(&mut Followed)) {
        let mut is_second = true;
        for place in self.0.as_flattened_mut() {
            is_second = !is_second;
            place.seconds = place.seconds.wrapping_add(1);
            if place.context != 0 && place.seconds % SECONDS_BETWEEN_LOOKS == 0 {
                look_at(place);
                if is_second {
                    place.context = 0;
                }
            }
        }
    }
}
