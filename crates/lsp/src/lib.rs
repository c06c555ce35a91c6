#![doc = include_str!("../README.md")]

mod complete;
mod describe;
mod place;
mod rename;
mod workspace;

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::PathBuf,
};

use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use serde_json::{Value, json};

use crate::{place::Places, workspace::Workspace};

/// The files that are open in an editor, and their worlds.
#[derive(Default)]
pub struct Server {
    open: BTreeMap<PathBuf, String>,
    /// By the folder with the manifest, or by the file if it is a world by itself.
    worlds: BTreeMap<PathBuf, Workspace>,
    /// The worlds that have changed since they were compiled.
    stale: BTreeSet<PathBuf>,
    /// The diagnostics that are still to be sent.
    news: Vec<Value>,
}

impl Server {
    /// Takes a notification.
    pub fn notice(&mut self, method: &str, parameters: &Value) {
        let Some(path) = place::path_of(&parameters["textDocument"]["uri"]) else { return };
        let changed = parameters["contentChanges"].as_array().and_then(|changes| changes.last());
        match (method, changed.unwrap_or(&parameters["textDocument"])["text"].as_str()) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                _ = self.open.insert(path.clone(), text.into())
            }
            ("textDocument/didClose", _) => _ = self.open.remove(&path),
            _ => {}
        }
        self.stale.extend(workspace::root_of(&path));
    }

    fn refresh(&mut self) {
        for root in std::mem::take(&mut self.stale) {
            let mut world = Workspace::read(&root, &self.open, self.worlds.remove(&root));
            self.news.extend(world.changed_diagnostics());
            self.worlds.insert(root, world);
        }
    }

    /// The parameters of `publishDiagnostics` for each file whose findings have changed.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        self.refresh();
        std::mem::take(&mut self.news)
    }

    /// Answers a request.
    pub fn answer(&mut self, method: &str, parameters: &Value) -> Result<Value, (ErrorCode, String)> {
        self.refresh();
        let path = place::path_of(&parameters["textDocument"]["uri"]).unwrap_or_default();
        let world = workspace::root_of(&path).and_then(|root| self.worlds.get(&root));
        let Some((world, file)) = world.and_then(|world| Some((world, world.file(&path)?))) else {
            return Ok(Value::Null);
        };
        let cursor = world.sources.span_at(file, &parameters["position"]);
        let found = || world.symbol_at(cursor);
        Ok(match method.trim_start_matches("textDocument/") {
            "completion" => world.completions(cursor).into(),
            "definition" => found().and_then(|(_, symbol)| world.definition(symbol)).map(|span| world.sources.location(span)).into(),
            "references" => {
                let declared = found().and_then(|(_, symbol)| world.definition(symbol)).filter(|_| parameters["context"]["includeDeclaration"] == true);
                declared.into_iter().chain(found().into_iter().flat_map(|(_, symbol)| world.uses(symbol))).map(|span| world.sources.location(span)).collect()
            }
            "hover" => found().map(|(span, symbol)| json!({"contents": {"kind": "plaintext", "value": world.describe(symbol)}, "range": world.sources.range(span)})).into(),
            "prepareRename" => found().map(|(span, _)| world.sources.range(span)).into(),
            "rename" => {
                let renamed = found().ok_or("there is no name here".into()).and_then(|(_, symbol)| world.rename(symbol, parameters["newName"].as_str().unwrap_or_default()));
                renamed.map_err(|reason| (ErrorCode::RequestFailed, reason))?
            }
            "documentSymbol" => world.outline(file).into(),
            "formatting" => world.formatting(file).into(),
            _ => return Err((ErrorCode::MethodNotFound, format!("`{method}` is not offered"))),
        })
    }
}

/// Serves an editor on standard input and output until it leaves.
pub fn serve() -> io::Result<()> {
    let ((connection, threads), mut server) = (Connection::stdio(), Server::default());
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "completionProvider": {"triggerCharacters": ["[", ":", ".", "(", "`", "【", "："]},
        "definitionProvider": true, "referencesProvider": true, "hoverProvider": true, "renameProvider": {"prepareProvider": true},
        "documentSymbolProvider": true, "documentFormattingProvider": true,
    });
    connection.initialize(capabilities).map_err(io::Error::other)?;
    let send = |message: Message| connection.sender.send(message).map_err(io::Error::other);
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request).map_err(io::Error::other)? => break,
            Message::Request(request) => {
                send(Message::Response(match server.answer(&request.method, &request.params) {
                    Ok(result) => Response::new_ok(request.id, result),
                    Err((code, reason)) => Response::new_err(request.id, code as i32, reason),
                }))?
            }
            Message::Notification(notification) => server.notice(&notification.method, &notification.params),
            Message::Response(_) => {}
        }
        // Of a burst of keys, only the last is worth compiling.
        if connection.receiver.is_empty() {
            for parameters in server.diagnostics() {
                send(Notification::new("textDocument/publishDiagnostics".into(), parameters).into())?;
            }
        }
    }
    drop(connection);
    threads.join()
}
