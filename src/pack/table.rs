//! How templates are stored. The same code writes and reads them: a writer passes in the values, and a reader gets
//! them.
//!
//! A template that is referred to for the first time is stored in that place, where its parent says much about it. Each
//! field is first predicted whole, from what followed the same fields before; most fields cost that one flag.

use super::coding::{BitCoder, Contexts, Mixer, Topic, mix};
use super::error::{Allowance, Error, Result, ensure};
use super::template::{CLASSES, Encoding, Field, Kind, MAX_HEIGHT, MAX_TEMPLATES, Register, Role, Table};

/// The sizes that a volume may give its mixer, as powers of two.
pub const SIZE_BITS: std::ops::RangeInclusive<u32> = 12..=20;
/// A template among this many latest of its kind is named by its age, and any other by its index.
const RECENT: usize = 16;
/// What a field is charged: itself, and what it is compiled to.
const FIELD_BYTES: usize = 32;
const TEMPLATE_BYTES: usize = 64;

/// What a writer has to store.
pub struct Given<'a> {
    pub table: &'a Table,
    /// For each of its templates that has been stored, its id in [`TableCoder::table`].
    pub ids: &'a mut [Option<u32>],
}

/// A field that has followed some context. A tag of zero ends a template.
#[derive(Clone, Copy, Default)]
struct Prediction {
    context: u32,
    tag: u32,
    value: u64,
}

/// Hashes of the fields of a template so far.
#[derive(Clone, Copy)]
struct History {
    all: u32,
    /// Of the tags only, and of the values of the first two fields, which say what kind of record it is.
    shape: u32,
    /// Of the last field, the last two, and so on.
    last: [u32; 5],
}

pub struct TableCoder {
    pub mixer: Mixer,
    pub table: Table,
    predictions: Vec<Prediction>,
    by_kind: Vec<Vec<u32>>,
    /// The shape of the last template that was stored on its own.
    last_shape: u32,
}

impl TableCoder {
    pub fn new(size_bits: u32, allowance: &mut Allowance) -> Result<Self> {
        allowance.charge(1 << size_bits, 6)?;
        let (mixer, predictions) = (Mixer::new(size_bits), vec![Prediction::default(); 1 << (size_bits - 3)]);
        Ok(Self {
            mixer,
            table: Table::default(),
            predictions,
            by_kind: vec![Vec::new(); Kind::ALL.len()],
            last_shape: 0,
        })
    }

    /// Codes a template, and those under it that are new. A writer gives its id in `given`.
    pub fn code(
        &mut self,
        coder: &mut impl BitCoder,
        allowance: &mut Allowance,
        given: Option<(&mut Given, u32)>,
    ) -> Result<u32> {
        let wanted = given.as_ref().map_or(0, |(given, id)| given.table.get(*id).kind as u64);
        let last_kind = self.table.templates.last().map_or(0, |template| template.kind as u32);
        let kind = self.kind(coder, Topic::Kind, [0, last_kind, self.last_shape, 0], wanted)?;
        let id;
        (id, self.last_shape) = self.template(coder, allowance, given, kind, self.last_shape, 0)?;
        Ok(id)
    }

    fn kind(&mut self, coder: &mut impl BitCoder, topic: Topic, contexts: Contexts, wanted: u64) -> Result<Kind> {
        Kind::ALL.get(self.mixer.bits(coder, topic, contexts, 6, wanted) as usize).copied().ok_or(Error::Damaged)
    }

    /// Codes the fields and the class of a template of `kind`, and gives its id and its shape.
    fn template(
        &mut self,
        coder: &mut impl BitCoder,
        allowance: &mut Allowance,
        mut given: Option<(&mut Given, u32)>,
        kind: Kind,
        setting: u32,
        depth: u8,
    ) -> Result<(u32, u32)> {
        ensure(depth <= MAX_HEIGHT)?;
        let start = mix(0, kind as u32);
        let (mut history, mut fields) =
            (History { all: start, shape: start, last: [mix(start, setting); 5] }, Vec::new());
        history.last[0] = start;
        loop {
            allowance.charge(1, FIELD_BYTES)?;
            let wanted = given
                .as_mut()
                .and_then(|(given, id)| Some((*given.table.fields(*id).get(fields.len())?, &mut **given)));
            let Some(field) = self.field(coder, allowance, wanted, &history, depth)? else { break };
            let hash = mix(mix(field.tag(), field.value as u32), (field.value >> 32) as u32);
            let says_kind = fields.len() < 2 && field.role == Role::Literal;
            history = History {
                all: mix(history.all, hash),
                shape: mix(history.shape, if says_kind { hash } else { field.tag() }),
                last: std::array::from_fn(|older| older.checked_sub(1).map_or(hash, |at| mix(history.last[at], hash))),
            };
            fields.push(field);
        }
        let wanted = given.as_ref().map_or(0, |(given, id)| given.table.get(*id).class);
        let typical = fields
            .iter()
            .find(|field| matches!(field.role, Role::Use | Role::Slot))
            .map_or(0, |field| field.value as u32);
        let contexts = [start, history.shape, mix(history.shape, typical), history.last[1]];
        let has_class = self.mixer.flag(coder, Topic::Class, contexts.map(|context| !context), wanted != 0);
        let class =
            if has_class { self.mixer.bits(coder, Topic::Class, contexts, CLASSES.ilog2(), wanted.into()) } else { 0 };

        allowance.charge(1, TEMPLATE_BYTES)?;
        let id = self.table.push(kind, class as u8, &fields);
        ensure(self.table.len() <= MAX_TEMPLATES && self.table.get(id).height <= MAX_HEIGHT)?;
        self.by_kind[kind as usize].push(id);
        if let Some((given, given_id)) = given {
            given.ids[given_id as usize] = Some(id);
        }
        Ok((id, history.shape))
    }

