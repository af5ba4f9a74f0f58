//! Letter case, which means nothing in FASTA and FASTQ.

use anyhow::{Result, ensure};
use edit_core::CostTable;

use crate::symbols::{Symbols, Text};

/// How the letters of some input were read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Case {
    /// As they were written.
    #[default]
    Kept,
    /// As upper case, as FASTA and FASTQ are.
    Upper,
    /// One way in some files, and the other in the rest.
    Mixed,
}

impl Case {
    /// `symbol` as it would have been read from such input.
    pub fn symbol<T: Text>(self, symbol: &T::Symbol, symbols: Symbols) -> T::Symbol {
        let raise = || T::parse_symbol(&T::show(symbol, symbols).to_ascii_uppercase(), symbols);
        let raised = (self != Self::Kept).then(raise).flatten();
        raised.unwrap_or_else(|| symbol.clone())
    }

    /// `table` for such input. Of entries that differ only in case, the one in capitals holds.
    pub fn costs<T: Text>(
        self,
        table: CostTable<T::Symbol>,
        symbols: Symbols,
    ) -> Result<CostTable<T::Symbol>> {
        if self == Self::Kept {
            return Ok(table);
        }
        let raise = |symbol| self.symbol::<T>(symbol, symbols);
        let mut raised = CostTable::new(table.defaults());
        for capitals in [false, true] {
            let is_due = |symbol| (raise(symbol) == *symbol) == capitals;
            for (symbol, cost) in table.insertions().filter(|entry| is_due(entry.0)) {
                raised.set_insertion(raise(symbol), cost)?;
            }
            for (symbol, cost) in table.deletions().filter(|entry| is_due(entry.0)) {
                raised.set_deletion(raise(symbol), cost)?;
            }
            for (from, to, cost) in table.substitutions() {
                let edit = (raise(from), raise(to));
                if edit.0 != edit.1 && ((&edit.0, &edit.1) == (from, to)) == capitals {
                    raised.set_substitution(edit.0, edit.1, cost)?;
                }
            }
        }
        ensure!(
            self == Self::Upper || raised == table,
            "the costs name lower-case letters, but only some of the files are FASTA or FASTQ, which are read as upper case; give those in a run of their own"
        );
        Ok(raised)
    }
}
