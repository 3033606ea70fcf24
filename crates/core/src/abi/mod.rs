//! Both sides of the plugin ABI. Plugin authors need only the export macros.
//!
//! Invariants: no `abi_stable` type leaves this module. On the plugin's side, every call runs under
//! one guard, so no panic reaches the boundary. On the host's side, all that comes back is checked.

mod beliefs_export;
mod beliefs_import;
mod filter_export;
mod filter_import;
mod fit_export;
mod fit_import;
mod guard;
mod plugin;
mod symbols;

#[doc(hidden)]
pub use beliefs_export::beliefs_module;
pub use beliefs_import::LoadedBeliefs;
#[doc(hidden)]
pub use filter_export::filter_module;
pub use filter_import::{FilterState, LoadedFilter};
pub use fit_import::LoadedLearner;
pub use guard::{PluginError, panic_message};
pub use lynceus_abi::{ENTRY_PREFIX, Entry, EntryPoint, MAJOR, MINOR};
#[doc(hidden)]
pub use plugin::entry;
pub use plugin::{Incompatible, Plugin};

/// Exports a [`Filter`](crate::filter::Filter) as this crate's plugin, under a name.
///
/// A [`KeyedFilter`](crate::keyed::KeyedFilter) is exported as `Keyed<TheFilter>`. The macro also
/// defines `plugin()`, by which a test or a program links the plugin in.
#[macro_export]
macro_rules! export_filter {
    ($name:literal, $filter:ty) => {
        $crate::export_module!($crate::abi::filter_module::<$filter>(
            $name,
            env!("CARGO_PKG_VERSION")
        ));
    };
}

/// Exports a [`Calculus`](crate::beliefs::Calculus) as this crate's plugin, under a name.
///
/// The macro also defines `plugin()`, by which a test or a program links the plugin in.
#[macro_export]
macro_rules! export_beliefs {
    ($name:literal, $calculus:ty) => {
        $crate::export_module!($crate::abi::beliefs_module::<$calculus>(
            $name,
            env!("CARGO_PKG_VERSION")
        ));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_module {
    ($module:expr) => {
        #[cfg(panic = "abort")]
        compile_error!(
            "a panic in this plugin would end the whole agent system; remove `panic = \"abort\"` \
             from the profile"
        );

        /// This crate's plugin, for a test or a program that links it in.
        pub fn plugin() -> $crate::abi::Plugin {
            // SAFETY: the entry is made just below, and is linked in.
            unsafe { $crate::abi::Plugin::open(lynceus_entry) }.expect("a plugin fits its own ABI")
        }

        #[unsafe(export_name = concat!("lynceus_plugin_", env!("CARGO_CRATE_NAME")))]
        extern "C" fn lynceus_entry() -> *const $crate::abi::Entry {
            static ENTRY: ::std::sync::OnceLock<$crate::abi::Entry> = ::std::sync::OnceLock::new();
            ENTRY.get_or_init(|| $crate::abi::entry($module))
        }
    };
}
