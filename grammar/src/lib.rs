#![doc = include_str!("../README.md")]
#![allow(missing_docs, reason = "pest generates the rule enums")]

macro_rules! grammar {
    ($module:ident, $file:literal) => {
        #[doc = concat!("The parser for `", $file, "`.")]
        pub mod $module {
            #[derive(pest_derive::Parser)]
            #[grammar = $file]
            pub struct Grammar;
        }
    };
}

grammar!(line, "line.pest");
grammar!(expression, "expression.pest");
grammar!(arguments, "arguments.pest");
grammar!(playthrough, "playthrough.pest");
