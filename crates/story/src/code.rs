//! The instructions that scripts are lowered to.

use crate::*;

/// One instruction. Unless it says otherwise, the next one follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Instr {
    /// Enters a mark: it becomes seen, and stages that waited for it become current.
    Enter(MarkId),
    /// Shows a message and waits for it to be dismissed.
    Say(MessageId),
    /// Hands the host a presentation command.
    Cue(CueId),
    /// Hands the host its own command or code, and waits for it.
    Host(HostId),
    /// Assigns to a variable or an item.
    Set(VariableId, ExprId),
    /// Subtracts from an item or from gold; more than is held is an overdraw.
    Take(VariableId, ExprId),
    /// Sets a self switch of the body that began the run.
    SetSelf(u8, bool),
    /// Goes on further down the same script.
    Skip(Pc),
    /// Goes on further down the same script unless the condition holds.
    Unless(ExprId, Pc),
    /// Goes on anywhere. Counts as a step.
    Jump(Pc),
    /// Runs a script and comes back. Counts as a step.
    Call(Pc),
    /// Comes back from a call, or ends the run.
    Return,
    /// Offers a choice.
    Choose(ChoiceId),
    /// Starts a battle.
    Battle(BattleId),
    /// Starts a quick-time event.
    Qte(QteId),
    /// Rolls the dice.
    Random(RandomId),
    /// Opens a shop.
    Shop(ShopId),
    /// Has the player pick a held item, and stores its number.
    Pick(VariableId),
    /// Makes a stage current.
    Stage(StageId),
    /// Queues a body.
    Trigger(Target),
    /// Moves the player.
    Scene(SceneId),
    /// Makes a body present, in its own scene unless one is given.
    Spawn(Target, Option<SceneId>),
    /// Makes a body absent.
    Remove(Target),
    /// Makes the body that began the run absent until the player next enters a scene.
    Erase,
    /// Keeps the player from triggering the body that began the run, for this many milliseconds.
    Sleep(u32),
    /// Changes a body's picture.
    Sprite(Target, StringId),
    /// Ends the run and starts a chapter afresh.
    Chapter(ChapterId),
    /// Ends the game at a declared ending.
    Ending(EndingId),
    /// Ends the game with a loss.
    GameOver,
}

/// The body that a command acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// The body that began the run.
    Runner,
    /// A named body.
    Body(BodyId),
}

impl Target {
    /// The body meant, in a run that `runner` began.
    #[inline]
    pub fn or(self, runner: BodyId) -> BodyId {
        match self {
            Self::Runner => runner,
            Self::Body(body) => body,
        }
    }
}

/// Something that the host runs or answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostCode {
    /// What it is.
    pub kind: HostKind,
    /// The code, or a command's arguments, as written.
    pub text: String,
    /// Where it is written.
    pub span: Span,
    /// Whether the manifest accepts what the verifier assumes of it.
    pub accepted: bool,
}

/// The kinds of [`HostCode`]. All but `Command` are opaque to the verifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HostKind {
    /// One of the manifest's `commands`.
    Command(CommandId),
    /// A condition, to be answered true or false.
    Condition,
    /// A fenced script.
    Script,
    /// An RPG Maker event command with this code; the text is its parameters.
    Raw(u32),
    /// A common event that the world does not have; the text is its id or name.
    CommonEvent,
    /// An expression whose value the host is to store in this variable.
    Assign(VariableId),
}

impl HostCode {
    /// Whether a verdict that depends on it rests on an assumption that nobody has accepted.
    pub fn is_unvouched(&self) -> bool {
        !self.accepted && !matches!(self.kind, HostKind::Command(_))
    }

    /// How reports and the manifest's `assume` list name it.
    pub fn spelling(&self) -> String {
        match self.kind {
            HostKind::Raw(code) => alloc::format!("[{code}] {}", self.text),
            HostKind::CommonEvent => alloc::format!("<CommonEvent@{}>", self.text),
            _ => self.text.clone(),
        }
    }
}
