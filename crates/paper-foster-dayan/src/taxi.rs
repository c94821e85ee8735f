//! Section 6's belief that other models than mazes have useful decompositions, tried on Taxi.

use std::iter::repeat;

use mdp_core::{Partition, StateId};
use mdp_domains::taxi::Taxi;
use mdp_experiments::maze_grid;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Figure, Findings, Map, Rule, Setting};
use value_mixtures::Fragments;

use crate::contest::{self, Contest, Entry, draw_entries};
use crate::fits::{ALIKE, likeliest, median_agreement};
use crate::measured::{TUNED_AUGMENTED, TUNED_CONVENTIONAL, TUNED_RANDOM, learning_figure};
use crate::settings::Settings;
use crate::training::random_hierarchy;
use crate::world::{numbered, optimal_costs};

/// The places of the passenger.
const PLACES: [(Option<usize>, &str); 5] =
    [(Some(0), "At R"), (Some(1), "At G"), (Some(2), "At Y"), (Some(3), "At B"), (None, "Aboard")];

#[derive(Clone, Debug)]
pub(crate) struct TaxiErrands {
    taxi: Taxi,
    fits: Vec<Fragments>,
    /// With learned fragments, with a table alone, and with random fragments.
    learners: [Entry; 3],
}

/// The states with the `passenger` in one place, in the order of the taxi's cells.
fn states_with(taxi: &Taxi, passenger: Option<usize>) -> impl Iterator<Item = StateId> {
    (0..taxi.map().cells().len() as u32)
        .map(move |cell| taxi.errand_state(StateId(cell), passenger))
}

impl Experiment for TaxiErrands {
    type Settings = Settings;

    const NAME: &str = "taxi";
    const PROSE: &str = include_str!("../prose/taxi.md");
    const COST: f64 = 3.0;

    fn check(settings: &Settings) -> Result<()> {
        let taxi = &settings.taxi;
        settings.mixture.check("taxi", taxi.fragments)?;
        check_range("taxi.slip", taxi.slip, 0.0..=0.6)?;
        contest::check(settings, "taxi", taxi.goals, taxi.tuned)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { mixture, taxi: own, .. } = settings;
        let context = context.branch("Taxi");
        let searches = own.tuned.searches;
        let taxi = Taxi::classic().with_slip(own.slip)?;
        let mdp = taxi.errands()?;
        let landmarks = taxi.landmarks().iter().enumerate();
        let deliveries =
            Vec::from_iter(landmarks.map(|(at, &cell)| taxi.errand_state(cell, Some(at))));
        let values = optimal_costs(&mdp, &deliveries)?;
        let fits =
            context.run(context.seed.child("fits", 0), mixture.fits.max(searches), |_, seed| {
                Ok(mixture.flat(own.fragments).fit(&values, seed)?)
            })?;

        let delivered = (0..deliveries.len()).flat_map(|at| states_with(&taxi, Some(at)));
        let novel = Vec::from_iter(delivered.filter(|goal| !deliveries.contains(goal)));
        let contest =
            Contest::new(context.share(0.33), settings, &mdp, &novel, own.goals, own.tuned)?;
        let learned = Vec::from_iter(fits.iter().map(|fit| vec![fit.features().clone()]));
        let random = |search| {
            random_hierarchy(
                mdp.state_count(),
                [own.fragments],
                context.seed.child("random", search),
            )
        };
        let random = (0..searches).map(random).collect::<Result<Vec<_>>>()?;
        let learners = [
            contest.actor_critic(TUNED_AUGMENTED, &learned)?,
            contest.actor_critic(TUNED_CONVENTIONAL, &[])?,
            contest.actor_critic(TUNED_RANDOM, &random)?,
        ];
        Ok(Self { taxi, fits, learners })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let mut places = vec![None; self.fits[0].features().state_count()];
        for (passenger, _) in PLACES {
            states_with(&self.taxi, passenger).for_each(|state| places[state.index()] = passenger);
        }
        let found = Vec::from_iter(self.fits.iter().map(Fragments::partition));
        let ari = median_agreement(&found, repeat(&Partition::from_labels(places)))?;
        findings.metric("taxi.passenger_ari", ari.value);

        contest::record(&self.learners, "taxi", findings);
        let [augmented, table, random] = self.learners.each_ref().map(|entry| &entry.measured);
        Claims::new(findings, "Section 6", Setting::Extension).add(
            "taxi.fragments_help",
            "Do fragments also speed up learning on Taxi, a shortest-path problem that is no maze?",
            "mean steps on Taxi's new goals with the better rival (a table alone, random fragments) minus those with fragments",
            Rule::Above(0.0),
            augmented.lead_over(&[table, random])?,
        );
        Claims::new(findings, "Section 6", Setting::Extension).add(
            "taxi.fragments_are_the_passenger",
            "Are Taxi's fragments the places of the passenger, as a maze's are its rooms?",
            "median ARI against the place of the passenger",
            ALIKE,
            ari,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let grid = maze_grid(self.taxi.map());
        let labels = self.fits[likeliest(self.fits.iter().map(Fragments::log_likelihood))].labels();
        let maps = PLACES.map(|(passenger, title)| {
            let labels = states_with(&self.taxi, passenger).map(|state| labels[state.index()]);
            numbered(Map::new(title, &grid), labels, settings.taxi.fragments)
        });
        section.figure(Figure::maps("taxi-fragments", PLACES.len(), &maps)?)?;

        let learners = self.learners.each_ref().map(|entry| &entry.measured);
        section.figure(learning_figure("taxi-learning", "the learned fragments", &learners)?)?;
        draw_entries(&self.learners, settings.learning, section)
    }
}
