//! Where each name is used, for editors.

use std::sync::{Arc, Mutex};

use storyproof_story::*;
use storyproof_syntax::Fragment;

use crate::World;

/// Something that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Symbol {
    Body(BodyId),
    /// A heading or a label.
    Mark(MarkId),
    Variable(VariableId),
    Scene(SceneId),
    Chapter(ChapterId),
    Ending(EndingId),
    Cast(CastId),
}

type Found = Vec<(Span, Symbol)>;

/// The names that have been looked up, if anyone has asked to keep them.
#[derive(Clone, Debug, Default)]
pub struct Mentions(Option<Arc<Mutex<Found>>>);

impl Mentions {
    pub fn kept() -> Self {
        Self(Some(Arc::default()))
    }

    /// Notes that `name` means `id`, and gives that back.
    pub fn note<T: Copy>(&self, name: Fragment<'_>, symbol: fn(T) -> Symbol, id: T) -> T {
        if let Some(Ok(mut found)) = self.0.as_ref().map(|found| found.lock()) {
            found.push((name.unquoted().span(), symbol(id)));
        }
        id
    }
}

impl World {
    /// Each use of a name so far, in order. Only a world from [`analyse`](crate::analyse) keeps them.
    pub fn mentions(&self) -> Vec<(Span, Symbol)> {
        let mut found =
            self.names.mentions.0.as_ref().and_then(|found| Some(found.lock().ok()?.clone())).unwrap_or_default();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Everything that has a name.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let story = &self.story;
        let marks = story.ids::<MarkId>().filter(|&mark| !story[mark].name.is_empty()).map(Symbol::Mark);
        let declared = story
            .ids()
            .map(Symbol::Variable)
            .chain(story.ids().map(Symbol::Scene))
            .chain(story.ids().map(Symbol::Chapter));
        story
            .ids()
            .map(Symbol::Body)
            .chain(marks)
            .chain(declared)
            .chain(story.ids().map(Symbol::Ending))
            .chain(story.ids().map(Symbol::Cast))
    }

    /// A symbol's name, and the text that declares it.
    pub fn declaration(&self, symbol: Symbol) -> (&str, Span) {
        let story = &self.story;
        match symbol {
            Symbol::Body(id) => (&story[id].name, story[id].span),
            Symbol::Mark(id) => (&story[id].name, story[id].span),
            Symbol::Variable(id) => (&story[id].name, story[id].span),
            Symbol::Scene(id) => (&story[id].name, story[id].span),
            Symbol::Chapter(id) => (&story[id].name, story[id].span),
            Symbol::Ending(id) => (&story[id].name, story[id].span),
            Symbol::Cast(id) => (&story[id].name, story[id].span),
        }
    }
}
