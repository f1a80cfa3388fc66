//! The values that a cook gives to its shaders: one set, or many that have names.

use std::fmt;
use std::ops::Range;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{Error, fingerprint};
use crate::{OpenShader, Permutation};

/// How deep the objects within a set may nest.
const MAX_DEPTH: usize = 32;

/// The values for [`Cook::specialize`](super::Cook::specialize). By default there is one set, which has no name.
#[derive(Clone, Debug, Default)]
pub struct Sets {
    /// What every set starts from.
    common: Vec<(String, String)>,
    names: Vec<String>,
    /// Where in the text each set's object is. Parsing one when it is needed takes less memory than keeping it.
    objects: Vec<Range<usize>>,
    text: String,
}

impl Sets {
    /// The sets in `{"SET": {"NAME": value, ...}, ...}`. Set `low` of `blur.dxil` becomes `blur.low.dxil`.
    pub fn from_json(text: String) -> Result<Self, Error> {
        let refuse = |cause: String| Err(Error::Refused(cause));
        let sets = match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
            Ok(Entries(sets)) if sets.is_empty() => return refuse("there is no set".to_owned()),
            Ok(Entries(sets)) => sets,
            Err(error) => return refuse(error.to_string()),
        };
        let mut seen = hashbrown::HashSet::with_capacity(sets.len());
        for (name, values) in &sets {
            // These are what Windows forbids in a file's name, so one file of sets serves every system.
            if name.is_empty()
                || name.ends_with(['.', ' '])
                || name.contains(|it| it < ' ' || r#"/\:*?"<>|"#.contains(it))
            {
                return refuse(format!("the set {name:?} has a name that cannot be part of a file's"));
            } else if !values.get().starts_with('{') {
                return refuse(format!("the set {name:?} is not an object of names and values"));
            } else if !seen.insert(name) {
                return refuse(format!("two sets are named {name:?}"));
            }
        }
        drop(seen);
        let place = |object: &str| {
            let start = object.as_ptr().addr() - text.as_ptr().addr();
            start..start + object.len()
        };
        let (names, objects) = sets.into_iter().map(|(name, values)| (name, place(values.get()))).unzip();
        Ok(Self { common: Vec::new(), names, objects, text })
    }

    /// Gives `name` this value in every set that does not give it another. See [`Permutation::set`].
    pub fn set(&mut self, name: &str, value: impl fmt::Display) {
        self.common.push((name.to_owned(), value.to_string()));
    }

    /// The names of the sets, in the order of their file. The default set has none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    fn object(&self, set: usize) -> &str {
        self.objects.get(set).map_or("{}", |range| &self.text[range.clone()])
    }

    /// A hash of the values of a set.
    pub(super) fn fingerprint(&self, set: usize) -> u128 {
        fingerprint(format!("{:?}{}", self.common, self.object(set)).as_bytes())
    }

    /// `shader` with the values of a set.
    pub(super) fn permutation<'s>(&self, set: usize, shader: &'s OpenShader) -> crate::Result<Permutation<'s>> {
        let mut permutation = shader.permutation();
        self.common.iter().try_for_each(|(name, value)| permutation.set(name, value).map(drop))?;
        assign(&mut permutation, "", self.object(set), 0).map_err(|error| self.blame(set, error))?;
        Ok(permutation)
    }

    /// `error`, with the name of the set that it came from.
    pub(super) fn blame(&self, set: usize, error: crate::Error) -> crate::Error {
        match self.names.get(set) {
            Some(name) => error.prefixed(&format!("set {name}: ")),
            None => error,
        }
    }
}

/// Sets `name` to the JSON `value`. An object, or an array that holds some, sets the parts that it names.
fn assign(permutation: &mut Permutation<'_>, name: &str, value: &str, depth: usize) -> crate::Result<()> {
    let malformed = |error: serde_json::Error| crate::Error::refused(format!("{name}: {error}"));
    if depth > MAX_DEPTH {
        Err(crate::Error::refused(format!("its values nest past the limit of {MAX_DEPTH}")))
    } else if value.starts_with('{') {
        let Entries(members) = serde_json::from_str(value).map_err(malformed)?;
        members.into_iter().try_for_each(|(member, value)| {
            let member = if name.is_empty() { member } else { format!("{name}.{member}") };
            assign(permutation, &member, value.get(), depth + 1)
        })
    } else if value.starts_with('[') && value.contains('{') {
        let elements: Vec<&RawValue> = serde_json::from_str(value).map_err(malformed)?;
        let mut elements = elements.iter().enumerate();
        elements.try_for_each(|(index, value)| assign(permutation, &format!("{name}[{index}]"), value.get(), depth + 1))
    } else {
        permutation.set(name, value).map(drop)
    }
}

/// The members of an object in their order, repeats included. Values stay text, so a float is rounded only once.
struct Entries<'t>(Vec<(String, &'t RawValue)>);

impl<'t> Deserialize<'t> for Entries<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'t> Visitor<'t> for Entries<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"{"SET": {"NAME": value, ...}, ...}"#)
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
