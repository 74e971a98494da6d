//! Every question and every interface of the front doors, from 2 arms to a million.
//!
//! Name a part to run only that: `questions`, `interfaces` or `calls`. `only=TEXT` picks rows.
//! The means are random, and nothing was tuned to them.

mod support;

use bestarm::prelude::*;
use bestarm::simulation::Planner;
use rand::RngExt;
use std::hint::black_box;
use std::time::{Duration, Instant};
use support::rng;

const SIZES: [usize; 4] = [2, 100, 10_000, 1_000_000];

/// A cell is the quickest of the runs that begin within this time.
const PATIENCE: Duration = Duration::from_millis(300);

/// The pulls that are outstanding at once, where several may be.
const IN_FLIGHT: usize = 32;

/// The periods of a monitor's table, and its visitors an arm in each.
const PERIODS: usize = 4;
const VISITORS: u64 = 1_000;

struct Field {
    means: Vec<f64>,
    sure: WithConfidence,
    budget: WithBudget,
}

impl Field {
    fn new(arms: usize) -> Self {
        let (mut rng, limit) = (rng(arms as u64), (8 * arms as u64).max(200_000));
        Self {
            means: (0..arms).map(|_| rng.random_range(0.3..0.5)).collect(),
            sure: with_confidence(0.05).epsilon(0.01).max_pulls(limit),
            budget: with_budget(limit),
        }
    }

    fn arms(&self) -> usize {
        self.means.len()
    }

    /// A toss that depends only on the ticket, so that threads need share nothing.
    fn toss(&self, ticket: Ticket) -> bool {
        rng(ticket.number()).random_bool(self.means[ticket.arm()])
    }

    fn on_coins(&self, door: impl Algorithm) -> Option<Outcome> {
        let mut tosses = rng(1);
        let mut coins = from_fn(self.arms(), |arm| tosses.random_bool(self.means[arm])).binary();
        door.run(&mut coins, &mut rng(2)).ok()
    }

    fn on_medians(&self, door: impl Algorithm) -> Option<Outcome> {
        let mut noise = rng(1);
        let timings = from_fn(self.arms(), |arm| self.means[arm] + noise.random::<f64>());
        door.run(&mut timings.quantile(0.5), &mut rng(2)).ok()
    }

    fn guarded<A: Algorithm>(&self, door: impl Fn(Guardrail) -> A) -> Option<Outcome> {
        let (mut tosses, arms) = (rng(1), self.arms());
        let safety = |arm: usize| -> f64 { 0.75 - 0.1 * (arm % 5) as f64 };
        let pages = from_fn(arms, |arm| {
            (
                tosses.random_bool(self.means[arm]),
                tosses.random_bool(safety(arm)),
            )
        });
        let safe = Guardrail::new("safety", Problem::binary(arms)).better_than(0.5);
        door(safe).run(&mut pages.binary(), &mut rng(2)).ok()
    }

    fn prices(&self) -> Vec<f64> {
        (0..self.arms())
            .map(|arm| (1 + arm * 7_919 % 1_000) as f64)
            .collect()
    }

    fn study<A: Algorithm>(&self, door: A) -> Study<A> {
        Study::new(door, Problem::binary(self.arms()), 2).unwrap()
    }

    fn ask_and_tell<A: Algorithm>(&self, door: A, in_flight: usize) -> Study<A> {
        let (mut study, mut tickets) = (self.study(door), std::collections::VecDeque::new());
        loop {
            if tickets.len() < in_flight
                && let Ask::Pull(ticket) = study.ask()
            {
                tickets.push_back(ticket);
            } else if let Some(ticket) = tickets.pop_front() {
                study.tell(ticket, self.toss(ticket)).unwrap();
            } else {
                return study;
            }
        }
    }

    fn evaluate(&self, ticket: Ticket) -> Result<bool, String> {
        Ok(self.toss(ticket))
    }

    fn periods(&self) -> Vec<PeriodTotals> {
        let mut rng = rng(3);
        let mut totals = |mean: &f64| -> Totals {
            let hits = rand_distr::Binomial::new(VISITORS, *mean).unwrap();
            Totals::binary(rng.sample(hits), VISITORS)
        };
        let shares = vec![1.0 / self.arms() as f64; self.arms()];
        let period = |_| -> PeriodTotals {
            let totals: Vec<Totals> = self.means.iter().map(&mut totals).collect();
            PeriodTotals::new(shares.clone(), totals)
        };
        (0..PERIODS).map(period).collect()
    }
}

/// The nanoseconds for each unit that `work` says it did. It is `None` if the job is refused.
fn time(mut work: impl FnMut() -> Option<u64>) -> Option<f64> {
    let (start, mut least) = (Instant::now(), f64::MAX);
    while start.elapsed() < PATIENCE {
        let clock = Instant::now();
        let units = work()?;
        least = least.min(clock.elapsed().as_nanos() as f64 / units as f64);
    }
    Some(least)
}

fn is_chosen(row: &str) -> bool {
    std::env::args().all(|word| {
        word.strip_prefix("only=")
            .is_none_or(|text| row.contains(text))
    })
}

fn heading(name: &str) {
    println!("\n| {name} | 2 arms | 100 | 10,000 | 1,000,000 |\n|---|--:|--:|--:|--:|");
}

