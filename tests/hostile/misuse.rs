//! Searches, policies and rules that are called out of order, or with made-up arguments.

use crate::algorithms::{Subject, threshold};
use crate::dice::{Dice, assert_finite, assert_sound};
use crate::runs::{TwoRewards, inspect};
use bestarm::algorithm::{Pull, Report, Search, SearchRng, Standing, Step};
use bestarm::prelude::*;
use bestarm::strategy::sampling::{Index, IndexPolicy, RoundRobin, TopTwoSampling, Tracking};
use bestarm::strategy::stopping::{EvidenceRule, LikelihoodRatio};
use bestarm::strategy::{
    BestMean, Choice, MostPulled, Proportional, Recommendation, SamplingPolicy, StoppingRule,
    Strategy, Tally,
};
use bestarm::{Guarantee, Result, Setting};
use std::cell::RefCell;

pub fn searches(d: &Dice) {
    let Subject {
        algorithm, problem, ..
    } = Subject::valid(d);
    let setting = problem.setting().unwrap();
    let mut search = algorithm.start(setting, d.count()).unwrap();
    let source = TwoRewards::new(d, setting.into());
    let made_up = || Pull {
        arm: d.size(),
        count: d.count(),
        slot: d.size(),
    };
    let mut asked = vec![made_up()];
    for _ in 0..60 {
        match d.below(24) {
            0 => search.tell(made_up(), &d.summary()),
            1 => search.tell(d.pick(&asked), &d.summary()),
            2 => search.tell(d.pick(&asked), &Summary::EMPTY),
            3 => search.tell(d.pick(&asked), &Summary::of(&[source.draw(1)]).unwrap()),
            4 => _ = search.retire(&[d.size(), d.size()][..d.below(3)]),
            5 => drop(search.validate(d.problem(d.size()).setting().unwrap_or(setting), &asked)),
            6 if d.below(4) == 0 => {
                let other = d.problem(d.size()).setting().unwrap_or(setting);
                if search.restart(other, d.count()).is_err() {
                    search.restart(setting, d.count()).unwrap();
                }
            }
            turn => {
                let Step::Pull(pull) = search.ask(d.count()) else {
                    continue;
                };
                asked.push(pull);
                if turn > 9 {
                    search.tell(
                        pull,
                        &Summary::new(pull.count, source.draw(pull.arm), 0.0).unwrap(),
                    );
                }
            }
        }
    }
    let mut report = Report::default();
    search.report(&mut report);
    assert_eq!(search.shares_examples(), problem.examples().is_some());
    assert_eq!(search.is_done(), report.stop != StopReason::Running);
    assert_sound(&(report.standings, report.goal));
}

/// A policy, index and rule that answer with nonsense, and keep the tallies that they are shown.
#[derive(Clone)]
struct Spy<'a> {
    dice: &'a Dice,
    seen: &'a RefCell<Vec<Tally>>,
    goal: Guarantee,
    arms: [usize; 2],
}

impl SamplingPolicy for Spy<'_> {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.seen.borrow_mut().push(tally.clone());
        Ok(())
    }

    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        self.seen.borrow_mut().push(tally.clone());
        let (arm, count) = (self.dice.size(), self.dice.count());
        Some(self.dice.pick(&[Choice::once(arm), Choice { arm, count }]))
    }

    fn dropped(&self) -> &[usize] {
        &self.arms
    }
}

impl Index for Spy<'_> {
    fn prepare(&mut self, _: &Tally) -> Result<()> {
        Ok(())
    }

    fn value(&self, _: &Summary, _: u64) -> f64 {
        self.dice.real()
    }
}

impl<P> StoppingRule<P> for Spy<'_> {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }

    fn prepare(&mut self, _: &Tally) -> Result<()> {
        Ok(())
    }

    fn check<'a>(&'a mut self, _: usize, _: &Tally, _: &'a P) -> Option<&'a [usize]> {
        (self.dice.below(10) == 0).then(|| &self.arms[self.dice.below(3)..])
    }
}

/// Adds the tallies of one study, in which arms may be retired, to those seen.
fn spy_on_a_study(spy: &Spy<'_>, arms: usize) {
    let d = spy.dice;
    let goal = Guarantee::top(d.rank(), spy.goal.delta, d.real());
    let (problem, rule) = (
        d.problem(arms),
        Spy {
            goal,
            ..spy.clone()
        },
    );
    let Some(mut study) = d.accept(Study::new(Strategy::new(spy.clone(), rule), problem, 0)) else {
        return;
    };
    let source = TwoRewards::new(d, problem);
    for _ in 0..20 {
        for ticket in study.ask_many(2) {
            study.tell(ticket, source.draw(ticket.arm())).unwrap();
        }
        d.accept(study.retire(d.below(8 * arms)));
    }
    assert!(study.outcome().best() < arms);
}

