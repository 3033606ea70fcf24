//! Any text that reads as a term prints as text that reads as the same term.
#![no_main]

use lynceus_core::term::{SymbolTable, Term, TermBuf};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut symbols = SymbolTable::default();
    match TermBuf::parse(text, &mut symbols) {
        Ok(term) => {
            assert_eq!(Term::checked(term.as_term().cells(), symbols.len()), Ok(term.as_term()));
            let printed = term.as_term().to_text(&symbols);
            assert_eq!(TermBuf::parse(&printed, &mut symbols), Ok(term), "{printed}");
        }
        Err(error) => assert!(text.is_char_boundary(error.offset)),
    }
});
