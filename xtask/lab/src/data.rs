//! The inputs of benchmarks and experiments: real files if a folder was given, and otherwise
//! seeded data of the same kinds and about the same sizes.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use benches::{CHAIN_CODE, DNA, Generator, PROTEIN};
use rand::RngExt;
use stringwise_cli::input::{self, ReadOptions};

/// One row of a labelled set.
#[derive(Clone, Debug)]
pub struct Example {
    /// The class, or the number to predict.
    pub label: String,
    /// The string.
    pub string: String,
}

/// Where inputs come from.
pub struct Data {
    folder: Option<PathBuf>,
}

impl Data {
    /// Real data from `folder`, which holds `groups/`, `labelled/` and `shapes/`.
    pub fn new(folder: Option<PathBuf>) -> Result<Self> {
        if let Some(folder) = &folder {
            ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        }
        Ok(Self { folder })
    }

    /// Whether a folder was given.
    pub fn is_real(&self) -> bool {
        self.folder.is_some()
    }

    /// The path of a real file, such as `shapes/pendigits.ndjson`, if a folder was given.
    pub fn path(&self, file: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(file))
    }

    /// The groups of `cnr`, `lambda`, `protein` or `freeman`.
    pub fn groups(&self, name: &str) -> Result<Vec<Vec<String>>> {
        let groups = match self.path(&format!("groups/{name}.tsv")) {
            Some(path) => read_groups(path)?,
            None => generate_groups(name)?,
        };
        Ok(groups.into_iter().map(|(_, strings)| strings).collect())
    }

    /// The true source of each of the [`groups`](Self::groups) of `cnr` or `lambda`.
    pub fn truth(&self, name: &str) -> Result<Vec<String>> {
        let file = |suffix| self.path(&format!("groups/{name}{suffix}.tsv"));
        let Some((groups, truth)) = file("").zip(file(".truth")) else {
            let groups = generate_groups(name)?.into_iter();
            return Ok(groups.map(|(source, _)| source).collect());
        };
        let mut truth: HashMap<_, _> = read_groups(truth)?.into_iter().collect();
        let source = |(group, _): (String, _)| {
            let source = truth.get_mut(&group).and_then(Vec::pop);
            source.with_context(|| format!("{name} has no truth for group {group}"))
        };
        read_groups(groups)?.into_iter().map(source).collect()
    }

    /// The rows of a labelled set, such as `splice`, `scop_1_1` or `reuters4_clean`.
    pub fn labelled(&self, name: &str) -> Result<Vec<Example>> {
        match self.path(&format!("labelled/{name}.tsv")) {
            Some(path) => read_labelled(path),
            None => generate_labelled(name),
        }
    }

    /// A seeded sample of at most `count` of the strings of a labelled set.
    pub fn sample(&self, name: &str, count: usize) -> Result<Vec<String>> {
        let examples = Generator::new(1).sample(&self.labelled(name)?, count);
        Ok(examples.into_iter().map(|row| row.string).collect())
    }
}

/// Each group's name and strings.
fn read_groups(path: PathBuf) -> Result<Vec<(String, Vec<String>)>> {
    let groups = input::read_groups(path, &ReadOptions::default())?.into_iter();
    Ok(groups.map(|group| (group.name, group.strings)).collect())
}

fn read_labelled(path: PathBuf) -> Result<Vec<Example>> {
    let rows = input::read_rows(&path, &ReadOptions::default())?;
    let labels = rows.labels;
    let labels = labels.with_context(|| format!("{} has no label column", path.display()))?;
    let example = |(label, string)| Example { label, string };
    Ok(labels
        .to_vec()
        .into_iter()
        .zip(rows.strings.to_vec())
        .map(example)
        .collect())
}

/// Each group's source and its noisy copies.
fn generate_groups(name: &str) -> Result<Vec<(String, Vec<String>)>> {
    let (groups, alphabet, lengths, sizes, rate) = match name {
        "cnr" => (998, DNA, 110..=110, 6..=50, 0.06),
        "lambda" => (47, DNA, 1000..=1000, 8..=36, 0.2),
        "protein" => (59, PROTEIN, 50..=300, 40..=40, 0.6),
        "freeman" => (26, CHAIN_CODE, 150..=250, 90..=90, 0.5),
        _ => bail!("there are no groups named {name}"),
    };
    let mut generator = Generator::new(1);
    let group = |_| {
        let length = generator.rng.random_range(lengths.clone());
        let size = generator.rng.random_range(sizes.clone());
        let source = generator.string(alphabet, length);
        let copies = generator.copies(&source, alphabet, rate, size);
        (source, copies)
    };
    Ok((0..groups).map(group).collect())
}

/// Strings whose labels take turns, and say nothing about them.
fn generate_labelled(name: &str) -> Result<Vec<Example>> {
    // Without an alphabet the strings are text, and their lengths count words.
    let (count, alphabet, lengths) = match name {
        "splice" => (3190, Some(DNA), 60..=60),
        "scop_1_1" => (3574, Some(PROTEIN), 30..=330),
        "reuters4_clean" => (1410, None, 10..=150),
        "reuters4_lodhi470" => (470, None, 10..=150),
        "sms_spam" => (5574, None, 2..=18),
        _ => bail!("there is no labelled set named {name}"),
    };
    let mut generator = Generator::new(1);
    let vocabulary = generator.words(10_000);
    let example = |index: usize| {
        let length = generator.rng.random_range(lengths.clone());
        let string = match alphabet {
            Some(alphabet) => generator.string(alphabet, length),
            None => generator.text(&vocabulary, length),
        };
        let label = (index % 2).to_string();
        Example { label, string }
    };
    Ok((0..count).map(example).collect())
}
