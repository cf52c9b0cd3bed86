//! BERT's encoder, on candle's layers.
//!
//! Texts are laid end to end, not padded to one length. The dense layers, which are most of the work, then see only
//! real tokens, and attention runs over each text alone and needs no mask.

use candle_core::{DType, Device, Module, Result, Tensor};
use candle_nn::ops::softmax_last_dim;
use candle_nn::{Activation, Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;

/// candle gives element-wise work on a larger tensor to one pool of spinning threads. Ours would queue for it, and on a
/// busy machine the spinning costs a third of the time.
const MAX_PART: usize = (1 << 16) - 1;

/// The fields of `config.json` that shape the network.
#[derive(Debug, Deserialize)]
pub(super) struct Config {
    vocab_size: usize,
    type_vocab_size: usize,
    pub max_position_embeddings: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: std::num::NonZeroUsize,
    hidden_act: Activation,
    layer_norm_eps: f64,
}

/// How the vectors of a text's tokens become one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pooling {
    Mean,
    First,
    Max,
}

pub(super) struct Bert {
    words: Embedding,
    positions: Embedding,
    /// That of the first segment: a text is never a pair.
    segment: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    after_attention: Output,
    widen: Linear,
    activation: Activation,
    narrow: Output,
}

/// A projection that is added to the layer's input and normalised.
struct Output {
    dense: Linear,
    norm: LayerNorm,
}

/// The first row of a text among all the tokens, and its number of rows.
type Rows = (usize, usize);

impl Bert {
    pub(super) fn load(safetensors: Vec<u8>, config: &Config) -> Result<Self> {
        let mut weights = VarBuilder::from_buffered_safetensors(safetensors, DType::F32, &Device::Cpu)?;
        if weights.contains_tensor("bert.embeddings.word_embeddings.weight") {
            weights = weights.pp("bert");
        }
        let table = |rows, name| embedding(rows, config.hidden_size, weights.pp("embeddings").pp(name));
        let layer = |number| Layer::load(&weights.pp("encoder.layer").pp(number), config);
        Ok(Self {
            words: table(config.vocab_size, "word_embeddings")?,
            positions: table(config.max_position_embeddings, "position_embeddings")?,
            segment: table(config.type_vocab_size, "token_type_embeddings")?.embeddings().get(0)?,
            norm: layer_norm(config.hidden_size, config.layer_norm_eps, weights.pp("embeddings.LayerNorm"))?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// A vector for each list of tokens.
    pub(super) fn embed(&self, texts: &[Vec<u32>], pooling: Pooling) -> Result<Vec<Vec<f32>>> {
        let (mut rows, mut positions) = (Vec::new(), Vec::new());
        for text in texts {
            rows.push((positions.len(), text.len()));
            positions.extend(0..text.len() as u32);
        }
        let words = self.words.forward(&Tensor::new(texts.concat(), &Device::Cpu)?)?;
        let positions = self.positions.forward(&Tensor::new(positions, &Device::Cpu)?)?;
        let mut states = in_parts(&words, |words, (first, length)| {
            self.norm.forward(&(words + positions.narrow(0, first, length)?)?.broadcast_add(&self.segment)?)
        })?;
        for layer in &self.layers {
            states = layer.forward(&states, &rows)?;
        }
        let pool = |&(first, length): &Rows| {
            let tokens = states.narrow(0, first, length)?;
            let pooled = match pooling {
                Pooling::Mean => tokens.mean(0),
                Pooling::First => tokens.get(0),
                Pooling::Max => tokens.max(0),
            };
            pooled?.to_vec1()
        };
        rows.iter().map(pool).collect()
    }
}

impl Layer {
    fn load(weights: &VarBuilder, config: &Config) -> Result<Self> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let output = |inputs, name| -> Result<Output> {
            Ok(Output {
                dense: linear(inputs, width, weights.pp(name).pp("dense"))?,
                norm: layer_norm(width, config.layer_norm_eps, weights.pp(name).pp("LayerNorm"))?,
            })
        };
        Ok(Self {
            heads: config.num_attention_heads.get(),
            query: linear(width, width, weights.pp("attention.self.query"))?,
            key: linear(width, width, weights.pp("attention.self.key"))?,
            value: linear(width, width, weights.pp("attention.self.value"))?,
            after_attention: output(width, "attention.output")?,
            widen: linear(width, wide, weights.pp("intermediate.dense"))?,
            activation: config.hidden_act,
            narrow: output(wide, "output")?,
        })
    }

    fn forward(&self, states: &Tensor, texts: &[Rows]) -> Result<Tensor> {
        let width = states.dim(1)?;
        let head_width = width / self.heads;
        let queries = dense(&self.query, states, |part, _| part / (head_width as f64).sqrt())?;
        let (keys, values) =
            (dense(&self.key, states, |part, _| Ok(part))?, dense(&self.value, states, |part, _| Ok(part))?);
        let attend = |&(first, length): &Rows| {
            let by_head = |all: &Tensor| {
                all.narrow(0, first, length)?.reshape((length, self.heads, head_width))?.transpose(0, 1)?.contiguous()
            };
            let shares = softmax_last_dim(&by_head(&queries)?.matmul(&by_head(&keys)?.t()?)?)?;
            shares.matmul(&by_head(&values)?)?.transpose(0, 1)?.reshape((length, width))
        };
        let attended = Tensor::cat(&texts.iter().map(attend).collect::<Result<Vec<_>>>()?, 0)?;
        let states = self.after_attention.forward(&attended, states)?;
        self.narrow.forward(&dense(&self.widen, &states, |part, _| self.activation.forward(&part))?, &states)
    }
}

impl Output {
    fn forward(&self, input: &Tensor, residual: &Tensor) -> Result<Tensor> {
        dense(&self.dense, input, |part, (first, length)| {
            self.norm.forward(&(part + residual.narrow(0, first, length)?)?)
        })
    }
}

/// A dense layer, and `then` on each part of its result.
fn dense(layer: &Linear, input: &Tensor, then: impl Fn(Tensor, Rows) -> Result<Tensor>) -> Result<Tensor> {
    in_parts(&input.matmul(&layer.weight().t()?)?, |part, rows| match layer.bias() {
        Some(bias) => then(part.broadcast_add(bias)?, rows),
        None => then(part, rows),
    })
}

fn in_parts(matrix: &Tensor, each: impl Fn(Tensor, Rows) -> Result<Tensor>) -> Result<Tensor> {
    let (height, width) = matrix.dims2()?;
    let step = (MAX_PART / width.max(1)).max(1);
    let parts = (0..height).step_by(step).map(|first| {
        let length = step.min(height - first);
        each(matrix.narrow(0, first, length)?, (first, length))
    });
    Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 0)
}
