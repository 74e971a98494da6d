//! The state machine that serves the brackets in turn.

use super::bonus::Bonus;
use super::bracket::UcbBracket;
use super::{BracketingUcb, MOST_BRACKETS, bracket_size, opening_time};
use crate::algorithm::{Pull, Search, SearchRng, Step};
use crate::anytime::checks::validate_arms;
use crate::concentration::IteratedLogRadius;
use crate::error::{MAX_ARMS, Result, check_budget, check_delta, require_intact};
use crate::instance::Setting;
use crate::outcome::{Guarantee, Report, Standing, StopReason};
use crate::stats::Summary;
use rand::SeedableRng;
use rand::seq::SliceRandom;

/// Brackets up to this size have their memory from the start.
const MOST_RESERVED: usize = 1 << 12;

/// One run of [`BracketingUcb`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BracketingSearch {
    algorithm: BracketingUcb,
    sigma: f64,
    bonus: Bonus,
    in_play: Vec<usize>,
    /// Every bracket's rewards together. The merit only marks retired arms.
    standings: Vec<Standing>,
    /// The first `open` are in use, and the others are only buffers.
    brackets: Vec<UcbBracket>,
    open: usize,
    /// The number of the bracket last served, from 1.
    last_served: usize,
    asked: u64,
    told: u64,
    rng: SearchRng,
}

impl BracketingUcb {
    /// Checks the parameters, and returns sigma and the radius of the upper bounds.
    fn scale(&self, setting: Setting) -> Result<(f64, IteratedLogRadius)> {
        check_delta(self.delta)?;
        check_budget(self.max_pulls, u64::from(setting.arms() > 1))?;
        let sigma = setting.require_sigma("Bracketing UCB")?;
        Ok((sigma, IteratedLogRadius::new(self.delta, 1.0, sigma)))
    }
}

impl BracketingSearch {
    pub(super) fn start(algorithm: BracketingUcb, setting: Setting, seed: u64) -> Result<Self> {
        let (sigma, radius) = algorithm.scale(setting)?;
        let mut search = Self {
            algorithm,
            sigma,
            bonus: Bonus::new(radius),
            in_play: Vec::new(),
            standings: Vec::new(),
            brackets: Vec::new(),
            open: 0,
            last_served: 0,
            asked: 0,
            told: 0,
            rng: SearchRng::seed_from_u64(seed),
        };
        search.restart(setting, seed).map(|()| search)
    }

    fn reserve_brackets(&mut self) {
        let opens = |&number: &usize| -> bool { opening_time(number) <= self.algorithm.max_pulls };
        let count = (1..=MOST_BRACKETS).take_while(opens).count();
        self.brackets.resize_with(count, UcbBracket::default);
        for (number, bracket) in (1..).zip(&mut self.brackets) {
            bracket.reserve(bracket_size(number, self.in_play.len()).min(MOST_RESERVED));
        }
    }

    #[cold]
    fn open_bracket(&mut self) {
        if self.brackets.len() == self.open {
            self.brackets.push(UcbBracket::default());
        }
        let size = bracket_size(self.open + 1, self.in_play.len());
        let (arms, _) = self.in_play.partial_shuffle(&mut self.rng, size);
        self.brackets[self.open].fill(arms, &mut self.rng);
        self.open += 1;
    }

    /// The bracket and the place within it of a pull that can be outstanding.
    #[inline]
    fn locate(&self, pull: Pull) -> Option<(usize, usize)> {
        let (bracket, place) = (pull.slot / MAX_ARMS, pull.slot % MAX_ARMS);
        let is_awaited = self.brackets[..self.open]
            .get(bracket)?
            .awaits(place, pull.arm);
        (is_awaited && pull.count == 1 && self.told < self.asked).then_some((bracket, place))
    }
}

impl Search for BracketingSearch {
    #[inline]
    fn ask(&mut self, _: u64) -> Step {
        if self.is_done() {
            return Step::Done;
        } else if self.asked == self.algorithm.max_pulls {
            return Step::Wait;
        }
        self.asked += 1;
        if self.asked >= opening_time(self.open + 1) {
            self.open_bracket();
        }
        let mut passed_over = 0;
        loop {
            let bracket = if self.last_served < self.open {
                self.last_served
            } else {
                0
            };
            self.last_served = bracket + 1;
            if let Some((place, arm)) = self.brackets[bracket].ask(&mut self.bonus) {
                let (count, slot) = (1, bracket * MAX_ARMS + place);
                return Step::Pull(Pull { arm, count, slot });
            }
            // If every bracket's arms are all retired, the next one opens early.
            passed_over += 1;
            if passed_over == self.open {
                self.last_served = self.open;
                self.open_bracket();
            }
        }
    }

    #[inline]
    fn tell(&mut self, pull: Pull, rewards: &Summary) {
        if let Some((bracket, place)) = self.locate(pull).filter(|_| rewards.count() <= 1) {
            self.told += 1;
            self.standings[pull.arm].rewards.merge(rewards);
            self.brackets[bracket].tell(place, rewards, &mut self.bonus);
        }
    }

    fn retire(&mut self, arms: &[usize]) -> usize {
        if self.is_done() || arms.len() >= self.in_play.len() {
            return 0;
        }
        let is_retired = Standing::retire(&mut self.standings, arms);
        self.in_play.retain(|&arm| !is_retired(arm));
        for bracket in &mut self.brackets[..self.open] {
            bracket.retire(&is_retired);
        }
        arms.len()
    }

    fn report(&self, report: &mut Report) {
        report.standings.extend_from_slice(&self.standings);
        for (number, bracket) in (1..).zip(&self.brackets[..self.open]) {
            let radius = self.algorithm.radius(number, bracket.size(), self.sigma);
            for (arm, rewards) in bracket.sampled() {
                let standing = &mut report.standings[arm];
                if !standing.is_retired() {
                    let lower_bound = rewards.mean() - radius.at(rewards.count());
                    standing.merit = standing.merit.max(lower_bound);
                }
            }
        }
        if self.is_done() {
            report.stop = StopReason::Completed;
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.told == self.algorithm.max_pulls || self.in_play.len() == 1
    }

    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()> {
        Guarantee::best_arm(self.algorithm.delta).check(setting)?;
        let (sigma, radius) = self.algorithm.scale(setting)?;
        self.sigma = sigma;
        self.bonus.reset(radius);
        self.rng = SearchRng::seed_from_u64(seed);
        (self.open, self.last_served, self.asked, self.told) = (0, 0, 0, 0);
        self.in_play.clear();
        self.in_play.extend(0..setting.arms());
        let unsampled = Standing {
            rewards: Summary::EMPTY,
            merit: f64::MIN,
        };
        self.standings.clear();
        self.standings.resize(setting.arms(), unsampled);
        self.reserve_brackets();
        Ok(())
    }

    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()> {
        let scale = self.algorithm.scale(setting).ok();
        let fits = scale == Some((self.sigma, self.bonus.radius()))
            && self.open <= self.brackets.len().min(MOST_BRACKETS);
        require_intact(fits, "the brackets are for another problem")?;
        validate_arms(setting, &self.standings, &self.in_play, self.told)?;

        let is_retired: Vec<bool> = self.standings.iter().map(Standing::is_retired).collect();
        for bracket in &self.brackets[..self.open] {
            bracket.validate(&is_retired, self.asked)?;
        }
        let adds_up = self.told.saturating_add(outstanding.len() as u64) == self.asked
            && self.asked <= self.algorithm.max_pulls
            && outstanding.iter().all(|&pull| self.locate(pull).is_some());
        require_intact(adds_up, "the pulls do not add up")
    }
}
