//! A square matrix that the passes multiply by from both sides.

use std::cell::OnceCell;

use crate::matrix::Matrix;
use crate::small::{MAX_VALUES, pairwise};

pub struct Square {
    /// Row after row.
    pub numbers: Vec<f64>,
    forth: OnceCell<Matrix>,
    back: OnceCell<Matrix>,
}

impl Square {
    pub fn new(numbers: Vec<f64>) -> Self {
        Self { numbers, forth: OnceCell::new(), back: OnceCell::new() }
    }

    #[inline(always)]
    pub fn row(&self, index: usize, size: usize) -> &[f64] {
        &self.numbers[index * size..][..size]
    }

    /// Sets `out` to the row `vector` times the matrix.
    #[inline(always)]
    pub fn forth(&self, vector: &[f64], out: &mut [f64]) {
        let size = vector.len();
        if size > MAX_VALUES {
            return self.forth.get_or_init(|| laid_out(&self.numbers)).multiply(vector, &mut [out]);
        }
        let numbers = &self.numbers[..size * size];
        for (to, sum) in out.iter_mut().enumerate() {
            *sum = pairwise(size, |from| vector[from] * numbers[from * size + to]);
        }
    }

    /// Sets `out` to the matrix times the column `vector`.
    #[inline(always)]
    pub fn back(&self, vector: &[f64], out: &mut [f64]) {
        let size = vector.len();
        if size > MAX_VALUES {
            let flipped = || laid_out(&transposed(&self.numbers, size));
            return self.back.get_or_init(flipped).multiply(vector, &mut [out]);
        }
        let numbers = &self.numbers[..size * size];
        for (from, sum) in out.iter_mut().enumerate() {
            *sum = pairwise(size, |to| numbers[from * size + to] * vector[to]);
        }
    }

    /// The numbers of the product.
    pub fn times(&self, other: &Self) -> Vec<f64> {
        let size = self.numbers.len().isqrt();
        let mut product = vec![0.0; size * size];
        for (index, out) in product.chunks_exact_mut(size).enumerate() {
            other.forth(self.row(index, size), out);
        }
        product
    }
}

fn laid_out(numbers: &[f64]) -> Matrix {
    Matrix::new(&numbers.chunks_exact(numbers.len().isqrt()).collect::<Vec<_>>())
}

#[inline(always)]
pub fn add_scaled(sum: &mut [f64], factor: f64, row: &[f64]) {
    // Rows are too short for the loops that the compiler would vectorise by itself.
    let length = sum.len().min(row.len());
    let ((sums, sum_rest), (rows, row_rest)) =
        (sum[..length].as_chunks_mut::<8>(), row[..length].as_chunks::<8>());
    for (sum, row) in sums.iter_mut().zip(rows) {
        let (mut lanes, row) = (*sum, *row);
        lanes.iter_mut().zip(row).for_each(|(sum, x)| *sum += factor * x);
        *sum = lanes;
    }
    sum_rest.iter_mut().zip(row_rest).for_each(|(sum, x)| *sum += factor * x);
}

pub fn transposed(matrix: &[f64], width: usize) -> Vec<f64> {
    (0..width).flat_map(|column| matrix.iter().skip(column).step_by(width).copied()).collect()
}
