//! The receipt for one pull.

use crate::error::{Error, Result};
use std::fmt;
use std::str::FromStr;

/// A request for one reward of one arm. Hand it back with the result.
///
/// To keep a ticket in a cookie, a queue or a database, print it and parse it later. With the
/// `serde` feature it is saved as the same text.
///
/// ```
/// use bestarm::prelude::*;
///
/// let mut study = Study::new(UniformSampling::new(100), Problem::binary(4), 7)?;
/// let stored: String = study.ask_many(1)[0].to_string();
/// study.tell(stored.parse()?, true)?;
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// A seed fixes the [`number`](Self::number) and the [`arm`](Self::arm) of every ticket. The rest
/// is a random mark, by which a study knows its own tickets from those of one with the same
/// seed. The mark guards against mix-ups, not against forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "String", into = "String"))]
pub struct Ticket {
    pub(super) study: u64,
    pub(super) number: u64,
    pub(super) arm: u32,
    /// Or `NO_EXAMPLE`. With an `Option`, tickets are markedly slower to copy.
    pub(super) example: u32,
    /// Drawn anew at each load, since a restored study uses numbers for a second time.
    pub(super) run: u32,
}

impl Ticket {
    pub(super) const NO_EXAMPLE: u32 = u32::MAX;

    /// The arm to pull.
    #[inline]
    pub fn arm(&self) -> usize {
        self.arm as usize
    }

    /// The ticket's place in the order of issue, from 0.
    #[inline]
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The example to score the arm on, if the problem has
    /// [shared examples](crate::Problem::shared_examples).
    #[inline]
    pub fn example(&self) -> Option<usize> {
        (self.example != Self::NO_EXAMPLE).then_some(self.example as usize)
    }

    fn parse(text: &str) -> Option<Self> {
        let (pull, mark) = text.rsplit_once('-').filter(|(_, mark)| mark.len() == 24)?;
        let (study, run) = mark.split_at_checked(16)?;
        let mut parts = pull.splitn(3, '-');
        Some(Self {
            study: u64::from_str_radix(study, 16).ok()?,
            number: parts.next()?.parse().ok()?,
            arm: parts.next()?.parse().ok()?,
            example: parts.next().map_or(Ok(Self::NO_EXAMPLE), str::parse).ok()?,
            run: u32::from_str_radix(run, 16).ok()?,
        })
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-", self.number, self.arm)?;
        if let Some(example) = self.example() {
            write!(f, "{example}-")?;
        }
        write!(f, "{:016x}{:08x}", self.study, self.run)
    }
}

impl FromStr for Ticket {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.trim()).ok_or(Error::MalformedTicket)
    }
}

impl From<Ticket> for String {
    fn from(ticket: Ticket) -> Self {
        ticket.to_string()
    }
}

impl TryFrom<String> for Ticket {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
