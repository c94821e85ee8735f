//! The `options` command, and files of options.

mod answer;

use std::borrow::Cow;
use std::path::Path;
use std::time::Instant;

pub use answer::OptionsAnswer;
use answer::Regions;
use mdp_core::hierarchy::{Aim, OptionPolicy, OptionSet};
use mdp_core::observe::Observer;
use mdp_core::{FiniteMdp, StateId};
use mdp_formats::option_table;
use subgoal_options::{DiscoveryError, bottlenecks, exits, options_to};

use crate::basis::{eigenoption_name, eigenoptions};
use crate::memory::Needs;
use crate::model::{episodic, pass_on, read_file};
use crate::text::counted;
use crate::{Failure, FragmentSettings, Loaded, fragment, memory};

/// The doors of a house of sixteen rooms fit, and the many small peaks of a random graph do not.
const MOST_DEFAULT_BOTTLENECKS: usize = 32;
/// A model with no clear regions is divided into this many all the same.
const FALLBACK_FRAGMENTS: usize = 4;
/// The copy of the model on which a policy is solved, and the solver's own tables, for two threads.
const MEMORY: Needs = Needs { per_state: 500.0, per_choice: 60.0, per_transition: 60.0 };
/// An entry of a policy, by option and by state.
const BYTES_AN_ENTRY: f64 = 24.0;

/// Where options come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Discovery {
    /// From each fragment into each neighbour.
    #[default]
    Fragments,
    /// Up and down the Laplacian's smoothest eigenvectors.
    Eigen,
    /// To the peaks of betweenness.
    Bottlenecks,
}

impl Discovery {
    /// Every method.
    pub const ALL: [Self; 3] = [Self::Fragments, Self::Eigen, Self::Bottlenecks];

    /// One word, as the command line spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fragments => "fragments",
            Self::Eigen => "eigen",
            Self::Bottlenecks => "bottlenecks",
        }
    }
}

/// The settings of [`options`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OptionsSettings {
    /// The method.
    pub from: Discovery,
    /// How many fragments, eigenoptions or bottlenecks. By default as many fragments as the values
    /// clearly show, 8 eigenoptions, or every bottleneck up to 32.
    pub count: Option<usize>,
    /// Splits each fragment into this many children, and adds the exits of those.
    pub children: Option<usize>,
}

impl Loaded {
    /// Reads a table of `option,state,action`, as options over the states of [`mdp_formats::Model::mdp`].
    ///
    /// # Errors
    /// If the file cannot be read, or names a state or an action that does not fit the model.
    pub fn read_options(
        &mut self,
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<OptionSet, Failure> {
        /// The text, and the tables that find a repeated row, for rows of about 12 bytes.
        const BYTES_A_BYTE: f64 = 6.0;
        let length = path.metadata().map_or(0.0, |about| about.len() as f64);
        memory::require(
            BYTES_A_BYTE * length,
            format_args!("{}: reading it", path.display()),
            "give fewer options",
        )?;
        let (options, notes) =
            read_file(path, &mut self.files, |file| option_table::read(file, &self.model))?;
        pass_on(path, &notes, observer)?;
        Ok(options)
    }
}

/// Discovers options from a model's transitions. Rewards play no part, and a maze's goals are
/// ordinary cells.
///
/// # Errors
/// If a count is out of range, the work does not fit in memory, or the model has no such option.
pub fn options<'a>(
    loaded: &'a Loaded,
    settings: &OptionsSettings,
    observer: &dyn Observer,
) -> Result<OptionsAnswer<'a>, Failure> {
    let started = Instant::now();
    if [settings.count, settings.children].contains(&Some(0)) {
        return Err(Failure::input("--count and --children count from 1"));
    }
    if settings.children.is_some() && settings.from != Discovery::Fragments {
        return Err(Failure::input("--children is only for --from fragments; leave it out"));
    }
    MEMORY.require(loaded.model.table(), format_args!("{}: finding options", loaded.name()))?;
    let mut job = Job { loaded, settings, observer, found: Vec::new(), regions: None };
    match settings.from {
        Discovery::Fragments => job.leave_fragments()?,
        Discovery::Eigen => job.climb_eigenvectors()?,
        Discovery::Bottlenecks => job.head_for_bottlenecks()?,
    }

    let Job { mut found, regions, .. } = job;
    let mdp = loaded.mdp()?;
    found.retain(|option| option.policy.iter().any(|&(state, _)| !mdp.is_terminal(state)));
    if found.is_empty() {
        return Err(loaded.refuse(match settings.from {
            Discovery::Fragments => {
                "no step leads from one fragment into another; give a larger --count"
            }
            Discovery::Eigen => "no action climbs an eigenvector; try --from fragments",
            Discovery::Bottlenecks => {
                "no state is a bottleneck; try --from fragments or --from eigen"
            }
        }));
    }
    let subgoals = found.iter_mut().map(|option| std::mem::take(&mut option.subgoals)).collect();
    let named = found.into_iter().map(|option| (option.name, option.policy));
    let options = OptionSet::new(&mdp, named).map_err(Failure::other)?;
    let seconds = started.elapsed().as_secs_f64();
    Ok(OptionsAnswer { loaded, from: settings.from, options, subgoals, regions, seconds })
}

struct Found {
    name: String,
    policy: OptionPolicy,
    /// The named states that it heads for.
    subgoals: Vec<StateId>,
}

struct Job<'a> {
    loaded: &'a Loaded,
    settings: &'a OptionsSettings,
    observer: &'a dyn Observer,
    found: Vec<Found>,
    regions: Option<Regions>,
}

