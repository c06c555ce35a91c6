//! Finds things by their names as declared, for hosts. Look each up once and keep the id.

use crate::*;

impl Story {
    /// The variable or item with this name. Of two chapters' variables with one name, the first.
    pub fn variable(&self, name: &str) -> Option<VariableId> {
        self.ids::<VariableId>().find(|&id| self[id].name == name)
    }

    /// The body with this name.
    pub fn body(&self, name: &str) -> Option<BodyId> {
        self.ids::<BodyId>().find(|&id| self[id].name == name)
    }

    /// The scene with this name.
    pub fn scene(&self, name: &str) -> Option<SceneId> {
        self.ids::<SceneId>().find(|&id| self[id].name == name)
    }

    /// The heading or label with this name, written `Body.heading`.
    pub fn mark(&self, name: &str) -> Option<MarkId> {
        let own_name = |mark: &Mark| name.strip_prefix(self[mark.body].name.as_str())?.strip_prefix('.');
        self.ids::<MarkId>().find(|&id| !self[id].name.is_empty() && own_name(&self[id]) == Some(&self[id].name))
    }
}
