//! Files, folders, stdin and archives. Archives are streamed in memory: nothing is written.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, IsTerminal as _, Read};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context as _, Error, Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;
use xdscope_console::text;

use super::budget::{Budget, HeaderLimited, MAX_DOCUMENT_BYTES, MAX_HEADER_BYTES, Metered};
use super::damage::{self, Damaged};
use super::{group, long_log};
use crate::formats::ztunnel::IsZtunnel;
use crate::formats::{document, snapshot_file};
use crate::proxy::Proxy;

/// Layers of gzip and tar. A `.tar.gz` is two.
const MAX_LAYERS: usize = 4;
const MAX_FOLDER_DEPTH: usize = 16;
/// Files in one folder tree or archive.
const MAX_FILES: usize = 100_000;
/// Once this much config is held as text, further dumps are kept packed.
const MAX_PLAIN_BYTES: usize = 8 << 20;
/// The parts of `istioctl bug-report` that are not about a proxy.
const OTHER_REPORT_FOLDERS: [&str; 5] = ["istio", "cluster", "analyze", "operator", "cni"];

#[derive(Default)]
pub struct Files {
    /// From files that were named one by one, which may all be of one proxy.
    loose: Vec<Proxy>,
    /// From folders and archives, where each folder is a proxy.
    members: Vec<Proxy>,
    /// Each is all of one proxy, and is joined to nothing.
    snapshots: Vec<Proxy>,
    pub keeps_documents: bool,
    errors: Vec<Error>,
    pub passed_over: Vec<Error>,
    files_seen: usize,
    /// The size of the dumps that are kept unpacked.
    plain_bytes: usize,
    budget: Rc<Budget>,
}

/// A file, or what lies inside one of its layers.
#[derive(Clone, Copy)]
struct Source<'a> {
    label: &'a str,
    /// Whether it was found in a folder or an archive, and so may be of any kind.
    is_member: bool,
    layers: usize,
    /// Zero where it is not known.
    size: u64,
}

impl<'a> Source<'a> {
    fn of(label: &'a str) -> Self {
        Self { label, is_member: false, layers: 0, size: 0 }
    }
}

impl Files {
    /// Takes out what istiod wrote, which must not be grouped as if a proxy had.
    pub fn take_istiods_answers(&mut self) -> Vec<Proxy> {
        let is_answer = |document: &mut Proxy| document.saved_answer.is_some();
        self.loose.extract_if(.., is_answer).chain(self.members.extract_if(.., is_answer)).collect()
    }

    pub fn finish(self, errors: &mut Vec<Error>) -> Vec<Proxy> {
        errors.extend(self.errors);
        let mut proxies = group::by_proxy(self.loose);
        proxies.extend(group::by_folder(self.members));
        proxies.extend(self.snapshots);
        proxies
    }

    pub fn read_stdin(&mut self) {
        if io::stdin().is_terminal() {
            self.errors.push(anyhow!("stdin is a terminal; pipe a dump in, or name a file"));
        } else {
            self.read_stream("stdin", &mut io::stdin().lock());
        }
    }

    pub fn read_stream(&mut self, label: &str, reader: &mut dyn Read) {
        self.read_source(label, |files| files.read_file(Source::of(label), reader));
    }

    pub fn read_path(&mut self, path: &Path) {
        let label = path.to_string_lossy();
        self.read_source(&label, |files| match path.is_dir() {
            true => files.read_folder(path, 0),
            false => files.read_named(path, false),
        });
    }

    fn read_source(&mut self, label: &str, read: impl FnOnce(&mut Self) -> Result<()>) {
        let outcomes = |files: &Self| {
            files.loose.len() + files.members.len() + files.snapshots.len() + files.errors.len()
        };
        let (before, passed_over) = (outcomes(self), self.passed_over.len());
        self.files_seen = 0;
        let result = read(self).and_then(|()| {
            if outcomes(self) == before && self.passed_over.len() > passed_over {
                self.passed_over.truncate(passed_over);
                return Err(IsZtunnel.into());
            }
            ensure!(
                outcomes(self) > before,
                "it holds no Envoy admin output, istioctl proxy-config output, bootstrap or proxy \
                 log; save a dump with `curl -s localhost:15000/config_dump` or \
                 `istioctl proxy-config all POD -o json`"
            );
            Ok(())
        });
        self.note_failure(label, result);
    }

