//! A translator's work outlasts the writer's edits, and cannot touch the logic.

use storyproof_compile::compile_texts;
use storyproof_diagnostic::Code;
use storyproof_engine::{Event, Input, State, resume, step};
use storyproof_locale::{Catalog, Entry};
use storyproof_story::Story;
use storyproof_syntax::Fragment;

const INN: &str = "# Inn\n## greets\nInn: Welcome to the Drowned Bell.\n\nYou have `gold` coins.\n1. Stay\n2. Go\n";

fn story(text: &str) -> Story {
    compile_texts([("a.md", text)]).world.unwrap().story
}

/// Merges, and goes through the file's text.
fn merged(catalog: &Catalog, text: &str) -> Catalog {
    let compiled = compile_texts([("a.md", text)]);
    Catalog::parse(Fragment::file(0, &catalog.merged(&compiled.world.unwrap().story, &compiled.sources).to_string()))
        .unwrap()
}

fn translated(text: &str) -> Catalog {
    let mut catalog = merged(&Catalog::new("zh"), text);
    for entry in &mut catalog.entries[1..] {
        (entry.translation, entry.comments) = (format!("译\"\\\n\x1B{}", entry.source), vec![" 备注".into()]);
    }
    catalog
}

fn entry<'c>(catalog: &'c Catalog, words: &str) -> &'c Entry {
    catalog.entries.iter().find(|entry| entry.source.contains(words)).unwrap()
}

#[test]
fn a_fixed_typo_is_fuzzy_a_moved_line_is_not_and_a_cut_line_is_kept() {
    let before = translated(INN);
    let edited = INN.replace("Drowned", "Drownèd").replace("You have", "### counts\nYou have").replace("2. Go\n", "");
    let after = merged(&before, &edited);
    let (typo, moved, cut) = (entry(&after, "Welcome"), entry(&after, "coins"), entry(&after, "Go"));
    assert!(typo.is_fuzzy() && moved.is_finished() && cut.is_obsolete);
    for (words, kept) in [("Welcome", typo), ("coins", moved), ("Go", cut)] {
        assert_eq!(
            (&kept.translation, &kept.comments),
            (&entry(&before, words).translation, &entry(&before, words).comments)
        );
    }
    assert_eq!(merged(&after, &edited).to_string(), after.to_string());
    assert!(["Go", "Drowned"].iter().all(|words| entry(&merged(&after, INN), words).is_finished()));
}

#[test]
fn a_translation_cannot_add_or_drop_an_expression() {
    for (typed, is_broken) in [("`ｇold`文", false), ("`1 / gold`文", true), ("很多", true), ("`gold文", true)] {
        let mut catalog = translated(INN);
        catalog
            .entries
            .iter_mut()
            .filter(|entry| entry.source.contains("coins"))
            .for_each(|entry| entry.translation = typed.into());
        let codes: Vec<_> = catalog.check(&story(INN), 0).into_iter().map(|finding| finding.code).collect();
        assert_eq!(codes, Vec::from_iter(is_broken.then_some(Code::BrokenTranslation)), "{typed}");
        assert_eq!(catalog.translate(&story(INN)).messages[1] == story(INN).messages[1], is_broken);
    }
    assert_eq!(Catalog::new("zh").check(&story(INN), 0)[0].code, Code::MissingTranslation);
}

#[test]
fn a_game_changes_language_between_two_lines() {
    let (english, mut shown) = (story(INN), Vec::new());
    let (chinese, mut game) = (translated(INN).translate(&english), State::new(&english, 0));
    let mut show = |event: Event<'_>| {
        if let Event::Message(_, line) | Event::Narration(line) = event {
            shown.push(line.words.to_string());
        }
    };
    resume(&english, &mut game, &mut show).unwrap();
    step(&english, &mut game, Input::Talk(english.body("Inn").unwrap()), &mut show).unwrap();
    step(&chinese, &mut game, Input::Continue, &mut show).unwrap();
    assert_eq!(shown, ["Welcome to the Drowned Bell.", "译\"\\\n\x1BYou have 0 coins."]);
}

#[test]
fn what_could_not_be_written_back_is_refused() {
    let entry = "msgid \"a\"\nmsgstr \"b\"\n";
    for text in [
        "msgid \"a\"\nmsgstr “b”",
        "msgid \"a\"",
        "msgid \"a\"\nmsgid_plural \"b\"",
        "msgid \"a\"\nmsgstr \"\\C\"",
        "<<<<<<< HEAD",
        &entry.repeat(2),
    ] {
        assert_eq!(Catalog::parse(Fragment::file(0, text)).unwrap_err().code, Code::BadTranslation, "{text}");
    }
}
