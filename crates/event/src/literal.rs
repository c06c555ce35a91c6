//! Parameters as a story writes them: JSON, and also Ruby's `nil`, `:symbols` and `'strings'`.

use serde_json::Value;

/// A list of parameters. Nothing in it is evaluated, so anything but a literal gives `None`.
pub fn parse_list(text: &str) -> Option<Vec<Value>> {
    let (mut json, mut rest) = (String::new(), text.trim());
    while let Some(c) = rest.chars().next() {
        let word_end = |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let length = match c {
            '"' => string_length(rest).inspect(|&length| json += &rest[..length])?,
            '\'' => {
                let length = string_length(rest)?;
                json += &Value::from(rest[1..length - 1].replace("\\'", "'").replace("\\\\", "\\")).to_string();
                length
            }
            ':' if json.trim_end().ends_with(['[', ',']) => {
                let length = 1 + word_end(&rest[1..]);
                json += &Value::from(&rest[1..length]).to_string();
                length
            }
            'n' if rest.starts_with("nil") => {
                json += "null";
                3
            }
            _ => {
                json.push(c);
                c.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    if json.is_empty() { Some(Vec::new()) } else { serde_json::from_str(&json).ok() }
}

/// The length of the quoted string that `text` begins with, quotes included.
fn string_length(text: &str) -> Option<usize> {
    let (quote, mut is_escaped) = (text.as_bytes()[0], false);
    let closes = |&byte: &u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == quote && !was_escaped
    };
    text.as_bytes()[1..].iter().position(closes).map(|inside| inside + 2)
}

/// A value as JSON in which nothing can be taken for a comment, a label or the end of a condition.
pub fn print(value: &Value) -> String {
    match value {
        Value::Array(values) => print_list(values),
        _ => value.to_string().replace('`', "\\u0060").replace("<!--", "\\u003c!--").replace("{#", "\\u007b#"),
    }
}

/// What [`parse_list`] reads.
pub fn print_list(values: &[Value]) -> String {
    format!("[{}]", values.iter().map(print).collect::<Vec<_>>().join(", "))
}

/// Splits at each `separator` that is outside quotes and brackets, leaving out empty parts.
pub fn split(text: &str, separator: impl Fn(char) -> bool) -> Vec<&str> {
    let (mut parts, mut start, mut depth, mut skip_to) = (Vec::new(), 0, 0usize, 0);
    for (at, c) in text.char_indices() {
        match c {
            _ if at < skip_to => {}
            '"' => skip_to = string_length(&text[at..]).map_or(text.len(), |length| at + length),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && separator(c) => {
                parts.push(&text[start..at]);
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn ruby_and_json_spell_the_same_list() {
        let expected = json!(["rain", null, "it's", -3, {"name": "nil:"}]);
        assert_eq!(parse_list(r#"[:rain, nil, 'it\'s', -3, {"name": "nil:"}]"#).map(Value::from), Some(expected));
        assert_eq!(parse_list("[1 + 1]"), None);
    }
}