impl<'a> Job<'a> {
    /// The model in which options are found. A maze's goals are ordinary cells in it.
    fn moves(&self) -> Result<Cow<'a, FiniteMdp>, Failure> {
        match self.loaded.maze_without_goals()? {
            Some(open) => Ok(Cow::Owned(open)),
            None => episodic(self.loaded),
        }
    }

    /// Adds an option. Its subgoals are the named states that it can enter and that `is_goal` accepts.
    fn add(
        &mut self,
        mdp: &FiniteMdp,
        name: String,
        policy: OptionPolicy,
        is_goal: impl Fn(StateId) -> bool,
    ) {
        let choices = policy.iter().filter_map(|&(state, action)| mdp.find_choice(state, action));
        let next = choices.flat_map(|choice| choice.next).copied();
        let named = self.loaded.model.table();
        let mut subgoals =
            Vec::from_iter(next.filter(|&next| named.contains(next) && is_goal(next)));
        subgoals.sort_unstable();
        subgoals.dedup();
        self.found.push(Found { name, policy, subgoals });
    }

    fn leave_fragments(&mut self) -> Result<(), Failure> {
        let OptionsSettings { count, children, .. } = *self.settings;
        let fit = |fragments| {
            let settings = FragmentSettings {
                fragments,
                children: Vec::from_iter(children),
                ..FragmentSettings::default()
            };
            fragment(self.loaded, settings, self.observer)
        };
        let mut fitted = fit(count)?;
        let fallback = FALLBACK_FRAGMENTS.min(self.loaded.model.state_names().len() / 2);
        if count.is_none() && children.is_none() && fitted.top.count() == 1 && fallback > 1 {
            let message =
                format!("options need regions to leave, so it is divided into {fallback}");
            self.loaded.note(self.observer, message)?;
            fitted = fit(Some(fallback))?;
        }
        let mdp = self.moves()?;
        let labels = fitted.top.labels();
        self.leave_regions(&mdp, &labels, &|fragment| fragment.to_string())?;
        if let (Some(level), Some(children)) = (&fitted.children, children) {
            let name = |child| format!("{}_{}", child / children, child % children);
            self.leave_regions(&mdp, &level.labels(), &name)?;
        }
        self.regions = Some(Regions::new(self.loaded, labels, fitted.top.count()));
        Ok(())
    }

    /// The ends of a run are one more region, but a maze's pits are in none.
    fn leave_regions(
        &mut self,
        mdp: &FiniteMdp,
        labels: &[usize],
        name: &dyn Fn(usize) -> String,
    ) -> Result<(), Failure> {
        const END: usize = usize::MAX;
        let region_of = Vec::from_iter(mdp.states().map(|state| {
            if mdp.is_terminal(state) {
                self.loaded.maze.is_none().then_some(END)
            } else {
                Some(labels[state.index()])
            }
        }));
        for exit in exits(mdp, &region_of, self.observer).map_err(|error| self.explain(error))? {
            let to = if exit.to == END { "end".to_owned() } else { name(exit.to) };
            let is_goal = |next: StateId| region_of[next.index()] == Some(exit.to);
            self.add(mdp, format!("{} to {to}", name(exit.from)), exit.policy, is_goal);
        }
        Ok(())
    }

    fn climb_eigenvectors(&mut self) -> Result<(), Failure> {
        let mdp = self.moves()?;
        for found in eigenoptions(self.loaded, self.settings.count, self.observer)? {
            let Aim::Policy(actions) = found.option.aim() else { continue };
            let steps =
                mdp.states().zip(actions).filter_map(|(state, action)| Some((state, (*action)?)));
            let is_end = |next: StateId| actions[next.index()].is_none();
            self.add(&mdp, eigenoption_name(&found), steps.collect(), is_end);
        }
        Ok(())
    }

    fn head_for_bottlenecks(&mut self) -> Result<(), Failure> {
        let loaded = self.loaded;
        let mdp = self.moves()?;
        let peaks = bottlenecks(&mdp, loaded.seed().child("bottlenecks", 0), self.observer)?;
        let count = self.settings.count.unwrap_or(MOST_DEFAULT_BOTTLENECKS).min(peaks.len());
        let has = counted(peaks.len(), "bottleneck");
        match self.settings.count {
            Some(asked) if asked > count && count > 0 => {
                loaded.note(self.observer, format_args!("it has only {has}"))?
            }
            None if peaks.len() > count => {
                loaded.note(
                    self.observer,
                    format_args!("it has {has}; --count N takes more than the first {count}"),
                )?;
            }
            _ => {}
        }
        let subgoals = Vec::from_iter(peaks.iter().take(count).map(|peak| peak.state));
        let bytes = BYTES_AN_ENTRY * count as f64 * mdp.state_count() as f64;
        memory::require(
            bytes,
            format_args!("{}: --count {count}", loaded.name()),
            "give a smaller --count",
        )?;
        let policies =
            options_to(&mdp, &subgoals, self.observer).map_err(|error| self.explain(error))?;
        for (subgoal, policy) in subgoals.into_iter().zip(policies) {
            let name = format!("to {}", loaded.state_name(subgoal));
            self.add(&mdp, name, policy, |next| next == subgoal);
        }
        Ok(())
    }

    fn explain(&self, error: DiscoveryError) -> Failure {
        match error {
            DiscoveryError::Stopped(stopped) => stopped.into(),
            _ => self.loaded.fail(error),
        }
    }
}
