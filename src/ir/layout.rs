//! The data layout: byte order, pointer widths, sizes and alignments.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
}
