//! The numbers that a game in progress holds, and how they pack into words.

use core::cmp::Reverse;

use crate::*;

/// One bounded number. Every write clamps to `min..=max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// What the number stands for.
    pub role: Role,
    /// The least value.
    pub min: i32,
    /// The greatest value.
    pub max: i32,
    /// The value in a new game, and whenever its chapter is not running.
    pub start: i32,
}

/// What a slot stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// The player's scene.
    Scene,
    /// A variable's value or an item's count. A `Text` holds a [`StringId`].
    Variable(VariableId),
    /// Whether the item is equipped.
    Equipped(VariableId),
    /// Whether a run has entered the mark.
    Seen(MarkId),
    /// The [`Stage::number`] of the body's current stage, or 0.
    Stage(BodyId),
    /// The number of the stage that was current before, or 0.
    PreviousStage(BodyId),
    /// A [`Presence`].
    Presence(BodyId),
    /// The scene that the body stands in.
    Location(BodyId),
    /// One of the body's own flags, A to D.
    SelfSwitch(BodyId, u8),
    /// The body's picture, as a [`StringId`].
    Sprite(BodyId),
    /// Room that a tool has added for its own use.
    Spare,
}

/// The values of a [`Role::Presence`] slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Hidden or removed.
    Absent,
    /// In its scene.
    Present,
    /// Absent until the player next enters a scene.
    Erased,
}

/// A named value: a variable or an item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// As declared.
    pub name: String,
    /// Where it is declared, or first used.
    pub span: Span,
    /// Its type.
    pub kind: Kind,
    /// Holds the value.
    pub slot: SlotId,
    /// The chapter that it ends with; `None` for the world's own.
    pub chapter: Option<ChapterId>,
    /// How the host game may change it while the player roams.
    pub host: Option<HostChange>,
    /// Its number in an RPG Maker project.
    pub number: Option<Numbered>,
}

/// The type of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// True or false.
    Flag,
    /// A whole number.
    Int,
    /// Words that can be shown but not tested.
    Text,
    /// A count of something that the player holds.
    Item {
        /// Shops pay half of it.
        price: Option<u32>,
        /// Holds whether it is equipped.
        equipped: SlotId,
    },
}

/// How the host game may change a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HostChange {
    /// Upward only.
    Rising,
    /// To anything in range.
    Free,
}

/// One of RPG Maker's numbered things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Numbered {
    /// The list that it is in.
    pub table: Table,
    /// Its place there, from 1.
    pub id: u32,
}

/// RPG Maker's lists of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Table {
    Switch,
    Variable,
    Item,
    Weapon,
    Armor,
    /// Whether an actor is in the party.
    Actor,
    /// An actor's level.
    Level,
}

impl Table {
    /// What the player can hold, in the order in which RPG Maker numbers the kinds.
    pub const GOODS: [Self; 3] = [Self::Item, Self::Weapon, Self::Armor];

    /// Its position in [`GOODS`](Self::GOODS), if it is there.
    pub fn kind_of_good(self) -> Option<usize> {
        Self::GOODS.iter().position(|table| *table == self)
    }
}

impl Numbered {
    /// What it is called where neither the manifest nor a label names it.
    pub fn plain_name(self) -> String {
        match self.table {
            Table::Switch => alloc::format!("$game_switches[{}]", self.id),
            Table::Variable => alloc::format!("$game_variables[{}]", self.id),
            table => alloc::format!("{table:?} #{}", self.id),
        }
    }
}

impl Variable {
    /// Whether the player can hold, equip and trade it.
    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    /// An item's own price.
    pub fn price(&self) -> Option<u32> {
        match self.kind {
            Kind::Item { price, .. } => price,
            _ => None,
        }
    }

    /// The slot that says whether an item is equipped.
    pub fn equipped(&self) -> Option<SlotId> {
        match self.kind {
            Kind::Item { equipped, .. } => Some(equipped),
            _ => None,
        }
    }
}

/// Where every slot lies in a packed state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// One for each slot.
    pub fields: Vec<Field>,
    /// The packed state of a new game. Never empty.
    pub start: Vec<u64>,
}

/// The bits of one slot. A slot with a single value takes none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    word: u32,
    shift: u32,
    mask: u32,
    min: i32,
    max: i32,
}

impl Field {
    /// Which word of a packed state holds the slot.
    pub fn word(&self) -> usize {
        self.word as usize
    }

    /// The slot's value in `words`.
    #[inline]
    pub fn read(&self, words: &[u64]) -> i64 {
        i64::from(self.min) + i64::from((words[self.word as usize] >> self.shift) as u32 & self.mask)
    }

    /// Stores `value`, clamped to the slot's range.
    #[inline]
    pub fn write(&self, words: &mut [u64], value: i64) {
        let offset = value.min(self.max.into()).max(self.min.into()) - i64::from(self.min);
        let word = &mut words[self.word as usize];
        *word = *word & !(u64::from(self.mask) << self.shift) | (offset as u64) << self.shift;
    }
}

impl Layout {
    /// Packs the slots, widest first, so that none straddles two words and narrow ones fill the gaps.
    pub fn of(slots: &[Slot]) -> Self {
        let width = |slot: &Slot| u32::BITS - slot.max.abs_diff(slot.min).leading_zeros();
        let mut order: Vec<usize> = (0..slots.len()).collect();
        order.sort_by_key(|&index| Reverse(width(&slots[index])));

        let mut fields = alloc::vec![Field::default(); slots.len()];
        let mut used = alloc::vec![0];
        let (mut word, mut last_width) = (0, 0);
        for index in order {
            let (slot, bits) = (&slots[index], width(&slots[index]));
            if bits != last_width {
                (word, last_width) = (0, bits);
            }
            while used[word] + bits > u64::BITS {
                word += 1;
                if word == used.len() {
                    used.push(0);
                }
            }
            let (mask, shift) = (((1u64 << bits) - 1) as u32, used[word] % u64::BITS);
            fields[index] = Field { word: word as u32, shift, mask, min: slot.min, max: slot.max };
            used[word] += bits;
        }

        let mut start = alloc::vec![0; used.len()];
        for (field, slot) in fields.iter().zip(slots) {
            field.write(&mut start, slot.start.into());
        }
        Self { fields, start }
    }
}

impl Story {
    /// Derives [`Story::layout`] from the slots.
    pub fn pack(&mut self) {
        self.layout = Layout::of(&self.slots);
    }

    /// Where `slot` lies in a packed state.
    #[inline]
    pub fn field(&self, slot: SlotId) -> &Field {
        &self.layout.fields[slot.index()]
    }

    /// The items, without the other variables.
    pub fn items(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.rows::<VariableId>().filter(|(_, variable)| variable.is_item())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_clamp_and_leave_their_neighbours_alone() {
        let ranges = [(i32::MIN, i32::MAX), (0, 1), (-1, 2), (7, 7), (i32::MIN, i32::MAX), (0, 9_999_999)];
        let slots = ranges.map(|(min, max)| Slot { role: Role::Scene, min, max, start: max });
        let layout = Layout::of(&slots);
        assert_eq!(layout.start.len(), 2);
        for lowered in 0..slots.len() {
            let mut words = layout.start.clone();
            layout.fields[lowered].write(&mut words, i64::MIN);
            for (index, (min, max)) in ranges.into_iter().enumerate() {
                assert_eq!(layout.fields[index].read(&words), i64::from(if index == lowered { min } else { max }));
            }
        }
    }
}
