//! Collects a suite's results and prints them as tables or JSON lines.

use crate::{Options, Table, figure};
use std::fmt::Write;

/// The bound that a measure should meet.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    /// This or more.
    AtLeast(f64),
    /// This or less.
    AtMost(f64),
}

#[derive(Debug)]
struct Cell {
    shape: String,
    workload: String,
    library: String,
    ms: f64,
    extra: Option<(&'static str, f64)>,
}

impl Cell {
    // Names are the suites' own plain words, for which Rust's quoting is also JSON's.
    fn json(&self) -> String {
        let mut line = format!(
            r#"{{"shape":{:?},"workload":{:?},"library":{:?},"ms":{}"#,
            self.shape,
            self.workload,
            self.library,
            figure(self.ms),
        );
        if let Some((key, value)) = self.extra {
            let _ = write!(line, ",{key:?}:{}", figure(value));
        }
        line + "}"
    }
}

/// A suite's results. With `--json`, stdout holds only cells and the rest goes to stderr.
#[derive(Debug)]
pub struct Report {
    json: bool,
    cells: Vec<Cell>,
    sections: Vec<String>,
    summary: Table,
}

impl Report {
    /// An empty report.
    pub fn new(options: &Options) -> Self {
        Self {
            json: options.json,
            cells: Vec::new(),
            sections: Vec::new(),
            summary: Table::new(&["measure"], &["result", "target", "verdict"]),
        }
    }

    /// Records a median time. The table has a row for each shape and workload, and a column for
    /// each library.
    pub fn cell(&mut self, shape: &str, workload: &str, library: &str, ms: f64) {
        self.cells.push(Cell {
            shape: shape.into(),
            workload: workload.into(),
            library: library.into(),
            ms,
            extra: None,
        });
    }

    /// Adds one more number to the JSON line of the latest cell.
    pub fn annotate(&mut self, key: &'static str, value: f64) {
        self.cells.last_mut().expect("a cell to annotate").extra = Some((key, value));
    }

    /// Adds a table of the suite's own, below the times.
    pub fn section(&mut self, title: &str, table: &Table) {
        if !table.is_empty() {
            self.sections.push(format!("{title}\n\n{table}"));
        }
    }

    /// Adds a line without a target to the summary.
    pub fn measure(&mut self, name: &str, value: f64, unit: &str) {
        let result = figure(value) + unit;
        self.summary
            .row([name.into(), result, String::new(), String::new()]);
    }

    /// Adds a line with a verdict to the summary. A miss does not fail the run.
    pub fn target(&mut self, name: &str, value: f64, unit: &str, target: Target) {
        let (sign, bound, met) = match target {
            Target::AtLeast(bound) => (">=", bound, value >= bound),
            Target::AtMost(bound) => ("<=", bound, value <= bound),
        };
        self.summary.row([
            name.into(),
            figure(value) + unit,
            format!("{sign} {bound}{unit}"),
            if met { "met" } else { "MISSED" }.into(),
        ]);
    }

    /// Prints everything.
    pub fn finish(self) {
        let times = self.times();
        self.finish_with(&times);
    }

    /// Prints everything, with the suite's own layout of the times.
    pub fn finish_with(mut self, times: &Table) {
        if !self.summary.is_empty() {
            self.sections.push(format!("Summary\n\n{}", self.summary));
        }
        let rest = self.sections.join("\n");
        if self.json {
            for cell in &self.cells {
                println!("{}", cell.json());
            }
            eprint!("{rest}");
        } else if times.is_empty() {
            print!("{rest}");
        } else {
            print!("Median milliseconds\n\n{times}\n{rest}");
        }
    }

    fn times(&self) -> Table {
        let (mut rows, mut libraries) = (Vec::new(), Vec::new());
        for cell in &self.cells {
            if !rows.contains(&(&cell.shape, &cell.workload)) {
                rows.push((&cell.shape, &cell.workload));
            }
            if !libraries.contains(&cell.library.as_str()) {
                libraries.push(cell.library.as_str());
            }
        }
        let mut table = Table::new(&["shape", "workload"], &libraries);
        for row in rows {
            let times = libraries.iter().map(|&library| {
                self.cells
                    .iter()
                    .find(|cell| (&cell.shape, &cell.workload) == row && cell.library == library)
                    .map_or_else(String::new, |cell| figure(cell.ms))
            });
            table.row([row.0.clone(), row.1.clone()].into_iter().chain(times));
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_one_json_object() {
        let mut report = Report::new(&Options::default());
        report.cell("rigs", "all", "towline", 3.125_1);
        assert_eq!(
            report.cells[0].json(),
            r#"{"shape":"rigs","workload":"all","library":"towline","ms":3.13}"#
        );
    }
}
