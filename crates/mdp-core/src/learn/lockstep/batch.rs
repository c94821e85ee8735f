//! The queue of trainees.

use std::collections::VecDeque;

use super::lessons::{Lesson, Lessons};
use super::seats::Seats;
use super::{LANES, Learners, PackedMdp, Score, Trainee, UpdateRule};
use crate::learn::{LearnError, Real};
use crate::simd::level;
use crate::simd::portable::{Simd, dispatch};

/// A trainee that has had its episodes, or has diverged.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trained<R, T> {
    /// Push it again to go on from where it is.
    pub trainee: Trainee<R>,
    /// What it was pushed with.
    pub tag: T,
    /// How each episode went, or [`LearnError::Diverged`].
    pub scores: Result<Vec<Score>, LearnError>,
}

/// Trains any number of [`Trainee`]s with the rule `R`, each with a tag of type `T` by which the
/// caller knows it. They may differ in all but their model and their rule.
#[derive(Debug)]
pub struct Batch<'m, R, T> {
    queue: Queue<'m, R>,
    /// The tags are kept apart, so that the steps are compiled once for a rule, whatever `T` is.
    tags: Vec<Option<T>>,
    free_tickets: Vec<usize>,
}

#[derive(Debug)]
struct Queue<'m, R> {
    waiting: VecDeque<(Trainee<R>, Lesson)>,
    seats: Seats<'m, R>,
    lessons: Lessons<R>,
}

impl<'m, R: UpdateRule, T> Batch<'m, R, T> {
    /// A batch whose episodes take at most `step_limit` steps. The limit only stops an episode: no
    /// step is terminal because of it.
    pub fn new(model: &'m PackedMdp<'m>, step_limit: u32) -> Self {
        let (seats, lessons) = (Seats::new(model), Lessons::new(step_limit));
        let queue = Queue { waiting: VecDeque::new(), seats, lessons };
        Self { queue, tags: Vec::new(), free_tickets: Vec::new() }
    }

    /// Sets the discount of each [`Score`], which no learner sees. The default is 1.
    #[must_use]
    pub fn discount(mut self, discount: f64) -> Self {
        self.queue.lessons.discount = discount;
        self
    }

    /// Whether a lane would stand idle without another trainee. Push only while it would, and the
    /// batch holds few of them at a time.
    pub fn has_room(&self) -> bool {
        self.tags.len() - self.free_tickets.len() < LANES
    }

    /// Queues `trainee` for this many `episodes`.
    ///
    /// # Errors
    /// If it has diverged or was built for another model, or the discount is not in [0, 1].
    pub fn push(&mut self, trainee: Trainee<R>, episodes: usize, tag: T) -> Result<(), LearnError> {
        LearnError::check_share("discount", self.queue.lessons.discount)?;
        trainee.check(self.queue.seats.model)?;
        let ticket = self.free_tickets.pop().unwrap_or(self.tags.len());
        if ticket == self.tags.len() {
            self.tags.push(None);
        }
        self.tags[ticket] = Some(tag);
        self.queue.waiting.push_back((trainee, Lesson { ticket, episodes, scores: Vec::new() }));
        Ok(())
    }

    /// Trains until some trainee is done, and returns it. `None` means that the batch is empty.
    pub fn pop(&mut self) -> Option<Trained<R, T>> {
        let (trainee, Lesson { ticket, scores, .. }) = self.queue.pop()?;
        self.free_tickets.push(ticket);
        let scores = trainee.check(self.queue.seats.model).map(|()| scores);
        Some(Trained { trainee, tag: self.tags[ticket].take()?, scores })
    }
}

impl<R: UpdateRule> Queue<'_, R> {
    #[inline(never)]
    fn pop(&mut self) -> Option<(Trainee<R>, Lesson)> {
        loop {
            if let Some(trained) = self.lessons.trained.pop_front() {
                return Some(trained);
            }
            if self.seats.trainees.len() < LANES
                && let Some((trainee, lesson)) = self.waiting.pop_front()
            {
                self.lessons.begin(&mut self.seats, trainee, lesson);
            } else if self.seats.trainees.is_empty() {
                return None;
            } else {
                dispatch!(level(), simd => self.advance(simd));
            }
        }
    }

    /// Steps all lanes until a trainee is done.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S) {
        let mut learners = Learners::new(simd, &mut self.seats);
        while self.lessons.trained.is_empty() {
            let mut errors = R::step(&mut learners);
            if !learners.move_on() {
                errors = errors.constant(f32::NAN);
            }
            let stops = self.lessons.record(learners.last_move, errors);
            if stops.are_over != 0 {
                self.lessons.end_episodes(learners.seats, stops);
            }
        }
    }
}
