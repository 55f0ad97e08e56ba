//! Enough JSON for the protocol's own lines, so that the starter builds with no download. It is too lenient to judge
//! a Capsule with. If your crate uses serde_json, use that and delete this file.

use std::fmt::{self, Display, Formatter, Write};
use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Debug)]
pub enum Json {
    Null,
    Bool(bool),
    Number(String), // As written, since an f64 would round a span's large integers.
    String(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(text: &str) -> Option<Json> {
        Parser(text.chars().peekable()).value()
    }

    /// An object's member, or null.
    pub fn get(&self, name: &str) -> &Json {
        match self {
            Json::Object(members) => members.iter().find(|member| member.0 == name).map_or(&Json::Null, |m| &m.1),
            _ => &Json::Null,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Json::String(text) => Some(text),
            _ => None,
        }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Json {
        Json::String(text.into())
    }
}

impl Display for Json {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Json::Null => out.write_str("null"),
            Json::Bool(value) => write!(out, "{value}"),
            Json::Number(digits) => out.write_str(digits),
            Json::String(text) => {
                out.write_char('"')?;
                for character in text.chars() {
                    match character {
                        '"' | '\\' | '\0'..='\x1f' => write!(out, "\\u{:04x}", character as u32)?,
                        _ => out.write_char(character)?,
                    }
                }
                out.write_char('"')
            }
            Json::Array(items) => write!(out, "[{}]", joined(items.iter().map(Json::to_string))),
            Json::Object(members) => {
                let pairs = members.iter().map(|(name, value)| format!("{}:{value}", Json::from(name.as_str())));
                write!(out, "{{{}}}", joined(pairs))
            }
        }
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(",")
}

struct Parser<'a>(Peekable<Chars<'a>>);

impl Parser<'_> {
    fn value(&mut self) -> Option<Json> {
        if self.takes('"') {
            self.string().map(Json::String)
        } else if self.takes('[') {
            self.items(']', Self::value).map(Json::Array)
        } else if self.takes('{') {
            self.items('}', Self::member).map(Json::Object)
        } else {
            let word: String = std::iter::from_fn(|| self.0.next_if(|next| !",]} \t\r".contains(*next))).collect();
            match word.as_str() {
                "null" => Some(Json::Null),
                "true" | "false" => Some(Json::Bool(word == "true")),
                _ => word.parse::<f64>().ok().map(|_| Json::Number(word)),
            }
        }
    }

    fn items<T>(&mut self, closing: char, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![];
        while !self.takes(closing) {
            items.push(item(self)?);
            self.takes(',');
        }
        Some(items)
    }

    fn member(&mut self) -> Option<(String, Json)> {
        self.takes('"').then_some(())?;
        let name = self.string()?;
        self.takes(':').then_some(())?;
        Some((name, self.value()?))
    }

    /// In UTF-16, since an escape may hold half of a character.
    fn string(&mut self) -> Option<String> {
        let mut units: Vec<u16> = vec![];
        loop {
            match self.0.next()? {
                '"' => return Some(String::from_utf16_lossy(&units)),
                '\\' => units.push(match self.0.next()? {
                    'u' => u16::from_str_radix(&self.0.by_ref().take(4).collect::<String>(), 16).ok()?,
                    'b' => 0x08,
                    't' => 0x09,
                    'n' => 0x0a,
                    'f' => 0x0c,
                    'r' => 0x0d,
                    itself => itself as u16,
                }),
                character => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            }
        }
    }

    /// Skips white space, and then `wanted` if it comes next.
    fn takes(&mut self, wanted: char) -> bool {
        while self.0.next_if(char::is_ascii_whitespace).is_some() {}
        self.0.next_if_eq(&wanted).is_some()
    }
}
