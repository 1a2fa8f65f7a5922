//! Extracts in JSON, which are inserted wherever they are accepted.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| towline_fuzz::read_extract(bytes));

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    towline_fuzz::mutate_json(bytes, size, most, seed)
});
