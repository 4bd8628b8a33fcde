//! Sets of bit widths, written as `1-8,16,32,64`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The widest integer that is modelled.
pub const MAX_WIDTH: u32 = 1 << 16;

/// Sorted ranges that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct WidthSet(Vec<RangeInclusive<u32>>);

impl WidthSet {
    pub fn from_ranges(ranges: impl IntoIterator<Item = RangeInclusive<u32>>) -> WidthSet {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| *range.start());
        let mut merged: Vec<RangeInclusive<u32>> = Vec::new();
        for range in ranges {
            match merged.last_mut() {
                Some(last) if *range.start() <= last.end().saturating_add(1) => {
                    *last = *last.start()..=*last.end().max(range.end());
                }
                _ => merged.push(range),
            }
        }
        WidthSet(merged)
    }

    pub fn ranges(&self) -> &[RangeInclusive<u32>] {
        &self.0
    }

    pub fn contains(&self, width: u32) -> bool {
        self.0.iter().any(|range| range.contains(&width))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The widths in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = u32> + Clone + '_ {
        self.0.iter().cloned().flatten()
    }
}

impl FromIterator<u32> for WidthSet {
    fn from_iter<I: IntoIterator<Item = u32>>(widths: I) -> WidthSet {
        WidthSet::from_ranges(widths.into_iter().map(|width| width..=width))
    }
}

impl FromStr for WidthSet {
    type Err = String;

    fn from_str(text: &str) -> Result<WidthSet, String> {
        let width = |text: &str| match text.trim().parse() {
            Ok(width @ 1..=MAX_WIDTH) => Ok(width),
            _ => Err(format!("`{}` is not a width from 1 to {MAX_WIDTH}", text.trim())),
        };
        let range = |item: &str| {
            let (low, high) = item.split_once('-').unwrap_or((item, item));
            let range = width(low)?..=width(high)?;
            if range.is_empty() {
                return Err(format!("the range `{}` runs backwards", item.trim()));
            }
            Ok(range)
        };
        text.split(',').map(range).collect::<Result<Vec<_>, _>>().map(WidthSet::from_ranges)
    }
}

impl fmt::Display for WidthSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = |range: &RangeInclusive<u32>| match range.clone().into_inner() {
            (low, high) if low == high => low.to_string(),
            (low, high) => format!("{low}-{high}"),
        };
        f.write_str(&self.0.iter().map(item).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_sorted_and_merged() {
        let set: WidthSet = "32, 5-8,1-4,7,64".parse().unwrap();
        assert_eq!(set.to_string(), "1-8,32,64");
        assert!(set.contains(8) && !set.contains(9));
    }

    #[test]
    fn bad_lists_name_the_item() {
        let error = |text: &str| text.parse::<WidthSet>().unwrap_err();
        assert_eq!(error("1,0"), "`0` is not a width from 1 to 65536");
        assert_eq!(error("8-4"), "the range `8-4` runs backwards");
    }
}
