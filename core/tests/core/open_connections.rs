//! What a connection counts as while it stays open.

use xdscope_recorder::{Field, Mailbox, OpenConnections, Row};

use crate::check;
use crate::envoy::{Store, tcp};

/// Each letter is five seconds in which the client sends (`c`), the server does (`s`), both do or
/// neither does. The answer has `+` for each success and `-` for each failure.
fn counted(traffic: &str) -> String {
    let (store, mut open) = (Store::default(), Box::new(OpenConnections::NONE));
    let (mut recorder, mut sent, mut received) = (store.recorder(false), 0, 0);
    open.opened(7);
    let look = |letter: char| {
        sent += u64::from("sb".contains(letter));
        received += u64::from("cb".contains(letter));
        let logged = tcp("").with(Field::Connected, "10.0.0.1:40000");
        let logged = logged.number(Field::SentBytes, sent).number(Field::ReceivedBytes, received);
        (0..5).for_each(|_| open.age(|followed| logged.look_at(followed, &mut recorder, &store)));
        recorder.hand_over(&mut store.vm());
        let mut sign = '.';
        Mailbox::of(b"shop").empty(&mut store.vm(), |batch: Vec<u8>| {
            Row::all_in(&batch)
                .for_each(|row| sign = if row.has(Field::Refused) { '-' } else { '+' });
        });
        sign
    };
    traffic.chars().map(look).collect()
}

#[check]
fn each_answer_is_a_success_and_only_a_first_silence_is_a_failure() {
    assert_eq!(counted("bb.sb"), "++.++");
    assert_eq!(counted("cccs"), "-..+");
}

#[check]
fn a_pause_a_blocking_read_heartbeats_and_an_upload_do_not_fail() {
    for traffic in ["bbb......", "bbbc.....", "bbbc.s.c.c.s.c", "bbbbcccccc"] {
        assert!(!counted(traffic).contains('-'), "{traffic}");
    }
}

#[check]
fn old_connections_leave_room_for_new_ones() {
    let mut open = Box::new(OpenConnections::NONE);
    let look = |open: &mut OpenConnections| {
        let mut seen = Vec::new();
        (0..5).for_each(|_| open.age(|followed| seen.push(followed.context)));
        seen
    };
    (1..5_000).for_each(|context| open.opened(context));
    assert_eq!(look(&mut open).len(), 512);
    open.opened(9_000);
    open.closed(1);
    let seen = look(&mut open);
    assert!(seen.len() == 256 && seen.contains(&9_000) && !seen.contains(&1));
}
