//! `diagnose` on many pods and with istiod's answers, through a stand-in for kubectl or from files.

mod asking;
mod documents;
mod many_pods;
mod real_answers;
mod saved_answers;
mod stand_in;
