//! Which instance of a written rule a [`Rule`](super::Rule) is.

use std::fmt;

/// Each variable of `For:` with what it stands for, as written. Empty for a rule without any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignment(pub Vec<(String, String)>);

impl Assignment {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A message about this instance alone.
    pub fn qualify(&self, message: &str) -> String {
        if self.is_empty() { message.to_string() } else { format!("{message}, for {self}") }
    }
}

/// `pred = eq, op = and`.
impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.0.iter().map(|(name, item)| format!("{name} = {item}")).collect();
        f.write_str(&pairs.join(", "))
    }
}
