//! `towline run --ticks 3 --digest` on large scenes, whose first entity is despawned at tick 2.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use bench_harness::{Result, Target};

use crate::{Bench, agree, versions};

/// `saved` is the chain as the release saves it at tick 0.
pub(crate) const SHAPES: [&str; 4] = ["chain", "bushy", "flat", "saved"];
const SIZES: [usize; 2] = [100_000, 1_000_000];

pub(crate) fn run(bench: &mut Bench) -> Result {
    for shape in bench.chosen(&SHAPES) {
        let commands = bench.versions.commands()?;
        let files = SIZES.map(|size| bench.versions.folder.join(format!("{shape}-{size}.json")));
        for (file, size) in files.iter().zip(SIZES) {
            write_scene(file, shape, size)?;
            if shape == "saved" {
                let mut save = Command::new(&commands[0]);
                versions::run(
                    save.args(["run", "--ticks", "0", "--digest", "--save"])
                        .args([file, file]),
                )?;
            }
        }
        // Both sizes in each turn, so that the growth compares the same moment of the machine.
        let rounds = bench.turns(&commands, |towline| {
            let load = |file| {
                versions::run(
                    Command::new(towline)
                        .args(["run", "--ticks", "3", "--digest"])
                        .arg(file),
                )
            };
            Ok([load(&files[0])?, load(&files[1])?])
        })?;
        files.iter().try_for_each(fs::remove_file)?;
        for pair in &rounds {
            let digests = pair
                .each_ref()
                .map(|runs| runs.each_ref().map(|run| &run.output));
            agree(&format!("the digest of {shape}"), digests)?;
        }
        let [small, large] = [0, 1].map(|size| {
            bench.time(shape, &format!("load {}", SIZES[size]), &rounds, |runs| {
                runs[size].ms
            })
        });
        bench.cost(shape, "peak of the larger, MB", &rounds, |runs| {
            runs[1].megabytes
        });
        bench.report.target(
            &format!("{shape}: a million against 100,000"),
            large[1] / small[1],
            "x",
            Target::AtMost(12.0),
        );
    }
    Ok(())
}

fn write_scene(path: &Path, shape: &str, size: usize) -> Result {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "{{")?;
    for entity in 0..size {
        write!(
            file,
            r#""n{entity}": {{"components": {{"Transform": {{"x": 1}}"#
        )?;
        if entity > 0 && shape != "flat" {
            let parent = (entity - 1) / if shape == "bushy" { 8 } else { 1 };
            write!(file, r#", "Parent": {{"entity": "n{parent}"}}"#)?;
            // The bush outlives its root, so that its digest has something to say.
            if shape != "bushy" || parent > 0 {
                write!(file, r#", "Owner": {{"entity": "n{parent}"}}"#)?;
            }
        }
        writeln!(file, "}}}},")?;
    }
    writeln!(
        file,
        r#""$timeline": [{{"tick": 2, "op": "despawn", "node": "n0"}}]}}"#
    )?;
    Ok(file.flush()?)
}
