//! An SVG chart: towline beside the fastest peer, in a small panel for each shape and workload.

use crate::results::{Cell, Results};
use bench_harness::figure;
use bench_hierarchy::SHAPES;

const COLUMNS: [(&str, &str); 3] = [
    ("all", "Every node moves"),
    ("1pct", "1% of the nodes move"),
    ("reparent", "1,000 nodes change parent"),
];
const LEFT: usize = 90;
const TOP: usize = 92;
const PANEL_WIDTH: usize = 290;
const PANEL_HEIGHT: usize = 54;
const LONGEST_BAR: f64 = 140.0;

/// `None` if the run has none of the cells that the chart shows.
pub(crate) fn svg(results: &Results) -> Option<String> {
    let mut body = String::new();
    let mut y = TOP;
    for shape in SHAPES {
        let panels = COLUMNS
            .iter()
            .enumerate()
            .filter_map(|(column, (workload, _))| {
                panel(
                    results.cell(shape, workload)?,
                    LEFT + column * PANEL_WIDTH,
                    y,
                )
            });
        let row: String = panels.collect();
        if !row.is_empty() {
            body += &(heading(16, y + 22, 13, shape) + &row);
            y += PANEL_HEIGHT;
        }
    }
    if body.is_empty() {
        return None;
    }
    for (column, (_, title)) in COLUMNS.iter().enumerate() {
        body += &heading(LEFT + column * PANEL_WIDTH, TOP - 14, 13, title);
    }
    let title = heading(16, 28, 17, "towline (blue) and the fastest peer (grey)");
    let width = LEFT + COLUMNS.len() * PANEL_WIDTH;
    Some(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y}" viewBox="0 0 {width} {y}" font-family="sans-serif" font-size="12" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
{title}<text x="16" y="48">Milliseconds a frame; shorter is better. Each pair of bars has its own scale.</text>
{body}</svg>
"##
    ))
}

fn panel(cell: &Cell, x: usize, y: usize) -> Option<String> {
    let (ours, (peer, theirs)) = (cell.ours()?, cell.fastest_peer()?);
    let bar = |y: usize, ms: f64, colour: &str, note: &str| {
        let length = (LONGEST_BAR * ms / ours.max(theirs)).max(1.0);
        format!(
            r#"<rect x="{x}" y="{y}" width="{length:.1}" height="16" fill="{colour}"/><text x="{:.1}" y="{}">{} {note}</text>"#,
            x as f64 + length + 6.0,
            y + 12,
            figure(ms),
        ) + "\n"
    };
    let verdict = if ours <= theirs {
        format!("({:.1}× as fast)", theirs / ours)
    } else {
        format!("({:.1}× as slow)", ours / theirs)
    };
    Some(bar(y, ours, "#0969da", &verdict) + &bar(y + 19, theirs, "#afb8c1", peer))
}

fn heading(x: usize, y: usize, size: usize, text: &str) -> String {
    format!(r#"<text x="{x}" y="{y}" font-size="{size}" font-weight="bold">{text}</text>"#) + "\n"
}
