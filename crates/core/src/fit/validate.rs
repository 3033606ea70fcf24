//! Cross-validation over stretches of time.
//!
//! Neighbouring ticks share their errors, so a model is judged on whole stretches that it was not
//! fitted to, and each stretch counts as one observation.

/// How many stretches a log is cut into.
pub const STRETCHES: usize = 10;

/// Student's t with nine degrees of freedom lies above this once in forty times.
const CONVINCING_T: f64 = 2.26;

/// A gain below this share of the error is not worth a bolder model, however steady it is.
const WORTHWHILE: f64 = 0.005;

/// A model's total error in each stretch, when fitted to the other stretches.
pub type Errors = [f64; STRETCHES];

/// Cuts time into stretches that hold equally many of some ticks.
#[derive(Clone, Debug)]
pub struct Stretches {
    starts: Vec<u64>,
}

impl Stretches {
    /// `ticks` are those at which a model can be judged, once for each key.
    pub fn new(ticks: impl IntoIterator<Item = u64>) -> Self {
        let mut ticks: Vec<u64> = ticks.into_iter().collect();
        ticks.sort_unstable();
        let starts = (1..STRETCHES).filter_map(|i| ticks.get(i * ticks.len() / STRETCHES));
        Self { starts: starts.copied().collect() }
    }

    /// The stretch of a tick, below [`STRETCHES`].
    pub fn of(&self, tick: u64) -> usize {
        self.starts.partition_point(|&start| start <= tick)
    }
}

/// Whether `challenger` does better than `holder` by more than luck explains.
pub fn beats(challenger: &Errors, holder: &Errors) -> bool {
    let gains: Errors = std::array::from_fn(|i| holder[i] - challenger[i]);
    let count = STRETCHES as f64;
    let mean = gains.iter().sum::<f64>() / count;
    let variance = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
    // One huge gain, as from a wild reading, swamps the t-test; nine wins in ten convince too.
    let wins = gains.iter().filter(|&&gain| gain > 0.0).count();
    let is_worthwhile = mean > WORTHWHILE * holder.iter().sum::<f64>() / count;
    is_worthwhile && (mean > CONVINCING_T * (variance / count).sqrt() || wins >= STRETCHES - 1)
}

/// The index of the model to use, among candidates that begin with the raw reading and grow
/// bolder. Each has to beat both the raw reading and the best before it.
pub fn choose(candidates: &[Errors]) -> usize {
    (1..candidates.len()).fold(0, |best, next| {
        let wins = |other: usize| beats(&candidates[next], &candidates[other]);
        if wins(best) && wins(0) { next } else { best }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const RAW: Errors = [20.0; STRETCHES];

    #[test]
    fn a_gain_in_one_lucky_stretch_does_not_displace_the_raw_reading() {
        let lucky = [0.0, 21.0, 21.0, 20.0, 21.0, 20.0, 22.0, 20.0, 21.0, 20.0];
        assert_eq!(choose(&[RAW, lucky]), 0);
    }

    #[test]
    fn the_simpler_of_two_steady_gains_wins_unless_clearly_beaten() {
        let steady = [10.0; STRETCHES];
        let alike = [9.0, 11.0, 9.0, 11.0, 9.0, 11.0, 9.0, 11.0, 9.0, 10.0];
        assert_eq!(choose(&[RAW, steady, alike]), 1);
        assert_eq!(choose(&[RAW, steady, alike, [5.0; STRETCHES]]), 3);
    }

    #[test]
    fn stretches_hold_equally_many_ticks_however_these_are_spaced() {
        let ticks = (0..100).map(|i| i * i);
        let stretches = Stretches::new(ticks.clone());
        let mut sizes = [0; STRETCHES];
        ticks.for_each(|tick| sizes[stretches.of(tick)] += 1);
        assert_eq!(sizes, [10; STRETCHES]);
    }
}
