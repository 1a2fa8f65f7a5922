//! Sequences of API calls.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| towline_fuzz::run_calls(bytes));
