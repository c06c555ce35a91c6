//! Chapters, scenes, bodies and stages.

use crate::*;

/// A name that the manifest lists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    /// As written.
    pub name: String,
    /// Where it is written.
    pub span: Span,
}

/// A part of the game whose state is dropped when it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chapter {
    /// Empty in a world that lists no chapters.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    /// Where the player starts it.
    pub first_scene: SceneId,
    /// The slots that return to their start when it ends.
    pub slots: Vec<SlotId>,
}

/// A place in which the player can reach every present body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// As declared.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    /// The chapter that it is part of.
    pub chapter: ChapterId,
    /// Paths and gates that lead out, at most one to each scene.
    pub exits: Vec<Exit>,
    /// The bodies with stages that can ever stand here, in world order.
    pub bodies: Vec<BodyId>,
    /// Those of them with an `auto` stage.
    pub autos: Vec<BodyId>,
    /// Those of them that an `[Erase]` can reach.
    pub erasable: Vec<BodyId>,
}

/// A path or a gate, in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exit {
    /// Where it leads.
    pub to: SceneId,
    /// A gate's condition.
    pub needs: Option<ExprId>,
    /// Where it is declared.
    pub span: Span,
}

/// A person, a chest, a floor tile, or a library of passages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The text of its `#` heading.
    pub name: String,
    /// That heading.
    pub span: Span,
    /// The `name:` to show, where it differs.
    pub shown_name: Option<String>,
    /// The `portrait:` for its lines.
    pub portrait: Option<String>,
    /// Its declared scene; `None` for a library.
    pub home: Option<SceneId>,
    /// In file order; a stage's [`Stage::number`] is its position here, from 1.
    pub stages: Vec<StageId>,
    /// The stages with a `when`, last first.
    pub overrides: Vec<StageId>,
    /// Its [`Role::Stage`] slot.
    pub current: SlotId,
    /// Its [`Role::PreviousStage`] slot.
    pub previous: SlotId,
    /// Its [`Role::Presence`] slot.
    pub presence: SlotId,
    /// Its [`Role::Location`] slot.
    pub location: SlotId,
    /// Its [`Role::Sprite`] slot.
    pub sprite: SlotId,
    /// The slot of self switch A; B, C and D follow it.
    pub self_switches: SlotId,
}

impl Body {
    /// How many self switches a body has.
    pub const SELF_SWITCHES: u8 = 4;

    /// The slot of self switch `letter`, where A is 0.
    #[inline]
    pub fn self_switch(&self, letter: u8) -> SlotId {
        SlotId(self.self_switches.0 + u32::from(letter))
    }

    /// The stage with this [`Stage::number`]; `None` for 0.
    #[inline]
    pub fn stage(&self, number: i64) -> Option<StageId> {
        self.stages.get((number as usize).wrapping_sub(1)).copied()
    }
}

/// What a body does for a part of the story.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Whose stage it is.
    pub body: BodyId,
    /// Its place among the body's stages, from 1.
    pub number: i32,
    /// Its heading.
    pub mark: MarkId,
    /// What starts it.
    pub trigger: Trigger,
    /// It becomes current when this turns true. Only `and`, `or` and seen slots.
    pub after: Option<ExprId>,
    /// It overrides the current stage while this holds.
    pub when: Option<ExprId>,
    /// Tested when it is triggered.
    pub needs: Option<ExprId>,
    /// For a `once` stage, the seen slot that retires it.
    pub once: Option<SlotId>,
    /// What runs in place of falling back.
    pub otherwise: Option<MarkId>,
    /// A copy of its script with no effects, where another stage may fall back to it.
    pub recap: Option<Pc>,
}

/// What starts a stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trigger {
    /// The confirm key.
    #[default]
    Talk,
    /// Walking into the body.
    Touch,
    /// Being in its scene.
    Auto,
    /// The game itself, now and then while the player roams its scene. The game sends `Talk` to run it.
    Parallel,
}

/// A claim about roaming states that the verifier decides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// What is claimed of the condition.
    pub kind: RuleKind,
    /// The condition.
    pub condition: ExprId,
    /// The condition as written.
    pub text: String,
    /// Where it is written.
    pub span: Span,
}

/// What a rule claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleKind {
    /// It holds in no roaming state.
    Never,
    /// It holds in some roaming state.
    Possible,
    /// From every roaming state, one in which it holds can follow.
    AlwaysPossible,
}

impl Story {
    /// The chapter that a body belongs to; `None` for a library.
    #[inline]
    pub fn chapter_of(&self, body: BodyId) -> Option<ChapterId> {
        self[body].home.map(|scene| self[scene].chapter)
    }
}
