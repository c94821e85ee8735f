//! Cut and corrupt files get an error or a valid model, never a panic or a large allocation.
//! `FUZZ_ROUNDS` makes the search longer.

use mdp_core::Seed;
use mdp_formats::{Model, ReadError, drn, gymnasium, log, stored, transition_list};
use rand::RngExt;

use crate::round_trip::{prism_files, written};
use crate::{assert_refused, prism};

const STORED_HEADER: usize = 16;
/// What a file of a few hundred bytes may cost. serde reserves up to 1 MiB for each vector.
const MOST_BYTES: u64 = 4 << 20;

fn sample() -> Model {
    let text = "state,action,next_state,probability,reward,done\n=a,go,=a,0.25,-1.5\n=a,go,\"b,\",0.75,2,1\n\"b,\",stop,c,1,1e-7\n";
    let (model, _) = transition_list::read(text.as_bytes()).unwrap();
    model.with_starts(&[mdp_core::StateId(0)]).unwrap()
}

fn fuzz(name: &str, samples: &[&[u8]], read: impl Fn(&[u8]) -> Result<Model, ReadError>) {
    let pieces: Vec<&[u8]> =
        "\"|,|;|\n|\r|\t| |:|=|#|.|-|/|%|0|1|3|99999999999|e308|é|−|[|]|{|}|'|\0|\u{a0}"
            .split('|')
            .map(str::as_bytes)
            .collect();
    let mut rng = Seed::new(0).child(name, 0).rng();
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(10_000, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for round in 0..rounds {
        let original = samples[round % samples.len()];
        let mut bytes = original.to_vec();
        for _ in 0..rng.random_range(1..4) {
            let start = rng.random_range(0..=bytes.len());
            let from = rng.random_range(0..original.len());
            let fresh = match rng.random_range(0..4) {
                0 => vec![rng.random()],
                1 => original[from..].iter().take(rng.random_range(0..24)).copied().collect(),
                _ => pieces[rng.random_range(0..pieces.len())].to_vec(),
            };
            let removed = if rng.random() { fresh.len() } else { rng.random_range(0..4) };
            bytes.splice(start..bytes.len().min(start + removed), fresh);
        }
        let mut result = None;
        let used = allocation_counter::measure(|| result = read(&bytes).ok()).bytes_max;
        // A .tra file may have a limited number of states that no row mentions.
        assert!(
            used < if name == "tra" { 64 * MOST_BYTES } else { MOST_BYTES },
            "{used}: {bytes:?}"
        );
        if let Some(model) = result {
            assert_eq!(
                stored::read(&written(|out| stored::write(&model, out))[..]).unwrap(),
                model
            );
            assert!(model.mdp().is_ok());
            accepted += 1;
        }
    }
    assert!(accepted > 0, "the damage never got past the first check");
}

#[test]
fn damaged_transition_lists() {
    let ours = written(|out| transition_list::write(&sample(), out));
    let theirs = "T;;\r\nstate;action;next_state;probability;reward\r\na;x;a;1/3;−1.234,5\r\na;x;\"b\";2/3;5%\r\n";
    fuzz("csv", &[&ours, theirs.as_bytes()], |bytes| Ok(transition_list::read(bytes)?.0));
}

/// A remark makes a block unusual, so that it is read line by line.
#[test]
fn plain_rows_read_as_they_do_beside_a_remark() {
    let both_ways = |bytes: &[u8], read: &dyn Fn(&[u8]) -> Result<Model, ReadError>| {
        let plain = read(&[bytes, b"\n"].concat());
        if bytes.starts_with(b"state,action,next_state,probability,reward,done\n")
            || bytes.starts_with(b"mdp\n")
        {
            assert_eq!(plain, read(&[bytes, b"\n# a remark\n"].concat()), "{bytes:?}");
        }
        plain
    };
    let table = b"state,action,next_state,probability,reward,done\n0,\"go\",10,0.5,1.250,0\n0,go,a b,0.5,1.250,true\n10,1,0,1,-2e1,\n";
    fuzz("plain csv", &[table], |bytes| {
        both_ways(bytes, &|text| Ok(transition_list::read(text)?.0))
    });
    let (tra, lab) = (b"mdp\n0 0 1 0.5 go\n0 0 0 0.5 go\n0 1 10 1\n1 0 1 1\n", b"0=\"a\"");
    fuzz("tra", &[tra], |bytes| both_ways(bytes, &|tra| prism::read(tra, lab, &[])));
    let rewards = b"mdp\n0 0 1 0.25\n0 0 0 0.25\n0 1 10 0.25\n1 0 1 3\n";
    fuzz("plain rewards", &[rewards], |bytes| {
        both_ways(bytes, &|text| prism::read(&tra[..], lab, &[text]))
    });
}

#[test]
fn damaged_logs() {
    let plain = b"s,a,r,sp,done,truncated\n0,go,1.5,1,0,0\n1,go,-2,a,1,1\n0,go,1e3,1,0,1\n";
    let untidy = "T;;\r\nobs;reward;next_obs\r\n\"a;\";−1.234,5;1,0\r\n1;5%;\"a;\"\r\n";
    fuzz("log", &[plain, untidy.as_bytes()], |bytes| Ok(log::read(bytes)?.0));
}

#[test]
fn damaged_policies() {
    let mixed = b"state,action,probability\n\"0,1\",up,1/4\n\"(0, 1)\",left,0.75\n7.0,left,1\n";
    let model = sample();
    fuzz("policy", &[mixed, b"s;a\n0,1;up\n7;up\nend;\n"], |bytes| {
        let chances = crate::policy::read(bytes)?;
        assert!(
            chances.chunks(2).all(|own| own[0] >= 0.0 && (own[0] + own[1] - 1.0).abs() < 1e-12)
        );
        Ok(model.clone())
    });
}

#[test]
fn damaged_drn() {
    let ours = written(|out| drn::write(&sample(), out));
    let read = |bytes: &[u8]| Ok(drn::read(bytes, drn::Rewards::Named("1"))?.0);
    fuzz("drn", &[&ours, crate::drn::EXPORTED.as_bytes()], read);
}

#[test]
fn damaged_gymnasium_tables() {
    let ours = written(|out| gymnasium::write(&sample(), out));
    let theirs = br#"[[[[1,"np.int64(1)",0.5,"True"]]],{"3":[[1,0,1,0]]}]"#;
    fuzz("json", &[&ours, theirs], |bytes| Ok(gymnasium::read(bytes)?.0));
    (0..ours.trim_ascii().len())
        .for_each(|length| assert!(gymnasium::read(&ours[..length]).is_err()));
}

#[test]
fn damaged_prism_files() {
    let files = prism_files(&sample());
    let [tra, lab, _, trew] = files.each_ref().map(Vec::as_slice);
    let (storm_tra, storm_lab) =
        (b"dtmc\n0 1 1/2\n0 3 0.5\n", b"#DECLARATION\ninit a\n#END\n0 init a\n");
    fuzz("tra", &[tra, storm_tra], |tra| prism::read(tra, lab, &[]));
    fuzz("lab", &[lab, storm_lab], |lab| prism::read(tra, lab, &[]));
    fuzz("rew", &[trew, b"4 2\n0 1\n3 2\n"], |rewards| prism::read(tra, lab, &[rewards]));
    fuzz("storm", &[b"0 1 2\n0 3 1\n"], |rewards| prism::read(&storm_tra[..], lab, &[rewards]));
    (0..tra.trim_ascii().len())
        .for_each(|length| assert!(prism::read(&tra[..length], lab, &[]).is_err()));
}

#[test]
fn damage_behind_a_matching_checksum() {
    let bytes = written(|out| stored::write(&sample(), out));
    fuzz("mdpb", &[&bytes[STORED_HEADER..]], |body| {
        stored::read(
            &[&bytes[..STORED_HEADER - 4], &crc32fast::hash(body).to_le_bytes(), body].concat()[..],
        )
    });
}

#[test]
fn every_cut_and_flipped_bit_of_a_stored_model_is_refused() {
    let bytes = written(|out| stored::write(&sample(), out));
    for at in 0..bytes.len() {
        assert!(stored::read(&bytes[..at]).is_err());
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            assert!(stored::read(&flipped[..]).is_err());
        }
    }
    assert_refused(stored::read(&[&bytes[..], b"\n"].concat()[..]), "damaged");
    assert_refused(
        stored::read(&[&bytes[..8], &[2], &bytes[9..]].concat()[..]),
        "format version 2",
    );
}
