//! A square matrix laid out for multiplying a row vector by it.

use std::cell::RefCell;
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

/// Up to this many values, a matrix is best left to scalar code that is unrolled.
pub const SMALL: usize = 4;

enum Storage {
    Small([[f64; SMALL]; SMALL]),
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
        if size <= SMALL {
            let number = |from: usize, to| {
                rows.get(from).and_then(|row| row.get(to)).copied().unwrap_or(0.0)
            };
            let padded = std::array::from_fn(|from| std::array::from_fn(|to| number(from, to)));
            return Self { size, storage: Storage::Small(padded) };
        }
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

    /// Replaces `vector` with itself times the matrix.
    #[inline(always)]
    pub fn apply(&self, vector: &mut [f64]) {
        match &self.storage {
            Storage::Small(rows) if vector.len() <= SMALL => {
                let mut sums = rows[0].map(|p| vector[0] * p);
                for (weight, row) in vector.iter().zip(rows).skip(1) {
                    sums = std::array::from_fn(|to| sums[to] + weight * row[to]);
                }
                vector.iter_mut().zip(sums).for_each(|(p, sum)| *p = sum);
            }
            _ => self.apply_all(&mut [vector]),
        }
    }

    /// Whether [`apply_all`](Self::apply_all) is quicker than taking the vectors one by one.
    pub fn gains_from_batches(&self) -> bool {
        matches!(self.storage, Storage::Panels(_)) && self.size >= WIDE
    }

    /// The same for several vectors, which then share each pass over the matrix.
    pub fn apply_all(&self, vectors: &mut [&mut [f64]]) {
        // Nothing in it outlasts the call; it only spares an allocation.
        thread_local!(static SCRATCH: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });
        SCRATCH.with_borrow_mut(|before| {
            before.clear();
            vectors.iter().for_each(|vector| before.extend_from_slice(vector));
            match &self.storage {
                Storage::Small(_) => {
                    vectors.iter_mut().for_each(|vector| self.apply(&mut vector[..self.size]))
                }
                Storage::Panels(panels) => multiply_panels(panels, before, vectors),
                Storage::Sparse(columns) => {
                    for (vector, before) in vectors.iter_mut().zip(before.chunks(self.size)) {
                        for (sum, column) in vector.iter_mut().zip(columns) {
                            *sum = column.iter().map(|&(row, p)| before[row as usize] * p).sum();
                        }
                    }
                }
            }
        });
    }

    /// The matrix whose rows are what `apply` makes of each certain state, scaled to sum to 1.
    pub fn of(size: usize, apply: impl Fn(&mut Vec<f64>)) -> Self {
        let row = |from: usize| {
            let mut row: Vec<f64> = (0..size).map(|to| f64::from(to == from)).collect();
            apply(&mut row);
            let sum: f64 = row.iter().sum();
            row.iter().map(|p| kept_possible(p / sum)).collect()
        };
        Self::new(&(0..size).map(row).collect::<Vec<_>>())
    }

    pub fn squared(&self) -> Self {
        Self::of(self.size, |row| {
            self.apply(row);
            self.apply(row);
        })
    }
}

/// Lifts a tiny probability so far that the product of two cannot underflow to "impossible".
#[inline]
pub fn kept_possible(p: f64) -> f64 {
    if p > 0.0 { p.max(1e-150) } else { 0.0 }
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

    /// Sets this panel's columns of `KEYS` vectors, from their values `before`. Each of `SPLIT` sums
    /// takes its own share of the rows, so that an addition need not wait for the one before.
    #[inline(always)]
    fn multiply<const VECTORS: usize, const KEYS: usize, const SPLIT: usize>(
        &self,
        before: &[f64],
        out: &mut [&mut [f64]; KEYS],
        add: impl Fn(f64, f64, f64) -> f64,
    ) {
        let size = out[0].len();
        let rows = self.numbers.as_chunks::<VECTORS>().0;
        let mut weights = [before; KEYS];
        for (key, weights) in weights.iter_mut().enumerate() {
            *weights = &before[key * size + self.rows.start..][..rows.len()];
        }
        let mut sums = [[[[0.0; LANES]; VECTORS]; KEYS]; SPLIT];
        let whole = rows.len() / SPLIT * SPLIT;
        for first in (0..whole).step_by(SPLIT) {
            for (share, sums) in sums.iter_mut().enumerate() {
                add_row(sums, &weights, rows, first + share, &add);
            }
        }
        for row in whole..rows.len() {
            add_row(&mut sums[0], &weights, rows, row, &add);
        }
        for (key, out) in out.iter_mut().enumerate() {
            let mut total = sums[0][key];
            for share in &sums[1..] {
                for (total, part) in
                    total.as_flattened_mut().iter_mut().zip(share[key].as_flattened())
                {
                    *total += part;
                }
            }
            match &mut out[self.columns.clone()] {
                whole if whole.len() == VECTORS * LANES => {
                    whole.copy_from_slice(total.as_flattened())
                }
                part => part.copy_from_slice(&total.as_flattened()[..self.columns.len()]),
            }
        }
    }
}

#[inline(always)]
fn add_row<const VECTORS: usize, const KEYS: usize>(
    sums: &mut [[[f64; LANES]; VECTORS]; KEYS],
    weights: &[&[f64]; KEYS],
    rows: &[[Lanes; VECTORS]],
    row: usize,
    add: impl Fn(f64, f64, f64) -> f64,
) {
    for (sums, weights) in sums.iter_mut().zip(weights) {
        for (sums, lanes) in sums.iter_mut().zip(&rows[row]) {
            for (sum, &p) in sums.iter_mut().zip(&lanes.0) {
                *sum = add(weights[row], p, *sum);
            }
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+fma", "x86_64+avx2+fma"))]
fn multiply_panels(panels: &[Panel], before: &[f64], out: &mut [&mut [f64]]) {
    use multiversion::target::target_cfg_f;
    /// As many keys as have room for their sums in AVX-512's registers.
    const KEYS: usize = 5;
    const HAS_ROOM: bool = target_cfg_f!(target_feature = "avx512f");
    // Without the instruction, `mul_add` is a slow library call.
    const HAS_FMA: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let add = |a: f64, b: f64, sum: f64| if HAS_FMA { a.mul_add(b, sum) } else { a * b + sum };
    let size = out.first().map_or(0, |vector| vector.len());
    for panel in panels {
        let is_wide = panel.columns.len() == WIDE;
        let grouped = if is_wide && HAS_ROOM { out.len() / KEYS * KEYS } else { 0 };
        for (group, out) in out[..grouped].as_chunks_mut::<KEYS>().0.iter_mut().enumerate() {
            panel.multiply::<{ WIDE / LANES }, KEYS, 1>(&before[group * KEYS * size..], out, add);
        }
        for (key, out) in out.iter_mut().enumerate().skip(grouped) {
            let (before, out) = (&before[key * size..], std::array::from_mut(out));
            if !is_wide {
                panel.multiply::<1, 1, 2>(before, out, add);
            } else if HAS_ROOM {
                panel.multiply::<{ WIDE / LANES }, 1, 2>(before, out, add);
            } else {
                panel.multiply::<{ WIDE / LANES }, 1, 1>(before, out, add);
            }
        }
    }
}
