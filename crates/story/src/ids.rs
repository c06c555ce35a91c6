//! Typed positions in the story's tables.

use core::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::*;

/// A position in one of the story's tables.
pub trait Id: Copy + 'static {
    /// What the table holds.
    type Row;
    /// The id of the row at `index`.
    fn at(index: usize) -> Self;
    /// The row's position.
    fn index(self) -> usize;
    /// The table that this kind of id points into.
    fn table(story: &Story) -> &Vec<Self::Row>;
    /// The same table, to change.
    fn table_mut(story: &mut Story) -> &mut Vec<Self::Row>;
}

macro_rules! ids {
    ($($id:ident => $table:ident: $row:ty,)*) => {$(
        #[doc = concat!("A position in [`Story::", stringify!($table), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $id(pub u32);

        impl Id for $id {
            type Row = $row;
            #[inline]
            fn at(index: usize) -> Self {
                Self(index as u32)
            }
            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
            #[inline]
            fn table(story: &Story) -> &Vec<$row> {
                &story.$table
            }
            #[inline]
            fn table_mut(story: &mut Story) -> &mut Vec<$row> {
                &mut story.$table
            }
        }
    )*};
}

ids! {
    SlotId => slots: Slot,
    VariableId => variables: Variable,
    ChapterId => chapters: Chapter,
    SceneId => scenes: Scene,
    BodyId => bodies: Body,
    StageId => stages: Stage,
    MarkId => marks: Mark,
    EndingId => endings: Declared,
    CastId => cast: Declared,
    CommandId => commands: Declared,
    RuleId => rules: Rule,
    ExprId => exprs: Expr,
    StringId => strings: String,
    MessageId => messages: Message,
    ChoiceId => choices: Choice,
    BattleId => battles: Battle,
    QteId => qtes: Qte,
    RandomId => randoms: Random,
    ShopId => shops: Shop,
    CueId => cues: Cue,
    HostId => host_code: HostCode,
    Pc => code: Instr,
}

impl<I: Id> Index<I> for Story {
    type Output = I::Row;
    #[inline]
    fn index(&self, id: I) -> &I::Row {
        &I::table(self)[id.index()]
    }
}

impl<I: Id> IndexMut<I> for Story {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut I::Row {
        &mut I::table_mut(self)[id.index()]
    }
}

impl Story {
    /// Every id of one kind, in order.
    pub fn ids<I: Id>(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I> {
        (0..I::table(self).len()).map(I::at)
    }

    /// Every row of one table, with its id.
    pub fn rows<I: Id>(&self) -> impl Iterator<Item = (I, &I::Row)> {
        self.ids().zip(I::table(self))
    }

    /// The row with this id, if the story has one.
    #[inline]
    pub fn get<I: Id>(&self, id: I) -> Option<&I::Row> {
        I::table(self).get(id.index())
    }

    /// Appends a row to its table.
    pub fn add<I: Id>(&mut self, row: I::Row) -> I {
        let table = I::table_mut(self);
        table.push(row);
        I::at(table.len() - 1)
    }
}

impl SlotId {
    /// The scene that the player is in.
    pub const SCENE: Self = Self(0);
}

impl VariableId {
    /// The money that shops take.
    pub const GOLD: Self = Self(0);
}

impl Pc {
    /// The instruction after this one.
    #[inline]
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
