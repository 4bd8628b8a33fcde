//! The classes of floats that `nofpclass` lists.

/// Reads a text such as `nan pinf` as a mask of `llvm.is.fpclass`.
pub fn float_classes(text: &str) -> Option<u64> {
    let class = |word: &str| {
        let single =
            ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
        let named = single
            .iter()
            .zip(0..)
            .filter(|(name, _)| word == "all" || **name == word || name[1..] == *word);
        named.map(|(_, bit)| 1 << bit).reduce(|a, b| a | b).or(word.parse().ok())
    };
    text.split_whitespace().try_fold(0, |mask, word| Some(mask | class(word)?))
}
