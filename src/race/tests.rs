//! Changes to a race that has begun draw on the reserve.

use super::Race;
use super::fairness::best_arm;
use crate::algorithm::{Change, Search, Step};
use crate::blocks::{BlockSearch, Event, Method};
use crate::instance::Problem;
use crate::stats::Summary;

/// A search of three equal arms after some pulls, for its books.
fn under_way() -> BlockSearch<Race> {
    let setting = Problem::binary(3).setting().unwrap();
    let mut search = BlockSearch::<Race>::start(best_arm(), &[], setting, 0).unwrap();
    for _ in 0..50 {
        let Step::Pull(pull) = search.ask(1) else {
            panic!("it stopped")
        };
        search.tell(pull, &Summary::repeated(1.0, 1));
    }
    search
}

#[test]
fn joining_and_retiring_unbeaten_each_take_a_part_of_the_reserve() {
    let (mut search, mut race) = (under_way(), Race::default());
    race.begin(search.books()).unwrap();
    search.change(Change::AddArms(1)).unwrap();
    race.adapt(Event::Joined(3), search.books());
    assert_eq!(race.capital.changes(), 1);
    let (mut other, books) = (Race::default(), search.books());
    other.begin(books).unwrap();
    other.adapt(Event::Retired(&[1]), books);
    assert_eq!((other.capital.changes(), other.void_pulls), (1, 50));
}
