//! Files that are no shaders themselves, but hold some: wrappers, and any other file with containers in it.
//!
//! The shaders go through a second [`Optimizer`], just as they would in files of their own.

use memchr::memmem;

use super::slot::Slot;
use super::{
    Counts, Emit, Format, Info, Optimizer, Options, Outcome, Reason, Signature, Statistics, Strip, Verdict, is_pdb,
};
use crate::formats::wrappers::{self, Contents, Entry, Foreign, Wrapper};
use crate::{Error, ErrorKind, Result};

/// A header may hold a blob, which holds the shaders. What lies deeper is taken for a file of unknown layout.
const MAX_DEPTH: usize = 2;

/// What shows debug info in a listing of dxc or fxc, and what shows reflection.
const LISTED: [(Strip, &[&str]); 2] = [
    (Strip::DEBUG, &["!dx.source.", "!DI", "#line "]),
    (Strip::REFLECTION, &["Buffer Definitions:", "Resource Bindings:"]),
];

/// A file that holds shaders, or that a shader compiler has written.
struct Holder<'a> {
    /// What reports call it.
    name: &'static str,
    foreign: Option<Foreign>,
    /// Its layout, if it can be rebuilt.
    wrapper: Option<&'static dyn Wrapper>,
    contents: Contents<'a>,
}

/// Something that [`Optimizer::inspect_all`] has found.
#[cfg_attr(not(feature = "batch"), expect(dead_code))]
pub(crate) enum Found {
    /// A shader.
    Shader(Info),
    /// A file of the kind with this name, which may hold shaders.
    File(&'static str),
}

impl<'a> Holder<'a> {
    /// `file` is no shader, and lies within `depth` wrappers.
    fn open(file: &'a [u8], depth: usize) -> Result<Option<Self>> {
        if depth < MAX_DEPTH
            && let Some((wrapper, contents)) = wrappers::open(file)?
        {
            let (name, wrapper) = (wrapper.name(), contents.read_only.is_none().then_some(wrapper));
            return Ok(Some(Self { name, foreign: None, wrapper, contents }));
        }
        let foreign = if is_pdb(file) { Some(Foreign::Pdb) } else { Foreign::of(file) };
        let entries: Vec<_> = match foreign {
            Some(Foreign::Pdb | Foreign::SpirV) => Vec::new(),
            _ => wrappers::find_containers(file).map(|(at, container)| Entry::unnamed(container.bytes(), at)).collect(),
        };
        Ok((foreign.is_some() || !entries.is_empty()).then(|| Self {
            name: foreign.map_or("other file with shaders", Foreign::name),
            foreign,
            wrapper: None,
            contents: Contents { entries, ..Contents::default() },
        }))
    }

    /// Why it is left as it is, if none of its shaders says why.
    fn reason(&self) -> Reason {
        match (self.foreign, self.contents.read_only) {
            (Some(foreign), _) => Reason::NotRewritten(foreign.name()),
            (None, Some(text)) => Reason::NotRewritten(text),
            (None, None) if self.wrapper.is_some() => {
                Reason::Unsupported(format!("a {} without DXIL or DXBC", self.name).into())
            }
            (None, None) => Reason::NotRewritten("shaders that cannot be rewritten, in a file of unknown layout"),
        }
    }

    /// Calls `visit` on the file and on each thing in it, at any depth. What is no shader comes with its holder.
    fn walk(&self, file: &[u8], depth: usize, visit: &mut Visit<'_>) -> Result<()> {
        visit("", file, Some(self))?;
        for entry in &self.contents.entries {
            let (label, bytes) = (label(entry), &entry.bytes[..]);
            let result = match is_shader(bytes) {
                true => visit(&label, bytes, None),
                false => Holder::open(bytes, depth + 1)
                    .and_then(|inner| inner.map_or(Ok(()), |inner| inner.walk(bytes, depth + 1, visit))),
            };
            result.map_err(|error| within(entry, &error))?;
        }
        Ok(())
    }
}

type Visit<'v> = dyn FnMut(&str, &[u8], Option<&Holder<'_>>) -> Result<()> + 'v;

/// A container that is damaged counts, so that it gets its error.
fn is_shader(bytes: &[u8]) -> bool {
    super::input::Input::open(bytes).map_or(true, |input| input.is_some())
}

fn label(entry: &Entry<'_>) -> String {
    match &entry.name[..] {
        [] => format!("the shader at byte {}", entry.place.start),
        name => format!("`{}`", name.escape_ascii()),
    }
}

