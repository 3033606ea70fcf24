use lynceus_core::prelude::*;

/// Exponential smoothing: `weight` is the share of the newest reading.
#[derive(serde::Deserialize)]
struct Smooth {
    weight: Fraction,
}

impl KeyedFilter for Smooth {
    type Settings = Self;
    type State = Option<f64>;
    type Reading = f64;

    fn new(settings: Self, _: &mut Setup) -> Result<Self, ConfigError> {
        Ok(settings)
    }
    fn start(&self) -> Option<f64> {
        None
    }
    fn read(&self, value: &Value) -> Option<f64> {
        value.number()
    }
    fn observe(&self, mean: &mut Option<f64>, &reading: &f64) -> Observed {
        *mean = Some(mean.map_or(reading, |old| old + self.weight.0 * (reading - old)));
        Observed::Used
    }
    fn report(&self, mean: &mut Option<f64>, out: &mut Report<f64>) {
        mean.inspect(|&mean| out.number(mean));
    }
}

export_filter!("my_plugin", Keyed<Smooth>);

#[cfg(test)]
mod tests;
