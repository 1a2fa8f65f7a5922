//! Lists the files in `src/components`, so that a component is one file and nothing else.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/components");
    let mut names = Vec::new();
    for entry in fs::read_dir("src/components")? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        // Editors leave hidden files that end in `.rs` too.
        let name = file
            .strip_suffix(".rs")
            .filter(|name| !name.starts_with('.'));
        names.extend(name.map(str::to_owned));
    }
    names.sort();

    let folder = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("src/components");
    let mut code = String::new();
    for name in &names {
        let path = folder.join(name).with_extension("rs");
        writeln!(code, "#[path = {path:?}] pub(crate) mod {name};")?;
    }
    writeln!(code, "list!({});", names.join(", "))?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    Ok(fs::write(out.join("components.rs"), code)?)
}
