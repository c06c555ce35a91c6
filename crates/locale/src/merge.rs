//! Brings a catalog up to date with its story.

use foldhash::HashMap;
use storyproof_diagnostic::Sources;
use storyproof_story::Story;

use crate::{
    Catalog, Entry,
    lines::{self, BETWEEN},
    po::{FUZZY, quote},
};

/// How alike two lines must be for one to be taken as an edit of the other.
const ALIKE: f64 = 0.6;
/// A line this short may mean something else in another body.
const LONGEST_HOMONYM: usize = 3;
/// How many pairs of letters are compared in search of lines that were both moved and edited.
const MOST_COMPARED: usize = 200_000_000;

fn has_work(entry: &Entry) -> bool {
    !(entry.translation.is_empty() && entry.comments.is_empty())
}

/// Gives a new entry what was written for an old one. Unless the same person says the same, it needs another look.
fn inherit(new: &mut Entry, old: &Entry) {
    let speaker = |entry: &Entry| entry.context.rsplit(BETWEEN).next().map(str::to_owned);
    (new.translation, new.comments, new.flags, new.previous) =
        (old.translation.clone(), old.comments.clone(), old.flags.clone(), old.previous.clone());
    let body = |entry: &Entry| entry.context.split('.').next().map(str::to_owned);
    let is_a_homonym = new.source.chars().count() <= LONGEST_HOMONYM && body(new) != body(old);
    if (new.source != old.source || speaker(new) != speaker(old) || is_a_homonym)
        && !new.is_fuzzy()
        && !new.translation.is_empty()
    {
        new.flags.insert(0, FUZZY.into());
        new.previous = vec![format!("msgctxt {}", quote(&old.context)), format!("msgid {}", quote(&old.source))];
    }
}

impl Catalog {
    /// An entry for each line of the story, with what this catalog has for it. What is left over is kept as obsolete.
    #[must_use]
    pub fn merged(&self, story: &Story, sources: &Sources) -> Self {
        let (mut entries, mut positions) = (Vec::<Entry>::new(), HashMap::default());
        let lines = lines::of(story);
        for line in &lines {
            let position = *positions.entry((line.context.as_str(), line.source.as_str())).or_insert(entries.len());
            entries.resize_with(entries.len().max(position + 1), || Entry {
                context: line.context.clone(),
                source: line.source.clone(),
                ..Entry::default()
            });
            entries[position].places.push(format!("{}:{}", sources.file(line.span).name, sources.line(line.span)));
        }
        let (header, mut old): (Vec<_>, Vec<_>) =
            self.entries.iter().partition(|entry| entry.source.is_empty() && entry.context.is_empty());
        old.retain(|entry| has_work(entry));
        old.sort_by_key(|entry| entry.is_obsolete);
        old.retain(|old| {
            match positions.get(&(old.context.as_str(), old.source.as_str())).map(|&position| &mut entries[position]) {
                Some(new) if has_work(new) => {
                    // A file may not have one line twice, so the older translation becomes a comment.
                    new.comments
                        .extend(old.comments.iter().cloned().chain([format!(" earlier: {}", quote(&old.translation))]));
                    false
                }
                Some(new) => {
                    inherit(new, old);
                    false
                }
                None => true,
            }
        });

        let (mut by_source, mut by_context) = (HashMap::<&str, Vec<_>>::default(), HashMap::<&str, Vec<_>>::default());
        for (position, entry) in old.iter().enumerate() {
            by_source.entry(&entry.source).or_default().push(position);
            by_context.entry(&entry.context).or_default().push(position);
        }
        let (mut is_used, mut allowance, everywhere) =
            (vec![false; old.len()], MOST_COMPARED, Vec::from_iter(0..old.len()));
        let mut has_moved = is_used.clone();
        // First the lines that have only moved, then those edited in their place, and then the rest.
        for round in 0..3 {
            for new in entries.iter_mut().filter(|entry| !has_work(entry)) {
                let candidates = [by_source.get(&*new.source), by_context.get(&*new.context), Some(&everywhere)][round];
                let likeness = |&position: &usize| {
                    let other = &old[position].source;
                    allowance =
                        allowance.checked_sub(if round > 0 { other.len() * new.source.len() + 16 } else { 0 })?;
                    Some((
                        if *other == new.source { 1.0 } else { strsim::normalized_levenshtein(other, &new.source) },
                        position,
                    ))
                };
                let unused = candidates.into_iter().flatten().filter(|&&position| !is_used[position]);
                let best = unused
                    .map_while(likeness)
                    .filter(|(likeness, _)| *likeness >= ALIKE)
                    .min_by(|a, b| b.0.total_cmp(&a.0));
                if let Some((_, position)) = best {
                    inherit(new, old[position]);
                    // The translation of an edited line stays too, in case the edit is undone.
                    (is_used[position], has_moved[position]) =
                        (true, new.is_fuzzy() == old[position].is_fuzzy() && round == 0);
                }
            }
        }
        let left = old.into_iter().zip(has_moved).filter(|(_, has_moved)| !has_moved);
        let obsolete = left.map(|(entry, _)| Entry { is_obsolete: true, places: Vec::new(), ..entry.clone() });
        Self { entries: header.into_iter().cloned().chain(entries).chain(obsolete).collect() }
    }
}
