//! The glTF reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| towline_fuzz::read_model(bytes));

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    towline_fuzz::mutate_json(bytes, size, most, seed)
});
