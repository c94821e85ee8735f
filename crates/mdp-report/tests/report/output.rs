//! What is written: text stays text, and files are replaced whole.

use std::{fs, io};

use mdp_report::{
    Axis, Chart, Claim, Claims, ColourScale, Estimate, Figure, FigureError, Findings, Grid,
    Headline, Map, Report, Rule, Scale, Series, Setting, StagedFiles, Table, Verdict,
};

const MARKUP: &str = "<b>&</b>";

fn chart(name: &str, height: f64) -> Chart {
    let points = [(1.0, Estimate::exact(height)), (2.0, Estimate::exact(3.0))];
    let (x, y) = (Axis::linear(name), Axis::logarithmic(name));
    Chart { title: name.into(), x, y, series: vec![Series::line(name, 1, points)] }
}

fn two_cells() -> Grid {
    Grid { rows: 1, columns: 2, cells: vec![(0, 0), (0, 1)], walls: Vec::new() }
}

#[test]
fn markup_in_a_name_stays_text_on_the_page() {
    let grid = two_cells();
    let values = [1.0, f64::INFINITY];
    let map = Map::new(MARKUP, &grid).values(values, ColourScale::spanning(MARKUP, &values));
    let figures = [Figure::charts("a", &[chart(MARKUP, 1.0)]), Figure::maps("b", 1, &[map])];
    let findings = Findings {
        figures: figures.map(|figure| figure.unwrap().captioned("Figure", MARKUP)).into(),
        deviations: vec![MARKUP.into()],
        ..Findings::default()
    };
    let [paper, title, citation] = [MARKUP; 3].map(String::from);
    let page = Report { paper, title, citation, seed: 0, scale: Scale::Full, findings }.html();
    assert!(!page.contains(MARKUP) && page.contains("&lt;b&gt;&amp;&lt;/b&gt;"));
}