    /// Codes the next field, or that there is none.
    fn field(
        &mut self,
        coder: &mut impl BitCoder,
        allowance: &mut Allowance,
        wanted: Option<(Field, &mut Given)>,
        history: &History,
        depth: u8,
    ) -> Result<Option<Field>> {
        let (wanted_tag, wanted_value) = match &wanted {
            Some((field, given)) => {
                (field.tag(), field.child().map_or(Some(field.value), |child| given.ids[child as usize].map(u64::from)))
            }
            None => (0, Some(0)),
        };
        let History { all, shape, last } = *history;
        let keys = [all, last[4], last[1], !shape];
        let places = keys.map(|key| (key >> (32 - self.predictions.len().ilog2())) as usize);
        let found: [_; 4] =
            std::array::from_fn(|at| Some(self.predictions[places[at]]).filter(|it| it.context == keys[at]));
        let predicted = found.iter().flatten().next().copied().unwrap_or_default();
        // For each context: whether it has no prediction, the same, or another.
        let agreement = found.iter().fold(0, |votes, found| {
            3 * votes + found.map_or(0, |it| 1 + u32::from((it.tag, it.value) != (predicted.tag, predicted.value)))
        });
        let guess = mix(predicted.tag, predicted.value as u32);

        let contexts = [mix(agreement, predicted.tag), mix(all, guess), mix(last[1], guess), mix(shape, agreement)];
        let is_right = (wanted_tag, wanted_value) == (predicted.tag, Some(predicted.value));
        let (mut tag, mut value) = (predicted.tag, predicted.value);
        if !self.mixer.flag(coder, Topic::IsPredicted, contexts, is_right) {
            let contexts = [agreement, all, last[0], shape].map(|context| mix(context, tag));
            if !self.mixer.flag(coder, Topic::IsPredictedTag, contexts, wanted_tag == tag) {
                tag = self.mixer.bits(coder, Topic::Tag, [tag, last[1], last[0], shape], 13, wanted_tag.into()) as u32;
            }
            value = match (Field::of_tag(tag), wanted_value.unwrap_or(0)) {
                (None, _) => ensure(tag == 0).map(|()| 0)?,
                (Some(field), _) if field.child().is_some() => {
                    self.child(coder, allowance, wanted, history, tag, depth)?.into()
                }
                (Some(Field { role: Role::Length | Role::Own, .. }), _) => 0,
                (Some(Field { encoding: Encoding::Char6 | Encoding::Fixed(7 | 8), .. }), wanted) => {
                    self.mixer.bits(coder, Topic::Byte, [0, last[0], last[1], guess], 8, wanted)
                }
                (Some(_), wanted) => {
                    let contexts = [0, last[0], shape, mix(shape, guess)].map(|context| mix(context, tag));
                    self.mixer.number(coder, Topic::Number, contexts, wanted)
                }
            };
        }
        for (place, context) in places.into_iter().zip(keys) {
            self.predictions[place] = Prediction { context, tag, value };
        }
        let Some(field) = Field::of_tag(tag) else { return Ok(None) };
        ensure(match field.role {
            Role::Slot => value < CLASSES as u64,
            Role::Register => value < Register::ALL.len() as u64,
            _ => true,
        })?;
        Ok(Some(Field { value, ..field }))
    }

    /// Codes a reference: the kind of its template, and then either the template itself or which of that kind it is.
    fn child(
        &mut self,
        coder: &mut impl BitCoder,
        allowance: &mut Allowance,
        wanted: Option<(Field, &mut Given)>,
        history: &History,
        tag: u32,
        depth: u8,
    ) -> Result<u32> {
        let given = wanted.map(|(field, given)| (given, field.value as u32));
        let contexts = [0, history.last[0], history.shape, history.last[2]].map(|context| mix(context, tag));
        let wanted = given.as_ref().map_or(0, |(given, id)| given.table.get(*id).kind as u64);
        let kind = self.kind(coder, Topic::ChildKind, contexts, wanted)?;

        let (list, contexts) = (&self.by_kind[kind as usize], contexts.map(|context| mix(context, kind as u32)));
        let stored = given.as_ref().and_then(|(given, id)| given.ids[*id as usize]);
        let index = stored.map(|id| list.partition_point(|&other| other < id));
        // Zero is for a new template, and one for an old one that is named by its index.
        let age = index.map_or(0, |index| if list.len() - index <= RECENT { list.len() - index + 1 } else { 1 });
        let index = match self.mixer.number(coder, Topic::ChildAge, contexts, age as u64) {
            0 => return Ok(self.template(coder, allowance, given, kind, history.shape, depth + 1)?.0),
            1 => self.mixer.number(coder, Topic::ChildIndex, contexts, index.unwrap_or(0) as u64),
            age => (list.len() as u64).wrapping_sub(age - 1),
        };
        usize::try_from(index).ok().and_then(|index| list.get(index)).copied().ok_or(Error::Damaged)
    }
}
