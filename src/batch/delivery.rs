//! Taking each output to its destination.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::{fs, io};

use super::input::{Group, Input, View};
use super::layout::{Layout, new_extension};
use super::output::{Access, Body, Staging, remove_staging};
use super::paths::{is_same_file, resolve};
use super::walk::Entry;
use super::{CHANGED_WHILE_READ, Cook, Destination, Error, Record, Sources, Status, path_text};
use crate::{Emit, Format};

/// The destination, made ready. All threads share it.
pub(super) struct Delivery<'a> {
    cook: &'a Cook,
    layout: &'a Layout,
    staging: Option<Staging>,
    /// Whether this run made the output folder, so that there is nothing in it to compare with.
    is_fresh: bool,
    mirrors_inputs: bool,
    keeps_empty_folders: bool,
}

impl<'a> Delivery<'a> {
    pub fn new(cook: &'a Cook, layout: &'a Layout, sources: &Sources, mirrors_inputs: bool) -> Result<Self, Error> {
        let output = &layout.output;
        let (staging, is_fresh) = match &cook.destination {
            Destination::Folder(path) => {
                let is_fresh = !output.exists();
                fs::create_dir_all(output).map_err(Error::at(path))?;
                (Some(Staging::within(output)), is_fresh)
            }
            Destination::File(_) => (Some(Staging::beside(output)), false),
            Destination::Stream(_) | Destination::InPlace => (None, false),
        };
        let keeps_empty_folders = mirrors_inputs && sources.takes_everything();
        Ok(Self { cook, layout, staging, is_fresh, mirrors_inputs, keeps_empty_folders })
    }
}

/// One thread's part in a delivery.
pub(super) struct OutputWriter<'a> {
    delivery: &'a Delivery<'a>,
    /// The name of the folder that the last output went to.
    ready_folder: Option<PathBuf>,
    /// The parts of the last name that was checked, each with where the name up to there leads.
    checked: Vec<(OsString, PathBuf)>,
    scratch: Vec<u8>,
}

impl<'a> OutputWriter<'a> {
    pub fn new(delivery: &'a Delivery<'a>) -> Self {
        Self { delivery, ready_folder: None, checked: Vec::new(), scratch: Vec::new() }
    }

    /// Delivers `output` if the record says that the shader changed, and otherwise the input, if that may stand in for
    /// it. Notes in the record how that went.
    pub fn deliver(&mut self, mut record: Record, group: &Group, input: &Input, output: &[u8]) -> Record {
        let (status, cook) = (record.facts.status, self.delivery.cook);
        let body = if status == Status::Changed { Some(Body::Bytes(output)) } else { group.original(input) };
        let Some(body) = body.filter(|_| !record.fail_if_changed(input)) else { return record };
        let body = Some(body).filter(|_| self.has_output(status, input));
        let (path, result) = match (&cook.destination, body) {
            (Destination::Folder(folder), _) => {
                let own_name = &input.found.name;
                let new_name = new_extension(own_name, &cook.options).map(|new| own_name.with_extension(new));
                let has_new_form = body.is_some() && self.has_new_form(status, group.view(input), output);
                let name = new_name.as_ref().filter(|_| has_new_form).unwrap_or(own_name);
                let mut result = self.put_in_folder(folder, name, input, body);
                // What an earlier run made of this shader must not be taken for the new output.
                if let Some(stale) = new_name.as_ref().filter(|&new| new != name && status != Status::NotAShader) {
                    result = result.and_then(|written| self.put_in_folder(folder, stale, input, None).map(|_| written));
                }
                (Some(folder.join(name)), result)
            }
            (Destination::File(path), _) => (Some(path.clone()), self.put_in_file(input, body)),
            (Destination::InPlace, _) => {
                (Some(record.input.clone()), replace(input, body.filter(|_| status == Status::Changed)))
            }
            (Destination::Stream(stream), Some(body)) => {
                let mut stream = stream.lock().unwrap_or_else(PoisonError::into_inner);
                (None, body.write_to(&mut *stream).and_then(|()| stream.flush()).map(|()| true))
            }
            (Destination::Stream(_), None) => (None, Ok(false)),
        };
        match result {
            Ok(written) => {
                let is_in_place = matches!(cook.destination, Destination::InPlace);
                (record.output, record.written) = (path.filter(|_| body.is_some() || is_in_place), written);
                record.output_fingerprint = body.filter(|_| cook.prune).and_then(|body| body.fingerprint().ok());
            }
            // The reader has all that it wants.
            Err(error) if path.is_none() && error.kind() == io::ErrorKind::BrokenPipe => {}
            Err(error) => {
                record.fail(format!("cannot write {}: {error}", path.map_or("the output".into(), |p| path_text(&p))));
            }
        }
        record
    }

    fn has_output(&self, status: Status, input: &Input) -> bool {
        let Delivery { cook: Cook { options, destination, .. }, mirrors_inputs, .. } = self.delivery;
        // In a folder a copy keeps its extension, and so is not taken for the form that was asked for.
        let keeps_its_name = || {
            let has_other_extension = input.found.name.extension().is_none_or(|own| own != options.emit.name());
            matches!(destination, Destination::Folder(_)) && options.strip.is_empty() && has_other_extension
        };
        match status {
            Status::Changed | Status::Unchanged | Status::PassedThrough => true,
            Status::NotAShader => *mirrors_inputs,
            Status::Failed => *mirrors_inputs && (options.may_ship_input() || keeps_its_name()),
            Status::Skipped => false,
        }
    }

