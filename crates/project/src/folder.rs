//! Finds a project's data, and says what is wrong with a file of it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use storyproof_diagnostic::{Code, Diagnostic, Sources, read_bytes};

use crate::ruby;

/// Where a project's files are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// The project's own folder.
    pub root: PathBuf,
    /// Its data folder, from there.
    pub data: String,
    /// Whether the files are VX Ace's.
    pub is_ace: bool,
}

/// Why a project cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub message: String,
    /// What to do.
    pub help: &'static str,
}

/// A map's file, without the extension.
pub fn map_file(id: u32) -> String {
    format!("Map{id:03}")
}

const ARCHIVES: [&str; 3] = ["Game.rgss3a", "package.nw", "app.asar"];
const RESTORE: &str = "restore it from a backup, or save the project again in the editor";

impl Folder {
    /// The project that `path` is, or is the data folder or the project file of. It need not be whole.
    pub fn find(path: &Path) -> Option<Self> {
        let has_extension = |path: &Path, wanted: &[&str]| {
            path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
        };
        let parent = || path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        let root = if has_extension(path, &["rpgproject", "rmmzproject", "rvproj2"]) { parent() } else { path };
        let holds_data = |(root, data): (&Path, &str)| {
            let files = root.join(data).read_dir().ok()?.flatten().map(|entry| entry.path());
            let is_data = |file: &PathBuf| {
                let stem = file.file_stem().unwrap_or_default();
                ["System", "MapInfos", "CommonEvents", "Map001", "Tilesets"].iter().any(|name| stem == *name)
                    && has_extension(file, &["json", "rvdata2", "jsonc", "rpgdata"])
            };
            let is_ace = files.filter(is_data).map(|file| has_extension(&file, &["rvdata2"])).max()?;
            Some(Self { root: root.into(), data: data.into(), is_ace })
        };
        let own_name = path.file_name().and_then(|name| name.to_str()).map(|name| (parent(), name));
        let folders =
            ["data", "www/data", "Data"].map(|data| (root, data)).into_iter().chain(own_name).chain([(root, ".")]);
        folders.into_iter().find_map(holds_data).or_else(|| {
            let archive = ARCHIVES.iter().position(|archive| root.join(archive).exists())?;
            Some(Self {
                root: root.into(),
                data: if archive == 0 { "Data" } else { "data" }.into(),
                is_ace: archive == 0,
            })
        })
    }

    /// A data file's path from the root.
    pub fn name(&self, file: &str) -> String {
        format!("{}/{file}.{}", self.data, if self.is_ace { "rvdata2" } else { "json" })
    }

    /// A data file's whole path.
    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(self.name(file))
    }

    pub(crate) fn bytes(&self, file: &str) -> Result<Vec<u8>, Flaw> {
        let path = self.path(file);
        read_bytes(&path).map_err(|error| {
            let archive = ARCHIVES.iter().map(|archive| self.root.join(archive)).find(|archive| archive.exists());
            match (error.kind(), archive) {
                (std::io::ErrorKind::NotFound, Some(archive)) => Flaw {
                    message: format!("this game's data is encrypted or packed in `{}`", archive.display()),
                    path: archive,
                    help: "use the project that the game was built from",
                },
                (std::io::ErrorKind::NotFound, _) => {
                    Flaw { message: format!("`{}` is missing from the project", path.display()), path, help: RESTORE }
                }
                _ => Flaw { message: format!("`{}` cannot be read: {error}", path.display()), path, help: RESTORE },
            }
        })
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, file: &str) -> Result<T, Flaw> {
        self.parse(file, &self.bytes(file)?)
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, file: &str, bytes: &[u8]) -> Result<T, Flaw> {
        let parsed = if self.is_ace {
            ruby::read(bytes).and_then(|value| serde_json::from_value(value).map_err(|error| error.to_string()))
        } else {
            let mut sources = Sources::default();
            let not_text =
                |sources: &Sources, span| format!("line {} is not UTF-8; save it as UTF-8", sources.line(span));
            let text = sources.decode(file, bytes).map_err(|mistake| not_text(&sources, mistake.span));
            text.and_then(|_| serde_json::from_str(&sources.files[0].text).map_err(|error| error.to_string()))
        };
        parsed.map_err(|reason| self.damaged(file, reason))
    }

    pub(crate) fn damaged(&self, file: &str, reason: String) -> Flaw {
        let path = self.path(file);
        Flaw {
            message: format!("`{}` is cut short, encrypted or damaged: {reason}", path.display()),
            path,
            help: RESTORE,
        }
    }
}

impl Flaw {
    pub(crate) fn no_project(path: &Path) -> Self {
        let help = "give the folder that holds `data`, `www/data` or `Data`; VX Ace, MV and MZ are read";
        Self { path: path.into(), message: format!("`{}` is not an RPG Maker project", path.display()), help }
    }

    /// The same as a diagnostic, which points at a name added to `sources`.
    pub fn diagnostic(&self, sources: &mut Sources) -> Diagnostic {
        let name = self.path.strip_prefix(&sources.root).unwrap_or(&self.path).display().to_string();
        Diagnostic::new(Code::BadProject, sources.mention(&name), &self.message).about(name).help(self.help)
    }
}
