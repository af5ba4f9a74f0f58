//! Factors on the error rates, by what several windows show of the source around a position.

use fearless_simd::{Simd, prelude::*, u32x16};
use rustc_hash::FxHashMap;

use super::channel::{Context, Window};
use super::row::{CLASSES, Numbers, OTHER, OUTCOMES, Table, combine, insertion};

/// The factors for each content of one window.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Layer {
    pub window: Window,
    pub factors: FxHashMap<Context, Table>,
}

/// All the layers of a channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Layers {
    all: Vec<Layer>,
    /// The same in chains of ever wider windows, each multiplied by those before it. A position
    /// then needs only the widest match in each chain.
    chains: Vec<Chain>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Chain {
    links: Vec<Link>,
    /// What the widest window sees.
    mask: Context,
    /// The match for each content of that window that has only the four commonest symbols, by its
    /// [`digits`]. Empty if few of them were seen.
    common: Vec<Packed>,
}

#[derive(Clone, Debug, PartialEq)]
struct Link {
    /// Its index among all layers.
    layer: usize,
    mask: Context,
    products: FxHashMap<Context, [u32; OUTCOMES - 1]>,
}

/// A table of factors in one cache line, so that a channel stays in the cache: the leading half of
/// each number, with the classes side by side. The last outcome is scaled to 1, and left out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
struct Packed([u32; OUTCOMES - 1]);

const ONES: [u32; OUTCOMES - 1] = [1f32.to_bits() | 1f32.to_bits() >> 16; OUTCOMES - 1];

/// The bits of a context that are 0 for the four commonest symbols.
const UNCOMMON: Context = 0xfcfc_fcfc_fcfc_fcfc;

impl Layers {
    pub fn all(&self) -> &[Layer] {
        &self.all
    }

    /// Multiplies `table` by every layer's factors for `context`, up to a constant for each choice.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, context: Context, table: &mut [Numbers<S>; CLASSES]) {
        let digits = digits(context);
        for chain in &self.chains {
            let packed = if context & chain.mask & UNCOMMON == 0 && !chain.common.is_empty() {
                let index = digits >> (chain.mask.trailing_zeros() / 4);
                &chain.common[index & (chain.common.len() - 1)].0
            } else {
                chain.widest(context)
            };
            let packed = u32x16::load_array_ref(simd, packed);
            table[0] = table[0].times(Numbers((packed << 16).bitcast(), 1.0));
            table[1] = table[1].times(Numbers((packed & 0xffff_0000).bitcast(), 1.0));
        }
    }

    pub fn push(&mut self, layer: Layer) {
        let mask = layer.window.mask();
        let within = |chain: &Chain| chain.mask & !mask == 0;
        let index = self.chains.iter().position(within).unwrap_or_else(|| {
            self.chains.push(Chain::default());
            self.chains.len() - 1
        });
        let chain = &mut self.chains[index];
        let products = layer.factors.iter().map(|(&context, factors)| {
            let mut product = *factors;
            let inner = |link: &Link| self.all[link.layer].factors.get(&(context & link.mask));
            for inner in chain.links.iter().filter_map(inner) {
                combine(&mut product, inner, |product, factor| product * factor);
            }
            (context, pack(product))
        });
        let products = products.collect();
        let link = Link {
            layer: self.all.len(),
            mask,
            products,
        };
        chain.links.push(link);
        chain.mask = mask;
        let contents = 1 << (mask.count_ones() / 4);
        let common = (layer.factors.keys()).filter(|&context| context & UNCOMMON == 0);
        let listed = if 8 * common.count() >= contents {
            contents
        } else {
            0
        };
        let entry = |index: usize| {
            let codes = std::array::from_fn(|place| (index >> (2 * place)) as u8 & 3);
            Packed(*chain.widest(Context::from_le_bytes(codes) << mask.trailing_zeros()))
        };
        chain.common = (0..listed).map(entry).collect();
        self.all.push(layer);
    }
}

impl Chain {
    #[inline(always)]
    fn widest(&self, context: Context) -> &[u32; OUTCOMES - 1] {
        for link in self.links.iter().rev() {
            if let Some(packed) = link.products.get(&(context & link.mask)) {
                return packed;
            }
        }
        &ONES
    }
}

/// The last two bits of each symbol of `context`, side by side.
#[inline(always)]
fn digits(context: Context) -> usize {
    let ones = context & !UNCOMMON;
    let twos = (ones | ones >> 6) & 0x000f_000f_000f_000f;
    let fours = (twos | twos >> 12) & 0x0000_00ff_0000_00ff;
    usize::from((fours | fours >> 24) as u16)
}

fn pack(mut table: Table) -> [u32; OUTCOMES - 1] {
    for class in &mut table {
        let scale = 1.0 / class[insertion(OTHER)].max(f32::MIN_POSITIVE);
        class[insertion(0)..]
            .iter_mut()
            .for_each(|factor| *factor *= scale);
    }
    let leading = |factor: f32| factor.to_bits().saturating_add(1 << 15) >> 16;
    std::array::from_fn(|outcome| leading(table[0][outcome]) | leading(table[1][outcome]) << 16)
}
