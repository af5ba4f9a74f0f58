//! What can go wrong.

/// Why no result was found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is empty.
    #[error("there are no strings")]
    NoStrings,
    /// A weight is negative, NaN or infinite.
    #[error("the weight at position {index} is {weight}; weights must be finite and not negative")]
    BadWeight {
        /// The position of the weight, from 0.
        index: usize,
        /// The weight.
        weight: f64,
    },
    /// The numbers of weights and strings differ.
    #[error("there are {weights} weights for {strings} strings")]
    WeightCount {
        /// The number of weights.
        weights: usize,
        /// The number of strings.
        strings: usize,
    },
    /// No string has any weight.
    #[error("every weight is 0")]
    ZeroWeights,
    /// The weights, or the weights times the costs, add up to more than an `f64` holds.
    #[error("the weights or costs are so large that their sum overflows; scale them down")]
    Overflow,
    /// An option has a value that makes no sense, alone or with the others.
    #[error("{0}")]
    BadOption(String),
    /// The work or memory needed is past a limit.
    #[error("{0}")]
    Limit(String),
    /// One of many groups failed.
    #[error("group {index}: {cause}")]
    Group {
        /// The position of the group, from 0.
        index: usize,
        /// Why it failed.
        cause: Box<Error>,
    },
    /// The costs do not allow what was asked.
    #[error(transparent)]
    Costs(edit_core::Error),
    /// The run's observer stopped the call.
    #[error(transparent)]
    Cancelled(#[from] seq_batch::Cancelled),
}

impl Error {
    /// Says which of many groups failed.
    pub(crate) fn in_group(self, index: usize) -> Self {
        match self {
            Self::Cancelled(_) => self,
            cause => Self::Group {
                index,
                cause: cause.into(),
            },
        }
    }
}

impl From<edit_core::Error> for Error {
    fn from(error: edit_core::Error) -> Self {
        match error {
            edit_core::Error::Cancelled(cancelled) => Self::Cancelled(cancelled),
            edit_core::Error::Limit(message) => Self::Limit(message),
            other => Self::Costs(other),
        }
    }
}
