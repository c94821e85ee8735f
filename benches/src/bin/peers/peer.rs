//! A peer: a Python script that solves on request. `benches/peers/harness.py` is the other side.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use mdp_core::FiniteMdp;
use tempfile::TempDir;

use crate::Result;

/// The arrays that a script is given, each in a file named after it.
pub(crate) struct Inputs(TempDir);

impl Inputs {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub(crate) fn floats(self, name: &str, numbers: impl IntoIterator<Item = f64>) -> Result<Self> {
        self.write(name, numbers.into_iter().flat_map(f64::to_le_bytes).collect())
    }

    pub(crate) fn integers(
        self,
        name: &str,
        numbers: impl IntoIterator<Item = u32>,
    ) -> Result<Self> {
        self.write(name, numbers.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    /// What `harness.model` reads.
    pub(crate) fn model(self, mdp: &FiniteMdp) -> Result<Self> {
        let choices = || (0..mdp.choice_count()).map(|index| mdp.choice(index));
        self.integers("choice_counts", mdp.states().map(|state| mdp.actions(state).len() as u32))?
            .integers("outcome_counts", choices().map(|choice| choice.next.len() as u32))?
            .integers("next", choices().flat_map(|choice| choice.next).map(|next| next.0))?
            .floats("probabilities", choices().flat_map(|choice| choice.probabilities).copied())?
            .floats("rewards", choices().map(|choice| choice.expected_reward()))
    }

    /// Where the script looks for the file `name`.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(self, name: &str, bytes: Vec<u8>) -> Result<Self> {
        fs::write(self.path(name), bytes)?;
        Ok(self)
    }
}

/// The numbers in a file that NumPy wrote as `<f8`.
pub(crate) fn read_floats(path: &Path) -> Result<Vec<f64>> {
    Ok(fs::read(path)?.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect())
}

/// The numbers in a file that NumPy wrote as `<u4`.
pub(crate) fn read_integers(path: &Path) -> Result<Vec<u32>> {
    Ok(fs::read(path)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

pub(crate) struct Peer {
    process: Child,
    replies: BufReader<ChildStdout>,
    inputs: Inputs,
}

impl Peer {
    /// Starts `benches/peers/SCRIPT.py` on one thread, and waits until it has warmed up.
    pub(crate) fn start(script: &str, inputs: Inputs) -> Result<Self> {
        let mut process = self::script(script)?
            .arg(inputs.0.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or("the peer has no output")?);
        let mut peer = Self { process, replies, inputs };
        peer.reply("ready")?;
        Ok(peer)
    }

    /// Has the peer solve once, and returns the seconds that it took.
    pub(crate) fn solve(&mut self) -> Result<f64> {
        writeln!(self.process.stdin.as_ref().ok_or("the peer has no input")?)?;
        Ok(self.reply("seconds")?.trim().parse()?)
    }

    /// What the last solve found.
    pub(crate) fn answer(&self) -> Result<Vec<f64>> {
        read_floats(&self.inputs.path("answer"))
    }

    /// The rest of the next line that starts with `word`. Libraries print lines of their own.
    fn reply(&mut self, word: &str) -> Result<String> {
        for line in (&mut self.replies).lines() {
            if let Some(rest) = line?.strip_prefix(word) {
                return Ok(rest.to_owned());
            }
        }
        Err("the peer stopped without an answer".into())
    }
}

impl Drop for Peer {
    /// Waiting closes the script's input, which ends it.
    fn drop(&mut self) {
        self.process.wait().ok();
    }
}

/// The command that runs `benches/peers/NAME.py` on one thread.
pub(crate) fn script(name: &str) -> Result<Command> {
    let mut command = Command::new(python()?);
    command
        .arg(scripts().join(name).with_extension("py"))
        .envs(
            ["OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"]
                .map(|name| (format!("{name}_NUM_THREADS"), "1")),
        )
        .env("POLARS_MAX_THREADS", "1");
    Ok(command)
}

/// Builds the Python package in `folder`, and installs it beside the peers.
pub(crate) fn install(folder: &Path) -> Result {
    run(Command::new(python()?).args(["-m", "pip", "install", "--quiet"]).arg(folder))
}

fn scripts() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("peers")
}

/// The interpreter of a virtual environment under `target/` that holds the pinned peers.
fn python() -> Result<PathBuf> {
    let environment = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/peers");
    let python = environment.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    let (wanted, installed) =
        (scripts().join("requirements.txt"), environment.join("installed.txt"));
    if fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
        eprintln!("Installing the peers into target/peers");
        run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
        run(Command::new(&python).args(["-m", "pip", "install", "--quiet", "-r"]).arg(&wanted))?;
        fs::copy(wanted, installed)?;
    }
    Ok(python)
}

pub(crate) fn run(command: &mut Command) -> Result {
    let status = command.status().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}
