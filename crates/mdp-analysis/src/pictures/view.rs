//! Which variables a picture runs over, and which make its panels.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mdp_core::StateId;
use mdp_formats::variables::{Variable, Variables};

use crate::text::{printable, some};
use crate::{Failure, Loaded, ModelSource};

/// Without `--facet`, a variable is pooled if it would make more panels than this.
const MOST_DEFAULT_FACETS: usize = 36;
/// A `--facet` that makes more panels than this is refused.
const MOST_FACETS: usize = 200;
/// Variables that are drawn by default, as across and then down or up.
const USUAL_PLANES: [[&str; 2]; 3] = [["column", "row"], ["col", "row"], ["x", "y"]];
/// A plane that is at most this narrow and at least this long is drawn as lines.
const MOST_DEFAULT_LINES: usize = 4;
const LEAST_POINTS_IN_A_LINE: usize = 20;

/// A checked choice of variables.
pub(crate) struct View<'a> {
    pub(super) across: &'a Variable,
    pub(super) upright: Option<&'a Variable>,
    pub(super) facets: Vec<Facet>,
    /// What holds of the whole picture, such as that it shows means over a variable.
    pub(super) remark: String,
}

/// The states that share a panel.
pub(super) struct Facet {
    /// The value of each variable that parts the panels, such as `key = 1`.
    pub(super) values: Vec<String>,
    pub(super) states: Vec<StateId>,
}

/// Whether a variable counts downwards, as the rows of a grid do.
pub(super) fn is_row(variable: &Variable) -> bool {
    variable.name().eq_ignore_ascii_case("row")
}

impl<'a> View<'a> {
    /// The view that the model's source asks for, with defaults for the rest, if there are variables.
    pub(crate) fn of(loaded: &'a Loaded) -> Result<Option<Self>, Failure> {
        let ModelSource { plot, facets, .. } = loaded.source();
        let Some(variables) = loaded.variables() else {
            if !loaded.has_chosen_view() {
                return Ok(None);
            }
            return Err(
                loaded.refuse("--plot and --facet need variables; name them with --variables")
            );
        };
        let find = |option: &str, name: &str| {
            variables.find(name.trim()).ok_or_else(|| {
                let known = some(variables.all().iter().map(Variable::name));
                loaded.refuse(format!("{option} {name:?} is no variable; choose from {known}"))
            })
        };
        let mut parting = Vec::new();
        let mut fixed = Vec::new();
        for entry in facets {
            let Some((name, text)) = entry.split_once('=') else {
                parting.push(find("--facet", entry)?);
                continue;
            };
            let variable = find("--facet", name)?;
            let value = variable.position(text.trim()).ok_or_else(|| {
                let known = some(variable.values().iter());
                loaded.refuse(format!(
                    "--facet {entry:?}: there is no such value; choose from {known}"
                ))
            })?;
            fixed.push((variable, value));
        }
        let mut named = parting.clone();
        named.extend(fixed.iter().map(|&(variable, _)| variable));
        let mut axes =
            plot.iter().map(|name| find("--plot", name)).collect::<Result<Vec<_>, _>>()?;
        if plot.is_empty() {
            axes = default_axes(variables, &named);
        }
        named.extend(&axes);
        let (across, upright) = match axes[..] {
            [only] => (only, None),
            [first, second] if is_row(first) => (second, Some(first)),
            [first, second] => (first, Some(second)),
            _ => {
                return Err(
                    loaded.refuse("--plot takes one or two variables, other than those of --facet")
                );
            }
        };
        if let Some(at) = (1..named.len()).find(|&at| is_among(named[at], &named[..at])) {
            return Err(
                loaded.refuse(format!("--plot and --facet name {:?} twice", named[at].name()))
            );
        }

        let states = Vec::from_iter(loaded.model.table().states().filter(|&state| {
            axes.iter().chain(&parting).all(|variable| variable.of(state).is_some())
                && fixed.iter().all(|&(variable, value)| variable.of(state) == Some(value))
        }));
        let may_add_facets = parting.is_empty();
        let mut averaged = Vec::new();
        let mut others = Vec::from_iter(variables.all().iter().filter(|it| !is_among(it, &named)));
        others.sort_by_key(|variable| variable.values().len());
        for variable in others {
            let mut finer = parting.clone();
            finer.push(variable);
            // A variable that follows from the others, such as a cell's room, needs no panels.
            let mut shown = axes.clone();
            shown.extend(&parting);
            if follows_from(variable, &shown, &states) {
                continue;
            }
            if may_add_facets && grouped(&finer, &states).len() <= MOST_DEFAULT_FACETS {
                parting = finer;
            } else {
                averaged.push(printable(variable.name()));
            }
        }
        let groups = grouped(&parting, &states);
        if groups.is_empty() {
            return Err(loaded.refuse("no state has all the values that --plot and --facet need"));
        }
        if groups.len() > MOST_FACETS {
            return Err(loaded.refuse(format!(
                "--facet makes {} panels, and the limit is {MOST_FACETS}; keep one value of a variable with --facet VARIABLE=VALUE",
                groups.len()
            )));
        }

        let facet = |(codes, states): (Vec<Option<usize>>, Vec<StateId>)| {
            let values = parting.iter().zip(codes).map(|(variable, code)| equation(variable, code));
            Facet { values: values.collect(), states }
        };
        let mut remarks =
            Vec::from_iter(fixed.iter().map(|&(it, value)| equation(it, Some(value))));
        if !averaged.is_empty() {
            remarks.push(format!("pooled over {}", averaged.join(" and ")));
        }
        let remark =
            if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
        Ok(Some(Self { across, upright, facets: groups.into_iter().map(facet).collect(), remark }))
    }
}

