//! What a cook makes of each input. Finding files, the cache, delivery and reports are the same whatever that is.

use super::input::Input;
use crate::{Optimized, Optimizer, Options, Result};

/// Makes one or more outputs, its variants, from each input.
pub(super) trait Transform: Sync {
    /// The names of the variants. Variant `low` of `blur.dxil` is `blur.low.dxil`. With no names there is one output,
    /// which has its input's name.
    fn variants(&self) -> &[String];

    /// A hash of all that a variant depends on besides the input and the options. It is part of the cache's key.
    fn fingerprint(&self, variant: usize) -> u128;

    /// Whether the outputs stand in for the inputs, so that a file which fails or is no shader is copied.
    fn mirrors_inputs(&self) -> bool;

    /// Calls `each` with the result of each request, in order. The variants of one input are next to one another, and
    /// share their bytes.
    fn apply(
        &self,
        optimizer: &mut Optimizer,
        requests: &[Request<'_>],
        options: &Options,
        each: &mut dyn FnMut(Result<Optimized<'_>>),
    );
}

/// One output that has to be made.
pub(super) struct Request<'g> {
    pub bytes: &'g [u8],
    /// Its file, and in `found.variant` which output of that this is.
    pub input: &'g Input<'g>,
}

impl AsRef<[u8]> for Request<'_> {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

/// The transform of `opt`.
pub(super) struct Optimize;

impl Transform for Optimize {
    fn variants(&self) -> &[String] {
        &[]
    }

    fn fingerprint(&self, _variant: usize) -> u128 {
        0
    }

    fn mirrors_inputs(&self) -> bool {
        true
    }

    fn apply(
        &self,
        optimizer: &mut Optimizer,
        requests: &[Request<'_>],
        options: &Options,
        each: &mut dyn FnMut(Result<Optimized<'_>>),
    ) {
        optimizer.optimize_many(requests, options).for_each(each);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::batch::{CacheFolder, Cook, Destination, Schedule, Sources};

    /// Each variant is the name of a pass.
    struct EachPass(Vec<String>);

    impl Transform for EachPass {
        fn variants(&self) -> &[String] {
            &self.0
        }

        fn fingerprint(&self, variant: usize) -> u128 {
            crate::batch::fingerprint(self.0[variant].as_bytes())
        }

        fn mirrors_inputs(&self) -> bool {
            false
        }

        fn apply(
            &self,
            optimizer: &mut Optimizer,
            requests: &[Request<'_>],
            _: &Options,
            each: &mut dyn FnMut(Result<Optimized<'_>>),
        ) {
            for request in requests {
                let passes = self.0[request.input.found.variant].parse().unwrap();
                each(optimizer.optimize(request.bytes, &Options { passes, ..Options::default() }));
            }
        }
    }

    #[test]
    fn each_variant_has_its_own_output_and_its_own_entry_in_the_cache() {
        let site = tempfile::tempdir().unwrap();
        let at = |name: &str| site.path().join(name);
        fs::create_dir(at("in")).unwrap();
        fs::write(at("in/a.ll"), "define i32 @f(i32 %a) {\n%dead = mul i32 %a, %a\nret i32 %a\n}").unwrap();
        fs::write(at("in/notes.txt"), "notes").unwrap();
        let mut cook = Cook::new(Destination::Folder(at("out")));
        cook.cache = Some(CacheFolder { path: at("cache"), max_bytes: 1 << 20 });
        let transform = EachPass(vec!["dce".into(), "none".into()]);
        for hits in [0, 2] {
            let summary = cook.run_with(&transform, &Sources::new([at("in")]), &Schedule::default(), |_| {}).unwrap();
            assert_eq!((summary.files.shaders(), summary.files.not_a_shader, summary.cache_hits), (2, 1, hits));
            let has_product = |name| fs::read_to_string(at(name)).unwrap().contains("mul");
            assert_eq!(["out/a.dce.ll", "out/a.none.ll"].map(has_product), [false, true]);
            assert_eq!(fs::read_dir(at("out")).unwrap().count(), 2);
        }
    }
}
