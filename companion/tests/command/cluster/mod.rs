//! `diagnose` and `why` on many pods, through a stand-in for kubectl or from files.

mod api_server;
mod asking;
mod documents;
mod many_pods;
mod real_answers;
mod saved_answers;
mod stand_in;
mod why;
mod why_dating;
mod why_edits;
mod why_flows;
mod why_gateways;
mod why_outage;
