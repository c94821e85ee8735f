//! What an agent went through, what it made of it, and how its plans changed.

use mdp_experiments::Curves;
use mdp_experiments::paper::Result;
use mdp_report::{Axis, Chart, Diagram, Emphasis, Estimate, Figure, Series, Table, mean};
use skill_bootstrap::{Bootstrap, Operator, Symbol, Term};

use crate::curriculum::{Birth, History, Problem, Pupil, World};

/// The styles of the marks for the first skills.
const BIRTH_STYLES: [usize; 4] = [2, 3, 6, 4];

/// Search along the curriculum with the moments at which skills appear, and the total cost so far.
pub(crate) fn curriculum<D: World>(id: &str, runs: &[History]) -> Result<Figure> {
    let curve = |calls: &dyn Fn(&History) -> Vec<f64>| -> Result<Vec<(f64, Estimate)>> {
        // Costs are skewed and span decades, so they are averaged as logarithms.
        let logarithms =
            |run: &History| calls(run).into_iter().map(|calls| libm::log(calls.max(1.0))).collect();
        let numbers = (1..=runs[0].solving.len()).map(|number| number as f64);
        let means = Curves::new(numbers, runs.iter().map(logarithms).collect())?.mean()?;
        Ok(means.into_iter().map(|(number, mean)| (number, mean.map(libm::exp))).collect())
    };
    let solving = curve(&|run| run.solving.clone())?;
    let mut each = vec![
        Series::line("A* without skills", 1, curve(&|run| run.baselines[0].clone())?),
        Series::line("Greedy search without skills", 7, curve(&|run| run.baselines[1].clone())?),
        Series::line("Skill Bootstrapping", 0, solving.iter().copied()),
    ];
    for (style, Birth { goal_type, .. }) in BIRTH_STYLES.into_iter().zip(&runs[0].births) {
        let births =
            runs.iter().flat_map(|run| &run.births).filter(|birth| birth.goal_type == *goal_type);
        let numbers: Vec<f64> = births.map(|birth| birth.problem as f64).collect();
        let name = D::skill_name(goal_type);
        let (number, height) = solving[mean(&numbers).round() as usize - 1];
        let label = format!("{name} appears, in {} of {} runs", numbers.len(), runs.len());
        each.push(Series::marks(label, style, [(number, Estimate::exact(height.value))]));
    }
    let with_learning =
        |run: &History| running_sum(run.solving.iter().zip(&run.learning).map(|(a, b)| a + b));
    let baseline = |at: usize| curve(&|run| running_sum(run.baselines[at].iter().copied()));
    let so_far = vec![
        Series::line("A* without skills", 1, baseline(0)?),
        Series::line("Greedy search without skills", 7, baseline(1)?),
        Series::line("Skill Bootstrapping, its learning included", 0, curve(&with_learning)?),
    ];
    let chart = |(title, series): (&str, _)| Chart {
        title: title.into(),
        x: Axis::linear("Problem"),
        y: Axis::logarithmic("Model calls"),
        series,
    };
    let charts = [("To solve each problem", each), ("In all so far", so_far)].map(chart);
    Ok(Figure::charts(id, &charts)?)
}

fn running_sum(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, number| {
        *sum += number;
        Some(*sum)
    };
    numbers.scan(0.0, add).collect()
}

/// One skill of an agent, and what it was seen to call.
#[derive(Clone, Debug)]
pub(crate) struct SkillOutline {
    name: String,
    /// The number of the problem after which it arose.
    problem: usize,
    primitives: Vec<&'static str>,
    /// The places of the skills that it called.
    callees: Vec<usize>,
}

pub(crate) fn outline_skills<D: World>(pupil: &Pupil<D>) -> Vec<SkillOutline> {
    let skills = pupil.agent.skills();
    let place = |predicate| skills.iter().position(|other| other.goal_type() == [predicate]);
    let mut outlines = Vec::new();
    for (skill, birth) in skills.iter().zip(&pupil.history.births) {
        outlines.push(SkillOutline {
            name: D::skill_name(skill.goal_type()),
            problem: birth.problem,
            primitives: skill
                .actions_taken()
                .iter()
                .map(|&action| D::ACTIONS[action].name)
                .collect(),
            callees: skill.skills_called().into_iter().filter_map(place).collect(),
        });
    }
    outlines
}

