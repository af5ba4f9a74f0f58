//! Counting edits, with or without substitutions: the choice of a kernel for one pair.

mod band;
mod corridor;
mod diagonals;
mod few;
mod keys;
mod lanes;
mod letter;
mod masks;
mod myers;
mod numbering;
pub(crate) mod pairs;
mod short;
mod sieve;
mod spelling;
mod strip;
mod sweep;
mod tariff;
pub(crate) mod unpacked;
mod words;

use band::Band;
use corridor::Pair;
use diagonals::Search;
pub(crate) use lanes::UnitLanes;
pub(crate) use letter::{Letter, strip_ends};
use letter::{common_prefix, strip_suffix};
pub(crate) use spelling::on_sequences;
pub(crate) use tariff::Tariff;

use crate::grid::within;
use crate::limits::make_room;
use crate::script::Trail;
use crate::{Edit, Error, Operation, Run};

/// The size of the alphabet of bytes.
const BYTES: usize = 256;

/// Something to compute for a pair of strings.
pub(crate) trait Task {
    /// Its default stands for a pair that is past the cutoff.
    type Output: Default;

    /// Whether the output follows from the fewest edits.
    const IS_COUNT: bool = false;

    /// For a distance, a number of edits such that any more pass the cutoff. `None` for a task
    /// that needs positions, and so the common prefix.
    fn most_edits(&self) -> Option<usize>;

    /// Whether substitutions are among the edits that [`of_fewest`](Self::of_fewest) is told of.
    #[inline]
    fn replaces(&self) -> bool {
        true
    }

    /// The output, if it follows from the fewest edits, which make a string longer by `growth`.
    #[inline]
    fn of_fewest(&self, _edits: usize, _growth: isize) -> Option<Result<Self::Output, Error>> {
        None
    }

    /// Computes it for strings of letters below `alphabet_size`.
    fn on<L: Letter>(
        self,
        a: &[L],
        b: &[L],
        alphabet_size: usize,
        run: Run<'_>,
    ) -> Result<Self::Output, Error>;
}

/// The fewest edits, if they are at most `cutoff`.
#[derive(Clone, Copy)]
pub(crate) struct Count {
    /// Whether substitutions are allowed.
    pub replace: bool,
    pub cutoff: usize,
}

impl Count {
    #[inline]
    fn in_words<L: Letter>(&self, rows: &[L], columns: &[L], alphabet_size: usize) -> usize {
        if self.replace {
            short::distance::<true, L>(rows, columns, alphabet_size)
        } else {
            short::distance::<false, L>(rows, columns, alphabet_size)
        }
    }

    /// The count, or anything past the cutoff.
    fn long<L: Letter>(
        &self,
        long: &[L],
        short: &[L],
        alphabet_size: usize,
        run: Run<'_>,
    ) -> Result<Option<usize>, Error> {
        let (gap, cutoff) = (long.len() - short.len(), self.cutoff);
        if cutoff <= corridor::WIDEST && (long.len() > 64 || cutoff < long.len() / 3) {
            // A wide corridor is slow to skip matches, so diagonals do better on sparse edits.
            let is_sparse = cutoff >= 16 && short.len() > 25 * cutoff;
            let head = if is_sparse { 3 * cutoff } else { short.len() };
            let pair = Pair::new(
                short[..head].iter(),
                long[..head + gap].iter(),
                gap as isize,
            );
            let found = L::in_corridor(self, pair, run)?;
            if found.is_none() || !is_sparse {
                return Ok(found);
            }
        } else if alphabet_size <= short::LETTERS {
            // Cells never fall along the goal's diagonal, so one near its start may settle it.
            let head = telling_head(cutoff - gap / 2)
                .min(short.len() * 2 / 3)
                .min(short::LONGEST);
            // This sweep cannot be cancelled, so it must be brief.
            if gap <= 1 << 16
                && head >= telling_head(cutoff - gap)
                && self.in_words(&short[..head], &long[..head + gap], alphabet_size) > cutoff
            {
                return Ok(None);
            }
            // Diagonals cost the square of the cutoff, which for a small one is less than a sweep.
            if self.cutoff.saturating_mul(self.cutoff) > short.len() / 4 {
                if long.len() <= 128 {
                    return Ok(Some(self.in_words(long, short, alphabet_size)));
                }
                // A band marks each row, which on a small alphabet is quicker than a column.
                let longest = if alphabet_size <= BYTES {
                    1 << 12
                } else {
                    1 << 24
                };
                if short.len() <= 64 && (short::LONGEST + 1..=longest).contains(&long.len()) {
                    return Ok(Some(self.in_words(short, long, alphabet_size)));
                }
            }
        }
        match self.by_diagonals(long, short, run)? {
            Search::Found(fronts) => Ok(Some(fronts.distance())),
            Search::Beyond => Ok(None),
            Search::Abandoned(_) if fits_words(long.len(), alphabet_size) => {
                Ok(Some(self.in_words(long, short, alphabet_size)))
            }
            Search::Abandoned(estimate) => self.in_band(long, short, alphabet_size, run, |band| {
                band.distance(estimate, self.cutoff)
            }),
        }
    }

