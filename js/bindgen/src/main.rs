//! Writes a module's JavaScript glue, so that nobody has to install the matching `wasm-bindgen` command.

use std::env;

use anyhow::{Result, bail};
use walrus::{FunctionKind, Module};
use wasm_bindgen_cli_support::Bindgen;

/// Parts of the names of std's functions that only panic.
const PANICS: [&str; 8] = [
    "::panicking::panic",
    "::unwrap_failed",
    "::expect_failed",
    "::slice_index_fail",
    "::slice_error_fail",
    "::len_mismatch_fail",
    "::raw_vec::handle_error",
    "::handle_alloc_error",
];

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else {
        bail!("usage: towline-bindgen MODULE.wasm FOLDER");
    };
    let mut output = Bindgen::new()
        .input_path(module)
        .out_name("towline")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .remove_name_section(env::var_os("KEEP_NAMES").is_none())
        .remove_producers_section(true)
        .generate_output()?;
    trap_at_panics(output.wasm_mut());
    output.emit(folder)
}

/// A panic traps, and its message goes nowhere. Trapping at once lets `wasm-opt` drop the messages' code.
fn trap_at_panics(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let name = function.name.as_deref().unwrap_or_default();
        if PANICS.iter().any(|part| name.contains(part))
            && let FunctionKind::Local(local) = &mut function.kind
        {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
}