/// Says which entry `error` is about.
fn within(entry: &Entry<'_>, error: &Error) -> Error {
    let cause = format!("in {}: {error}", label(entry));
    match error.kind() {
        ErrorKind::Damaged => Error::damaged(cause),
        ErrorKind::Internal => Error::internal(cause),
        // Summaries group by this text.
        ErrorKind::Unsupported => error.clone(),
        ErrorKind::Refused => Error::refused(cause),
    }
}

impl Optimizer {
    /// Calls `visit` on all that `file` holds. Gives the reason for leaving it alone, if it holds anything.
    fn walk(
        &mut self,
        file: &[u8],
        mut visit: impl FnMut(&mut Self, &str, &[u8], Option<&Holder<'_>>) -> Result<()>,
    ) -> Result<Option<Reason>> {
        let Some(holder) = Holder::open(file, self.depth)? else { return Ok(None) };
        holder.walk(file, self.depth, &mut |label, bytes, holder| visit(self, label, bytes, holder))?;
        Ok(Some(holder.reason()))
    }

    /// Optimizes what `file`, which is no shader, holds. If that changes it, the new file is appended to `out`.
    pub(super) fn optimize_within(
        &mut self,
        file: &[u8],
        options: &Options,
        slot: &mut Slot,
        out: &mut Vec<u8>,
    ) -> Result<Outcome> {
        let Some(holder) = Holder::open(file, self.depth)? else { return Ok(Outcome::NotAShader) };
        let entries = &holder.contents.entries;
        let outcome = match holder.wrapper {
            Some(_) if options.emit != Emit::Same && entries.len() > 1 => {
                return Err(Error::refused(format!("a {} of several shaders cannot become one module", holder.name)));
            }
            Some(wrapper) => self.rewrite(file, wrapper, &holder.contents, options, slot, out)?,
            None => self.require_nothing_asked(file, &holder, options).map(|()| Outcome::NotAShader)?,
        };
        Ok(match outcome {
            // A copy must not get the name of the form that was asked for.
            Outcome::NotAShader if options.emit == Emit::Same => Outcome::PassedThrough(holder.reason()),
            outcome => outcome,
        })
    }

    fn rewrite(
        &mut self,
        file: &[u8],
        wrapper: &dyn Wrapper,
        contents: &Contents<'_>,
        options: &Options,
        slot: &mut Slot,
        out: &mut Vec<u8>,
    ) -> Result<Outcome> {
        let (inner, mut outcome) = (self.inner(), Outcome::NotAShader);
        let mut changed = Vec::with_capacity(contents.entries.len());
        for group in contents.entries.chunks(Self::GROUP) {
            for (entry, result) in group.iter().zip(inner.optimize_many(group, options)) {
                let optimized = result.map_err(|error| within(entry, &error))?;
                if optimized.outcome == Outcome::LeftOut {
                    return Err(within(entry, &Error::refused("a PDB cannot be stripped")));
                }
                optimized.timings.iter().for_each(|&timing| slot.clock.add(timing));
                if optimized.outcome == Outcome::Changed && optimized.statistics.old_signature == Some(Signature::Wrong)
                {
                    slot.signature = Some(Signature::Wrong);
                }
                changed.push((optimized.outcome == Outcome::Changed).then(|| optimized.bytes.to_vec()));
                slot.statistics.add(optimized.statistics, &optimized.outcome);
                outcome = std::cmp::max_by_key(optimized.outcome, outcome, rank);
            }
        }
        let new = changed.iter().zip(&contents.entries).map(|(new, old)| new.as_deref().unwrap_or(&old.bytes));
        let new: Vec<_> = new.collect();
        // A listing can show source that its shader no longer holds.
        let drops_listing = !contents.listings.is_empty() && options.strip.intersects(Strip::DEBUG | Strip::REFLECTION);
        if options.emit != Emit::Same && outcome != Outcome::NotAShader {
            out.extend_from_slice(new[0]);
        } else if outcome == Outcome::Changed || drops_listing {
            wrapper.rebuild(file, contents, &new, out);
        } else {
            return Ok(outcome);
        }
        Ok(Outcome::Changed)
    }

    /// A file that cannot be rewritten fails if the options ask for something that its shaders lack.
    fn require_nothing_asked(&mut self, file: &[u8], holder: &Holder<'_>, options: &Options) -> Result<()> {
        if options.may_ship_input() && !options.sign {
            return Ok(());
        }
        let cannot = |what: String| Err(Error::refused(format!("cannot {what}: {}", holder.reason())));
        holder.walk(file, self.depth, &mut |_, bytes, inner| {
            let held = match inner {
                Some(inner) => held_outside_shaders(bytes, inner),
                None if options.emit != Emit::Same && holder.foreign.is_none() => {
                    return cannot("emit a module".into());
                }
                None => match self.inspect_shader(bytes)? {
                    Some((info, _)) if options.sign && info.signature.is_some_and(|it| it != Signature::Signed) => {
                        return cannot("sign".into());
                    }
                    found => found.map_or(Strip::empty(), |(_, held)| held),
                },
            };
            if held.intersects(options.strip) { cannot(format!("strip {}", held & options.strip)) } else { Ok(()) }
        })
    }

    /// Checks what `file`, which is no shader, holds.
    pub(super) fn check_within(&mut self, file: &[u8]) -> Result<Outcome> {
        let mut outcome = Outcome::NotAShader;
        let reason = self.walk(file, |optimizer, _, bytes, holder| {
            let own = match holder {
                Some(holder) if holder.foreign.is_some() => Outcome::PassedThrough(holder.reason()),
                Some(_) => Outcome::NotAShader,
                None => optimizer.check(bytes)?,
            };
            if rank(&own) > rank(&outcome) {
                outcome = own;
            }
            Ok(())
        })?;
        Ok(reason.filter(|_| outcome == Outcome::NotAShader).map_or(outcome, Outcome::PassedThrough))
    }

    /// The listings of what `file`, which is no shader, holds. If there are several, a comment names each.
    pub(super) fn disassemble_within(&mut self, file: &[u8]) -> Result<String> {
        let mut listings = Vec::new();
        let reason = self.walk(file, |optimizer, label, bytes, holder| {
            if holder.is_none() {
                let mark = if Format::of(bytes) == Some(Format::Dxbc) { "//" } else { ";" };
                listings.push((format!("{mark} ==== {label} ====\n"), optimizer.disassemble(bytes)?));
            }
            Ok(())
        })?;
        match (listings.len(), reason) {
            (0, None) => Err(Error::refused("the file is no shader")),
            (0, Some(reason)) => Err(Error::refused(format!("cannot list the file: {reason}"))),
            (1, _) => Ok(listings.swap_remove(0).1),
            _ => Ok(listings.into_iter().map(|(title, listing)| title + &listing).collect::<Vec<_>>().join("\n")),
        }
    }

    /// Reports `file` if it is a shader or of a known kind, and then all that it holds, each with its bytes.
    #[cfg_attr(not(feature = "batch"), expect(dead_code))]
    pub(crate) fn inspect_all(&mut self, file: &[u8], mut report: impl FnMut(&[u8], Found)) -> Result<()> {
        if let Some(info) = self.inspect(file)? {
            report(file, Found::Shader(info));
            return Ok(());
        }
        let walked = self.walk(file, |optimizer, _, bytes, holder| {
            match holder {
                Some(holder) => report(bytes, Found::File(holder.name)),
                None => optimizer.inspect(bytes)?.into_iter().for_each(|info| report(bytes, Found::Shader(info))),
            }
            Ok(())
        });
        walked.map(drop)
    }
}

/// Of the outcomes of a file's shaders, the first with the highest rank is the file's.
fn rank(outcome: &Outcome) -> u8 {
    match outcome {
        Outcome::NotAShader | Outcome::LeftOut => 0,
        Outcome::Unchanged => 1,
        Outcome::PassedThrough(_) => 2,
        Outcome::Changed => 3,
    }
}

/// What `file` has that could be stripped, its shaders aside.
fn held_outside_shaders(file: &[u8], holder: &Holder<'_>) -> Strip {
    let shows = |text: &&str| holder.contents.listings.iter().any(|it| memmem::find(it, text.as_bytes()).is_some());
    match holder.foreign {
        Some(Foreign::Pdb) => Strip::DEBUG,
        Some(Foreign::SpirV) if wrappers::spirv_has_debug_info(file) => Strip::DEBUG,
        _ => LISTED.into_iter().filter(|(_, texts)| texts.iter().any(shows)).map(|(strip, _)| strip).collect(),
    }
}

impl Statistics {
    /// Adds the figures of one of a file's shaders.
    fn add(&mut self, own: Self, outcome: &Outcome) {
        let add = |sum: &mut Counts, own: Counts| {
            sum.instructions += own.instructions;
            sum.casts += own.casts;
        };
        add(&mut self.before, own.before);
        add(&mut self.after, own.after);
        let passed_through = if let Outcome::PassedThrough(reason) = outcome { Some(reason.clone()) } else { None };
        self.code_kept = self.code_kept.take().or(own.code_kept).or(passed_through);
        if own.verdict.is_some() && !matches!(self.verdict, Some(Verdict::NotJudged(_))) {
            self.verdict = own.verdict;
        }
    }
}