fn is_among(variable: &Variable, others: &[&Variable]) -> bool {
    others.iter().any(|other| other.name() == variable.name())
}

fn equation(variable: &Variable, code: Option<usize>) -> String {
    let value = code.map_or("none", |code| &variable.values()[code]);
    format!("{} = {}", printable(variable.name()), printable(value))
}

/// A usual plane, or else the variables with the most values. None of them is `taken`.
fn default_axes<'a>(variables: &'a Variables, taken: &[&Variable]) -> Vec<&'a Variable> {
    let free = |name| variables.find(name).filter(|variable| !is_among(variable, taken));
    if let Some(plane) = USUAL_PLANES.iter().find_map(|[x, y]| Some(vec![free(x)?, free(y)?])) {
        return plane;
    }
    let mut axes = Vec::from_iter(variables.all().iter().filter(|it| !is_among(it, taken)));
    axes.sort_by_key(|variable| (variable.numbers().is_none(), Reverse(variable.values().len())));
    axes.truncate(2);
    if let [long, short] = axes[..]
        && long.numbers().is_some_and(|numbers| numbers.len() >= LEAST_POINTS_IN_A_LINE)
        && short.values().len() <= MOST_DEFAULT_LINES
    {
        axes.pop();
    }
    axes
}

/// The `states` by their values of some `variables`, in the order of those values.
fn grouped(
    variables: &[&Variable],
    states: &[StateId],
) -> BTreeMap<Vec<Option<usize>>, Vec<StateId>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut codes = Vec::new();
    for &state in states {
        codes.clear();
        codes.extend(variables.iter().map(|variable| variable.of(state)));
        if let Some(group) = groups.get_mut(&codes) {
            group.push(state);
        } else {
            groups.insert(codes.clone(), vec![state]);
        }
    }
    groups
}

/// Whether those of the `states` that agree on the `shown` variables also agree on `variable`.
fn follows_from(variable: &Variable, shown: &[&Variable], states: &[StateId]) -> bool {
    let codes = |state: StateId| shown.iter().map(move |it| it.of(state));
    let mut sorted = states.to_vec();
    sorted.sort_by(|&a, &b| codes(a).cmp(codes(b)));
    sorted.windows(2).all(|pair| {
        variable.of(pair[0]) == variable.of(pair[1]) || codes(pair[0]).ne(codes(pair[1]))
    })
}
