//! Markdown tables that also line up in a terminal.

use std::fmt;

/// Rows of text under a header. The first few columns are labels; the rest align right.
#[derive(Debug)]
pub struct Table {
    labels: usize,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// An empty table with these label columns and these columns of figures.
    pub fn new(labels: &[&str], figures: &[&str]) -> Self {
        let header = labels.iter().chain(figures).map(|&title| title.to_owned());
        Self {
            labels: labels.len(),
            rows: vec![header.collect()],
        }
    }

    /// Adds a row, which needs a cell for every column.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells: Vec<_> = cells.into_iter().collect();
        assert_eq!(cells.len(), self.rows[0].len());
        self.rows.push(cells);
    }

    /// Whether there is only the header.
    pub fn is_empty(&self) -> bool {
        self.rows.len() == 1
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![1; self.rows[0].len()];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        for (index, row) in self.rows.iter().enumerate() {
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                if column < self.labels {
                    write!(f, "| {cell:<width$} ")?;
                } else {
                    write!(f, "| {cell:>width$} ")?;
                }
            }
            writeln!(f, "|")?;
            if index == 0 {
                for (column, width) in widths.iter().enumerate() {
                    let alignment = if column < self.labels { '-' } else { ':' };
                    write!(f, "|{}{alignment}", "-".repeat(width + 1))?;
                }
                writeln!(f, "|")?;
            }
        }
        Ok(())
    }
}

/// `value` to three significant digits, and whole numbers in full.
pub fn figure(value: f64) -> String {
    let decimals = if value.is_normal() && value.fract() != 0.0 {
        (2.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize
    } else {
        0
    };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits() {
        let shown = [0.0, 0.000_012_34, 3.456, 12.34, 1234.6].map(figure);
        assert_eq!(shown, ["0", "0.0000123", "3.46", "12.3", "1235"]);
    }

    #[test]
    fn labels_align_left_and_figures_right() {
        let mut table = Table::new(&["shape"], &["ms"]);
        table.row(["rig".into(), "12.3".into()]);
        let expected = "| shape |   ms |\n|-------|-----:|\n| rig   | 12.3 |\n";
        assert_eq!(table.to_string(), expected);
    }
}