    fn note_failure(&mut self, label: &str, result: Result<()>) {
        self.errors.extend(result.with_context(|| format!("cannot read {label}")).err());
    }

    fn count_file(&mut self) -> Result<()> {
        self.files_seen += 1;
        ensure!(
            self.files_seen <= MAX_FILES,
            "it holds more than the limit of {MAX_FILES} files; name one proxy's folder"
        );
        Ok(())
    }

    fn read_folder(&mut self, folder: &Path, depth: usize) -> Result<()> {
        ensure!(
            depth <= MAX_FOLDER_DEPTH,
            "its folders nest past the limit of {MAX_FOLDER_DEPTH}; name one proxy's folder"
        );
        let mut entries = Vec::new();
        for entry in folder.read_dir().context("check the folder's permissions")? {
            self.count_file()?;
            entries.push(entry?.path());
        }
        entries.sort();
        for path in entries {
            let label = path.to_string_lossy();
            // A link to a folder could loop, and a pipe or a device could block.
            if is_passed_over(&label) {
            } else if path.is_dir() && !path.is_symlink() {
                self.read_folder(&path, depth + 1)?;
            } else if path.is_file() {
                let read = self.read_named(&path, true);
                self.note_failure(&label, read);
            }
        }
        Ok(())
    }

    fn read_named(&mut self, path: &Path, is_member: bool) -> Result<()> {
        let mut file = File::open(path).map_err(|error| {
            anyhow!("{error}; name a file, a folder, an admin URL, pod/NAME, or - for stdin")
        })?;
        let (label, size) = (&path.to_string_lossy(), file.metadata()?.len());
        self.read_file(Source { is_member, size, ..Source::of(label) }, &mut file)
    }

    fn read_file(&mut self, source: Source<'_>, reader: &mut dyn Read) -> Result<()> {
        self.budget = Rc::default();
        let mut reader = Metered { reader, budget: self.budget.clone(), expands: false };
        let before = (self.members.len(), self.errors.len(), self.snapshots.len());
        let read = self.unpack(source, &mut reader);
        // A checksum comes at the end, so what was read before it failed may be wrong anywhere.
        if read.as_ref().is_err_and(Error::is::<Damaged>) {
            self.members.truncate(before.0);
            self.errors.truncate(before.1);
            self.snapshots.truncate(before.2);
        }
        read
    }