#[test]
fn a_report_of_your_own_is_no_reproduction_and_holds_no_nan() {
    let mut report = Report::new("mine", 0, Findings::default());
    report.findings.metric("steps", 12.0);
    let page = report.html().to_lowercase();
    let body = page.split("</style>").last().unwrap();
    assert!(
        !page.contains("reproduction") && !body.contains("reproduc") && !body.contains("paper")
    );

    let folder = tempfile::tempdir().unwrap();
    report.findings.metric("ratio", f64::NAN);
    assert!(report.write(folder.path()).unwrap_err().to_string().contains("ratio is not a number"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_index_links_each_verdict_to_its_report() {
    let claim = Claim {
        id: "speed".into(),
        source: "Figure 1".into(),
        statement: MARKUP.into(),
        setting: Setting::AsPrinted,
        quantity: "the ratio".into(),
        rule: Rule::Above(1.0),
        estimate: Estimate::exact(0.5),
    };
    let findings = Findings { claims: vec![claim], ..Findings::default() };
    let [paper, title, citation] = ["toy", MARKUP, MARKUP].map(String::from);
    let report = Report { paper, title, citation, seed: 0, scale: Scale::Full, findings };
    let folder = tempfile::tempdir().unwrap();
    Report::write_index(&[report], folder.path()).unwrap();
    let page = fs::read_to_string(folder.path().join("index.html")).unwrap();
    assert!(page.contains(r#"href="toy/report.html#speed""#) && !page.contains(MARKUP));
    assert!(page.contains(r#"class="verdict not-reproduced""#));

    Report::remove_index(folder.path()).unwrap();
    fs::File::create_new(folder.path().join("index.html")).unwrap();
    Report::remove_index(folder.path()).unwrap();
    assert!(folder.path().join("index.html").exists(), "somebody else's page was removed");
}

#[test]
fn a_formula_stays_text_in_a_table_and_a_number_stays_a_number() {
    let mut table = Table::new(["@name", "value"]);
    table.push(["=1+1".into(), (-1.0).into()]);
    table.push(["'=1".into(), 0.1.into()]);
    table.push(["a, b".into(), 100.0.into()]);
    let mut csv = Vec::new();
    table.write_csv(&mut csv).unwrap();
    assert_eq!(String::from_utf8(csv).unwrap(), "'@name,value\n'=1+1,-1\n''=1,0.1\n\"a, b\",100\n");
}

#[test]
fn an_axis_of_any_span_has_few_ticks_whose_labels_differ() {
    for (low, high) in
        [(31.8, 31.8f64.next_up()), (-1e15, -1e15 + 1.0), (0.0, 1e-320), (-1e300, 1e300)]
    {
        let points = [(1.0, Estimate::exact(low)), (1f64.next_up(), Estimate::exact(high))];
        let (x, y) = (Axis::linear("x"), Axis::linear("y"));
        let chart = Chart { title: "t".into(), x, y, series: vec![Series::line("s", 0, points)] };
        let svg = Figure::charts("a", &[chart]).unwrap().svg;
        let labels = Vec::from_iter(svg.lines().filter(|line| !line.starts_with('<')));
        let distinct = std::collections::BTreeSet::from_iter(&labels);
        assert!(svg.len() < 20_000 && distinct.len() == labels.len(), "{low} {high}: {labels:?}");
    }
}

#[test]
fn data_that_cannot_be_drawn_is_an_error() {
    for height in [f64::NAN, 0.0] {
        assert!(matches!(
            Figure::charts("a", &[chart("a", height)]),
            Err(FigureError::Point { .. })
        ));
    }
    assert_eq!(Figure::charts("a", &[]), Err(FigureError::Empty));
    let grid = two_cells();
    let short = Map::new("a", &grid).values([1.0], ColourScale::spanning("a", &[1.0]));
    assert!(matches!(Figure::maps("a", 1, &[short]), Err(FigureError::MapSize { .. })));
}

#[test]
fn a_failed_write_leaves_the_folder_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("first");
    fs::write(&path, "old").unwrap();
    let stage_first = || {
        let mut files = StagedFiles::new(folder.path()).unwrap();
        files.write("first", |out| out.write_all(b"new")).unwrap();
        files
    };

    assert!(stage_first().write("second", |_| Err(io::ErrorKind::StorageFull.into())).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    stage_first().commit().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
}

#[test]
fn a_diagram_keeps_names_as_text_and_refuses_a_cycle() {
    let layered = |children_of_last: Vec<usize>| {
        let nodes = [("<b>", vec![1, 2]), ("=1+1", vec![2]), ("leaf", children_of_last)];
        mdp_report::Diagram::layered(&nodes.map(|(name, children)| (name.to_owned(), children)))
    };
    let figure = Figure::diagram("graph", &layered(vec![]).unwrap()).unwrap();
    assert!(figure.svg.contains("&lt;b&gt;") && figure.svg.contains("translate(0.0 160.0)"));
    let mut csv = Vec::new();
    figure.data.write_csv(&mut csv).unwrap();
    assert_eq!(csv, b"from,to\n<b>,'=1+1\n<b>,leaf\n'=1+1,leaf\n");
    assert!(layered(vec![0]).is_err() && layered(vec![3]).is_err());
}

#[test]
fn a_summary_says_only_what_the_verdicts_bear_out_and_hides_no_failure() {
    let summary = |speed: f64| {
        let mut findings = Findings::default();
        let mut claim = |setting, id, statement, value| {
            let mut claims = Claims::new(&mut findings, "Figure 1", setting);
            claims.add(id, statement, "ratio", Rule::Above(1.0), Estimate::exact(value));
        };
        claim(Setting::AsPrinted, "speed", "It is fast.", speed);
        claim(Setting::Reconstructed, "size", "It is small.", 2.0);
        claim(Setting::Extension, "ours", "Is it pretty?", 0.0);
        let verdicts = vec![("speed".to_owned(), Verdict::Reproduced)];
        findings.headlines.push(Headline { text: "All is well.".to_owned(), verdicts });
        Report::new("toy", 0, findings).summary()
    };
    assert_eq!(summary(2.0), ["Claims: 2 of 2 reproduced.", "All is well."]);
    assert_eq!(
        summary(0.5),
        ["Claims: 1 of 2 reproduced, and 1 not.", "Not reproduced: It is fast."]
    );
}

#[test]
fn a_claim_shows_the_digits_that_decide_it_and_every_result_reaches_the_page() {
    let with_claim = |findings: &mut Findings, id: &str| {
        let mut claims = Claims::new(findings, "Figure 1", Setting::Extension);
        claims
            .add(id, "Is it?", "ratio", Rule::AtLeast(1.0), Estimate::exact(0.99996))
            .in_paper(1.25);
    };
    let (mut findings, mut chapter) = (Findings::default(), Findings::default());
    with_claim(&mut findings, "before");
    with_claim(&mut chapter, "within");
    findings.add_chapter("one", "The first", chapter);
    with_claim(&mut findings, "between");
    findings.add_chapter("two", "The second", Findings::default());
    with_claim(&mut findings, "after");
    let page = Report::new("toy", 0, findings).html();
    for text in ["0.99996", "the paper: 1.25", "ours\">no<"] {
        assert_eq!(page.matches(text).count(), 4, "{text}");
    }
}

#[test]
fn a_page_survives_the_removal_of_paragraphs_that_came_before_a_chapter() {
    let mut findings = Findings { summary: vec!["An introduction.".into()], ..Findings::default() };
    findings.add_chapter("one", "The first", Findings::default());
    findings.summary.clear();
    assert!(Report::new("toy", 0, findings).html().contains("The first"));
}