    /// Follows diagonals for as long as that is quicker than a sweep. `Beyond` is past the cutoff.
    fn by_diagonals<L: Letter>(&self, a: &[L], b: &[L], run: Run<'_>) -> Result<Search, Error> {
        let (longest, gap) = (a.len().max(b.len()), a.len().abs_diff(b.len()));
        let limit = match longest {
            ..=short::LONGEST => 4 + longest / if self.replace { 9 } else { 20 },
            _ => (6 * longest).isqrt().min(2048),
        };
        let limit = limit.min(self.cutoff);
        // Fronts hold rows as `i32`.
        if gap > limit || longest > 1 << 30 {
            return Ok(Search::Abandoned(gap));
        }
        Ok(
            match diagonals::search(a, b, self.replace, limit, limit == self.cutoff, run)? {
                Search::Beyond if limit < self.cutoff => Search::Abandoned(limit),
                search => search,
            },
        )
    }

    fn in_band<L: Letter, R>(
        &self,
        a: &[L],
        b: &[L],
        alphabet_size: usize,
        run: Run<'_>,
        task: impl FnOnce(&mut Band<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        make_room(a.len() + b.len(), 5, "symbols")?;
        let task = |a: &[u32], b: &[u32], size| task(&mut Band::new(a, b, size, self.replace, run));
        // A band clears a table of all letters, which may cost more than hashing those it meets.
        if alphabet_size > 256 * (a.len() + b.len()) {
            return numbering::numbered(a, b, task);
        }
        task(&L::widen(a), &L::widen(b), alphabet_size)
    }
}

/// How many symbols of unrelated strings are likely to be more than `edits` apart.
#[inline]
fn telling_head(edits: usize) -> usize {
    edits.saturating_add(edits / 4 + 6)
}

#[inline]
fn fits_words(longest: usize, alphabet_size: usize) -> bool {
    longest <= short::LONGEST && alphabet_size <= short::LETTERS
}

impl Task for Count {
    type Output = Option<usize>;

    const IS_COUNT: bool = true;

    #[inline]
    fn most_edits(&self) -> Option<usize> {
        Some(self.cutoff)
    }

    #[inline]
    fn replaces(&self) -> bool {
        self.replace
    }

    #[inline]
    fn of_fewest(&self, edits: usize, _: isize) -> Option<Result<Option<usize>, Error>> {
        Some(Ok(Some(edits)))
    }

    #[inline]
    fn on<L: Letter>(
        self,
        a: &[L],
        b: &[L],
        alphabet_size: usize,
        run: Run<'_>,
    ) -> Result<Option<usize>, Error> {
        let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
        if long.len() - short.len() > self.cutoff {
            return Ok(None);
        }
        let (long, short) = strip_ends(long, short);
        let count = if short.is_empty() {
            Some(long.len())
        } else if self.cutoff <= 1 {
            // One edit lies between the common ends, or else more than one are needed.
            (self.replace && long.len() == 1).then_some(1)
        } else if long.len() <= 16 && alphabet_size <= short::LETTERS {
            Some(self.in_words(long, short, alphabet_size))
        } else {
            self.long(long, short, alphabet_size, run)?
        };
        Ok(count.filter(|&count| count <= self.cutoff))
    }
}

/// The distance under a tariff, if it is at most a cutoff.
#[derive(Clone, Copy)]
pub(crate) struct Priced(pub Tariff, pub f64);

impl Priced {
    #[inline]
    fn count(self) -> Count {
        Count {
            replace: self.0.replaces(),
            cutoff: self.0.edits_within(self.1),
        }
    }

