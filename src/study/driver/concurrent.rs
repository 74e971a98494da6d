//! Runs as a future, on any executor.

use super::dispatch::Dispatch;
use super::hook::SendHook;
use super::job::{Job, Reply};
use super::{Driver, Failure};
use crate::algorithm::Algorithm;
use crate::arm::Reward;
use crate::error::Result;
use crate::outcome::Outcome;
use crate::study::{Study, Ticket};
use futures::future::{Either, FutureExt, poll_fn, ready};
use futures::stream::{FuturesUnordered, StreamExt};
use futures_timer::Delay;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::{Context, Poll};

/// The timer runs on a thread of its own.
const HAS_TIMER: bool = cfg!(not(target_family = "wasm"));

/// After this many replies in a row the executor gets a turn, so that evaluations which never
/// wait cannot starve its other tasks, or a timeout around the run.
const REPLIES_PER_TURN: usize = 32;

impl<'a, A: Algorithm> Driver<'a, A, SendHook<'a, Study<A>>> {
    /// Runs with up to `in_flight` evaluations at once, from 1 to 4,096, until the study is done
    /// or interrupted. It needs the `async` feature, and no particular runtime.
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// async fn score(ticket: Ticket) -> std::io::Result<bool> {
    ///     Ok(ticket.arm() == 1)
    /// }
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> bestarm::Result<()> {
    /// let mut study = Study::new(with_confidence(0.05), Problem::binary(3), 7)?;
    /// let outcome = study.driver().run_async(16, |ticket| async move { score(ticket).await }).await?;
    /// assert_eq!(outcome.certified(), Some(1));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// The hooks have to be `Send`, and the future is `Send` if the evaluator is. Dropping it keeps
    /// every result that has come back and makes a checkpoint. The evaluations in flight are
    /// dropped with it, and the next run begins with their tickets.
    ///
    /// A slow evaluation can make the others wait, so give the evaluator a timeout.
    ///
    /// # Errors
    /// As for [`Driver::run`].
    pub async fn run_async<F, T, E, K>(
        self,
        in_flight: usize,
        mut evaluate: impl FnMut(Ticket) -> F,
    ) -> Result<Outcome>
    where
        F: Future<Output = Result<T, E>>,
        T: Reward<K>,
        E: Into<Failure>,
    {
        let mut run = Dispatch::start(self, in_flight, HAS_TIMER)?;
        let mut jobs = FuturesUnordered::new();
        let take_turn = |context: &mut Context<'_>| -> Poll<()> {
            for _ in 0..REPLIES_PER_TURN {
                while let Some(job) = run.next_job() {
                    jobs.push(begin(job, &mut evaluate).map(move |reply| (job, reply)));
                }
                match std::task::ready!(jobs.poll_next_unpin(context)) {
                    Some((job, reply)) => run.receive(job, reply),
                    None => return Poll::Ready(()),
                }
            }
            context.waker().wake_by_ref();
            Poll::Pending
        };
        poll_fn(take_turn).await;
        run.finish()
    }
}

fn begin<F, T, E, K, V>(
    job: Job,
    evaluate: &mut V,
) -> impl Future<Output = Reply> + use<F, T, E, K, V>
where
    V: FnMut(Ticket) -> F,
    F: Future<Output = Result<T, E>>,
    T: Reward<K>,
    E: Into<Failure>,
{
    if let Some(nap) = job.nap() {
        return Either::Left(Delay::new(nap).map(|()| Reply::Waited));
    }
    Either::Right(
        match catch_unwind(AssertUnwindSafe(|| evaluate(job.ticket))) {
            Ok(evaluation) => {
                let reply = AssertUnwindSafe(evaluation.map(Reply::of)).catch_unwind();
                Either::Left(reply.map(|reply| reply.unwrap_or_else(Reply::Panic)))
            }
            Err(payload) => Either::Right(ready(Reply::Panic(payload))),
        },
    )
}
