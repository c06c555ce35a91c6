//! Which steps a map's tiles allow, with no events on them.

use crate::{Map, Project};

/// A cell of a map, counted row by row.
pub type Cell = u32;

/// A direction, by RPG Maker's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Way {
    Down = 2,
    Left = 4,
    Right = 6,
    Up = 8,
}

impl Way {
    /// In RPG Maker's order.
    pub const ALL: [Self; 4] = [Self::Down, Self::Left, Self::Right, Self::Up];

    /// The direction with this number.
    pub fn of(number: i64) -> Option<Self> {
        Self::ALL.into_iter().find(|&way| way as i64 == number)
    }

    /// The opposite one.
    #[must_use]
    pub fn back(self) -> Self {
        Self::ALL[4 - self as usize / 2]
    }

    /// A quarter turn to the right.
    #[must_use]
    pub fn clockwise(self) -> Self {
        [Self::Left, Self::Up, Self::Down, Self::Right][self as usize / 2 - 1]
    }

    fn bit(self) -> u16 {
        1 << (self as u16 / 2 - 1)
    }
}

const STAR: u16 = 0x10;
const COUNTER: u16 = 0x80;

/// A map's tiles, with its tileset.
#[derive(Clone, Copy)]
pub struct Tiles<'p> {
    /// The map.
    pub map: &'p Map,
    flags: &'p [u16],
    is_ace: bool,
}

impl Project {
    /// The tiles of one of its maps.
    pub fn tiles<'p>(&'p self, map: &'p Map) -> Tiles<'p> {
        let flags = self.tilesets.get(map.tileset_id).map_or(&[][..], |tileset| &tileset.flags);
        Tiles { map, flags, is_ace: self.folder.is_ace }
    }
}

impl Tiles<'_> {
    /// Every cell.
    pub fn cells(self) -> std::ops::Range<Cell> {
        0..self.map.width * self.map.height
    }

    /// The cell at a place, which wraps round where the map does.
    pub fn cell(self, x: i64, y: i64) -> Option<Cell> {
        let within = |at: i64, size: u32, wraps: bool| {
            Some(if wraps { at.rem_euclid(size.into()) } else { at }).filter(|at| (0..size.into()).contains(at))
        };
        let map = self.map;
        let (x, y) =
            (within(x, map.width, map.scroll_type & 2 != 0)?, within(y, map.height, map.scroll_type & 1 != 0)?);
        Some(y as u32 * map.width + x as u32)
    }

    /// A cell's x and y.
    pub fn place(self, cell: Cell) -> (i64, i64) {
        ((cell % self.map.width).into(), (cell / self.map.width).into())
    }

    /// The next cell in a direction.
    pub fn beside(self, cell: Cell, way: Way) -> Option<Cell> {
        let ((x, y), [right, down]) = (self.place(cell), [[0, 1], [-1, 0], [1, 0], [0, -1]][way as usize / 2 - 1]);
        self.cell(x + right, y + down)
    }

    fn flags_of(self, tile: u16) -> u16 {
        self.flags.get(usize::from(tile)).copied().unwrap_or(0)
    }

    fn layers(self, cell: Cell) -> impl Iterator<Item = u16> {
        (0..if self.is_ace { 3 } else { 4 }).rev().map(move |layer| self.map.plane(layer, cell as usize))
    }

    /// Whether a tile lets a walker across one of its sides. `None` if it leaves that to the tiles below.
    pub fn tile_opens(self, tile: u16, side: Way) -> Option<bool> {
        Some(self.flags_of(tile)).filter(|flags| flags & STAR == 0).map(|flags| flags & side.bit() == 0)
    }

    /// Whether a cell lets a walker across one of its sides.
    pub fn opens(self, cell: Cell, side: Way) -> bool {
        self.layers(cell).find_map(|tile| self.tile_opens(tile, side)).unwrap_or(false)
    }

    /// Where a step leads, if the tiles allow it.
    pub fn step(self, cell: Cell, way: Way) -> Option<Cell> {
        self.beside(cell, way).filter(|&next| self.opens(cell, way) && self.opens(next, way.back()))
    }

    /// Whether the player can talk across a cell.
    pub fn is_counter(self, cell: Cell) -> bool {
        self.layers(cell).any(|tile| self.flags_of(tile) & COUNTER != 0)
    }

    /// The region that is painted on a cell.
    pub fn region(self, cell: Cell) -> u16 {
        if self.is_ace { self.map.plane(3, cell as usize) >> 8 } else { self.map.plane(5, cell as usize) }
    }
}
