//! The sizes past which a call is refused with [`Error::Limit`].

use crate::{Error, Sequence};

/// The most cells in a table of prefix distances, which all optimal scripts also need.
pub const TABLE_CELLS: usize = 1 << 28;

/// The most distances in a matrix that a call allocates. Rows that are asked for a block at a
/// time have no limit.
pub const MATRIX_CELLS: usize = 1 << 30;

/// The most symbols in both strings of a script, unless every edit costs the same.
pub const WEIGHTED_SCRIPT_SYMBOLS: usize = 1 << 24;

/// The most symbols in a check of the triangle inequality.
pub const CHECKED_SYMBOLS: usize = 20_000;

/// The most symbols in the closure of a cost table.
pub const CLOSED_SYMBOLS: usize = 8_192;

pub(crate) fn refuse_above(limit: usize, count: usize, what: &str) -> Result<(), Error> {
    if count <= limit {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "{count} {what} are more than the limit of {limit}"
    )))
}

/// Refuses work on `count` of `what` that take `bytes` each, unless the system will give as much.
#[inline]
pub(crate) fn make_room(count: usize, bytes: usize, what: &str) -> Result<(), Error> {
    #[cold]
    fn ask(count: usize, bytes: usize, what: &str) -> Result<(), Error> {
        match seq_batch::fits_in_memory(count.saturating_mul(bytes)) {
            true => Ok(()),
            false => Err(Error::Limit(format!(
                "there is not enough memory for {count} {what}"
            ))),
        }
    }
    if count.saturating_mul(bytes) < 1 << 20 {
        return Ok(());
    }
    ask(count, bytes, what)
}

/// Room for numbering, sorting and measuring `strings`.
pub fn make_room_for<S: Sequence>(strings: &[S]) -> Result<(), Error> {
    let symbols: usize = strings.iter().map(size).sum();
    let each = 160 + 16 * symbols.div_ceil(strings.len().max(1));
    make_room(strings.len(), each, "strings")
}

/// At least the number of symbols.
#[inline]
pub(crate) fn size<S: Sequence + ?Sized>(string: &S) -> usize {
    (string.as_text()).map_or_else(|| string.symbols().len(), str::len)
}

/// Tells whether more bytes of packed targets may be kept, up to `most` in all. Those that are not
/// kept are packed again at each use.
pub(crate) fn keeper(most: usize) -> impl FnMut(usize) -> bool {
    let (mut total, mut fits) = (0, None);
    move |bytes| {
        total += bytes;
        total <= most
            && (total <= most / 32 || *fits.get_or_insert_with(|| seq_batch::fits_in_memory(most)))
    }
}

/// `rows` times `columns` zeros, unless they are more than `limit` or than the system will give.
pub(crate) fn zeros<D: Clone + Default>(
    rows: usize,
    columns: usize,
    limit: usize,
) -> Result<Vec<D>, Error> {
    let cells = rows.saturating_mul(columns);
    if cells > limit {
        return Err(Error::Limit(format!(
            "a matrix of {rows} by {columns} distances has more than the limit of {limit} cells"
        )));
    }
    // `vec!` gets zeroed pages for free but aborts on failure, so a large request is tried first.
    if !seq_batch::fits_in_memory(cells.saturating_mul(size_of::<D>())) {
        return Err(Error::Limit(format!(
            "there is not enough memory for a matrix of {rows} by {columns} distances"
        )));
    }
    Ok(vec![D::default(); cells])
}
