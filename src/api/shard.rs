//! One of several equal parts of a job, for machines that share it.

use std::str::FromStr;

/// Every `count`th item, from the `index`th on.
#[derive(Clone, Copy)]
pub struct Shard {
    /// From 1.
    index: usize,
    count: usize,
}

impl Shard {
    /// Says of each item in turn whether it is in the shard. Without a shard, all are.
    pub(super) fn sieve(shard: Option<Shard>) -> impl FnMut() -> bool {
        let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
        let mut turns = (1..=count).cycle();
        move || turns.next() == Some(index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').map(|(index, count)| (index.parse(), count.parse()));
        match numbers {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => {
                Ok(Shard { index, count })
            }
            _ => Err("expected I/N with I from 1 to N, as in 2/4"),
        }
    }
}
