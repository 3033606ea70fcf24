//! A square matrix laid out for multiplying a row vector by it.

use std::ops::Range;

/// Columns that are worked on together: their sums stay in vector registers.
const LANES: usize = 8;
const WIDE: usize = 32;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

/// Neighbouring columns, and of them only the rows that are not all zero. So a banded matrix costs
/// only its band.
struct Panel {
    columns: Range<usize>,
    rows: Range<usize>,
    /// Row by row, each padded to whole [`Lanes`].
    numbers: Vec<Lanes>,
}

enum Storage {
    Panels(Vec<Panel>),
    /// For each column, its rows that are not zero.
    Sparse(Vec<Vec<(u32, f64)>>),
}

pub struct Matrix {
    size: usize,
    storage: Storage,
}

impl Matrix {
    pub fn new(rows: &[Vec<f64>]) -> Self {
        let size = rows.len();
        let mut panels = Vec::new();
        let mut start = 0;
        while start < size {
            let width = if size - start >= WIDE { WIDE } else { LANES };
            panels.push(Panel::new(rows, start..size.min(start + width)));
            start += width;
        }
        // A scattered number costs about as much as a whole vector of packed ones.
        let vectors: usize = panels.iter().map(|panel| panel.numbers.len()).sum();
        if rows.iter().flatten().filter(|&&p| p != 0.0).count() + size >= vectors {
            return Self { size, storage: Storage::Panels(panels) };
        }
        let column = |to: usize| {
            (0..).zip(rows).map(|(from, row)| (from, row[to])).filter(|&(_, p)| p != 0.0).collect()
        };
        Self { size, storage: Storage::Sparse((0..size).map(column).collect()) }
    }

    /// Sets `out` to `vector` times the matrix.
    #[inline]
    pub fn multiply(&self, vector: &[f64], out: &mut [f64]) {
        match &self.storage {
            Storage::Panels(panels) => multiply_panels(panels, vector, out),
            Storage::Sparse(columns) => {
                for (sum, column) in out.iter_mut().zip(columns) {
                    *sum = column.iter().map(|&(row, p)| vector[row as usize] * p).sum();
                }
            }
        }
    }

    /// The matrix whose rows are what `apply` makes of each certain state, scaled to sum to 1.
    pub fn of(size: usize, apply: impl Fn(&mut Vec<f64>)) -> Self {
        let row = |from: usize| {
            let mut row: Vec<f64> = (0..size).map(|to| f64::from(to == from)).collect();
            apply(&mut row);
            let sum: f64 = row.iter().sum();
            row.iter().map(|p| p / sum).collect()
        };
        Self::new(&(0..size).map(row).collect::<Vec<_>>())
    }

    pub fn squared(&self) -> Self {
        Self::of(self.size, |row| {
            let mut once = vec![0.0; self.size];
            self.multiply(row, &mut once);
            self.multiply(&once, row);
        })
    }
}

impl Panel {
    fn new(matrix: &[Vec<f64>], columns: Range<usize>) -> Self {
        let is_used = |row: &Vec<f64>| row[columns.clone()].iter().any(|&p| p != 0.0);
        let first = matrix.iter().position(is_used).unwrap_or(0);
        let rows = first..matrix.iter().rposition(is_used).map_or(0, |last| last + 1);
        let padded = |chunk: &[f64]| {
            Lanes(std::array::from_fn(|lane| chunk.get(lane).copied().unwrap_or(0.0)))
        };
        let numbers = matrix[rows.clone()]
            .iter()
            .flat_map(|row| row[columns.clone()].chunks(LANES).map(padded))
            .collect();
        Self { columns, rows, numbers }
    }

    /// Two rows are taken at a time, so that an addition need not wait for the one before.
    #[inline(always)]
    fn multiply<const VECTORS: usize>(
        &self,
        vector: &[f64],
        out: &mut [f64],
        add: impl Fn(f64, f64, f64) -> f64,
    ) {
        let mut sums = [[[0.0; LANES]; VECTORS]; 2];
        let take = |sums: &mut [[f64; LANES]; VECTORS], weight: f64, row: &[Lanes; VECTORS]| {
            for (sums, lanes) in sums.iter_mut().zip(row) {
                for (sum, &p) in sums.iter_mut().zip(&lanes.0) {
                    *sum = add(weight, p, *sum);
                }
            }
        };
        let (weights, last_weight) = vector[self.rows.clone()].as_chunks::<2>();
        let (rows, last_row) = self.numbers.as_chunks::<VECTORS>().0.as_chunks::<2>();
        for (weights, rows) in weights.iter().zip(rows) {
            take(&mut sums[0], weights[0], &rows[0]);
            take(&mut sums[1], weights[1], &rows[1]);
        }
        if let ([weight], [row]) = (last_weight, last_row) {
            take(&mut sums[0], *weight, row);
        }
        let [even, odd] = sums;
        for (out, (even, odd)) in out[self.columns.clone()]
            .iter_mut()
            .zip(even.as_flattened().iter().zip(odd.as_flattened()))
        {
            *out = even + odd;
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+fma", "x86_64+avx2+fma"))]
fn multiply_panels(panels: &[Panel], vector: &[f64], out: &mut [f64]) {
    // Without the instruction, `mul_add` is a slow library call.
    let has_fma =
        multiversion::target::target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let add = |a: f64, b: f64, sum: f64| if has_fma { a.mul_add(b, sum) } else { a * b + sum };
    for panel in panels {
        if panel.columns.len() == WIDE {
            panel.multiply::<{ WIDE / LANES }>(vector, out, add);
        } else {
            panel.multiply::<1>(vector, out, add);
        }
    }
}
