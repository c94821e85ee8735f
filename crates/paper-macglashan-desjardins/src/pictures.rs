//! What an agent went through, what it made of it, and how its plans changed.

use mdp_experiments::Curves;
use mdp_experiments::paper::Result;
use mdp_report::{
    Axis, Chart, Diagram, Emphasis, Estimate, Field, Figure, Findings, Series, Table, mean,
};
use skill_bootstrap::{Agent, Bootstrap, Operator, Symbol, Term};

use crate::curriculum::{Named, Problem, Pupil};

/// Search along the curriculum with the moments at which skills appear, and the total cost so far.
pub(crate) fn curriculum<D: Named>(
    id: &str,
    title: &str,
    stages: &str,
    pupils: &[&Pupil<D>],
    findings: &mut Findings,
) -> Result<()> {
    let curve = |calls: &dyn Fn(&Pupil<D>) -> Vec<f64>| -> Result<Vec<(f64, Estimate)>> {
        // Costs are skewed and span decades, so they are averaged as logarithms.
        let logarithms = |pupil: &&Pupil<D>| {
            calls(pupil).into_iter().map(|calls| libm::log(calls.max(1.0))).collect()
        };
        let numbers = (1..=pupils[0].solving.len()).map(|number| number as f64);
        let means = Curves::new(numbers, pupils.iter().map(logarithms).collect())?.mean()?;
        Ok(means.into_iter().map(|(number, mean)| (number, mean.map(libm::exp))).collect())
    };
    let solving = curve(&|pupil| pupil.solving.clone())?;
    let mut each = vec![
        Series::line("A* without skills", 1, curve(&|pupil| pupil.primitive.clone())?),
        Series::line("Skill Bootstrapping", 0, solving.iter().copied()),
    ];
    for (style, (goal_type, _)) in [2, 3, 6, 4].into_iter().zip(&pupils[0].births) {
        let births =
            pupils.iter().flat_map(|pupil| &pupil.births).filter(|birth| birth.0 == *goal_type);
        let numbers: Vec<f64> = births.map(|birth| birth.1 as f64).collect();
        let (name, (number, height)) =
            (D::skill_name(goal_type), solving[mean(&numbers).round() as usize - 1]);
        let label = format!("{name} appears, in {} of {} runs", numbers.len(), pupils.len());
        each.push(Series::marks(label, style, [(number, Estimate::exact(height.value))]));
    }
    let with_learning = |pupil: &Pupil<D>| {
        running_sum(pupil.solving.iter().zip(&pupil.learning).map(|(a, b)| a + b))
    };
    let so_far = vec![
        Series::line(
            "A* without skills",
            1,
            curve(&|pupil| running_sum(pupil.primitive.iter().copied()))?,
        ),
        Series::line("Skill Bootstrapping, its learning included", 0, curve(&with_learning)?),
    ];
    let chart = |(title, series): (&str, _)| Chart {
        title: title.into(),
        x: Axis::linear("Problem"),
        y: Axis::logarithmic("Model calls"),
        series,
    };
    let charts = [("To solve each problem", each), ("In all so far", so_far)].map(chart);
    findings.figures.push(Figure::charts(format!("{id}-curriculum"), &charts)?.captioned(
        format!("{title}: search along the curriculum"),
        format!(
            "The problems are {stages}. Geometric means over {} runs, with 95% bands. A mark stands at the mean moment \
             at which a skill appears.",
            pupils.len()
        ),
    ));
    Ok(())
}

fn running_sum(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, number| {
        *sum += number;
        Some(*sum)
    };
    numbers.scan(0.0, add).collect()
}

/// The skills of one agent, and what each was seen to call.
pub(crate) fn hierarchy<D: Named>(
    id: &str,
    title: &str,
    pupil: &Pupil<D>,
    findings: &mut Findings,
) -> Result<()> {
    let skills = pupil.agent.skills();
    let callees = |caller: usize| {
        let place = |predicate| skills.iter().position(|other| other.goal_type() == [predicate]);
        skills[caller].skills_called().into_iter().filter_map(place)
    };
    let mut heights = vec![0; skills.len()];
    for caller in (0..skills.len()).cycle().take(skills.len() * skills.len()) {
        heights[caller] = callees(caller).map(|callee| heights[callee] + 1).max().unwrap_or(0);
    }

    let mut diagram = Diagram::new();
    for (at, (skill, (_, birth))) in skills.iter().zip(&pupil.births).enumerate() {
        let actions: Vec<&str> =
            skill.actions_taken().iter().map(|&action| D::ACTIONS[action].name).collect();
        let name = format!("{}, from problem {birth}", D::skill_name(skill.goal_type()));
        let lines: Vec<String> =
            [name].into_iter().chain(actions.chunks(3).map(|line| line.join(", "))).collect();
        // Rows zigzag, so that an arrow that skips one passes no box.
        let row =
            (0..skills.len()).filter(|&other| (heights[other], other) > (heights[at], at)).count();
        diagram.node(
            lines.join("\n"),
            (7.0 * (row % 2) as f64, 2.5 * row as f64),
            Emphasis::Normal,
        );
    }
    for caller in 0..skills.len() {
        callees(caller).for_each(|callee| diagram.arrow(caller, callee, Emphasis::Normal));
    }
    findings.figures.push(Figure::diagram(format!("{id}-skills"), &diagram)?.captioned(
        format!("{title}: the hierarchy that emerged"),
        "The skills of the first run, each with the problem after which it arose and the primitives that it took \
         itself. Arrows lead to the skills that it called.",
    ));
    Ok(())
}

/// The plan for one `problem` without skills, and that of each of the `agents`.
pub(crate) fn plans<D: Named>(
    name: &str,
    domain: &D,
    Problem { start, goal }: &Problem<D::State>,
    agents: &[(&str, &Agent<D>)],
    findings: &mut Findings,
) -> Result<()> {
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
    let mut table = Table::new(["Skills", "Plan", "Operators", "Primitives", "Model calls"]);
    for (skills, agent) in
        [("None", &Bootstrap::new().agent()?)].into_iter().chain(agents.iter().copied())
    {
        let plan = agent.plan(domain, start, goal)?;
        let text = plan.operators.iter().map(step).collect::<Vec<_>>().join(", ");
        let counts = [plan.operators.len(), plan.actions.len(), plan.effort.model_calls as usize];
        table.push([skills.into(), text.into()].into_iter().chain(counts.map(Field::from)));
    }
    findings
        .tables
        .push((format!("One plan for {name}, before and after, in the first run."), table));
    Ok(())
}
