//! Messages, and the values that are shown in them.

use storyproof_event::{Engine, code, json};
use storyproof_story::*;

use super::Exporter;

/// What `[Dialog]` has said so far under this heading, in RPG Maker's numbers.
#[derive(Clone)]
pub struct Window {
    pub position: i64,
    pub background: i64,
    pub default_option: i64,
    pub list_position: i64,
    pub list_background: i64,
}

impl Default for Window {
    fn default() -> Self {
        Self { position: 2, background: 0, default_option: 0, list_position: 2, list_background: 0 }
    }
}

/// A picture or a sound as RPG Maker names it: with no extension.
pub fn asset(file: &str) -> &str {
    let is_known = |extension: &str| {
        ["png", "jpg", "bmp", "ogg", "m4a", "mp3", "wav", "mid"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension))
    };
    file.rsplit_once('.').filter(|(_, extension)| is_known(extension)).map_or(file, |(name, _)| name)
}

impl Exporter<'_, '_> {
    /// Works out a text's values, and gives its words with `\V[n]` in their places.
    pub(super) fn words(&mut self, text: &Text) -> String {
        let (mut words, mut written) = (String::new(), 0);
        for (at, insert) in &text.inserts {
            let variable = match insert {
                Insert::Number(expr) => {
                    let operand = self.operand(*expr);
                    self.variable_with(operand)
                }
                Insert::Words(variable) => self.numbers.of(*variable).1,
                Insert::Truth(expr) => {
                    let (test, shown) = (self.holds(*expr), self.temporary());
                    let show = |this: &mut Self, word| this.control(shown, None, [json!(4), this.quoted(word).into()]);
                    self.either(test, |this| show(this, "true"), |this| show(this, "false"));
                    shown
                }
                Insert::Host(code) => {
                    self.check_language(code);
                    self.load(
                        storyproof_event::query::operand(code).unwrap_or_else(|| vec![4.into(), code.as_str().into()]),
                    )
                }
            };
            words += &format!("{}\\V[{variable}]", &text.words[written..*at as usize]);
            written = *at as usize;
        }
        words + &text.words[written..]
    }

    pub(super) fn say(&mut self, id: MessageId) {
        let (story, message) = (self.story, &self.story[id]);
        let speaker = message.speaker.as_ref().map_or("", |speaker| story.speaker_name(speaker));
        let (face, index) = match (&message.portrait, &message.speaker) {
            (Some(portrait), _) => (portrait.file.as_str(), portrait.index),
            (None, Some(Speaker::Body(body))) => (story[*body].portrait.as_deref().unwrap_or_default(), None),
            _ => ("", None),
        };
        let (words, has_name_box) = (self.words(&message.text), self.engine == Engine::Mz);
        let Window { background, position, .. } = self.window;
        self.emit(
            code::TEXT,
            json!([asset(face), index.unwrap_or(0), background, position, if has_name_box { speaker } else { "" }]),
        );
        if !has_name_box && !speaker.is_empty() {
            let colon = if speaker.chars().any(|c| c > '\u{2E7F}') { '：' } else { ':' };
            self.emit(code::TEXT_LINE, json!([format!("{speaker}{colon}")]));
        }
        words.split('\n').for_each(|line| self.emit(code::TEXT_LINE, json!([line])));
    }
}
