//! The stable codes. Scripts depend on their names.

/// How much a diagnostic matters, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Worth knowing; never fails a run.
    Note,
    /// Probably a mistake; fails a run under `--deny warnings`.
    Warning,
    /// Certainly a mistake.
    Error,
}

impl Severity {
    /// As reports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! codes {
    (unusable { $($bad:ident $bad_name:literal,)* } usable { $($code:ident $name:literal $severity:ident,)* }) => {
        /// The kinds of diagnostic. The manual's page of diagnostics explains each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $(#[doc = $bad_name] $bad,)*
            $(#[doc = $name] $code,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$bad,)* $(Self::$code,)*];

            /// As reports spell it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$bad => $bad_name,)*
                    $(Self::$code => $name,)*
                }
            }

            /// How much it usually matters.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$code => Severity::$severity,)*
                    _ => Severity::Error,
                }
            }

            /// Whether it means that the input cannot be used at all.
            pub fn is_unusable(self) -> bool {
                matches!(self, $(Self::$bad)|*)
            }
        }
    };
}

codes! {
    unusable {
        Unreadable "unreadable",
        NotUtf8 "not-utf8",
        TooLarge "too-large",
        NoStory "no-story",
        BadManifest "bad-manifest",
        BadSyntax "bad-syntax",
        BadIndentation "bad-indentation",
        UnknownCommand "unknown-command",
        UnknownBullet "unknown-bullet",
        MissingScript "missing-script",
        Misplaced "misplaced",
        BadExpression "bad-expression",
        BadArguments "bad-arguments",
        BadShop "bad-shop",
        BadRange "bad-range",
        WrongType "wrong-type",
        UnknownName "unknown-name",
        DuplicateName "duplicate-name",
        ReservedName "reserved-name",
        MissingScene "missing-scene",
        WrongChapter "wrong-chapter",
        Recursion "recursion",
        BadPlaythrough "bad-playthrough",
        BadSave "bad-save",
        Unwritable "unwritable",
        BadProject "bad-project",
        CannotExport "cannot-export",
        ChangedInEditor "changed-in-editor",
        BadTranslation "bad-translation",
    }
    usable {
        EffectLoop "effect-loop" Error,
        Fault "fault" Error,
        CircularWait "circular-wait" Error,
        EndingUnreachable "ending-unreachable" Error,
        Softlock "softlock" Error,
        RuleBroken "rule-broken" Error,
        TestFailed "test-failed" Error,
        BrokenTranslation "broken-translation" Error,
        Unformatted "unformatted" Error,
        MissingTranslation "missing-translation" Warning,
        Overdraw "overdraw" Warning,
        FleeLoop "flee-loop" Warning,
        NotCarriedOver "not-carried-over" Warning,
        NearMiss "near-miss" Warning,
        NeverTrue "never-true" Warning,
        EndlessCycle "endless-cycle" Warning,
        AfterAnyOutcome "after-any-outcome" Warning,
        SilentNeeds "silent-needs" Warning,
        QteWithoutFailure "qte-without-failure" Warning,
        ImpossibleQte "impossible-qte" Warning,
        Orphan "orphan" Warning,
        UnusedName "unused-name" Warning,
        MissingTarget "missing-target" Warning,
        WrongLanguage "wrong-language" Warning,
        NeverSet "never-set" Warning,
        NeverGiven "never-given" Warning,
        LeftToTheProject "left-to-the-project" Warning,
        DeadContent "dead-content" Warning,
        PossibleLoop "possible-loop" Note,
        NoEndings "no-endings" Note,
    }
}