/// Usually the same tally, so that the calls get somewhere, but sometimes that of another run.
fn wander<'a>(d: &'a Dice, tallies: &'a [Tally]) -> impl Iterator<Item = &'a Tally> {
    let usual = d.below(tallies.len());
    let next = move |_| {
        &tallies[if d.below(4) == 0 {
            d.below(tallies.len())
        } else {
            usual
        }]
    };
    (0..25).map(next)
}

fn misuse_policy(d: &Dice, mut policy: impl SamplingPolicy, tallies: &[Tally]) {
    let rng = &mut d.rng();
    for tally in wander(d, tallies) {
        match d.below(8) {
            0 => drop(policy.prepare(tally)),
            1 => policy.begin(tally, rng),
            2 => drop((policy.validate(tally), policy.warm_up(), policy.dropped())),
            3..=5 => policy.observe(d.size().wrapping_sub(1), tally, rng),
            _ => _ = policy.choose(tally, d.count(), rng),
        }
    }
}

fn misuse_rule(d: &Dice, mut rule: impl StoppingRule<()>, tallies: &[Tally]) {
    for tally in wander(d, tallies) {
        match d.below(7) {
            0 => drop(rule.prepare(tally)),
            1 => rule.begin(tally),
            2 => drop((rule.validate(tally), rule.guarantee(), rule.is_heuristic())),
            _ => _ = rule.check(d.size().wrapping_sub(1), tally, &()),
        }
    }
}

pub fn parts(d: &Dice) {
    let (seen, goal) = (RefCell::default(), Guarantee::best_arm(0.1));
    let spy = Spy {
        dice: d,
        seen: &seen,
        goal,
        arms: [d.size(), d.size()],
    };
    while seen.borrow().is_empty() || d.below(3) > 0 {
        spy_on_a_study(&spy, d.pick(&[1, 2, 4, 4, 4]));
    }
    let tallies = &seen.take();

    let (tally, arm) = (&tallies[d.below(tallies.len())], d.size());
    assert_finite(tally.rewards(arm));
    assert!(tally.asked(arm) <= tally.total_asked() && tally.total_told() <= tally.limit());
    assert_eq!(tally.is_active(arm), tally.active().contains(&arm));
    let standings = &mut vec![Standing::default(); d.below(6)];
    BestMean.rank(tally, &mut d.rng(), standings);
    MostPulled.rank(tally, &mut d.rng(), standings);
    Proportional.rank(tally, &mut d.rng(), standings);
    assert_sound(standings);

    let indexed = IndexPolicy::new(spy.clone());
    misuse_policy(d, indexed.index().clone(), tallies);
    misuse_policy(d, indexed, tallies);
    misuse_policy(d, RoundRobin::new(), tallies);
    misuse_policy(d, TopTwoSampling::new(), tallies);
    misuse_policy(
        d,
        d.maybe(Tracking::new(), Tracking::solve_every_pull),
        tallies,
    );
    let (delta, epsilon, top) = (d.real(), d.real(), d.rank());
    misuse_rule(
        d,
        EvidenceRule::new(delta).epsilon(epsilon).top(top),
        tallies,
    );
    let ratio = LikelihoodRatio::new(delta).epsilon(epsilon).top(top);
    misuse_rule(d, ratio.threshold(threshold(d)), tallies);
}

/// A user's own search, which asks for nothing and reports on the wrong number of arms.
#[derive(Clone)]
struct Faulty {
    standings: Vec<Standing>,
    top: usize,
}

impl Algorithm for Faulty {
    type Search = Self;

    fn start(&self, _: Setting, _: u64) -> Result<Self> {
        Ok(self.clone())
    }
}

impl Search for Faulty {
    fn ask(&mut self, _: u64) -> Step {
        Step::Done
    }

    fn tell(&mut self, _: Pull, _: &Summary) {}

    fn retire(&mut self, arms: &[usize]) -> usize {
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        report.standings.clone_from(&self.standings);
        (report.top, report.stop) = (self.top, StopReason::Completed);
    }

    fn restart(&mut self, _: Setting, _: u64) -> Result<()> {
        Ok(())
    }

    fn validate(&self, _: Setting, _: &[Pull]) -> Result<()> {
        Ok(())
    }
}

pub fn faulty_search(d: &Dice) {
    let standing = |merit: f64| Standing {
        rewards: Summary::EMPTY,
        merit,
    };
    let faulty = Faulty {
        standings: d.reals().into_iter().map(standing).collect(),
        top: d.size(),
    };
    let mut coins = Bandit::bernoulli(&[0.5, 0.4]).unwrap();
    inspect(d, &faulty.run(&mut coins, &mut d.rng()).unwrap(), 0);
    d.sound(bestarm::simulation::MonteCarlo::new(1).run(&faulty, &coins));
}