fn row(name: &str, fields: &[Field], cell: impl Fn(&Field) -> String) {
    if is_chosen(name) {
        let cells: Vec<String> = fields.iter().map(cell).collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
}

/// A row of nanoseconds a pull, with `$door` as the certificate's door and then as the budget's.
macro_rules! both_doors {
    ($name:expr, $fields:expr, |$field:ident, $door:ident| $outcome:expr) => {
        row($name, $fields, |$field| {
            let pulls = |outcome: Option<Outcome>| outcome.map(|it| it.pulls());
            let $door = $field.sure;
            let sure = time(|| pulls($outcome));
            let $door = $field.budget;
            let times = [sure, time(|| pulls($outcome))];
            times
                .map(|time| time.map_or("refused".into(), |it| format!("{it:.0}")))
                .join(" / ")
        })
    };
}

fn print_questions(fields: &[Field]) {
    heading("Question");
    both_doors!("Best", fields, |it, door| it.on_coins(door));
    both_doors!("Top 3", fields, |it, door| it
        .on_coins(door.top(3.min(it.arms() - 1))));
    both_doors!("Top half", fields, |it, door| it
        .on_coins(door.top(it.arms() / 2)));
    both_doors!("Value", fields, |it, door| it
        .on_coins(door.better_than(0.4)));
    both_doors!("Control", fields, |it, door| it
        .on_coins(door.better_than_arm(0)));
    both_doors!("Guardrail", fields, |it, door| it
        .guarded(|safe| door.subject_to(safe)));
    both_doors!("Cheapest", fields, |it, door| it
        .on_coins(door.cheapest_within(0.05, it.prices())));
    both_doors!("Best median", fields, |it, door| it.on_medians(door));
}

fn print_interfaces(fields: &[Field]) {
    heading("Interface");
    both_doors!("`ask` and `tell`", fields, |it, door| Some(
        it.ask_and_tell(door, 1).outcome()
    ));
    both_doors!("The same, 32 in flight", fields, |it, door| {
        Some(it.ask_and_tell(door, IN_FLIGHT).outcome())
    });
    both_doors!("`run` of a driver", fields, |it, door| {
        it.study(door)
            .driver()
            .run(|ticket| it.evaluate(ticket))
            .ok()
    });
    both_doors!("`run_parallel`, 2 threads", fields, |it, door| {
        (it.study(door)
            .driver()
            .run_parallel(2, |ticket| it.evaluate(ticket)))
        .ok()
    });
    #[cfg(feature = "async")]
    both_doors!("`run_async`, 32 in flight", fields, |it, door| {
        let evaluate = |ticket: Ticket| std::future::ready(it.evaluate(ticket));
        futures_executor::block_on(it.study(door).driver().run_async(IN_FLIGHT, evaluate)).ok()
    });
}

/// The milliseconds of one `call`.
fn milliseconds<T>(mut call: impl FnMut() -> bestarm::Result<T>) -> String {
    match time(|| black_box(call()).ok().map(|_| 1_000_000)) {
        None => "refused".into(),
        Some(time) if time < 1.0 => format!("{time:.2}"),
        Some(time) if time < 10.0 => format!("{time:.1}"),
        Some(time) => format!("{time:.0}"),
    }
}

fn print_calls(fields: &[Field]) {
    heading("Call");
    let studies: Vec<_> = fields
        .iter()
        .map(|it| it.ask_and_tell(it.sure, 1))
        .collect();
    let of_a_study = |name: &str, cell: &dyn Fn(&Study<WithConfidence>) -> String| {
        row(name, fields, |field| {
            let fits = |study: &&Study<_>| -> bool { study.problem().arms() == field.arms() };
            cell(studies.iter().find(fits).unwrap())
        });
    };
    of_a_study("`outcome` of a study", &|study| {
        milliseconds(|| Ok(study.outcome()))
    });
    of_a_study("The same, with its table", &|study| {
        milliseconds(|| Ok(study.outcome().table().to_string()))
    });
    of_a_study("The same, with `certified_epsilon`", &|study| {
        milliseconds(|| study.outcome().certified_epsilon(0.05))
    });
    #[cfg(feature = "serde")]
    {
        let save = |study: &Study<_>| -> Vec<u8> { serde_json::to_vec(study).unwrap() };
        of_a_study("Saving it as JSON", &|study| {
            milliseconds(|| Ok(save(study)))
        });
        of_a_study("Loading it", &|study| {
            let saved = save(study);
            milliseconds(|| Ok(serde_json::from_slice::<Study<WithConfidence>>(&saved).unwrap()))
        });
    }
    row("A monitor's review of 4 periods", fields, |field| {
        let (monitor, periods) = (
            Monitor::new(Problem::binary(field.arms()), 0.05),
            field.periods(),
        );
        milliseconds(|| monitor.review_periods(&periods))
    });
    let planner = |field: &Field| -> Planner { Planner::bernoulli(&field.means).epsilon(0.01) };
    row("The planner's `budget_for`", fields, |it| {
        milliseconds(|| planner(it).budget_for(0.05))
    });
    row("The planner's `pulls_for`", fields, |it| {
        milliseconds(|| planner(it).pulls_for(0.05))
    });
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let is_given = |name: &str| -> bool { words.iter().any(|word| word == name) };
    if !is_given("--bench") {
        return;
    }
    let fields = SIZES.map(Field::new);
    let parts = [
        ("questions", print_questions as fn(&[Field])),
        ("interfaces", print_interfaces),
        ("calls", print_calls),
    ];
    let wants_all = !parts.iter().any(|part| is_given(part.0));
    for (_, print) in parts.iter().filter(|part| wants_all || is_given(part.0)) {
        print(&fields);
    }
}
