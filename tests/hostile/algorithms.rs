//! Every algorithm, with hostile options.

use crate::dice::Dice;
use crate::studies::{Storable, live};
use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;
use bestarm::strategy::sampling::{RoundRobin, TopTwoSampling, Tracking};
use bestarm::strategy::stopping::{EvidenceRule, LikelihoodRatio, Threshold};
use bestarm::strategy::{BudgetStrategy, MostPulled, Proportional, Strategy};

/// An algorithm, and a problem of the kind that it takes.
pub struct Subject {
    pub algorithm: AnyAlgorithm,
    pub problem: Problem,
    /// Its budget or cap.
    pub limit: u64,
    /// Runs it as a study of its own type, which can be saved.
    pub study: Box<dyn Fn(&Dice)>,
}

impl Subject {
    fn of<A>(algorithm: A, (problem, limit): (Problem, u64)) -> Self
    where
        A: Algorithm<Search: Send> + Clone + Send + Sync + 'static,
        Study<A>: Storable,
    {
        let copy = algorithm.clone();
        let study = Box::new(move |d: &Dice| live(d, copy.clone(), problem, limit));
        Self {
            algorithm: algorithm.boxed(),
            problem,
            limit,
            study,
        }
    }

    #[rustfmt::skip]
    pub fn any(d: &Dice) -> Self {
        let (arms, cap, top) = (d.size(), d.count(), d.rank());
        let (delta, epsilon) = (d.real(), d.maybe(0.0, |_| d.real()));
        let on = (d.problem(arms), cap);
        let paired = (on.0.shared_examples(d.size()), cap);
        let evidence = d.maybe(EvidenceRule::new(delta).epsilon(epsilon).top(top), EvidenceRule::per_arm_order);
        let ratio = LikelihoodRatio::new(delta).epsilon(epsilon).top(top).threshold(threshold(d));
        let tracking = TrackAndStop::new(delta).epsilon(epsilon).threshold(threshold(d));
        let lil = LilUcb::new(delta).max_pulls(cap);
        match d.below(27) {
            0 => Self::of(halving(d, cap), on),
            1 => match halving(d, cap).schedule(arms) {
                Ok(schedule) => Self::of(schedule, on),
                Err(_) => Self::any(d),
            },
            2 => Self::of(UniformSampling::new(cap).top(top), on),
            3 => Self::of(SuccessiveRejects::new(cap), on),
            4 => Self::of(known_gaps(d, cap, arms), on),
            5 => Self::of(with_budget(cap), on),
            6 => Self::of(UcbE::new(cap, d.real()), on),
            7 => Self::of(Moss::new(cap), on),
            8 => Self::of(AnytimeHalving::new().max_pulls(cap), on),
            9 => Self::of(BracketedHalving::new().max_pulls(cap), on),
            10 => Self::of(BracketingUcb::new(delta).max_pulls(cap), on),
            11 => Self::of(NaivePac::new(delta).epsilon(d.real()).top(top).max_pulls(cap), on),
            12 => Self::of(MedianElimination::new(delta).epsilon(d.real()).top(top).max_pulls(cap), on),
            13 => Self::of(SubsamplingMedianElimination::new(delta, top).epsilon(d.real()).max_pulls(cap), on),
            14 => Self::of(ExponentialGapElimination::new(delta).epsilon(epsilon).max_pulls(cap), on),
            15 => Self::of(UniformExploration::new(delta).epsilon(epsilon).top(top).max_pulls(cap), on),
            16 => Self::of(SuccessiveElimination::new(delta).epsilon(epsilon).top(top).max_pulls(cap), on),
            17 => Self::of(d.pick(&[lil, lil.heuristic(), lil.unproven_original()]), on),
            18 => Self::of(d.maybe(Lucb::new(delta).epsilon(epsilon).top(top).max_pulls(cap), Lucb::heuristic), on),
            19 => Self::of(d.maybe(tracking, TrackAndStop::solve_every_pull).max_pulls(cap), on),
            20 => Self::of(TopTwo::new(delta).epsilon(epsilon).top(top).threshold(threshold(d)).max_pulls(cap), on),
            21 => Self::of(with_confidence(delta).epsilon(epsilon).top(top).max_pulls(cap), on),
            22 => Self::of(Strategy::new(TopTwoSampling::new(), evidence).max_pulls(cap), on),
            23 => Self::of(Strategy::new(Tracking::new(), ratio).recommend(MostPulled).max_pulls(cap), on),
            24 => Self::of(BudgetStrategy::new(RoundRobin::new(), Proportional, cap), on),
            25 => Self::of(PairedHalving::new(cap).top(top), paired),
            _ => Self::of(PairedRacing::new(delta).epsilon(epsilon).max_pulls(cap), paired),
        }
    }

    /// Most draws are refused, so this keeps drawing until one starts.
    pub fn valid(d: &Dice) -> Self {
        let starts = |subject: &Self| {
            let setting = subject.problem.setting();
            setting
                .and_then(|setting| subject.algorithm.start(setting, u64::MAX))
                .is_ok()
        };
        std::iter::repeat_with(|| Self::any(d))
            .find(starts)
            .unwrap()
    }
}

pub fn halving(d: &Dice, budget: u64) -> SequentialHalving {
    let halving = SequentialHalving::new(budget).top(d.rank());
    let halving = d.maybe(halving, |halving| halving.cut(d.size()));
    let halving = d.maybe(halving, SequentialHalving::reuse_samples);
    d.maybe(halving, SequentialHalving::without_leftovers)
}

pub fn known_gaps(d: &Dice, budget: u64, arms: usize) -> KnownGapElimination {
    let gaps: Vec<f64> = (1..arms.min(5)).map(|_| d.real()).collect();
    d.maybe(
        KnownGapElimination::new(budget, &gaps),
        KnownGapElimination::without_leftovers,
    )
}

pub fn threshold(d: &Dice) -> Threshold {
    use Threshold::{Heuristic, LattimoreSzepesvari, Mixture, Published};
    d.pick(&[Published, Mixture, LattimoreSzepesvari, Heuristic])
}