    fn unpack(&mut self, source: Source<'_>, reader: &mut dyn Read) -> Result<()> {
        let Source { label, is_member, layers, .. } = source;
        ensure!(
            layers <= MAX_LAYERS,
            "archives nest past the limit of {MAX_LAYERS} layers; unpack the outer ones first"
        );
        let mut bytes = Vec::new();
        reader.take(512).read_to_end(&mut bytes).map_err(|error| self.explain(error))?;
        if bytes.starts_with(b"\x1f\x8b") {
            let inner = Source { layers: layers + 1, size: 0, ..source };
            return self.read_gzip(inner, &mut bytes.as_slice().chain(reader));
        }
        if bytes.get(257..262) == Some(b"ustar") {
            return self.read_tar(label, &mut bytes.as_slice().chain(reader), layers + 1);
        }
        let other_archives: [&[u8]; 4] = [b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh"];
        if other_archives.iter().any(|magic| bytes.starts_with(magic)) {
            ensure!(is_member, "of archives only gzip and tar are read; unpack it first");
            return Ok(());
        }
        // Passes over a binary member, such as a core dump. Text has no run of zeros, even in
        // UTF-16.
        if is_member && bytes.windows(4).any(|run| run == [0; 4]) {
            return Ok(());
        }
        let head = reader.take(long_log::HEAD_BYTES).read_to_end(&mut bytes);
        if head.map_err(|error| self.explain(error))? as u64 == long_log::HEAD_BYTES
            && long_log::is_start(&bytes)
        {
            let mut lines = BufReader::new(bytes.as_slice().chain(reader));
            let (logs, rest) = long_log::read(&mut lines).map_err(|error| self.explain(error))?;
            self.keep(document::labelled(label, logs), is_member);
            return self.read_whole(Source { size: 0, ..source }, rest, &mut lines);
        }
        ensure!(
            is_member || !bytes.is_empty(),
            "it is empty; check that the command that wrote it worked"
        );
        self.read_whole(source, bytes, reader)
    }

    /// `bytes` are those that have been read already.
    fn read_whole(
        &mut self,
        Source { label, is_member, size, .. }: Source<'_>,
        mut bytes: Vec<u8>,
        reader: &mut dyn Read,
    ) -> Result<()> {
        if let Err(too_large) = check_size(size) {
            self.note_failure(label, Err(too_large));
            return Ok(());
        }
        // One long `read_to_end` would fill the vector's spare capacity with zeros, and so make up
        // to twice the file resident. Reading in pieces avoids that.
        while reader.take(1 << 20).read_to_end(&mut bytes).map_err(|e| self.explain(e))? > 0 {
            check_size(bytes.len() as u64)?;
        }
        if let Some(read) = snapshot_file::read(label, &text::to_utf8(&bytes)) {
            let read = read.map(|mut proxy| {
                self.make_room(&mut proxy);
                self.snapshots.push(proxy);
            });
            self.note_failure(label, read);
            return Ok(());
        }
        match document::read(label, bytes) {
            Ok(documents) => self.keep(documents, is_member),
            // An ambient mesh's bug report has a ztunnel for each node, beside its Envoys.
            Err(error) if is_member && error.is::<IsZtunnel>() => {
                self.passed_over.push(error.context(format!("passed over {label}")));
            }
            Err(error) => self.note_failure(label, Err(error)),
        }
        Ok(())
    }

    fn keep(&mut self, mut documents: Vec<Proxy>, is_member: bool) {
        documents.iter_mut().for_each(|document| self.make_room(document));
        if is_member { &mut self.members } else { &mut self.loose }.extend(documents);
    }

    /// Drops or packs the text of a document that has been read.
    fn make_room(&mut self, document: &mut Proxy) {
        if !self.keeps_documents {
            document.parts.clear();
        }
        for text in &mut document.config_texts {
            if self.plain_bytes > MAX_PLAIN_BYTES {
                text.pack();
            }
            self.plain_bytes += text.plain_bytes();
        }
    }

    fn read_gzip(&mut self, source: Source<'_>, reader: &mut dyn Read) -> Result<()> {
        let reader = MultiGzDecoder::new(reader);
        let mut gzip = Metered { reader, budget: self.budget.clone(), expands: true };
        self.unpack(source, &mut gzip)?;
        // An archive stops at its own end marker, and gzip's checksum lies beyond that. What
        // follows the checksum has no header: it is the padding that tar writes to a pipe.
        match io::copy(&mut gzip, &mut io::sink()) {
            Err(error) if gzip.reader.header().is_some() => Err(self.explain(error)),
            _ => Ok(()),
        }
    }

    fn read_tar(&mut self, label: &str, reader: &mut dyn Read, layers: usize) -> Result<()> {
        let left = Cell::new(MAX_HEADER_BYTES);
        let mut archive = tar::Archive::new(HeaderLimited { reader, left: &left });
        for entry in archive.entries()? {
            self.count_file()?;
            let mut entry = entry.map_err(|error| self.explain(error))?;
            left.set(u64::MAX);
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let path = path.trim_start_matches("./");
            let is_file = entry.header().entry_type().is_file();
            if is_file && entry.size() > 0 && !is_passed_over(path) {
                let member = format!("{label}/{path}");
                let source = Source { label: &member, is_member: true, layers, size: entry.size() };
                self.unpack(source, &mut entry)?;
            }
            // Only a regular file is read to its end. A sparse member could expand without limit.
            if is_file {
                io::copy(&mut entry, &mut io::sink()).map_err(|error| self.explain(error))?;
            }
            left.set(
                MAX_HEADER_BYTES
                    + if is_file { 0 } else { entry.header().entry_size()?.min(1 << 40) },
            );
        }
        Ok(())
    }

    fn explain(&self, error: io::Error) -> Error {
        damage::explain(error, self.budget.stored.get())
    }
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_DOCUMENT_BYTES {
        bail!(
            "it is over the limit of {} MiB for one document; save it in parts, with \
             /config_dump?resource=...",
            MAX_DOCUMENT_BYTES >> 20
        );
    }
    Ok(())
}

fn is_passed_over(path: &str) -> bool {
    let parts: Vec<&str> = path.split('/').collect();
    parts.last().is_some_and(|name| name.starts_with('.'))
        || parts.windows(2).any(|p| p[0] == "bug-report" && OTHER_REPORT_FOLDERS.contains(&p[1]))
}
