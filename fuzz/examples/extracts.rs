//! `extracts FOLDER SCENE…` writes extracts of scene files to a folder, for a corpus.

fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().expect("a folder");
    for (index, scene) in arguments.enumerate() {
        for (part, extract) in towline_fuzz::extracts_of(&std::fs::read(scene)?)
            .iter()
            .enumerate()
        {
            std::fs::write(format!("{folder}/{index}-{part}.json"), extract)?;
        }
    }
    Ok(())
}
