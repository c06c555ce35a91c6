//! "Did you mean".

/// How many edits apart two names are, ignoring case, if that is at most `most`.
fn distance(typed: &str, known: &str, most: usize) -> Option<usize> {
    if typed.chars().count().abs_diff(known.chars().count()) > most {
        return None;
    }
    Some(strsim::osa_distance(&typed.to_lowercase(), &known.to_lowercase())).filter(|&edits| edits <= most)
}

/// The known name that a name which failed to resolve most likely meant. The first wins a tie.
pub fn closest<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let length = typed.chars().count();
    let most = (length / 3).clamp(usize::from(length > 1), 4);
    let near = known.into_iter().filter_map(|name| Some((distance(typed, name.as_ref(), most)?, name)));
    near.min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

/// Whether words that are valid as they stand are so like a known name that they are probably a slip.
pub fn is_near_miss(typed: &str, known: &str) -> bool {
    // A Chinese name is two or three characters, and one wrong one is the usual slip.
    let shortest = if known.is_ascii() { 4 } else { 2 };
    let length = known.chars().count();
    let same_but_for_digits =
        || typed.chars().filter(|c| !c.is_numeric()).eq(known.chars().filter(|c| !c.is_numeric()));
    length >= shortest && distance(typed, known, 1 + usize::from(length > 9)).is_some() && !same_but_for_digits()
}
