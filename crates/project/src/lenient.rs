//! Reads the shapes in which the engines differ: arrays with holes or hashes, nil for text, arrays or tables.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use storyproof_event::{Value, form};

/// The rows of a database, by id.
#[derive(Clone, Debug)]
pub struct Rows<T>(pub(crate) Vec<(u32, T)>);

struct Stored<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Stored<T> {
    type Value = Vec<(u32, T)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Self::Value, A::Error> {
        let rows = (0..).zip(std::iter::from_fn(|| rows.next_element::<Option<T>>().transpose()));
        rows.filter_map(|(id, row)| row.map(|row| row.map(|row| (id, row))).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut rows: A) -> Result<Self::Value, A::Error> {
        let rows = std::iter::from_fn(|| rows.next_entry::<u32, Option<T>>().transpose());
        rows.filter_map(|row| row.map(|(id, row)| row.map(|row| (id, row))).transpose()).collect()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Rows<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut rows = deserializer.deserialize_any(Stored(PhantomData))?;
        rows.retain(|row| row.0 > 0);
        rows.sort_by_key(|row| row.0);
        Ok(Self(rows))
    }
}

/// Events, each known by its place in the list: that is how the engines find them.
pub fn in_stored_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<crate::Event>, D::Error> {
    let rows = deserializer.deserialize_any(Stored(PhantomData))?;
    Ok(rows.into_iter().map(|(id, event)| crate::Event { id, ..event }).collect())
}

fn as_text(value: &Value) -> String {
    form::undress(value).as_str().unwrap_or_default().into()
}

pub fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Value::deserialize(deserializer).map(|value| as_text(&value))
}

pub fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Vec::<Value>::deserialize(deserializer).map(|values| values.iter().map(as_text).collect())
}

pub fn table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u16>, D::Error> {
    struct Table;
    impl<'de> Visitor<'de> for Table {
        type Value = Vec<u16>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a table of numbers")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<Self::Value, A::Error> {
            let cells = std::iter::from_fn(|| cells.next_element::<Option<i64>>().transpose());
            cells.map(|cell| cell.map(|cell| cell.unwrap_or(0) as u16)).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
            let mut bytes = None;
            while let Some(key) = members.next_key::<String>()? {
                match key.as_str() {
                    crate::ruby::BYTES => bytes = Some(members.next_value::<String>()?),
                    _ => _ = members.next_value::<IgnoredAny>()?,
                }
            }
            const HEADER: usize = 20;
            let bytes = crate::ruby::bytes_of(&bytes.ok_or_else(|| A::Error::custom("this is not a table"))?);
            Ok(bytes
                .get(HEADER..)
                .unwrap_or_default()
                .as_chunks()
                .0
                .iter()
                .map(|cell| u16::from_le_bytes(*cell))
                .collect())
        }
    }
    deserializer.deserialize_any(Table)
}