/// The `skills` of one agent, each above those that it calls.
pub(crate) fn hierarchy(id: &str, skills: &[SkillOutline]) -> Result<Figure> {
    // No chain of calls is longer than the number of skills, so that many passes settle the heights.
    let mut heights = vec![0; skills.len()];
    for _ in skills {
        for (caller, skill) in skills.iter().enumerate() {
            heights[caller] =
                skill.callees.iter().map(|&callee| heights[callee] + 1).max().unwrap_or(0);
        }
    }

    let mut diagram = Diagram::new();
    if skills.is_empty() {
        diagram.node("No skill arose", (0.0, 0.0), Emphasis::Faint);
    }
    for (at, skill) in skills.iter().enumerate() {
        let mut lines = vec![format!("{}, from problem {}", skill.name, skill.problem)];
        lines.extend(skill.primitives.chunks(3).map(|line| line.join(", ")));
        // Rows zigzag, so that an arrow that skips one passes no box.
        let row =
            (0..skills.len()).filter(|&other| (heights[other], other) > (heights[at], at)).count();
        diagram.node(
            lines.join("\n"),
            (7.0 * (row % 2) as f64, 2.5 * row as f64),
            Emphasis::Normal,
        );
    }
    for (caller, skill) in skills.iter().enumerate() {
        for &callee in &skill.callees {
            diagram.arrow(caller, callee, Emphasis::Normal);
        }
    }
    Ok(Figure::diagram(id, &diagram)?)
}

/// One agent's plan for the problem that is shown.
#[derive(Clone, Debug)]
pub(crate) struct ShownPlan {
    /// The skills that the agent has.
    skills: &'static str,
    operators: Vec<String>,
    primitives: usize,
}

/// The plan for one problem without skills, and that of each of the `pupils`.
pub(crate) fn plans<D: World>(
    domain: &D,
    Problem { start, goal }: &Problem<D::State>,
    pupils: &[(&'static str, &Pupil<D>)],
) -> Result<Vec<ShownPlan>> {
    let written = |name: &str, symbols: &[Symbol], term: &Term| {
        let kinds = symbols[term.symbol].parameters.iter();
        let objects: Vec<String> = kinds
            .zip(term.arguments)
            .map(|(&kind, index)| domain.object_name(kind, index))
            .collect();
        if objects.is_empty() { name.to_owned() } else { format!("{name}({})", objects.join(", ")) }
    };
    let step = |operator: &Operator| match operator {
        Operator::Primitive(action) => written(D::ACTIONS[action.symbol].name, D::ACTIONS, action),
        Operator::Skill(atoms) => {
            let atoms: Vec<_> = atoms
                .iter()
                .map(|atom| written(D::SKILLS[atom.symbol], D::PREDICATES, atom))
                .collect();
            atoms.join(" with ")
        }
    };
    let novice = Pupil::new(Bootstrap::new())?;
    let mut plans = Vec::new();
    for (skills, pupil) in [("None", &novice)].into_iter().chain(pupils.iter().copied()) {
        let plan = pupil.agent.plan(&pupil.view(domain), start, goal)?;
        plans.push(ShownPlan {
            skills,
            operators: plan.operators.iter().map(step).collect(),
            primitives: plan.actions.len(),
        });
    }
    Ok(plans)
}

pub(crate) fn plan_table(plans: &[ShownPlan]) -> Table {
    let mut table = Table::new(["Skills", "Plan", "Steps", "Primitives"]);
    for plan in plans {
        table.push([
            plan.skills.into(),
            plan.operators.join(", ").into(),
            plan.operators.len().into(),
            plan.primitives.into(),
        ]);
    }
    table
}
