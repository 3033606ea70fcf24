//! The host's symbol table, lent to a plugin.

use abi_stable::std_types::RStr;
use lynceus_abi::{Handle, SymbolCalls};

use crate::term::{Symbol, SymbolTable, Symbols};

/// The host's side. The result may be used only while `table` is borrowed.
#[inline]
pub(super) fn lend(table: &mut SymbolTable) -> SymbolCalls {
    unsafe extern "C" fn intern(table: Handle, name: RStr<'_>) -> u32 {
        // SAFETY: the handle is the table that `lend` borrowed for this call.
        unsafe { &mut *table.cast::<SymbolTable>() }.intern(&name).0
    }

    unsafe extern "C" fn name(table: Handle, symbol: u32) -> RStr<'static> {
        // SAFETY: as above; `Lent::name` shortens the lifetime again.
        unsafe { &*table.cast::<SymbolTable>() }.name(Symbol(symbol)).into()
    }

    SymbolCalls { table: std::ptr::from_mut(table).cast(), intern, name }
}

/// The plugin's side.
pub(super) struct Lent(SymbolCalls);

impl Lent {
    /// # Safety
    /// The result does not outlive the call that was given `calls`.
    #[inline]
    pub(super) unsafe fn new(calls: SymbolCalls) -> Self {
        Self(calls)
    }
}

impl Symbols for Lent {
    fn intern(&mut self, name: &str) -> Symbol {
        // SAFETY: the table is lent while `self` lives.
        Symbol(unsafe { (self.0.intern)(self.0.table, name.into()) })
    }

    fn name(&self, symbol: Symbol) -> &str {
        // SAFETY: as above. The text borrows `self`, so no `intern` can move it.
        unsafe { (self.0.name)(self.0.table, symbol.0) }.as_str()
    }
}
