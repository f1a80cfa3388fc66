//! Seeded test material, shared by the property tests, the benchmarks, the fuzzer and `tools/synth`.

mod mutate;
mod program;
mod reduce;
mod shapes;
#[cfg(test)]
mod tests;
mod trial;

pub use mutate::Mutation;
pub use program::{Features, Form, Recipe, Target, finish};
pub use reduce::reduce;
pub use shapes::Shape;
pub use trial::Trial;
