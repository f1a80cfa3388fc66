//! Taking each output to its destination.

use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::{fs, io};

use super::input::{Group, Input, View};
use super::layout::{Layout, new_extension, resolve};
use super::output::{Body, Lineage, Staging, sweep};
use super::walk::Entry;
use super::{DISTURBED, Destination, Error, Record, Sources, Status, path_text};
use crate::{Emit, Format, Options};

/// The destination, made ready. All threads share it.
pub(super) struct Delivery<'a> {
    destination: &'a Destination,
    layout: &'a Layout,
    staging: Option<Staging>,
    /// Whether this run made the output folder, so that there is nothing in it to compare with.
    fresh: bool,
    keeps_empty_folders: bool,
}

impl<'a> Delivery<'a> {
    pub fn new(destination: &'a Destination, layout: &'a Layout, sources: &Sources) -> Result<Self, Error> {
        let output = &layout.output;
        let (staging, fresh) = match destination {
            Destination::Folder(path) => {
                let fresh = !output.exists();
                fs::create_dir_all(output).map_err(Error::at(path))?;
                (Some(Staging::within(output)), fresh)
            }
            Destination::File(_) => (Some(Staging::beside(output)), false),
            Destination::Stream(_) | Destination::InPlace => (None, false),
        };
        Ok(Self { destination, layout, staging, fresh, keeps_empty_folders: sources.takes_everything() })
    }
}

/// One thread's part in a delivery.
pub(super) struct Courier<'a> {
    delivery: &'a Delivery<'a>,
    options: &'a Options,
    /// The folder that the last output went to.
    ready_folder: Option<PathBuf>,
    scratch: Vec<u8>,
}

impl<'a> Courier<'a> {
    pub fn new(delivery: &'a Delivery<'a>, options: &'a Options) -> Self {
        Self { delivery, options, ready_folder: None, scratch: Vec::new() }
    }

    /// Delivers `output` if the record says that the shader changed, and otherwise the input, if there is one.
    /// Notes in the record how that went.
    pub fn deliver(&mut self, mut record: Record, group: &Group, input: &Input, output: &[u8]) -> Record {
        let status = record.facts.status;
        let body = if status == Status::Changed { Some(Body::Bytes(output)) } else { group.original(input) };
        let Some(body) = body.filter(|_| !record.fail_if_disturbed(input)) else { return record };
        let (path, result) = match self.delivery.destination {
            Destination::Folder(folder) => {
                let mut path = folder.join(&input.found.name);
                if let Some(extension) = new_extension(&path, self.options)
                    && self.has_new_form(status, group.view(input), output)
                {
                    path.set_extension(extension);
                }
                let result = self.write(&path, input, body);
                (Some(path), result)
            }
            Destination::File(path) => (Some(path.clone()), self.write(&self.delivery.layout.output, input, body)),
            Destination::InPlace => (Some(record.input.clone()), replace(input, body, status)),
            Destination::Stream(stream) => {
                let mut stream = stream.lock().unwrap_or_else(PoisonError::into_inner);
                (None, body.write_to(&mut *stream).and_then(|()| stream.flush()).map(|()| true))
            }
        };
        match result {
            Ok(written) => (record.output, record.written) = (path, written),
            // The reader has all that it wants.
            Err(error) if path.is_none() && error.kind() == io::ErrorKind::BrokenPipe => {}
            Err(error) => {
                record.fail(format!("cannot write {}: {error}", path.map_or("the output".into(), |p| path_text(&p))));
            }
        }
        record
    }

    /// A shader that was copied as it came keeps its name, and so does DXIL in a file named `.dxbc`.
    fn has_new_form(&self, status: Status, input: View, output: &[u8]) -> bool {
        match (status, self.options.emit, input) {
            (Status::Changed, Emit::Same, View::Bytes(input)) => Format::of(input) != Format::of(output),
            (Status::Changed | Status::Unchanged, Emit::Bitcode | Emit::Text, _) => true,
            _ => false,
        }
    }

    /// Mirrors a folder of the input, or sweeps up after a run that was killed. Gives a record only on failure.
    pub fn visit_folder(&mut self, input: &Input) -> Option<Record> {
        match (self.delivery.destination, &input.found.entry) {
            (Destination::InPlace, Entry::Leftover) => sweep(&input.found.path),
            (Destination::Folder(folder), Entry::Folder) if self.delivery.keeps_empty_folders => {
                let path = folder.join(&input.found.name);
                let error = self.prepare(&path).err()?;
                let mut record = Record::new(input);
                record.fail(format!("cannot make {}: {error}", path_text(&path)));
                return Some(record);
            }
            _ => {}
        }
        None
    }

    fn prepare(&mut self, folder: &Path) -> io::Result<()> {
        if self.ready_folder.as_ref().is_none_or(|ready| ready.as_os_str() != folder.as_os_str()) {
            if !self.delivery.fresh && self.delivery.layout.is_in_an_input(&resolve(folder)?) {
                return Err(io::Error::other("it leads into an input folder"));
            }
            fs::create_dir_all(folder)?;
            self.ready_folder = Some(folder.to_owned());
        }
        Ok(())
    }

    /// Says whether the file had to be written.
    fn write(&mut self, path: &Path, input: &Input, body: Body) -> io::Result<bool> {
        self.prepare(path.parent().unwrap_or(path))?;
        if !self.delivery.fresh
            && let Ok(existing) = fs::symlink_metadata(path)
        {
            if !existing.is_file() && !existing.is_symlink() {
                return Err(io::Error::other("something that is not a file has that name"));
            }
            if existing.is_file() && existing.len() == body.len() && body.is_in(path, &mut self.scratch) {
                return Ok(false);
            }
        }
        let lineage = Lineage { source: input.metadata.as_ref(), replaces: false };
        let staging = self.delivery.staging.as_ref().expect("folders and files have a staging folder");
        staging.publish(path, lineage, &mut |file| body.write_to(file))?;
        Ok(true)
    }
}

/// Replaces an input, if it changed. Says whether it did.
fn replace(input: &Input, body: Body, status: Status) -> io::Result<bool> {
    let changed = status == Status::Changed;
    // No walk comes upon what a killed run left beside a file that is named, so its staging is swept in any case.
    let (Some(original), true) = (&input.metadata, changed || input.found.named) else { return Ok(false) };
    let path = input.found.path.canonicalize()?;
    let staging = Staging::beside(&path);
    if changed {
        staging.publish(&path, Lineage { source: Some(original), replaces: true }, &mut |file| {
            body.write_to(file)?;
            if input.is_still(&fs::metadata(&path)?) { Ok(()) } else { Err(io::Error::other(DISTURBED)) }
        })?;
    }
    Ok(changed)
}
