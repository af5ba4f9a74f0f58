//! The stored form of a [`Model`]. docs/consensus.md describes it.

use edit_core::Symbol;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Model;
use super::channel::{AFTER, BEFORE, Channel, Context, Window};
use super::layers::{Layer, Layers};
use super::row::{CLASSES, OTHER, Table};

const FORMAT: &str = "stringwise-consensus-model";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    #[serde(deserialize_with = "known_format")]
    format: String,
    #[serde(deserialize_with = "known_version")]
    version: u32,
    symbols: Vec<T>,
    confusions: Vec<Vec<u32>>,
    edit_rate: f32,
    shares: [f32; CLASSES],
    base: Table,
    layers: Vec<StoredLayer>,
}

#[derive(Serialize, Deserialize)]
struct StoredLayer {
    before: usize,
    after: usize,
    factors: Vec<(Vec<u8>, Table)>,
}

/// Checked as it is read, so that a later format is named as such, whatever else it has changed.
fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(de::Error::custom(format!(
            "the model has format version {other}, but this release reads version {VERSION}"
        ))),
    }
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let format = String::deserialize(deserializer)?;
    if format != FORMAT {
        return Err(de::Error::custom(format!(
            "the format is {format:?}, not {FORMAT:?}"
        )));
    }
    Ok(format)
}

impl<T: Symbol + Serialize> Serialize for Model<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let channel = &self.channel;
        let stored = Stored {
            format: FORMAT.into(),
            version: VERSION,
            symbols: self.symbols().iter().collect(),
            confusions: channel.confusions.clone(),
            edit_rate: channel.edit_rate,
            shares: channel.shares,
            base: channel.base,
            layers: channel.layers.all().iter().map(StoredLayer::new).collect(),
        };
        stored.serialize(serializer)
    }
}

impl<'de, T: Symbol + Deserialize<'de>> Deserialize<'de> for Model<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?
            .checked()
            .map_err(de::Error::custom)
    }
}

impl<T: Symbol> Stored<T> {
    fn checked(self) -> Result<Model<T>, String> {
        let size = self.symbols.len();
        let sound = |(ids, own): (&Vec<u32>, u32)| {
            let new = |(rank, id): (usize, &u32)| {
                *id != own && (*id as usize) < size && !ids[..rank].contains(id)
            };
            ids.len() < OTHER && ids.iter().enumerate().all(new)
        };
        if self.confusions.len() != size || !self.confusions.iter().zip(0..).all(sound) {
            return Err("the model's `confusions` do not fit its `symbols`".into());
        }
        check_range("edit_rate", &[self.edit_rate])?;
        check_range("shares", &self.shares)?;
        check_range("base", self.base.as_flattened())?;
        let mut layers = Layers::default();
        for layer in self.layers {
            layers.push(layer.checked()?);
        }
        let channel = Channel {
            confusions: self.confusions,
            shares: self.shares,
            edit_rate: self.edit_rate,
            base: self.base,
            layers,
        };
        Model::new(self.symbols, channel).map_err(|error| error.to_string())
    }
}

impl StoredLayer {
    fn new(Layer { window, factors }: &Layer) -> Self {
        let seen = BEFORE - window.before..=BEFORE + window.after;
        let entry = |(context, table): (&Context, &Table)| {
            (context.to_le_bytes()[seen.clone()].to_vec(), *table)
        };
        let mut factors: Vec<_> = factors.iter().map(entry).collect();
        factors.sort_by(|a, b| a.0.cmp(&b.0));
        Self {
            before: window.before,
            after: window.after,
            factors,
        }
    }

    fn checked(self) -> Result<Layer, String> {
        let Self {
            before,
            after,
            factors,
        } = self;
        if before > BEFORE || after > AFTER {
            return Err(format!(
                "a layer of the model sees {before} symbols before and {after} after; the most is {BEFORE} and {AFTER}"
            ));
        }
        let entries = factors.into_iter().map(|(codes, table)| {
            let mut bytes = [0; size_of::<Context>()];
            let seen = &mut bytes[BEFORE - before..=BEFORE + after];
            if codes.len() != seen.len() {
                return Err(format!(
                    "the model's context {codes:?} should have {} symbols",
                    seen.len()
                ));
            }
            seen.copy_from_slice(&codes);
            check_range("factors", table.as_flattened())?;
            Ok((Context::from_le_bytes(bytes), table))
        });
        Ok(Layer {
            window: Window { before, after },
            factors: entries.collect::<Result<_, _>>()?,
        })
    }
}

fn check_range(field: &str, numbers: &[f32]) -> Result<(), String> {
    match numbers
        .iter()
        .find(|number| !(1e-20..=1e10).contains(*number))
    {
        Some(number) => Err(format!(
            "the model's `{field}` holds {number}, which is out of range"
        )),
        None => Ok(()),
    }
}
