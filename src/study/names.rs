//! The names of a study and its arms.

use super::Study;
use super::origin::require_same;
use crate::algorithm::Algorithm;
use crate::error::{MAX_ARMS, Result, require_condition};
use std::fmt::Display;
use std::ops::Range;

impl<A: Algorithm> Study<A> {
    /// Names the arms, in order. The names are saved with the study, and its outcomes print them.
    ///
    /// On a study that has names, as a loaded one may, it checks them instead, so that a
    /// checkpoint of other arms is noticed. Arms that were added later may be left off the list.
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// let study = Study::new(with_budget(100), Problem::binary(2), 7)?.named(["old", "new"])?;
    /// assert_eq!(study.names(), ["old", "new"]);
    /// assert!(study.named(["new", "old"]).is_err());
    /// # Ok::<(), bestarm::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is not one name for each arm, or the study has other names.
    pub fn named(mut self, names: impl IntoIterator<Item = impl Display>) -> Result<Self> {
        let arms = self.problem.arms();
        let given = texts(names, arms);
        let fits = self.counts_of_arms().contains(&given.len());
        require_condition("naming the arms", fits, "one name for each arm")?;
        if self.names.is_empty() {
            self.name_from(0, given);
        } else if let Some(arm) = (0..given.len()).find(|&arm| given[arm] != self.names[arm]) {
            let saved = format!("{:?} as arm {arm}", self.names[arm]);
            require_same(saved, format!("{:?}", given[arm]))?;
        }
        Ok(self)
    }

    /// [Adds](Self::add_arms) an arm for each of `names`, and returns their numbers.
    ///
    /// # Errors
    /// As for [`Self::add_arms`].
    pub fn add_named_arms(
        &mut self,
        names: impl IntoIterator<Item = impl Display>,
    ) -> Result<Range<usize>> {
        let names = texts(names, MAX_ARMS);
        let added = self.add_arms(names.len())?;
        if !added.is_empty() {
            self.name_from(added.start, names);
        }
        Ok(added)
    }

    /// The name of each arm, or nothing if none has been [named](Self::named). An arm that has no
    /// name of its own goes by its number.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Notes what else the results depend on, such as the version of a model or of a test set.
    /// On a study that has a label, as a loaded one may, it checks that instead.
    ///
    /// # Errors
    /// [`Error::OtherStudy`](crate::Error::OtherStudy), if the study has another label.
    pub fn labelled(mut self, label: impl Display) -> Result<Self> {
        let given = label.to_string();
        let saved = self.origin.label.get_or_insert_with(|| given.clone());
        require_same(
            format!("the label {saved:?}"),
            format!("the label {given:?}"),
        )
        .map(|()| self)
    }

    /// The numbers of arms that the study may have had, from its start until now.
    pub(super) fn counts_of_arms(&self) -> Range<usize> {
        self.problem.arms() - self.origin.added_arms..self.problem.arms() + 1
    }

    fn name_from(&mut self, first: usize, names: Vec<String>) {
        let unnamed = self.names.len()..self.problem.arms();
        self.names.extend(unnamed.map(|arm| arm.to_string()));
        self.names.splice(first..first + names.len(), names);
    }
}

/// Reads one more than `most`, so that a list that is too long is seen to be, even an endless one.
fn texts(names: impl IntoIterator<Item = impl Display>, most: usize) -> Vec<String> {
    let names = names.into_iter().take(most + 1);
    names.map(|name| name.to_string()).collect()
}
