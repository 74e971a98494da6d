//! Saving a door's search, and loading one of any format version.

use super::door::{DoorSearch, Route};
use super::migration::{self, Door, OnBudget};
use crate::error::Result;
use crate::saving::{version_1, version_2};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

impl Serialize for DoorSearch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for DoorSearch {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let search = match version_1::context() {
            Some(OnBudget(true)) => migration::on_released_budget(Deserialize::deserialize(from)?),
            Some(OnBudget(false)) => migration::with_released_rule(Deserialize::deserialize(from)?),
            None if version_2::is_reading() => Door::deserialize(from)?.migrate(),
            None => Ok(Self::deserialize(from)?),
        };
        search.and_then(Self::restored).map_err(de::Error::custom)
    }
}

impl DoorSearch {
    /// Reads the search of a paired race, which version 2 saved without a door around it.
    pub(crate) fn of_race<'de, D: Deserializer<'de>>(from: D) -> Result<Box<Self>, D::Error> {
        if !version_2::is_reading() {
            return Deserialize::deserialize(from);
        }
        let search = Door::around(Deserialize::deserialize(from)?).migrate();
        (search.and_then(Self::restored).map(Box::new)).map_err(de::Error::custom)
    }

    /// Checks the search, and works out whatever is not saved.
    fn restored(mut self) -> Result<Self> {
        match &mut self.route {
            Route::Blocks(search) => search.restore()?,
            Route::Table(search) => search.restore()?,
            Route::Totals(_) => {}
        }
        Ok(self)
    }
}
