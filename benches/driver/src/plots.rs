//! Draws a section as SVG: dots for a contest, and for a grid a panel of curves for each table.

use plotters::coord::Shift;
use plotters::prelude::*;
use xtask::Result;

use crate::measure::Measured;
use crate::plan::Style;
use crate::tables::Grid;

const WIDTH: u32 = 900;
const FONT: (&str, u32) = ("sans-serif", 16);
const FAINT: RGBColor = RGBColor(228, 228, 228);
/// The colours of Okabe and Ito, which readers with colour blindness can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 0, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(153, 153, 153),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn svg(style: Style, lines: &[Measured]) -> Result<String> {
    let grids = Grid::all(lines);
    let height = match style {
        Style::Contest => 110 + 28 * lines.len() as u32,
        Style::Grid => 340 * grids.len().div_ceil(2) as u32,
    };
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        area.fill(&WHITE)?;
        match style {
            Style::Contest => dots(&area, &grids[0])?,
            Style::Grid => {
                let panels = area.split_evenly((grids.len().div_ceil(2), 2));
                panels.iter().zip(&grids).try_for_each(|(panel, grid)| curves(panel, grid))?;
            }
        }
        area.present()?;
    }
    Ok(svg)
}

fn colour(label: usize) -> RGBColor {
    COLOURS[label % COLOURS.len()]
}

/// The values under a label, each with the number of its title.
fn points(grid: &Grid, label: &str) -> Vec<(i32, f64)> {
    (0..)
        .zip(&grid.titles)
        .filter_map(|(at, title)| Some((at, grid.value(title, label)?)))
        .collect()
}

/// The least and the greatest value.
fn extent(grid: &Grid) -> (f64, f64) {
    let values = grid.labels.iter().flat_map(|label| points(grid, label));
    values.fold((f64::MAX, 0.0), |(least, most), (_, value)| (least.min(value), most.max(value)))
}

/// Draws the labels in rows at the foot of an area, and returns the part above them.
fn above_legend<'a>(area: &Area<'a>, grid: &Grid, columns: usize) -> Result<Area<'a>> {
    let (width, height) = area.dim_in_pixel();
    let (above, foot) = area.split_vertically(height - 62);
    for (at, label) in grid.labels.iter().enumerate() {
        let x = 30 + (at % columns) as i32 * (width as i32 - 30) / columns as i32;
        let y = 10 + (at / columns) as i32 * 18;
        foot.draw(&Circle::new((x, y), 5, colour(at).filled()))?;
        foot.draw(&Text::new(*label, (x + 10, y - 5), FONT))?;
    }
    Ok(above)
}

fn title_at(grid: &Grid, at: i32) -> String {
    usize::try_from(at).ok().and_then(|at| grid.titles.get(at)).map_or("", |title| title).into()
}

fn tick(value: &f64) -> String {
    ((value * 1e6).round() / 1e6).to_string()
}

fn dots(area: &Area, grid: &Grid) -> Result {
    let (least, most) = extent(grid);
    let count = grid.titles.len() as i32;
    let area = above_legend(area, grid, 5)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(42)
        .y_label_area_size(300)
        .build_cartesian_2d((least / 1.5..most * 1.5).log_scale(), -count..1)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(FAINT)
        .label_style(FONT)
        .y_labels(grid.titles.len() + 2)
        .y_label_formatter(&|at| title_at(grid, -at))
        .x_label_formatter(&tick)
        .x_desc("ns for each entity, on a logarithmic scale: left is faster")
        .draw()?;
    // Ingot's label is the first. Its dots are larger, and lie under the others.
    for (at, label) in grid.labels.iter().enumerate() {
        let dot = |(title, value): (i32, f64)| {
            Circle::new((value, -title), if at == 0 { 8 } else { 4 }, colour(at).filled())
        };
        chart.draw_series(points(grid, label).into_iter().map(dot))?;
    }
    Ok(())
}

fn curves(area: &Area, grid: &Grid) -> Result {
    // Where one curve would flatten the others, the axis is in powers of two.
    let (least, most) = extent(grid);
    let is_log = least > 0.0 && most > 16.0 * least;
    let heights =
        if is_log { least.log2().floor()..most.log2().ceil() } else { 0.0..most.max(0.1) * 1.08 };
    let height = |(title, value): (i32, f64)| (title, if is_log { value.log2() } else { value });
    let area = above_legend(area, grid, 3)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(grid.unit, (FONT.0, 18))
        .margin(10)
        .margin_right(30)
        .x_label_area_size(24)
        .y_label_area_size(44)
        .build_cartesian_2d(0..grid.titles.len() as i32 - 1, heights)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(FAINT)
        .label_style(FONT)
        .x_labels(grid.titles.len() + 1)
        .x_label_formatter(&|&at| title_at(grid, at))
        .y_labels(8)
        .y_label_formatter(&|&y| tick(&if is_log { y.exp2() } else { y }))
        .draw()?;
    for (at, label) in grid.labels.iter().enumerate() {
        let style = colour(at).filled().stroke_width(2);
        chart.draw_series(
            LineSeries::new(points(grid, label).into_iter().map(height), style).point_size(3),
        )?;
    }
    Ok(())
}
