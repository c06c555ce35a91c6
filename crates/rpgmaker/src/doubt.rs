//! The places where the model lets the player do more than the game may, or cannot see what the game does.

use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Doubt {
    /// A script or a plugin command, which is taken to change nothing.
    Command(Rc<str>),
    /// A script whose answer, or whose effects, are taken both ways.
    Script(Rc<str>),
    Positions,
    Routes,
    Parallel,
    Battles,
    Numbers,
    Vehicles,
    Menu,
    Regions,
}

impl Doubt {
    /// How the manifest's `assume` names it.
    pub fn name(&self) -> &str {
        match self {
            Self::Command(code) | Self::Script(code) => code,
            Self::Positions => "positions",
            Self::Routes => "routes",
            Self::Parallel => "parallel events",
            Self::Battles => "battle events",
            Self::Numbers => "numbers",
            Self::Vehicles => "vehicles",
            Self::Menu => "the menu",
            Self::Regions => "regions",
        }
    }

    pub fn claim(&self) -> &'static str {
        match self {
            Self::Command(_) => "it leaves the story as it is",
            Self::Script(_) => "it can come out either way",
            Self::Positions => {
                "where it matters how the player or a moving event stands, it can be any way; a moving event blocks nothing, and events on one tile start one at a time"
            }
            Self::Routes => "a move route that is waited for comes to its end, and is never blocked",
            Self::Parallel => "a parallel event can run, or not yet, at any moment",
            Self::Battles => {
                "a troop's pages and its skills can run, or not, in any battle, and encounters go on where they are disabled"
            }
            Self::Numbers => {
                "a test of the timer, of stats, or of a variable that is worked out from such things can go either way"
            }
            Self::Vehicles => {
                "with a vehicle, another tileset or Through on, the player can get to every event of that map"
            }
            Self::Regions => {
                "a plugin may let the player across tiles that are painted with a region which no encounter uses"
            }
            Self::Menu => {
                "the player can use a held item or any skill, and wear or take off any gear, whenever they roam, even with the menu disabled; no one leaves with gear that is needed"
            }
        }
    }

    pub fn is_code(&self) -> bool {
        matches!(self, Self::Command(_) | Self::Script(_))
    }
}
