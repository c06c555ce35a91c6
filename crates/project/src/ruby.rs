//! VX Ace's files as JSON values, with MV's names for their members, and back.

use marshal_rs::{
    Arena, ValueRef,
    arena::{Kind, ValueId},
};
use serde_json::{Map, Value, json};
use storyproof_event::form::{CLASS, NUMBERS, SYMBOL, UNTAGGED};

/// The key under which bytes that are not text are held, one character each.
pub const BYTES: &str = "$bytes";
/// Links let a small file stand for endless data, so what it unfolds to is bounded by its size.
const MOST_UNFOLDING: usize = 64;
const DEEPEST: usize = 64;

pub fn bytes_of(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

fn mv_name(ivar: &[u8]) -> String {
    match String::from_utf8_lossy(ivar).trim_start_matches('@') {
        "condition" => "conditions".into(),
        "graphic" => "image".into(),
        name => {
            let mut words = name.split('_');
            let first = words.next().unwrap_or_default().to_owned();
            words.fold(first, |mut name, word| {
                name.extend(word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)));
                name
            })
        }
    }
}

fn ace_name(name: &str) -> Vec<u8> {
    let name = match name {
        "conditions" => "condition",
        "image" => "graphic",
        name => name,
    };
    let letters =
        name.bytes().flat_map(|c| c.is_ascii_uppercase().then_some(b'_').into_iter().chain([c.to_ascii_lowercase()]));
    [b'@'].into_iter().chain(letters).collect()
}

pub fn read(bytes: &[u8]) -> Result<Value, String> {
    let arena = marshal_rs::load(bytes).map_err(|error| error.to_string())?;
    value(ValueRef::root(&arena), 0, &mut (bytes.len() * MOST_UNFOLDING))
        .ok_or_else(|| "its data refers to itself".into())
}

fn value(node: ValueRef<'_, '_>, depth: usize, room: &mut usize) -> Option<Value> {
    let bytes = node.as_bytes().unwrap_or_default();
    *room = room.checked_sub(1 + bytes.len()).filter(|_| depth < DEEPEST)?;
    let mut inner = |node| value(node, depth + 1, room);
    let class = String::from_utf8_lossy(node.class_name().unwrap_or_default());
    let raw = || bytes.iter().copied().map(char::from).collect::<String>();
    Some(match node.kind() {
        _ if node.is_user_defined() && matches!(&*class, "Tone" | "Color") => {
            let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|number| f64::from_le_bytes(*number)).collect();
            json!({CLASS: class, NUMBERS: numbers})
        }
        _ if node.is_user_defined() => json!({CLASS: class, BYTES: raw()}),
        Kind::Str | Kind::Bytes => match std::str::from_utf8(bytes) {
            Ok(text) if node.kind() == Kind::Str => text.into(),
            Ok(text) => json!({UNTAGGED: text}),
            Err(_) => json!({BYTES: raw()}),
        },
        Kind::Symbol => json!({SYMBOL: String::from_utf8_lossy(node.as_symbol_bytes()?)}),
        Kind::Array => node.array().map(inner).collect::<Option<Value>>()?,
        Kind::Hash => {
            let key = |key: Value| key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            node.entries().map(|(id, row)| Some((key(inner(id)?), inner(row)?))).collect::<Option<Map<_, _>>>()?.into()
        }
        Kind::Object => {
            let members = node.members().map(|(name, member)| Some((mv_name(name), inner(member)?)));
            [Some((CLASS.into(), class.into()))].into_iter().chain(members).collect::<Option<Map<_, _>>>()?.into()
        }
        Kind::Float => node.as_f64().into(),
        _ => node.as_bool().map_or(node.as_i64().into(), Value::from),
    })
}

/// The file for `new`. Whatever has not changed since `old`, which was read from `bytes`, keeps its very nodes.
pub fn write(old: Option<(&[u8], &Value)>, new: &Value) -> Option<Vec<u8>> {
    let mut arena = old.map_or(Some(Arena::builder()), |(bytes, _)| marshal_rs::load(bytes).ok())?;
    let old = old.map(|(_, value)| (arena.root(), value));
    let root = node(&mut arena, old, new)?;
    arena.set_root(root).then(|| marshal_rs::dump(&arena))
}

fn node(arena: &mut Arena<'_>, old: Option<(ValueId, &Value)>, new: &Value) -> Option<ValueId> {
    if let Some((id, _)) = old.filter(|(_, old)| *old == new) {
        return Some(id);
    }
    Some(match new {
        Value::Null => arena.push_nil(),
        Value::Bool(truth) => arena.push_bool(*truth),
        Value::String(text) => arena.push_string(text.clone()),
        Value::Number(number) => match number.as_i64() {
            // The Ruby of VX Ace has 31 bits for a small integer.
            Some(small @ -0x4000_0000..0x4000_0000) => arena.push_fixnum(small as i32),
            Some(large) => arena.push_bignum(large < 0, large.unsigned_abs().to_le_bytes().into()),
            None => arena.push_float(number.as_f64()?.to_string().into()),
        },
        Value::Array(values) => {
            let before = |arena: &Arena<'_>, position: usize| {
                old.and_then(|(id, old)| Some((ValueRef::new(arena, id).at(position)?.id(), old.get(position)?)))
            };
            let nodes = values.iter().enumerate().map(|(position, value)| node(arena, before(arena, position), value));
            let nodes: Vec<_> = nodes.collect::<Option<_>>()?;
            arena.push_array(&nodes)?
        }
        Value::Object(members) => object(arena, old, members)?,
    })
}

fn object(arena: &mut Arena<'_>, old: Option<(ValueId, &Value)>, members: &Map<String, Value>) -> Option<ValueId> {
    let text = |key| members.get(key).and_then(Value::as_str);
    let numbers = members.get(NUMBERS).and_then(Value::as_array);
    let numbers =
        numbers.map(|numbers| numbers.iter().flat_map(|number| number.as_f64().unwrap_or(0.0).to_le_bytes()).collect());
    if let Some(bytes) = numbers.or(text(BYTES).map(bytes_of)).or(text(UNTAGGED).map(Vec::from)) {
        let id = arena.push_bytes(bytes);
        return text(CLASS).is_none_or(|class| arena.set_user_defined(id, class.into())).then_some(id);
    } else if let Some(symbol) = text(SYMBOL) {
        return Some(arena.push_symbol(symbol.into()));
    }
    let mut before = std::collections::HashMap::new();
    if let Some((id, _)) = old {
        let old = ValueRef::new(arena, id);
        before.extend(old.members().map(|(name, member)| (mv_name(name), (name.to_vec(), member.id()))));
        before.extend(old.entries().filter_map(|(id, row)| Some((id.as_i64()?.to_string(), (Vec::new(), row.id())))));
    }
    let mut nodes = Vec::new();
    for (key, value) in members.iter().filter(|(key, _)| *key != CLASS) {
        let (name, id) = before.remove(key).map_or((ace_name(key), None), |(name, id)| (name, Some(id)));
        nodes.push((key, name, node(arena, id.zip(old.and_then(|(_, old)| old.get(key))), value)?));
    }
    match text(CLASS) {
        Some(class) => {
            arena.push_object(class.into(), &nodes.into_iter().map(|(_, name, id)| (name, id)).collect::<Vec<_>>())
        }
        None => {
            let mut key = |key: &String| match key.parse() {
                Ok(id) => arena.push_fixnum(id),
                Err(_) => arena.push_string(key.clone()),
            };
            let entries: Vec<_> = nodes.into_iter().map(|(name, _, id)| (key(name), id)).collect();
            arena.push_hash(&entries, None)
        }
    }
}
