//! Names of generic types, put together in constants.

const CAPACITY: usize = 256;

/// Text that a constant can build and then borrow.
pub struct Name {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Name {
    const EMPTY: Self = Self { bytes: [0; CAPACITY], len: 0 };

    const fn push(&mut self, text: &[u8]) {
        let fits = self.len + text.len() <= CAPACITY;
        assert!(fits, "the type's name is over 256 bytes; wrap an argument in a type of its own");
        self.bytes.split_at_mut(self.len).1.split_at_mut(text.len()).0.copy_from_slice(text);
        self.len += text.len();
    }

    const fn push_all(&mut self, mut parts: &[&str], separator: &str) {
        while let [first, rest @ ..] = parts {
            self.push(first.as_bytes());
            if !rest.is_empty() {
                self.push(separator.as_bytes());
            }
            parts = rest;
        }
    }

    const fn push_digits(&mut self, number: u128) {
        if number >= 10 {
            self.push_digits(number / 10);
        }
        self.push(&[b'0' + (number % 10) as u8]);
    }

    /// Returns the parts of `start`, then the arguments with commas between them, then `end`.
    pub const fn list(start: &[&str], arguments: &[&str], end: &str) -> Self {
        let mut name = Self::EMPTY;
        name.push_all(start, "");
        name.push_all(arguments, ", ");
        name.push(end.as_bytes());
        name
    }

    /// Returns the number in decimal.
    pub const fn number(number: i128) -> Self {
        let mut name = Self::EMPTY;
        if number < 0 {
            name.push(b"-");
        }
        name.push_digits(number.unsigned_abs());
        name
    }

    /// Borrows the text.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => panic!("only whole strings are pushed"),
        }
    }
}

/// Spells a generic type's name: `name!("Vec<", T, ">")`.
macro_rules! name {
    ($start:literal, $($argument:ident,)* $end:literal) => {
        const { &$crate::derived::Name::list(&[$start], &[$($argument::NAME),*], $end) }.as_str()
    };
}
pub(super) use name;