    /// A file that failed or is no shader keeps its name, and so does DXIL in a file named `.dxbc`.
    fn has_new_form(&self, status: Status, input: View, output: &[u8]) -> bool {
        match (status, self.delivery.cook.options.emit, input) {
            (Status::Changed, Emit::Same, View::Bytes(input)) => Format::of(input) != Format::of(output),
            (Status::Changed | Status::Unchanged | Status::PassedThrough, emit, _) => emit != Emit::Same,
            _ => false,
        }
    }

    /// Mirrors a folder of the input, or removes what a killed run left. Gives a record only on failure.
    pub fn visit_folder(&mut self, input: &Input) -> Option<Record> {
        match (&self.delivery.cook.destination, &input.found.entry) {
            (Destination::InPlace, Entry::Leftover) => remove_staging(&input.found.path),
            (Destination::Folder(folder), Entry::Folder) if self.delivery.keeps_empty_folders => {
                let error = self.prepare(folder, &input.found.name).err()?;
                let mut record = Record::new(input);
                record.fail(format!("cannot make {}: {error}", path_text(&folder.join(&input.found.name))));
                return Some(record);
            }
            _ => {}
        }
        None
    }

    /// Makes the folder `name` under the output folder `root`.
    fn prepare(&mut self, root: &Path, name: &Path) -> io::Result<()> {
        if self.ready_folder.as_ref().is_none_or(|ready| ready.as_os_str() != name.as_os_str()) {
            if !self.delivery.is_fresh && self.leads_into_an_input(name)? {
                return Err(io::Error::other("it leads into an input folder"));
            }
            fs::create_dir_all(root.join(name))?;
            self.ready_folder = Some(name.to_owned());
        }
        Ok(())
    }

    /// Looks only at the parts of `name` that the last one did not have, so a deep tree costs one call for each folder.
    fn leads_into_an_input(&mut self, name: &Path) -> io::Result<bool> {
        let layout = self.delivery.layout;
        let shared = self.checked.iter().zip(name).take_while(|(known, part)| known.0 == *part).count();
        self.checked.truncate(shared);
        for part in name.iter().skip(shared) {
            let path = self.checked.last().map_or(&layout.output, |parent| &parent.1).join(part);
            self.checked.push((part.to_owned(), if path.is_symlink() { resolve(&path)? } else { path }));
        }
        Ok(layout.is_in_an_input(self.checked.last().map_or(&layout.output, |folder| &folder.1)))
    }

    /// Writes the file `name`; or, with no body, sees that there is none. Says whether it was written.
    fn put_in_folder(&mut self, root: &Path, name: &Path, input: &Input, body: Option<Body>) -> io::Result<bool> {
        let (path, folder) = (root.join(name), name.parent().unwrap_or(name));
        if let Some(body) = body {
            self.prepare(root, folder)?;
            return self.write(&path, input, body);
        }
        let Delivery { is_fresh, layout, .. } = self.delivery;
        let is_another_output = layout.is_contested(name) && name != input.found.name;
        if !is_fresh && !is_another_output && !self.leads_into_an_input(folder)? {
            remove_output(&path, input)?;
        }
        Ok(false)
    }

    fn put_in_file(&mut self, input: &Input, body: Option<Body>) -> io::Result<bool> {
        let path = &self.delivery.layout.output;
        let Some(body) = body else { return remove_output(path, input).map(|()| false) };
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        self.write(path, input, body)
    }

    /// Says whether the file had to be written.
    fn write(&mut self, path: &Path, input: &Input, body: Body) -> io::Result<bool> {
        let access = input.metadata.as_ref().map_or(Access::Default, Access::Like);
        if !self.delivery.is_fresh
            && let Ok(existing) = fs::symlink_metadata(path)
        {
            if !existing.is_file() && !existing.is_symlink() {
                return Err(io::Error::other("something that is not a file has that name"));
            }
            let may_be_right = existing.is_file() && existing.len() == body.len() && access.allows(&existing);
            if may_be_right && body.is_in(path, &mut self.scratch) {
                return Ok(false);
            }
        }
        let staging = self.delivery.staging.as_ref().expect("folders and files have a staging folder");
        staging.publish(path, access, &mut |file| body.write_to(file))?;
        Ok(true)
    }
}

/// Removes the file that this run would have overwritten, had `input` given an output. It is never the input itself.
fn remove_output(path: &Path, input: &Input) -> io::Result<()> {
    if path.is_file() && !is_same_file(path, &input.found.path) { fs::remove_file(path) } else { Ok(()) }
}

/// Replaces an input, if there is something new. Says whether it did.
fn replace(input: &Input, new: Option<Body>) -> io::Result<bool> {
    // No walk comes upon what a killed run left beside a file that is named, so its staging is removed in any case.
    let (Some(original), true) = (&input.metadata, new.is_some() || input.found.named) else { return Ok(false) };
    // A link is followed only if it is named. Resolving costs a system call for each folder on the way.
    let path = if input.found.named { input.found.path.canonicalize()? } else { input.found.path.clone() };
    let staging = Staging::beside(&path);
    let Some(body) = new else { return Ok(false) };
    staging.publish(&path, Access::Replacing(original), &mut |file| {
        body.write_to(file)?;
        if input.is_still(&fs::metadata(&path)?) { Ok(()) } else { Err(io::Error::other(CHANGED_WHILE_READ)) }
    })?;
    Ok(true)
}
