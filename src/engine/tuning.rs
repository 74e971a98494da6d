//! Every fitted constant of the engine. None of them can void a guarantee.
//!
//! `cargo bench --features tuning --bench tuning` fits them on synthetic families, and measures
//! what each is worth on others. With that feature a program can also set them, for its own thread.

/// Writes the struct, its default, and the list that a fitting program walks through.
macro_rules! constants {
    ($($(#[doc = $doc:literal])+ $name:ident = $value:literal;)+) => {
        /// The engine's constants.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Tuning {
            $($(#[doc = $doc])+ pub $name: f64,)+
        }

        impl Tuning {
            /// The values that the crate uses.
            pub const FITTED: Self = Self { $($name: $value,)+ };

            /// Each constant, with its name.
            #[cfg(feature = "tuning")]
            pub fn entries(&mut self) -> Vec<(&'static str, &mut f64)> {
                vec![$((stringify!($name), &mut self.$name),)+]
            }
        }
    };
}

constants! {
    /// Before any reward, the square of a gap is expected to be this part of a reward's variance.
    likely_gap = 0.008;
    /// A gap that stays hidden is smaller than that: its expected square falls to this many
    /// variances of its estimate.
    hidden_errors = 2.5;
    /// It is raised again by this many squares of the estimate.
    hidden_squares = 1.2;
    /// An estimate whose square is beyond this many of its variances is believed as it stands.
    surprising_gap = 6.5;
    /// A stake follows the positive part of the edge, rounded off over the root of this many variances.
    stake_rounding = 7.7;
    /// The edge is first lowered by this many standard errors.
    stake_caution = 0.4;
    /// The part of the Kelly stake that is bet.
    kelly_part = 0.9;
    /// A claim about a pair expects this many times its tolerance as an edge.
    pair_slack = 1.3;
    /// A variance in a range starts from one imagined reward with this square, in widths.
    imagined_square = 1.0;
    /// The part of an account that bets on a first block of unknown length.
    blind_part = 0.08;
    /// The part that bets smaller stakes on any block of unknown length, in case it is long.
    hedged_part = 0.07;
    /// With an epsilon and few arms, the champion's accounts get this part of delta for each rival.
    champion_part = 0.018;
    /// A change of champion forfeits credit, so it takes a lead of up to epsilon: half of that once
    /// epsilon squared is this many variances of a mean.
    entrenchment = 1.9;

    /// A claim's share falls by this many nats for each squared standard error of its edge.
    focus = 0.13;
    /// It rises by this for each nat that the claim lacks, so that claims are proved together.
    catching_up = 0.7;
    /// It rises by this for each squared standard error by which its arm stands above the crowd.
    rising = 0.49;
    /// That rise is at most this many nats.
    greatest_rise = 2.5;
    /// An edge is measured from this many standard errors beyond it, for each root of a nat of the arms.
    optimism = 0.48;
    /// No open claim has less than this part of the greatest share.
    least_priority = 0.042;
    /// Where shares have to be equal, an arm takes part for sure from this part of the greatest.
    sure_share = 0.15;

    /// An arm's variance starts from this many imagined rewards of the typical variance.
    imagined_rewards = 17.0;
    /// Among thousands of arms that seem equal, the prior counts for this many times the rewards an arm.
    prior_weight = 1.0;
    /// Towards a certificate it may count for this many times more, which keeps a champion in place.
    certificate_prior = 12.0;
    /// The spread of the means is taken to be this many standard errors above its estimate.
    spread_caution = 0.57;
    /// The top arm's height above the crowd is taken to be this many standard errors less than it seems.
    top_caution = 2.3;
    /// In a crowd, the prior's variance is this times the square of that height, over the nats of the arms.
    top_reach = 1.1;
    /// On a budget, a crowd ranks by its means less this many standard errors.
    crowd_caution = 2.7;

    /// On a budget, the bar is this many of the leader's standard errors above its mean.
    bar_height = 1.1;
    /// The weight of the logarithm of an arm's pulls in its price, on an ample budget. It gives an
    /// unlucky arm a second chance.
    exploration = 1.6;
    /// The leader gets this part of the pulls that would balance all of the others'.
    leader_balance = 0.8;
    /// In each block it gets at least this part of its share so far, so that spare pulls skip settled arms.
    leader_steadiness = 0.45;
    /// Shares aim this part of the pulls so far beyond the block, among a few arms.
    look_ahead = 0.7;
    /// An arm that has shown only one value may hide a rare payoff, and keeps this part of an even share.
    silent_share = 0.8;
    /// An arm that has always led the leader gets this part of the pulls an arm in each block.
    rematch = 0.07;

    /// On a table, a budget spreads its scores over arms in equal doubt by this weight of the logarithm of
    /// an arm's scores.
    spread = 1.5;
    /// The same with more arms than examples, where it is better to finish a few promising rows.
    spread_in_a_crowd = 0.1;
    /// Towards a certificate, a round scores at least one in this many of the arms in doubt, since a fit follows it.
    urgent_parts = 6.0;
}

#[cfg(feature = "tuning")]
thread_local! {
    static CURRENT: std::cell::Cell<&'static Tuning> = const { std::cell::Cell::new(&Tuning::FITTED) };
}

#[cfg(feature = "tuning")]
impl Tuning {
    /// Makes these the constants of this thread. Each call keeps a few hundred bytes for good.
    pub fn install(self) {
        CURRENT.set(Box::leak(Box::new(self)));
    }
}

/// The constants in force.
#[inline]
pub(crate) fn tuning() -> &'static Tuning {
    #[cfg(feature = "tuning")]
    return CURRENT.get();
    #[cfg(not(feature = "tuning"))]
    &Tuning::FITTED
}
