//! Changes to a race that has begun draw on the reserve.

use super::fairness::{best_arm, block};
use super::{Capital, Race, Rule};
use crate::algorithm::{Change, Search, Step};
use crate::blocks::{BlockSearch, Event, Method};
use crate::instance::Problem;
use crate::record::Dealing;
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

#[test]
fn accounts_that_start_again_do_not_bet_on_pulls_dealt_before() {
    let search = under_way();
    let books = search.books();
    let rewards = [1.0, 0.0, 0.0].map(|reward| Summary::repeated(reward, 9));
    let block = block(rewards, [1.0 / 3.0; 3], Dealing::Independent);
    let has_bet = |void_pulls: u64| {
        let mut race = Race::default();
        race.begin(books).unwrap();
        race.void_pulls = void_pulls;
        (0..3).for_each(|_| race.settle(&block, books));
        matches!(&race.rule, Rule::Best(duel) if duel.evidence(1, 0) != Capital::first(books))
    };
    assert!(has_bet(books.told() - 1) && !has_bet(books.told()));
}