    #[inline]
    fn price(self, edits: usize, growth: isize) -> Result<Option<f64>, Error> {
        let (Self(tariff, cutoff), edits) = (self, edits as i64 as f64);
        if tariff.is_plain() {
            return within(edits, cutoff);
        }
        // Keeps the division from being made in any case.
        std::hint::cold_path();
        within(tariff.cost(edits, growth as f64), cutoff)
    }
}

impl Task for Priced {
    type Output = Option<f64>;

    const IS_COUNT: bool = true;

    #[inline]
    fn most_edits(&self) -> Option<usize> {
        Some(self.0.edits_within(self.1))
    }

    #[inline]
    fn replaces(&self) -> bool {
        self.0.replaces()
    }

    #[inline]
    fn of_fewest(&self, edits: usize, growth: isize) -> Option<Result<Option<f64>, Error>> {
        Some(self.price(edits, growth))
    }

    #[inline]
    fn on<L: Letter>(
        self,
        a: &[L],
        b: &[L],
        alphabet_size: usize,
        run: Run<'_>,
    ) -> Result<Option<f64>, Error> {
        match self.count().on(a, b, alphabet_size, run)? {
            Some(edits) => self.price(edits, b.len() as isize - a.len() as isize),
            None => Ok(None),
        }
    }
}

/// The edits that the tie rule picks.
pub(crate) struct Edits;

impl Task for Edits {
    type Output = Vec<Edit>;

    fn most_edits(&self) -> Option<usize> {
        None
    }

    fn on<L: Letter>(
        self,
        a: &[L],
        b: &[L],
        alphabet_size: usize,
        run: Run<'_>,
    ) -> Result<Vec<Edit>, Error> {
        let (a, b) = strip_suffix(a, b);
        let prefix = common_prefix(a, b);
        let mut edits = trace(&a[prefix..], &b[prefix..], alphabet_size, run)?;
        if prefix > 0 {
            restore_prefix(&mut edits, a, b, prefix);
        }
        Ok(edits)
    }
}

fn trace<L: Letter>(
    a: &[L],
    b: &[L],
    alphabet_size: usize,
    run: Run<'_>,
) -> Result<Vec<Edit>, Error> {
    let (mut trail, longest) = (Trail::new(a.len(), b.len()), a.len().max(b.len()));
    make_room(a.len().abs_diff(b.len()), Trail::BYTES, "edits")?;
    if a.is_empty() || b.is_empty() {
        return Ok(trail.finish());
    }
    let count = Count {
        replace: true,
        cutoff: usize::MAX,
    };
    let search = match longest {
        ..=64 => Search::Abandoned(0),
        _ => count.by_diagonals(a, b, run)?,
    };
    match search {
        Search::Found(fronts) => fronts.trace(a, b, &mut trail),
        Search::Beyond => unreachable!("there is no cutoff"),
        Search::Abandoned(_) if fits_words(longest, alphabet_size) => {
            short::trace(a, b, alphabet_size, &mut trail);
        }
        Search::Abandoned(estimate) => count.in_band(a, b, alphabet_size, run, |band| {
            band.trace(estimate, &mut trail)
        })?,
    }
    Ok(trail.finish())
}

/// Turns the edits of what follows a common prefix into those of the whole strings. The tie rule
/// keeps whatever it can on its way back, so gaps that come first slide into the prefix.
fn restore_prefix<L: Letter>(edits: &mut [Edit], a: &[L], b: &[L], prefix: usize) {
    let on_border = |edit: &&Edit| match edit.operation {
        Operation::Insert => edit.source == 0,
        Operation::Delete => edit.target == 0,
        Operation::Replace => false,
    };
    let (gaps, rest) = edits.split_at_mut(edits.iter().take_while(on_border).count());
    for edit in rest {
        (edit.source, edit.target) = (edit.source + prefix, edit.target + prefix);
    }
    let (down, across) = gaps.first().map_or((0, 0), |gap| gap.operation.advance());
    let (mut i, mut j) = (prefix + down * gaps.len(), prefix + across * gaps.len());
    for gap in gaps.iter_mut().rev() {
        let (a, b) = strip_suffix(&a[..i], &b[..j]);
        (i, j) = (a.len() - down, b.len() - across);
        (gap.source, gap.target) = (i, j);
    }
}
