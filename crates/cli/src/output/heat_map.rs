//! A matrix as a picture, from pale for its least value to dark blue for its greatest.

use std::iter::repeat_n;

use anyhow::{Result, ensure};
use ndarray::ArrayView2;

use crate::memory;

/// A larger matrix is averaged down to this many cells a side.
const MOST_CELLS: usize = 2048;
/// A smaller one has its cells enlarged towards this many pixels a side.
const LEAST_PIXELS: usize = 512;
/// A cell's mean, its pixel, and that pixel in the file.
const BYTES_PER_CELL: u64 = 10;
/// Evenly spaced colours, each darker than the last, so that the scale also reads in grey.
const COLOURS: [[f64; 3]; 5] = [
    [255.0, 253.0, 225.0],
    [178.0, 224.0, 182.0],
    [72.0, 176.0, 194.0],
    [38.0, 96.0, 170.0],
    [12.0, 28.0, 84.0],
];

pub(super) struct HeatMap {
    rows: usize,
    /// For each column of the matrix, the picture's.
    column_bins: Vec<usize>,
    /// For each cell of the picture's current row, the sum of its values and their number.
    sums: Vec<(f64, f64)>,
    /// The cells of the rows above.
    means: Vec<f64>,
}

/// The picture's row or column for one of the matrix's `count`.
fn bin(index: usize, count: usize) -> usize {
    index * count.min(MOST_CELLS) / count
}

impl HeatMap {
    pub(super) fn new(rows: usize, columns: usize) -> Result<Self> {
        let cells = rows.min(MOST_CELLS) * columns.min(MOST_CELLS);
        memory::check("the picture", cells as u64 * BYTES_PER_CELL)?;
        Ok(Self {
            rows,
            column_bins: (0..columns).map(|index| bin(index, columns)).collect(),
            sums: vec![(0.0, 0.0); columns.min(MOST_CELLS)],
            means: Vec::with_capacity(cells),
        })
    }

    pub(super) fn add(&mut self, first_row: usize, block: ArrayView2<f64>) {
        for (index, row) in (first_row..).zip(block.rows()) {
            for (&bin, &value) in self.column_bins.iter().zip(row) {
                if value.is_finite() {
                    self.sums[bin].0 += value;
                    self.sums[bin].1 += 1.0;
                }
            }
            if bin(index + 1, self.rows) > bin(index, self.rows) {
                let sums = self.sums.iter_mut().map(std::mem::take);
                self.means.extend(sums.map(|(sum, count)| sum / count));
            }
        }
    }

    pub(super) fn into_png(self) -> Result<Vec<u8>> {
        let (means, rows, columns) = (self.means, self.rows.min(MOST_CELLS), self.sums.len());
        ensure!(columns > 0, "the matrix has no columns to draw");
        let least = means.iter().copied().fold(f64::INFINITY, f64::min);
        let greatest = means.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let range = (greatest - least).max(f64::MIN_POSITIVE);
        // A cell with no finite value, such as a distance past the cutoff, takes the darkest shade.
        let shade = |mean: f64| (((mean - least) / range * 255.0).min(255.0) + 0.5) as u8;

        let zoom = (LEAST_PIXELS / rows.max(columns)).max(1);
        let (height, width) = (rows * zoom, columns * zoom);
        let mut pixels = Vec::with_capacity(height * width);
        for row in means.chunks(columns).flat_map(|row| repeat_n(row, zoom)) {
            row.iter()
                .for_each(|&mean| pixels.extend(repeat_n(shade(mean), zoom)));
        }

        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, width as u32, height as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette((0..=255).flat_map(colour).collect::<Vec<u8>>());
        encoder.set_compression(png::Compression::Fast);
        encoder.add_text_chunk(
            "Comment".into(),
            format!("palest {least}, darkest {greatest}"),
        )?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        writer.finish()?;
        Ok(png)
    }
}

fn colour(shade: u8) -> [u8; 3] {
    let position = f64::from(shade) / 255.0 * (COLOURS.len() - 1) as f64;
    let below = (position as usize).min(COLOURS.len() - 2);
    let (from, to) = (COLOURS[below], COLOURS[below + 1]);
    [0, 1, 2].map(|channel| {
        (from[channel] + (to[channel] - from[channel]) * (position - below as f64)).round() as u8
    })
}
