//! Completion, by what the line has so far.

use serde_json::{Value, json};
use storyproof_compile::{Symbol, commands};
use storyproof_diagnostic::Span;
use storyproof_syntax::fold;

use crate::{Workspace, place::Places};

const BULLETS: &str = "scene: |trigger: |after: |when: |needs: |otherwise: |name: |portrait: |sprite: |event: |common: |troop: |hidden|once|if |else if |else|loop|cancel|cancelled|win|lose|flee|success|failure";

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Commands,
    Words(&'static str),
    Speakers,
    Bodies,
    Headings,
    Values,
    Scenes,
    Chapters,
    Endings,
}

/// What can come next in a line whose full-width forms are folded, and the byte from which it replaces what is there.
fn wanted(line: &str) -> Option<(Wanted, usize)> {
    let after = |marks: &[&str]| marks.iter().filter_map(|mark| Some(line.rfind(mark)? + mark.len())).max();
    let operand =
        after(&["(", "`", ":", "=", "<", ">", "+", "*", "/", "%", "!", "&", "|", " and ", " or ", "not ", "if ", "- "]);
    let (start, lower) = (line.trim_start(), line.to_ascii_lowercase());
    let head = lower.split_once(':').map(|(head, _)| head.trim_matches([' ', '\t', '-', '*', '[', ']']));
    let is_syntax = start.starts_with(['[', '-', '*']);
    let function = line.rsplit_once('(').filter(|(_, inside)| !inside.contains(')')).map(|(before, _)| before);
    Some(match head.filter(|_| is_syntax) {
        _ if start.starts_with('[') && !line.contains(']') => (Wanted::Commands, after(&["["])?),
        _ if function.is_some_and(|name| name.ends_with("seen") || name.ends_with("stage")) => {
            (Wanted::Headings, after(&["("])?)
        }
        _ if function.is_some_and(|name| name.ends_with("scene")) => (Wanted::Scenes, after(&["("])?),
        _ if line.contains("](#") => (Wanted::Headings, after(&["](#"])?),
        Some("spawn") if line.contains(" in ") => (Wanted::Scenes, after(&[" in "])?),
        Some("scene") => (Wanted::Scenes, after(&[":"])?),
        Some("chapter") => (Wanted::Chapters, after(&[":"])?),
        Some("ending") => (Wanted::Endings, after(&[":"])?),
        Some("trigger") if !start.starts_with('[') => (Wanted::Words("talk|touch|auto|parallel"), after(&[":"])?),
        Some("after" | "otherwise" | "jumpto" | "call" | "stage") => (Wanted::Headings, operand?),
        Some("trigger" | "spawn" | "remove" | "sprite" | "move" | "moves" | "balloon" | "animation" | "warp") => {
            (Wanted::Bodies, after(&[":"])?)
        }
        Some("when" | "needs" | "set" | "give" | "take" | "getitem") => (Wanted::Values, operand?),
        _ if line.matches('`').count() % 2 == 1 || (is_syntax && (line.contains("if ") || function.is_some())) => {
            (Wanted::Values, operand?)
        }
        None if start.starts_with("- ") => (Wanted::Words(BULLETS), after(&["- "])?),
        None if !line.contains(':') && !start.starts_with(['#', '>', '[']) => (Wanted::Speakers, 0),
        _ => return None,
    })
}

impl Workspace {
    pub fn completions(&self, cursor: Span) -> Vec<Value> {
        let (story, typed) = (&self.world.story, self.sources.text(cursor));
        let folded: String = typed.chars().map(fold).collect();
        let Some((wanted, from)) =
            wanted(&folded).filter(|_| self.sources.file(cursor).name != storyproof_compile::MANIFEST)
        else {
            return Vec::new();
        };
        let replaced: usize =
            typed.chars().rev().take(folded[from..].trim_start().chars().count()).map(char::len_utf8).sum();
        let range = self.sources.range(Span { start: cursor.end - replaced as u32, ..cursor });
        let here =
            story.bodies.iter().rposition(|body| body.span.file == cursor.file && body.span.start <= cursor.start);
        let name = |symbol| match (wanted, symbol) {
            (Wanted::Headings, Symbol::Mark(mark)) if here != Some(story[mark].body.0 as usize) => {
                Some(story.full_name(mark))
            }
            (Wanted::Speakers | Wanted::Bodies, Symbol::Body(_) | Symbol::Cast(_))
            | (Wanted::Headings, Symbol::Mark(_))
            | (Wanted::Values, Symbol::Variable(_))
            | (Wanted::Scenes, Symbol::Scene(_))
            | (Wanted::Chapters, Symbol::Chapter(_))
            | (Wanted::Endings, Symbol::Ending(_)) => Some(self.world.declaration(symbol).0.into()),
            _ => None,
        };
        let mut offers: Vec<(String, &str)> = self.world.symbols().filter_map(name).map(|name| (name, "")).collect();
        match wanted {
            Wanted::Commands => offers.extend(
                commands()
                    .map(|(name, usage)| (name.into(), usage))
                    .chain(story.commands.iter().map(|own| (own.name.clone(), ""))),
            ),
            Wanted::Words(words) => offers.extend(words.split('|').map(|word| (word.into(), ""))),
            Wanted::Values => {
                offers.extend(["seen", "stage", "scene", "equipped", "self"].map(|function| (function.into(), "(...)")))
            }
            _ => {}
        }
        offers.into_iter().map(|(label, detail)| json!({"textEdit": {"range": range, "newText": label}, "label": label, "detail": detail})).collect()
    }
}
