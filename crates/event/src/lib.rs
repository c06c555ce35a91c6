#![doc = include_str!("../README.md")]

pub mod code;
pub mod form;
pub mod literal;
pub mod named;
pub mod query;
pub mod route;
pub mod script;

use serde::{Deserialize, Serialize};
pub use serde_json::{Value, json};

/// Which RPG Maker a project is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Engine {
    Ace,
    Mv,
    Mz,
}

/// One row of an event's list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// One of [`code`].
    pub code: u32,
    /// How many branches it stands in.
    #[serde(default)]
    pub indent: u32,
    /// As the engine orders them.
    #[serde(default)]
    pub parameters: Vec<Value>,
    /// Whether MZ's editor has it folded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collapsed: Option<bool>,
}

impl Command {
    /// A command at the outermost level. `parameters` is an array.
    pub fn new(code: u32, parameters: Value) -> Self {
        let parameters = if let Value::Array(parameters) = parameters { parameters } else { Vec::new() };
        Self { code, parameters, ..Self::default() }
    }

    /// A parameter, or null if the list is shorter.
    pub fn get(&self, position: usize) -> &Value {
        self.parameters.get(position).unwrap_or(&Value::Null)
    }

    /// A parameter as a number. True is 1, and anything else 0.
    pub fn int(&self, position: usize) -> i64 {
        int(self.get(position))
    }

    /// A parameter as a number of something in the database, or 0.
    pub fn id(&self, position: usize) -> u32 {
        self.int(position).try_into().unwrap_or(0)
    }

    /// Whether a parameter is true or other than zero.
    pub fn flag(&self, position: usize) -> bool {
        self.int(position) != 0
    }

    /// A parameter as text, or nothing.
    pub fn text(&self, position: usize) -> &str {
        self.get(position).as_str().unwrap_or_default()
    }

    /// Reads a command from its JSON.
    pub fn from_row(row: &str) -> Option<Self> {
        serde_json::from_str(row).ok()
    }

    /// The command as a story spells it raw: `[201] [0, 3, 8, 6, 0, 0]`.
    pub fn raw(&self) -> String {
        format!("[{}] {}", self.code, literal::print_list(&self.parameters))
    }
}

/// A value as a number. True is 1, and anything else 0.
pub fn int(value: &Value) -> i64 {
    value.as_i64().or(value.as_bool().map(i64::from)).unwrap_or(0)
}
